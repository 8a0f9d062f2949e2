"""`symattn.check` and the command, as a user meets them."""

import subprocess
import sys
from fractions import Fraction

import pytest
import sympy

import symattn
from symattn.prover import checking
from symattn.prover.outcomes import Outcome, Unknown
from symattn.prover.results import result_of_outcome
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

WINDOW = "sigmoid(-1/2) <= p <= sigmoid(1/2)"
CLIPPED = "abs(logit(clip(q, sigmoid(-1/2), sigmoid(1/2))) - logit(p)) <= C*abs(q - p)"


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["-x**2 <= 0"], "proved", 0),
        (["x/x == 1"], "refuted", 1),
        (["x == 5", "--assume", "x > 1", "--assume", "-x > 0"], "vacuous", 3),
        (["x > 0", "--assume", "x*exp(x) == 1"], "proved", 0),
        (["exp(x) >= 1 + x", "--timeout", "1e-6"], "unknown", 3),
        (
            ["p[i] < 1", "--vectors", "x[n]", "--indices", "i < n", "--let", "p = softmax(x)"],
            "refuted",
            1,
        ),
        (["k**2 >= k", "--integers", "k"], "proved", 0),
        (["a @ W @ b == b @ W.T @ a", "--vectors", "a b", "--matrices", "W"], "proved", 0),
    ],
)
def test_the_exit_status_follows_the_verdict(cli, arguments, verdict, status):
    run = cli("check", *arguments, "--json")
    (result,) = run.json["results"]
    assert (result["verdict"], run.status) == (verdict, status)
    assert {"name", "counterexample", "reason", "trusts", "seconds", "warnings"} <= result.keys()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["x > 0", "--asume", "x > 1"], "did you mean '--assume'"),
        (["x", ">", "0"], "in quotes"),
        (["x > 0", "--timeout", "nan"], "positive number"),
        (["x > 0", "--vectors", "x", "--matrices", "x"], "both a vector"),
        (["x > C", "--sharpen", "c"], "did you mean 'C'"),
        (["x > 0", "--expect"], "a file's claims"),
        (["x > 0", "--report", "same", "--latex", "./same"], "two outputs"),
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


@pytest.mark.parametrize(
    ("claim", "assume", "reason"),
    [
        ("x <= 1", "n == 2 and x[0] == 0", "in the entry [1], the left side is 2 and"),
        ("all(x[j] > 0 for j in range(n))", (), "in x[0] > 0, the left side is 0 and"),
        ("x[i + 1] > 0", (), "x[i + 1] is undefined, as the subscript 1 is out of range"),
        ("max(x[j] for j in range(i)) > 0", (), "as it runs over nothing"),
        ("sum(1/x[j] for j in range(n) if j > 0) > -9", "x >= 0", "dividing by x[1] is undefined"),
        ("(log(t) if t > 1 else 1/t) > 0", "t >= 0", "dividing by t is undefined"),
        ("t < 0 or t > 1", (), "in t < 0, the left side is 0 and the right side is 0; in t > 1"),
        ("psd(A)", "n == 1", "the matrix has the eigenvalue -1"),
        ("psd(A)", "psd(A + A.T)", "the matrix is not symmetric"),
        ("diff(abs(t), t) <= 1", (), "there is no derivative"),
        ("t > 1", "t*exp(t) == 1", "the left side is about 0.567143290"),
    ],
)
def test_so_does_one_about_entries_or_logic(claim, assume, reason):
    shapes = {"vectors": "x[n]", "matrices": "A[n, n]", "indices": "i < n"}
    assert reason in symattn.check(claim, assume, **shapes).reason


def test_a_name_that_passes_for_a_constant_or_a_size_gets_a_warning(cli):
    run = cli("check", "x*exp(-b*x) <= 1/(e*b)", "--assume", "b > 0")
    assert run.status == 1 and "warning: e is a variable" in run.out
    (warning,) = symattn.check("sum(x)/N <= max(x)", vectors="x[n]").warnings
    assert warning.startswith("N is a variable")
    assert symattn.check("sum(x)/N < max(x)", vectors="x[N]").warnings == []
    assert symattn.check("e**2 >= 0").warnings == []


def test_a_proof_shows_its_outline_and_a_trace_only_when_asked(cli):
    arguments = ["check", "max(x) <= logsumexp(x)", "--vectors", "x[n]"]
    (result,) = cli(*arguments, "--json").json["results"]
    assert result["outline"] and "trace" not in result
    assert not any("#" in line or "{}" in line for line in result["outline"])
    shown = cli(*arguments, "--trace").out
    assert all(line in shown for line in result["outline"]) and "trace: " in shown


def test_an_unknown_claim_says_what_is_known_at_fixed_sizes():
    claim = make_claim("sum(x) <= n", (), declare(vectors="x[n]"))
    result = result_of_outcome("claim", claim, Outcome(Unknown("no proof", sizes=(2, 4))), 0)
    assert result.as_json()["sizes"] == {"proved_up_to": 2, "searched_up_to": 4}
    assert "proved at sizes up to 2" in repr(result) and result.verdict == "unknown"


def test_expect_makes_a_file_a_regression_test(cli, tmp_path):
    path = tmp_path / "claims.toml"
    text = '[[claim]]\nshow = "x > 0"\nexpect = "refuted"\n[[claim]]\nshow = "x**2 >= 0"\n'
    for last, status in (('expect = "proved"', 0), ('expect = "refuted"', 1), ("", 1)):
        path.write_text(text + last)
        run = cli("check", path, "--expect")
        assert run.status == status and f"{2 - status} of 2 as expected" in run.out
    assert "has no `expect`" in run.out


@pytest.mark.parametrize("flag", ["--latex", "--report", "--certificates"])
def test_no_output_replaces_the_claims(cli, tmp_path, flag):
    path, text = tmp_path / "claim-1.json", '[[claim]]\nshow = "x**2 >= 0"\n'
    path.write_text(text)
    run = cli("check", path, flag, tmp_path if flag == "--certificates" else path)
    assert run.status == 2 and "overwrite the input" in run.err and path.read_text() == text


def test_a_dead_worker_gives_unknown():
    claim = make_claim("x > 0", [], declare())
    result = checking._or_unknown(checking.Lost(False, "status -11"), "name", claim, 0)
    assert result.verdict == "unknown" and "status -11" in result.reason


def test_the_caller_keeps_no_terms_and_never_loads_the_search():
    program = """if True:
        import gc, sys, symattn
        from symattn.kernel.terms import _TERMS
        counts = []
        for n in range(30):
            symattn.check(f"sum(exp(x{n})/{n + 2}) < t{n}", vectors=f"x{n}[m{n}]")
            gc.collect()
            counts.append(len(_TERMS))
        print(counts[-1] - counts[9], "symattn.prover.settling" in sys.modules)"""
    growth, loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert int(growth) <= 3 * 20 and loaded == "False"


def test_results_keep_their_order():
    claims = [(str(n), make_claim(f"x < {n}", (), declare())) for n in range(3)]
    assert [r.counterexample["x"] for r in checking.check_all(claims, 60)] == ["0", "1", "2"]


def test_a_result_cannot_be_mistaken_for_a_truth_value():
    with pytest.raises(TypeError):
        bool(symattn.check("x > 0"))


def test_a_huge_computation_loses_no_other_claim(cli, tmp_path):
    shows = [
        "x**2 >= 0",
        "(a + b + c + 1)**4000 + (a + b + c - 1)**4000 >= 2*(a + b + c)**4000 + 2",
        "x > 0",
    ]
    path = tmp_path / "claims.toml"
    path.write_text("".join(f'[[claim]]\nshow = "{show}"\n' for show in shows))
    run = cli("check", path, "--timeout", "4", "--json")
    assert [r["verdict"] for r in run.json["results"]] == ["proved", "unknown", "refuted"]
    assert run.status == 1


def test_sympy_relations_bring_their_symbols_assumptions():
    x, p = sympy.Symbol("x"), sympy.Symbol("p", positive=True)
    assert symattn.check(sympy.log(p) <= p - 1).verdict == "proved"
    assert symattn.check(sympy.log(x) <= x - 1).verdict == "refuted"
    assert symattn.check(sympy.sqrt(x) <= (x + 1) / 2, assume=[x >= 0]).verdict == "proved"
    k = sympy.Symbol("k", integer=True)
    assert symattn.check(k**2 >= k).verdict == "proved"
    assert symattn.check("k**2 > k", assume=k > 0).counterexample == {"k": "1"}
    assert symattn.check("p + x > 0", assume=x > p).verdict == "proved"
    assert (
        symattn.check(sympy.Ne(1 / sympy.Symbol("z", nonzero=True), 0, evaluate=False)).verdict
        == "proved"
    )


def test_necessity_drops_each_assumption_in_turn(cli):
    run = cli("check", "log(x) < x", "--assume", "0 < x < 5", "--necessity", "--json")
    rows = run.json["results"][0]["necessity"]
    found = [(row["assumption"], row["needed"], row["counterexample"]) for row in rows]
    assert found == [("0 < x", True, {"x": "0"}), ("x < 5", False, None)] and run.status == 0


def test_necessity_says_when_a_domain_or_a_declaration_does_the_work(cli):
    run = cli("check", "x > -1", "--assume", "x > 0", "--assume", "log(x) < 1", "--necessity")
    assert "not needed, one at a time: x > 0, log(x) < 1" in run.out
    assert "x > 0 still holds when it is dropped, by the domain of log(x)" in run.out
    assumed = ["--assume", "n >= 1", "--assume", "x > 0", "--vectors", "x[n]"]
    run = cli("check", "sum(x) > 0", *assumed, "--necessity", "--json")
    found = [(row["needed"], row["implied_by"]) for row in run.json["results"][0]["necessity"]]
    assert found == [(False, "the declarations"), (True, None)]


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


def test_sharpening_works_for_every_size(cli):
    status, proved, refuted = sharpened(cli, "sum(x) <= C*n*max(abs(x))", "--vectors", "x[n]")
    assert (status, proved) == (0, 1) and 0 < proved - refuted <= Fraction(1, 1000)


@pytest.mark.parametrize(("a", "b"), [("eps", "epsilon"), ("beta", "β"), ("x0", "x_0")])
def test_two_spellings_of_a_name_are_pointed_out(a, b):
    result = symattn.check(f"{a} > 0", f"{b} > 1", timeout=120)
    assert result.warnings == [f"{a} and {b} are two variables in this counterexample"]
