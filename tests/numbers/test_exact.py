import operator
import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from symattn.errors import InputError
from symattn.numbers.exact import DomainError, Exact, OutsideField
from symattn.numbers.symbolic import from_sympy, sigmoid

small = st.fractions(-4, 4, max_denominator=6)


def mp(fraction):
    return mpmath.mpf(fraction.numerator) / fraction.denominator


@st.composite
def values(draw):
    """An exact value, and the same one computed by mpmath."""
    a, b, c, s, t = (draw(small) for _ in range(5))
    with mpmath.workdps(120):
        number = mp(a) + mp(b) * mpmath.sigmoid(mp(s)) + mp(c) * mpmath.exp(mp(t))
    return a + b * Exact.sigmoid(s) + c * Exact.exp(t), number


@given(values(), values(), st.sampled_from(["add", "sub", "mul", "truediv"]))
def test_operations_agree_with_mpmath_and_sympy(left, right, name):
    (x, x_number), (y, y_number) = left, right
    if name == "truediv" and not y:
        with pytest.raises(ZeroDivisionError):
            x / y
        return
    result = getattr(operator, name)(x, y)
    with mpmath.workdps(120):
        expected = getattr(operator, name)(x_number, y_number)
        assert abs(mpmath.mpf(result.ball(300).mid().str(90, radius=False)) - expected) < 1e-70
        assert abs(mpmath.mpf(sympy.sympify(result).evalf(60)) - expected) < 1e-45
        assert result.sign() == (0 if abs(expected) < 1e-100 else mpmath.sign(expected))


@given(values(), values(), values())
def test_field_laws_hold_exactly(first, second, third):
    x, y, z = first[0], second[0], third[0]
    assert x * (y + z) == x * y + x * z
    assert (x + y) - y == x
    assert not y or (x / y) * y == x
    assert x + Exact.exp(-(10**9)) > x


@given(values())
def test_round_trips(value):
    x = value[0]
    assert from_sympy(sympy.sympify(x)) == x
    assert from_sympy(sympy.sympify(x).rewrite(sympy.exp)) == x
    assert from_sympy(sympy.sympify(str(x), locals={"sigmoid": sigmoid})) == x
    assert pickle.loads(pickle.dumps(x)) == x


@pytest.mark.parametrize("score", [0, Fraction(-7, 4), 10**6, -(2**60), Fraction(1, 10**50)])
def test_logit_inverts_sigmoid_at_any_size(score):
    weight = Exact.sigmoid(score)
    assert 0 < weight < 1
    assert Exact.of((weight / (1 - weight)).log()) == score


def test_log_says_why_it_has_no_answer():
    with pytest.raises(OutsideField):
        Exact.of(2).log()
    with pytest.raises(DomainError):
        (1 - Exact.exp(1)).log()


def test_sign_of_a_near_cancellation():
    t = Fraction(1, 10**200)
    assert Exact.exp(t) > 1 + t
    assert Exact.exp(t) < 1 + t + t * t
    assert Exact.sigmoid(1) + Exact.sigmoid(2) != Exact.sigmoid(1 + t) + Exact.sigmoid(2 - t)


def test_zero_is_found_across_different_denominators():
    e = Exact.exp(1)
    assert 1 / (e - 1) - 1 / (e + 1) - 2 / (e * e - 1) == 0


def test_notation():
    value = fmpq(2, 3) + 5 * Exact.sigmoid("-7/4")
    assert str(value) == "2/3 + 5*sigmoid(-7/4)"
    assert str(1 - Exact.sigmoid(-3)) == "sigmoid(3)"
    assert str(value - value) == "0"
    assert value._repr_latex_() == r"$\frac{2}{3} + 5\,\sigma\left(-\frac{7}{4}\right)$"
    assert value == sympy.Rational(2, 3) + 5 * sigmoid(sympy.Rational(-7, 4))


@pytest.mark.parametrize("text", ["pi", "sqrt(2)", "0.5*E", "x + 1", "log(2)", "exp(E)", "zoo"])
def test_values_outside_the_field_are_refused(text):
    with pytest.raises(InputError):
        from_sympy(sympy.sympify(text))


def test_fractional_powers_are_exact_or_refused():
    assert Exact.exp(3) ** 0.5 == Exact.exp("3/2")
    assert Exact.of(2) ** -3 == Exact.of("1/8")
    with pytest.raises(OutsideField):
        Exact.sigmoid(1) ** 0.5


def test_mpmath_gets_every_bit_of_a_tiny_value():
    with mpmath.workprec(300):
        assert mpmath.almosteq(mpmath.mpf(Exact.sigmoid(-9000)) * mpmath.exp(9000), 1, 2.0**-295)
        assert mpmath.mpf(Exact.of(0)) == 0
