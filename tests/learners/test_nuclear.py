import pytest
import sympy
from drawn_targets import heads, impostors
from hypothesis import given, settings

import symattn
from symattn import Attention


def learn(target, **options):
    return symattn.learn(symattn.oracle(target), "nuclear", **options)


def test_d_32_and_rank_2_take_d_plus_6rd_queries():
    target = symattn.random_target(32, 1, rank=2)
    result = learn(target)
    assert (result.status, result.model, result.queries) == ("exact", target, 32 + 6 * 2 * 32)


@settings(max_examples=25)
@given(heads(most_dim=4))
def test_small_and_degenerate_heads(target):
    result = learn(target)
    assert (result.status, result.model) == ("exact", target)


@pytest.mark.parametrize("ratio", ["1/50", "1/1000", "1e-40"])
def test_a_tiny_second_singular_value_is_found_and_cannot_be_ignored(ratio):
    large, tiny = (symattn.random_target(10, seed, rank=1) for seed in (1, 2))
    target = Attention(large.W + tiny.W * sympy.Rational(ratio), large.v)
    assert learn(target).model == target
    assert learn(target, rank=1).status == "failed"


def test_the_output_says_when_the_convex_program_alone_misses():
    target = symattn.random_target(10, rank=1)
    for count, missed in ((33, True), (80, False)):
        result = learn(target, measurements=count)
        assert result.model == target
        assert ("alone missed" in result.notes[-1]) == missed


def test_a_rank_below_the_promise():
    for rank in (0, 1):
        target = symattn.random_target(13, rank=rank)
        assert learn(target, rank=2).model == target


@pytest.mark.parametrize("count", [0, 1, 2, 8, 15, 20, 26])
def test_too_few_measurements_are_never_a_wrong_exact(count):
    for seed in range(3):
        target = symattn.random_target(8, seed, rank=1)
        result = learn(target, measurements=count, seed=seed)
        assert result.status == "failed" or (count >= 15 and result.model == target)
        assert result.queries == 8 + count


def test_a_matrix_that_only_fits_the_measurements_is_caught_by_the_checks():
    result = learn(Attention([[1, 2], [3, 4]], [1, 1]), rank=0)
    assert result.status == "failed"
    assert "check query" in result.reason


def test_other_models_fail_and_zero_v_is_unidentifiable():
    assert {learn(target).status for target in impostors()} == {"failed"}
    assert learn(Attention([[1]], [0])).status == "unidentifiable"


@pytest.mark.parametrize(("dim", "rank"), [(65, 1), (64, 5)])
def test_impractical_sizes_are_refused_before_any_query(dim, rank):
    oracle = symattn.oracle(symattn.random_target(dim, rank=rank))
    with pytest.raises(symattn.InputError, match="low-rank"):
        symattn.learn(oracle, "nuclear")
    assert oracle.queries == 0
