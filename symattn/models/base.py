"""What all models share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from flint import fmpq

from symattn.errors import InputError
from symattn.numbers.arithmetic import EXACT, ForwardArithmetic, Number
from symattn.numbers.tokens import Tokens, to_tokens

if TYPE_CHECKING:
    from symattn.models.attention import Attention
    from symattn.models.layer import Layer
    from symattn.models.transformer import Transformer
    from symattn.numbers.arrays import Array

ForwardPass = Callable[[Tokens], Number]


class Model(ABC):
    """A function of sequences, with rational parameters that never change.

    Parameters are held as tuples of flint rationals, and the attributes named by the paper's
    letters give them to users as SymPy matrices. A layer is too large for that, and holds arrays.
    """

    kind: ClassVar[str]
    dim: int
    outputs: int | None = None  # the length of a vector output; None for one number

    @abstractmethod
    def forward(self, K: ForwardArithmetic) -> ForwardPass:
        """The model as a function of tokens, computed in K. Keep it for many queries."""

    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """The parameters that `==` compares, under their names in a target file."""

    @abstractmethod
    def _latex(self) -> str: ...

    # A model says what it is by answering one of these three. Nothing is assumed of any other.

    def as_heads(self) -> "tuple[Attention, ...] | None":
        """Plain heads whose sum is this function."""
        return None

    def as_transformer(self) -> "Transformer | None":
        return None

    def as_layer(self) -> "Layer | None":
        return None

    def __init_subclass__(cls) -> None:
        """A subclass with a forward pass of its own is not what its parent said it was."""
        if {"forward", "forward_arrays", "__call__"} & vars(cls).keys():
            for question in {"as_heads", "as_transformer", "as_layer"} - vars(cls).keys():
                setattr(cls, question, getattr(Model, question))

    def stored(self) -> dict[str, Any]:
        """What a target file holds."""
        return self.parameters()

    def numpy(self) -> "dict[str, Array]":
        """The parameters as float64 arrays, each entry rounded to the nearest."""
        from symattn.numbers.arrays import rounded

        return {name: rounded(value) for name, value in self.parameters().items()}

    def __call__(self, rows: Any) -> Any:
        """The exact output, or a tuple of them, on rows of which the last is the query."""
        return self.forward(EXACT)(to_tokens(rows, self.dim))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return NotImplemented
        return self.outputs == other.outputs and self.parameters() == other.parameters()

    def __hash__(self) -> int:
        return hash((self.kind, self.dim))

    def __repr__(self) -> str:
        if self.dim > 8:
            return f"<{type(self).__name__} of dimension {self.dim}>"
        arguments = (f"{name}={_literal(value)}" for name, value in self.parameters().items())
        return f"{type(self).__name__}({', '.join(arguments)})"

    def _repr_latex_(self) -> str:
        return f"${self._latex()}$"


def require_model(value: Any) -> None:
    if not isinstance(value, Model):
        raise InputError(
            f"expected a model, found a {type(value).__name__}; symattn.load reads one from a file"
        )


def require_comparable(first: Model, second: Model) -> None:
    require_model(first)
    require_model(second)
    if first.dim != second.dim:
        raise InputError(
            f"the models have dimensions {first.dim} and {second.dim}, so they share no input"
        )
    if first.outputs != second.outputs:
        ours, theirs = (
            "one number" if model.outputs is None else f"a vector of length {model.outputs}"
            for model in (first, second)
        )
        raise InputError(f"the first model gives {ours}, but the second gives {theirs}")


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, fmpq):
        return str(value) if value.q == 1 else f"'{value}'"
    return repr(value)


def as_sympy(rows: Iterable[Iterable[fmpq]]) -> Any:
    from symattn.numbers.symbolic import sympy_matrix

    return sympy_matrix(rows)
