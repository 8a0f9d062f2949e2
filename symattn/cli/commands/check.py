"""`symattn check`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symattn.cli.output import JsonFlag, finish, progress_bar, say, say_json
from symattn.cli.rechecking import CoqOption, exported, prepare, show_exports
from symattn.cli.verdicts import (
    CertificatesOption,
    LatexOption,
    ReportOption,
    certificate_paths,
    refuse_clashes,
    save_certificates,
)
from symattn.errors import InputError, suggestion

if TYPE_CHECKING:
    from symattn.syntax.claim_files import Entry

# A claim may start with a minus sign, which would otherwise be read as an option.
SETTINGS = {"ignore_unknown_options": True, "allow_extra_args": True}
Texts = list[str] | None


def _names(example: str) -> Any:
    return typer.Option(metavar="NAMES", help=f'Declare these, as in "{example}".')


def command(
    context: typer.Context,
    claim: Annotated[
        str,
        typer.Argument(
            metavar="CLAIM", help='A claim such as "exp(x) >= 1 + x", FILE.toml or PAPER.tex.'
        ),
    ],
    assume: Annotated[
        list[str] | None, typer.Option(metavar="A", help="An assumption. Repeat it for more.")
    ] = None,
    vectors: Annotated[Texts, _names("x[n] y[n]")] = None,
    matrices: Annotated[Texts, _names("X[n, d] W[d, d]")] = None,
    sequences: Annotated[Texts, _names("X")] = None,
    indices: Annotated[Texts, _names("i < n")] = None,
    integers: Annotated[Texts, _names("j k")] = None,
    sizes: Annotated[Texts, _names("n m")] = None,
    let: Annotated[
        Texts, typer.Option(metavar="DEFINITION", help='An abbreviation: "p = softmax(x)".')
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For each claim.")] = 10,
    necessity: Annotated[
        bool, typer.Option("--necessity", help="Also check the claim without each assumption.")
    ] = False,
    sharpen: Annotated[
        str | None, typer.Option(metavar="NAME", help="Find the best value of this constant.")
    ] = None,
    width: Annotated[
        str, typer.Option(metavar="W", help="How narrow a bracket --sharpen aims for.")
    ] = "0.001",
    expect: Annotated[
        bool, typer.Option("--expect", help="Exit with 0 only if each claim meets its `expect`.")
    ] = False,
    trace: Annotated[bool, typer.Option("--trace", help="Show what the search tried.")] = False,
    certificates: CertificatesOption = None,
    coq: CoqOption = None,
    report: ReportOption = None,
    latex: LatexOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute a claim, each claim in a TOML file, or the annotated displays of a paper."""
    from symattn.prover.limits import SETTLING, shared_worker

    _refuse_strays(context, claim)
    if not _is_file(claim):
        shared_worker().start(SETTLING.module)  # it loads the search while we read the claim
    from symattn.cli.checks import checked, compare_with_expected, sharpened

    if sharpen is not None and necessity:
        raise InputError("--necessity needs a fixed constant; run it apart from --sharpen")
    if expect and (sharpen is not None or not _is_file(claim)):
        raise InputError("--expect compares the verdicts of a file's claims, without --sharpen")
    declared = {"vectors": vectors, "matrices": matrices, "sequences": sequences, "let": let}
    declared |= {"indices": indices, "integers": integers, "sizes": sizes}
    declared = {key: texts for key, texts in declared.items() if texts}
    if _is_file(claim) and (assume or declared):
        raise InputError(
            f"{claim}: a file's claims take their assumptions and shapes from the file"
        )
    inputs, paper = [claim] if _is_file(claim) else [], None
    if claim.lower().endswith(".tex"):
        from symattn.cli import papers

        paper = papers.read_paper(claim)
        if not paper.is_annotated:
            wants_files = bool(report or latex or certificates or coq)
            papers.list_displays(paper, as_json, wants_files=wants_files)
        entries, inputs = papers.entries_of(paper), list(map(str, paper.files))
    else:
        entries = _entries(claim, assume or [], declared)
    saved = certificate_paths((entry.name for entry in entries), certificates)
    refuse_clashes([report, latex, *saved], inputs)
    prepare(coq)
    with progress_bar("claims") as progress:
        if sharpen is None:
            findings = checked(entries, timeout, necessity, trace, progress)
        else:
            from symattn.numbers.rationals import positive_rational

            narrow = positive_rational(width, "--width")
            findings = sharpened(entries, sharpen, narrow, timeout, progress)
        if paper:
            papers.follow_links(paper, findings, timeout, progress)
    if expect:
        compare_with_expected(findings, entries)
    if paper:
        findings = papers.placed(paper, findings)
    if coq is not None:
        own = [(finding.as_json["name"], finding.main_result) for finding in findings]
        exports = exported(coq, own)
        for finding, export in zip(findings, exports, strict=True):
            finding.as_json |= export.as_json()
    if as_json:
        say_json({"results": [finding.as_json for finding in findings]})
    else:
        if paper:
            papers.show(paper, findings)
        else:
            for finding in findings:
                finding.show(named=_is_file(claim))
        if len(findings) > 1:
            verdicts = [finding.word for finding in findings]
            say(", ".join(f"{verdicts.count(v)} {v}" for v in dict.fromkeys(verdicts)))
        if expect:
            met = sum(finding.as_json.get("as_expected", False) for finding in findings)
            say(f"{met} of {len(findings)} as expected")
        if coq is not None:
            show_exports(coq, [name for name, _ in own], exports)
    results = [result for finding in findings for result in finding.results]
    if certificates is not None:
        save_certificates([(result.name, result) for result in results], certificates, inputs)
    if report or latex:
        from symattn.reports.verdicts import sections_of_checks, write_reports

        if paper:
            title = f"Checked displays of {Path(claim).name}"
            write_reports(title, papers.sections(paper, findings), report, latex)
        else:
            write_reports("Checked claims", sections_of_checks(results), report, latex)
    finish(status for finding in findings for status in finding.statuses)


def _refuse_strays(context: typer.Context, claim: str) -> None:
    options = [option for parameter in context.command.params for option in parameter.opts]
    for word in (claim, *context.args):
        if word.startswith("--") and not set(word) & set("<>= "):
            raise InputError(f"unknown option {word}; {suggestion(word, options[1:])}")
    if context.args:
        raise InputError(f"unexpected {context.args[0]!r}; give one claim, and put it in quotes")


def _is_file(claim: str) -> bool:
    compares = set(claim) & set("<>=≤≥≠")
    return claim.lower().endswith((".toml", ".tex")) or (not compares and os.path.exists(claim))


def _entries(claim: str, assume: list[str], declared: dict[str, Any]) -> list["Entry"]:
    from symattn.syntax.claim_files import Entry, read_claims
    from symattn.syntax.scopes import declare
    from symattn.syntax.statements import make_claim

    if not _is_file(claim):
        return [Entry("claim", make_claim(claim, assume, declare(**declared)), {})]
    return read_claims(claim)
