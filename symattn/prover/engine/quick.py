"""Signs that need no search: known already, evident, or a linear combination of known facts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

from symattn.kernel.evidence import Evident, constant_signs
from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY, NONNEGATIVE, POSITIVE
from symattn.kernel.polynomials import ONE, SQUARES, Monomial, Poly
from symattn.kernel.rules import Theorem
from symattn.kernel.signs import plus, times
from symattn.kernel.terms import Signs, Term, num, total
from symattn.prover.engine.simplex import vanishing_combination
from symattn.prover.engine.steps import both, oriented
from symattn.prover.shapes import grouped, monomial_poly

if TYPE_CHECKING:
    from symattn.prover.engine.context import Context


@dataclass(frozen=True)
class Nonnegative:
    """A polynomial, and an equal term that the premises make evidently >= 0 or > 0."""

    poly: Poly
    witness: Term
    strict: bool
    premises: tuple[Theorem, ...] = ()

    def __mul__(self, other: Nonnegative) -> Nonnegative:
        strict, premises = self.strict and other.strict, self.premises + other.premises
        return Nonnegative(self.poly * other.poly, self.witness * other.witness, strict, premises)


def one_sided(poly: Poly, signs: Signs, *premises: Theorem) -> list[Nonnegative]:
    """What a sign condition says as inequalities: none, one, or two for an equation."""
    return [
        Nonnegative(poly.scaled(side), poly.term * side, 0 not in signs, premises)
        for side in (1, -1)
        if -side not in signs
    ]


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
    return theorem.fact.signs, [theorem] * (theorem.fact.signs != ANY)


def monomial_signs(context: Context, monomial: Monomial) -> tuple[Signs, list[Theorem]]:
    signs, premises = POSITIVE, []
    for atom, e in sorted(monomial, key=lambda item: item[0].order):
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
    facts: list[Nonnegative] = []
    while linked := [p for p in rest if any(m and m in monomials for m in p.terms)]:
        for other in linked:
            theorem = rest.pop(other)
            facts += one_sided(other, theorem.fact.signs, theorem)
            monomials |= dict.fromkeys(other.terms)
    return facts and facts + signed_monomials(context, monomials)


def signed_monomials(context: Context, monomials: Iterable[Monomial]) -> list[Nonnegative]:
    facts = [Nonnegative(ONE, num(1), True)]
    for monomial in monomials:
        # A lone unknown's sign comes from the linear facts, so it would add nothing.
        if monomial and any(len(monomial) > 1 or e != 1 or a.args for a, e in monomial):
            signs, premises = monomial_signs(context, monomial)
            facts += one_sided(monomial_poly(monomial), signs, *premises)
    return facts


def combination(
    context: Context, poly: Poly, signs: Signs, facts: list[Nonnegative]
) -> Theorem | None:
    """The polynomial's sign, if it is a combination of the facts with weights of that sign."""
    side = 1 if 1 in signs else -1
    columns = [poly.scaled(-side).terms, *(fact.poly.terms for fact in facts)]
    weights = vanishing_combination(columns, [0 in signs, *(fact.strict for fact in facts)])
    if weights is None:
        return None
    own = weights.pop(0, None)
    scale = 1 if own is None else side / own
    witness = total(facts[j - 1].witness * num(w * scale) for j, w in weights.items())
    premises = [premise for j in weights for premise in facts[j - 1].premises]
    if own is None:  # the facts contradict one another
        context.absurd = context.algebra(num(0), Signs(), witness, *premises)
        return context.anything(poly.term, signs)
    return context.algebra(poly.term, signs, witness, *premises)
