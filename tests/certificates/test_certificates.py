import copy
import json
from pathlib import Path
from random import Random

import pytest

import symattn
from symattn.certificates.documents import checksum, read_certificate
from symattn.kernel.errors import RuleError
from symattn.syntax.printing import claim_lines

FORMATS = Path(__file__).parents[1] / "formats"
SAMPLES = sorted(FORMATS.glob("certificate-*-2.json"))


@pytest.fixture(scope="module")
def originals():
    return {
        "proved": symattn.check("sigmoid(x) <= 1/2 + x/4", "x >= 0").certificate,
        "refuted": symattn.check(
            "0 < softmax(x)[i] < 1", vectors="x[n]", indices="i < n"
        ).certificate,
    }


def resealed(document):
    return document | {"sha256": checksum(document)}


def row_of(document, op):
    return next(row for row in document["terms"] if row[0] == op)


def test_the_samples_replay():
    assert len(SAMPLES) >= 3
    for path in SAMPLES:
        document, result = json.loads(path.read_text()), symattn.replay(path)
        assert (result.verdict, [*result.statement]) == (document["verdict"], document["statement"])


def test_it_records_the_part_that_fails_and_the_precision(originals):
    assert (originals["refuted"]["fails"], originals["proved"]["fails"]) == (1, None)
    assert symattn.check("x + 1 > 2*x").certificate["precision"] == 0
    assert symattn.check("exp(1) < 2").certificate["precision"] == 64
    assert symattn.check("exp(1e-40) <= 1 + 1e-40").certificate["precision"] == 2048


def nested(document):
    start = len(document["terms"])
    document["terms"] += [["exp", None, n] for n in range(start - 1, start + 50_000)]
    document["terms"][start][2] = document["terms"].index(row_of(document, "num"))


def doubled(document):
    start = len(document["terms"])
    document["terms"] += [["num", "1"], *(["add", None, n, n] for n in range(start, start + 200))]
    document["point"]["x"] = start + 200


@pytest.mark.parametrize(
    ("verdict", "edit", "cause"),
    [
        ("proved", lambda d: d["terms"][d["claim"]["show"][0]].__setitem__(1, "<"), "conclude"),
        ("proved", lambda d: d["claim"].update(assume=[]), "does not assume"),
        ("proved", lambda d: d["claim"].update(show=[0]), "expected a statement"),
        ("proved", lambda d: d.update(statement=["show 1 == 2"]), "statement"),
        ("proved", lambda d: d.update(verdict="refuted", conclusions=[]), "holds at the point"),
        ("proved", lambda d: d.update(verdict="vacuous"), "do not conclude"),
        ("proved", lambda d: d["steps"][-1].__setitem__(0, "admit"), "no such rule"),
        ("proved", lambda d: d["steps"][5].__setitem__(2, [5]), "earlier entry"),
        ("proved", lambda d: d["steps"][5].__setitem__(2, [-1]), "earlier entry"),
        ("proved", lambda d: d["steps"][5].__setitem__(2, [True]), "earlier entry"),
        ("proved", lambda d: d["steps"][5].pop(), "step 5 does not have"),
        ("proved", lambda d: d.pop("steps"), "missing"),
        ("proved", lambda d: d.update(fails=0), "only a refuted"),
        ("proved", lambda d: d.update(precision="high"), "precision"),
        ("proved", lambda d: d.update(name=["x"]), "name"),
        ("proved", lambda d: d.update(terms={"0": 1}), "expected a list"),
        ("proved", lambda d: row_of(d, "real").__setitem__(1, "½"), "not a name"),
        ("proved", lambda d: row_of(d, "real").__setitem__(1, "x > 0\nshow 1"), "not a name"),
        ("proved", lambda d: row_of(d, "real").__setitem__(1, "len(x)"), "not a name"),
        ("proved", lambda d: row_of(d, "num").__setitem__(1, "1/0"), "other data"),
        ("proved", lambda d: row_of(d, "num").__setitem__(1, 0.5), "other data"),
        ("proved", lambda d: row_of(d, "fact").__setitem__(1, "++"), "other data"),
        ("proved", lambda d: row_of(d, "add").__setitem__(1, "x"), "other data"),
        ("proved", lambda d: d["terms"].append(["bound", 10**12]), "other data"),
        ("proved", lambda d: d["terms"].append(["bound", -1]), "other data"),
        ("proved", lambda d: d["terms"].append([["add"], None]), "not an operator"),
        ("proved", lambda d: d["terms"].append(["array", "X"]), "does not apply"),
        ("proved", nested, "too deeply"),
        ("proved", doubled, "too long"),
        ("refuted", lambda d: d.update(fails=0), "said to fail holds"),
        ("refuted", lambda d: d.update(fails=2), "earlier entry"),
        ("refuted", lambda d: d["point"].update(i=d["point"]["n"]), "out of range"),
        ("refuted", lambda d: d["point"].update(x=d["point"]["x"] * 2), "another size"),
        ("refuted", lambda d: d["point"].update(x=[[[0]]]), "earlier entry"),
        ("refuted", lambda d: d["point"].update(n=d["point"]["x"]), "another size"),
        ("refuted", lambda d: d["point"].pop("n"), "each variable"),
    ],
)
def test_an_altered_one_is_rejected_even_with_a_fresh_checksum(originals, verdict, edit, cause):
    document = copy.deepcopy(originals[verdict])
    edit(document)
    with pytest.raises(RuleError, match=cause):
        read_certificate(resealed(document))


def test_no_change_to_the_steps_proves_a_false_claim(originals):
    """The claim, made strict, is false at 0. Its statement and checksum are made to fit."""
    strict, rng = copy.deepcopy(originals["proved"]), Random(0)
    strict["terms"][strict["claim"]["show"][0]][1] = "<"
    strict["statement"][-1] = strict["statement"][-1].replace("<=", "<")
    last = strict["steps"][strict["conclusions"][0]]
    strict["terms"].append(["fact", "-", strict["terms"][last[1]][2]])
    last[1] = len(strict["terms"]) - 1
    reached = set()
    for _ in range(150):
        document = copy.deepcopy(strict)
        step, part = rng.choice(document["steps"][-4:]), rng.randrange(4)
        step[part] = rng.choice(document["steps"])[part]
        with pytest.raises(RuleError, match=r"step \d+|conclude|does not assume") as caught:
            read_certificate(resealed(document))
        reached.add(str(caught.value).split(": ")[-1])
    assert len(reached) > 5


@pytest.mark.parametrize("verdict", ["proved", "refuted"])
def test_any_odd_value_is_rejected_cleanly_or_changes_nothing(originals, verdict):
    original, rng = originals[verdict], Random(1)
    odd = [None, True, -1, 0, 3, 10**30, 1.5, "", "x", "0", [], [[]], [0, 0], {}, {"a": 1}]
    rejected = 0
    for _ in range(300):
        document = place = copy.deepcopy(original)
        key = rng.choice(["claim", "point", "terms", "terms", "steps", "conclusions", "fails"])
        while isinstance(place[key], list | dict) and place[key] and rng.random() < 0.9:
            place = place[key]
            key = rng.choice(list(place) if isinstance(place, dict) else range(len(place)))
        place[key] = rng.choice(odd)
        try:
            found = read_certificate(resealed(document))
        except RuleError:
            rejected += 1
        else:
            assert (found.kind, claim_lines(found.claim)) == (verdict, original["statement"])
    assert rejected > 200


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (lambda text: text.replace('"name": "', '"name": "x'), 1, "checksum"),
        (lambda text: text[:-40], 2, "truncated"),
        (lambda text: text.replace('"format": 2', '"format": 3'), 2, "newer"),
        (lambda text: '{"W": [[1]], "v": [1]}', 2, "not a certificate"),
    ],
)
def test_the_command_tells_a_bad_certificate_from_a_bad_file(cli, tmp_path, content, status, cause):
    path = tmp_path / "certificate.json"
    path.write_text(content(SAMPLES[0].read_text()))
    run = cli("replay", path, SAMPLES[1])
    assert run.status == status and cause in run.out + run.err and "valid" in run.out


def test_saved_certificates_replay_and_stay_in_their_folder(cli, tmp_path):
    names = ["../../up", "same?", "same!", "SAME"]
    path = tmp_path / "claims.toml"
    path.write_text("".join(f'[[claim]]\nname = "{name}"\nshow = "x/x == 1"\n' for name in names))
    assert cli("check", path, "--certificates", tmp_path / "out").status == 1
    assert len(list((tmp_path / "out").iterdir())) == len(names)
    run = cli("replay", tmp_path / "out")
    assert run.status == 0 and run.out.count("show x/x == 1") == len(names)


def test_a_claim_that_turns_unknown_loses_its_certificate_and_nothing_else(cli, tmp_path):
    saved = tmp_path / "claim.json"
    cli("check", "x**2 >= 0", "--certificates", tmp_path)
    assert saved.exists()
    hopeless = ["exp(x) >= 1 + x", "--timeout", "1e-6", "--certificates", tmp_path]
    assert cli("check", *hopeless).status == 3 and not saved.exists()
    saved.write_text('{"mine": 1}')
    assert cli("check", *hopeless).status == 3 and saved.exists()
