"""A claim written out at one size, and the test of a candidate point against it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from symattn.kernel.claims import ANY, Claim, Fact
from symattn.kernel.definitions import meaning
from symattn.kernel.points import Point, check_point, entries, holds
from symattn.kernel.signs import domain
from symattn.kernel.terms import REAL, VECTOR, RuleError, Term, num, partial_parts
from symattn.prover.numeric import Values, seen_signs, value_of
from symattn.prover.engine.samples import generic_point

Assignment = dict[Term, Term]  # a constant for each entry of the point


def with_conditions(fact: Fact) -> list[Fact]:
    """The fact, after those that make it defined."""
    return [*(domain(p) for p in partial_parts(fact.term) if p.op != "power"), fact]


def leaves(value: Any) -> Iterator[Term]:
    if isinstance(value, Term):
        yield value
    else:
        for part in value:
            yield from leaves(part)


class Target:
    """Wants a point that satisfies the assumptions and, if `refuting`, breaks the claim."""

    def __init__(self, claim: Claim, dim: int, length: int, refuting: bool) -> None:
        self.claim, self.refuting = claim, refuting
        self._shape = generic_point(claim.variables, dim, length)
        self.variables = list(leaves(self._shape.values()))
        self.rows = [
            row
            for x, value in self._shape.items()
            for row in (() if x.sort == REAL else (value,) if x.sort == VECTOR else value)
        ]
        self.assumed = [self._written(r.fact) for r in claim.assume]
        shown = [self._written(r.fact) for r in claim.show] if refuting else []
        self._required = list(dict.fromkeys(f for a in self.assumed for f in with_conditions(a)))
        self._promised = list(dict.fromkeys(f for s in shown for f in with_conditions(s)))
        self.failures = [
            Fact(f.term, ANY - f.signs) for f in self._promised[::-1] if f not in self._required
        ]
        self.sides = {
            fact.term: [entries(meaning(side), self._shape) for side in (r.left, r.right)]
            for r, fact in zip(claim.show, shown, strict=False)
            if r.left.sort == REAL
        }
        self._seen: set[tuple[Term, ...]] = set()

    def _written(self, fact: Fact) -> Fact:
        return Fact(entries(fact.term, self._shape), fact.signs)

    def point(self, assignment: Assignment) -> Point:
        def filled(value: Any) -> Any:
            return assignment[value] if isinstance(value, Term) else tuple(map(filled, value))

        return {x: filled(value) for x, value in self._shape.items()}

    def looks_right(self, values: Values) -> bool:
        """False only if ball arithmetic shows that the point is not what we want."""
        if not all(seen_signs(value_of(f.term, values)) & f.signs for f in self._required):
            return False
        return not self.refuting or not all(
            seen_signs(value_of(f.term, values)) <= f.signs for f in self._promised
        )

    def accepts(self, assignment: Assignment) -> bool:
        values = {x: v for x, c in assignment.items() if (v := value_of(c, {})) is not None}
        key = tuple(assignment.get(x, num(0)) for x in self.variables)
        if key in self._seen or len(values) < len(assignment):
            return False
        with suppress(RuleError):
            point = self.point(assignment)
            if self.looks_right(values):
                check_point(point, self.claim.variables)
                if all(holds(r.fact, point) for r in self.claim.assume) and not (
                    self.refuting and all(holds(r.fact, point) for r in self.claim.show)
                ):
                    return True
        self._seen.add(key)
        return False
