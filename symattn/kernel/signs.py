"""What the form of a term shows, given some formulas: whether it is defined, and its signs."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, reduce
from typing import Self

from symattn.kernel.balls import PRECISIONS, sign_by_balls
from symattn.kernel.errors import require
from symattn.kernel.operators import (
    ANY,
    FUNCTIONS,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    domain,
    has_sign,
    is_integer,
    is_within,
    partial_parts,
    range_facts,
)
from symattn.kernel.terms import (
    INDEX,
    SIZE,
    Formula,
    Signs,
    Term,
    ends,
    generic,
    is_whole_range,
    num,
    opened,
    remembered,
)


@cache
def times(left: Signs, right: Signs) -> Signs:
    return Signs(a * b for a in left for b in right)


@cache
def plus(left: Signs, right: Signs) -> Signs:
    return Signs(s for a in left for b in right for s in (ANY if a * b < 0 else {a or b}))


@remembered
def _stated(fact: Formula) -> list[tuple[Term, Signs]]:
    """The signs that a fact gives: its own, and those that its being defined takes."""
    needed = filter(None, map(domain, partial_parts(fact.term)))
    return [(each.term, each.signs) for each in (fact, *needed)]


class ByForm:
    def __init__(self, formulas: Iterable[Formula] = ()) -> None:
        self._formulas = list(formulas)
        self._defined: set[Term] = set()
        self._given: dict[Term, Signs] = {}
        self._found: dict[Term, Signs] = {}
        for formula in self._formulas:
            if formula.op == "fact":
                self._defined.update(partial_parts(formula.args[0]))
                for term, signs in _stated(formula):
                    self._given[term] = self._given.get(term, ANY) & signs

    def shows(self, formula: Formula) -> bool:
        if formula.op != "fact":
            return formula in self._formulas
        return self.is_defined(formula.term) and self.if_defined(formula.term) <= formula.signs

    def shows_within(self, j: Term, low: Term, high: Term) -> bool:
        if low is num(0) and is_within(j, high):
            return True
        return is_integer(j) and all(map(self.shows, range_facts(j, low, high)))

    def signs(self, term: Term) -> Signs:
        require(self.is_defined(term), "the premises do not show that a term is defined")
        return self.if_defined(term)

    def is_defined(self, term: Term) -> bool:
        for part in partial_parts(term):
            if part not in self._defined and not self._is_defined(part):
                return False
            self._defined.add(part)
        return True

    def _is_defined(self, part: Term) -> bool:
        if needed := domain(part):
            return self.if_defined(needed.term) <= needed.signs
        match part.op:
            case "power":
                x, y = map(self.if_defined, part.args)
                if is_integer(part.args[1]):
                    return x <= NONZERO or y <= NONNEGATIVE
                return x <= POSITIVE or (x <= NONNEGATIVE and y <= NONNEGATIVE)
            case "if":
                return all(inner.is_defined(branch) for inner, branch in self._branches(part))
            case "greatest" if part.args[2] is not num(1) or not self._is_nonempty(part):
                return False
            case "sum" | "prod" | "vector" | "greatest":
                if self._formulas and is_total(part):
                    return True
                inner, body = self._inside(part)
                return inner.is_defined(body)
        return part.op == "root" and not part.free and sign_by_balls(part**2 + 1) == POSITIVE

    def _branches(self, term: Term) -> list[tuple[Self, Term]]:
        test, possible = term.args[0], self.if_defined(term.args[0])
        cases = zip((term.signs, ANY - term.signs), term.args[1:], strict=True)
        return [
            (type(self)([*self._formulas, has_sign(test, signs)]), branch)
            for signs, branch in cases
            if signs & possible
        ]

    def _inside(self, binder: Term) -> tuple[Self, Term]:
        """What is known at any one place in the binder's range, and its body there."""
        j, limits = generic(binder, *self._formulas), ends(binder)
        each = [opened(f, j) for f in self._formulas if f.op == "all" and ends(f) == limits]
        inner = type(self)([*self._formulas, *each, *range_facts(j, *limits)])
        return inner, opened(binder, j)

    def _is_nonempty(self, binder: Term) -> bool:
        low, high = ends(binder)
        whole = is_whole_range(low, high)
        return whole or (is_integer(low) and self.if_defined(high - low) <= POSITIVE)

    def if_defined(self, term: Term) -> Signs:
        """The signs that the term can have where it is defined."""
        if term not in self._found:
            if term.free or (signs := self._of_constant(term)) == ANY:
                signs = self._by_form(term)
            self._found[term] = signs & self._given[term] if term in self._given else signs
        return self._found[term]

    def _of_constant(self, term: Term) -> Signs:
        if term.op == "num":
            return POSITIVE if term.number > 0 else NEGATIVE if term.number else ZERO
        return sign_by_balls(term, PRECISIONS[:1])

    def _by_form(self, term: Term) -> Signs:
        if not term.args:
            return POSITIVE if term.op == SIZE else NONNEGATIVE if term.op == INDEX else ANY
        match term.op, term.args:
            case "add" | "mul", args:
                return reduce(plus if term.op == "add" else times, map(self.if_defined, args))
            case "pow", (x,) if term.number.q == 1:
                power = 0 if term.number == 0 else 2 - int(term.number.p % 2)
                return Signs(s**power for s in self.if_defined(x))
            case "pow", (x,):
                return Signs(map(abs, self.if_defined(x)))
            case "power", (x, _) if -1 not in self.if_defined(x):
                return self.if_defined(x) | POSITIVE
            case "log", (x,):
                return self.if_defined(x - 1)
            case "given", (x, *_):
                return self.if_defined(x)
            case "if", _:
                return Signs(s for inner, x in self._branches(term) for s in inner.if_defined(x))
            case "sum" | "prod" | "greatest", _:
                inner, body = self._inside(term)
                each = inner.if_defined(body)
                if term.op == "sum":
                    return plus(each, each) | (each if self._is_nonempty(term) else ZERO)
                return each if term.op == "greatest" else each | times(each, each) | POSITIVE
            case name, (x,) if name in FUNCTIONS:
                return FUNCTIONS[name].signs(self.if_defined(x))
        return ANY


@remembered
def is_total(term: Term) -> bool:
    """Whether the term is defined everywhere, by its form."""
    return ByForm().is_defined(term)


@remembered
def signs_by_form(term: Term) -> Signs:
    return ByForm().if_defined(term)
