"""The oracles `float64`, `float32`, `float16` and `bfloat16`, which compute in that type."""

from math import isfinite

import numpy
from flint import fmpq

from symattn.errors import InputError
from symattn.models.base import Model
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.floats import Floats
from symattn.numbers.tokens import Tokens
from symattn.oracles.counting import CountingOracle, OracleOptions, describe_query
from symattn.oracles.protocol import Answers


def float_answers(name: str) -> Answers:
    kind = FLOAT_TYPES[name]
    return Answers(name, "float", bits=kind.bits, token_type=kind)


def make(target: Model, spec: str, options: OracleOptions) -> CountingOracle:
    forward = target.forward(Floats(FLOAT_TYPES[spec]))

    def answer(X: Tokens) -> fmpq:
        with numpy.errstate(all="ignore"):
            output = float(forward(X))
        if not isfinite(output):
            raise InputError(
                f"{describe_query(X, target.dim)} overflows {spec}: a parameter, a score or the "
                "output is beyond its range; use a wider type"
            )
        return fmpq(*output.as_integer_ratio())

    return CountingOracle(answer, target.dim, float_answers(spec), target)
