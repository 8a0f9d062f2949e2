"""The scores of n keys in every head, from one answer.

With the M_h known, an answer is linear in the H n attention weights, and holds E numbers.
"""

from math import log2

import numpy

from symattn.learners.core.result import Failed
from symattn.learners.methods.layer.algebra import floats
from symattn.learners.methods.layer.bench import Bench
from symattn.learners.methods.layer.values import Values
from symattn.numbers.arrays import Array

# The share of an answer's room that the weights fill. A square system would lose most digits.
_SHARE, _SHARE_IF_ROTARY, _SHARE_IF_COARSE = 0.75, 0.86, 0.34
_WORST_CONDITION = 1e7
# The spread of the scores in the sharpest head. Larger scores leave some weights in the noise.
_AIM = 0.7
_MOST_SCALES = 48


class Scorer:
    """Keys and queries are given with entries near 1, and are asked at `key_size`, `query_size`."""

    def __init__(self, bench: Bench, values: list[Values], rotary: bool) -> None:
        self._bench, self._values, self._rotary = bench, values, rotary
        self.most_keys = self._room()
        self.key_size, self.query_size = 0.25, 0.25 / 8
        self._find_sizes()

    def scores(self, keys: Array, queries: Array, gap: int = 0) -> Array:
        """H x keys x queries. Under a rotary embedding the last key is `gap` + 2 places back."""
        scores = self._measure(keys, queries, gap)
        if not numpy.isfinite(floats(scores)).all():
            raise Failed("an answer gives attention weights outside (0, 1)")
        return scores

    def _measure(self, keys: Array, queries: Array, gap: int = 0) -> Array:
        keys, queries = self.key_size * keys, self.query_size * queries
        if self._rotary:
            weights, rest = self._weights_beside_zeros(keys, queries, gap + 1)
        else:
            weights, rest = self._weights_beside_the_query(keys, queries)
        return self._bench.A.log(weights / rest[:, None])

    def _weights_beside_the_query(self, keys: Array, queries: Array) -> tuple[Array, Array]:
        """The token a + b has the score of the query b plus a^T (W b + q), and M a more value."""
        bench, A = self._bench, self._bench.A
        # The query's weight is what the keys leave. Its copies keep that difference large.
        copies = 1 + len(keys) // 4
        steps = numpy.vstack([keys, numpy.zeros((copies, bench.dim))])
        answers = bench.ask(steps + query for query in queries).T
        own = sum(A.product(h.O, A.product(h.V, queries.T)) for h in self._values)
        weights = A.solve(self._key_values(keys), answers - own)
        weights = weights.reshape(len(self._values), len(keys), len(queries))
        return weights, (1 - weights.sum(axis=1)) / copies

    def _weights_beside_zeros(self, keys: Array, queries: Array, zeros: int) -> tuple[Array, Array]:
        """The query's own weights are unknowns too. They show where no key's value reaches."""
        bench, known = self._bench, self._key_values(keys)
        front = numpy.vstack([keys, numpy.zeros((zeros, bench.dim))])
        answers = bench.ask(numpy.vstack([front, query]) for query in queries)
        own = numpy.stack([queries @ h.V.T @ h.O.T for h in self._values], axis=1)
        beyond = numpy.linalg.qr(known, mode="complete")[0][:, known.shape[1] :]
        inverses = numpy.linalg.pinv(own @ beyond)
        own_weights = numpy.einsum("qc,qch->qh", answers @ beyond, inverses)
        weights = bench.A.solve(known, (answers - numpy.einsum("qh,qhe->qe", own_weights, own)).T)
        weights = weights.reshape(len(self._values), len(keys), len(queries))
        return weights, (1 - weights.sum(axis=1) - own_weights.T) / zeros

    def _key_values(self, keys: Array) -> Array:
        A = self._bench.A
        return numpy.hstack([A.product(h.O, A.product(h.V, keys.T)) for h in self._values])

    def _room(self) -> int:
        """How many keys one query can take."""
        bench, own = self._bench, int(self._rotary)
        share = _SHARE_IF_ROTARY if self._rotary else _SHARE
        room = min(bench.outputs // len(self._values), *(len(V) for _, V in self._values))
        count = max(1 + own, int(room * (_SHARE_IF_COARSE if bench.coarse else share)))
        while 1 + own <= count <= room:
            columns = floats(self._key_values(bench.spread_tokens(count)))
            if numpy.linalg.cond(columns / numpy.linalg.norm(columns, axis=0)) < _WORST_CONDITION:
                return count - own
            count = count * 2 // 3
        raise Failed(
            "the heads' values leave too little room in an answer to tell their weights apart: "
            f"each head needs {'two directions' if own else 'a direction'} of its own"
        )

    def _find_sizes(self) -> None:
        """First both sizes, until the scores spread as they should, and then the query's alone."""
        keys, tried = self._bench.spread_tokens(self.most_keys), set()
        half = self._bench.tokens(max(1, 12 // len(keys)))
        for _ in range(_MOST_SCALES):
            tried.add(self.key_size)
            scores = floats(self._measure(keys, numpy.vstack([half, -half])))
            spread = _spread(scores)
            factor = 2.0 ** round(log2(_AIM / max(spread, 1e-8)) / 2) if spread < 4 else 1 / 4
            if spread < 2 * _AIM and self.key_size * factor in tried:
                break
            factor = min(factor, 1 / 2) if spread >= 2 * _AIM else factor
            self.key_size *= factor
            self.query_size *= factor
        else:
            raise Failed("the answers give attention weights outside (0, 1) at every scale")
        # A bias in the scores holds the keys back, so the query makes up for them.
        plus, minus = numpy.split(scores, 2, axis=2)
        wanted = _AIM / max(_spread(plus - minus) / 2, 1e-8)
        self.query_size *= 2.0 ** min(numpy.floor(log2(wanted)), 2 if self._rotary else 5)


def _spread(scores: Array) -> float:
    """The root mean square in the head where it is largest, or NaN."""
    return float(numpy.sqrt((scores**2).mean(axis=(1, 2))).max())
