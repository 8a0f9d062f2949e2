"""The random choices that all kinds share."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from symattn.audit.precision import Array, Precision
from symattn.audit.task import Case, Task, landmarks

Item = TypeVar("Item")


class Draws:
    def __init__(self, precision: Precision, seed: int) -> None:
        self.precision = precision
        self.random = np.random.default_rng(seed)

    def one_of(self, items: Sequence[Item]) -> Item:
        return items[self.random.integers(len(items))]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def sign(self) -> int:
        return self.one_of((-1, 1))

    def normal(self, *shape: int) -> Array:
        return self.random.standard_normal(shape)

    def between(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return float(np.exp(self.random.uniform(*sorted((np.log(low), np.log(high))))))

    def size(self, limit: float) -> float:
        """Mostly where exp overflows, sometimes where digits run out, sometimes anywhere."""
        return self.between(
            1, min(limit, self.one_of((30, 1e3, 1e3, 2**self.precision.bits, limit)))
        )

    def place(self, count: int) -> int:
        if self.chance(0.25):
            return count - 1
        return int(self.random.choice(landmarks(count) if self.chance(0.7) else count))

    def length(self, longest: int) -> int:
        """Mostly short, where the bound is tightest and a call is cheap."""
        most = min(longest, self.one_of((4, 4, 4, 8, 8, 20, 40, 80, 150, 300, 300, longest)))
        if self.chance(0.3):
            return self.one_of(edge_lengths(most)[-7:])
        return int(self.random.integers(1 + most // 8, most + 1))


class Inputs(NamedTuple):
    """Where the cases of one kind come from. They need be neither rounded nor in range."""

    ladder: Callable[[Task], Iterator[Case]]  # the smallest cases, at every size of number
    at_length: Callable[[Task, Draws, int], Iterator[Case]]  # the most telling one first
    drawn: Callable[[Task, Draws, int], Case]  # any case, up to a length


def edge_lengths(longest: int) -> list[int]:
    powers = [2**power for power in range(longest.bit_length())]
    return sorted({edge + side for edge in (*powers, longest) for side in (-1, 0, 1)} - {0})


def rungs(limit: float) -> list[float]:
    """Sizes past each point where exp gives out, and past the usual stand-ins for infinity."""
    sizes = (1, 4, 16, 40, 128, 1024, 12288, 2.0**18, 2.0**26, 2.0**34, 2.0**70, 2.0**104, 2.0**340)
    return [*(size for size in sizes if size < limit), limit * 0.99]
