"""What is known at one place in a proof, with a theorem for each part of it."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count
from typing import Any, TypeVar

from symattn.kernel.errors import Unable
from symattn.kernel.evidence import Evident
from symattn.kernel.normal import equal
from symattn.kernel.operators import ANY, has_sign, is_within, partial_parts, range_facts
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.signs import is_total
from symattn.kernel.terms import Formula, Signs, Term, bind, ends, num, opened, running
from symattn.library.lemmas import Lemma
from symattn.prover.budget import Search
from symattn.prover.indexed.samples import Samples

Result = TypeVar("Result")
_DEEPEST_ASIDE, _FOR_A_HELP = 2, 500


@dataclass(frozen=True)
class Effort:
    depth: int = 0  # nested tactics that make new goals
    round: int = 0  # of the scalar prover
    bounds: int = 0  # chains of bounds to look at

    def less(self) -> Effort:
        return Effort(max(0, self.depth - 1), self.round, self.bounds // 3)

    def within(self, other: Effort) -> bool:
        return (
            self.depth <= other.depth and self.round <= other.round and self.bounds <= other.bounds
        )


LIGHT, SIDE = Effort(), Effort(2, 0, 6)


@dataclass
class Shared:
    """What all the settings of one search share. The two functions are given by the tactics."""

    search: Search
    lemmas: list[Lemma]
    prove: Callable[[Setting, Formula, Effort], Theorem]
    define: Callable[[Setting, Term], Theorem]  # for one partial part
    notes: dict[object, Any] = field(default_factory=dict)
    asides: int = 0

    @contextmanager
    def aside(self) -> Iterator[bool]:
        """For proving facts that may merely help. Says whether that is worth it, this deep."""
        self.asides += 1
        try:
            yield self.asides <= _DEEPEST_ASIDE
        finally:
            self.asides -= 1


def assume(formula: Formula) -> Theorem:
    return derive("assume", formula)


class Setting:
    """Every method that makes a theorem raises Unable if it finds none."""

    def __init__(self, shared: Shared, samples: Samples, parent: Setting | None = None) -> None:
        self.shared, self.search, self.samples, self.parent = shared, shared.search, samples, parent
        self.known: list[Theorem] = list(parent.known) if parent else []  # no conjunctions
        self.indices: list[Term] = list(parent.indices) if parent else []
        self.parts: ChainMap[Term, Theorem] = parent.parts.new_child() if parent else ChainMap()
        self.proved: ChainMap[Formula, Theorem] = (
            parent.proved.new_child() if parent else ChainMap()
        )
        self.inside_of: frozenset[str] = parent.inside_of if parent else frozenset()  # tactics
        self.generic: Term | None = None  # the index, if that is all that is new here
        self.failed: dict[Formula, list[Effort]] = {}
        self._notes: dict[object, Any] = {}

    def noted(self, key: object, work: Callable[[], Result]) -> Result:
        if key not in self._notes:
            self._notes[key] = work()
        found: Result = self._notes[key]
        return found

    def once(self, key: object, work: Callable[[], Result], meanwhile: Result) -> Result:
        """Like `noted`, for work that may come to ask for itself."""
        if key not in self._notes:
            self._notes[key] = meanwhile
            try:
                self._notes[key] = work()
            except BaseException:
                del self._notes[key]
                raise
        found: Result = self._notes[key]
        return found

    def helpful(self, key: object, work: Callable[[], Theorem | None]) -> Theorem | None:
        """A fact that may merely help gets one short try, which is never cut off and repeated."""

        def briefly() -> Theorem | None:
            with self.search.uninterrupted(), self.search.allowing(_FOR_A_HELP):
                return work()
            return None

        self.search.tick(0)
        return self.once(key, briefly, None)

    def home(self, *terms: Term) -> Setting:
        """The outermost setting that differs from this one only by indices that the terms lack."""
        setting = self
        while (
            setting.parent and setting.generic and all(setting.generic not in t.free for t in terms)
        ):
            setting = setting.parent
        return setting

    # Going further in.

    def knowing(self, theorems: Iterable[Theorem], samples: Samples | None = None) -> Setting:
        child = Setting(self.shared, samples or self.samples, self)
        for theorem in chain.from_iterable(map(conjuncts, theorems)):
            child.known.append(theorem)
            child.proved[theorem.fact] = theorem
            child.note_defined(theorem)
        return child

    def apart(self) -> Setting:
        """A copy for work under a further assumption, whose theorems must not be reused here."""
        return self.knowing([])

    def marked(self, tactic: str) -> Setting:
        """A copy in which this tactic knows that it has had its turn."""
        copy = self.noted(("marked", tactic), self.apart)
        copy.inside_of |= {tactic}
        return copy

    def case(self, formula: Formula) -> Setting:
        def made() -> Setting:
            return self.knowing([assume(formula)], self.samples.where(self.samples.truth(formula)))

        return self.noted(("case", formula), made)

    def supposing(self, formula: Formula) -> Setting:
        """A case that an outline names."""
        if formula not in self.proved:
            self.search.cases.add(formula)
        return self.case(formula)

    def new_name(self, letters: str) -> str:
        taken = self.search.taken | {
            x.name for x in (*self.samples.values, *self.indices) if x.data
        }
        names = chain(letters, (f"{letters[0]}{n}" for n in count(1)))
        return next(name for name in names if name not in taken)

    def inside(self, low: Term, high: Term, j: Term | None = None) -> tuple[Term, Setting]:
        """A new j in the range, and the setting where it is known to be there."""

        def made() -> tuple[Term, Setting]:
            index = j or running(low, high, self.new_name("jklab"))
            limits = range_facts(index, low, high)
            self.search.tick(5)
            samples = self.samples.with_integer(index, *limits)
            child = self.knowing([] if index.sizes else map(assume, limits), samples)
            child.indices.append(index)
            child.generic = index if index.sizes else None
            return index, child

        return self.noted(("inside", low, high, j), made)

    # Making theorems.

    def allows(self, formula: Formula) -> bool:
        return not self.search.use_samples or self.samples.allows(formula)

    def show(self, formula: Formula, effort: Effort = SIDE) -> Theorem:
        return self.proved.get(formula) or self.shared.prove(self.home(formula), formula, effort)

    def attempt(self, formula: Formula, effort: Effort = SIDE) -> Theorem | None:
        try:
            return self.show(formula, effort)
        except Unable:
            return None

    def note_defined(self, theorem: Theorem) -> None:
        for part in partial_parts(theorem.fact) if theorem.fact.op == "fact" else ():
            if part not in self.parts and part.op != "vector":
                self.parts[part] = theorem

    def support(self, *terms: Term) -> list[Theorem]:
        """Theorems from which it is evident that the terms are defined."""
        found = []
        for part in (p for term in terms if not is_total(term) for p in partial_parts(term)):
            if not is_total(part):
                if part not in self.parts:
                    home = self.home(part)
                    found_here = home.once(
                        ("define", part), partial(self.shared.define, home, part), None
                    )
                    if found_here is None:
                        raise Unable("showing that it is defined has come to need that")
                    home.parts[part] = found_here
                found.append(self.parts[part])
        return list(dict.fromkeys(found))

    def defined(self, term: Term) -> Theorem:
        return derive("algebra", has_sign(term, ANY), self.support(term), term)

    def since(self, term: Term, signs: Signs, witness: Term, *premises: Theorem) -> Theorem:
        """The term's sign, from that of an equal term whose sign the premises make evident."""
        for premise in premises:
            self.note_defined(premise)
        used = list(dict.fromkeys([*premises, *self.support(term, witness)]))
        evident = Evident(premise.fact for premise in used)
        self.search.tick(1 if witness is term else 2 + min(term.size + witness.size, 4000) // 20)
        if not evident.signs(term) & evident.signs(witness) <= signs or not equal(term, witness):
            raise Unable("the witness does not show it")
        return derive("algebra", has_sign(term, signs), used, witness)

    def evidently(self, term: Term, signs: Signs, *premises: Theorem) -> Theorem:
        return self.since(term, signs, term, *premises)

    def within(self, j: Term, low: Term, high: Term) -> list[Theorem]:
        """Theorems that make it evident that j is in range."""
        if low is num(0) and is_within(j, high):
            return []
        return [self.show(fact, LIGHT) for fact in range_facts(j, low, high)]

    def for_all(self, low: Term, high: Term, prove: Callable[[Term, Setting], Theorem]) -> Theorem:
        j, inner = self.inside(low, high)
        body = prove(j, inner)
        return derive("generalise", bind("all", j, low, high, body.fact), [body], j)

    def specialised(self, general: Theorem, j: Term) -> Theorem:
        support = self.within(j, *ends(general.fact))
        return derive("specialise", opened(general.fact, j), [general, *support], j)

    def by_cases(
        self, goal: Formula, on: Term, cases: Iterable[Signs], prove: Callable[[Setting], Theorem]
    ) -> Theorem:
        pairs = [(assume(case := has_sign(on, s)), prove(self.supposing(case))) for s in cases]
        return derive("cases", goal, [self.defined(on), *chain.from_iterable(pairs)])

    def either_way(self, goal: Formula, test: Formula, effort: Effort) -> Theorem:
        """The goal where the test holds, and where it fails."""
        cases = (test.signs, ANY - test.signs)
        return self.by_cases(goal, test.term, cases, lambda case: case.show(goal, effort))


def conjuncts(theorem: Theorem) -> Iterator[Theorem]:
    if theorem.fact.op == "and":
        for part in theorem.fact.args:
            yield from conjuncts(derive("part", part, [theorem]))
    else:
        yield theorem


@dataclass(frozen=True)
class Goal:
    """That a defined term, in plain form, is > 0, >= 0, == 0 or != 0."""

    setting: Setting
    term: Term
    signs: Signs
    effort: Effort

    @property
    def fact(self) -> Formula:
        return has_sign(self.term, self.signs)

    @property
    def is_inequality(self) -> bool:
        return sum(self.signs) == 1


Tactic = Callable[[Goal], Theorem | None]
