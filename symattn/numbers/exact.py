"""The exact field: quotients of sums of c e^q, with decidable equality, sign and log."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import total_ordering
from math import isinf
from typing import Any

from flint import arb, fmpq, fmpz

from symattn.errors import Undecided
from symattn.numbers import notation, rounding, sums
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ONE, ZERO, shorten, to_rational
from symattn.numbers.sums import UNIT, Sum

Quotient = tuple[Sum, Sum]

# Up to this many quotients are cheap to put over one denominator.
FEW_QUOTIENTS = 6


class OutsideField(Undecided):
    """The result is a real number, but not one of the exact field."""


class DomainError(ArithmeticError):
    """The argument is certainly outside the function's domain."""


@total_ordering
class Exact:
    """A sum of quotients, kept apart because H of them have 2^H terms over one denominator.

    No numerator is empty, the denominators differ, and each denominator leads with 1 e^0.
    """

    __slots__ = ("quotients",)

    def __init__(self, quotients: tuple[Quotient, ...] = ()) -> None:
        self.quotients = quotients

    @staticmethod
    def of(number: Any) -> "Exact":
        if isinstance(number, Exact):
            return number
        rational = to_rational(number)
        return Exact(((((ZERO, rational),), UNIT),) if rational else ())

    @staticmethod
    def quotient(numerator: Sum, denominator: Sum) -> "Exact":
        if not denominator:
            raise ZeroDivisionError("division by an exact zero")
        if not numerator:
            return Exact()
        leading = denominator[0]
        if leading[0] or (leading[1] is not ONE and leading[1] != ONE):
            numerator = sums.divide(numerator, leading)
            denominator = sums.divide(denominator, leading) if len(denominator) > 1 else UNIT
        return Exact(((numerator, denominator),))

    @staticmethod
    def exp(exponent: Any) -> "Exact":
        rational = Exact.of(exponent).rational()
        if rational is None:
            raise OutsideField(f"exp({shorten(str(exponent))}) has an irrational exponent")
        return Exact(((((rational, ONE),), UNIT),))

    @staticmethod
    def sigmoid(score: Any) -> "Exact":
        odds = Exact.exp(score)
        return odds / (odds + 1)

    def expanded(self) -> Quotient:
        """The value over one denominator."""
        if len(self.quotients) == 1:
            return self.quotients[0]
        top: Sum = ()
        bottom = UNIT
        for numerator, denominator in self.quotients:
            top = sums.add(sums.multiply(top, denominator), sums.multiply(numerator, bottom))
            bottom = sums.multiply(bottom, denominator)
        return top, bottom

    def rational(self) -> fmpq | None:
        """The value if it is rational."""
        numerator, denominator = self.expanded()
        if not numerator:
            return ZERO
        term = sums.ratio(numerator, denominator)
        return term[1] if term and not term[0] else None

    def sign(self) -> int:
        if len(self.quotients) > 1:
            for bits in (128, 2048):
                with working_precision(bits):
                    ball = self._enclose()
                    if ball > 0 or ball < 0:
                        return 1 if ball > 0 else -1
        numerator, denominator = self.expanded()
        return sums.sign(numerator) * sums.sign(denominator)

    def log(self) -> fmpq:
        """The logarithm. It lies in the field only when it is rational."""
        term = sums.ratio(*self.expanded())
        if term and term[1] == ONE:
            return term[0]
        if self.sign() <= 0:
            raise DomainError(f"{shorten(str(self))} is not positive, so it has no logarithm")
        raise OutsideField(f"the logarithm of {shorten(str(self))} is irrational")

    def log_over(self, other: "Exact") -> fmpq:
        """log(self/other). A shared denominator cancels, so no quotient need be formed."""
        (a, b), (c, d) = self.expanded(), other.expanded()
        if b is d and a and (term := sums.ratio(a, c)) and term[1] == ONE:
            return term[0]
        return (self / other).log()

    def ball(self, bits: int) -> arb:
        """A ball around the value, of radius at most 2^-bits max(1, |value|)."""
        precisions = sums.rising_precisions(bits + 32)
        while True:
            with working_precision(next(precisions)):
                ball = self._enclose()
            if ball.is_finite() and ball.rel_one_accuracy_bits() > bits + 1:
                return ball

    def leading_digits(self, digits: int = 6) -> str | None:
        """However small the value is. None if they take too much precision to find."""
        ball = self.significant(4 * digits + 8)
        return None if ball is None else notation.decimal(ball, digits)

    def significant(self, bits: int) -> arb | None:
        """A ball of radius at most 2^-bits |value|."""
        # Over one denominator, equal terms cancel before anything is rounded.
        whole = Exact((self.expanded(),)) if len(self.quotients) <= FEW_QUOTIENTS else self
        for spare_bits in (128, 2048, 2**15, 2**18):
            with working_precision(bits + spare_bits):
                ball = whole._enclose()
                if ball.is_finite() and ball.rel_accuracy_bits() > bits:
                    return ball
        return None

    def _enclose(self) -> arb:
        parts = (sums.enclose(top) / sums.enclose(bottom) for top, bottom in self.quotients)
        return sum(parts, arb(0))

    def __add__(self, other: Any) -> "Exact":
        if type(other) is fmpq and len(self.quotients) == 1:
            numerator, denominator = self.quotients[0]
            return _shifted(numerator, denominator, other)
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        return _gathered(self.quotients + Exact.of(other).quotients)

    __radd__ = __add__

    def __sub__(self, other: Any) -> "Exact":
        if type(other) is fmpq and len(self.quotients) == 1:
            numerator, denominator = self.quotients[0]
            return _shifted(numerator, denominator, -other)
        return self + -Exact.of(other) if isinstance(other, _OPERANDS) else NotImplemented

    def __rsub__(self, other: Any) -> "Exact":
        if type(other) is fmpq and len(self.quotients) == 1:
            numerator, denominator = self.quotients[0]
            return _shifted(sums.negate(numerator), denominator, other)
        return (-self).__add__(other)

    def __neg__(self) -> "Exact":
        return Exact(tuple([(sums.negate(top), bottom) for top, bottom in self.quotients]))

    def __pos__(self) -> "Exact":
        return self

    def __abs__(self) -> "Exact":
        return -self if self.sign() < 0 else self

    def __mul__(self, other: Any) -> "Exact":
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        return _gathered(
            (sums.multiply(a, c), sums.multiply(b, d))
            for a, b in self.quotients
            for c, d in Exact.of(other).quotients
        )

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> "Exact":
        if type(other) is not Exact:
            if not isinstance(other, _OPERANDS):
                return NotImplemented
            return self * (1 / to_rational(other))
        (a, b), (c, d) = self.expanded(), other.expanded()
        if b is d or b == d:
            return Exact.quotient(a, c)
        return Exact.quotient(sums.multiply(a, d), sums.multiply(b, c))

    def __rtruediv__(self, other: Any) -> "Exact":
        return Exact.of(other) / self if isinstance(other, _OPERANDS) else NotImplemented

    def __pow__(self, exponent: Any) -> "Exact":
        power = to_rational(exponent)
        if power.q != 1:
            return Exact.exp(power * self.log())
        if power < 0:
            return 1 / self**-power
        if not power:
            return Exact.of(1)
        half = self ** (power.p // 2)
        return half * half * self if power.p % 2 else half * half

    def __bool__(self) -> bool:
        return len(self.quotients) == 1 or self.sign() != 0

    def __eq__(self, other: object) -> bool:
        difference = self._minus_comparable(other)
        return NotImplemented if difference is None else not difference

    def __lt__(self, other: Any) -> bool:
        difference = self._minus_comparable(other)
        return NotImplemented if difference is None else difference.sign() < 0

    def _minus_comparable(self, other: Any) -> "Exact | None":
        if isinstance(other, float) and isinf(other):
            return Exact.of(-1 if other > 0 else 1)  # only its sign is looked at
        if isinstance(other, _OPERANDS):
            return self - Exact.of(other)
        if hasattr(other, "free_symbols"):
            from symattn.numbers.symbolic import from_sympy

            # Left to SymPy, the comparison would be of syntax or of floats.
            return self - from_sympy(other)
        return None

    def __float__(self) -> float:
        # 1,200 bits reach below the smallest float.
        return float(self.ball(1200).mid())

    def __floor__(self) -> int:
        return rounding.floor(self)[0]

    def __ceil__(self) -> int:
        return -rounding.floor(-self)[0]

    def __int__(self) -> int:
        return self.__ceil__() if self.sign() < 0 else self.__floor__()

    __trunc__ = __int__

    def __round__(self, places: int | None = None) -> int | float:
        if places is None:
            return rounding.nearest(self)
        return float(rounding.to_decimal(self, places))

    def __format__(self, spec: str) -> str:
        return rounding.formatted(self, spec)

    def __repr__(self) -> str:
        return notation.write(self.quotients, notation.TEXT)

    def _repr_latex_(self) -> str:
        return f"${self._latex(None)}$"

    def _latex(self, printer: Any) -> str:
        return notation.write(self.quotients, notation.LATEX)

    def _mpmath_(self, precision: int, rounding: str) -> Any:
        import mpmath

        ball = self.significant(precision + 8)
        if ball is None:
            raise Undecided(f"the first {precision:,} bits of the value could not be pinned down")
        return mpmath.mpf(tuple(map(int, ball.mid().man_exp())), prec=precision)

    def _sympy_(self) -> Any:
        from symattn.numbers.symbolic import to_sympy

        return to_sympy(self)


# A float stands for its binary value, so the result is still exact.
_OPERANDS = (Exact, fmpq, int, fmpz, Fraction, float, Decimal)


def _shifted(numerator: Sum, denominator: Sum, rational: fmpq) -> Exact:
    """One quotient plus a rational. Learners do little else, so this skips `_gathered`."""
    if rational:
        numerator = sums.add(numerator, denominator, rational)
    return Exact(((numerator, denominator),) if numerator else ())


def _gathered(quotients: Iterable[Quotient]) -> Exact:
    """Add up quotients, merging those that share a denominator or are plain sums in disguise."""
    plain: Sum = ()
    merged: list[Quotient] = []
    for numerator, denominator in quotients:
        for index, (other, shared) in enumerate(merged):
            if shared == denominator:
                merged[index] = (sums.add(other, numerator), shared)
                break
        else:
            merged.append((numerator, denominator))
    kept = []
    for numerator, denominator in merged:
        if len(denominator) == 1:
            plain = sums.add(plain, numerator)
        elif term := sums.ratio(numerator, denominator):
            plain = sums.add(plain, (term,))
        elif numerator:
            kept.append((numerator, denominator))
    if plain and kept:
        numerator, denominator = kept.pop()
        if numerator := sums.add(numerator, sums.multiply(plain, denominator)):
            kept.append((numerator, denominator))
    elif plain:
        kept.append((plain, UNIT))
    return Exact(tuple(kept))
