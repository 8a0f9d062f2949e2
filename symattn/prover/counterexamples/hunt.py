"""The search for one point, through ever larger sizes."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from symattn.kernel.claims import Claim
from symattn.kernel.points import Point
from symattn.kernel.terms import REAL, SEQUENCE, RuleError
from symattn.prover.engine.budget import OutOfTime, Search
from symattn.prover.counterexamples.proposals import SHRINKING_SECONDS, Proposal, Proposals
from symattn.prover.counterexamples.target import Target

_SIZES = ((1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (2, 3), (3, 2), (3, 3), (4, 4))
Way = Callable[[Proposals, int], Iterator[Proposal]]


class Hunt:
    """The search for one point. Each call of `find` may try harder than the one before."""

    def __init__(self, claim: Claim, search: Search, refuting: bool) -> None:
        self._claim, self._search, self._refuting = claim, search, refuting
        sorts = {x.sort for x in claim.variables}
        sizes = [(d if sorts - {REAL} else 1, n if SEQUENCE in sorts else 1) for d, n in _SIZES]
        self._sizes = list(dict.fromkeys(sizes))
        self._hunts: dict[tuple[int, int], Proposals] = {}

    def find(self, level: int, seconds: float) -> Point | None:
        end = time.monotonic() + seconds
        sizes = self._sizes if level else [size for size in self._sizes if size[0] < 4]
        plan = [(size, Proposals.simple) for size in sizes]
        plan += [(size, Proposals.contrived) for size in sizes[: 2 + 3 * level]]
        for n, (size, way) in enumerate(plan):
            # No size may use up the time of those after it, as it may hold no point at all.
            share = min(1, 2 / (len(plan) - n)) if len(sizes) > 1 else 1
            self._search.allow(share * (end - time.monotonic()))
            if (found := self._first(size, way, level)) is not None:
                self._search.allow(SHRINKING_SECONDS / 2)
                smaller = sizes[: sizes.index(size)] if way is Proposals.simple else []
                harder = (self._first(other, Proposals.contrived, 0) for other in smaller)
                return next(filter(None, harder), found)
        return None

    def _first(self, size: tuple[int, int], way: Way, level: int) -> Point | None:
        with suppress(RuleError, OutOfTime):
            self._search.tick()
            if size not in self._hunts:
                self._hunts[size] = Proposals(
                    Target(self._claim, *size, self._refuting), self._search
                )
            hunt = self._hunts[size]
            for free, context in way(hunt, level):
                self._search.tick()
                if hunt.accepts(free, context):
                    return hunt.simplest(free, context)
        return None
