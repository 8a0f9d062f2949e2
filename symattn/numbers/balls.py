"""From balls to rationals. Nothing else here calls `arb.fmpq`.

A ball can hold e^(-10^13) in a few words, but FLINT ends the process if asked to spell it out.
"""

from flint import arb, fmpq

from symattn.errors import Undecided
from symattn.numbers.limits import MAX_WORKING_BITS
from symattn.numbers.rationals import ZERO, power_of_two


def midpoint(ball: arb) -> fmpq:
    """The centre of a finite ball, or 0 if that is below 2^-MAX_WORKING_BITS."""
    return _spelt_out(ball.mid())[0]


def radius(ball: arb) -> fmpq:
    """At least the radius of a finite ball."""
    value, lost = _spelt_out(ball.rad())
    return value + lost


def centre_and_radius(ball: arb) -> tuple[fmpq, fmpq]:
    """`midpoint`, and how far from it the ball can reach."""
    centre, lost = _spelt_out(ball.mid())
    return centre, radius(ball) + lost


def endpoints(ball: arb) -> tuple[fmpq, fmpq]:
    """The ends of an interval that holds a finite ball."""
    centre, reach = centre_and_radius(ball)
    return centre - reach, centre + reach


def _spelt_out(point: arb) -> tuple[fmpq, fmpq]:
    """A ball of radius 0 as a rational, and a bound on what that leaves out."""
    if not point.is_finite():
        raise Undecided("a number could not be enclosed at the working precision")
    mantissa, exponent = point.man_exp()
    size = exponent + mantissa.bit_length()
    if size > MAX_WORKING_BITS:
        raise Undecided(f"the number {point.str(6, radius=False)} is too large to work with")
    if size < -MAX_WORKING_BITS:
        return ZERO, power_of_two(-MAX_WORKING_BITS)
    return point.fmpq(), ZERO
