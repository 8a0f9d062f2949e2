"""An oracle's answers as numbers of an arithmetic, so that one learner serves every precision."""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, fmpq

from symattn.errors import InputError
from symattn.numbers.arithmetic import EXACT, Arithmetic, Balls, Number
from symattn.numbers.float_types import FloatType
from symattn.numbers.rationals import ceil_log2, power_of_two
from symattn.numbers.tokens import Tokens
from symattn.oracles.protocol import Oracle

_GUARD_BITS = 32

Ask = Callable[[Tokens], Number]


class Reading(NamedTuple):
    """`ask(X)` is f(X) itself or a ball around it. Use both inside `with K.working():`."""

    K: Arithmetic
    ask: Ask


def reading(oracle: Oracle, extra_bits: int = 0) -> Reading:
    """The exact field for exact answers, and balls of the promised radius for bounded ones.

    Balls get enough bits for answers of about size 1; larger ones under an absolute error promise
    need `extra_bits`.
    """
    if oracle.answers.kind == "exact":
        return Reading(EXACT, oracle.ask)
    error = oracle.answers.error
    if oracle.answers.kind == "float" and oracle.answers.token_type:
        return _float_reading(oracle, oracle.answers.token_type)
    if error is None:
        raise InputError(f"the oracle {oracle.answers.name} promises no bound on its error")
    bits = max(32, -ceil_log2(error.absolute) if error.absolute else 0)
    K = Balls(bits + _GUARD_BITS + extra_bits)
    with K.working():
        absolute = arb(0, error.absolute)
        relative = arb(0, error.relative / (1 - error.relative))
        # Below this size the absolute error is the larger.
        crossover = arb(error.absolute * (1 - error.relative)) / error.relative
    query: Ask = oracle.ask

    def ask(X: Tokens) -> arb:
        answer: fmpq = query(X)
        ball = arb(answer)
        size = abs(ball)
        if size <= crossover or not error.relative:
            return ball + absolute
        if size > crossover:
            return ball + ball * relative
        return ball + arb(0, error.radius(answer))

    return Reading(K, ask)


def _float_reading(oracle: Oracle, kind: FloatType) -> Reading:
    """Balls as wide as one rounding. They gauge the noise, and enclose nothing for certain."""
    relative, absolute = arb(0, power_of_two(-kind.bits)), arb(0, kind.least)
    query: Ask = oracle.ask

    def ask(X: Tokens) -> arb:
        ball = arb(query(X))
        return ball + ball * relative + absolute if ball != 0 else ball

    return Reading(Balls(kind.bits + _GUARD_BITS), ask)
