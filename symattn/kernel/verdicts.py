"""The three verdicts, and the evidence that earns each."""

from collections.abc import Sequence
from dataclasses import dataclass

from symattn.kernel.claims import Claim, formula, joined
from symattn.kernel.errors import RuleError
from symattn.kernel.operators import FALSE
from symattn.kernel.points import Point, check_point, holds
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Formula


@dataclass(frozen=True, eq=False)
class Verdict:
    """A claim with its evidence. Making one checks the evidence, so every Verdict is earned.

    proved: a theorem for each statement to show, and a point that satisfies the assumptions.
    refuted: a point that satisfies the assumptions, where a statement is undefined or false.
    vacuous: a theorem that the assumptions are contradictory.
    """

    kind: str
    claim: Claim
    theorems: tuple[Theorem, ...]
    point: Point

    def __post_init__(self) -> None:
        goals = [formula(statement) for statement in self.claim.show]
        needed = {"proved": goals, "refuted": [], "vacuous": [FALSE]}
        if self.kind not in needed:
            raise RuleError(f"there is no verdict {self.kind!r}")
        check_theorems(self.claim, self.theorems, needed[self.kind])
        if self.kind == "vacuous":
            check_point(self.point, [])
            return
        check_point(self.point, self.claim.variables)
        if not all(holds(formula(statement), self.point) for statement in self.claim.assume):
            raise RuleError("the point does not satisfy the assumptions")
        if self.kind == "refuted" and holds(joined("and", *goals), self.point):
            raise RuleError("the claim holds at the point")

    @property
    def trusts(self) -> list[str]:
        return ["kernel", "z3"] if any(t.uses_z3 for t in self.theorems) else ["kernel"]


def check_theorems(claim: Claim, theorems: Sequence[Theorem], goals: list[Formula]) -> None:
    """Require that the theorems derive exactly the goals from the claim's assumptions alone."""
    if not all(type(t) is Theorem for t in theorems) or [t.fact for t in theorems] != goals:
        raise RuleError("the theorems do not conclude what the verdict needs")
    assumed = {formula(statement) for statement in claim.assume}
    if not all(theorem.hypotheses <= assumed for theorem in theorems):
        raise RuleError("a theorem rests on something that the claim does not assume")
