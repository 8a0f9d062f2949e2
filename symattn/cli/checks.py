"""The three kinds of finding that `symattn check` reports: verdicts, necessity and brackets."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from symattn.syntax.tokens import standard_name
from symattn.cli.output import Exit, say
from symattn.cli.verdicts import show_result, status_of
from symattn.files.documents import blaming
from symattn.kernel.claims import Claim
from symattn.prover.checking import check_all
from symattn.prover.results import CheckResult
from symattn.prover.variations import Bracket, necessity, require_constant, sharpen

Claims = list[tuple[str, Claim]]
Progress = Callable[[int, int | None], None]
_NEEDED = {"refuted": True, "proved": False}


@dataclass
class Finding:
    as_json: dict[str, Any]
    statuses: list[Exit]
    shown: list[tuple[str, CheckResult]]  # each result under its label; "" is the claim's own
    summary: str = ""

    @property
    def results(self) -> list[CheckResult]:
        return [result for _, result in self.shown]

    def show(self, named: bool) -> None:
        name = self.as_json["name"] if named else ""
        for label, result in self.shown:
            show_result(
                result, ", ".join(filter(None, (name, label))), statement=not (label or named)
            )
        if self.summary:
            say(self.summary)


def checked(
    claims: Claims, timeout: float, with_necessity: bool, progress: Progress
) -> list[Finding]:
    findings = []
    for (name, claim), result in zip(claims, check_all(claims, timeout, progress), strict=True):
        finding = Finding(result.as_json(), [status_of(result.verdict)], [("", result)])
        if with_necessity:
            # Dropping an assumption from a false claim leaves it false, and shows nothing.
            dropped = [] if result.verdict == "refuted" else necessity(name, claim, timeout)
            _add_necessity(finding, dropped, result.verdict == "proved")
        findings.append(finding)
    return findings


def _add_necessity(finding: Finding, dropped: list[tuple[str, CheckResult]], proved: bool) -> None:
    finding.as_json["necessity"] = [
        {"assumption": assumption, "needed": _NEEDED.get(result.verdict), **result.as_json()}
        for assumption, result in dropped
    ]
    finding.shown += [(f"without {assumption}", result) for assumption, result in dropped]
    finding.statuses += [Exit.UNDECIDED for _, result in dropped if result.verdict == "unknown"]
    words = {True: "needed", False: "not needed, given the others", None: "undecided"}
    groups = {
        word: [assumption for assumption, r in dropped if _NEEDED.get(r.verdict) is needed]
        for needed, word in words.items()
    }
    if proved:
        finding.summary = "\n".join(f"{w}: {', '.join(g)}" for w, g in groups.items() if g)


def sharpened(
    claims: Claims, constant: str, width: fmpq, timeout: float, progress: Progress
) -> list[Finding]:
    constant, findings = standard_name(constant.strip()), list[Finding]()
    for name, claim in claims:
        with blaming(name) if len(claims) > 1 else nullcontext():
            require_constant(claim, constant)
    for name, claim in claims:
        progress(len(findings), len(claims))
        findings.append(
            _of_bracket(name, constant, sharpen(name, claim, constant, width, timeout), width)
        )
    return findings


def _of_bracket(name: str, constant: str, bracket: Bracket, width: fmpq) -> Finding:
    ends = [end for end in (bracket.proved, bracket.refuted) if end]
    if bracket.width is None:
        found = (
            "no proof"
            if bracket.refuted
            else "no counterexample"
            if bracket.proved
            else "no verdict"
        )
        summary = f"no bracket: the values of {constant} that were tried gave {found}"
    else:
        low, high = sorted(value for value, _ in ends)
        summary = f"the claim changes between {constant} = {_value(low)} and {_value(high)}"
        summary += "; nearer values stayed unknown" * (bracket.width > width)
    own = bracket.proved[1].as_json() if bracket.proved and bracket.refuted else {}
    blank: dict[str, Any] = {
        "verdict": "unknown",
        "counterexample": None,
        "trusts": [],
        "seconds": 0.0,
    }
    details = {
        "constant": constant,
        "bracket": [str(v) for v in sorted(v for v, _ in ends)] if own else None,
        **dict.fromkeys(("proved", "refuted")),
        **{result.verdict: {"value": str(value), **result.as_json()} for value, result in ends},
    }
    narrow = bracket.width is not None and bracket.width <= width
    return Finding(
        {"name": name} | blank | own | {"name": name, "reason": summary, "sharpen": details},
        [Exit.HOLDS if narrow else Exit.UNDECIDED],
        [(f"{constant} = {_value(value)}", result) for value, result in ends],
        summary,
    )


def _value(value: fmpq) -> str:
    return str(value) if value.q == 1 else f"{value} (about {arb(value).str(7, radius=False)})"
