"""What all commands share: how they start, and how they end when output fails."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import symattn
from symattn.cli import commands

COMMANDS = sorted(path.stem.rstrip("_") for path in Path(commands.__path__[0]).glob("[a-z]*.py"))
HEAVY = {"sympy", "z3", "cvxpy", "scipy", "matplotlib", "numpy", "mpmath", "pydantic", "jinja2"}


def run(*words, env=(), **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    command = [sys.executable, "-m", "symattn", *map(str, words)]
    return subprocess.run(command, text=True, env=os.environ | dict(env), **streams)


def modules_loaded(*words):
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    command = [sys.executable, "-c", f"{program}; from symattn.cli.app import main; main()", *words]
    return set(subprocess.run(command, text=True, capture_output=True, check=True).stderr.split())


def test_help_imports_nothing_heavy():
    loaded = modules_loaded("--help")
    assert "symattn.cli.commands.learn" in loaded and not loaded & {*HEAVY, "flint"}


def test_an_easy_check_loads_no_other_command_and_nothing_heavy():
    loaded = modules_loaded("check", "exp(x) > 0")
    assert {name for name in loaded if ".commands." in name} == {"symattn.cli.commands.check"}
    assert not loaded & {*HEAVY, "rich", "symattn.models", "symattn.learners"}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_no_python_types(command, cli):
    shown = cli(command, "--help").out
    assert f"symattn {command}" in shown and "<bool>" not in shown and "<str>" not in shown


def test_a_misspelt_command_is_bad_usage(cli):
    failed = cli("chek")
    assert failed.status == 2 and "chek" in failed.err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(("flag", "unbuffered"), [("--json", ""), ("--json", "1"), ("--help", "")])
def test_a_full_disk_gives_one_line_and_status_2(flag, unbuffered, tmp_path):
    words = "random", "--dim", 1, "--out", tmp_path / "t.json", flag
    with open("/dev/full", "w") as full:
        failed = run(*words, stdout=full, env={"PYTHONUNBUFFERED": unbuffered})
    assert failed.returncode == 2
    assert failed.stderr.count("\n") == 1 and "No space left" in failed.stderr


def test_a_closed_pipe_does_not_change_the_status(tmp_path):
    symattn.save(symattn.random_target(2), tmp_path / "t.json")
    reader, writer = os.pipe()
    os.close(reader)
    finished = run("compare", tmp_path / "t.json", tmp_path / "t.json", stdout=writer)
    os.close(writer)
    assert (finished.returncode, finished.stderr) == (0, "")


def test_text_that_the_terminal_cannot_encode_is_spelt_out(tmp_path):
    shown = run("random", "--dim", 1, "--out", tmp_path / "σ", env={"PYTHONIOENCODING": "ascii"})
    assert shown.returncode == 0 and "\\u03c3" in shown.stdout
