"""`symattn.verify`: running proof scripts, on all cores, and labelling their evidence."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.kernel.claims import formula, meaning
from symattn.kernel.errors import Unable
from symattn.kernel.normal import equal, normal
from symattn.kernel.operators import ZERO
from symattn.kernel.verdicts import Verdict
from symattn.processes import Lost, run_all
from symattn.prover.limits import time_limit
from symattn.prover.outcomes import Unknown
from symattn.prover.results import CheckResult, result_of
from symattn.prover.scripts.catalogue import (
    blaming_script,
    bundled,
    bundled_ids,
    require_bundled,
    scripts_in,
)
from symattn.prover.scripts.proof import Script
from symattn.prover.scripts.steps import Line
from symattn.syntax.folding import folded
from symattn.syntax.printing import brief

_STEPS_PER_FILE = 30  # a file's hard time limit is that of so many steps
_LONGEST_REDUCED = 2000


@dataclass(frozen=True)
class StepResult:
    statement: str
    evidence: str  # proved, refuted, instance, cited or failed
    origin: str
    because: str = ""
    details: tuple[str, ...] = ()
    uses: tuple[int, ...] = ()  # the numbers of earlier steps, from 1
    formulas: tuple[tuple[str, str], ...] = ()
    check: CheckResult | None = None

    def as_json(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("statement", "evidence", "origin", "because")}
        checked = {
            k: getattr(self.check, k)
            for k in ("trusts", "counterexample")
            if self.check is not None
        }
        return own | {"details": self.details, "uses": self.uses} | checked


@dataclass(frozen=True)
class ScriptResult:
    id: str
    title: str
    origin: str
    steps: tuple[StepResult, ...]
    definitions: tuple[tuple[str, str, str], ...] = field(default=(), repr=False)
    seconds: float = 0.0

    @property
    def verdict(self) -> str:
        evidence = {step.evidence for step in self.steps}
        if "failed" in evidence or not evidence & {"proved", "instance"}:
            return "failed"
        return "checked" if evidence & {"instance", "cited"} else "proved"

    @property
    def trusts(self) -> list[str]:
        checks = [step.check for step in self.steps if step.check is not None]
        return sorted({name for check in checks for name in check.trusts})

    @property
    def tally(self) -> str:
        kinds = ("proved", "refuted", "instance", "cited", "failed")
        counts = ((sum(step.evidence == kind for step in self.steps), kind) for kind in kinds)
        return ", ".join(f"{count} {kind}" for count, kind in counts if count)

    def as_json(self) -> dict[str, Any]:
        head = {key: getattr(self, key) for key in ("id", "title", "origin", "verdict", "trusts")}
        definitions = [f"{word} {plain}" for word, plain, _ in self.definitions]
        steps = [step.as_json() for step in self.steps]
        return head | {
            "definitions": definitions,
            "steps": steps,
            "seconds": round(self.seconds, 3),
        }

    def _repr_latex_(self) -> str:
        rows = [
            rf"\text{{{word}}}\quad &{typeset}" for word, _, typeset in self.definitions if typeset
        ]
        for step in self.steps:
            words = {"assume": r"\text{ if }", "show": ""}
            ordered = sorted(step.formulas, key=lambda pair: pair[0] != "show")
            shown = r",\ ".join(f"{words[word]} {typeset}" for word, typeset in ordered)
            rows.append(rf"\text{{{step.evidence}}}\quad &{shown}")
        rows.append(rf"\textbf{{{self.verdict}}}\quad &")
        return r"$$\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}$$"


def verify(
    *sources: str | Path,
    timeout: float = 60,
    progress: Callable[[int, int | None], None] = lambda done, total: None,
) -> list[ScriptResult]:
    """Run scripts, each a bundled id or a Python file; all the bundled ones by default.

    `timeout` is the number of seconds for each step.
    """
    names, seconds = list(map(str, sources)) or list(bundled_ids()), time_limit(timeout)
    for name in names:
        if not _is_file(name):
            require_bundled(name)
        elif not Path(name).is_file():
            raise InputError(f"{name}: there is no such file")
    found: dict[int, list[ScriptResult]] = {}
    jobs = [(name, seconds) for name in names]
    for n, answer in run_all(_job, jobs, seconds=max(60, _STEPS_PER_FILE * seconds)):
        if isinstance(answer, InputError):
            raise answer
        if isinstance(answer, Lost):
            broken = StepResult(
                "the script runs to its end", "failed", "user", details=(answer.cause,)
            )
            answer = [ScriptResult(names[n], "", "user", (broken,))]
        found[n] = answer
        progress(len(found), len(names))
    return [result for n in range(len(names)) for result in found[n]]


def _is_file(name: str) -> bool:
    return name.lower().endswith(".py")


def _job(name: str, seconds: float) -> list[ScriptResult] | InputError:
    try:
        scripts = scripts_in(name) if _is_file(name) else [bundled(name)]
        return [run_script(script, seconds, name) for script in scripts]
    except InputError as error:
        return error


def run_script(script: Script, seconds: float, path: str) -> ScriptResult:
    began = time.monotonic()
    with blaming_script(path):
        proof = script.written()
    numbers = {id(line): n for n, line in enumerate(proof._lines, 1)}
    steps: list[StepResult] = []
    for line in proof._lines:
        evidence, details, check = _checked(line, f"{script.id}-{len(steps) + 1}", seconds)
        uses = tuple(sorted({numbers[id(s.line)] for s in line.using if id(s.line) in numbers}))
        if evidence == "proved":
            details += tuple(
                f"step {numbers[id(spare)]} was not needed, so its assumptions were not checked"
                for spare in line.spare_lines()
                if id(spare) in numbers
            )
        parts = (line.origin, line.because, details, uses, line.formulas, check)
        steps.append(StepResult(line.statement, evidence, *parts))
    if not any(line.wanted in ("proved", "instance") for line in proof._lines):
        steps.append(StepResult("the script proves or runs something", "failed", script.origin))
    spent, definitions = time.monotonic() - began, tuple(proof._definitions)
    return ScriptResult(script.id, script.title, script.origin, tuple(steps), definitions, spent)


def _checked(
    line: Line, name: str, seconds: float
) -> tuple[str, tuple[str, ...], CheckResult | None]:
    """The line's evidence, the details to print, and the kernel's result if there is one."""
    began = time.monotonic()
    if line.wanted == "cited":
        return "cited", (), None
    try:
        if line.run is not None:
            passed = line.run() is True
            return (
                ("instance", (), None)
                if passed
                else ("failed", ("the run did not return True",), None)
            )
        settled = line.settled(seconds)
    except Exception as error:  # one step's crash must not lose the others
        return "failed", (f"{type(error).__name__}: {error}",), None
    if isinstance(outcome := settled.verdict, Unknown):
        return "failed", (f"unknown: {outcome.reason}",), None
    result = result_of(name, outcome, time.monotonic() - began, settled.outline)
    if outcome.kind != line.wanted:
        return "failed", (f"it is {outcome.kind}", *result.lines()), result
    details = (
        result.lines() if outcome.kind == "refuted" else [*_common_form(outcome), result.reason]
    )
    return outcome.kind, tuple(details), result


def _common_form(verdict: Verdict) -> list[str]:
    """For an identity that holds by unfolding definitions, what both sides unfold to."""
    (relation, *more) = verdict.claim.show
    if more or relation.op != "compare" or any(side.shape for side in relation.args):
        return []
    with suppress(Unable):
        left, right = map(meaning, relation.args)
        if formula(relation).signs != ZERO or left.size + right.size > _LONGEST_REDUCED:
            return []
        if equal(left, right) and normal(left).term.size < 120:
            return [f"both sides reduce to {brief(folded(normal(left).term, relation.args))}"]
    return []
