"""The learner `noisy` (thm-6.1): W and v to a stated accuracy from answers within a tolerance."""

from collections.abc import Callable
from dataclasses import replace

from flint import arb, fmpq

from symattn.learners.core.check_queries import conclude
from symattn.learners.core.measuring import largest
from symattn.learners.core.method import Method
from symattn.learners.core.one_head import zero_function
from symattn.learners.core.probes import describe
from symattn.learners.core.promises import Promises, required
from symattn.learners.core.result import Failed, Result
from symattn.models.attention import Attention
from symattn.models.bounds import LEAST_NORM_BOUND, noise_tolerance
from symattn.numbers.balls import midpoint
from symattn.numbers.exact import Exact
from symattn.numbers.matrices import Vector, dot, squared_norm
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import (
    ONE,
    ZERO,
    brief,
    ceil_log2,
    power_of_two,
    round_up,
    scientific,
    sqrt_above,
)
from symattn.numbers.tokens import Token, Tokens, unit_tokens
from symattn.oracles.protocol import ErrorPromise, Oracle

_HALF = fmpq(1, 2)
# lemma-a.1 with its best constant, 2 + 2 cosh(1/2), rounded up.
_LIPSCHITZ = fmpq(426, 100)
# Just above sigmoid(1/2), the largest weight that a probe can have.
_LARGEST_WEIGHT = fmpq(5, 8)

Ask = Callable[[Tokens], fmpq]


def learn(oracle: Oracle, promises: Promises) -> Result:
    B = max(LEAST_NORM_BOUND, required(promises.norm_bound, "norm_bound"))
    margin, epsilon = required(promises.margin, "margin"), required(promises.epsilon, "epsilon")
    allowed = noise_tolerance(oracle.dim, B, margin, epsilon)
    oracle.expect(oracle.dim + oracle.dim**2)
    ask, error = _rational_answers(oracle, allowed)

    values = [ask([axis]) for axis in unit_tokens(oracle.dim)]
    # No probe's output is larger than the largest |v_i|, so this covers a relative error too.
    tau = max(map(error.radius, values))
    too_large = (
        f"the tolerance {scientific(tau)} is too large for thm-6.1 with --epsilon "
        f"{brief(epsilon)}; noise:{_rounded_down(allowed)} would do"
    )
    if tau > margin / 4:
        raise Failed(
            f"{too_large}. Above a quarter of the margin {brief(margin)} the theorem gives no "
            "bound at all; --method long-probes has no such limit"
        )
    v = _thresholded(values, margin, tau)
    if not any(v):
        return zero_function(oracle, promises)

    W, W_error = _measure_scores(ask, v, B, tau)
    if squared_norm(W) > (B + W_error) ** 2:
        raise Failed(
            f"the answers give W a norm of about {scientific(sqrt_above(squared_norm(W)))}, "
            f"above the promised {brief(B)}"
        )
    v_error = tau * sqrt_above(fmpq(sum(map(bool, v))))
    # Rounding must not take a bound past epsilon.
    W_error, v_error = (min(round_up(bound), max(bound, epsilon)) for bound in (W_error, v_error))
    result = conclude(oracle, promises, Attention(W, v), W_error, v_error)
    return replace(result, reason=too_large) if tau > allowed else result


def _rational_answers(oracle: Oracle, allowed: fmpq) -> tuple[Ask, ErrorPromise]:
    """Exact answers are cut to the tolerance that the theorem allows."""
    error = oracle.answers.error or ErrorPromise(allowed)
    bits = max(0, -ceil_log2(allowed)) + 2

    def ask(X: Tokens) -> fmpq:
        answer = oracle.ask(X)
        if not isinstance(answer, Exact):
            return answer
        size = ceil_log2(abs(midpoint(answer.ball(2))) + 2)
        return midpoint(answer.ball(bits + size + 2))

    return ask, error


def _rounded_down(tolerance: fmpq) -> str:
    # Rounding up to three digits adds at most one part in a hundred.
    return scientific(tolerance * fmpq(100, 101))


def _thresholded(values: list[fmpq], margin: fmpq, tau: fmpq) -> Vector:
    for index, value in enumerate(values):
        if tau < abs(value) < margin - tau:
            raise Failed(
                f"entry {index} of v is within {scientific(tau)} of {scientific(value)}, "
                f"so it is neither 0 nor as large as the promised margin {brief(margin)}"
            )
    return tuple(value if 2 * abs(value) >= margin else ZERO for value in values)


def _measure_scores(ask: Ask, v: Vector, B: fmpq, tau: fmpq) -> tuple[list[Vector], fmpq]:
    """W from the probes [u/B + e_j/2; e_j/2], and a bound on its Frobenius error."""
    axes = unit_tokens(len(v))
    queries = [(axis * _HALF, value / 2) for axis, value in zip(axes, v, strict=True)]

    def logits(u: Token, share: fmpq, entry: fmpq) -> tuple[Vector, fmpq]:
        """u^T W e_j/(2B) for each j, where u.v = share * entry, and a bound on each one's error."""
        a, a_value = u * (1 / B), share * entry / B
        # The probe's noise, half that of v_j, and that of the entry which is divided by.
        weight_error = (B * (tau + tau / 2) / share + _LARGEST_WEIGHT * tau) / abs(entry)
        step = power_of_two(ceil_log2(min(ONE, weight_error)) - 12)
        found = []
        for b, b_value in queries:
            X = [a + b, b]
            weight = (ask(X) - b_value) / a_value
            if abs(weight - _HALF) > _LARGEST_WEIGHT - _HALF + weight_error:
                raise _outside_window(X, weight, weight_error, B)
            found.append(_clipped_logit(weight, step))
        return tuple(found), min(ONE, _LIPSCHITZ * weight_error + step)

    rows: dict[int, tuple[Vector, fmpq]] = {}
    for index in (index for index, entry in enumerate(v) if entry):
        plain, error = logits(axes[index], ONE, v[index])
        rows[index] = tuple(2 * B * logit for logit in plain), 2 * B * error
    pivot = largest(v)
    pivot_row, pivot_error = rows[pivot]
    for index in (index for index, entry in enumerate(v) if not entry):
        mixed, error = logits((axes[index] + axes[pivot]) * _HALF, _HALF, v[pivot])
        row = tuple(4 * B * logit - other for logit, other in zip(mixed, pivot_row, strict=True))
        rows[index] = row, 4 * B * error + pivot_error
    errors = [error for _, error in rows.values()]
    return [rows[index][0] for index in range(len(v))], sqrt_above(len(v) * dot(errors, errors))


def _clipped_logit(weight: fmpq, step: fmpq) -> fmpq:
    """logit(clip(weight, sigmoid(-1/2), sigmoid(1/2))), to within a step that is a power of two."""
    weight = min(max(weight, 1 - _LARGEST_WEIGHT), _LARGEST_WEIGHT)
    with working_precision(32 - ceil_log2(step)):
        logit = midpoint(arb(weight / (1 - weight)).log())
    return min(max((logit / step + _HALF).floor() * step, -_HALF), _HALF)


def _outside_window(X: Tokens, weight: fmpq, error: fmpq, B: fmpq) -> Failed:
    shown = arb(weight).str(6, radius=False)
    found = f"the answer to {describe(X)} gives an attention weight of {shown}"
    if abs(weight - _HALF) > _HALF + error:
        return Failed(f"{found}, outside (0, 1), so it does not come from one head")
    return Failed(
        f"{found}, too far from 1/2 for one head whose W has a norm of at most {brief(B)}"
    )


def _theorem_bound(dim: int, tau: fmpq, B: fmpq, margin: fmpq) -> fmpq | None:
    """The least eps_W for which thm-6.1 allows this tau."""
    if tau > margin / 4:
        return None
    # For so small an epsilon the tolerance is proportional to it.
    small = min(ONE, margin)
    return tau * small / noise_tolerance(dim, B, margin, small)


METHOD = Method(
    learn,
    needs=("norm_bound", "margin", "epsilon"),
    needs_if_inexact=(),
    usual_oracle="noise",
    theorem_bound=_theorem_bound,
)
