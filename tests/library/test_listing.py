import subprocess
import sys

import pytest

from symattn.library.catalogue import index


def names(run):
    return [row["name"] for row in run.json["lemmas"]]


def test_it_lists_every_lemma_with_its_statement_as_text(cli):
    run = cli("lemmas", "--json")
    assert run.status == 0 and names(run) == list(index()["lemmas"])
    assert {
        "name": "am-gm",
        "title": "the inequality of means",
        "statement": "vectors x[n]\nassume x > 0\nshow prod(x) <= mean(x)**n",
    } in run.json["lemmas"]
    assert "am-gm: the inequality of means\n  vectors x[n]\n  assume x > 0\n" in cli("lemmas").out


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["HÖLDER"], "hoelder"),
        (["holder"], "hoelder"),
        (["hoelder"], "hoelder"),
        (["Cauchy–Schwarz"], "cauchy-schwarz"),
        (["cauchy schwarz"], "cauchy-schwarz"),
        (["Pinsker’s"], "pinsker"),
        (["kl("], "gibbs"),
        (["lipschitz", "softmax"], "softmax-lipschitz"),
    ],
)
def test_it_searches_names_titles_and_statements(cli, words, name):
    found = names(cli("lemmas", *words, "--json"))
    assert name in found and "triangle" not in found


def test_no_match_is_an_empty_list(cli):
    assert names(cli("lemmas", "riemann", "--json")) == []
    run = cli("lemmas", "riemann")
    assert run.status == 0 and run.out.startswith("no lemma matches")


def test_it_loads_nothing_heavy():
    words = [sys.executable, "-X", "importtime", "-m", "symattn", "lemmas"]
    lines = subprocess.run(words, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "symattn.library.catalogue" in loaded
    assert loaded.isdisjoint({"flint", "numpy", "sympy", "z3", "symattn.kernel"})
