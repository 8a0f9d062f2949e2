"""The search for one point, through ever larger sizes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from flint import ctx

from symattn.kernel.claims import Claim, joined
from symattn.kernel.errors import Unable
from symattn.kernel.points import TRUE, Point
from symattn.prover.budget import OutOfSteps, OutOfTime, Search
from symattn.prover.counterexamples.layouts import Extent, Layout
from symattn.prover.counterexamples.proposals import Proposals
from symattn.prover.counterexamples.simplest import Proposal, shrink
from symattn.prover.counterexamples.target import Assignment, Target, is_wanted
from symattn.prover.numeric import BITS

_STEPS = {True: (300, 5000, 10_000, 15_000), False: (1500, 5000, 10_000, 15_000)}  # by `refuting`
_SHRINKING = 3000
Found = tuple[Target, Proposal]
Stage = tuple[float, Callable[[], Iterable[Found]]]  # with its share of a level's steps


class Hunt:
    """The search for one point. Each level tries harder than the one before."""

    def __init__(self, claim: Claim, search: Search, refuting: bool) -> None:
        self._search, self._refuting = search, refuting
        self._extent = Extent(claim, refuting)
        self._layouts: list[Layout] = []
        self._proposals: dict[int, Proposals] = {}
        self.searched_up_to = 0  # the largest size at which every entry has varied

    def find(self, level: int) -> Point | None:
        with ctx.workprec(BITS):
            found = self._first(self._plan(level), _STEPS[self._refuting][level])
            return found and self._finished(found)

    def _plan(self, level: int) -> list[Stage]:
        wanted = 6 * (level + 1)
        if len(self._layouts) < wanted:
            layouts: list[Layout] = []
            with self._search.allowing(300 * 3**level):
                for layout in self._extent.layouts(self._search):
                    if len(layouts := [*layouts, layout]) == wanted:
                        break
            self._layouts = max(self._layouts, layouts, key=len)
        places = range(len(self._layouts))
        plan: list[Stage] = [(1, partial(self._proposed, n, "simple", level)) for n in places]
        return plan + [(3, partial(self._proposed, n, "contrived", level)) for n in places[:4]]

    def _proposed(self, place: int, way: str, level: int) -> Iterator[Found]:
        if place not in self._proposals:
            target = Target(self._extent, self._layouts[place], self._search)
            self._proposals[place] = Proposals(target, self._search)
        proposals = self._proposals[place]
        return ((proposals.target, proposal) for proposal in getattr(proposals, way)(level))

    def _first(self, plan: list[Stage], steps: float) -> Found | None:
        search = self._search
        end = search.spent + steps
        for n, (share, stage) in enumerate(plan):
            allowed = (end - search.spent) * share / sum(later for later, _ in plan[n:])
            with search.allowing(allowed), suppress(Unable):
                for target, proposal in stage():
                    if _completed(target, proposal) is not None:
                        return target, proposal
        return None

    def _finished(self, found: Found) -> Point | None:
        target, (free, complete) = found
        with self._search.uninterrupted():
            first = complete(free)
            best = dict(first)
            with suppress(OutOfSteps, OutOfTime), self._search.allowing(_SHRINKING):
                shrink(best, target.accepts)
        assumed = joined("and", *self._extent.assumed or [TRUE])
        shown = joined("and", *self._extent.shown) if self._refuting else None
        points = map(target.point, (best, first))
        return next((point for point in points if is_wanted(assumed, shown, point)), None)


def _completed(target: Target, proposal: Proposal) -> Assignment | None:
    free, complete = proposal
    with suppress(Unable):
        if target.accepts(assignment := complete(free)):
            return assignment
    return None
