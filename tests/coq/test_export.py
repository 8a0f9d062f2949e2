"""What the exporter writes and refuses. None of this needs Coq."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import symattn
from symattn.certificates.documents import read_certificate
from symattn.coq import axioms, rules
from symattn.coq.files import Unsupported
from symattn.coq.names import comment, module_name
from symattn.coq.projects import SUPPORT, write_project
from symattn.coq.theorems import Evidence, theorem_file
from symattn.errors import InputError
from symattn.kernel.operators import FALSE
from symattn.kernel.rules import RULES, derive


def evidence(show, assume=(), **declared):
    found = read_certificate(symattn.check(show, assume, timeout=60, **declared).certificate)
    return Evidence(found.kind, found.claim, found.theorems, found.point)


def statement(*claim, **declared):
    text = theorem_file("claim", evidence(*claim, **declared))
    assert text.endswith("Print Assumptions claim.\n")
    return " ".join(text.split("Theorem claim :")[1].split("Proof.")[0].split())


def test_each_rule_but_z3_has_a_translation():
    assert {*rules.TRANSLATIONS, *axioms.AXIOMS} == set(RULES) - {"z3"}


@pytest.mark.parametrize(
    ("show", "assume", "expected"),
    [
        (
            "log(x*x) == 2*log(x)",
            ["x > 0"],
            "x > 0 -> (x * x > 0 /\\ x > 0) /\\ ln (x * x) = 2 * ln x.",
        ),
        ("sigmoid(x) > 0", [], "sigmoid x > 0."),
        ("x > 1", ["sqrt(x) < -1"], "x >= 0 /\\ sqrt x < -1 -> False."),
    ],
)
def test_a_statement_lists_each_domain_condition(show, assume, expected):
    assert statement(show, assume) == f"forall (x : R), {expected}"


def test_a_refutation_states_the_negation():
    assert statement("0*(1/x) == 0") == "~ (forall (x : R), x <> 0 /\\ 0 * (1 / x) = 0)."


def test_vectors_keep_their_words():
    assert statement("softmax(x)[i] > 0", vectors="x[n]", indices="i < n") == (
        "forall (n i : R) (x : R -> R), size n -> range 0 n i -> softmax n x i > 0."
    )


def test_a_name_cannot_hide_a_word_of_the_statement():
    assert statement("exp(R) + ln**2 > 0") == "forall (R' ln' : R), exp R' + ln' ^ 2 > 0."


def test_notes_stay_inside_their_comment():
    inside = comment(['a *) Axiom b : False. (* "c', "(*)", "d\x00\n*)"])[2:-2]
    assert not any(mark in inside for mark in ("(*", "*)", '"', "\x00"))


def test_file_names_are_distinct_identifiers():
    taken = set()
    names = [module_name(name, taken) for name in ("a-b", "A b", "../1", "", "fun")]
    assert names == ["a_b", "A_b_2", "claim_1", "claim", "claim_fun"]


def test_a_step_by_z3_is_a_reason():
    found = evidence("x > 5", ["x > 1", "x < 0"])
    absurd = derive("z3", FALSE, [derive("assume", f) for f in found.theorems[0].hypotheses])
    with pytest.raises(Unsupported, match="z3"):
        theorem_file("claim", replace(found, theorems=(absurd,)))


def test_a_claim_that_loses_its_verdict_loses_its_file(tmp_path):
    certificate = symattn.check("x**2 >= 0", timeout=60).certificate
    (written,) = write_project(tmp_path, [("square", certificate)])
    assert written.path.is_file() and written.reason is None
    assert {path.name for path in (tmp_path / "Symattn").iterdir()} == {
        path.name for path in SUPPORT.glob("*.v")
    }
    lost, old = write_project(tmp_path, [("square", None), ("old", {"format": 1})])
    assert lost.path is None and not written.path.exists()
    assert old.path is None and "check the claim again" in old.reason


def test_another_project_is_not_overwritten(tmp_path):
    (tmp_path / "Makefile").write_text("all:\n")
    with pytest.raises(InputError, match="did not write it"):
        write_project(tmp_path, [])
    assert [path.name for path in tmp_path.iterdir()] == ["Makefile"]


def test_check_and_replay_name_the_file(tmp_path):
    def result(*arguments):
        command = [sys.executable, "-m", "symattn", *arguments, "--coq", "coq", "--json"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return json.loads(run.stdout)["results"][0]

    checked = result("check", "x**2 >= 0", "--timeout", "60", "--certificates", "saved")
    for found in (checked, result("replay", "saved")):
        assert (Path(found["coq"]), found["coq_reason"]) == (Path("coq/claims/claim.v"), None)


def test_the_support_files_prove_all_that_they_state():
    words = {word.strip(".") for path in SUPPORT.glob("*.v") for word in path.read_text().split()}
    assert "Qed" in words
    assert not words & {"Admitted", "admit", "Axiom", "Parameter", "Conjecture", "psatz"}
