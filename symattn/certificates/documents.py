"""Certificates: a verdict's claim and evidence as JSON.

Reading one builds nothing by itself. Each step goes through the kernel's `derive`, and the result
through its `Verdict`, so a fault in this file can reject a certificate but cannot accept one.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from symattn.certificates.tables import Document as Document
from symattn.certificates.tables import (
    TermTable,
    earlier,
    listed,
    read_steps,
    read_terms,
    rejecting_malformed,
    write_theorems,
)
from symattn.kernel.balls import PRECISIONS, sign_by_balls
from symattn.kernel.claims import MAX_CLAIM_SIZE, Claim, formula
from symattn.kernel.errors import RuleError, Unable, require
from symattn.kernel.evidence import constant_signs
from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY
from symattn.kernel.points import Value, constant, holds, written_out
from symattn.kernel.terms import ARRAY, SIZE, Term
from symattn.kernel.verdicts import Verdict
from symattn.syntax.printing import claim_lines
from symattn.syntax.shapes import SHARED, is_hidden, sequence
from symattn.syntax.tokens import is_name

FORMAT = 2


def write_certificate(verdict: Verdict, name: str) -> Document:
    table, claim = TermTable(), verdict.claim

    def written(value: Value) -> Any:
        return table.number(value) if isinstance(value, Term) else list(map(written, value))

    document = {
        "format": FORMAT,
        "kind": "certificate",
        "name": name,
        "verdict": verdict.kind,
        "statement": claim_lines(claim),
        "claim": {"assume": written(claim.assume), "show": written(claim.show)},
        "point": {x.name: written(verdict.point[x]) for x in claim.variables if x in verdict.point},
        "fails": failing_part(verdict),
        "precision": None,
        **write_theorems(verdict.theorems, table),
    }
    document["precision"] = max(map(_bits_for, _constants(verdict, table)), default=0)
    return {**document, "sha256": checksum(document)}


def failing_part(verdict: Verdict) -> int | None:
    """The number of the first statement to show that a counterexample is seen to break."""
    if verdict.kind != "refuted":
        return None
    *earlier_ones, _ = verdict.claim.show
    for number, statement in enumerate(earlier_ones):
        with suppress(Unable):
            if not holds(formula(statement), verdict.point):
                return number
    return len(earlier_ones)


def _constants(verdict: Verdict, table: TermTable) -> Iterator[Term]:
    """The constants that a step or the point states a fact about, and those inside a step."""
    facts = [part for part in table.numbers if part.op == "fact"]
    inside = [part for part in table.numbers if part.free and part.is_core]
    yield from (arg for part in facts + inside for arg in part.args if not arg.free)
    claim = verdict.claim
    checked = {"proved": claim.assume, "refuted": claim.assume + claim.show}.get(verdict.kind, ())
    pending = [written_out(formula(statement), verdict.point) for statement in checked]
    while pending:
        part = pending.pop()
        if part.op == "fact":
            yield part.term
        else:
            pending += dict.fromkeys(part.args)


def _bits_for(term: Term) -> int:
    """The least of the kernel's precisions that shows a constant's sign, or 0 if none is needed."""
    if term.op == "num" or term.kind != "r" or term.loose:
        return 0
    with suppress(Unable):
        value = constant(written_out(term, {}))
        if value and sign_by_balls(value, PRECISIONS[:1]) != ANY:
            return PRECISIONS[0]
        if value and 0 not in constant_signs(value):
            with suppress(Unable):
                value = normal(value).term
            if value.op != "num":
                return next((b for b in PRECISIONS if sign_by_balls(value, (b,)) != ANY), 0)
    return 0


def checksum(document: Document) -> str:
    """Shows edits that leave a valid proof of something else. Soundness does not rest on it."""
    content = {key: value for key, value in document.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def certificate_text(document: Document) -> str:
    """JSON with one line for each term and each step."""

    def shown(key: str, value: Any) -> str:
        if key in ("terms", "steps", "statement") and value:
            return "[\n" + ",\n".join(f"  {json.dumps(row)}" for row in value) + "\n ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f' "{k}": {shown(k, v)}' for k, v in document.items()) + "\n}\n"


def read_certificate(document: Document) -> Verdict:
    """The verdict that the certificate earns, or a RuleError that says where it fails."""
    with rejecting_malformed():
        try:
            verdict = _read(document)
        except Unable as error:
            raise RuleError(f"the kernel cannot confirm its point: {error}") from None
        if document["statement"] != claim_lines(verdict.claim):
            raise RuleError("the statement is not the claim that the steps are about")
        if document["sha256"] != checksum(document):
            raise RuleError("it was altered after it was written: the checksum differs")
    return verdict


def _read(document: Document) -> Verdict:
    require(document["format"] == FORMAT, f"its format is not the number {FORMAT}")
    require(isinstance(document["name"], str), "its name is not text")
    precision = document["precision"]
    require(type(precision) is int and precision >= 0, "its precision is not a number of bits")
    terms = read_terms(document["terms"])

    def value(entry: object, depth: int) -> Value:
        if isinstance(entry, list) and depth:
            return tuple(value(part, depth - 1) for part in entry)
        term = earlier(terms, entry)
        require(term.size <= MAX_CLAIM_SIZE, "a value of the point is too long")
        return term

    assume, show = (listed(document["claim"][key]) for key in ("assume", "show"))
    claim = Claim(*(tuple(earlier(terms, n) for n in numbers) for numbers in (assume, show)))
    variables = {x.name: x for x in claim.variables}
    for x in claim.variables:
        require(_has_a_name(x), f"{x.name[:20]!r} is not a name")
        require(_has_its_stated_sizes(x, variables), f"{x.name[:20]} has an unstated size")
    point = {variables[name]: value(entry, 2) for name, entry in document["point"].items()}
    verdict = Verdict(document["verdict"], claim, tuple(read_steps(document, terms)), point)
    if verdict.kind != "refuted":
        require(document["fails"] is None, "only a refuted claim has a part that fails")
    else:
        failing = earlier(list(claim.show), document["fails"])
        require(not holds(formula(failing), point), "the part that is said to fail holds")
    return verdict


def _has_a_name(x: Term) -> bool:
    """One that a user can write, or that of a size which has none."""
    length = re.fullmatch(r"len\((.+)\)", x.name)
    if x.op == SIZE and (length or x.name == "dim()"):
        return length is None or is_name(length[1])
    return is_name(x.name)


def _has_its_stated_sizes(x: Term, variables: dict[str, Term]) -> bool:
    """The statement leaves hidden sizes out, so they must be those that a reader would supply."""
    if x.op == SIZE and is_hidden(x) and x is not SHARED:
        rows = sequence(x.name[len("len(") : -1])
        return variables.get(rows.name, rows) is rows
    if x.op != ARRAY or not all(map(is_hidden, x.sizes)):
        return True
    return x is sequence(x.name) or set(x.sizes) == {SHARED}
