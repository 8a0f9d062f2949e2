"""The arithmetics that forward passes and learners run on: the exact field, and balls."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from flint import arb, fmpq

from symattn.errors import Undecided
from symattn.numbers.exact import DomainError, Exact
from symattn.numbers.forms import BilinearForm, Factored, LinearForm
from symattn.numbers.matrices import Matrix, Vector
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ONE, ZERO
from symattn.numbers.sums import UNIT, Term
from symattn.numbers.tokens import Token

if TYPE_CHECKING:
    from symattn.numbers.array_arithmetic import ArrayArithmetic

# A number of some arithmetic. It has + - * /, and in an `Arithmetic` it mixes with rationals.
Number: TypeAlias = Any
# The score and the value of one token.
Scored: TypeAlias = tuple[Number, Number]


class ForwardArithmetic(Protocol):
    """All that a forward pass needs."""

    def number(self, rational: fmpq) -> Number: ...

    def linear(self, v: Vector) -> Callable[[Token], Number]:
        """x -> x.v"""

    def bilinear(
        self, W: Matrix, factors: Factored | None = None
    ) -> Callable[[Token, Token], Number]:
        """x, q -> x^T W q"""

    def average(self, tokens: Sequence[Scored]) -> Number:
        """The values under the softmax of the scores. Both come from the forms above."""

    def relu(self, x: Number) -> Number: ...

    def arrays(self) -> "ArrayArithmetic":
        """The same arithmetic on whole arrays. Only this needs NumPy."""


class Arithmetic(ForwardArithmetic, Protocol):
    """What a learner needs as well. Every answer is rigorous."""

    def working(self) -> AbstractContextManager[object]:
        """The block inside which operators have this arithmetic's precision."""

    def sign(self, x: Number) -> int | None:
        """-1, 0 or 1, or None if this arithmetic cannot tell."""

    def log_ratio(self, x: Number, y: Number) -> Number:
        """log(x/y), from numbers of this arithmetic.

        Raises `DomainError` if x/y <= 0 for certain, and `Undecided` if there is no result.
        """

    def ball(self, x: Number) -> arb:
        """A ball around x, for sizes and messages."""


class _RationalForms:
    """Scores and values stay rational, so that the softmax is the first inexact step."""

    def linear(self, v: Vector) -> Callable[[Token], fmpq]:
        return LinearForm(v).at

    def bilinear(
        self, W: Matrix, factors: Factored | None = None
    ) -> Callable[[Token, Token], fmpq]:
        return BilinearForm(W, factors).at


class _ExactField(_RationalForms):
    def number(self, rational: fmpq) -> Exact:
        return Exact.of(rational)

    def average(self, tokens: Sequence[Scored]) -> Exact:
        # Nearly every probe has two tokens, which need no sorting.
        if len(tokens) == 2:
            (s, y), (t, z) = tokens
            if y and z and (gap := t - s):
                if gap > ZERO:
                    gap, y, z = -gap, z, y
                return Exact(((((ZERO, y), (gap, z)), (UNIT[0], (gap, ONE))),))
        (top, total), *others = sorted(tokens, key=_SCORE, reverse=True)
        numerator: list[Term] = []
        denominator: list[Term] = []
        last, exponent, count = top, ZERO, ONE
        for score, value in others:
            if score == last:
                count, total = count + ONE, total + value
                continue
            if total:
                numerator.append((exponent, total))
            denominator.append((exponent, count))
            last, exponent, count, total = score, score - top, ONE, value
        if total:
            numerator.append((exponent, total))
        return Exact.quotient(tuple(numerator), (*denominator, (exponent, count)))

    def relu(self, x: Exact) -> Exact:
        return x if x.sign() > 0 else Exact()

    def arrays(self) -> "ArrayArithmetic":
        from symattn.numbers.array_arithmetic import ExactArrays

        return ExactArrays()

    def working(self) -> AbstractContextManager[object]:
        return nullcontext()

    def sign(self, x: Exact | fmpq) -> int:
        return Exact.of(x).sign()

    def log_ratio(self, x: Exact, y: Exact) -> fmpq:
        return x.log_over(y)

    def ball(self, x: Exact | fmpq) -> arb:
        return arb(x) if isinstance(x, fmpq) else x.ball(64)


class Balls(_RationalForms):
    """Midpoint-radius intervals: the true result of every operation lies in the ball it returns."""

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def number(self, rational: fmpq) -> arb:
        return arb(rational)

    def average(self, tokens: Sequence[Scored]) -> arb:
        *others, (top, value) = sorted(tokens, key=_SCORE)
        numerator, denominator = arb(value), _UNIT_WEIGHT
        last, weight = top, _UNIT_WEIGHT
        for score, value in others:
            if score is not last:
                last, weight = score, arb(score - top).exp()
            numerator += weight * value
            denominator += weight
        return numerator / denominator

    def relu(self, x: arb) -> arb:
        return x.max(_NOTHING)

    def arrays(self) -> "ArrayArithmetic":
        from symattn.numbers.array_arithmetic import BallArrays

        return BallArrays()

    def working(self) -> AbstractContextManager[object]:
        return working_precision(self.bits)

    def sign(self, x: arb | fmpq) -> int | None:
        if x > 0 or x < 0:
            return 1 if x > 0 else -1
        return 0 if x == 0 else None

    def log_ratio(self, x: arb, y: arb) -> arb:
        ratio = x / y
        logarithm = ratio.log()
        if logarithm.is_finite():
            return logarithm
        if ratio <= 0:
            raise DomainError(f"{ratio.str(5)} is not positive, so it has no logarithm")
        raise Undecided(f"cannot tell whether {ratio.str(5)} is positive at {self.bits} bits")

    def ball(self, x: arb | fmpq) -> arb:
        return arb(x)


EXACT = _ExactField()

_SCORE = itemgetter(0)
_NOTHING = arb(0)
_UNIT_WEIGHT = arb(1)
