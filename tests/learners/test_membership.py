from fractions import Fraction
from math import log2

import pytest
from drawn_targets import heads, impostors, keeps_its_bounds, small
from hypothesis import given, settings
from hypothesis import strategies as st

import symattn
from symattn import Attention


def learn(target, **promises):
    return symattn.learn(symattn.oracle(target, "label"), **promises)


@settings(max_examples=15)
@given(heads(), st.sampled_from(["1e-12", "1e-3", "1", "1000"]))
def test_labels_give_epsilon_with_a_true_bound(target, epsilon):
    result = learn(target, epsilon=epsilon)
    assert (result.status, result.v_up_to_scale, result.matches_target) == ("bounded", True, True)
    assert keeps_its_bounds(result, target)
    assert max(result.error_bound, result.v_error_bound) <= Fraction(epsilon)
    d, B = target.dim, result.worked_out["norm_bound"]
    bits = log2(B * B * max(1, d / Fraction(epsilon)))
    assert result.queries <= d * d * (bits + 12) + d * (bits + 20)


@settings(max_examples=10)
@given(heads(small), st.sampled_from([1, 10**20]))
def test_a_denominator_bound_gives_W_and_the_direction_of_v_exactly(target, size):
    target = Attention(target.W, [size * target.v[0] + int(size > 1), *target.v[1:]])
    result = learn(target, max_denominator=12)
    assert (result.status, result.matches_target) == ("exact", True)
    assert (result.model.W, result.model.v) == (target.W, target.v / max(map(abs, target.v)))


@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_the_bound_holds_at_the_edge_of_the_norm_bound(signs):
    v = [1, Fraction(signs[1] * (10**30 - 7), 10**30)]
    target = Attention([[Fraction(4 * signs[0], 5), "2/5"], ["2/5", Fraction(signs[0], 5)]], v)
    result = learn(target, norm_bound=1, epsilon=1)
    assert result.v_error_bound > 0
    assert keeps_its_bounds(result, target)


def test_a_v_too_long_to_find_leaves_W_exact():
    target = Attention([[1, "1/2"], [3, 0]], [3**200, 7**100])
    result = learn(target, max_denominator=2)
    assert (result.status, result.error_bound, result.model.W) == ("bounded", 0, target.W)
    assert keeps_its_bounds(result, target)


def test_zero_v_is_unidentifiable():
    assert learn(Attention([[1]], [0])).status == "unidentifiable"


@pytest.mark.parametrize(
    ("target", "promises", "evidence"),
    [
        (Attention([[30]], [1]), {"norm_bound": 2}, "norm of at most 2"),
        (Attention([[-3000]], [1]), {"norm_bound": 2}, "norm of at most 2"),
        (Attention([["1/7"]], [1]), {"max_denominator": 6}, "denominator up to 6"),
        (Attention([["0.5000001"]], [1]), {"max_denominator": 2}, "check query"),
        (symattn.Transformer([[1]], [[1, -1]], [1, 1]), {}, "both have the label 1"),
        *((target, {}, "") for target in impostors()),
    ],
)
def test_broken_promises_fail(target, promises, evidence):
    result = learn(target, **promises)
    assert (result.status, result.model) == ("failed", None)
    assert evidence in result.reason


def test_the_output_says_that_v_is_up_to_scale(cli, tmp_path):
    symattn.save(Attention([[2]], [-5]), tmp_path / "target.json")
    run = cli("learn", tmp_path / "target.json", "--oracle", "label")
    assert run.status == 0
    assert "up to positive scale" in run.out
