"""`symattn.check` and the command, as a user meets them."""

from fractions import Fraction

import pytest
import sympy

import symattn
from symattn.prover import checking

WINDOW = "sigmoid(-1/2) <= p <= sigmoid(1/2)"
CLIPPED = "abs(logit(clip(q, sigmoid(-1/2), sigmoid(1/2))) - logit(p)) <= C*abs(q - p)"


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["-x**2 <= 0"], "proved", 0),
        (["x/x == 1"], "refuted", 1),
        (["x == 5", "--assume", "x > 1", "--assume", "-x > 0"], "vacuous", 3),
        (["x > 0", "--assume", "x*exp(x) == 1", "--timeout", "1"], "unknown", 3),
        (["a @ W @ b == b @ W.T @ a", "--vectors", "a b", "--matrices", "W"], "proved", 0),
    ],
)
def test_the_exit_status_follows_the_verdict(cli, arguments, verdict, status):
    run = cli("check", *arguments, "--json")
    (result,) = run.json["results"]
    assert (result["verdict"], run.status) == (verdict, status)
    assert {"name", "counterexample", "reason", "trusts", "seconds"} <= result.keys()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["x > 0", "--asume", "x > 1"], "did you mean '--assume'"),
        (["x", ">", "0"], "in quotes"),
        (["x > 0", "--timeout", "nan"], "positive number"),
        (["x > 0", "--vectors", "x", "--matrices", "x"], "both a vector and a matrix"),
        (["x > C", "--sharpen", "c"], "did you mean 'C'"),
        (["missing.toml"], "cannot read it"),
    ],
)
def test_bad_usage_is_named(cli, arguments, cause):
    run = cli("check", *arguments)
    assert run.status == 2 and cause in run.err


@pytest.mark.parametrize(
    ("claim", "options", "point"),
    [
        ("x**2 > x", {}, {"x": "0"}),
        ("x**2 >= x", {}, {"x": "1/2"}),
        ("x < 1000", {}, {"x": "1000"}),
        ("x**2 != 2", {"assume": "x > 0"}, {"x": "sqrt(2)"}),
        ("a @ a < 2", {"vectors": "a"}, {"a": ["2"]}),
        ("x < 1", {"assume": ["y == 3*x", "y > 1"]}, {"x": "1", "y": "3"}),
    ],
)
def test_counterexamples_are_as_simple_as_can_be(claim, options, point):
    assert symattn.check(claim, **options).counterexample == point


def test_a_counterexample_needs_no_more_rows_or_columns_than_the_claim_does():
    shapes = {"vectors": "v", "matrices": "W", "sequences": "X"}
    twins = symattn.check("attn(W, v, X) + attn(-W, v, X) == 2*attn(0*W, v, X)", **shapes)
    assert [len(row) for row in twins.counterexample["X"]] == [1, 1, 1]


@pytest.mark.parametrize(
    ("claim", "assume", "reason"),
    [
        ("x + 1 > 2*x", (), "the left side is 2 and the right side is 2"),
        ("log(x - 1) > -9", "x >= 1", "log(x - 1) is undefined, as x - 1 is 0"),
        ("1 + exp(-100) <= 1", (), "their difference is exp(-100)"),
        ("e**x > 0", (), "for Euler's number, write exp(x)"),
    ],
)
def test_a_refutation_explains_itself(claim, assume, reason):
    assert reason in symattn.check(claim, assume).reason


def test_an_implication_without_an_example_is_not_proved():
    result = symattn.check("x > 0", assume="x*exp(x) == 1", timeout=3)
    assert result.verdict == "unknown" and "the implication holds" in result.reason
    assert result.certificate is None and result.trusts == []


def test_unknown_names_the_subgoal_and_what_might_help():
    result = symattn.check("x*exp(x) != 1", timeout=2)
    assert result.verdict == "unknown"
    assert "x*exp(x) - 1" in result.reason and "might help" in result.reason


def test_a_result_cannot_be_mistaken_for_a_truth_value():
    with pytest.raises(TypeError):
        bool(symattn.check("x > 0"))


def test_z3_is_trusted_only_where_it_is_needed():
    assert symattn.check("a*b <= (a**2 + b**2)/2").trusts == ["kernel"]
    assert symattn.check("x**4*y**2 + x**2*y**4 + 1 >= 3*x**2*y**2", timeout=60).trusts[1:] == [
        "z3"
    ]


def test_a_huge_computation_loses_no_other_claim(cli, tmp_path):
    shows = [
        "x**2 >= 0",
        "(a + b + c + d + 1)**9999 != (a + b + c + d + 1)**9998*(a + b + c + d + 1) + 1",
        "x > 0",
    ]
    path = tmp_path / "claims.toml"
    path.write_text("".join(f'[[claim]]\nshow = "{show}"\n' for show in shows))
    run = cli("check", path, "--timeout", "1", "--json")
    assert [r["verdict"] for r in run.json["results"]] == ["proved", "unknown", "refuted"]
    assert run.status == 1


def test_a_dead_worker_gives_unknown():
    claim = checking.make_claim("x > 0", [], {})
    result = checking._or_unknown(checking.Lost(False, "status -11"), "name", claim, 0)
    assert result.verdict == "unknown" and "status -11" in result.reason


def test_sympy_relations_bring_their_symbols_assumptions():
    x, p = sympy.Symbol("x"), sympy.Symbol("p", positive=True)
    assert symattn.check(sympy.log(p) <= p - 1).verdict == "proved"
    assert symattn.check(sympy.log(x) <= x - 1).verdict == "refuted"
    assert symattn.check(sympy.sqrt(x) <= (x + 1) / 2, assume=[x >= 0]).verdict == "proved"
    assert symattn.check("p + x > 0", assume=x > p).verdict == "proved"
    assert (
        symattn.check(sympy.Ne(1 / sympy.Symbol("z", nonzero=True), 0, evaluate=False)).verdict
        == "proved"
    )


def test_an_integer_symbol_is_never_refuted_by_a_fraction():
    n = sympy.Symbol("n", integer=True)
    assert symattn.check(n**2 >= n).verdict == "unknown"
    assert symattn.check(n**2 > n).counterexample == {"n": "0"}


@pytest.mark.parametrize(
    ("relation", "cause"),
    [
        (lambda x: x**2 + 1 > 0, "already turned it into True"),
        (lambda x: sympy.sin(x) < x, "unknown function 'sin'"),
        (lambda x: x < sympy.Symbol("z", complex=True), "not declared real"),
        (lambda x: x < sympy.Symbol("x^2"), "needs a name"),
        (lambda x: type("sigmoid", (sympy.Function,), {})(x) < 1, "your own"),
        (lambda x: x < sympy.pi, "Pi has no counterpart"),
        (lambda x: x < sympy.Symbol("x", positive=True), "both named x"),
    ],
)
def test_what_sympy_input_cannot_say_is_refused(relation, cause):
    with pytest.raises(symattn.InputError, match=cause):
        symattn.check(relation(sympy.Symbol("x", real=True)))


def test_necessity_drops_each_assumption_in_turn(cli):
    run = cli("check", "log(x) < x", "--assume", "0 < x < 5", "--necessity", "--json")
    rows = run.json["results"][0]["necessity"]
    found = [(row["assumption"], row["needed"], row["counterexample"]) for row in rows]
    assert found == [("0 < x", True, {"x": "0"}), ("x < 5", False, None)] and run.status == 0


def sharpened(cli, *arguments):
    run = cli("check", *arguments, "--sharpen", "C", "--timeout", "60", "--json")
    details = run.json["results"][0]["sharpen"]
    ends = [details[word] and Fraction(details[word]["value"]) for word in ("proved", "refuted")]
    return run.status, *ends


def test_sharpening_brackets_the_best_constant_of_the_clipped_logit(cli):
    status, proved, refuted = sharpened(cli, CLIPPED, "--assume", WINDOW)
    assert status == 0 and proved - refuted <= Fraction(1, 1000)
    assert refuted < Fraction("4.25525") and Fraction("4.255251") < proved


def test_sharpening_works_downwards_and_admits_when_there_is_no_bracket(cli):
    status, proved, refuted = sharpened(cli, "x**2 - 3*x >= C")
    assert (status, proved) == (0, Fraction(-9, 4)) and 0 < refuted - proved <= Fraction(1, 1000)
    assert sharpened(cli, "2**C <= 8")[:2] == (0, 3)
    assert sharpened(cli, "x <= C")[:2] == (3, None)
