"""One attention layer followed by a ReLU network."""

from functools import cached_property
from typing import Any

from symattn.errors import InputError
from symattn.models.attention import Attention
from symattn.models.base import ForwardPass, Model, as_sympy
from symattn.models.network import Network
from symattn.numbers.arithmetic import ForwardArithmetic, Number
from symattn.numbers.matrices import dot, to_matrix, to_square_matrix, to_vector, transpose
from symattn.numbers.notation import latex_matrix
from symattn.numbers.rationals import ZERO
from symattn.numbers.tokens import Tokens


class Transformer(Model):
    """T(X) = w_o . relu(A^T z), where z = sum_i softmax_i(x_i^T W x_N) x_i and A is d x m."""

    kind = "transformer"

    def __init__(self, W: Any, A: Any, w_o: Any) -> None:
        self.score_matrix = to_square_matrix(W, "W")
        self.hidden_matrix = to_matrix(A, "A")
        self.output_vector = to_vector(w_o, "w_o")
        self.dim, self.hidden = len(self.score_matrix), len(self.hidden_matrix[0])
        shape = f"{len(self.hidden_matrix)} x {self.hidden}"
        if len(self.hidden_matrix) != self.dim:
            raise InputError(f"A: it is {shape}, but needs a row for each of W's {self.dim}")
        if len(self.output_vector) != self.hidden:
            raise InputError(f"w_o: it has length {len(self.output_vector)}, but A is {shape}")

    @cached_property
    def W(self) -> Any:
        return as_sympy(self.score_matrix)

    @cached_property
    def A(self) -> Any:
        return as_sympy(self.hidden_matrix)

    @cached_property
    def w_o(self) -> Any:
        return as_sympy(zip(self.output_vector))

    @cached_property
    def network(self) -> Network:
        """The function on one token, from relu(t) = (t + |t|)/2."""
        halves = [weight / 2 for weight in self.output_vector]
        linear = tuple(dot(row, halves) for row in self.hidden_matrix)
        kinks = zip(transpose(self.hidden_matrix), halves, strict=True)
        return Network((ZERO,) * self.dim, {}).plus(linear, kinks)

    def as_heads(self) -> tuple[Attention, ...] | None:
        """It is a head only if no kink is left."""
        return None if self.network.kinks else (Attention(self.score_matrix, self.network.linear),)

    def as_transformer(self) -> "Transformer":
        return self

    def forward(self, K: ForwardArithmetic) -> ForwardPass:
        score = K.bilinear(self.score_matrix)
        units = [K.linear(column) for column in transpose(self.hidden_matrix)]

        def run(X: Tokens) -> Number:
            scores = [score(token, X[-1]) for token in X]
            output = K.number(ZERO)
            for unit, weight in zip(units, self.output_vector, strict=True):
                # A unit is linear, so its value at z is the average of its values at the tokens.
                activation = K.relu(K.average(list(zip(scores, map(unit, X), strict=True))))
                output = output + activation * K.number(weight)
            return output

        return run

    def parameters(self) -> dict[str, Any]:
        return {"W": self.score_matrix, "A": self.hidden_matrix, "w_o": self.output_vector}

    def _latex(self) -> str:
        return (
            rf"W = {latex_matrix(self.score_matrix)},\quad A = {latex_matrix(self.hidden_matrix)},"
            rf"\quad w_o = {latex_matrix(transpose([self.output_vector]))}"
        )
