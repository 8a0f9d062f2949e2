"""`symattn.compare`: whether two models are the same function, decided by canonical forms."""

from dataclasses import dataclass
from fractions import Fraction

from symattn.errors import InputError
from symattn.models.base import Model, require_model
from symattn.models.equivalence.canonical import (
    as_heads,
    canonical_heads,
    one_token_form,
    same_function,
    two_token_form,
)
from symattn.models.equivalence.reasons import why_equal, why_equal_on_short_inputs
from symattn.models.equivalence.witnesses import Search
from symattn.numbers.exact import Exact
from symattn.numbers.matrices import Matrix, norm_exponent, to_matrix
from symattn.numbers.notation import latex_matrix
from symattn.numbers.rationals import to_fraction, whole_number


@dataclass(frozen=True)
class Comparison:
    equal: bool  # on all inputs, or on those of at most `max_length` tokens
    witness: list[list[Fraction]] | None = None  # rows of a shortest input that separates them
    outputs: tuple[Exact, Exact] | None = None  # of both models, on the witness
    reasons: tuple[str, ...] = ()
    max_length: int | None = None

    def __bool__(self) -> bool:
        return self.equal

    def _repr_latex_(self) -> str:
        if self.witness is None or self.outputs is None:
            short = rf" \text{{ of length at most }} {self.max_length}" if self.max_length else ""
            return rf"$A(X) = B(X) \text{{ for all }} X{short}$"
        X = latex_matrix(to_matrix(self.witness, "X"))
        first, second = (output._latex(None) for output in self.outputs)
        return rf"$X = {X}:\quad A(X) = {first} \neq {second} = B(X)$"


def compare(first: Model, second: Model, *, max_length: int | None = None) -> Comparison:
    """Decide whether two models agree on every input, or on all of at most `max_length` tokens."""
    require_model(first)
    require_model(second)
    if first.dim != second.dim:
        raise InputError(
            f"the models have dimensions {first.dim} and {second.dim}, so they share no input"
        )
    if max_length is not None:
        max_length = whole_number(max_length, "--max-length", 1)
    if same_function(first, second):
        return Comparison(True, reasons=tuple(why_equal(first, second)), max_length=max_length)
    length, reason = _first_difference(first, second)
    if max_length is not None and max_length < length:
        reasons = why_equal_on_short_inputs(first, second, max_length)
        later = f"they differ at length {length}"
        return Comparison(True, reasons=(*reasons, later), max_length=max_length)
    rows = _witness(first, second, length)
    witness = [[to_fraction(entry) for entry in row] for row in rows]
    return Comparison(False, witness, (first(rows), second(rows)), (reason,), max_length)


def _first_difference(first: Model, second: Model) -> tuple[int, str]:
    """The least length at which two different functions differ, and why."""
    ours, theirs = as_heads(first), as_heads(second)
    if one_token_form(first) != one_token_form(second):
        if ours is None or theirs is None:
            return 1, "on one token they are different piecewise linear functions"
        return 1, "the sum of all v differs"
    if ours is None or theirs is None:
        return 2, "the networks agree, but W differs"
    if two_token_form(ours) != two_token_form(theirs):
        return 2, "the sum of all v agrees, but the canonical heads differ"
    return 3, "they agree on one and two tokens, but the canonical heads differ"


def _witness(first: Model, second: Model, length: int) -> Matrix:
    search, network = Search(first, second), one_token_form(first)
    if length == 1:
        return search.on_one_token(network.minus(one_token_form(second)))
    if network.kinks:
        return search.between_scores(network)
    heads = canonical_heads(as_heads(first) or ()) + canonical_heads(as_heads(second) or ())
    return search.between_heads(length, max(norm_exponent(head.score_matrix) for head in heads))
