"""The end of a run on floats, which promise nothing: check queries, and the status `estimate`."""

from random import Random

from flint import fmpq

from symattn.learners.core.check_queries import compare, heads_slack
from symattn.learners.core.result import Contradicted, Failed, Result
from symattn.models.attention import Attention
from symattn.numbers.balls import midpoint
from symattn.numbers.float_types import FloatType
from symattn.numbers.matrices import dot, squared_norm
from symattn.numbers.rationals import ONE, ZERO, ceil_log2, power_of_two, scientific
from symattn.numbers.tokens import Token, Tokens
from symattn.oracles.protocol import Oracle

_CHECKS = 4


def estimate(
    oracle: Oracle, kind: FloatType, seed: int, head: Attention, W_noise: fmpq, v_noise: fmpq
) -> Result:
    """The noises are the errors that one rounding of each answer would leave in W and v.

    A forward pass rounds many times, so only a gap far beyond them rejects the head.
    """
    leeway = power_of_two(kind.bits // 6 + 1)
    drift = heads_slack(head, leeway * W_noise, leeway * v_noise)
    step = power_of_two(_token_exponent(head, kind) - 7)
    random, sizes = Random(f"check queries {seed}"), list(map(abs, head.value_vector))

    def token() -> Token:
        return Token.dense(step * random.randrange(-127, 128, 2) for _ in range(oracle.dim))

    def size(X: Tokens) -> fmpq:
        return max(dot(map(abs, x.row(oracle.dim)), sizes) for x in X)

    def slack(X: Tokens) -> fmpq:
        return drift(X) + leeway * (size(X) * power_of_two(-kind.bits) + oracle.dim * kind.least)

    sequences = [[token() for _ in range(3 + number % 2)] for number in range(1, _CHECKS + 1)]
    try:
        gaps = compare(oracle, head, sequences, slack)
    except Contradicted as failure:
        raise Failed(
            f"{failure}. So the answers do not come from one head, or come from a coarser type "
            f"than {kind.name}"
        ) from None
    pairs = zip(gaps, map(size, sequences), strict=True)
    worst = max((abs(midpoint(gap.ball(1200))) / x for gap, x in pairs if x), default=ZERO)
    agreement = f"to {scientific(worst)} of the tokens' values" if worst else "exactly"
    notes = [f"the model fits the check queries {agreement}"]
    if W_noise:
        notes.append(f"as a guide, one rounding of each answer moves W by {scientific(W_noise)}")
    return Result("estimate", head, reason=no_bound(oracle), notes=tuple(notes))


def no_bound(oracle: Oracle) -> str:
    return f"{oracle.answers.name} answers come with no bound on their error"


def _token_exponent(head: Attention, kind: FloatType) -> int:
    """Entries of about 2^this give scores of about 1, as far as the type has the range."""
    squared = squared_norm(head.score_matrix)
    wanted = 1 - ceil_log2(squared) // 4 if squared else 0
    room = kind.top - 3 - ceil_log2(sum(map(abs, head.value_vector), ONE))
    return max(8 - kind.top, min(wanted, room, kind.top // 4))
