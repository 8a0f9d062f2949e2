"""Goals that are not inequalities, and arguments by contradiction."""

from symattn.kernel.operators import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
)
from symattn.kernel.polynomials import factors
from symattn.kernel.rules import Theorem
from symattn.prover.engine import steps
from symattn.prover.engine.consequences import is_bound_on
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.shapes import BY_CASES, parts_named, transcendental_in, unknowns
from symattn.prover.tactics.positivity import for_a_smaller_goal, for_algebra
from symattn.prover.tactics.structure import THREE_WAYS, by_cases_on, observed_sign, sign_changer
from symattn.prover.tactics.witnesses.facts import linked_theorems, looks_algebraic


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
    offset = sign_changer(goal, goal.poly)
    return goal.split(context.signs(offset), THREE_WAYS) if offset else None


def by_the_boundary(goal: Goal) -> Theorem | None:
    """A strict goal may hold for one reason on a weak bound, and for another inside it."""
    if not (goal.signs == POSITIVE and goal.effort.depth and goal.effort.fuel):
        return None
    weak = [
        theorem
        for poly, theorem in goal.context.known.items()
        if theorem.fact.signs in (NONNEGATIVE, NONPOSITIVE)
        and set(poly.atoms) < set(goal.poly.atoms)
    ]
    if not (0 < len(weak) <= 4 and looks_algebraic(goal)):
        return None
    if not for_algebra(goal.prover).poly(goal.poly, NONNEGATIVE):
        return None
    return goal.split(weak[0], THREE_WAYS, fuel=goal.effort.fuel - 1, cuts=0, boxes=0)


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


def by_cases_in_a_fact(goal: Goal) -> Theorem | None:
    """An assumption with an abs, a power or a conditional says more in each of its cases."""
    context = goal.context
    if not (goal.effort.depth and goal.effort.fuel):
        return None
    for theorem in linked_theorems(context, goal.term):
        for part in parts_named(theorem.fact.term, *BY_CASES):
            # What a bound on an abs says has been drawn already.
            if part.op != "abs" or not is_bound_on(context, theorem, part):
                return by_cases_on(goal, part, fuel=goal.effort.fuel - 1)
    return None


def by_cancelling(goal: Goal) -> Theorem | None:
    """If f times the goal is known to be >= 0, it is enough that f > 0 wherever the goal fails."""
    prover, context = for_a_smaller_goal(goal), goal.context
    own = goal.poly.primitive()[1]
    for poly, known in list(context.known.items()) if prover else ():
        if prover and poly != own and sum(known.fact.signs) and factors(poly)[1].get(own) == 1:
            denied = context.case(goal.term, ANY - goal.signs)
            others = prover.inside(denied.keeping(poly.__ne__, []))
            absurd = denied.absurd
            if absurd is None and (opposite := others.poly(poly, ANY - known.fact.signs)):
                absurd = steps.both(opposite, known)
            if absurd:
                return steps.by_contradiction(context.defined(goal.term), goal.signs, absurd)
    return None
