"""A quick sample of benchmarks/mutants.py."""

import runpy
from itertools import islice
from pathlib import Path

import pytest

from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim


@pytest.fixture(scope="module")
def mutants():
    return runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "mutants.py")


def test_an_unguarded_search_proves_no_false_mutant_and_takes_no_wrong_step(mutants):
    tally = mutants["Tally"]()
    for mutant in islice(mutants["false_mutants"](1, tally), 24):
        tally.search(mutant, 0.15)
    assert (tally.kinds.total(), tally.proved, tally.crashes) == (24, [], {})


def test_a_proof_would_be_counted(mutants):
    claim = make_claim("sum(exp(x)) > 0", [], declare(vectors="x[n]"))
    tally, true = mutants["Tally"](), mutants["Mutant"]("true", "none", {}, claim)
    tally.search(true, 600)
    assert tally.proved == [true]


def test_a_goal_with_no_term_to_rearrange_is_no_crash(mutants):
    claim = make_claim("norm(x, inf) != norm(x)", [], declare(vectors="x[n]"))
    tally = mutants["Tally"]()
    tally.search(mutants["Mutant"]("equal at n = 1", "comparison", {}, claim), 1)
    assert (tally.proved, tally.crashes) == ([], {})
