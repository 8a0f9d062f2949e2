"""The stored lemmas. Their statements load at once, and a proof only when a search wants it."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from symattn.certificates.tables import read_terms
from symattn.kernel.claims import Claim
from symattn.kernel.errors import require
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Formula
from symattn.library.catalogue import FOLDER, index

CITATION = "lemma"  # in a stored proof, a step that is an earlier lemma


@dataclass(frozen=True, eq=False)
class Lemma:
    """One inequality or equation. A step of a script is one with no title."""

    title: str
    assumed: tuple[Formula, ...]
    conclusion: Formula
    theorem: Callable[[], Theorem]
    bounds_below: bool = True  # whether its larger side is worth bounding by the smaller
    combines: bool = True  # whether it is worth stating wherever its sums occur

    @staticmethod
    def of_step(theorem: Theorem) -> Lemma:
        assumed = tuple(sorted(theorem.hypotheses, key=lambda formula: formula.order))
        return Lemma("", assumed, theorem.fact, lambda: theorem)


@cache
def _terms() -> list[Formula]:
    return read_terms(index()["terms"])


@cache
def library() -> list[Lemma]:
    terms = _terms()
    return [
        Lemma(
            entry["title"],
            tuple(terms[n] for n in assumed),
            terms[conclusion],
            partial(stored_theorem, name, part),
            entry["bounds_below"],
            entry["combines"],
        )
        for name, entry in index()["lemmas"].items()
        for part, (conclusion, *assumed) in enumerate(entry["parts"])
    ]


def claim_of(name: str) -> Claim:
    entry, terms = index()["lemmas"][name], _terms()
    return Claim(*(tuple(terms[n] for n in entry[key]) for key in ("assume", "show")))


def stored_theorem(name: str, part: int) -> Theorem:
    return stored_theorems(name)[part]


@cache
def stored_theorems(name: str) -> list[Theorem]:
    """The lemma's theorems, derived again step by step."""
    require(name in index()["lemmas"], "there is no such lemma")
    document = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    terms, theorems = read_terms(document["terms"]), list[Theorem]()
    for rule, *parts in document["steps"]:
        if rule == CITATION:
            theorems.append(stored_theorem(*parts))
        else:
            fact, premises, arguments = parts
            used, given = (theorems[n] for n in premises), (terms[n] for n in arguments)
            theorems.append(derive(rule, terms[fact], used, *given))
    return [theorems[n] for n in document["conclusions"]]
