"""Terms and theorems as two tables of JSON, in which a row refers to earlier rows by number.

Reading makes each theorem by the kernel's `derive`, so a fault here cannot accept a wrong step.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from flint import fmpq, fmpz

from symattn.kernel.errors import RuleError, Unable, require
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import OPERATORS, VARIABLES, Data, Signs, Term, build

Document = dict[str, Any]
Row = TypeVar("Row")
MAX_DEPTH, MAX_BINDERS, MAX_DIGITS, MAX_NAME = 1000, 100, 500_000, 200_000
_MARKS = {-1: "-", 0: "0", 1: "+"}
_SIGNS = {mark: sign for sign, mark in _MARKS.items()}
_RATIONAL = re.compile(rf"(-?[0-9]{{1,{MAX_DIGITS}}})(?:/([1-9][0-9]{{0,{MAX_DIGITS}}}))?")
_MALFORMED = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError)


def in_order(conclusions: Sequence[Theorem]) -> list[Theorem]:
    """The theorems and all that they rest on, each once, premises first."""
    done: dict[Theorem, None] = {}
    pending = list(conclusions[::-1])
    while pending:
        if missing := [premise for premise in pending[-1].premises if premise not in done]:
            pending += missing[::-1]
        else:
            done[pending.pop()] = None
    return list(done)


class TermTable:
    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self.numbers: dict[Term, int] = {}

    def number(self, term: Term) -> int:
        if term not in self.numbers:
            row = [term.op, _written(term.data), *map(self.number, term.args + term.sizes)]
            self.numbers[term] = len(self.rows)
            self.rows.append(row)
        return self.numbers[term]


def _written(data: Data) -> int | str | None:
    if isinstance(data, frozenset):
        return "".join(_MARKS[sign] for sign in sorted(data))
    return str(data) if isinstance(data, fmpq) else data


def write_theorems(theorems: Iterable[Theorem], table: TermTable) -> Document:
    conclusions = tuple(theorems)
    numbers = {theorem: n for n, theorem in enumerate(in_order(conclusions))}
    steps = [
        [
            theorem.rule,
            table.number(theorem.fact),
            [numbers[premise] for premise in theorem.premises],
            [table.number(term) for term in theorem.terms],
        ]
        for theorem in numbers
    ]
    return {"conclusions": [numbers[t] for t in conclusions], "terms": table.rows, "steps": steps}


@contextmanager
def rejecting_malformed() -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise RuleError(f"the entry {str(error)[:40]} is missing or unknown") from None
    except _MALFORMED as error:
        raise RuleError(f"it is malformed ({type(error).__name__})") from None


def earlier(rows: list[Row], number: object) -> Row:
    if type(number) is not int or not 0 <= number < len(rows):
        raise RuleError(f"{str(number)[:20]} is not the number of an earlier entry")
    return rows[number]


def listed(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise RuleError(f"expected a list, found {str(value)[:20]}")
    return value


def read_terms(rows: object) -> list[Term]:
    terms: list[Term] = []
    depths: list[int] = []
    for row in listed(rows):
        try:
            op, written, *numbers = listed(row)
            parts = tuple([earlier(terms, n) for n in numbers])
            depths.append(1 + max([depths[n] for n in numbers], default=0))
            require(depths[-1] <= MAX_DEPTH, "it is nested too deeply")
            data = _data(op, written)
            terms.append(build(op, (), data, parts) if op in VARIABLES else build(op, parts, data))
        except RuleError as error:
            raise RuleError(f"term {len(terms)}: {str(error)[:200]}") from None
    return terms


def _data(op: object, written: object) -> Data:
    if not isinstance(op, str) or op not in OPERATORS:
        raise RuleError(f"{str(op)[:20]!r} is not an operator")
    kind = OPERATORS[op].data
    if kind is fmpq and isinstance(written, str) and (found := _RATIONAL.fullmatch(written)):
        return fmpq(fmpz(found[1]), fmpz(found[2] or 1))
    if kind is frozenset and isinstance(written, str) and re.fullmatch(r"-?0?\+?", written):
        return Signs(_SIGNS[mark] for mark in written)
    if kind is int and type(written) is int and 0 <= written < MAX_BINDERS:
        return written
    if kind is str and isinstance(written, str) and 0 < len(written) <= MAX_NAME:
        return written
    require(written is None and isinstance(None, kind), f"{op} takes other data")
    return None


def read_steps(document: Document, terms: list[Term]) -> list[Theorem]:
    theorems: list[Theorem] = []
    for step in listed(document["steps"]):
        try:
            rule, fact, premises, arguments = listed(step)
            used = [earlier(theorems, n) for n in listed(premises)]
            given = [earlier(terms, n) for n in listed(arguments)]
            theorems.append(derive(rule, earlier(terms, fact), used, *given))
        except (RuleError, Unable) as error:
            raise RuleError(f"step {len(theorems)}: {str(error)[:200]}") from None
        except _MALFORMED:
            complaint = f"step {len(theorems)} does not have the parts its rule takes"
            raise RuleError(complaint) from None
    return [earlier(theorems, n) for n in listed(document["conclusions"])]
