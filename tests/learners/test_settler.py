from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

from symattn.learners.core.settler import Settler
from symattn.numbers.balls import endpoints


@given(st.floats(-1e30, 1e30), st.floats(0, 1e10) | st.sampled_from([1, 2**-40]))
def test_the_error_covers_the_ball_and_little_more(middle, radius):
    ball, settler = arb(middle, radius), Settler("W", None)
    [value] = settler.settle([ball])
    low, high = endpoints(ball)
    assert max(high - value, value - low) <= settler.error <= (high - low) * fmpq(52, 100)
