from fractions import Fraction
from random import Random

import pytest

import symattn
from symattn.oracles.noise import PATTERNS

EPSILON = Fraction(1, 10**6)


def learn(target, oracle="noise:1", pattern=None, **promises):
    hidden = symattn.oracle(target, oracle, noise_pattern=pattern)
    return symattn.learn(hidden, "long-probes", epsilon=EPSILON, **promises)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_answers_off_by_one_with_no_margin(pattern):
    target = symattn.Attention([[1, -2, 9], [300, "1/3", 0], [0, 1, -7]], ["1e-300", 0, "-1/2"])
    result = learn(target, pattern=pattern)
    assert (result.status, result.matches_target, result.queries) == ("bounded", True, 12)
    assert max(result.error_bound, result.v_error_bound) <= EPSILON
    assert "margin" not in result.worked_out


def test_a_tiny_v_costs_one_more_round_or_a_margin():
    target = symattn.Attention([[1, 2], [3, 4]], [0, "1e-40"])
    assert [learn(target, margin=margin).queries for margin in (None, "1e-40")] == [8, 6]


@pytest.mark.parametrize("oracle", ["noise:1", "bits:64", "exact"])
def test_a_denominator_bound_gives_exact_entries(oracle):
    target = symattn.random_target(3)
    result = learn(target, oracle, max_denominator=9)
    assert (result.status, result.model) == ("exact", target)


def test_v_zero_is_unidentifiable():
    assert learn(symattn.Attention([[1]], [0])).status == "unidentifiable"


def test_checks_see_a_second_head_far_below_the_error():
    pair = [([[1]], ["1e-3"]), ([[-1]], ["1e-3"])]
    assert learn(symattn.MultiHead(pair)).status == "failed"


def test_a_relative_error_is_not_beaten():
    result = learn(symattn.random_target(2), "bits:16")
    assert (result.status, result.matches_target) == ("bounded", True)
    assert "relative error" in result.reason


@pytest.mark.parametrize("seed", range(40))
def test_the_bound_holds_and_meets_epsilon(seed):
    random = Random(seed)
    dim = random.randint(1, 4)

    def row():
        sizes = (0, 1, -1, 10**6, Fraction(1, 3), Fraction(-1, 10**25), 10**30)
        return [random.choice(sizes) * random.randint(1, 9) for _ in range(dim)]

    v = row()
    v[0] = v[0] or Fraction(1, 10**25)
    target = symattn.Attention([row() for _ in range(dim)], v)
    oracle = f"noise:{random.choice((1, 10**9, '1e-9'))}"
    for pattern in PATTERNS:
        for margin in (None, min(abs(x) for x in v if x)):
            result = learn(target, oracle, pattern, margin=margin, seed=seed)
            assert (result.status, result.matches_target) == ("bounded", True)
            assert max(result.error_bound, result.v_error_bound) <= EPSILON


def test_one_bit_does_not_make_a_large_v_look_like_zero():
    oracle = symattn.oracle(symattn.Attention([[1]], [1]), "bits:1")
    assert symattn.learn(oracle, "long-probes").status == "failed"
