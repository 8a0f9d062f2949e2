"""What the plots of all reports share."""

from base64 import b64encode
from io import BytesIO
from typing import Any, NamedTuple

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^DvP*"
GREY = "#566074"


class Plot(NamedTuple):
    title: str
    caption: str
    image: str | None  # a data address; None if nothing suits the plot, and the caption says so


def new_figure(height: float = 4.4) -> Any:
    from matplotlib.figure import Figure

    return Figure(figsize=(9, height), dpi=130, layout="constrained")


def data_address(figure: Any) -> str:
    for axes in figure.axes:
        axes.grid(color="#e4e8ee")
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    picture = BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return f"data:image/png;base64,{b64encode(picture.getvalue()).decode()}"


def legend_below(figure: Any, columns: int = 3) -> None:
    """Outside the axes, where it can cover no data. A label that several lines have shows once."""
    lines = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    place = {"loc": "outside lower left", "ncols": columns}
    figure.legend(lines.values(), lines.keys(), **place, frameon=False, fontsize=9)


def as_label(text: str) -> str:
    """Matplotlib reads $ as the start of a formula, and hides a label that starts with _."""
    return " " + text.replace("$", r"\$") if text.startswith("_") else text.replace("$", r"\$")


def powers_of_ten(axis: Any, label: str) -> None:
    """For an axis that carries log10 of its numbers, which may lie outside the range of floats."""
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(7, integer=True))
    axis.set_major_formatter(lambda value, _: f"$10^{{{round(value, 2) + 0:g}}}$")
    axis.set_label_text(label)


def log_counts(axes: Any, which: str, label: str, base: int = 10) -> None:
    from matplotlib.ticker import NullFormatter

    getattr(axes, f"set_{which}scale")("log", base=base)
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter(lambda value, _: f"{value:,g}")
    axis.set_minor_formatter(NullFormatter())
    axis.set_label_text(label)
