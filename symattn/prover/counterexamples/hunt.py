"""The search for one point, through ever larger sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from flint import ctx

from symattn.kernel.claims import Claim
from symattn.kernel.errors import Unable
from symattn.kernel.points import Point
from symattn.kernel.terms import REAL, Term
from symattn.prover.budget import OutOfSteps, OutOfTime, Search
from symattn.prover.counterexamples.layouts import MOST_WORK, Extent, Layout
from symattn.prover.counterexamples.proposals import Proposals
from symattn.prover.counterexamples.simplest import shrink
from symattn.prover.counterexamples.target import (
    Assignment,
    Found,
    Proposal,
    Target,
    first_accepted,
    is_wanted,
)
from symattn.prover.numeric import BITS

if TYPE_CHECKING:
    from symattn.prover.counterexamples.evolution import Evolution

_STEPS = {True: (300, 5000, 10_000, 15_000), False: (1500, 5000, 10_000, 15_000)}  # by `refuting`
_DIAGONALS = ((1,), (1, 2), (1, 2, 3), (2, 3, 4))  # by level; with no assumption, 1 is size 2
_SHRINKING, _SMALLER, _CLEARER = 2000, 400, 2500  # steps for improving a point that was found
_FOR_A_FEW_REALS = 2400  # at level 1, which many true claims go through
_LONGEST = 8192
_Way = Callable[[Proposals, int], Iterator[Proposal]]
Attempt = Callable[[], Found | None]
Stage = tuple[float, Attempt]  # with its share of the steps


class Hunt:
    """The search for one point. Each level tries harder than the one before."""

    def __init__(self, claim: Claim, search: Search, refuting: bool) -> None:
        self._search, self._refuting = search, refuting
        self._extent = Extent(claim, refuting)
        self._has_only_reals = all(x.op == REAL for x in claim.variables)
        self._proposals: dict[object, Proposals] = {}
        self._evolutions: dict[object, Evolution] = {}
        self.searched_up_to = 0  # the largest size at which all entries have varied freely

    def find(self, level: int) -> Point | None:
        with ctx.workprec(BITS):
            is_brief = self._refuting and level == 1 and self._has_only_reals
            steps = _FOR_A_FEW_REALS if is_brief else _STEPS[self._refuting][level]
            found = self._first(self._plan(level), steps)
            if found is None:
                return None
            with self._search.uninterrupted():
                return self._improved(found)

    def _layouts(self, count: int, only_sizes: bool = False) -> list[Layout]:
        found: list[Layout] = []
        with self._search.allowing(100 * count):
            for layout in islice(self._extent.layouts(self._search, only_sizes), count):
                found.append(layout)
        return found

    def _plan(self, level: int) -> list[Stage]:
        """Small numbers first. Ball arithmetic suits few unknowns, and floats suit many."""
        extent, layouts = self._extent, self._layouts(5 * (level + 1))
        if layouts and (level or not self._refuting):  # however long it is, it is the shortest
            with self._search.uninterrupted(), suppress(Unable):
                self._written_out(layouts[0])
        simple, contrived = (
            [partial(self._exactly, layout, way, level) for layout in layouts[:count]]
            for way, count in ((Proposals.simple, None), (Proposals.contrived, 1 + 2 * level))
        )
        if self._refuting and not level:
            return _shared(3, simple) + _shared(1 if extent.sizes else 6, contrived)
        sizes = self._layouts(1 + level * len(extent.sizes), only_sizes=True)
        sizes += filter(None, map(extent.diagonal, _DIAGONALS[level]))
        distinct = {_key(layout): layout for layout in sizes}.values()
        small = [partial(self._in_floats, layout, {}, 4 + 4 * level) for layout in distinct]
        long = list(self._long_stages(sizes[-1], level)) if level and sizes else []
        has_entries = any(x.shape for x in extent.variables)
        if has_entries and extent.sizes and level > 1:
            long += self._middling_stages(level)
        if has_entries and self._refuting:
            in_floats = _shared(5, small) + _shared(3, long)
            return _shared(2, simple, 0.9) + in_floats + _shared(1, contrived)
        if self._has_only_reals and self._refuting and level == 1:
            return _shared(1, simple) + _shared(4, small) + _shared(6, contrived)
        exact = _shared(4 if has_entries else 1, simple, 0.6) + _shared(5, contrived, 0.8)
        return exact + _shared(3, small) + _shared(2, long)

    def _middling_stages(self, level: int) -> Iterator[Attempt]:
        """For what runs of equal entries cannot make, such as a ramp or the identity."""
        extent = self._extent
        ramp = Layout(dict.fromkeys(extent.sizes, 12 if level == 2 else 32))
        is_cheap = not extent.has_eigenvalues and extent.work(ramp) < MOST_WORK // 50
        if is_cheap and not extent.is_exchangeable:
            yield partial(self._in_floats, ramp, {}, 32)
        if any(x.kind == "m" for x in extent.variables):
            yield partial(self._patterns, dict.fromkeys(extent.sizes, 8 if level == 2 else 12))

    def _patterns(self, sizes: Mapping[Term, int]) -> Found | None:
        whole = {**sizes, **dict.fromkeys(self._extent.indices + self._extent.counters, 0)}
        layout = Layout(whole, {size: (1,) * n for size, n in sizes.items()})
        return self._exactly(layout, Proposals.simple, 1)

    def _long_stages(self, base: Layout, level: int) -> Iterator[Attempt]:
        """All sizes long, then each alone. What is linear in the length can go the furthest."""
        extent = self._extent
        base = extent.diagonal(1) or base
        groups = [extent.sizes] if extent.sizes or extent.counters else []
        groups += [[size] for size in extent.sizes if len(extent.sizes) > 1]
        for group in groups:
            cap = _LONGEST if extent.is_exchangeable else (64, 512, 4096)[level - 1]
            cap = min(cap, 16) if extent.has_eigenvalues else cap
            while cap > 4:
                whole = {**base.whole, **dict.fromkeys(group + extent.counters, cap)}
                if extent.work(Layout(whole)) <= MOST_WORK // (1 if extent.is_exchangeable else 8):
                    yield partial(self._in_floats, base, dict.fromkeys(group, cap), cap)
                    break
                cap = cap * 3 // 4

    def _written_out(self, layout: Layout) -> Proposals:
        if (key := _key(layout)) not in self._proposals:
            target = Target(self._extent, layout, self._search)
            self._proposals[key] = Proposals(target, self._search)
        return self._proposals[key]

    def _exactly(self, layout: Layout, way: _Way, level: int) -> Found | None:
        proposals = self._written_out(layout)
        return first_accepted(proposals.target, way(proposals, level))

    def _in_floats(self, layout: Layout, caps: dict[Term, int], reach: int) -> Found | None:
        # NumPy takes as long to load as an easy claim takes to prove.
        from symattn.prover.counterexamples.evolution import Evolution
        from symattn.prover.counterexamples.rounding import evolved
        from symattn.prover.counterexamples.spaces import Space

        key = _key(layout), *caps.items(), reach if self._extent.counters else 0
        if key not in self._evolutions:
            space = Space(self._extent, layout, caps, reach, self._search)
            if not 0 < len(space.is_real) <= 200:
                return None
            is_dear = reach > 16 and not self._extent.is_exchangeable
            width = 6 if is_dear else 16 if self._extent.assumed else 32
            self._evolutions[key] = Evolution(space, width)
        evolution = self._evolutions[key]
        try:
            return evolved(evolution, self._search)
        finally:
            least = min(layout.whole.values(), default=0)
            if evolution.has_met_the_assumptions and not caps and least <= 8:
                self.searched_up_to = max(self.searched_up_to, least)

    def _first(self, plan: list[Stage], steps: float) -> Found | None:
        search = self._search
        end = search.spent + steps
        for n, (share, stage) in enumerate(plan):
            allowed = (end - search.spent) * share / sum(later for later, _ in plan[n:])
            with search.allowing(allowed), suppress(Unable):
                if allowed > 0 and (found := stage()):
                    return found
        return None

    def _improved(self, found: Found) -> Point | None:
        """The best that the kernel confirms: of the smallest size, then with a visible gap."""
        target, (free, complete) = found
        points = [target.point(complete(free))]
        with suppress(OutOfSteps, OutOfTime, Unable):
            if self._refuting:
                found = self._smallest(found)
            target, best = found[0], self._shrunk(found)
            points.append(target.point(best))
            if target.is_faint(best) and not self._has_used_floats(target.layout):
                stage = partial(self._in_floats, Layout(target.layout.sizes), {}, 12)
                other = self._first([(1, stage)], _CLEARER)
                if other and not other[0].is_faint(best := self._shrunk(other)):
                    points.append(other[0].point(best))
        return next((point for point in points[::-1] if self._is_wanted(point)), None)

    def _has_used_floats(self, layout: Layout) -> bool:
        return (_key(layout), 0) in self._evolutions and self._has_only_reals

    def _is_wanted(self, point: Point) -> bool:
        assumed, shown = self._extent.wholes
        return is_wanted(assumed, shown if self._refuting else None, point)

    def _smallest(self, found: Found) -> Found:
        """Search again at each choice of smaller sizes, and bisect on a middling one."""
        layout = found[0].layout
        below = [
            other
            for other in self._layouts(6 * len(layout.sizes), only_sizes=True)
            if all(n <= min(4, layout.whole[x]) for x, n in other.whole.items())
        ]
        stages = [partial(self._in_floats, o, {}, 8) for o in below if o.whole != layout.sizes]
        if smaller := self._first(_shared(1, stages[:8]), _SMALLER * len(stages[:8])):
            return smaller
        for size, n in layout.sizes.items():
            low = 4 if n > 4 else 0
            while low + 1 < (high := found[0].layout.whole[size]):
                middle = (low + high) // 2
                attempts = self._shorter_stages(found[0].layout, size, middle)
                steps = _SMALLER * len(attempts) * (5 if self._extent.has_eigenvalues else 2)
                smaller = self._first(_shared(1, attempts), steps)
                found, low = (smaller, low) if smaller else (found, middle)
        return found

    def _shorter_stages(self, layout: Layout, size: Term, n: int) -> list[Attempt]:
        """None of them where that has been searched already."""
        caps = {x: m for x, m in layout.sizes.items() if m > len(layout.runs.get(x, range(m)))}
        sizes = layout.sizes | {size: n}
        if size in caps or not (n > 4 or caps) or not self._extent.allows(sizes):
            return []
        in_floats = partial(self._in_floats, Layout(sizes), caps, 8)
        is_short = max(sizes.values()) <= 12
        return [partial(self._patterns, sizes), in_floats] if is_short else [in_floats]

    def _shrunk(self, found: Found) -> Assignment:
        target, (free, complete) = found
        free, best = dict(free), complete(free)

        def keeps(completing: Callable[[Assignment], Assignment], point: Assignment) -> bool:
            with suppress(Unable):
                point = completing(point)
                if target.accepts(point) and (is_faint or not target.is_faint(point)):
                    best.update(point)
                    return True
            return False

        is_faint, steps = target.is_faint(best), _SHRINKING if self._refuting else _SHRINKING / 4
        if len(free) < len(best):
            with self._search.allowing(steps / 2):
                shrink(free, partial(keeps, complete))
        with self._search.allowing(steps):
            shrink(dict(best), partial(keeps, dict))
        return best


def _key(layout: Layout) -> object:
    return (*layout.whole.items(), *layout.runs.items())


def _shared(share: float, attempts: Sequence[Attempt], decay: float = 1) -> list[Stage]:
    weights = [decay**n for n in range(len(attempts))]
    return [(share * w / sum(weights), a) for w, a in zip(weights, attempts, strict=True)]
