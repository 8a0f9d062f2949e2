import copy
import json
from pathlib import Path
from random import Random

import pytest

import symattn
from symattn.certificates.documents import checksum, read_certificate
from symattn.syntax.claim_files import read_claims
from symattn.kernel.rules import RULES
from symattn.kernel.terms import RuleError

FORMATS = Path(__file__).parents[1] / "formats"
STORED = sorted(FORMATS.glob("certificate-*.json"))


def stored(name):
    return json.loads((FORMATS / f"certificate-{name}-1.json").read_text())


def resealed(document):
    return document | {"sha256": checksum(document)}


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_stored_certificates_still_replay(path):
    document, result = json.loads(path.read_text()), symattn.replay(path)
    assert (result.verdict, list(result.statement)) == (document["verdict"], document["statement"])


def test_the_stored_certificates_use_every_rule():
    steps = [step for path in STORED for step in json.loads(path.read_text())["steps"]]
    assert {step["rule"] for step in steps} == RULES.keys()


def test_the_stored_claim_file_still_reads():
    entries = read_claims(FORMATS / "claims-1.toml")
    assert [symattn.replay(stored(e.name)).verdict for e in entries] == [
        e.notes["expect"] for e in entries
    ]


def test_saved_certificates_replay_and_stay_in_their_folder(cli, tmp_path):
    names = ["../../up", "same?", "same!", "SAME"]
    path = tmp_path / "claims.toml"
    path.write_text("".join(f'[[claim]]\nname = "{name}"\nshow = "x/x == 1"\n' for name in names))
    assert cli("check", path, "--certificates", tmp_path / "out").status == 1
    assert len(list((tmp_path / "out").iterdir())) == len(names)
    run = cli("replay", tmp_path / "out")
    assert run.status == 0 and run.out.count("show x/x == 1") == len(names)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda d: d["claim"]["show"][0].__setitem__(1, "<"), "do not conclude"),
        (lambda d: d["claim"].update(assume=[]), "does not assume"),
        (lambda d: d.update(statement=["show 1 == 2"]), "statement"),
        (lambda d: d.update(verdict="refuted", conclusions=[]), "holds at the point"),
        (lambda d: d.update(verdict="vacuous"), "do not conclude"),
        (
            lambda d: d["steps"][-1].update(rule="assume", premises=[], **{"with": []}),
            "does not assume",
        ),
        (lambda d: d["steps"][-1].update(rule="admit"), "no rule"),
        (lambda d: d["steps"][5].update(premises=[5]), "earlier entry"),
        (lambda d: d["steps"][5].update(premises=[-1]), "earlier entry"),
        (lambda d: d["terms"][0].__setitem__(1, "½"), "not a name"),
        (lambda d: d["steps"][5].update(premises=[], rule="rewrite"), "step 5 does not have"),
        (lambda d: d.pop("steps"), "missing"),
    ],
)
def test_an_altered_certificate_is_rejected_even_with_a_fresh_checksum(edit, cause):
    document = stored("mean-value")
    edit(document)
    with pytest.raises(symattn.BadCertificate, match=cause):
        symattn.replay(resealed(document))


def test_any_random_alteration_is_rejected_and_none_proves_a_stronger_claim():
    original, rng = stored("mean-value"), Random(0)
    for _ in range(150):
        document = copy.deepcopy(original)
        step = rng.choice(document["steps"])
        key = rng.choice(["term", "signs", "rule", "premises"])
        step[key] = rng.choice(
            [other[key] for other in document["steps"] if other[key] != step[key]]
        )
        with pytest.raises(RuleError):
            read_certificate(document)
        # The same claim, made strict, is false at the example.
        document["claim"]["show"][0][1] = "<"
        document["steps"][-1]["signs"] = "-"
        document["statement"][-1] = document["statement"][-1].replace("<=", "<")
        with pytest.raises(RuleError, match=r"step \d+|malformed"):
            read_certificate(resealed(document))


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (lambda text: text.replace('"name": "', '"name": "x'), 1, "checksum"),
        (lambda text: text[:-40], 2, "truncated"),
        (lambda text: text.replace('"format": 1', '"format": 2'), 2, "newer"),
        (lambda text: '{"W": [[1]], "v": [1]}', 2, "not a certificate"),
    ],
)
def test_the_command_tells_a_bad_certificate_from_a_bad_file(cli, tmp_path, content, status, cause):
    path = tmp_path / "certificate.json"
    path.write_text(content(STORED[0].read_text()))
    run = cli("replay", path, STORED[1])
    assert run.status == status and cause in run.out + run.err and "valid" in run.out
