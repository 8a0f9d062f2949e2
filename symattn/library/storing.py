"""Writing the library's files from proved claims."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from symattn.certificates.tables import TermTable
from symattn.kernel.rules import Theorem
from symattn.kernel.verdicts import Verdict
from symattn.library.lemmas import CITATION
from symattn.syntax.printing import claim_lines


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    verdict: Verdict
    bounds_below: bool
    combines: bool


def store(entries: Sequence[Entry], folder: Path) -> None:
    """Each entry may rest on those before it."""
    table, lemmas, earlier = TermTable(), {}, dict[Theorem, tuple[str, int]]()
    for entry in entries:
        claim, theorems = entry.verdict.claim, entry.verdict.theorems
        _write(folder / f"{entry.name}.json", _proof(theorems, earlier))
        earlier |= {theorem: (entry.name, part) for part, theorem in enumerate(theorems)}
        lemmas[entry.name] = {
            "title": entry.title,
            "statement": claim_lines(claim),
            "bounds_below": entry.bounds_below,
            "combines": entry.combines,
            "assume": list(map(table.number, claim.assume)),
            "show": list(map(table.number, claim.show)),
            "parts": [
                list(map(table.number, [t.fact, *sorted(t.hypotheses, key=lambda f: f.order)]))
                for t in theorems
            ],
        }
    _write(folder / "index.json", {"lemmas": lemmas, "terms": table.rows})
    for path in folder.glob("*.json"):
        if path.stem not in (*lemmas, "index"):
            path.unlink()


def _proof(
    conclusions: Sequence[Theorem], earlier: Mapping[Theorem, tuple[str, int]]
) -> dict[str, object]:
    table, numbers, steps = TermTable(), dict[Theorem, int](), list[object]()

    def number(theorem: Theorem) -> int:
        if theorem not in numbers:
            if theorem in earlier:
                step: list[object] = [CITATION, *earlier[theorem]]
            else:
                premises, terms = (
                    list(map(number, theorem.premises)),
                    list(map(table.number, theorem.terms)),
                )
                step = [theorem.rule, table.number(theorem.fact), premises, terms]
            numbers[theorem] = len(steps)
            steps.append(step)
        return numbers[theorem]

    return {"conclusions": list(map(number, conclusions)), "terms": table.rows, "steps": steps}


def _write(path: Path, document: Mapping[str, object]) -> None:
    path.write_text(json.dumps(document, separators=(",", ":")) + "\n", encoding="utf-8")
