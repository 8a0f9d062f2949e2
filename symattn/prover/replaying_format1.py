"""The result of a format 1 certificate. The frozen checker gives its verdict and its statement."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symattn.certificates.documents import Document
from symattn.certificates.format1 import printing, smt, terms
from symattn.certificates.format1.reading import read_certificate
from symattn.errors import SymattnError
from symattn.kernel.claims import Claim, meaning
from symattn.kernel.points import Point, Value
from symattn.kernel.terms import Term, num
from symattn.kernel.verdicts import Verdict
from symattn.prover.explaining import mistaken_names, why_it_fails
from symattn.prover.outlines import method_summary
from symattn.prover.results import CheckResult, Typeset
from symattn.syntax.latex import claim_latex, point_latex
from symattn.syntax.scopes import Scope, declare
from symattn.syntax.statements import make_claim


def replayed(document: Document, z3_seconds: float) -> CheckResult | str:
    began = time.monotonic()
    smt.time_limit.set(z3_seconds)
    try:
        verdict = read_certificate(document)
    except terms.RuleError as error:
        return str(error)
    point = {x.data: _written(verdict.point[x]) for x in sorted(verdict.point, key=printing.text)}
    rules, refuted = [step["rule"] for step in document["steps"]], verdict.kind == "refuted"
    result = CheckResult(
        str(document.get("name")),
        verdict.kind,
        tuple(printing.claim_lines(verdict.claim)),
        "it does not hold there" if refuted else method_summary(verdict.kind, rules),
        time.monotonic() - began,
        Typeset(()),
        counterexample=point if refuted else None,
        example=point if verdict.kind == "proved" else None,
        trusts=verdict.trusts,
        certificate=document,
    )
    with suppress(SymattnError):  # the verdict stands without its typesetting and its explanation
        return _explained(result, point)
    return result


def _written(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_written, value))
    return str(value.data) if value.op == "num" else printing.text(value)


def _explained(result: CheckResult, written: dict[str, Any]) -> CheckResult:
    lines: dict[str, Any] = dict(line.split(" ", 1) for line in result.statement)
    claim = make_claim(lines.pop("show"), lines.pop("assume", ()), declare(**lines))
    point = _point(claim, written)
    result = replace(result, typeset=Typeset(claim_latex(claim), point_latex(point)))
    if result.verdict != "refuted":
        return result
    verdict = Verdict("refuted", claim, (), point)
    return replace(result, reason=why_it_fails(verdict), warnings=mistaken_names(verdict))


def _point(claim: Claim, written: dict[str, Any]) -> Point:
    point: dict[Term, Value] = {}

    def value(entry: Any, sizes: tuple[Term, ...]) -> Value:
        if isinstance(entry, str):
            return meaning(make_claim(f"{entry} == 0", (), Scope()).show[0].args[0])
        point[sizes[0]] = num(len(entry))
        return tuple(value(part, sizes[1:]) for part in entry)

    values = {x: value(written[x.name], x.shape) for x in claim.variables if x.name in written}
    return point | values
