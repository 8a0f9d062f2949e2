"""Using a lemma: its patterns, and its instances with their assumptions proved."""

from __future__ import annotations

from functools import cached_property, lru_cache

from symattn.kernel.claims import meaning
from symattn.kernel.errors import RuleError, Unable
from symattn.kernel.operators import is_within
from symattn.kernel.rules import Theorem, derive, substituted
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    SIZE,
    Formula,
    Term,
    num,
    opened,
    variable,
)
from symattn.library.lemmas import Lemma
from symattn.prover.indexed.collecting import collected
from symattn.prover.indexed.congruence import in_plain_form
from symattn.prover.indexed.forms import AGGREGATES, outer_parts, plain, sides, whole_parts
from symattn.prover.indexed.matching import Values, is_blank, matches
from symattn.prover.indexed.setting import Effort, Setting, assume, conjuncts

_FOR_AN_ASSUMPTION = Effort(2, 1, 12)


class Pattern:
    """A lemma with a blank for each variable, so that its names cannot clash with a goal's."""

    def __init__(self, lemma: Lemma) -> None:
        self.lemma, self.blanks = lemma, dict[Term, Term]()
        free = {x for formula in (lemma.conclusion, *lemma.assumed) for x in formula.free}
        for x in sorted(free, key=lambda x: (x.op != SIZE, x.name)):
            sizes = [substituted(size, self.blanks) for size in x.sizes]
            self.blanks[x] = variable(f"?{x.name}", x.op, *sizes)

    def _blanked(self, term: Term) -> Term:
        values = {x: meaning(b) if x.op == ARRAY else b for x, b in self.blanks.items()}
        return _substituted(plain(term), values)

    @cached_property
    def conclusion(self) -> Formula:
        return self._blanked(self.lemma.conclusion)

    @cached_property
    def assumed(self) -> list[Formula]:
        parts = (t.fact for formula in self.lemma.assumed for t in conjuncts(assume(formula)))
        return list(map(self._blanked, parts))

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        """The smaller and the larger side."""
        left, right = map(collected, sides(self.conclusion.term))
        return (right, left) if -1 not in self.conclusion.signs else (left, right)

    @cached_property
    def sums(self) -> list[Term]:
        return [part for part in whole_parts(self.conclusion) if part.op in AGGREGATES][::-1]

    def completed(self, setting: Setting, values: Values) -> Values | None:
        """Values for all blanks. The assumptions may give more, and a step's own names the rest."""
        for needed in self.assumed:
            if any(is_blank(x) and x not in values for x in needed.free):
                found = (
                    m for t in setting.known for m in matches(needed, plain(t.fact), (), values)
                )
                values = next(found, values)
        for x, blank in self.blanks.items():
            if blank not in values:
                if self.lemma.title or x not in setting.samples.values:
                    return None
                values = values | {blank: meaning(x) if x.op == ARRAY else x}
        return values

    def placed(self, setting: Setting, values: Values) -> list[Values]:
        """With each place at hand for an index that is still open."""
        for blank in self.blanks.values():
            if blank.op == INDEX and blank not in values and blank.sizes[0] in values:
                size = values[blank.sizes[0]]
                named = [
                    i for i in setting.indices if is_within(i, size) and i not in values.values()
                ]
                last = (
                    [size - 1]
                    if any(
                        size in outer_parts(opened(v, num(0))) for v in values.values() if v.shape
                    )
                    else []
                )
                return [
                    more
                    for i in (*named[-3:], *last)
                    for more in self.placed(setting, values | {blank: i})
                ]
        return [values]

    def may_hold(self, setting: Setting, values: Values) -> bool:
        return all(setting.allows(_substituted(needed, values)) for needed in self.assumed)

    def instance(self, setting: Setting, values: Values) -> Theorem:
        own = {x: values[blank] for x, blank in self.blanks.items()}
        setting.search.tick(30)
        found = in_plain_form(setting, instantiated(setting, self.lemma.theorem(), own))
        if self.lemma.title:
            setting.search.remarked(found, f"by {self.lemma.title}, {{}}", found.fact)
        return found


@lru_cache(maxsize=512)
def pattern_of(lemma: Lemma) -> Pattern:
    return Pattern(lemma)


def _substituted(term: Term, values: Values) -> Term:
    try:
        return substituted(term, values)
    except RuleError:  # the only way to learn that a subscript may leave a value's range
        raise Unable("a value does not fit where it is read") from None


def assumptions_at(lemma: Theorem, values: Values) -> list[Formula]:
    ordered = sorted(lemma.hypotheses, key=lambda formula: formula.order)
    return [_substituted(needed, values) for needed in ordered]


def at_every(
    indices: list[Term], setting: Setting, lemma: Theorem, values: Values, effort: Effort
) -> Theorem:
    """The lemma at these values, for all values of the indices."""
    if not indices:
        return instantiated(setting, lemma, values, effort)
    first, *later = indices
    return setting.for_all(
        num(0),
        substituted(first.sizes[0], values),
        lambda j, inner: at_every(later, inner, lemma, values | {first: j}, effort),
    )


def instantiated(
    setting: Setting, lemma: Theorem, values: Values, effort: Effort = _FOR_AN_ASSUMPTION
) -> Theorem:
    values = {x: value for x, value in values.items() if value is not x}
    premises = setting.support(*values.values())
    for x, value in values.items():
        if x.op == INDEX and not is_within(value, size := substituted(x.sizes[0], values)):
            premises += setting.within(value, num(0), size)
    premises += [setting.show(needed, effort) for needed in assumptions_at(lemma, values)]
    pairs = [term for pair in values.items() for term in pair]
    return derive("instantiate", _substituted(lemma.fact, values), [lemma, *premises], *pairs)
