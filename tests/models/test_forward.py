import pickle
from random import Random

import numpy as np
import pytest
import sympy
from flint import fmpq

import symattn
from symattn.models import bounds
from symattn.models.equivalence.canonical import same_function
from symattn.numbers.arithmetic import EXACT, Balls
from symattn.numbers.matrices import dot, squared_norm
from symattn.numbers.tokens import Token, to_tokens

KINDS = [{}, {"rank": 1}, {"heads": 3}, {"hidden": 4}]


def by_numpy(model, X):
    if model.kind == "multi-head":
        return sum(by_numpy(head, X) for head in model.heads)
    scores = X @ np.array(model.W, dtype=float) @ X[-1]
    weights = np.exp(scores - scores.max())
    z = weights @ X / weights.sum()
    if model.kind == "attention":
        return z @ np.array(model.v, dtype=float).ravel()
    return np.maximum(z @ np.array(model.A, dtype=float), 0) @ np.array(model.w_o, float).ravel()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("dim", "length"), [(1, 1), (2, 2), (3, 5), (12, 3)])
def test_every_arithmetic_agrees_with_numpy(kind, dim, length):
    model = symattn.random_target(dim, seed=length, **kind)
    X = np.random.default_rng(dim).integers(-4, 5, (length, dim)) / 8
    X[0] = X[length // 2]
    assert float(model(X)) == pytest.approx(by_numpy(model, X), abs=1e-10)
    with Balls(200).working():
        ball = model.forward(Balls(200))(to_tokens(X, dim))
    assert ball.overlaps(model(X).ball(400))
    assert ball.rad() < 2.0**-170


@pytest.mark.parametrize("largest_denominator", [4, 10**30])
def test_tokens_built_by_adding_give_what_their_rows_give(largest_denominator):
    random, dim = Random(0), 11

    def vector():
        return [
            fmpq(random.randint(1, 9), random.randint(1, largest_denominator)) for _ in range(dim)
        ]

    W = tuple(vector() for _ in range(dim))
    score, value = EXACT.bilinear(W), EXACT.linear(W[0])
    a, b, e = Token.dense(vector()), Token.dense(vector()), Token.unit(3, fmpq(2))
    tokens = [a, e, a + e, a + b + e, a - a, a + b + a + b + a, e + e]
    for x in tokens:
        assert value(x) == dot(W[0], x.row(dim))
        for q in tokens:
            assert score(x, q) == dot(x.row(dim), [dot(row, q.row(dim)) for row in W])


def test_factored_head_is_the_merged_one():
    factored = symattn.Attention(K=[[1, 2]], Q=[[3, 4]], V=[[5, 6]], w_o=[7])
    assert factored == symattn.Attention(W=sympy.Matrix([[3, 4], [6, 8]]), v=np.array([35, 42]))
    assert factored == symattn.Attention(factored.W, factored.v)


@pytest.mark.parametrize("kind", KINDS)
def test_models_pickle_print_and_depend_on_the_seed(kind):
    model = symattn.random_target(3, 1, **kind)
    assert pickle.loads(pickle.dumps(model)) == model == symattn.random_target(3, 1, **kind)
    assert model != symattn.random_target(3, 2, **kind)
    assert r"\begin{pmatrix}" in model._repr_latex_()


def test_random_targets_have_the_rank_and_subspaces_asked_for():
    assert symattn.random_target(6, rank=2).W.rank() == 2
    bases = bounds.subspaces(symattn.random_target(7, heads=3, orthogonal=True))
    assert sorted(map(len, bases)) == [2, 2, 3]
    with pytest.raises(symattn.InputError, match="orthogonal"):
        bounds.subspaces(symattn.random_target(4, heads=2))


def test_loose_bounds_hold_for_merged_heads_too():
    model = symattn.MultiHead([([[9]], ["1/3"]), ([[9]], ["-2/7"])])
    assert (bounds.max_denominator(model), bounds.margin(model)) == (32, fmpq(1, 32))
    assert bounds.norm_bound(model) ** 2 >= squared_norm(model.heads[0].score_matrix)


def test_same_function_sees_through_parameters():
    head = symattn.Attention([[2]], [3])
    assert same_function(head, symattn.MultiHead([([[2]], [1]), ([[5]], [0]), ([[2]], [2])]))
    assert same_function(head, symattn.Transformer([[2]], [[1, -3]], [3, -1]))
    assert not same_function(head, symattn.Transformer([[2]], [[1]], [6]))
    twins = symattn.MultiHead([([[2]], [1]), ([[-2]], [1])])
    assert not same_function(twins, symattn.Attention([[0]], [2]))


def test_thin_factors_give_the_outputs_of_their_product():
    K, Q = (symattn.random_target(12, seed).score_matrix[:2] for seed in (1, 2))
    factored = symattn.Attention(K=K, Q=Q, V=K, w_o=[1, 2])
    dense, other = symattn.random_target(12, 3).score_matrix[:2]
    sparse = [1, *[0] * 11]
    for X in ([dense, other], [dense, sparse], [sparse, dense]):
        assert factored(X) == symattn.Attention(factored.W, factored.v)(X)


def test_numpy_gives_the_parameters_under_their_names():
    head = symattn.Attention(K=[["1/3", 2]], Q=[[1, 10**400]], V=[[5, 6]], w_o=[7])
    assert {name: array.tolist() for name, array in head.numpy().items()} == {
        "W": [[1 / 3, np.inf], [2, np.inf]],
        "v": [35, 42],
    }
    for model, shapes in (
        (symattn.random_target(2, heads=3), {"W": (3, 2, 2), "v": (3, 2)}),
        (symattn.MultiHead([], dim=2), {"W": (0, 2, 2), "v": (0, 2)}),
        (symattn.random_target(2, hidden=3), {"W": (2, 2), "A": (2, 3), "w_o": (3,)}),
    ):
        assert {name: array.shape for name, array in model.numpy().items()} == shapes
