"""Claims, and the facts that they come down to."""

from dataclasses import dataclass

from symattn.certificates.format1.definitions import meaning
from symattn.certificates.format1.terms import (
    REAL,
    SEQUENCE,
    RuleError,
    Term,
    has_token,
    inner,
    num,
)

Signs = frozenset[int]
NEGATIVE, ZERO, POSITIVE = Signs({-1}), Signs({0}), Signs({1})
NONPOSITIVE, NONZERO, NONNEGATIVE = NEGATIVE | ZERO, NEGATIVE | POSITIVE, ZERO | POSITIVE
ANY = NONZERO | ZERO
COMPARISONS = {
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    "==": ZERO,
    "!=": NONZERO,
    ">=": NONNEGATIVE,
    ">": POSITIVE,
}
MAX_CLAIM_SIZE = 100_000


@dataclass(frozen=True, slots=True)
class Fact:
    """Holds at a point where `term` is defined and has one of the `signs`."""

    term: Term
    signs: Signs

    def __post_init__(self) -> None:
        if self.term.sort != REAL or has_token(self.term):
            raise RuleError("a fact is about a real number, with rows only inside sums")


FALSE = Fact(num(0), Signs())


def gap(left: Term, right: Term) -> Term:
    """A real term that is zero exactly where the two are equal; for reals, their difference."""
    difference = left - right
    return difference if left.sort == REAL else inner(difference, difference)


@dataclass(frozen=True)
class Relation:
    left: Term
    comparison: str
    right: Term

    def __post_init__(self) -> None:
        sort = self.left.sort
        allowed = COMPARISONS if sort == REAL else () if sort == SEQUENCE else ("==", "!=")
        if self.right.sort != sort or self.comparison not in allowed:
            raise RuleError(f"{self.comparison} cannot compare a {sort} with a {self.right.sort}")

    @property
    def fact(self) -> Fact:
        return Fact(gap(meaning(self.left), meaning(self.right)), COMPARISONS[self.comparison])


@dataclass(frozen=True)
class Claim:
    """At every point where all of `assume` hold, all of `show` are defined and hold."""

    assume: tuple[Relation, ...]
    show: tuple[Relation, ...]

    def __post_init__(self) -> None:
        names = [variable.data for variable in self.variables]
        if not self.show or len(set(names)) < len(names):
            raise RuleError("a claim needs something to show, and one sort for each name")
        if sum(r.left.size + r.right.size for r in self.assume + self.show) > MAX_CLAIM_SIZE:
            raise RuleError(f"a claim may have at most {MAX_CLAIM_SIZE:,} symbols")

    @property
    def variables(self) -> list[Term]:
        found = {part for r in self.assume + self.show for part in r.fact.term.free}
        return sorted(found, key=lambda variable: variable.data)
