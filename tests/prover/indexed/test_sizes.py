"""Claims at a size such as 768, and what an unknown claim says of small sizes."""

import pytest

from symattn.kernel.claims import formula
from symattn.kernel.rules import derive
from symattn.prover import stages
from symattn.prover.budget import Search
from symattn.prover.outcomes import Unknown
from symattn.prover.settling import settle
from symattn.prover.small_sizes import proved_up_to
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

NEVER = 120  # seconds


def verdict_of(show, *assume, **declared):
    return settle(make_claim(show, assume, declare(**declared)), NEVER).verdict


@pytest.mark.parametrize(
    ("show", "assume", "kind"),
    [
        ("norm(x, 1) <= 27.72*norm(x)", (), "proved"),
        ("norm(x, 1) <= 27.71*norm(x)", (), "refuted"),
        ("logsumexp(x) <= max(x) + log(768)", (), "proved"),
        ("logsumexp(x) <= max(x) + log(767)", (), "refuted"),
        ("sum(x) <= 768", ("x <= 1",), "proved"),
        ("sum(x) >= 768", ("x >= 1",), "proved"),  # and false at each smaller size
        ("sum(x) >= 5000", ("x >= 7",), "proved"),
        ("softmax(x)[0] < 1", (), "proved"),
        ("sum(x) >= 769", ("x >= 1",), "refuted"),
        ("sum(x) - x[0] >= 767", ("x >= 1",), "proved"),
        ("max(x) >= 1", ("sum(x) >= 768",), "proved"),
    ],
)
def test_a_long_vector_has_its_own_size(show, assume, kind):
    assert verdict_of(show, *assume, vectors="x[768]").kind == kind


def test_without_an_example_a_claim_about_huge_arrays_is_not_called_proved():
    verdict = verdict_of("sum(A[0]) <= 10**4", "all(A <= 1)", matrices="A[10000, 10000]")
    assert isinstance(verdict, Unknown) and verdict.implication_holds
    assert "too large" in verdict.reason


@pytest.mark.parametrize(
    ("show", "assume", "largest"),
    [
        ("sum(x)**2 <= 2*sum(x**2)", (), 2),
        ("sum(x)**2 <= 3*sum(x**2)", ("n >= 2",), 3),
        ("sum(x) <= 0", ("n >= 10",), 0),  # nothing was proved, as no small size is allowed
    ],
)
def test_small_sizes_are_proved_only_as_far_as_the_claim_holds(show, assume, largest):
    claim = make_claim(show, assume, declare(vectors="x[n]"))
    given = [derive("assume", formula(statement)) for statement in claim.assume]
    assert proved_up_to(given, list(map(formula, claim.show)), Search({"x", "n"})) == largest


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("show", "kind"),
    [
        ("sum(x**2) + 1e400*n >= 0", "proved"),
        ("1e400*sum(x)**2 <= 1e400*sum(x**2)", "refuted"),
        ("1e299*sum(x)**2 <= 1e299*n*sum(x**2) + 1", "proved"),
    ],
)
def test_a_constant_beyond_floats_does_not_break_the_search(show, kind):
    assert verdict_of(show, vectors="x[n]").kind == kind


def test_each_doubling_of_the_timeout_buys_a_round():
    def rounds(seconds):
        return [n for kind, n in stages.for_sums(False, seconds) if kind == stages.INDEXED]

    assert rounds(1) == rounds(10) == [0, 1, 2, 3]
    assert rounds(40) == [0, 1, 2, 3, 4, 5]
