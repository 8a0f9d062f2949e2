"""Random targets with small rational entries."""

from random import Random

from flint import fmpq, fmpq_mat

from symattn.errors import InputError, suggestion
from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.families import FAMILIES, WHOLE_FAMILIES, bend, parts_of
from symattn.models.multi_head import MultiHead
from symattn.models.transformer import Transformer
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.matrices import Matrix, Vector, from_flint, to_flint
from symattn.numbers.rationals import shorten, whole_number

_ENTRIES = [fmpq(top, bottom) for top in range(-9, 10) for bottom in range(1, 10)]


def random_target(
    dim: int,
    seed: int = 0,
    *,
    rank: int | None = None,
    heads: int | None = None,
    hidden: int | None = None,
    orthogonal: bool = False,
    family: str = "random",
    layer: bool = False,
    outputs: int | None = None,
    groups: int | None = None,
    rotary: bool = False,
) -> Model:
    """A head; with `heads`, a sum of heads; with `hidden`, a transformer. No v is zero.

    `rank` is the rank of each W, and `orthogonal` puts the heads in orthogonal subspaces.
    `family` makes the target hard in one way. `layer` gives a whole layer, and so do `outputs`,
    `groups` (of heads that share keys and values) and `rotary`, which only a layer has.
    """
    dim, seed = whole_number(dim, "dim", 1, MAX_DIM), whole_number(seed, "seed", 0)
    family = str(family).strip().lower().replace("_", "-")
    if family not in FAMILIES:
        raise InputError(f"unknown family {shorten(family)!r}; {suggestion(family, FAMILIES)}")
    if layer or rotary or outputs is not None or groups is not None:
        from symattn.models.random_layers import random_layer

        if hidden is not None or orthogonal:
            raise InputError("--hidden and --orthogonal are not for a layer")
        shape = {"heads": heads, "rank": rank, "outputs": outputs, "groups": groups}
        return random_layer(dim, seed, **shape, rotary=rotary, family=family)
    rank = None if rank is None else whole_number(rank, "rank", 0, dim)
    drawn = _drawn(Random(seed), dim, rank, heads, hidden, orthogonal)
    if family == "random":
        return drawn
    if orthogonal and family not in WHOLE_FAMILIES:
        raise InputError(f"the family {family} would move the heads out of their subspaces")
    if family == "nearly-equal-heads" and len(parts_of(drawn)) < 2:
        raise InputError(f"the family {family} needs --heads of at least 2")
    if family == "nearly-low-rank" and rank in (None, dim):
        raise InputError(f"the family {family} needs a --rank below the dimension")
    return bend(drawn, family, seed, structured=orthogonal or rank is not None)


def _drawn(
    random: Random,
    dim: int,
    rank: int | None,
    heads: int | None,
    hidden: int | None,
    orthogonal: bool,
) -> Model:
    if heads is None and orthogonal:
        raise InputError("orthogonal subspaces are for several heads: give --heads too")
    if hidden is not None:
        if heads is not None:
            raise InputError("a transformer has one head: give --heads or --hidden, not both")
        hidden = whole_number(hidden, "hidden", 1, MAX_DIM)
        W, A = _scores(random, dim, rank), _matrix(random, dim, hidden)
        # A zero weight would make a dead unit.
        w_o = [weight or _nonzero(random, 1)[0] for weight in _nonzero(random, hidden)]
        return Transformer(W, A, w_o)
    if heads is None:
        return _head(random, dim, rank)
    heads = whole_number(heads, "heads", 1, MAX_DIM)
    if heads * dim**2 > MAX_DIM**2:
        raise InputError(
            f"{heads:,} heads of dimension {dim:,} have {heads * dim**2:,} entries in all, past "
            f"the limit of {MAX_DIM**2:,}; lower --dim or --heads"
        )
    if not orthogonal:
        return MultiHead([_head(random, dim, rank) for _ in range(heads)])
    if heads * max(1, rank or 0) > dim:
        raise InputError(
            f"{heads} orthogonal heads need a dimension of at least {heads * max(1, rank or 0)}"
        )
    axes = _orthogonal_axes(random, dim)
    return MultiHead([_head_within(random, axes[start::heads], rank) for start in range(heads)])


def _matrix(random: Random, rows: int, columns: int) -> Matrix:
    return tuple(tuple(random.choices(_ENTRIES, k=columns)) for _ in range(rows))


def _nonzero(random: Random, dim: int) -> Vector:
    while not any(vector := _matrix(random, 1, dim)[0]):
        pass
    return vector


def _independent_rows(random: Random, rows: int, columns: int) -> fmpq_mat:
    while (matrix := to_flint(_matrix(random, rows, columns))).rank() < rows:
        pass
    return matrix


def _scores(random: Random, dim: int, rank: int | None) -> Matrix:
    if rank is None:
        return _matrix(random, dim, dim)
    if rank == 0:
        return from_flint(fmpq_mat(dim, dim))
    K, Q = _independent_rows(random, rank, dim), _independent_rows(random, rank, dim)
    return from_flint(K.transpose() * Q)


def _head(random: Random, dim: int, rank: int | None) -> Attention:
    return Attention(_scores(random, dim, rank), _nonzero(random, dim))


def _orthogonal_axes(random: Random, dim: int) -> Matrix:
    """The rows of a rational reflection, whose normal has no zero entry."""
    normal = random.choices([-3, -2, -1, 1, 2, 3], k=dim)
    length = sum(entry * entry for entry in normal)
    return tuple(
        tuple(int(i == j) - fmpq(2 * x * y, length) for j, y in enumerate(normal))
        for i, x in enumerate(normal)
    )


def _head_within(random: Random, axes: Matrix, rank: int | None) -> Attention:
    inner, basis = _head(random, len(axes), rank), to_flint(axes)
    W = basis.transpose() * to_flint(inner.score_matrix) * basis
    return Attention(from_flint(W), from_flint(to_flint([inner.value_vector]) * basis)[0])
