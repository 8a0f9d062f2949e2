"""The normal form of a real term: a quotient of polynomials in atoms.

The contract: wherever a term is defined, so is its normal form, with the same value. The converse
fails (x/x becomes 1), so every rule settles definedness on the term as written.
"""

from functools import cache, reduce
from operator import mul

from flint import fmpq

from symattn.certificates.format1.balls import sign_by_balls
from symattn.certificates.format1.bilinear import Bilinear
from symattn.certificates.format1.claims import ANY, NONNEGATIVE, POSITIVE, Signs
from symattn.certificates.format1.polynomials import (
    ONE,
    SQUARES,
    Exponent,
    Poly,
    Ratio,
    as_exponent,
    factors,
    prime_factors,
    radical,
    rational,
)
from symattn.certificates.format1.terms import REAL, RuleError, Term, make


@cache
def normal(term: Term) -> Ratio:
    match term.op:
        case "num":
            return Ratio(ONE.scaled(term.data))
        case "add":
            return Ratio.sum(map(normal, term.args))
        case "mul":
            return reduce(mul, map(normal, term.args))
        case "pow":
            return _power(normal(term.args[0]), term.data)
        case "exp":
            return _exp(normal(term.args[0]))
        case "log" if term.args[0].op == "exp":
            return normal(term.args[0].args[0])
        case "log":
            return _log(normal(term.args[0]))
        case "abs":
            return _root(normal(term.args[0]), fmpq(1), ANY)
        case "power":
            return _atom(make("power", *(normal(arg).term for arg in term.args)))
        case "matmul" | "frobenius" | "sum" if term.sort == REAL:
            return BILINEAR.scalar(term)
        case "real":
            return _atom(term)
    raise RuleError(f"{term.op} has no normal form as a real number")


BILINEAR = Bilinear(normal)


def equal(left: Term, right: Term) -> bool:
    """True only if the terms agree wherever both are defined."""
    return left is right or normal(left) == normal(right) or not normal(left - right).top.terms


def _atom(term: Term, exponent: Exponent = 1) -> Ratio:
    return Ratio(Poly.of({term: exponent}))


def _power(base: Ratio, exponent: fmpq) -> Ratio:
    if exponent.q == 1:
        return base ** int(exponent.p)
    return _root(base, exponent, NONNEGATIVE if exponent > 0 else POSITIVE)


def _root(base: Ratio, exponent: fmpq, known: Signs) -> Ratio:
    """|base|^exponent, for a base whose sign is `known`."""
    if not base.top.terms and exponent > 0:
        return base
    result = Ratio(ONE)
    for part, k in _magnitudes(base, known):
        e, atom = rational(k) * exponent, part.term
        if e.q == 1:
            result *= Ratio(part) ** int(e.p)
            continue
        if atom.op != "exp" and not _is_square_root(atom):
            atom, e = radical("sqrt", part), 2 * e
        result *= _atom(atom, as_exponent(abs(e))) ** (1 if e > 0 else -1)
    return result


def _log(value: Ratio) -> Ratio:
    parts = []
    for part, k in _magnitudes(value, POSITIVE):
        if part.term.op == "exp" and part == Poly.of({part.term: 1}):
            logarithm = normal(part.term.args[0])
        elif _is_square_root(part.term):
            logarithm = _log(Ratio(SQUARES[part.term])).scaled(fmpq(1, 2))
        else:
            logarithm = _atom(make("log", part.term))
        parts.append(logarithm.scaled(rational(k)))
    return Ratio.sum(parts)


def _is_square_root(term: Term) -> bool:
    return term.op == "pow" and term in SQUARES


def _exp(value: Ratio) -> Ratio:
    """exp(sum c m) = prod exp(m)^c, and exp(log u)^c = u^c."""
    result = Ratio(ONE)
    for poly, bottom in zip(value.divided(), (ONE, value.bottom), strict=True):
        for monomial, c in poly.terms.items():
            piece = Ratio.of(Poly([(monomial, fmpq(1))]), bottom).term
            if piece.op == "log":
                result *= _power(normal(piece.args[0]), c)
            else:
                result *= _atom(make("exp", piece), as_exponent(c))
    return result


def _magnitudes(value: Ratio, known: Signs) -> list[tuple[Poly, Exponent]]:
    """Pairs (m, k) with m >= 0 and |value| = prod m^k, for a value whose sign is `known`."""
    if not value.top.terms:
        raise RuleError("a divisor or a logarithm's argument is zero everywhere")
    (above, upper), (below, lower) = factors(value.top), factors(value.bottom)
    powers = {f: upper.get(f, 0) - lower.get(f, 0) for f in upper | lower}
    signs = {f: _evident_signs(f) for f in powers}
    unsigned = [f for f, k in powers.items() if signs[f] == ANY and k % 2]
    # If the other factors cannot vanish, the value's sign fixes that of a lone unsigned one.
    others = [f for f in powers if f not in unsigned]
    solid = known == POSITIVE or all(f in lower or 0 not in signs[f] for f in others)
    if known != ANY and len(unsigned) == 1 and solid:
        flips = (above / below < 0) + sum(powers[f] % 2 for f in others if 1 not in signs[f])
        signs[unsigned[0]] = Signs({-1 if flips % 2 else 1})
    return prime_factors(above / below) + [
        (Poly.of({radical("abs", f): 1}) if signs[f] == ANY else f.scaled(max(signs[f])), k)
        for f, k in powers.items()
    ]


def _evident_signs(poly: Poly) -> Signs:
    """POSITIVE, NEGATIVE, NONNEGATIVE or ANY, from the form of a polynomial that is not 0."""
    if all(
        c > 0 and all(e % 2 == 0 or _is_nonnegative(atom) for atom, e in monomial)
        for monomial, c in poly.terms.items()
    ):
        strict = any(all(atom.op == "exp" for atom, _ in monomial) for monomial in poly.terms)
        return POSITIVE if strict else NONNEGATIVE
    return ANY if poly.term.free else sign_by_balls(poly.term)


def _is_nonnegative(atom: Term) -> bool:
    if atom.op in ("matmul", "frobenius"):
        return atom.args[0] is atom.args[1]
    return atom.op == "exp" or atom in SQUARES
