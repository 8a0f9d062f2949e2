"""The oracle `label`: 1 if the output is positive, else 0, decided exactly."""

from flint import fmpq

from symattn.models.base import Model
from symattn.numbers.arithmetic import EXACT
from symattn.numbers.rationals import ONE, ZERO
from symattn.numbers.tokens import Tokens
from symattn.oracles.counting import CountingOracle, OracleOptions
from symattn.oracles.protocol import Answers

LABELS = Answers("label", "label")


def make(target: Model, spec: str, options: OracleOptions) -> CountingOracle:
    forward = target.forward(EXACT)

    def label(X: Tokens) -> fmpq:
        return ONE if forward(X).sign() > 0 else ZERO

    return CountingOracle(label, target.dim, LABELS, target)
