"""Sweeps from Python, and of users' own learners and targets."""

import dataclasses
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import symattn

ONE = {"dim": 2, "seed": 0, "workers": 1}
LEARNER = """
import os
import symattn

def mine(oracle):
    from helper import FACTOR
    os.write(1, b"noise"), os.chdir("/")
    found = symattn.learn(oracle).model
    return symattn.Attention(found.W * FACTOR, found.v)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder_with_no_plots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("symattn.reports.sweeps.plots", lambda rows: [])


def test_the_functions_stay_callable_whatever_is_imported_first():
    code = "import symattn.drivers.stress, symattn.drivers.audit, symattn as s; s.stress.__call__"
    subprocess.run([sys.executable, "-c", f"{code}, s.audit.__call__"], check=True)


def test_python_and_the_command_line_run_the_same_sweep(cli):
    rows, findings = symattn.stress(oracle="noise:1e-9", margin=0.001, **ONE, out="out")
    run = cli(
        "stress", "--oracle=noise:1e-9", "--margin=1/1000", "--dim=2", "--seed=0", "--out=out"
    )
    assert (run.status, "1 of 1 trials" in run.err, findings) == (0, True, [])
    assert float(rows[0]["relative_error"]) <= float(rows[0]["relative_bound"])
    with pytest.raises(symattn.InputError, match="did you mean 'dim'"):
        symattn.stress(dims=2)


def test_own_learners_are_measured_and_see_no_target():
    def honest(oracle):
        assert oracle.target is None
        return symattn.learn(oracle).model

    def full(oracle):
        oracle([[1, 0]])
        return symattn.Attention([[0, 0], [0, 0]], [1, 1])

    def broken(oracle):
        return 1 / 0

    methods = [honest, full, broken, lambda oracle: ([[1]], [1]), lambda oracle: None, "full"]
    rows = symattn.stress(method=methods, **ONE).rows
    assert [(row["method"], row["status"]) for row in rows] == [
        ("honest", "exact"),
        ("full 2", "estimate"),
        ("broken", "crashed"),
        ("<lambda>", "crashed"),
        ("<lambda> 2", "failed"),
        ("full", "exact"),
    ]
    assert (rows[1]["queries"], float(rows[1]["relative_error"])) == (1, pytest.approx(1, abs=0.02))
    assert "the learner raised ZeroDivisionError" in rows[2]["reason"]
    assert not list(Path().iterdir())


def test_a_result_is_held_to_its_status():
    def liar(oracle):
        result = symattn.learn(oracle)
        return dataclasses.replace(result, model=symattn.Attention(-result.model.W, result.model.v))

    [finding] = symattn.stress(method=liar, **ONE, out="out").findings
    assert (finding["finding"], symattn.load(finding["target"]).dim) == ("wrong exact", 1)


def test_a_changed_learner_or_target_is_run_again(cli):
    Path("work").mkdir()
    Path("work/learner.py").write_text(LEARNER)
    Path("work/sweep.toml").write_text(
        'method = ["learner.py:mine", "full"]\ntarget = "a,b.json"\nseed = 0'
    )

    def run(factor, W):
        Path("work/helper.py").write_text(f"FACTOR = {factor}")
        symattn.save(symattn.Attention([[W]], [1]), "work/a,b.json")
        done = cli("stress", "work/sweep.toml", "--workers", 1, "--json")
        return done.err, [row["error"] for row in done.json["rows"]]

    assert run(1, 3) == ("", ["0", "0"])
    assert "2 of 2 trials" in run(1, 3)[0]
    told, errors = run(11, 3)
    assert "the learner learner.py:mine changed since the last run; running 1 trial again" in told
    assert float(errors[0]) == pytest.approx(30, rel=0.01)
    assert "the target a,b.json changed since the last run; running 2 trials" in run(11, 4)[0]


def test_each_own_target_gets_the_method_of_its_kind(cli):
    targets = [symattn.random_target(2, **sizes) for sizes in ({}, {"heads": 2}, {"hidden": 2})]
    rows = symattn.stress(target=targets, seed=0, workers=1).rows
    assert [row["method"] for row in rows] == ["full", "multi-head", "transformer"]
    assert {(row["dim"], row["family"], row["error"]) for row in rows} == {(2, None, "0")}
    symattn.save(targets[1], "two.json")
    run = cli(*shlex.split("stress --target two.json --method full"))
    assert (run.status, "it recovers one head, and two.json is not that" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("method", "cause"), [("absent.py:f", "cannot read it"), ("mine.py", "FILE.py:FUNCTION")]
)
def test_a_learner_that_cannot_load_stops_the_sweep_before_it_starts(cli, method, cause):
    run = cli("stress", "--method", method)
    assert (run.status, cause in run.err, list(Path().iterdir())) == (2, True, [])
