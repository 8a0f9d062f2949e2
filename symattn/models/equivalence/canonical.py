"""Canonical forms: two models are the same function exactly when theirs are equal."""

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.multi_head import heads_of
from symattn.models.transformer import Transformer
from symattn.numbers.matrices import Matrix, Vector, combined, dot, scaled, transpose
from symattn.numbers.rationals import ONE, ZERO


class Network(NamedTuple):
    """g(x) = linear.x + the sum of c |n.x| over the kinks n: c. Each n's first nonzero is 1."""

    linear: Vector
    kinks: dict[Vector, fmpq]

    def at(self, x: Vector) -> fmpq:
        return sum((c * abs(dot(n, x)) for n, c in self.kinks.items()), dot(self.linear, x))

    def gradient(self, x: Vector) -> Vector:
        gradient = self.linear
        for n, c in self.kinks.items():
            gradient = combined(gradient, n, c if dot(n, x) > 0 else -c)
        return gradient

    def plus(self, linear: Vector, kinks: Iterable[tuple[Vector, fmpq]]) -> "Network":
        """This network plus linear.x and each c |n.x|."""
        total = dict(self.kinks)
        for n, c in kinks:
            if leading := leading_entry((n,)):
                direction = tuple(entry / leading for entry in n)
                total[direction] = total.get(direction, ZERO) + c * abs(leading)
        return Network(combined(self.linear, linear, ONE), {n: c for n, c in total.items() if c})

    def minus(self, other: "Network") -> "Network":
        negated = ((n, -c) for n, c in other.kinks.items())
        return self.plus(tuple(-entry for entry in other.linear), negated)


def canonical_network(model: Transformer) -> Network:
    """From relu(t) = (t + |t|)/2."""
    halves = [weight / 2 for weight in model.output_vector]
    linear = tuple(dot(row, halves) for row in model.hidden_matrix)
    kinks = zip(transpose(model.hidden_matrix), halves, strict=True)
    return Network((ZERO,) * model.dim, {}).plus(linear, kinks)


def canonical_heads(heads: Iterable[Attention]) -> list[Attention]:
    """Heads that share W merged, and those with v = 0 dropped, in order of W."""
    merged: list[tuple[Matrix, Vector]] = []
    for head in sorted(heads, key=lambda head: head.score_matrix):
        v = head.value_vector
        if merged and merged[-1][0] == head.score_matrix:
            v = combined(v, merged.pop()[1], ONE)
        merged.append((head.score_matrix, v))
    return [Attention(W, v) for W, v in merged if any(v)]


def same_function(first: Model, second: Model) -> bool:
    return first.dim == second.dim and (first == second or _form(first) == _form(second))


def _form(model: Model) -> object:
    if isinstance(model, Transformer) and (network := canonical_network(model)).kinks:
        return model.score_matrix, network
    return canonical_heads(as_heads(model) or ())


def as_heads(model: Model) -> tuple[Attention, ...] | None:
    """Heads whose sum is the model's function. A transformer has some only if no kink is left."""
    if not isinstance(model, Transformer):
        return heads_of(model)
    network = canonical_network(model)
    return None if network.kinks else (Attention(model.score_matrix, network.linear),)


def one_token_form(model: Model) -> Network:
    """The function on inputs of length 1."""
    if isinstance(model, Transformer):
        return canonical_network(model)
    total = (ZERO,) * model.dim
    for head in heads_of(model):
        total = combined(total, head.value_vector, ONE)
    return Network(total, {})


def two_token_form(heads: Iterable[Attention]) -> list[Attention]:
    """What length 2 shows beyond length 1: (W, v(W) - v(-W)) for each pair {W, -W} with W != 0."""
    folded = []
    for head in heads:
        W, sign = upright(head.score_matrix)
        if sign:
            folded.append(Attention(W, [sign * entry for entry in head.value_vector]))
    return canonical_heads(folded)


def upright(W: Matrix) -> tuple[Matrix, int]:
    """Whichever of W and -W leads with a positive entry, and the sign that it took."""
    leading = leading_entry(W)
    return (scaled(W, -ONE), -1) if leading < 0 else (W, int(leading > 0))


def leading_entry(matrix: Matrix) -> fmpq:
    """The first nonzero entry, or 0."""
    return next((entry for row in matrix for entry in row if entry), ZERO)
