"""The normal form of vectors, matrices and sums over a sequence, valid for every size.

A vector or matrix is a linear combination of words. A word is a product of matrix variables and
their transposes, which for a vector ends in a basic vector. Products of two words are real atoms.
"""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from operator import mul

from symattn.certificates.format1.polynomials import ONE, Poly, Ratio
from symattn.certificates.format1.terms import (
    MATRIX,
    REAL,
    VECTOR,
    RuleError,
    Term,
    inner,
    make,
    total,
)

Word = tuple[Term, ...]
Combination = dict[Word, Ratio]


def transposed(word: Word) -> Word:
    return tuple(m.args[0] if m.op == "transpose" else make("transpose", m) for m in word[::-1])


def spelt(word: Word) -> Term:
    return reduce(lambda right, left: left @ right, word[::-1])


def written(combination: Combination) -> Term:
    """A combination that is not empty, as a term."""
    parts = [c.term * spelt(word) for word, c in combination.items()]
    return total(sorted(parts, key=lambda part: part.order))


def _collected(parts: Iterable[tuple[Word, Ratio]]) -> Combination:
    grouped: dict[Word, list[Ratio]] = {}
    for word, coefficient in parts:
        grouped.setdefault(word, []).append(coefficient)
    return {word: c for word, group in grouped.items() if (c := Ratio.sum(group)).top.terms}


def _pulled_out(sequence: Term, body: Ratio) -> list[tuple[Ratio, Term]]:
    """Pairs (a, b) with body = sum a b, where no a depends on the sequence's current row."""
    row = make("token", sequence)
    if row in body.bottom.term.free:
        raise RuleError("a divisor inside a sum depends on the row")
    pairs = []
    for monomial, c in body.top.terms.items():
        outside = Poly.of({atom: e for atom, e in monomial if row not in atom.free}, c)
        inside = Poly.of({atom: e for atom, e in monomial if row in atom.free})
        pairs.append((Ratio.of(outside, body.bottom), inside.term))
    return pairs


class Bilinear:
    def __init__(self, normal: Callable[[Term], Ratio]) -> None:
        self._normal = normal
        self.combination = cache(self._combination)

    def scalar(self, term: Term) -> Ratio:
        """The normal form of a product of two vectors or two matrices, or of a real sum."""
        if term.op == "sum":
            return self._sum(term.args[0], self._normal(term.args[1]))
        return Ratio.sum(c * self._product(u, v) for u, v, c in self._pairs(term))

    def _sum(self, sequence: Term, body: Ratio) -> Ratio:
        return Ratio.sum(
            outside * Ratio(Poly.of({make("sum", sequence, inside): 1}))
            for outside, inside in _pulled_out(sequence, body)
        )

    def _pairs(self, term: Term) -> list[tuple[Word, Word, Ratio]]:
        left, right = map(self.combination, term.args)
        return [(u, v, a * b) for u, a in left.items() for v, b in right.items()]

    def _product(self, u: Word, v: Word) -> Ratio:
        """Among the equal ways to write <u, v>, choose one; a square if there is one."""
        chains: list[tuple[Word, Word, Word]]
        if u[-1].sort == MATRIX:  # the trace of u.T v is kept by rotating and by transposing
            rings = (transposed(u) + v, transposed(v) + u)
            chains = [((), ring[i:] + ring[:i], ()) for ring in rings for i in range(len(ring))]
        else:
            for a, b in ((u, v), (v, u)):
                if a[-1].op == "sum" != b[-1].op:
                    sequence, body = a[-1].args
                    if make("token", sequence) not in b[-1].free:
                        return self._sum(sequence, self._normal(spelt((*a[:-1], body)) @ spelt(b)))
            chains = [(a[-1:], transposed(a[:-1]) + b[:-1], b[-1:]) for a, b in ((u, v), (v, u))]
        ways = [
            inner(spelt(transposed(m[: len(m) // 2]) + start), spelt(m[len(m) // 2 :] + end))
            for start, m, end in chains
        ]
        best = min(ways, key=lambda way: (way.args[0] is not way.args[1], way.order))
        return Ratio(Poly.of({best: 1}))

    def _combination(self, term: Term) -> Combination:
        match term.op, term.args:
            case "vector" | "matrix" | "token" | "last", _:
                return {(term,): Ratio(ONE)}
            case "add", args:
                return _collected(item for arg in args for item in self.combination(arg).items())
            case "mul", args:
                scale = reduce(mul, (self._normal(arg) for arg in args if arg.sort == REAL))
                shaped = self.combination(next(arg for arg in args if arg.sort != REAL))
                return _collected((word, scale * c) for word, c in shaped.items())
            case "transpose", (matrix,):
                return {transposed(word): c for word, c in self.combination(matrix).items()}
            case "matmul", (left, _) if left.sort == VECTOR:
                return _collected((transposed(v) + u, c) for u, v, c in self._pairs(term))
            case "matmul", _:
                return _collected((u + v, c) for u, v, c in self._pairs(term))
            case "abs", (vector,):  # entry by entry, so it is the same for x and -x
                if not self.combination(vector):
                    return {}
                ways = (written(self.combination(x)) for x in (vector, -vector))
                return {(make("abs", min(ways, key=lambda way: way.order)),): Ratio(ONE)}
            case "sum", (sequence, body):
                return _collected(
                    ((*word[:-1], make("sum", sequence, inside * word[-1])), outside)
                    for word, c in self.combination(body).items()
                    for outside, inside in _pulled_out(sequence, c)
                )
        raise RuleError(f"{term.op} has no normal form as a {term.sort}")
