"""The oracle `exact`."""

from symattn.models.base import Model
from symattn.numbers.arithmetic import EXACT
from symattn.oracles.counting import CountingOracle, OracleOptions
from symattn.oracles.protocol import Answers

EXACT_ANSWERS = Answers("exact", "exact")


def make(target: Model, spec: str, options: OracleOptions) -> CountingOracle:
    return CountingOracle(target.forward(EXACT), target.dim, EXACT_ANSWERS, target)
