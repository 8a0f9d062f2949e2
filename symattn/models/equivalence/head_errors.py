"""The absolute errors of recovered heads, in exact arithmetic, to set beside their bounds."""

from typing import NamedTuple

from flint import fmpq

from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.equivalence.canonical import canonical_heads, same_function
from symattn.models.equivalence.pairing import pair_heads
from symattn.models.multi_head import heads_of
from symattn.numbers.matrices import Vector, squared_distance, squared_norm
from symattn.numbers.rationals import ZERO


class HeadErrors(NamedTuple):
    """Squares of norms, since the norms themselves are irrational. Each is of the worst head."""

    W: fmpq
    v: fmpq | None  # None for a transformer, which has no v
    target_W: fmpq


def head_errors(found: Model, target: Model, v_up_to_scale: bool = False) -> HeadErrors | None:
    """None for layers, and if the heads cannot be paired one to one."""
    if found.dim != target.dim or found.as_layer() or target.as_layer():
        return None
    if found.as_transformer() or target.as_transformer():
        W, true_W = (getattr(model, "score_matrix", None) for model in (found, target))
        if W is None or true_W is None:
            return None
        error = ZERO if same_function(found, target) else squared_distance(W, true_W)
        return HeadErrors(error, None, squared_norm(true_W))
    ours, true = list(heads_of(found)), canonical_heads(heads_of(target))
    if len(ours) != len(true):
        ours = canonical_heads(ours)
    if len(ours) != len(true):
        return None
    errors = [[squared_distance(x.score_matrix, y.score_matrix) for y in true] for x in ours]
    W_error = v_error = ZERO
    for i, j in enumerate(pair_heads(errors)):
        true_v = values_of(true[j], v_up_to_scale)
        W_error = max(W_error, errors[i][j])
        v_error = max(v_error, squared_distance([ours[i].value_vector], [true_v]))
    size = max((squared_norm(head.score_matrix) for head in true), default=ZERO)
    return HeadErrors(W_error, v_error, size)


def values_of(head: Attention, normalised: bool) -> Vector:
    """v, or if `normalised` its multiple with max |v_i| = 1."""
    largest = max(map(abs, head.value_vector)) if normalised else 1
    return tuple(entry / largest for entry in head.value_vector)
