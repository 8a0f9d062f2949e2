"""Undoing a log, an exp, a root or an abs around a sum."""

from collections.abc import Iterator
from contextlib import suppress

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    exp,
    has_sign,
    log,
)
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import (
    Term,
    replace,
)
from symattn.prover.indexed.abstraction import Abstraction, abstractly
from symattn.prover.indexed.closing import closed
from symattn.prover.indexed.forms import (
    aggregates,
    outer_parts,
)
from symattn.prover.indexed.setting import Goal
from symattn.prover.indexed.tactics.structure import hurts
from symattn.prover.shapes import linear_in


def by_isolation(goal: Goal) -> Theorem | None:
    """Solve for a log, a root or an abs that holds a sum, and undo it."""
    if not (goal.is_inequality and goal.effort.depth):
        return None
    setting = goal.setting
    wrappers = [
        part
        for part in outer_parts(goal.term)
        if (part.op in ("log", "abs", "exp") or _is_radical(part)) and aggregates(part)
    ]
    wrappers.sort(key=lambda part: not hurts(setting, goal.term, part))
    tried = 0
    for wrapper in wrappers:
        for slope, level in _solved_for(goal, wrapper) if tried < 2 else ():
            tried += 1
            with suppress(Unable):
                return _undone(goal, wrapper, slope, level)
    return None


def _solved_for(goal: Goal, part: Term) -> Iterator[tuple[Term, Term]]:
    """(a, r) with goal = a (part - r)."""
    others = [p for p in outer_parts(goal.term) if p.op == "abs" and part not in outer_parts(p)]
    abstract = Abstraction(goal.setting, [part, *others])
    ratio, x = normal(abstract(goal.term)), abstract(part)
    if x not in ratio.bottom.term.free and (linear := linear_in(ratio.top, x)):
        slope = normal(linear[0].term / ratio.bottom.term).term
        level = normal(-linear[1].term / linear[0].term).term
        yield replace(slope, abstract.values), replace(level, abstract.values)


def _undone(goal: Goal, wrapper: Term, slope: Term, level: Term) -> Theorem:
    setting, (inside,), effort = goal.setting, wrapper.args, goal.effort.less()
    seen = setting.samples.signs(slope)
    if seen not in (POSITIVE, NEGATIVE):
        raise Unable("the factor changes sign")
    side = sum(seen)
    if wrapper.op == "abs":
        sides = [level - inside, level + inside] if side < 0 else [inside - level, -inside - level]
        needed = [has_sign(term, goal.signs) for term in sides]
        needed = (
            needed if side < 0 else [fact for fact in needed if setting.samples.allows(fact)][:1]
        )
    else:
        limit = _inverse(wrapper, level)
        needed = [has_sign(inside - limit if side > 0 else limit - inside, goal.signs)]
        needed += [has_sign(level, NONNEGATIVE)] if _is_radical(wrapper) and side < 0 else []
    if not needed or not all(map(setting.allows, needed)):
        raise Unable("the undone goal fails")
    premises = [setting.show(has_sign(slope, seen)), setting.defined(wrapper)]
    premises += [setting.show(fact, effort) for fact in reversed(needed)]
    gap = wrapper - level if side > 0 else level - wrapper
    bound = abstractly(setting, has_sign(gap, goal.signs), premises[1:], [inside, level], 1)
    with suppress(Unable):
        return setting.since(goal.term, goal.signs, gap * slope * side, bound, premises[0])
    return closed(setting, goal.fact, [bound, premises[0]])


def _is_radical(part: Term) -> bool:
    return bool(part.op == "pow" and part.number.p == 1 and part.number.q > 1)


def _inverse(wrapper: Term, level: Term) -> Term:
    if _is_radical(wrapper):
        return level ** (1 / wrapper.number)
    return exp(level) if wrapper.op == "log" else log(level)
