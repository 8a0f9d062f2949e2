"""What a learner returns."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from symattn.models.base import Model
from symattn.numbers.rationals import scientific, to_rational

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
    features: tuple[str, ...] = ()  # what a diagnosis found, if the run failed
    queries: int = 0
    check_queries: int = 0
    matches_target: bool | None = None
    worked_out: dict[str, Any] = field(default_factory=dict)  # promises taken from the target

    def __repr__(self) -> str:
        # Python refuses to print a Fraction of thousands of digits, as a bound can be.
        parts = [f"status={self.status!r}", f"queries={self.queries}"]
        if self.error_bound:
            parts.append(f"error_bound={scientific(to_rational(self.error_bound))}")
        if self.reason:
            parts.append(f"reason={self.reason!r}")
        return f"<Result {', '.join(parts)}, model={self.model!r}>"

    def _repr_latex_(self) -> str | None:
        if self.model is None:
            return None
        return rf"$\text{{{self.status}, from {self.queries:,} queries: }} {self.model._latex()}$"


class Failed(Exception):
    """Raised anywhere in a learner, with the evidence. It becomes the status `failed`."""

    def __init__(self, reason: str, bits_needed: int | None = None) -> None:
        super().__init__(reason)
        self.bits_needed = bits_needed


class TooCoarse(Failed):
    """More precise answers are needed. Other probes would not help."""


class Contradicted(Failed):
    """A check query disagrees. Unless the learner knows another cause, a promise is false."""
