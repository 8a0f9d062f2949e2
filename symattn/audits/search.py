"""The search for findings: planned cases first, then random ones and climbing."""

import time
from dataclasses import dataclass, field
from itertools import count

from numpy.random import Generator

from symattn.audits.bench import Bench
from symattn.audits.cases import Recipe, build
from symattn.audits.climbing import Climbers
from symattn.audits.judging import Judgement
from symattn.audits.plan import at_random, planned
from symattn.audits.task import count_of_numbers

# With the default budget, a slow function gets no more long cases after the first of these
# seconds, and no more at all after the second. Essential cases are run regardless.
_SECONDS_FOR_LONG_CASES, _SECONDS_FOR_ALL = 10, 18
_LONG_CALL = 0.03
_BARELY = 8  # times the bound


@dataclass
class Trail:
    """What a search has come across. It is filled in as the search goes, so a stop loses none."""

    failures: dict[str, list[Judgement]] = field(default_factory=dict)
    gaussian_ulps: float = 0.0
    skipped: int = 0  # cases, for lack of time

    def add(self, failure: Judgement) -> None:
        """Keep a failure unless another of its kind is both as small and as plain to see."""

        def beats(one: Judgement, other: Judgement) -> bool:
            smaller = count_of_numbers(one.case) <= count_of_numbers(other.case)
            return smaller and one.severity >= other.severity

        kept = self.failures.setdefault(failure.fault, [])
        if not any(beats(other, failure) for other in kept):
            kept[:] = [*(other for other in kept if not beats(failure, other)), failure]

    def best(self) -> list[Judgement]:
        """For each kind, the smallest failure that is nearly as plain to see as any."""
        chosen = []
        for kept in self.failures.values():
            floor = max(failure.severity for failure in kept) / 4
            plain = [failure for failure in kept if failure.severity >= floor]
            chosen.append(min(plain, key=lambda failure: count_of_numbers(failure.case)))
        # Beside a plain failure, one that is barely past the bound is mostly the same fault.
        return [each for each in chosen if each.fault != "error" or each.share > _BARELY] or chosen


def search(bench: Bench, trail: Trail, longest: int, random: Generator, hurried: bool) -> None:
    task, climbers, began = bench.task, Climbers(), time.monotonic()

    def has_time(recipe: Recipe) -> bool:
        seconds = bench.foreseen(recipe.n if task.mask == "causal" else recipe.m, recipe.n)
        if not hurried or recipe.essential:
            return not hurried or seconds < 3 * bench.timeout
        allowed = _SECONDS_FOR_LONG_CASES if seconds > _LONG_CALL else _SECONDS_FOR_ALL
        return time.monotonic() - began + seconds < allowed

    def goes_on(judgement: Judgement) -> bool:
        climbers.offer(judgement)
        if judgement.fault:
            trail.add(judgement)
        kept_for_shrinking = bench.budget // 3 if trail.failures else 0
        return not judgement.fatal and bench.calls < bench.budget - kept_for_shrinking

    for recipe in planned(task, longest, random):
        if not has_time(recipe):
            trail.skipped += 1
        elif case := build(task, recipe, random):
            judgement = bench.test(case, exactly=recipe.plain)
            if recipe.plain:
                trail.gaussian_ulps = max(trail.gaussian_ulps, judgement.ulps or 0)
            if not goes_on(judgement):
                return
    recipes = at_random(task, longest, random)
    for turn in count():
        plain_to_see = any(failure.severity == 1 for failure in trail.best())
        if plain_to_see or not has_time(Recipe(1)):
            return
        case = climbers.step(task, random) if turn % 3 else build(task, next(recipes), random)
        if case and not goes_on(bench.test(case)):
            return
