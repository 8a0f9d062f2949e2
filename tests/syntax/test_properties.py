"""Random claims mean what Python and NumPy say, and keep that meaning when shown."""

from pathlib import Path
from random import Random

import pytest
from syntax.random_claims import SCOPE, as_claim_text, kernel_value, numpy_value, random_text

from symattn.kernel.claims import formula, meaning
from symattn.kernel.normal import equal, normal
from symattn.syntax.claim_files import read_claims
from symattn.syntax.folding import folded
from symattn.syntax.latex import claim_latex, latex
from symattn.syntax.parser import parse_term
from symattn.syntax.printing import claim_lines, text
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

CLAIM_FILES = sorted((Path(__file__).parents[1] / "prover" / "claims").glob("*.toml"))
SEEDS = range(120)


def samples():
    for seed in SEEDS:
        python = random_text(Random(seed), "R", 1 + seed % 3)
        yield python, parse_term(as_claim_text(python), SCOPE), pytest.approx(numpy_value(python))


def test_a_term_has_the_value_that_numpy_gives_it():
    for python, term, value in samples():
        assert kernel_value(term) == value, python


def test_a_printed_term_reads_back_with_the_same_value():
    for python, term, value in samples():
        again = parse_term(text(term), SCOPE)
        assert kernel_value(again) == value, python
        assert text(parse_term(text(again), SCOPE)) == text(again), python
        assert latex(term).count(r"\left") == latex(term).count(r"\right")


def test_a_folded_term_keeps_its_value():
    for python, term, value in samples():
        core = meaning(term)
        for shown in (folded(core), folded(core, [term])):
            assert kernel_value(shown) == value, (python, text(shown))
        if core.size < 100:
            assert kernel_value(folded(normal(core).term, [term])) == value, python
        assert text(core) and latex(core)


def read_back(lines):
    parts = dict(line.split(" ", 1) for line in lines)
    return make_claim(parts.pop("show"), parts.pop("assume", ()), declare(**parts))


@pytest.mark.parametrize("path", CLAIM_FILES, ids=lambda path: path.stem)
def test_a_printed_claim_reads_back_as_the_same_claim(path):
    for claim in (entry.claim for entry in read_claims(path)):
        again = read_back(claim_lines(claim))
        assert (len(again.assume), again.variables) == (len(claim.assume), claim.variables)
        for old, new in zip(claim.assume + claim.show, again.assume + again.show, strict=True):
            a, b = formula(old), formula(new)
            assert a is b or (a.signs == b.signs and equal(a.term, b.term))
        assert claim_latex(again)
