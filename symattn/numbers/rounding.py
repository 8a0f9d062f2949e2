"""Exact values rounded to decimals, for `round`, `math.floor` and `format`. Each digit is right."""

import re
from decimal import Decimal
from typing import TYPE_CHECKING

from flint import arb, fmpq

from symattn.errors import Undecided
from symattn.numbers import sums
from symattn.numbers.limits import MAX_DIGITS
from symattn.numbers.precision import working_precision

if TYPE_CHECKING:
    from symattn.numbers.exact import Exact

_NUMERIC_FORMAT = re.compile(r".*?(?:\.(?P<precision>\d+))?(?P<kind>[eEfFgGn%]?)", re.DOTALL)
_FLOAT_DIGITS = 15  # a decimal this short survives the trip through a float


def floor(value: "Exact", places: int = 0, shift: fmpq | int = 0) -> tuple[int, bool]:
    """The floor of value 10^places + shift, and whether that sum is whole."""
    precisions = sums.rising_precisions(128)
    while True:
        bits = next(precisions)
        ball = value.significant(bits)
        ball = value.ball(bits) if ball is None else ball
        with working_precision(bits):
            scaled = ball * arb(10) ** places + shift
            if abs(scaled) > arb(10) ** MAX_DIGITS:
                raise OverflowError(f"the result has more than {MAX_DIGITS:,} digits")
            if scaled.rad() < 2**-20:
                if not scaled.contains_integer():
                    return _floor_of_middle(scaled), False
                whole = _floor_of_middle(scaled + 0.5)
                break
    # Balls could never show that it is that whole number.
    edge = fmpq(whole - shift) / fmpq(10) ** places if whole != shift else 0
    side = (value - edge).sign()
    return whole - 1 if side < 0 else whole, side == 0


def _floor_of_middle(ball: arb) -> int:
    return int(ball.mid().floor().fmpq().p)


def nearest(value: "Exact", places: int = 0) -> int:
    """The whole number nearest to value 10^places. A tie goes to the even one."""
    whole, tie = floor(value, places, fmpq(1, 2))
    return whole - whole % 2 if tie else whole


def to_decimal(value: "Exact", places: int) -> Decimal:
    digits = Decimal(abs(nearest(value, places))).as_tuple().digits
    return Decimal((int(value.sign() < 0), digits, -places))


def formatted(value: "Exact", spec: str) -> str:
    """As a float would be. With no precision or type, the value's own text is padded."""
    match = _NUMERIC_FORMAT.fullmatch(spec)
    if not match or not (match["precision"] or match["kind"]):
        return format(str(value), spec)
    kind, precision = match["kind"].lower(), int(match["precision"] or 6)
    if not value:
        return format(0.0, spec)
    if kind in ("f", "%"):
        places = precision + 2 if kind == "%" else precision
    else:
        places = (precision if kind == "e" else max(precision, 1) - 1) - _exponent(value)
    rounded = to_decimal(value, places)
    fits = len(rounded.as_tuple().digits) <= _FLOAT_DIGITS and abs(rounded.adjusted()) < 300
    return format(float(rounded) if fits else rounded, spec)


def _exponent(value: "Exact") -> int:
    """The k with 10^k <= |value| < 10^(k + 1)."""
    digits = value.leading_digits(20)
    if digits is None:
        raise Undecided("the first digits of the value could not be pinned down")
    guess = Decimal(digits).adjusted()
    return guess if floor(abs(value), -guess)[0] else guess - 1
