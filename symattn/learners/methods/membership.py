"""The learner `membership` (app-b): W, and v up to a positive scale, from labels alone."""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, fmpq

from symattn.learners.core.check_queries import conclude
from symattn.learners.core.method import Method
from symattn.learners.core.one_head import zero_function
from symattn.learners.core.probes import describe
from symattn.learners.core.promises import Promises, required
from symattn.learners.core.result import Failed, Result
from symattn.learners.core.settler import Settler
from symattn.models.attention import Attention
from symattn.numbers.matrices import dot
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import (
    ONE,
    ZERO,
    brief,
    ceil_log2,
    round_up,
    sqrt_above,
)
from symattn.numbers.reconstruction import simplest_between
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Oracle

_HALF = fmpq(1, 2)
# Under the norm bound, every threshold lies well inside this range.
_LOWEST_K, _HIGHEST_K = fmpq(1), fmpq(4)
# With a denominator bound, the direction of v is searched for until max |v_i| could be 2^this.
_MOST_VALUE_BITS = 128

Interval = tuple[fmpq, fmpq]


class _Known(NamedTuple):
    """A number that is within `radius` of `value`."""

    value: fmpq
    radius: fmpq = ZERO

    def ball(self) -> arb:
        return self.value + arb(0, self.radius)


class _Direction(NamedTuple):
    """A basis vector, and its product with the normalised v, which lies in [1/2, 3/2]."""

    token: Token
    product: _Known


def learn(oracle: Oracle, promises: Promises) -> Result:
    dim, D = oracle.dim, promises.max_denominator
    B = max(ONE, required(promises.norm_bound, "norm_bound"))
    wanted = min(ONE, required(promises.epsilon, "epsilon") / dim)
    # Two fractions with denominators up to D are at least 1/D^2 apart. An entry of W is 4 times a
    # signed sum of four products u^T W w.
    product_accuracy = (wanted if D is None else fmpq(1, 4 * D * D)) / 16
    v_accuracy = min(wanted, product_accuracy / (1024 * B * B))
    oracle.expect(None)

    signs = [_sign(oracle, index) for index in range(dim)]
    if not any(signs):
        return zero_function(oracle, promises)
    pivot = _largest(oracle, signs)
    P = Token.unit(pivot, fmpq(signs[pivot]))
    v = [
        _Known(fmpq(sign))
        if index == pivot or not sign
        else _ratio(oracle, P, index, sign, v_accuracy, D)
        for index, sign in enumerate(signs)
    ]
    basis = [
        _Direction(P, _Known(ONE))
        if index == pivot
        else _Direction(P + Token.unit(index, _HALF), _Known(1 + value / 2, radius / 2))
        for index, (value, radius) in enumerate(v)
    ]

    # A product moves by at most 51 B^2 times its threshold, whose bracket starts with radius 3/2.
    steps = ceil_log2(96 * B * B / product_accuracy)
    oracle.expect(oracle.queries + steps * dim**2)
    settler = Settler("W", D)
    with working_precision(steps + 64):
        products = [[_product(oracle, u, w, B, steps) for w in basis] for u in basis]
        columns = zip(*(_to_axes(row, pivot, signs[pivot]) for row in products), strict=True)
        rows = zip(*(_to_axes(list(line), pivot, signs[pivot]) for line in columns), strict=True)
        W = [settler.settle(row) for row in rows]

    radii = [entry.radius for entry in v]
    v_error = round_up(sqrt_above(dot(radii, radii)))
    notes = ["labels hide the size of v, so it comes back up to positive scale, with max |v_i| = 1"]
    if v_error and not settler.error:
        notes.append("W is exact, but the direction of v is no fraction of a size that was tried")
    model = Attention(W, [entry.value for entry in v])
    return conclude(oracle, promises, model, settler.error, v_error, tuple(notes))


def _sign(oracle: Oracle, index: int) -> int:
    axis = Token.unit(index)
    positive, negative = bool(oracle.ask([axis])), bool(oracle.ask([-axis]))
    if positive and negative:
        raise Failed(
            f"{describe([axis])} and {describe([-axis])} both have the label 1, "
            "but a head's output on one token is linear"
        )
    return positive - negative


def _largest(oracle: Oracle, signs: list[int]) -> int:
    """The index of a largest |v_i|."""
    best, *others = (index for index, sign in enumerate(signs) if sign)
    for index in others:
        if oracle.ask([Token.sparse({index: fmpq(signs[index]), best: fmpq(-signs[best])})]):
            best = index
    return best


def _bisect(above: Callable[[fmpq], object], interval: Interval, steps: int) -> Interval:
    low, high = interval
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (low, middle) if above(middle) else (middle, high)
    return low, high


def _ratio(
    oracle: Oracle, P: Token, index: int, sign: int, accuracy: fmpq, D: int | None
) -> _Known:
    """v_i/|v_p|, from the labels of [t P - e_i]."""

    def probe(t: fmpq) -> Token:
        return P * t - Token.unit(index)

    interval = (ZERO, ONE) if sign > 0 else (-ONE, ZERO)
    steps, taken = ceil_log2(1 / accuracy), 0
    # The ratio's denominator is at most D^2 |v_p|.
    most = steps if D is None else 2 * (2 * D.bit_length() + _MOST_VALUE_BITS)
    while True:
        low, high = interval = _bisect(lambda t: oracle.ask([probe(t)]), interval, steps)
        # If a token and its negation both have the label 0, its product with v is exactly 0.
        guess = simplest_between(low, high)
        if guess is not None and not (oracle.ask([probe(guess)]) or oracle.ask([-probe(guess)])):
            return _Known(guess)
        steps = taken = taken + steps
        if taken >= most:
            return _Known((low + high) / 2, (high - low) / 2)


def _product(oracle: Oracle, u: _Direction, w: _Direction, B: fmpq, steps: int) -> arb:
    """A ball around u^T W w, from the labels of [k a + b; b]."""
    b_scale = -1 / (4 * B)
    a_scale = -b_scale * w.product.value / u.product.value
    b = w.token * b_scale
    interval = _LOWEST_K, _HIGHEST_K
    low, high = _bisect(lambda k: oracle.ask([u.token * (k * a_scale) + b, b]), interval, steps)

    # With t = a^T W b and rho = -a.v/b.v, which is 1 but for the error in v, the label is 1 exactly
    # when rho k sigmoid(k t) > 1. So each label that was seen bounds t, monotone or not.
    rho = u.product.ball() / u.product.value * w.product.value / w.product.ball()
    score = (-(rho * high - 1).log() / high).union(-(rho * low - 1).log() / low)
    product = score / (a_scale * b_scale)
    # Basis vectors have a squared length of at most 5/4.
    possible = product.is_finite() and not product.abs_lower() > B * fmpq(5, 4)
    if low == _LOWEST_K or high == _HIGHEST_K or not possible:
        raise Failed(
            f"the labels of [k a + b; b] with [a; b] = {describe([u.token * a_scale, b])} put the "
            f"threshold at k = {float(arb(low)):.2f}, which no head with a norm of at most "
            f"{brief(B)} does"
        )
    return product


def _to_axes(products: list[arb], pivot: int, sign: int) -> list[arb]:
    """A linear form on the axes, from its values on P = sign e_p and the P + e_i/2."""
    at_P = products[pivot]
    return [at_P * sign if i == pivot else 2 * (value - at_P) for i, value in enumerate(products)]


METHOD = Method(
    learn,
    answers=("label",),
    needs=("norm_bound", "epsilon"),
    needs_if_inexact=(),
    welcomes=("max_denominator",),
    usual_oracle="label",
)
