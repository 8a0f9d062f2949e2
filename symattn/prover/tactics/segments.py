"""The mean value theorem along a straight line in several unknowns."""

from collections.abc import Iterator
from itertools import combinations, islice, permutations

from symattn.kernel.operators import NONNEGATIVE, POSITIVE, ZERO
from symattn.kernel.polynomials import Ratio
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, num, replace
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal
from symattn.prover.shapes import (
    powers_of,
    transcendental_in,
)
from symattn.prover.tactics.mean_value import change_along, open_segment
from symattn.prover.tactics.moves import divisors, vanishes


def _pairings(goal: Goal) -> Iterator[dict[Term, Term]]:
    """Ways to move several unknowns at once onto others, or onto 0, at which the goal vanishes."""
    moving = transcendental_in(goal.term)
    for size in (2, 3):
        for movers in combinations(moving, size) if len(moving) <= 6 else ():
            others = [y for y in moving if y not in movers]
            for targets in [*permutations(others, size), (num(0),) * size]:
                pairing = dict(zip(movers, targets, strict=True))
                if vanishes(goal, pairing):
                    yield pairing


def by_segment_between_points(goal: Goal) -> Theorem | None:
    """A goal in many unknowns often compares two points, so the segment comes first."""
    return _along_a_segment(goal, 1) if len(transcendental_in(goal.term)) >= 4 else None


def by_segment(goal: Goal) -> Theorem | None:
    return _along_a_segment(goal, 2) if goal.effort.cuts else None


def _along_a_segment(goal: Goal, depth: int) -> Theorem | None:
    """Move several unknowns together, along the straight line from where the goal vanishes."""
    if not (goal.effort.depth and goal.signs == NONNEGATIVE):
        return None
    context, prover = goal.context, goal.prover.using(cuts=0, depth=depth)
    zero, one = num(0), num(1)
    for pairing in islice(_pairings(goal), 2):
        divisor = max((divisors(goal.poly, x)[0] for x in pairing), key=lambda d: len(d.terms))
        for x in pairing:  # the whole coefficient of a bare unknown is the cleared denominator
            powers = powers_of(goal.poly, x)
            divisor = powers[1].primitive()[1] if powers.keys() == {0, 1} else divisor
        positive = prover.poly(divisor, POSITIVE)
        if positive is None:
            continue
        quotient, t = Ratio.of(goal.poly, divisor).term, context.search.fresh("t")
        path = replace(quotient, {x: y + t * (x - y) for x, y in pairing.items()})
        start = prover.prove(replace(path, {t: zero}), ZERO)
        end = prover.defined(replace(path, {t: one}))
        if start and end:
            ordered = steps.evidently(one - zero, POSITIVE)
            inner = prover.inside(open_segment(context, t, zero, one))
            if change := change_along(
                inner, path, t, ordered, [start, end], NONNEGATIVE, zero, one
            ):
                witness = (start.fact.term + change.fact.term) * divisor.term
                return goal.since(witness, start, change, positive)
    return None
