"""True but loose facts about a target, for promises that the user left out."""

from itertools import combinations
from typing import TYPE_CHECKING

from flint import fmpq

from symattn.errors import InputError
from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.equivalence.canonical import canonical_heads
from symattn.models.multi_head import heads_of
from symattn.numbers.matrices import Matrix, dot, from_flint, norm_exponent, to_flint, transpose
from symattn.numbers.rationals import ONE, ceil_log2, power_of_two, sqrt_above

if TYPE_CHECKING:
    from symattn.models.layer_head import LayerHead

DEFAULT_EPSILON = fmpq(1, 1000)
LEAST_NORM_BOUND = fmpq(2)  # thm-6.1 assumes B >= 2


def noise_tolerance(dim: int, B: fmpq, mu: fmpq, epsilon: fmpq) -> fmpq:
    """The largest tau that thm-6.1 allows, for the norm bound B and the margin mu."""
    B = max(LEAST_NORM_BOUND, B)
    return min(mu / 4, epsilon / sqrt_above(fmpq(dim)), mu * epsilon / (100 * B * B * dim))


def _heads(target: Model) -> list[Attention]:
    """The heads that a learner meets. A transformer's is T(X) - T(-X)."""
    if transformer := target.as_transformer():
        v = [dot(row, transformer.output_vector) for row in transformer.hidden_matrix]
        return [Attention(transformer.score_matrix, v)]
    heads = heads_of(target)
    # Merging adds the heads' v, which can make an entry smaller or its denominator larger.
    return [*heads, *canonical_heads(heads)] if len(heads) > 1 else list(heads)


def norm_bound(target: Model) -> fmpq:
    """A power of two, at least 2, that bounds the Frobenius norm of every W."""
    if layer := target.as_layer():
        # |K^T R Q| <= |K| |Q| for any rotation R.
        return power_of_two(max(1, *(_product_exponent(head) for head in layer.heads)))
    return power_of_two(max([1, *(norm_exponent(head.score_matrix) for head in _heads(target))]))


def _product_exponent(head: "LayerHead") -> int:
    from symattn.numbers.arrays import rationals

    factors = (rationals(head.K), rationals(head.Q) * head.scale)
    return sum(norm_exponent(factor.tolist()) for factor in factors)


def margin(target: Model) -> fmpq:
    """A power of two, at most 1, that no nonzero |v_i| is below."""
    sizes = (abs(entry) for head in _heads(target) for entry in head.value_vector if entry)
    return power_of_two(-ceil_log2(1 / min([ONE, *sizes])))


def max_denominator(target: Model) -> int:
    """A power of two that bounds the denominator of every entry."""
    if layer := target.as_layer():
        from symattn.models.equivalence.layer_forms import largest_denominator

        return 1 << (largest_denominator(layer) - 1).bit_length()
    rows = [row for head in _heads(target) for row in (*head.score_matrix, head.value_vector)]
    if transformer := target.as_transformer():
        rows += [*transformer.hidden_matrix, transformer.output_vector]
    largest = max((int(max(map(fmpq.denom, row))) for row in rows), default=1)
    return 1 << (largest - 1).bit_length()


def rank(target: Model) -> int:
    """A bound, at least 1, on the rank of every W. For a layer, the width of its heads."""
    if layer := target.as_layer():
        return max(min(layer.dim, max(head.rank, len(head.V))) for head in layer.heads)
    factors = (head.factors.K if head.factors else head.score_matrix for head in _heads(target))
    # FLINT finds the rank of a tall matrix hundreds of times faster than that of a wide one.
    return max([1, *(to_flint(matrix).transpose().rank() for matrix in factors)])


def heads(target: Model) -> int:
    if layer := target.as_layer():
        return len(layer.heads)
    return max(1, len(target.as_heads() or ()))


def hidden(target: Model) -> int:
    """The number of hidden units. A head is a transformer with two: t = relu(t) - relu(-t)."""
    transformer = target.as_transformer()
    return transformer.hidden if transformer else 2


def subspaces(target: Model) -> tuple[Matrix, ...]:
    """For each head, a basis of the least subspace that holds it."""
    plain = target.as_heads()
    if plain is None:
        raise InputError(f"a {target.kind} has no heads in subspaces")
    bases = []
    for head in canonical_heads(_heads(target) if target.as_transformer() else plain):
        W = head.score_matrix
        echelon, size = to_flint([*W, *transpose(W), head.value_vector]).rref()
        bases.append(from_flint(echelon)[:size])
    for first, second in combinations(bases, 2):
        if any(dot(x, y) for x in first for y in second):
            raise InputError(
                "the heads of this target do not lie in pairwise orthogonal "
                "subspaces; use --method multi-head, which needs none"
            )
    return tuple(bases)
