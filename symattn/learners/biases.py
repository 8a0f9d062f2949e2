"""Heads with biases: the score is x_i.(W x_N + q), and c is added to the output.

Such a head is a plain one of dimension d + 1, whose tokens end in 1: q is the last column of its W
and c the last entry of its v.
"""

from collections.abc import Sequence
from random import Random

from flint import fmpq

from symattn.learners.checking import Slack, heads_slack
from symattn.learners.result import Failed
from symattn.learners.scaling import ZERO_TOKEN
from symattn.models.attention import Attention
from symattn.models.base import ForwardPass, Model
from symattn.models.multi_head import MultiHead, heads_of
from symattn.numbers.arithmetic import ForwardArithmetic
from symattn.numbers.exact import Exact
from symattn.numbers.matrices import Vector
from symattn.numbers.rationals import ZERO, power_of_two
from symattn.numbers.tokens import Token, Tokens
from symattn.oracles.protocol import Answer, Oracle

NOTE = "the model has one more coordinate, which tokens set to 1: W ends in the column q, v in c"


class Biased(Attention):
    """The head as the oracle's d-dimensional tokens meet it. Rows are those of W, then q_i."""

    def __init__(self, rows: Sequence[Vector], v: Vector, constant: fmpq) -> None:
        super().__init__([row[:-1] for row in rows], v)
        self.padded = Attention([*rows, (ZERO,) * (len(rows) + 1)], (*v, constant))

    def forward(self, K: ForwardArithmetic) -> ForwardPass:
        run = self.padded.forward(K)
        return lambda X: run(self._ending_in_one(X))

    def _ending_in_one(self, X: Tokens) -> Tokens:
        return [token + Token.unit(self.dim) for token in X]


def slack_of(head: Attention, W_error: fmpq, v_error: fmpq) -> Slack:
    """`heads_slack` for a head with or without biases."""
    if not isinstance(head, Biased):
        return heads_slack(head, W_error, v_error)
    slack = heads_slack(head.padded, W_error, v_error)
    return lambda X: slack(head._ending_in_one(X))


def with_zero_biases(target: Model) -> Model:
    """What --affine should return for a sum of heads."""
    heads = [
        Attention(
            [(*row, ZERO) for row in (*head.score_matrix, (ZERO,) * head.dim)],
            (*head.value_vector, ZERO),
        )
        for head in heads_of(target)
    ]
    return MultiHead(heads) if heads else target


def refuse_biases(oracle: Oracle, seed: int) -> None:
    """Raise `Failed` unless f([0]) = 0 and f([x; 0]) = f([x])/2, as in every kind of model."""
    advice = "add --affine (affine=True in Python) to recover the biases too"
    at_zero = oracle.check([ZERO_TOKEN])
    if abs(Exact.of(at_zero)) > _radius(oracle, at_zero):
        raise Failed(
            f"the answer to one zero token is {_shown(at_zero)}, not 0, so the box adds a "
            f"constant to its output; {advice}"
        )
    random = Random(f"biases {seed}")
    pairs = []
    for first in random.sample(range(65, 128, 2), 3):
        tops = [first, *(random.randrange(-127, 128, 2) for _ in range(oracle.dim - 1))]
        x = Token.dense(fmpq(top, 128) for top in tops)
        pairs.append((oracle.check([x]), oracle.check([x, ZERO_TOKEN])))
    rounding = ZERO
    if oracle.answers.kind == "float":
        share = min(fmpq(1, 4), oracle.dim * power_of_two(6 - (oracle.answers.bits or 0)))
        rounding = share * max(abs(alone) for alone, _ in pairs if isinstance(alone, fmpq))
        if kind := oracle.answers.token_type:
            rounding += oracle.dim * 4 * kind.least
    for alone, paired in pairs:
        allowed = rounding + _radius(oracle, alone) + 2 * _radius(oracle, paired)
        if abs(Exact.of(alone) - 2 * Exact.of(paired)) > allowed:
            raise Failed(
                f"a zero query token should weigh tokens equally, but f([x]) is {_shown(alone)} "
                f"and f([x; 0]) is {_shown(paired)}, so the scores seem to have a bias; {advice}"
            )


def _radius(oracle: Oracle, answer: Answer) -> fmpq:
    error = oracle.answers.error
    return error.radius(answer) if error and isinstance(answer, fmpq) else ZERO


def _shown(answer: Answer) -> str:
    return Exact.of(answer).ball(4096).str(6, radius=False)
