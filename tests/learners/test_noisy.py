import re
from fractions import Fraction
from itertools import product

import pytest
from drawn_targets import heads, impostors, keeps_its_bounds
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import symattn
from symattn import Attention
from symattn.oracles.counting import CountingOracle
from symattn.oracles.noise import PATTERNS

SPARSE = Attention([[1, -1], ["1/2", 1]], [0, "1/2"])


def learn(target, spec="noise", pattern=None, **promises):
    oracle = symattn.oracle(target, spec, noise_pattern=pattern, **promises)
    return symattn.learn(oracle, "noisy", **promises)


@pytest.mark.parametrize("pattern", PATTERNS)
@given(heads(), st.sampled_from(["1e-30", "1e-3", "1", "1e20"]))
def test_the_theorems_tolerance_gives_epsilon(pattern, target, epsilon):
    result = learn(target, "noise", pattern, epsilon=epsilon)
    assert (result.status, result.reason, result.matches_target) == ("bounded", "", True)
    assert result.queries == target.dim + target.dim**2
    assert keeps_its_bounds(result, target)
    assert max(result.error_bound, result.v_error_bound) <= Fraction(epsilon)


@given(heads(), st.sampled_from(["exact", "bits:70", "bits:200"]))
def test_other_oracles_keep_the_bound(target, spec):
    result = learn(target, spec)
    assert result.status == "bounded"
    assert keeps_its_bounds(result, target)


@pytest.mark.parametrize("tau", ["1e-6", "1/100", "1/8"])
@pytest.mark.parametrize(
    "target", [SPARSE, Attention([[2]], ["-1/2"]), Attention([["7/5", 0], ["7/5", 0]], ["1/2", 0])]
)
def test_the_bound_holds_for_every_choice_of_signs(target, tau):
    fine, answers = (
        symattn.oracle(target, "bits:200"),
        symattn.oracle(target, f"noise:{tau}").answers,
    )
    size, worst = answers.error.absolute * (1 - fmpq(1, 10**20)), 0
    for signs in map(iter, product((-1, 1), repeat=target.dim + target.dim**2)):
        oracle = CountingOracle(
            lambda X, signs=signs: fine.ask(X) + size * next(signs, 0), target.dim, answers
        )
        result = symattn.learn(oracle, norm_bound=2, margin="1/2")
        assert keeps_its_bounds(result, target)
        worst = max(worst, float((result.model.W - target.W).norm() / result.error_bound))
    assert worst > 0.3


def test_too_large_a_tolerance_is_reported_with_one_that_does():
    for tau, status in (("1/1000", "bounded"), ("1", "failed")):
        result = learn(SPARSE, f"noise:{tau}")
        assert result.status == status
        again = learn(SPARSE, re.search(r"(noise:\S+) would do", result.reason)[1], "hostile")
        assert (again.status, again.reason) == ("bounded", "")
        assert again.error_bound <= Fraction(1, 1000)


def test_zero_v_is_unidentifiable():
    assert learn(Attention([[3]], [0]), pattern="hostile").status == "unidentifiable"


@pytest.mark.parametrize(
    ("target", "promises", "evidence"),
    [
        (SPARSE, {"margin": 1}, "neither 0 nor as large as the promised margin"),
        (Attention([[50]], [1]), {"norm_bound": 2}, "too far from 1/2"),
        (Attention([[2, 2], [2, 2]], [1, 1]), {"norm_bound": 3}, "above the promised 3"),
        (symattn.MultiHead([([[9]], [3]), ([[-9]], [-2])]), {"norm_bound": 2}, "outside (0, 1)"),
        *((target, {}, "") for target in impostors()),
    ],
)
def test_broken_promises_fail(target, promises, evidence):
    result = learn(target, **promises)
    assert (result.status, result.model) == ("failed", None)
    assert evidence in result.reason
