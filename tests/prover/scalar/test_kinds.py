"""The scalar prover alone. It counts steps, so none of this depends on the machine's speed."""

from pathlib import Path

import pytest

from symattn.kernel.claims import formula
from symattn.kernel.operators import FALSE
from symattn.kernel.rules import derive
from symattn.kernel.terms import variable
from symattn.prover.budget import Search
from symattn.prover.scalar import ROUNDS, ScalarHints, ScalarProving, is_scalar
from symattn.syntax.claim_files import read_claims
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

KINDS = read_claims(Path(__file__).with_name("kinds.toml"))
SCOPE = declare(vectors="v[n]", indices="i < n", integers="k")
WITHOUT_Z3 = range(len(ROUNDS) - 1)


def started(claim, hints=ScalarHints(), **options):  # noqa: B008
    search = Search({x.name for x in claim.variables}, **options)
    given = [derive("assume", formula(statement)) for statement in claim.assume]
    return ScalarProving(given, search, hints), list(map(formula, claim.show)), search


def written(show, *assume, **options):
    proving, (goal,), search = started(make_claim(show, assume, SCOPE), **options)
    return proving, goal, search


def first_proof(proving, goal, rounds=WITHOUT_Z3):
    return next(filter(None, (proving.prove(goal, round) for round in rounds)), None)


@pytest.mark.parametrize("entry", KINDS, ids=lambda entry: entry.name)
def test_each_kind_is_proved_without_z3(entry):
    proving, goals, _ = started(entry.claim)
    for goal in goals:
        found = first_proof(proving, goal)
        assert found.fact is goal and not found.uses_z3
        assert found.hypotheses <= set(map(formula, entry.claim.assume))


FALSE_NEIGHBOURS = [
    ("sin(x) > 0", "0 <= x <= pi()"),
    ("sin(x) >= 0", "0 <= x <= 3.1416"),
    ("sin(x) + cos(x) < sqrt(2)",),
    ("atan(x) <= 1.5707963",),
    ("1 - erf(x) >= x*exp(-x**2)/(sqrt(pi())*x**2)", "x > 0"),
    ("cos(x) >= 1 - x**2/2 + x**4/24",),
    ("floor(x) + floor(y) >= floor(x + y)",),
    ("floor(x) >= x - 1/2", "0 <= x <= 1"),
    ("(x if x > 0 else x + 1) <= x",),
    ("x**2 >= x",),
    ("2**k >= k**2", "k >= 0"),
    ("x**k >= 0", "k >= 0"),
    ("(1 - t)**k > 0", "k >= 0", "0 <= t <= 1"),
    ("x**5 - 7*x**2 + x + 6 > 0", "0 <= x <= 3"),
    ("a/(b + c) + b/(c + a) + c/(a + b) > 3/2", "a > 0", "b > 0", "c > 0"),
    ("sqrt(a) + sqrt(b) + sqrt(c) <= sqrt(2.99*(a + b + c))", "a > 0", "b > 0", "c > 0"),
    ("abs(exp(x) - exp(y)) <= abs(x - y)", "x <= 0"),
    ("i <= n - 2",),
]


@pytest.mark.parametrize("claim", FALSE_NEIGHBOURS, ids=lambda claim: claim[0])
def test_without_samples_no_false_neighbour_is_proved(claim):
    proving, goal, search = written(*claim, use_samples=False)
    found = None
    with search.allowing(2000):
        found = proving.prove(goal, 4)
    assert found is None


def test_a_goal_that_is_false_at_a_sample_fails_at_once():
    proving, goal, search = written("exp(x*y) <= 1 + x*z", "0 <= x <= y", "y <= z")
    assert first_proof(proving, goal, range(len(ROUNDS))) is None
    assert search.spent < 300


def test_a_round_keeps_to_its_steps_and_repeats_itself_exactly():
    spent = []
    for _ in range(2):
        proving, goal, search = written("erf(x) <= sqrt(1 - exp(-4*x**2/pi()))", "x >= 0")
        assert proving.prove(goal, 1) is None and proving.left_open
        spent.append(search.spent)
    assert spent[0] == spent[1] < 1.2 * ROUNDS[1].steps


def test_sizes_and_indices_bring_their_ranges():
    for show in ("n >= 1", "i <= n - 1", "log(n) >= 0", "i/n < 1"):
        proving, goal, _ = written(show)
        assert not first_proof(proving, goal).hypotheses


def test_a_contradiction_needs_no_z3():
    proving, _, _ = written("x > 0", "x**2 + y**2 < 1", "x + y > 2")
    assert proving.looks_empty
    found = proving.contradiction(4)
    assert found.fact is FALSE and not found.uses_z3


def test_z3_is_the_last_resort_and_is_named():
    assert [bool(round.effort.z3) for round in ROUNDS] == [*(False for _ in WITHOUT_Z3), True]
    proving, goal, _ = written("x**7 >= 1", "x**2 + y**2 == 1", "x**5 + y**3 >= 1", "x > 0")
    assert proving.prove(goal, 3) is None
    assert proving.prove(goal, len(ROUNDS) - 1).uses_z3


def test_a_hinted_split_is_made():
    proving, goal, _ = written("x**3*sign(x) >= 0", hints=ScalarHints(splits=[variable("x")]))
    assert proving.prove(goal, 0).rule == "cases"


def test_main_steps_are_remarked_and_attempts_are_traced():
    proving, goal, search = written("sin(x) <= x", "x >= 0", trace=[])
    first_proof(proving, goal)
    assert any("derivative" in remark.words for remark in search.remarks.values())
    assert any("derivative" in remark.words for remark in search.trace)


def test_only_plain_facts_about_numbers_are_scalar():
    def is_plain(show):
        return is_scalar(formula(make_claim(show, (), SCOPE).show[0]))

    assert is_plain("floor(x**k) <= (i if x > 0 else n)")
    assert not any(map(is_plain, ("sum(v) >= 0", "x > 0 or y > 0", "diff(x**2, x) >= 0")))
