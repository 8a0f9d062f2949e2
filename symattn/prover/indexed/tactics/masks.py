"""Parts of a range, as under a causal mask or in a window."""

from collections.abc import Callable, Iterator
from functools import partial

from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    NONNEGATIVE,
    NONZERO,
    ZERO,
    conditional,
    has_sign,
    is_integer,
    range_facts,
)
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import (
    INTEGER,
    Formula,
    Term,
    bind,
    ends,
    generic,
    is_whole_range,
    num,
    opened,
    over,
    product,
    rebuilt,
    replace,
    total,
    variable,
)
from symattn.prover.indexed.abstraction import abstractly, axiom
from symattn.prover.indexed.forms import (
    aggregates,
    everywhere,
    opaque_parts,
    outer_parts,
    plain,
    whole_parts,
)
from symattn.prover.indexed.setting import LIGHT, Effort, Goal, Setting
from symattn.prover.indexed.tactics.induction import for_each_end, split_at
from symattn.prover.shapes import all_parts

Change = tuple[Term, Callable[[], Theorem]]  # an equal term, and what proves that
_FOR_AN_EQUATION = 4000  # steps
_FOR_A_LINK = Effort(3, 0, 0)


def by_known_ranges(goal: Goal) -> Theorem | None:
    """Cases on whether a place is in the part of a range of which something is known."""
    setting = goal.setting
    places = [j for j in reversed(setting.indices) if j in goal.term.free]
    arrays = {x for x in goal.term.free if x.shape}
    for known in setting.known if goal.effort.depth else ():
        if known.fact.op == "all" and not is_whole_range(*ends(known.fact)):
            for j in places[:2] if arrays & known.fact.free else ():
                if test := _undecided(setting, range_facts(j, *ends(known.fact))):
                    return setting.either_way(goal.fact, test, goal.effort)
    return None


def _undecided(setting: Setting, tests: tuple[Formula, ...]) -> Formula | None:
    truths = [setting.samples.truth(test) for test in tests]
    if not all(truth.any() for truth in truths):
        return None
    return next((test for test, truth in zip(tests, truths, strict=True) if not truth.all()), None)


def by_narrowing_first(goal: Goal) -> Theorem | None:
    """A generic term is no help with a count, or with sums over different parts of a range."""
    sums = [part for part in all_parts(goal.term) if part.op == "sum"]
    is_ragged = not all(is_whole_range(*ends(whole)) for whole in sums)
    tests = (part.args[0] for part in all_parts(goal.term) if part.op == "if")
    has_mask = any(not opaque_parts(test) for test in tests)
    is_count = not any(x.shape for x in goal.term.free)
    return by_narrowing(goal) if is_count or (is_ragged and has_mask) else None


def by_narrowing(goal: Goal) -> Theorem | None:
    """A sum under a mask such as j <= i is sums over the ranges on the two sides of i."""
    setting = goal.setting
    if not goal.effort.depth or "widened" in setting.inside_of:
        return None
    for whole in aggregates(goal.term):
        for cut in _cuts(setting, whole):
            inside = tuple(has_sign(gap, NONNEGATIVE) for gap in _gaps(whole, cut))
            if goal.effort.depth > 1 and (test := _undecided(setting, inside)):
                return setting.either_way(goal.fact, test, goal.effort)
        if change := _narrowed(setting, whole):
            new, prove = change
            fact = replace(goal.fact, {whole: new})
            found = setting.show(fact, goal.effort)
            with setting.search.finishing(_FOR_AN_EQUATION):
                equation = setting.noted(("narrowed", whole), prove)
            return derive("rewrite", goal.fact, [equation, found], whole, new)
    return None


def by_widening(goal: Goal) -> Theorem | None:
    """Lemmas speak of whole ranges, so a sum over a part of one becomes a masked sum over all."""
    setting = goal.setting
    if goal.effort.depth < 3 or setting.inside_of & {"widened", "linking", "induction"}:
        return None
    wider = _widened(goal.term)
    if wider is goal.term or not setting.samples.allows(has_sign(goal.term - wider, ZERO)):
        return None
    inner, linking = setting.marked("widened"), setting.marked("linking")
    fact = goal.fact
    pairs = [(old, new) for old in aggregates(goal.term) if (new := _widened(old)) is not old]
    found = inner.show(replace(fact, dict(pairs)), goal.effort)
    with setting.search.finishing(_FOR_AN_EQUATION):
        links = [linking.show(has_sign(new - old, ZERO), _FOR_A_LINK) for old, new in pairs]
    return abstractly(setting, fact, [found, *links])


@everywhere
def _widened(whole: Term) -> Term:
    if whole.op != "sum" or is_whole_range(*ends(whole)):
        return whole
    (low, high), j = ends(whole), generic(whole)
    body = plain(opened(whole, j))
    entries = (p for p in whole_parts(body) if p.op == "entry" and j in p.args[1:])
    if (size := next((p.args[0].shape[p.args[1:].index(j)] for p in entries), None)) is None:
        return whole

    def masked(k: Term) -> Term:
        tests = [*([] if low is num(0) else [k - low]), *([] if high is size else [high - 1 - k])]
        masks = (conditional(test, NONNEGATIVE, num(1), num(0)) for test in tests)
        return product([*masks, replace(body, {j: k})])

    return over("sum", num(0), size, masked)


def _gaps(whole: Term, cut: Term) -> tuple[Term, Term]:
    return cut - whole.args[0], whole.args[1] - cut


def _masks(setting: Setting, whole: Term) -> list[Term]:
    if whole.op != "sum":
        return []
    j = setting.inside(*ends(whole))[0]
    tests = (p for p in outer_parts(opened(whole, j)) if p.op == "if" and j in p.args[0].free)
    return [p for p in tests if is_integer(p.args[0]) and p.signs not in (ZERO, NONZERO)]


def _cuts(setting: Setting, whole: Term) -> Iterator[Term]:
    """For each mask, the first place at which its test comes out the other way."""
    for mask in _masks(setting, whole):
        j, test = setting.inside(*ends(whole))[0], mask.args[0]
        for slope in (1, -1):
            root = normal(j - test * slope).term
            if j not in root.free:
                is_like_those_before = (0 in mask.signs) == (-slope in mask.signs)
                yield normal(root + int(is_like_those_before)).term


def _cut_within(setting: Setting, whole: Term) -> Term | None:
    def is_inside(cut: Term) -> bool:
        seen = [setting.samples.signs(gap) for gap in _gaps(whole, cut)]
        return all(signs <= NONNEGATIVE and signs != ZERO for signs in seen)

    return next(filter(is_inside, _cuts(setting, whole)), None)


def _narrowed(setting: Setting, whole: Term) -> Change | None:
    """The sum with one cut made, or else counted, or with one change made to its term."""
    if whole.op != "sum":
        return None
    (low, high), (j, inner) = ends(whole), setting.inside(*ends(whole))
    if setting.samples.count and 1 not in setting.samples.signs(high - low):
        return num(0), partial(axiom, setting, "empty-range", whole)
    body = opened(whole, j)
    if (cut := _cut_within(setting, whole)) is not None:
        pieces = [rebuilt(whole, [*limits, whole.args[2]]) for limits in ((low, cut), (cut, high))]
        gap = has_sign(whole - total(pieces), ZERO)
        return total(pieces), lambda: abstractly(setting, gap, [split_at(setting, whole, cut)])
    if j not in body.free and not is_whole_range(low, high):
        return _counted(setting, whole, body)
    for part in (*_masks(setting, whole), *(p for p in aggregates(body) if j in p.free)):
        if change := (_settled if part.op == "if" else _narrowed)(inner, part):
            new = bind("sum", j, low, high, replace(body, {part: change[0]}))
            return new, partial(_termwise, setting, whole, new, part, change)
    return None


def _counted(setting: Setting, whole: Term, body: Term) -> Change | None:
    low, high = ends(whole)
    if setting.samples.signs(body) == ZERO and normal(body).constant == 0:
        return num(0), partial(setting.since, whole - num(0), ZERO, num(0))
    if not setting.samples.signs(high - low) <= NONNEGATIVE:
        return None
    m = variable(setting.new_name("m"), INTEGER)
    claim = has_sign(rebuilt(whole, [low, m, body]) - body * (m - low), ZERO)
    return body * (high - low), partial(for_each_end, setting, claim, m, low, high, LIGHT)


def _settled(setting: Setting, mask: Term) -> Change | None:
    taken = setting.samples.truth(has_sign(mask.args[0], mask.signs))
    if not setting.samples.count or (taken.any() and not taken.all()):
        return None
    name, branch = ("if-then", 1) if taken.all() else ("if-else", 2)
    return mask.args[branch], partial(axiom, setting, name, mask)


def _termwise(setting: Setting, whole: Term, new: Term, part: Term, change: Change) -> Theorem:
    def alike(j: Term, inner: Setting) -> Theorem:
        gap = has_sign(opened(whole, j) - opened(new, j), ZERO)
        premises = [change[1](), inner.defined(opened(whole, j))]
        return abstractly(inner, gap, premises, [part, change[0]])

    each = setting.for_all(*ends(whole), alike)
    goal = has_sign(whole - new, ZERO)
    return derive("same-terms", goal, [each, *setting.support(whole)], whole, new)
