"""Sums of squares times known facts: found in floating point, then rounded and made exact.

Where the goal is tight no Gram matrix is definite, and rounding would fail. So each basis is cut
down to the range of its matrix, which is rational in most cases, until the matrices are definite.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mat

from symattn.kernel.errors import Unable
from symattn.kernel.polynomials import ONE, REDUCED, SQUARES, Exponent, Monomial, Poly, units
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Signs, Term, num
from symattn.prover.budget import Search
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.inequalities import Nonnegative, from_weights
from symattn.prover.numeric import simple_near
from symattn.prover.tactics.witnesses.facts import (
    is_for_calculus,
    linked_facts,
    looks_algebraic,
    signed_atoms,
    with_radicands,
)

if TYPE_CHECKING:
    from symattn.prover.tactics.witnesses.semidefinite import Array

_REDUCTIONS, _LONGEST_COEFFICIENT = 4, 400  # bits
_MOST_ENTRIES = (0, 0, 250, 900, 2000)  # of the Gram matrices, at each level of effort


@dataclass(frozen=True)
class _Block:
    """A fact times a sum of squares of combinations of the basis."""

    fact: Nonnegative
    basis: list[Poly]

    @cached_property
    def columns(self) -> dict[tuple[int, int], Poly]:
        scaled = [self.fact.poly * poly for poly in self.basis]
        pairs = combinations_with_replacement(range(len(self.basis)), 2)
        return {(i, j): scaled[i] * self.basis[j] for i, j in pairs}


def by_sums_of_squares(goal: Goal) -> Theorem | None:
    if not (goal.is_inequality and goal.effort.witnesses > 1 and looks_algebraic(goal)):
        return None
    if is_for_calculus(goal):
        return None
    facts = linked_facts(goal.context, goal.poly)
    return as_squares(goal.prover, goal.poly, goal.signs, facts)


def as_squares(
    prover: Prover, poly: Poly, signs: Signs, facts: list[Nonnegative]
) -> Theorem | None:
    context, most = prover.context, _MOST_ENTRIES[prover.effort.witnesses]
    if context.notes.get((poly, signs, "squares"), 0) >= most or len(facts) > 16:
        return None
    polys = [poly, *(fact.poly for fact in facts)]
    grading = _Grading(polys)
    if len(grading.units) > 10 or not grading.fits:
        return None
    facts = facts + signed_atoms(context, {a: u for a, (u, _) in grading.units.items()})
    facts = list({fact.poly: fact for fact in sorted(facts, key=lambda f: f.strict)}.values())
    denial = Nonnegative(poly.scaled(-1), -poly.term, 0 in signs)
    least = grading.degree(poly) or max(map(grading.degree, polys))
    tried = context.notes.get((poly, signs, "squares"), 0)
    for degree, factors_in_each in ((least, 1), (least, 2), (least + 1, 2), (least + 2, 2)):
        blocks = _blocks(grading, facts, degree, factors_in_each, 3 * most)
        if blocks is None:
            break
        context.search.tick(sum(len(b.basis) ** 2 * len(b.fact.poly.terms) for b in blocks) // 15)
        blocks = _pruned([_Block(denial, [ONE]), *blocks])
        if not tried < sum(len(block.columns) for block in blocks) <= most:
            continue
        if parts := _solved(context.search, blocks, denial):
            own = next((w for w, fact, _ in parts if fact is denial), None)
            terms = [(w, _times_square(f, root)) for w, f, root in parts if f is not denial]
            found = from_weights(context, poly, signs, own, terms)
            words = "{} is a sum of squares, each times known facts"
            return context.remarked(found, words, poly.term)
    context.notes[poly, signs, "squares"] = most
    return None


def _times_square(fact: Nonnegative, root: Poly) -> Nonnegative:
    if root == ONE:
        return fact
    return Nonnegative(Poly(), fact.witness * root.term**2, False, fact.premises)


class _Grading:
    """Degrees, where a root counts for its share of the degree of what is under it."""

    def __init__(self, polys: list[Poly]) -> None:
        polys = with_radicands(polys)
        self.units = units(polys)
        self.fits = all(e > 0 for poly in polys for m in poly.terms for _, e in m)

    def _weight(self, atom: Term) -> Fraction:
        if atom in SQUARES and atom.free:
            return self.degree(SQUARES[atom]) / 2
        return Fraction(0 if atom in SQUARES else 1, 1) / self.units.get(atom, (1, 0))[0]

    def degree(self, poly: Poly) -> Fraction:
        degrees = (sum((self._weight(a) * e for a, e in m), Fraction(0)) for m in poly.terms)
        return max(degrees, default=Fraction(0))

    def monomials(self, degree: Fraction, most: int) -> list[Poly] | None:
        found: list[tuple[Fraction, dict[Term, Exponent]]] = [(Fraction(0), {})]
        for atom, (unit, _) in self.units.items():
            weight, limit = self._weight(atom) * unit, 2 if atom in REDUCED else 99
            found = [
                (used + k * weight, powers | {atom: k * unit})
                for used, powers in found
                for k in range(int((degree - used) / weight) + 1 if weight else 2)
                if k * unit < limit
            ]
            if len(found) > most:
                return None
        return [Poly.of(powers) for _, powers in sorted(found, key=lambda row: row[0])]


def _blocks(
    grading: _Grading, facts: list[Nonnegative], degree: Fraction, each: int, most: int
) -> list[_Block] | None:
    equations = {fact.poly for fact in facts} & {fact.poly.scaled(-1) for fact in facts}
    plain = [fact for fact in facts if fact.poly not in equations]
    pairs = [a * b for a, b in combinations(plain, 2)] if each == 2 else []
    blocks = []
    for fact in [Nonnegative(ONE, num(1), True), *facts, *pairs]:
        if (room := degree - grading.degree(fact.poly)) >= 0:
            if (basis := grading.monomials(room / 2, 60)) is None:
                return None
            blocks.append(_Block(fact, basis))
            if fact.strict and len(basis) > 1:  # a square alone is never evidently positive
                blocks.append(_Block(fact, [ONE]))
    return blocks if sum(len(block.basis) ** 2 for block in blocks) <= 2 * most else None


def _pruned(blocks: list[_Block]) -> list[_Block]:
    """Without each basis element whose square has a term that nothing can cancel."""
    kept = [set(range(len(block.basis))) for block in blocks]
    while True:
        reached: set[tuple[Monomial, bool]] = set()
        for block, live in zip(blocks, kept, strict=True):
            for (i, j), column in block.columns.items():
                if i in live and j in live:
                    reached.update((m, c > 0) for m, c in column.terms.items())
                    reached.update((m, c < 0) for m, c in column.terms.items() if i != j)
        before, kept = (
            kept,
            [
                {
                    i
                    for i in live
                    if all((m, c < 0) in reached for m, c in b.columns[i, i].terms.items())
                }
                for b, live in zip(blocks, kept, strict=True)
            ],
        )
        if kept == before:
            pairs = zip(blocks, kept, strict=True)
            return [_Block(b.fact, [b.basis[i] for i in sorted(live)]) for b, live in pairs if live]


Part = tuple[fmpq, Nonnegative, Poly]  # a weight times a fact times the square of a polynomial


def _solved(search: Search, blocks: list[_Block], denial: Nonnegative) -> list[Part] | None:
    """Parts that add up to zero, of which one is strictly positive."""
    from symattn.prover.tactics.witnesses import semidefinite

    for _ in range(_REDUCTIONS):
        if not any(block.fact.strict and block.basis == [ONE] for block in blocks):
            return None
        monomials = dict.fromkeys(m for b in blocks for c in b.columns.values() for m in c.terms)
        rows = {monomial: n for n, monomial in enumerate(monomials)}
        entries = sum(len(block.columns) for block in blocks)
        search.tick(40 + 25 * len(blocks) + entries + entries * len(rows) // 40)
        solution = semidefinite.most_definite([_equations(block, rows) for block in blocks])
        if solution is None or solution[0] < -1e-7:
            return None
        if solution[0] > 1e-9 and (parts := _exact(blocks, rows, *solution)):
            return parts
        if (spans := semidefinite.spans(solution[1])) is None:
            return None
        blocks = [
            _Block(block.fact, [_combined(row, block.basis) for row in span])
            for block, span in zip(blocks, spans, strict=True)
            if len(span)
        ]
    return None


def _equations(block: _Block, rows: dict[Monomial, int]) -> Array:
    import numpy as np

    table = np.zeros((len(rows), len(block.basis), len(block.basis)))
    for (i, j), column in block.columns.items():
        for monomial, c in column.terms.items():
            if c.height_bits() > _LONGEST_COEFFICIENT:
                raise Unable("a coefficient is out of the range of floats")
            table[rows[monomial], i, j] = table[rows[monomial], j, i] = float(c)
    return table


def _combined(row: Array, basis: list[Poly]) -> Poly:
    weights = (simple_near(fmpq(round(float(x) * 2**30), 2**30), fmpq(1, 2000)) for x in row)
    return sum((poly.scaled(w) for poly, w in zip(basis, weights, strict=True)), Poly())


def _exact(
    blocks: list[_Block], rows: dict[Monomial, int], least: float, grams: list[Array]
) -> list[Part] | None:
    """Round the free entries, solve exactly for the others, and complete the squares."""
    places = [(k, i, j) for k, block in enumerate(blocks) for i, j in block.columns]
    table = fmpq_mat(len(rows), len(places))
    for n, (k, i, j) in enumerate(places):
        for monomial, c in blocks[k].columns[i, j].terms.items():
            table[rows[monomial], n] = c if i == j else 2 * c
    reduced, rank = table.rref()
    pivots = [0] * rank
    for r in range(rank):
        pivots[r] = next(n for n in range(pivots[r - 1] if r else 0, len(places)) if reduced[r, n])
    for bits in (3, 9, 18):
        scale = 2 ** (bits + int(1 / least).bit_length())
        values = [fmpq(round(float(grams[k][i, j]) * scale)) for k, i, j in places]
        excess = reduced * fmpq_mat(len(values), 1, values)
        for r, n in enumerate(pivots):
            values[n] -= excess[r, 0]
        entries = dict(zip(places, values, strict=True))
        squares = [_completed(block, k, entries) for k, block in enumerate(blocks)]
        if all(squares):
            return [part for parts in squares for part in parts]
    return None


def _completed(block: _Block, k: int, entries: dict[tuple[int, int, int], fmpq]) -> list[Part]:
    """The block as squares with positive weights, or nothing if its matrix is not definite."""
    n, parts = len(block.basis), []
    gram = [[entries[k, min(i, j), max(i, j)] for j in range(n)] for i in range(n)]
    for i, row in enumerate(gram):
        if row[i] <= 0:
            return []
        root = sum((block.basis[j].scaled(row[j] / row[i]) for j in range(i, n)), Poly())
        parts.append((row[i], block.fact, root))
        for j in range(i + 1, n):
            gram[j] = [a - row[j] / row[i] * b for a, b in zip(gram[j], row, strict=True)]
    return parts
