"""How hard the scalar prover tries, and what its contexts share."""

from dataclasses import dataclass, field
from operator import le

from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Formula, Signs, Term


@dataclass(frozen=True)
class Effort:
    fuel: int = 0  # nested algebraic steps
    witnesses: int = 0  # how large a search for a polynomial's witness may be, from 0 to 4
    z3: int = 0  # steps for each call
    depth: int = 0  # nested uses of the mean value theorem
    boxes: int = 0
    cuts: int = 0  # nested cuts of the domain
    renames: bool = False  # whether a change of variable may be tried
    logs: bool = False  # whether the goal may be replaced by its logarithm or exponential

    def within(self, other: "Effort") -> bool:
        return all(map(le, vars(self).values(), vars(other).values()))


@dataclass(frozen=True)
class Round:
    effort: Effort
    steps: int


@dataclass
class Shared:
    """One for a context and all its branches."""

    anchors: dict[Term, Term] = field(default_factory=dict)
    proved: dict[tuple[Term, Signs], Theorem] = field(default_factory=dict)  # in any branch
    stands_for: dict[Term, Term] = field(default_factory=dict)  # a point on the way to an unknown
    z3_tried: dict[tuple[Formula, ...], float] = field(default_factory=dict)  # steps, in vain
    effort: Effort | None = None  # of the present round
    left_open: tuple[Formula, tuple[Formula, ...]] | None = None  # a subgoal, and its cases
