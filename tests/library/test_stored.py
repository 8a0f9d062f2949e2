"""The stored lemmas are what their scripts state, and the kernel proves each of them."""

import json
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from symattn.proofs.library import BOUNDS_BELOW, COMBINES, TOPICS

import symattn
from symattn.kernel.claims import formula
from symattn.kernel.errors import RuleError
from symattn.kernel.verdicts import check_theorems
from symattn.library import lemmas
from symattn.library.catalogue import FOLDER, index
from symattn.library.lemmas import claim_of, library, stored_theorems
from symattn.syntax.printing import claim_lines

ENTRIES = index()["lemmas"]


@pytest.mark.parametrize("name", ENTRIES)
def test_the_kernel_alone_proves_the_stored_claim(name):
    claim, theorems = claim_of(name), stored_theorems(name)
    check_theorems(claim, theorems, [formula(statement) for statement in claim.show])
    assert not any(theorem.uses_z3 for theorem in theorems)
    assert list(claim_lines(claim)) == ENTRIES[name]["statement"]


def test_the_search_is_offered_just_what_is_proved():
    for lemma in library():
        theorem = lemma.theorem()
        assert (theorem.fact, theorem.hypotheses) == (lemma.conclusion, set(lemma.assumed))
    assert len(library()) >= len(ENTRIES) >= 40


def test_the_stored_statements_are_those_of_the_scripts():
    """If this fails, run `make library`."""
    scripts = [import_module(f"symattn.proofs.library.{topic}").lemmas for topic in TOPICS]
    lines = [line for script in scripts for line in script.written()._lines if line.name]
    assert [line.name for line in lines] == list(ENTRIES)
    for line in lines:
        stored = claim_of(line.name)
        assert (line.claim.assume, line.claim.show) == (stored.assume, stored.show), line.name
        assert line.because == ENTRIES[line.name]["title"]
    assert {name for name in ENTRIES if ENTRIES[name]["bounds_below"]} == BOUNDS_BELOW
    assert {name for name in ENTRIES if ENTRIES[name]["combines"]} == COMBINES
    assert {path.stem for path in FOLDER.iterdir()} == {*ENTRIES, "index"}


def test_a_stored_proof_is_checked_and_not_believed(monkeypatch, tmp_path):
    document = json.loads((FOLDER / "cauchy-schwarz.json").read_text(encoding="utf-8"))
    document["steps"][document["conclusions"][0]][2] = []  # its premises
    (tmp_path / "cauchy-schwarz.json").write_text(json.dumps(document), encoding="utf-8")
    monkeypatch.setattr(lemmas, "FOLDER", tmp_path)
    with pytest.raises((RuleError, ValueError)):
        stored_theorems.__wrapped__("cauchy-schwarz")


def test_a_certificate_that_uses_a_lemma_replays_without_the_library(tmp_path):
    claim = "norm(softmax(2*x) - softmax(2*y)) <= norm(x - y)"
    result = symattn.check(claim, vectors="x[n] y[n]", timeout=120)
    assert ENTRIES["softmax-lipschitz"]["title"] in "\n".join(result.outline)
    (tmp_path / "claim.json").write_text(json.dumps(result.certificate), encoding="utf-8")
    copy = shutil.copytree(Path(symattn.__file__).parent, tmp_path / "symattn")
    shutil.rmtree(copy / "library" / "stored")

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        words = [sys.executable, "-m", "symattn", *words]
        return subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert "index.json" in run("lemmas").stderr
    assert run("replay", "claim.json").stdout.startswith("claim.json: valid: proved")
