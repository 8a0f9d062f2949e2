"""Induction on an integer or a size, and what it gives for sums over a range."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, permutations

import numpy as np

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import (
    INDEX,
    INTEGER,
    SIZE,
    Formula,
    Term,
    bind,
    ends,
    is_whole_range,
    num,
    opened,
    rebuilt,
    replace,
    running,
    variable,
)
from symattn.prover.indexed.abstraction import axiom
from symattn.prover.indexed.closing import closed, contradiction, normal_form
from symattn.prover.indexed.forms import aggregates, operators_in, subscripts, unique, whole_parts
from symattn.prover.indexed.logic import from_falsity
from symattn.prover.indexed.setting import Effort, Goal, Setting, assume
from symattn.prover.shapes import by_name

_LONGEST_UNROLLED, _FOR_A_CLOSED_FORM = 3, 4000


def _binders(term: Term) -> list[Term]:
    return [part for part in aggregates(term) if part.op in ("sum", "prod")]


def by_induction_on_running_sums(goal: Goal) -> Theorem | None:
    """Little else can work where a term of a sum holds the sum of those before it."""
    inside = (part for whole in _binders(goal.term) for part in _nested(whole.args[2]))
    is_running = any(part.op in ("sum", "prod") and part.args[1].loose for part in inside)
    return by_induction(goal) if is_running else None


def by_induction(goal: Goal) -> Theorem | None:
    if goal.effort.depth < 2 or "induction" in goal.setting.inside_of:
        return None
    for n in _counters(goal):
        with suppress(Unable):
            return on(goal, n)
    return None


def _counters(goal: Goal) -> list[Term]:
    """The integers that end a range, count a power, or say how far a recurrence has run."""
    places = [p.args[1] for p in whole_parts(goal.term) if p.op == "power"]
    recurs = any(
        t.fact.op == "all" and not is_whole_range(*ends(t.fact)) for t in goal.setting.known
    )
    for whole in _binders(goal.term):
        ragged = any(
            p.op in ("sum", "prod") and not is_whole_range(*ends(p)) for p in _nested(whole)
        )
        if ragged or recurs or whole.op == "prod" or not any(x.shape for x in whole.free):
            places.append(whole.args[1])
    places += subscripts(goal.term) if recurs else []
    if not places and "exp" in operators_in(goal.term) and not aggregates(goal.term):
        places = [goal.term]
    found = (
        x for place in places for x in sorted(place.free, key=lambda x: (x.op == SIZE, x.name))
    )
    shaping = {x for p in _nested(goal.term) if p.op == "vector" for x in p.args[0].free}
    return unique(x for x in found if x.op in (INTEGER, SIZE, INDEX) and x not in shaping)[:2]


def _nested(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args:
        yield from _nested(arg)


def on(goal: Goal, n: Term) -> Theorem:
    """The goal with each m from a start up to n in place of n."""
    setting = goal.setting
    m = variable(setting.new_name("m"), INTEGER)
    claim = replace(goal.fact, {n: m})
    for low in _starts(setting, goal.term, n):
        _, inner = setting.inside(low, n + 1, m)
        inner.inside_of |= {"induction"}
        if inner.allows(claim):
            general = bind("all", m, low, n + 1, claim)
            setting.search.tried("by induction on {} from {}", n, low)
            with suppress(Unable):
                each = _each(inner, general, m, goal.effort)
                found = setting.specialised(derive("induction", general, [each], m), n)
                return setting.search.remarked(found, "by induction on {}, from {}", n, low)
    raise Unable("no induction was found")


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
    return [*starts[:1], *islice(fitting, 1)]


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
                found = unrolled(setting, whole)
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
        return closed(setting, goal, facts, effort.round, expand=True)
    if m is None:
        return setting.show(goal, effort.less())
    raise Unable("the step of the induction was not shown")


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
    m, body = variable(setting.new_name("m"), INTEGER), whole.args[2]
    first, second = (rebuilt(whole, [*limits, body]) for limits in ((low, middle), (middle, m)))
    general = bind(
        "all", m, middle, high + 1, has_sign(rebuilt(whole, [low, m, body]) - first - second, ZERO)
    )
    each = _each(setting.inside(middle, high + 1, m)[1], general, m, Effort(0, 0))
    return [setting.specialised(derive("induction", general, [each], m), high)]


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
        ratio = base**slope if slope is not None else j
    else:
        ratio = normal(step / body).term
    if j in ratio.free:
        return
    form = (num(1) - ratio) * whole - (opened(whole, low) - opened(whole, high))
    equation = has_sign(whole - body * (high - low) if ratio is num(1) else form, ZERO)
    setting = goal.setting
    if (
        setting.allows(equation)
        and equation is not goal.fact
        and np.isfinite(setting.samples.of(equation.term)).any()
    ):
        for n in sorted(high.free, key=by_name)[:1]:
            setting.support(equation.term)
            with setting.search.finishing(_FOR_A_CLOSED_FORM):
                closed_form = Goal(setting, equation.term, ZERO, goal.effort)
                found = setting.noted(equation, partial(on, closed_form, n))
            yield found
            factor = has_sign(num(1) - ratio, setting.samples.signs(num(1) - ratio))
            yield from filter(None, [setting.attempt(factor, Effort(0, 1))])
