"""Writing a polynomial as a sum of smaller ones, none of which is negative."""

from symattn.kernel.evidence import Evident
from symattn.kernel.operators import NONNEGATIVE, POSITIVE
from symattn.kernel.polynomials import ONE, Poly, raised, rational
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, num, total
from symattn.prover.engine.effort import Effort
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.quick import (
    monomial_signs,
)
from symattn.prover.shapes import (
    grouped,
    monomial_poly,
    powers_of,
    varying_atoms,
)
from symattn.prover.tactics.witnesses.facts import looks_algebraic

_LARGEST = 150  # terms of a polynomial


def for_a_smaller_goal(goal: Goal) -> Prover | None:
    """The prover for what is left after one algebraic step."""
    if not (goal.is_inequality and goal.effort.fuel) or len(goal.poly.terms) > _LARGEST:
        return None
    return for_algebra(goal.prover).using(fuel=goal.effort.fuel - 1)


def for_algebra(prover: Prover) -> Prover:
    return Prover(prover.context, Effort(fuel=prover.effort.fuel), prover.tactics)


def plausible(goal: Goal, polys: list[Poly]) -> bool:
    return not any(-1 in goal.context.observed(poly) for poly in polys)


def as_a_sum(
    goal: Goal,
    prover: Prover,
    parts: list[tuple[Term, Poly]],
    scale: Term | None,
    *premises: Theorem,
) -> Theorem | None:
    """The goal, if scale * goal is the sum of these weights times polynomials, and each is >= 0."""
    proofs = []
    for _, poly in parts:
        if (proof := prover.poly(poly, NONNEGATIVE)) is None:
            return None
        proofs.append(proof)
    witness = total(weight * poly.term for weight, poly in parts)
    witness = witness / scale if scale else witness
    support = [*premises, *goal.context.support(witness)]
    unsure = [poly for _, poly in parts]
    while not Evident(p.fact for p in proofs + support).signs(witness) <= goal.signs:
        if not unsure:
            return None
        proofs += filter(None, [prover.poly(unsure.pop(0), POSITIVE)])
    return goal.since(witness, *proofs, *premises)


def by_groups(goal: Goal) -> Theorem | None:
    """Collect by products of positive atoms, and show that each coefficient is >= 0."""
    prover, context = for_a_smaller_goal(goal), goal.context
    if prover is None or not looks_algebraic(goal, apart=False):
        return None
    for outer in (
        lambda atom: atom.op == "exp" and bool(atom.free),
        lambda atom: -1 not in context.signs(Poly.of({atom: 1})).fact.signs and bool(atom.free),
    ):
        groups = grouped(goal.poly, outer)
        if 1 < len(groups) < len(goal.poly.terms) and plausible(goal, list(groups.values())):
            parts = [(monomial_poly(m).term, c) for m, c in groups.items()]
            premises = [p for m in groups for p in monomial_signs(context, m)[1]]
            if found := as_a_sum(goal, prover, parts, None, *premises):
                return found
    return None


def by_coefficients(goal: Goal) -> Theorem | None:
    """Collect by the powers of one exponential, and use calculus on each coefficient."""
    exps = [atom for atom in varying_atoms(goal.poly) if atom.op == "exp"]
    if not (goal.is_inequality and goal.effort.depth and len(goal.term.free) == 1 < len(exps)):
        return None
    for atom in reversed(exps):
        powers = powers_of(goal.poly, atom)
        if len(powers) > 1 and plausible(goal, list(powers.values())):
            parts = [(raised(atom, e) if e else num(1), c) for e, c in powers.items()]
            return as_a_sum(goal, goal.prover.using(logs=True), parts, None)
    return None


def by_squares(goal: Goal) -> Theorem | None:
    """Complete the square: 4a(a x^2 + b x + c) = (2a x + b)^2 + (4ac - b^2)."""
    prover = for_a_smaller_goal(goal)
    for atom in goal.poly.atoms if prover and looks_algebraic(goal, apart=False) else ():
        powers = powers_of(goal.poly, atom)
        top = max(powers)
        if prover and atom.free and len(powers) == 3 and powers.keys() == {0, top / 2, top}:
            c, b, a = powers.values()
            rest = (a * c).scaled(4) - b * b
            if plausible(goal, [a, rest]) and (positive := prover.poly(a, POSITIVE)):
                square = (a.term * atom ** (rational(top) / 2) * 2 + b.term) ** 2
                parts = [(square, ONE), (ONE.term, rest)]
                return as_a_sum(goal, prover, parts, a.term * 4, positive)
    return None
