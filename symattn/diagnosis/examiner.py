"""Asks the box, knows how far its answers can be trusted, and keeps the evidence."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import numpy

from symattn.diagnosis.result import FEATURES, Diagnosis
from symattn.numbers.arrays import Array, rounded
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.oracles.protocol import Oracle, Unanswered

# One try at showing a feature. It returns the reason if its queries do.
Trial = Callable[[], str | None]

_MOST_TOKEN_BITS = 30
# Answers are compared in float64, however precise they are.
_DOUBLE = 2.0**-52
_COARSE = 2.0**-16
_LONGEST_SPELT_OUT = 12


class Examiner:
    def __init__(self, oracle: Oracle, seed: int) -> None:
        self.oracle, self.dim = oracle, oracle.dim
        self.random = numpy.random.default_rng(seed)
        self.type = oracle.answers.token_type or FLOAT_TYPES["float64"]
        gauge = oracle.answers.gauge
        self.absolute, self.relative = float(gauge.absolute), max(float(gauge.relative), _DOUBLE)
        self._grid = 2.0 ** (3 - min(self.type.bits, _MOST_TOKEN_BITS))
        self._known: dict[bytes, Array] = {}
        self._log: list[tuple[Array, Array]] = []
        self._count = 0
        self._evidence: dict[str, dict[str, Any]] = {}
        self._notes: list[str] = []

        # The tests fill these in as they go.
        self.unit = 1.0  # the size of entries that gives scores of about 1
        self.value = 0.0  # the length that a token with entries of size 1 gives the output
        self.zero = numpy.zeros(self.dim)
        self.constant: Array | None = None  # the answer to zero tokens, if there is one
        self.window = 2**30  # how many tokens the query sees, itself included
        self.linear = True  # whether the output is linear in the heads' averages

    @property
    def coarse(self) -> bool:
        return self.relative > _COARSE

    @property
    def narrow(self) -> bool:
        """Whether the type lacks the range for very long tokens, as float16 does."""
        return self.type.top < 100

    def tokens(self, count: int, size: float | None = None) -> Array:
        """Entries are up to `size`, a power of two, and by default up to the unit."""
        entries = self.on_grid(self.random.uniform(-1, 1, (count, self.dim)))
        return numpy.asarray(entries * (self.unit if size is None else size))

    def on_grid(self, entries: Array) -> Array:
        return numpy.asarray(numpy.round(entries / self._grid) * self._grid)

    def ask(self, *tokens: Array) -> Array:
        return rounded(self.ask_raw(*tokens))

    def ask_raw(self, *tokens: Array) -> Array:
        """The arguments are tokens, or arrays of them. No query is made twice."""
        # Adding 0 turns -0.0 into 0.0.
        X = numpy.vstack(tokens).astype(self.type.scalar()).astype("float64") + 0.0
        if not numpy.isfinite(X).all():
            raise Unanswered(f"{self.type.name} does not hold tokens so long")
        if (key := X.tobytes()) not in self._known:
            self._count += 1
            [self._known[key]] = self.oracle.ask_arrays([X], check=True)
        self._log.append((X, self._known[key]))
        return self._known[key]

    def error(self, answers: Iterable[Array], size: float = 0) -> float:
        """How far off one of these answers may be, if it averages tokens of this size."""
        largest = max(map(length, answers))
        outputs = self.oracle.outputs or 1
        return float(
            2 * self.relative * (largest + self.value * size) + self.absolute * outputs**0.5
        )

    def has(self, *features: str) -> bool:
        """Whether any of them has been found."""
        return any(feature in self._evidence for feature in features)

    def look_for(self, feature: str, trials: Sequence[Trial], needed: int = 1) -> bool:
        """Record the feature if so many trials show it. One that is not answered shows nothing."""
        if self.has(feature):
            return True
        shown, refusals = 0, []
        for trial in trials:
            self._log = []
            try:
                reason = trial()
            except Unanswered as error:
                refusals.append(error)
                continue
            if reason and (shown := shown + 1) >= needed:
                self.record(feature, reason)
                break
        if trials and len(refusals) == len(trials):
            self.note(f"a test for {feature} was left out, because {refusals[0]}")
        return self.has(feature)

    def try_each(self, steps: Iterable[Callable[[], object]]) -> None:
        for step in steps:
            with suppress(Unanswered):
                step()

    def repeated(self, trial: Trial, times: int = 2) -> list[Trial]:
        """Coarse answers show only the draws with a large effect, so they get more."""
        return [trial] * (4 * times if self.coarse else times)

    def start_evidence(self) -> None:
        self._log = []

    def record(self, feature: str, reason: str) -> None:
        """The queries of the present trial are the evidence."""
        distinct = {X.tobytes(): (X, answer) for X, answer in self._log}
        queries = [self._written(X, rounded(answer)) for X, answer in distinct.values()]
        self._evidence[feature] = {"reason": reason, "queries": queries}

    def _written(self, X: Array, answer: Array) -> dict[str, Any]:
        outputs = answer.tolist() if self.oracle.outputs else float(answer[0])
        if len(X) <= _LONGEST_SPELT_OUT:
            return {"X": X.tolist(), "answer": outputs}
        rows, repeats = zip(
            *((row, len(list(run))) for row, run in groupby(X.tolist())), strict=True
        )
        return {"X": list(rows), "repeats": list(repeats), "answer": outputs}

    def note(self, text: str) -> None:
        self._notes.append(text)

    def diagnosis(self) -> Diagnosis:
        found = [feature for feature in FEATURES if self.has(feature)]
        evidence = {feature: self._evidence[feature] for feature in found}
        return Diagnosis(found, evidence, self._notes, self._count)

    def hard_sizes(self) -> tuple[float, float]:
        """The sizes of keys and of a far shorter query, at which each head watches one key."""
        keys, query = (2**9, 1 / 2) if self.narrow else (2**24, 2**4)
        return keys * self.unit, query * self.unit

    def is_hard(self, keys: Array, query: Array) -> bool:
        """Whether sharper scores leave the answer as it is, and opposite ones do not."""
        answers = [self.ask(keys, factor * query) for factor in (1, 2, -1)]
        sharper, opposite = (length(answer - answers[0]) for answer in answers[1:])
        least = self.error(answers) + 4 * self.value * float(numpy.abs(query).max())
        return sharper <= least < opposite / 4


def length(vector: Array) -> float:
    return float(numpy.linalg.norm(vector))


def near(vector: Array, other: Array, share: float) -> bool:
    return length(vector - other) <= share * length(other)
