from decimal import Decimal
from fractions import Fraction
from math import ceil, floor

import ml_dtypes
import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import symattn
from symattn.errors import InputError
from symattn.numbers.balls import endpoints
from symattn.numbers.rationals import round_up, sqrt_above, to_fraction, to_rational
from symattn.numbers.reconstruction import NoSuchRational, Reconstructor


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("0.1", Fraction(1, 10)),
        (" −3 / 7 ", Fraction(-3, 7)),
        ("1E-3", Fraction(1, 1000)),
        ("+.5e1", 5),
        ("007", 7),
        ("-2^-3", Fraction(-1, 8)),
        pytest.param("1" + "0" * 10_000, 10**10_000, id="long"),
        (0.1, Fraction(0.1)),
        (Decimal("0.1"), Fraction(1, 10)),
        (np.float32(0.1), Fraction(13421773, 2**27)),
        (np.int64(-3), -3),
        (ml_dtypes.bfloat16(1.5), Fraction(3, 2)),
        (sympy.Rational(2, 3), Fraction(2, 3)),
        (sympy.Float(0.25), Fraction(1, 4)),
        (mpmath.mpf(-0.75), Fraction(-3, 4)),
    ],
)
def test_reads_numbers_exactly(value, expected):
    assert to_fraction(to_rational(value)) == expected


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("1,5", "ambiguous"),
        ("1/0", "zero denominator"),
        ("1e999999999", "limit"),
        ("2^999999999", "limit"),
        ("NaN", "finite"),
        (float("inf"), "finite"),
        (mpmath.nan, "finite"),
        ("1 000", "not a number"),
        ("", "not a number"),
        (True, "expected a number"),
        (np.True_, "expected a number"),
        (sympy.pi, "not a rational"),
        (mpmath.pi, "not a rational"),
        (1j, "not a rational"),
    ],
)
def test_refuses_what_is_not_one_rational(value, cause):
    with pytest.raises(InputError, match=cause):
        to_rational(value)


@given(st.fractions(min_value=Fraction(1, 10**30)))
def test_rounded_bounds_are_tight_upper_bounds(fraction):
    x = to_rational(fraction)
    assert x <= round_up(x) <= x * fmpq(101, 100)
    assert x <= sqrt_above(x) ** 2 <= x * fmpq(1_000_001, 10**6)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.fractions(-3, 3, max_denominator=40), st.integers(2, 16)), max_size=6),
    st.integers(1, 30),
)
def test_reconstruction_agrees_with_listing_every_fraction(balls, bound):
    reconstruct = Reconstructor(bound)
    for middle, bits in balls:
        with ctx.workprec(80):
            ball = arb(to_rational(middle), fmpq(1, 2**bits))
            low, high = map(to_fraction, endpoints(ball))
            inside = {
                Fraction(p, q)
                for q in range(1, bound + 1)
                for p in range(ceil(low * q), floor(high * q) + 1)
            }
            try:
                found = reconstruct(ball)
            except NoSuchRational:
                assert not inside
                continue
        if found is None:
            assert (high - low) * bound**2 > Fraction(99, 100)
        else:
            assert inside == {to_fraction(found)}


def test_an_exact_answer_is_a_number_if_it_is_rational():
    oracle = symattn.oracle(symattn.Attention([[1]], ["2/3"]))
    assert symattn.Attention([[1]], [oracle([[1]])]) == oracle.target
    assert to_rational(oracle([[0]])) == 0
    with pytest.raises(InputError, match="is not a rational"):
        to_rational(oracle([[1], [2]]))


class Table:
    """As a pandas frame of one row is."""

    def keys(self):
        return [0, 1]

    def __iter__(self):
        return iter(self.keys())


@pytest.mark.parametrize("v", [Table(), frozenset([5, 1]), bytearray(b"12"), {0: 5, 1: 1}])
def test_what_only_looks_like_a_list_is_no_vector(v):
    with pytest.raises(InputError, match="v: expected a list of numbers"):
        symattn.Attention(np.eye(2), v)


def test_a_masked_entry_is_no_number():
    with pytest.raises(InputError, match="expected a number"):
        symattn.Layer([{"W": np.ma.array([[1.0]], mask=True), "M": [[1]]}])
