"""Bounding a term by bounding one part of it, at any depth."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations

from symattn.kernel.errors import Unable
from symattn.kernel.operators import ANY, NONNEGATIVE, POSITIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Formula, Term, bind, ends, num, opened, product, rebuilt, total
from symattn.prover.indexed.abstraction import axiom
from symattn.prover.indexed.bounds.absolute import by_slope, of_absolute
from symattn.prover.indexed.bounds.base import Bound, Wanted
from symattn.prover.indexed.bounds.convex import by_convexity
from symattn.prover.indexed.bounds.known import Stated, by_lemmas, by_sign
from symattn.prover.indexed.closing import closed
from symattn.prover.indexed.collecting import is_weight, units
from symattn.prover.indexed.forms import (
    absolute,
    is_root,
    negated,
    opaque_parts,
    operators_in,
    summands,
)
from symattn.prover.indexed.grounding import bounds_on_terms, ground, may_be_within, places_for
from symattn.prover.indexed.logic import attained
from symattn.prover.indexed.one_entry import ends_in, with_entry_apart
from symattn.prover.indexed.quadratic import semidefinite_forms
from symattn.prover.indexed.setting import Setting
from symattn.prover.shapes import is_increasing

_DEEPEST = 3  # binders to go under


class Bounds:
    """The bounds on terms, for one goal. Its own maxima and sums bound their terms too."""

    def __init__(self, goal: Term, targets: Sequence[Term], top: Setting) -> None:
        self._goal, self._targets, self._top = goal, targets, top
        self._found: dict[Wanted, list[Bound]] = {}
        self._stated: dict[Setting, Stated] = {}

    def stated(self, setting: Setting) -> Stated:
        if setting not in self._stated:
            places = places_for(setting, self._goal)
            facts = list(ground(setting, places))
            for whole in self._targets:
                facts += bounds_on_terms(setting, whole, places)
            if setting is self._top:
                facts += semidefinite_forms(setting, self._goal)
            self._stated[setting] = Stated(setting, facts)
        return self._stated[setting]

    def of(self, wanted: Wanted) -> list[Bound]:
        if wanted not in self._found:
            found: dict[Term, Bound] = {}
            if wanted.term.free:
                is_whole = (
                    is_root(wanted.term)
                    and wanted.term.args[0].op == "abs"
                    and "top" in operators_in(wanted.term)
                )
                for bound in (*self._direct(wanted), *(() if is_whole else self._by_parts(wanted))):
                    if bound.term is not wanted.term:
                        found.setdefault(bound.term, bound)
            self._found[wanted] = list(found.values())
        return self._found[wanted]

    def _direct(self, wanted: Wanted) -> Iterator[Bound]:
        term, setting = wanted.term, wanted.setting
        setting.search.tick(2)
        sources: list[Callable[[Wanted], Iterator[Bound]]] = [
            self.stated(setting).bounds,
            by_lemmas,
        ]
        if term.op == "abs":
            sources.append(of_absolute)
        if term.op == "abs" and wanted.upper:
            sources.append(self._from_both_sides)
        if term.op == "pow" and term.number < 0 and wanted.upper:
            sources.append(lambda wanted: by_slope(wanted, term))
        if term.op == "sum":
            sources += [by_convexity, partial(_by_an_entry, ends_in(self._goal))]
        if term.op in ("sum", "entry") or is_root(term) or is_weight(term):
            sources.append(by_sign)
        if term.op == "greatest" and not wanted.upper:
            sources.append(_by_a_place)
        for source in sources:
            with suppress(Unable):
                for bound in source(wanted):
                    # What is bounded from below is mostly what the chain should end at.
                    yield bound if wanted.upper else replace(bound, cost=bound.cost + 1.2)
        if term.op == "sum":
            by_size = not wanted.signed(term) or (wanted.upper and term.args[2].op == "mul")
        else:
            unsigned = [
                arg for arg in (term.args if term.op == "mul" else [term]) if not wanted.signed(arg)
            ]
            by_size = (
                len(unsigned) > 1 if term.op == "mul" else term.op == "entry" and bool(unsigned)
            )
        if by_size and opaque_parts(term):
            yield from self._by_size(wanted)

    def _from_both_sides(self, wanted: Wanted) -> Iterator[Bound]:
        setting, (inside,) = wanted.setting, wanted.term.args
        for side in (inside, negated(inside)):
            for bound in self.stated(setting).bounds(wanted.on(side)):
                fact = wanted.fact(bound.term)
                if setting.samples.allows(fact) and not opaque_parts(bound.term):
                    yield Bound(bound.term, partial(closed, setting, fact), 0.5, fact)

    def _in_a_branch(self, wanted: Wanted) -> Iterator[Bound]:
        term, setting = wanted.term, wanted.setting
        for n, signs in ((1, term.signs), (2, ANY - term.signs)):
            taken = setting.case(has_sign(term.args[0], signs)) if term.args[n].free else None
            for bound in self.of(Wanted(taken, term.args[n], wanted.upper)) if taken else ():
                new = rebuilt(term, [*term.args[:n], bound.term, *term.args[n + 1 :]])

                def in_case(
                    case: Setting,
                    bound: Bound = bound,
                    new: Term = new,
                    taken: Setting | None = taken,
                ) -> Theorem:
                    premises = [case.known[-1], *([bound.prove()] if case is taken else [])]
                    hidden = [*term.args[1:], bound.term]
                    return Wanted(case, term, wanted.upper).follows(new, premises, hidden)

                cases = (term.signs, ANY - term.signs)
                prove = partial(setting.by_cases, wanted.fact(new), term.args[0], cases, in_case)
                yield Bound(new, prove, bound.cost, bound.source)

    def _by_size(self, wanted: Wanted) -> Iterator[Bound]:
        size = Wanted(wanted.setting, absolute(wanted.term), True)
        for bound in self._direct(size):
            if bound.term is wanted.term:
                continue
            new = bound.term if wanted.upper else negated(bound.term)

            def prove(bound: Bound = bound, new: Term = new) -> Theorem:
                return wanted.follows(new, [bound.prove()], [wanted.term, bound.term])

            yield Bound(new, prove, bound.cost + 0.1, bound.source)

    def _by_parts(self, wanted: Wanted) -> Iterator[Bound]:
        term, depth = wanted.term, len(wanted.setting.indices) - len(self._top.indices)
        if term.op == "add":
            for n in range(len(term.args)):
                yield from self._lifted(wanted, n, True, [])
            yield from self._grouped(wanted)
        elif term.op == "mul" and not is_weight(term):
            for n, arg in enumerate(term.args):
                others = product(term.args[:n] + term.args[n + 1 :])
                if arg.free and (sign := wanted.signed(others)):
                    yield from self._lifted(wanted, n, -1 not in sign.signs, [sign])
        elif term.op == "if" and not (term.signs == ZERO and "log" in operators_in(term)):
            yield from self._in_a_branch(wanted)
        elif is_increasing(term.op):
            yield from self._lifted(wanted, 0, True, [])
        elif term.op == "pow":
            sign = wanted.signed(term.args[0])
            if sign and -1 not in sign.signs:
                yield from self._lifted(wanted, 0, term.number > 0, [sign], keeps_sign=True)
            elif term.number > 0 and term.number.q == 1 and term.number.p % 2 == 0 and wanted.upper:
                even = absolute(term.args[0]) ** term.number
                for bound in self._lifted(wanted.on(even), 0, True, [], keeps_sign=True):
                    first = partial(wanted.follows, even, [], term.args)
                    yield wanted.through(even, first, bound)
        elif term.op in ("sum", "greatest") and depth < _DEEPEST:
            yield from self._under(wanted)

    def _grouped(self, wanted: Wanted) -> Iterator[Bound]:
        """A lemma or a fact may be about two or three of the summands together."""
        parts = summands(wanted.term)
        places = [n for n, part in enumerate(parts) if opaque_parts(part)][:5]
        for chosen in (*combinations(places, 2), *combinations(places, 3)):
            rest = [part for n, part in enumerate(parts) if n not in chosen]
            for flips in (False, True) if rest else ():
                group = wanted.on(
                    total(negated(parts[n]) if flips else parts[n] for n in chosen), not flips
                )
                stated = () if flips else self.stated(wanted.setting).bounds(group)
                for bound in (*stated, *by_lemmas(group)):
                    new = total([*rest, negated(bound.term) if flips else bound.term])

                    def prove(bound: Bound = bound, new: Term = new) -> Theorem:
                        hidden = [min(p, negated(p), key=lambda t: t.size) for p in parts]
                        return wanted.follows(new, [bound.prove()], [*hidden, bound.term])

                    yield Bound(new, prove, bound.cost, bound.source)

    def _lifted(
        self, wanted: Wanted, n: int, rising: bool, signs: list[Formula], keeps_sign: bool = False
    ) -> Iterator[Bound]:
        term, setting = wanted.term, wanted.setting
        part = wanted.on(term.args[n], rising)
        for bound in self.of(part):
            if keeps_sign and not part.upper and -1 in setting.samples.signs(bound.term):
                continue
            if bound.term is num(0) and (
                term.op == "log" or (term.op == "pow" and term.number < 0)
            ):
                continue
            new = rebuilt(term, [*term.args[:n], bound.term, *term.args[n + 1 :]])

            def prove(bound: Bound = bound, new: Term = new) -> Theorem:
                premises = [bound.prove(), *map(setting.show, signs)]
                if keeps_sign:
                    smaller = part.term if part.upper else bound.term
                    premises.append(setting.show(has_sign(smaller, NONNEGATIVE)))
                if term.op in ("pow", "log"):
                    premises += map(setting.defined, (term, new))
                return wanted.follows(new, premises, [*term.args, bound.term])

            yield Bound(new, prove, bound.cost, bound.source)

    def _under(self, wanted: Wanted) -> Iterator[Bound]:
        whole, setting = wanted.term, wanted.setting
        j, inner = setting.inside(*ends(whole))
        if whole.op == "greatest" and whole.args[2] is not num(1):
            return
        for bound in self.of(Wanted(inner, opened(whole, j), wanted.upper)):
            if whole.op == "sum":
                new = bind("sum", j, *ends(whole), bound.term)
            else:
                new = _greatest_of(inner, j, whole, bound.term)
            way = _summed if whole.op == "sum" else _at_the_greatest

            def prove(bound: Bound = bound, new: Term = new) -> Theorem:
                return way(wanted, bound, new)  # noqa: B023

            yield Bound(new, prove, bound.cost + 0.4, bound.source)


def _summed(wanted: Wanted, bound: Bound, new: Term) -> Theorem:
    setting, limits = wanted.setting, ends(wanted.term)
    each = setting.for_all(*limits, lambda j, inner: bound.prove())
    j = setting.inside(*limits)[0]
    gaps = bind("sum", j, *limits, opened(each.fact, j).term)
    found = setting.since(wanted.fact(new).term, NONNEGATIVE, gaps, each)
    return setting.search.remarked(found, "summing over {}, {}", j, found.fact)


def _greatest_of(inner: Setting, j: Term, like: Term, body: Term) -> Term:
    """The greatest value of the body, with its constant positive factors outside."""
    outside = [p for p in units(body) if j not in p.free and -1 not in inner.samples.signs(p)]
    inside = product(part for part in units(body) if part not in outside)
    if j not in body.free:
        return body
    return product([*outside, bind("greatest", j, *ends(like), num(1), inside)])


def _at_the_greatest(wanted: Wanted, bound: Bound, new: Term) -> Theorem:
    *outside, last = [new] if new is bound.term or new.op == "greatest" else new.args
    smaller, larger = (wanted.term, last) if wanted.upper else (last, wanted.term)
    if new is bound.term and not wanted.upper:
        smaller = wanted.term  # the bound is free of the index, so any place will do

    def there(inner: Setting) -> Theorem:
        j = inner.indices[-1]
        premises = [inner.known[-1], bound.prove()]
        premises += [inner.show(has_sign(part, NONNEGATIVE)) for part in outside]
        if larger is not bound.term:
            premises.append(axiom(inner, "greatest-bound", larger, j))
        hidden = [last, opened(wanted.term, j), *(units(bound.term) if outside else [bound.term])]
        return Wanted(inner, wanted.term, wanted.upper).follows(new, premises, hidden)

    return attained(wanted.setting, smaller, wanted.fact(new), there)


def _by_an_entry(fixed: list[Term], wanted: Wanted) -> Iterator[Bound]:
    """The same sum, with a named entry apart from those of which more is known."""

    def prove(new: Term, equation: Callable[[], Theorem]) -> Theorem:
        return wanted.follows(new, [equation()], [wanted.term, new])

    for i in (*wanted.setting.indices[:2], *fixed[:2]):
        with suppress(Unable):
            new, equation = with_entry_apart(wanted.setting, wanted.term, i)
            yield Bound(new, partial(prove, new, equation), -0.5, (wanted.term, new))


def _by_a_place(wanted: Wanted) -> Iterator[Bound]:
    whole, setting = wanted.term, wanted.setting
    for j in setting.indices:
        selected = has_sign(opened(whole, j, 2), POSITIVE)
        if may_be_within(setting, j, *ends(whole)) and setting.samples.allows(selected):
            yield Bound(
                opened(whole, j),
                partial(axiom, setting, "greatest-bound", whole, j),
                0.6,
                (whole, j),
            )
