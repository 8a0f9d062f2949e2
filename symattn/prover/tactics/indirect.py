"""Goals that are not inequalities, and arguments by contradiction."""

from contextlib import suppress

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
)
from symattn.kernel.rules import Theorem
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.shapes import transcendental_in, unknowns
from symattn.prover.tactics.moves import anchors
from symattn.prover.tactics.structure import THREE_WAYS, observed_sign


def by_sides(goal: Goal) -> Theorem | None:
    """== 0 from both inequalities; != 0 from a strict one, on each side of a root if need be."""
    context, prover = goal.context, goal.prover
    if goal.signs == ZERO:
        above = prover.poly(goal.poly, NONNEGATIVE)
        below = above and prover.poly(goal.poly, NONPOSITIVE)
        return above and below and steps.both(above, below)
    if goal.signs != NONZERO:
        return None
    if absurd := context.case(goal.term, ZERO).absurd:
        return steps.by_contradiction(context.defined(goal.term), NONZERO, absurd)
    if found := observed_sign(prover, goal.poly, strict=True):
        return found
    for x in transcendental_in(goal.term) if goal.effort.depth else ():
        for anchor in anchors(goal, x):
            with suppress(Unable):
                offset = normal(x - anchor).top
                if context.observed(offset.term) >= NONZERO and context.observed(
                    offset.term * goal.term
                ) in (POSITIVE, NEGATIVE):
                    return goal.split(context.signs(offset), THREE_WAYS)
    return None


def refute_a_fact(prover: Prover) -> Theorem | None:
    """Falsity, by proving the opposite of a known fact about exp or log from the other facts."""
    context = prover.context
    for poly, theorem in list(context.known.items()):
        if context.absurd is None and transcendental_in(poly.term):
            others = context.keeping(poly.__ne__, [])
            if opposite := prover.inside(others).poly(poly, ANY - theorem.fact.signs):
                return steps.both(opposite, theorem)
    return context.absurd


def by_contraposition(goal: Goal) -> Theorem | None:
    context = goal.context
    mentioned = set(unknowns(goal.term))
    hard = [p for p in context.known if mentioned.intersection(transcendental_in(p.term))]
    if not (goal.effort.cuts and hard):
        return None
    denied = context.case(goal.term, ANY - goal.signs)
    absurd = refute_a_fact(goal.prover.inside(denied).using(cuts=0))
    return absurd and steps.by_contradiction(context.defined(goal.term), goal.signs, absurd)
