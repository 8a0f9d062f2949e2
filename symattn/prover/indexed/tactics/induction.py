"""Induction on an integer or a size, and what it gives for sums over a range."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, permutations

import numpy as np

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO, conditional, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import (
    INDEX,
    INTEGER,
    SIZE,
    Formula,
    Term,
    bind,
    ends,
    generic,
    is_whole_range,
    num,
    opened,
    rebuilt,
    replace,
    running,
    variable,
)
from symattn.prover.indexed.abstraction import abstractly, axiom
from symattn.prover.indexed.closing import closed, contradiction, normal_form
from symattn.prover.indexed.forms import aggregates, operators_in, unique, whole_parts
from symattn.prover.indexed.logic import from_falsity
from symattn.prover.indexed.setting import Effort, Goal, Setting, assume
from symattn.prover.shapes import all_parts, by_name

_LONGEST_UNROLLED, _FOR_A_CLOSED_FORM, _FOR_A_STEP = 3, 4000, 1200
_FOR_A_MAXIMUM = Effort(4, 0, 0)


def _binders(term: Term) -> list[Term]:
    return [part for part in aggregates(term) if part.op in ("sum", "prod")]


def by_induction_first(goal: Goal) -> Theorem | None:
    """Little else can work for a series, a recurrence, or a term that holds a running sum."""
    inside = (part for whole in _binders(goal.term) for part in all_parts(whole.args[2]))
    is_running = any(part.op in ("sum", "prod") and part.args[1].loose for part in inside)
    arrays = {x for x in goal.term.free if x.shape}
    is_series = _binders(goal.term) and not arrays
    is_first = is_running or is_series or recurring(goal.setting) & arrays
    return by_induction(goal) if is_first else None


def by_induction(goal: Goal) -> Theorem | None:
    if goal.effort.depth < 2 or "induction" in goal.setting.inside_of:
        return None
    for n in _counters(goal):
        with suppress(Unable):
            return on(goal, n)
    return None


def by_adding_a_term(goal: Goal) -> Theorem | None:
    """Induction on a plain sum's length, which extends a fact about two numbers to many."""
    if goal.effort.depth < 3 or goal.setting.inside_of or "vector" in operators_in(goal.term):
        return None
    lengths = [whole.args[1] for whole in _binders(goal.term) if whole.args[1].op == SIZE]
    return on(goal, lengths[0]) if lengths and not _counters(goal) else None


def recurring(setting: Setting) -> set[Term]:
    """The arrays of which something is known that ties each entry to another of their own."""
    found = set[Term]()
    for fact in (t.fact for t in setting.known):
        if fact.op == "all" and not is_whole_range(*ends(fact)):
            body = opened(fact, j := generic(fact))
            moving = (p for p in all_parts(body) if p.op == "entry" and j in p.free)
            places = {(p.args[0], k) for p in moving for k in p.args[1:] if j in k.free}
            found |= {x for x, k in places for y, other in places if x is y and k is not other}
    return found


def _counters(goal: Goal) -> list[Term]:
    """The integers that end a range, count a power, or say how far a recurrence has run."""
    places = [p.args[1] for p in whole_parts(goal.term) if p.op == "power"]
    arrays = recurring(goal.setting)
    entries = (p for p in all_parts(goal.term) if p.op == "entry" and p.args[0] in arrays)
    places += [j for entry in entries for j in entry.args[1:] if not j.loose]
    lengths = {n for x in arrays for n in x.shape[0].free}
    places += [
        p.args[1] for p in aggregates(goal.term) if p.op != "top" and p.args[1].free & lengths
    ]
    for whole in _binders(goal.term):
        ragged = any(
            p.op in ("sum", "prod") and not is_whole_range(*ends(p)) for p in all_parts(whole)
        )
        if ragged or whole.op == "prod" or not any(x.shape for x in whole.free):
            places.append(whole.args[1])
    if not places and "exp" in operators_in(goal.term) and not aggregates(goal.term):
        places = [goal.term]
    found = (
        x for place in places for x in sorted(place.free, key=lambda x: (x.op == SIZE, x.name))
    )
    shaping = {x for p in all_parts(goal.term) if p.op == "vector" for x in p.args[0].free}
    return unique(x for x in found if x.op in (INTEGER, SIZE, INDEX) and x not in shaping)[:2]


def on(goal: Goal, n: Term) -> Theorem:
    """The goal with each m from a start up to n in place of n."""
    setting = goal.setting
    m = variable(setting.new_name("m"), INTEGER)
    claim = replace(goal.fact, {n: m})
    for low in _starts(setting, goal.term, n):
        _, inner = setting.inside(low, n + 1, m)
        inner.inside_of |= {"induction"}
        if inner.allows(claim):
            setting.search.tried("by induction on {} from {}", n, low)
            with suppress(Unable):
                found = for_each_end(setting, claim, m, low, n, goal.effort)
                return setting.search.remarked(found, "by induction on {}, from {}", n, low)
    raise Unable("no induction was found")


def for_each_end(
    setting: Setting, claim: Formula, m: Term, low: Term, last: Term, effort: Effort
) -> Theorem:
    """The claim with `last` for m, by induction on m from `low`."""
    general = bind("all", m, low, last + 1, claim)
    each = _each(setting.inside(low, last + 1, m)[1], general, m, effort)
    return setting.specialised(derive("induction", general, [each], m), last)


def _starts(setting: Setting, term: Term, n: Term) -> list[Term]:
    others = [x for x in sorted(term.free, key=by_name) if x.op in (INTEGER, INDEX) and x is not n]
    starts = [x for x in others if setting.samples.allows(has_sign(n - x, NONNEGATIVE))]
    stated = [
        p for t in setting.known if t.fact.free == {n} for p in whole_parts(t.fact) if p.op == "num"
    ]
    numbers = sorted(
        {0, 1, 2, *(abs(int(p.number.floor())) + k for p in stated for k in (0, 1))}, reverse=True
    )
    fitting = (num(c) for c in numbers if setting.attempt(has_sign(n - c, NONNEGATIVE), Effort()))
    later = [x + 1 for x in starts[:1] if setting.samples.allows(has_sign(n - x, POSITIVE))]
    return [*starts[:1], *later, *islice(fitting, 1)]


def _each(setting: Setting, general: Formula, m: Term, effort: Effort) -> Theorem:
    low, claim = general.args[0], opened(general, m)

    def case(here: Setting) -> Theorem:
        sign = here.known[-1]
        if sign.fact.signs == NEGATIVE:
            return from_falsity(contradiction(here), claim)
        if sign.fact.signs == ZERO:
            first = _with_ranges_undone(here, replace(claim, {m: low}), [], None, effort)
            return derive("rewrite", claim, [sign, first], m, low)
        before = here.specialised(assume(rebuilt(general, [low, m, general.args[2]])), m - 1)
        return _with_ranges_undone(here.apart(), claim, [before], m, effort)

    return setting.by_cases(claim, m - low, (NEGATIVE, ZERO, POSITIVE), case)


def _with_ranges_undone(
    setting: Setting, goal: Formula, extra: list[Theorem], m: Term | None, effort: Effort
) -> Theorem:
    facts, pending = list(extra), _binders(goal.term)
    setting.support(goal.term)
    for whole in pending:
        with suppress(Unable):
            if m is None:
                found = unrolled(setting, whole) or _peeled(setting, whole)
                pending += [
                    p
                    for t in found
                    for p in _binders(t.fact)
                    if p not in pending and p.args[2] is not whole.args[2]
                ]
                facts += found
            elif m in whole.args[1].free:
                facts.append(axiom(setting, "last-term", whole))
                last = opened(whole, whole.args[1] - 1)
                pending += [p for p in _binders(last) if p not in pending]
    with suppress(Unable):
        return abstractly(setting, goal, facts)
    for whole in (p for p in aggregates(goal.term) if m and p.op == "greatest" and m in p.free):
        facts += filter(None, [setting.attempt(_last_of_maximum(whole), _FOR_A_MAXIMUM)])
    with suppress(Unable):
        return closed(setting, goal, facts, effort.round, expand=True)
    if m is None:
        return setting.show(goal, effort.less())
    if effort.depth < 3 or not aggregates(goal.term):
        raise Unable("the step of the induction was not shown")
    informed = setting.knowing(facts)
    informed.inside_of |= {"induction"}
    with setting.search.allowing(_FOR_A_STEP * (1 + effort.round)):
        return informed.show(goal, effort.less())
    raise Unable("the step of the induction was not shown in its share")


def _peeled(setting: Setting, whole: Term) -> list[Theorem]:
    """A range that ends just after a named place has its last term there."""
    last = normal(whole.args[1] - 1).term
    return [axiom(setting, "last-term", whole)] if last in setting.indices else []


def _last_of_maximum(whole: Term) -> Formula:
    low, high = ends(whole)
    before, last = rebuilt(whole, [low, high - 1, *whole.args[2:]]), opened(whole, high - 1)
    return has_sign(whole - conditional(before - last, NONNEGATIVE, before, last), ZERO)


def unrolled(setting: Setting, whole: Term) -> list[Theorem]:
    """Equations that write out a sum or a product whose range is always short."""
    count = normal(whole.args[1] - whole.args[0]).constant
    if count is None or count > _LONGEST_UNROLLED:
        return []
    if count <= 0:
        return [axiom(setting, "empty-range", whole)]
    step = axiom(setting, "last-term", whole)
    return [
        step,
        *unrolled(setting, rebuilt(whole, [whole.args[0], whole.args[1] - 1, whole.args[2]])),
    ]


def by_closed_forms(goal: Goal) -> Theorem | None:
    """A short sum is written out, and a geometric one has a closed form."""
    setting, facts = goal.setting, []
    for whole in _binders(goal.term) if goal.effort.depth > 1 else ():
        with suppress(Unable):
            facts += unrolled(setting, whole) or list(_geometric(goal, whole))
    wholes = [p for p in whole_parts(normal_form(setting, goal.term)) if p.op == "sum"]
    for part, whole in permutations(wholes[:6], 2) if goal.effort.depth > 1 else ():
        with suppress(Unable):
            facts += _split(goal, part, whole)
    return closed(setting, goal.fact, facts, goal.effort.round, expand=True) if facts else None


def _split(goal: Goal, part: Term, whole: Term) -> list[Theorem]:
    """A sum over a part of the range, and the sum over the rest, make up the whole."""
    (low, high), (start, stop), setting = ends(whole), ends(part), goal.setting
    if part.args[2] is not whole.args[2] or (low is not start and high is not stop):
        return []
    middle = stop if low is start else start
    if not all(
        setting.samples.allows(has_sign(gap, NONNEGATIVE)) for gap in (middle - low, high - middle)
    ):
        return []
    return [split_at(setting, whole, middle)]


def split_at(setting: Setting, whole: Term, middle: Term) -> Theorem:
    """That the sum is that of its terms before the middle, and of the others."""
    (low, high), body = ends(whole), whole.args[2]
    m = variable(setting.new_name("m"), INTEGER)
    first, second = (rebuilt(whole, [*limits, body]) for limits in ((low, middle), (middle, m)))
    claim = has_sign(rebuilt(whole, [low, m, body]) - first - second, ZERO)
    return for_each_end(setting, claim, m, middle, high, Effort(0, 0))


def _is_ratio(setting: Setting, whole: Term, ratio: Term) -> bool:
    first, second = (opened(whole, whole.args[0] + k) for k in (0, 1))
    return setting.samples.allows(has_sign(second - ratio * first, ZERO))


def _geometric(goal: Goal, whole: Term) -> Iterator[Theorem]:
    if whole.op != "sum" or any(x.shape for x in whole.free):
        return
    (low, high), j = ends(whole), running(*ends(whole))
    body = opened(whole, j)
    powers = [p for p in whole_parts(body) if p.op == "power" and j in p.args[1].free]
    step = replace(body, {j: j + 1})
    if powers:
        base, exponent = powers[0].args
        slope = normal(replace(exponent, {j: j + 1}) - exponent).constant
        ways = [base**slope, base**-slope] if slope is not None else []
        fits = (r for r in ways if _is_ratio(goal.setting, whole, r))
        ratio = next(fits, j)
    else:
        ratio = normal(step / body).term
    if j in ratio.free:
        return
    setting, m = goal.setting, variable(goal.setting.new_name("m"), INTEGER)
    shorter = rebuilt(whole, [low, m, whole.args[2]])
    form = (num(1) - ratio) * shorter - (opened(whole, low) - opened(whole, m))
    claim = has_sign(shorter - body * (m - low) if ratio is num(1) else form, ZERO)
    equation = replace(claim, {m: high})
    is_plausible = setting.allows(equation) and np.isfinite(setting.samples.of(equation.term)).any()
    if is_plausible and high.free:
        setting.support(equation.term)
        with setting.search.finishing(_FOR_A_CLOSED_FORM):
            induction = partial(for_each_end, setting, claim, m, low, high, goal.effort)
            found = setting.noted(equation, induction)
        yield setting.search.remarked(found, "by induction, {}", equation)
        factor = has_sign(num(1) - ratio, setting.samples.signs(num(1) - ratio))
        yield from filter(None, [setting.attempt(factor, Effort(0, 1))])
