"""Which cases to try, in an order such that a small budget meets a little of everything."""

from collections.abc import Iterator
from itertools import count, product

import numpy as np
from numpy.random import Generator

from symattn.audits import profiles
from symattn.audits.cases import Recipe, profiles_of, sizes_of
from symattn.audits.kinds import KINDS
from symattn.audits.ladders import long_tails, smallest_cases
from symattn.audits.task import Task, length

_SHORT = (1, 2, 2, 2, 3, 3, 4, 5, 8)
# Past one and two blocks of the usual sizes.
_MIDDLING = (9, 17, 20, 33, 40, 65, 70, 129, 150, 260)
_WIDTHS = (2, 3, 5, 7, 8, 9, 17, 32, 33, 48, 64, 65, 80, 96, 127, 128, 129, 192, 256, 257)


def lengths(longest: int) -> list[int]:
    """Each power of two up to the longest with its neighbours, and a few lengths between."""
    powers = [2**k for k in range(longest.bit_length())]
    around = {power + side for power in powers for side in (-1, 0, 1)}
    between = {n for n in (6, 12, 48, 100, 192, 384, 768, 1000, 1536, 3000) if n < longest}
    return sorted(n for n in around | between | {longest} if 0 < n <= longest)


def planned(task: Task, longest: int, random: Generator) -> list[Recipe]:
    """Lengths rise, so that the time of a long call can be foreseen from shorter ones."""
    every = sorted({*lengths(longest), *random.integers(1, longest + 1, 4).tolist()})
    grid = list(product(profiles_of(task), sizes_of(task)))

    def shuffled_grid(choices: tuple[int, ...]) -> list[Recipe]:
        return [
            _recipe(task, min(random.choice(choices), longest), random, *grid[index])
            for index in random.permutation(len(grid))
        ]

    plain = [Recipe(min(n, longest), m=3, r=4, e=4, plain=True) for n in (4, 8, 16)]
    at_lengths = [_at_length(task, n, random) for n in every]
    rising = [recipes[0] for recipes in at_lengths]
    again = [recipe for recipes in at_lengths for recipe in recipes[1:]]
    smallest = [
        Recipe(length(case), ready=case) for case in smallest_cases(task) if length(case) <= longest
    ]
    short = _interleaved(
        [smallest[index] for index in random.permutation(len(smallest))],
        [*shuffled_grid(_SHORT), *shuffled_grid(_SHORT)],
    )
    first = len(rising)
    rest = _interleaved(short[first:], shuffled_grid(_MIDDLING), again, _shapes(task, every))
    return [*plain, *_interleaved(short[:first], rising), *rest]


def at_random(task: Task, longest: int, random: Generator) -> Iterator[Recipe]:
    choices = profiles_of(task)
    for turn in count():
        n = random.integers(1, 300) if turn % 4 == 0 else random.choice(_SHORT)
        yield _recipe(task, min(n, longest), random, choices[turn % len(choices)], None)


def _recipe(
    task: Task,
    n: int | np.integer,
    random: Generator,
    profile: profiles.Profile,
    size: float | None,
) -> Recipe:
    r = random.choice([1, 1, 1, 2, 4, 4, 16])
    # Libraries keep their fast paths for values as wide as the keys.
    e = r if random.random() < 0.4 else random.integers(1, 5)
    holes = KINDS[task.kind].takes == "scores" and random.random() < 0.25
    return Recipe(int(n), profile, size, int(random.integers(1, 5)), int(r), int(e), holes)


def _at_length(task: Task, n: int, random: Generator) -> list[Recipe]:
    """The first is the one most likely to show a fault of this length."""
    essential = (n - 1).bit_count() == 1
    if KINDS[task.kind].takes == "tokens":
        if task.mask == "causal" and n > 1025:
            # The function's work is n^2, and each of its rows is a test of its own.
            return [Recipe(n, r=4, e=2, essential=essential), Recipe(n, r=4, e=4)]
        wide, square = Recipe(n, m=16, r=16, e=4, essential=essential), Recipe(n, m=8, r=4, e=4)
        hard = (profiles.long_tail, profiles.ramp, profiles.all_low)
        sized = [Recipe(n, p, random.choice([8, 16, 24, 128]), m=2, e=4) for p in hard]
        if essential:
            sized.append(Recipe(n, m=16, ready=long_tails(task, n)))
        return [wide, square, Recipe(n, m=2, r=16, e=2, plain=True), *sized]
    if KINDS[task.kind].takes == "scores":
        telling = [Recipe(n, p, 1) for p in (profiles.low_needles, profiles.needles)]
        others = [Recipe(n, p, random.choice([8, 16, 24, 128])) for p in profiles.OF_SCORES]
        others += [Recipe(n, p, 1, holes=True) for p in (profiles.needles, profiles.ties)]
        others.append(Recipe(n, ready={"x": np.where(np.arange(n) == n - 1, 0, -np.inf)}))
        size = profiles.PAST_EXP
    else:
        telling = [Recipe(n, profiles.spikes, 8)] * 2
        others = [Recipe(n, p, random.choice([1, 8, 1000])) for p in profiles.OF_FEATURES]
        others += [Recipe(n, profiles.level, size) for size in (100, 1e4)]
        size = 64
    ends = [Recipe(n, profile, size, essential=essential) for profile in profiles.ENDS]
    return [*ends, *telling, Recipe(n, plain=True), *others]


def _shapes(task: Task, every: list[int]) -> list[Recipe]:
    """Many queries, and wide keys and values, against few keys."""
    if KINDS[task.kind].takes != "tokens":
        return []
    n = min(3, every[-1])
    many = [] if task.mask == "causal" else [Recipe(n, m=m, r=4, e=2, size=1) for m in every]
    # With one feature to a query, the bound stays tight however many there are.
    wide = [Recipe(n, size=2, m=r, r=r, e=2) for r in _WIDTHS]
    square = [Recipe(n, profiles.gaussian, 2, m=2, r=r, e=r) for r in _WIDTHS]
    return _interleaved(many, wide, square)


def _interleaved(*lists: list[Recipe]) -> list[Recipe]:
    """Each list in its own order, spread evenly over the whole."""
    timed = [(index / len(each), recipe) for each in lists for index, recipe in enumerate(each)]
    return [recipe for _, recipe in sorted(timed, key=lambda pair: pair[0])]
