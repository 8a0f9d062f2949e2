from fractions import Fraction
from random import Random

import pytest

import symattn


def learn(target, oracle="exact", **promises):
    return symattn.learn(symattn.oracle(target, oracle), "low-rank", **promises)


@pytest.mark.parametrize("oracle", ["exact", "bits:256"])
@pytest.mark.parametrize(
    ("dim", "rank", "bound"), [(1, 1, 1), (4, 0, 0), (4, 0, 2), (4, 4, 4), (12, 3, 3), (12, 2, 5)]
)
def test_queries_are_the_free_parameters(dim, rank, bound, oracle):
    target = symattn.random_target(dim, seed=2, rank=rank)
    result = learn(target, oracle, rank=bound)
    assert (result.status, result.model) == ("exact", target)
    assert result.queries == dim + bound * (2 * dim - bound)
    assert any("random checks" in note for note in result.notes) == (rank < bound)


@pytest.mark.parametrize("oracle", ["exact", "bits:128"])
@pytest.mark.parametrize("v", [[0, 0, 0, 1], [1, 0, 0, 0], ["1e-12", 0, -1, 1]])
def test_zero_leading_minors_and_sparse_v(v, oracle):
    target = symattn.Attention([[0] * 4, [0] * 4, [0, 0, 0, 3], [0, 0, -5, 0]], v)
    result = learn(target, oracle, rank=2)
    assert (result.status, result.model, result.queries) == ("exact", target, 16)


@pytest.mark.parametrize("oracle", ["exact", "bits:400"])
@pytest.mark.parametrize("excess", [1, "1e-40"])
def test_a_rank_above_the_bound_fails(excess, oracle):
    target = symattn.Attention([[1, 2, 0], [2, 4, 0], [0, 0, excess]], [1, 1, 1])
    result = learn(target, oracle, rank=1)
    assert result.status == "failed"
    assert "rank above 1" in result.reason


@pytest.mark.parametrize(("bound", "status"), [(1, "failed"), (2, "exact"), (3, "exact")])
def test_exact_answers_need_no_promise_but_the_rank(bound, status):
    target = symattn.random_target(5, rank=2)
    hidden = symattn.oracle(target)
    hidden.target = None
    result = symattn.learn(hidden, "low-rank", rank=bound)
    assert (result.status, result.model) == (status, target if status == "exact" else None)


def test_v_zero_is_unidentifiable():
    assert learn(symattn.Attention([[1]], [0])).status == "unidentifiable"


@pytest.mark.parametrize("seed", range(40))
def test_exact_and_bounded_are_never_wrong(seed):
    random = Random(seed)
    dim = random.randint(1, 5)
    rank = random.randint(1, dim)

    def row():
        size = Fraction(random.choice((1, 1, 1, 10**6)), random.choice((1, 1, 7, 10**5, 10**12)))
        return [size * random.choice((0, 0, 1, -1, 2, 5)) for _ in range(dim)]

    K, Q = ([row() for _ in range(rank)] for _ in range(2))
    v = [Fraction(1, random.choice((1, 10**9))), *row()[1:]]
    target = symattn.Attention(K=K, Q=Q, V=[v], w_o=[1])
    bound = rank + random.randrange(2)
    assert learn(target, rank=bound, seed=seed).model == target
    for oracle in ("bits:8", "bits:24", "bits:48", "bits:90", "bits:160", "noise:1e-20"):
        result = learn(target, oracle, rank=bound, seed=seed)
        assert result.status not in ("exact", "bounded") or result.matches_target
    assert learn(target, "bits:600", rank=bound, seed=seed).status == "exact"
