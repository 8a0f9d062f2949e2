"""`symattn.black_box`: a user's own function of X as an oracle."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from symattn.errors import InputError, counted
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.rationals import shorten, whole_number
from symattn.numbers.tokens import Tokens
from symattn.oracles.box_digests import digest_of
from symattn.oracles.counting import CountingOracle
from symattn.oracles.ports import NumpyPort, Port, port_for
from symattn.oracles.protocol import Unanswered
from symattn.oracles.sources import Source, describe_query
from symattn.oracles.transcript import BLACK_BOX

if TYPE_CHECKING:
    from symattn.numbers.arrays import Array


def black_box(
    function: Callable[[Any], Any],
    dim: int,
    answers: str = "exact",
    outputs: int | None = None,
    batch: int | None = None,
) -> CountingOracle:
    """An oracle that calls `function(X)`, where X has one token a row and the last is the query.

    | `answers`    | X is                          | the function returns                 |
    | exact        | a SymPy matrix                | a SymPy expression                   |
    | bits:N       | an mpmath matrix              | a number, good to N bits             |
    | a float type | a NumPy array of that type    | a float, with no promise             |
    | noise:TAU    | a NumPy array of float64      | a float within TAU of the true value |
    | label        | a SymPy matrix                | whether the output is positive       |

    With `outputs` it returns that many numbers. With `batch` it takes up to that many sequences of
    one length, as a stacked array or else a list of matrices, and returns a row for each.
    """
    return box_oracle(function, dim, answers, outputs, batch, digest_of(function))


def box_oracle(
    function: Any,
    dim: int,
    answers: str,
    outputs: int | None,
    batch: int | None,
    digest: str,
) -> CountingOracle:
    """`digest` tells a resumed run whether the box may have changed."""
    if not callable(function):
        raise InputError(f"a black box is a function, not a {type(function).__name__}")
    dim = whole_number(dim, "dim", 1, MAX_DIM)
    outputs = None if outputs is None else whole_number(outputs, "outputs", 1, MAX_DIM)
    batch = None if batch is None else whole_number(batch, "batch", 1)
    port = port_for(str(answers), dim)
    if outputs and port.answers.kind == "label":
        raise InputError("a label is one number, so it goes with no --outputs")
    box = _Box(function, port, outputs, batch)
    return CountingOracle(box, dim, port.answers, identity=f"{BLACK_BOX}{digest}")


class _Box(Source):
    def __init__(self, function: Any, port: Port, outputs: int | None, batch: int | None) -> None:
        super().__init__(lambda X: self.answer_all([X])[0], port.dim, port.answers, outputs)
        self._function, self._port, self._stacked = function, port, batch is not None
        self.batch, self._calls = batch or 1, 0

    def answer_all(self, queries: Sequence[Tokens]) -> list[Any]:
        self._calls += 1
        with self._port.working(queries):
            try:
                matrices = [self._port.argument(X) for X in queries]
            except InputError as error:
                raise Unanswered(
                    f"the black box cannot be asked {self._place(queries[0])}: {error}"
                ) from None
            return self._read(self._call(matrices, queries[0]), queries)

    def answer_arrays(self, queries: "Sequence[Array]") -> "Array":
        import numpy

        if not isinstance(self._port, NumpyPort):
            return super().answer_arrays(queries)
        self._calls += 1
        # The function may write on its argument. Stacking makes a copy anyway.
        matrices = [self._port.from_array(X, copy=not self._stacked) for X in queries]
        returned = self._call(matrices, queries[0])
        shape = len(queries), self.outputs or 1
        if isinstance(returned, numpy.ndarray) and returned.dtype.name in FLOAT_TYPES:
            fits = returned.shape == (shape if self._stacked else shape[1:])
            if fits and numpy.isfinite(rows := returned.astype("float64")).all():
                return rows.reshape(shape)
        return self.as_rows(self._read(returned, queries, _float))

    def _call(self, matrices: list[Any], first: Any) -> Any:
        try:
            return self._function(self._port.stack(matrices) if self._stacked else matrices[0])
        except (Exception, SystemExit) as error:
            given = f"{self._port.argument_name} of shape {len(first)} x {self.dim}"
            if self._stacked:
                given = f"a batch of {len(matrices):,}, each {given}"
            raise Unanswered(
                f"the black box raised {type(error).__name__} on {self._place(first)}: "
                f"{shorten(str(error), 200)} (with {self.answers.name} answers, X is {given})"
            ) from error

    def _read(
        self, returned: Any, queries: Sequence[Any], shortcut: Callable[[Any], Any] | None = None
    ) -> list[Any]:
        answers: list[Any] = []
        try:
            for row in _rows(returned, len(queries)) if self._stacked else [returned]:
                values = _numbers(row, self.outputs)
                read = [(shortcut and shortcut(x)) or self._port.read(x) for x in values]
                answers.append(tuple(read) if self.outputs else read[0])
        except InputError as error:
            place = self._place(queries[len(answers)])
            raise Unanswered(f"the black box gave a bad answer to {place}: {error}") from None
        return answers

    def _place(self, X: Any) -> str:
        return f"call {self._calls:,}, {describe_query(X, self.dim)}"


def _float(value: Any) -> float | None:
    """A finite float as it is, which is far quicker than by way of a rational."""
    return value if type(value) is float and value - value == 0 else None


def _listed(returned: Any) -> Any:
    return returned.tolist() if hasattr(returned, "tolist") else returned


def _rows(returned: Any, count: int) -> Sequence[Any]:
    rows = _listed(returned)
    if not isinstance(rows, list | tuple) or len(rows) != count:
        raise InputError(
            f"expected a row for each of {counted(count, 'sequence')}, found {_found(returned)}"
        )
    return rows


def _numbers(returned: Any, outputs: int | None) -> list[Any]:
    """The numbers in a scalar, or in an array, matrix or tensor of one row or one column."""

    def bare(value: Any) -> Any:
        value = _listed(value)
        while isinstance(value, list | tuple) and len(value) == 1:
            value = _listed(value[0])
        return value

    whole = bare(returned)
    values = [whole]
    if isinstance(whole, list | tuple):
        values = [x if type(x) is float else bare(x) for x in whole]
    if len(values) != (outputs or 1) or any(isinstance(x, list | tuple) for x in values):
        advice = "the outputs of the last token"
        if outputs is None:
            advice = "one output of the last token, or give their number as --outputs"
        wanted = "one number" if outputs is None else counted(outputs, "number")
        raise InputError(f"expected {wanted}, found {_found(returned)}; return {advice}")
    for value in values:
        if value is None or isinstance(value, str | bytes):
            raise InputError(f"expected a number, found {shorten(repr(value))}")
    return values


def _found(returned: Any) -> str:
    name = type(returned).__name__
    if hasattr(returned, "rows"):
        return f"a {name} of shape ({returned.rows}, {returned.cols})"
    if hasattr(returned, "shape"):
        return f"a {name} of shape {tuple(returned.shape)}"
    if isinstance(returned, list | tuple):
        return f"a {name} of length {len(returned)}"
    return shorten(repr(returned))
