"""A bound, and short ways to make one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from symattn.kernel.operators import NONNEGATIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Formula, Term
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.congruence import same
from symattn.prover.indexed.setting import Setting


@dataclass(frozen=True)
class Bound:
    term: Term
    prove: Callable[[], Theorem]
    cost: float = 1.0
    source: object = None  # the same for all bounds that would fail together


@dataclass(frozen=True)
class Wanted:
    """A bound on the term, from above or from below."""

    setting: Setting
    term: Term
    upper: bool

    def fact(self, bound: Term) -> Formula:
        return has_sign(bound - self.term if self.upper else self.term - bound, NONNEGATIVE)

    def on(self, term: Term, same_side: bool = True) -> "Wanted":
        return Wanted(self.setting, term, self.upper == same_side)

    def follows(
        self, bound: Term, premises: Iterable[Theorem], hidden: Iterable[Term], last_round: int = 1
    ) -> Theorem:
        return abstractly(self.setting, self.fact(bound), list(premises), hidden, last_round)

    def by_equality(self, bound: Term) -> Theorem:
        return self.follows(bound, [same(self.setting, self.term, bound)], [self.term, bound])

    def through(self, middle: Term, first: Callable[[], Theorem], then: Bound) -> Bound:
        """A bound on a bound."""

        def prove() -> Theorem:
            return self.follows(then.term, [first(), then.prove()], [self.term, middle, then.term])

        return Bound(then.term, prove, then.cost, then.source)

    def signed(self, term: Term) -> Formula | None:
        """The one side of zero that the term keeps at all samples."""
        seen = self.setting.samples.signs(term)
        return (
            None
            if seen >= {1, -1}
            else has_sign(term, seen | ZERO if seen != ZERO else NONNEGATIVE)
        )
