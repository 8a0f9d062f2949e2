"""Questions about a claim's parts: which assumptions it needs, and how good a constant can be."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, product

from flint import fmpq

from symattn.errors import InputError, suggestion
from symattn.kernel.claims import Claim, Statement, compare, formula, meaning
from symattn.kernel.errors import TermError, Unable
from symattn.kernel.notation import add_up
from symattn.kernel.points import holds
from symattn.kernel.signs import is_total
from symattn.kernel.terms import INDEX, REAL, SIZE, Term, num, variable
from symattn.prover.checking import check_all, check_one
from symattn.prover.numeric import simple_near
from symattn.prover.outcomes import Options
from symattn.prover.results import CheckResult
from symattn.syntax.constants import Constants
from symattn.syntax.printing import brief, text

_LARGE = (2, 4, 16, 256, 2**16, 2**32)
_LADDER = [fmpq(1), *(value for n in _LARGE for value in (fmpq(n), fmpq(1, n))), fmpq(0)]
_LADDER += [fmpq(-n) for n in (1, *_LARGE)]
_GLANCE = Options(prove=False, levels=2)
_MOST_CHECKS, _MOST_UNDECIDED, _MOST_DOMAINS = 60, 4, 6


@dataclass(frozen=True)
class Dropped:
    """An assumption, and the result of the claim without it."""

    assumption: str
    result: CheckResult
    implied_by: str | None  # a domain or a declaration that does its work


def necessity(name: str, claim: Claim, timeout: float) -> list[Dropped]:
    """Each assumption alone. A chain counts link by link."""
    variants = [
        (f"{name}-without-{n + 1}", Claim(claim.assume[:n] + claim.assume[n + 1 :], claim.show))
        for n in range(len(claim.assume))
    ]
    found, results = [], check_all(variants, timeout)
    for dropped, (_, rest), result in zip(claim.assume, variants, results, strict=True):
        is_spare = result.verdict == "proved"
        implied_by = _implied_by(dropped, rest.assume, min(timeout, 2)) if is_spare else None
        found.append(Dropped(text(dropped), result, implied_by))
    return found


def _partial_parts(statement: Statement) -> Iterator[Term]:
    """The parts that can be undefined, and that are defined wherever the statement holds."""
    pending = list(statement.args) if statement.op in ("compare", "psd") else []
    for part in pending:
        if not part.loose and part.kind in "rvm" and not is_total(add_up(meaning(part))):
            yield part
            pending += () if part.op == "where" else part.args


def _implied_by(dropped: Statement, others: tuple[Statement, ...], timeout: float) -> str | None:
    """What gives the assumption unasked: another holds only where all its parts are defined."""

    def follows(*assumed: Statement) -> bool:
        return check_one("claim", Claim(assumed, (dropped,)), timeout).verdict == "proved"

    if any(x.op in (SIZE, INDEX) for x in dropped.free) and follows():
        return "the declarations"
    total = [other for other in others if not any(_partial_parts(other))]
    parts = {part: None for other in others for part in _partial_parts(other)}
    related = [part for part in parts if not part.free.isdisjoint(dropped.free)]
    for part in islice(sorted(related, key=lambda part: part.order), _MOST_DOMAINS):
        if follows(*total, compare(part, "==", part)):
            return None if follows(*total) else f"the domain of {brief(part)}"
    return None


@dataclass(frozen=True)
class Bracket:
    """Values of a constant at which the claim is proved and refuted; either may be missing."""

    proved: tuple[fmpq, CheckResult] | None
    refuted: tuple[fmpq, CheckResult] | None

    @property
    def width(self) -> fmpq | None:
        return abs(self.proved[0] - self.refuted[0]) if self.proved and self.refuted else None


def require_constant(claim: Claim, constant: str) -> None:
    reals = [x.name for x in claim.variables if x.op == REAL]
    if constant not in reals:
        advice = suggestion(constant, reals) if reals else "write a name in place of the number"
        raise InputError(f"--sharpen: the claim has no real variable {constant!r}; {advice}")


class _Sharpening:
    def __init__(self, name: str, claim: Claim, constant: Term, timeout: float) -> None:
        self._name, self._claim, self._constant, self._timeout = name, claim, constant, timeout
        self._results: dict[tuple[fmpq, bool], CheckResult] = {}

    def _at(self, value: fmpq) -> Claim:
        def filled(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
            return tuple(Constants().with_value(s, self._constant, num(value)) for s in statements)

        return Claim(filled(self._claim.assume), filled(self._claim.show))

    def allowed(self, value: fmpq) -> bool:
        """Whether the assumptions on the constant alone admit the value."""
        try:
            return all(holds(formula(s), {}) for s in self._at(value).assume if not s.free)
        except (TermError, Unable):
            return False

    def result(self, value: fmpq, glance: bool) -> CheckResult:
        if (value, glance) not in self._results:
            name = f"{self._name}-at-{str(value).replace('/', '-over-')}"
            options = _GLANCE if glance else Options()
            self._results[value, glance] = check_one(name, self._at(value), self._timeout, options)
        return self._results[value, glance]

    def with_verdict(self, verdict: str) -> dict[fmpq, CheckResult]:
        return {value: r for (value, _), r in self._results.items() if r.verdict == verdict}

    def fails(self, value: fmpq) -> bool:
        return (
            value in self.with_verdict("refuted") or self.result(value, True).verdict == "refuted"
        )

    def ends(self) -> tuple[fmpq, fmpq] | None:
        """Neighbours on a ladder of values, the first refuted and the second not."""
        tried: list[fmpq] = []
        for value in filter(self.allowed, _LADDER):
            tried = sorted([*tried, value])
            for a, b in pairwise(tried):
                if self.fails(a) != self.fails(b):
                    bad, good = (a, b) if self.fails(a) else (b, a)
                    if self.result(good, False).verdict == "proved":
                        return bad, good
        return None

    def narrow(self, bad: fmpq, good: fmpq, width: fmpq) -> None:
        """Bisect by a glance for counterexamples, which is quick, and prove only where it ends."""
        unsure = good
        while abs(unsure - bad) > width / 2:
            middle = _between(bad, unsure)
            bad, unsure = (middle, unsure) if self.fails(middle) else (bad, middle)
        undecided = 0
        for _ in range(_MOST_CHECKS):
            verdict = self.result(unsure, False).verdict
            bad = unsure if verdict == "refuted" else bad
            good = unsure if verdict == "proved" else good
            undecided += verdict not in ("proved", "refuted")
            room = width * 8 ** max(0, undecided - 1)  # a looser constant is easier to prove
            if abs(good - bad) <= room or undecided > _MOST_UNDECIDED:
                return
            step = room * fmpq(7, 8) * (1 if good > bad else -1)
            decided = verdict in ("proved", "refuted")
            unsure = _between(bad, good) if decided else simple_near(bad + step, room / 8)


def _between(a: fmpq, b: fmpq) -> fmpq:
    return simple_near((a + b) / 2, abs(a - b) / 4)


def sharpen(name: str, claim: Claim, constant: str, width: fmpq, timeout: float) -> Bracket:
    """The closest pair of values found with a proof at one and a counterexample at the other."""
    require_constant(claim, constant)
    search = _Sharpening(name, claim, variable(constant), timeout)
    if ends := search.ends():
        search.narrow(*ends, width)
    elif not search.with_verdict("refuted"):
        search.result(next(filter(search.allowed, _LADDER), fmpq(1)), False)
    proofs, failures = search.with_verdict("proved"), search.with_verdict("refuted")
    pairs = product(proofs.items() or [None], failures.items() or [None])
    return min((Bracket(*pair) for pair in pairs), key=lambda bracket: bracket.width or 0)
