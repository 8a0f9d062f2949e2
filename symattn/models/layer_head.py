"""One head of a layer: its factors, its biases and its rotary embedding."""

from collections.abc import Callable
from typing import Any

import numpy

from symattn.errors import InputError, suggestion
from symattn.files.documents import blaming
from symattn.numbers.array_arithmetic import ArrayArithmetic, FloatArrays
from symattn.numbers.arrays import Array, rounded, to_array
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.rationals import shorten, to_rational

PAIRINGS = ("halves", "adjacent")
# What the heads of one group have in common.
SHARED_KEYS = ("K", "V", "b_K", "b_V")


class LayerHead:
    """O sum_i alpha_i (V x_i + b_V). A token k places before the query x_N has the score

        scale (K x_i + b_K)^T R^k (Q x_N + b_Q).

    R turns the pair of coordinates j by the angle frequencies[j], and leaves any others alone. With
    F frequencies that pair is (j, j + F) if `pairing` is "halves", and (2j, 2j + 1) if "adjacent".
    Entries are floats or rationals, and are held as `numbers.arrays` describes.
    """

    def __init__(
        self,
        K: Any,
        Q: Any,
        V: Any,
        O: Any,  # noqa: E741  (the usual name of the output projection)
        *,
        b_K: Any = None,
        b_Q: Any = None,
        b_V: Any = None,
        scale: Any = 1,
        frequencies: Any = None,
        pairing: str = "halves",
    ) -> None:
        self.K, self.Q = to_array(K, "K", 2), to_array(Q, "Q", 2)
        self.V, self.O = to_array(V, "V", 2), to_array(O, "O", 2)
        (self.rank, self.dim), self.outputs = self.K.shape, len(self.O)
        if self.Q.shape != self.K.shape:
            raise InputError(f"Q: it is {_size(self.Q)}, but K is {_size(self.K)}")
        if self.V.shape[1] != self.dim:
            raise InputError(f"V: it is {_size(self.V)}, but the rows of K have length {self.dim}")
        if self.O.shape[1] != len(self.V):
            raise InputError(f"O: it is {_size(self.O)}, but V is {_size(self.V)}")
        self.b_K, self.b_Q = to_bias(b_K, "b_K", self.rank), to_bias(b_Q, "b_Q", self.rank)
        self.b_V = to_bias(b_V, "b_V", len(self.V))
        with blaming("scale"):
            self.scale = to_rational(scale)
        self.frequencies = numpy.zeros(0)
        if frequencies is not None and numpy.size(numpy.asarray(frequencies, object)):
            self.frequencies = to_array(frequencies, "frequencies", 1)
        if 2 * len(self.frequencies) > self.rank:
            raise InputError(
                f"frequencies: each turns two rows of K and Q, so {len(self.frequencies)} "
                f"are too many for {self.rank}"
            )
        self.pairing = str(pairing).strip().lower()
        if self.pairing not in PAIRINGS:
            advice = suggestion(self.pairing, PAIRINGS)
            raise InputError(f"pairing: unknown pairing {shorten(self.pairing)!r}; {advice}")

    @property
    def rotary(self) -> bool:
        return bool(self.frequencies.any())

    def pairs(self) -> tuple[slice, slice]:
        """The first and the second coordinates of the pairs that R turns."""
        count = len(self.frequencies)
        if self.pairing == "halves":
            return slice(0, count), slice(count, 2 * count)
        return slice(0, 2 * count, 2), slice(1, 2 * count, 2)

    def forward(self, A: ArrayArithmetic) -> Callable[[Array], Array]:
        """N x d tokens to this head's share of the output, for any batch of them."""
        key, against_tokens = A.linear(self.K), A.linear(self.K.T)
        query, value, output = A.linear(self.Q), A.linear(self.V), A.linear(self.O)
        b_K, b_Q, b_V = A.array(self.b_K), A.array(self.b_Q), A.array(self.b_V)
        scale = A.array(numpy.array([self.scale], object))

        def run(X: Array) -> Array:
            asked = (query(X[..., -1:, :]) + b_Q) * scale
            if self.rotary:
                turned = self._turned(A, asked, numpy.arange(X.shape[-2])[::-1])
                scores = A.product((key(X) + b_K)[..., None, :], turned[..., None])[..., 0, 0]
            else:
                # No key need be formed, and b_K would add the same to every score.
                scores = A.product(X, against_tokens(asked).swapaxes(-1, -2))[..., 0]
            return A.average(scores, X, lambda rows: output(value(rows) + b_V))

        return run

    def _turned(self, A: ArrayArithmetic, asked: Array, offsets: Array) -> Array:
        """R^k times a 1 x r row, as one row for each offset k."""
        (cos, sin), (first, second) = A.turns(offsets, self.frequencies), self.pairs()
        x, y = asked[..., first], asked[..., second]
        turned = asked.repeat(len(offsets), axis=-2)
        turned[..., first], turned[..., second] = cos * x - sin * y, sin * x + cos * y
        return turned

    def score_form(self, offset: int) -> Array:
        """In float64, the S of size d + 1 with the score (x_i, 1)^T S (x_N, 1) at that offset.

        A key bias is left out where it adds the same to every score.
        """
        b_K = numpy.zeros(self.rank)
        for places in self.pairs():
            b_K[places] = numpy.where(self.frequencies != 0, rounded(self.b_K)[places], 0)
        keys = numpy.column_stack([rounded(self.K), b_K])
        queries = numpy.vstack([rounded(self.Q).T, rounded(self.b_Q)]) * rounded(self.scale)
        floats = FloatArrays(FLOAT_TYPES["float64"])
        turned = self._turned(floats, queries[:, None], numpy.array([offset]))[:, 0]
        return numpy.asarray(keys.T @ turned.T)

    def parameters(self) -> dict[str, Any]:
        """Under their names in a file, without those that have their default."""
        table: dict[str, Any] = {"K": self.K, "Q": self.Q, "V": self.V, "O": self.O}
        biases = {"b_K": self.b_K, "b_Q": self.b_Q, "b_V": self.b_V}
        table |= {name: bias for name, bias in biases.items() if bias.any()}
        if self.scale != 1:
            table["scale"] = self.scale
        if self.rotary:
            table |= {"frequencies": self.frequencies, "pairing": self.pairing}
        return table

    def shares_with(self, other: "LayerHead") -> bool:
        pairs = ((getattr(self, name), getattr(other, name)) for name in SHARED_KEYS)
        return all(numpy.array_equal(ours, theirs) for ours, theirs in pairs)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LayerHead):
            return NotImplemented
        ours, theirs = self.parameters(), other.parameters()
        return ours.keys() == theirs.keys() and all(
            numpy.array_equal(value, theirs[name]) for name, value in ours.items()
        )

    def __hash__(self) -> int:
        return hash((self.dim, self.rank, self.outputs))

    def __repr__(self) -> str:
        return f"<{'rotary head' if self.rotary else 'head'} of width {self.rank}>"


def to_bias(values: Any, name: str, length: int) -> Array:
    bias = to_array(numpy.zeros(length) if values is None else values, name, 1)
    if len(bias) != length:
        raise InputError(f"{name}: it has length {len(bias)}, but must have {length}")
    return bias


def _size(matrix: Array) -> str:
    return " x ".join(map(str, matrix.shape))
