"""The learner `multi-head` (optimal-multi-head): the canonical heads in H(d^2 + d) + 1 queries.

k copies of a + b, then b, give f([b]) + sum_h c_h k/(k + z_h), with c_h = a.v_h and
z_h = exp(-a^T W_h b). All probes lie so near the first that the z_h keep their order, and the
order says which head is which.
"""

from dataclasses import replace
from random import Random

from flint import arb, fmpq

from symattn.errors import InputError
from symattn.learners.core.check_queries import conclude, confirm, heads_slack
from symattn.learners.core.method import Method
from symattn.learners.core.probes import shrink_for
from symattn.learners.core.promises import Promises, required
from symattn.learners.core.result import Failed, Result, TooCoarse
from symattn.learners.core.settler import NO_DENOMINATOR_BOUND, SEVERAL_FRACTIONS, Settler
from symattn.learners.methods.multi_head.grid import Grid
from symattn.learners.methods.multi_head.poles import (
    Goal,
    Poles,
    count_poles,
    interpolate,
    locate,
    reach,
)
from symattn.models.attention import Attention
from symattn.models.equivalence.canonical import canonical_heads
from symattn.models.multi_head import MultiHead
from symattn.numbers.balls import radius
from symattn.numbers.matrices import Matrix, Vector
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ONE, ceil_log2, power_of_two
from symattn.oracles.protocol import Oracle

_ATTEMPTS = 3
# The work on each probe grows about as H^4.
_MOST_HEADS = 64
_GUARD_BITS = 64
# A random probe brings two heads 2^n times closer than is typical about once in 2^n draws.
_LUCK_BITS = 12
# Exact answers can do without these two promises, at the cost of precision.
_GUESSED_NORM = fmpq(2**24)
_MOST_GUESSED_BITS = 2**14

_RANDOM = (
    "exact rests on random checks: the heads fit every recorded answer and fresh random queries, "
    "but nothing proves that the probes kept all heads apart and in order"
)


def learn(oracle: Oracle, promises: Promises) -> Result:
    most = required(promises.heads, "heads")
    if most > _MOST_HEADS:
        raise InputError(f"the method multi-head takes at most {_MOST_HEADS} heads, not {most:,}")
    if floats := oracle.answers.float_type:
        from symattn.learners.methods.multi_head.fitting import fit_heads

        return fit_heads(oracle, floats, most, promises.seed)
    if oracle.answers.kind != "exact":
        required(promises.norm_bound, "norm_bound")
    for retries in range(_ATTEMPTS):
        try:
            result = _attempt(oracle, promises, most, retries)
        except TooCoarse:
            raise
        except Failed as failure:
            cause = failure
        else:
            return replace(result, notes=(*result.notes, f"retries: {retries}"))
    raise Failed(
        f"{_ATTEMPTS} attempts with fresh probes failed, the last because {cause}. "
        f"Is --heads {most}, or another promise, too low?"
    )


def _attempt(oracle: Oracle, promises: Promises, most: int, retries: int) -> Result:
    """One grid of probes. Exact answers are read at rising precision until they suffice."""
    random = Random(f"multi-head {promises.seed} {retries}")
    grid = Grid(oracle, random, 4 * shrink_for(promises.norm_bound or _GUESSED_NORM))
    enough = _ample_bits(promises, most, oracle.dim)
    if error := oracle.answers.error:
        bits = max(32, -ceil_log2(error.absolute or error.relative))
        try:
            return _Pass(oracle, promises, grid, most, bits, retries).run()
        except TooCoarse as failure:
            if oracle.answers.bits is None:
                raise TooCoarse(f"{failure}; use more precise answers") from None
            enough = _bits_to_try(oracle.answers.bits, enough)
            raise TooCoarse(f"{failure}; try {enough:,} bits", enough) from None
    bits, limit = enough << 2 * retries, max(_MOST_GUESSED_BITS, 16 * enough)
    while bits <= limit:
        try:
            return _Pass(oracle, promises, grid, most, bits, retries).run()
        except TooCoarse:
            bits *= 2
    raise TooCoarse(
        f"{limit:,} bits of each answer gave no rational heads. Is --heads {most} too low? "
        "For very long entries, give --max-denominator and --norm-bound"
    )


def _bits_to_try(bits: int, ample: int) -> int:
    """`ample` allows for heads as close as the promises do, and most targets need a third of it."""
    return max(bits + bits // 2, ample // 3)


def _gap_bits(promises: Promises, most: int) -> int:
    """What it costs to tell one more head from a neighbour as near as the promises allow."""
    denominator_bits = (promises.max_denominator or 2**16).bit_length()
    norm_bits = ceil_log2(max(ONE, promises.norm_bound or _GUESSED_NORM))
    return 2 * denominator_bits + norm_bits + _LUCK_BITS + 2 * most.bit_length()


def _ample_bits(promises: Promises, most: int, dim: int) -> int:
    return (most + 1) * _gap_bits(promises, most) + 16 * most + 2 * dim.bit_length() + 64


class _Pass:
    """One reading of a grid at one precision."""

    def __init__(
        self, oracle: Oracle, promises: Promises, grid: Grid, most: int, bits: int, retries: int
    ) -> None:
        self._oracle, self._promises, self._grid = oracle, promises, grid
        self._most, self._bits = most, bits
        self._exact = oracle.answers.kind == "exact"
        self._guessing = self._exact and promises.max_denominator is None
        self._caution = power_of_two(-16 * retries)
        self._bits_to_see_all = 0

    def run(self) -> Result:
        with working_precision(self._bits + _GUARD_BITS):
            try:
                return self._recover()
            except Failed as failure:
                if self._bits_to_see_all and not isinstance(failure, TooCoarse):
                    raise TooCoarse(
                        f"{failure}. The answers are coarse enough to hide a head"
                    ) from None
                raise

    def _recover(self) -> Result:
        oracle, grid, dim = self._oracle, self._grid, self._oracle.dim
        self._b_value = grid.first_value(self._bits)
        R = grid.ratios(0, 0, 2 * self._most, self._b_value, self._bits)
        count = count_poles(R)
        oracle.expect(oracle.queries + count * (dim * dim + dim - 2))
        self._mind_hidden_heads(count, max(map(radius, R)))
        first = interpolate(R[: 2 * count]) if count else Poles([], [])
        self._mind_hidden_heads(count, max(map(radius, first.c), default=fmpq(0)))

        bound = 1 << self._bits // 4 if self._guessing else self._promises.max_denominator
        self._W_settler = Settler("W", bound)
        # A canonical v is the sum of those of all heads that share its W.
        merged = 1 if self._guessing else self._most - count + 1
        self._v_settler = Settler("v", bound and bound**merged)
        heads = self._measure(first) if count else []
        return self._judge(MultiHead(canonical_heads(heads), dim))

    def _mind_hidden_heads(self, count: int, blur: fmpq) -> None:
        """Note how many more bits it takes to rule out the promised heads that were not seen.

        n heads a gap g apart can cancel down to g^(n - 1), and the model's own head is one more.
        """
        if self._exact or count == self._most or not blur:
            return
        crowd = self._most - count + 1 if count else self._most - 1
        needed = (crowd + 1) * _gap_bits(self._promises, self._most)
        self._bits_to_see_all = max(self._bits_to_see_all, needed + ceil_log2(blur))

    def _measure(self, first: Poles) -> list[Attention]:
        grid, count = self._grid, len(first.z)
        grid.a.spread(self._caution * power_of_two(-_LUCK_BITS - 2 * count.bit_length() - 4))
        grid.b.spread(self._caution * power_of_two(-ceil_log2(1 / reach(first)) - 8))
        column = [first]
        for i in range(1, self._oracle.dim):
            column.append(interpolate(grid.ratios(i, 0, 2 * count, self._b_value, self._bits)))
            if i == 1:
                # A wrong count or too few bits shows here, before most queries are spent.
                for x, y in zip(first.c, column[1].c, strict=True):
                    self._settle(self._v_settler, [(y - x) / grid.a.step], probing=True)
        measured = [grid.a.solve([poles.c[h] for poles in column]) for h in range(count)]
        vs = [self._settle(self._v_settler, v) for v in measured]
        if not self._v_settler.error:
            measured = [[arb(entry) for entry in v] for v in vs]
        scores = self._scores(column, measured)
        return [Attention(self._matrix(M), v) for M, v in zip(scores, vs, strict=True)]

    def _scores(self, column: list[Poles], vs: list[list[arb]]) -> list[list[list[arb]]]:
        """For each head, every a_i^T W b_j."""
        grid, count = self._grid, len(vs)
        b_values = grid.b.products([sum(entries, arb(0)) for entries in zip(*vs, strict=True)])
        residues = zip(*(grid.a.products(v) for v in vs), strict=True)
        goal = self._goal(column[0])
        table: list[list[list[arb]]] = []
        for i, c in enumerate(residues):
            row: list[list[arb]] = []
            for j, b_value in enumerate(b_values):
                R = grid.ratios(i, j, count, b_value, self._bits)
                start = row[0] if j else column[i].z
                if i and j:
                    # The score is bilinear, so only the product of the two steps is unknown.
                    known = zip(start, table[0][j], table[0][0], strict=True)
                    start = [x * y / z for x, y, z in known]
                row.append(locate(R, c, start, goal if i and j else None))
            table.append(row)
        return [[[-z[h].log() for z in row] for row in table] for h in range(count)]

    def _goal(self, first: Poles) -> Goal | None:
        """What singles out each fraction. The fractions must then fit the answers in full."""
        bound, grid = self._promises.max_denominator, self._grid
        if bound is None or self._v_settler.error:
            return None
        error = grid.a.step * grid.b.step / (64 * (self._oracle.dim * bound) ** 2)
        return Goal(arb(error), arb(1 / reach(first)))

    def _matrix(self, scores: list[list[arb]]) -> Matrix:
        half_done = [self._grid.b.solve(row) for row in scores]
        columns = [self._grid.a.solve(column) for column in zip(*half_done, strict=True)]
        return tuple(self._settle(self._W_settler, list(row)) for row in zip(*columns, strict=True))

    def _settle(self, settler: Settler, balls: list[arb], probing: bool = False) -> Vector:
        try:
            certain = [settler.certain(ball) for ball in balls]
        except Failed as failure:
            raise (TooCoarse(str(failure)) if self._guessing else failure) from None
        if self._exact and any(entry is None for entry in certain):
            raise TooCoarse("an entry is not yet certain")
        if probing:
            return ()
        pairs = zip(balls, certain, strict=True)
        return settler.settle(ball if entry is None else entry for ball, entry in pairs)

    def _judge(self, model: MultiHead) -> Result:
        oracle, promises = self._oracle, self._promises
        W_error, v_error = self._W_settler.error, self._v_settler.error
        found = f"canonical heads: {len(model.heads)}"
        if not (W_error or v_error):
            self._grid.confirm(model, self._bits + _GUARD_BITS)
            if self._exact or (promises.max_denominator and not self._bits_to_see_all):
                return conclude(oracle, promises, model, notes=(found, _RANDOM))
        confirm(oracle, promises, model, heads_slack(model, W_error, v_error))
        if promises.max_denominator is None:
            return Result("estimate", model, reason=NO_DENOMINATOR_BOUND, notes=(found,))
        reason = (
            SEVERAL_FRACTIONS
            if W_error or v_error
            else f"the heads fit every answer, but --heads {self._most} leaves room for others "
            "that lie too close together to show"
        )
        bits = oracle.answers.bits
        if bits is not None:
            # Once v is certain, W is measured far better.
            settler = self._v_settler if v_error else self._W_settler
            bits += max(self._bits_to_see_all, settler.missing_bits or 0) + _LUCK_BITS
            reason += f"; try {bits:,} bits"
        return Result("estimate", model, reason=reason, notes=(found,), bits_needed=bits)


METHOD = Method(
    learn,
    answers=("exact", "bounded", "float"),
    needs=("heads", "norm_bound", "max_denominator"),
    needs_if_inexact=(),
    kind="multi-head",
)
