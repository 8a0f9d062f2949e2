"""What one search shares: its clock, its randomness, its hints and its effort."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from random import Random

from symattn.kernel.claims import Fact
from symattn.kernel.terms import Term, variable


class OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class Effort:
    fuel: int = 0  # nested algebraic steps that the kernel checks by itself
    z3: float = 0.0  # seconds for each call
    depth: int = 0  # nested uses of the mean value theorem
    boxes: int = 0
    cuts: int = 0  # nested cuts of the domain
    renames: bool = False  # whether a change of variable may be tried
    logs: bool = False  # whether the goal may be replaced by its logarithm or exponential

    def within(self, other: "Effort") -> bool:
        return all(a <= b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))


@dataclass
class Search:
    taken: set[str]  # names that a new variable must avoid
    end: float = float("inf")
    deadline: float = float("inf")  # of the present stage; never later than the end
    use_samples: bool = True
    anchors: dict[Term, Term] = field(default_factory=dict)
    rng: Random = field(default_factory=lambda: Random(0))
    z3_tried: dict[tuple[Fact, ...], float] = field(default_factory=dict)  # in vain, for so long
    left_open: tuple[Fact, tuple[Fact, ...]] | None = None  # a subgoal, and the cases it is in
    round: Effort | None = None

    def allow(self, seconds: float) -> None:
        self.deadline = min(self.end, time.monotonic() + seconds)

    @contextmanager
    def whatever_the_stage(self) -> Iterator[None]:
        """For work that every later stage needs, and that must not be left half done."""
        deadline, self.deadline = self.deadline, self.end
        try:
            yield
        finally:
            self.deadline = deadline

    def tick(self, between_stages: bool = True) -> None:
        """Stop if time is up. Work that later stages share goes on until the very end."""
        if time.monotonic() > (self.deadline if between_stages else self.end):
            raise OutOfTime

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def fresh(self, letter: str) -> Term:
        name = next(name for n in count(1) if (name := f"{letter}{n}") not in self.taken)
        self.taken.add(name)
        return variable(name)
