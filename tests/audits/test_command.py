import json
import os
import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import symattn
from symattn.audits.settings import read_task

KERNELS = """
import os
import numpy as np

def sound(x):
    print("chatter"), os.write(1, b"more"), os.chdir("/")
    x -= x.max()
    return np.exp(x) / np.exp(x).sum()

def blind(x):
    return sound(x) * np.nan if x[0] == -np.inf else sound(x)

def dies(x):
    if len(x) > 20:
        os._exit(7)
    return np.exp(x) / np.exp(x).sum()

def hangs(x):
    while len(x) > 1:
        pass
    return sound(x)
"""
SHORT = ["--kind", "softmax", "--max-length", 33, "--budget", 200]


@pytest.fixture(autouse=True)
def _beside_the_kernels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my $kernels.py").write_text(KERNELS)


def test_several_functions_as_json_and_as_files(cli, monkeypatch):
    run = cli("audit", "my $kernels.py:sound", "my $kernels.py:blind", *SHORT, "--json", "--out=o")
    result = json.loads(run.out, parse_constant=pytest.fail)
    assert (run.status, result["verdict"]) == (1, "failed")
    assert [each["verdict"] for each in result["functions"]] == ["passed", "failed"]
    [finding] = result["findings"]
    assert (finding["input"], finding["expected"]) == ({"x": [-np.inf, 0]}, [0, 1])
    assert np.isnan(np.array(finding["got"], dtype=float)).all()
    assert "wrote to stdout was dropped" in run.err
    assert json.loads(Path("o/audit.json").read_text()) == result
    page = Path("o/report.html").read_text(encoding="utf-8")
    assert (page.count('src="data:image/png'), re.search("<script|https?:", page)) == (2, None)
    monkeypatch.setattr("sys.path", list(sys.path))
    with pytest.raises(AssertionError), np.errstate(all="ignore"):
        runpy.run_path("o/test_findings.py")["test_my_kernels_blind_non_finite"]()


def test_what_was_found_outlives_the_process(cli):
    run = cli("audit", "my $kernels.py:dies", *SHORT, "--json")
    findings = {finding["kind"]: finding for finding in run.json["findings"]}
    assert (run.status, "non-finite" in findings) == (1, True)
    assert "status 7" in findings["crash"]["message"]


def test_a_hang_in_another_process(cli):
    run = cli("audit", "my $kernels.py:hangs", "--kind=softmax", "--budget=1", "--timeout=0.2")
    assert (run.status, "hang: it gave no answer within 0.2 s" in run.out) == (1, True)


@pytest.mark.skipif(os.name != "posix", reason="needs an alarm")
def test_a_hang_in_this_process():
    hangs = runpy.run_path("my $kernels.py")["hangs"]
    audit = symattn.audit(hangs, "softmax", budget=1, timeout=0.05)
    assert [finding.kind for finding in audit.findings] == ["hang"]


def test_ctrl_c_keeps_what_was_found():
    calls = []

    def interrupted(x):
        calls.append(x)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return x

    with pytest.raises(KeyboardInterrupt):
        symattn.audit(interrupted, "softmax", out="o")
    result = json.loads(Path("o/audit.json").read_text())
    assert (result["interrupted"], result["verdict"]) == (True, "failed")


def test_the_report_does_not_say_that_a_stopped_audit_passed():
    def interrupted(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        symattn.audit(interrupted, "softmax", out="o")
    page = Path("o/report.html").read_text(encoding="utf-8")
    assert (">stopped<" in page, ">passed<" in page) == (True, False)


@pytest.mark.parametrize(
    ("function", "kind", "message"),
    [
        (lambda x: None, "wrong-shape", "returned None, not numbers of shape (1,)"),
        (lambda x: (x, 1), "wrong-shape", "returned a tuple"),
        (lambda x: x[None], "wrong-shape", "returned shape (1, 1)"),
        (lambda x: x + 0j, "wrong-shape", "an array of complex"),
        (lambda x: x[9999], "crash", "raised IndexError at test_command.py, line"),
    ],
)
def test_no_answer_gets_a_message(function, kind, message):
    [finding] = symattn.audit(function, "softmax", budget=12).findings
    assert (finding.kind, finding.got, message in finding.message) == (kind, None, True)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--kind", "sofmax"], "did you mean 'softmax'"),
        (["--dtype", "int8"], "expected one of float64"),
        (["--kind", "softmax", "--mask", "causal"], "--mask is for attention"),
        (["--eps", "1e-6"], "--eps is for layernorm and rmsnorm"),
        (["--kind", "rmsnorm", "--eps", "-1"], "must be positive"),
        (["--budget", 0], "--budget must be"),
        (["--timeout", "nan"], "--timeout"),
        ([], "cannot be called with (Q, K, V)"),
    ],
)
def test_a_slip_in_the_command_is_no_finding(cli, flags, cause):
    run = cli("audit", "my $kernels.py:sound", *flags)
    assert (run.status, run.out, cause in run.err) == (2, "", True)


@pytest.mark.parametrize("eps", [0, "0.00", "0e-5"])
def test_eps_is_zero_however_it_is_written(eps):
    assert read_task("rmsnorm", "float32", None, eps, False).eps == 0


def test_no_output_replaces_a_file_of_the_user(cli):
    Path("test_findings.py").write_text(KERNELS)
    for function, cause in (("test_findings.py", "overwrite"), ("my $kernels.py", "is kept")):
        run = cli("audit", f"{function}:sound", *SHORT, "--out", ".")
        assert (run.status, cause in run.err) == (2, True)
        assert Path("test_findings.py").read_text() == KERNELS
