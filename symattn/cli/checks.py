"""The three kinds of finding that `symattn check` reports: verdicts, necessity and brackets."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from flint import arb, fmpq

from symattn.cli.output import Exit, say
from symattn.cli.verdicts import one_line, show_result, status_of
from symattn.files.documents import blaming
from symattn.prover.checking import check_all
from symattn.prover.outcomes import Options
from symattn.prover.results import CheckResult
from symattn.prover.variations import Bracket, Dropped, necessity, require_constant, sharpen
from symattn.syntax.claim_files import Entry
from symattn.syntax.tokens import standard_name

Progress = Callable[[int, int | None], None]
_NEEDED = {"refuted": True, "proved": False}
_KEPT_NOTES = ("source", "note")


@dataclass
class Finding:
    as_json: dict[str, Any]
    statuses: list[Exit]
    shown: list[tuple[str, CheckResult]]  # each result under its label; "" is the claim's own
    summary: str = ""

    @property
    def results(self) -> list[CheckResult]:
        return [result for _, result in self.shown]

    @property
    def main_result(self) -> CheckResult | None:
        """The claim's own, or for a bracket the one at its proved end."""
        return next((r for r in self.results if r.verdict == self.as_json["verdict"]), None)

    @property
    def word(self) -> str:
        return str(self.as_json["verdict"]) if self.as_json.get("read", True) else "not read"

    def show(self, named: bool, always_stated: bool = False) -> None:
        name = self.as_json["name"] if named else ""
        for label, result in self.shown:
            is_stated = not label and (always_stated or not named)
            show_result(result, ", ".join(filter(None, (name, label))), statement=is_stated)
        if self.summary:
            say(self.summary)


def checked(
    entries: list[Entry], timeout: float, with_necessity: bool, trace: bool, progress: Progress
) -> list[Finding]:
    claims, findings = [(entry.name, entry.claim) for entry in entries], []
    results = check_all(claims, timeout, progress, Options(trace=trace))
    for entry, bare in zip(entries, results, strict=True):
        notes = {key: _plain(entry.notes[key]) for key in _KEPT_NOTES if key in entry.notes}
        result = replace(bare, notes=notes)
        finding = Finding(result.as_json(), [status_of(result.verdict)], [("", result)])
        if with_necessity:
            # Dropping an assumption from a false claim leaves it false, and shows nothing.
            is_false = result.verdict == "refuted"
            dropped = [] if is_false else necessity(entry.name, entry.claim, timeout)
            _add_necessity(finding, dropped, result.verdict == "proved")
        findings.append(finding)
    return findings


def _plain(note: object) -> str | int:
    """TOML also has dates and infinities, which JSON has not."""
    return note if isinstance(note, int) else str(note)


def _add_necessity(finding: Finding, dropped: list[Dropped], proved: bool) -> None:
    finding.as_json["necessity"] = [
        {
            "assumption": one.assumption,
            "needed": _NEEDED.get(one.result.verdict),
            "implied_by": one.implied_by,
            **one.result.as_json(),
        }
        for one in dropped
    ]
    finding.shown += [(f"without {one.assumption}", one.result) for one in dropped]
    finding.statuses += [Exit.UNDECIDED for one in dropped if one.result.verdict == "unknown"]
    words = {True: "needed", False: "not needed, one at a time", None: "undecided"}
    groups = {
        word: [one.assumption for one in dropped if _NEEDED.get(one.result.verdict) is needed]
        for needed, word in words.items()
    }
    lines = [f"{word}: {', '.join(group)}" for word, group in groups.items() if group]
    lines += [
        f"{one.assumption} still holds when it is dropped, by {one.implied_by}"
        for one in dropped
        if one.implied_by
    ]
    if proved:
        finding.summary = "\n".join(lines)


def compare_with_expected(findings: list[Finding], entries: list[Entry]) -> None:
    """Let each finding's status say only whether its verdict is the one that its file expects."""
    for finding, entry in zip(findings, entries, strict=True):
        expected = str(entry.notes["expect"]).strip().lower() if "expect" in entry.notes else None
        is_met = expected == finding.as_json["verdict"]
        finding.as_json |= {"expect": expected, "as_expected": is_met}
        finding.statuses = [Exit.HOLDS if is_met else Exit.FAILS]
        if not is_met:
            cause = "the claim has no `expect`" if expected is None else f"expected {expected}"
            line = one_line(f"  NOT AS EXPECTED: {cause}")
            finding.summary = "\n".join(filter(None, (finding.summary, line)))


def sharpened(
    entries: list[Entry], constant: str, width: fmpq, timeout: float, progress: Progress
) -> list[Finding]:
    constant, findings = standard_name(constant.strip()), list[Finding]()
    for entry in entries:
        with blaming(entry.name) if len(entries) > 1 else nullcontext():
            require_constant(entry.claim, constant)
    for entry in entries:
        progress(len(findings), len(entries))
        bracket = sharpen(entry.name, entry.claim, constant, width, timeout)
        findings.append(_of_bracket(entry.name, constant, bracket, width))
    return findings


def _of_bracket(name: str, constant: str, bracket: Bracket, width: fmpq) -> Finding:
    ends = [end for end in (bracket.proved, bracket.refuted) if end]
    if bracket.width is None:
        found = "no verdict"
        if bracket.refuted:
            found = "no proof"
        elif bracket.proved:
            found = "no counterexample"
        summary = f"no bracket: the values of {constant} that were tried gave {found}"
    else:
        low, high = sorted(value for value, _ in ends)
        summary = f"the claim changes between {constant} = {_value(low)} and {_value(high)}"
        if bracket.width > width:
            summary += "; nearer values stayed unknown"
    own = bracket.proved[1].as_json() if bracket.proved and bracket.refuted else {}
    blank: dict[str, Any] = {
        "verdict": "unknown",
        "counterexample": None,
        "trusts": [],
        "warnings": [],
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
