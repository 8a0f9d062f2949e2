import math
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import symattn
from symattn.numbers.exact import Exact

SIGMOID = Exact.sigmoid(1)
SPECS = [".3f", "12.4e", "+.0f", "g", ".2%", ".5", "<010.2G", ",.1f", ".0e", "f"]


def test_floats_mix_in_as_their_binary_values():
    assert SIGMOID - 1.5 == SIGMOID - Fraction(3, 2) == -(1.5 - SIGMOID)
    assert (SIGMOID + 0.1) - SIGMOID == Fraction(0.1) != (SIGMOID + Decimal("0.1")) - SIGMOID
    assert 0.5 * SIGMOID == SIGMOID / 2.0 == 1 / (np.float64(2) / SIGMOID)
    assert SIGMOID - np.float32(0.5) == SIGMOID - 0.5
    assert -math.inf < SIGMOID < math.inf
    with pytest.raises(symattn.InputError, match="not a finite number"):
        SIGMOID + math.nan


@given(
    st.floats(1e-290, 1e8) | st.floats(-99, -1e-9) | st.sampled_from([0.0, 2.5, 0.125, 9.5, 1e3])
)
def test_a_rational_rounds_and_formats_as_its_float_does(number):
    value = Exact.of(number)
    for function in (round, math.floor, math.ceil, math.trunc, int, lambda x: round(x, 2)):
        assert function(value) == function(number)
    assert [format(value, spec) for spec in SPECS] == [format(number, spec) for spec in SPECS]


def test_digits_are_right_past_those_of_a_float():
    with mpmath.workdps(60):
        assert f"{SIGMOID:.40f}" == mpmath.nstr(1 / (1 + mpmath.exp(-1)), 40, strip_zeros=False)
    tiny = Exact.exp(-(10**12))
    assert (math.floor(1 - tiny), math.ceil(tiny), int(tiny - 1)) == (0, 1, 0)
    assert (round(tiny + 0.5), round(1.5 - tiny)) == (1, 1)
    assert f"{tiny:.3e} {-tiny:.2f}" == "5.600e-434294481904 -0.00"
    assert math.floor(Exact.exp(100)) == 26881171418161354484126255515800135873611118
    with pytest.raises(OverflowError):
        round(1 / tiny)


def test_a_format_without_digits_pads_the_exact_text():
    assert f"{SIGMOID}|{SIGMOID:>12}" == "sigmoid(1)|  sigmoid(1)"


def test_threads_get_the_serial_balls_and_leave_the_precision_alone():
    value, before = SIGMOID + Exact.sigmoid(Fraction(1, 3)), flint.ctx.prec

    def enclosure(bits):
        ball = value.ball(bits)
        return ball.mid().man_exp(), ball.rad().man_exp(), f"{value:.30f}"

    precisions = [20, 3000, 100, 700] * 100
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(enclosure, precisions)) == list(map(enclosure, precisions))
    assert flint.ctx.prec == before
