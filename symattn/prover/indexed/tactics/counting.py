"""Linear facts about indices and sizes, which ranges ask for all the time."""

from collections.abc import Iterator
from functools import partial

from flint import fmpq

from symattn.kernel.normal import normal
from symattn.kernel.operators import NONNEGATIVE, POSITIVE, has_sign, is_integer
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import INDEX, SIZE, Term, num, total
from symattn.prover.engine import steps
from symattn.prover.engine.inequalities import Nonnegative, one_sided
from symattn.prover.engine.simplex import vanishing_combination
from symattn.prover.indexed.forms import operators_in
from symattn.prover.indexed.setting import Goal, Setting
from symattn.prover.shapes import ordered

_PLAIN = {"add", "mul", "num", "integer", INDEX, SIZE}


def by_counting(goal: Goal) -> Theorem | None:
    if not (goal.is_inequality and _is_plain(goal.term)):
        return None
    setting = goal.setting
    facts = [*setting.noted("counts", lambda: list(_known(setting))), *_ranges(setting, goal.term)]
    columns = [normal(-goal.term).top.terms, normal(num(1)).top.terms]
    columns += [fact.poly.terms for fact in facts]
    marked = [0 in goal.signs, True, *(False for _ in facts)]
    weights = vanishing_combination(columns, marked, setting.search.tick)
    if weights is None or not (own := weights.get(0)):
        return None
    used = [(facts[j - 2], weight) for j, weight in weights.items() if j > 1]
    parts = [fact.witness * num(weight / own) for fact, weight in used]
    witness = total([num(weights.get(1, fmpq(0)) / own), *parts])
    premises = [premise for fact, _ in used for premise in fact.premises]
    return setting.since(goal.term, goal.signs, witness, *premises)


def _is_plain(term: Term) -> bool:
    return operators_in(term) <= _PLAIN and is_integer(term)


def _known(setting: Setting) -> Iterator[Nonnegative]:
    facts = [t for t in setting.known if t.fact.op == "fact" and _is_plain(t.fact.term)]
    for theorem in facts:
        yield from _closed_bounds(theorem)
    yield from _ranges(setting, *(theorem.fact for theorem in facts))


def _ranges(setting: Setting, *terms: Term) -> Iterator[Nonnegative]:
    for x in ordered(x for term in terms for x in term.free):
        yield from setting.home(x).noted(("range", x), partial(_range_of, x))


def _range_of(x: Term) -> list[Nonnegative]:
    if x.op == SIZE:
        return _closed_bounds(steps.evidently(x, POSITIVE))
    if x.op == INDEX:
        both = steps.evidently(x, NONNEGATIVE), steps.axiom("index-range", [x])
        return [bound for theorem in both for bound in _closed_bounds(theorem)]
    return []


def _closed_bounds(theorem: Theorem) -> list[Nonnegative]:
    """An integer above 0 is at least 1."""
    term, signs = theorem.fact.term, theorem.fact.signs
    if len(signs) == 1 and 0 not in signs:
        above = term if 1 in signs else -term
        positive = derive("algebra", has_sign(above, POSITIVE), [theorem], term * sum(signs))
        theorem = steps.axiom("integer-gap", [above], positive)
    term = theorem.fact.term
    sides = one_sided(normal(term).top, theorem.fact.signs, theorem)
    ways = [way for way in (1, -1) if -way not in theorem.fact.signs]
    return [
        Nonnegative(f.poly, term * w, False, f.premises) for f, w in zip(sides, ways, strict=True)
    ]
