"""What falls all the way to infinity, and has no negative limit there, is not negative."""

from flint import arb, fmpq

from symattn.kernel.operators import NEGATIVE, NONNEGATIVE, POSITIVE
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Signs, Term, num, replace
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.lemmas import instance
from symattn.prover.engine.roots import slope_of
from symattn.prover.shapes import transcendental_in
from symattn.prover.tactics.boxes import interval
from symattn.prover.tactics.mean_value import between, carried_over, change_along
from symattn.prover.tactics.moves import quotients

_SPEED = 10**30  # the limit must be approached at least as fast as _SPEED/x
_FAR = 2**20


def by_a_limit(goal: Goal) -> Theorem | None:
    context, effort = goal.context, goal.effort
    if not (goal.is_inequality and effort.depth and effort.renames):
        return None
    for x in transcendental_in(goal.term):
        open_ends = zip((-1, 1), interval(context, x), strict=True)
        for side in [side for side, end in open_ends if end is None]:
            for divisor, quotient in quotients(goal, x):
                if _falls_to_a_limit(goal, quotient, x, side):
                    positive = goal.prover.using(depth=0).poly(divisor, POSITIVE)
                    if positive and (found := _from_infinity(goal, quotient, x, side)):
                        words = "{} falls as {} goes to infinity, and has no negative limit"
                        context.remarked(found, words, quotient, x if side > 0 else -x)
                        return goal.since(quotient * divisor.term, found, positive)
    return None


def _falls_to_a_limit(goal: Goal, quotient: Term, x: Term, side: int) -> bool:
    slope = slope_of(quotient, x)
    goal.context.search.tick(5 + quotient.size)
    for sample in goal.context.samples:
        further = sample.moved({x: arb(side * _FAR)})
        if any(side in s.signs(slope) and len(s.signs(slope)) == 1 for s in (sample, further)):
            return False
        if further.signs(quotient) == NEGATIVE:
            return False
    return True


def _from_infinity(goal: Goal, g: Term, x: Term, side: int) -> Theorem | None:
    prover = goal.prover.using(renames=False, cuts=0)
    if (defined := prover.defined(g)) is None:
        return None
    if goal.signs == NONNEGATIVE:
        return _at_least_zero(prover, g, x, side, x)
    first = _fall(prover, g, x, side, x, x + side, POSITIVE)
    rest = first and _at_least_zero(prover, g, x, side, x + side)
    if not (first and rest):
        return None
    return steps.algebra(g, POSITIVE, first.fact.term + rest.fact.term, [defined, first, rest])


def _fall(
    prover: Prover, g: Term, x: Term, side: int, near: Term, far: Term, signs: Signs
) -> Theorem | None:
    """The sign of g(near) - g(far)."""
    low, high = (near, far) if side > 0 else (far, near)
    at_ends = [replace(g, {x: end}) for end in (near, far)]
    ends = [found for term in at_ends if (found := prover.defined(term))]
    if len(ends) < 2 or (ordered := prover.prove(high - low, POSITIVE)) is None:
        return None
    t, inside = between(prover, x, low, high)
    wanted = steps.oriented(signs, side < 0)
    path = replace(g, {x: t})
    change = change_along(prover.inside(inside), path, t, ordered, ends, wanted, low, high)
    if change is None:
        return None
    return steps.algebra(at_ends[0] - at_ends[1], signs, change.fact.term * -side, [change])


def _at_least_zero(prover: Prover, g: Term, x: Term, side: int, start: Term) -> Theorem | None:
    """Were g(start) < 0, it would be below -_SPEED/|y| at some y beyond, and g(y) is not."""
    context, y = prover.context, prover.context.search.fresh("y")
    value, distance = replace(g, {x: start}), y * side
    conditions = [(y - start) * side, distance - 16]
    beyond = prover.inside(context.case(conditions[0], POSITIVE).case(conditions[1], POSITIVE))
    alone = beyond.inside(carried_over(beyond, x, y, beyond.context)).using(depth=2)
    floor = alone.prove(replace(g, {x: y}) * distance + _SPEED, NONNEGATIVE)
    fall = floor and _fall(beyond, g, x, side, start, y, NONNEGATIVE)
    if not (floor and fall):
        return None
    far = steps.assume(conditions[1], POSITIVE)
    witness = fall.fact.term * (conditions[1] + 16) + floor.fact.term
    bounded = steps.algebra(value * distance + _SPEED, NONNEGATIVE, witness, [fall, floor, far])
    denied = steps.assume(value, NEGATIVE)
    extra, size = num(2 * _SPEED) / -value, start**2 + 17
    place = {y: (size + extra) * side}
    witnesses = [(start - num(fmpq(side, 2))) ** 2 + num(fmpq(67, 4)), start**2 + 1]
    support = [
        steps.algebra(replace(condition, place), POSITIVE, witness + extra, [denied])
        for condition, witness in zip(conditions, witnesses, strict=True)
    ]
    there = instance(bounded, place, *support)
    absurd = steps.algebra(there.fact.term, Signs(), value * size - _SPEED, [there, denied])
    defined = prover.defined(value)
    return defined and steps.by_contradiction(defined, NONNEGATIVE, absurd)
