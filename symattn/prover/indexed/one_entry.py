"""Taking a named entry out of the sums, where the others are known to be different from it."""

from collections.abc import Callable

from symattn.kernel.errors import Unable
from symattn.kernel.operators import NONZERO, ZERO, conditional, has_sign, is_integer, is_within
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import SIZE, Term, bind, ends, is_whole_range, num, opened, replace
from symattn.prover.indexed.forms import outer_parts, sides, subscripts, whole_parts
from symattn.prover.indexed.grounding import ground
from symattn.prover.indexed.setting import Effort, Setting

_FOR_AN_ENTRY = Effort(2, 0, 0)
_STEPS = 1500


def ends_in(term: Term) -> list[Term]:
    """The subscripts such as 0 and n - 1, which no index names."""
    return [j for j in subscripts(term) if all(x.op == SIZE for x in j.free)]


def with_entry_apart(setting: Setting, whole: Term, i: Term) -> tuple[Term, Callable[[], Theorem]]:
    """The sum as its term at i and a sum over the other places, and what proves the equation."""
    if not (whole.op == "sum" and is_whole_range(*ends(whole)) and is_within(i, whole.args[1])):
        raise Unable("the index is not in this sum's range")
    limits = ends(whole)
    j, inner = setting.inside(*limits)
    body, away = opened(whole, j), inner.case(has_sign(j - i, NONZERO))
    own, other = _settled(setting, opened(whole, i)), _settled(away, _with_equals(away, body, j))
    is_zero = setting.samples.signs(own) == ZERO
    if (body.op == "if" and is_zero) or not (
        other is not body or is_zero or _differs(away, body, j)
    ):
        raise Unable("nothing sets this entry apart")
    own = num(0) if is_zero else own
    rest = num(0) if away.samples.signs(other) == ZERO else conditional(j - i, ZERO, num(0), other)
    gap = body - own * conditional(j - i, ZERO, num(1), num(0)) - rest
    new = own if rest is num(0) else own + bind("sum", j, *limits, rest)

    def prove() -> Theorem:
        with setting.search.finishing(_STEPS):
            each = setting.for_all(
                *limits, lambda *_: inner.show(has_sign(gap, ZERO), _FOR_AN_ENTRY)
            )
            return setting.since(whole - new, ZERO, bind("sum", j, *limits, gap), each)

    return new, lambda: setting.noted(("apart", whole, i), prove)


def _settled(setting: Setting, term: Term) -> Term:
    """Without the conditionals on indices that all samples decide."""
    for part in outer_parts(term):
        if part.op == "if" and is_integer(part.args[0]) and setting.samples.count:
            taken = setting.samples.truth(has_sign(part.args[0], part.signs))
            if taken.all() or not taken.any():
                return _settled(setting, replace(term, {part: part.args[1 if taken.all() else 2]}))
    return term


def _only_away(away: Setting, j: Term) -> list[Term]:
    """The facts about place j that are known because it is not the named one."""
    everywhere = {t.fact for t in ground(away.parent or away, (j,))}
    facts = (t.fact for t in ground(away, (j,)) if t not in away.known)
    return [fact for fact in facts if fact.op == "fact" and fact not in everywhere]


def _with_equals(away: Setting, body: Term, j: Term) -> Term:
    for fact in _only_away(away, j):
        left, right = sides(fact.term)
        if fact.signs == ZERO and left.op == "entry" and j in left.free:
            body = replace(body, {left: right})
    return body


def _differs(away: Setting, body: Term, j: Term) -> bool:
    entries = {part for part in whole_parts(body) if part.op == "entry" and j in part.free}
    return any(entries.intersection(whole_parts(fact)) for fact in _only_away(away, j))
