"""The oracle `exact`."""

from collections.abc import Sequence

from symattn.models.base import Model
from symattn.numbers.arithmetic import Scored, _ExactField
from symattn.numbers.exact import Exact
from symattn.numbers.rationals import ONE, ZERO
from symattn.numbers.sums import UNIT
from symattn.oracles.counting import CountingOracle, OracleOptions
from symattn.oracles.protocol import Answers

EXACT_ANSWERS = Answers("exact", "exact")


class _ForProbes(_ExactField):
    """The same field, with a shortcut for the two tokens that nearly every probe has."""

    def average(self, tokens: Sequence[Scored]) -> Exact:
        if len(tokens) == 2:
            (s, y), (t, z) = tokens
            if y and z and (gap := t - s):
                if gap > ZERO:
                    gap, y, z = -gap, z, y
                return Exact(((((ZERO, y), (gap, z)), (UNIT[0], (gap, ONE))),))
        return super().average(tokens)


def make(target: Model, spec: str, options: OracleOptions) -> CountingOracle:
    return CountingOracle(target.forward(_ForProbes()), target.dim, EXACT_ANSWERS, target)
