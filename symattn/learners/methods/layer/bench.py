"""What the steps of `layer` share: the oracle less its constant, its noise, and random tokens."""

from collections.abc import Iterable
from math import sqrt

import numpy

from symattn.learners.methods.layer.algebra import Algebra, floats
from symattn.numbers.arrays import Array
from symattn.oracles.protocol import Oracle

# Random entries are multiples of this, so that float64 holds the sums of tokens exactly.
_GRID = 2.0**-10
_DOUBLE = 2.0**-53
# Below this many bits, accuracy is worth more queries.
_FINE_BITS = 44


class Bench:
    def __init__(self, oracle: Oracle, A: Algebra, seed: int) -> None:
        self.oracle, self.A, self.dim = oracle, A, oracle.dim
        self.random = numpy.random.default_rng(seed)
        gauge = oracle.answers.gauge
        self._absolute = float(gauge.absolute)
        self.precision = max(float(gauge.relative), 0 if A.encloses else _DOUBLE)
        self.coarse = max(self.precision, self._absolute) > 2.0**-_FINE_BITS
        [self.c] = A.read(oracle.ask_arrays([numpy.zeros((1, self.dim))]))
        self.outputs = len(self.c)

    def ask(self, queries: Iterable[Array]) -> Array:
        """A row f(X) - c for each."""
        return numpy.asarray(self.A.read(self.oracle.ask_arrays(queries)) - self.c)

    def noise(self, row: Array) -> float:
        """About the length of the error in a row from `ask`, after the many roundings in it."""
        size = float(numpy.linalg.norm(floats(row)) + numpy.linalg.norm(floats(self.c)))
        return 8 * self.precision * size + 2 * self._absolute * sqrt(self.outputs)

    def tokens(self, count: int) -> Array:
        """With entries of size about 1."""
        return on_grid(self.random.standard_normal((count, self.dim)))

    def spread_tokens(self, count: int) -> Array:
        """The same, with each d in turn nearly orthogonal, so that solving loses no digits."""
        bases = [
            numpy.linalg.qr(self.random.standard_normal((self.dim, self.dim)))[0]
            for _ in range(0, count, self.dim)
        ]
        return on_grid(sqrt(self.dim) * numpy.vstack(bases)[:count])


def on_grid(tokens: Array) -> Array:
    # Adding 0 turns -0.0 into 0.0.
    return numpy.asarray(numpy.round(tokens / _GRID) * _GRID + 0.0)


def rank_above(sizes: Array, noise: float) -> int:
    """How many singular values stand clear of the noise, and of float64's own."""
    return int(numpy.sum(sizes > max(noise, 2.0**9 * _DOUBLE * sizes[0])))
