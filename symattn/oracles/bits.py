"""The oracle `bits:N`: the output to within 2^-N max(1, |f(X)|), and no better."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from flint import arb, ctx, fmpq

from symattn.errors import InputError, Undecided
from symattn.models.base import Model
from symattn.numbers.arithmetic import Balls
from symattn.numbers.limits import MAX_BITS, MAX_WORKING_BITS
from symattn.numbers.precision import PRECISION_LOCK
from symattn.numbers.rationals import ZERO, power_of_two, whole_number
from symattn.numbers.tokens import Tokens
from symattn.oracles.counting import CountingOracle, OracleOptions
from symattn.oracles.protocol import Answers, ErrorPromise
from symattn.oracles.repeats import RememberingBalls

_GUARD_BITS = 32

_power_of_two = lru_cache(maxsize=64)(power_of_two)


def make(target: Model, spec: str, options: OracleOptions) -> CountingOracle:
    answers = bits_answers(spec)
    return CountingOracle(_rounded_output(target, _bits(spec)), target.dim, answers, target)


def _bits(spec: str) -> int:
    _, _, written = spec.partition(":")
    if not written.strip():
        raise InputError("the oracle bits needs a precision, as in bits:256")
    return whole_number(written, "the N of bits:N", 1, MAX_BITS)


def bits_answers(spec: str) -> Answers:
    """What the oracle "bits:N" promises."""
    bits = _bits(spec)
    error = power_of_two(-bits)
    return Answers(f"bits:{bits}", "bounded", ErrorPromise(error, error), bits)


def _rounded_output(target: Model, bits: int) -> Callable[[Tokens], Any]:
    """X -> a dyadic rational within 2^-bits max(1, |f(X)|) of f(X), or a tuple of them."""
    # Only the probes for several heads repeat their keys.
    arithmetic = RememberingBalls if len(target.as_heads() or ()) > 1 else Balls
    forward = target.forward(arithmetic(bits + _GUARD_BITS))

    def is_narrow(ball: arb) -> bool:
        return ball.is_finite() and ball.rel_one_accuracy_bits() >= bits + 4

    def answer(X: Tokens) -> Any:
        # Set by hand, since `working_precision` would add a tenth to the cost of a query.
        with PRECISION_LOCK:
            outer, precision = ctx.prec, bits + _GUARD_BITS
            try:
                while precision <= MAX_WORKING_BITS:
                    ctx.prec = precision
                    output = forward(X)
                    if target.outputs is None:
                        if is_narrow(output):
                            return _round_to_bits(output, bits)
                    elif all(is_narrow(arb(ball)) for ball in output):
                        return tuple(_round_to_bits(arb(ball), bits) for ball in output)
                    precision *= 2
            finally:
                ctx.prec = outer
        raise Undecided(f"the output could not be pinned down with {MAX_WORKING_BITS:,} bits")

    return answer


def _round_to_bits(ball: arb, bits: int) -> fmpq:
    """The midpoint m, rounded by at most 2^-(bits + 1) max(1, |m|)."""
    # Long integers stay in flint: converting them to Python's and back costs more than the rest.
    mantissa, power = ball.mid().man_exp()
    exponent, length = int(power), mantissa.bit_length()
    size = length + exponent
    step = size - 1 - bits if size > 0 else -bits
    if size < step:
        return ZERO
    if exponent < step:
        mantissa, exponent = ((mantissa >> (step - exponent - 1)) + 1) >> 1, step
    return mantissa * _power_of_two(exponent)
