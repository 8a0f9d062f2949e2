"""Random layers, with entries that every float type holds exactly."""

from math import isqrt
from random import Random

import numpy
from flint import fmpq, nmod_mat

from symattn.errors import InputError
from symattn.models.families import SATURATION, TINY, WHOLE_FAMILIES, awkward_factor
from symattn.models.layer import Layer
from symattn.models.layer_head import LayerHead
from symattn.numbers.arrays import Array, rationals
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.rationals import whole_number

_STEPS = 8  # entries are multiples of 1/8, from -1 to 1
_ROTARY_BASE = 10_000
_PRIME = 2**31 - 1


def random_layer(
    dim: int,
    seed: int = 0,
    *,
    heads: int | None = None,
    rank: int | None = None,
    outputs: int | None = None,
    groups: int | None = None,
    rotary: bool = False,
    family: str = "random",
) -> Layer:
    """By default, heads of width dim // heads and dim outputs. Each projection has full rank."""
    heads = 1 if heads is None else whole_number(heads, "heads", 1, MAX_DIM)
    rank = max(1, dim // heads) if rank is None else whole_number(rank, "rank", 1, dim)
    outputs = dim if outputs is None else whole_number(outputs, "outputs", 1, MAX_DIM)
    groups = heads if groups is None else whole_number(groups, "groups", 1, heads)
    if heads % groups:
        raise InputError(f"{groups} groups do not divide {heads} heads")
    if heads * rank > MAX_DIM:
        raise InputError(f"{heads} heads of width {rank} pass the limit of {MAX_DIM:,} in all")
    if rotary and rank < 2:
        raise InputError(
            "a rotary embedding turns pairs of coordinates, so rank must be at least 2"
        )
    if family not in WHOLE_FAMILIES:
        raise InputError(f"the families of a layer are {', '.join(WHOLE_FAMILIES)}, not {family}")
    random = Random(seed)

    def projection(count: int, width: int) -> Array:
        return _full_rank(random, count * rank, width).reshape(count, rank, width)

    K, V = projection(groups, dim), projection(groups, dim)
    Q, outs = projection(heads, dim), projection(heads, outputs)
    b_Q, c = _entries(random, heads, rank), _entries(random, 1, outputs)[0]
    # A power of two that gives tokens with entries near 1 scores near 1.
    scale = fmpq(1, 1 << (dim * isqrt(rank) // 3).bit_length())
    if family == "saturated":
        scale *= SATURATION
    elif family == "tiny-v":
        outs = rationals(outs) * TINY
    elif family == "huge-denominators":
        scale, outs = scale * awkward_factor(random), rationals(outs) * awkward_factor(random)
    pairs = rank // 2 if rotary else 0
    frequencies = [_ROTARY_BASE ** (-j / pairs) for j in range(pairs)]

    def head(h: int) -> LayerHead:
        g = h * groups // heads
        return LayerHead(
            K[g], Q[h], V[g], outs[h].T, b_Q=b_Q[h], scale=scale, frequencies=frequencies
        )

    return Layer([head(h) for h in range(heads)], c)


def _entries(random: Random, rows: int, columns: int) -> Array:
    steps = random.choices(range(-_STEPS, _STEPS + 1), k=rows * columns)
    return numpy.reshape([step / _STEPS for step in steps], (rows, columns))


def _full_rank(random: Random, rows: int, columns: int) -> Array:
    """Full rank modulo a prime is quick to see, and implies full rank."""
    while True:
        matrix = _entries(random, rows, columns)
        if nmod_mat((matrix * _STEPS).astype(int).tolist(), _PRIME).rank() == min(rows, columns):
            return matrix
