"""Canonical forms: two models are the same function exactly when theirs are equal."""

from collections.abc import Iterable

from symattn.errors import Undecided
from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.network import Network as Network
from symattn.numbers.matrices import Matrix, Vector, combined, leading_entry, scaled
from symattn.numbers.rationals import ONE, ZERO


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
    """Raises `Undecided` for a model that does not say what it is."""
    if (first.dim, first.outputs) != (second.dim, second.outputs):
        return False
    if (ours := first.as_layer()) and (theirs := second.as_layer()):
        from symattn.models.equivalence.layer_forms import same_layer

        return same_layer(ours, theirs)
    require_known(first)
    require_known(second)
    return first == second or _form(first) == _form(second)


def require_known(model: Model) -> None:
    if model.as_heads() is None and model.as_transformer() is None:
        raise Undecided(f"no canonical form is known for a {type(model).__name__}")


def _form(model: Model) -> object:
    if (transformer := model.as_transformer()) and transformer.network.kinks:
        return transformer.score_matrix, transformer.network
    return canonical_heads(known_heads(model))


def known_heads(model: Model) -> tuple[Attention, ...]:
    """Heads whose sum is the model's function. No heads means zero, so that is never a default."""
    heads = model.as_heads()
    if heads is None:
        raise Undecided(f"a {type(model).__name__} is not known to be a sum of heads")
    return heads


def one_token_form(model: Model) -> Network:
    """The function on inputs of length 1."""
    if transformer := model.as_transformer():
        return transformer.network
    total = (ZERO,) * model.dim
    for head in known_heads(model):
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
