"""Bounding a norm or an absolute value from the outside in, down to those that the goal offers.

Each factor and summand is bounded apart from the others, so the work adds up where a chain of
bounds on the whole goal would multiply it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from itertools import product as choices

from symattn.kernel.errors import Unable
from symattn.kernel.operators import NONNEGATIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import SIZE, Formula, Term, num, product, rebuilt, total
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.bounds.absolute import of_absolute
from symattn.prover.indexed.bounds.base import Bound, Wanted
from symattn.prover.indexed.bounds.known import Stated, by_lemmas, fingerprint
from symattn.prover.indexed.closing import closed
from symattn.prover.indexed.collecting import collected, telescoped
from symattn.prover.indexed.forms import (
    AGGREGATES,
    absolute,
    aggregates,
    is_root,
    operators_in,
    outer_parts,
    sides,
    weight,
    whole_parts,
)
from symattn.prover.indexed.grounding import ground, places_for
from symattn.prover.indexed.setting import Goal, Setting

_STEPS, _FOR_JOINING = 1200, 3000
_KEPT, _TRIED = 2, 6  # bounds on one part, and on the whole side


def by_lengths(goal: Goal) -> Theorem | None:
    larger, smaller = sides(goal.term)
    if not (goal.is_inequality and goal.effort.bounds and _lengths(smaller)):
        return None
    with goal.setting.search.allowing(_STEPS * (1 + goal.effort.round)):
        descent = goal.setting.noted(
            ("lengths", goal.term), lambda: _Descent(goal.setting, goal.term, larger)
        )
        for bound in islice(descent.bounds(smaller), _TRIED):
            rest = has_sign(larger - bound.term, goal.signs)
            goal.setting.search.tried("bound its lengths by {}", bound.term)
            with suppress(Unable):
                if bound.term is not smaller and goal.setting.allows(rest):
                    return _joined(goal, _left_over(goal.setting, rest), bound)
    return None


def bound_by_numbers(setting: Setting, length: Term) -> tuple[Term, Theorem] | None:
    """An upper bound with no length left in it, from what is known of the lengths of its parts."""

    def found() -> tuple[Term, Theorem] | None:
        with setting.search.allowing(_STEPS):
            for bound in islice(_Descent(setting, length, num(0)).bounds(length), _TRIED):
                with suppress(Unable), setting.search.finishing(_FOR_JOINING):
                    return bound.term, bound.prove()
        return None

    return setting.noted(("bound", length), found)


def _joined(goal: Goal, rest: Theorem, bound: Bound) -> Theorem:
    with goal.setting.search.finishing(_FOR_JOINING):
        hidden = [*sides(goal.term), bound.term]
        return abstractly(goal.setting, goal.fact, [rest, bound.prove()], hidden)


def _left_over(setting: Setting, fact: Formula) -> Theorem:
    with suppress(Unable):
        if 0 in fact.signs and setting.samples.signs(fact.term) == ZERO:
            return setting.since(fact.term, fact.signs, num(0))
    return closed(setting, fact)


def _is_length(term: Term) -> bool:
    return (term.op in ("abs", *AGGREGATES) or is_root(term)) and bool(aggregates(term))


def _lengths(term: Term) -> list[Term]:
    """Those that are reached through sums and products alone."""
    if term.op in ("add", "mul") or _is_square(term):
        return [part for arg in term.args for part in _lengths(arg)]
    return [term] if _is_length(term) else []


def _is_square(term: Term) -> bool:
    return bool(term.op == "pow" and term.number == 2)


def _kinds(term: Term) -> set[object]:
    """What a bound should not bring in, unless the goal or an assumption has it."""
    sizes = {x for x in outer_parts(term) if x.op == SIZE}
    inside = (operators_in(whole) for whole in aggregates(term))
    return sizes | {op for ops in inside for op in ops & {"top", "greatest", "abs"}}


class _Descent:
    def __init__(self, setting: Setting, goal: Term, larger: Term) -> None:
        self._setting = setting
        known = ground(setting, places_for(setting, goal))
        self._stated = Stated(setting, known)
        self._offered = {self._print(p) for p in outer_parts(larger) if _is_length(p)} - {None}
        self._kinds = _kinds(goal).union(*(_kinds(theorem.fact) for theorem in known))
        self._found: dict[Term, list[Bound]] = {}

    def _print(self, term: Term) -> float | None:
        return fingerprint(self._setting.samples, term)

    def bounds(self, term: Term) -> Iterator[Bound]:
        """Upper bounds that have no length but those on offer."""
        wanted = Wanted(self._setting, term, True)
        self._setting.search.tick(2)
        if not _lengths(term) or (_is_length(term) and self._print(term) in self._offered):
            yield Bound(term, partial(wanted.by_equality, term))
        elif term.op in ("add", "mul"):
            yield from self._part_by_part(wanted)
        elif _is_square(term):
            for base in self._few(term.args[0]) if _is_length(term.args[0]) else ():
                yield Bound(base.term**2, partial(_squared, wanted, base))
        else:
            for first in self._steps(wanted):
                for rest in self.bounds(first.term):
                    is_last = rest.term is first.term
                    yield first if is_last else wanted.through(first.term, first.prove, rest)

    def _few(self, term: Term) -> list[Bound]:
        if term not in self._found:
            self._found[term] = list(islice(self.bounds(term), _KEPT))
        return self._found[term]

    def _part_by_part(self, wanted: Wanted) -> Iterator[Bound]:
        term, samples = wanted.term, self._setting.samples
        if term.op == "mul" and any(-1 in samples.signs(arg) for arg in term.args):
            return
        if all(map(self._few, term.args)):
            for parts in choices(*map(self._few, term.args)):
                new = rebuilt(term, [part.term for part in parts])
                yield Bound(new, partial(_monotone, wanted, new, parts))

    def _steps(self, wanted: Wanted) -> Iterator[Bound]:
        """Bounds whose lengths are all simpler than this one, or on offer."""
        yield from filter(partial(self._helps, wanted.term), self._stated.bounds(wanted))
        if wanted.term.op == "sum" and not wanted.signed(wanted.term):
            size = absolute(wanted.term)
            yield Bound(size, partial(wanted.follows, size, [], [wanted.term]))
            return
        simplest = collected(wanted.term)
        for form in (simplest, *telescoped(simplest)):
            same, inner = partial(wanted.by_equality, form), wanted.on(form)
            if not _is_length(form):
                if self._left(form) < weight(wanted.term):
                    yield Bound(form, same)
                continue
            found = [*by_lemmas(inner), *(of_absolute(inner) if form.op == "abs" else ())]
            for bound in sorted(found, key=lambda bound: self._left(bound.term)):
                if self._helps(form, bound):
                    yield bound if form is wanted.term else wanted.through(form, same, bound)

    def _left(self, term: Term) -> float:
        return max(
            (weight(p) for p in _lengths(term) if self._print(p) not in self._offered), default=0
        )

    def _helps(self, term: Term, bound: Bound) -> bool:
        self._setting.search.tick(2)
        reached = {whole for part in _lengths(bound.term) for whole in aggregates(part)}
        if not reached.union(whole_parts(term)).issuperset(aggregates(bound.term)):
            return False  # a new sum would stay in the bound
        return _kinds(bound.term) <= self._kinds and self._left(bound.term) < weight(term)


def _squared(wanted: Wanted, base: Bound) -> Theorem:
    (old,), gap = wanted.term.args, base.prove()
    premises = [gap, wanted.setting.show(has_sign(old, NONNEGATIVE))]
    witness = gap.fact.term * (gap.fact.term + old * 2)
    return abstractly(
        wanted.setting, wanted.fact(base.term**2), premises, [old, base.term], witness=witness
    )


def _monotone(wanted: Wanted, new: Term, parts: Sequence[Bound]) -> Theorem:
    """A sum grows with its terms, and a product with its factors if none is negative."""
    setting, old = wanted.setting, wanted.term.args
    gaps = {n: part.prove() for n, part in enumerate(parts) if part.term is not old[n]}
    premises, rises = list(gaps.values()), {n: gap.fact.term for n, gap in gaps.items()}
    if wanted.term.op == "mul":
        premises += [setting.show(has_sign(factor, NONNEGATIVE)) for factor in old]
        raised = [x + rises[n] if n in rises else x for n, x in enumerate(old)]
        rises = {n: product([*raised[:n], rise, *old[n + 1 :]]) for n, rise in rises.items()}
    hidden = [*old, *new.args]
    return abstractly(setting, wanted.fact(new), premises, hidden, witness=total(rises.values()))
