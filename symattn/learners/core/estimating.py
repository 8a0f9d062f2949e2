"""The end of a run on floats, which promise nothing: check queries, and the status `estimate`."""

from random import Random

from flint import fmpq

from symattn.learners.core.check_queries import heads_slack
from symattn.learners.core.result import Failed, Result
from symattn.models.attention import Attention
from symattn.numbers.arithmetic import EXACT
from symattn.numbers.balls import midpoint
from symattn.numbers.float_types import FloatType
from symattn.numbers.matrices import dot, squared_norm
from symattn.numbers.rationals import ONE, ZERO, ceil_log2, power_of_two, scientific
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Oracle

_CHECKS = 4


def estimate(
    oracle: Oracle, kind: FloatType, seed: int, head: Attention, W_noise: fmpq, v_noise: fmpq
) -> Result:
    """The noises are the errors that one rounding of each answer would leave in W and v.

    A forward pass rounds many times, so only a gap far beyond them rejects the head.
    """
    leeway = power_of_two(kind.bits // 6 + 1)
    slack = heads_slack(head, leeway * W_noise, leeway * v_noise)
    predict, sizes = head.forward(EXACT), [abs(entry) for entry in head.value_vector]
    step = power_of_two(_token_exponent(head, kind) - 7)
    random, worst = Random(f"check queries {seed}"), ZERO
    for number in range(1, _CHECKS + 1):
        rows = [
            [step * random.randrange(-127, 128, 2) for _ in range(oracle.dim)]
            for _ in range(3 + number % 2)
        ]
        X = [Token.dense(row) for row in rows]
        answer = oracle.check(X)
        gap = abs(midpoint((predict(X) - answer).ball(1200)))
        size = max(dot(map(abs, row), sizes) for row in rows)
        rounding = size * power_of_two(-kind.bits) + oracle.dim * kind.least
        if gap > slack(X) + leeway * rounding:
            raise Failed(
                f"check query {number} (dense, length {len(X)}) is off by {scientific(gap)}, where "
                f"rounding in {kind.name} explains about {scientific(slack(X) / leeway + rounding)}"
                ". So the answers do not come from one head, or come from a coarser type"
            )
        worst = max(worst, gap / size if size else ZERO)
    agreement = f"to {scientific(worst)} of the tokens' values" if worst else "exactly"
    notes = [f"the model fits the check queries {agreement}"]
    if W_noise:
        notes.append(f"as a guide, one rounding of each answer moves W by {scientific(W_noise)}")
    reason = f"{kind.name} answers come with no bound on their error"
    return Result("estimate", head, reason=reason, notes=tuple(notes))


def _token_exponent(head: Attention, kind: FloatType) -> int:
    """Entries of about 2^this give scores of about 1, as far as the type has the range."""
    squared = squared_norm(head.score_matrix)
    wanted = 1 - ceil_log2(squared) // 4 if squared else 0
    room = kind.top - 3 - ceil_log2(sum(map(abs, head.value_vector), ONE))
    return max(8 - kind.top, min(wanted, room, kind.top // 4))
