"""The oracles `float64`, `float32`, `float16` and `bfloat16`, which compute in that type."""

from collections.abc import Sequence
from math import isfinite

import numpy
from flint import fmpq

from symattn.models.base import Model
from symattn.models.layer import Layer
from symattn.numbers.arrays import Array
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.floats import Floats
from symattn.numbers.tokens import Tokens
from symattn.oracles.counting import CountingOracle, OracleOptions
from symattn.oracles.protocol import Answers, Unanswered
from symattn.oracles.sources import Source, describe_query


def float_answers(name: str) -> Answers:
    kind = FLOAT_TYPES[name]
    return Answers(name, "float", bits=kind.bits, token_type=kind)


def make(target: Model, spec: str, options: OracleOptions) -> CountingOracle:
    if layer := target.as_layer():
        return CountingOracle(_LayerSource(layer, spec), target.dim, float_answers(spec), target)
    forward = target.forward(Floats(FLOAT_TYPES[spec]))

    def answer(X: Tokens) -> fmpq:
        with numpy.errstate(all="ignore"):
            output = float(forward(X))
        if not isfinite(output):
            raise _overflow(X, target.dim, spec)
        return fmpq(*output.as_integer_ratio())

    return CountingOracle(answer, target.dim, float_answers(spec), target)


class _LayerSource(Source):
    batch = 32

    def __init__(self, layer: Layer, name: str) -> None:
        super().__init__(self._answer_tokens, layer.dim, float_answers(name), layer.outputs)
        self._run, self._floats = layer.in_floats(name), Floats(FLOAT_TYPES[name])

    def _answer_tokens(self, X: Tokens) -> tuple[fmpq, ...]:
        [row] = self.answer_arrays([self._floats.rows(X, self.dim).astype("float64")]).tolist()
        return tuple(fmpq(*output.as_integer_ratio()) for output in row)

    def answer_arrays(self, queries: Sequence[Array]) -> Array:
        rows = self._run(numpy.stack(queries)).astype("float64")
        for X, row in zip(queries, rows, strict=True):
            if not numpy.isfinite(row).all():
                raise _overflow(numpy.nan_to_num(X), self.dim, self.answers.name)
        return rows


def _overflow(X: Tokens | Array, dim: int, name: str) -> Unanswered:
    return Unanswered(
        f"{describe_query(X, dim)} overflows {name}: a parameter, a score or the output is beyond "
        "its range; use a wider type"
    )
