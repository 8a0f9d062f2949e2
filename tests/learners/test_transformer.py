from fractions import Fraction

import pytest
from drawn_targets import extreme, impostors, small, vectors
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import symattn
from symattn import Transformer
from symattn.models.equivalence.canonical import same_function
from symattn.oracles.counting import CountingOracle

W = [[1, "-1/2"], [3, 0]]


def learn(target, **options):
    return symattn.learn(symattn.oracle(target), "transformer", **options)


def network(units, W=W):
    columns, weights = zip(*units, strict=True)
    return Transformer(W, list(zip(*columns, strict=True)), weights)


def bump(width, slope=Fraction(1, 3)):
    """Three units that are 0 outside a cone of this width."""
    return [((1, -slope - k * width), weight) for k, weight in ((-1, 1), (0, -2), (1, 1))]


@st.composite
def transformers(draw):
    dim = draw(st.integers(1, 3))
    units = draw(st.lists(st.tuples(vectors(dim, extreme), small), min_size=1, max_size=4))
    for column, weight in list(units):
        factor = draw(st.sampled_from([None, None, None, 2, -1, -3, 0]))
        if factor is not None:
            units.append(([factor * entry for entry in column], weight))
    return network(units, [draw(vectors(dim, extreme)) for _ in range(dim)])


def test_d_16_with_32_units():
    target = symattn.random_target(16, 1, hidden=32)
    result = learn(target)
    assert (result.status, result.model.W, result.model.hidden) == ("exact", target.W, 32)
    assert result.model.network == target.network


@settings(max_examples=60)
@given(transformers())
def test_parallel_opposite_and_dead_units(target):
    result, true = learn(target), target.network
    if not true.kinks and not any(true.linear):
        assert result.status == "unidentifiable"
        return
    assert (result.model.W, result.model.network) == (target.W, true)
    certain = target.dim == 1 or len(true.kinks) == target.hidden
    assert result.status == ("exact" if certain else "estimate")
    assert result.error_bound == (0 if certain or any(true.linear) else None)


@pytest.mark.parametrize("digits", [1, 2, 5, 30, 300])
@pytest.mark.parametrize("slope", [Fraction(1, 3), 0, 1])
def test_a_thin_bump_is_never_a_wrong_exact(digits, slope):
    target = network([((1, 0), 1), ((1, 2), -3), *bump(Fraction(1, 10**digits), slope)])
    result = learn(target)
    assert (result.model.W, result.error_bound) == (target.W, 0)
    assert result.status == "estimate" or same_function(result.model, target)
    assert result.matches_target or "thin cone" in result.reason


def test_a_wide_bump_and_nearly_parallel_units_are_found():
    near = Fraction(1, 10**30)
    close = [((1, 1), 1), ((1, 1 + near), -1), ((1, 1 - near), 3)]
    for units in (bump(Fraction(1, 4)), close, close[:2], close[1:], close[::2]):
        result = learn(network(units))
        assert (result.status, result.matches_target) == ("exact", True)


def test_a_bump_alone_is_not_called_zero():
    result = learn(network(bump(Fraction(1, 10**30))))
    assert result.status == "unidentifiable"
    assert "too thin" in result.reason


@pytest.mark.parametrize("dim", [1, 2, 5])
def test_A_w_o_zero_takes_the_extension(dim):
    drawn = symattn.random_target(dim, 3, hidden=dim + 2)
    A = drawn.A.row_join(-drawn.A * drawn.w_o)
    target = Transformer(drawn.W * 10**6, A, [*drawn.w_o, 1])
    result = learn(target)
    assert (result.status, result.model.W, result.matches_target) == ("exact", target.W, True)
    assert "A w_o = 0" in result.notes[-1]


def test_a_users_learner_is_used_and_not_trusted():
    target = network([((1, 0), 2), ((0, 1), -3)])

    def on_the_axes(g, dim, hidden):
        return [[1, 0], [0, 1]], [g([1, 0]), g([0, 1])]

    result = learn(target, network_learner=on_the_axes)
    assert (result.status, result.matches_target) == ("exact", True)
    assert learn(target, network_learner=on_the_axes, hidden=3).status == "estimate"
    tilted = network([((1, "1e-40"), 2), ((0, 1), -3)])
    assert learn(tilted, network_learner=on_the_axes).status == "failed"


def test_a_false_bump_cannot_use_up_the_units():
    plain = [((1, 0), 1), ((1, 2), -3)]
    target = network(plain + bump(Fraction(1, 10**30)))
    for slope, status in ((Fraction(1, 3), "exact"), (Fraction(1, 5), "failed")):
        guess = network(plain + bump(Fraction(1, 10**30), slope))
        result = learn(target, network_learner=lambda *_, guess=guess: (guess.A, guess.w_o))
        assert result.status == status


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        ("mine", "must be a function"),
        (lambda *_: None, r"must return \(A, w_o\)"),
        (lambda *_: ([[1]], [1]), "bad network"),
        (lambda g, *_: g([1]), "d is 2"),
    ],
)
def test_bad_learners(learner, cause):
    with pytest.raises(symattn.InputError, match=cause):
        learn(network([((1, 0), 1)]), network_learner=learner)


def test_broken_promises_fail():
    for hidden in (0, 2, 5):
        assert learn(symattn.random_target(3, hidden=6), hidden=hidden).status == "failed"
    assert {learn(target).status for target in impostors()[:-1]} == {"failed"}


@pytest.mark.parametrize(
    "g",
    [lambda x: x * x, lambda x: abs(x - 1), lambda x: x + 1, lambda x: fmpq(x > 0), lambda x: x**3],
)
def test_functions_that_are_no_network_fail(g):
    exact = symattn.oracle(network([((1, 0), 1)])).answers
    oracle = CountingOracle(lambda X: g(X[-1].row(2)[0]), 2, exact)
    assert symattn.learn(oracle, "transformer").status == "failed"
