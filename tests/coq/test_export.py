"""What the exporter writes and refuses. None of this needs Coq."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import symattn
from symattn.certificates.documents import read_certificate
from symattn.coq import axioms, modules, recheck, rules
from symattn.coq.files import Unsupported
from symattn.coq.layout import laid_out
from symattn.coq.names import comment, module_name
from symattn.coq.projects import SUPPORT, write_library, write_project
from symattn.coq.theorems import Evidence, theorem_file
from symattn.errors import InputError
from symattn.kernel.operators import FALSE
from symattn.kernel.rules import RULES, derive


def evidence(show, assume=(), **declared):
    found = read_certificate(symattn.check(show, assume, timeout=60, **declared).certificate)
    return Evidence(found.kind, found.claim, found.theorems, found.point)


def statement(*claim, **declared):
    text = theorem_file("claim", evidence(*claim, **declared)).text()
    assert text.endswith("Qed.\n")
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


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("attn(W, x, A)", "attn_of_rows m n W x A"),
        (
            "attn(W.T, x, [basis(n, i), 2*y])",
            "attn n (fun j k => W k j) x [basis i; (fun j => 2 * y j)]",
        ),
        ("layernorm(x, 1)[i]", "layernorm n x 1 i"),
        ("rmsnorm(x, 1) @ y", "dot n (rmsnorm n x 1) y"),
        ("kl(softmax(x), softmax(y))", "kl n (softmax n x) (softmax n y)"),
        ("opnorm(A) + norm(A)", "opnorm m n A + frobenius m n A"),
        ("mean(y) + min(x)", "mean n y + minimum 0 n x"),
        ("exp(y[i])/sum(exp(x))", "exp (y i) / sum 0 n (fun j => exp (x j))"),
        ("sum(x)/m", "sum 0 n x / m"),
    ],
)
def test_notation_is_found_again_where_it_is_and_nowhere_else(term, expected):
    declared = {"vectors": ["x[n]", "y[n]"], "matrices": ["A[m, n]", "W[n, n]"], "indices": "i < n"}
    assert f" {expected} = t -> " in statement("t > 0", [f"{term} == t", "1 < 0"], **declared)


def test_a_condition_that_is_free_of_the_index_is_stated_once():
    assert statement("sum(x/c) + norm(x/c) > 1", vectors="x[n]").count("c <> 0") == 1


def test_a_long_statement_breaks_between_its_parts():
    left, right = "f (" + " + ".join(["g x y"] * 8) + ")", " * ".join(["h z"] * 12)
    assert laid_out(f"{left} <= {right}", 2) == [f"  {left}", f"    <= {right}"]


def test_a_name_cannot_hide_a_word_of_the_statement():
    assert statement("exp(R) + ln**2 > 0") == "forall (R' ln' : R), exp R' + ln' ^ 2 > 0."


def test_variant_letters_and_accents_are_spelt_plainly():
    assert statement("ϵ**2 + é**2 >= 0") == "forall (e ε : R), ε ^ 2 + e ^ 2 >= 0."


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


def test_long_proofs_share_a_part_which_goes_with_the_last_of_them(tmp_path):
    names = ["softmax-lipschitz", "softmax-lipschitz-range"]
    exports = write_library(tmp_path, names, lambda done, total: None)
    (part,) = (tmp_path / "parts").glob("*.v")
    for export in exports:
        assert modules.parts_required(export.path.read_text()) == [part.stem]
        assert export.path.stat().st_size < part.stat().st_size
    write_project(tmp_path, [(f"lemma-{names[0]}", None)])
    assert part.exists()
    write_project(tmp_path, [(f"lemma-{names[1]}", None)])
    assert not part.exists()


def test_an_unchanged_verdict_rewrites_no_file(tmp_path):
    def dates():
        write_library(tmp_path, ["cauchy-schwarz"], lambda done, total: None)
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*") if path.is_file()}

    assert dates() == dates()


def test_recheck_names_each_claim_with_no_file_and_drops_stale_ones(tmp_path):
    certificate = symattn.check("x**2 >= 0", timeout=60).certificate
    kept, stale = write_project(tmp_path, [("s-1", certificate), ("gone-1", certificate)])
    none = {"coq": None, "coq_reason": "why"}
    steps = [{"evidence": "proved", **kept.as_json()}, {"evidence": "cited", **none}]
    script = {"id": "s", "verdict": "checked", "steps": steps, **none}
    recheck.finish(tmp_path, [script], [])
    assert kept.path.exists() and not stale.path.exists()
    steps.append({"evidence": "refuted", **none})
    with pytest.raises(SystemExit, match=r"^s-3: no file: why\nlemma-a: no file: why$"):
        recheck.finish(tmp_path, [script], [{"name": "a", **none}])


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
