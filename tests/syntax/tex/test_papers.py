"""Papers: annotations, macros, inputs, and what is reported where reading fails."""

import pytest

from symattn.errors import InputError
from symattn.syntax.printing import claim_lines
from symattn.syntax.tex.papers import read_paper


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def displays(main, **others):
        for name, text in {"main_tex": main, **others}.items():
            (tmp_path / name.replace("_", ".")).write_text(text, encoding="utf-8")
        return read_paper("main.tex").displays

    return displays


def stated(display):
    assert not display.problem
    return "; ".join(claim_lines(display.read.claim))


def test_each_kind_of_display_is_found_with_its_line(read):
    displays = read(
        "% symattn:\n\\[ a \\le 1 \\]\n"
        "$a$$b$ and \\$5, 10\\% \n%% SymAttn :\n\n$$ a \\le 2 $$\n"
        "\\begin{equation} a \\le 0 \\end{equation}\n"
        "% symattn:\n\\begin{subequations}\\begin{alignat*}{2}\\label{three} a &\\le 3 % b\n"
        "\\end{alignat*}\\end{subequations}\n"
        "\\newcommand{\\be}{\\begin{eqnarray}}\\def\\ee{\\end{eqnarray}}\n"
        "% symattn: name four\n\\be a &\\le& 4 \\ee\n"
    )
    assert [(d.name, d.line, stated(d)) for d in displays] == [
        ("main.tex:2", 2, "show a <= 1"),
        ("main.tex:6", 6, "show a <= 2"),
        ("three", 9, "show a <= 3"),
        ("four", 13, "show a <= 4"),
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        "\\begin{verbatim}\n@\n\\end{verbatim}",
        "\\begin{comment}\n@\n\\end{comment}",
        "\\iffalse \\ifx a b \\fi\n@\n\\fi",
        "\\newenvironment{e}{\\begin{equation}}{\\end{equation}} \\verb|\\[| ",
    ],
)
def test_what_tex_skips_is_skipped(read, hidden):
    ignored = "% symattn:\n\\[ 1 \\le 0 \\]"
    text = hidden.replace("@", ignored) + "\n% symattn:\n\\[ a < 1 \\]\\end{document}\n" + ignored
    assert list(map(stated, read(text))) == ["show a < 1"]


@pytest.mark.parametrize(
    ("macros", "display", "shown"),
    [
        (r"\newcommand{\p}[2][2]{#2^#1}", r"\p{a} < \p[3]{b}", "a**2 < b**3"),
        (r"\newcommand*\s{a+b}", r"2\s < \frac\s2", "2*a + b < (a + b)/2"),
        (r"\def\f#1#2{#1-#2}\let\g\f\def\f{0}", r"\g ab < \f", "a - b < 0"),
        (r"\DeclareMathOperator*{\r}{ReLU}", r"\r(a) < 1", "relu(a) < 1"),
        (r"\DeclarePairedDelimiter\m{\lvert}{\rvert}", r"\m*{a} < \m[\big]{b}", "abs(a) < abs(b)"),
        (r"\let\old\phi \renewcommand{\phi}{2\old}", r"\phi < 1", "2*phi < 1"),
        (r"\def\k{1}{\def\k{2}}\providecommand{\k}{3}", r"\k < a", "1 < a"),
        (r"\renewcommand{\le}{\geq}", r"a \le 1", "a >= 1"),
    ],
)
def test_macros(read, macros, display, shown):
    (display,) = read(f"{macros}\n% symattn:\n\\[ {display} \\]")
    assert stated(display) == f"show {shown}"


@pytest.mark.parametrize(
    ("annotation", "lines"),
    [
        ("vectors x[n]\n% indices i < n\n% assume x_i > 0", "assume x[i] > 0"),
        (r"vectors = \vx[n]; indices i \in [n]; assume i \ge 2", "assume i >= 1"),
        (
            "Vectors x[n]; indices i <= n; assume x[i] > 0 and\n%  x[i] < 1",
            "assume x[i] > 0 and x[i] < 1",
        ),
        ("vectors x[n]; indices i < n; assume e > c; assume c = 1", "assume exp(1) > c and c == 1"),
        (r"vectors x[n]; indices i < n; let c = x_1, b = 2c; assume b\;>\;0", "assume 2*x[0] > 0"),
        ("vectors x[n]; indices i < n; let c = sum(x); assume c > 0 % why", "assume sum(x) > 0"),
    ],
)
def test_annotations(read, annotation, lines):
    (display,) = read(f"\\def\\vx{{\\bm x}}\n% symattn: {annotation}\n\\[ x_i \\le c \\]")
    assert lines in stated(display)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("% symattn:\n\\[ a \\le\n 1/2b \\]", "main.tex:3: a/b c reads two ways"),
        ("% symattn: vector x\n\\[ a < 1 \\]", "main.tex:1: unknown key 'vector'; did you mean"),
        ("% symattn: assume a > 0\n% see above\n\\[ a < 1 \\]", "main.tex:2: unknown key 'see'"),
        ("% symattn: assume a >> 0\n\\[ a < 1 \\]", "main.tex:1: assume: "),
        ("% symattn: indices i < n; assume i > 1\n\\[ i < n \\]", "i > 1 reads two ways"),
        ("% symattn:\nSo \\[ a < 1 \\]", "main.tex:1: no display follows"),
        ("% symattn:\n\\begin{align} a < 1", "main.tex:2: this display is never closed"),
        ("\\input{gone}", "main.tex:1: \\input names gone, and there is no such file"),
        ("\\def\\a{\\a\\a}\n% symattn:\n\\[ \\a < 1 \\]", "main.tex:3: \\a expands past the limit"),
        ("\\def\\a#1{\\a{#1#1}}\n% symattn:\n\\[ \\a1 \\]", "expands past the limit"),
        ("\\def\\a(#1){#1}\n% symattn:\n\\[ \\a(1) < 2 \\]", "its arguments are delimited"),
        ("\\ifx ab \\def\\c{1}\\else\\def\\c{2}\\fi\n% symattn:\n\\[ \\c < 2 \\]", "depends on an"),
        ("% symattn:\n\\[ \\write18{ls} < 1 \\]", "\\write is not read"),
    ],
)
def test_a_display_that_cannot_be_read_stops_no_other(read, text, problem):
    bad, good = read(text + "\n% symattn:\n\\[ b < 1 \\]")
    assert problem in bad.problem
    assert stated(good) == "show b < 1"


def test_inputs_and_local_packages(read):
    (display,) = read(
        "\\usepackage{amsmath, mine}\\input glyphtounicode \\include{part}",
        mine_sty="\\newcommand{\\half}{\\frac12}",
        part_tex="\n% symattn:\n\\[ a < \\half \\]",
    )
    assert (display.place, stated(display)) == ("part.tex:3", "show a < 1/2")


def test_a_cycle_of_inputs_is_refused(read):
    with pytest.raises(InputError, match=r"part\.tex:2: main\.tex is already being read"):
        read("\\input{part}", part_tex="\n\\input{./main.tex}")


def test_inputs_that_multiply_are_refused(read):
    parts = {f"p{n}_tex": f"\\input{{p{n + 1}}}" * 2 for n in range(25)}
    with pytest.raises(InputError, match="passes the limits"):
        read("\\input{p0}", **parts, p25_tex="")


def test_suggestions(read):
    displays = read(
        r"""Let $V \in \mathbb{R}^{m \times d}$.
        \[ \|\operatorname{softmax}(\beta x) - \operatorname{softmax}(\beta y)\| \le \|x - y\| \]
        \[ p_i \le \sum_{j=1}^N p_j \] \[ \|V u\| \le \|V\|_F \|u\| \]
        \[ e^x \ge 1 + x \] \[ a \approx b \]"""
    )
    assert [display.suggestion for display in displays] == [
        "vectors x[n] y[n]",
        "vectors p[N]; indices i < N",
        "vectors u[d]; matrices V[m, d]",
        "",
        None,
    ]
    assert displays[-1].problem.startswith("main.tex:4: \\approx")


def test_a_size_that_one_link_shows_is_a_size_in_every_link(read):
    (display,) = read(
        "% symattn: integers n\n\\[ 0 < n \\le \\mathbf{1}_n^\\top \\mathbf{1}_n \\]",
    )
    assert display.read.scope.kind_of("n") == "size"
