"""Gathering instances of lemmas about the goal's own sums, for the scalar prover to combine."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NONNEGATIVE, has_sign
from symattn.kernel.rules import Theorem, substituted
from symattn.kernel.terms import ARRAY, INDEX, Term, total
from symattn.prover.indexed.closing import closed, normal_form, unknowns
from symattn.prover.indexed.forms import AGGREGATES, aggregates, plain, unique, whole_parts
from symattn.prover.indexed.instances import Pattern, pattern_of
from symattn.prover.indexed.matching import Values, matches
from symattn.prover.indexed.quadratic import forms_below, semidefinite_forms, vectors_in
from symattn.prover.indexed.setting import Goal, Setting
from symattn.prover.indexed.tactics.equations import contractions

_MOST_FOR_A_LEMMA, _MOST_FACTS = 16, 10


def by_facts(goal: Goal) -> Theorem | None:
    setting = goal.setting
    stated = total(
        t.fact.term for t in setting.known if t.fact.op == "fact" and t.fact.free & goal.term.free
    )
    if goal.effort.depth < 2 or not aggregates(goal.term + stated):
        return None
    candidates, given = setting.noted(
        ("facts", goal.term), lambda: _gathered(setting, goal.term, plain(stated))
    )

    def proved(pattern: Pattern, values: Values) -> list[Theorem]:
        with suppress(Unable):
            return [pattern.instance(setting, values)]
        return []

    found: list[Theorem] = []
    for n, (pattern, values) in enumerate(candidates[:_MOST_FACTS]):
        own = setting.noted(("fact", goal.term, n), partial(proved, pattern, values))
        found += own
        with suppress(Unable):
            if own:
                return closed(
                    setting, goal.fact, [*own, *given], min(1, goal.effort.round), expand=True
                )
    if len(found) > 1 or given:
        return closed(setting, goal.fact, [*found, *given], goal.effort.round, expand=True)
    return None


def _atoms(term: Term) -> set[Term]:
    return {x for x in unknowns(normal(term).term) if x.args}


def _gathered(
    setting: Setting, term: Term, stated: Term
) -> tuple[list[tuple[Pattern, Values]], list[Theorem]]:
    """Instances that say something about the sums that are there, and bring in few others."""
    own = _atoms(normal_form(setting, term))
    wholes = (term, stated, normal(term).term)
    pool = unique(part for whole in wholes for part in whole_parts(whole) if part.op in AGGREGATES)
    given = contractions(setting, term)
    present = own | _atoms(stated).union(*(_atoms(theorem.fact.term) for theorem in given))
    present |= {x for part in pool if part.args[-1].op == "exp" for x in _atoms(part)}
    forms = list(semidefinite_forms(setting, term))
    forms += [
        t for top in aggregates(term) if top.op == "top" for t in forms_below(setting, top, term)
    ]
    given += [
        t for t in forms if len(_atoms(t.fact.term) - present) <= 1 and _atoms(t.fact.term) & own
    ]
    ranked: list[tuple[tuple[int, int, int], Pattern, Values]] = []
    seen = set[Term]()
    for lemma in setting.shared.lemmas:
        if lemma.conclusion.op != "fact" or not (lemma.combines or not lemma.title):
            continue
        pattern = pattern_of(lemma)
        for values in islice(_values(setting, pattern, pool, term + stated), _MOST_FOR_A_LEMMA):
            with suppress(Unable):
                fact = substituted(pattern.conclusion, values)
                setting.search.tick(4 + fact.size // 15)
                idle = (
                    setting.samples.allows(has_sign(-(fact.term**2), NONNEGATIVE))
                    and sum(fact.signs) != 0
                )
                if idle or not pattern.may_hold(setting, values):
                    continue
                atoms, shape = _atoms(fact.term), normal(fact.term).term
                fresh = len(atoms - present)
                if (
                    shape not in seen
                    and atoms & own
                    and fresh <= (len(atoms) > 2 or not lemma.title)
                ):
                    seen.add(shape)
                    ranked.append(((fresh, -len(atoms & own), len(ranked)), pattern, values))
    return [
        (pattern, values) for _, pattern, values in sorted(ranked, key=lambda row: row[0])
    ], given


def _values(setting: Setting, pattern: Pattern, pool: list[Term], whole: Term) -> Iterator[Values]:
    """Values for the blanks: from the sums that match, then from what is known or at hand."""

    def extended(values: Values, parts: list[Term]) -> Iterator[Values]:
        parts = [p for p in parts if any(x.op == ARRAY and x not in values for x in p.free)]
        if not parts or (values and any(part.op == "top" for part in pattern.sums)):
            yield from placed(values)
            return
        for part in pool:
            if part.op == parts[0].op:
                setting.search.tick()
                for found in matches(parts[0], part, setting.indices, values)[:2]:
                    yield from extended(found, parts[1:])

    def placed(values: Values) -> Iterator[Values]:
        for blank in pattern.blanks.values():
            if blank not in values and (blank.op == INDEX or blank.kind == "v"):
                size = substituted(blank.sizes[0], values)
                named = [i for i in setting.indices if i.sizes == (size,)]
                for value in named if blank.op == INDEX else vectors_in(setting, whole, size):
                    yield from placed(values | {blank: value})
                return
        if complete := pattern.completed(setting, values):
            yield complete

    scores = [part for part in pattern.sums if part.op == "sum" and part.args[2].op == "exp"]
    tops = [part for needed in pattern.assumed for part in aggregates(needed) if part.op == "top"]
    if tops:  # an assumption on a matrix is rarer than any sum, so it is matched first
        for known in setting.known:
            for needed in [n for n in pattern.assumed if tops[0] in n.args]:
                for values in matches(needed, known.fact)[:1]:
                    yield from placed(values)
        return
    yield from extended({}, scores[::-1] + sorted(pattern.sums, key=lambda part: part.op != "top"))
