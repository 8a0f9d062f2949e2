"""The oracle `bits:N`: the output to within 2^-N max(1, |f(X)|), and no better."""

from collections.abc import Callable
from functools import lru_cache

from flint import arb, ctx, fmpq

from symattn.errors import InputError, Undecided
from symattn.models.base import Model
from symattn.numbers.arithmetic import Balls
from symattn.numbers.limits import MAX_BITS, MAX_WORKING_BITS
from symattn.numbers.rationals import ZERO, power_of_two, whole_number
from symattn.numbers.tokens import Tokens
from symattn.oracles.counting import CountingOracle, OracleOptions
from symattn.oracles.protocol import Answers, ErrorPromise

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


def _rounded_output(target: Model, bits: int) -> Callable[[Tokens], fmpq]:
    """X -> a dyadic rational within 2^-bits max(1, |f(X)|) of f(X)."""
    forward = target.forward(Balls(bits + _GUARD_BITS))

    def answer(X: Tokens) -> fmpq:
        # Set by hand, since `ctx.workprec` would add a tenth to the cost of a query.
        outer, precision = ctx.prec, bits + _GUARD_BITS
        try:
            while precision <= MAX_WORKING_BITS:
                ctx.prec = precision
                ball = forward(X)
                if ball.is_finite() and ball.rel_one_accuracy_bits() >= bits + 4:
                    return _round_to_bits(ball, bits)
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
