"""The arithmetics again, on whole arrays, for the forward pass of a layer.

The arrays have + - and *, and the rest is here. Axes in front of those named are a batch.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy
from flint import arb, arb_mat, fmpq, fmpq_mat

from symattn.numbers.arithmetic import EXACT
from symattn.numbers.arrays import Array, rationals, rounded
from symattn.numbers.exact import OutsideField
from symattn.numbers.float_types import FloatType
from symattn.numbers.tokens import Tokens

LinearMap = Callable[[Array], Array]


class ArrayArithmetic(ABC):
    @abstractmethod
    def array(self, numbers: Array) -> Array:
        """An array of floats or rationals, as one of this arithmetic."""

    def rows(self, X: Tokens, dim: int) -> Array:
        return self.array(numpy.array([token.row(dim) for token in X], object))

    @abstractmethod
    def linear(self, matrix: Array) -> LinearMap:
        """x -> matrix x along the last axis, for a matrix of floats or rationals."""

    def product(self, left: Array, right: Array) -> Array:
        """The matrix product."""
        return numpy.asarray(left @ right)

    @abstractmethod
    def turns(self, offsets: Array, frequencies: Array) -> tuple[Array, Array]:
        """The cosine and the sine of each whole offset times each frequency."""

    @abstractmethod
    def average(self, scores: Array, rows: Array, value: LinearMap) -> Array:
        """The values of N rows under the softmax of their N scores.

        `value` is affine, so it may come before the average or after it.
        """


class _RationalArrays(ArrayArithmetic):
    """Entries stay rational until an exponential or a rotation."""

    def array(self, numbers: Array) -> Array:
        return rationals(numbers)

    def linear(self, matrix: Array) -> LinearMap:
        return _RationalMap(matrix)


class _RationalMap:
    def __init__(self, matrix: Array) -> None:
        self._matrix = matrix

    @cached_property
    def _exact(self) -> fmpq_mat:
        return fmpq_mat(rationals(self._matrix).tolist())

    def __call__(self, rows: Array) -> Array:
        columns = rows.reshape(-1, rows.shape[-1]).T.tolist()
        images: Any
        if all(type(entry) is fmpq for entry in rows.flat):
            images = self._exact * fmpq_mat(columns)
        else:
            images = arb_mat(self._exact) * arb_mat(columns)
        entries = numpy.fromiter(images.transpose().entries(), object)
        return entries.reshape(*rows.shape[:-1], len(self._matrix))


class ExactArrays(_RationalArrays):
    def turns(self, offsets: Array, frequencies: Array) -> tuple[Array, Array]:
        if offsets.any() and frequencies.any():
            raise OutsideField(
                "rotary embeddings make the scores irrational, so the output has no exact form; "
                "use an oracle such as bits:256 or float64"
            )
        shape = len(offsets), len(frequencies)
        return self.array(numpy.ones(shape)), self.array(numpy.zeros(shape))

    def average(self, scores: Array, rows: Array, value: LinearMap) -> Array:
        columns = value(rows).swapaxes(-1, -2)
        averages = numpy.empty(columns.shape[:-1], object)
        for place in numpy.ndindex(averages.shape):
            tokens = zip(scores[place[:-1]], columns[place], strict=True)
            averages[place] = EXACT.average(list(tokens))
        return averages


class BallArrays(_RationalArrays):
    """At the working precision of the moment."""

    def turns(self, offsets: Array, frequencies: Array) -> tuple[Array, Array]:
        angles = numpy.outer(offsets.astype(object), rationals(frequencies))
        sines, cosines = numpy.frompyfunc(lambda angle: arb(angle).sin_cos(), 1, 2)(angles)
        return cosines, sines

    def average(self, scores: Array, rows: Array, value: LinearMap) -> Array:
        averages = numpy.empty((*rows.shape[:-2], rows.shape[-1]), object)
        for place in numpy.ndindex(scores.shape[:-1]):
            # Any shift gives the same softmax. This one keeps the exponentials small.
            top = max(scores[place], key=lambda score: score.mid() if type(score) is arb else score)
            weights = [arb(score - top).exp() for score in scores[place]]
            total = arb_mat([weights]) * arb_mat(rows[place].tolist())
            averages[place] = (total / sum(weights, arb(0))).entries()
        return value(averages)


class FloatArrays(ArrayArithmetic):
    """Every array is rounded to the type. As in real kernels, sums of 16-bit floats use 32 bits.

    Run it inside `numpy.errstate(all="ignore")`: overflow shows in the result.
    """

    def __init__(self, kind: FloatType) -> None:
        self._kind = kind
        self._scalar = kind.scalar()
        self._summed = "float64" if kind.name == "float64" else "float32"

    def array(self, numbers: Array) -> Array:
        if numbers.dtype == object and self._kind.name != "float64":
            numbers = numpy.vectorize(self._kind.nearest, ["float64"])(numbers)
        return rounded(numbers).astype(self._scalar, copy=False)

    def linear(self, matrix: Array) -> LinearMap:
        transposed = self.array(matrix).astype(self._summed, copy=False).T

        def apply(rows: Array) -> Array:
            images = self.product(rows.reshape(-1, rows.shape[-1]), transposed)
            return images.reshape(*rows.shape[:-1], len(matrix))

        return apply

    def product(self, left: Array, right: Array) -> Array:
        wide = left.astype(self._summed, copy=False) @ right.astype(self._summed, copy=False)
        return numpy.asarray(wide, self._scalar)

    def turns(self, offsets: Array, frequencies: Array) -> tuple[Array, Array]:
        angles = numpy.outer(offsets, rounded(frequencies))
        return self.array(numpy.cos(angles)), self.array(numpy.sin(angles))

    def average(self, scores: Array, rows: Array, value: LinearMap) -> Array:
        weights = numpy.exp(scores - scores.max(axis=-1, keepdims=True))
        total = weights.sum(axis=-1, keepdims=True, dtype=self._summed).astype(self._scalar)
        return value(self.product((weights / total)[..., None, :], rows)[..., 0, :])
