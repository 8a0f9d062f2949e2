"""Taking formulas apart, until only facts are left to prove."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from symattn.kernel.errors import Unable
from symattn.kernel.operators import ANY, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import ARRAY, REAL, Formula, Term, bind, ends, num, opened, running
from symattn.prover.indexed.abstraction import axiom
from symattn.prover.indexed.closing import contradiction
from symattn.prover.indexed.forms import whole_parts
from symattn.prover.indexed.grounding import may_be_within
from symattn.prover.indexed.setting import Effort, Setting, assume, conjuncts

Then = Callable[[Setting], Theorem]


def compound(setting: Setting, goal: Formula, effort: Effort) -> Theorem:
    if goal.op == "and":
        return derive("both", goal, [setting.show(part, effort) for part in goal.args])
    if goal.op == "all":
        found = setting.for_all(*ends(goal), lambda j, inner: inner.show(opened(goal, j), effort))
        j = setting.inside(*ends(goal))[0]
        return setting.search.remarked(found, "for each {}, {}", j, opened(goal, j))
    return _either(setting, goal, effort) if goal.op == "or" else _some(setting, goal, effort)


def from_falsity(absurd: Theorem, goal: Formula) -> Theorem:
    return absurd if absurd.fact is goal else derive("cases", goal, [absurd])


def unless(setting: Setting, fact: Formula, absurd: Then) -> Theorem:
    """The fact, given falsity in the case that it fails."""

    def each(case: Setting) -> Theorem:
        return case.known[-1] if case.known[-1].fact is fact else from_falsity(absurd(case), fact)

    return setting.by_cases(fact, fact.term, (fact.signs, ANY - fact.signs), each)


def _either(setting: Setting, goal: Formula, effort: Effort) -> Theorem:
    """One part, or else cases on the sign that a part is about."""
    for part in goal.args:
        if setting.samples.allows(part) and (found := setting.attempt(part, effort)):
            return derive("either", goal, [found])
    for fact in (fact for part in goal.args for fact in _facts_in(part)):
        cases = [has_sign(fact.term, signs) for signs in (fact.signs, ANY - fact.signs)]
        if not any(case in setting.proved for case in cases) and fact.signs != ANY:
            return setting.either_way(goal, fact, effort)
    for part in goal.args:
        if part.op == "all" and part.args[2].op == "fact":  # all hold, or one fails
            with suppress(Unable):
                return _all_or_not(setting, goal, part, effort)
    return from_falsity(contradiction(setting, effort.round), goal)


def _facts_in(formula: Formula) -> Iterator[Formula]:
    if formula.op == "fact":
        yield formula
    elif formula.op in ("and", "or"):
        for part in formula.args:
            yield from _facts_in(part)


def _all_or_not(setting: Setting, goal: Formula, part: Formula, effort: Effort) -> Theorem:
    """Cases on the least margin, which is attained, decide a "for all" over a range."""
    j = running(*ends(part))
    body = opened(part, j)
    if not sum(body.signs):
        raise Unable("only an inequality has a margin")
    worst = bind("greatest", j, *ends(part), num(1), body.term * -sum(body.signs))
    if ("attained", worst) in setting.shared.notes:
        raise Unable("this was tried")
    setting.shared.notes["attained", worst] = True

    def at_the_worst(inner: Setting) -> Theorem:
        return inner.either_way(goal, opened(part, inner.indices[-1]), effort)

    try:
        return attained(setting, worst, goal, at_the_worst)
    finally:
        del setting.shared.notes["attained", worst]


def _some(setting: Setting, goal: Formula, effort: Effort) -> Theorem:
    """A named index or an end, or else the place where the margin is greatest."""
    low, high = ends(goal)

    def at(inner: Setting, j: Term) -> Theorem:
        body = inner.show(opened(goal, j), effort)
        return derive("exhibit", goal, [body, *inner.within(j, low, high)], j)

    for j in (*reversed(setting.indices), low, high - 1, low + 1):
        with suppress(Unable):
            if may_be_within(setting, j, low, high) and setting.samples.allows(opened(goal, j)):
                return at(setting, j)
    j = running(low, high)
    margins = [
        fact.term * sum(fact.signs) if sum(fact.signs) else fact.term**2
        for fact in _facts_in(opened(goal, j))
        if j in fact.free
    ]
    maxima = [bind("greatest", j, low, high, num(1), margin) for margin in margins]
    for best in maxima + [
        p for p in whole_parts(goal) if p.op == "greatest" and ends(p) == (low, high)
    ]:
        with suppress(Unable):
            return attained(setting, best, goal, lambda inner: at(inner, inner.indices[-1]))
    raise Unable("no place was found")


def attained(setting: Setting, greatest: Term, goal: Formula, then: Then) -> Theorem:
    """The goal, given a new index at which the maximum is attained."""
    some = setting.noted(
        ("attained", greatest),
        lambda: next(conjuncts(axiom(setting, "greatest-attained", greatest))),
    )
    found, j = chosen(setting, some, goal, then), setting.inside(*ends(greatest))[0]
    return setting.search.remarked(found, "here {} is where {} is attained", j, greatest)


def chosen(setting: Setting, some: Theorem, goal: Formula, then: Then) -> Theorem:
    """The goal, given a new index at which the body of an "any" holds."""
    j, inner = setting.inside(*ends(some.fact))
    there = inner.case(opened(some.fact, j))
    there.inside_of -= {"terms"} - setting.inside_of  # j may have been a generic entry before
    return derive("choose", goal, [some, then(there)], j)


def by_alternatives(setting: Setting, options: Theorem, goal: Formula, then: Then) -> Theorem:
    branches = [then(setting.supposing(option)) for option in options.fact.args]
    return derive("alternatives", goal, [options, *branches])


def with_witnesses(setting: Setting, goal: Formula, then: Then) -> Theorem:
    """Name a place for each "any" that is known, and only then go on."""
    for theorem in setting.known:
        if theorem.fact.op == "any" and not _has_witness(setting, theorem.fact):
            found = chosen(setting, theorem, goal, lambda inner: with_witnesses(inner, goal, then))
            j = setting.inside(*ends(theorem.fact))[0]
            words = "here {} is a place with {}"
            return setting.search.remarked(found, words, j, opened(theorem.fact, j))
    return then(setting)


def _has_witness(setting: Setting, some: Formula) -> bool:
    bodies = (opened(some, j) for j in setting.indices)
    return any(all(t.fact in setting.proved for t in conjuncts(assume(body))) for body in bodies)


def is_open(setting: Setting, options: Formula) -> bool:
    """Whether cases on a known disjunction could tell anything new."""
    for option in options.args:
        if all(part.fact in setting.proved for part in conjuncts(assume(option))):
            return False
        counting = not any(x.op in (REAL, ARRAY) for x in option.free)
        if counting and setting.samples.count and np.all(setting.samples.truth(option)):
            return False
    return True
