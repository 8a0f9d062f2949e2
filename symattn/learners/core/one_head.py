"""How every run on one head starts and ends: v from single tokens, and at last the checks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from flint import fmpq

from symattn.learners.core.answers import reading
from symattn.learners.core.check_queries import conclude, confirm
from symattn.learners.core.estimating import estimate
from symattn.learners.core.measuring import measure_values
from symattn.learners.core.promises import Promises
from symattn.learners.core.result import Result
from symattn.learners.core.scaling import ZERO_TOKEN
from symattn.learners.core.settler import Settler, explain_bounded
from symattn.models.attention import Attention
from symattn.models.biased import Biased
from symattn.models.multi_head import MultiHead
from symattn.numbers.arithmetic import Number
from symattn.numbers.matrices import Vector
from symattn.numbers.rationals import ONE, ZERO, brief, power_of_two
from symattn.numbers.tokens import unit_tokens
from symattn.oracles.protocol import Oracle

_PADDED = "the model has one more coordinate, which tokens set to 1: W ends in the column q, v in c"


class OneHead:
    """Making one measures v, and with `affine` the constant c, which `reading` then leaves out."""

    def __init__(self, oracle: Oracle, promises: Promises, affine: bool) -> None:
        self._oracle, self._promises = oracle, promises
        self._floats = oracle.answers.float_type
        # With no bound on the error, a bound on denominators singles out no fraction.
        bound = None if self._floats else promises.max_denominator
        self._v_settler, self._W_settler = Settler("v", bound), Settler("W", bound)
        self.reading, self.axes = reading(oracle), unit_tokens(oracle.dim)
        self._constant: fmpq | None = None
        with self.reading.K.working():
            self.values = self._measure_values(affine)
            self.v = self._v_settler.settle(self.values)

    def _measure_values(self, affine: bool) -> list[Number]:
        ask, settler, floats = self.reading.ask, self._v_settler, self._floats
        if not affine:
            self.reading.prepare([axis] for axis in self.axes)
            return measure_values(ask, self.axes, settler)
        [constant] = measure_values(ask, [ZERO_TOKEN], settler)
        self._constant = settler.settle([constant])[0]
        self.reading = self.reading._replace(ask=lambda X: ask(X) - constant)
        # A float keeps the leading bits of c + v_i only, so long tokens lift v_i above c.
        length = power_of_two(min(floats.bits, floats.top // 16)) if floats else ONE
        self.reading.prepare([axis * length] for axis in self.axes)
        centred = self.reading.ask
        return measure_values(lambda X: centred([X[0] * length]) / length, self.axes, settler)

    def without_signal(self) -> Result | None:
        """The result if v is 0, since then no answer depends on W."""
        oracle, error = self._oracle, self._v_settler.error
        if self._floats and not any(map(self.reading.K.sign, self.values)):
            flat = _flat_head(oracle.dim, self._constant)
            estimate(oracle, self._floats, self._promises.seed, flat, ZERO, error)
            reason = f"no token moves the output: v is 0, or too small for {self._floats.name}"
            return Result("unidentifiable", reason=reason)
        if not error and not any(self.v):
            return zero_function(oracle, self._promises, self._constant)
        return None

    def settle(self, row: Iterable[Number]) -> Vector:
        """A row of W. With a bias it starts with the entry of q."""
        return self._W_settler.settle(row)

    def conclude(self, rows: Sequence[Vector]) -> Result:
        oracle, errors = self._oracle, (self._W_settler.error, self._v_settler.error)
        head: Attention
        if self._constant is None:
            head = Attention(rows, self.v)
        else:
            head = Biased([(*row[1:], row[0]) for row in rows], self.v, self._constant)
        if self._floats:
            result = estimate(oracle, self._floats, self._promises.seed, head, *errors)
        else:
            result = conclude(oracle, self._promises, head, *errors)
            result = explain_bounded(result, oracle.answers.bits, self._W_settler, self._v_settler)
        if isinstance(head, Biased):
            return replace(result, model=head.padded, notes=(*result.notes, _PADDED))
        return result


def zero_function(oracle: Oracle, promises: Promises, constant: fmpq | None = None) -> Result:
    """The result when one-token answers show v = 0. Heads whose v cancel fail its checks."""
    flat = _flat_head(oracle.dim, constant) if constant else MultiHead([], oracle.dim)
    confirm(oracle, promises, flat)
    output = brief(constant or ZERO)
    reason = f"v = 0, so the output is {output} on every input and says nothing about W"
    return Result("unidentifiable", reason=reason)


def _flat_head(dim: int, constant: fmpq | None) -> Attention:
    zeros = (ZERO,) * dim
    return Biased([(*zeros, ZERO)] * dim, zeros, constant or ZERO)
