"""A float type, with the allowances that sound code in it needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symattn.numbers.float_types import FloatType

# float64 holds every member of every type, so all numbers here are kept in it.
Array = NDArray[Any]

# Bounds are worked out in float64, where a product of two numbers must still fit.
_HIGHEST_POWER = 500


@dataclass(frozen=True)
class Precision(FloatType):
    @cached_property
    def dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = np.dtype(self.scalar())
        return dtype

    @cached_property
    def unit(self) -> float:
        """The relative error of one rounding."""
        return 2.0**-self.bits

    @cached_property
    def library_unit(self) -> float:
        """The unit of the type that exp, log and sqrt work in, which is float32 at least."""
        return min(self.unit, 2.0**-24)

    @cached_property
    def function_error(self) -> float:
        """The relative error of one exp, log or sqrt."""
        return self.unit + 8 * self.library_unit

    @cached_property
    def underflow(self) -> float:
        """What one operation may lose near 0. Hardware flushes subnormals, but not float16's."""
        return 2.0**-24 if self.name == "float16" else 2.0 ** (3 - self.top)

    @cached_property
    def limit(self) -> float:
        """Well in range: a fifth of the largest float, which leaves room to subtract and mask."""
        return 2.0 ** min(self.top, _HIGHEST_POWER) * 0.4

    @cached_property
    def square_limit(self) -> float:
        """Well in range for a sum of squares. Ordinary float16 numbers need float32 for it."""
        return max(self.limit, 2.0**127 * 0.4)

    def rounded(self, numbers: ArrayLike) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(numbers, dtype=np.float64).astype(self.dtype).astype(np.float64)

    def ulp(self, sizes: Array) -> Array:
        """The spacing of the type at these sizes."""
        _, exponents = np.frexp(np.maximum(sizes, 2.0 ** (1 - self.top)))
        spacing: Array = np.ldexp(1.0, exponents - self.bits)
        return spacing

    def digits(self, member: float) -> int:
        """The fewest decimal digits that round to this finite member."""
        return next(d for d in range(1, 18) if self.rounded(float(f"{member:.{d}g}")) == member)

    def written(self, member: float) -> str:
        """A short literal that rounds to this member."""
        if not np.isfinite(member):
            return str(member)
        return repr(float(f"{member:.{self.digits(member)}g}")).removesuffix(".0")
