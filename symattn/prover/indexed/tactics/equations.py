"""Using equations between vectors or matrices."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NONNEGATIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem, substituted
from symattn.kernel.terms import (
    Formula,
    Term,
    bind,
    ends,
    is_whole_range,
    num,
    opened,
    product,
    replace,
    running,
)
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.closing import closed, normal_form, unknowns
from symattn.prover.indexed.congruence import same
from symattn.prover.indexed.forms import (
    Nest,
    aggregates,
    everywhere,
    opened_all,
    operators_in,
    plain,
    repeated_factors,
    sides,
    subscripts,
)
from symattn.prover.indexed.grounding import may_be_within, term_below_sum
from symattn.prover.indexed.setting import Goal, Setting

_MOST_EQUATIONS = 40


def _equations(setting: Setting) -> list[tuple[Theorem, list[Term], Formula]]:
    general = [(t, *opened_all(t.fact)) for t in setting.known if t.fact.op == "all"]
    return [(t, js, plain(f)) for t, js, f in general if f.op == "fact" and f.signs == ZERO]


def by_substitution(goal: Goal) -> Theorem | None:
    """Where an array is known to equal something else, write that for it."""
    setting = goal.setting
    for _, indices, fact in _equations(setting):
        for entry, value in (sides(fact.term), sides(fact.term)[::-1]):
            array = (
                entry.args[0] if entry.op == "entry" and list(entry.args[1:]) == indices else None
            )
            if array in goal.term.free and array not in value.free and aggregates(goal.term):
                for j in reversed(indices):
                    value = bind("vector", j, j.sizes[0], value)
                return _by_an_equal(goal, setting, substituted(goal.term, {array: value}))
            if array is not None and array not in value.free:
                break  # one way round only, or the next goal would undo this
    return None


def by_a_known_row(goal: Goal) -> Theorem | None:
    """Where each row of a matrix is made from the one before, write that for the latest row."""
    setting = goal.setting
    if goal.effort.depth < 2 or "row" in setting.inside_of or not aggregates(goal.term):
        return None
    for known in setting.known:
        if known.fact.op != "all" or is_whole_range(*ends(known.fact)):
            continue
        j = running(*ends(known.fact))
        columns, fact = opened_all(plain(opened(known.fact, j)))
        entry, value = sides(fact.term) if fact.op == "fact" and fact.signs == ZERO else (j, j)
        if entry.op == "entry" and columns and list(entry.args[2:]) == columns:
            for row in subscripts(goal.term):
                place = normal(row - entry.args[1] + j).term
                if j not in place.free and may_be_within(setting, place, *ends(known.fact)):
                    term = _with_row(goal.term, entry, row, replace(value, {j: place}))
                    if term is not goal.term:
                        knowing = partial(setting.knowing, [setting.specialised(known, place)])
                        inner = setting.noted(("row", term), knowing)
                        inner.inside_of |= {"row"}
                        return _by_an_equal(goal, inner, term)
    return None


def _with_row(term: Term, entry: Term, row: Term, value: Term) -> Term:
    def changed(part: Term) -> Term:
        if part.op == "entry" and part.args[:2] == (entry.args[0], row):
            return replace(value, dict(zip(entry.args[2:], part.args[2:], strict=True)))
        return part

    return everywhere(changed)(term)


def _by_an_equal(goal: Goal, inner: Setting, term: Term) -> Theorem:
    premises = [inner.show(has_sign(term, goal.signs), goal.effort), same(inner, goal.term, term)]
    return abstractly(inner, goal.fact, premises, [goal.term, term])


def by_no_length(goal: Goal) -> Theorem | None:
    """An entry is 0 because the vector of all such entries has no length."""
    setting = goal.setting
    own = [j for j in setting.indices if j.sizes and j in goal.term.free]
    if goal.signs != ZERO or len(own) != 1 or goal.effort.depth < 2 or not setting.generic:
        return None
    if aggregates(goal.term) or not any(aggregates(t.fact) for t in setting.known):
        return None
    squares = bind("sum", own[0], num(0), own[0].sizes[0], goal.term**2)
    found = setting.show(has_sign(num(0) - squares, NONNEGATIVE), goal.effort)
    each = term_below_sum(setting, squares, own[0])
    return abstractly(setting, goal.fact, [found, each], [goal.term], last_round=1)


def by_equal_parts(goal: Goal) -> Theorem | None:
    """No contraction of the whole goal reaches inside an exp, so compare its sides part by part."""
    left, right = sides(goal.term)
    alike = goal.signs == ZERO and left.op == right.op and "exp" in operators_in(left)
    if alike and goal.effort.depth > 1 and _equations(goal.setting):
        return same(goal.setting, left, right) if goal.term is left - right else None
    return None


def by_contraction(goal: Goal) -> Theorem | None:
    if goal.effort.depth and (equations := contractions(goal.setting, goal.term)):
        return closed(goal.setting, goal.fact, equations, min(1, goal.effort.round), expand=True)
    return None


def contractions(setting: Setting, term: Term) -> list[Theorem]:
    """Equations for the term's sums, each from a known equation inside one, and for theirs."""

    def found() -> list[Theorem]:
        rules = [rule for equation in _equations(setting) for rule in _rules(*equation)]
        pending = (
            [x for x in unknowns(normal_form(setting, term)) if x.op == "sum"] if rules else []
        )
        equations: dict[Term, Theorem] = {}
        for whole in pending:
            for rule in rules if len(equations) < _MOST_EQUATIONS else ():
                for theorem in _contracted(setting, whole, *rule):
                    shape = normal(theorem.fact.term).term
                    equations.setdefault(shape, theorem)
                    pending += [x for x in unknowns(shape) if x.op == "sum" and x not in pending]
        return [theorem for shape, theorem in equations.items() if shape.free]

    return list(setting.noted(("contractions", term), found))


def _rules(
    theorem: Theorem, free: list[Term], fact: Formula
) -> Iterator[tuple[Theorem, list[Term], Nest]]:
    """The equation, with its longest product of entries as the thing to look for."""
    with suppress(Unable):
        nests = [opened_all(x) for x in unknowns(normal(fact.term).term) if x.args]
        nests = [
            n
            for n in nests
            if all(p.op == "entry" for p in repeated_factors(n[1])) and n[1].free >= set(free)
        ]
        if nests:
            yield theorem, free, max(nests, key=lambda nest: len(repeated_factors(nest[1])))


def _contracted(
    setting: Setting, whole: Term, general: Theorem, free: list[Term], lead: Nest
) -> Iterator[Theorem]:
    indices, body = opened_all(whole)
    summed, blanks = lead[0], {*free, *lead[0]}

    def placings(
        wanted: list[Term], parts: list[Term], at: dict[Term, Term]
    ) -> Iterator[tuple[dict[Term, Term], list[Term]]]:
        if not wanted:
            yield at, parts
        for n, part in enumerate(parts if wanted else ()):
            if part.op == "entry" and part.args[0] is wanted[0].args[0] and part not in parts[:n]:
                new, pairs = dict(at), list(zip(wanted[0].args[1:], part.args[1:], strict=True))
                if all((new.setdefault(a, b) if a in blanks else a) is b for a, b in pairs):
                    yield from placings(wanted[1:], parts[:n] + parts[n + 1 :], new)

    for at, rest in placings(repeated_factors(lead[1]), repeated_factors(body), {}):
        gone = [at[j] for j in summed]
        elsewhere = product([*rest, *(at[j] for j in free)]).free
        if len(set(gone)) == len(gone) and all(j in indices and j not in elsewhere for j in gone):
            kept = [j for j in indices if j not in gone]
            with suppress(Unable):
                yield _summed(setting, kept, general, [at[j] for j in free], product(rest))


def _summed(
    setting: Setting, indices: list[Term], general: Theorem, places: list[Term], factor: Term
) -> Theorem:
    """That the sum over the indices of the factor times the equation at the places is 0."""
    setting.search.tick(10)
    if not indices:
        for j in places:
            general = setting.specialised(general, j)
        return setting.evidently(factor * general.fact.term, ZERO, general)
    first, *later = indices

    def each(j: Term, inner: Setting) -> Theorem:
        moved = [j if place is first else place for place in places]
        return _summed(inner, later, general, moved, substituted(factor, {first: j}))

    limits = num(0), first.sizes[0]
    zero = setting.for_all(*limits, each)
    j = setting.inside(*limits)[0]
    return setting.evidently(bind("sum", j, *limits, opened(zero.fact, j).term), ZERO, zero)
