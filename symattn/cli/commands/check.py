"""`symattn check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symattn.cli.output import JsonFlag, finish, progress_bar, say, say_json
from symattn.cli.verdicts import CertificatesOption, LatexOption, ReportOption, save_certificates
from symattn.errors import InputError, suggestion

if TYPE_CHECKING:
    from symattn.kernel.claims import Claim

# A claim may start with a minus sign, which would otherwise be read as an option.
SETTINGS = {"ignore_unknown_options": True, "allow_extra_args": True}
NamesOption = Annotated[
    list[str] | None, typer.Option(metavar="NAMES", help='Names of this shape, as in "a b".')
]


def command(
    context: typer.Context,
    claim: Annotated[
        str,
        typer.Argument(metavar="CLAIM", help='A claim such as "exp(x) >= 1 + x", or FILE.toml.'),
    ],
    assume: Annotated[
        list[str] | None, typer.Option(metavar="A", help="An assumption. Repeat it for more.")
    ] = None,
    vectors: NamesOption = None,
    matrices: NamesOption = None,
    sequences: NamesOption = None,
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
    certificates: CertificatesOption = None,
    report: ReportOption = None,
    latex: LatexOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove or refute a claim, or each claim in a TOML file."""
    from symattn.cli.checks import checked, sharpened
    from symattn.numbers.rationals import positive_rational

    _refuse_strays(context, claim)
    if sharpen is not None and necessity:
        raise InputError("--necessity needs a fixed constant; run it apart from --sharpen")
    claims = _claims(claim, assume or [], [vectors or [], matrices or [], sequences or []])
    with progress_bar("claims") as progress:
        if sharpen is None:
            findings = checked(claims, timeout, necessity, progress)
        else:
            findings = sharpened(
                claims, sharpen, positive_rational(width, "--width"), timeout, progress
            )
    if as_json:
        say_json({"results": [finding.as_json for finding in findings]})
    else:
        for finding in findings:
            finding.show(named=_is_file(claim))
        if len(findings) > 1:
            verdicts = [finding.as_json["verdict"] for finding in findings]
            say(", ".join(f"{verdicts.count(v)} {v}" for v in dict.fromkeys(verdicts)))
    results = [result for finding in findings for result in finding.results]
    if certificates is not None:
        save_certificates(results, certificates)
    if report or latex:
        from symattn.reports.verdicts import sections_of_checks, write_reports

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
    comparing = set(claim) & set("<>=≤≥≠")
    return claim.lower().endswith(".toml") or (
        not comparing and len(claim) < 200 and Path(claim).exists()
    )


def _claims(claim: str, assume: list[str], shapes: list[list[str]]) -> list[tuple[str, "Claim"]]:
    from symattn.syntax.claim_files import read_claims
    from symattn.syntax.parser import declare
    from symattn.syntax.statements import make_claim

    if not _is_file(claim):
        return [("claim", make_claim(claim, assume, declare(*shapes)))]
    if assume or any(shapes):
        raise InputError(
            f"{claim}: a file's claims take their assumptions and shapes from the file"
        )
    return [(entry.name, entry.claim) for entry in read_claims(claim)]
