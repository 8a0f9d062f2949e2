"""Small changes to the inputs whose errors came nearest to the bound."""

import numpy as np
from numpy.random import Generator

from symattn.audits.cases import admit
from symattn.audits.judging import Judgement
from symattn.audits.precision import Array
from symattn.audits.task import Case, Task, count_of_numbers

_CLIMBERS = 6
_MOST_NUMBERS = 600  # a larger case costs more than a step on it gains


class Climbers:
    """The best case so far of each shape, for a few shapes."""

    def __init__(self) -> None:
        self._best: dict[tuple[tuple[int, ...], ...], Judgement] = {}

    def offer(self, judgement: Judgement) -> None:
        if judgement.fault not in ("", "error") or count_of_numbers(judgement.case) > _MOST_NUMBERS:
            return
        shape = tuple(array.shape for array in judgement.case.values())
        if shape not in self._best or _height(judgement) >= _height(self._best[shape]):
            self._best[shape] = judgement
        if len(self._best) > _CLIMBERS:
            del self._best[min(self._best, key=lambda key: _height(self._best[key]))]

    def step(self, task: Task, random: Generator) -> Case | None:
        if not self._best:
            return None
        case = list(self._best.values())[random.integers(len(self._best))].case
        name = random.choice([name for name in case if name != "mask"])
        with np.errstate(all="ignore"):
            moved = _moved(case[name], task.precision.unit, random)
        return admit(task, case | {name: np.where(np.isfinite(case[name]), moved, case[name])})


def _height(judgement: Judgement) -> tuple[float, float]:
    """Past the bound, the climb goes on towards an error that is plain to see."""
    return judgement.severity, judgement.share


def _moved(array: Array, unit: float, random: Generator) -> Array:
    finite = np.where(np.isfinite(array), array, 0)
    size, mean = abs(finite).max() or 1.0, finite.mean()
    factor = 2 ** (random.choice([0.1, 1, 3]) * random.standard_normal())
    noise = random.standard_normal(array.shape)
    moves = (
        finite * factor,
        finite + size * factor * random.choice([1, -1]),
        mean + (finite - mean) * factor,
        finite * (1 + 4 * unit * noise),
        finite + noise * random.choice([1, size / 8]),
        random.permutation(finite),
        finite * random.choice([0, -1]),
    )
    chosen = random.random(array.shape) < random.choice([1, 1, 0.5, 1.5 / array.size])
    return np.where(chosen, moves[random.integers(len(moves))], finite)
