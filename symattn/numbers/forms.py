"""x.v and x^T W q in rationals, at the cost of the tokens' loose entries.

Every query runs these loops, so they skip the products with ONE and the sums with ZERO.
"""

from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from symattn.numbers.matrices import Matrix, to_flint
from symattn.numbers.rationals import ONE, ZERO
from symattn.numbers.tokens import Block, Cleared, Entries, Token

# K and Q, with W = K^T Q.
Factored = tuple[Matrix, Matrix]

# Unrelated denominators have a huge common multiple, and then integers are no shortcut.
_MOST_DENOMINATOR_BITS = 512


def _dot(vector: Sequence[fmpq], entries: Entries) -> fmpq:
    return sum([vector[index] * entry for index, entry in entries.items()], ZERO)


class LinearForm:
    def __init__(self, vector: Sequence[fmpq]) -> None:
        self._vector = vector
        self._known: WeakKeyDictionary[Block, fmpq] = WeakKeyDictionary()

    def at(self, token: Token) -> fmpq:
        total = ZERO
        for index, entry in token.loose.items():
            term = self._vector[index] if entry is ONE else self._vector[index] * entry
            total = term if total is ZERO else total + term
        for block in token.blocks:
            known = self._known.get(block)
            if known is None:
                row, below = self._row
                column, its_below = block.column(len(self._vector))
                known = self._known[block] = fmpq((row * column)[0, 0], below * its_below)
            total += known
        return total

    @cached_property
    def _row(self) -> Cleared:
        return fmpq_mat([list(self._vector)]).numer_denom()


class BilinearForm:
    def __init__(self, matrix: Matrix, factors: Factored | None) -> None:
        self._matrix = matrix
        # Two thin factors multiply a dense vector sooner than their product does.
        parts = factors if factors and 2 * len(factors[0]) < len(matrix) else [matrix]
        self._parts = [_Multiplier(part) for part in parts]
        self._right: WeakKeyDictionary[Block, LinearForm] = WeakKeyDictionary()
        self._left: WeakKeyDictionary[Block, list[fmpq]] = WeakKeyDictionary()

    def at(self, token: Token, query: Token) -> fmpq:
        total = ZERO
        for column, entry in query.loose.items():
            part = ZERO
            for row, factor in token.loose.items():
                term = self._matrix[row][column]
                term = term if factor is ONE else term * factor
                part = term if part is ZERO else part + term
            part = part if entry is ONE else part * entry
            total = part if total is ZERO else total + part
        for block in query.blocks:
            form = self._right.get(block)
            if form is None:
                form = self._right[block] = LinearForm(self._product(block, on_left=False))
            total += form.at(token)
        if token.blocks and query.loose:
            for block in token.blocks:
                product = self._left.get(block)
                if product is None:
                    product = self._left[block] = self._product(block, on_left=True)
                total += _dot(product, query.loose)
        return total

    def _product(self, block: Block, on_left: bool) -> list[fmpq]:
        """x^T W or W x, for the block x."""
        if len(self._parts) == 1:
            return self._parts[0].times(block, on_left)
        first, second = self._parts if on_left else reversed(self._parts)
        return second.times(Block(dict(enumerate(first.times(block, False)))), True)


class _Multiplier:
    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix

    def times(self, block: Block, on_left: bool) -> list[fmpq]:
        if self._cleared is None:
            lines = zip(*self._matrix, strict=True) if on_left else self._matrix
            return [_dot(line, block.entries) for line in lines]
        integers, denominator = self._cleared
        integers = self._transposed if on_left else integers
        x, common = block.column(integers.ncols())
        common *= denominator
        return [fmpq(entry, common) for entry in (integers * x).entries()]

    @cached_property
    def _transposed(self) -> fmpz_mat:
        """A row times a large matrix is four times slower than its transpose times a column."""
        return self._cleared[0].transpose() if self._cleared else fmpz_mat(0, 0)

    @cached_property
    def _cleared(self) -> Cleared | None:
        """The matrix as integers over one denominator, if a short one exists."""
        common = fmpz(1)
        for row in self._matrix:
            common = common.lcm(fmpq_mat([list(row)]).numer_denom()[1])
            if common.bit_length() > _MOST_DENOMINATOR_BITS:
                return None
        return to_flint(self._matrix).numer_denom()
