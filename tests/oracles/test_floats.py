from fractions import Fraction

import numpy
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from ml_dtypes import bfloat16

import symattn
from symattn import Attention
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.rationals import to_rational

SCALARS = {
    "float64": numpy.float64,
    "float32": numpy.float32,
    "float16": numpy.float16,
    "bfloat16": bfloat16,
}


@settings(max_examples=300)
@given(st.sampled_from(list(SCALARS)), st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_rounding_agrees_with_numpy(name, number):
    with numpy.errstate(over="ignore"):
        expected = float(SCALARS[name](numpy.float32(number)))
    assert FLOAT_TYPES[name].nearest(to_rational(number)) == expected
    assert FLOAT_TYPES[name].holds(to_rational(number)) == (expected == number)


def test_rounding_happens_once():
    tie = 1 + fmpq(1, 2**11)
    assert FLOAT_TYPES["float16"].nearest(tie) == 1
    assert FLOAT_TYPES["float16"].nearest(tie + fmpq(1, 2**80)) == 1 + 2**-10
    assert FLOAT_TYPES["float64"].nearest(fmpq(-1, 3)) == -1 / 3


@pytest.mark.parametrize("name", SCALARS)
def test_every_addition_is_rounded_to_the_type(name):
    big = 2 ** FLOAT_TYPES[name].bits
    head = Attention([[0] * 3] * 3, [big, 1, 1])
    assert symattn.oracle(head, name)([[1, 1, 1]]) == big


@pytest.mark.parametrize("name", SCALARS)
@pytest.mark.parametrize("options", [{}, {"heads": 2}, {"hidden": 3}])
def test_answers_are_members_of_the_type_near_the_true_value(name, options):
    target, kind = symattn.random_target(2, 1, **options), FLOAT_TYPES[name]
    X = [[1, "1/2"], ["-1/4", 1], [Fraction(1, 3), "-1/8"]]
    answer = symattn.oracle(target, name)(X)
    assert type(answer) is float
    assert kind.holds(to_rational(answer))
    assert abs(answer - float(target(X))) < 100 * 2.0**-kind.bits


def test_overflow_names_the_query():
    with pytest.raises(symattn.InputError, match=r"X = \[\[1\], \[2\]\] overflows float16"):
        symattn.oracle(Attention([[10**6]], [1]), "float16")([[1], [2]])
