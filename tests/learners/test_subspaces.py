from fractions import Fraction

import pytest
import sympy
from drawn_targets import within
from hypothesis import given
from hypothesis import strategies as st

import symattn
from symattn import MultiHead
from symattn.models.bounds import subspaces

DIAGONALS = [[[1, 1]], [["1/2", "-1/2"]]]


def learn(target, spec="exact", **promises):
    return symattn.learn(symattn.oracle(target, spec), "subspaces", **promises)


@st.composite
def targets_and_skew_bases(draw):
    dim = draw(st.integers(1, 6))
    count, seed = draw(st.integers(1, min(dim, 3))), draw(st.integers(0, 999))
    target = symattn.random_target(dim, seed, heads=count, orthogonal=True)
    bases = []
    for head in target.heads:
        first, *others = (sympy.Matrix([[str(x) for x in row]]) for row in subspaces(head)[0])
        tilt = draw(st.sampled_from([1, -(10**9), sympy.Rational(1, 10**30)]))
        bases.append([list(first * 7), *(list(first + tilt * other) for other in others)])
    return target, bases


@given(targets_and_skew_bases(), st.sampled_from(["exact", "bits:128"]))
def test_skew_bases_give_each_head_exactly(drawn, spec):
    target, bases = drawn
    result = learn(target, spec, subspaces=bases)
    assert (result.status, result.model, result.matches_target) == ("exact", target, True)
    assert result.queries == sum(len(basis) + len(basis) ** 2 for basis in bases)


@given(targets_and_skew_bases(), st.sampled_from(["bits:20", "bits:30", "noise:1e-6"]))
def test_coarse_answers_give_true_bounds(drawn, spec):
    target, bases = drawn
    result = learn(target, spec, subspaces=bases)
    assert result.matches_target
    for found, true in zip(result.model.heads, target.heads, strict=True):
        assert within(found.score_matrix, true.score_matrix, result.error_bound)
        assert within([found.value_vector], [true.value_vector], result.v_error_bound)


def test_spanning_sets_silent_heads_and_zero_W():
    zero = [[0, 0], [0, 0]]
    flat = MultiHead([(zero, [1, 1]), (zero, [Fraction(1, 10**9), Fraction(-1, 10**9)])])
    assert learn(flat, subspaces=[[[1, 1], [0, 0], [3, 3]], [[1, -1]]]).model == flat
    assert learn(flat, "bits:50", subspaces=DIAGONALS).matches_target
    silent = learn(MultiHead([([[1, 1], [1, 1]], [2, 2])]), subspaces=DIAGONALS)
    assert (silent.status, silent.matches_target) == ("exact", True)
    assert "subspaces[1]" in silent.notes[0]
    assert learn(MultiHead([], 2)).status == "unidentifiable"


@pytest.mark.parametrize("spec", ["exact", "bits:256"])
@pytest.mark.parametrize(
    "heads",
    [
        [([[1, 1], [1, "1.00000000000000000001"]], [1, 1]), ([[1, -1], [-1, 1]], [1, -1])],
        [([[1, -1], [1, -1]], [1, 1])],
        [([[1, 1], [1, 1]], [1, 1]), ([[-1, -1], [-1, -1]], [1, 1])],
    ],
)
def test_heads_that_leave_their_subspaces_fail(heads, spec):
    assert learn(MultiHead(heads), spec, subspaces=DIAGONALS).status == "failed"


@pytest.mark.parametrize(
    ("bases", "cause"),
    [([[[1, 1]], [[1, 0]]], "not orthogonal"), ([[[0, 0]]], "are zero"), (None, "multi-head")],
)
def test_bad_subspaces(bases, cause):
    with pytest.raises(symattn.InputError, match=cause):
        learn(symattn.random_target(2, heads=2), subspaces=bases)
