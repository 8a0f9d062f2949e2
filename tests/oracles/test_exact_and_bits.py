from fractions import Fraction

import pytest
import sympy
from flint import ctx
from hypothesis import given, settings
from hypothesis import strategies as st

import symattn
from symattn.numbers.exact import Exact

TARGET = symattn.Attention(W=[["1/2", -3], [0, 2]], v=[1, "2/3"])

entries = st.builds(
    lambda digits, power: digits * Fraction(10) ** power,
    st.integers(-9, 9),
    st.sampled_from([0, 0, -1, -30, 3, 30]),
)


def test_exact_answer_is_a_sigmoid_expression():
    oracle = symattn.oracle(TARGET)
    assert str(sympy.sympify(oracle([[1, 1], [0, 1]]))) == "sigmoid(-3) + 2/3"
    assert oracle.queries == 1


@settings(max_examples=150)
@given(
    st.lists(st.lists(entries, min_size=2, max_size=2), min_size=1, max_size=4),
    st.sampled_from([1, 8, 53, 300]),
    st.sampled_from([{}, {"heads": 2}, {"hidden": 3}]),
)
def test_bits_keeps_its_promise(rows, bits, kind):
    target = symattn.random_target(2, bits, **kind)
    answer, true = symattn.oracle(target, f"bits:{bits}")(rows), target(rows)
    assert abs(true - Exact.of(answer)) * 2**bits <= max(Exact.of(1), abs(true))
    assert answer.bc <= bits + 2
    assert ctx.prec == 53


def test_bits_survives_cancellation():
    huge = 10**200
    target = symattn.MultiHead([([[1]], [huge + 1]), ([[1]], [-huge])])
    answer = symattn.oracle(target, "bits:60")([[2], [1]])
    assert abs(Exact.of(answer) - 1 - Exact.sigmoid(1)) < Fraction(2, 2**60)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("bits", "needs a precision"),
        ("bits:0", "from 1 to"),
        ("bits:x", "not a number"),
        ("bits:1e9", "from 1 to"),
        ("exact:3", "nothing after a colon"),
        ("exakt", "did you mean 'exact'"),
    ],
)
def test_bad_specs(spec, cause):
    with pytest.raises(symattn.InputError, match=cause):
        symattn.oracle(TARGET, spec)


@pytest.mark.parametrize(
    "X", [[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, 0], [1, 2]], [[1, 2], [1, 2]], [[2, 1], [-1, 3]]]
)
def test_shortcuts_for_probes_change_no_answer(X):
    key, query = map(sympy.Matrix, X)
    weight = Exact.sigmoid((key - query).dot(TARGET.W * query))
    values = [Exact.of(token.dot(TARGET.v)) for token in (key, query)]
    assert symattn.oracle(TARGET)(X) == weight * values[0] + (1 - weight) * values[1]
    heads = symattn.random_target(2, heads=3)
    rows = [X[0], X[0], X[0], X[1]]
    miss = heads(rows) - Exact.of(symattn.oracle(heads, "bits:90")(rows))
    assert abs(miss) * 2**90 <= max(1, abs(heads(rows)))


def test_a_learners_view_offers_queries_and_nothing_else():
    sealed = symattn.oracle(TARGET).sealed()
    offered = {name for name in dir(sealed) if not name.startswith("__")}
    assert offered == {"answers", "dim", "outputs", "queries", "expect", "prepare"} | {
        "ask",
        "ask_arrays",
        "check",
    }
