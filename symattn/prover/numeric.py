"""Numerical values, which guide the search and decide nothing."""

from collections.abc import Iterator
from typing import cast

from flint import arb, fmpq, fmpz

from symattn.kernel.balls import Balls, ball, signs_of
from symattn.kernel.errors import Unable
from symattn.kernel.operators import ANY
from symattn.kernel.terms import Signs, Term

BITS = 400
Values = dict[Term, arb]
_HUGE, _TINY = arb(2) ** 700, arb(2) ** -700


def value_of(term: Term, values: Values) -> arb | None:
    """The term's value, or None where it is undefined or out of range."""
    try:
        return cast(arb, ball(term, cast(Balls, values)))
    except Unable:
        return None


def seen_signs(value: arb | None) -> Signs:
    return ANY if value is None else signs_of(value)


def tame(value: arb) -> bool:
    """Whether the midpoint is safe to write out as a rational."""
    size = abs(value.mid())
    return value.is_finite() and size < _HUGE and (size.is_zero() or size > _TINY)


def midpoint(value: arb) -> fmpq:
    return value.mid().fmpq() if tame(value) else fmpq(0)


def convergents(value: fmpq) -> Iterator[fmpq]:
    """Ever better simple approximations, ending with the value itself."""
    p0, q0, p1, q1 = fmpz(0), fmpz(1), fmpz(1), fmpz(0)
    while True:
        whole = value.floor()
        p0, q0, p1, q1 = p1, q1, whole * p1 + p0, whole * q1 + q0
        yield fmpq(p1, q1)
        if value == whole:
            return
        value = 1 / (value - whole)


def simple_near(value: fmpq, tolerance: fmpq) -> fmpq:
    return next(near for near in convergents(value) if abs(near - value) <= tolerance)


def rational_bounds(constant: Term, bits: int = 60) -> tuple[fmpq, fmpq] | None:
    """Short rationals strictly below and above a constant."""
    value = value_of(constant, {})
    if value is None or not tame(value) or value.rel_accuracy_bits() < bits + 8:
        return None
    centre = midpoint(value)
    step = abs(centre) / 2**bits or fmpq(1, 2**bits)
    return simple_near(centre - step, step / 2), simple_near(centre + step, step / 2)
