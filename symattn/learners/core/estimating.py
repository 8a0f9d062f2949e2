"""The end of a run on floats, which promise nothing: check queries, and the status `estimate`."""

from collections.abc import Sequence
from random import Random

from flint import fmpq

from symattn.learners.core.check_queries import Slack, ask_checks, heads_slack
from symattn.learners.core.result import Contradicted, Failed, Result
from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.multi_head import heads_of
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
    leeway = _leeway(kind)
    drift = heads_slack(head, leeway * W_noise, leeway * v_noise)
    step = power_of_two(_token_exponent(head, kind) - 7)
    random = Random(f"check queries {seed}")

    def token() -> Token:
        return Token.dense(step * random.randrange(-127, 128, 2) for _ in range(oracle.dim))

    sequences = [[token() for _ in range(3 + number % 2)] for number in range(1, _CHECKS + 1)]
    try:
        notes = [check_fit(oracle, kind, head, sequences, drift)]
    except Contradicted as failure:
        raise Failed(
            f"{failure}. So the answers do not come from one head, or come from a coarser type "
            f"than {kind.name}"
        ) from None
    if W_noise:
        notes.append(f"as a guide, one rounding of each answer moves W by {scientific(W_noise)}")
    return Result("estimate", head, reason=no_bound(oracle), notes=tuple(notes))


def check_fit(
    oracle: Oracle, kind: FloatType, model: Model, sequences: Sequence[Tokens], drift: Slack
) -> str:
    """A note on how well a sum of heads fits. It may miss by `drift`, and by the box's rounding."""
    weights = [list(map(abs, head.value_vector)) for head in heads_of(model)]

    def size(X: Tokens) -> fmpq:
        rows = (list(map(abs, x.row(oracle.dim))) for x in X)
        return max(sum((dot(row, v) for v in weights), ZERO) for row in rows)

    def slack(X: Tokens) -> fmpq:
        rounding = size(X) * power_of_two(-kind.bits) + oracle.dim * kind.least
        return drift(X) + _leeway(kind) * rounding

    pairs = zip(ask_checks(oracle, model, sequences, slack), map(size, sequences), strict=True)
    worst = max((abs(midpoint(gap.ball(1200))) / x for gap, x in pairs if x), default=ZERO)
    return fit_note(worst)


def fit_note(share: fmpq) -> str:
    agreement = f"to {scientific(share)} of the tokens' values" if share else "exactly"
    return f"the model fits the check queries {agreement}"


def no_bound(oracle: Oracle) -> str:
    return f"{oracle.answers.name} answers come with no bound on their error"


def _leeway(kind: FloatType) -> fmpq:
    return power_of_two(kind.bits // 6 + 1)


def _token_exponent(head: Attention, kind: FloatType) -> int:
    """Entries of about 2^this give scores of about 1, as far as the type has the range."""
    squared = squared_norm(head.score_matrix)
    wanted = 1 - ceil_log2(squared) // 4 if squared else 0
    room = kind.top - 3 - ceil_log2(sum(map(abs, head.value_vector), ONE))
    return max(8 - kind.top, min(wanted, room, kind.top // 4))
