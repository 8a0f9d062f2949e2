"""The normal form of a real term: a quotient of polynomials in atoms.

The contract: wherever a term is defined, so is its normal form, with the same value. The converse
fails (x/x becomes 1), so every rule settles definedness on the term as written.
"""

from contextlib import suppress
from functools import cache, reduce
from operator import mul
from typing import cast

from flint import arb, ctx, fmpq

from symattn.kernel.angles import cosine_and_sine
from symattn.kernel.balls import ball, sign_by_balls
from symattn.kernel.errors import Unable
from symattn.kernel.operators import (
    ANY,
    FUNCTIONS,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    conditional,
    exp,
    is_integer,
    log,
)
from symattn.kernel.polynomials import (
    ONE,
    REDUCED,
    SQUARES,
    Exponent,
    Poly,
    Ratio,
    as_exponent,
    factors,
    multiplied_out,
    prime_factors,
    radical,
    rational,
)
from symattn.kernel.signs import is_total, signs_by_form
from symattn.kernel.sums import few_terms, normal_sum
from symattn.kernel.terms import (
    OPERATORS,
    Signs,
    Term,
    bind,
    generic,
    make,
    num,
    opened,
    product,
    rebuilt,
    total,
)


@cache
def normal(term: Term) -> Ratio:
    args = term.args
    match term.op:
        case "num":
            return Ratio(ONE.scaled(term.number))
        case "add" | "mul" if term.free and (poly := multiplied_out(term)) is not None:
            return Ratio(poly)
        case "add":
            return Ratio.sum(map(normal, args))
        case "mul":
            return reduce(mul, map(normal, args))
        case "pow":
            return _power(normal(args[0]), term.number)
        case "exp":
            return _exp(normal(args[0]))
        case "log":
            return normal(args[0].args[0]) if args[0].op == "exp" else _log(normal(args[0]))
        case "abs":
            return _root(normal(args[0]), fmpq(1), ANY)
        case "cos" | "sin":
            return cosine_and_sine(normal(args[0]), normal)[term.op == "sin"]
        case "floor":
            return _floor(normal(args[0]))
        case name if name in FUNCTIONS and FUNCTIONS[name].is_odd:
            return _odd(name, normal(args[0]))
        case "power" if (exponent := normal(args[1]).constant) is not None:
            return _power(normal(args[0]), exponent)
        case "power" if signs_by_form(args[0]) == POSITIVE:
            return normal(exp(args[1] * log(args[0])))
        case "given":
            return normal(args[0])
        case "if":
            return _conditional(term)
        case "sum" | "prod" if (parts := few_terms(term)) is not None:
            return normal(total(parts) if term.op == "sum" else product(parts))
        case "sum":
            return normal_sum(term, normal)
        case "prod" | "greatest":
            return Ratio.atom(_with_normal_parts(term))
        case "top":
            return Ratio.atom(make("top", _with_normal_parts(args[0])))
        case "diff" | "root":  # these look at their bodies nearby too, where more may be defined
            return Ratio.atom(term)
    return Ratio.atom(rebuilt(term, (arg if arg.shape else normal(arg).term for arg in args)))


def equal(left: Term, right: Term) -> bool:
    """True only if the terms agree wherever both are defined."""
    if left is right or normal(left) == normal(right):
        return True
    if normal(left).term is right or normal(right).term is left:  # normalising twice may go further
        return True
    return not normal(left - right).top.terms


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
        result *= Ratio.atom(atom, as_exponent(abs(e))) ** (1 if e > 0 else -1)
    return result


def _log(value: Ratio) -> Ratio:
    parts = []
    for part, k in _magnitudes(value, POSITIVE):
        if part.term.op == "exp" and part == Poly.of({part.term: 1}):
            logarithm = normal(part.term.args[0])
        elif _is_square_root(part.term):
            logarithm = _log(Ratio(SQUARES[part.term])).scaled(fmpq(1, 2))
        else:
            logarithm = Ratio.atom(make("log", part.term))
        parts.append(logarithm.scaled(rational(k)))
    return Ratio.sum(parts)


def _is_square_root(term: Term) -> bool:
    return term.op == "pow" and term in SQUARES


def _exp(value: Ratio) -> Ratio:
    """exp(sum c m) = prod exp(m)^c, and exp(log u)^c = u^c."""
    result = Ratio(ONE)
    for c, piece in value.pieces():
        if piece.op == "log":
            result *= _power(normal(piece.args[0]), c)
        else:
            result *= Ratio.atom(exp(piece), as_exponent(c))
    return result


def _magnitudes(value: Ratio, known: Signs) -> list[tuple[Poly, Exponent]]:
    """Pairs (m, k) with m >= 0 and |value| = prod m^k, for a value whose sign is `known`."""
    if not value.top.terms:
        raise Unable("a divisor or a logarithm's argument is zero everywhere")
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
    if (signs := signs_by_form(poly.term)) in (POSITIVE, NONNEGATIVE):
        return signs
    return ANY if poly.term.free else sign_by_balls(poly.term)


def _odd(name: str, x: Ratio) -> Ratio:
    if not x.top.terms:
        return x
    side = 1 if x.top.primitive()[0] > 0 else -1
    for argument, value in FUNCTIONS[name].values().items() if not x.term.free else ():
        for sign in (1, -1):
            if equal(argument * sign, x.term):
                return normal(value * sign)
    return Ratio.atom(make(name, x.scaled(side).term)).scaled(side)


def _floor(x: Ratio) -> Ratio:
    """Whole parts come out."""
    whole = [num(fmpq(c.floor())) * piece for c, piece in x.pieces() if is_integer(piece)]
    rest = normal(x.term - total(whole))
    if not rest.term.free:
        with ctx.workprec(256), suppress(Unable):
            enclosure = cast(arb, ball(make("floor", rest.term), {}))
            if (value := enclosure.unique_fmpz()) is not None:
                return normal(total(whole) + num(fmpq(value)))
    return Ratio.sum([normal(total(whole)), Ratio.atom(make("floor", rest.term))])


def _conditional(term: Term) -> Ratio:
    """With branches that are defined everywhere, it is a polynomial in an indicator."""
    test, (then, otherwise) = normal(term.args[0]), term.args[1:]
    possible = signs_by_form(term.args[0]) & signs_by_form(test.term)
    if not possible & term.signs or possible <= term.signs:
        return normal(then if possible & term.signs else otherwise)
    if not (is_total(then) and is_total(otherwise)):
        branches = normal(then).term, normal(otherwise).term
        return Ratio.atom(conditional(test.term, term.signs, *branches))
    signs = term.signs
    if len(signs) == 2:
        signs, then, otherwise = ANY - signs, otherwise, then
    scale = test.top.primitive()[0]
    scale = scale if signs == ZERO else abs(scale) * max(signs)
    indicator = conditional(
        test.scaled(1 / scale).term, ZERO if signs == ZERO else POSITIVE, num(1), num(0)
    )
    REDUCED.setdefault(indicator, Poly([(frozenset({(indicator, 1)}), fmpq(1))]))
    return Ratio.sum([Ratio.atom(indicator) * normal(then - otherwise), normal(otherwise)])


def _with_normal_parts(binder: Term) -> Term:
    first, j = OPERATORS[binder.op].binds_from or 0, generic(binder)
    inside = [opened(binder, j, n) for n in range(first, len(binder.args))]
    parts = [_with_normal_parts(x) if x.shape else normal(x).term for x in inside]
    return bind(binder.op, j, *binder.args[:first], *parts)
