"""The search for proofs of one claim's formulas, in rounds of growing effort."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from symattn.kernel.errors import Unable
from symattn.kernel.evidence import Evident
from symattn.kernel.operators import ANY, FALSE, NONPOSITIVE, POSITIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import (
    INDEX,
    REAL,
    Formula,
    Signs,
    Term,
    ends,
    is_whole_range,
    num,
    opened,
)
from symattn.library.lemmas import Lemma, library
from symattn.prover.budget import Search
from symattn.prover.hints import Hints, Use
from symattn.prover.indexed.abstraction import abstractly, axiom
from symattn.prover.indexed.closing import closed, contradiction
from symattn.prover.indexed.congruence import transported
from symattn.prover.indexed.definedness import define
from symattn.prover.indexed.drawing import drawn, without_rounding
from symattn.prover.indexed.forms import (
    aggregates,
    is_negated,
    is_root,
    negated,
    plain,
    sides,
    summands,
)
from symattn.prover.indexed.hinted import (
    as_numbers,
    by_restating,
    by_shortening,
    by_splits,
    note_instances,
)
from symattn.prover.indexed.instances import assumptions_at, at_every
from symattn.prover.indexed.joining import by_joining
from symattn.prover.indexed.logic import compound, from_falsity, with_witnesses
from symattn.prover.indexed.setting import Effort, Goal, Setting, Shared, Tactic
from symattn.prover.indexed.tactics import (
    assumptions,
    chains,
    counting,
    equations,
    facts,
    induction,
    isolation,
    lengths,
    masks,
    maxima,
    places,
    recurrences,
    scores,
    segments,
    structure,
    termwise,
    two_weights,
)
from symattn.prover.scalar import ROUNDS as SCALAR_ROUNDS
from symattn.prover.scalar import is_scalar
from symattn.prover.shapes import by_name

ROUNDS = (
    (Effort(2, 0, 20), 6000),
    (Effort(3, 1, 70), 16_000),
    (Effort(4, 2, 200), 26_000),
    (Effort(5, 4, 500), 30_000),
)
_LEAST_FOR_A_TACTIC = 500  # steps
TACTICS: tuple[Tactic, ...] = (
    counting.by_counting,
    by_restating,
    by_shortening,
    by_joining,
    two_weights.by_two_weights,
    structure.by_emptiness,
    places.by_equal_indices,
    structure.by_factors,
    structure.by_settled_tests,
    structure.by_tests_on_places,
    places.by_different_entries,
    masks.by_narrowing_first,
    lengths.by_lengths,
    structure.by_unknowns,
    structure.by_simplifying,
    structure.by_known_cases,
    structure.by_tests,
    equations.by_substitution,
    equations.by_a_known_row,
    equations.by_equal_parts,
    equations.by_contraction,
    induction.by_closed_forms,
    scores.by_bounded_scores,
    termwise.by_terms,
    recurrences.by_writing_out,
    recurrences.by_telescoping,
    induction.by_induction_first,
    recurrences.by_strengthening,
    segments.by_a_parameter,
    maxima.by_plain_choice,
    places.by_another_place,
    chains.by_bounds,
    places.by_one_entry_apart,
    termwise.by_pairs,
    termwise.by_terms_in_depth,
    induction.by_induction,
    maxima.by_choice,
    isolation.by_isolation,
    structure.by_clearing,
    facts.by_facts,
    places.by_general_places,
    masks.by_narrowing,
    masks.by_known_ranges,
    masks.by_widening,
    assumptions.by_a_multiplier,
    assumptions.by_contraposition,
    places.by_a_positive_term,
    maxima.by_monotone_maxima,
    structure.by_congruence,
    equations.by_no_length,
    structure.by_sides,
    places.by_naming_a_place,
    places.by_coincidence,
    induction.by_adding_a_term,
    segments.by_segment,
    structure.by_long_calculation,
)


def _plan(round: int) -> tuple[Effort, int]:
    """Each round past the last has twice the steps and the chains of the one before."""
    extra = max(0, round - len(ROUNDS) + 1)
    effort, steps = ROUNDS[round - extra]
    return replace(effort, bounds=effort.bounds << extra), steps << extra


def prove(setting: Setting, formula: Formula, effort: Effort) -> Theorem:
    if any(effort.within(tried) for tried in setting.failed.get(formula, ())):
        raise Unable("this was tried")
    setting.search.tick(2)
    failed = setting.failed.setdefault(formula, [])
    failed.append(effort)  # which also ends any circular question
    try:
        if not setting.allows(formula):
            raise Unable("it fails at a sample")
        found = (_fact if formula.op == "fact" else compound)(setting, formula, effort)
    except Unable:
        raise
    except BaseException:
        failed.remove(effort)  # it was cut short
        raise
    setting.proved[formula] = found
    return found


def _fact(setting: Setting, fact: Formula, effort: Effort) -> Theorem:
    term, signs = fact.term, fact.signs
    try:
        support = setting.support(term)
    except Unable:
        if setting.samples.count:
            raise
        return from_falsity(contradiction(setting, effort.round), fact)
    if signs == ANY or Evident(theorem.fact for theorem in support).shows(fact):
        return setting.evidently(term, signs)
    j = negated(term.args[-1]) if term.op == "add" else term
    if signs >= POSITIVE and j.op == INDEX and term is j.sizes[0] - j:
        return setting.evidently(term, signs, axiom(setting, "index-range", j))
    if term.op == "add" and num(0) in term.args and len(term.args) == 2:
        (rest,) = [arg for arg in term.args if arg is not num(0)] or [num(0)]
        if rest is not num(0) and not (is_negated(rest) and sum(signs) != 0):
            return setting.evidently(term, signs, setting.show(has_sign(rest, signs), effort))
    if plain(term) is not term:
        return transported(setting, setting.show(has_sign(plain(term), signs), effort), term)
    if sum(signs) < 0:
        left, right = sides(term)
        mirror = setting.show(has_sign(right - left, Signs(-sign for sign in signs)), effort)
        return abstractly(setting, fact, [mirror], [left, right])
    if signs == ZERO or (0 in signs and term.size < 300):
        with suppress(Unable):
            return setting.since(term, signs, num(0))
    return _by_tactics(Goal(setting, term, signs, effort))


def _by_tactics(goal: Goal) -> Theorem:
    search = goal.setting.search
    search.tried("goal {}", goal.fact)
    for tactic in TACTICS:
        # No one tactic may use up the steps of all those after it.
        with (
            search.allowing(search.share_of_rest(0.6, _LEAST_FOR_A_TACTIC)),
            search.surviving_faults(),
            suppress(Unable),
        ):
            if found := tactic(goal):
                return found
    raise Unable("no tactic applies")


class IndexedProving:
    def __init__(
        self, given: Sequence[Theorem], goals: Sequence[Formula], search: Search, hints: Hints
    ) -> None:
        self._search, self._hints = search, hints
        self._numeric = replace(hints.scalar, splits=())
        formulas = [*goals, *(theorem.fact for theorem in given)]
        variables = sorted(
            {x for term in (*formulas, *hints.terms) for x in term.free}, key=lambda x: x.name
        )
        own = {x for formula in formulas for x in formula.free}
        self._parameter = next((x for x in variables if x.op == REAL and x not in own), None)
        search.taken |= {x.name for lemma, _ in hints.lemmas for x in lemma.fact.free}
        steps = [Lemma.of_step(theorem) for theorem, _ in hints.lemmas]
        shared = Shared(
            search,
            [*steps, *(library() if hints.library is None else hints.library)],
            prove,
            define,
        )
        samples = drawn(variables, [theorem.fact for theorem in given])
        self.looks_false = not all(map(samples.allows, goals))
        setting = Setting(shared, without_rounding(samples, goals))
        setting.indices += [x for x in variables if x.op == INDEX]
        self._given = setting.knowing(given)
        if hints.lemmas:
            note_instances(self._given, self._given.known)
        self._setting: Setting | None = None
        self._unmet: list[Use] = []  # the steps in `using` whose assumptions were not shown

    def _prepared(self, effort: Effort) -> Setting:
        """The setting with what follows at once, and with each step that is used and applies."""
        if self._setting is None or self._unmet:
            setting = self._given
            if vanishing := [t for known in setting.known for t in _vanishing(setting, known)]:
                setting = setting.knowing(vanishing)
            before, unmet = len(self._unmet), list(self._hints.lemmas)
            setting, self._unmet = _using(setting, unmet, effort)
            if self._setting is None or len(self._unmet) < before:
                self._setting = setting
        return self._setting

    def prove(self, goal: Formula, round: int) -> Theorem | None:
        effort, steps = _plan(round)
        with self._search.allowing(steps), suppress(Unable):
            return with_witnesses(
                self._prepared(effort), goal, lambda s: self._split(s, goal, effort)
            )
        # A script's step, or a fact about a derivative, is worth all of the scalar prover's rounds.
        is_worth_it = self._hints.lemmas or is_scalar(plain(goal))
        if round == len(ROUNDS) - 1 and is_worth_it and self._setting and goal.op == "fact":
            with suppress(Unable):
                return as_numbers(self._setting, goal, self._numeric, len(SCALAR_ROUNDS) - 1)
        return None

    def _split(self, setting: Setting, goal: Formula, effort: Effort) -> Theorem:
        def each(case: Setting) -> Theorem:
            if case is not setting:  # a step may apply in one case only
                case = _using(case, self._unmet, effort)[0]
            if goal.op == "fact" and (self._numeric.anchors or self._numeric.substitution):
                share = self._search.share_of_rest(0.6)
                with self._search.allowing(share), suppress(Unable):
                    return as_numbers(case, goal, self._numeric, effort.round + 1)
            return self._hinted(case, goal, effort)

        return by_splits(setting, goal, self._hints.scalar.splits, each)

    @property
    def unmet_assumption(self) -> Formula | None:
        """An assumption that was not shown, of a step in `using`."""
        setting = self._setting or self._given
        with suppress(Unable):
            needed = (formula for use in self._unmet for formula in assumptions_at(*use))
            return next((formula for formula in needed if formula not in setting.proved), None)
        return None

    def _hinted(self, setting: Setting, goal: Formula, effort: Effort) -> Theorem:
        hints = self._hints
        if goal.op != "fact" or not (hints.segment or hints.induction or hints.multiplier):
            return setting.show(goal, effort)
        left, right = sides(plain(goal.term))
        side = -1 if sum(goal.signs) < 0 else 1
        term = left - right if side > 0 else right - left
        own = Goal(
            setting,
            term,
            Signs(side * sign for sign in goal.signs),
            Effort(effort.depth + 2, effort.round + 1, effort.bounds),
        )
        setting.support(goal.term, term)
        if hints.segment:
            found = segments.along(
                own, hints.segment, self._parameter, lambda s: _using(s, self._unmet, effort)[0]
            )
        elif hints.induction:
            found = induction.on(own, hints.induction)
        else:
            found = termwise.with_multiplier(own, cast(Term, hints.multiplier))
        return setting.since(goal.term, goal.signs, term * side, found)

    def contradiction(self, round: int) -> Theorem | None:
        effort, steps = _plan(round)
        with self._search.allowing(steps), suppress(Unable):
            return with_witnesses(self._given, FALSE, lambda s: _refuted(s, effort))
        return None

    @property
    def looks_empty(self) -> bool:
        samples = self._given.samples
        return not samples.count or not all(samples.truth(t.fact).any() for t in self._given.known)


def _using(setting: Setting, uses: Sequence[Use], effort: Effort) -> tuple[Setting, list[Use]]:
    """The setting that knows each step whose assumptions can be shown, and the other steps."""
    unmet = []
    for lemma, values in uses:
        own = {x for formula in (lemma.fact, *lemma.hypotheses) for x in formula.free}
        others = sorted(own - {*values, *setting.samples.values}, key=by_name)
        if all(x.op == INDEX for x in others):  # or else it is for the search to match
            try:
                setting = setting.knowing([at_every(others, setting, lemma, values, effort)])
                note_instances(setting, setting.known[-1:])
            except Unable:
                unmet.append((lemma, values))
    return setting, unmet


def _refuted(setting: Setting, effort: Effort) -> Theorem:
    """Falsity, by the scalar prover or by proving the opposite of one assumption from the rest."""
    with suppress(Unable):
        return contradiction(setting, effort.round)
    for known in setting.known:
        if known.fact.op == "fact" and aggregates(known.fact):
            opposite = has_sign(known.fact.term, ANY - known.fact.signs)
            if found := assumptions.without(setting, known).attempt(opposite, effort):
                return abstractly(setting, FALSE, [found, known], [known.fact.term])
    if general := [
        t for t in setting.known if t.fact.op == "all" and is_whole_range(*ends(t.fact))
    ]:
        return contradiction(
            setting.knowing([setting.specialised(t, num(0)) for t in general]), effort.round
        )
    raise Unable("no contradiction was found")


def _vanishing(setting: Setting, known: Theorem) -> list[Theorem]:
    """A vector whose length is 0 is 0 in each entry."""
    fact = known.fact
    parts = summands(fact.term) if fact.op == "fact" and fact.signs <= NONPOSITIVE else []
    if len(parts) != 1:
        return []
    whole = parts[0].args[0] if is_root(parts[0]) else parts[0]
    if whole.op != "sum" or whole.args[2].op not in ("pow", "abs"):
        return []
    with suppress(Unable):
        return [
            setting.for_all(
                *ends(whole),
                lambda j, inner: closed(inner, has_sign(opened(whole, j).args[0], ZERO), [known]),
            )
        ]
    return []
