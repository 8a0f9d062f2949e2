"""Reducing a polynomial inequality to smaller ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from symattn.kernel.evidence import Evident
from symattn.kernel.operators import NEGATIVE, NONNEGATIVE, POSITIVE
from symattn.kernel.polynomials import ONE, Poly, rational
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, total
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.inequalities import Nonnegative
from symattn.prover.engine.quick import (
    monomial_signs,
)
from symattn.prover.engine.ranges import ranges
from symattn.prover.shapes import grouped, monomial_poly, powers_of, transcendental_in, unknowns
from symattn.prover.tactics.witnesses.facts import stated_facts

_LARGEST = 150  # terms of a polynomial
_BRANCHES = 3


def _smaller(goal: Goal) -> Prover | None:
    """The prover for what is left after one algebraic step."""
    if not (goal.is_inequality and goal.effort.fuel) or len(goal.poly.terms) > _LARGEST:
        return None
    return goal.prover.using(
        fuel=goal.effort.fuel - 1, witnesses=0, z3=0, depth=0, boxes=0, cuts=0, logs=False
    )


def _plausible(goal: Goal, polys: list[Poly]) -> bool:
    return not any(-1 in goal.context.observed(poly.term) for poly in polys)


def _sum_of(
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
    prover, context = _smaller(goal), goal.context
    if prover is None:
        return None
    for outer in (
        lambda atom: atom.op == "exp" and bool(atom.free),
        lambda atom: -1 not in context.signs(Poly.of({atom: 1})).fact.signs and bool(atom.free),
    ):
        groups = grouped(goal.poly, outer)
        if 1 < len(groups) < len(goal.poly.terms) and _plausible(goal, list(groups.values())):
            parts = [(monomial_poly(m).term, c) for m, c in groups.items()]
            premises = [p for m in groups for p in monomial_signs(context, m)[1]]
            if found := _sum_of(goal, prover, parts, None, *premises):
                return found
    return None


def _expansion(poly: Poly, atom: Term, slope: Poly, rest: Poly) -> list[Poly]:
    """c_k with slope^n * poly = sum c_k (slope*atom + rest)^k, by Horner's rule."""
    powers = powers_of(poly, atom)
    degree, result = int(max(powers)), list[Poly]()
    for k in range(degree, -1, -1):
        low = [c * rest.scaled(-1) for c in result] + [Poly()]
        result = [a + b for a, b in zip([Poly(), *result], low, strict=True)]
        result[0] += powers.get(k, Poly()) * slope ** (degree - k)
    return result


@dataclass(frozen=True)
class _Reduction:
    """scale * goal = the sum of pieces[k] * fact^k."""

    fact: Nonnegative
    pieces: list[Poly]
    scale: Term | None = None
    premises: tuple[Theorem, ...] = ()


def _reductions(goal: Goal, fact: Nonnegative) -> Iterator[_Reduction]:
    """Ways to remove from the goal an atom, or a product of atoms, in which the fact is linear."""
    for atom in goal.poly.atoms:
        degrees, linear = powers_of(goal.poly, atom).keys(), powers_of(fact.poly, atom)
        if atom.free and degrees <= set(range(9)) and 1 in linear and linear.keys() <= {0, 1}:
            sign, top = goal.context.signs(linear[1]), int(max(degrees))
            if sign.fact.signs in (POSITIVE, NEGATIVE):
                side = max(sign.fact.signs) ** top
                pieces = _expansion(goal.poly.scaled(side), atom, linear[1], linear.get(0, Poly()))
                yield _Reduction(fact, pieces, linear[1].term ** top * side, (sign,))
    for lead, c in fact.poly.terms.items():
        multiple = Poly((m - lead, value / c) for m, value in goal.poly.terms.items() if lead <= m)
        if len(lead) > 1 and multiple.terms:
            yield _Reduction(fact, [goal.poly - multiple * fact.poly, multiple])


def _by_reductions(goal: Goal, prover: Prover, wanted: Callable[[Poly], bool]) -> Theorem | None:
    facts = [fact for fact in stated_facts(goal.context) if len(fact.poly.terms) < 12]
    facts += [fact for atom in goal.poly.atoms for fact in ranges(goal.context, atom)]
    options = [r for fact in facts if wanted(fact.poly) for r in _reductions(goal, fact)]
    options.sort(key=lambda option: sum(piece.term.size for piece in option.pieces))
    for option in islice((o for o in options if _plausible(goal, o.pieces)), _BRANCHES):
        parts = [(option.fact.witness**k, p) for k, p in enumerate(option.pieces) if p.terms]
        premises = (*option.premises, *option.fact.premises)
        if found := _sum_of(goal, prover, parts, option.scale, *premises):
            return found
    return None


def by_bounds(goal: Goal) -> Theorem | None:
    """Expand in powers of a known inequality, and show that each coefficient is >= 0."""
    prover = _smaller(goal)
    return _by_reductions(goal, prover, lambda fact: True) if prover else None


def by_bounds_on_parameters(goal: Goal) -> Theorem | None:
    """Like `by_bounds`, for what stands outside every exp and log, with calculus for the rest."""
    inside = set(transcendental_in(goal.term))
    if not (goal.is_inequality and goal.effort.cuts and inside):
        return None
    prover = goal.prover.using(cuts=goal.effort.cuts - 1, renames=False)
    outside = set(unknowns(goal.term)) - inside
    return _by_reductions(goal, prover, lambda fact: not outside.isdisjoint(unknowns(fact.term)))


def by_squares(goal: Goal) -> Theorem | None:
    """Complete the square: 4a(a x^2 + b x + c) = (2a x + b)^2 + (4ac - b^2)."""
    prover = _smaller(goal)
    for atom in goal.poly.atoms if prover else ():
        powers = powers_of(goal.poly, atom)
        top = max(powers)
        if prover and atom.free and len(powers) == 3 and powers.keys() == {0, top / 2, top}:
            c, b, a = powers.values()
            rest = (a * c).scaled(4) - b * b
            if _plausible(goal, [a, rest]) and (positive := prover.poly(a, POSITIVE)):
                square = (a.term * atom ** (rational(top) / 2) * 2 + b.term) ** 2
                parts = [(square, ONE), (ONE.term, rest)]
                return _sum_of(goal, prover, parts, a.term * 4, positive)
    return None
