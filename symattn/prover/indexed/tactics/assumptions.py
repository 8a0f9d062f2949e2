"""Goals that follow from an assumption about a sum, as max(x) >= 1 does from sum(x) >= n.

The search bounds sums by their terms. So the assumption's sum is moved into the goal.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symattn.kernel.errors import Unable
from symattn.kernel.operators import (
    ANY,
    FALSE,
    HALF,
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    has_sign,
)
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, ends, is_whole_range, num, total
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.closing import closed
from symattn.prover.indexed.drawing import drawn
from symattn.prover.indexed.forms import aggregates, opaque_parts, plain, summands, unique
from symattn.prover.indexed.logic import unless
from symattn.prover.indexed.setting import Goal, Setting

_MOST_ASSUMPTIONS, _FOR_DRAWING = 2, 150


def without(setting: Setting, known: Theorem) -> Setting:
    """The setting as if this were not known, with samples that may break it."""

    def made() -> Setting:
        setting.search.tick(_FOR_DRAWING)
        others = [t for t in setting.known if t is not known]
        samples = drawn(list(setting.samples.values), [t.fact for t in others])
        rest = Setting(setting.shared, samples)
        rest.indices, rest.parts = list(setting.indices), setting.parts.new_child()
        rest.inside_of = setting.inside_of | {"assumption"}
        return rest.knowing(others)

    return setting.noted(("without", known), made)


def _needed(goal: Goal) -> Iterator[tuple[Theorem, Term, Setting]]:
    """Assumptions about sums that the goal lacks, and cannot do without."""
    setting, own = goal.setting, aggregates(goal.term)
    if goal.effort.depth < 2 or goal.signs == ZERO or "assumption" in setting.inside_of:
        return
    about_sums = [
        (known, term)
        for known in reversed(setting.known)
        if known.fact.op == "fact" and known.fact.signs != ANY
        for term in [plain(known.fact.term)]
        if any(part.op in ("sum", "prod") and part not in own for part in aggregates(term))
    ]
    arrays = {x for x in goal.term.free if x.shape}
    about_sums.sort(key=lambda pair: -len(arrays & pair[1].free))
    for known, term in about_sums[:_MOST_ASSUMPTIONS]:
        rest = without(setting, known)
        # Samples miss a lone point where it fails, as t > 0 does under 0 <= p <= t.
        if not rest.samples.allows(goal.fact) or (0 not in goal.signs and not arrays):
            yield known, term, rest


def by_a_multiplier(goal: Goal) -> Theorem | None:
    """The goal, less a multiple of the assumption, holds without the assumption."""
    for known, term, rest in _needed(goal) if goal.is_inequality else ():
        signs = goal.signs if 0 in known.fact.signs else goal.signs | ZERO
        sides = [side for side in (1, -1) if -side not in known.fact.signs]
        for multiple in (scale * side for scale in _scales(goal, term) for side in sides):
            easier = has_sign(goal.term - multiple * term, signs)
            if rest.samples.allows(easier):
                with suppress(Unable):
                    goal.setting.support(multiple)
                    found = rest.show(easier, goal.effort)
                    sign = goal.setting.show(has_sign(multiple * sum(sides), NONNEGATIVE))
                    found = closed(goal.setting, goal.fact, [found, known, sign], last_round=1)
                    return rest.search.remarked(found, "as {}, {}", known.fact, goal.fact)
                break
    return None


def _scales(goal: Goal, assumed: Term) -> list[Term]:
    """One that makes a mean of a sum, and one that leaves only sums, as in Markov's inequality."""
    sums = (part for part in aggregates(assumed) if part.op == "sum")
    means = (whole.args[1] ** -1 for whole in sums if is_whole_range(*ends(whole)))
    own, other = (
        total(p for p in summands(t) if not opaque_parts(p)) for t in (goal.term, assumed)
    )
    seen = goal.setting.samples.signs(own * other)
    cancelling = [own / other * sum(seen)] if seen in (POSITIVE, NEGATIVE) else []
    return unique([num(1), *means, *cancelling, num(HALF), num(2)])


def by_contraposition(goal: Goal) -> Theorem | None:
    """Where the goal fails, so does the assumption."""
    failing = has_sign(goal.term, ANY - goal.signs)
    for known, term, rest in _needed(goal):
        case, signs = rest.case(failing), ANY - known.fact.signs
        signs = case.samples.signs(term) if known.fact.signs == ZERO else signs
        if sum(signs) and signs.isdisjoint(known.fact.signs):
            with suppress(Unable):
                opposite = case.show(has_sign(known.fact.term, signs), goal.effort)
                return unless(goal.setting, goal.fact, partial(_against, known, opposite))
    return None


def _against(known: Theorem, opposite: Theorem, case: Setting) -> Theorem:
    absurd = abstractly(case, FALSE, [opposite, known], [known.fact.term])
    return case.search.remarked(absurd, "that contradicts {}", known.fact)
