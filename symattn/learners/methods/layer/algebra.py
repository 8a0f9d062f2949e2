"""Dense linear algebra in float64 or in balls, so that one learner serves both.

Choices, such as a rank or a basis, are always made in float64. They enter the balls as exact
factors, so a ball encloses its true value whenever the ranks are right.
"""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy
from flint import arb, arb_mat
from scipy.linalg import qr, solve_triangular

from symattn.learners.core.answers import as_ball
from symattn.learners.core.result import TooCoarse
from symattn.numbers.arrays import Array, rounded
from symattn.numbers.balls import midpoint
from symattn.numbers.precision import working_precision
from symattn.oracles.protocol import Answers

_GUARD_BITS = 64


class Algebra(ABC):
    """Its arrays have + and -, and mix with arrays of float64."""

    encloses: bool

    def working(self) -> AbstractContextManager[object]:
        return nullcontext()

    @abstractmethod
    def read(self, answers: Array) -> Array: ...

    @abstractmethod
    def product(self, left: Array, right: Array) -> Array: ...

    @abstractmethod
    def solve(self, matrix: Array, right: Array) -> Array:
        """The X with matrix X = right. The matrix may be tall, and its columns are independent."""

    @abstractmethod
    def log(self, numbers: Array) -> Array:
        """Not finite where a number may not be positive."""

    def centres(self, numbers: Array) -> Array:
        """As the parameters of a model."""
        return numbers


class Doubles(Algebra):
    encloses = False

    def read(self, answers: Array) -> Array:
        return rounded(answers)

    def product(self, left: Array, right: Array) -> Array:
        return numpy.asarray(left @ right)

    def solve(self, matrix: Array, right: Array) -> Array:
        orthogonal, triangle = qr(matrix, mode="economic")
        return numpy.asarray(solve_triangular(triangle, orthogonal.T @ right, check_finite=False))

    def log(self, numbers: Array) -> Array:
        return numpy.asarray(numpy.log(numbers))


class BallMatrices(Algebra):
    encloses = True

    def __init__(self, answers: Answers, bits: int) -> None:
        self._answers, self._bits = answers, bits

    def working(self) -> AbstractContextManager[object]:
        return working_precision(self._bits + _GUARD_BITS)

    def read(self, answers: Array) -> Array:
        return _each(lambda answer: as_ball(answer, self._answers, self._bits), answers)

    def product(self, left: Array, right: Array) -> Array:
        return _array(_matrix(left) * _matrix(right))

    def solve(self, matrix: Array, right: Array) -> Array:
        centres = floats(matrix)
        lengths = numpy.linalg.norm(centres, axis=0)
        inverse = _matrix(numpy.linalg.pinv(centres / lengths) / lengths[:, None])
        try:
            square = inverse * _matrix(matrix)
            return _array(square.solve(inverse * _matrix(right), algorithm="precond"))
        except ZeroDivisionError:
            raise TooCoarse("the answers are too coarse to keep the heads apart") from None

    def log(self, numbers: Array) -> Array:
        return _each(arb.log, numbers)

    def centres(self, numbers: Array) -> Array:
        return _each(midpoint, numbers)


def floats(numbers: Array) -> Array:
    return numpy.asarray(numbers, "float64")


def _each(function: Any, numbers: Array) -> Array:
    return numpy.fromiter(map(function, numbers.flat), object).reshape(numbers.shape)


def _matrix(numbers: Array) -> arb_mat:
    return arb_mat(numbers.tolist())


def _array(matrix: arb_mat) -> Array:
    return numpy.fromiter(matrix.entries(), object).reshape(matrix.nrows(), matrix.ncols())
