"""Rational constants in claims, and the limits that keep them from filling the memory."""

from functools import reduce
from operator import add, mul

from flint import fmpq, fmpz

from symattn.kernel.terms import RuleError, Term, make, num

MAX_DIGITS = 100_000
MAX_EXPONENT = 10_000
_MAX_BITS = MAX_DIGITS * 10 // 3
_TOO_LARGE = f"this number has more than {MAX_DIGITS:,} digits"


def decimal(text: str) -> Term:
    """The exact value of a literal such as 12, 0.1 or 1e-9."""
    digits, _, exponent = text.lower().partition("e")
    whole, _, fraction = digits.partition(".")
    if len(exponent) > 8 or len(digits) + abs(int(exponent or 0)) > MAX_DIGITS + 1:
        raise RuleError(_TOO_LARGE)
    return num(fmpz(whole + fraction) * fmpq(10) ** (int(exponent or 0) - len(fraction)))


def rational_value(term: Term) -> fmpq | None:
    """The value of a term made of numbers, + * and integer powers, if it is defined."""
    if term.free or term.op not in ("num", "add", "mul", "pow"):
        return None
    values = [value for arg in term.args if (value := rational_value(arg)) is not None]
    if len(values) < len(term.args):
        return None
    if term.op == "num":
        return fmpq(term.data)
    if term.op == "pow":
        base, exponent = values[0], term.data
        if (base.height_bits() - 1) * abs(exponent) > _MAX_BITS:
            raise RuleError(_TOO_LARGE)
        if exponent.q != 1 or (base == 0 and exponent < 0):
            return None
        if base.height_bits() <= 1 and exponent != 0:  # 0, 1 or -1, to any power at all
            return base if exponent.p % 2 else abs(base)
        return base ** int(exponent.p)
    if sum(value.height_bits() for value in values) > 2 * _MAX_BITS:
        raise RuleError(_TOO_LARGE)
    return reduce(add if term.op == "add" else mul, values)


def power(base: Term, exponent: Term) -> Term:
    """base**exponent for reals, with a rational exponent worked out."""
    value = rational_value(exponent)
    if value is None:
        return make("power", base, exponent)
    if rational_value(base**value) is None and abs(value) > MAX_EXPONENT:
        raise RuleError(f"an exponent may be at most {MAX_EXPONENT:,} in size")
    return base**value
