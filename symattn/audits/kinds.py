"""One record for each kind of function that can be audited."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import arb

from symattn.audits import bounds, exact, ranges
from symattn.audits.precision import Array
from symattn.audits.task import Case, Task, length, row_count


@dataclass(frozen=True)
class Kind:
    takes: str  # "tokens" (Q, K and V), "scores" (an x that may hold -inf) or "features" (an x)
    exact: Callable[[Task, Case, int], list[arb]]
    estimate: Callable[[Task, Case, Array], bounds.Estimate]
    in_range: Callable[[Task, Case], bool]
    one_number: bool = False

    def shape(self, case: Case) -> tuple[int, ...]:
        """Of the answer."""
        if self.takes == "tokens":
            return row_count(case), case["V"].shape[1]
        return () if self.one_number else (length(case),)


KINDS = {
    "attention": Kind("tokens", exact.attention, bounds.attention, ranges.attention),
    "softmax": Kind("scores", exact.softmax, bounds.softmax, ranges.scores),
    "log-softmax": Kind("scores", exact.log_softmax, bounds.log_softmax, ranges.scores),
    "logsumexp": Kind("scores", exact.logsumexp, bounds.logsumexp, ranges.scores, one_number=True),
    "layernorm": Kind("features", exact.layernorm, bounds.layernorm, ranges.layernorm),
    "rmsnorm": Kind("features", exact.rmsnorm, bounds.rmsnorm, ranges.rmsnorm),
}
