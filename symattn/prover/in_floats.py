"""The kernel's functions on arrays of floats. A new record needs no entry here."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from symattn.kernel.operators import FUNCTIONS

Array = NDArray[Any]


@cache
def in_floats(name: str) -> Callable[[Array], Array]:
    """NaN outside the domain."""
    if name == "log":
        return lambda x: np.log(np.where(x > 0, x, np.nan))

    def by_its_record(x: float) -> float:
        return float(FUNCTIONS[name].enclose(arb(x)))  # type: ignore[arg-type]

    one_by_one = getattr(math, name, by_its_record)
    return getattr(np, name, None) or np.vectorize(one_by_one, otypes=[float])
