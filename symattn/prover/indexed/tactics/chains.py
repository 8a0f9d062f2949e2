"""A chain of bounds from the goal down to something plainly true, found best first."""

from __future__ import annotations

import heapq
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from symattn.kernel.errors import Unable
from symattn.kernel.operators import has_sign
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import SIZE, Term, rebuilt, total
from symattn.prover.budget import OutOfSteps
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.bounds.base import Bound, Wanted
from symattn.prover.indexed.bounds.known import fingerprint
from symattn.prover.indexed.bounds.monotone import Bounds
from symattn.prover.indexed.closing import closed, normal_form
from symattn.prover.indexed.collecting import collected, telescoped, units
from symattn.prover.indexed.forms import (
    AGGREGATES,
    aggregates,
    everywhere,
    opaque_parts,
    operators_in,
    outer_parts,
    summands,
    unique,
    weight,
)
from symattn.prover.indexed.grounding import ground, places_for
from symattn.prover.indexed.setting import Effort, Goal, Setting
from symattn.prover.indexed.tactics.structure import hurts

_FOR_AN_ENDING, _FOR_JOINING = 900, 6000  # steps
_ENDINGS_AGAIN = 3


@dataclass(frozen=True)
class _Link:
    """A term that is at most the one before it."""

    term: Term
    bound: Bound | None = None  # on the one before, and equal to this term
    before: _Link | None = None
    cost: float = 0.0


def _forms(term: Term) -> list[Term]:
    """The term, collected. Its summands stay apart, as the two sides are among them."""
    parts = summands(term)
    plain = list(map(collected, parts))
    ways = [
        [*plain[:n], way, *plain[n + 1 :]]
        for n, part in enumerate(parts)
        for way in telescoped(part)
    ]
    return [total(sorted(way, key=lambda part: part.order)) for way in (plain, *ways)]


@everywhere
def _in_any_order(part: Term) -> Term:
    if part.op in ("add", "mul"):
        return rebuilt(part, sorted(part.args, key=lambda arg: arg.order))
    return part


class _Chains:
    def __init__(self, setting: Setting, goal: Goal) -> None:
        self._setting, self._signs = setting, goal.signs
        known = [
            t.fact for t in ground(setting, places_for(setting, goal.term)) if t.fact.op == "fact"
        ]
        stated = unique(part for fact in known for part in opaque_parts(fact))
        self._stated = {self._print(part) for part in stated}
        targets = [
            part for part in (*aggregates(collected(goal.term)), *stated) if part.op in AGGREGATES
        ]
        self._bounds = Bounds(goal.term, unique(targets), setting)
        self._numbers, self._seen, self._broken = count(), set[Term](), set[object]()
        self._waiting: list[tuple[float, int, _Link]] = []
        self._values = Counter[float | None]()
        self._outer = set(outer_parts(goal.term)).union(*map(outer_parts, known))
        own = list(opaque_parts(_forms(goal.term)[0]))
        self._offered = {self._print(p) for p in own if not hurts(setting, _forms(goal.term)[0], p)}
        self._has_eigenvalues = any("top" in operators_in(x) for x in (goal.term, *known))
        self._endings: list[tuple[float, int, _Link]] = []
        self.looked_at = 0
        start = _Link(goal.term)
        expanded = []
        with suppress(Unable):
            if weight(simplest := normal_form(setting, goal.term)) <= 1.5 * weight(goal.term):
                expanded = _forms(simplest)[:1]
        for form in (*_forms(goal.term), *expanded, *_forms(collected(goal.term))[:1]):
            wanted = Wanted(setting, goal.term, False)
            self._offer(
                start
                if form is goal.term
                else _Link(form, Bound(form, partial(wanted.by_equality, form)), start)
            )

    def _print(self, term: Term) -> float | None:
        return self._setting.noted(
            ("print", term), lambda: fingerprint(self._setting.samples, term)
        )

    def _unmatched(self, term: Term) -> list[Term]:
        """The sums and entries that nothing else in the term is a multiple of."""
        groups: dict[float | None, list[tuple[int, Term]]] = {}
        for n, summand in enumerate(summands(term)):
            for part in opaque_parts(summand):
                groups.setdefault(self._print(part), []).append((n, part))
        return [parts[0][1] for parts in groups.values() if len({n for n, _ in parts}) == 1]

    def _offer(self, link: _Link) -> None:
        if (shape := _in_any_order(link.term)) not in self._seen:
            self._seen.add(shape)
            value = self._print(link.term)
            self._values[value] += 1
            rank = self._distance(link.term) + 0.5 * link.cost + 0.6 * (self._values[value] - 1)
            rank = rank if len(self._seen) > 1 else 0  # lemmas are about the goal as it is stated
            heapq.heappush(self._waiting, (rank, next(self._numbers), link))

    def _distance(self, term: Term) -> float:
        """How much is left to bound. What the goal offers costs little, and a new size much."""
        lone = [(self._print(part), part) for part in self._unmatched(term)]
        left = sum(
            0.4 if key in self._stated or key in self._offered else weight(p) for key, p in lone
        )
        new_sizes = sum(x.op == SIZE and x not in self._outer for x in outer_parts(term))
        return left + 2.5 * new_sizes + 2 * self._is_detour(term)

    def _is_detour(self, term: Term) -> bool:
        """Whether it has an eigenvalue, where neither the goal nor what is known has one."""
        return not self._has_eigenvalues and "top" in operators_in(term)

    def run(self, effort: Effort) -> Theorem | None:
        setting = self._setting
        for _, _, link in sorted(self._endings)[:_ENDINGS_AGAIN] if effort.round else ():
            with suppress(Unable):
                if found := self._ended(link, effort, 3):
                    return self._joined(link, found)
        while self._waiting and self.looked_at < effort.bounds:
            entry = heapq.heappop(self._waiting)
            if self._is_broken(link := entry[2]):
                continue
            setting.search.tried("bound it by {}", link.term)
            try:
                if found := self._finished(entry, effort):
                    return found
                for bound in self._bounds.of(Wanted(setting, link.term, False)):
                    for new in self._after(link, bound):
                        self._offer(new)
            except OutOfSteps:
                heapq.heappush(self._waiting, entry)  # for a later round
                raise
            self.looked_at += 1
        return None

    def _after(self, link: _Link, bound: Bound) -> list[_Link]:
        self._setting.search.tick(2 + bound.term.size // 150)
        if bound.source in self._broken or not self._setting.allows(
            has_sign(bound.term, self._signs)
        ):
            return []
        self._setting.search.tick(3 + bound.term.size // 40)
        return [
            _Link(form, bound, link, link.cost + bound.cost + 0.3 * (n > 0))
            for n, form in enumerate(_forms(bound.term))
        ]

    def _is_broken(self, link: _Link | None) -> bool:
        while link and not (
            link.bound and link.bound.source is not None and link.bound.source in self._broken
        ):
            link = link.before
        return link is not None

    def _finished(self, entry: tuple[float, int, _Link], effort: Effort) -> Theorem | None:
        setting, link = self._setting, entry[2]
        lone = [p for p in self._unmatched(link.term) if self._print(p) not in self._stated]
        harmful = [
            p
            for p in lone
            if p.op != "entry"
            and self._print(p) not in self._offered
            and hurts(setting, link.term, p)
        ]
        found = None
        with suppress(Unable):
            if not harmful or (link.cost and self.looked_at < 3):
                fact = has_sign(link.term, self._signs)
                found = closed(setting, fact, last_round=min(1, effort.round))
        may_end = link.cost and effort.depth and (effort.round or not self._is_detour(link.term))
        if found is None and may_end and _is_short(link.term, harmful):
            self._endings.append(entry)
            if len(self._endings) <= 2 + self.looked_at // 4:
                found = self._ended(link, effort, 1)
        with suppress(Unable):
            return found and self._joined(link, found)
        return None

    def _ended(self, link: _Link, effort: Effort, patience: int) -> Theorem | None:
        """The rest by the other tactics."""
        setting, fact = self._setting, has_sign(link.term, self._signs)
        setting.noted(("chains", fact), lambda: None)  # this search is its chain
        with setting.search.allowing(_FOR_AN_ENDING * patience):
            return setting.attempt(
                fact, Effort(min(1 + patience, effort.depth), effort.round, 9 * patience)
            )
        return None

    def _joined(self, link: _Link, found: Theorem) -> Theorem:
        with self._setting.search.finishing(_FOR_JOINING):
            return self._link_by_link(link, found)

    def _link_by_link(self, link: _Link, found: Theorem) -> Theorem:
        while link.before and link.bound:
            before, bound = link.before.term, link.bound
            try:
                premises = [found, bound.prove()]
            except Unable:
                self._broken.add(bound.source)
                self._setting.search.tried("a bound was not proved: {}", bound.term)
                raise
            if bound.term is not link.term:
                premises.append(Wanted(self._setting, bound.term, False).by_equality(link.term))
            hidden = [before, bound.term, link.term]
            found = abstractly(self._setting, has_sign(before, self._signs), premises, hidden)
            link = link.before
        return found


def _is_short(term: Term, lone: list[Term]) -> bool:
    """Whether the other tactics are worth a try: only a few plain sums are left."""
    bare = [part for summand in summands(term) for part in units(summand) if part in lone]
    return len(lone) <= 3 and (sum(map(weight, lone)) <= 5.5 or all(part in bare for part in lone))


def by_bounds(goal: Goal) -> Theorem | None:
    if not (goal.is_inequality and goal.effort.bounds):
        return None
    chains = goal.setting.noted(("chains", goal.fact), lambda: _Chains(goal.setting, goal))
    return chains.run(goal.effort) if chains else None
