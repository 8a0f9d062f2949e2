"""Vectors that are hard in one way each: rows of scores, and inputs of a norm."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from symattn.audits.precision import Array, Precision
from symattn.audits.task import landmarks

# (random, n, size, type) -> n numbers
Profile = Callable[[Generator, int, float, Precision], Array]

# Just past where exp overflows or vanishes in each type, and past the usual stand-ins for -inf.
_SIZES = (1, 4, 14, 24, 64, 128, 400, 1000, 4000, 13_000, 1e5, 4e6, 4e9, 1e13, 1e21, 1e33, 1e120)
# So far below a score of 0 that thousands of such keys weigh nothing in any type.
_DEEP = 64.0
PAST_EXP = 1000.0  # a gap whose exp no type holds


def one_of(random: Generator, items: Sequence[Any] | Array) -> Any:
    """Several times as fast as `random.choice`."""
    return items[int(random.random() * len(items))]


def sizes(precision: Precision) -> list[float]:
    return [size for size in _SIZES if size <= precision.limit] + [precision.limit]


def places(random: Generator, n: int, count: int | np.integer) -> Array:
    """Mostly where blocks begin and end, and above all the last and the first."""
    choices = np.array([n - 1, 0, one_of(random, landmarks(n)), random.integers(n)])
    first = choices[one_of(random, (0, 0, 1, 2, 2, 3, 3))]
    return np.array([first, *random.permutation(choices)][:count])


def _spread(random: Generator, n: int, size: float, precision: Precision) -> Array:
    """From none at all, through the last bits of `size`, to a good part of it."""
    width = random.choice(
        [0, 1, 1, 4 * size * precision.unit, size * precision.unit**0.5, size / 4]
    )
    noise: Array = width * random.uniform(-1, 1, n)
    return noise


def gaussian(random: Generator, n: int, size: float, precision: Precision) -> Array:
    return size * random.standard_normal(n)


def all_high(random: Generator, n: int, size: float, precision: Precision) -> Array:
    # A round number would hide the rounding of sums and squares.
    centre = size * random.uniform(0.6, 1) if random.random() < 0.5 else size
    return centre + _spread(random, n, size, precision)


def all_low(random: Generator, n: int, size: float, precision: Precision) -> Array:
    return -all_high(random, n, size, precision)


def late_maximum(random: Generator, n: int, size: float, precision: Precision) -> Array:
    x: Array = random.choice([0, 1]) * random.standard_normal(n)
    x[-1] = size
    return x


def ramp(random: Generator, n: int, size: float, precision: Precision) -> Array:
    """A running maximum that keeps rising, or never does."""
    steps = np.floor(np.linspace(0, 0.999, n) * (levels := random.choice([2, 4, n]))) / levels
    x: Array = size * (random.choice([1, 1, -1]) * steps + random.choice([0, 0, -1]))
    return x


def stairs(random: Generator, n: int, size: float, precision: Precision) -> Array:
    """A new maximum at each of several places, with nothing that counts between them."""
    x = np.full(n, -_DEEP)
    chosen = np.unique([*places(random, n, 4), 0, n - 1])
    x[chosen] = np.arange(len(chosen)) * size
    return x


def ties(random: Generator, n: int, size: float, precision: Precision) -> Array:
    levels = [size * random.choice([0, 1, -1]), -size * random.choice([1, 2])]
    return random.choice(levels, n, p=[0.7, 0.3])


def long_tail(random: Generator, n: int, size: float, precision: Precision) -> Array:
    """One key on top of many that are each too light to matter, or nearly so."""
    x = np.full(n, -min(size, 745) * random.uniform(0.4, 1))
    x[places(random, n, 1)] = 0
    return x


def needles(random: Generator, n: int, size: float, precision: Precision) -> Array:
    """Only a few keys count, so the bound is tight at any length and in any type."""
    x = np.full(n, -max(size, _DEEP))
    chosen = places(random, n, random.integers(1, 4))
    x[chosen] = random.choice([0, 0, -1, -2, 1], len(chosen))
    return x


def low_needles(random: Generator, n: int, size: float, precision: Precision) -> Array:
    """Padding with a score of 0 would outweigh them."""
    return needles(random, n, size, precision) - 16


def with_holes(random: Generator, x: Array) -> Array:
    """The scores with some set to -inf: at the start, at the end, all over, or all but one."""
    n, kept = len(x), places(random, len(x), 1)[0]
    index = np.arange(n)
    holes = (index < kept, index < kept, index > kept, random.random(n) < 0.5, index >= 0)
    return np.where(holes[random.integers(len(holes))] & (index != kept), -np.inf, x)


def spikes(random: Generator, n: int, size: float, precision: Precision) -> Array:
    """The needles of a norm."""
    x: Array = random.choice([0, 0, 0.001]) * random.standard_normal(n)
    chosen = places(random, n, random.integers(1, 3))
    x[chosen] = random.choice([1, -1, 0.5], len(chosen))
    return size * x


def level(random: Generator, n: int, size: float, precision: Precision) -> Array:
    return np.full(n, size * random.uniform(0.5, 1))


def two_sided(random: Generator, n: int, size: float, precision: Precision) -> Array:
    return size * (-1.0) ** np.arange(n)


def one_sided(random: Generator, n: int, size: float, precision: Precision) -> Array:
    x: Array = size * random.choice([1, -1]) * random.choice([0, 1, 1, 1], n)
    return x


def _alone(place: int) -> Profile:
    return lambda random, n, size, precision: size * (np.arange(n) == place % n)


# The last entry, or the first, is all that counts.
ENDS = (_alone(-1), _alone(0))
_EITHER = (gaussian, all_high, all_low, late_maximum, ramp, ties)
OF_SCORES: tuple[Profile, ...] = (*_EITHER, stairs, long_tail, needles, low_needles)
OF_FEATURES: tuple[Profile, ...] = (*_EITHER, spikes, level, two_sided, one_sided)
