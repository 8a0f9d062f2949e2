"""Reshaping the domain: changes of variable, and cuts around the points where a goal is tight."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import arb, fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    exp,
    log,
)
from symattn.kernel.polynomials import Poly
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Term, num, replace
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.numeric import seen_signs, simple_near, value_of
from symattn.prover.shapes import parts_named, transcendental_in, unknowns
from symattn.prover.tactics.boxes import interval
from symattn.prover.tactics.mean_value import by_mean_value
from symattn.prover.tactics.moves import anchors, moves
from symattn.prover.tactics.structure import THREE_WAYS


def with_new_variable(
    prover: Prover,
    x: Term,
    u: Term,
    x_in_u: Term,
    u_in_x: Term,
    then: Callable[[Prover], Theorem | None],
) -> Theorem | None:
    """Name u_in_x as u, write x_in_u for x, run `then`, and discharge the naming."""
    light = prover.using(depth=0, cuts=0)
    round_trip = light.prove(x - replace(x_in_u, {u: u_in_x}), ZERO)
    trivial = light.prove(u_in_x - u_in_x, ZERO)
    if not (round_trip and trivial):
        return None
    naming, child = steps.assume(u - u_in_x, ZERO), prover.context.branch([])
    for signs in (POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE):
        if known := light.prove(u_in_x, signs):
            child.add(steps.rewritten(known, u, naming, u, u_in_x))
            break
    child.substitute(x, x_in_u, steps.rewritten(round_trip, x - x_in_u, naming, u, u_in_x))
    found = then(prover.inside(child))
    return found and derive("instantiate", found.fact, [found, trivial], u, u_in_x)


def _changes(goal: Goal, x: Term, u: Term) -> Iterator[tuple[Term, Term]]:
    """(x in terms of u, u in terms of x), to bring an end at infinity to 0."""
    low, high = interval(goal.context, x)
    exps = [part for part in parts_named(goal.term, "exp") if x in unknowns(part)]
    if exps and all(normal(part.args[0]).top.atoms == [x] for part in exps):
        if low is None:
            yield log(u), exp(x)
        if high is None:
            yield -log(u), exp(-x)
    elif (
        not exps
        and None in (low, high)
        and len(goal.context.signs(Poly.of({x: 1})).fact.signs) == 1
    ):
        yield u**-1, x**-1


def by_new_variable(goal: Goal) -> Theorem | None:
    if not (goal.effort.cuts and goal.effort.depth and goal.is_inequality and goal.effort.renames):
        return None
    defined = goal.context.defined(goal.term)
    prover = goal.prover.using(renames=False)
    for x in transcendental_in(goal.term) if len(unknowns(goal.term)) <= 2 else ():
        u = goal.context.search.fresh("u")
        for x_in_u, u_in_x in _changes(goal, x, u):
            if found := with_new_variable(
                prover, x, u, x_in_u, u_in_x, lambda inner: inner.prove_defined(defined, goal.signs)
            ):
                return found
    return None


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
                if context.signs(offset).fact.signs >= POSITIVE | NEGATIVE:
                    return goal.split(context.signs(offset), THREE_WAYS, cuts=fewer)
    low, high = interval(context, x)
    if low is None and high is None:
        return goal.split(context.defined(x), (NONNEGATIVE, NEGATIVE), cuts=fewer)
    for end, other, upper in ((low, high, False), (high, low, True)):
        if end is None or _is_tight(goal, x, arb(end)) or _is_irrational_end(goal, x, end):
            return _cut_off(goal, x, _near_end(end, other, upper), upper)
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


def _is_irrational_end(goal: Goal, x: Term, end: fmpq) -> bool:
    """Whether the end stands in for an irrational one, beyond which the goal may fail."""
    return end.height_bits() > 16 and _is_tight(goal, x, arb(end, abs(end) / 2**36))


def _cut_off(goal: Goal, x: Term, cuts: Iterator[fmpq], upper: bool) -> Theorem | None:
    context, defined = goal.context, goal.context.defined(goal.term)
    near, attempts = steps.oriented(NONNEGATIVE, upper), 0
    for cut in cuts:
        offset = x - num(cut)
        inner = goal.prover.inside(context.case(offset, near)).using(cuts=goal.effort.cuts - 1)
        if not (inner.context.samples and moves(Goal(inner, goal.ratio, goal.signs))):
            continue
        if piece := by_mean_value(Goal(inner.using(cuts=goal.effort.cuts), goal.ratio, goal.signs)):
            rest = inner.inside(context.case(offset, ANY - near)).prove_defined(defined, goal.signs)
            branches = [(near, piece), (ANY - near, rest)] if rest else []
            return rest and steps.by_cases(piece.fact, context.defined(offset), branches)
        attempts += 1
        if attempts == 2:
            break
    return None
