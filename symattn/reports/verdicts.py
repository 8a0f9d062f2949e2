"""Reports of `check` and `verify`: one outline, written as a web page or as LaTeX."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from symattn.files.writing import write_text
from symattn.prover.results import CheckResult
from symattn.reports.pages import render
from symattn.reports.tex import render_tex

if TYPE_CHECKING:
    from symattn.prover.scripts.verifying import ScriptResult, StepResult

Row = tuple[str, ...]  # words and formulas in turn, starting with words; any may be empty
LEGEND = (
    ("proved", "holds for all values and all sizes, by steps that the kernel checked"),
    ("refuted", "false at the exact point shown, which the kernel confirmed"),
    ("checked", "some step is only an instance, or is cited"),
    ("instance", "an exact run at the stated sizes"),
    ("cited", "not checked"),
    ("vacuous", "the assumptions contradict one another"),
    ("unknown", "neither proved nor refuted"),
    ("not read", "the display could not be read, so nothing is said of it"),
    ("failed", "a step does not have the evidence that its script says it has"),
)
_VARIANT = "a false variant"


@dataclass(frozen=True)
class Item:
    evidence: str
    heading: str
    rows: list[Row]


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    verdict: str
    columns: dict[str, str]
    rows: list[Row]
    items: list[Item]


def _evidence(result: CheckResult) -> list[Row]:
    point, rows = result.typeset.point, list[Row]([(result.reason,)])
    if point and result.verdict == "refuted":
        is_elided = "dots" in point  # then the text says how often each entry repeats
        rows.insert(0, (result.lines()[0],) if is_elided else ("at ", point))
    elif point and any(word == "assume" for word, _ in result.typeset.claim):
        rows.append(("the assumptions hold at ", point))
    return rows + [(caution,) for caution in result.cautions()]


def sections_of_checks(results: Sequence[CheckResult]) -> list[Section]:
    return [
        Section(
            result.name,
            "",
            result.verdict,
            {"trusts": ", ".join(result.trusts), "seconds": f"{result.seconds:.2f}"},
            [
                *((f"{key}: {note}",) for key, note in result.notes.items()),
                *((f"{word} ", formula) for word, formula in result.typeset.claim),
                *_evidence(result),
            ],
            [Item("", "", [line]) for line in result.typeset.outline],
        )
        for result in results
    ]


def _item(step: StepResult, origin: str) -> Item:
    assumed = r",\quad ".join(formula for word, formula in step.formulas if word == "assume")
    rows: list[Row] = [("if ", assumed)] if assumed else []
    rows += [("then " if assumed else "", shown) for word, shown in step.formulas if word == "show"]
    rows = rows or [(step.statement,)]
    if step.evidence == "refuted" and step.check is not None:
        rows += _evidence(step.check)
    elif step.evidence == "failed":
        rows += [(line,) for line in step.details]
    elif step.check is not None:
        rows += step.check.typeset.outline
    heading = f"({_VARIANT}) {step.because}" if step.origin == "variant" else step.because
    notes = [] if step.origin in (origin, "variant") else [step.origin]
    if step.uses:
        notes.append(f"uses {', '.join(map(str, step.uses))}")
    if step.check is not None and "z3" in step.check.trusts:
        notes.append("trusts z3")
    return Item(step.evidence, f"{heading} ({'; '.join(notes)})" if notes else heading, rows)


def sections_of_scripts(results: Sequence[ScriptResult]) -> list[Section]:
    return [
        Section(
            result.id,
            result.title,
            result.verdict,
            {"origin": result.origin, "trusts": ", ".join(result.trusts), "steps": result.tally},
            [
                (f"{word} ", formula) if formula else (f"{word} {plain}",)
                for word, plain, formula in result.definitions
            ],
            [_item(step, result.origin) for step in result.steps],
        )
        for result in results
    ]


def write_reports(title: str, sections: list[Section], page: Path | None, tex: Path | None) -> None:
    used = {s.verdict for s in sections} | {item.evidence for s in sections for item in s.items}
    values = {
        "title": title,
        "sections": sections,
        "columns": list(sections[0].columns) if sections else [],
        "legend": [entry for entry in LEGEND if entry[0] in used],
    }
    if page is not None:
        write_text(page, render("verdicts.html.jinja", mathml=_mathml, **values))
    if tex is not None:
        write_text(tex, render_tex("verdicts.tex.jinja", **values))


def _mathml(formula: str) -> str:
    """Browsers draw MathML by themselves, so the page needs no script and no font."""
    from latex2mathml.converter import convert
    from markupsafe import Markup

    return Markup(convert(formula).replace("<math ", '<math displaystyle="true" ', 1))
