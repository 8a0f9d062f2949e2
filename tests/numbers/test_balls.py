import pytest
from flint import arb, fmpq

import symattn
from symattn.numbers.balls import endpoints, midpoint, radius


def test_ordinary_balls_are_spelt_out_exactly():
    ball = arb(0.75) + arb(0, 0.125)
    assert midpoint(ball) == fmpq(3, 4)
    assert endpoints(ball) == (midpoint(ball) - radius(ball), midpoint(ball) + radius(ball))
    assert fmpq(1, 8) <= radius(ball) < fmpq(1, 7)


def test_a_vanishing_ball_is_still_enclosed():
    tiny = arb(-(10**13)).exp()
    low, high = endpoints(tiny)
    assert midpoint(tiny) == 0
    assert low < tiny < high


@pytest.mark.parametrize("ball", [arb(10**13).exp(), arb(1) / 0])
def test_a_vast_ball_is_undecided(ball):
    with pytest.raises(symattn.Undecided):
        midpoint(ball)
