"""The only code here that sees a target: before a learner runs, and after. No learner uses it."""

from collections.abc import Callable, Iterable
from typing import Any

from symattn.learners.core.promises import Promises
from symattn.learners.core.result import Result
from symattn.models import bounds
from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.equivalence.canonical import canonical_heads, same_function
from symattn.models.equivalence.head_errors import values_of
from symattn.models.equivalence.pairing import pair_heads
from symattn.models.multi_head import heads_of
from symattn.numbers.matrices import squared_distance
from symattn.numbers.rationals import to_rational

_LOOSE_BOUNDS: dict[str, Callable[[Model], Any]] = {
    "rank": bounds.rank,
    "heads": bounds.heads,
    "hidden": bounds.hidden,
    "subspaces": bounds.subspaces,
    "norm_bound": bounds.norm_bound,
    "margin": bounds.margin,
    "max_denominator": bounds.max_denominator,
}


def work_out(names: Iterable[str], given: Promises, target: Model | None) -> dict[str, Any]:
    """The named promises that were left out, as far as they can be had."""
    found: dict[str, Any] = {}
    for name in names:
        if getattr(given, name) is not None:
            continue
        if name == "epsilon":
            found[name] = bounds.DEFAULT_EPSILON
        elif target is not None:
            found[name] = _LOOSE_BOUNDS[name](target)
    return found


def matches_target(result: Result, target: Model) -> bool:
    """Whether the model is the target's function or, if `bounded`, within its bounds of it."""
    model = result.model
    if model is None:
        return False
    if same_function(model, target):
        return True
    if result.status != "bounded" and not result.v_up_to_scale:
        return False
    W_error, v_error = to_rational(result.error_bound or 0), to_rational(result.v_error_bound or 0)

    def near(found: Attention, true: Attention) -> bool:
        v = values_of(true, result.v_up_to_scale)
        return (
            squared_distance(found.score_matrix, true.score_matrix) <= W_error**2
            and squared_distance([found.value_vector], [v]) <= v_error**2
        )

    # Heads in different subspaces can share W = 0, and are then found apart, not merged.
    heads = target.as_heads()
    if heads is None:
        return False
    forms = canonical_heads(heads), [head for head in heads if any(head.value_vector)]
    return any(_pair_off(heads_of(model), true, near) for true in forms)


def _pair_off(
    found: tuple[Attention, ...],
    true: list[Attention],
    near: Callable[[Attention, Attention], bool],
) -> bool:
    if len(found) != len(true):
        return False
    apart = [[not near(head, other) for other in true] for head in found]
    return not any(apart[i][j] for i, j in enumerate(pair_heads(apart)))
