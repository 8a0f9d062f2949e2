"""Certificates that the first release wrote. They are never made again."""

import json
import lzma
import subprocess
import sys
from pathlib import Path

import pytest

import symattn
from symattn.certificates.documents import checksum
from symattn.certificates.format1.rules import RULES
from symattn.prover.replaying_format1 import replayed
from symattn.syntax.claim_files import read_claims

FORMATS = Path(__file__).parents[1] / "formats"
SAMPLES = sorted(FORMATS.glob("certificate-*-1.json"))


def sample(name):
    return json.loads((FORMATS / f"certificate-{name}-1.json").read_text())


def test_every_stored_certificate_keeps_its_verdict_and_its_statement():
    with lzma.open(Path(__file__).with_name("format-1.jsonl.xz")) as lines:
        documents = list(map(json.loads, lines))
    assert len(documents) > 300
    for document in documents:
        result = replayed(document, 600)
        assert (result.verdict, [*result.statement]) == (document["verdict"], document["statement"])
        # Today's parser reads the statement, and today's kernel confirms a counterexample.
        assert result.typeset.claim and result.reason != "it does not hold there", result.name


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_the_samples_replay_from_their_files(path):
    document, result = json.loads(path.read_text()), symattn.replay(path)
    assert (result.verdict, list(result.statement)) == (document["verdict"], document["statement"])


def test_a_counterexample_keeps_its_shape():
    point = symattn.replay(sample("counterexample")).counterexample
    assert point == {"W": [["1"]], "a": ["1"], "b": ["1"], "x": "sqrt(2)"}


def test_the_samples_use_every_rule():
    steps = [step for path in SAMPLES for step in json.loads(path.read_text())["steps"]]
    assert {step["rule"] for step in steps} == RULES.keys()


def test_the_stored_claim_file_still_reads():
    for entry in read_claims(FORMATS / "claims-1.toml"):
        assert symattn.replay(sample(entry.name)).verdict == entry.notes["expect"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda d: d["claim"]["show"][0].__setitem__(1, "<"), "do not conclude"),
        (lambda d: d["claim"].update(assume=[]), "does not assume"),
        (lambda d: d.update(statement=["show 1 == 2"]), "statement"),
        (lambda d: d.update(verdict="refuted", conclusions=[]), "holds at the point"),
        (lambda d: d["steps"][-1].update(rule="admit"), "no rule"),
        (lambda d: d["steps"][5].update(premises=[5]), "earlier entry"),
        (lambda d: d["terms"][0].__setitem__(1, "½"), "not a name"),
        (lambda d: d.pop("steps"), "missing"),
        (lambda d: d.update(format=2), "missing"),
    ],
)
def test_an_altered_one_is_rejected_even_with_a_fresh_checksum(edit, cause):
    document = sample("mean-value")
    edit(document)
    with pytest.raises(symattn.BadCertificate, match=cause):
        symattn.replay(document | {"sha256": checksum(document)})


def test_nothing_else_loads_the_frozen_checker():
    imports = "import sys, symattn.prover.replaying, symattn.prover.jobs, symattn.cli.checks"
    program = f"{imports}; print([name for name in sys.modules if 'format1' in name])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
