"""What is being audited, and one input to it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from symattn.audits.precision import Array, Precision

MASKS = ("none", "causal", "boolean")

# The function's arguments, in order: x, or Q, K, V and perhaps mask.
Case = dict[str, Array]


@dataclass(frozen=True)
class Task:
    kind: str
    precision: Precision
    mask: str
    eps: float
    torch: bool = False
    running_means: bool = True  # whether the bound allows for attention as y += w (v - y)

    def rounded(self, case: Case) -> Case:
        # Adding 0 turns -0.0, which prints badly and tests nothing here, into 0.0.
        return {
            name: array if name == "mask" else self.precision.rounded(array) + 0
            for name, array in case.items()
        }

    def visible(self, case: Case, rows: Array) -> Array:
        """For each of these rows, which keys it sees."""
        if "x" in case:
            return case["x"][None] > -np.inf
        if self.mask == "boolean":
            seen: Array = case["mask"][rows]
            return seen
        last = rows if self.mask == "causal" else np.full(len(rows), length(case))
        return np.arange(length(case))[None] <= last[:, None]

    def blind_rows(self, case: Case) -> Array:
        """For each row, whether it sees no key, and so has no true answer."""
        if "x" in case or "mask" in case:
            blind: Array = self.visible(case, np.arange(row_count(case))).sum(axis=1) == 0
            return blind
        return np.zeros(row_count(case), dtype=bool)


def length(case: Case) -> int:
    return len(case["x"] if "x" in case else case["K"])


def row_count(case: Case) -> int:
    return 1 if "x" in case else len(case["Q"])


def count_of_numbers(case: Case) -> int:
    return sum(array.size for array in case.values())


def largest(numbers: Array) -> float:
    """The size of the largest finite one."""
    return float(abs(numbers[np.isfinite(numbers)]).max(initial=0))


@lru_cache(maxsize=512)
def landmarks(count: int) -> Array:
    """The places where blocked code goes wrong: the ends, and both sides of a block's edge."""
    blocks = [2**power for power in range(count.bit_length())]
    edges = {0, count, *blocks, *((count - 1) // block * block for block in blocks)}
    return np.array(sorted({edge - side for edge in edges for side in (0, 1)} - {-1, count}))
