"""What `check` and `replay` return."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from symattn.certificates.documents import write_certificate
from symattn.kernel.claims import Claim
from symattn.kernel.verdicts import Verdict
from symattn.prover.budget import Remark
from symattn.prover.explaining import mistaken_names, why_it_fails
from symattn.prover.outcomes import Outcome, Unknown
from symattn.prover.outlines import Line, lines_of, method_summary, rules_of
from symattn.prover.showing import point_text, written_point
from symattn.syntax.latex import claim_latex, point_latex
from symattn.syntax.printing import claim_lines

_KEYS = ("name", "verdict", "statement", "counterexample", "example", "reason", "trusts")


@dataclass(frozen=True)
class Typeset:
    """Its formulas are LaTeX made only from terms, so they hold none of the user's free text."""

    claim: tuple[tuple[str, str], ...]  # each formula after a word such as "assume"
    point: str = ""
    outline: tuple[Line, ...] = ()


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
    certificate: dict[str, Any] | None = None
    outline: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)
    sizes: dict[str, int] | None = None  # of an unknown claim: proved_up_to and searched_up_to
    trace: tuple[str, ...] = ()
    notes: dict[str, Any] = field(default_factory=dict)  # from a file, such as its `source`

    def __bool__(self) -> bool:
        raise TypeError('a result has four possible verdicts: test result.verdict == "proved"')

    def lines(self) -> list[str]:
        """The evidence, for a person."""
        found = [f"at {point_text(self.counterexample)}"] if self.counterexample else []
        found += [self.reason, *(f"  {line}" for line in self.outline)]
        if self.example and any(line.startswith("assume ") for line in self.statement):
            found.append(f"the assumptions hold at {point_text(self.example)}")
        return found + self.cautions()

    def cautions(self) -> list[str]:
        """The warnings, after what is known of an unknown claim at fixed sizes."""
        known = []
        if self.sizes and (proved := self.sizes["proved_up_to"]):
            known.append(f"proved at sizes up to {proved}")
        if self.sizes and (searched := self.sizes["searched_up_to"]):
            known.append(f"no counterexample found at sizes up to {searched}")
        lines = ["; ".join(known)] if known else []
        return lines + [f"warning: {warning}" for warning in self.warnings]

    def __repr__(self) -> str:
        return "\n  ".join([self.verdict, *self.statement, *self.lines()])

    def _repr_latex_(self) -> str:
        rows = [rf"&\text{{{word}}}\quad {formula}" for word, formula in self.typeset.claim]
        at = rf"\text{{ at }} {self.typeset.point}" if self.counterexample else ""
        rows.append(rf"&\textbf{{{self.verdict}}}{at}")
        for line in (*self.typeset.outline, *((caution,) for caution in self.cautions())):
            pieces = (piece if n % 2 else _as_text(piece) for n, piece in enumerate(line))
            rows.append(rf"&\quad {' '.join(pieces)}")
        return r"$$\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}$$"

    def as_json(self) -> dict[str, Any]:
        found = {key: getattr(self, key) for key in (*_KEYS, "outline", "warnings")}
        if self.verdict == "unknown":
            found["sizes"] = self.sizes
        if self.trace:
            found["trace"] = self.trace
        return found | self.notes | {"seconds": round(self.seconds, 4)}


def _as_text(words: str) -> str:
    """MathJax and KaTeX escape text differently, so what is special to them is left out."""
    plain = "".join(" " if char in "\\{}$%&#^_~" else char for char in words)
    return rf"\text{{{plain}}}" if plain else ""


def unknown_result(name: str, claim: Claim, reason: str, seconds: float) -> CheckResult:
    statement = tuple(claim_lines(claim))
    return CheckResult(name, "unknown", statement, reason, seconds, Typeset(claim_latex(claim)))


def result_of(
    name: str, verdict: Verdict, seconds: float, outline: Iterable[Remark] = ()
) -> CheckResult:
    refuted, point = verdict.kind == "refuted", written_point(verdict.point)
    plain, typeset = lines_of(outline, verdict.claim)
    return CheckResult(
        name,
        verdict.kind,
        tuple(claim_lines(verdict.claim)),
        why_it_fails(verdict) if refuted else method_summary(verdict.kind, rules_of(verdict)),
        seconds,
        Typeset(claim_latex(verdict.claim), point_latex(verdict.point), typeset),
        counterexample=point if refuted else None,
        example=point if verdict.kind == "proved" else None,
        trusts=verdict.trusts,
        certificate=write_certificate(verdict, name),
        outline=plain,
        warnings=mistaken_names(verdict),
    )


def result_of_outcome(name: str, claim: Claim, outcome: Outcome, seconds: float) -> CheckResult:
    verdict = outcome.verdict
    if isinstance(verdict, Unknown):
        result = unknown_result(name, claim, verdict.reason, seconds)
        if verdict.sizes is not None:
            proved, searched = verdict.sizes
            result = replace(result, sizes={"proved_up_to": proved, "searched_up_to": searched})
    else:
        result = result_of(name, verdict, seconds, outcome.outline)
    return replace(result, trace=lines_of(outcome.trace, claim)[0])
