"""What is evident from some facts: which terms are defined, and which signs they can have."""

from collections.abc import Iterable
from functools import cache, reduce

from symattn.certificates.format1.balls import PRECISIONS, sign_by_balls
from symattn.certificates.format1.claims import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Fact,
    Signs,
)
from symattn.certificates.format1.normal import normal
from symattn.certificates.format1.terms import RuleError, Term, partial_parts


def domain(part: Term) -> Fact:
    """The fact that holds exactly where a `log` or a partial `pow` is defined."""
    if part.op == "log":
        return Fact(part.args[0], POSITIVE)
    signs = NONZERO if part.data.q == 1 else NONNEGATIVE if part.data > 0 else POSITIVE
    return Fact(part.args[0], signs)


@cache
def times(left: Signs, right: Signs) -> Signs:
    return Signs(a * b for a in left for b in right)


@cache
def plus(left: Signs, right: Signs) -> Signs:
    return Signs(s for a in left for b in right for s in (ANY if a * b < 0 else {a or b}))


@cache
def constant_signs(constant: Term) -> Signs:
    """One sign, or ANY if undecided, for a defined term without variables."""
    if constant.op == "num":
        return Signs({(constant.data > 0) - (constant.data < 0)})
    if (signs := sign_by_balls(constant, PRECISIONS[:1])) != ANY:
        return signs
    try:
        simplest = normal(constant)
    except RuleError:  # too large to multiply out
        return sign_by_balls(constant)
    return sign_by_balls(simplest.term) if simplest.top.terms else ZERO


class Evident:
    """Consequences of facts that follow from the shape of a term alone."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        given = list(facts)
        self._defined = {part for fact in given for part in partial_parts(fact.term)}
        self._given: dict[Term, Signs] = {}
        self._found: dict[Term, Signs] = {}
        for fact in given + [domain(part) for part in self._defined if part.op != "power"]:
            self._given[fact.term] = self._given.get(fact.term, ANY) & fact.signs

    def require_defined(self, term: Term) -> None:
        for part in partial_parts(term):
            if part in self._defined:
                continue
            if part.op == "power":  # defined at least where x > 0, and where x = 0 < y
                x, y = map(self._signs, part.args)
                defined = x <= POSITIVE or (x <= NONNEGATIVE and y <= POSITIVE)
            else:
                defined = self._signs(part.args[0]) <= domain(part).signs
            if not defined:
                raise RuleError(f"the premises do not show that a {part.op} is defined")
            self._defined.add(part)

    def signs(self, term: Term) -> Signs:
        self.require_defined(term)
        return self._signs(term)

    def _signs(self, term: Term) -> Signs:
        if term not in self._found:
            signs = ANY if term.free else constant_signs(term)
            signs = self._by_shape(term) if signs == ANY else signs
            self._found[term] = signs & self._given.get(term, ANY)
        return self._found[term]

    def _by_shape(self, term: Term) -> Signs:
        match term.op, term.args:
            case "add" | "mul", args:
                return reduce(plus if term.op == "add" else times, map(self._signs, args))
            case "pow", (x,) if term.data.q == 1:
                power = 0 if term.data == 0 else 2 - int(term.data.p % 2)
                return Signs(s**power for s in self._signs(x))
            case "pow" | "abs", (x,):
                return Signs(map(abs, self._signs(x)))
            case "exp", _:
                return POSITIVE
            case "log", (x,):
                return self._signs(x - 1)
            case "matmul" | "frobenius", (u, v) if u is v:
                return NONNEGATIVE
            case "sum", (_, body):  # a sequence has at least one row
                return plus(self._signs(body), self._signs(body))
        return ANY
