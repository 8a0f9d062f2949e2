from dataclasses import replace
from fractions import Fraction

import pytest
from drawn_targets import heads
from flint import fmpq
from hypothesis import example, given, settings
from hypothesis import strategies as st

import symattn
from symattn import Attention, MultiHead
from symattn.learners.referee import matches_target
from symattn.numbers.matrices import squared_distance
from symattn.numbers.rationals import to_rational
from symattn.oracles.bits import bits_answers
from symattn.oracles.counting import CountingOracle


def learn(target, spec="exact", **promises):
    return symattn.learn(symattn.oracle(target, spec), "full", **promises)


def without_target(target, spec):
    inner = symattn.oracle(target, spec)
    return CountingOracle(inner.ask, inner.dim, inner.answers)


@given(heads(most_dim=4), st.sampled_from(["exact", "bits:256"]))
def test_recovers_any_head_in_d_plus_d_squared_queries(target, spec):
    result = learn(target, spec)
    assert (result.status, result.model, result.matches_target) == ("exact", target, True)
    assert result.queries == target.dim + target.dim**2
    assert result.check_queries >= 3


@settings(max_examples=100)
@given(heads(), st.integers(1, 90))
@example(Attention([[0]], [10**6]), 1)
def test_few_bits_give_a_true_bound_or_the_bits_that_do(target, bits):
    result = learn(target, f"bits:{bits}")
    if result.status == "exact":
        assert result.model == target
        return
    if result.status == "bounded":
        distance = squared_distance(result.model.score_matrix, target.score_matrix)
        assert distance <= to_rational(result.error_bound) ** 2
        assert result.matches_target
    assert learn(target, f"bits:{result.bits_needed}").status == "exact"


@given(heads(most_dim=4), st.sampled_from([-1, 1]))
def test_bounds_hold_when_every_answer_is_as_far_off_as_allowed(target, direction):
    fine = symattn.oracle(target, "bits:400")

    def answer(X):
        value = fine.ask(X)
        return value + direction * max(fmpq(1), abs(value)) * fmpq(999_999, 10**6 * 2**80)

    oracle = CountingOracle(answer, target.dim, bits_answers("bits:80"))
    result = symattn.learn(oracle, norm_bound=10**7)
    assert result.status == "bounded"
    assert matches_target(result, target)
    no_room = replace(result, error_bound=Fraction(0), v_error_bound=Fraction(0))
    assert matches_target(no_room, target) == (result.model == target)


def test_promises_are_worked_out_only_from_a_target():
    target = Attention([[3, "1/5"], [0, 4]], [1, 0])
    assert learn(target, "bits:99").worked_out == {"norm_bound": 8, "max_denominator": 8}
    assert learn(target, "bits:99", norm_bound=6).worked_out == {"max_denominator": 8}
    blind = symattn.learn(without_target(target, "bits:99"))
    assert (blind.status, blind.worked_out, blind.matches_target) == ("bounded", {}, None)
    assert "--max-denominator" in blind.reason


def test_large_scores_need_scaled_probes():
    target = Attention([[10**6]], [1])
    blind = symattn.learn(without_target(target, "bits:64"), max_denominator=10)
    assert (blind.status, blind.model) == ("exact", target)
    assert learn(target, "bits:64", unscaled=True).status == "failed"
    assert learn(target, "bits:64").status == "exact"


def test_a_guarantee_names_the_promises_that_it_trusts():
    target = Attention([["1e-40"]], [1])
    fooled = learn(target, "bits:64", max_denominator=16)
    assert (fooled.status, fooled.matches_target) == ("exact", False)
    assert fooled.notes == ("exact only if these promises hold: --max-denominator 16",)
    assert learn(target, "bits:400").notes == learn(target, max_denominator=16).notes == ()
    assert learn(target, rank=0).notes == ("full makes no use of --rank 0",)
    assert symattn.learn(without_target(target, "bits:64")).notes[-1] == (
        "bounded only if these promises hold: the box is one head, the answers keep to bits:64"
    )


def test_out_saves_the_model(tmp_path):
    target = symattn.random_target(2)
    learn(target, out=tmp_path / "found.json")
    assert symattn.load(tmp_path / "found.json") == target


def test_too_low_a_denominator_bound_fails():
    result = learn(Attention([["1/7"]], [1]), "bits:64", max_denominator=6)
    assert (result.status, result.model) == ("failed", None)
    assert "denominator up to 6" in result.reason


@pytest.mark.parametrize("spec", ["exact", "bits:64"])
def test_zero_v_is_unidentifiable(spec):
    result = learn(Attention([[1, 2], [3, 4]], [0, 0]), spec)
    assert (result.status, result.queries, result.model) == ("unidentifiable", 2, None)
    assert "v = 0" in result.reason


def impostors(size):
    W, minus_W = [[size, 0], [size, size]], [[-size, 0], [-size, -size]]
    other = [[1, 2], [3, 5]]
    return [
        MultiHead([(W, [1, 2]), (minus_W, [1, 2])]),
        MultiHead([(W, [1, 2]), (minus_W, [-1, -2])]),
        MultiHead([(W, [3, 0]), (other, [-2, 0])]),
        MultiHead([(other, [1, 1]), (W, [1, 0]), (minus_W, [1, 0]), ([[0, 0], [0, 0]], [-2, 0])]),
        symattn.Transformer(W, [[1], [1]], [1]),
    ]


@pytest.mark.parametrize("spec", ["exact", "bits:110", "bits:256"])
@pytest.mark.parametrize("size", [1, 10**9, Fraction(1, 10**30)])
def test_other_models_never_pass_for_one_head(spec, size):
    for target in impostors(size):
        result = learn(target, spec)
        assert (result.status, result.model) == ("failed", None), target


def test_an_impossible_weight_is_the_evidence():
    result = learn(MultiHead([([[5]], [3]), ([[-5]], [-2])]))
    assert "weight of 2.96654, outside (0, 1)" in result.reason


def test_heads_that_merge_are_one_head():
    result = learn(MultiHead([([[2]], [1]), ([[2]], [3])]))
    assert (result.model, result.matches_target) == (Attention([[2]], [4]), True)


def test_progress_and_counts_are_per_run():
    oracle, reports = symattn.oracle(symattn.random_target(2)), []
    symattn.learn(oracle)
    result = symattn.learn(oracle, progress=lambda *report: reports.append(report))
    assert (result.queries, oracle.queries) == (6, 12)
    assert reports == [(done, 6) for done in range(1, 7)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"method": "ful"}, "did you mean 'full'"),
        ({"norm_bond": 2}, "did you mean 'norm_bound'"),
        ({"measurements": 2}, "--measurements is for the method nuclear, not full"),
        ({"method": "noisy", "unscaled": True}, "--unscaled is for the method full"),
        ({"norm_bound": 0}, "must be positive"),
        ({"max_denominator": "1/2"}, "whole number"),
        ({"subspaces": [[[1, 2, 3]]]}, "d is 2"),
        ({"resume": True}, "--transcript"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(symattn.InputError, match=cause):
        symattn.learn(symattn.oracle(symattn.random_target(2)), **arguments)
