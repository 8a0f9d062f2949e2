"""The mean value theorem: a sign at an anchor, and the derivative's sign on the way from there."""

from contextlib import suppress

from flint import arb

from symattn.kernel.derivatives import derivative, is_continuous
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY, NONNEGATIVE, POSITIVE, ZERO, has_sign
from symattn.kernel.polynomials import ONE, factors
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Signs, Term, replace
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context
from symattn.prover.engine.goals import Goal, Prover, on_a_share
from symattn.prover.shapes import (
    transcendental_in,
)
from symattn.prover.tactics.contact import Side, by_taylor
from symattn.prover.tactics.leaves import contradiction
from symattn.prover.tactics.moves import Move, between_two_points, divisors, moves
from symattn.prover.tactics.structure import THREE_WAYS, observed_sign

_MOVES_TRIED, _LARGEST = 3, 1500


def by_mean_value(goal: Goal) -> Theorem | None:
    if not (goal.effort.depth and goal.is_inequality) or goal.term.size > _LARGEST:
        return None
    for move in moves(goal)[: _MOVES_TRIED if goal.context.samples else None]:
        with suppress(Unable):
            if found := _follow(goal, move):
                return found
    return None


def by_mean_value_first(goal: Goal) -> Theorem | None:
    """In one unknown it is better to cut the goal's own domain than that of its derivative."""
    if not goal.effort.cuts:
        return by_mean_value(goal)
    if len(goal.term.free) > 1:
        return on_a_share(by_mean_value, 0.6)(goal)
    return on_a_share(by_mean_value, 0.25)(goal.using(cuts=0, renames=False))


def by_mean_value_with_cuts(goal: Goal) -> Theorem | None:
    return by_mean_value(goal) if goal.effort.cuts and len(goal.term.free) == 1 else None


def by_comparing_two_points(goal: Goal) -> Theorem | None:
    """As in f(x) - f(y) <= L (x - y), which clearing the divisors would tangle."""
    if not (goal.effort.depth and goal.is_inequality) or goal.term.size > _LARGEST:
        return None
    move = between_two_points(goal) if goal.ratio.bottom is not ONE else None
    return _follow(goal.using(depth=goal.effort.depth + 1), move) if move else None


def by_signs_of_divisors(goal: Goal) -> Theorem | None:
    """Split on a divisor that changes sign, so that each case can use it."""
    for x in transcendental_in(goal.term) if goal.effort.cuts and goal.is_inequality else ():
        for part in factors(divisors(goal.poly, x)[0])[1]:
            known = goal.context.signs(part)
            if len(known.fact.signs) > 1 and not observed_sign(goal.prover, part, strict=True):
                return goal.split(known, THREE_WAYS, cuts=goal.effort.cuts - 1)
    return None


def _follow(goal: Goal, move: Move) -> Theorem | None:
    context, x, anchor = goal.context, move.x, move.anchor
    prover = goal.prover.using(logs=True)
    context.search.tried("the derivative of {} in {}, from {}", move.quotient, x, anchor)
    positive = prover.using(depth=0).poly(move.divisor, POSITIVE)
    defined = positive and prover.using(depth=0).defined(move.quotient)
    distance = defined and prover.using(depth=0).defined(x - anchor)
    if not (positive and defined and distance):
        return None
    at_anchor = replace(move.quotient, {x: anchor})
    start = prover.prove(at_anchor, goal.signs) or prover.prove(at_anchor, NONNEGATIVE)
    if start is None:
        return None
    growth = NONNEGATIVE if start.fact.signs == goal.signs else POSITIVE
    branches = []
    offset = normal(x - anchor)
    if offset.bottom is ONE and (known := context.signs(offset.top)).fact.signs != ANY:
        distance = context.algebra(x - anchor, known.fact.signs, known.fact.term, known, distance)
    for side in (side for side in THREE_WAYS if side & distance.fact.signs):
        if side == ZERO and growth == NONNEGATIVE:
            branch = steps.rewritten(
                start, move.quotient, steps.assume(x - anchor, ZERO), x, anchor
            )
        else:
            inner = prover.inside(context.case(x - anchor, side))
            empty = inner.context.absurd or (not inner.context.samples and contradiction(inner))
            if empty:
                branches.append((side, empty))
                continue
            if side == ZERO:
                found = inner.prove_defined(defined, goal.signs)
            else:
                found = _one_side(inner, move, side, defined, start, growth, goal.signs)
            if found is None:
                return None
            branch = found
        branches.append((side, branch))
    quotient = steps.by_cases(has_sign(move.quotient, goal.signs), distance, branches)
    words = "it holds where {} is {}, and the derivative's sign keeps it so on the way from there"
    context.remarked(quotient, words, x, anchor)
    return goal.since(move.quotient * move.divisor.term, quotient, positive)


def _one_side(
    prover: Prover,
    move: Move,
    side: Signs,
    defined: Theorem,
    start: Theorem,
    growth: Signs,
    signs: Signs,
) -> Theorem | None:
    x, above = move.x, side == POSITIVE
    low, high = (move.anchor, x) if above else (x, move.anchor)
    case = steps.assume(x - move.anchor, side)
    ordered = steps.algebra(high - low, POSITIVE, case.fact.term * max(side), [case])
    t, inside = between(prover, x, low, high)
    path = replace(move.quotient, {x: t})
    prover, wanted = prover.inside(inside), steps.oriented(growth, above)
    taylor = Side(prover.using(depth=prover.effort.depth - 1), t, move.anchor, x, above)
    change = change_along(prover, path, t, ordered, [defined, start], wanted, low, high, taylor)
    if change is None:
        return None
    witness = start.fact.term + change.fact.term * max(side)
    return steps.algebra(move.quotient, signs, witness, [start, change])


def change_along(
    prover: Prover,
    path: Term,
    t: Term,
    ordered: Theorem,
    ends: list[Theorem],
    signs: Signs,
    low: Term,
    high: Term,
    side: Side | None = None,
) -> Theorem | None:
    """The sign of path(high) - path(low), from a prover that knows low < t < high."""
    prover = prover.using(depth=prover.effort.depth - 1)
    if not (is_continuous(path, t) and (defined := prover.defined(path))):
        return None
    formula, slope = derivative(path, t), None
    entire = side and not normal(formula).bottom.term.free
    if side and entire:
        slope = by_taylor(side, formula, signs, least=2)
    slope = slope or prover.prove(formula, signs)
    if side and not entire and prover.effort.renames:
        slope = slope or by_taylor(side, formula, signs, least=1)
    if slope is None:
        return None
    change = replace(path, {t: high}) - replace(path, {t: low})
    premises = [ordered, steps.evidently(change, ANY, *ends), defined, slope]
    return derive("mean-value", has_sign(change, signs), premises, path, t, low, high)


def open_segment(context: Context, t: Term, low: Term, high: Term) -> Context:
    rng, samples = context.search.rng, []
    for n, sample in enumerate(context.samples):
        share = arb(rng.random()) if n % 2 else arb(0.02 if n % 4 else 0.98)
        start, end = sample.value(low), sample.value(high)
        if start is not None and end is not None:
            samples.append(sample.moved({t: (start + (end - start) * share).mid()}))
    segment = context.branch(samples)
    segment.add(steps.assume(t - low, POSITIVE))
    segment.add(steps.assume(high - t, POSITIVE))
    return segment


def between(prover: Prover, x: Term, low: Term, high: Term) -> tuple[Term, Context]:
    """A new t with low < t < high, and a context where what is known of x has passed to t."""
    context = prover.context
    if (x, low, high) not in context.notes:
        t = context.search.fresh("t")
        segment = open_segment(context, t, low, high)
        context.notes[x, low, high] = t, carried_over(prover, x, t, segment)
    found: tuple[Term, Context] = context.notes[x, low, high]
    return found


def carried_over(prover: Prover, x: Term, t: Term, wider: Context) -> Context:
    """The wider context without x, but with each of the prover's facts on x that holds of t."""
    names = prover.context.shared.stands_for
    names[t] = names.get(x, x)
    light, carried = prover.inside(wider).using(depth=0, cuts=0, boxes=0, z3=0), []
    for poly, theorem in list(prover.context.known.items()):
        signs = theorem.fact.signs
        if x in poly.term.free and t not in poly.term.free and signs != ZERO:
            moved = replace(poly.term, {x: t})
            with suppress(Unable):
                carried.append(light.prove(moved, signs - ZERO) or light.prove(moved, signs))
    narrower = wider.keeping(lambda poly: x not in poly.term.free, wider.samples)
    for theorem in filter(None, carried):
        narrower.add(theorem)
    return narrower
