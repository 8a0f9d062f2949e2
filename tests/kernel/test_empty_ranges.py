"""A range whose end is not a size may be empty, so it has no first or last place."""

import pytest

from symattn.kernel.errors import RuleError
from symattn.kernel.operators import FALSE, POSITIVE, has_sign
from symattn.kernel.rules import derive
from symattn.kernel.terms import INTEGER, SIZE, num, over, variable

K, N = variable("k", INTEGER), variable("n", SIZE)


def never(high):
    return derive("assume", over("all", num(0), high, lambda j: FALSE))


@pytest.mark.parametrize("high", [K, N - 1, num(0)])
def test_no_place_is_taken_from_a_range_that_may_be_empty(high):
    true = derive("algebra", has_sign(num(1), POSITIVE), [], num(1))
    for place in (num(0), high - 1):
        with pytest.raises(RuleError, match="out of range"):
            derive("specialise", FALSE, [never(high)], place)
        with pytest.raises(RuleError, match="out of range"):
            derive("exhibit", over("any", num(0), high, lambda j: true.fact), [true], place)


def test_a_size_has_a_first_and_a_last_place():
    for place in (num(0), N - 1):
        assert derive("specialise", FALSE, [never(N)], place).fact is FALSE
