"""The mean value theorem along the segment from where the goal plainly holds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations

import numpy as np

from symattn.kernel.claims import meaning
from symattn.kernel.derivatives import derivative, is_continuous
from symattn.kernel.errors import Unable
from symattn.kernel.notation import entrywise
from symattn.kernel.operators import NONNEGATIVE, POSITIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem, derive, substituted
from symattn.kernel.terms import ARRAY, REAL, Signs, Term, num, replace, total, variable
from symattn.prover.indexed.closing import normal_form
from symattn.prover.indexed.forms import aggregates, is_root, operators_in, outer_parts, summands
from symattn.prover.indexed.setting import Goal, Setting, assume
from symattn.prover.shapes import by_name


def by_a_parameter(goal: Goal) -> Theorem | None:
    """That the goal rises as one number moves from a start, as with a temperature."""
    for x, start in _starts(goal, REAL):
        seen = goal.setting.samples.signs(x - start) - ZERO
        with suppress(Unable):
            return _on_one_side(goal, x, start, seen) if len(seen) == 1 else along(goal, {x: start})
    return None


def by_segment(goal: Goal) -> Theorem | None:
    for x, start in _starts(goal, ARRAY):
        with suppress(Unable):
            return along(goal, {x: start})
    return None


def _on_one_side(goal: Goal, x: Term, start: Term, side: Signs) -> Theorem:
    setting, (low, high) = goal.setting, (start, x) if side == POSITIVE else (x, start)
    setting.search.tried("the derivative in {}, from {}", x, start)
    at_start = replace(goal.term, {x: start})
    first = setting.show(has_sign(at_start, goal.signs), goal.effort.less())

    def moved(case: Setting) -> Theorem:
        t, between = _between(case, None, low, high)
        parts = summands(replace(goal.term, {x: t}))
        path = total(p if is_continuous(p, t) else normal_form(between, p) for p in parts)
        slope = between.show(has_sign(derivative(path, t), side | ZERO), goal.effort.less())
        change = replace(path, {t: high}) - replace(path, {t: low})
        ordered = case.since(high - low, POSITIVE, (x - start) * sum(side), case.known[-1])
        premises = [ordered, case.defined(change), between.defined(path), slope]
        rise = derive("mean-value", has_sign(change, side | ZERO), premises, path, t, low, high)
        return case.since(goal.term, goal.signs, at_start + change * sum(side), first, rise)

    there = derive("rewrite", goal.fact, [assume(has_sign(x - start, ZERO)), first], x, start)
    apart = has_sign(x - start, side)
    cases = [assume(has_sign(x - start, ZERO)), there, assume(apart), moved(setting.case(apart))]
    found = derive("cases", goal.fact, [setting.show(has_sign(x - start, side | ZERO)), *cases])
    words = "by the mean value theorem, as {} moves from {}"
    return setting.search.remarked(found, words, x, start)


def _starts(goal: Goal, kind: str) -> Iterator[tuple[Term, Term]]:
    """One variable, and a value for it at which the goal vanishes."""
    if goal.effort.depth < 3 or not goal.is_inequality or "segment" in goal.setting.inside_of:
        return
    curved = [p for p in aggregates(goal.term) if operators_in(p) & {"exp", "log"}]
    inside = sorted(
        {x for p in curved for x in p.free if x.op == kind},
        key=by_name,
    )
    options = [
        (x, meaning(y) if y.shape else y) for x, y in permutations(inside, 2) if x.shape == y.shape
    ]
    for x, value in [*options, *((x, num(c)) for x in inside if x.op == REAL for c in (0, 1))]:
        if goal.setting.samples.signs(substituted(goal.term, {x: value})) == ZERO:
            yield x, value


def along(
    goal: Goal,
    start: dict[Term, Term],
    parameter: Term | None = None,
    informed: Callable[[Setting], Setting] = lambda between: between,
) -> Theorem:
    """Move the variables together from these values, at t = 0, to their own, at t = 1."""
    setting, zero, one = goal.setting, num(0), num(1)
    t, between = setting.noted("segment", lambda: _between(setting, parameter, zero, one))
    moving = {
        x: entrywise(lambda a, b: a + t * (b - a), value, meaning(x) if x.shape else x)
        for x, value in start.items()
    }
    for path in _paths(goal, moving, t):
        begin, end = replace(path, {t: zero}), replace(path, {t: one})
        rising = has_sign(derivative(path, t), NONNEGATIVE)
        if (
            is_continuous(path, t)
            and between.allows(rising)
            and setting.allows(has_sign(begin, goal.signs))
        ):
            break
    else:
        raise Unable("the goal does not rise along the segment")
    setting.search.tried("along a segment, {}", rising)
    first = setting.show(has_sign(begin, goal.signs), goal.effort.less())
    growth = informed(between).show(rising, goal.effort.less())
    premises = [
        setting.evidently(one - zero, POSITIVE),
        setting.defined(end - begin),
        between.defined(path),
        growth,
    ]
    change = derive("mean-value", has_sign(end - begin, NONNEGATIVE), premises, path, t, zero, one)
    found = setting.since(goal.term, goal.signs, begin + (end - begin), first, change)
    x, value = next(iter(start.items()))
    return setting.search.remarked(
        found, "by the mean value theorem, as {} moves from {}", x, value
    )


def _paths(goal: Goal, moving: dict[Term, Term], t: Term) -> Iterator[Term]:
    """Norms have kinks, so a summand with one does not move, and grows as a power of t."""
    smooth, kinked = list[Term](), list[Term]()
    for part in summands(goal.term):
        norms = [
            p
            for p in outer_parts(part)
            if is_root(p) or p.op == "greatest" or (p.args[2:] and p.args[2].op == "abs")
        ]
        (kinked if any(not p.free.isdisjoint(moving) for p in norms) else smooth).append(part)
    term = total(smooth)
    if not is_continuous(substituted(term, moving), t):
        term = normal_form(goal.setting, term)
    for power in (1, 2) if kinked else (0,):
        yield total([substituted(term, moving), *(t**power * part for part in kinked)])


def _between(
    setting: Setting, parameter: Term | None, low: Term, high: Term
) -> tuple[Term, Setting]:
    t, samples = parameter or variable(setting.new_name("t")), setting.samples
    shares = np.random.default_rng(3).random(samples.count)
    samples = samples.having(t, samples.of(low) + shares * samples.of(high - low))
    limits = [has_sign(t - low, POSITIVE), has_sign(high - t, POSITIVE)]
    between = setting.knowing(map(assume, limits), samples)
    between.inside_of |= {"segment"}
    return t, between
