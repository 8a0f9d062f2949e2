"""`symattn check PAPER.tex`."""

import json
import subprocess
import sys

import pytest

PAPER = r"""\documentclass{article}
% symattn: assume a > 0
\begin{align}\label{eq:a_b}
  a &\le 2a \\
    &\le a + 1 \\
    &\le a + 2
\end{align}
% symattn:
\[ 1/2a \le 1 \]
\input{part}
"""
PART = "% symattn: vectors x[n]; indices i < n\n\\[ x_i \\ge 0 \\]"


@pytest.fixture
def check(tmp_path):
    (tmp_path / "paper.tex").write_text(PAPER)
    (tmp_path / "part.tex").write_text(PART)

    def run(*words):
        command = [sys.executable, "-m", "symattn", "check", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


def test_places_links_and_the_summary(check, tmp_path):
    run = check("paper.tex", "--json", "--report", "out.html", "--latex", "out.tex")
    chain, unread, entry = json.loads(run.stdout)["results"]
    assert run.returncode == 2
    assert [chain[key] for key in ("name", "verdict", "line")] == ["eq:a_b", "refuted", 3]
    assert chain["reason"].startswith("link 2 of 3 (paper.tex:5) fails")
    assert [link["verdict"] for link in chain["links"]] == ["proved", "refuted", "proved"]
    assert (unread["verdict"], unread["read"], unread["line"]) == ("unknown", False, 9)
    assert (entry["file"], entry["line"], entry["counterexample"]["i"]) == ("part.tex", 2, "0")
    assert "in the paper's own counting, i = 1" in entry["warnings"][-1]
    for name, label in (("out.html", "eq:a_b"), ("out.tex", r"eq:a\_b")):
        written = (tmp_path / name).read_text(encoding="utf-8")
        assert all(part in written for part in (label, "link 2 of 3", "not read", "part.tex:2"))


def test_no_input_is_written_over(check, tmp_path):
    assert check("paper.tex", "--latex", "part.tex").returncode == 2
    assert (tmp_path / "part.tex").read_text() == PART


def test_a_paper_with_no_annotation_is_listed(check, tmp_path):
    (tmp_path / "bare.tex").write_text(r"\[ \|x\| \ge 0 \]")
    run = check("bare.tex", "--json")
    assert run.returncode == 3
    assert json.loads(run.stdout)["displays"][0]["annotation"] == "% symattn: vectors x[n]"
