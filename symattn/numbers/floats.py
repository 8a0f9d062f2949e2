"""Forward passes in a float type. Parameters, tokens and every operation are rounded to it."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy
from flint import fmpq

from symattn.numbers.arithmetic import Number, Scored
from symattn.numbers.array_arithmetic import FloatArrays
from symattn.numbers.float_types import FloatType
from symattn.numbers.forms import Factored
from symattn.numbers.matrices import Matrix, Vector
from symattn.numbers.tokens import Token


class Floats:
    """Run it inside `numpy.errstate(all="ignore")`: overflow shows in the result."""

    def __init__(self, kind: FloatType) -> None:
        self._kind = kind
        self._scalar = kind.scalar()
        self._nonzero = lru_cache(maxsize=8)(self._split)

    def number(self, rational: fmpq) -> Number:
        return self._scalar(self._kind.nearest(rational))

    def array(self, entries: Iterable[fmpq]) -> Any:
        return numpy.array([self._kind.nearest(entry) for entry in entries], self._scalar)

    def rows(self, X: Sequence[Token], dim: int) -> Any:
        """The tokens as the rows of a new array."""
        rows = numpy.zeros((len(X), dim), self._scalar)
        for row, token in zip(rows, X, strict=True):
            places, entries = self._nonzero(token)
            row[places] = entries
        return rows

    def linear(self, v: Vector) -> Callable[[Token], Number]:
        vector = self.array(v)

        def at(token: Token) -> Number:
            places, entries = self._nonzero(token)
            return _total(vector[places] * entries)

        return at

    def bilinear(
        self, W: Matrix, factors: Factored | None = None
    ) -> Callable[[Token, Token], Number]:
        matrix = numpy.stack([self.array(row) for row in W])

        def at(token: Token, query: Token) -> Number:
            (rows, x), (columns, q) = self._nonzero(token), self._nonzero(query)
            return _total(x * _total(matrix[rows[:, None], columns] * q))

        return at

    def average(self, tokens: Sequence[Scored]) -> Number:
        scores, values = zip(*tokens, strict=True)
        logits = numpy.array(scores, self._scalar)
        weights = numpy.exp(logits - logits.max())
        return _total(weights / _total(weights) * numpy.array(values, self._scalar))

    def relu(self, x: Number) -> Number:
        return numpy.maximum(x, self._scalar(0))

    def arrays(self) -> FloatArrays:
        return FloatArrays(self._kind)

    def _split(self, token: Token) -> tuple[Any, Any]:
        entries = token.entries() or {0: fmpq(0)}
        return numpy.array(list(entries)), self.array(entries.values())


def _total(terms: Any) -> Any:
    """Sums along the last axis. NumPy's `sum` and `@` would add short floats in a wider type."""
    return numpy.add.accumulate(terms, axis=-1)[..., -1][()]
