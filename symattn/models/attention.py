"""One softmax attention head, merged or factored."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from flint import fmpq

from symattn.errors import InputError
from symattn.models.base import ForwardPass, Model, as_sympy
from symattn.numbers.arithmetic import ForwardArithmetic, Number, Scored
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.matrices import (
    Matrix,
    Vector,
    dot,
    from_flint,
    require_room,
    to_flint,
    to_matrix,
    to_square_matrix,
    to_vector,
    transpose,
)
from symattn.numbers.notation import latex_matrix
from symattn.numbers.tokens import Token, Tokens


class Factors(NamedTuple):
    K: Matrix
    Q: Matrix
    V: Matrix
    w_o: Vector


class Attention(Model):
    """f(X) = sum_i softmax_i(x_i^T W x_N) (x_i.v).

    Give W and v, or K, Q, V and w_o, which stand for W = K^T Q and v = V^T w_o. `==` compares W
    and v, however they were given.
    """

    kind = "attention"

    def __init__(
        self,
        W: Any = None,
        v: Any = None,
        *,
        K: Any = None,
        Q: Any = None,
        V: Any = None,
        w_o: Any = None,
    ) -> None:
        arguments = {"W": W, "v": v, "K": K, "Q": Q, "V": V, "w_o": w_o}
        given = [name for name, value in arguments.items() if value is not None]
        self.factors: Factors | None = None
        if given == ["W", "v"]:
            self.score_matrix, self.value_vector = to_square_matrix(W, "W"), to_vector(v, "v")
        elif given == ["K", "Q", "V", "w_o"]:
            self.factors = Factors(
                to_matrix(K, "K"), to_matrix(Q, "Q"), to_matrix(V, "V"), to_vector(w_o, "w_o")
            )
            self.score_matrix, self.value_vector = _merge(self.factors)
        else:
            raise InputError(
                f"a head needs W and v, or K, Q, V and w_o; found {', '.join(given) or 'none'}"
                + ("; note that v and V differ" if given == ["W", "V"] else "")
            )
        self.dim = len(self.score_matrix)
        if len(self.value_vector) != self.dim:
            raise InputError(
                f"v: it has length {len(self.value_vector)}, but W is {self.dim} x {self.dim}"
            )

    @cached_property
    def W(self) -> Any:
        return as_sympy(self.score_matrix)

    @cached_property
    def v(self) -> Any:
        return as_sympy(zip(self.value_vector))

    def forward(self, K: ForwardArithmetic) -> ForwardPass:
        score = K.bilinear(self.score_matrix, self.factors and self.factors[:2])
        value, average = K.linear(self.value_vector), K.average

        def own(query: Token) -> Scored:
            return score(query, query), value(query)

        # Learners use a few query tokens again and again. Dense ones are too large to keep.
        remembered = lru_cache(maxsize=MAX_DIM)(own)

        def run(X: Tokens) -> Number:
            query, previous = X[-1], None
            tokens = []
            for token in X[:-1]:
                if token is not previous:
                    previous, scored = token, (score(token, query), value(token))
                tokens.append(scored)
            tokens.append(own(query) if query.blocks else remembered(query))
            return average(tokens)

        return run

    def parameters(self) -> dict[str, Any]:
        return {"W": self.score_matrix, "v": self.value_vector}

    def stored(self) -> dict[str, Any]:
        return self.factors._asdict() if self.factors else self.parameters()

    def as_heads(self) -> "tuple[Attention, ...] | None":
        return (self,)

    def _latex(self) -> str:
        column = transpose([self.value_vector])
        return rf"W = {latex_matrix(self.score_matrix)},\quad v = {latex_matrix(column)}"


def _merge(factors: Factors) -> tuple[Matrix, Vector]:
    K, Q, V, w_o = factors
    rank, dim = len(K), len(K[0])
    if not dim:
        raise InputError("K: its rows are empty")
    if (len(Q), len(Q[0])) != (rank, dim):
        raise InputError(f"Q: it is {len(Q)} x {len(Q[0])}, but K is {rank} x {dim}")
    if len(V[0]) != dim:
        raise InputError(f"V: its rows have length {len(V[0])}, but those of K have {dim}")
    if len(w_o) != len(V):
        raise InputError(f"w_o: it has length {len(w_o)}, but V is {len(V)} x {dim}")
    tallest = (max(map(fmpq.height_bits, column)) for column in transpose(K) + transpose(Q))
    require_room(dim * sum(tallest), "K^T Q")
    W = from_flint(to_flint(K).transpose() * to_flint(Q))
    return W, tuple(dot(column, w_o) for column in transpose(V))
