"""A sum of attention heads."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from symattn.errors import InputError
from symattn.files.documents import blaming
from symattn.files.keys import match_keys
from symattn.models.attention import Attention, Factors
from symattn.models.base import ForwardPass, Model
from symattn.numbers.arithmetic import ForwardArithmetic, Number
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.matrices import to_list
from symattn.numbers.rationals import ZERO, whole_number
from symattn.numbers.tokens import Tokens

if TYPE_CHECKING:
    from symattn.numbers.arrays import Array

HEAD_KEYS = ("W", "v", *Factors._fields)


class MultiHead(Model):
    """Each head is an `Attention`, a pair (W, v) or a dict. With no heads, give `dim`."""

    kind = "multi-head"

    def __init__(self, heads: Any, dim: int | None = None) -> None:
        listed = to_list(heads, "heads", "heads")
        self.heads = tuple(_to_head(head, f"heads[{index}]") for index, head in enumerate(listed))
        if dim is None and not self.heads:
            raise InputError("heads: the list is empty, so dim is needed")
        self.dim = self.heads[0].dim if dim is None else whole_number(dim, "dim", 1, MAX_DIM)
        for index, head in enumerate(self.heads):
            if head.dim != self.dim:
                raise InputError(f"heads[{index}]: it has dimension {head.dim}, not {self.dim}")

    def forward(self, K: ForwardArithmetic) -> ForwardPass:
        heads = [head.forward(K) for head in self.heads]

        def run(X: Tokens) -> Number:
            return sum((head(X) for head in heads), K.number(ZERO))

        return run

    def parameters(self) -> dict[str, Any]:
        return {"heads": self.heads, "dim": self.dim}

    def as_heads(self) -> tuple[Attention, ...] | None:
        plain = all(head.as_heads() for head in self.heads)
        return self.heads if plain else None

    def numpy(self) -> "dict[str, Array]":
        """W and v, with the heads along a first axis."""
        from symattn.numbers.arrays import rounded

        W = rounded([head.score_matrix for head in self.heads])
        v = rounded([head.value_vector for head in self.heads])
        return {"W": W.reshape(-1, self.dim, self.dim), "v": v.reshape(-1, self.dim)}

    def _latex(self) -> str:
        lines = (rf"&\text{{head {i}:}}\ {head._latex()}" for i, head in enumerate(self.heads))
        body = r" \\ ".join(lines)
        return rf"\begin{{aligned}} {body} \end{{aligned}}" if self.heads else "f = 0"


def _to_head(head: Any, place: str) -> Attention:
    if isinstance(head, Attention):
        return head
    if isinstance(head, Mapping):
        arguments = match_keys(head.items(), HEAD_KEYS, place)
    elif isinstance(head, list | tuple) and len(head) == 2:
        arguments = {"W": head[0], "v": head[1]}
    else:
        raise InputError(f"{place}: expected a head, with W and v")
    with blaming(place):
        return Attention(**arguments)


def heads_of(model: Model) -> tuple[Attention, ...]:
    """The heads that a head, or a sum of heads, is written as. Any other model is refused."""
    if isinstance(model, Attention):
        return (model,)
    if isinstance(model, MultiHead):
        return model.heads
    raise InputError(f"this needs a head or a sum of heads with one output, not a {model.kind}")
