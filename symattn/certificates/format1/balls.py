"""Rigorous enclosures of real terms, by Arb's ball arithmetic.

A ball comparison is true only when it is certain, so each test here asks for what it needs.
"""

from functools import cache, reduce
from operator import add, mul
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from symattn.certificates.format1.claims import ANY, NEGATIVE, POSITIVE, ZERO, Signs
from symattn.certificates.format1.terms import RuleError, Term

PRECISIONS = (64, 256, 2048, 16384)
MAX_ORDER = 8


def ball(term: Term, values: dict[Term, Any]) -> Any:
    """Enclose the term, given balls (or power series of balls) for its unknowns.

    It succeeds only if the term is defined throughout. `values` also keeps the subterms' results.
    """
    if term not in values:
        if not term.args and term.op != "num":
            raise RuleError(f"{term.data} has no bounds")
        value = _apply(term, [ball(arg, values) for arg in term.args])
        if not _level(value).is_finite():
            raise RuleError("an enclosure is not finite")
        values[term] = value
    return values[term]


def _level(value: Any) -> arb:
    return value if isinstance(value, arb) else arb(value[0])


def _apply(term: Term, args: list[Any]) -> Any:
    match term.op:
        case "num":
            return arb(term.data)
        case "add" | "mul":
            return reduce(add if term.op == "add" else mul, args)
        case "exp":
            return args[0].exp()
    x = args[0]
    signs = signs_of(_level(x))
    match term.op:
        case "abs" if isinstance(x, arb):
            return abs(x)
        case "abs" if 0 not in signs:
            return x * max(signs)
        case "log" if signs == POSITIVE:
            return x.log()
        case "power" if signs == POSITIVE:
            return (x.log() * args[1]).exp()
        case "pow" if term.data.q == 1 and (term.data >= 0 or 0 not in signs):
            return _natural_power(x if term.data >= 0 else 1 / x, abs(int(term.data.p)))
        case "pow" if signs == POSITIVE:
            return (x.log() * arb(term.data)).exp()
        case "pow" if signs == ZERO and term.data > 0 and isinstance(x, arb):
            return x
    raise RuleError(f"{term.op} is not certain to be defined and smooth on these balls")


def _natural_power(x: Any, n: int) -> Any:
    result = x if n else arb(1)  # Arb's own power is NaN for some balls around 0
    for bit in bin(n)[3:]:
        result = result * result * x if bit == "1" else result * result
    return result


def signs_of(value: arb) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO if value.is_zero() else ANY


@cache
def sign_by_balls(constant: Term, precisions: tuple[int, ...] = PRECISIONS) -> Signs:
    """POSITIVE or NEGATIVE if some precision shows it, and otherwise ANY."""
    for bits in precisions:
        try:
            with ctx.workprec(bits):
                signs = signs_of(ball(constant, {}))
        except RuleError:
            continue
        if 0 not in signs:
            return signs
    return ANY


def signs_on_box(term: Term, box: dict[Term, tuple[fmpq, fmpq]], order: int) -> Signs:
    """The term's signs on a box. Taylor's theorem moves one unknown at a time to the centre."""
    if not 0 <= order <= MAX_ORDER:
        raise RuleError(f"the order of a Taylor form is from 0 to {MAX_ORDER}")
    with ctx.workprec(192):
        at = {x: arb(low).union(arb(high)) for x, (low, high) in box.items()}
        change = arb(0)
        for x in box if order else ():
            whole, at[x] = at[x], at[x].mid()
            near, far = (_taylor(term, at | {x: start}, x, order) for start in (at[x], whole))
            for k, coefficient in enumerate([*near[1:order], far[order]], 1):
                change += coefficient * _natural_power(whole - at[x], k)
        return signs_of(ball(term, at) + change)


def _taylor(term: Term, at: dict[Term, arb], x: Term, order: int) -> list[arb]:
    values: dict[Term, Any] = {**at, x: arb_series([at[x], 1], prec=order + 1)}
    series = arb_series([0], prec=order + 1) + ball(term, values)
    if series.prec <= order:
        raise RuleError("a power series lost terms")
    return [series[k] for k in range(order + 1)]
