"""Scores that are made of keys and queries, of which only their size matters."""

from contextlib import suppress

import numpy as np

from symattn.kernel.errors import Unable
from symattn.kernel.operators import NONNEGATIVE, has_sign
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    Term,
    bind,
    ends,
    is_whole_range,
    make,
    num,
    opened,
    over,
    variable,
)
from symattn.prover.indexed.congruence import transported
from symattn.prover.indexed.forms import absolute, aggregates, everywhere, whole_parts
from symattn.prover.indexed.instances import instantiated
from symattn.prover.indexed.samples import WIDTH
from symattn.prover.indexed.setting import Goal, Setting, assume
from symattn.prover.indexed.tactics.lengths import bound_by_numbers

_FOR_JOINING = 4000  # steps


def by_bounded_scores(goal: Goal) -> Theorem | None:
    """Bound the scores once, and then prove the goal for any scores within that bound."""
    setting = goal.setting
    if goal.effort.depth < 2 or not goal.is_inequality or "scores" in setting.inside_of:
        return None
    stated = {x for known in setting.known for x in known.fact.free}
    for whole in filter(_is_divisor, whole_parts(goal.term)):
        j, inner = setting.inside(*ends(whole))
        scores = [part for part in aggregates(opened(whole, j)) if j in part.free]
        if scores and all(x in stated for x in scores[0].free if x.shape):
            found = bound_by_numbers(inner, absolute(scores[0]))
            with suppress(Unable):
                if found and j not in found[0].free:
                    vector = bind("vector", j, whole.args[1], scores[0])
                    return _for_any_scores(goal, vector, *found)
    return None


def _is_divisor(part: Term) -> bool:
    """Whether it is the divisor of a softmax whose scores hold sums."""
    is_whole = part.op == "sum" and is_whole_range(*ends(part))
    return is_whole and part.args[2].op == "exp" and bool(aggregates(part.args[2]))


def _for_any_scores(goal: Goal, scores: Term, bound: Term, bounded: Theorem) -> Theorem:
    setting, (size,) = goal.setting, scores.shape

    def made() -> tuple[Term, Setting]:
        z = variable(setting.new_name("zs"), ARRAY, size)
        shares = np.random.default_rng(4).uniform(-1.5, 1.5, (WIDTH, setting.samples.count))
        values = np.clip(shares, -1, 1) * setting.samples.of(bound)
        within = over(
            "all",
            num(0),
            size,
            lambda k: has_sign(bound - absolute(make("entry", z, k)), NONNEGATIVE),
        )
        general = setting.knowing([assume(within)], setting.samples.having(z, values))
        general.inside_of |= {"scores"}
        return z, general

    z, general = setting.noted(("scores", scores), made)

    def named(part: Term) -> Term:
        places = (k for k in part.free if part.op == "sum" and k.op == INDEX and k.sizes == (size,))
        own = next((k for k in places if opened(scores, k) is part), None)
        return part if own is None else make("entry", z, own)

    found = general.show(everywhere(named)(goal.fact), goal.effort)
    with setting.search.finishing(_FOR_JOINING):
        each = setting.for_all(num(0), size, lambda j, inner: bounded)
        instance = instantiated(setting.knowing([each]), found, {z: scores})
        found = transported(setting, instance, goal.term)
    words = "here {} holds the scores, none of which is above {} in size"
    return setting.search.remarked(found, words, z, bound)
