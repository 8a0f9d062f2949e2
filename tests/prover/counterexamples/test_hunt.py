"""The hunt alone. It counts steps, so none of this depends on the machine's speed."""

from pathlib import Path

import numpy as np
import pytest
from flint import arb, ctx

from symattn.kernel.points import holds, written_out
from symattn.kernel.terms import num
from symattn.kernel.verdicts import Verdict
from symattn.prover.budget import Search
from symattn.prover.counterexamples.floats import ABSOLUTE
from symattn.prover.counterexamples.hunt import Hunt
from symattn.prover.counterexamples.layouts import Extent, Layout
from symattn.prover.counterexamples.moves import drawn
from symattn.prover.counterexamples.spaces import Space
from symattn.prover.counterexamples.target import Target
from symattn.prover.numeric import value_of
from symattn.prover.results import result_of
from symattn.prover.showing import point_text, written_point
from symattn.syntax.claim_files import read_claims
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

NEIGHBOURS = {e.name: e.claim for e in read_claims(Path(__file__).with_name("neighbours.toml"))}
SCOPE = declare(vectors="x[n] y[n] v[m]", matrices="A[n, n]", indices="i < n", integers="k")
# One of each kind. `symattn check neighbours.toml --expect` runs them all.
KINDS = [
    *("pinsker-large-constant", "psd-squares-in-order", "few-large-weights-strict"),
    *("tangent-defined", "kink", "jump", "jump-of-a-conditional", "pole-without-closed-form"),
    *("lambert-is-small", "integer-far-crossing", "subscript-past-the-end", "empty-maximum"),
    *("either-side", "long-only", "jacobian-wrong-sign", "rounding-strict"),
]


def found(claim, refuting=True):
    hunt = Hunt(claim, Search(set()), refuting)
    return next(point for point in map(hunt.find, range(4)) if point is not None)


def refutation(claim):
    return result_of("claim", Verdict("refuted", claim, (), found(claim)), 0)


@pytest.mark.parametrize("name", KINDS)
def test_a_false_neighbour_falls_and_is_explained(name):
    assert refutation(NEIGHBOURS[name]).reason != "it does not hold there"


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("l1-below-forty-l2", {"n": "1601"}),
        ("sizes-vary-apart", {"n": "149", "m": "1"}),
        ("gap-forgets-the-length", {"n": "405"}),
        ("psd-by-minors", {"n": "3"}),
        ("basel-rounded", {"n": "203"}),
    ],
)
def test_the_size_is_the_least_at_which_the_claim_fails(name, least):
    assert least.items() <= refutation(NEIGHBOURS[name]).counterexample.items()


def test_a_long_counterexample_is_brief_for_people_and_whole_for_programs():
    result = refutation(make_claim("logsumexp(x) <= max(x) + 3", [], SCOPE))
    assert result.lines()[0] == "at n = 21, x = [0]*21"
    assert result.as_json()["counterexample"] == {"n": "21", "x": ["0"] * 21}
    assert point_text({"x": [*"12", *"0" * 9, "3"]}) == "x = [1, 2] + [0]*9 + [3]"
    assert point_text({"x": list(map(str, range(99)))}).endswith("15] + (83 more)")


def test_a_visible_gap_is_preferred():
    claim = NEIGHBOURS["faint-gap"]
    gap = value_of(written_out(Extent(claim, True).shown[0].term, found(claim)), {})
    assert gap < -1e-4


@pytest.mark.parametrize(
    "assumption",
    [
        "x > 0 and sum(x) == 1 and n >= 1000",
        "psd(A) and trace(A) == n and n >= 3",
        "A @ ones(n) == 1 and all(A[j, l] > 0 for j in range(n) for l in range(n)) and n > 1",
        "norm(x) == 1 and norm(y) == 1 and x @ y == 1/2",
        "i > 0 and all(x[i] >= x[j] + 3 for j in range(n) if j != i)",
        "not all(x[j] == x[0] for j in range(n)) and (x < 0 or x > 5)",
        "k >= 10**20 and t*exp(t) == 1",
        "n == 2*m and m >= 5 and norm(x) > norm(v) > 1",
    ],
)
def test_assumptions_get_an_example_at_once(assumption):
    claim = make_claim("0 < 1", [assumption], SCOPE)
    point = Hunt(claim, Search(set()), refuting=False).find(0)
    assert point is not None and holds(Extent(claim, False).wholes[0], point)


def test_a_true_claim_spends_about_its_allowance_and_says_how_far_it_looked():
    search = Search(set())
    hunt = Hunt(make_claim("(softmax(x) - softmax(y)) @ (x - y) >= 0", [], SCOPE), search, True)
    assert hunt.find(0) is None and search.spent < 450
    assert hunt.find(1) is None and search.spent < 6500 and hunt.searched_up_to == 3


def test_the_same_claim_gives_the_same_point():
    claim = NEIGHBOURS["kl-triangle"]
    assert written_point(found(claim)) == written_point(found(claim))


@pytest.mark.parametrize(
    ("source", "is_exchangeable"),
    [
        ("softmax(x)[i]*y[-1] + max(x)*n + prod(tanh(y))", True),
        ("sum(x[j]*A[j, l] for j in range(n) for l in range(n) if j > i) + x[0]", True),
        ("sum(x[j]/(j + 1) for j in range(i + 1)) + erf(i)", False),
        ("trace(A) + norm(A - eye(n))", False),
        ("diff(logsumexp(x + t*y), t) + sum(abs(t)**j for j in range(k))", False),
        ("opnorm(A)", False),
    ],
)
def test_floats_agree_with_the_kernel_on_runs_of_equal_entries(source, is_exchangeable):
    extent, search = Extent(make_claim(f"{source} >= 0", [], SCOPE), True), Search(set())
    assert extent.is_exchangeable == is_exchangeable
    (n,) = extent.sizes
    space = Space(extent, Layout({n: 2}), {n: 6}, 5, search)
    with np.errstate(all="ignore"), ctx.workprec(100):
        points = np.clip(drawn(space, 8, np.random.default_rng(0)), -6, 6)
        values = space.safety(points, np.full(8, ABSOLUTE))[0]
        for point, value in zip(points.T, values, strict=True):
            layout, entries = space.exactly(point)
            target = Target(extent, layout, search)
            term = written_out(target.shown.term, {x: num(q) for x, q in entries.items()})
            assert abs(value_of(term, {}) - arb(value)) < 1e-6 * (1 + abs(value))
