"""Each tactic and each source of bounds takes part in the proof of a small claim."""

from collections import defaultdict
from dataclasses import replace

import pytest

from symattn.certificates.tables import in_order
from symattn.kernel.verdicts import Verdict
from symattn.prover.hints import Hints
from symattn.prover.indexed import proving
from symattn.prover.indexed.bounds import absolute, known, monotone
from symattn.prover.outlines import lines_of
from symattn.prover.settling import settle
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

SCOPE = declare(vectors="x[n] y[n] p[n]", matrices="A[n, n]", indices=["i < n", "k < n"])
SOURCES = {
    known.Stated: ["bounds"],
    absolute: ["by_slope"],
    monotone: [
        "by_lemmas",
        "of_absolute",
        "by_slope",
        "by_convexity",
        "by_sign",
        "_by_a_place",
        "_by_an_entry",
    ],
    monotone.Bounds: [
        "_from_both_sides",
        "_in_a_branch",
        "_by_size",
        "_grouped",
        "_lifted",
        "_under",
    ],
}
LONG = "softmax(A @ x) @ softmax(A @ y) + softmax(A @ p) @ x"
RUNNING = "sum(x[l] for l in range(j + 1))"
MARGIN = "all(x[j] <= x[i] - t for j in range(n) if j != i)"
UP_TO_I, EARLY = "sum(x[j] for j in range(i + 1))", "all(x[j] >= 0 for j in range(i))"
DESCENT = "all(x[j + 1] <= x[j] - y[j] for j in range(n - 1))"
DOUBLING = "all(A[j + 1] == 2*A[j] for j in range(n - 1))"
SHORT = "all(norm(A[j]) <= 1 for j in range(n))"
# The move, the claim with its assumptions, and words of the outline.
CASES = [
    ("by_restating", "2*sum(x) >= sum(x + y); sum(x - y) >= 0", ""),
    ("by_shortening", f"{LONG} <= 2; {LONG} == 1", ""),
    ("by_joining", "abs(t*sum(x)) <= abs(t)*sum(abs(x))", ""),
    ("by_emptiness", "sum(y) <= 1 or sum(x) > 0; sum(y) <= 1 or sum(x**2) < 0", ""),
    ("by_equal_indices", "x[i] == x[k]; i == k", ""),
    ("by_factors", "sum(x)*sum(y) >= 0; x >= 0; y >= 0", ""),
    ("by_unknowns", "sum(x)**2 + 1 >= 2*sum(x)", ""),
    ("by_settled_tests", "(sum(x**2) + n if t > 0 else 0) >= 2*sum(x); t > 1", ""),
    ("by_known_cases", "sum(x)*sum(y) >= 0; (x >= 0 and y >= 0) or (x <= 0 and y <= 0)", ""),
    ("by_tests", "(sum(x**2) + n if t > 0 else 2*sum(x)) >= 2*sum(x)", ""),
    ("by_counting", "x[i + 1] <= max(x); i < k", ""),
    ("by_tests_on_places", "(sum(x**2) if i == k else 0) >= (x[k]*x[i] if i == k else 0)", ""),
    ("by_lengths", "norm(A @ (A @ x) + y) <= opnorm(A)**2*norm(x) + norm(y)", ""),
    ("by_simplifying", "diff(entropy(softmax(t*x)), t) <= 0; t >= 0", ""),
    ("by_clearing", "sum(x**2)/sum(exp(y)) >= sum(x)**2/(n*sum(exp(y)))", ""),
    ("by_one_entry_apart", "sum(x) == x[i]; all(x[j] == 0 for j in range(n) if j != i)", "apart"),
    (
        "by_induction_first",
        f"sum(x[j]/sqrt({RUNNING}) for j in range(n)) <= 2*sqrt(sum(x)); x > 0",
        "by induction",
    ),
    ("by_a_multiplier", "x[i] <= 1 - (n - 1)*t; x >= t; sum(x) == 1", "as sum(x) == 1, "),
    (
        "by_contraposition",
        "max(abs(x)) >= 1/sqrt(n); norm(x) == 1",
        "that contradicts norm(x) == 1",
    ),
    ("by_a_positive_term", "p @ x > 0; p >= 0; sum(p) == 1; x > 0", ""),
    ("by_general_places", "x[0]**2 + x[1]**2 <= sum(x**2); n >= 2", ""),
    ("by_different_entries", "i != k or x[i] <= x[k]; x[i] > x[k]", ""),
    ("by_no_length", "x == y; norm(x) == 1; norm(y) == 1; x @ y == 1", ""),
    ("by_monotone_maxima", "max(softmax(x))/min(softmax(x)) == exp(max(x) - min(x))", ""),
    ("by_narrowing_first", "sum(1 for j in range(n) if j <= i) == i + 1", ""),
    ("by_narrowing", f"sum(x[j] for j in range(n) if j <= i) == {UP_TO_I}", ""),
    ("by_widening", "abs(sum(x[j]*y[j] for j in range(i + 1))) <= norm(x)*norm(y)", ""),
    ("by_known_ranges", f"x[k] >= 0; {EARLY}; all(x[j] >= 1 for j in range(i, n))", ""),
    ("by_telescoping", f"sum(y[j] for j in range(n - 1)) <= x[0]; x >= 0; {DESCENT}", "adding up"),
    (
        "by_writing_out",
        "x[3] <= 7; n > 3; x[0] == 0; all(x[j+1] <= 2*x[j] + 1 for j in range(3))",
        "",
    ),
    ("by_strengthening", "sum(1/(j + 1)**2 for j in range(n)) < 2", "the induction shows"),
    ("by_adding_a_term", "sum(floor(x)) <= floor(sum(x))", "by induction on n"),
    ("by_a_known_row", f"norm(A[i]) == 2**i*norm(A[0]); {DOUBLING}", ""),
    (
        "by_bounded_scores",
        f"softmax(A @ x)[i] <= exp(2*t)/n; norm(x) <= t; {SHORT}",
        "holds the scores",
    ),
    ("by_a_parameter", "sum(exp(t*x)) >= n; t >= 0; x >= 0", "as t moves from 0"),
    (
        "_by_an_entry",
        f"logsumexp(x) - x[i] <= (n - 1)*exp(-t); {MARGIN}",
        "",
    ),
    ("by_substitution", "sum(y) == 2*sum(x); y == 2*x", ""),
    ("by_equal_parts", "sum(exp(A.T @ (A @ x))) == sum(exp(x)); A.T @ A == eye(n)", ""),
    ("by_contraction", "(A @ x) @ (A @ y) == x @ y; A.T @ A == eye(n)", ""),
    ("by_terms", "sum(exp(x)) >= n + sum(x)", "summing over j"),
    ("by_plain_choice", "max(abs(x)) <= max(x); x >= 0", "where max(abs(x)) is attained"),
    ("by_bounds", "norm(x*y) <= max(abs(x))*norm(y)", "summing over j"),
    ("by_pairs", "sum(x)**2 <= n*sum(x**2)", "for each j and k"),
    ("by_terms_in_depth", "sum(abs(A @ x)) <= sum(abs(A) @ abs(x))", "summing over k"),
    ("by_closed_forms", "sum(t**j for j in range(n))*(1 - t) == 1 - t**n; 0 < t < 1", "induction"),
    ("by_induction", "sum(j for j in range(n)) == n*(n - 1)/2", "by induction on n, from 1"),
    ("by_choice", "max(x + y) <= max(x) + max(y)", "is attained"),
    ("by_choice", "opnorm(diag(x)) <= 1; -1 <= x <= 1", "the unit vector"),
    ("by_isolation", "norm(x) <= sum(abs(x))", ""),
    ("by_facts", "norm(y) >= 1; x @ y == 1; norm(x) == 1", "by Cauchy-Schwarz"),
    ("by_congruence", "tanh(sum(abs(x))) == tanh(sum(x)); x >= 0", ""),
    ("by_sides", "max(x + t) == max(x) + t", ""),
    ("by_naming_a_place", "sum(exp(x - max(x))) >= 1", ""),
    ("by_another_place", "softmax(x)[i] < 1; n >= 2", ""),
    (
        "by_two_weights",
        "abs(softmax([s, 0])[0] - softmax([t, 0])[0]) <= abs(s - t)/4 + sum(x**2)",
        "",
    ),
    ("by_coincidence", "x[i]*x[k] <= sum(x**2)", ""),
    ("by_segment", "logsumexp(x) >= logsumexp(y); x >= y", "by the mean value theorem, as"),
    ("by_long_calculation", "cosh(sum(x)) <= exp(sum(x)**2/2)", ""),
    ("bounds", "sum(p*x) <= sum(p); x <= 1; p >= 0", "summing over j"),
    ("by_lemmas", "norm(A @ (x + y)) <= opnorm(A)*(norm(x) + norm(y))", "the triangle inequality"),
    ("of_absolute", "sum(abs(x + y)) <= sum(abs(x)) + sum(abs(y))", ""),
    ("by_slope", "norm(tanh(x) - tanh(y)) <= norm(x - y)", "by the function's slope"),
    ("by_convexity", "softplus(mean(x)) <= mean(softplus(x))", "by Jensen's inequality"),
    ("by_sign", "sum(exp(x - p)) <= sum(exp(x)); p >= 0", ""),
    ("_by_a_place", "max(exp(x)) >= 1 + x[i]", ""),
    ("_from_both_sides", "sum(p*abs(x)) <= sum(p); -1 <= x <= 1; p >= 0", ""),
    (
        "_in_a_branch",
        "sum(x[j] for j in range(n) if j != i) <= sum(y[j] for j in range(n) if j != i); x <= y",
        "",
    ),
    ("_by_size", "sum(x*y) <= max(abs(x))*sum(abs(y))", ""),
    (
        "_grouped",
        "logsumexp(x) - logsumexp(y) - softmax(y) @ (x - y) + norm(p, 1) >= norm(p)",
        "by the convexity of log-sum-exp",
    ),
    ("_lifted", "exp(sum(p*x)) <= exp(sum(p)); x <= 1; p >= 0", ""),
    ("_under", "sum(exp(x)) <= sum(exp(y)); x <= y", "summing over j"),
]
NEED_THE_LIBRARY = {
    "_by_an_entry",
    "by_facts",
    "by_lemmas",
    "_grouped",
    "by_lengths",
    "by_widening",
    "by_bounded_scores",
}
# No other move may get there first. So a tactic leads the list, and a source of bounds has only:
FOR_BOUNDS = ("by_restating", "by_unknowns", "by_bounds")
LATE = {"by_a_parameter", "by_segment", "by_long_calculation"}  # they sit out the first rounds
OFTEN_STATED = {"by_sign", "_by_a_place"}  # a known fact would give the same bound


def claim_of(text):
    show, *assume = text.split("; ")
    return make_claim(show, assume, SCOPE)


def hints_for(move):
    if move == "by_joining":  # it works on the earlier steps of a script
        (step,) = settle(claim_of("abs(sum(x)) <= sum(abs(x))"), 120).verdict.theorems
        return Hints(lemmas=[(step, {})], library=[])
    return Hints() if move in NEED_THE_LIBRARY else Hints(library=[])


def watch(monkeypatch, move):
    """For each theorem, the names of the moves that returned it."""
    names = defaultdict(set)

    def watched(name, make):
        def run(*arguments):
            found = make(*arguments)
            names[found].add(name)
            return found

        return run

    def watched_source(name, source):
        return lambda *arguments, **options: (
            replace(bound, prove=watched(name, bound.prove))
            for bound in source(*arguments, **options)
        )

    tactics = {tactic.__name__: watched(tactic.__name__, tactic) for tactic in proving.TACTICS}
    leaders = {"by_settled_tests", move}  # the first ends the cases that others begin
    order = sorted(tactics, key=lambda x: x not in leaders) if move in tactics else FOR_BOUNDS
    order = list(tactics) if move == "_by_an_entry" else order  # its cases need the other tactics
    monkeypatch.setattr(proving, "TACTICS", [tactics[name] for name in order])
    if move in LATE:
        monkeypatch.setattr(proving, "ROUNDS", [proving.ROUNDS[2]] * len(proving.ROUNDS))
    if move in OFTEN_STATED:
        monkeypatch.setattr(known.Stated, "bounds", lambda *arguments: ())
    for owner, sources in SOURCES.items():
        for name in sources:
            monkeypatch.setattr(owner, name, watched_source(name, getattr(owner, name)))
    return names


@pytest.mark.parametrize(("move", "text", "words"), CASES, ids=[case[0] for case in CASES])
def test_the_move_is_part_of_a_proof(monkeypatch, move, text, words):
    claim, hints = claim_of(text), hints_for(move)
    makers = watch(monkeypatch, move)
    outcome = settle(claim, 120, hints=hints)
    assert isinstance(outcome.verdict, Verdict), outcome.verdict.reason
    assert (outcome.verdict.kind, outcome.verdict.trusts) == ("proved", ["kernel"])
    assert outcome.faults == 0
    assert move in {name for step in in_order(outcome.verdict.theorems) for name in makers[step]}
    if words:
        assert words in "\n".join(lines_of(outcome.outline, claim)[0])


def test_every_move_has_a_case():
    sources = {name for names in SOURCES.values() for name in names}
    assert {case[0] for case in CASES} == {t.__name__ for t in proving.TACTICS} | sources
