"""`symattn.compare`: whether two models are the same function, decided by canonical forms."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from symattn.models.base import Model, require_comparable
from symattn.models.equivalence.canonical import (
    canonical_heads,
    known_heads,
    one_token_form,
    same_function,
    two_token_form,
)
from symattn.models.equivalence.reasons import why_equal, why_equal_on_short_inputs
from symattn.models.equivalence.witnesses import Search
from symattn.numbers.matrices import Matrix, norm_exponent, to_matrix
from symattn.numbers.notation import latex_matrix
from symattn.numbers.rationals import to_fraction, whole_number

if TYPE_CHECKING:
    from symattn.models.layer import Layer


@dataclass(frozen=True)
class Comparison:
    equal: bool  # on all inputs, or on those of at most `max_length` tokens
    witness: list[list[Fraction]] | None = None  # rows of an input that separates them
    # Of both models on the witness, where they have an exact form. A layer's is a tuple.
    outputs: tuple[Any, Any] | None = None
    reasons: tuple[str, ...] = ()
    max_length: int | None = None
    difference: str | None = None  # the leading digits of the first output minus the second
    coordinate: int | None = None  # for layers, the entry of the output that `difference` is of

    def __bool__(self) -> bool:
        return self.equal

    def _repr_latex_(self) -> str:
        if self.witness is None:
            short = rf" \text{{ of length at most }} {self.max_length}" if self.max_length else ""
            return rf"$A(X) = B(X) \text{{ for all }} X{short}$"
        X = latex_matrix(to_matrix(self.witness, "X"))
        if self.coordinate is not None or self.outputs is None:
            return rf"$X = {X}:\quad A(X)_{{{self.coordinate}}} \neq B(X)_{{{self.coordinate}}}$"
        first, second = (output._latex(None) for output in self.outputs)
        return rf"$X = {X}:\quad A(X) = {first} \neq {second} = B(X)$"


def compare(first: Model, second: Model, *, max_length: int | None = None) -> Comparison:
    """Decide whether two models agree on every input, or on all of at most `max_length` tokens."""
    require_comparable(first, second)
    if max_length is not None:
        max_length = whole_number(max_length, "--max-length", 1)
    if (ours := first.as_layer()) and (theirs := second.as_layer()):
        return _compare_layers(ours, theirs, max_length)
    if same_function(first, second):
        return Comparison(True, reasons=tuple(why_equal(first, second)), max_length=max_length)
    length, reason = _first_difference(first, second)
    if max_length is not None and max_length < length:
        reasons = why_equal_on_short_inputs(first, second, max_length)
        later = f"they differ at length {length}"
        return Comparison(True, reasons=(*reasons, later), max_length=max_length)
    rows = _witness(first, second, length)
    outputs = first(rows), second(rows)
    difference = (outputs[0] - outputs[1]).leading_digits()
    return Comparison(False, _fractions(rows), outputs, (reason,), max_length, difference)


def _fractions(rows: Matrix) -> list[list[Fraction]]:
    return [[to_fraction(entry) for entry in row] for row in rows]


def _compare_layers(first: "Layer", second: "Layer", max_length: int | None) -> Comparison:
    from symattn.models.equivalence.layer_forms import one_token_witness, same_layer
    from symattn.models.equivalence.layer_witnesses import gap_on, longer_witness

    if same_layer(first, second):
        reason = "c is the same, and so is the sum of M over the heads that share their scores"
        return Comparison(True, reasons=(reason,), max_length=max_length)
    rows, reason = one_token_witness(first, second), "c or the sum of all M differs"
    if rows is None and max_length == 1:
        reason = "one token shows only c and the sum of all M, which are the same"
        return Comparison(True, reasons=(reason,), max_length=max_length)
    if rows is None:
        rows = longer_witness(first, second, max_length)
        reason = "c and the sum of all M agree, but the heads differ"
    coordinate, difference = gap_on(first, second, rows)
    rotated = len(rows) > 1 and (first.rotary or second.rotary)
    outputs = None if rotated else (first(rows), second(rows))
    return Comparison(
        False, _fractions(rows), outputs, (reason,), max_length, difference, coordinate
    )


def _first_difference(first: Model, second: Model) -> tuple[int, str]:
    """The least length at which two different functions differ, and why."""
    ours, theirs = first.as_heads(), second.as_heads()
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
    heads = canonical_heads(known_heads(first)) + canonical_heads(known_heads(second))
    return search.between_heads(length, max(norm_exponent(head.score_matrix) for head in heads))
