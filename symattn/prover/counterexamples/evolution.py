"""A search in floats by several walkers, each of which takes the best of many steps at once."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from symattn.kernel.errors import Unable
from symattn.kernel.terms import INTEGER, Term
from symattn.prover.counterexamples.floats import ABSOLUTE, BY_SIDES, HUGE, SCALES, Array
from symattn.prover.counterexamples.moves import changed, drawn
from symattn.prover.counterexamples.spaces import Space, nudged
from symattn.prover.counterexamples.target import VISIBLE

_WALKERS, _PATIENCE = 6, 6
_UNMET = 1e3  # added to the score of a point that misses the assumptions
_TIE = 1e-9
_PLAIN = np.array([0, 1, -1, 2, -2, 0.5, -0.5, 3, 0.25])


class Evolution:
    """Its state lasts, so a later level goes on from where an earlier one stopped."""

    def __init__(self, space: Space, steps_at_once: int) -> None:
        self.space, self._width = space, steps_at_once
        self._rng = np.random.default_rng(space.search.rng.getrandbits(64))
        m, self._started = len(space.is_real), _WALKERS
        self._points, self._before = np.zeros((m, _WALKERS)), np.zeros((2, m, _WALKERS))
        self._scores, self._strides = np.full(_WALKERS, np.inf), np.full(_WALKERS, 0.3)
        self._tie: Array | None = None
        self.has_met_the_assumptions = False  # at a point where the claim had a value
        self._idle, self._tasks = np.zeros(_WALKERS), np.arange(_WALKERS)

    def candidates(self) -> Iterator[tuple[Array, bool]]:
        """Without end: points that break the claim, and points where its sides nearly tie."""
        while True:
            with np.errstate(all="ignore"):
                hit = self._advance()
            if hit is not None:
                self._scores[:] = np.inf
                yield hit, False
            if self._tie is not None:
                yield self._tie, True
            for walker in np.flatnonzero(self._idle >= _PATIENCE):
                self._scores[walker], self._idle[walker] = np.inf, 0
                self._tasks[walker], self._started = self._started, self._started + 1

    def _aims(self, walkers: Array) -> tuple[Array, Array]:
        """The statement that each walker attacks, and the scale on which it measures the gap."""
        count, tasks = max(1, len(self.space.extent.shown)), self._tasks[walkers]
        return tasks % count, np.array([BY_SIDES, *SCALES])[tasks // count % 4]

    def _advance(self) -> Array | None:
        space, rng = self.space, self._rng
        walkers = np.repeat(np.arange(_WALKERS), self._width)
        steps = (
            self._steps(walkers) if np.isfinite(self._scores).any() else self._points[:, walkers]
        )
        if (fresh := np.isinf(self._scores[walkers])).any():
            steps[:, fresh] = drawn(space, int(fresh.sum()), rng)
        points, misses = self._repaired(steps, space.is_real)
        statements, scales = self._aims(walkers)
        safety = space.safety(points, scales)
        self.has_met_the_assumptions |= bool(((misses == 0) & (np.abs(safety) < HUGE)).any())
        if (hits := (misses == 0) & (safety.min(axis=0) < 0)).any():
            return points[:, hits][:, np.argmin(_wildness(points[:, hits]))]
        scores = _score(safety[statements, range(len(walkers))], scales)
        # Most claims are tight somewhere. A walker that went there would never leave.
        is_tight = (misses == 0) & (scores < _TIE)
        scores = np.where((misses > 0) | is_tight, _UNMET + misses, scores)
        ties = points[:, is_tight & (scales != ABSOLUTE)]
        self._tie = ties[:, np.argmin(_wildness(ties))] if ties.size else None
        best = scores.reshape(_WALKERS, -1).argmin(axis=1) + self._width * np.arange(_WALKERS)
        better = scores[best] < self._scores
        level = np.where(self._scores < _UNMET, self._scores, self._scores - _UNMET)
        is_slow = self._scores - scores[best] < 0.01 * np.minimum(level, 3)
        self._idle = np.where(
            level < 100 * _TIE, self._idle + 3, np.where(is_slow, self._idle + 1, 0)
        )
        moved = np.where(better, points[:, best], self._points)
        stride = (np.abs(moved - self._points) / (np.abs(moved) + 1)).max(axis=0)
        self._strides = np.clip(np.where(better, stride, self._strides / 4), 1e-9, 0.5)
        self._before = np.where(
            np.isinf(self._scores), moved, np.array([self._points, self._before[0]])
        )
        self._points, self._scores = moved, np.where(better, scores[best], self._scores)
        space.search.tick(3)
        return None

    def _steps(self, walkers: Array) -> Array:
        """Half are random. Half go down the slope, and on along the way that the walker came."""
        rng, count, here = self._rng, len(walkers), self._points[:, walkers]
        sizes = self._strides[walkers] * 10 ** rng.uniform(-1.3, 1, count)
        sizes = np.where(rng.random(count) < 0.3, 10 ** rng.uniform(-2, 0.5, count), sizes)
        units = np.abs(here) * (rng.random(count) < 0.6) + 10 ** rng.uniform(-2, 0, count)
        slope = self._slopes()[:, walkers] * units
        down = -slope * units / (np.abs(slope).max(axis=0) + 1e-300)
        along = here - self._before[rng.integers(2, size=count), :, walkers].T
        guided = here + down * sizes * (rng.random(count) < 0.85)
        guided += along * 10 ** rng.uniform(-1, 0.8, count) * (rng.random(count) < 0.6)
        return np.where(rng.random(count) < 0.5, guided, changed(self.space, here, sizes, rng))

    def _slopes(self) -> Array:
        space, slopes = self.space, np.zeros(self._points.shape)
        if space.is_real.any() and space.extent.shown:
            steps = 1e-6 * (np.abs(self._points) + 1e-3)
            probes = nudged(space.tidied(self._points), space.is_real, steps)
            statements, scales = self._aims(np.arange(probes.shape[1]) % _WALKERS)
            safety = space.safety(probes, scales)[statements, range(len(scales))]
            safety = _score(safety, scales).reshape(-1, _WALKERS)
            slopes[space.is_real] = (safety[1:] - safety[0]) / steps[space.is_real]
        return np.where(np.abs(slopes) < HUGE, slopes, 0)

    def _repaired(self, points: Array, movable: Array) -> tuple[Array, Array]:
        margins = np.power(10, self._rng.uniform(-6, 0, size=(points.shape[1],)))
        return self.space.repaired(self.space.tidied(points), margins, movable)

    # Making a hit simpler.

    def simplified(self, hit: Array) -> Array:
        with np.errstate(all="ignore"), suppress(Unable):
            for size in self.space.caps:
                hit = self._shortened(hit, size)
            hit = self._tamed(hit)
            for k in self.space.extent.variables:
                hit = self._lowered(hit, k) if k.op == INTEGER else hit
            hit = self._snapped(hit)
        return hit

    def _shortened(self, hit: Array, size: Term) -> Array:
        """Bisect on the length, each time searching again from the last hit."""
        space, place = self.space, self.space.places[size]
        low = place.stop - place.start - 1
        while (high := int(hit[place].sum())) > low + 1:
            space.caps[size] = max(low + 1, int((low * high) ** 0.5))
            if (found := self._again(hit)) is None:
                low = space.caps[size]
            else:
                hit = found
        space.caps[size] = int(hit[place].sum())
        return hit

    def _again(self, start: Array) -> Array | None:
        self._points = self.space.tidied(np.repeat(start[:, None], _WALKERS, axis=1))
        self._before[:], self._scores[:], self._strides[:] = self._points, 2 * _UNMET, 0.3
        self._tasks = np.arange(_WALKERS)
        return next((hit for _ in range(9) if (hit := self._advance()) is not None), None)

    def _gaps(self, points: Array, movable: Array) -> tuple[Array, Array]:
        """The repaired points, and the relative gap by which each breaks the claim, or 0."""
        points, misses = self._repaired(points, movable)
        safety = self.space.safety(points, np.full(len(misses), BY_SIDES)).min(axis=0)
        return points, np.where(misses > 0, 0, np.clip(-safety, 0, 4 * VISIBLE))

    def _tamed(self, hit: Array) -> Array:
        """A hit with a wider gap, and with shorter numbers."""
        count, rng = _WALKERS * self._width, self._rng
        for _ in range(14):
            here, sizes = np.repeat(hit[:, None], count, axis=1), 10 ** rng.uniform(-2, 0.5, count)
            steps = changed(self.space, here, sizes, rng)
            unit = rng.choice([1, 1, 0.5, 0.1, 0.1, 0.01, 0.001, 1e-12, 1e-12], count)
            steps = np.where(rng.random(steps.shape) < 0.9, np.round(steps / unit) * unit, steps)
            steps[:, 0] = hit
            points, gaps = self._gaps(steps, self.space.is_real)
            scores = _wildness(points) - 3 * len(hit) * np.log(gaps)
            hit = points[:, scores.argmin()] if gaps.any() else hit
        return hit

    def _lowered(self, hit: Array, integer: Term) -> Array:
        """Narrow down on the value nearest to 0 that is still a hit."""
        place, low = self.space.places[integer].start, 0.0
        for _ in range(12):
            steps = np.repeat(hit[:, None], 9, axis=1)
            steps[place] = np.round(np.linspace(low, hit[place], 9))
            points, gaps = self._gaps(steps, self.space.is_real)
            first = int((gaps > 0).argmax())
            hit, low = points[:, first] if gaps.any() else hit, steps[place, max(0, first - 1)]
            if not gaps.any() or abs(hit[place] - low) <= 1:
                break
        return hit

    def _snapped(self, hit: Array) -> Array:
        """Round one coordinate after another, and let the rest keep the assumptions."""
        movable = self.space.is_real.copy()
        gap = self._gaps(hit[:, None], movable)[1][0]
        least = VISIBLE if gap > 2 * VISIBLE else gap / 10
        for digits in ((1,), (1, 2, 3, 4, 6, 9)):
            for n in np.flatnonzero(movable):
                unit = 10 ** np.floor(np.log10(np.abs(hit[n]) + 1e-300) + 1 - np.array(digits))
                near = [f(hit[n] / u) * u for u in unit for f in (np.round, np.floor, np.ceil)]
                steps = np.repeat(hit[:, None], len(_PLAIN) + len(near), axis=1)
                steps[n], movable[n] = [*_PLAIN, *near], False
                points, gaps = self._gaps(steps, movable)
                if (good := gaps > least).any():
                    hit = points[:, good.argmax()]
                else:
                    movable[n] = True
        return hit


def _score(safety: Array, scales: Array) -> Array:
    """On a logarithmic scale, so that a walker far from a hit still feels a slope."""
    is_ratio = (scales == BY_SIDES) & (safety < 1)
    return np.where(is_ratio, np.arctanh(safety), np.arcsinh(safety) + 20 * (scales == BY_SIDES))


def _wildness(points: Array) -> Array:
    """Less for numbers that are short to write."""
    sizes = np.abs(points)
    digits = sum(np.abs(sizes * 10**k - np.round(sizes * 10**k)) > 1e-9 for k in range(4))
    smallness = np.where(sizes > 0, np.maximum(0, -np.log(sizes)), 0)
    found: Array = (np.log1p(sizes) + smallness / 3 + digits / 2).sum(axis=0)
    return found
