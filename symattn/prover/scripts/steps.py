"""The lines of a proof script, and how each is checked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from symattn.certificates.tables import in_order
from symattn.errors import InputError, suggestion
from symattn.kernel.claims import Claim
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import SIZE, Term
from symattn.kernel.verdicts import Verdict
from symattn.library.lemmas import stored_theorems
from symattn.prover.hints import Hints
from symattn.prover.outcomes import Options, Outcome, Unknown
from symattn.prover.settling import settle
from symattn.syntax.latex import claim_latex
from symattn.syntax.printing import statements_text


@dataclass
class Line:
    wanted: str  # the evidence that the script says it has
    statement: str
    origin: str
    because: str = ""
    claim: Claim | None = None
    formulas: tuple[tuple[str, str], ...] = ()
    name: str | None = None
    hints: Hints = field(default_factory=Hints)
    using: list[Step] = field(default_factory=list)
    run: Callable[[], bool] | None = None
    stored: str | None = None  # the name of a lemma of the library
    outcome: Outcome | None = None

    def cited_from(self, source: str) -> Line:
        """This line in another script, where the first one's abbreviations mean nothing."""
        claim = self.claim
        if claim is None:
            return self
        statement, formulas = described(claim)
        because = f"{self.name}, from {source}"
        return replace(self, statement=statement, formulas=formulas, because=because, name=None)

    def settled(self, seconds: float) -> Outcome:
        if self.outcome is None:
            self.outcome = self._settled(seconds)
        return self.outcome

    def spare_lines(self) -> list[Line]:
        """Those in `using` that have assumptions, and that the proof does without."""
        steps = set(map(id, in_order(self._theorems)))
        return [
            line
            for line in (step.line for step in self.using)
            if any(theorem.hypotheses for theorem in line._theorems)
            and steps.isdisjoint(map(id, line._theorems))
        ]

    @property
    def _theorems(self) -> tuple[Theorem, ...]:
        verdict = self.outcome and self.outcome.verdict
        return verdict.theorems if isinstance(verdict, Verdict) else ()

    def _settled(self, seconds: float) -> Outcome:
        lemmas = (
            [(theorem, dict[Term, Term]()) for theorem in stored_theorems(self.stored)]
            if self.stored
            else []
        )
        for step in self.using:
            earlier = step.line.settled(seconds).verdict
            if not isinstance(earlier, Verdict) or earlier.kind != "proved":
                return Outcome(Unknown(f"it uses a step that is not proved: {step.line.statement}"))
            lemmas += [(theorem, step.values) for theorem in earlier.theorems]
        if self.claim is None:
            return Outcome(Unknown("it states no claim"))
        return settle(self.claim, seconds, Options(), replace(self.hints, lemmas=lemmas))


def described(claim: Claim) -> tuple[str, tuple[tuple[str, str], ...]]:
    """The claim as one sentence, and as formulas."""
    statement = statements_text(claim.show)
    if claim.assume:
        statement = f"if {statements_text(claim.assume)}, then {statement}"
    return statement, tuple(pair for pair in claim_latex(claim) if pair[0] in ("assume", "show"))


def as_typed(show: str, assume: list[str]) -> str:
    """The claim as one sentence, in the script's own words."""
    parts = [f"({part})" if " or " in str(part) else str(part) for part in assume]
    return f"if {' and '.join(parts)}, then {show}" if parts else str(show)


@dataclass(frozen=True)
class Step:
    """A step of a script, to use in a later one."""

    line: Line
    values: dict[Term, Term]
    _read: Callable[[str, str, str], Term]

    def at(self, **values: str) -> Step:
        """The same step with expressions for some of its variables, all replaced at once."""
        claim = self.line.claim
        known = {x.name: x for x in (claim.variables if claim else ())}
        for name in values.keys() - known.keys():
            raise InputError(f"the step has no variable {name!r} to set; {suggestion(name, known)}")
        chosen = {known[n]: self._read(v, n, known[n].kind) for n, v in values.items()}
        for x, value in list(chosen.items()):
            for size, length in zip(x.shape, value.shape, strict=True):
                if size is not length and (
                    size.op != SIZE or chosen.setdefault(size, length) is not length
                ):
                    raise InputError(f"the value for {x.name} does not have the size that it needs")
        return replace(self, values=self.values | chosen)
