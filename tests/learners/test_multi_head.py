from fractions import Fraction
from random import Random

import pytest

import symattn
from symattn.models.equivalence.canonical import canonical_heads

W, V = [[1, -2], [3, "1/2"]], [[0, 5], ["-1/3", 1]]
NEAR = [[1, -2], [3, Fraction(1, 2) + Fraction(1, 10**20)]]
ZERO = [[0, 0], [0, 0]]


def learn(target, oracle="exact", **promises):
    return symattn.learn(symattn.oracle(target, oracle), "multi-head", **promises)


@pytest.mark.parametrize("oracle", ["exact", "bits:600"])
@pytest.mark.parametrize(("dim", "heads"), [(1, 1), (1, 4), (2, 8), (3, 3), (10, 2)])
def test_generic_heads_take_one_query_more_than_their_parameters(dim, heads, oracle):
    target = symattn.random_target(dim, seed=1, heads=heads)
    result = learn(target, oracle)
    assert result.status == "exact"
    assert list(result.model.heads) == canonical_heads(target.heads)
    assert result.queries == heads * (dim * dim + dim) + 1
    assert "retries: 0" in result.notes
    assert any("rests on random checks" in note for note in result.notes)


@pytest.mark.parametrize("oracle", ["exact", "bits:600"])
@pytest.mark.parametrize(
    ("heads", "canonical"),
    [
        ([(W, [1, 2]), (V, [1, 2])], 2),
        ([(W, [1, 2]), (W, ["1/7", 0]), (V, [0, 1])], 2),
        ([(W, [1, 2]), (W, [-1, -2]), (V, [0, 1])], 1),
        ([(W, [1, 2]), (W, [-1, -2])], 0),
        ([(W, [1, 2]), (V, [-1, -2])], 2),
        ([(ZERO, [1, 2]), (V, [0, 1])], 2),
        ([(W, [1, 2]), ([[-1, 2], [-3, "-1/2"]], [1, 2])], 2),
        ([(W, [1, 2]), (NEAR, [3, 1]), (V, [1, 0])], 3),
        ([(W, [1, 2]), (NEAR, [-1, -2])], 2),
        ([(W, [1, 2]), (V, [0, "1e-30"])], 2),
        ([([[10**6, 0], [1, -(10**6)]], [1, 2]), (V, [0, 1])], 2),
    ],
)
def test_degenerate_heads(heads, canonical, oracle):
    result = learn(symattn.MultiHead(heads), oracle)
    assert (result.status, result.matches_target) == ("exact", True)
    assert len(result.model.heads) == canonical


@pytest.mark.parametrize("oracle", ["exact", "bits:600"])
def test_each_spare_head_in_the_bound_costs_two_queries(oracle):
    result = learn(symattn.random_target(3, heads=2), oracle, heads=6)
    assert (result.status, result.matches_target, result.queries) == ("exact", True, 25 + 2 * 4)


@pytest.mark.parametrize("oracle", ["exact", "bits:600"])
def test_too_low_a_bound_fails(oracle):
    result = learn(symattn.random_target(3, heads=3), oracle, heads=2)
    assert result.status == "failed"
    assert "--heads 2" in result.reason


def test_an_impractical_bound_is_refused_at_once():
    with pytest.raises(symattn.InputError, match="at most 64 heads"):
        learn(symattn.random_target(2), heads=65)


def test_merged_v_may_pass_the_denominator_bound():
    target = symattn.MultiHead([([[1]], ["1/7"]), ([[1]], ["1/9"])])
    result = learn(target, "bits:256", max_denominator=9)
    assert (result.status, result.matches_target) == ("exact", True)


@pytest.mark.parametrize("heads", [[(W, [1, 2]), (NEAR, [-1, -2])], [(W, [1, 2]), (V, [0, 1])]])
def test_exact_answers_need_no_promise_but_the_heads(heads):
    target = symattn.MultiHead(heads)
    hidden = symattn.oracle(target)
    hidden.target = None
    result = symattn.learn(hidden, "multi-head", heads=3)
    assert result.status == "exact"
    assert symattn.compare(result.model, target).equal


@pytest.mark.parametrize("oracle", ["exact", "bits:1500"])
def test_a_head_built_to_hide_from_the_first_probe_costs_a_counted_retry(oracle):
    spy, asked = symattn.oracle(symattn.MultiHead([(W, [1, 2])])), []
    ask = spy.ask
    spy.ask = lambda X: asked.append(X) or ask(X)
    symattn.learn(spy, "multi-head")
    key, query = asked[1]
    x, y = (key - query).row(2)

    hidden = symattn.oracle(symattn.MultiHead([(W, [1, 2]), (V, [y, -x])]), oracle)
    result = symattn.learn(hidden, "multi-head")
    assert (result.status, result.matches_target) == ("exact", True)
    assert "retries: 1" in result.notes
    assert result.queries == hidden.queries > 13


def test_heads_that_the_error_hides_are_not_called_exact():
    # A second difference: it is 1e-40 of any output.
    step = Fraction(1, 10**20)
    cluster = [([[1 - step]], [1]), ([[1]], [-2]), ([[1 + step]], [1])]
    target = symattn.MultiHead([*cluster, ([[3]], [1])])
    coarse = learn(target, "bits:120")
    assert (coarse.status, coarse.matches_target) == ("estimate", False)
    assert learn(target, "bits:1200").matches_target


def hostile_heads(random):
    dim = random.choice((1, 1, 2, 3))
    tiny = Fraction(1, random.choice((7, 10**3, 10**9, 10**20)))

    def vector():
        return [Fraction(random.randint(-2, 2), random.choice((1, 1, 3))) for _ in range(dim)]

    heads = [([vector() for _ in range(dim)], vector())]
    for _ in range(random.randrange(4)):
        W, v = random.choice(heads)
        W = [[x * random.choice((1, 1, 1, 1, 1, -1, 0, 1000)) for x in row] for row in W]
        W[random.randrange(dim)][random.randrange(dim)] += random.choice((0, tiny, -tiny, 1))
        factor = random.choice((1, -1, -2, tiny, 10**6))
        heads.append((W, random.choice(([factor * x for x in v], vector()))))
    return symattn.MultiHead(heads)


@pytest.mark.parametrize("seed", range(40))
def test_exact_is_never_wrong(seed):
    random = Random(seed)
    target = hostile_heads(random)
    bound = len(target.heads) + random.randrange(2)
    result = learn(target, heads=bound, seed=seed)
    assert (result.status, result.matches_target) == ("exact", True)
    for bits in (8, 24, 48, 80, 128, 200, 400, 800):
        result = learn(target, f"bits:{bits}", heads=bound, seed=seed)
        assert result.status in ("exact", "estimate", "failed")
        assert result.status != "exact" or result.matches_target
