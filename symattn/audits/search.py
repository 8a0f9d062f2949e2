"""The search for findings: planned cases first, then random ones and climbing."""

from dataclasses import dataclass, field, replace
from itertools import count

from numpy.random import Generator

from symattn.audits.bench import Bench
from symattn.audits.cases import Recipe, build
from symattn.audits.climbing import Climbers
from symattn.audits.judging import Judgement, judge
from symattn.audits.ladders import light_keys
from symattn.audits.plan import at_random, planned
from symattn.audits.task import Case, Task, count_of_numbers, length

# With the default budget, a slow function gets no more long cases once it has taken the first of
# these seconds, and no more at all after the second. Essential cases are run regardless.
_SECONDS_FOR_LONG_CASES, _SECONDS_FOR_ALL = 8, 14
_LONG_CALL = 0.03


@dataclass
class Trail:
    """What a search has come across. It is filled in as the search goes, so a stop loses none."""

    failures: dict[str, list[Judgement]] = field(default_factory=dict)
    gaussian_ulps: float = 0.0
    skipped: int = 0  # cases, for lack of time
    fatal_lengths: list[int] = field(default_factory=list)  # where it hung or its process died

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
            chosen.append(min(_plainest(kept), key=lambda failure: count_of_numbers(failure.case)))
        # Beside a plain failure, a faint one of another kind is mostly the same fault.
        return _plainest(chosen)


def _plainest(failures: list[Judgement]) -> list[Judgement]:
    floor = max((failure.severity for failure in failures), default=0) / 4
    return [failure for failure in failures if failure.severity >= floor]


def search(bench: Bench, trail: Trail, longest: int, random: Generator, hurried: bool) -> None:
    task, climbers = bench.task, Climbers()

    def has_time(recipe: Recipe) -> bool:
        seconds = bench.foreseen(recipe.n if task.mask == "causal" else recipe.m, recipe.n)
        if not hurried or recipe.essential:
            return not hurried or seconds < 2 * bench.timeout
        allowed = _SECONDS_FOR_LONG_CASES if seconds > _LONG_CALL else _SECONDS_FOR_ALL
        return bench.seconds + seconds < allowed

    def goes_on(judgement: Judgement) -> bool:
        climbers.offer(judgement)
        if judgement.fault:
            trail.add(judgement)
        if judgement.fatal:
            trail.fatal_lengths.append(length(judgement.case))
        kept_for_shrinking = bench.budget // 3 if trail.failures else 0
        # Once may be a matter of length, so the search goes on with shorter cases.
        return len(trail.fatal_lengths) < 2 and bench.calls < bench.budget - kept_for_shrinking

    for recipe in planned(task, longest, random):
        if any(2 * recipe.n > n for n in trail.fatal_lengths):
            continue
        if not has_time(recipe):
            trail.skipped += 1
        elif case := build(task, recipe, random):
            judgement = bench.test(case, exactly=recipe.plain)
            if recipe.plain:
                trail.gaussian_ulps = max(trail.gaussian_ulps, judgement.ulps or 0)
            if not goes_on(judgement):
                return
    if not trail.failures and longest > 1 and has_time(Recipe(1)):
        _weigh_light_keys(bench, trail)
    recipes = at_random(task, longest, random)
    for turn in count():
        plain_to_see = any(failure.severity == 1 for failure in trail.best())
        if plain_to_see or not has_time(Recipe(1)):
            return
        case = climbers.step(task, random) if turn % 3 else build(task, next(recipes), random)
        if case and not goes_on(bench.test(case)):
            return


def _weigh_light_keys(bench: Bench, trail: Trail) -> None:
    """A running mean loses a light key in one order only, so it is no excuse for both."""
    strict = replace(bench.task, running_means=False)
    for cases in light_keys(strict):
        judgements = [_judged_apart(bench, strict, case) for case in cases]
        if all(judgement.fault for judgement in judgements):
            trail.add(judgements[0])


def _judged_apart(bench: Bench, task: Task, case: Case) -> Judgement:
    """Under another bound than the bench's, and so kept out of its records."""
    answer = bench.call(case).answer
    return Judgement(case) if answer is None else judge(task, case, answer, lambda *_: False)
