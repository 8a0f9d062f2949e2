"""How steps are joined, and the hardest steps of scripts written for the first release."""

import pytest

import symattn
from symattn.prover.scripts.verifying import run_script


def proved(body):
    result = run_script(symattn.script("mine")(body), 120, __file__)
    assert [(s.statement, s.details) for s in result.steps if s.evidence != "proved"] == []
    return result.steps


def rules(step):
    assert symattn.replay(step.check.certificate).verdict == "proved"
    return {row[0] for row in step.check.certificate["steps"]}


def test_a_step_about_one_entry_gives_all_of_them():
    def body(p):
        p.declare(matrices="A[n, n]", indices="i j < n")
        entry = p.have("log(A[i, j]) <= A[i, j] - 1", assume="A[i, j] > 0")
        p.have("all(log(A) <= A - 1)", assume="all(A > 0)", using=[entry])

    assert "generalise" in rules(proved(body)[1])


def test_a_step_about_one_index_is_not_taken_for_all():
    def body(p):
        p.declare(vectors="x[n]", indices="i < n")
        p.have("x > 0", assume="x[i] > 1", using=[p.have("x[i] > 0", assume="x[i] > 1")])

    assert run_script(symattn.script("mine")(body), 60, __file__).verdict == "failed"


@pytest.mark.parametrize(
    ("hint", "rule"),
    [({"split": "x - 3"}, "cases"), ({"anchor": {"x": "1"}}, "mean-value")],
)
def test_hints_work_beside_using(hint, rule):
    def body(p):
        positive = p.have("x > 0", assume="x > 1/2")
        p.have("log(x) <= x - 1", assume="x > 1/2", using=[positive], **hint)

    assert rule in rules(proved(body)[1])


def test_a_step_with_a_function_is_shown_as_typed():
    def body(p):
        p.let("f(z)", "exp(z) + 1")
        p.have("f(x) > 1", assume=["x > 0 or x < -1", "x != 2"])

    assert proved(body)[0].statement == "if (x > 0 or x < -1) and x != 2, then f(x) > 1"


def test_rounding_at_a_sample_does_not_hide_a_proof():
    def body(p):
        p.declare(vectors="a b v", matrices="W")
        p.have("logit((attn(W, v, [a + b, b]) - b @ v)/(a @ v)) == a @ W @ b", assume="a @ v != 0")

    proved(body)


def test_the_errors_of_a_sequence_add_up():
    def body(p):
        p.declare(vectors="u", sequences="S")
        total = p.have("sum(S, E**2 - (S[i] @ u)**2) <= sum(S, 1)*E**2")
        squares = "sum(S, tau**2 - (S[i] @ u)**2)"
        p.have(
            f"sqrt({squares}) <= eps",
            assume=["d >= 1", "sum(S, 1) == d", f"{squares} >= 0", "0 <= tau <= eps/sqrt(d)"],
            using=[total.at(E="tau")],
        )

    proved(body)


def test_a_cited_step_takes_tokens_from_a_subspace():
    def body(p):
        p.declare(vectors="a b u v", matrices="P W M")
        p.let("y", "attn(W, v, [P @ a + P @ b, P @ b]) + attn(M, u, [P @ a + P @ b, P @ b])")
        p.have(
            "logit((y - (P @ b) @ v)/((P @ a) @ v)) == (P @ a) @ W @ (P @ b)",
            assume=["P.T @ u == 0", "(P @ a) @ v != 0"],
            using=[p.cite("length-two", "inversion").at(a="P @ a", b="P @ b")],
        )

    proved(body)


def test_an_assumption_may_be_a_long_step_written_in_another_way():
    def body(p):
        p.declare(vectors="e_i e_j v", matrices="W")
        p.let("c", "sigmoid(-1/2)")
        p.let("w", "(attn(W, v, [e_i + e_j, e_j]) + n - e_j @ v)/(e_i @ v)")
        p.let("l", "logit(clip((n + attn(W, v, [e_j + e_i, e_j]) - v @ e_j)/(v @ e_i), c, 1 - c))")
        error = p.cite("thm-6.1", "logit-error")
        doubled = p.have("abs(2*x - 2*s) <= 9*r", assume="abs(x - s) <= 4.26*r")
        p.have(
            "abs(2*l - 2*(e_i @ W @ e_j)) <= 9*r",
            assume=[
                "e_i @ v == 1",
                "abs(e_i @ W @ e_j) <= 1/2",
                "abs(w - sigmoid(e_i @ W @ e_j)) <= r",
            ],
            using=[error.at(q="w", s="e_i @ W @ e_j"), doubled.at(x="l", s="e_i @ W @ e_j")],
        )

    proved(body)


def test_a_step_that_the_proof_does_without_is_pointed_out():
    def body(p):
        p.have("x**2 >= 0", using=[p.have("log(x) < x", assume="x > 0")])
        p.have("log(x) < x", assume="x > 1", using=[p.have("log(x) < x", assume="x > 0")])

    _, spare, _, used = proved(body)
    assert spare.details[-1] == "step 1 was not needed, so its assumptions were not checked"
    assert "not needed" not in used.details[-1]


def test_a_script_declares_and_abbreviates_as_a_claim_does():
    def body(p):
        p.declare(vectors="v", sizes="n", let={"a": "1/n", "f(z)": "z + 1"})
        p.declare(indices="i < len(v)", let="b = a/2; small = b < 1")
        p.let("c", r"\frac{b}{2}")
        p.let("u", "ones(m)")
        p.have("small and f(c) > 1 and sum(u) >= 1")

    result = run_script(symattn.script("mine")(body), 120, __file__)
    assert result.verdict == "proved"
    assert result.as_json()["definitions"] == [
        *("vectors v", "sizes n", "let a = 1/n", "let f(z) = z + 1", "indices i < len(v)"),
        *("let b = a/2", "let small = b < 1", "let c = b/2", "sizes m", "let u = ones(m)"),
    ]


def test_an_abbreviation_can_stand_where_a_number_must():
    def body(p):
        p.declare(matrices="W", let="k = 2")
        p.have("W**k == W @ W")
        p.let("S", "W**k")
        p.have("S == W @ W")

    assert [step.statement for step in proved(body)] == ["W @ W == W @ W", "S == W @ W"]
