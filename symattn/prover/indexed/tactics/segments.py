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
from symattn.kernel.terms import ARRAY, REAL, Term, num, replace, total, variable
from symattn.prover.indexed.closing import normal_form
from symattn.prover.indexed.forms import aggregates, is_root, operators_in, outer_parts, summands
from symattn.prover.indexed.setting import Goal, Setting, assume


def by_segment(goal: Goal) -> Theorem | None:
    if goal.effort.depth < 3 or not goal.is_inequality or not aggregates(goal.term):
        return None
    if "segment" in goal.setting.inside_of:
        return None
    for start in _starts(goal):
        with suppress(Unable):
            return along(goal, start)
    return None


def _starts(goal: Goal) -> Iterator[dict[Term, Term]]:
    """One variable, and a value for it at which the goal vanishes."""
    curved = [p for p in aggregates(goal.term) if operators_in(p) & {"exp", "log"}]
    inside = sorted(
        {x for p in curved for x in p.free if x.op in (REAL, ARRAY)},
        key=lambda x: (x.op == ARRAY, x.name),
    )
    options = [
        (x, meaning(y) if y.shape else y) for x, y in permutations(inside, 2) if x.shape == y.shape
    ]
    for x, value in [*options, *((x, num(0)) for x in inside if x.op == REAL)]:
        if goal.setting.samples.allows(has_sign(substituted(goal.term, {x: value}), ZERO)):
            yield {x: value}


def along(
    goal: Goal,
    start: dict[Term, Term],
    parameter: Term | None = None,
    informed: Callable[[Setting], Setting] = lambda between: between,
) -> Theorem:
    """Move the variables together from these values, at t = 0, to their own, at t = 1."""
    setting, zero, one = goal.setting, num(0), num(1)
    t, between = setting.noted("segment", lambda: _between(setting, parameter))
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


def _between(setting: Setting, parameter: Term | None) -> tuple[Term, Setting]:
    t = parameter or variable(setting.new_name("t"))
    samples = setting.samples.having(t, np.random.default_rng(3).random(setting.samples.count))
    limits = [has_sign(t - num(0), POSITIVE), has_sign(num(1) - t, POSITIVE)]
    between = setting.knowing(map(assume, limits), samples)
    between.inside_of |= {"segment"}
    return t, between
