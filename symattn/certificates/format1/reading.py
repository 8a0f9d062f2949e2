"""Reading a format 1 certificate: each step by `derive`, and the result by `Verdict`."""

import hashlib
import json
import re
from typing import Any

from flint import fmpq, fmpz

from symattn.certificates.format1.claims import Claim, Fact, Relation, Signs
from symattn.certificates.format1.names import is_name
from symattn.certificates.format1.printing import claim_lines
from symattn.certificates.format1.rules import Theorem, derive
from symattn.certificates.format1.terms import SORTS, RuleError, Term, build
from symattn.certificates.format1.verdicts import Verdict

Document = dict[str, Any]
_MARKS = {-1: "-", 0: "0", 1: "+"}
_RATIONAL = re.compile(r"(-?[0-9]{1,500000})(?:/([0-9]{1,500000}))?")
_MALFORMED = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError)


def read_certificate(document: Document) -> Verdict:
    """The verdict that the certificate earns, or a RuleError that says where it fails."""
    try:
        verdict = _read(document)
        if document["statement"] != claim_lines(verdict.claim):
            raise RuleError("the statement is not the claim that the steps are about")
        if document["sha256"] != _checksum(document):
            raise RuleError("it was altered after it was written: the checksum differs")
    except KeyError as error:
        raise RuleError(f"the entry {error} is missing or unknown") from None
    except _MALFORMED as error:
        raise RuleError(f"it is malformed ({type(error).__name__})") from None
    return verdict


def _checksum(document: Document) -> str:
    content = {key: value for key, value in document.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _earlier(items: list[Any], number: Any) -> Any:
    if type(number) is not int or not 0 <= number < len(items):
        raise RuleError(f"{str(number)[:20]} is not the number of an earlier entry")
    return items[number]


def _data(op: str, written: Any) -> Any:
    if len(op) > 20:
        raise RuleError(f"{op[:20]!r}... is not an operator")
    if op in SORTS and not is_name(written):
        raise RuleError(f"{written[:20]!r} is not a name")
    if op not in ("num", "pow"):
        return written
    if (found := _RATIONAL.fullmatch(written)) is None:
        raise RuleError(f"{written[:20]!r} is not a rational number within the limits")
    return fmpq(fmpz(found[1]), fmpz(found[2] or 1))


def _read(document: Document) -> Verdict:
    terms: list[Term] = []
    for op, data, *args in document["terms"]:
        terms.append(build(op, tuple(_earlier(terms, n) for n in args), _data(op, data)))

    def relations(rows: Any) -> tuple[Relation, ...]:
        return tuple(Relation(_earlier(terms, a), op, _earlier(terms, b)) for a, op, b in rows)

    def value(entry: Any) -> Any:
        return tuple(map(value, entry)) if isinstance(entry, list) else _earlier(terms, entry)

    claim = Claim(relations(document["claim"]["assume"]), relations(document["claim"]["show"]))
    signs = {mark: sign for sign, mark in _MARKS.items()}
    theorems: list[Theorem] = []
    for step in document["steps"]:
        try:
            fact = Fact(_earlier(terms, step["term"]), Signs(signs[m] for m in step["signs"]))
            premises = [_earlier(theorems, n) for n in step["premises"]]
            arguments = [_earlier(terms, n) for n in step["with"]]
            theorems.append(derive(step["rule"], fact, premises, *arguments))
        except RuleError as error:
            raise RuleError(f"step {len(theorems)}: {str(error)[:200]}") from None
        except _MALFORMED:
            raise RuleError(
                f"step {len(theorems)} does not have the parts its rule takes"
            ) from None
    variables = {variable.data: variable for variable in claim.variables}
    point = {variables[name]: value(entry) for name, entry in document["point"].items()}
    conclusions = tuple(_earlier(theorems, n) for n in document["conclusions"])
    return Verdict(document["verdict"], claim, conclusions, point)
