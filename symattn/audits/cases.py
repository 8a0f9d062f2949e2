"""Whole inputs, built from profiles and kept well in range."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.random import Generator

from symattn.audits import profiles
from symattn.audits.kinds import KINDS
from symattn.audits.precision import Array
from symattn.audits.profiles import Profile
from symattn.audits.task import Case, Task, largest

_PATTERNS = 19  # different rows of a mask; a prime, so that they meet every row of scores


@dataclass(frozen=True)
class Recipe:
    """What to build. The rest is left to chance."""

    n: int
    profile: Profile | None = None  # None gives each row its own
    size: float | None = None
    m: int = 1
    r: int = 1
    e: int = 1
    holes: bool = False  # scores of -inf
    plain: bool = False  # standard Gaussian numbers throughout, as an ordinary test would draw
    ready: Case | None = None  # the case itself, if nothing is left to chance
    essential: bool = False  # not to be skipped for a slow function


def profiles_of(task: Task) -> tuple[Profile, ...]:
    return profiles.OF_FEATURES if KINDS[task.kind].takes == "features" else profiles.OF_SCORES


def sizes_of(task: Task) -> list[float]:
    sizes = profiles.sizes(task.precision)
    if KINDS[task.kind].takes != "features":
        return sizes
    # Where eps matters, and where the squares vanish.
    root = sqrt(task.eps) or 1e-3
    small = (1e-30, 1e-12, root / 1000, root / 30, root / 3, root, 3 * root, 0.1)
    return [*small, *(size for size in sizes if size * size <= task.precision.square_limit)]


def build(task: Task, recipe: Recipe, random: Generator) -> Case | None:
    if recipe.ready is not None:
        return recipe.ready
    if KINDS[task.kind].takes == "tokens":
        return _within_range(task, _tokens(task, recipe, random))
    x = _vector(task, recipe, random)
    return _within_range(task, {"x": profiles.with_holes(random, x) if recipe.holes else x})


def admit(task: Task, case: Case) -> Case | None:
    """The case in the task's type, unless it is out of range."""
    case = task.rounded(case)
    with np.errstate(all="ignore"):
        return case if KINDS[task.kind].in_range(task, case) else None


def _within_range(task: Task, case: Case) -> Case | None:
    limit = 0.99 * task.precision.limit

    def within(array: Array, size: Array | float) -> Array:
        scaled: Array = array * (limit / np.maximum(size, limit))
        return scaled

    if "x" in case:
        x = case["x"]
        size = largest(x)
        if KINDS[task.kind].takes == "features":
            squares = len(x) * size / sqrt(task.precision.square_limit) * task.precision.limit
            size = max(squares, abs(x).sum() if task.kind == "layernorm" else size)
        return admit(task, {"x": within(x, size)})
    K, V = within(case["K"], abs(case["K"]).max(axis=0)), case["V"]
    Q = within(case["Q"], (abs(case["Q"]) @ np.maximum(abs(K).max(axis=0), 1))[:, None])
    return admit(task, case | {"Q": Q, "K": K, "V": within(V, abs(V).sum(axis=0))})


def _vector(task: Task, recipe: Recipe, random: Generator) -> Array:
    if recipe.plain:
        return random.standard_normal(recipe.n)
    choices = profiles_of(task)
    profile = recipe.profile or choices[random.integers(len(choices))]
    size = recipe.size or profiles.one_of(random, sizes_of(task))
    return profile(random, recipe.n, size, task.precision)


def _tokens(task: Task, recipe: Recipe, random: Generator) -> Case:
    n, r, e = recipe.n, recipe.r, recipe.e
    m = n if task.mask == "causal" else recipe.m
    Q, K, V = (random.standard_normal(shape) for shape in ((m, r), (n, r), (n, e)))
    if recipe.plain:
        seen = (random.random((m, n)) < 0.8) | (np.arange(n) == 0)
        return {"Q": Q, "K": K, "V": V} | ({"mask": seen} if task.mask == "boolean" else {})
    if recipe.profile is profiles.gaussian:
        # Rows of different scales.
        Q *= (recipe.size or 1) ** random.choice([0, 0.5, 1, 1], (m, 1))
    else:
        # Each column of K is a row of scores, and each query picks one. The last query, which a
        # causal mask lets see most, picks column 1.
        K = np.column_stack([_column(task, recipe, random, c) for c in range(r)])
        Q = np.eye(r)[(np.arange(m) - m + 2) % r] * 2.0 ** round(np.log2(r) / 2)
    if random.random() < 0.2:
        balance = 2.0 ** (random.integers(-3, 4) * min(task.precision.top // 12, 8))
        Q, K = Q * balance, K / balance
    mask = _mask(m, n, random) if task.mask == "boolean" else None
    tops = (Q[:_PATTERNS] @ K.T).argmax(axis=1)
    V = np.column_stack([_values(task, column, tops, mask, random) for column in V.T])
    if recipe.profile is None:
        # These cases test a length, so the last query must tell the two ends apart.
        V[:, 0] = np.linspace(-1, 1, n)
        if mask is not None:
            mask[0], mask[-1] = np.arange(n) == n - 1, True
    return {"Q": Q, "K": K, "V": V} | ({} if mask is None else {"mask": mask})


def _column(task: Task, recipe: Recipe, random: Generator, index: int) -> Array:
    """The recipe's profile comes first. Long cases have mostly needles, for their tight bounds."""
    if recipe.profile is not None and index < 2:
        return _vector(task, recipe, random)
    if recipe.n <= 16 or index % 8 == 7:
        return _vector(task, Recipe(recipe.n, size=None if recipe.profile else recipe.size), random)
    if index % 8 in (3, 4):
        step = profiles.PAST_EXP if index == 3 else profiles.one_of(random, (1, 2, 20))
        return profiles.stairs(random, recipe.n, step, task.precision)
    profile = profiles.low_needles if index % 2 else profiles.needles
    x = profile(random, recipe.n, 1, task.precision)
    if index < 3:
        # A lost end must show in some row.
        ends = ([-1], [0, -1], [0])[index]
        x[ends] = x.max() + 1 + np.arange(len(ends))
    return x


def _values(
    task: Task, gaussian: Array, tops: Array, mask: Array | None, random: Generator
) -> Array:
    """One column of V."""
    n, size = len(gaussian), profiles.one_of(random, profiles.sizes(task.precision))
    index = np.arange(n)
    match random.integers(8):
        case 0:
            return np.ones(n)
        case 1:  # only the light keys count
            return np.where(np.bincount(tops, minlength=n), 0.0, 1.0)
        case 2:
            return gaussian * (size if random.random() < 0.7 else 1 / min(size, 1e13))
        case 3 | 4 if task.mask != "none":  # only the hidden keys would count
            hidden = index > random.integers(n) if mask is None else ~random.choice(mask)
            return np.where(hidden, size, 0)
        case 3:
            return index / n - 0.5
    return gaussian


def _mask(m: int, n: int, random: Generator) -> Array:
    """Every row sees a key, and some see them all."""
    patterns = [profiles.with_holes(random, np.zeros(n)) == 0 for _ in range(min(m, _PATTERNS))]
    rows = np.array(patterns) | (random.random((len(patterns), 1)) < 0.25)
    mask: Array = rows[np.arange(m) % len(rows)]
    return mask
