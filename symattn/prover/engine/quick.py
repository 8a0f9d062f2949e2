"""Signs that need no search: known already, evident, or a linear combination of known facts."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING

from symattn.kernel.evidence import Evident, constant_signs
from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY, NONNEGATIVE, POSITIVE
from symattn.kernel.polynomials import ONE, SQUARES, Monomial, Poly, factors, rational
from symattn.kernel.rules import Theorem
from symattn.kernel.signs import plus, times
from symattn.kernel.terms import Signs, Term, num, product, total
from symattn.prover.engine.inequalities import Nonnegative, combination, one_sided
from symattn.prover.engine.ranges import ranges
from symattn.prover.engine.steps import both, oriented
from symattn.prover.shapes import grouped, in_order, keeps_signs, monomial_poly

if TYPE_CHECKING:
    from symattn.prover.engine.context import Context


def quick_signs(context: Context, poly: Poly) -> Theorem:
    """The most that is quickly known of a primitive polynomial's sign."""
    best = _by_shape(context, poly)
    for table in (context.known, context.proved):
        best = both(best, table[poly]) if poly in table else best
    if len(best.fact.signs) > 1 and (context.known or len(poly.terms) > 1):
        context.quick[poly] = best  # what the atoms' own signs may use meanwhile
        facts = linear_facts(context, poly)
        for positive in (True, False):
            for wanted in (NONNEGATIVE, POSITIVE):
                if not best.fact.signs <= oriented(wanted, positive):
                    found = combination(context, poly, oriented(wanted, positive), facts)
                    if found is None:
                        break
                    best = both(best, found)
            if len(best.fact.signs) <= 1:
                break
    return best


def _atom_signs(context: Context, atom: Term) -> tuple[Signs, list[Theorem]]:
    if atom.op == "exp":
        return POSITIVE, []
    if not atom.free:
        return constant_signs(atom), []
    if atom in SQUARES:
        inside = context.signs(normal(atom.args[0]).top)
        return (POSITIVE, [inside]) if 0 not in inside.fact.signs else (NONNEGATIVE, [])
    theorem = context.signs(Poly.of({atom: 1}))
    return theorem.fact.signs, [] if theorem.fact.signs == ANY else [theorem]


def monomial_signs(context: Context, monomial: Monomial) -> tuple[Signs, list[Theorem]]:
    signs, premises = POSITIVE, []
    for atom, e in in_order(monomial):
        own, reasons = _atom_signs(context, atom)
        signs = times(signs, own if e % 2 else Signs(map(abs, own)))
        premises += reasons
    return signs, premises


def _by_shape(context: Context, poly: Poly) -> Theorem:
    term = poly.term
    if not term.free or term in poly.atoms:
        premises = context.support(term)
        if term.op == "log" and term.free:
            excess = context.signs(normal(term.args[0]).top - ONE)
            signs = excess.fact.signs
            premises.append(context.algebra(term.args[0] - 1, signs, excess.fact.term, excess))
        elif keeps_signs(term.op) and term.free:
            premises.append(term_signs(context, term.args[0]))
        elif term in SQUARES:
            premises += _atom_signs(context, term)[1]
        signs = Evident(premise.fact for premise in premises).signs(term)
        return context.algebra(term, signs, term, *premises)
    parts, premises, witness = [], [], []
    for monomial, coefficient in grouped(poly, lambda atom: bool(atom.free)).items():
        signs, reasons = monomial_signs(context, monomial)
        parts.append(times(signs, constant_signs(coefficient.term)))
        if reduce(plus, parts) == ANY:
            return context.defined(term)
        premises += reasons
        witness.append(coefficient.term * monomial_poly(monomial).term)
    return context.algebra(term, reduce(plus, parts), total(witness), *premises)


def linear_facts(context: Context, poly: Poly) -> list[Nonnegative]:
    """The inequalities that are linked to the polynomial through shared monomials."""
    monomials, rest = dict.fromkeys(poly.terms), dict(context.known)
    facts = [fact for atom in poly.atoms for fact in ranges(context, atom)]
    monomials |= dict.fromkeys(m for fact in facts for m in fact.poly.terms)
    while linked := [p for p in rest if any(m and m in monomials for m in p.terms)]:
        for other in linked:
            theorem = rest.pop(other)
            new = one_sided(other, theorem.fact.signs, theorem)
            new += [fact for atom in other.atoms for fact in ranges(context, atom)]
            monomials |= dict.fromkeys(m for fact in new for m in fact.poly.terms)
            facts += new
    return facts and facts + signed_monomials(context, monomials)


def signed_monomials(context: Context, monomials: Iterable[Monomial]) -> list[Nonnegative]:
    facts = [Nonnegative(ONE, num(1), True)]
    for monomial in monomials:
        # A lone unknown's sign comes from the linear facts, so it would add nothing.
        if monomial and any(len(monomial) > 1 or e != 1 or a.args for a, e in monomial):
            signs, premises = monomial_signs(context, monomial)
            facts += one_sided(monomial_poly(monomial), signs, *premises)
    return facts


def signs_by_factors(context: Context, poly: Poly) -> Theorem:
    """The most that is quickly known of a polynomial, or else of its factors."""
    whole = context.signs(poly)
    if len(whole.fact.signs) == 1 or len(poly.terms) == 1:
        return whole
    scale, parts = factors(poly)
    witness = product([num(scale), *(part.term ** rational(k) for part, k in parts.items())])
    premises = [whole, *map(context.signs, parts), *context.support(witness)]
    signs = Evident(premise.fact for premise in premises).signs(witness) & whole.fact.signs
    return context.algebra(poly.term, signs, witness, *premises)


def term_signs(context: Context, term: Term) -> Theorem:
    """The most that is quickly known of a term in normal form."""
    ratio = normal(term)
    if ratio.bottom is ONE and ratio.top.term is term:
        return context.signs(ratio.top)
    top, bottom = context.signs(ratio.top), context.signs(ratio.bottom)
    if 0 in bottom.fact.signs:
        return context.defined(term)
    witness = ratio.top.term / ratio.bottom.term
    signs = Evident([top.fact, bottom.fact]).signs(witness)
    return context.algebra(term, signs, witness, top, bottom)
