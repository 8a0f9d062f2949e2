"""The learner `long-probes`: any accuracy from answers with any fixed additive error.

X -> f(cX) is the head (c^2 W, c v), behind the same error. Probes scaled for it keep their logits
and carry c times the signal.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from flint import arb, fmpq

from symattn.learners.core.answers import reading
from symattn.learners.core.check_queries import conclude
from symattn.learners.core.measuring import Prober, measure_rows
from symattn.learners.core.method import Method
from symattn.learners.core.one_head import zero_function
from symattn.learners.core.probes import Saturated, shrink_for
from symattn.learners.core.promises import Promises, required
from symattn.learners.core.result import Failed, Result
from symattn.learners.core.settler import Settler
from symattn.learners.methods import full
from symattn.models.attention import Attention
from symattn.numbers.matrices import scaled
from symattn.numbers.rationals import ONE, ceil_log2, power_of_two, scientific, to_fraction
from symattn.numbers.tokens import Tokens, unit_tokens
from symattn.oracles.protocol import Answer, ErrorPromise, Oracle

# With no promise about v, the sizes to try for its largest entry, as powers of 1/2.
_GUESSED_SIZES = (64, 512, 4096)
# Bounds the error of an entry of W in units of tau B/(c |v_p|), with room to spare.
_AMPLIFICATION = 256


class _Stretched:
    """The oracle X -> f(cX)."""

    def __init__(self, oracle: Oracle, factor: fmpq) -> None:
        self._oracle, self.factor = oracle, factor
        self.dim, self.answers, self.expect = oracle.dim, oracle.answers, oracle.expect
        self.outputs = oracle.outputs

    @property
    def queries(self) -> int:
        return self._oracle.queries

    def ask(self, X: Tokens) -> Answer:
        return self._oracle.ask([token * self.factor for token in X])

    def check(self, X: Tokens) -> Answer:
        return self._oracle.check([token * self.factor for token in X])

    def prepare(self, queries: Iterable[Tokens]) -> None:
        self._oracle.prepare([token * self.factor for token in X] for X in queries)

    def ask_arrays(self, queries: Iterable[Any], check: bool = False) -> Any:
        return self._oracle.ask_arrays((X * float(self.factor) for X in queries), check)


def learn(oracle: Oracle, promises: Promises) -> Result:
    error = oracle.answers.error
    if error is None:
        return full.learn(oracle, promises)
    norm_bound = max(ONE, required(promises.norm_bound, "norm_bound"))
    accuracy = required(promises.epsilon, "epsilon") / oracle.dim
    sizes = [power_of_two(-exponent) for exponent in _GUESSED_SIZES]
    if promises.max_denominator:
        accuracy = min(accuracy, fmpq(1, 4 * promises.max_denominator**2))
        sizes = [fmpq(1, promises.max_denominator)]
    if promises.margin:
        sizes = [min(ONE, promises.margin)]
    # c |v_p| must be at least this.
    signal = _AMPLIFICATION * (error.absolute or ONE) * norm_bound / min(ONE, accuracy)
    axes = unit_tokens(oracle.dim)
    for size in sizes:
        oracle.expect(oracle.queries + oracle.dim + oracle.dim**2)
        long = _Stretched(oracle, power_of_two(max(0, ceil_log2(2 * signal / size))))
        answers: list[fmpq] = [long.ask([axis]) for axis in axes]  # type: ignore[misc]
        largest = max(map(abs, answers))
        if largest >= signal:
            break
    if largest <= error.absolute:
        return _no_signal(long, promises, 2 * error.radius(largest) / long.factor)
    return _recover(long, promises, error, answers, norm_bound)


def _no_signal(long: _Stretched, promises: Promises, bound: fmpq) -> Result:
    result = zero_function(long, promises)
    if promises.margin or promises.max_denominator:
        return result
    reason = f"no |v_i| is above {scientific(bound)}, and if v = 0 no output depends on W"
    return replace(result, reason=f"{reason}; give --margin to look further")


def _recover(
    long: _Stretched, promises: Promises, error: ErrorPromise, answers: list[fmpq], norm_bound: fmpq
) -> Result:
    c, axes = long.factor, unit_tokens(long.dim)
    v_settler = Settler("v", promises.max_denominator)
    W_settler = Settler("W", promises.max_denominator)
    read = reading(long, extra_bits=max(0, ceil_log2(max(map(abs, answers)))))
    with read.K.working():
        values = [arb(answer, error.radius(answer)) for answer in answers]
        v = v_settler.settle(value / c for value in values)
        try:
            rows = measure_rows(Prober(read, axes, values, shrink_for(c * c * norm_bound)))
            found = {index: W_settler.settle(x / (c * c) for x in row) for index, row in rows}
        except Saturated:
            raise Failed(
                "an answer is too coarse to tell its attention weight from 0 or 1; "
                "check --norm-bound and --margin"
            ) from None
    W = [found[index] for index in range(long.dim)]
    W_error, v_error = W_settler.error, v_settler.error
    # Short check queries would drown in the error, so the checks are stretched as well.
    stretched = Attention(scaled(W, c * c), [c * x for x in v])
    known = replace(promises, norm_bound=c * c * norm_bound)
    checked = conclude(long, known, stretched, c * c * W_error, c * v_error)
    reason = ""
    if max(W_error, v_error) > required(promises.epsilon, "epsilon"):
        cause = "long probes cannot beat a relative error" if error.relative else "v is too small"
        reason = f"the bound is above --epsilon: {cause}"
    bounds = to_fraction(W_error), to_fraction(v_error)
    return Result(checked.status, Attention(W, v), *bounds, reason=reason)


METHOD = Method(
    learn,
    needs_if_inexact=("norm_bound", "epsilon"),
    welcomes=("margin", "max_denominator"),
    usual_oracle="noise:1",
)
