"""Undeclared names that a paper would mean otherwise: `x_i`, `Wx`, the `Ty` of `x^Ty`, and `I`.

They stay ordinary variables in a claim that has no named size or index, and spreads no number.
"""

from collections.abc import Callable, Iterable, Iterator

from symattn.kernel.errors import TermError
from symattn.kernel.terms import ARRAY, INDEX, INTEGER, REAL, SIZE, Term
from symattn.syntax.shapes import is_hidden

LookUp = Callable[[str], Term | None]
_LONGEST = 24


def refuse_name(name: str, looked_up: LookUp) -> None:
    stem, _, mark = name.rpartition("_")
    array, index = looked_up(stem), looked_up(mark)
    is_index = index is not None and index.op in (INDEX, INTEGER, SIZE)
    is_place = len(mark) == 1 or mark.isdecimal()
    if array and array.shape and (is_index or (is_place and _has_named_size(array))):
        raise TermError(
            f"is {name} an entry of {stem}, or a new variable? "
            f"Write {stem}[{mark}], which counts from 0, or choose another name"
        )
    for left, right in _pairs_of_arrays(name, looked_up):
        matrix = looked_up(left)
        if matrix and matrix.kind == "m" and _has_named_size(matrix):
            raise _product_error(left, right)


def refuse_spread(left: Iterable[Term], right: Term, looked_up: LookUp) -> None:
    """Where terms are added or compared, and so a real number may be spread over an array."""
    for other in left:
        array, real = (other, right) if other.shape else (right, other)
        for x in _factors(real) if array.shape and not real.shape else ():
            if x.name == "I" and array.kind == "m":
                raise TermError(
                    "I is a real number here, which would go with every entry; for the identity, "
                    "write eye(n), or eye(len(W))"
                )
            if pair := next(_pairs_of_arrays(x.name, looked_up), None):
                raise _product_error(*pair)


def refuse_exponent(base: Term, exponent: Term, looked_up: LookUp) -> None:
    if base.shape and exponent.op == REAL and exponent.name.startswith("T"):
        rest = exponent.name[1:]
        array = looked_up(rest)
        if (array and array.shape) or any(_pairs_of_arrays(rest, looked_up)):
            raise TermError(f"is {exponent.name} one name? For a product, write x.T @ {rest}")


def _has_named_size(array: Term) -> bool:
    return array.op == ARRAY and not any(map(is_hidden, array.shape))


def _factors(term: Term) -> Iterator[Term]:
    if term.op == REAL:
        yield term
    for arg in term.args if term.op == "mul" else ():
        yield from _factors(arg)


def _pairs_of_arrays(name: str, looked_up: LookUp) -> Iterator[tuple[str, str]]:
    for cut in range(1, len(name) if len(name) <= _LONGEST else 0):
        left, right = looked_up(name[:cut]), looked_up(name[cut:])
        if left and right and left.shape and left.shape[-1:] == right.shape[:1]:
            yield name[:cut], name[cut:]


def _product_error(left: str, right: str) -> TermError:
    return TermError(
        f"is {left}{right} a product, or a new variable? Write {left} @ {right}, or another name"
    )
