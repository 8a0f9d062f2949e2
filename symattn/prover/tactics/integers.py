"""What holds of integers and not of real numbers: there is nothing between two neighbours."""

from flint import arb, fmpq

from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    is_integer,
)
from symattn.kernel.polynomials import ONE
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import REAL, Term, num
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal
from symattn.prover.numeric import midpoint
from symattn.prover.shapes import parts_named, unknowns
from symattn.prover.tactics.boxes import interval

_MOST_VALUES = 64


def by_the_gap(goal: Goal) -> Theorem | None:
    """An integer that is above -1 is at least 0."""
    scale, whole = goal.poly.primitive()
    if not (goal.signs == NONNEGATIVE and goal.effort.fuel and is_integer(whole.term)):
        return None
    successor = whole.scaled(1 if scale > 0 else -1) + ONE
    above = goal.context.signs(successor)
    if not above.fact.signs <= POSITIVE:
        if not (goal.effort.witnesses and parts_named(goal.term, "floor")):
            return None
        if (found := goal.prover.poly(successor, POSITIVE)) is None:
            return None
        above = found
    gap = steps.axiom("integer-gap", [successor.term], above)
    return goal.since(gap.fact.term * num(abs(scale)), gap)


def by_integer_cases(goal: Goal) -> Theorem | None:
    """Cases on the side of an excluded value, or of a gap in which the goal fails."""
    context = goal.context
    if not goal.effort.fuel:
        return None
    for poly, theorem in context.known.items():
        linked = not poly.term.free.isdisjoint(goal.term.free)
        if linked and theorem.fact.signs == NONZERO and is_integer(poly.term):
            return goal.split(theorem, (POSITIVE, NEGATIVE), fuel=goal.effort.fuel - 1)
    if goal.effort.depth and (gap := _gap_with_a_failure(goal)):
        known = context.signs(normal(gap).top)
        if known.fact.signs >= POSITIVE | ZERO:
            return goal.split(known, (NONPOSITIVE, POSITIVE), fuel=goal.effort.fuel - 1)
    return None


def _gap_with_a_failure(goal: Goal) -> Term | None:
    """An integer term such that the goal is false somewhere between its values 0 and 1."""
    context, found = goal.context, []
    integers = [x for x in unknowns(goal.term) if x.op != REAL]
    for sample in context.samples[:12] if integers else ():
        constraints = [(poly, theorem.fact.signs) for poly, theorem in context.known.items()]
        for x in integers:
            places: list[tuple[Term, arb | None]] = [(num(c), arb(c)) for c in range(-2, 5)]
            places += [
                (y + c, sample.value(y + c)) for y in integers if y is not x for c in (0, -1)
            ]
            here = int(midpoint(sample.chosen.get(x, arb(0))).floor())
            places += [(num(here + c), arb(here + c)) for c in (0, -1)]
            context.search.tick(len(places))
            for start, value in places:
                for step in () if value is None else [value + s for s in (0.5, 1 / 32, 31 / 32)]:
                    between = sample.moved({x: step})
                    if not between.signs(goal.term) & goal.signs and between.meets(constraints):
                        found.append(x - start)
        if found:
            return found[0]
    return None


def by_enumeration(goal: Goal) -> Theorem | None:
    """Halve the range of an integer that has few values."""
    for x in unknowns(goal.term) if goal.effort.cuts else ():
        low, high = interval(goal.context, x)
        if x.op != REAL and low is not None and high is not None and high - low <= _MOST_VALUES:
            middle = goal.context.defined(x - num(fmpq(((low + high) / 2).floor())))
            return goal.split(middle, (NONPOSITIVE, POSITIVE)) if low < high else None
    return None
