"""One generic entry, or two: write the goal as one sum, and show the sign of its term."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from math import prod

import numpy as np
from flint import fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    NEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    conditional,
    has_sign,
    is_within,
)
from symattn.kernel.polynomials import Poly, raised
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import (
    Term,
    bind,
    ends,
    is_whole_range,
    num,
    opened,
    over,
    product,
    replace,
    running,
    total,
)
from symattn.prover.indexed.abstraction import Abstraction, abstractly
from symattn.prover.indexed.closing import closed, normal_form
from symattn.prover.indexed.collecting import is_weight
from symattn.prover.indexed.forms import (
    aggregates,
    factors,
    is_root,
    negated,
    outer_parts,
    subscripts,
    summands,
    unique,
    whole_parts,
)
from symattn.prover.indexed.generic import equal_in_general
from symattn.prover.indexed.grounding import ground, nonempty, places_for, term_below_sum
from symattn.prover.indexed.setting import Effort, Goal, Setting
from symattn.prover.indexed.tactics.structure import hurts

Range = tuple[Term, Term]
_LEAST_FOR_A_TERM = 1200  # steps
_MOST_WAYS, _MOST_TRIED, _MOST_MONOMIALS = 3000, 3, 60


@dataclass(frozen=True)
class _Monomial:
    coefficient: Term
    sums: tuple[Term, ...]


def by_terms(goal: Goal) -> Theorem | None:
    """The generic term is to follow from what is known, with no search."""
    return _by_entries(goal, 1, Effort(0, goal.effort.round))


def by_terms_in_depth(goal: Goal) -> Theorem | None:
    return _by_entries(goal, 1, goal.effort.less()) if goal.effort.depth > 1 else None


def by_pairs(goal: Goal) -> Theorem | None:
    return (
        _by_entries(goal, 2, Effort(0, max(1, goal.effort.round))) if goal.is_inequality else None
    )


def _must_wait(goal: Goal) -> bool:
    """Whether a maximum, an abs or a root of a sum has to be undone first."""
    for part in outer_parts(goal.term):
        wraps = (part.op == "abs" or is_root(part)) and aggregates(part)
        alone = part.op == "top" or (part.op == "greatest" and len(aggregates(goal.term)) < 3)
        squared = is_root(part) and part**2 in outer_parts(goal.term)
        if (wraps or alone) and not squared and hurts(goal.setting, goal.term, part):
            return True
    return False


def _by_entries(goal: Goal, entries: int, effort: Effort) -> Theorem | None:
    if (
        not (goal.effort.depth and aggregates(goal.term))
        or goal.signs == NONZERO
        or _must_wait(goal)
    ):
        return None
    setting, tried = goal.setting, set[Term]()
    for expand in (False, True):
        with suppress(Unable):
            term = normal_form(setting, goal.term) if expand else goal.term
            for summing in setting.noted(
                ("summing", term), partial(_summings, setting, term, expand)
            ):
                for body in summing.bodies(entries, goal.signs == ZERO):
                    if (shape := normal(body).term) in tried or (
                        effort.depth and len(tried) == _MOST_TRIED
                    ):
                        continue
                    tried.add(shape)
                    if found := _attempt(goal, summing, body, entries, effort):
                        return found
    return None


def _attempt(
    goal: Goal, summing: "_Summing", body: Term, entries: int, effort: Effort
) -> Theorem | None:
    search = goal.setting.search
    with search.allowing(search.share_of_rest(0.5, _LEAST_FOR_A_TERM)), suppress(Unable):
        return summing.proved(goal, body, entries, effort)
    return None


def _summings(setting: Setting, term: Term, expand: bool) -> list["_Summing"]:
    abstract = Abstraction(setting)
    ratio, values = normal(abstract(term)), abstract.values
    setting.search.tick(5 + len(ratio.top.terms))
    sums = {x: part for x, part in values.items() if part.op == "sum" and x in ratio.top.atoms}
    if "terms" in setting.inside_of:  # the sums without the new index were dealt with outside
        sums = {x: part for x, part in sums.items() if setting.indices[-1] in part.free}
    divisor = replace(ratio.bottom.term, values)
    seen = setting.samples.signs(divisor)
    if seen not in (POSITIVE, NEGATIVE) or len(ratio.top.terms) > _MOST_MONOMIALS:
        return []
    monomials = []
    for monomial, c in sorted(ratio.top.terms.items(), key=lambda item: Poly([item]).term.order):
        powers = sorted(monomial, key=lambda item: item[0].order)
        scale = c * sum(seen)
        others = [raised(a, e) for a, e in powers if a not in sums]
        others = others if scale == 1 else [num(scale), *others]
        own = tuple(sums[a] for a, e in powers if a in sums for _ in range(int(e)))
        monomials.append(_Monomial(replace(product(others), values), own))
    ranges = dict.fromkeys(limits for whole in sums.values() for limits in _ranges(whole))
    if not (sums or expand or "terms" in setting.inside_of):  # a maximum is at least a mean
        ranges = dict.fromkeys(ends(part) for part in values.values() if part.op == "greatest")
    divisor = divisor if seen == POSITIVE else -divisor
    return [_Summing(setting, term, monomials, divisor, limits, expand) for limits in ranges]


def _ranges(whole: Term) -> list[Range]:
    inner = whole.args[2]
    nested = is_whole_range(*ends(whole)) and inner.op == "sum" and is_whole_range(*ends(inner))
    return [ends(whole), *(_ranges(inner) if nested else ())]


def _openings(whole: Term, limits: Range, j: Term) -> Iterator[Term]:
    """Terms whose sum over j is this nest of sums."""
    if whole.op != "sum":
        return
    if ends(whole) == limits:
        yield opened(whole, j)
    if len(_ranges(whole)) > 1:
        k = running(*ends(whole))
        for inner in _openings(opened(whole, k), limits, j):
            yield bind("sum", k, *ends(whole), inner)


class _Summing:
    """The ways to write `divisor * term` as a sum over one range."""

    def __init__(
        self,
        setting: Setting,
        term: Term,
        monomials: list[_Monomial],
        divisor: Term,
        limits: Range,
        expand: bool,
    ) -> None:
        self._setting, self._monomials, self._divisor, self._limits = (
            setting,
            monomials,
            divisor,
            limits,
        )
        self._j, self._inner = setting.inside(*limits)
        self._whole = term * divisor
        self._equations: list[Theorem] = []
        self._zeros: list[Term] = []
        self._weights = self._unit_sums(term, expand)
        self._bodies: dict[tuple[int, bool], list[Term]] = {}

    def _unit_sums(self, term: Term, expand: bool) -> list[Term]:
        """Terms in j that add up to 1, by which a constant can be spread over the range."""
        setting, j, (low, high) = self._setting, self._j, self._limits
        weights = []
        for part in () if expand else whole_parts(term):
            if part.op == "sum" and ends(part) == self._limits and part.args[2].op == "exp":
                weights.append(opened(part, j) / part)
        for theorem in ground(setting, places_for(setting, term)):
            parts = summands(theorem.fact.term) if theorem.fact.op == "fact" else []
            for n, part in enumerate(parts if parts and theorem.fact.signs == ZERO else ()):
                rest = negated(total(parts[:n] + parts[n + 1 :]))
                if part.op == "sum" and ends(part) == self._limits:
                    self._equations.append(theorem)
                    if aggregates(rest) or 0 in setting.samples.signs(rest):
                        other = negated(negated(rest))  # two minus signs cancel
                        alike = other.op == "sum" and ends(other) == self._limits
                        self._zeros.append(
                            opened(part, j) - (opened(other, j) if alike else rest / (high - low))
                        )
                    else:
                        weights.append(
                            opened(part, j) if rest is num(1) else opened(part, j) / rest
                        )
        if is_whole_range(low, high):
            weights.append(high**-1)
            own = [*(i for i in setting.indices if i in term.free), *subscripts(term)]
            named = [i for i in unique(own) if is_within(i, high)]
            weights += [conditional(j - i, ZERO, num(1), num(0)) for i in named]
        elif setting.samples.signs(high - low) == POSITIVE:
            weights.append((high - low) ** -1)
        return unique(weights)

    def _spread(
        self, factors: tuple[Term, ...], places: list[Term], freely: bool
    ) -> Iterator[Term]:
        """Products whose sum over the places is the product of the factors."""
        if not places:
            yield product(factors)
            return
        j, *later = places
        found = False
        for whole in unique(factors[1:]):
            rest = list(factors)
            rest.remove(whole)
            for inside in _openings(whole, self._limits, j):
                found = True
                yield from self._spread((*rest, inside), later, freely)
        only_divisors = all(p.op != "sum" or p.args[2].op == "exp" for p in factors[1:])
        for weight in self._weights if (freely and only_divisors) or not found else ():
            yield from self._spread((*factors, replace(weight, {self._j: j})), later, freely)

    def _options(self, places: list[Term]) -> list[list[Term]]:
        """For each part of the goal, the terms that may stand for it, as many as we can afford."""
        groups: dict[tuple[Term, ...], list[Term]] = {}
        for monomial in self._monomials:
            groups.setdefault(monomial.sums, []).append(monomial.coefficient)
        merged = [_Monomial(total(coefficients), sums) for sums, coefficients in groups.items()]
        constants = [m for m in self._monomials if not m.sums]
        apart = [m for m in merged if m.sums] + constants
        for monomials, freely in ((apart, True), (apart, False), (merged, False)):
            options = [
                unique(self._spread((m.coefficient, *m.sums), places, freely)) for m in monomials
            ]
            if prod(map(len, options)) <= _MOST_WAYS:
                return options
        while prod(map(len, options)) > _MOST_WAYS:
            max(options, key=len).pop()
        return options

    def _multiples(self) -> list[Term]:
        """Terms that add up to 0."""
        zeros = [*self._zeros, *(a - b for a, b in combinations(self._weights, 2))]
        scales = [m.coefficient for m in self._monomials if m.sums or len(self._monomials) < 5]
        scales += [p for p in whole_parts(self._whole) if is_weight(p)]
        scales = unique([num(1), self._divisor, *scales, num(2), num(fmpq(1, 2))])[:8]
        return [
            num(0),
            *(scale * zero * side for zero in zeros for scale in scales for side in (1, -1)),
        ]

    def _places(self, entries: int) -> tuple[list[Term], Setting]:
        if entries == 1:
            return [self._j], self._inner
        k, innermost = self._inner.inside(*self._limits)
        return [self._j, k], innermost

    def bodies(self, entries: int, vanishing: bool) -> list[Term]:
        if (entries, vanishing) not in self._bodies:
            self._bodies[entries, vanishing] = self._plausible(entries, vanishing)
        return self._bodies[entries, vanishing]

    def _plausible(self, entries: int, vanishing: bool) -> list[Term]:
        if entries == 2 and not is_whole_range(*self._limits):
            return []
        places, inner = self._places(entries)
        options = self._options(places)
        if entries == 2:
            swap = dict(zip(places, places[::-1], strict=True))
            options = [
                _distinct(inner, [way + replace(way, swap) for way in ways]) for ways in options
            ]
        elif prod(map(len, options)) * len(multiples := self._multiples()) <= 4 * _MOST_WAYS:
            options.insert(0, multiples)
        if not (options and all(options)):
            return []
        inner.search.tick(2 * sum(map(len, options)) + prod(map(len, options)) // 60)
        with np.errstate(all="ignore"):
            return self._passing(options, places, inner, vanishing)

    def _passing(
        self, options: list[list[Term]], places: list[Term], inner: Setting, vanishing: bool
    ) -> list[Term]:
        """The sums of one option each that no sample speaks against, with the fewest sums left."""
        samples, prunes, found = inner.samples, inner.search.use_samples, list[Term]()
        columns = [np.array([samples.of(way) for way in ways]) for ways in options]
        room = 1e-8 * (1e-3 + np.sum([np.abs(column).max(0) for column in columns], 0))
        few = slice(None, None, max(1, samples.count // 50))
        sums, costs = np.zeros((1, len(room[few]))), np.zeros(1)
        for ways, column in zip(options, columns, strict=True):
            sums = (sums[:, None] + column[None, :, few]).reshape(len(sums) * len(ways), -1)
            costs = (costs[:, None] + [self._cost(way) for way in ways]).ravel()
        wrong = ((np.abs(sums) if vanishing else -sums) > room[few]).any(1) & prunes
        # A term that is only the goal again, spread over the range, is no progress.
        again = [] if vanishing else self._spreads(places)
        seen = [samples.of(self._whole * spread) for spread in again]
        for number in [n for n in np.argsort(costs, kind="stable") if not wrong[n]][:40]:
            choice = np.unravel_index(number, [len(ways) for ways in options])
            value = np.sum([column[n] for column, n in zip(columns, choice, strict=True)], 0)
            fails = prunes and ((np.abs(value) if vanishing else -value) > room).any()
            if not fails and not any(np.allclose(value, v, 1e-6, 1e-10, True) for v in seen):
                seen.append(value)
                chosen = (ways[n] for ways, n in zip(options, choice, strict=True))
                found.append(total(way for way in chosen if way is not num(0)))
            if len(found) == (1 if vanishing else _MOST_TRIED):
                break
        return found

    def _cost(self, way: Term) -> float:
        kept = [
            p for p in factors(way) if p.op == "sum" and any(p in m.sums for m in self._monomials)
        ]
        size, parts = self._limits[1], factors(way)
        counted = any(size in outer_parts(p) for p in parts if p is not size**-1) != (
            size**-1 in parts
        )
        weighted = any(p.op == "pow" and p.args[0].op == "sum" for p in parts)
        return len(kept) + 0.01 * (way is not num(0)) + 0.1 * counted + 0.03 * weighted

    def _spreads(self, places: list[Term]) -> list[Term]:
        if len(places) == 1:
            return self._weights
        later = [replace(weight, {self._j: places[1]}) for weight in self._weights]
        pairs = list(zip(self._weights, later, strict=True))
        return [a * d + c * b for a, b in pairs for c, d in pairs]

    def proved(self, goal: Goal, body: Term, entries: int, effort: Effort) -> Theorem:
        setting, limits = self._setting, self._limits
        places, innermost = self._places(entries)
        strict = goal.signs == POSITIVE and innermost.samples.allows(has_sign(body, POSITIVE))
        signs = POSITIVE if strict else goal.signs | ZERO
        setting.search.tried("for each {}, {}", places[0], has_sign(body, signs))
        if innermost.generic and not any(j in body.free for j in places):
            raise Unable("the term is the same everywhere")
        innermost.inside_of |= {"terms"}
        if strict and setting.indices and not innermost.attempt(has_sign(body, signs), effort):
            strict, signs = False, goal.signs | ZERO  # the samples may lack a term that is 0
        each = innermost.show(has_sign(body, signs), effort)
        words = "for each {}, {}" if entries == 1 else "for each {} and {}, {}"
        setting.search.remarked(each, words, *places, each.fact)
        summed, added = body, each
        for j, outer in reversed(list(zip(places, (setting, self._inner), strict=False))):
            general = derive("generalise", bind("all", j, *limits, added.fact), [added], j)
            summed = bind("sum", j, *limits, summed)
            some = nonempty(outer, *limits) if strict else []
            has_a_place = some or is_whole_range(*limits)
            added = outer.evidently(summed, signs if has_a_place else signs | ZERO, general, *some)
            if outer is not setting:  # so that each part keeps its own divisor in the next sum
                summed = total(bind("sum", j, *limits, part) for part in summands(body))
                added = outer.since(summed, added.fact.signs, added.fact.term, added)
        extra = [added, setting.show(has_sign(self._divisor, POSITIVE))]
        found = None
        with suppress(Unable):
            found = setting.since(goal.term, goal.signs, summed / self._divisor / entries, *extra)
        with suppress(Unable):  # the order of two sums may hide that they are the same
            if found is None and self._divisor is num(1) and entries == 1:
                link = equal_in_general(setting, goal.term, summed)
                found = abstractly(setting, goal.fact, [link, added], [goal.term, summed])
        if found is None:
            if goal.signs == POSITIVE and not strict and entries == 1:
                extra += self._single_terms(summed, goal)
            if not is_whole_range(*limits):
                count = over("sum", *limits, lambda j: num(1)) - (limits[1] - limits[0])
                extra += filter(None, [setting.attempt(has_sign(count, ZERO), goal.effort)])
            found = closed(setting, goal.fact, [*extra, *self._equations], expand=True)
        words = "summing over {}, {}" if entries == 1 else "summing over {} and {}, {}"
        return setting.search.remarked(found, words, *places, goal.fact)

    def _single_terms(self, summed: Term, goal: Goal) -> list[Theorem]:
        """One positive term makes a sum of nonnegative ones positive."""
        for i in self._setting.indices:
            with suppress(Unable):
                own = self._setting.show(has_sign(opened(summed, i), POSITIVE), goal.effort.less())
                return [own, term_below_sum(self._setting, summed, i, goal.effort.less())]
        return []


def _distinct(setting: Setting, terms: list[Term]) -> list[Term]:
    values = {
        np.round(setting.samples.of(term)[:40], 9).tobytes(): term for term in reversed(terms)
    }
    return [term for term in terms if term in values.values()]


def with_multiplier(goal: Goal, multiplier: Term) -> Theorem:
    """One generic entry, after adding a vector whose sum is 0."""
    setting = goal.setting
    added = over("sum", *ends(multiplier), lambda j: opened(multiplier, j))
    zero = setting.show(has_sign(added, ZERO), goal.effort)
    found = by_terms(Goal(setting, goal.term + added, goal.signs, goal.effort))
    if found is None:
        raise Unable("the generic term is not shown to have that sign")
    return abstractly(setting, goal.fact, [found, zero], [goal.term])
