"""From a failing input to the fewest and simplest numbers that fail in the same way."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from math import floor, log10, sqrt

import numpy as np

from symattn.audits.bench import Bench, OutOfCalls
from symattn.audits.cases import admit
from symattn.audits.judging import Judgement
from symattn.audits.precision import Array, Precision
from symattn.audits.task import Case, count_of_numbers, largest, length

# For each size that can shrink, the axes that have it.
_AXES = {
    "m": {"Q": 0, "mask": 0},
    "n": {"x": 0, "K": 0, "V": 0, "mask": 1},
    "r": {"Q": 1, "K": 1},
    "e": {"V": 1},
}
_CAUSAL_AXES = {"n": {"Q": 0, "K": 0, "V": 0}, "r": _AXES["r"], "e": _AXES["e"]}
_FEW = 24  # up to this many are tried one at a time
_SECONDS_TO_SUSPECT_A_HANG = 0.25
_CLEAR_SHARE = 8  # of the bound; an input that only just fails would convince nobody
_ROUND_NUMBERS = [float(f"{digit}e{power}") for power in range(-40, 151) for digit in (1, 2, 5)]


def shrink(bench: Bench, failure: Judgement, calls: int, seconds: float) -> Judgement:
    shrinker = _Shrinker(bench, failure, calls, seconds)
    with suppress(OutOfCalls):
        shrinker.run(failure.severity / 2)
        # An input that fails plainly convinces best, but not at the price of many more numbers.
        plain = shrinker.best
        if count_of_numbers(plain.case) > _FEW and plain.fault == "error":
            shrinker.run(0)
            if 4 * count_of_numbers(shrinker.best.case) > count_of_numbers(plain.case):
                return plain
    if failure.fault != "hang" or shrinker.best is failure:
        return shrinker.best
    # The smaller inputs had only a moment each, so the last must be given its full time.
    with suppress(OutOfCalls):
        if (confirmed := bench.test(shrinker.best.case)).fault == "hang":
            return confirmed
    return failure


class _Shrinker:
    def __init__(self, bench: Bench, failure: Judgement, calls: int, seconds: float) -> None:
        self.best, self._bench, self._task = failure, bench, bench.task
        self._last_call, self._deadline = bench.calls + calls, time.monotonic() + seconds
        self._least_severity, self._least_share = 0.0, min(failure.share, _CLEAR_SHARE)
        self._tried: set[int] = set()
        self._cuts: Counter[tuple[str, int]] = Counter()

    def run(self, least_severity: float) -> None:
        self._least_severity, earlier = least_severity, None
        self._tried.clear()
        self._cuts.clear()
        while earlier is not self.best:
            earlier = self.best
            axes = _CAUSAL_AXES if self._task.mask == "causal" else _AXES
            for size in ("m", "e", "r", "n"):
                if size in axes and axes[size].keys() & earlier.case.keys():
                    self._cut(axes[size])
            self._first(_folded(self.best.case))
            if "V" in earlier.case and not self.best.case["V"].any():
                self._fails(self.best.case | {"V": self.best.case["V"] + 1})
            self._first(_patterns(self.best.case))
            for name in earlier.case:
                self._simplify(name)

    def _fails(self, candidate: Case) -> bool:
        case = admit(self._task, candidate)
        if case is None or self._task.blind_rows(case).sum() > self._blind_rows():
            return False
        # An answer of 0 would be a poor example.
        if "V" in case and self.best.case["V"].any() and not case["V"].any():
            return False
        key = hash(tuple((array.shape, array.tobytes()) for array in case.values()))
        if key in self._tried or all(map(np.array_equal, case.values(), self.best.case.values())):
            return False
        self._tried.add(key)
        if self._bench.calls >= self._last_call or time.monotonic() > self._deadline:
            raise OutOfCalls
        hangs = self.best.fault == "hang"
        judgement = self._bench.test(case, _SECONDS_TO_SUSPECT_A_HANG if hangs else None)
        if judgement.fault != self.best.fault or judgement.severity < self._least_severity:
            return False
        if judgement.share < self._least_share:
            return False
        self.best = judgement
        return True

    def _blind_rows(self) -> int:
        return int(self._task.blind_rows(self.best.case).sum())

    def _first(self, candidates: Iterator[Case]) -> bool:
        return any(map(self._fails, candidates))

    def _cut(self, axes: dict[str, int]) -> None:
        name = next(name for name in axes if name in self.best.case)
        earlier = None
        while earlier is not self.best:
            earlier = self.best
            count = earlier.case[name].shape[axes[name]]
            # A length that has twice refused to shrink is the point of the failure.
            self._cuts[name, count] += 1
            if count > _FEW and self._cuts[name, count] > 2:
                return
            kept = _subsets(count, earlier.place)
            self._first(_taken(earlier.case, axes, indices) for indices in kept)

    def _simplify(self, name: str) -> None:
        if name == "mask":
            self._fill(name, True)
            return
        precision = self._task.precision
        self._first(self.best.case | {name: each} for each in _wholes(self.best.case[name]))
        values, counts = np.unique(self.best.case[name], return_counts=True)
        if counts.max() <= _FEW:
            self._fill(name, 0.0)
        elif len(values) > 2 or counts.min() > 2:
            self._fill(name, values[counts.argmax()])
        values = np.unique(self.best.case[name])
        for value in sorted(values, key=abs, reverse=True)[:_FEW]:
            # Equal numbers change together, which keeps their ties.
            array = self.best.case[name]
            for simpler in _simpler(value, precision):
                if self._fails(self.best.case | {name: np.where(array == value, simpler, array)}):
                    break

    def _fill(self, name: str, filler: float) -> None:
        """Set as many entries as possible to one number, by halving."""
        groups = [np.flatnonzero(self.best.case[name] != filler)]
        for group in groups:
            array = self.best.case[name].copy()
            array.flat[group] = filler
            kept = self._fails(self.best.case | {name: array})
            if not kept and len(group) > 1 and len(groups) < 2 * _FEW:
                groups += np.array_split(group, 2)


def _subsets(count: int, place: tuple[int, int]) -> Iterator[Array]:
    """Places to keep, the fewest first."""
    every = np.arange(count)
    if count > 1:
        yield from (every[[index]] for index in (*place, -1, 0) if index < count)
    if count > 2:
        yield from (every[pair] for pair in ([0, 1], [0, -1]))
    # Faults of length show just past a block, whichever of the keys fill it.
    for kept in (2**power + 1 for power in range(count.bit_length())):
        if kept < count:
            yield every[:kept]
            yield every[-kept:]
            yield np.append(every[: kept - 1], count - 1)
    chunk = count // 2
    while chunk:
        starts = range(0, count, chunk)
        for start in (
            starts if len(starts) <= _FEW // 2 else (0, starts[len(starts) // 2], starts[-1])
        ):
            yield np.delete(every, slice(start, start + chunk))
        chunk //= 2


def _taken(case: Case, axes: dict[str, int], kept: Array) -> Case:
    cut = {name: case[name].take(kept, axis) for name, axis in axes.items() if name in case}
    if axes is _AXES["r"]:
        # The scale is 1/sqrt(r), and the scores should stay as they were.
        cut["Q"] = cut["Q"] * sqrt(len(kept) / case["Q"].shape[1])
    return case | cut


def _folded(case: Case) -> Iterator[Case]:
    """The same scores, from simpler numbers."""
    if "x" in case:
        yield {"x": case["x"] - case["x"].max()}
        return
    Q, K = case["Q"], case["K"]
    for query in Q[-1], Q[0]:
        scores = K @ query / sqrt(len(query))
        yield case | {"Q": np.ones((len(Q), 1)), "K": scores[:, None]}
    if size := largest(Q):
        yield case | {"Q": Q / size, "K": K * size}


def _patterns(case: Case) -> Iterator[Case]:
    """A long input in which one end, or nothing, stands out. Entry by entry takes far longer."""
    name, n = "x" if "x" in case else "K", length(case)
    arrays = [case[name], *([case["V"]] if "V" in case else [])]
    if n <= _FEW // 2 or any(array.size > n for array in arrays):
        return
    if all(len(np.unique(array)) <= 2 for array in arrays):
        return
    first, last = ((np.arange(n) == end).reshape(case[name].shape) * 1.0 for end in (0, n - 1))
    for scores in (0 * last, 20 * last, 20 * first, 0 * last - 20, 20 * (first + last), case[name]):
        if name == "x":
            yield {"x": scores}
        else:
            for V in (0 * last + 1, last, first, 1 - last, 1 - first):
                yield case | {"Q": np.ones_like(case["Q"]), "K": scores, "V": V}


def _wholes(array: Array) -> Iterator[Array]:
    """All entries at once: to a constant, to a smaller scale, or to fewer digits."""
    finite, size = np.isfinite(array), largest(array)
    yield np.where(finite, 0, array)
    if size and (len(np.unique(array[finite])) > 1 or array.size == 1):
        yield np.where(finite, 1, array)
    yield np.where(finite, np.sign(array), array)
    # A power of two keeps the bits of a small spread.
    for power in (0, 4, 7, 10, 14, 17, 24, 34, 60, 110):
        if size > 2.0 ** (power + 2):
            yield array * 2.0 ** (power - floor(np.log2(size)))
    for digits in (0, 1, 2) if size else ():
        yield np.round(array, digits - floor(log10(size)))


def _simpler(value: float, precision: Precision) -> Iterator[float]:
    """Those with fewer digits or nearer to 1, the simplest first."""
    if value == 0:
        return
    size, sign = min(abs(value), 1e6 if value == -np.inf else np.inf), np.sign(value)
    between = [x for x in _ROUND_NUMBERS if min(size, 1) < x < max(size, 1)]
    between = between if size > 1 else between[::-1]
    # Dense near 1, where thresholds lie, and then ever sparser. Later rounds close in.
    steps = [step for step in (2, 3, 4, 5, 8, 11, 14, 17, 29, 41, 62, 95) if step < len(between)]
    rounded = [float(f"{size:.{digits}g}") for digits in (1, 2, 3, 5)]
    smaller = [between[step] for step in steps] + between[-2:]
    for candidate in dict.fromkeys([1.0, sign, *(sign * x for x in smaller + rounded)]):
        held = float(precision.rounded(candidate))
        if _complexity(held, precision) < _complexity(value, precision):
            yield held


def _complexity(value: float, precision: Precision) -> tuple[float, float, bool]:
    if not np.isfinite(value) or not value:
        return np.inf, 0, True
    return precision.digits(value), abs(log10(abs(value))), value < 0
