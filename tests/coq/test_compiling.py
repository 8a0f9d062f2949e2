"""Coq accepts a sample that uses every rule, and rejects altered files. Run `pytest -m coq`."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from coq import handmade

from symattn.certificates.documents import read_certificate
from symattn.certificates.tables import in_order
from symattn.coq.files import File
from symattn.coq.modules import Module
from symattn.coq.projects import write_library, write_project
from symattn.coq.rules import Steps
from symattn.coq.theorems import Evidence, theorem_file
from symattn.kernel.claims import Claim, formula
from symattn.kernel.rules import RULES, derive
from symattn.kernel.terms import num
from symattn.prover.checking import check_all
from symattn.syntax.claim_files import read_claims

pytestmark = pytest.mark.coq
STANDARD = ("ClassicalDedekindReals.", "Classical_Prop.", "FunctionalExtensionality.")
STANDARD += (
    "PropExtensionality.",
    "PrimInt63.",
    "Uint63.",
    "Sint63.",
    "PrimFloat.",
    "FloatAxioms.",
)


def make(folder, *targets):
    return subprocess.run(["make", "-C", folder, *targets], capture_output=True, text=True)


@pytest.fixture(scope="module")
def results():
    entries = read_claims(str(Path(__file__).parent / "sample.toml"))
    return check_all([(entry.name, entry.claim) for entry in entries], 120)


@pytest.fixture(scope="module")
def project(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("coq")
    exports = write_project(folder, [(result.name, result.certificate) for result in results])
    assert [export.reason for export in exports] == [None] * len(results)
    run = make(folder, "Symattn/Kernel.vo")
    assert run.returncode == 0, run.stderr
    return folder


def test_the_sample_uses_every_rule_but_z3(results):
    found = [t for result in results for t in read_certificate(result.certificate).theorems]
    assert {t.rule for t in in_order([*found, *handmade.theorems()])} == set(RULES) - {"z3"}


def test_coq_accepts_the_sample_from_standard_axioms(project, results):
    run = make(project)
    assert run.returncode == 0, run.stderr
    assert f"Coq accepts all {len(results)} theorems." in run.stdout
    axioms = re.findall(r"(?m)^([\w.]+\.[\w']+)\s+:", run.stdout)
    assert axioms and [name for name in axioms if not name.startswith(STANDARD)] == []


@pytest.fixture
def empty(project, tmp_path):
    """Another project, whose support files are checked already."""
    shutil.copytree(project / "Symattn", tmp_path / "Symattn")
    return tmp_path


def test_coq_accepts_proofs_that_share_a_part_and_then_rests(empty):
    write_library(empty, ["softmax-lipschitz", "softmax-lipschitz-range"], lambda *progress: None)
    run = make(empty)
    assert run.returncode == 0 and "parts/part_" in run.stdout, run.stderr
    again = make(empty).stdout
    assert "Axioms:" in again and "coqc" not in again


def test_steps_with_layers_of_divisors_are_exported_within_the_limits(tmp_path):
    command = [sys.executable, "-m", "symattn", "verify", "app-c", "--coq", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (tmp_path / "scripts" / "app_c.v").is_file(), run.stdout


def test_an_admitted_theorem_is_among_the_assumptions(empty):
    write_project(empty, [])
    (empty / "claims" / "cheat.v").write_text("Theorem claim : False. Admitted.")
    assert "cheat.claim : False" in make(empty).stdout


def test_a_step_cannot_redefine_a_word_of_the_statement(project):
    text = (project / "claims" / "tangent.v").read_text()
    assert "End Steps." in text
    (project / "hiding.v").write_text(
        text.replace("End Steps.", "Definition ln (x : R) := x.\nEnd Steps.")
    )
    run = make(project, "hiding.vo")
    assert run.returncode == 0, run.stderr


def parsed(folder, show, matrices):
    (path := folder / "claim.toml").write_text(
        f"[[claim]]\nname = 'c'\nshow = {show!r}\nmatrices = {matrices!r}\n"
        "vectors = ['x[n]', 'y[n]']\nindices = ['i < n']\n"
    )
    return read_claims(path)[0].claim


LONG = [
    "sum(x) + prod(x) < 0",
    "all(x[j] > 3 for j in range(n) if j != i)",
    "any(x[j] > 3 and i > j for j in range(n))",
    "all(x[j] < 4 for j in range(n)) and basis(n, i) @ x > max(x[j] for j in range(n) if j < 7)",
    "sum(A.T @ x) + sum(A.T[0]) + sum(B @ x) < 0",
]


def test_coq_accepts_counterexamples_of_many_entries(empty):
    runs = (num(2),) * 40 + (num(3),) + (num(1),) * 1959
    values = {"n": num(2000), "i": num(500), "x": runs, "A": tuple((x, x) for x in runs)}
    values["B"] = (runs, runs[::-1])
    write_project(empty, [])
    for n, show in enumerate(LONG):
        claim = parsed(empty, show, ["A[n, 2]", "B[2, n]"])
        evidence = Evidence("refuted", claim, (), {x: values[x.name] for x in claim.variables})
        (empty / "claims" / f"long{n}.v").write_text(theorem_file(show, evidence).text())
    run = make(empty)
    assert run.returncode == 0, run.stderr


SPECTRAL = [
    "opnorm(A.T) <= 9.525 or opnorm(A.T) >= 9.526",  # it is irrational, and between the two
    "psd(-(A @ A.T)) or opnorm(2*eye(3)) != 2",
]


def test_coq_accepts_counterexamples_with_eigenvalues(empty):
    rows = tuple(tuple(map(num, row)) for row in ((1, 2), (3, 4), (5, 6)))
    write_project(empty, [])
    for n, show in enumerate(SPECTRAL):
        claim = parsed(empty, show, ["A[3, 2]"])
        evidence = Evidence("refuted", claim, (), dict.fromkeys(claim.variables, rows))
        (empty / "claims" / f"spectral{n}.v").write_text(theorem_file(show, evidence).text())
    run = make(empty)
    assert run.returncode == 0, run.stderr


WORDS = [
    "attn(W, x, A) + attn(W, x, [y]) + attn(W.T, x, [x/c - y, basis(n, i), y]) > 0",
    "layernorm(x, c)[i] + rmsnorm(x - y, 1) @ y + mean(x) + min(x) + logsumexp(y) > 0",
    "kl(softmax(x), y) + entropy(y) + opnorm(A) + norm(A) + norm(x) > 0",
]


def test_each_word_of_the_textbook_unfolds_to_its_pattern(empty):
    claim = parsed(empty, WORDS, ["A[m, n]", "W[n, n]"])
    theorems = [derive("assume", formula(statement)) for statement in claim.show]
    evidence = Evidence("proved", Claim(claim.show, claim.show), theorems, {})
    write_project(empty, [])
    (empty / "claims" / "words.v").write_text(theorem_file("words", evidence).text())
    run = make(empty)
    assert run.returncode == 0, run.stderr


def test_coq_accepts_each_rule(project):
    file = File()
    proofs = file.listed(map(Steps(file).proof, handmade.theorems()))
    (project / "handmade.v").write_text(Module("", file.items_for(proofs)).text())
    run = make(project, "handmade.vo")
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("tangent", "ln x <= x - 1.", "ln x < x - 1."),
        ("tangent", "  x > 0 ->\n", "  x > -1 ->\n"),
        ("undefined", "x <> 0 /\\ 0 * (1 / x) = 0)", "0 * (1 / x) = 0)"),
        ("softmax", "= softmax n x i.", "= softmax n x 0."),
        ("kinks", "(Const (-1#1))", "(Const (1#1))"),
    ],
)
def test_coq_rejects_an_altered_file(project, name, old, new):
    text = (project / "claims" / f"{name}.v").read_text()
    assert old in text
    (project / "altered.v").write_text(text.replace(old, new))
    run = make(project, "altered.vo")
    assert run.returncode != 0 and 'File "./altered.v"' in run.stderr
