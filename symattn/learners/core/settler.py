"""From measured numbers to rationals: certified where they can be, and bounded where not."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from flint import arb, fmpq

from symattn.learners.core.result import Failed, Result
from symattn.numbers.arithmetic import Number
from symattn.numbers.balls import centre_and_radius
from symattn.numbers.exact import Exact
from symattn.numbers.matrices import Vector, dot
from symattn.numbers.rationals import (
    ZERO,
    brief,
    ceil_log2,
    power_of_two,
    round_up,
    shorten,
    sqrt_above,
)
from symattn.numbers.reconstruction import NoSuchRational, Reconstructor

NO_DENOMINATOR_BOUND = "exact entries need a bound on them: give --max-denominator"
SEVERAL_FRACTIONS = "the answers leave room for more than one fraction"

_DIGITS = 8
_FINE = 30  # the bits of a ball's radius, so it is a whole number of 2^-_FINE steps
_MOST_EXPONENT = 2**20

_power_of_two = lru_cache(maxsize=256)(power_of_two)


class Settler:
    """Settles the entries of one parameter, and keeps a rigorous bound on their total error."""

    def __init__(self, name: str, max_denominator: int | None) -> None:
        self._name, self._max_denominator = name, max_denominator
        self._reconstruct = Reconstructor(max_denominator) if max_denominator else None
        # For each exponent of a step, the sum of the squared errors, in fine parts of it.
        self._squares: Counter[int] = Counter()
        self._extreme: list[fmpq] = []

    def certain(self, value: Number) -> fmpq | None:
        """The rational that the value must be, if there is only one."""
        if type(value) is fmpq:
            return value
        if type(value) is Exact:
            rational = value.rational()
            if rational is None:
                raise Failed(f"{self._name} has the irrational entry {shorten(str(value))}")
            return rational
        try:
            return self._reconstruct(value) if self._reconstruct else None
        except NoSuchRational as error:
            raise Failed(
                f"an entry of {self._name} lies in {error}, which holds no fraction with a "
                f"denominator up to {brief(fmpq(self._max_denominator or 0))}: either that bound "
                "is too low or the answers do not come from such a model"
            ) from None

    def settle(self, values: Iterable[Number]) -> Vector:
        """Each value's certain rational, or else a near one whose error joins the bound."""
        certain = self.certain
        return tuple([self._approximate(x) if (r := certain(x)) is None else r for x in values])

    def _approximate(self, ball: arb) -> fmpq:
        if not ball.is_finite():
            raise Failed(f"the answers are too coarse to bound an entry of {self._name}")
        # In whole numbers, since a large W spends most of its time here.
        (middle, power), (radius, scale) = ball.mid().man_exp(), ball.rad().man_exp()
        if not radius or max(abs(power), abs(scale)) > _MOST_EXPONENT:
            centre, reach = centre_and_radius(ball)
            self._extreme.append(reach)
            return centre
        # Digits far below the radius say nothing, so the radius counts at most 2^_DIGITS steps.
        step = int(scale) + (radius - 1).bit_length() - _DIGITS
        fine = (int(radius) << _DIGITS + _FINE >> (radius - 1).bit_length()) + (1 << _FINE)
        self._squares[step] += fine * fine
        shift = step - int(power)
        rounded = ((middle >> (shift - 1)) + 1) >> 1 if shift > 0 else middle << -shift
        return rounded * _power_of_two(step)

    @property
    def error(self) -> fmpq:
        """A bound on the Euclidean error of all that was settled. Zero means exact."""
        squares = [
            total * power_of_two(2 * (step - _FINE)) for step, total in self._squares.items()
        ]
        return round_up(sqrt_above(sum(squares, dot(self._extreme, self._extreme))))

    @property
    def missing_bits(self) -> int | None:
        """About how many more bits would make every entry certain, given a denominator bound."""
        if not self._max_denominator:
            return None
        radii = [power_of_two(step + _DIGITS) for step in self._squares]
        if not (widest := max([ZERO, *radii, *self._extreme])):
            return 0
        return max(0, ceil_log2(2 * widest * self._max_denominator**2)) + 2


def shortfall(bits: int | None, *settlers: Settler) -> tuple[str, int | None]:
    """Why answers of so many bits left entries uncertain, and about how many would do."""
    missing = [settler.missing_bits for settler in settlers]
    if None in missing:
        return NO_DENOMINATOR_BOUND, None
    if bits is None:
        return SEVERAL_FRACTIONS, None
    bits += max(count or 0 for count in missing)
    return f"{SEVERAL_FRACTIONS}; about {bits:,} bits would do", bits


def explain_bounded(result: Result, bits: int | None, *settlers: Settler) -> Result:
    """The result, with the reason if it is only bounded."""
    if result.status != "bounded":
        return result
    reason, needed = shortfall(bits, *settlers)
    return replace(result, reason=reason, bits_needed=needed)
