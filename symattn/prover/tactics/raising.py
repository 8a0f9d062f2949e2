"""Comparing two sides through their powers, and cancelling a factor of a known fact."""

from collections.abc import Iterator
from math import lcm

from symattn.kernel.operators import ANY, NONNEGATIVE, ZERO
from symattn.kernel.polynomials import SQUARES, Poly, factors
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import total
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.shapes import powers_of

_LARGEST, _HIGHEST = 12, 6


def _algebraic(goal: Goal) -> Prover | None:
    if not (goal.is_inequality and goal.effort.fuel) or len(goal.poly.terms) > _LARGEST:
        return None
    return goal.prover.using(fuel=goal.effort.fuel - 1, z3=0, depth=0, boxes=0, cuts=0, logs=False)


def _roots_in(poly: Poly) -> int:
    return sum(atom in SQUARES and atom.op == "pow" and bool(atom.free) for atom in poly.atoms)


def _larger_sides(poly: Poly) -> Iterator[Poly]:
    yield Poly(item for item in poly.terms.items() if item[1] > 0)
    for atom in reversed(poly.atoms):
        if atom in SQUARES and atom.free:
            without = powers_of(poly, atom).get(0, Poly())
            yield from (without, poly - without)


def by_raising(goal: Goal) -> Theorem | None:
    """P >= Q if P >= 0 and P^k >= Q^k, where that removes a root or meets a known fact."""
    prover, context = _algebraic(goal), goal.context
    exponents = [e for m in goal.poly.terms for atom, e in m if atom in SQUARES]
    k = 2 * lcm(*(e.denominator for e in exponents))
    k = k // 2 if all(e.numerator % 2 == 0 for e in exponents) and k > 2 else k
    squared = [p for p in context.known if any(max(powers_of(p, a)) == 2 for a in p.atoms)]
    if prover is None or k > _HIGHEST or not (exponents or squared):
        return None
    for larger in list(dict.fromkeys(_larger_sides(goal.poly)))[:3]:
        smaller = larger - goal.poly
        if not (larger.terms and smaller.terms) or -1 in context.observed(larger.term):
            continue
        gap = larger**k - smaller**k
        if _roots_in(goal.poly):
            helps = _roots_in(gap) < _roots_in(goal.poly) or len(gap.terms) < len(goal.poly.terms)
        else:
            helps = any(gap.terms.keys() & p.terms.keys() - goal.poly.terms.keys() for p in squared)
            prover = prover.using(fuel=min(1, prover.effort.fuel), witnesses=0)
        if not helps or not context.observed(gap.term) <= goal.signs | ZERO:
            continue
        raised = prover.poly(gap, goal.signs)
        if raised and (positive := prover.poly(larger, NONNEGATIVE)):
            opposite = steps.assume(goal.term, ANY - goal.signs)
            P, excess = larger.term, -goal.term
            mixed = total((P + excess) ** (k - 1 - n) * P**n for n in range(1, k))
            witness = goal.term * ((P + excess) ** (k - 1) + mixed)
            wrong = context.algebra(gap.term, ANY - goal.signs, witness, opposite, positive)
            absurd = steps.both(wrong, raised)
            return steps.by_contradiction(context.defined(goal.term), goal.signs, absurd)
    return None


def by_cancelling(goal: Goal) -> Theorem | None:
    """If f times the goal is known to be >= 0, it is enough that f > 0 wherever the goal fails."""
    prover, context = _algebraic(goal), goal.context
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
