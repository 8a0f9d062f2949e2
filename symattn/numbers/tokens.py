"""Tokens: rational vectors that cost their nonzero entries, and share their dense parts.

A token is a few loose entries plus some dense blocks. Adding tokens keeps their blocks, and the
forms in `forms.py` remember what they worked out for a block. So build a dense vector once, and
make probes from it with `+`: each then costs about as much as a sparse one.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from symattn.errors import InputError
from symattn.numbers.limits import MAX_LENGTH
from symattn.numbers.matrices import Vector, to_matrix
from symattn.numbers.rationals import ONE, ZERO

Entries = dict[int, fmpq]
# An integer matrix over one denominator.
Cleared = tuple[fmpz_mat, fmpz]

_MOST_LOOSE_ENTRIES = 8
_MOST_BLOCKS = 4


class Block:
    """A dense part of a token, known by its identity."""

    def __init__(self, entries: Entries) -> None:
        self.entries = entries
        self._column: Cleared | None = None

    def column(self, dim: int) -> Cleared:
        if self._column is None or self._column[0].nrows() != dim:
            entries = [self.entries.get(index, ZERO) for index in range(dim)]
            self._column = fmpq_mat(dim, 1, entries).numer_denom()
        return self._column


class Token:
    """Never changed once made. Start from `unit`, `dense` or `sparse`."""

    __slots__ = ("blocks", "loose")

    def __init__(self, loose: Entries, blocks: tuple[Block, ...] = ()) -> None:
        self.loose = loose
        self.blocks = blocks

    @staticmethod
    def unit(index: int, size: fmpq = ONE) -> "Token":
        return Token({index: size})

    @staticmethod
    def sparse(entries: Mapping[int, fmpq]) -> "Token":
        nonzero = {index: entry for index, entry in entries.items() if entry}
        if len(nonzero) <= _MOST_LOOSE_ENTRIES:
            return Token(nonzero)
        return Token({}, (Block(nonzero),))

    @staticmethod
    def dense(entries: Iterable[fmpq]) -> "Token":
        return Token.sparse(dict(enumerate(entries)))

    def entries(self) -> Entries:
        """The nonzero entries, in order of index."""
        total = self.loose
        for block in self.blocks:
            total = _added(block.entries, total)
        return {index: total[index] for index in sorted(total) if total[index]}

    def row(self, dim: int) -> Vector:
        entries = self.entries()
        return tuple(entries.get(index, ZERO) for index in range(dim))

    def __add__(self, other: "Token") -> "Token":
        loose, blocks = self.loose | other.loose, self.blocks + other.blocks
        if len(loose) < len(self.loose) + len(other.loose):
            loose = _added(self.loose, other.loose)
        if len(blocks) > _MOST_BLOCKS or len(loose) > _MOST_LOOSE_ENTRIES:
            return Token.sparse(Token(loose, blocks).entries())
        return Token(loose, blocks)

    def __mul__(self, factor: fmpq | int) -> "Token":
        if factor == 1:
            return self
        return Token.sparse({index: entry * factor for index, entry in self.entries().items()})

    __rmul__ = __mul__

    def __neg__(self) -> "Token":
        return self * -1

    def __sub__(self, other: "Token") -> "Token":
        return self + -other

    def __repr__(self) -> str:
        return f"Token({self.entries()})"


Tokens = Sequence[Token]


def unit_tokens(dim: int) -> list[Token]:
    return [Token.unit(index) for index in range(dim)]


def _added(left: Entries, right: Entries) -> Entries:
    total = left.copy()
    for index, entry in right.items():
        total[index] = total[index] + entry if index in total else entry
    return total


def to_tokens(rows: Any, dim: int, name: str = "X") -> list[Token]:
    """A user's rows as a sequence of tokens of dimension `dim`."""
    matrix = to_matrix(rows, name, MAX_LENGTH)
    if len(matrix[0]) != dim:
        raise InputError(f"{name}: the rows have length {len(matrix[0])}, but d is {dim}")
    return [Token.dense(row) for row in matrix]
