"""What a learner returns."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from symattn.models.base import Model

Status = Literal["exact", "bounded", "estimate", "unidentifiable", "failed"]


@dataclass(frozen=True)
class Result:
    # The learner sets these, from the answers and the promises alone.
    status: Status
    model: Model | None = None
    error_bound: Fraction | None = None  # on the Frobenius error of each W
    v_error_bound: Fraction | None = None  # on the Euclidean error of each v
    v_up_to_scale: bool = False  # v is scaled to max |v_i| = 1, since labels hide its size
    reason: str = ""  # why the status is no better
    notes: tuple[str, ...] = ()
    bits_needed: int | None = None  # about what bits:N would take to be exact

    # `symattn.learn` adds these afterwards.
    method: str = ""
    queries: int = 0
    check_queries: int = 0
    matches_target: bool | None = None
    worked_out: dict[str, Any] = field(default_factory=dict)  # promises taken from the target


class Failed(Exception):
    """Raised anywhere in a learner, with the evidence. It becomes the status `failed`."""

    def __init__(self, reason: str, bits_needed: int | None = None) -> None:
        super().__init__(reason)
        self.bits_needed = bits_needed


class Contradicted(Failed):
    """A check query disagrees. Unless the learner knows another cause, a promise is false."""
