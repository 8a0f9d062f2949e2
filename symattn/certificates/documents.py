"""Certificates: a verdict's claim and evidence as JSON.

Reading one builds nothing by itself. Each step goes through the kernel's `derive`, and the result
through its `Verdict`, so a fault in this file can reject a certificate but cannot accept one.
"""

import hashlib
import json
import re
from typing import Any

from flint import fmpq, fmpz

from symattn.syntax.constants import MAX_DIGITS
from symattn.syntax.printing import claim_lines
from symattn.syntax.tokens import is_name
from symattn.kernel.claims import Claim, Fact, Relation, Signs
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import SORTS, RuleError, Term, build
from symattn.kernel.verdicts import Verdict

FORMAT = 1
Document = dict[str, Any]
_MARKS = {-1: "-", 0: "0", 1: "+"}
_RATIONAL = re.compile(rf"(-?[0-9]{{1,{5 * MAX_DIGITS}}})(?:/([0-9]{{1,{5 * MAX_DIGITS}}}))?")
_MALFORMED = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError)


def in_order(conclusions: tuple[Theorem, ...]) -> list[Theorem]:
    """The theorems and all that they rest on, each once, premises first."""
    done: dict[Theorem, None] = {}
    pending = list(conclusions[::-1])
    while pending:
        if missing := [premise for premise in pending[-1].premises if premise not in done]:
            pending += missing[::-1]
        else:
            done[pending.pop()] = None
    return list(done)


def write_certificate(verdict: Verdict, name: str) -> Document:
    places: dict[Term, int] = {}
    terms: list[list[Any]] = []

    def place(term: Term) -> int:
        if term not in places:
            data = str(term.data) if isinstance(term.data, fmpq) else term.data
            row = [term.op, data, *map(place, term.args)]
            places[term] = len(terms)
            terms.append(row)
        return places[term]

    def value(entry: Any) -> Any:
        return place(entry) if isinstance(entry, Term) else list(map(value, entry))

    def relations(group: tuple[Relation, ...]) -> list[list[Any]]:
        return [[place(r.left), r.comparison, place(r.right)] for r in group]

    claim = {"assume": relations(verdict.claim.assume), "show": relations(verdict.claim.show)}
    numbers = {theorem: n for n, theorem in enumerate(in_order(verdict.theorems))}
    steps = [
        {
            "rule": theorem.rule,
            "term": place(theorem.fact.term),
            "signs": "".join(_MARKS[sign] for sign in sorted(theorem.fact.signs)),
            "premises": [numbers[premise] for premise in theorem.premises],
            "with": [place(term) for term in theorem.terms],
        }
        for theorem in numbers
    ]
    document = {
        "format": FORMAT,
        "kind": "certificate",
        "name": name,
        "verdict": verdict.kind,
        "statement": claim_lines(verdict.claim),
        "claim": claim,
        "point": {x.data: value(verdict.point[x]) for x in sorted(verdict.point, key=_name)},
        "conclusions": [numbers[theorem] for theorem in verdict.theorems],
        "terms": terms,
        "steps": steps,
    }
    return {**document, "sha256": checksum(document)}


def _name(variable: Term) -> str:
    return str(variable.data)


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
    try:
        verdict = _read(document)
        if document["statement"] != claim_lines(verdict.claim):
            raise RuleError("the statement is not the claim that the steps are about")
        if document["sha256"] != checksum(document):
            raise RuleError("it was altered after it was written: the checksum differs")
    except KeyError as error:
        raise RuleError(f"the entry {error} is missing or unknown") from None
    except _MALFORMED as error:
        raise RuleError(f"it is malformed ({type(error).__name__})") from None
    return verdict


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
