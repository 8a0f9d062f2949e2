"""A combination of known facts, their products and simple squares, by linear programming."""

from collections.abc import Sequence
from itertools import combinations
from itertools import product as choices
from math import comb

from symattn.kernel.evidence import Evident
from symattn.kernel.operators import ZERO
from symattn.kernel.polynomials import ONE, Monomial, Poly
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Signs, Term
from symattn.prover.engine.context import Context
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.inequalities import Nonnegative, combination, one_sided
from symattn.prover.engine.quick import monomial_signs, signed_monomials
from symattn.prover.shapes import monomial_poly, ordered
from symattn.prover.tactics.witnesses.facts import (
    as_facts,
    is_for_calculus,
    linked_facts,
    looks_algebraic,
    signed_atoms,
    tangents,
)

_MOST_PRODUCTS = (0, 250, 700, 1500, 2500)  # at each level of effort


def by_products(goal: Goal) -> Theorem | None:
    if not (goal.is_inequality and goal.effort.witnesses) or len(goal.poly.terms) > 60:
        return None
    if is_for_calculus(goal) or not looks_algebraic(goal):
        return None
    return as_products(goal.prover, goal.poly, goal.signs, linked_facts(goal.context, goal.poly))


def by_products_with_tangents(goal: Goal) -> Theorem | None:
    if not (goal.is_inequality and goal.effort.witnesses > 1) or not 0 < len(goal.poly.terms) <= 30:
        return None
    if len(goal.term.free) == 1:  # calculus does better
        return None
    facts = linked_facts(goal.context, goal.poly)
    for more in tangents(goal.context, [goal.poly, *(fact.poly for fact in facts)]):
        if found := as_products(goal.prover, goal.poly, goal.signs, facts + as_facts(more)):
            return found
    return None


def as_products(
    prover: Prover, poly: Poly, signs: Signs, facts: list[Nonnegative]
) -> Theorem | None:
    context, most = prover.context, _MOST_PRODUCTS[prover.effort.witnesses]
    tried = context.notes.get(key := (poly, signs, len(facts), "products"), 0)
    if tried >= most:
        return None
    atoms = ordered(atom for p in (poly, *(fact.poly for fact in facts)) for atom in p.atoms)
    short = [fact for fact in facts if len(fact.poly.terms) < 8]
    short += signed_atoms(context, dict.fromkeys(atoms, 1))
    short = list({fact.poly: fact for fact in sorted(short, key=lambda f: f.strict)}.values())
    simple = [*facts, *_cancelling(context, poly, facts), *_squares(poly, atoms)]
    for degree in (2, 3):
        count = len(simple) + comb(len(short) + degree, degree)
        if count > most and degree == 3:
            break
        if count <= tried:
            continue
        pool = simple + (_products(short, degree) if count <= most else [])
        context.search.tick(len(pool) * degree // 2)
        monomials = dict.fromkeys(m for p in (poly, *(f.poly for f in pool)) for m in p.terms)
        if found := combination(context, poly, signs, pool + signed_monomials(context, monomials)):
            return context.remarked(found, "{} is a sum of products of facts", poly.term)
    context.notes[key] = most
    return None


def _products(facts: list[Nonnegative], degree: int) -> list[Nonnegative]:
    layer, found = list(enumerate(facts)), list(facts)
    for _ in range(degree - 1):
        layer = [(n, part * facts[n]) for last, part in layer for n in range(last, len(facts))]
        found += [part for _, part in layer]
    return found


def _squares(poly: Poly, atoms: Sequence[Term]) -> list[Nonnegative]:
    """Of the sums and differences of atoms, and of the roots of the polynomial's own squares."""
    halves = [
        Poly.of({a: e // 2 for a, e in m}) for m in poly.terms if not any(e % 2 for _, e in m)
    ]
    plain = [Poly.of({atom: 1}) for atom in atoms if atom.free]
    bases = list(dict.fromkeys([ONE, *halves, *plain]))[:10]
    roots = [a + b.scaled(side) for a, b in combinations(bases, 2) for side in (1, -1)]
    return [Nonnegative(root * root, root.term**2, False) for root in roots]


def _cancelling(context: Context, poly: Poly, facts: list[Nonnegative]) -> list[Nonnegative]:
    """Facts times monomials, chosen so that each has a term in common with what is there."""
    found: dict[tuple[int, Monomial], list[Nonnegative]] = {}
    polys = {fact.poly for fact in facts}
    wanted = list(dict.fromkeys(m for p in (poly, *(f.poly for f in facts)) for m in p.terms))
    for _ in range(2):
        for target, (n, fact) in choices(list(wanted), enumerate(facts)):
            for monomial in fact.poly.terms:
                shift = _quotient(target, monomial)
                if monomial and shift and (n, shift) not in found and len(found) < 120:
                    factor, (signs, premises) = monomial_poly(shift), monomial_signs(context, shift)
                    found[n, shift] = [fact * f for f in one_sided(factor, signs, *premises)]
                    if fact.poly.scaled(-1) in polys:  # an equation takes a factor of any sign
                        found[n, shift] = _multiples(fact, factor)
                    wanted += [m for f in found[n, shift] for m in f.poly.terms if m not in wanted]
    return [fact for multiples in found.values() for fact in multiples]


def _multiples(equation: Nonnegative, factor: Poly) -> list[Nonnegative]:
    if Evident(t.fact for t in equation.premises).if_defined(equation.witness) != ZERO:
        return []
    return [equation * Nonnegative(factor, factor.term, False)]


def _quotient(target: Monomial, divisor: Monomial) -> Monomial | None:
    powers = dict(target)
    for atom, e in divisor:
        powers[atom] = powers.get(atom, 0) - e
    if any(e < 0 and atom.op != "exp" for atom, e in powers.items()):
        return None
    return Monomial(item for item in powers.items() if item[1])
