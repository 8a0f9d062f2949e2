"""What one search shares: its budget, its randomness, and its record of what it did."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, count
from random import Random

from symattn.kernel.errors import RuleError
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import REAL, WATCHER, Term, variable

_MOST_TRACED = 2000
_MOST_KEPT = 200_000  # terms, so that a long search does not fill the memory


class OutOfSteps(Exception):
    """The present stage has spent its steps. Every machine stops at the same place."""


class OutOfTime(Exception):
    """The last stop, which ends the whole search."""


@contextmanager
def keeping_terms() -> Iterator[None]:
    """A search comes back to its terms, and what is known of one would be freed with it."""
    kept = set[Term]()

    def keep(term: Term) -> None:
        if len(kept) > _MOST_KEPT:
            kept.clear()
        kept.add(term)

    before = WATCHER.set(keep)
    try:
        yield
    finally:
        WATCHER.reset(before)


@dataclass(frozen=True)
class Remark:
    """A line for people. Each {} in the words stands for one of the terms or formulas."""

    words: str
    terms: tuple[Term, ...] = ()


@dataclass
class Search:
    taken: set[str]  # names that a new variable must avoid
    end: float = float("inf")
    use_samples: bool = True
    rng: Random = field(default_factory=lambda: Random(0))
    spent: int = 0  # a step is meant to take about a tenth of a millisecond
    limit: float = float("inf")
    remarks: dict[Theorem, Remark] = field(default_factory=dict)  # a proof's outline
    cases: set[Term] = field(default_factory=set)  # formulas that are only supposed for a while
    faults: list[RuleError] = field(default_factory=list)
    trace: list[Remark] | None = None  # what was tried, if that is wanted

    def tick(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise OutOfSteps
        if time.monotonic() > self.end:
            raise OutOfTime

    def share_of_rest(self, share: float, least: int = 0) -> float:
        """So much of the steps that are left, for an attempt that should not starve later ones.

        Shares of shares soon buy nothing, so an attempt may ask for some steps at least.
        """
        rest = self.limit - self.spent
        return max(rest * share, min(rest, least))

    @contextmanager
    def allowing(self, steps: float) -> Iterator[None]:
        """Run a block with at most so many more steps. If it spends them, it just ends."""
        outer, self.limit = self.limit, min(self.limit, self.spent + steps)
        try:
            yield
        except OutOfSteps:
            if self.spent > outer:
                raise
        finally:
            self.limit = outer

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """For work that later stages need, and that must not be left half done."""
        outer, self.limit = self.limit, float("inf")
        try:
            yield
        finally:
            self.limit = outer

    @contextmanager
    def finishing(self, steps: int) -> Iterator[None]:
        """For writing out a proof that is all but found. Its steps count only if it fails."""
        before, outer = self.spent, self.limit
        self.limit = max(outer, before + steps)
        try:
            yield
            self.spent = before
        finally:
            self.limit = outer

    @contextmanager
    def surviving_faults(self) -> Iterator[None]:
        """A step that the kernel rejects is a fault of one tactic, and need not end the search."""
        try:
            yield
        except RuleError as fault:
            self.faults.append(fault)
            self.tried("a tactic made a step that the kernel rejected")

    def tried(self, words: str, *terms: Term) -> None:
        if self.trace is not None and len(self.trace) < _MOST_TRACED:
            self.trace.append(Remark(words, terms))

    def remarked(self, theorem: Theorem, words: str, *terms: Term) -> Theorem:
        self.remarks.setdefault(theorem, Remark(words, terms))
        return theorem

    def outline(self, theorems: Iterable[Theorem]) -> tuple[Remark, ...]:
        """The remarks on these theorems, each with the cases in which it holds."""
        lines = []
        for theorem in (theorem for theorem in theorems if theorem in self.remarks):
            own, cases = self.remarks[theorem], theorem.hypotheses & self.cases
            start = f"where {' and '.join('{}' for _ in cases)}: " if cases else ""
            supposed = sorted(cases, key=lambda case: case.order)
            lines.append(Remark(start + own.words, (*supposed, *own.terms)))
        return tuple(dict.fromkeys(lines))

    def unused_name(self, letters: str) -> str:
        names = chain(letters, (f"{letters[0]}{n}" for n in count(1)))
        self.taken.add(name := next(name for name in names if name not in self.taken))
        return name

    def fresh(self, letter: str, op: str = REAL, *sizes: Term) -> Term:
        name = next(name for n in count(1) if (name := f"{letter}{n}") not in self.taken)
        self.taken.add(name)
        return variable(name, op, *sizes)
