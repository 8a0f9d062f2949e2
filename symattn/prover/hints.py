"""What a proof script adds to a claim. A bad hint can lose a proof, and never makes a wrong one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term
from symattn.library.lemmas import Lemma
from symattn.prover.scalar import ScalarHints

Use = tuple[Theorem, dict[Term, Term]]  # an earlier step, with values for some of its variables


@dataclass(frozen=True)
class Hints:
    lemmas: Sequence[Use] = ()
    scalar: ScalarHints = field(default_factory=ScalarHints)
    segment: dict[Term, Term] = field(default_factory=dict)  # where each variable starts
    multiplier: Term | None = None
    induction: Term | None = None
    library: Sequence[Lemma] | None = None  # in place of the stored one, while that is built

    @property
    def terms(self) -> list[Term]:
        scalar = [
            *self.scalar.splits,
            *self.scalar.anchors.values(),
            *(self.scalar.substitution or ()),
        ]
        values = [value for _, values in self.lemmas for value in values.values()]
        own = [*self.segment.values(), *filter(None, (self.multiplier, self.induction))]
        return [*scalar, *values, *own]


NO_HINTS = Hints()
