"""Closed-form candidates for where a polynomial in atoms vanishes."""

from contextlib import suppress
from fractions import Fraction
from functools import cache

from flint import fmpq

from symattn.kernel.derivatives import derivative
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import PI, exp, log
from symattn.kernel.polynomials import ONE, Monomial, Poly, Ratio, factors, rational
from symattn.kernel.terms import Term, make, num, replace, variable
from symattn.prover.shapes import SMOOTH, parts_named, powers_of, unknowns

_LARGEST = 200
_MOVING = variable("(moving)")


@cache
def roots(poly: Poly, x: Term) -> tuple[Term, ...]:
    """Values of x that may make the polynomial zero. One may be undefined, or no root at all."""
    found: list[Term] = []
    for factor in factors(poly)[1] if poly.terms and poly.term.size < _LARGEST else ():
        holders = [atom for atom in factor.atoms if x in unknowns(atom)]
        if len(holders) == 1:
            for value in _solved(factor, holders[0]):
                found += solutions(holders[0], value, x)
    return tuple(dict.fromkeys(found))


def solutions(term: Term, value: Term, x: Term) -> list[Term]:
    """Values of x that may give an atom or an unknown this value."""
    with suppress(Unable):
        if term is x:
            return [normal(value).term]
        undone = {"exp": [log(value)], "log": [exp(value)], "pow": [value**2]}
        undone["abs"] = [value, -value]
        undone |= {"sin": [make("asin", value)], "cos": [PI / 2 - make("asin", value)]}
        undone |= {"asin": [make("sin", value)], "atan": [make("sin", value) / make("cos", value)]}
        inside = undone.get(term.op, [])
        return [root for v in inside for root in roots(normal(term.args[0] - v).top, x)]
    return []


def _solved(poly: Poly, atom: Term) -> list[Term]:
    """The atom's values at which a binomial in it, or a quadratic in a power of it, is zero."""
    powers = powers_of(poly, atom)
    top = max(powers)
    a, b, c = (powers.get(e, Poly()).term for e in (top, Fraction(top, 2), 0))
    if powers.keys() <= {0, top}:
        values, degree = [-c / a], rational(top)
    elif len(powers) == 3 and b is not num(0):
        spread = (b**2 - a * c * 4) ** fmpq(1, 2)
        values, degree = [(spread - b) / (a * 2), (-spread - b) / (a * 2)], rational(top) / 2
    else:
        return []
    if degree == 1:
        return values
    found = [value ** (1 / degree) for value in values]
    mirrored = found if degree.p % 2 == 0 else [(-value) ** (1 / degree) for value in values]
    return found + [-value for value in mirrored]


def landmarks(term: Term, x: Term) -> list[Term]:
    """Values of x at which a function inside the term takes its simplest value."""
    found: list[Term] = []
    for part in parts_named(term, *SMOOTH, "abs", "pow"):
        if x in unknowns(part) and (part.op != "pow" or part.number.q != 1):
            with suppress(Unable):
                found += roots(normal(part.args[0]).top, x)
                if part.op in ("log", "pow"):
                    found += roots(normal(part.args[0] - 1).top, x)
    return list(dict.fromkeys(found))


def slope_of(term: Term, x: Term) -> Ratio:
    """The derivative of the term's normal form, which treats an integer x as real."""
    ratio = normal(term)
    if ratio.bottom is ONE:
        return _slope(ratio.top, x)
    change = Ratio.sum([_slope(ratio.top, x), (ratio * _slope(ratio.bottom, x)).scaled(-1)])
    return change * Ratio.of(ONE, ratio.bottom)


def _slope(poly: Poly, x: Term) -> Ratio:
    parts = []
    for atom in (atom for atom in poly.atoms if x in atom.free):
        # The product rule, with a factor atom'/atom where a power may be a fraction.
        whole = atom.op != "exp" and atom.op != "pow"
        rows = [(dict(monomial), c) for monomial, c in poly.terms.items()]
        partial = Poly(
            (
                Monomial(i for i in (m | {atom: m[atom] - whole}).items() if i[1]),
                c * rational(m[atom]),
            )
            for m, c in rows
            if atom in m
        )
        parts.append(Ratio(partial) * _own_slope(atom, x, whole))
    return Ratio.sum(parts)


@cache
def _own_slope(atom: Term, x: Term, whole: bool) -> Ratio:
    slope = replace(derivative(replace(atom, {x: _MOVING}), _MOVING), {_MOVING: x})
    return normal(slope if whole else slope / atom)
