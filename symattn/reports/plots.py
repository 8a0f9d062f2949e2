"""The plots of a sweep. Errors can lie far below the smallest float, so axes carry their logs."""

from collections.abc import Callable, Iterator, Sequence
from math import e, log2, log10
from typing import Any, NamedTuple

from symattn.errors import counted
from symattn.files.plain import printable
from symattn.learners.catalogue import METHODS, method_named
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.rationals import shorten
from symattn.reports import figures
from symattn.reports.figures import COLOURS, GREY, MARKERS, Plot
from symattn.sweeps.running import Row
from symattn.sweeps.summaries import SETTINGS, grouped, magnitude, varying

_LABELS = {
    "method": "{}",
    "target": "{}",
    "dim": "d = {}",
    "heads": "H = {}",
    "probes": "{} probes",
    "noise_pattern": "{} noise",
    "rotary": "rotary",
}
_LEAST_BITS = "The least N at which bits:N gives an exact result, in the worst seed."


class Line(NamedTuple):
    rows: list[Row]
    style: dict[str, Any]  # with its label


# Draws the lines, and gives the sentences of the caption for what it drew.
Draw = Callable[[Any, list[Line]], list[str]]


def plots(rows: Sequence[Row]) -> Iterator[Plot]:
    fixed = [row for row in rows if not row["find_bits"]]
    searched = [row for row in rows if row["least_bits"]]
    with_bits = [row for row in fixed if row["bits"]]
    flags = "--oracle bits:16,bits:32,float32"
    yield _plot("Error against precision", with_bits, "oracle", _error_against_bits, flags)
    sized = [row for row in searched if row["score_size"] not in (None, "0")]
    title = "Bits needed against score size"
    yield _plot(title, sized, "scale", _bits_against_scores, "--find-bits")
    if varying(searched, ["heads"]):
        with_heads = [row for row in searched if row["heads"]]
        yield _plot("Bits needed against heads", with_heads, "heads", _bits_against_heads, "")
    noisy = [row for row in fixed if row["tau"] and row["relative_error"] not in (None, "0")]
    flags = "--method noisy --oracle noise:1e-9,noise:1e-6"
    yield _plot("Error against tau", noisy, "oracle", _error_against_tau, flags)

    ended = [row for row in fixed if row["status"] in ("exact", "bounded", "estimate")]
    counts = [_for_queries(row) for row in ended if row["queries"]]
    for several, group in sorted(grouped(counts, _has_several_heads).items()) or [(False, [])]:
        title = "Queries for several heads" if several else "Queries"
        yield _plot(title, group, "dim", _queries, "--method full --dim 2,4,8")


def _has_several_heads(row: Row) -> bool:
    return (row["heads"] or 1) > 1


def _for_queries(row: Row) -> Row:
    """Only these settings part two lines. The rank shapes any target, but few methods' queries."""
    ranked = row["method"] not in METHODS or method_named(row["method"]).uses("rank")
    kept = ("method", "dim", "heads", "rotary", *(["rank"] if ranked else []))
    return row | {name: None for name in SETTINGS if name not in kept}


def _plot(title: str, rows: list[Row], along: str, draw: Draw, flags: str) -> Plot:
    if not rows:
        return Plot(title, f"No trial of this sweep suits the plot. Try {flags}.", None)
    settings = [name for name in SETTINGS if name != along]
    if along == "scale":
        # A user's targets have no scale, and differ in their scores instead.
        settings, along = [name for name in settings if name != "target"], "score_size"
    groups = list(grouped(rows, lambda row: tuple(row[name] for name in settings)).values())
    shown = _fullest(groups, along)
    firsts = [group[0] for group in shown]
    differ = [name for name in settings if len({row[name] for row in firsts}) > 1] or ["method"]
    lines = [
        Line(group, {"color": c, "marker": m, "markersize": 5, "label": _label(group[0], differ)})
        for group, c, m in zip(shown, COLOURS, MARKERS, strict=False)
    ]
    figure = figures.new_figure(4.6)
    caption = draw(figure, lines)
    shared = [name for name in settings if name not in differ and firsts[0][name] is not None]
    if shared:
        figure.suptitle(_label(firsts[0], shared, 120), x=0.01, ha="left", fontsize=10)
    figures.legend_below(figure, 2)
    if left_out := len(groups) - len(shown):
        caption.append(f"The table of rows has {counted(left_out, 'more setting')}.")
    return Plot(title, " ".join(caption), figures.data_address(figure))


def _fullest(groups: list[list[Row]], along: str) -> list[list[Row]]:
    """Those with the most points. Users' own learners come first."""

    def points(group: list[Row]) -> int:
        return len({row[along] for row in group})

    most = max(map(points, groups))
    own = [group for group in groups if group[0]["method"] not in METHODS]
    full = [group for group in groups if 2 * points(group) > most and group not in own]
    return [*own, *sorted(full, key=points, reverse=True)][: len(COLOURS)]


def _label(row: Row, columns: Sequence[str], width: int = 64) -> str:
    words = (
        _LABELS.get(name, name + " {}").format(row[name])
        for name in columns
        if row[name] is not None
    )
    return figures.as_label(shorten(printable(", ".join(words) or row["method"]), width))


def _worst(rows: list[Row], x: Callable[[Row], float], y: Callable[[Row], float]) -> list[Any]:
    """The xs, and the largest y at each."""
    groups = sorted(grouped(rows, x).items())
    return [[at for at, _ in groups], [max(map(y, group)) for _, group in groups]]


def _relative(row: Row, column: str) -> float | None:
    """log10 of an error or a bound, over the norm of W. None if it is unknown or 0."""
    known = {name for name in row if row[name] not in (None, "0")}
    if column == "error":
        return magnitude(row["relative_error"]) if "relative_error" in known else None
    # Rows of older sweeps have no relative bound.
    for absolute, relative in (("error_bound", "relative_bound"), ("error", "relative_error")):
        if {column, absolute, relative} <= known:
            return magnitude(row[column]) - magnitude(row[absolute]) + magnitude(row[relative])
    return None


def _bounds(
    axes: Any, line: Line, x: Callable[[Row], float], column: str, dashes: str, label: str
) -> bool:
    """Whether there was any to draw."""
    rows = [row for row in line.rows if _relative(row, column) is not None]
    if rows:
        points = _worst(rows, x, lambda row: _relative(row, column) or 0)
        axes.plot(*points, dashes, color=line.style["color"], marker="_", linewidth=1)
        axes.plot([], [], dashes, color=GREY, label=label)
    return bool(rows)


def _error_against_bits(figure: Any, lines: list[Line]) -> list[str]:
    rows = [row for line in lines for row in line.rows]
    logs = [x for r in rows for c in ("error", "error_bound") if (x := _relative(r, c)) is not None]
    low, high = min(logs, default=-1) - 0.5, max(logs, default=0) + 0.5
    floor, ceiling = low - (high - low) / 8, high + (high - low) / 8
    types = sorted(
        {r["oracle"] for r in rows} & set(FLOAT_TYPES), key=lambda t: FLOAT_TYPES[t].bits
    )

    def height(row: Row) -> float:
        if row["relative_error"] is None:
            return ceiling
        return floor if row["relative_error"] == "0" else magnitude(row["relative_error"])

    def place(row: Row) -> float:
        return types.index(row["oracle"]) if row["oracle"] in types else float(row["bits"])

    panels, bounded = sorted({row["oracle"] in types for row in rows}), False
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, floats in zip(all_axes, panels, strict=True):
        for line in lines:
            part = Line([r for r in line.rows if (r["oracle"] in types) == floats], line.style)
            axes.plot(*_worst(part.rows, place, height), **line.style)
            bounded |= _bounds(axes, part, place, "error_bound", "--", "claimed bound")
        if floats:
            names = [f"{name}\n{FLOAT_TYPES[name].bits} bits" for name in types]
            axes.set_xticks(range(len(types)), names)
            axes.set(xlabel="float type", xlim=(-0.4, len(types) - 0.6))
        else:
            figures.log_counts(axes, "x", "the N of bits:N", base=2)
    figures.powers_of_ten(all_axes[0].yaxis, "relative error of W")
    ticks = all_axes[0].yaxis.get_major_locator().tick_values(low, high) if logs else []
    labels = {tick: f"$10^{{{tick + 0:g}}}$" for tick in ticks if low <= tick <= high}
    drawn = {y for line in lines for y in _worst(line.rows, lambda row: row["oracle"], height)[1]}
    labels |= {y: text for y, text in ((floor, "0"), (ceiling, "none")) if y in drawn}
    all_axes[0].set_yticks(list(labels), list(labels.values()))
    caption = [_what_the_error_is(rows)]
    if bounded:
        caption.append("Dashed lines are the bounds that the learner claims.")
    if ceiling in drawn:
        caption.append("At “none”, some seed gave no model that can be set beside its target.")
    return caption


def _what_the_error_is(rows: list[Row]) -> str:
    sentence = "The Frobenius error of W over the norm of W, in the worst seed."
    if any(row["relative_error"] and not row["error"] for row in rows):
        return f"{sentence} For a layer, the worst relative error of any parameter."
    return sentence


def _least_bits(row: Row) -> float:
    return float(row["least_bits"])


def _bits_against_scores(figure: Any, lines: list[Line]) -> list[str]:
    axes, caption = figure.subplots(), [_LEAST_BITS]
    for rows, style in lines:
        axes.plot(*_worst(rows, lambda row: magnitude(row["score_size"]), _least_bits), **style)
    unscaled = [row for line in lines for row in line.rows if row["probes"] == "unscaled"]
    if 1 <= (most := max((magnitude(row["score_size"]) for row in unscaled), default=0)) < 6:
        ends = [log10(5), most]
        axes.plot(ends, [10**end * log2(e) for end in ends], ":", color=GREY, label=r"$S \log_2 e$")
        caption.append(
            "A score S leaves a weight of e^-S, which unscaled probes need S log2(e) bits to see "
            "(dotted)."
        )
    figures.powers_of_ten(axes.xaxis, "score size $S$, the largest entry of W")
    figures.log_counts(axes, "y", "least bits for an exact result")
    return caption


def _bits_against_heads(figure: Any, lines: list[Line]) -> list[str]:
    axes = figure.subplots()
    for rows, style in lines:
        axes.plot(*_worst(rows, lambda row: row["heads"], _least_bits), **style)
    axes.set(xlabel="heads", ylabel="least bits for an exact result", ylim=(0, None))
    axes.locator_params("x", integer=True)
    return [_LEAST_BITS]


def _error_against_tau(figure: Any, lines: list[Line]) -> list[str]:
    axes, claimed, proved = figure.subplots(), False, False

    def tau(row: Row) -> float:
        return magnitude(row["tau"])

    for rows, style in lines:
        axes.plot(*_worst(rows, tau, lambda row: magnitude(row["relative_error"])), **style)
    for line in lines:
        claimed |= _bounds(axes, line, tau, "error_bound", "--", "claimed bound")
        proved |= _bounds(axes, line, tau, "theorem_bound", ":", "thm-6.1 bound")
    figures.powers_of_ten(axes.xaxis, r"tolerance $\tau$")
    figures.powers_of_ten(axes.yaxis, "relative error of W")
    caption = [_what_the_error_is([row for line in lines for row in line.rows])]
    if claimed:
        caption.append("Dashed lines are the bounds that the learner claims.")
    if proved:
        caption.append("Dotted lines are 100 B² d τ/μ from thm-6.1; the 100 is our reconstruction.")
    return caption


def _queries(figure: Any, lines: list[Line]) -> list[str]:
    axes, caption = figure.subplots(), ["The most queries of any trial, check queries aside."]
    for rows, style in lines:
        axes.plot(*_worst(rows, lambda row: row["dim"], lambda row: row["queries"]), **style)
    dims = sorted({row["dim"] for line in lines for row in line.rows})
    counts = sorted({line.rows[0]["heads"] or 1 for line in lines})
    H = counts[-1]
    published = {"$d + d^2$, thm-4.1": [d + d * d for d in dims]}
    if H > 1:
        published = {
            f"$4Hd^2 - 2H + 1$ at H = {H}, arXiv:2608.03294": [
                4 * H * d * d - 2 * H + 1 for d in dims
            ],
            f"$d + 2H(1 + d + d^2)$ at H = {H}, ePrint 2026/1678": [
                d + 2 * H * (1 + d + d * d) for d in dims
            ],
        }
    for (label, queries), dashes in zip(published.items(), (":", "--"), strict=False):
        # Rings, which still show where a learner meets the count exactly.
        rings = {"marker": "o", "markersize": 10, "markerfacecolor": "none"}
        axes.plot(dims, queries, dashes, color=GREY, label=label, **rings)
    figures.log_counts(axes, "x", "dimension $d$", base=2)
    figures.log_counts(axes, "y", "queries")
    return [*caption, "Published counts, for models with one output, are the grey rings."]
