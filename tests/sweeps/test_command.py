import csv
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import symattn
from symattn.reports.plots import plots
from symattn.sweeps.results import read_results

FORMATS = Path(__file__).parents[1] / "formats"
SMALL = ["--oracle", "exact,bits:12", "--dim", "2", "--seed", "0,1"]
ON_THIS_MACHINE = {
    "host": "127.0.0.1",
    "scheduler_port": 0,
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("symattn.reports.sweeps.plots", lambda rows: [])


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_the_report_has_its_plots_and_keeps_text_as_text(cli):
    name = "=1+1 <script>$x</script>\u202e"
    Path("s.toml").write_text(
        f'name = "{name}"\ndim = 2\nseed = 0\n'
        '[[sweep]]\noracle = ["bits:8", "bits:16", "float32", "noise:1e-9", "noise:1e-400"]\n'
        "[[sweep]]\nfind_bits = true\nscale = [1, 20]\n"
        '[[sweep]]\nmethod = "multi-head"\n',
        encoding="utf-8",
    )
    run = cli("stress", "s.toml", "--out", "out", "--workers", 1)
    assert (run.status, "trials: 10, findings: 0" in run.out) == (0, True)
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png') == 5
    assert not re.search("<script|https?:|\u202e", page)
    assert "&lt;script&gt;" in page
    with open("out/results.csv", encoding="utf-8", newline="") as stream:
        table = list(csv.DictReader(stream))
    rows = read_results(Path("out/results.json"))["rows"]
    assert (table[0]["name"][:5], rows[0]["name"]) == ("'=1+1", name)
    assert [line["error"] for line in table] == [row["error"] or "" for row in rows]


def test_rows_do_not_depend_on_workers_and_other_sweeps_are_kept(cli, no_plots):
    for workers in (1, 2):
        assert cli("stress", *SMALL, "--out", workers, "--workers", workers).status == 0
    one, two = contents("1"), contents("2")
    assert (one["results.csv"], one["results.json"]) == (two["results.csv"], two["results.json"])
    for removed in ("none", "results.json", "rows.jsonl"):
        Path("1", removed).unlink(missing_ok=True)
        before = contents("1")
        refused = cli("stress", *SMALL, "--scale", 2, "--out", 1)
        assert (refused.status, "another --out" in refused.err, contents("1")) == (2, True, before)


WAITING = """
import os, time, symattn

def learn(oracle):
    while oracle.dim > 1 and not os.path.exists("go"):
        time.sleep(0.01)
    return symattn.learn(oracle)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_sweep_carries_on(cli, no_plots, stop):
    Path("slow.py").write_text(WAITING)
    arguments = ["stress", "--method=slow.py:learn", "--dim=1,2", "--seed=0,1", "--out=out"]
    journal = Path("out/rows.jsonl")
    command = [sys.executable, "-m", "symattn", *arguments, "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (
            journal.exists() and b'"row"' in journal.read_bytes()
        ):
            time.sleep(0.005)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.communicate()[1]
    saved = journal.read_bytes()
    assert process.returncode == (130 if stop == "SIGINT" else -9)
    assert saved.count(b'"row"') in (1, 2)
    Path("go").touch()
    journal.write_bytes(saved + b'{"row": {"id": "half a li')
    run = cli(*arguments, "--json")
    assert (run.status, run.json["statuses"]) == (0, {"exact": 4})
    assert journal.read_bytes().startswith(saved)
    assert len(journal.read_text().splitlines()) == 1 + 4


def test_a_timeout_is_a_row_that_a_longer_limit_replaces(cli, no_plots):
    arguments = ["stress", "--method", "full", "--dim", 60, "--seed", 0, "--json", "--timeout"]
    short = cli(*arguments, 0.001)
    assert (short.status, short.json["statuses"]) == (3, {"timeout": 1})
    assert cli(*arguments, 60).json["statuses"] == {"exact": 1}


SABOTAGE = """
from symattn.learners.core.settler import Settler
from symattn.learners.core import check_queries as checking
honest = Settler.settle
Settler.settle = lambda self, values: tuple(x + (x < -4) for x in honest(self, values))
checking.confirm = lambda *arguments: None
"""


def test_findings_are_shrunk_saved_and_repeatable(cli, no_plots, tmp_path, monkeypatch):
    # Every child process starts with a learner that gets entries below -4 wrong.
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    monkeypatch.syspath_prepend(tmp_path)
    arguments = [
        "--oracle",
        "exact,bits:18",
        "--scale",
        "50",
        "--seed",
        "0",
        "--workers",
        "1",
        "--json",
    ]
    run = cli("stress", *arguments, "--out", "my out")
    findings = run.json["findings"]
    assert run.status == 1
    assert [finding["finding"] for finding in findings] == ["wrong exact", "broken bound"]
    small = symattn.load(findings[0]["target"])
    assert (small.dim, max(small.score_matrix[0] + small.value_vector, key=abs).q) == (1, 1)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    for finding in findings:
        words = shlex.split(finding["command"])
        repeated = subprocess.run(
            [sys.executable, "-m", *words, "--json"], env=environment, capture_output=True
        )
        assert (repeated.returncode, json.loads(repeated.stdout)["matches_target"]) == (1, False)
        assert cli(*words[1:]).status == 0


def test_dask_gives_the_same_rows(cli, no_plots):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        **ON_THIS_MACHINE,
    ) as cluster:
        on_dask = ["--scheduler", cluster.scheduler_address, "--json"]
        remote = cli("stress", *SMALL, "--out", "dask", *on_dask)
        assert cluster.scheduler.n_tasks == 4
        target = symattn.Attention([[1]], [2])
        own = symattn.stress(
            method=lambda oracle: target, target=target, seed=0, scheduler=cluster.scheduler_address
        )
        slow = cli(
            "stress", "--method", "full", "--dim", 300, "--seed", 0, "--timeout", 0.01, *on_dask
        )
    assert remote.json["rows"] == cli("stress", *SMALL, "--out", "here", "--json").json["rows"]
    assert own.rows[0]["status"] == "exact"
    assert slow.json["statuses"] == {"timeout": 1}


def test_a_scheduler_with_no_workers_says_so(cli, no_plots):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, **ON_THIS_MACHINE) as cluster:
        run = cli("stress", *SMALL, "--scheduler", cluster.scheduler_address, "--timeout", 0.1)
    assert (run.status, "no workers; waiting" in run.err, "dask worker" in run.err) == (
        2,
        True,
        True,
    )


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@pytest.mark.parametrize(("room", "file"), [(1000, "rows.jsonl"), (10_000, "report.html")])
def test_a_full_disk_gives_one_line_and_loses_no_row(cli, no_plots, room, file):
    import resource

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    arguments = ["stress", *SMALL, "--workers", "1"]
    run = subprocess.run(
        [sys.executable, "-B", "-m", "symattn", *arguments],
        capture_output=True,
        text=True,
        preexec_fn=fill_the_disk,
    )
    *_, last = run.stderr.splitlines()
    assert (run.returncode, "Traceback" in run.stderr) == (2, False)
    assert f"{file}: cannot write it" in last
    again = cli(*arguments)
    assert (again.status, "already" in again.err) == (0, True)


@pytest.mark.parametrize("name", ["results.csv", "report.html", "results.json", "rows.jsonl"])
def test_no_result_replaces_an_input(cli, name):
    symattn.save(symattn.random_target(2), "target.json")
    Path("sweep.toml").write_text("dim = 2")
    for source, flags in (("sweep.toml", []), ("target.json", ["--target"])):
        shutil.copy(source, name)
        run = cli("stress", *flags, name, "--out", ".")
        assert (run.status, "would overwrite the input" in run.err) == (2, True)
        assert Path(name).read_bytes() == Path(source).read_bytes()


def test_an_older_folder_resumes_though_all_now_names_more(cli, no_plots):
    arguments = ["--oracle", "float64", "--dim", 2, "--seed", 0, "--workers", 1, "--json"]
    assert cli("stress", "--method", "full", *arguments).json["trials"] == 1
    run = cli("stress", "--method", "all", *arguments)
    assert (run.status, "1 of" in run.err, run.json["rows"][-1]["method"]) == (0, True, "layer")


@pytest.mark.parametrize(
    ("sample", "name"),
    [("sweep-rows-1.jsonl", "rows.jsonl"), ("sweep-results-1.json", "results.json")],
)
def test_stored_formats_still_open(cli, no_plots, sample, name):
    Path("out").mkdir()
    shutil.copy(FORMATS / sample, Path("out", name))
    run = cli("stress", FORMATS / "sweep-1.toml", "--out", "out", "--json")
    assert "4 of 4 trials are in out already" in run.err
    stored = json.loads((FORMATS / "sweep-results-1.json").read_text())["rows"]
    for row, old in zip(run.json["rows"], stored, strict=True):
        assert row.items() >= old.items()

    shutil.rmtree("out")
    Path("out").mkdir()
    Path("out", name).write_text(
        (FORMATS / sample).read_text().replace('"format": 1', '"format": 2')
    )
    newer = cli("stress", FORMATS / "sweep-1.toml", "--out", "out")
    assert (newer.status, "newer" in newer.err) == (2, True)


def test_a_broken_line_of_the_journal_is_named_once(cli):
    Path("out").mkdir()
    header = (FORMATS / "sweep-rows-1.jsonl").read_text().splitlines()[0]
    Path("out/rows.jsonl").write_text(f'{header}\n{{"row": 1,}}\n')
    run = cli("stress", FORMATS / "sweep-1.toml", "--out", "out")
    assert (run.status, "rows.jsonl: line 2: column" in run.err) == (2, True)


def test_captions_speak_only_of_what_is_drawn():
    def caption(**axes):
        return next(plots(symattn.stress(dim=2, seed=0, workers=1, **axes).rows)).caption

    assert "Dashed" in caption(oracle="bits:10")
    floats = caption(oracle="float32")
    assert ("Dashed" in floats, "none" in floats) == (False, False)
