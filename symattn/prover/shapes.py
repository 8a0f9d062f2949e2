"""Reading the structure of terms and polynomials."""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from math import comb

from flint import fmpq

from symattn.kernel.evidence import Evident
from symattn.kernel.normal import normal
from symattn.kernel.operators import FUNCTIONS, NEGATIVE, POSITIVE, has_sign
from symattn.kernel.polynomials import Exponent, Monomial, Poly
from symattn.kernel.terms import INDEX, INTEGER, REAL, SIZE, Term, remembered, variable

SMOOTH = tuple(name for name, function in FUNCTIONS.items() if function.has_series)
BY_CASES = ("abs", "power", "if")  # what a case on the sign of its first argument removes


def ordered(terms: Iterable[Term]) -> tuple[Term, ...]:
    """Each term once, in an order that is the same in every run."""
    return tuple(sorted(set(terms), key=lambda term: term.order))


def by_name(x: Term) -> tuple[object, ...]:
    """A key for variables. Two indices of different sizes can have one name."""
    return x.name, x.order


def is_unknown(term: Term) -> bool:
    return term.op in (REAL, INTEGER, SIZE, INDEX)


@remembered
def reached_parts(term: Term) -> tuple[Term, ...]:
    """The subterms that are defined wherever the term is, inner ones first."""
    reached = term.args[:1] if term.op == "if" else term.args
    return (*dict.fromkeys(part for arg in reached for part in reached_parts(arg)), term)


@remembered
def all_parts(term: Term) -> tuple[Term, ...]:
    return (*dict.fromkeys(part for arg in term.args for part in all_parts(arg)), term)


@remembered
def unknowns(term: Term) -> tuple[Term, ...]:
    return ordered(filter(is_unknown, all_parts(term)))


@cache
def parts_named(term: Term, *ops: str) -> tuple[Term, ...]:
    return tuple(part for part in reached_parts(term) if part.op in ops)


@remembered
def transcendental_in(term: Term) -> tuple[Term, ...]:
    """The unknowns that stand inside a smooth function."""
    return ordered(x for part in parts_named(term, *SMOOTH) for x in unknowns(part))


def grouped(poly: Poly, outer: Callable[[Term], bool]) -> dict[Monomial, Poly]:
    """The polynomial as a sum of monomials in the `outer` atoms, with their coefficients."""
    chosen = {atom for atom in poly.atoms if outer(atom)}
    groups: dict[Monomial, list[tuple[Monomial, fmpq]]] = {}
    for monomial, c in poly.terms.items():
        key = Monomial(item for item in monomial if item[0] in chosen)
        groups.setdefault(key, []).append((monomial - key, c))
    return {key: Poly(terms) for key, terms in groups.items()}


@cache
def powers_of(poly: Poly, atom: Term) -> dict[Exponent, Poly]:
    """The coefficient of each power of the atom."""
    groups = grouped(poly, lambda other: other is atom)
    return dict(sorted((dict(key).get(atom, 0), c) for key, c in groups.items()))


@cache
def linear_in(poly: Poly, atom: Term) -> tuple[Poly, Poly] | None:
    """(a, b) with poly = a*atom + b, if the atom is in neither, at any depth."""
    powers = powers_of(poly, atom)
    if 1 not in powers or not powers.keys() <= {0, 1}:
        return None
    if any(other is not atom and atom in all_parts(other) for other in poly.atoms):
        return None
    return powers[1], powers.get(0, Poly())


def varying_atoms(poly: Poly) -> tuple[Term, ...]:
    return tuple(atom for atom in poly.atoms if atom.free)


@cache
def in_order(monomial: Monomial) -> list[tuple[Term, Exponent]]:
    return sorted(monomial, key=lambda item: item[0].order)


def monomial_poly(monomial: Monomial) -> Poly:
    return Poly.of(dict(monomial))


def unit_of_logs(poly: Poly) -> fmpq | None:
    """A rational of which the weight of each varying log is a small multiple, if there is one."""
    logs = [linear_in(poly, atom) for atom in poly.atoms if atom.op == "log" and atom.free]
    sizes = [abs(weight) for linear in logs if linear and (weight := linear[0].constant)]
    if not sizes or len(sizes) < len(logs):
        return None
    unit = reduce(fmpq.gcd, sizes)
    return unit if max(sizes) <= 6 * unit else None


def length_of_power(power: Term) -> int:
    """At most how many terms a `pow` has when it is multiplied out, if that may be many."""
    if (n := abs(int(power.number.floor()))) < 4:
        return 1
    base = normal(power.args[0])
    poly = max(base.top, base.bottom, key=lambda side: len(side.terms))
    degree = max((sum(abs(int(e)) + 1 for _, e in m) for m in poly.terms), default=0)
    return min(comb(n + len(poly.terms) - 1, n), comb(n * degree + len(poly.atoms), n * degree))


@cache
def is_increasing(op: str) -> bool:
    """Whether it is a function whose slope is plainly positive all over its domain."""
    if (function := FUNCTIONS.get(op)) is None:
        return False
    x = variable("x")
    inside = Evident([function.domain(x)] if function.domain else [])
    return inside.shows(has_sign(function.slope(x), POSITIVE))


def keeps_signs(op: str) -> bool:
    """Whether it is a function whose sign says something of its argument's."""
    return op in FUNCTIONS and FUNCTIONS[op].signs(NEGATIVE) == NEGATIVE
