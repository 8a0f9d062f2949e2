"""Where answers come from: a model in some arithmetic, or a user's function."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from flint import fmpq

from symattn.numbers.rationals import shorten
from symattn.numbers.tokens import Token, Tokens
from symattn.oracles.protocol import Answers

if TYPE_CHECKING:
    from symattn.numbers.arrays import Array


class Source:
    """Answers queries one at a time. A source that can do better overrides the methods."""

    batch = 1  # the most queries, all of one length, that it takes at once

    def __init__(
        self, answer: Callable[[Tokens], Any], dim: int, answers: Answers, outputs: int | None
    ) -> None:
        """`answer` gives an `Answer`, or with `outputs` a tuple of them."""
        self.answer, self.dim, self.answers, self.outputs = answer, dim, answers, outputs

    def answer_all(self, queries: Sequence[Tokens]) -> list[Any]:
        return [self.answer(X) for X in queries]

    def answer_arrays(self, queries: "Sequence[Array]") -> "Array":
        return self.as_rows(self.answer_all([as_tokens(X) for X in queries]))

    def as_rows(self, answers: Sequence[Any]) -> "Array":
        import numpy

        rows = numpy.empty((len(answers), self.outputs or 1), object)
        for row, answer in zip(rows, answers, strict=True):
            row[:] = answer if self.outputs else [answer]
        return rows.astype("float64") if self.answers.token_type else rows


def as_tokens(X: "Array") -> list[Token]:
    """Equal neighbours are one token, which a forward pass works out once."""
    tokens: list[Token] = []
    previous = None
    for row in X.tolist():
        if row != previous:
            entries = {i: fmpq(*x.as_integer_ratio()) for i, x in enumerate(row) if x}
            previous, token = row, Token.sparse(entries)
        tokens.append(token)
    return tokens


def describe_query(X: "Tokens | Array", dim: int) -> str:
    """The query for a message: as rows to paste if it is short, else by its nonzero entries."""
    # More rows than these would be cut off anyway.
    tokens = as_tokens(X[:64]) if hasattr(X, "tolist") else X[:64]  # type: ignore[arg-type]
    if dim <= 8:
        rows = (f"[{', '.join(map(str, token.row(dim)))}]" for token in tokens)
    else:
        rows = (shorten(str(token.entries()), 60) for token in tokens)
    return f"the query X = [{shorten(', '.join(rows), 200)}]"
