"""Sparse polynomials and their quotients, over atoms that stand for real numbers.

An atom exp(m) may have any rational exponent. A radical, which is an atom sqrt(p) or abs(p), has
an exponent between 0 and 2, because its square is multiplied out. So is the square of a sine and of
an indicator. Other exponents are natural.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, reduce
from math import comb, gcd, inf, lcm
from operator import add, mul

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from symattn.kernel.errors import Unable
from symattn.kernel.terms import REAL, Term, make, num, product, remembered, total

Exponent = int | Fraction
Monomial = frozenset[tuple[Term, Exponent]]
UNIT: Monomial = frozenset()
MAX_BITS, MAX_PRODUCTS, MAX_DEGREE = 10**6, 10**6, 300
# An atom is entered where it is made, before any product has it, and no entry ever changes.
SQUARES: dict[Term, Poly] = {}  # of the radicals, which are never negative
REDUCED: dict[Term, Poly] = {}  # every square that is multiplied out


class Poly:
    def __init__(self, terms: Iterable[tuple[Monomial, fmpq]] = ()) -> None:
        merged: dict[Monomial, fmpq] = {}
        for monomial, value in terms:
            merged[monomial] = merged[monomial] + value if monomial in merged else value
        self.terms = merged if all(merged.values()) else {m: c for m, c in merged.items() if c}
        self._hash = 0

    @staticmethod
    def of(powers: Mapping[Term, Exponent], coefficient: fmpq | int = 1) -> Poly:
        """One product of atoms, with the squares of radicals multiplied out."""
        kept = {atom: e % 2 if atom in REDUCED else e for atom, e in powers.items()}
        result = Poly([(frozenset(item for item in kept.items() if item[1]), fmpq(coefficient))])
        for atom, e in powers.items():
            if e != kept[atom]:
                result *= REDUCED[atom] ** (e // 2)
        return result

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        if not self._hash:  # a rational is slow to hash
            self._hash = hash((frozenset(self.terms), int(sum(self.terms.values(), fmpq(0)).p)))
        return self._hash

    def __add__(self, other: Poly) -> Poly:
        return Poly([*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: Poly) -> Poly:
        return self + other.negated

    @cached_property
    def negated(self) -> Poly:
        return self.scaled(-1)

    def scaled(self, factor: fmpq | int) -> Poly:
        return Poly([(monomial, value * factor) for monomial, value in self.terms.items()])

    def __mul__(self, other: Poly) -> Poly:
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if len(self.terms) * len(other.terms) > MAX_PRODUCTS:
            raise Unable("a polynomial is too large to multiply out")
        return Poly(
            (monomial, a * b if c is None else a * b * c)
            for left, a in self.terms.items()
            for right, b in other.terms.items()
            for monomial, c in _times(left, right)
        )

    def __pow__(self, n: int) -> Poly:
        if n * max((c.height_bits() - 1 for c in self.terms.values()), default=0) > MAX_BITS:
            raise Unable(f"a power has more than {MAX_BITS:,} bits")
        if n < 2:
            return self if n else ONE
        half = self ** (n // 2)
        return half * half * self if n % 2 else half * half

    @property
    def constant(self) -> fmpq | None:
        return self.terms.get(UNIT, fmpq(0)) if self.terms.keys() <= {UNIT} else None

    @cached_property
    def atoms(self) -> list[Term]:
        return sorted({atom for m in self.terms for atom, _ in m}, key=lambda atom: atom.order)

    @cached_property
    def term(self) -> Term:
        return _polynomial_term(self)

    def primitive(self) -> tuple[fmpq, Poly]:
        """(c, p) with self = c p, where p has coprime integer coefficients, the first positive."""
        scale = reduce(fmpq.gcd, self.terms.values(), fmpq(0))
        if self.terms and self.terms[max(self.terms, key=_rank)] < 0:
            scale = -scale
        return scale, self.scaled(1 / scale) if scale not in (0, 1) else self

    def content(self) -> tuple[dict[Term, Exponent], Poly]:
        """(m, p) with self = m p, where each atom's least exponent in p is 0."""
        if self is ONE:
            return {}, self
        tables = [dict(monomial) for monomial in self.terms]
        least = {a: e for a in self.atoms if (e := min(table.get(a, 0) for table in tables))}
        inverse = frozenset((atom, -e) for atom, e in least.items())
        return least, self * Poly([(inverse, fmpq(1))]) if least else self


ONE = Poly([(UNIT, fmpq(1))])


@cache
def _times(left: Monomial, right: Monomial) -> tuple[tuple[Monomial, fmpq | None], ...]:
    powers = dict(left)
    for atom, e in right:
        powers[atom] = powers.get(atom, 0) + e
    if REDUCED.keys().isdisjoint(powers):
        return ((frozenset(item for item in powers.items() if item[1]), None),)
    return tuple((m, None if c == 1 else c) for m, c in Poly.of(powers).terms.items())


@cache
def _rank(monomial: Monomial) -> tuple[object, ...]:
    return tuple(sorted(((atom.order, e) for atom, e in monomial), reverse=True))


@cache
def _polynomial_term(poly: Poly) -> Term:
    parts = [(poly.terms[m], _written(m)) for m in sorted(poly.terms, key=_rank, reverse=True)]
    return total([product(powers if c == 1 else [num(c), *powers]) for c, powers in parts])


@cache
def _written(monomial: Monomial) -> list[Term]:
    return [raised(atom, e) for atom, e in sorted(monomial, key=lambda item: item[0].order)]


@cache
def raised(atom: Term, exponent: Exponent) -> Term:
    e = rational(exponent)
    if e != 1 and atom.op == "exp":
        return make("exp", num(e) if atom.args[0] is num(1) else num(e) * atom.args[0])
    return atom if e == 1 else atom.args[0] ** (e / 2) if atom.op == "pow" else atom**e


def rational(exponent: Exponent) -> fmpq:
    return fmpq(exponent.numerator, exponent.denominator)


def as_exponent(value: fmpq) -> Exponent:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


def radical(op: str, base: Poly) -> Term:
    """The atom sqrt(base) or abs(base)."""
    atom = base.term ** fmpq(1, 2) if op == "sqrt" else make("abs", base.term)
    if atom not in SQUARES:
        SQUARES[atom] = REDUCED[atom] = base if op == "sqrt" else base * base
    return atom


def units(polys: Iterable[Poly]) -> dict[Term, tuple[Exponent, int]]:
    """For each atom, an exponent that divides all of its exponents, and its degree in that unit."""
    seen: dict[Term, set[Exponent]] = {}
    for atom, e in (item for poly in polys for monomial in poly.terms for item in monomial):
        seen.setdefault(atom, set()).add(e)
    found = {}
    for atom in sorted(seen, key=lambda atom: atom.order):
        parts = lcm(*(e.denominator for e in seen[atom]))
        counts = [abs(int(e * parts)) for e in seen[atom]]
        step = gcd(*counts) if atom.op == "exp" and max(counts) > 16 else 1
        found[atom] = (as_exponent(fmpq(step, parts)), max(counts) // step)
    return found


class _Flint:
    """Polynomials without negative exponents, as FLINT polynomials in their atoms' units."""

    def __init__(self, *polys: Poly) -> None:
        self.units = units(polys)
        self.fits = all(degree <= MAX_DEGREE for _, degree in self.units.values())
        self.ring = fmpq_mpoly_ctx.get(("x", len(self.units)), "deglex")

    def into(self, poly: Poly) -> fmpq_mpoly:
        rows = ((dict(monomial), value) for monomial, value in poly.terms.items())
        return self.ring.from_dict(
            {tuple(m.get(a, 0) // u for a, (u, _) in self.units.items()): c for m, c in rows}
        )

    def back(self, poly: fmpq_mpoly) -> Poly:
        scales = self.units.items()
        return Poly(
            (frozenset((a, int(n) * u) for (a, (u, _)), n in zip(scales, row, strict=True) if n), c)
            for row, c in poly.terms()
        )


@remembered
def _plain_degree(term: Term) -> float:
    """A bound on the degree of a polynomial in real variables, or infinity for any other term."""
    if term.op in ("add", "mul"):
        return (max if term.op == "add" else sum)(map(_plain_degree, term.args))
    if term.op == "pow" and term.number.q == 1 and 0 < term.number <= MAX_DEGREE:
        return max(1, _plain_degree(term.args[0])) * int(term.number.p)
    return {"num": 0, REAL: 1}.get(term.op, inf)


def multiplied_out(term: Term) -> Poly | None:
    """A long polynomial in real variables, all at once by FLINT. Any other term gives None."""
    degree, n = _plain_degree(term), len(term.free)
    if term.size < 60 or degree > MAX_DEGREE or comb(int(degree) + n, n) > MAX_PRODUCTS:
        return None
    flint = _Flint(*(Poly.of({x: 1}) for x in term.free))
    done = dict(zip(flint.units, flint.ring.gens(), strict=True))

    def visit(part: Term) -> fmpq_mpoly:
        if part not in done:
            if part.op == "num":
                done[part] = flint.ring.constant(part.number)
            elif part.op == "pow":
                done[part] = visit(part.args[0]) ** int(part.number.p)
            else:
                done[part] = reduce(add if part.op == "add" else mul, map(visit, part.args))
        return done[part]

    return flint.back(visit(term))


@cache
def factors(poly: Poly) -> tuple[fmpq, dict[Poly, Exponent]]:
    """(c, {f: k}) with poly = c * prod f^k. Only a factor that is one atom has a k not natural."""
    least, rest = poly.content()
    found = {Poly.of({atom: 1}): e for atom, e in least.items()}
    if rest.constant is not None:
        return rest.constant, found
    flint = _Flint(rest)
    constant, parts = fmpq(1), [(rest, 1)]
    if flint.fits:
        constant, irreducible = flint.into(rest).factor()
        parts = [(flint.back(part), int(k)) for part, k in irreducible]
    for part, k in parts:
        scale, part = part.primitive()
        constant, found[part] = constant * scale**k, k
    return constant, dict(sorted(found.items(), key=lambda item: item[0].term.order))


def prime_factors(value: fmpq) -> list[tuple[Poly, Exponent]]:
    """Coprime integers and exponents whose product is |value|. A large factor may be composite."""

    def split(n: fmpz) -> list[tuple[fmpz, int]]:
        return n.factor() if n.bit_length() <= 80 else n.factor_smooth()

    sides = ((abs(value.p), 1), (value.q, -1))
    return [(ONE.scaled(fmpq(p)), sign * int(k)) for n, sign in sides for p, k in split(n)]


@dataclass(frozen=True)
class Ratio:
    """top/bottom. Each operation is valid wherever its arguments' bottoms are not zero."""

    top: Poly
    bottom: Poly = ONE

    @staticmethod
    def of(top: Poly, bottom: Poly) -> Ratio:
        """The quotient in lowest terms, with no exp atom or radical as a factor of the bottom."""
        if not bottom.terms:
            raise Unable("a divisor is zero everywhere")
        if bottom is ONE or not top.terms:
            return Ratio(top)
        (above, top), (below, bottom) = top.content(), bottom.content()
        if min(len(top.terms), len(bottom.terms)) > 1 and (flint := _Flint(top, bottom)).fits:
            left, right = flint.into(top), flint.into(bottom)
            if not (common := left.gcd(right)).is_one():
                top, bottom = flint.back(left / common), flint.back(right / common)
        net = {atom: above.get(atom, 0) - below.get(atom, 0) for atom in above | below}
        top *= Poly.of({a: e for a, e in net.items() if e > 0 or a.op == "exp"})
        bottom *= Poly.of({a: -e for a, e in net.items() if e < 0 and a.op != "exp"})
        if fill := {a: 2 + e for a, e in net.items() if e < 0 and a in SQUARES}:
            return Ratio.of(top * Poly.of(fill), bottom * Poly.of(fill))
        scale, bottom = bottom.primitive()
        return Ratio(top.scaled(1 / scale), ONE if bottom == ONE else bottom)

    @staticmethod
    def atom(term: Term, exponent: Exponent = 1) -> Ratio:
        return Ratio(Poly.of({term: exponent}))

    @staticmethod
    def sum(parts: Iterable[Ratio]) -> Ratio:
        tops: dict[Poly, list[tuple[Monomial, fmpq]]] = {}
        for part in parts:
            tops.setdefault(part.bottom, []).extend(part.top.terms.items())
        result = Ratio(Poly())
        for bottom, top in tops.items():
            above = Poly(top) * result.bottom
            above = result.top * bottom + above if result.top.terms else above
            result = Ratio.of(above, result.bottom * bottom)
        return result

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio.of(self.top * other.top, self.bottom * other.bottom)

    def scaled(self, factor: fmpq | int) -> Ratio:
        return Ratio(self.top.scaled(factor), self.bottom if factor else ONE)

    def __pow__(self, n: int) -> Ratio:
        top, bottom = self.top ** abs(n), self.bottom ** abs(n)
        return Ratio.of(top, bottom) if n >= 0 else Ratio.of(bottom, top)

    @property
    def constant(self) -> fmpq | None:
        return self.top.constant if self.bottom is ONE else None

    def divided(self) -> tuple[Poly, Poly]:
        """(q, r) with top = q bottom + r."""
        if self.bottom is ONE:
            return self.top, Poly()
        shift = {atom: e for atom, e in self.top.content()[0].items() if e < 0}
        top = self.top * Poly.of({atom: -e for atom, e in shift.items()})
        if not (flint := _Flint(top, self.bottom)).fits:
            return Poly(), self.top
        quotient = flint.back(flint.into(top) // flint.into(self.bottom)) * Poly.of(shift)
        return quotient, self.top - quotient * self.bottom

    def pieces(self) -> list[tuple[fmpq, Term]]:
        """Pairs (c, m) with self = sum c m, where each m is a monomial, or one over the bottom."""
        return [
            (c, Ratio.of(Poly([(monomial, fmpq(1))]), bottom).term)
            for poly, bottom in zip(self.divided(), (ONE, self.bottom), strict=True)
            for monomial, c in poly.terms.items()
        ]

    @cached_property
    def term(self) -> Term:
        if self.bottom is ONE:
            return self.top.term
        scale, parts = factors(self.bottom)
        divisors = (part.term ** -rational(k) for part, k in parts.items())
        return product([self.top.scaled(1 / scale).term, *divisors])
