"""Heads with biases: the score is x_i.(W x_N + q), and c is added to the output.

Such a head is a plain one of dimension d + 1, whose tokens end in 1: q is the last column of its W
and c the last entry of its v.
"""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from symattn.models.attention import Attention
from symattn.models.base import ForwardPass, Model
from symattn.models.multi_head import MultiHead
from symattn.numbers.arithmetic import ForwardArithmetic
from symattn.numbers.matrices import Vector
from symattn.numbers.rationals import ZERO
from symattn.numbers.tokens import Token, Tokens


class Biased(Attention):
    """The head as the oracle's d-dimensional tokens meet it. Rows are those of W, then q_i."""

    def __init__(self, rows: Sequence[Vector], v: Vector, constant: fmpq) -> None:
        super().__init__([row[:-1] for row in rows], v)
        self.padded = Attention([*rows, (ZERO,) * (len(rows) + 1)], (*v, constant))

    def forward(self, K: ForwardArithmetic) -> ForwardPass:
        run = self.padded.forward(K)
        return lambda X: run(self.ending_in_one(X))

    def parameters(self) -> dict[str, Any]:
        W, v = self.padded.score_matrix, self.padded.value_vector
        return {**super().parameters(), "q": tuple(row[-1] for row in W[:-1]), "c": v[-1]}

    def ending_in_one(self, X: Tokens) -> Tokens:
        return [token + Token.unit(self.dim) for token in X]


def with_zero_biases(target: Model) -> Model:
    """What --affine should return for a sum of heads."""
    heads = [
        Biased([(*row, ZERO) for row in head.score_matrix], head.value_vector, ZERO).padded
        for head in target.as_heads() or ()
    ]
    return MultiHead(heads) if heads else target
