"""The rotary embedding of one head, from the same keys at several distances from the query.

Moving the keys g places back multiplies their coordinates by a conjugate of R^g. Its eigenvalues
are the angles, and its eigenvectors split the keys and the queries by frequency.
"""

from typing import Any, NamedTuple

import numpy

from symattn.numbers.arrays import Array

# A slower turn than this is taken for none.
_SLOWEST = 2.0**-34
# A key bias is kept if it explains all but this share of what the keys alone cannot.
_UNEXPLAINED = 0.01


class Rotation(NamedTuple):
    vectors: Array  # complex columns, in conjugate pairs or real
    angles: Array


def find_rotation(near: Array, moved: dict[int, Array], size: int) -> Rotation:
    """The rows are keys, in sets of this size. `moved` has them at each gap, in rising order."""

    def centred(rows: Array) -> Array:
        # Under a key bias the zero tokens have scores too, which shift all those of a set alike.
        sets = rows.reshape(-1, size, rows.shape[1])
        return (sets - sets.mean(axis=1, keepdims=True)).reshape(rows.shape) if size > 2 else rows

    inverse = numpy.linalg.pinv(centred(near))
    powers = {gap: inverse @ centred(rows) for gap, rows in moved.items()}
    # Slow frequencies part only at a long gap, where fast ones can coincide. A sum parts both.
    _, vectors = numpy.linalg.eig(sum(power / (1 + i) for i, power in enumerate(powers.values())))
    duals, angles = numpy.linalg.inv(vectors), numpy.zeros(len(vectors))
    for gap, power in powers.items():
        turns = numpy.einsum("ij,ji->i", duals @ power, vectors)
        angles += numpy.angle(turns * numpy.exp(-1j * gap * angles)) / gap
    return Rotation(vectors.astype(complex), angles)


def turned_factors(
    keys: Array, offsets: Array, placed: list[Array], Qs: list[Array], rotations: list[Rotation]
) -> list[dict[str, Any]]:
    """Arguments of `LayerHead`. The scores were measured against a zero token at offset 1."""
    inverse, heads = numpy.linalg.pinv(keys), []
    for C, Q, (vectors, angles) in zip(placed, Qs, rotations, strict=True):
        real = ~vectors.imag.any(axis=0)
        # Of two conjugate columns, which are neighbours, the one that turns forwards.
        firsts = numpy.flatnonzero(~real)[::2]
        pairs = firsts + (angles[firsts] < 0)
        pairs = pairs[numpy.argsort(-angles[pairs])]
        order = numpy.concatenate([pairs, numpy.flatnonzero(real)])
        frequencies = numpy.where(angles[pairs] > _SLOWEST, angles[pairs], 0)
        turn = numpy.concatenate([frequencies, numpy.zeros(real.sum())])
        unturned = (C @ vectors)[:, order] * numpy.exp(-1j * numpy.outer(offsets, turn))
        of_bias = 1 - numpy.exp(1j * numpy.outer(1 - offsets, turn))
        bias = _key_bias(*(x - keys @ (inverse @ x) for x in (unturned, of_bias)))
        K = _real_rows(numpy.vstack([inverse @ (unturned - of_bias * bias), bias]).T.conj(), pairs)
        Q = _real_rows(numpy.linalg.solve(vectors, Q)[order], pairs)
        Q[: 2 * len(pairs)] *= 2
        factors = {"K": K[:, :-1], "b_K": K[:, -1], "Q": Q[:, :-1], "b_Q": Q[:, -1]}
        heads.append({**factors, "frequencies": frequencies})
    return heads


def _key_bias(misfit: Array, of_bias: Array) -> Array:
    """For each column, the multiple of `of_bias` that fits it; or zeros, if they fit noise."""
    squares = (abs(of_bias) ** 2).sum(axis=0)
    bias = (of_bias.conj() * misfit).sum(axis=0) / numpy.where(squares > 0, squares, 1)
    left = numpy.linalg.norm(misfit - of_bias * bias)
    return numpy.asarray(bias if left < _UNEXPLAINED * numpy.linalg.norm(misfit) else 0 * bias)


def _real_rows(rows: Array, pairs: Array) -> Array:
    """In the order of the pairing "halves", with the rows that do not turn last."""
    turning, still = rows[: len(pairs)], rows[len(pairs) :]
    return numpy.vstack([turning.real, turning.imag, still.real])
