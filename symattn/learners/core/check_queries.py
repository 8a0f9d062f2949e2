"""Fresh check queries, which end every learner and catch broken promises.

They are dense and have length 3 or 4, because shorter ones cannot tell {(W, v), (-W, v)} from one
head. With inexact answers a single scale would be blind: large scores saturate the softmax and
small ones leave it flat. So the scales run from the promised norm bound to the smallest entry
that the promises allow. A label says little about a random input, so labels are checked on both
sides of the model's decision boundary.
"""

from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any

from flint import fmpq

from symattn.learners.core.promises import Promises
from symattn.learners.core.result import Contradicted, Result
from symattn.models.base import Model
from symattn.models.biased import Biased
from symattn.models.multi_head import heads_of
from symattn.models.transformer import Transformer
from symattn.numbers.arithmetic import EXACT
from symattn.numbers.exact import Exact
from symattn.numbers.matrices import dot, norm_exponent
from symattn.numbers.rationals import (
    ONE,
    ZERO,
    brief,
    ceil_log2,
    power_of_two,
    sqrt_above,
    to_fraction,
)
from symattn.numbers.tokens import Token, Tokens
from symattn.oracles.protocol import Answer, Oracle

Slack = Callable[[Tokens], fmpq]

_ENTRY_BITS = 32
_MOST_SCALES = 16
_BITS_BETWEEN_SCALES = 6
_BOUNDARY_BITS = 40


def conclude(
    oracle: Oracle,
    promises: Promises,
    model: Model,
    W_error: fmpq = ZERO,
    v_error: fmpq = ZERO,
    notes: tuple[str, ...] = (),
) -> Result:
    """`exact` if both error bounds are zero and else `bounded`, once the check queries agree."""
    inexact = bool(W_error or v_error)
    slack = heads_slack(model, W_error, v_error) if inexact else None
    confirm(oracle, promises, model, slack)
    bounds = to_fraction(W_error), to_fraction(v_error)
    from_labels = oracle.answers.kind == "label"
    return Result("bounded" if inexact else "exact", model, *bounds, from_labels, notes=notes)


def confirm(
    oracle: Oracle,
    promises: Promises,
    model: Model,
    slack: Slack | None = None,
    exponent: int | None = None,
) -> None:
    """Raise `Contradicted` if the model misses by more than the oracle and `slack` allow.

    The model's W have norms of about 2^-exponent. That is worked out for heads and transformers.
    """
    scales = _scales(oracle, promises, _own_exponent(model) if exponent is None else exponent)
    sequences = _dense_sequences(oracle.dim, promises.seed, scales)
    if oracle.answers.kind == "label":
        ends = _dense_sequences(oracle.dim, -1 - promises.seed, scales)
        sequences = _boundary_sequences(model, zip(sequences, ends, strict=True), slack)
    ask_checks(oracle, model, sequences, slack)


def ask_checks(
    oracle: Oracle, model: Model, sequences: Iterable[Tokens], slack: Slack | None
) -> list[Exact]:
    """Make these check queries, and return by how much the model misses each output."""
    predict, gaps = model.forward(EXACT), []
    for number, X in enumerate(sequences, start=1):
        pair: Any = oracle.check(X), predict(X)
        allowed = slack(X) if slack else ZERO
        for answer, predicted in zip(*pair, strict=True) if model.outputs else [pair]:
            gaps.append(predicted - answer)
            if oracle.answers.kind == "label":
                if not (predicted + allowed > 0 if answer else predicted - allowed <= 0):
                    evidence = f"the label is {answer}, not that of {shown(predicted)}"
                    raise contradiction(number, len(X), evidence)
            elif not _within(gaps[-1], limit := allowed + oracle.answers.radius(answer)):
                raise contradiction(number, len(X), _disagreement(answer, gaps[-1], limit))
    return gaps


def contradiction(number: int, length: int, evidence: str) -> Contradicted:
    return Contradicted(
        f"check query {number} (dense, length {length}) contradicts the recovered model: {evidence}"
    )


def _within(gap: Exact, allowed: fmpq) -> bool:
    if not allowed:
        return not gap
    # One ball nearly always tells, where an exact comparison climbs through every precision.
    size = abs(gap.ball(max(0, -ceil_log2(allowed)) + 16))
    return size < allowed or (not size > allowed and abs(gap) <= allowed)


def shown(value: Answer) -> str:
    ball = Exact.of(value).ball(4096)
    return ball.str(6, radius=False) if ball > 0 or ball < 0 or not value else "less than 1e-1000"


def _disagreement(answer: Answer, gap: Exact, allowed: fmpq) -> str:
    limit = f", where at most {brief(allowed)} is allowed" if allowed else ""
    return f"the answer is {shown(answer)}, and the model is off by {shown(abs(gap))}{limit}"


def _dense_sequences(dim: int, seed: int, scales: list[int]) -> Iterator[list[Token]]:
    """Random sequences whose query token is shrunk or stretched by each scale in turn."""
    random = Random(f"check queries {seed}")

    def token(exponent: int) -> Token:
        step, half = power_of_two(exponent - _ENTRY_BITS), 1 << (_ENTRY_BITS - 1)
        odd_numbers = (2 * random.randrange(-half, half) + 1 for _ in range(dim))
        return Token.dense(step * entry for entry in odd_numbers)

    for position, exponent in enumerate(scales):
        # Stretching all tokens alike keeps the query's own score from swamping the others.
        shared = max(exponent, 0) // 2
        yield [*(token(shared) for _ in range(2 + position % 2)), token(exponent - shared)]


def _boundary_sequences(
    model: Model, pairs: Iterable[tuple[list[Token], list[Token]]], slack: Slack | None
) -> Iterator[list[Token]]:
    """Pairs of sequences with opposite labels, as close together as the model is sure of them."""
    predict = model.forward(EXACT)

    def between(X: Tokens, Y: Tokens, share: fmpq) -> list[Token]:
        return [x * (1 - share) + y * share for x, y in zip(X, Y, strict=True)]

    def approach(X: Tokens, Y: Tokens, room: fmpq) -> list[Token]:
        sign, sure, unsure = predict(X).sign(), ZERO, ONE
        for _ in range(min(_BOUNDARY_BITS, 8 - ceil_log2(room)) if room else _BOUNDARY_BITS):
            share = (sure + unsure) / 2
            if predict(between(X, Y, share)) * sign > room:
                sure = share
            else:
                unsure = share
        return between(X, Y, sure)

    for X, Y in pairs:
        sign = predict(X).sign()
        # Negating a sequence negates the output of every sum of heads.
        if not sign:
            yield from (X, [-x for x in X])
            continue
        if predict(Y).sign() == sign:
            Y = [-y for y in Y]
        room = 2 * max(slack(X), slack(Y)) if slack else ZERO
        yield from (approach(X, Y, room), approach(Y, X, room))


def _own_exponent(model: Model) -> int:
    scored = (model,) if isinstance(model, Transformer) else heads_of(model)
    return -max((norm_exponent(part.score_matrix) for part in scored), default=0)


def _scales(oracle: Oracle, promises: Promises, own: int) -> list[int]:
    """Exponents k such that a W of norm about 2^-k would give scores of about 1."""
    if oracle.answers.kind == "exact":
        # Exact answers show any difference at any scale.
        return [own] * 4
    low = min(own, -ceil_log2(promises.norm_bound) if promises.norm_bound else own)
    high = max((promises.max_denominator or 1).bit_length(), _BITS_BETWEEN_SCALES)
    count = min(_MOST_SCALES, (high - low) // _BITS_BETWEEN_SCALES + 1)
    return [own, own, *(low + (high - low) * step // count for step in range(count + 1))]


def heads_slack(model: Model, W_error: fmpq, v_error: fmpq) -> Slack:
    """How far the output of a sum of heads can move when each W and v moves by these bounds.

    Scores that move by at most t move the weights by at most 2t in all, and never by more than 2.
    """
    if isinstance(model, Biased):
        padded, ending_in_one = heads_slack(model.padded, W_error, v_error), model.ending_in_one
        return lambda X: padded(ending_in_one(X))

    def slack(X: Tokens) -> fmpq:
        rows = [token.row(model.dim) for token in X]
        lengths = [sqrt_above(dot(row, row)) for row in rows]
        moved = 2 * min(fmpq(1), max(lengths) * lengths[-1] * W_error)
        total = ZERO
        for head in heads_of(model):
            largest_value = max(abs(dot(row, head.value_vector)) for row in rows)
            total += max(lengths) * v_error + moved * largest_value
        return total

    return slack
