"""The plots of an audit: the worst error against length, and against the size of the scores."""

from collections.abc import Callable, Sequence
from itertools import cycle
from math import log10
from typing import Any

from symattn.audits.auditing import Audit
from symattn.audits.bench import Worst
from symattn.audits.kinds import KINDS
from symattn.audits.task import Task
from symattn.files.plain import printable
from symattn.numbers.rationals import shorten
from symattn.reports import figures
from symattn.reports.figures import COLOURS, GREY, MARKERS, Plot

# log10 of the least and the most that an axis shows, or one wild answer would flatten the rest.
_ULPS, _SHARES = (-1, 18), (-3, 6)
_CAPTION = (
    "The worst error of all inputs at each {}, in ulps on the left, and on the right as a share "
    "of that input's own bound, where a point above the dashed line is a finding. Hard inputs "
    "cost sound code many ulps too. Values past either end of an axis are drawn at that end."
)
_STEPS = {"length": "length, rounded up to a power of two"}
_CROSSES = " A cross marks a finding with no error to plot, such as a nan or a crash."


def audit_plots(audits: Sequence[Audit], task: Task) -> list[Plot]:
    size = "largest entry" if KINDS[task.kind].takes == "features" else "score size"
    by_length = [_pooled(audit.by_length, lambda n: 1 << (n - 1).bit_length()) for audit in audits]
    by_size = [_pooled(audit.by_size, lambda power: power // 2 * log10(4)) for audit in audits]
    return [_plot(audits, by_length, "length"), _plot(audits, by_size, size)]


def _pooled(records: dict[int, Worst], place: Callable[[int], float]) -> dict[float, Worst]:
    pooled: dict[float, Worst] = {}
    for key, worst in records.items():
        pooled.setdefault(place(key), Worst()).take(worst)
    return pooled


def _plot(audits: Sequence[Audit], curves: Sequence[dict[Any, Worst]], along: str) -> Plot:
    title = f"Error against {along}"
    if not any(curves):
        return Plot(title, "No call gave an answer to plot.", None)
    figure = figures.new_figure(3.8)
    left, right = figure.subplots(1, 2, sharex=True)
    styles = zip(audits, curves, cycle(COLOURS), cycle(MARKERS))
    for index, (audit, curve, colour, marker) in enumerate(styles):
        style = {"color": colour, "marker": marker, "markersize": 3, "linewidth": 1}
        style["label"] = figures.as_label(shorten(printable(audit.function), 44))
        measured = {x: worst for x, worst in curve.items() if worst.ulps is not None}
        left.plot(list(measured), [_log(w.ulps, _ULPS) for w in measured.values()], **style)
        right.plot(list(measured), [_log(w.share, _SHARES) for w in measured.values()], **style)
        lost = [x for x, worst in curve.items() if worst.no_number]
        for axes in (left, right) if lost else ():
            above = {"transform": axes.get_xaxis_transform(), "clip_on": False, "markersize": 5}
            axes.plot(lost, [1.03 + 0.04 * index] * len(lost), "x", color=colour, **above)
    right.axhline(0, linestyle="--", color=GREY, linewidth=1, label="the bound")
    for axes, label in ((left, "error in ulps"), (right, "error over bound")):
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, -1.1), max(high, 1.1))
        figures.powers_of_ten(axes.yaxis, label)
        if along == "length":
            figures.log_counts(axes, "x", "length $n$", base=2)
        else:
            _sizes(axes, along)
    figures.legend_below(figure, 2)
    crosses = any(worst.no_number for curve in curves for worst in curve.values())
    caption = _CAPTION.format(_STEPS.get(along, along)) + (_CROSSES if crosses else "")
    return Plot(title, caption, figures.data_address(figure))


def _sizes(axes: Any, label: str) -> None:
    """Sizes reach 1e150, and the axis gives most of its room to the everyday ones."""
    low, high = axes.get_xlim()
    axes.set_xscale("asinh", linear_width=4)
    figures.powers_of_ten(axes.xaxis, label)
    axes.set_xticks([x for x in (-4, -2, 0, 2, 4, 8, 16, 32, 64, 128) if low <= x <= high])
    axes.set_xticks([], minor=True)


def _log(number: float | None, ends: tuple[int, int]) -> float:
    return min(max(log10(number), ends[0]), ends[1]) if number else ends[0]
