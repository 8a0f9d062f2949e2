"""Naming places in a range, and telling them apart."""

from contextlib import suppress
from functools import partial
from itertools import combinations

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    has_sign,
    is_integer,
)
from symattn.kernel.rules import Theorem, derive, substituted
from symattn.kernel.terms import (
    INDEX,
    INTEGER,
    SIZE,
    Term,
    bind,
    ends,
    num,
    opened,
    over,
    rebuilt,
    replace,
)
from symattn.prover.indexed.abstraction import axiom
from symattn.prover.indexed.closing import closed, contradiction
from symattn.prover.indexed.forms import (
    aggregates,
    everywhere,
    sides,
    subscripts,
    unique,
    whole_parts,
)
from symattn.prover.indexed.grounding import ground, places_for
from symattn.prover.indexed.logic import (
    attained,
    chosen,
    unless,
)
from symattn.prover.indexed.one_entry import ends_in, with_entry_apart
from symattn.prover.indexed.setting import LIGHT, Goal, Setting
from symattn.prover.shapes import all_parts


def by_equal_indices(goal: Goal) -> Theorem | None:
    """Where two indices are known to be equal, write one for the other."""
    setting = goal.setting
    for known in setting.known:
        if known.fact.op == "fact" and known.fact.signs == ZERO and is_integer(known.fact.term):
            for j in reversed(setting.indices):
                for value in (normal(j + known.fact.term * side).term for side in (1, -1)):
                    later = setting.indices[setting.indices.index(j) :]
                    if (
                        j in goal.term.free
                        and value.free.isdisjoint(later)
                        and j.op in (INDEX, INTEGER)
                    ):
                        equation = setting.since(
                            j - value, ZERO, num(0) + _facing(known, j, value), known
                        )
                        found = setting.show(replace(goal.fact, {j: value}), goal.effort)
                        return derive("rewrite", goal.fact, [equation, found], j, value)
    return None


def _facing(known: Theorem, j: Term, value: Term) -> Term:
    """The equation's term, with the sign that makes it j - value."""
    same_way = normal(j - value) == normal(known.fact.term)
    return known.fact.term if same_way else -known.fact.term


def _again(goal: Goal, tactic: str, inner: Setting) -> Theorem:
    """The same goal, where this tactic has added a place and is not to add another."""
    inner.inside_of |= {tactic}
    return inner.show(goal.fact, goal.effort)


def by_naming_a_place(goal: Goal) -> Theorem | None:
    """A maximum in an assumption, or inside a sum, is attained somewhere too."""
    setting, outer = goal.setting, aggregates(goal.term)
    if goal.effort.depth < 2 or "place" in setting.inside_of:
        return None
    for source in (goal.fact, *(t.fact for t in setting.known)):
        for whole in whole_parts(source):
            related = any(x.shape for x in whole.free & goal.term.free)
            if whole.op == "greatest" and whole not in outer and related:
                return attained(setting, whole, goal.fact, partial(_again, goal, "place"))
    return None


def by_another_place(goal: Goal) -> Theorem | None:
    """With two entries or more, some place differs from a named one. Strict bounds need that."""
    setting = goal.setting
    if 0 in goal.signs or "another" in setting.inside_of or not aggregates(goal.term):
        return None
    named = [i for i in setting.indices if i.sizes and i in goal.term.free]
    i = next(
        (i for i in named if setting.samples.allows(has_sign(i.sizes[0] - 2, NONNEGATIVE))), None
    )
    if i is None:
        return None
    some = over("any", num(0), i.sizes[0], lambda j: has_sign(j - i, NONZERO))

    def exhibited(case: Setting) -> Theorem:
        j = num(int(case.known[-1].fact.signs == ZERO))
        premises = [case.show(opened(some, j), LIGHT), *case.within(j, *ends(some))]
        return derive("exhibit", some, premises, j)

    found = setting.by_cases(some, i, (ZERO, NONZERO), exhibited)
    return chosen(setting, found, goal.fact, partial(_again, goal, "another"))


def by_one_entry_apart(goal: Goal) -> Theorem | None:
    setting = goal.setting
    if goal.effort.depth < 2 or "apart" in setting.inside_of:
        return None
    for i in [*reversed([i for i in setting.indices if i.sizes]), *ends_in(goal.term)]:
        fact, steps = goal.fact, []
        for whole in sorted(aggregates(goal.term), key=lambda part: -part.size):
            with suppress(Unable):
                new, equation = with_entry_apart(setting, whole, i)
                steps.append((fact, equation, whole, new))
                fact = replace(fact, {whole: new})
        if steps:
            found = setting.marked("apart").show(fact, goal.effort)
            for before, equation, whole, new in reversed(steps):
                found = derive("rewrite", before, [equation(), found], whole, new)
            return setting.search.remarked(found, "with the entry {} taken apart, {}", i, fact)
    return None


def by_coincidence(goal: Goal) -> Theorem | None:
    """Two places in the goal are the same, or they differ."""
    setting = goal.setting
    own = [i for i in setting.indices if i in goal.term.free]
    pairs = [(j, k) for j, k in combinations(own, 2) if j.sizes == k.sizes]
    pairs += [(j, k) for j, n in _fixed_places(goal.term) for k in own if _may_be(setting, k, j, n)]
    for j, k in pairs:
        is_settled = any(has_sign(k - j, signs) in setting.proved for signs in (ZERO, NONZERO))
        may_meet = setting.samples.count and 0 in setting.samples.signs(k - j)
        if goal.effort.depth > 1 and may_meet and not is_settled:
            return setting.either_way(goal.fact, has_sign(k - j, ZERO), goal.effort)
    return None


def _may_be(setting: Setting, k: Term, place: Term, size: Term) -> bool:
    return k.sizes == (size,) or setting.samples.signs(k - place) == ZERO


def by_different_entries(goal: Goal) -> Theorem | None:
    """Two places differ if something strict is known that compares their entries."""
    setting, (i, k) = goal.setting, sides(goal.term)
    if goal.signs != NONZERO or INDEX not in (i.op, k.op) or not is_integer(goal.term):
        return None
    old, new = (i, k) if i.op == INDEX else (k, i)

    def absurd(known: Theorem, case: Setting) -> Theorem:
        stated = case.known[-1]
        equation = case.since(old - new, ZERO, _facing(stated, old, new), stated)
        merged = derive("rewrite", replace(known.fact, {old: new}), [equation, known], old, new)
        return contradiction(case.knowing([merged]))

    for known in ground(setting, places_for(setting, goal.term)) if setting.samples.count else ():
        has_entries = known.fact.op == "fact" and old in subscripts(known.fact)
        if has_entries and not setting.samples.truth(replace(known.fact, {old: new})).any():
            return unless(setting, goal.fact, partial(absurd, known))
    return None


def by_a_positive_term(goal: Goal) -> Theorem | None:
    """A sum that is known to be positive has a positive term, which strict bounds need."""
    setting = goal.setting
    if 0 in goal.signs or goal.effort.depth < 2 or "positive" in setting.inside_of:
        return None
    stated = (theorem.fact for theorem in setting.known if theorem.fact.op == "fact")
    for whole in unique(part for fact in stated for part in aggregates(fact)):
        arrays = {x for x in whole.free if x.shape}
        related = arrays and any(arrays <= part.free for part in aggregates(goal.term))
        if whole.op == "sum" and related and setting.samples.signs(whole) == POSITIVE:
            j, inner = setting.inside(*ends(whole))
            positive = has_sign(opened(whole, j), POSITIVE)
            is_never_negative = inner.samples.signs(positive.term) <= NONNEGATIVE
            if is_never_negative and not inner.attempt(positive, LIGHT):
                greatest = bind("greatest", j, *ends(whole), num(1), positive.term)
                then = partial(_with_its_term, goal, whole, greatest)
                return attained(setting, greatest, goal.fact, then)
    return None


def _with_its_term(goal: Goal, whole: Term, greatest: Term, inner: Setting) -> Theorem:
    def informed() -> Setting:
        each = inner.for_all(*ends(whole), lambda k, at: axiom(at, "greatest-bound", greatest, k))
        k = inner.inside(*ends(whole))[0]
        gaps = bind("sum", k, *ends(whole), opened(each.fact, k).term)
        bound = inner.evidently(gaps, NONNEGATIVE, each)
        positive = has_sign(opened(whole, inner.indices[-1]), POSITIVE)
        return inner.knowing([closed(inner, positive, [bound, inner.known[-1]], 1, expand=True)])

    return _again(goal, "positive", inner.noted(("positive", whole), informed))


def by_general_places(goal: Goal) -> Theorem | None:
    """A goal about the first, second or last entry may hold at any places that differ."""
    setting, named = goal.setting, dict[tuple[Term, Term], Term]()
    fixed = _fixed_places(goal.term)
    if not (0 < len(fixed) <= 2 and aggregates(goal.term) and goal.effort.depth > 1):
        return None
    inner, apart = setting, list[Term]()
    for place, size in fixed:
        named[place, size], inner = inner.inside(num(0), size)
    for (a, i), (b, k) in combinations(((key[0], i) for key, i in named.items()), 2):
        if i.sizes == k.sizes and 0 not in setting.samples.signs(b - a):
            differ = has_sign(k - i, NONZERO)
            inner = inner.supposing(differ)
            apart.append(substituted(differ, {i: a, k: b}))

    @everywhere
    def general(part: Term) -> Term:
        if part.op != "entry":
            return part
        keys = zip(part.args[1:], part.args[0].shape, strict=True)
        return rebuilt(part, [part.args[0], *(named.get(key, key[0]) for key in keys)])

    found = inner.show(has_sign(general(goal.term), goal.signs), goal.effort)
    premises = [t for place, size in fixed for t in setting.within(place, num(0), size)]
    premises += [setting.show(fact, LIGHT) for fact in apart]
    pairs = [term for (place, _), i in named.items() for term in (i, place)]
    found = derive("instantiate", goal.fact, [found, *premises], *pairs)
    return setting.search.remarked(found, "here " + " and ".join("{} is {}" for _ in named), *pairs)


def _fixed_places(term: Term) -> list[tuple[Term, Term]]:
    """The subscripts that hold no index, each with the size that it is below."""
    entries = (part for part in all_parts(term) if part.op == "entry")
    pairs = (pair for e in entries for pair in zip(e.args[1:], e.args[0].shape, strict=True))
    return list(
        dict.fromkeys((j, n) for j, n in pairs if not j.loose and all(x.op == SIZE for x in j.free))
    )
