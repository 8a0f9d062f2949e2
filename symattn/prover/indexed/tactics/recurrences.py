"""Inductions that need another statement than the goal."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from symattn.kernel.errors import Unable
from symattn.kernel.normal import equal, normal
from symattn.kernel.operators import NONNEGATIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import (
    INTEGER,
    Term,
    bind,
    ends,
    num,
    opened,
    product,
    rebuilt,
    replace,
    running,
    total,
    variable,
)
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.closing import normal_form, normalised
from symattn.prover.indexed.forms import aggregates, factors, negated, plain, subscripts, summands
from symattn.prover.indexed.setting import Effort, Goal, Setting, conjuncts
from symattn.prover.indexed.tactics.induction import by_induction, for_each_end, recurring

_FOR_TELESCOPING = 3000  # steps
_LONGEST_WRITTEN = 48


def by_telescoping(goal: Goal) -> Theorem | None:
    """Add up a known step from each place to the next, as proofs about descent do."""
    setting = goal.setting
    if goal.effort.depth < 2 or "telescoped" in setting.inside_of:
        return None
    steps = [t for t in setting.known if t.fact.op == "all" and t.fact.args[2].op == "fact"]
    added = (setting.noted(("added", t), partial(_added_up, setting, t)) for t in steps)
    if not (found := list(filter(None, added))):
        return None
    informed = setting.noted(("telescoped", *found), lambda: setting.knowing(found))
    informed.inside_of |= {"telescoped"}
    return informed.show(goal.fact, goal.effort)


def _added_up(setting: Setting, step: Theorem) -> Theorem | None:
    (low, high), j = ends(step.fact), running(*ends(step.fact))
    body = opened(step.fact, j)
    rest, later = _multiplied_out(plain(body.term), j), list[Term]()
    for a, b in permutations([part for part in rest if j in part.free], 2):
        may_pair = a in rest and b in rest and a.free == b.free and any(x.shape for x in a.free)
        if may_pair and equal(a + replace(b, {j: j + 1}), num(0)):
            rest, later = [p for p in rest if p not in (a, b)], [*later, negated(b)]
    if not later or body.signs >= {1, -1}:
        return None
    m, steady = variable(setting.new_name("m"), INTEGER), [p for p in rest if j not in p.free]
    change = replace(total(later), {j: m}) - replace(total(later), {j: low})
    sums = [_summed(part, j, low, m) for part in rest if part not in steady]
    claim = has_sign(total([change, *sums, *((m - low) * p for p in steady)]), body.signs | ZERO)
    with setting.search.finishing(_FOR_TELESCOPING), suppress(Unable):
        found = for_each_end(setting, claim, m, low, high, Effort(1, 0))
        return setting.search.remarked(found, "adding up the steps, {}", found.fact)
    return None


def _multiplied_out(term: Term, j: Term) -> list[Term]:
    found = []
    for part in summands(term):
        moving = [f for f in factors(part) if j in f.free]
        if len(moving) == 1 and moving[0].op == "add":
            fixed = [f for f in factors(part) if j not in f.free]
            found += [product([*fixed, p]) for p in _multiplied_out(moving[0], j)]
        else:
            found.append(part)
    return found


def _summed(part: Term, j: Term, low: Term, high: Term) -> Term:
    """With the factors outside that do not change, as a goal would have them."""
    own = [f for f in factors(part) if j in f.free]
    k = running(low, high)
    whole = bind("sum", k, low, high, replace(product(own), {j: k}))
    return product([*(f for f in factors(part) if j not in f.free), whole])


def by_writing_out(goal: Goal) -> Theorem | None:
    """A recurrence over a few layers is used at each of them."""
    setting, facts = goal.setting, list[Theorem]()
    if aggregates(goal.term) or not any(j.op == "num" for j in subscripts(goal.term)):
        return None
    for known in setting.known:
        limits = ends(known.fact) if known.fact.op == "all" else ()
        low, high = (normal(end).constant for end in limits) if limits else (None, None)
        if low is not None and high is not None and high - low <= _LONGEST_WRITTEN:
            facts += [setting.specialised(known, num(j)) for j in range(int(low), int(high))]
    if not facts:
        return None
    stated = (t for known in (*setting.known, *facts) for t in conjuncts(known))
    premises = [normalised(setting, t) for t in stated if t.fact.op == "fact"]
    term = normal_form(setting, goal.term)
    found = abstractly(setting, has_sign(term, goal.signs), premises, last_round=goal.effort.round)
    return setting.since(goal.term, goal.signs, term, found)


def by_strengthening(goal: Goal) -> Theorem | None:
    """An induction may go through only if it proves more than is asked."""
    setting = goal.setting
    if goal.effort.depth < 2 or not goal.is_inequality or "induction" in setting.inside_of:
        return None
    for stronger in _stronger(setting, goal.term):
        gap = goal.term - stronger
        margin = has_sign(gap, goal.signs)
        if setting.samples.allows(has_sign(stronger, NONNEGATIVE)) and setting.allows(margin):
            with suppress(Unable):
                setting.support(stronger)
                if found := by_induction(Goal(setting, stronger, NONNEGATIVE, goal.effort)):
                    premises = [found, setting.show(margin, goal.effort.less())]
                    weaker = abstractly(setting, goal.fact, premises, [goal.term, stronger])
                    return setting.search.remarked(weaker, "the induction shows {}", found.fact)
    return None


def _stronger(setting: Setting, term: Term) -> Iterator[Term]:
    for whole in (part for part in aggregates(term) if part.op in ("sum", "prod")):
        low, high = ends(whole)
        if any(x.shape for x in whole.free):
            if recurring(setting):  # n entries are only n - 1 steps apart
                yield replace(term, {whole: rebuilt(whole, [low, high - 1, whole.args[2]])})
        elif whole.op == "sum":  # leave room for the rest of the series
            last = opened(whole, high - 1)
            yield from (term - last * count * c for count in (high, num(1)) for c in (1, 2, 3))
