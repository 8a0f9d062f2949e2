"""What `check` and `replay` return."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from symattn.certificates.documents import Document, write_certificate
from symattn.syntax.latex import claim_latex, fact_latex, point_latex
from symattn.syntax.printing import claim_lines
from symattn.kernel.claims import Claim
from symattn.kernel.verdicts import Verdict
from symattn.prover.explaining import (
    method_summary,
    outline,
    point_text,
    why_it_fails,
    written_point,
)


@dataclass(frozen=True)
class Typeset:
    """LaTeX, made only from terms, so that it holds none of the user's free text."""

    claim: tuple[tuple[str, str], ...]  # each formula after a word such as "assume"
    point: str = ""
    outline: tuple[tuple[str, str, str], ...] = ()  # a fact, its cases, and its reason in words


@dataclass(frozen=True, repr=False)
class CheckResult:
    name: str
    verdict: str  # proved, refuted, vacuous or unknown
    statement: tuple[str, ...]
    reason: str
    seconds: float
    typeset: Typeset
    counterexample: dict[str, Any] | None = None
    example: dict[str, Any] | None = None
    trusts: list[str] = field(default_factory=list)
    certificate: Document | None = None

    def __bool__(self) -> bool:
        raise TypeError('a result has four possible verdicts: test result.verdict == "proved"')

    def lines(self) -> list[str]:
        """The evidence, for a person."""
        found = [f"at {point_text(self.counterexample)}"] if self.counterexample else []
        found.append(self.reason)
        if self.example:
            found.append(f"the assumptions hold at {point_text(self.example)}")
        return found[: len(found) - (bool(self.example) and not self._has_assumptions)]

    @property
    def _has_assumptions(self) -> bool:
        return any(line.startswith("assume ") for line in self.statement)

    def __repr__(self) -> str:
        return "\n  ".join([self.verdict, *self.statement, *self.lines()])

    def _repr_latex_(self) -> str:
        rows = [rf"&\text{{{word}}}\quad {formula}" for word, formula in self.typeset.claim]
        at = rf"\text{{ at }} {self.typeset.point}" if self.counterexample else ""
        rows.append(rf"&\textbf{{{self.verdict}}}{at}")
        return r"$$\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}$$"

    def as_json(self) -> dict[str, Any]:
        keys = ("name", "verdict", "statement", "counterexample", "example", "reason", "trusts")
        return {key: getattr(self, key) for key in keys} | {"seconds": round(self.seconds, 4)}


def unknown_result(name: str, claim: Claim, reason: str, seconds: float) -> CheckResult:
    statement = tuple(claim_lines(claim))
    return CheckResult(name, "unknown", statement, reason, seconds, Typeset(claim_latex(claim)))


def result_of(name: str, verdict: Verdict, seconds: float) -> CheckResult:
    refuted, point = verdict.kind == "refuted", written_point(verdict.point)
    reason = why_it_fails(verdict) if refuted else method_summary(verdict)
    if verdict.kind == "vacuous":
        reason = f"the assumptions contradict one another, {reason}"
    steps = tuple(
        (fact_latex(fact), r",\ ".join(map(fact_latex, cases)), why)
        for fact, cases, why in outline(verdict)
    )
    return CheckResult(
        name,
        verdict.kind,
        tuple(claim_lines(verdict.claim)),
        reason,
        seconds,
        Typeset(claim_latex(verdict.claim), point_latex(verdict.point), steps),
        counterexample=point if refuted else None,
        example=point if verdict.kind == "proved" else None,
        trusts=verdict.trusts,
        certificate=write_certificate(verdict, name),
    )
