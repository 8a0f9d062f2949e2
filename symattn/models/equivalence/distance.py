"""How far a recovered model is from its target, in exact arithmetic."""

from typing import NamedTuple

from flint import fmpq

from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.equivalence.canonical import canonical_heads, same_function
from symattn.models.multi_head import heads_of
from symattn.models.transformer import Transformer
from symattn.numbers.matrices import Vector, squared_distance, squared_norm
from symattn.numbers.rationals import ZERO


class Distance(NamedTuple):
    """Squares of norms, since the norms themselves are irrational. Each is of the worst head."""

    W: fmpq
    v: fmpq | None  # None for a transformer, which has no v
    target_W: fmpq


def distance(found: Model, target: Model, v_up_to_scale: bool = False) -> Distance | None:
    """None if the heads cannot be paired one to one. Nearest heads are paired first."""
    if isinstance(found, Transformer) or isinstance(target, Transformer):
        W, true_W = (getattr(model, "score_matrix", None) for model in (found, target))
        if W is None or true_W is None or found.dim != target.dim:
            return None
        error = ZERO if same_function(found, target) else squared_distance(W, true_W)
        return Distance(error, None, squared_norm(true_W))
    ours, true = list(heads_of(found)), canonical_heads(heads_of(target))
    if len(ours) != len(true):
        ours = canonical_heads(ours)
    if len(ours) != len(true) or found.dim != target.dim:
        return None
    errors = sorted(
        (squared_distance(head.score_matrix, other.score_matrix), i, j)
        for i, head in enumerate(ours)
        for j, other in enumerate(true)
    )
    partner: dict[int, int] = {}
    W_error = v_error = ZERO
    for error, i, j in errors:
        if i not in partner and j not in partner.values():
            partner[i], W_error = j, error
            true_v = values_of(true[j], v_up_to_scale)
            v_error = max(v_error, squared_distance([ours[i].value_vector], [true_v]))
    size = max((squared_norm(head.score_matrix) for head in true), default=ZERO)
    return Distance(W_error, v_error, size)


def values_of(head: Attention, normalised: bool) -> Vector:
    """v, or if `normalised` its multiple with max |v_i| = 1."""
    largest = max(map(abs, head.value_vector)) if normalised else 1
    return tuple(entry / largest for entry in head.value_vector)
