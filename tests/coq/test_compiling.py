"""Coq accepts a sample that uses every rule, and rejects altered files. Run `pytest -m coq`."""

import re
import subprocess
from pathlib import Path

import pytest
from coq import handmade

from symattn.certificates.documents import read_certificate
from symattn.certificates.tables import in_order
from symattn.coq.files import File
from symattn.coq.projects import write_project
from symattn.coq.rules import Steps
from symattn.kernel.rules import RULES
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
    return folder


def test_the_sample_uses_every_rule_but_z3(results):
    found = [t for result in results for t in read_certificate(result.certificate).theorems]
    assert {t.rule for t in in_order([*found, *handmade.theorems()])} == set(RULES) - {"z3"}


def test_coq_accepts_the_sample_from_standard_axioms(project, results):
    run = make(project)
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("Axioms:") == len(results)
    axioms = re.findall(r"(?m)^([\w.]+\.[\w']+)\s+:", run.stdout)
    assert axioms and [name for name in axioms if not name.startswith(STANDARD)] == []


def test_coq_accepts_each_rule(project):
    file = File()
    proofs = file.listed(map(Steps(file).proof, handmade.theorems()))
    lines = [f"Require Import {module}." for module in file.imports] + file.items_for(proofs)
    (project / "handmade.v").write_text("\n".join(lines))
    run = make(project, "Symattn/Kernel.vo", "handmade.vo")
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
    run = make(project, "Symattn/Kernel.vo", "altered.vo")
    assert run.returncode != 0 and 'File "./altered.v"' in run.stderr
