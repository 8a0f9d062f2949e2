"""A whole attention layer: several heads, biases, rotary embeddings and a vector output."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy

from symattn.errors import InputError
from symattn.files.documents import blaming
from symattn.files.keys import match_keys
from symattn.models.base import ForwardPass, Model
from symattn.models.layer_head import SHARED_KEYS, LayerHead, to_bias
from symattn.numbers.arithmetic import ForwardArithmetic
from symattn.numbers.array_arithmetic import ArrayArithmetic, FloatArrays
from symattn.numbers.arrays import Array, rounded, to_array
from symattn.numbers.float_types import float_type
from symattn.numbers.limits import MAX_LENGTH
from symattn.numbers.matrices import to_list
from symattn.numbers.rationals import whole_number

HEAD_KEYS = (
    *("K", "Q", "V", "O", "b_K", "b_Q", "b_V", "scale", "frequencies", "pairing"),
    *("W", "q", "M", "shares"),
)


class Layer(Model):
    """f(X) = c + the sum over heads of M X^T softmax_i(x_i^T (W x_N + q)), a vector.

    Each head is a `LayerHead`, or a dict of its arguments. In a dict, W and q may stand in for K, Q
    and b_Q, and M for V and O. Grouped queries are heads with the same K and V: `shares` takes
    those, and their biases, from the earlier head of that number.
    """

    kind = "layer"
    outputs: int

    def __init__(self, heads: Any, c: Any = None) -> None:
        listed = to_list(heads, "heads", "heads")
        if not listed:
            raise InputError("heads: a layer needs at least one")
        self.heads: tuple[LayerHead, ...] = ()
        for head in listed:
            self.heads += (_to_head(head, self.heads),)
        self.dim, self.outputs = self.heads[0].dim, self.heads[0].outputs
        for index, head in enumerate(self.heads):
            if (head.dim, head.outputs) != (self.dim, self.outputs):
                raise InputError(
                    f"heads[{index}]: it has dimension {head.dim} and {head.outputs} outputs, "
                    f"but the first has {self.dim} and {self.outputs}"
                )
        self.c = to_bias(c, "c", self.outputs)

    @property
    def rotary(self) -> bool:
        return any(head.rotary for head in self.heads)

    def forward_arrays(self, A: ArrayArithmetic) -> Callable[[Array], Array]:
        """The forward pass: N x d tokens to E outputs, for any batch of them."""
        heads, c = [head.forward(A) for head in self.heads], A.array(self.c)
        return lambda X: sum((head(X) for head in heads), c)

    def forward(self, K: ForwardArithmetic) -> ForwardPass:
        """Each output is a tuple of E numbers."""
        A = K.arrays()
        run = self.forward_arrays(A)
        return lambda X: tuple(run(A.rows(X, self.dim)))

    def in_floats(self, dtype: Any = "float64") -> Callable[[Any], Array]:
        """The layer as a NumPy function in that type, of one sequence or of a stack of them."""
        A = FloatArrays(float_type(dtype))
        with numpy.errstate(all="ignore"):
            run = self.forward_arrays(A)

        def apply(X: Any) -> Array:
            with numpy.errstate(all="ignore"):
                return run(A.array(numpy.asarray(X, "float64")))

        return apply

    def numpy(self, offset: int = 0) -> dict[str, Array]:
        """W, M, q and c in float64, with W and q for a token `offset` places before the query.

        Under a rotary embedding a key bias does not drop out. Then p and b are given too, and
        p.x_N + b is added to the score.
        """
        offset = whole_number(offset, "offset", 0, MAX_LENGTH)
        forms = numpy.stack([head.score_form(offset) for head in self.heads])
        arrays = {
            "W": forms[:, :-1, :-1],
            "M": self.value_matrices(),
            "q": forms[:, :-1, -1],
            "c": self.constant(),
        }
        if any(head.rotary and head.b_K.any() for head in self.heads):
            arrays |= {"p": forms[:, -1, :-1], "b": forms[:, -1, -1]}
        return arrays

    def value_matrices(self) -> Array:
        """Each head's M = O V, in float64."""
        return numpy.stack([rounded(head.O) @ rounded(head.V) for head in self.heads])

    def constant(self) -> Array:
        """The output on zero tokens, in float64: c with the value biases."""
        shares = [rounded(head.O) @ rounded(head.b_V) for head in self.heads]
        return numpy.asarray(sum(shares, rounded(self.c)))

    def as_layer(self) -> "Layer":
        return self

    def parameters(self) -> dict[str, Any]:
        return {"heads": self.heads, "c": self.c}

    def stored(self) -> dict[str, Any]:
        """A head with the keys and values of the one before it names the first that has them."""
        heads: list[dict[str, Any]] = []
        owner = 0
        for index, head in enumerate(self.heads):
            table = head.parameters()
            if index and head.shares_with(self.heads[owner]):
                own = {name: value for name, value in table.items() if name not in SHARED_KEYS}
                heads.append({"shares": owner, **own})
            else:
                owner = index
                heads.append(table)
        return {"heads": tuple(heads), "c": self.c}

    def __eq__(self, other: object) -> bool:
        """Of the factors as they were given. `compare` decides about the functions."""
        if not isinstance(other, Layer):
            return False
        return self.heads == other.heads and numpy.array_equal(self.c, other.c)

    __hash__ = Model.__hash__

    def __repr__(self) -> str:
        return f"<Layer with d = {self.dim}, H = {len(self.heads)}, E = {self.outputs}>"

    def _latex(self) -> str:
        W = r"K_h^\top R^{N - i} Q_h" if self.rotary else "W_h"
        return (
            rf"f(X) = c + \sum_{{h=1}}^{{{len(self.heads)}}} M_h X^\top "
            rf"\operatorname{{softmax}}_i\left(x_i^\top ({W} x_N + q_h)\right)"
            rf" \in \mathbb{{R}}^{{{self.outputs}}}"
        )


def _to_head(head: Any, earlier: tuple[LayerHead, ...]) -> LayerHead:
    place = f"heads[{len(earlier)}]"
    if isinstance(head, LayerHead):
        return head
    if not isinstance(head, Mapping):
        raise InputError(f"{place}: expected a head, with K, Q, V and O, or with W and M")
    table = match_keys(head.items(), HEAD_KEYS, place)
    with blaming(place):
        if "shares" in table:
            if not earlier:
                raise InputError("shares: it must name an earlier head, and this is the first")
            _refuse_beside(table, "shares", (*SHARED_KEYS, "W", "M"))
            owner = earlier[whole_number(table.pop("shares"), "shares", 0, len(earlier) - 1)]
            table |= {name: getattr(owner, name) for name in SHARED_KEYS}
        return LayerHead(**_as_factors(table))


def _as_factors(table: dict[str, Any]) -> dict[str, Any]:
    """W = I^T W and M = M I."""
    if "W" in table:
        _refuse_beside(table, "W", ("K", "Q", "b_K", "b_Q", "frequencies"))
        W = to_array(table.pop("W"), "W", 2)
        if len(W) != W.shape[1]:
            raise InputError(f"W: it is {len(W)} x {W.shape[1]}, but must be square")
        table |= {"K": numpy.eye(len(W)), "Q": W, "b_Q": to_bias(table.pop("q", None), "q", len(W))}
    elif "q" in table:
        raise InputError("q goes with W; beside K and Q give b_Q, for which q = K^T b_Q")
    if "M" in table:
        _refuse_beside(table, "M", ("V", "O", "b_V"))
        M = to_array(table.pop("M"), "M", 2)
        table |= {"V": numpy.eye(M.shape[1]), "O": M}
    if missing := [key for key in "KQVO" if key not in table]:
        raise InputError(f"{missing[0]} is missing: a head needs K and Q or W, and V and O or M")
    return table


def _refuse_beside(table: dict[str, Any], product: str, factors: tuple[str, ...]) -> None:
    if clashes := [key for key in factors if key in table]:
        raise InputError(f"give {product} or {clashes[0]}, not both")
