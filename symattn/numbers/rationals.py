"""Rational numbers: from whatever users hand in, and back."""

import operator
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpz

from symattn.errors import InputError
from symattn.numbers.limits import MAX_DIGITS, MAX_NUMBER_BITS

ZERO = fmpq(0)
ONE = fmpq(1)

_PLAIN = re.compile(r"-?[0-9]{1,999}(/[1-9][0-9]{0,999})?")
_DECIMAL = re.compile(r"([+-]?)\s*(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?)([0-9]+))?")
_POWER_OF_TWO = re.compile(r"(-?)2\^([+-]?[0-9]+)")
_TYPED_SIGNS = str.maketrans("−–‐‑﹣－＋⁄∕", "------+//")
_TOO_LONG = f"has more than the limit of {MAX_DIGITS:,} digits"


def to_rational(value: Any) -> fmpq:
    """The exact value of a number or its text. A float means its binary value."""
    if type(value) is fmpq:
        return value
    if isinstance(value, str):
        return _parse_rational(value)
    if isinstance(value, Decimal):
        return _parse_rational(str(value))
    if value is None or type(value).__name__ == "bool":
        raise InputError(f"expected a number, found {'null' if value is None else value}")
    if hasattr(value, "numerator") and not callable(value.numerator):
        return fmpq(operator.index(value.numerator), operator.index(value.denominator))
    if hasattr(value, "quotients") and (rational := value.rational()) is not None:  # an `Exact`
        return fmpq(rational)
    if hasattr(value, "_mpf_") and getattr(value, "is_Float", True) and not callable(value):
        return _from_mpf(value)
    if getattr(getattr(value, "dtype", None), "name", "") == "bfloat16":
        value = float(value)
    if hasattr(value, "as_integer_ratio"):
        try:
            return fmpq(*map(int, value.as_integer_ratio()))
        except (ValueError, OverflowError):
            raise InputError(f"{value} is not a finite number") from None
    if isinstance(value, list | tuple | dict):
        raise InputError(f"expected a number, found a {type(value).__name__}")
    raise InputError(f"{shorten(repr(value))} is not a rational number")


def _from_mpf(value: Any) -> fmpq:
    negative, mantissa, exponent, _ = value._mpf_
    if not mantissa and exponent:
        raise InputError(f"{value} is not a finite number")
    if abs(exponent) > MAX_NUMBER_BITS:
        raise InputError(f"the number {_TOO_LONG}")
    return (-1 if negative else 1) * int(mantissa) * power_of_two(int(exponent))


def _parse_rational(text: str) -> fmpq:
    """Read "-3/7", "0.25", "1e-3" or "2^-40". A decimal means what it says: 0.1 is 1/10."""
    if _PLAIN.fullmatch(text):
        return fmpq(text)
    top, slash, bottom = text.translate(_TYPED_SIGNS).partition("/")
    numerator = _parse_decimal(top, text)
    denominator = _parse_decimal(bottom, text) if slash else ONE
    if not denominator:
        raise InputError(f"{shorten(text)!r} has a zero denominator")
    return numerator / denominator


def _parse_decimal(part: str, text: str) -> fmpq:
    shown = repr(shorten(text))
    if power := _POWER_OF_TWO.fullmatch(part.strip()):
        if len(power[2]) > 9 or abs(int(power[2])) > MAX_NUMBER_BITS:
            raise InputError(f"{shown} {_TOO_LONG}")
        return power_of_two(int(power[2])) * (-1 if power[1] else 1)
    match = _DECIMAL.fullmatch(part.strip())
    if not match:
        if "," in part:
            raise InputError(f"{shown} is ambiguous: use a point for decimals and no separators")
        if part.strip().lstrip("+-").lower() in ("nan", "inf", "infinity"):
            raise InputError(f"{shown} is not a finite number")
        raise InputError(f"{shown} is not a number; write it like 3, -2/7, 0.25 or 1e-3")
    sign, whole, decimals, exponent_sign, exponent = match.groups("")
    exponent = exponent.lstrip("0") or "0"
    if len(exponent) > 9 or len(whole) + len(decimals) + int(exponent) > MAX_DIGITS:
        raise InputError(f"{shown} {_TOO_LONG}")
    size = fmpz(whole + decimals) * fmpq(10) ** (int(exponent_sign + exponent) - len(decimals))
    return -size if sign == "-" else size


def _named_rational(value: Any, name: str) -> fmpq:
    """`to_rational`, with the value's name in any error."""
    try:
        return to_rational(value)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def positive_rational(value: Any, name: str) -> fmpq:
    number = _named_rational(value, name)
    if number <= 0:
        raise InputError(f"{name} must be positive, not {shorten(str(number))}")
    return number


def whole_number(value: Any, name: str, least: int, most: int | None = None) -> int:
    number = _named_rational(value, name)
    if number.q != 1 or number < least or (most is not None and number > most):
        span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {shorten(str(number))}")
    return int(number.p)


def to_fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def power_of_two(exponent: int) -> fmpq:
    return fmpq(1 << exponent) if exponent >= 0 else fmpq(1, 1 << -exponent)


def ceil_log2(number: fmpq) -> int:
    """The least k with number <= 2^k, for a positive number."""
    guess = number.p.bit_length() - number.q.bit_length()
    return guess if number <= power_of_two(guess) else guess + 1


def sqrt_above(number: fmpq) -> fmpq:
    """A rational at least sqrt(number), and within one part in 2^30 of it."""
    if not number:
        return ZERO
    step = power_of_two(ceil_log2(number) // 2 - 32)
    return ((number / (step * step)).ceil().isqrt() + 1) * step


def _three_digits(number: fmpq) -> tuple[int, int]:
    """(m, e) with m 10^e the least three-digit decimal at or above a positive number."""
    exponent = ceil_log2(number) * 30103 // 100000 - 5
    while (digits := (number / fmpq(10) ** exponent).ceil()) > 999:
        exponent += 1
    return int(digits), exponent


def round_up(number: fmpq) -> fmpq:
    """A bound, rounded up to three significant digits."""
    if not number:
        return ZERO
    digits, exponent = _three_digits(number)
    return digits * fmpq(10) ** exponent


def brief(number: fmpq) -> str:
    """The number itself if it is short."""
    return str(number) if number.height_bits() <= 24 else scientific(number)


def scientific(number: fmpq) -> str:
    """Three digits of a nonzero number, rounded away from zero."""
    digits, exponent = _three_digits(abs(number))
    return f"{'-' if number < 0 else ''}{digits / 100:g}e{exponent + 2}"


def shorten(text: str, width: int = 40) -> str:
    """The text on one line, cut to fit a message."""
    return (text if len(text) <= width else f"{text[: width - 3]}...").replace("\n", " ")
