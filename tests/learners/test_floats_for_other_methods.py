import numpy
import pytest

import symattn


def test_three_heads_from_float32():
    target = symattn.random_target(8, heads=3)
    result = symattn.learn(symattn.oracle(target, "float32"))
    assert (result.status, result.queries <= 2500) == ("estimate", True)
    assert symattn.distance(result.model, target) < 1e-5


@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
def test_spare_heads_are_dropped_at_any_scale(size):
    random = numpy.random.default_rng(0)
    heads = [(size * random.normal(size=(3, 3)), random.normal(size=3)) for _ in range(2)]
    target = symattn.MultiHead(heads)
    result = symattn.learn(symattn.oracle(target, "float64"), heads=3)
    assert symattn.distance(result.model, target) < 1e-12


def test_too_few_heads_fail():
    result = symattn.learn(symattn.oracle(symattn.random_target(3, heads=3), "float64"), heads=2)
    assert (result.status, "--heads 2 too low" in result.reason) == ("failed", True)


@pytest.mark.parametrize(("dtype", "error"), [("float64", 1e-12), ("float32", 1e-4)])
def test_low_rank_from_floats(dtype, error):
    target = symattn.random_target(24, 1, rank=3)
    for rank in (3, 5):
        result = symattn.learn(symattn.oracle(target, dtype), "low-rank", rank=rank)
        assert symattn.distance(result.model, target) < error
        assert result.queries <= 24 + rank * (48 - rank) + 10
    assert symattn.learn(symattn.oracle(target, dtype), "low-rank", rank=2).status == "failed"


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("spec", ["exact", "bits:200", "float64"])
def test_low_rank_with_biases(spec, rank):
    head = symattn.random_target(5, rank=rank)
    rows = [[*row, f"{i - 2}/3"] for i, row in enumerate(head.score_matrix)]
    padded = symattn.Attention([*rows, [0] * 6], [*head.value_vector, "7/4"])
    inner = symattn.oracle(padded, spec)
    box = symattn.black_box(lambda X: inner([[*row, 1] for row in X.tolist()]), 5, spec)
    result = symattn.learn(box, "low-rank", rank=rank, affine=True, max_denominator=10**6)
    assert result.status == ("estimate" if spec == "float64" else "exact")
    assert symattn.distance(result.model, padded) <= (1e-11 if spec == "float64" else 0)


def test_the_advice_for_too_few_bits_is_modest_and_works():
    target = symattn.random_target(4, heads=2)
    bits = symattn.learn(symattn.oracle(target, "bits:40")).bits_needed
    assert bits <= 80 and symattn.learn(symattn.oracle(target, f"bits:{bits}")).status == "exact"


def test_a_fit_of_heads_is_checked_at_lengths_that_it_was_not_fitted_on():
    inner = symattn.oracle(symattn.random_target(2, heads=2), "float64")
    box = symattn.black_box(lambda X: inner(X) * (1 + 1e-5 * (len(X) == 9)), 2, "float64")
    result = symattn.learn(box, heads=2)
    assert (result.status, "check query 4 (dense, length 9)" in result.reason) == ("failed", True)
