"""What every oracle shares: counting, batches, the transcript, and the view a learner gets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flint import fmpq

from symattn.models.base import Model
from symattn.models.io.storage import fingerprint
from symattn.numbers.exact import Exact
from symattn.numbers.rationals import to_fraction
from symattn.numbers.tokens import Tokens, to_tokens
from symattn.oracles.protocol import Answer, Answers, Oracle, Progress
from symattn.oracles.sources import Source
from symattn.oracles.transcript import Transcript

if TYPE_CHECKING:
    from symattn.numbers.arrays import Array

# A batch of long sequences is cut short at this many numbers.
_MOST_ENTRIES = 2**24


@dataclass(frozen=True)
class OracleOptions:
    """What an oracle may depend on besides its target and the text after its colon."""

    seed: int = 0
    noise_pattern: str | None = None
    epsilon: fmpq | None = None
    norm_bound: fmpq | None = None
    margin: fmpq | None = None


class CountingOracle:
    """An oracle as its owner sees it. Call it with rows; `queries` counts the sequences asked.

    `identity` names whatever else fixes the answers, such as a noise seed. A transcript resumes
    only if that, the oracle's name and the target are unchanged.
    """

    def __init__(
        self,
        answer: Source | Callable[[Tokens], Any],
        dim: int,
        answers: Answers,
        target: Model | None = None,
        identity: str = "",
    ) -> None:
        if not isinstance(answer, Source):
            answer = Source(answer, dim, answers, None if target is None else target.outputs)
        self.dim, self.answers, self.target, self.outputs = dim, answers, target, answer.outputs
        self.queries = self.check_queries = 0
        self._source, self._identity = answer, identity
        self._transcript: Transcript | None = None

    def __call__(self, rows: Any) -> Any:
        """An exact value, a label, a float, an mpmath number or a Fraction; or a tuple of them."""
        answer = self.ask(to_tokens(rows, self.dim))
        return tuple(map(self._for_users, answer)) if self.outputs else self._for_users(answer)

    def _for_users(self, answer: Answer) -> Any:
        if isinstance(answer, Exact):
            return answer
        if self.answers.kind == "label":
            return int(answer.p)
        if self.answers.kind == "float":
            return float(to_fraction(answer))
        if self.answers.bits is None:
            return to_fraction(answer)
        from symattn.numbers.symbolic import mpmath_number

        return mpmath_number(answer)

    def ask(self, X: Tokens) -> Any:
        """An `Answer`, or a tuple of them."""
        if self._transcript is None:
            self.queries += 1
            return self._source.answer(X)
        return self.ask_batch([X])[0]

    def ask_batch(self, queries: Sequence[Tokens], check: bool = False) -> list[Any]:
        self._count(len(queries), check)
        if self._transcript is None:
            return self._source.answer_all(queries)
        return self._transcript.answer_all(queries, check)

    def ask_array_batch(self, queries: "Sequence[Array]", check: bool = False) -> "Array":
        self._count(len(queries), check)
        if self._transcript is None:
            return self._source.answer_arrays(queries)
        return self._transcript.answer_arrays(queries, check)

    def _count(self, count: int, check: bool) -> None:
        if check:
            self.check_queries += count
        else:
            self.queries += count

    @contextmanager
    def recording(self, path: str | Path, resume: bool = False) -> Iterator[Transcript]:
        """Write the block's queries to a file. With `resume`, those it holds are not asked."""
        digest = "" if self.target is None else fingerprint(self.target)
        name = " ".join(filter(None, (digest, self._identity)))
        with Transcript.open(path, self._source, name, resume) as self._transcript:
            try:
                yield self._transcript
            finally:
                self._transcript = None

    def sealed(self, progress: Progress | None = None) -> Oracle:
        """The oracle for one run of a learner: it can be asked, and offers nothing else."""
        return _Sealed(self, self._source.batch, progress)

    def __repr__(self) -> str:
        return f"<{self.answers.name} oracle of dimension {self.dim}, {self.queries:,} queries>"


def _batches(queries: Iterable[Any], most: int, dim: int) -> Iterator[list[Any]]:
    for length, alike in groupby(queries, len):
        size = max(1, min(most, _MOST_ENTRIES // (length * dim)))
        while batch := list(islice(alike, size)):
            yield batch


def _key(X: Tokens) -> Any:
    return tuple((token.blocks, *token.loose.items()) for token in X)


class _Sealed:
    """Holds closures only, since a bound method would carry the target with it."""

    __slots__ = (
        *("answers", "dim", "outputs", "queries"),
        *("ask", "ask_arrays", "check", "expect", "prepare"),
    )

    def __init__(self, oracle: CountingOracle, batch: int, progress: Progress | None) -> None:
        total = None
        # A report costs as much as a fast query, so long runs make about a thousand.
        stride = 1
        prepared: dict[Any, Answer] = {}

        def advance(count: int) -> None:
            self.queries += count
            if progress:
                progress(self.queries, total)

        def ask(X: Tokens) -> Any:
            if prepared and (answer := prepared.pop(_key(X), None)) is not None:
                return answer
            self.queries += 1
            if progress and self.queries % stride == 0:
                progress(self.queries, total)
            return oracle.ask(X)

        def check(X: Tokens) -> Any:
            return oracle.ask_batch([X], check=True)[0]

        def prepare(queries: Iterable[Tokens]) -> None:
            if batch > 1:
                prepared.clear()
                for group in _batches(queries, batch, self.dim):
                    advance(len(group))
                    answers = oracle.ask_batch(group)
                    prepared.update(zip(map(_key, group), answers, strict=True))

        def ask_arrays(queries: "Iterable[Array]", check: bool = False) -> "Array":
            import numpy

            rows = []
            for group in _batches(queries, batch, self.dim):
                advance(0 if check else len(group))
                rows.append(oracle.ask_array_batch(group, check))
            return numpy.concatenate(rows)

        def expect(queries: int | None) -> None:
            nonlocal total, stride
            total, stride = queries, 1 + (queries or 0) // 1000

        self.dim, self.answers, self.outputs = oracle.dim, oracle.answers, oracle.outputs
        self.queries: int = 0
        self.ask, self.check, self.expect = ask, check, expect
        self.prepare, self.ask_arrays = prepare, ask_arrays
