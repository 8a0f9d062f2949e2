"""Polynomials that are known not to be negative, and the theorems that their sums give."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from flint import fmpq

from symattn.kernel.polynomials import Poly
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Signs, Term, num, total
from symattn.prover.engine.simplex import vanishing_combination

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

    def scaled(self, factor: fmpq) -> Nonnegative:
        witness = self.witness if factor == 1 else self.witness * num(factor)
        return Nonnegative(self.poly.scaled(factor), witness, self.strict, self.premises)


def one_sided(poly: Poly, signs: Signs, *premises: Theorem) -> list[Nonnegative]:
    """What a sign condition says as inequalities: none, one, or two for an equation."""
    found = []
    if -1 not in signs:
        found.append(Nonnegative(poly, poly.term, 0 not in signs, premises))
    if 1 not in signs:
        found.append(Nonnegative(poly.negated, -poly.term, 0 not in signs, premises))
    return found


def combination(
    context: Context, poly: Poly, signs: Signs, facts: list[Nonnegative]
) -> Theorem | None:
    """The polynomial's sign, if it is a combination of the facts with weights of that sign."""
    columns = [(poly.negated if 1 in signs else poly).terms, *(fact.poly.terms for fact in facts)]
    marked = [0 in signs, *(fact.strict for fact in facts)]
    if (weights := vanishing_combination(columns, marked, context.search.tick)) is None:
        return None
    own = weights.pop(0, None)
    return from_weights(context, poly, signs, own, [(w, facts[j - 1]) for j, w in weights.items()])


def from_weights(
    context: Context,
    poly: Poly,
    signs: Signs,
    own: fmpq | None,
    parts: list[tuple[fmpq, Nonnegative]],
) -> Theorem:
    """The polynomial's sign, if own * |poly| is the weighted sum. With no `own`, that sum is 0."""
    scale = 1 if own is None else (1 if 1 in signs else -1) / own
    witness = total(fact.witness * num(w * scale) for w, fact in parts)
    premises = [premise for _, fact in parts for premise in fact.premises]
    if own is None:  # the facts contradict one another
        context.absurd = context.algebra(num(0), Signs(), witness, *premises)
        return context.anything(poly.term, signs)
    return context.algebra(poly.term, signs, witness, *premises)
