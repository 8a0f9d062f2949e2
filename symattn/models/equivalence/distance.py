"""`symattn.distance`: the worst relative error of the parameters."""

from collections.abc import Callable, Sequence
from math import inf, ulp
from typing import TYPE_CHECKING, TypeVar

from flint import arb, fmpq

from symattn.models.attention import Attention
from symattn.models.base import Model, require_comparable
from symattn.models.equivalence.canonical import canonical_heads, known_heads, same_function
from symattn.models.equivalence.pairing import pair_heads
from symattn.models.network import Network
from symattn.numbers.matrices import Matrix, scaled, squared_distance, squared_norm
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ONE

if TYPE_CHECKING:
    from symattn.models.layer import Layer
    from symattn.numbers.arrays import Array

Part = TypeVar("Part")

# Slow rotations show only between tokens far apart.
_ROTARY_OFFSETS = (0, 1, 7, 64, 500)


def distance(a: Model, b: Model) -> float:
    """The worst Frobenius error of a parameter of a, relative to that of b, after pairing heads.

    It is 0 only for one function, and infinite if the heads cannot be paired one to one. Where b's
    parameter is zero, the error is absolute.
    """
    require_comparable(a, b)
    if same_function(a, b):
        return 0.0
    return max(_distance(a, b), ulp(0.0))


def _distance(a: Model, b: Model) -> float:
    if (layer := a.as_layer()) and (true_layer := b.as_layer()):
        return _between_layers(layer, true_layer)
    if (ours := a.as_transformer()) and (true := b.as_transformer()):
        scores = _relative(ours.score_matrix, true.score_matrix)
        return max(scores, _between_networks(ours.network, true.network))
    if a.as_heads() is None or b.as_heads() is None:
        return inf
    heads, true_heads = canonical_heads(known_heads(a)), canonical_heads(known_heads(b))
    if len(heads) == len(true_heads):
        return _worst_pair(heads, true_heads, _between_heads)
    # An estimate can part heads that the target has with one W.
    return _worst_pair(known_heads(a), known_heads(b), _between_heads)


def _worst_pair(
    ours: Sequence[Part], true: Sequence[Part], error: Callable[[Part, Part], float]
) -> float:
    if len(ours) != len(true):
        return inf
    errors = [[error(x, y) for y in true] for x in ours]
    return max((errors[i][j] for i, j in enumerate(pair_heads(errors))), default=0.0)


def _relative(ours: Matrix, true: Matrix) -> float:
    squared: fmpq = squared_distance(ours, true) / (squared_norm(true) or ONE)
    with working_precision(64):
        return float(arb(squared).sqrt())


def _between_heads(ours: Attention, true: Attention) -> float:
    values = _relative((ours.value_vector,), (true.value_vector,))
    return max(_relative(ours.score_matrix, true.score_matrix), values)


def _between_networks(ours: Network, true: Network) -> float:
    """Units can be rescaled, so this goes by the linear part and by c n for each kink c |n.x|."""

    def kinks(network: Network) -> list[tuple[bool, Matrix]]:
        return [(c > 0, scaled((n,), c)) for n, c in network.kinks.items()]

    def error(x: tuple[bool, Matrix], y: tuple[bool, Matrix]) -> float:
        nearer = min(_relative(scaled(x[1], sign), y[1]) for sign in (ONE, -ONE))
        return nearer if x[0] == y[0] else max(nearer, 2.0)

    linear = _relative((ours.linear,), (true.linear,))
    return max(linear, _worst_pair(kinks(ours), kinks(true), error))


def _between_layers(ours: "Layer", true: "Layer") -> float:
    """In float64. Biases are often zero, so each is measured against itself with its matrix."""
    import numpy

    if len(ours.heads) != len(true.heads):
        return inf

    def relative(x: "Array", y: "Array", whole: "Array") -> float:
        error = float(numpy.linalg.norm(x - y) / (numpy.linalg.norm(whole) or 1))
        return inf if numpy.isnan(error) else error

    with numpy.errstate(all="ignore"):
        values, true_values = ours.value_matrices(), true.value_matrices()
        errors = numpy.array([[relative(x, y, y) for y in true_values] for x in values])
        sizes = numpy.append(true.constant(), numpy.linalg.norm(true_values))
        constant = relative(ours.constant(), true.constant(), sizes)
        for offset in _ROTARY_OFFSETS if ours.rotary or true.rotary else (0,):
            true_forms = [head.score_form(offset) for head in true.heads]
            for i, head in enumerate(ours.heads):
                x = head.score_form(offset)
                for j, y in enumerate(true_forms):
                    W = relative(x[:-1, :-1], y[:-1, :-1], y[:-1, :-1])
                    biases = max(relative(x[:, -1], y[:, -1], y), relative(x[-1], y[-1], y))
                    errors[i, j] = max(errors[i, j], W, biases)
    return max(constant, *(float(errors[i, j]) for i, j in enumerate(pair_heads(errors.tolist()))))
