"""Cutting the domain, around the points where a goal is tight and before its tails."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from flint import arb, fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    has_sign,
)
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, num
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal, Tactic, on_a_share
from symattn.prover.numeric import seen_signs, simple_near, value_of
from symattn.prover.shapes import transcendental_in, unknowns
from symattn.prover.tactics.boxes import interval
from symattn.prover.tactics.estimates import by_estimates
from symattn.prover.tactics.mean_value import by_mean_value
from symattn.prover.tactics.moves import anchors, moves
from symattn.prover.tactics.structure import THREE_WAYS
from symattn.prover.tactics.tails import by_a_limit


def _is_tight(goal: Goal, x: Term, value: arb) -> bool:
    return seen_signs(value_of(goal.term, {x: value})) != POSITIVE


def _near_end(end: fmpq | None, other: fmpq | None, upper: bool) -> Iterator[fmpq]:
    """Cuts that leave ever smaller pieces at one end of an interval."""
    side = 1 if upper else -1
    for k in (1, 2, 3, 5, 8, 12, 18, 28, 44):
        if end is None:
            yield (other or 0) + side * fmpq(2) ** (k - 1)
        else:
            width = (abs(end - other) if other is not None else fmpq(2)) / 2**k
            yield simple_near(end - side * width, width / 8)


def by_pieces(goal: Goal) -> Theorem | None:
    """In one unknown: cut at tight points, then cut off ends that the mean value theorem covers."""
    xs, context = unknowns(goal.term), goal.context
    if not (goal.effort.cuts and goal.effort.depth and goal.is_inequality and len(xs) == 1):
        return None
    (x,), fewer = xs, goal.effort.cuts - 1
    for point in dict.fromkeys(anchors(goal, x)):
        value = None if point.free else value_of(point, {})
        if value is not None and _is_tight(goal, x, value):
            with suppress(Unable):
                offset = normal(x - point).top
                inside = context.observed(offset) >= NONZERO or not context.samples
                if inside and context.signs(offset).fact.signs >= NONZERO:
                    return goal.split(context.signs(offset), THREE_WAYS, cuts=fewer)
    low, high = interval(context, x)
    if low is None and high is None:
        return goal.split(context.defined(x), (NONNEGATIVE, NEGATIVE), cuts=fewer)
    for end, other, upper in ((low, high, False), (high, low, True)):
        if end is None or _is_tight(goal, x, arb(end)) or _is_hard_end(goal, x, end):
            return _cut_off(goal, x, list(_near_end(end, other, upper)), upper, end is None)
    return None


def by_halves(goal: Goal) -> Theorem | None:
    """In a few bounded unknowns: halve the widest range, so that each half can go its own way."""
    xs = unknowns(goal.term)
    if not (goal.effort.cuts and goal.is_inequality and 1 < len(xs) <= 3):
        return None
    ranges = [(*interval(goal.context, x), x) for x in xs]
    bounded = [(low, high, x) for low, high, x in ranges if low is not None and high is not None]
    if len(bounded) < len(xs) or not transcendental_in(goal.term):
        return None
    low, high, x = max(bounded, key=lambda row: row[1] - row[0])
    middle = goal.context.defined(x - num((low + high) / 2))
    return goal.split(middle, (NONNEGATIVE, NEGATIVE), cuts=goal.effort.cuts - 1)


def _is_hard_end(goal: Goal, x: Term, end: fmpq) -> bool:
    """Whether the goal is undefined just beyond the end, or the end stands in for a tight one."""
    around = arb(end, (abs(end) or 1) / fmpq(2**36))
    if value_of(goal.term, {x: around}) is None:
        return True
    return end.height_bits() > 16 and _is_tight(goal, x, around)


def _cut_off(goal: Goal, x: Term, cuts: list[fmpq], upper: bool, tail: bool) -> Theorem | None:
    context, near = goal.context, steps.oriented(NONNEGATIVE, upper)

    def beyond(cut: fmpq) -> Goal:
        return Goal(goal.prover.inside(context.case(x - num(cut), near)), goal.ratio, goal.signs)

    for cut, tactic in _attempts(beyond, cuts, tail):
        if piece := on_a_share(tactic)(beyond(cut)):
            offset = x - num(cut)
            others = goal.prover.inside(context.case(offset, ANY - near))
            others = others.using(cuts=goal.effort.cuts - 1)
            if (rest := others.prove_defined(context.defined(goal.term), goal.signs)) is None:
                return None
            branches = [(near, piece), (ANY - near, rest)]
            fact = has_sign(goal.term, goal.signs)
            found = steps.by_cases(fact, context.defined(offset), branches)
            return context.remarked(found, "cut the domain where {} is {}", x, num(cut))
    return None


def _attempts(
    beyond: Callable[[fmpq], Goal], cuts: list[fmpq], tail: bool
) -> Iterator[tuple[fmpq, Tactic]]:
    """Without further cuts a piece is soon judged, and a smaller one may well be easier."""
    if tail:
        yield from ((cut, by_estimates) for cut in cuts[:5])
    movable = []
    for cut in islice((c for c in cuts if beyond(c).context.samples and moves(beyond(c))), 3):
        movable.append(cut)
        yield cut, lambda piece: by_mean_value(piece.using(cuts=0))
    if tail:
        yield cuts[3], by_a_limit
    yield from ((cut, by_mean_value) for cut in movable[:2])
