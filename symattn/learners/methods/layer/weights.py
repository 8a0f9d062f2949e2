"""The scores of n keys in every head, from one answer.

With the M_h known, an answer is linear in the H n attention weights, and holds E numbers.
"""

from math import log2

import numpy
from scipy.linalg import solve_triangular

from symattn.learners.core.result import Failed
from symattn.learners.methods.layer.algebra import floats
from symattn.learners.methods.layer.bench import Bench
from symattn.learners.methods.layer.values import Values
from symattn.numbers.arrays import Array

# The share of an answer's room that the weights fill. A square system would lose most digits.
_SHARE, _SHARE_IF_COARSE = 0.925, 0.34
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
        # The weight that the keys leave is a difference. Giving it to many tokens keeps it large.
        self._copies = 1 if rotary else 1 + self.most_keys // 4
        self._find_sizes()
        if rotary:
            self._add_zeros_unless_keys_have_a_bias()

    def scores(self, keys: Array, queries: Array, gap: int = 0) -> Array:
        """H x keys x queries. Under a rotary embedding the last key is `gap` + 2 places back."""
        scores = self._measure(keys, queries, gap)
        if not numpy.isfinite(floats(scores)).all():
            raise Failed(
                "an answer gives attention weights outside (0, 1). So the answers are too coarse, "
                "or do not come from such a layer"
            )
        return scores

    def _measure(self, keys: Array, queries: Array, gap: int = 0) -> Array:
        keys, queries = self.key_size * keys, self.query_size * queries
        if self._rotary:
            weights, rest = self._weights_beside_zeros(keys, queries, gap)
        else:
            weights, rest = self._weights_beside_the_query(keys, queries)
        return self._bench.A.log(weights / rest[:, None])

    def _weights_beside_the_query(self, keys: Array, queries: Array) -> tuple[Array, Array]:
        """The token a + b has the score of the query b plus a^T (W b + q), and M a more value."""
        bench, A = self._bench, self._bench.A
        copies = self._copies
        steps = numpy.vstack([keys, numpy.zeros((copies, bench.dim))])
        answers = bench.ask(steps + query for query in queries).T
        own = sum(A.product(h.O, A.product(h.V, queries.T)) for h in self._values)
        weights = A.solve(self._key_values(keys), answers - own)
        weights = weights.reshape(len(self._values), len(keys), len(queries))
        return weights, (1 - weights.sum(axis=1)) / copies

    def _weights_beside_zeros(self, keys: Array, queries: Array, gap: int) -> tuple[Array, Array]:
        """The query's own weights are unknowns too. They show where no key's value reaches."""
        bench, known = self._bench, self._key_values(keys)
        before, after = (numpy.zeros((count, bench.dim)) for count in (self._copies - 1, gap + 1))
        front = numpy.vstack([before, keys, after])
        answers = bench.ask(numpy.vstack([front, query]) for query in queries)
        own = numpy.stack([queries @ h.V.T @ h.O.T for h in self._values], axis=1)
        orthogonal, triangle = numpy.linalg.qr(known, mode="complete")
        within, beyond = numpy.split(orthogonal, [known.shape[1]], axis=1)
        inverses = numpy.linalg.pinv(numpy.tensordot(own, beyond, 1))
        own_weights = numpy.einsum("qc,qch->qh", answers @ beyond, inverses)
        rest = answers - numpy.einsum("qh,qhe->qe", own_weights, own)
        weights = solve_triangular(triangle[: known.shape[1]], (rest @ within).T)
        weights = weights.reshape(len(self._values), len(keys), len(queries))
        return weights, (1 - weights.sum(axis=1) - own_weights.T) / (self._copies + gap)

    def _key_values(self, keys: Array) -> Array:
        A = self._bench.A
        return numpy.hstack([A.product(h.O, A.product(h.V, keys.T)) for h in self._values])

    def _room(self) -> int:
        """How many keys one query can take."""
        bench, own = self._bench, int(self._rotary)
        room = min(bench.outputs // len(self._values), *(len(V) for _, V in self._values))
        count = max(1 + own, int(room * (_SHARE_IF_COARSE if bench.coarse else _SHARE)))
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
        half = self._bench.tokens(max(2, 12 // len(keys)))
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
        self.query_size *= 2.0 ** numpy.floor(log2(min(wanted, self._longest_query())))

    def _add_zeros_unless_keys_have_a_bias(self) -> None:
        """Under a key bias each zero token has a score of its own, so only one can be used."""
        keys, query = self._bench.spread_tokens(self.most_keys), self._bench.tokens(1)
        alone = self._measure(keys, query)
        self._copies = 1 + self.most_keys // 2
        shifts = self._measure(keys, query) - alone
        # A bias shifts all the scores of a head alike, and far more than noise scatters them.
        scatter = shifts.std(axis=1).max() + 64 * self._bench.precision
        if not abs(shifts.mean(axis=1)).max() < 1000 * scatter:
            self._copies = 1

    def _longest_query(self) -> float:
        """How much the query can grow before its own value, or its own score, drowns the keys."""
        if self._rotary:
            return 4
        unit_value = numpy.linalg.norm(numpy.vstack([floats(h.V) for h in self._values]))
        constant = numpy.linalg.norm(floats(self._bench.c))
        return float(numpy.clip(constant / (unit_value * self.query_size), 32, 2**24))


def _spread(scores: Array) -> float:
    """The root mean square in the head where it is largest, or NaN."""
    return float(numpy.sqrt((scores**2).mean(axis=(1, 2))).max())
