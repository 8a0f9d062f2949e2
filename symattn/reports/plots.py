"""The plots of a sweep. Errors can lie far below the smallest float, so axes carry their logs."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from math import e, log2, log10
from typing import Any, NamedTuple

from symattn.numbers.rationals import shorten
from symattn.stress.families import RANKED_METHODS
from symattn.stress.running import Row
from symattn.stress.summaries import SETTINGS, grouped, magnitude, varying

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvP*"
_LABELS = {"dim": "d = {}", "heads": "H = {}", "probes": "{} probes", "noise_pattern": "{} noise"}
_BARE = ("method", "answers")

Line = tuple[str, list[Row], dict[str, Any]]  # a label, its rows, and its style


class Plot(NamedTuple):
    title: str
    caption: str
    image: str | None  # a data address; None if no row suits the plot, and the caption says so


def plots(rows: Sequence[Row]) -> Iterator[Plot]:
    fixed = [row for row in rows if not row["find_bits"]]
    searched = [row for row in rows if row["least_bits"]]
    yield _plot(
        "Error against bits",
        [row for row in fixed if row["bits"]],
        _error_against_bits,
        "The Frobenius error of W in the worst seed. Dashed lines are the claimed bounds, which "
        "floats do not have.",
        "--oracle bits:16,bits:32,float32",
    )
    yield _plot(
        "Bits needed against score size",
        [row for row in searched if row["score_size"] != "0"],
        _bits_against_scores,
        "The least N at which bits:N gives an exact result, in the worst seed. A score S leaves a "
        "weight of e^-S, which takes S log2(e) bits to see unless the probes are scaled.",
        "--find-bits",
    )
    if varying(searched, ["heads"]):
        yield _plot(
            "Bits needed against heads",
            [row for row in searched if row["heads"]],
            _bits_against_heads,
            "The least N at which bits:N gives an exact result, in the worst seed.",
            "",
        )
    yield _plot(
        "Error against tau",
        [row for row in fixed if row["tau"] and row["error"] not in (None, "0")],
        _error_against_tau,
        "The Frobenius error of W in the worst seed, the bound that the learner claims (dashed), "
        "and 100 B² d τ/μ from thm-6.1 (dotted; the constant is our reconstruction).",
        "--method noisy --oracle noise:1e-9,noise:1e-6",
    )
    yield _plot(
        "Queries",
        [row for row in fixed if row["status"] in ("exact", "bounded", "estimate")],
        _queries,
        "The most queries of any trial, check queries aside, beside the published counts.",
        "--method full --dim 2,4,8",
    )


def _plot(
    title: str, rows: list[Row], draw: Callable[[Any, list[Row]], int], caption: str, flags: str
) -> Plot:
    if not rows:
        return Plot(title, f"No trial of this sweep suits the plot. Try {flags}.", None)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4.4), dpi=130, layout="constrained")
    if left_out := draw(figure, rows):
        caption += f" {left_out:,} more settings are in the table of rows only."
    for axes in figure.axes:
        axes.grid(color="#e4e8ee")
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    picture = BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return Plot(title, caption, f"data:image/png;base64,{b64encode(picture.getvalue()).decode()}")


def _lines(axes: Any, rows: list[Row], x: str, settings: Sequence[str]) -> tuple[list[Line], int]:
    """A line for each of the settings with the most points along x, and how many are left out."""
    groups = list(grouped(rows, lambda row: tuple(row[name] for name in settings)).values())

    def fullness(group: list[Row]) -> float:
        # There are only four float types, so a line through them all is as full as any.
        count = len({row[x] for row in group})
        return count * (most / 4 if group[0].get("answers") == "floats" else 1)

    most = max(len({row[x] for row in group}) for group in groups)
    ranked = sorted(groups, key=fullness, reverse=True)[: len(_COLOURS)]
    shown = [group for group in ranked if 2 * fullness(group) > fullness(ranked[0])]
    columns = varying([group[0] for group in shown], settings) or ["method"]
    shared = [name for name in settings if name not in columns and name != "answers"]
    shared = [name for name in shared if all(group[0][name] is not None for group in shown)]
    if shared:
        axes.set_title(_label(shown[0][0], shared, 90), loc="left", fontsize=10)
    lines = [
        (_label(group[0], columns), group, {"color": colour, "marker": marker, "markersize": 5})
        for group, colour, marker in zip(shown, _COLOURS, _MARKERS, strict=False)
    ]
    return lines, len(groups) - len(shown)


def _label(row: Row, columns: Sequence[str], width: int = 48) -> str:
    words = (
        _LABELS.get(name, "{}" if name in _BARE else name + " {}").format(row[name])
        for name in columns
        if row[name] is not None
    )
    return shorten(", ".join(words) or row["method"], width).replace("$", "")


def _worst(rows: list[Row], x: Callable[[Row], float], y: Callable[[Row], float]) -> list[Any]:
    """The xs, and the largest y at each."""
    groups = sorted(grouped(rows, x).items())
    return [[at for at, _ in groups], [max(map(y, group)) for _, group in groups]]


def _powers(axis: Any, label: str) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(7, integer=True))
    axis.set_major_formatter(lambda value, _: f"$10^{{{round(value, 2) + 0:g}}}$")
    axis.set_label_text(label)


def _counts(axes: Any, which: str, label: str, base: int = 10) -> None:
    from matplotlib.ticker import NullFormatter

    getattr(axes, f"set_{which}scale")("log", base=base)
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter(lambda value, _: f"{value:,g}")
    axis.set_minor_formatter(NullFormatter())
    axis.set_label_text(label)


def _legend(figure: Any) -> None:
    figure.legend(loc="outside right upper", frameon=False, fontsize=9)


def _logs(rows: list[Row], column: str) -> list[float]:
    return [magnitude(row[column]) for row in rows if row[column] not in (None, "0")]


def _error_against_bits(figure: Any, rows: list[Row]) -> int:
    axes = figure.subplots()
    rows = [{**row, "answers": "bits:N" if ":" in row["oracle"] else "floats"} for row in rows]
    lines, left_out = _lines(axes, rows, "bits", ("answers", *SETTINGS))
    chosen = [row for _, group, _ in lines for row in group]
    logs = _logs(chosen, "error") + _logs(chosen, "error_bound") or [0]
    low, high = min(logs) - 0.5, max(logs) + 0.5
    floor, ceiling = low - (high - low) / 8, high + (high - low) / 8

    def height(row: Row) -> float:
        if row["error"] is None:
            return ceiling
        return floor if row["error"] == "0" else magnitude(row["error"])

    for label, group, style in lines:
        axes.plot(*_worst(group, lambda row: row["bits"], height), label=label, **style)
        bounded = [row for row in group if row["error_bound"] not in (None, "0")]
        bounds = _worst(bounded, lambda row: row["bits"], lambda row: magnitude(row["error_bound"]))
        axes.plot(*bounds, "--", color=style["color"], linewidth=1)
    _counts(axes, "x", "bits of each answer", base=2)
    _powers(axes.yaxis, "error in W")
    ticks = axes.yaxis.get_major_locator().tick_values(low, high)
    ticks = [tick for tick in ticks if low <= tick <= high]
    labels = [f"$10^{{{tick + 0:g}}}$" for tick in ticks]
    axes.set_yticks([floor, *ticks, ceiling], ["0", *labels, "no model"])
    _legend(figure)
    return left_out


def _bits_against_scores(figure: Any, rows: list[Row]) -> int:
    axes = figure.subplots()
    lines, left_out = _lines(
        axes, rows, "score_size", [name for name in SETTINGS if name != "scale"]
    )
    for label, group, style in lines:
        points = _worst(group, lambda row: magnitude(row["score_size"]), _least_bits)
        axes.plot(*points, label=label, **style)
    unscaled = _logs([row for row in rows if row["probes"] == "unscaled"], "score_size")
    if unscaled and 1 <= max(unscaled) < 6:
        ends = [log10(5), max(unscaled)]
        slope = [10**end * log2(e) for end in ends]
        axes.plot(ends, slope, ":", color="#566074", label=r"$S \log_2 e$")
    _powers(axes.xaxis, "score size $S$, the largest entry of W")
    _counts(axes, "y", "least bits for an exact result")
    _legend(figure)
    return left_out


def _least_bits(row: Row) -> float:
    return float(row["least_bits"])


def _bits_against_heads(figure: Any, rows: list[Row]) -> int:
    axes = figure.subplots()
    lines, left_out = _lines(axes, rows, "heads", [name for name in SETTINGS if name != "heads"])
    for label, group, style in lines:
        axes.plot(*_worst(group, lambda row: row["heads"], _least_bits), label=label, **style)
    axes.set(xlabel="heads", ylabel="least bits for an exact result", ylim=(0, None))
    axes.locator_params("x", integer=True)
    _legend(figure)
    return left_out


def _error_against_tau(figure: Any, rows: list[Row]) -> int:
    axes = figure.subplots()
    lines, left_out = _lines(axes, rows, "oracle", SETTINGS)

    def curve(group: list[Row], column: str) -> list[Any]:
        known = [row for row in group if row[column] not in (None, "0")]
        return _worst(known, lambda row: magnitude(row["tau"]), lambda row: magnitude(row[column]))

    for label, group, style in lines:
        axes.plot(*curve(group, "error"), label=label, **style)
        for column, dashes in (("error_bound", "--"), ("theorem_bound", ":")):
            axes.plot(*curve(group, column), dashes, color=style["color"], marker="_")
    axes.plot([], [], "--", color="#566074", label="claimed bound")
    axes.plot([], [], ":", color="#566074", label="thm-6.1 bound")
    _powers(axes.xaxis, r"tolerance $\tau$")
    _powers(axes.yaxis, "error in W")
    _legend(figure)
    return left_out


def _queries(figure: Any, rows: list[Row]) -> int:
    # The rank shapes the target of any method, but the queries of two only.
    rows = [row if row["method"] in RANKED_METHODS else {**row, "rank": None} for row in rows]
    panels = grouped(rows, lambda row: row["method"] == "multi-head")
    left_out = 0
    all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (several, group) in zip(all_axes, sorted(panels.items()), strict=True):
        lines, others = _lines(axes, group, "dim", ("method", "heads", "rank"))
        left_out += others
        for label, line, style in lines:
            points = _worst(line, lambda row: row["dim"], lambda row: row["queries"])
            axes.plot(*points, label=label, **style)
            if several:
                H, dims = line[0]["heads"], points[0]
                faint = {"color": style["color"], "marker": "_"}
                axes.plot(dims, [4 * H * d * d - 2 * H + 1 for d in dims], ":", **faint)
                axes.plot(dims, [d + 2 * H * (1 + d + d * d) for d in dims], "--", **faint)
        if several:
            axes.plot([], [], ":", color="#566074", label="$4Hd^2 - 2H + 1$, arXiv:2608.03294")
            axes.plot(
                [], [], "--", color="#566074", label="$d + 2H(1 + d + d^2)$, ePrint 2026/1678"
            )
        else:
            dims = sorted({row["dim"] for row in group})
            published = {"color": "#000000", "marker": "_", "label": "$d + d^2$, thm-4.1"}
            axes.plot(dims, [d + d * d for d in dims], ":", **published)
        _counts(axes, "x", "dimension $d$", base=2)
        _counts(axes, "y", "queries")
        axes.legend(frameon=False, fontsize=8)
    return left_out
