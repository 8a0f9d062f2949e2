"""The probes of `multi-head`: a grid of pairs (a_i, b_j), each asked at several lengths."""

from collections.abc import Iterator, Sequence
from random import Random

from flint import arb, arb_mat, fmpq, fmpq_mat

from symattn.learners.core.answers import as_ball
from symattn.learners.core.result import Failed
from symattn.models.multi_head import MultiHead
from symattn.numbers.arithmetic import EXACT
from symattn.numbers.matrices import Vector, to_flint
from symattn.numbers.rationals import ZERO
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Answer, Oracle

_ENTRY_BITS = 32


class _Fan:
    """A basis of nearly equal vectors: a random x_0, and x_i = x_0 + step e_i for i > 0."""

    def __init__(self, random: Random, dim: int, size: fmpq) -> None:
        whole = 1 << _ENTRY_BITS
        entries = [random.randrange(whole // 2, whole)]
        entries += [random.randrange(-whole, whole) for _ in range(dim - 1)]
        self.size = size
        self.first: Vector = tuple(size * entry / whole for entry in entries)
        self.tokens = [Token.dense(self.first)]
        self.step = size

    def spread(self, angle: fmpq) -> None:
        """Make the other vectors, unless an earlier pass has."""
        if len(self.tokens) == 1:
            self.step = angle * self.size
            units = (Token.unit(index, self.step) for index in range(1, len(self.first)))
            self.tokens += [self.tokens[0] + unit for unit in units]

    def products(self, u: Sequence[arb]) -> list[arb]:
        """Each x_i.u."""
        first = sum((y * x for x, y in zip(self.first, u, strict=True)), arb(0))
        return [first, *(first + entry * self.step for entry in u[1:])]

    def solve(self, products: Sequence[arb]) -> list[arb]:
        """The u with these x_i.u."""
        rest = [(product - products[0]) / self.step for product in products[1:]]
        known = sum((y * x for x, y in zip(self.first[1:], rest, strict=True)), arb(0))
        return [(products[0] - known) / self.first[0], *rest]


class Grid:
    """Keeps its answers, so that exact ones can be read again at a higher precision for free."""

    def __init__(self, oracle: Oracle, random: Random, shrink: fmpq) -> None:
        self._oracle = oracle
        self.a, self.b = _Fan(random, oracle.dim, fmpq(1)), _Fan(random, oracle.dim, shrink)
        self._alone = oracle.ask([self.b.tokens[0]])
        self._answers: dict[tuple[int, int], list[Answer]] = {}

    def first_value(self, bits: int) -> arb:
        """f([b_0])."""
        return self._ball(self._alone, bits)

    def ratios(self, i: int, j: int, count: int, b_value: arb, bits: int) -> list[arb]:
        """R(k) = (f(k copies of a_i + b_j, then b_j) - f([b_j]))/k, for k = 1..count."""
        answers = self._answers.setdefault((i, j), [])
        answers += map(self._oracle.ask, self._sequences(i, j, len(answers), count))
        return [
            (self._ball(answer, bits) - b_value) / k
            for k, answer in enumerate(answers[:count], start=1)
        ]

    def confirm(self, model: MultiHead, bits: int) -> None:
        """Raise `Failed` unless the model gives every answer, to within the promised error."""
        if self._oracle.answers.kind == "exact":
            predict = model.forward(EXACT)
            fits = all(predict(X) == answer for X, answer in self._recorded())
        else:
            pairs = self._enclosures(model)
            fits = all(output.overlaps(self._ball(answer, bits)) for output, answer in pairs)
        if not fits:
            raise Failed("the recovered heads miss a recorded answer")

    def _enclosures(self, model: MultiHead) -> Iterator[tuple[arb, Answer]]:
        """Each answer beside b.v + sum_h c_h k/(k + z_h), which spares H forward passes a cell."""
        A, B = (to_flint(x.row(model.dim) for x in fan.tokens) for fan in (self.a, self.b))
        scores = [A * to_flint(head.score_matrix) * B.transpose() for head in model.heads]
        v = fmpq_mat(len(scores), model.dim, [x for h in model.heads for x in h.value_vector])
        residues = arb_mat(A * v.transpose()).tolist()
        b_values = [arb(sum(row, ZERO)) for row in (B * v.transpose()).tolist()]
        yield b_values[0], self._alone
        for (i, j), answers in self._answers.items():
            poles = list(zip(residues[i], [arb(-each[i, j]).exp() for each in scores], strict=True))
            for k, answer in enumerate(answers, start=1):
                yield b_values[j] + k * sum([c / (z + k) for c, z in poles]), answer

    def _recorded(self) -> Iterator[tuple[list[Token], Answer]]:
        yield [self.b.tokens[0]], self._alone
        for (i, j), answers in self._answers.items():
            yield from zip(self._sequences(i, j, 0, len(answers)), answers, strict=True)

    def _sequences(self, i: int, j: int, after: int, last: int) -> Iterator[list[Token]]:
        b = self.b.tokens[j]
        key = self.a.tokens[i] + b
        return ([*[key] * k, b] for k in range(after + 1, last + 1))

    def _ball(self, answer: Answer, bits: int) -> arb:
        return as_ball(answer, self._oracle.answers, bits)
