"""The examples in README.md and docs/ run as written, each page in a folder of its own.

A `console` block holds commands and their output, a `pycon` block is a doctest, and a block with
a title is a file. `...` in an output stands for anything.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r'^(?P<skip><!-- not run: .+ -->\n+)?```(?P<kind>\w*)(?: title="(?P<title>.+)")?\n'
    r"(?P<body>(?s:.*?))^```$",
    re.MULTILINE,
)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    found = BLOCK.finditer(page.read_text(encoding="utf-8"))
    return [b for b in found if not b["skip"] and (b["title"] or b["kind"] in ("console", "pycon"))]


def run_console(body):
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
        program, *words = shlex.split(command.replace("\\\n", " "), comments=True)
        start = {"symattn": [sys.executable, "-m", "symattn"], "python": [sys.executable]}[program]
        run = subprocess.run([*start, *words], capture_output=True, encoding="utf-8")
        output = run.stdout + run.stderr
        assert doctest.OutputChecker().check_output(expected, output, FLAGS), f"{command}\n{output}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "example", tmp_path / "docs" / "example")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page):
        if block["title"]:
            Path(block["title"]).write_text(block["body"], encoding="utf-8")
        elif block["kind"] == "console":
            run_console(block["body"])
        else:
            test = doctest.DocTestParser().get_doctest(block["body"], names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub("`.*?`", "", prose)
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
