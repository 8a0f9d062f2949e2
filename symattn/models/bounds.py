"""True but loose facts about a target, for promises that the user left out."""

from itertools import combinations

from flint import fmpq

from symattn.errors import InputError
from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.equivalence.canonical import canonical_heads, canonical_network
from symattn.models.multi_head import heads_of
from symattn.models.transformer import Transformer
from symattn.numbers.matrices import Matrix, dot, from_flint, norm_exponent, to_flint, transpose
from symattn.numbers.rationals import ONE, ceil_log2, power_of_two, sqrt_above

DEFAULT_EPSILON = fmpq(1, 1000)
LEAST_NORM_BOUND = fmpq(2)  # thm-6.1 assumes B >= 2


def noise_tolerance(dim: int, B: fmpq, mu: fmpq, epsilon: fmpq) -> fmpq:
    """The largest tau that thm-6.1 allows, for the norm bound B and the margin mu."""
    B = max(LEAST_NORM_BOUND, B)
    return min(mu / 4, epsilon / sqrt_above(fmpq(dim)), mu * epsilon / (100 * B * B * dim))


def _heads(target: Model) -> list[Attention]:
    """The heads that a learner meets. A transformer's is T(X) - T(-X)."""
    if isinstance(target, Transformer):
        v = [dot(row, target.output_vector) for row in target.hidden_matrix]
        return [Attention(target.score_matrix, v)]
    heads = heads_of(target)
    # Merging adds the heads' v, which can make an entry smaller or its denominator larger.
    return [*heads, *canonical_heads(heads)] if len(heads) > 1 else list(heads)


def norm_bound(target: Model) -> fmpq:
    """A power of two, at least 2, that bounds the Frobenius norm of every W."""
    return power_of_two(max([1, *(norm_exponent(head.score_matrix) for head in _heads(target))]))


def margin(target: Model) -> fmpq:
    """A power of two, at most 1, that no nonzero |v_i| is below."""
    sizes = (abs(entry) for head in _heads(target) for entry in head.value_vector if entry)
    return power_of_two(-ceil_log2(1 / min([ONE, *sizes])))


def max_denominator(target: Model) -> int:
    """A power of two that bounds the denominator of every entry."""
    rows = [row for head in _heads(target) for row in (*head.score_matrix, head.value_vector)]
    if isinstance(target, Transformer):
        rows += [*target.hidden_matrix, target.output_vector]
    largest = max((int(max(map(fmpq.denom, row))) for row in rows), default=1)
    return 1 << (largest - 1).bit_length()


def rank(target: Model) -> int:
    """A bound, at least 1, on the rank of every W."""
    factors = (head.factors.K if head.factors else head.score_matrix for head in _heads(target))
    # FLINT finds the rank of a tall matrix hundreds of times faster than that of a wide one.
    return max([1, *(to_flint(matrix).transpose().rank() for matrix in factors)])


def heads(target: Model) -> int:
    return max(1, len(heads_of(target)))


def hidden(target: Model) -> int:
    """The number of hidden units. A head is a transformer with two: t = relu(t) - relu(-t)."""
    return target.hidden if isinstance(target, Transformer) else 2


def subspaces(target: Model) -> tuple[Matrix, ...]:
    """For each head, a basis of the least subspace that holds it."""
    if isinstance(target, Transformer) and canonical_network(target).kinks:
        raise InputError("a transformer has no heads in subspaces")
    bases = []
    for head in canonical_heads(heads_of(target) or _heads(target)):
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
