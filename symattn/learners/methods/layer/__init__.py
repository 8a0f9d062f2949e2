"""The learner `layer`: every head of a layer with vector outputs, in about 6d queries."""

from symattn.learners.core.method import Method
from symattn.learners.core.promises import Promises
from symattn.learners.core.result import Result
from symattn.oracles.protocol import Oracle


def learn(oracle: Oracle, promises: Promises, rotary: bool = False) -> Result:
    # NumPy loads only when the method runs.
    from symattn.learners.methods.layer.recovery import recover

    return recover(oracle, promises, bool(rotary))


METHOD = Method(
    learn,
    answers=("exact", "bounded", "float"),
    needs=("heads", "rank"),
    needs_if_inexact=("max_denominator",),
    welcomes=("max_denominator",),
    options=("rotary",),
    kind="layer",
    usual_oracle="float64",
)
