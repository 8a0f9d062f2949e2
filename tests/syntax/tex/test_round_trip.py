"""A claim that is printed as LaTeX reads back as itself, and no mangled formula crashes."""

from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from syntax.random_claims import SCOPE, as_claim_text, kernel_value, numpy_value, random_text

from symattn.errors import InputError
from symattn.syntax.latex import claim_latex
from symattn.syntax.printing import claim_lines
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim
from symattn.syntax.tex.tokens import Source, spelled, tokenize


def read_back(claim):
    parts = {}
    for key, formula in claim_latex(claim):
        parts.setdefault(key, []).append(f"${formula}$")
    return make_claim(parts.pop("show"), parts.pop("assume", []), declare(**parts))


def random_claims(count):
    for seed in range(count):
        python = random_text(Random(seed), "R", 1 + seed % 3)
        yield python, make_claim(f"({as_claim_text(python)}) == 0", [], SCOPE)


def test_a_random_claim_keeps_its_variables_and_its_value():
    for python, claim in random_claims(120):
        again = read_back(claim)
        left, right = again.show[0].args
        assert set(again.variables) <= set(claim.variables), python
        assert kernel_value(left - right) == pytest.approx(numpy_value(python)), python


@pytest.mark.parametrize(
    "show",
    [
        "e*exp(1) + pi*pi() + I <= e_1",
        "x[0] + x[-1] + x[i + 1] <= i",
        "sum(j*x[j] for j in range(i)) == sum(s**j for j in range(n))",
        "all(x[j] <= x[i] for j in range(n) if j != i) or not any(y[j] > 0 for j in range(n))",
        "psd(L*eye(n) - exp(B)) and sigmoid(x) <= 1",
        "max(s*j for j in range(n)) >= prod(x[j]*s for j in range(n))",
        "diff(softmax(x + t*y), t) == (x if t > 0 else y)",
    ],
)
def test_a_claim_reads_back_word_for_word(show):
    claim = make_claim(show, ["s > 0"], SCOPE)
    assert claim_lines(read_back(claim)) == claim_lines(claim)


def test_a_mangled_formula_is_read_or_refused():
    written = (Path(__file__).parent / "test_formulas.py").read_text(encoding="utf-8")
    formulas = [line.split(" ==> ")[0] for line in written.splitlines() if " ==> " in line]
    pools = [list(tokenize(Source(formula))) for formula in formulas]
    random, read = Random(0), 0
    for _ in range(1000):
        tokens = list(random.choice(pools))
        for _ in range(random.randint(1, 3)):
            at, other = random.randrange(len(tokens) + 1), random.choice(pools)
            start = random.randrange(len(other))
            tokens[at : at + random.randint(0, 2)] = other[start : start + random.randint(0, 2)]
        with suppress(InputError):
            read += bool(make_claim(f"${spelled(tokens)}$", [], SCOPE))
    assert 50 < read < 950
