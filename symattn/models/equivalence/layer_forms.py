"""Exact questions about layers. Their matrices stay in factors, which are far smaller."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy
from flint import fmpq, fmpq_mat

from symattn.models.layer import Layer
from symattn.models.layer_head import LayerHead
from symattn.numbers.arrays import Array, rationals
from symattn.numbers.matrices import Matrix, dot, unit_vector
from symattn.numbers.rationals import ZERO

# The matrix left^T right, of arrays of rationals.
Product = tuple[Array, Array]
# The sum of each product times the cosine or sine of a positive frequency, or 0, times the offset.
Scores = dict[tuple[str, fmpq], list[Product]]


class _Part(NamedTuple):
    """A head of the first layer, or the negative of one of the second."""

    scores: Scores
    M: Product


def same_layer(first: Layer, second: Layer) -> bool:
    """Whether c is the same, and the sum of M over each group of heads with the same scores."""
    if first == second:
        return True
    if _corner(first) != _corner(second) or _constant(first) != _constant(second):
        return False
    groups: dict[frozenset[object], list[list[_Part]]] = {}
    for layer, sign in ((first, 1), (second, -1)):
        for head in layer.heads:
            part = _Part(_scores(head), _value_product(head, sign))
            alike = groups.setdefault(_sizes(part.scores), [])
            for group in alike:
                if _same_scores(group[0].scores, part.scores):
                    group.append(part)
                    break
            else:
                alike.append([part])
    sums = ([part.M for part in group] for alike in groups.values() for group in alike)
    return not any(map(_squared_norm, sums))


def one_token_witness(first: Layer, second: Layer) -> Matrix | None:
    """One token on which the layers differ, if there is one. There, a layer is c + sum M x."""
    if _constant(first) != _constant(second):
        return ((ZERO,) * first.dim,)
    if _corner(first) != _corner(second):
        return (unit_vector(0, first.dim),)
    products = [_value_product(head, 1) for head in first.heads]
    products += [_value_product(head, -1) for head in second.heads]
    left, right = _stacked(products)
    for index, column in enumerate((right.transpose() * left).tolist()):
        if any(column):
            return (unit_vector(index, first.dim),)
    return None


def largest_denominator(layer: Layer) -> int:
    """Of the entries of c, and of each M, and of each W and q at offset 0."""

    def entries() -> Iterator[fmpq]:
        yield from _constant(layer)
        for head in layer.heads:
            keys, queries = _with_biases(head)
            for product in ((keys[:, :-1], queries), _value_product(head, 1)):
                left, right = _stacked([product])
                yield from (left.transpose() * right).entries()

    return int(max(map(fmpq.denom, entries())))


def _corner(layer: Layer) -> fmpq:
    """One entry of the sum of all M, which tells most layers apart at almost no cost."""
    return sum((dot(rationals(head.O[0]), rationals(head.V[:, 0])) for head in layer.heads), ZERO)


def _constant(layer: Layer) -> list[fmpq]:
    total = rationals(layer.c)
    for head in layer.heads:
        if head.b_V.any():
            total = total + rationals(head.O) @ rationals(head.b_V)
    return list(total)


def _value_product(head: LayerHead, sign: int) -> Product:
    return rationals(head.O).T * sign, rationals(head.V)


def _with_biases(head: LayerHead) -> Product:
    """K and the scaled Q, each with its bias as a last column."""
    keys = numpy.column_stack([rationals(head.K), rationals(head.b_K)])
    queries = numpy.column_stack([rationals(head.Q), rationals(head.b_Q)])
    return keys, queries * head.scale


def _scores(head: LayerHead) -> Scores:
    keys, queries = _with_biases(head)
    scores: Scores = {}
    still = numpy.ones(head.rank, bool)
    firsts, seconds = (range(head.rank)[places] for places in head.pairs())
    for i, j, frequency in zip(firsts, seconds, rationals(head.frequencies), strict=True):
        if frequency:
            pair, turned = [i, j], numpy.stack([-queries[j], queries[i]])
            still[pair] = False
            scores.setdefault(("cos", abs(frequency)), []).append((keys[pair], queries[pair]))
            sine = keys[pair], (turned if frequency > 0 else -turned)
            scores.setdefault(("sin", abs(frequency)), []).append(sine)
    if still.any():
        keys[still, -1] = ZERO  # this part of the key bias adds the same to every score
        scores["cos", ZERO] = [(keys[still], queries[still])]
    return scores


def _sizes(scores: Scores) -> frozenset[object]:
    """Equal scores have equal sizes, so few pairs of heads need a closer look."""
    sizes = ((wave, _squared_norm(products)) for wave, products in scores.items())
    return frozenset((wave, size) for wave, size in sizes if size)


def _same_scores(ours: Scores, theirs: Scores) -> bool:
    return not any(
        _squared_norm([*ours.get(wave, ()), *((-x, y) for x, y in theirs.get(wave, ()))])
        for wave in ours.keys() | theirs.keys()
    )


def _stacked(products: Sequence[Product]) -> tuple[fmpq_mat, fmpq_mat]:
    """The sum of the products, as one product."""
    left, right = (numpy.vstack(side).tolist() for side in zip(*products, strict=True))
    return fmpq_mat(left), fmpq_mat(right)


def _squared_norm(products: Sequence[Product]) -> fmpq:
    """Of their sum A^T B, as the inner product of the small matrices A A^T and B B^T."""
    left, right = _stacked(products)
    return dot((left * left.transpose()).entries(), (right * right.transpose()).entries())
