"""All that a learner may know of an oracle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from flint import fmpq

from symattn.numbers.exact import Exact
from symattn.numbers.float_types import FloatType
from symattn.numbers.rationals import ZERO
from symattn.numbers.tokens import Tokens

# exact: an `Exact`. bounded: a rational, within `error` of the output. float: a rational, with no
# promise. label: the rational 1 if the output is positive, else 0.
AnswerKind = Literal["exact", "bounded", "float", "label"]
Answer = Exact | fmpq
# Gets the queries made so far, and the number expected.
Progress = Callable[[int, int | None], None]


@dataclass(frozen=True)
class ErrorPromise:
    """|answer - f(X)| <= max(absolute, relative |f(X)|), with relative < 1."""

    absolute: fmpq
    relative: fmpq = ZERO

    def radius(self, answer: fmpq) -> fmpq:
        """How far f(X) can be from this answer."""
        return max(self.absolute, abs(answer) * self.relative / (1 - self.relative))


@dataclass(frozen=True)
class Answers:
    """What an oracle states about its answers."""

    name: str  # as in --oracle
    kind: AnswerKind
    error: ErrorPromise | None = None  # for bounded answers only
    bits: int | None = None  # the N of bits:N, or the significant bits of a float type
    token_type: FloatType | None = None  # what the entries of a query must fit, if anything


class Oracle(Protocol):
    @property
    def dim(self) -> int: ...

    @property
    def answers(self) -> Answers: ...

    @property
    def queries(self) -> int:
        """How often this run has called `ask`."""

    def ask(self, X: Tokens) -> Answer:
        """One query. The last token attends to all of them."""

    def check(self, X: Tokens) -> Answer:
        """A query that can only confirm or reject a result, and is counted apart."""

    def expect(self, queries: int | None) -> None:
        """Say how many queries the whole run should take, for the progress bar."""
