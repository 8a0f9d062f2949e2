"""An oracle's answers as numbers of an arithmetic, so that one learner serves every precision."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from flint import arb

from symattn.errors import InputError
from symattn.numbers.arithmetic import EXACT, Arithmetic, Balls, Number
from symattn.numbers.exact import Exact
from symattn.numbers.rationals import ceil_log2, power_of_two
from symattn.numbers.tokens import Tokens
from symattn.oracles.protocol import Answer, Answers, Oracle

_GUARD_BITS = 32

Ask = Callable[[Tokens], Number]


class Reading(NamedTuple):
    """`ask(X)` is f(X) as a number that carries its error. Use it inside `with K.working():`."""

    K: Arithmetic
    ask: Ask
    prepare: Callable[[Iterable[Tokens]], None] = lambda queries: None  # as the oracle's


def reading(oracle: Oracle, extra_bits: int = 0) -> Reading:
    """The exact field for exact answers, and for others balls as wide as their error.

    Around floats, the balls are as wide as one rounding: they gauge the noise, and enclose nothing
    for certain. Balls get enough bits for answers of about size 1; larger ones under an absolute
    error need `extra_bits`.
    """
    answers, query = oracle.answers, oracle.ask
    if answers.kind == "exact":
        return Reading(EXACT, query, oracle.prepare)
    if answers.kind == "label":
        raise InputError(f"the oracle {answers.name} promises no bound on its error")
    error, floats = answers.gauge, answers.float_type
    bits = floats.bits if floats else max(32, -ceil_log2(error.absolute) if error.absolute else 0)
    K = Balls(bits + _GUARD_BITS + extra_bits)
    with K.working():
        absolute = arb(0, error.absolute)
        relative = arb(0, error.relative if floats else error.relative / (1 - error.relative))
        # Below this size the absolute error is the larger.
        crossover = arb(error.absolute * (1 - error.relative)) / error.relative

    def promised(X: Tokens) -> arb:
        answer: Number = query(X)
        ball = arb(answer)
        size = abs(ball)
        if size <= crossover or not error.relative:
            return ball + absolute
        if size > crossover:
            return ball + ball * relative
        return ball + arb(0, error.radius(answer))

    def rounded(X: Tokens) -> arb:
        answer: Number = query(X)
        ball = arb(answer)
        return ball + ball * relative + absolute if answer else ball

    return Reading(K, rounded if floats else promised, oracle.prepare)


def as_ball(answer: Answer, answers: Answers, bits: int) -> arb:
    """A ball around the output. An exact answer is read to so many bits."""
    if isinstance(answer, Exact):
        return answer.ball(bits) + arb(0, power_of_two(-bits))
    return arb(answer, answers.radius(answer))
