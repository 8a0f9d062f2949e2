"""A long counterexample has few runs of equal entries, so a range is checked once for each run."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby, pairwise

from symattn.coq.files import Code, File, is_root, node
from symattn.coq.known import COMPUTED, Agreement, Known
from symattn.coq.reading import subtracted
from symattn.coq.substitution import Congruence
from symattn.coq.sums import MAX_PLACES, places, whole_ends
from symattn.kernel.operators import NEGATIVE, POSITIVE, has_sign, is_integer, partial_parts
from symattn.kernel.points import Point, Value
from symattn.kernel.terms import Formula, Term, ends, num, opened, rebuilt, unused_names, variable

_SHORT = 8  # places, which are as quickly written out
Run = tuple[int, int]


def _runs_of(values: tuple[Value, ...]) -> Iterator[tuple[int, Value]]:
    """Where each run ends, and its entry."""
    end = 0
    for value, run in groupby(values):
        end += len(list(run))
        yield end, value


def tabulated(file: File, value: Value) -> Code:
    if isinstance(value, Term):
        return file.code(value)
    runs = (file.filled(f"({end}%Z, {{}})", tabulated(file, x)) for end, x in _runs_of(value))
    return file.listed(runs)


def _ends_of_runs(value: Value, depth: int) -> set[int]:
    if isinstance(value, Term):
        return set()
    if depth == 0:
        return {end for end, _ in _runs_of(value)}
    return {end for _, row in _runs_of(value) for end in _ends_of_runs(row, depth - 1)}


def _place_in(binder: Term) -> Term:
    return variable(next(iter(unused_names(binder))))


def _tested(part: Term) -> tuple[Term, ...]:
    """An argument of which only the sign matters, and then the others; or nothing."""
    if part.op == "given" and is_root(guard := part.args[-1]):
        return guard.args[0], node(part).args[0]
    return part.args if part.op in ("if", "fact") else ()


def _compared_with(test: Term, j: Term) -> Term | None:
    """c, if the test is j - c or c - j."""
    if test is j:
        return num(0)
    sides = subtracted(test) if test.op == "add" and not test.loose else None
    others = [side for side in sides or () if side is not j]
    return others[0] if len(others) == 1 and j not in others[0].free else None


class Runs:
    """Its binders have numbers for ends."""

    def __init__(
        self,
        known: Known,
        point: Point,
        tables: Mapping[Term, Code],
        value: Callable[[Term], Agreement],
        proof: Callable[[Formula], Code],
    ) -> None:
        self.known, self.point, self.tables = known, point, tables
        self.value, self.proof = value, proof

    def of(self, binder: Term) -> list[Run] | None:
        """None if the range is short, or if the body depends on the place in another way."""
        low, high = (end.number for end in ends(binder))
        if low.q != 1 or high.q != 1 or high - low <= _SHORT:
            return None
        j, cuts = _place_in(binder), {int(low), int(high)}
        pending, seen = [opened(binder, j, n) for n in range(2, len(binder.args))], set()
        while pending:
            if (part := pending.pop()) is j:
                return None
            if j in part.free and part not in seen:
                seen.add(part)
                found, rest = self._cuts(part, j)
                cuts |= {cut for cut in found if low < cut < high}
                pending += rest
        return list(pairwise(sorted(cuts))) if len(cuts) <= MAX_PLACES else None

    def _cuts(self, part: Term, j: Term) -> tuple[set[int], tuple[Term, ...]]:
        """The places where a part may change, and its arguments that are still to be looked at."""
        args = part.args
        if part.op == "entry" and j in args and sum(j in arg.free for arg in args) == 1:
            return _ends_of_runs(self.point[args[0]], args.index(j) - 1), ()
        if (tested := _tested(part)) and (other := _compared_with(tested[0], j)):
            is_plain = other in self.point or (is_integer(other) and not partial_parts(other))
            k = self.value(other).right if is_plain else other
            if k.op == "num" and k.number.q == 1:
                return {int(k.number), int(k.number) + 1}, tested[1:]
        if part.op == "given":
            return set(), node(part).args
        return set(), args

    def places(self, binder: Term) -> list[Term]:
        """Places at which the body takes all its values."""
        runs = self.of(binder)
        return [num(start) for start, _ in runs] if runs else places(binder)

    def _alike(self, binder: Term, run: Run, joined: Callable[..., Code]) -> Code:
        """`joined` gets the equation of each body, between any place of the run and its first."""
        known, j, (a, b) = self.known, _place_in(binder), map(num, run)
        place, positions = known.place(a, b, j), range(2, len(binder.args))
        if run[1] == run[0] + 1:
            bodies = (known.file.body(binder, n) for n in positions)
            equations = [known.by("run_of_one", body, place, COMPUTED) for body in bodies]
        else:
            along = _Along(self, j, place, run[0])
            pairs = ((opened(binder, j, n), opened(binder, a, n)) for n in positions)
            equations = [along.equation(known, *pair) for pair in pairs]
        return known.file.fun([j, place], joined(*equations))

    def first(self, binder: Term, run: Run) -> tuple[Term, Code]:
        """A sum or product with its first run split off, and the equation that says so."""
        (a, b), known = run, self.known
        value, count = opened(binder, num(a)), num(b - a)
        rest = rebuilt(binder, [num(b), *binder.args[1:]])
        whole = count * value + rest if binder.op == "sum" else value ** (b - a) * rest
        numbers = f"({a})", str(b - a), whole_ends(binder)[1]
        lemma, alike = f"{binder.op.title()}_run", self._alike(binder, run, lambda same: same)
        return whole, known.by(lemma, known.file.body(binder), *numbers, alike, COMPUTED)

    def everywhere(
        self, binder: Term, body: Code, proofs: list[Code], joined: Callable[..., Code]
    ) -> Code:
        """That a formula holds in all the range, from its proofs at `places`."""
        by, (low, high), runs = self.known.by, whole_ends(binder), self.of(binder)
        if runs is None:
            each = self.known.file.conjoined(proofs)
            return by("proj2", by("All_written", low, high, body), each)
        proof = by("proj2", by("All_written", high, high, body), "I")
        for run, part in reversed(list(zip(runs, proofs, strict=True))):
            limits = (f"({end})" for end in run)
            proof = by(
                "All_run", body, *limits, high, self._alike(binder, run, joined), part, proof
            )
        return proof


class _Along(Congruence):
    """Between a term at the place j of a run, and at its start."""

    def __init__(self, runs: Runs, j: Term, place: Code, start: int) -> None:
        self.runs, self.j, self.place, self.start = runs, j, place, start

    def directly(self, known: Known, a: Term, b: Term) -> Code | None:
        by, j = known.by, self.j
        if a.op == "entry" and j in a.args:
            x, *subscripts = a.args
            lemma = "table" if x.kind == "v" else "rows" if subscripts[0] is j else "columns"
            others = (k for k in subscripts if k is not j)
            return by(f"{lemma}_run", self.runs.tables[x], *others, self.place, COMPUTED)
        if (tested := _tested(a)) and (other := _compared_with(tested[0], j)):
            (test, at_start), *pairs = zip(tested, _tested(b), strict=True)
            sides = self._on_one_side(known, test, at_start, other)
            equations = (self.equation(known, *pair) for pair in pairs)
            if a.op == "given":
                return by("Given_alike", num(a.args[-1].number), sides, *equations)
            return by("Cond_alike" if a.op == "if" else "fact_alike", a.signs, sides, *equations)
        return None

    def _on_one_side(self, known: Known, test: Term, at_start: Term, other: Term) -> Code:
        by, value = known.by, self.runs.value(other)
        is_below, is_first = self.start < value.right.number, self.j in (test, *test.args[:1])
        both = by("run_below" if is_below else "run_above", self.place, value.proof, COMPUTED)
        signs = NEGATIVE if is_below == is_first else POSITIVE
        comparison = by("proj1" if is_first else "proj2", both)
        if test is self.j:
            fact = by("fact_of_zero", comparison)
        else:
            fact = known.as_fact(has_sign(test, signs), comparison, other, self.j)
        facts = by("conj", fact, self.runs.proof(has_sign(at_start, signs)))
        return by("or_introl" if signs == NEGATIVE else "or_intror", facts)
