"""Rigorous enclosures of real terms, by Arb's ball arithmetic.

A ball comparison is true only when it is certain, so each test here asks for what it needs.
"""

from functools import lru_cache, reduce
from math import isqrt
from operator import add, mul

from flint import arb, arb_series, ctx, fmpq

from symattn.kernel.derivatives import is_continuous
from symattn.kernel.errors import Unable, require
from symattn.kernel.operators import ANY, FUNCTIONS, NEGATIVE, POSITIVE, ZERO, Ball, domain
from symattn.kernel.terms import Signs, Term, generic, opened

PRECISIONS = (64, 256, 2048, 16384)
MAX_ORDER = 8
Balls = dict[Term, Ball]


def ball(term: Term, values: Balls) -> Ball:
    """Enclose the term, given balls (or power series of balls) for its unknowns.

    It succeeds only if the term is defined throughout. `values` also keeps the subterms' results.
    """
    if term not in values:
        value = _apply(term, values)
        if not _level(value).is_finite():
            raise Unable("an enclosure is not finite")
        values[term] = value
    return values[term]


def _level(value: Ball) -> arb:
    return value if isinstance(value, arb) else arb(value[0])


def _signs(value: Ball) -> Signs:
    """Of a power series only a strict sign counts, as only that holds nearby too."""
    signs = signs_of(_level(value))
    return signs if isinstance(value, arb) or 0 not in signs else ANY


def _apply(term: Term, values: Balls) -> Ball:
    match term.op:
        case "num":
            return arb(term.number)
        case "pi":
            return arb.pi()
        case "add" | "mul":
            return reduce(add if term.op == "add" else mul, [ball(a, values) for a in term.args])
        case "given":
            value, *_ = (ball(arg, values) for arg in term.args)  # all must be defined
            return value
        case "if" if len(signs := _signs(ball(term.args[0], values))) == 1:
            return ball(term.args[1 if signs <= term.signs else 2], values)
        case "power" if _signs(x := ball(term.args[0], values)) == POSITIVE:
            return (x.log() * ball(term.args[1], values)).exp()
        case "power" if isinstance(y := ball(term.args[1], values), arb) and y.is_integer():
            if abs(y) < 2**64:
                return _power(ball(term.args[0], values), y.fmpq())
        case "pow":
            return _power(ball(term.args[0], values), term.number)
        case "root" if not term.free:
            return _root(term)
        case "eigenvalue":
            return _eigenvalue([ball(arg, values) for arg in term.args])
        case name if name in FUNCTIONS:
            x, needed = ball(term.args[0], values), domain(term)
            if needed is None or _signs(ball(needed.term, values)) <= needed.signs:
                if isinstance(x, arb) or FUNCTIONS[name].has_series:
                    return FUNCTIONS[name].enclose(x)
                if name == "abs" and 0 not in _signs(x):
                    return x * max(_signs(x))
    raise Unable(f"{term.op} is not certain to be defined and smooth on these balls")


def _power(x: Ball, exponent: fmpq) -> Ball:
    signs = _signs(x)
    if exponent.q == 1 and (exponent >= 0 or 0 not in signs):
        return _natural_power(x if exponent >= 0 else 1 / x, abs(int(exponent.p)))
    if signs == POSITIVE:
        return (x.log() * arb(exponent)).exp()
    if signs == ZERO and exponent > 0:
        return x
    raise Unable("a power is not certain to be defined and smooth on these balls")


def _natural_power(x: Ball, n: int) -> Ball:
    result = x if n else arb(1)  # Arb's own power is NaN for some balls around 0
    for bit in bin(n)[3:]:
        result = result * result * x if bit == "1" else result * result
    return result


def _root(term: Term) -> arb:
    """The whole interval, once the body is seen to be defined on it and to change sign."""
    t = generic(term)
    body, (low, high) = opened(term, t), (_level(ball(end, {})) for end in term.args[:2])
    at_ends = {_signs(ball(body, {t: end})) for end in (low, high)}
    if not (low < high and at_ends == {POSITIVE, NEGATIVE} and is_continuous(body, t)):
        raise Unable("a root is not certain to exist")
    ball(body, {t: low.union(high)})
    return low.union(high)


def _eigenvalue(entries: list[Ball]) -> arb:
    """Bisect on whether level*I - A is positive definite, which its pivots show."""
    n, flat = isqrt(len(entries)), [entry for entry in entries if isinstance(entry, arb)]
    if n * n != len(flat) or len(flat) != len(entries):
        raise Unable("an eigenvalue needs a square matrix of balls")

    def side(level: arb) -> Signs:
        rows = [
            [level * int(j == k) - (flat[j * n + k] + flat[k * n + j]) / 2 for k in range(n)]
            for j in range(n)
        ]
        while rows and rows[0][0] > 0:
            (pivot, *edge), *rest = rows
            rows = [[x - r[0] * y / pivot for x, y in zip(r[1:], edge, strict=True)] for r in rest]
        return POSITIVE if not rows else NEGATIVE if rows[0][0] < 0 else ANY

    high = (reduce(add, map(abs, flat)) + 1).upper()
    low = -high
    for step in range(min(ctx.prec, 300)):
        level = (low + (high - low) * (0.4375, 0.5625)[step % 2]).mid()
        found = side(level)
        low, high = (level if found == NEGATIVE else low), (level if found == POSITIVE else high)
    return low.union(high)


def signs_of(value: arb) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO if value.is_zero() else ANY


@lru_cache(maxsize=2048)
def sign_by_balls(constant: Term, precisions: tuple[int, ...] = PRECISIONS) -> Signs:
    """POSITIVE or NEGATIVE if some precision shows it, and otherwise ANY."""
    for bits in precisions:
        try:
            with ctx.workprec(bits):
                signs = _signs(ball(constant, {}))
        except Unable:
            continue
        if 0 not in signs:
            return signs
    return ANY


def signs_on_box(term: Term, box: dict[Term, tuple[fmpq, fmpq]], order: int) -> Signs:
    """The term's signs on a box. Taylor's theorem moves one unknown at a time to the centre."""
    require(0 <= order <= MAX_ORDER, f"the order of a Taylor form is from 0 to {MAX_ORDER}")
    with ctx.workprec(192):
        at = {x: arb(low).union(arb(high)) for x, (low, high) in box.items()}
        change = arb(0)
        for x in box if order else ():
            whole, at[x] = at[x], at[x].mid()
            near, far = (_taylor(term, at | {x: start}, x, order) for start in (at[x], whole))
            for k, coefficient in enumerate([*near[1:order], far[order]], 1):
                change += coefficient * _level(_natural_power(whole - at[x], k))
        return _signs(ball(term, dict(at)) + change)


def _taylor(term: Term, at: dict[Term, arb], x: Term, order: int) -> list[arb]:
    values: Balls = {**at, x: arb_series([at[x], 1], prec=order + 1)}
    series = arb_series([0], prec=order + 1) + ball(term, values)
    if series.prec <= order:
        raise Unable("a power series lost terms")
    return [series[k] for k in range(order + 1)]
