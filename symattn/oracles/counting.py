"""What every oracle shares: counting, progress, the transcript, and the view a learner gets."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flint import fmpq

from symattn.models.base import Model
from symattn.models.io.storage import fingerprint
from symattn.numbers.exact import Exact
from symattn.numbers.rationals import shorten, to_fraction
from symattn.numbers.tokens import Tokens, to_tokens
from symattn.oracles.protocol import Answer, Answers, Oracle, Progress
from symattn.oracles.transcript import Transcript


@dataclass(frozen=True)
class OracleOptions:
    """What an oracle may depend on besides its target and the text after its colon."""

    seed: int = 0
    noise_pattern: str | None = None
    epsilon: fmpq | None = None
    norm_bound: fmpq | None = None
    margin: fmpq | None = None


class CountingOracle:
    """An oracle as its owner sees it. Call it with rows; `queries` counts the calls.

    `identity` names whatever else fixes the answers, such as a noise seed. A transcript resumes
    only if that, the oracle's name and the target are unchanged.
    """

    def __init__(
        self,
        answer: Callable[[Tokens], Answer],
        dim: int,
        answers: Answers,
        target: Model | None = None,
        identity: str = "",
    ) -> None:
        self.dim, self.answers, self.target = dim, answers, target
        self.queries = self.check_queries = 0
        self._answer, self._identity = answer, identity
        self._transcript: Transcript | None = None

    def __call__(self, rows: Any) -> Any:
        """An exact value, a label, a float, an mpmath number for bits:N, or a Fraction."""
        answer = self.ask(to_tokens(rows, self.dim))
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

    def ask(self, X: Tokens) -> Answer:
        self.queries += 1
        if self._transcript is None:
            return self._answer(X)
        return self._transcript.answer(X, self._answer, check=False)

    def check(self, X: Tokens) -> Answer:
        self.check_queries += 1
        if self._transcript is None:
            return self._answer(X)
        return self._transcript.answer(X, self._answer, check=True)

    @contextmanager
    def recording(self, path: str | Path, resume: bool = False) -> Iterator[Transcript]:
        """Write the block's queries to a file. With `resume`, those it holds are not asked."""
        digest = "" if self.target is None else fingerprint(self.target)
        source = " ".join(filter(None, (digest, self._identity)))
        with Transcript.open(path, self.dim, self.answers, source, resume) as self._transcript:
            try:
                yield self._transcript
            finally:
                self._transcript = None

    def sealed(self, progress: Progress | None = None) -> Oracle:
        """The oracle for one run of a learner: it can be asked, and offers nothing else."""
        return _Sealed(self, progress)

    def __repr__(self) -> str:
        return f"<{self.answers.name} oracle of dimension {self.dim}, {self.queries:,} queries>"


def describe_query(X: Tokens, dim: int) -> str:
    """The query for a message: as rows to paste if it is short, else by its nonzero entries."""
    if dim <= 8:
        rows = (f"[{', '.join(map(str, token.row(dim)))}]" for token in X)
    else:
        rows = (shorten(str(token.entries()), 60) for token in X)
    return f"the query X = [{shorten(', '.join(rows), 200)}]"


class _Sealed:
    __slots__ = ("answers", "ask", "check", "dim", "expect", "queries")

    def __init__(self, oracle: CountingOracle, progress: Progress | None) -> None:
        total = None
        # A report costs as much as a fast query, so long runs make about a thousand.
        stride = 1

        def ask(X: Tokens) -> Answer:
            self.queries += 1
            if progress and self.queries % stride == 0:
                progress(self.queries, total)
            return oracle.ask(X)

        def check(X: Tokens) -> Answer:
            # The bound method would carry the target with it.
            return oracle.check(X)

        def expect(queries: int | None) -> None:
            nonlocal total, stride
            total, stride = queries, 1 + (queries or 0) // 1000

        self.dim, self.answers = oracle.dim, oracle.answers
        self.queries: int = 0
        self.ask, self.check, self.expect = ask, check, expect
