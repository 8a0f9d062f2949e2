"""The IEEE-style float types, as sets of rationals."""

from dataclasses import dataclass
from importlib import import_module
from math import inf, ldexp
from typing import Any

from flint import fmpq

from symattn.errors import InputError, suggestion
from symattn.numbers.rationals import ceil_log2, power_of_two, shorten


@dataclass(frozen=True)
class FloatType:
    name: str
    bits: int  # significant bits, the hidden one included
    top: int  # normal numbers have exponents from 1 - top to top

    @property
    def least(self) -> fmpq:
        """The smallest positive member."""
        return power_of_two(2 - self.top - self.bits)

    def scalar(self) -> Any:
        """NumPy's type of this name."""
        return getattr(
            import_module("ml_dtypes" if self.name == "bfloat16" else "numpy"), self.name
        )

    def nearest(self, number: fmpq) -> float:
        """The nearest member, ties to even. Going through float64 would round twice."""
        if number.height_bits() <= self.bits and not number.q & (number.q - 1):
            return int(number.p) / int(number.q)
        size = abs(number)
        exponent = -ceil_log2(1 / size)
        step = max(exponent, 1 - self.top) - self.bits + 1
        numerator, denominator = _ratio(size * power_of_two(-step) + fmpq(1, 2))
        steps, rest = divmod(numerator, denominator)
        if not rest:
            steps -= steps % 2
        rounded = inf if steps.bit_length() + step > self.top + 1 else ldexp(steps, step)
        return rounded if number > 0 else -rounded

    def holds(self, number: fmpq) -> bool:
        rounded = self.nearest(number)
        return abs(rounded) != inf and rounded.as_integer_ratio() == _ratio(number)


def _ratio(number: fmpq) -> tuple[int, int]:
    return int(number.p), int(number.q)


FLOAT_TYPES = {
    kind.name: kind
    for kind in (
        FloatType("float64", 53, 1023),
        FloatType("float32", 24, 127),
        FloatType("float16", 11, 15),
        FloatType("bfloat16", 8, 127),
    )
}


def float_type(dtype: Any) -> FloatType:
    """From its name, or from NumPy's type of that name."""
    name = getattr(dtype, "__name__", None) or str(dtype)
    if name not in FLOAT_TYPES:
        raise InputError(f"unknown float type {shorten(name)!r}; {suggestion(name, FLOAT_TYPES)}")
    return FLOAT_TYPES[name]
