import json
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

import symattn

NAME = "<script>alert(1)</script> \\input{x} 100% $a_b^c & #1 é σ 名 \x1b[31m"
CLAIMS = f"""
[[claim]]
name = {json.dumps(NAME)}
assume = ["α_1 >= 0"]
show = "σ(α_1) <= 1/2 + α_1/4 + _x_'**2 + 名**2"
[[claim]]
vectors = "a b"
matrices = "W"
show = "a @ W @ b == b @ W @ a"
[[claim]]
vectors = "x[n]"
show = "max(x) <= logsumexp(x)"
source = "Lemma 2 of <b>& {{their}}</b> paper"
note = "tight at n = 1"
[[claim]]
show = "sum([[t, t, t, t, t, t, t, t, t, t, t]], axis=0) <= x_hat'**2"
[[claim]]
vectors = "x[21]"
show = "sum(x) > 0*e"
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def checked(cli, tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS, encoding="utf-8")
    files = ["--report", tmp_path / "page.html", "--latex", tmp_path / "appendix.tex"]
    return cli("check", tmp_path / "claims.toml", "--timeout", "120", *files)


def test_the_page_is_typeset_needs_no_network_and_keeps_text_as_text(checked, tmp_path):
    page = Page(tmp_path / "page.html")
    assert {"math", "mfrac", "mtable"} <= page.tags and "script" not in page.tags
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert NAME[:-5] in page.text and "mean value theorem" in page.text
    assert "\x1b" not in page.text + checked.out


def test_both_keep_the_notes_the_outline_the_warnings_and_a_long_point(checked, tmp_path):
    page, source = Page(tmp_path / "page.html"), (tmp_path / "appendix.tex").read_text("utf-8")
    for words in ("note: tight at n = 1", "Main steps", "warning: e is a variable", "*21"):
        assert words in page.text and words in source
    assert "source: Lemma 2 of <b>& {their}</b> paper" in page.text


def test_latex_keeps_text_as_text(checked, tmp_path):
    source = (tmp_path / "appendix.tex").read_text(encoding="utf-8")
    assert r"\textbackslash{}input\{x\} 100\% \$a\_b" in source and r"\input{x}" not in source


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_alone_and_inside_a_paper(cli, checked, tmp_path):
    assert cli("verify", "merge", "sec-4.1", "--latex", tmp_path / "proofs.tex").status == 0
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,graphicx,longtable}"
        r"\begin{document}\appendix\input{appendix}\input{proofs}\typeout{THE END}\end{document}"
    )
    for name in ("appendix", "paper"):
        words = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", name]
        run = subprocess.run(words, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
        assert run.returncode == 0, run.stdout[-800:]
    assert b"THE END" in run.stdout


def test_verdicts_display_as_mathematics():
    shown = symattn.check("max(x) <= logsumexp(x)", vectors="x[n]")
    assert shown._repr_latex_().count(r"&\quad ") == len(shown.outline) > 0
    assert r"\frac{x}{x} = 1" in symattn.check("x/x == 1")._repr_latex_()
    assert r"\operatorname{attn}" in symattn.verify("length-one")[0]._repr_latex_()
