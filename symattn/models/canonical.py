"""Canonical forms: two models are the same function exactly when theirs are equal."""

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.multi_head import heads_of
from symattn.models.transformer import Transformer
from symattn.numbers.matrices import Matrix, Vector, dot, transpose
from symattn.numbers.rationals import ZERO


class Network(NamedTuple):
    """g(x) = linear.x + the sum of c |n.x| over the kinks n: c. Each n's first nonzero is 1."""

    linear: Vector
    kinks: dict[Vector, fmpq]


def canonical_network(model: Transformer) -> Network:
    """From relu(t) = (t + |t|)/2."""
    kinks: dict[Vector, fmpq] = {}
    for column, weight in zip(transpose(model.hidden_matrix), model.output_vector, strict=True):
        if leading := next(filter(None, column), None):
            direction = tuple(entry / leading for entry in column)
            kinks[direction] = kinks.get(direction, ZERO) + weight * abs(leading) / 2
    linear = tuple(dot(row, model.output_vector) / 2 for row in model.hidden_matrix)
    return Network(linear, {direction: size for direction, size in kinks.items() if size})


def canonical_heads(heads: Iterable[Attention]) -> list[Attention]:
    """Heads that share W merged, and those with v = 0 dropped, in order of W."""
    merged: list[tuple[Matrix, Vector]] = []
    for head in sorted(heads, key=lambda head: head.score_matrix):
        v = head.value_vector
        if merged and merged[-1][0] == head.score_matrix:
            v = tuple(x + y for x, y in zip(v, merged.pop()[1], strict=True))
        merged.append((head.score_matrix, v))
    return [Attention(W, v) for W, v in merged if any(v)]


def same_function(first: Model, second: Model) -> bool:
    return first.dim == second.dim and (first == second or _form(first) == _form(second))


def _form(model: Model) -> object:
    if not isinstance(model, Transformer):
        return canonical_heads(heads_of(model))
    network = canonical_network(model)
    if network.kinks:
        return model.score_matrix, network
    return canonical_heads([Attention(model.score_matrix, network.linear)])
