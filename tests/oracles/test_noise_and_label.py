from fractions import Fraction

import pytest
from drawn_targets import extreme, heads, vectors
from hypothesis import given
from hypothesis import strategies as st

import symattn
from symattn import Attention, MultiHead
from symattn.numbers.tokens import Token
from symattn.oracles.noise import PATTERNS

TARGET = Attention([[1, -2], [3, "1/2"]], [1, "-1/3"])
INPUTS = [[[i, 1], [j, "1/7"]] for i in range(6) for j in range(6)]


@st.composite
def queries(draw):
    target = draw(heads())
    return target, draw(st.lists(vectors(target.dim, extreme), min_size=1, max_size=3))


def errors(pattern, seed=0):
    oracle = symattn.oracle(TARGET, "noise:1/100", noise_pattern=pattern, seed=seed)
    return [float((oracle(X) - TARGET(X)) * 100) for X in INPUTS]


@pytest.mark.parametrize("pattern", PATTERNS)
@given(queries(), st.sampled_from(["1e-40", "1/3", "1", "1000"]), st.integers(0, 1))
def test_noise_is_within_tau_and_fixed_by_the_input(pattern, query, tau, seed):
    target, X = query
    first, second = (
        symattn.oracle(target, f"noise:{tau}", noise_pattern=pattern, seed=seed) for _ in range(2)
    )
    second(X + X)
    assert first(X) == second(X) == first(X)
    assert abs(target(X) - first(X)) <= Fraction(tau)


def test_noise_does_not_depend_on_how_a_token_was_built():
    oracle = symattn.oracle(TARGET, "noise:1")
    e0, e1 = Token.unit(0), Token.unit(1)
    assert oracle.ask([e0 + e1, e1]) == oracle.ask([e1 + e0, e0 + e1 - e0])


def test_each_pattern_is_what_its_name_says():
    assert min(errors("random")) < -0.5 < 0.5 < max(errors("random"))
    assert errors("random") != errors("random", seed=1)
    assert min(errors("constant")) > 0.999
    assert max(errors("constant-sign", seed=1)) < -0.999
    assert {round(error, 3) for error in errors("hostile")} == {-1, 1}
    rounding = symattn.oracle(TARGET, "noise:1/100", noise_pattern="rounding")
    assert all((rounding(X) * 50).denominator == 1 for X in INPUTS)


def test_noise_alone_takes_the_theorems_tolerance():
    oracle = symattn.oracle(TARGET, "noise", epsilon="1/10")
    assert oracle.answers.name == f"noise:{Fraction(1, 4) * Fraction(1, 10) / (100 * 4**2 * 2)}"
    assert symattn.oracle(TARGET, "noise", epsilon=10**6, margin="1/5").answers.name == "noise:1/20"


@pytest.mark.parametrize(
    ("spec", "pattern", "cause"),
    [
        ("noise:0", None, "must be positive"),
        ("noise:", None, "not a number"),
        ("noise:1", "hostle", "did you mean 'hostile'"),
        ("label:2", None, "nothing after a colon"),
    ],
)
def test_bad_oracles(spec, pattern, cause):
    with pytest.raises(symattn.InputError, match=cause):
        symattn.oracle(TARGET, spec, noise_pattern=pattern)


def test_a_transcript_does_not_resume_under_other_noise(tmp_path):
    path = tmp_path / "queries.jsonl"
    symattn.learn(symattn.oracle(TARGET, "noise"), transcript=path)
    with pytest.raises(symattn.InputError, match="other oracle settings"):
        symattn.learn(symattn.oracle(TARGET, "noise", seed=1), transcript=path, resume=True)


def test_labels_are_exact_at_the_boundary():
    label = symattn.oracle(Attention([[-(10**9)]], [1]), "label")
    # The outputs are about e^(-10^9), its negative, and 0.
    assert [label(X) for X in ([[0], [1]], [[0], [-1]], [[0]])] == [1, 0, 0]
    assert symattn.oracle(MultiHead([([[2]], [1]), ([[2]], [-1])]), "label")([[1], [3]]) == 0
