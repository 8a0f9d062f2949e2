"""What `symattn check` adds for a paper: places, the links of a chain, and unread displays."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

from symattn.cli.checks import Finding, Progress
from symattn.cli.output import Exit, finish, say, say_json, warn
from symattn.cli.verdicts import one_line, status_of
from symattn.errors import counted
from symattn.kernel.terms import INDEX
from symattn.prover.checking import check_all
from symattn.prover.results import CheckResult, Typeset
from symattn.syntax.claim_files import Entry
from symattn.syntax.tex.annotations import Annotated
from symattn.syntax.tex.papers import Display, Paper
from symattn.syntax.tex.papers import read_paper as read_paper

if TYPE_CHECKING:
    from symattn.reports.verdicts import Section


def entries_of(paper: Paper) -> list[Entry]:
    return [Entry(d.name, d.read.claim, d.notes) for d in paper.displays if d.read]


def follow_links(paper: Paper, findings: list[Finding], timeout: float, progress: Progress) -> None:
    """Where a chain is not proved as a whole, check each of its links."""
    read = [display.read for display in paper.displays if display.read]
    pairs = list(zip(read, findings, strict=True))
    chains = [(one, finding) for one, finding in pairs if _needs_links(one, finding)]
    links = [
        (finding.as_json["name"], one.link(n))
        for one, finding in chains
        for n in range(len(one.reading.links))
    ]
    results = iter(check_all(links, timeout, progress) if links else [])
    for one, finding in chains:
        _name_links(finding, one, [next(results) for _ in one.reading.links])
    for one, finding in pairs:
        if finding.as_json["verdict"] == "refuted":
            _warn_of_counting(finding, one)


def placed(paper: Paper, findings: list[Finding]) -> list[Finding]:
    """One finding for each annotated display, from those for the displays that were read."""
    read = iter(findings)
    findings = [next(read) if display.read else _unread(display) for display in paper.displays]
    for display, finding in zip(paper.displays, findings, strict=True):
        finding.as_json |= {"file": display.file, "line": display.line, "read": bool(display.read)}
    return findings


def _needs_links(read: Annotated, finding: Finding) -> bool:
    is_open = finding.as_json["verdict"] in ("refuted", "unknown")
    return is_open and len(read.reading.links) > 1 and "sharpen" not in finding.as_json


def _name_links(finding: Finding, read: Annotated, results: list[CheckResult]) -> None:
    links, (_, whole) = read.reading.links, finding.shown[0]
    names = [f"link {n} of {len(links)} ({link.at.place})" for n, link in enumerate(links, 1)]
    shown = [result.statement[-1].removeprefix("show ") for result in results]
    failing = next((n for n, result in enumerate(results) if result.verdict == "refuted"), None)
    if failing is not None:
        # A counterexample to one link is one to the chain, and tells more.
        seconds, result = whole.seconds + sum(r.seconds for r in results), results[failing]
        whole = replace(
            result,
            reason=f"{names[failing]} fails: {result.reason}",
            statement=whole.statement,
            typeset=replace(result.typeset, claim=whole.typeset.claim),
            notes=whole.notes,
            seconds=seconds,
        )
        finding.as_json.pop("sizes", None)
        finding.statuses = [status_of(whole.verdict)]
    _replace_result(finding, whole)
    finding.as_json["links"] = [
        {"link": n + 1, "file": link.at.source.file, "line": link.at.line, "show": shown[n]}
        | {"verdict": results[n].verdict, "counterexample": results[n].counterexample}
        for n, link in enumerate(links)
    ]
    lines = [f"  {names[n]}: {r.verdict}: {shown[n]}" for n, r in enumerate(results)]
    finding.summary = "\n".join(filter(None, (*map(one_line, lines), finding.summary)))


def _replace_result(finding: Finding, result: CheckResult) -> None:
    finding.shown[0] = (finding.shown[0][0], result)
    finding.as_json |= result.as_json()


def _warn_of_counting(finding: Finding, read: Annotated) -> None:
    label, result = finding.shown[0]
    point = result.counterexample or {}
    indices = [x.name for x in read.claim.variables if x.op == INDEX and x.name in point]
    if indices and not label:
        values = ", ".join(f"{name} = {int(point[name]) + 1}" for name in indices)
        warning = f"indices count from 0 here; in the paper's own counting, {values}"
        _replace_result(finding, replace(result, warnings=[*result.warnings, warning]))


def _unread(display: Display) -> Finding:
    result = CheckResult(
        display.name, "unknown", (), f"not read: {display.problem}", 0, Typeset(())
    )
    return Finding(result.as_json(), [Exit.BAD_INPUT], [("", result)])


def show(paper: Paper, findings: list[Finding]) -> None:
    for display, finding in zip(paper.displays, findings, strict=True):
        name = (
            display.place if display.name == display.place else f"{display.place}: {display.name}"
        )
        if display.read:
            replace(finding, as_json={"name": name}).show(named=True, always_stated=True)
        else:
            say(one_line(f"{name}: not read"))
            say(one_line(f"  {display.problem}"))


def sections(paper: Paper, findings: list[Finding]) -> list[Section]:
    """A referee's summary: each display under the paper's own label, with its place."""
    from symattn.reports.verdicts import sections_of_checks

    found = []
    for display, finding in zip(paper.displays, findings, strict=True):
        for section in sections_of_checks(finding.results):
            links = [(line.strip(),) for line in finding.summary.splitlines()]
            found.append(
                replace(
                    section,
                    verdict=section.verdict if display.read else "not read",
                    columns=section.columns | {"place": display.place},
                    rows=section.rows + links,
                )
            )
    return found


def list_displays(paper: Paper, as_json: bool, wants_files: bool) -> NoReturn:
    """For a paper with no annotation. Nothing was checked, so the status is not that of success."""
    if as_json:
        say_json(_listing(paper))
    else:
        _show_listing(paper)
    if wants_files:
        warn("no file was written, as nothing was checked")
    finish([Exit.UNDECIDED])


def _listing(paper: Paper) -> dict[str, object]:
    displays = [
        {"name": d.name, "file": d.file, "line": d.line, "annotation": _annotation(d)}
        | {"reason": d.problem or None}
        for d in paper.displays
    ]
    return {"results": [], "displays": displays}


def _annotation(display: Display) -> str | None:
    return None if display.suggestion is None else f"% symattn: {display.suggestion}".strip()


def _show_listing(paper: Paper) -> None:
    for display in paper.displays:
        say(
            one_line(display.place + (f": {display.name}" if display.name != display.place else ""))
        )
        cause = display.problem.removeprefix(f"{display.place}: ")
        say(one_line(f"  {_annotation(display) or f'not read: {cause}'}"))
    readable = sum(display.suggestion is not None for display in paper.displays)
    displays = counted(len(paper.displays), "display")
    say(f"nothing is annotated: of {displays}, {readable} can be read")
    if readable:
        say("put an annotation just before its display, and add what it assumes: `; assume x > 0`")
