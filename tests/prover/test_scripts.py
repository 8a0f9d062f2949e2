import re
import subprocess
import sys
import textwrap
from importlib import import_module
from pathlib import Path

import pytest

import symattn
from symattn.prover.hints import Hints
from symattn.prover.outcomes import Options
from symattn.prover.scripts.catalogue import bundled, bundled_ids
from symattn.prover.scripts.verifying import run_script
from symattn.prover.settling import settle

ROOT = Path(__file__).parents[2]
ONLY_CHECKED = {
    "sec-4.1",
    "thm-5.1",
    "whole-layer",
    "optimal-low-rank",
    "canonical-heads",
    "optimal-multi-head",
}


def ran(body):
    return run_script(symattn.script("mine")(body), 60, __file__)


def user_file(tmp_path, body):
    path = tmp_path / "mine.py"
    head = 'import symattn\n\n@symattn.script("mine")\ndef mine(p):\n'
    path.write_text(head + textwrap.indent(textwrap.dedent(body), "    "))
    return path


@pytest.mark.parametrize("id", bundled_ids())
def test_each_bundled_result_has_its_evidence_and_a_false_variant(id):
    result = run_script(bundled(id), 120, id)
    assert [step.details for step in result.steps if step.evidence == "failed"] == []
    assert result.verdict == ("checked" if id in ONLY_CHECKED else "proved")
    assert result.trusts == ["kernel"]
    assert {"proved", "refuted"} <= {step.evidence for step in result.steps}
    row = rf"^{re.escape(id)} +{result.origin} +{result.verdict} .* {result.tally}$"
    assert re.search(row, (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    row = rf"^\| \[{re.escape(id)}\].* \| {result.origin} \| {result.verdict} \|"
    assert re.search(row, (ROOT / "docs/paper.md").read_text(encoding="utf-8"), re.MULTILINE)


def test_every_file_of_scripts_is_listed():
    folder = Path(import_module("symattn.proofs").__file__).parent
    assert len(list(folder.glob("[!_]*.py"))) == len(bundled_ids())


def test_a_script_runs_alone_and_shows_its_derivation(tmp_path):
    path = import_module("symattn.proofs.length_one").__file__
    run = subprocess.run(
        [sys.executable, path, "--show"], capture_output=True, text=True, cwd=tmp_path
    )
    assert run.returncode == 0 and "[proved] attn(W, v, [x]) == x @ v" in run.stdout


def test_the_assumptions_of_a_used_step_must_be_met():
    def body(p):
        positive = p.have("x > 0", assume="x > 1")
        p.have("y + 2 > 0", assume="y > 0", using=[positive.at(x="y + 2")])
        p.have("y**2 >= 0", using=[positive.at(x="y")])
        p.have("y > 0", using=[positive.at(x="y")])

    _, met, needless, false = ran(body).steps
    assert (met.evidence, met.uses, needless.evidence) == ("proved", (1,), "proved")
    assert (false.evidence, false.details[0]) == ("failed", "it is refuted")


def test_an_assumption_that_is_not_shown_is_named():
    proof = symattn.Proof("user")
    positive = proof.have("x > 0", assume="x > 1")
    line = proof.have("y > 0", using=[positive.at(x="y")]).line
    (theorem,) = positive.line.settled(60).verdict.theorems
    hints = Hints(lemmas=[(theorem, line.using[0].values)])
    unknown = settle(line.claim, 60, Options(refute=False), hints).verdict
    assert "needs y - 1 > 0" in unknown.reason


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        (lambda p: p.have("x > 0"), "it is refuted"),
        (lambda p: p.have("x > 0", assume="x < x"), "it is vacuous"),
        (lambda p: (p.have("1 > 0"), p.refute("x**2 >= 0")), "it is proved"),
        (lambda p: p.have("1 > 0", using=[p.have("0 > 1")]), "not proved"),
        (lambda p: p.instance("it runs", lambda: "yes"), "did not return True"),
        (lambda p: p.instance("it runs", lambda: 1 / 0), "ZeroDivisionError"),
    ],
)
def test_a_step_without_its_evidence_fails_the_script(body, detail):
    result = ran(body)
    assert result.verdict == "failed" and detail in result.steps[-1].details[0]


def test_only_kernel_steps_give_proved():
    assert ran(lambda p: None).verdict == "failed"
    assert ran(lambda p: p.refute("x > 0")).verdict == "failed"
    assert ran(lambda p: (p.have("1 > 0"), p.cited("the rest", "a book"))).verdict == "checked"
    assert ran(lambda p: (p.have("1 > 0"), p.instance("d = 2", lambda: True))).verdict == "checked"


@pytest.mark.parametrize(
    ("hint", "rule"),
    [
        ({"split": "x - 3"}, "cases"),
        ({"anchor": {"x": "1"}}, "mean-value"),
        ({"substitute": {"x": "exp(u)"}}, "instantiate"),
    ],
)
def test_hints_shape_the_proof(hint, rule):
    (step,) = ran(lambda p: p.have("log(x) <= x - 1", assume="x > 0", **hint)).steps
    assert rule in {row[0] for row in step.check.certificate["steps"]}
    assert symattn.replay(step.check.certificate).verdict == "proved"


def test_a_users_script_cites_a_bundled_lemma(cli, tmp_path):
    path = user_file(
        tmp_path,
        """
        p.declare(vectors="x v", matrices="W")
        value = p.cite("length-one", "value")
        p.have("attn(W, v, [2*x]) == 2*(x @ v)", using=[value.at(x="2*x")])
        """,
    )
    run = cli("verify", path, "length-one", "--json", "--certificates", tmp_path / "out")
    found = [(r["id"], r["origin"], r["verdict"]) for r in run.json["results"]]
    assert found == [("mine", "user", "proved"), ("length-one", "paper", "proved")]
    assert cli("replay", tmp_path / "out").status == 0


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('p.have("x > ) 0")', "line 5: step 1, show, column 5"),
        ("p.hav()", "line 5: AttributeError"),
        ("p.have(", "SyntaxError"),
        ('p.cite("merge", "marge")', "did you mean 'merge'"),
        ('p.have("x**2 >= 0")\np.let("x", "1")', "not a new name"),
        ('p.have("x**2 >= 0", induction="x")', "expected a variable"),
        ('p.let("x", "log(y)")\np.cite("length-one", "value")', "means another thing"),
        ('p.have("x**2 >= 0").at(y="1")', "no variable 'y'"),
    ],
)
def test_a_fault_in_a_script_gets_one_line(cli, tmp_path, body, cause):
    run = cli("verify", user_file(tmp_path, body))
    assert (run.status, run.err.count("\n")) == (2, 1) and cause in run.err


def test_a_failed_or_crashed_script_exits_with_1_and_loses_no_other(cli, tmp_path):
    run = cli("verify", user_file(tmp_path, "import os\nos._exit(7)"), "length-one", "--json")
    assert [result["verdict"] for result in run.json["results"]] == ["failed", "proved"]
    assert run.status == 1


def test_an_unknown_id_gets_the_nearest(cli):
    assert "did you mean 'thm-4.1'" in cli("verify", "thm4.1").err
