"""`symattn.twin`: other parameters for the same function."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from random import Random

from flint import fmpq

from symattn.errors import InputError, SymattnError, Undecided, counted, suggestion
from symattn.models.attention import Attention, Factors
from symattn.models.base import Model, require_model
from symattn.models.equivalence.canonical import (
    canonical_heads,
    one_token_form,
    require_known,
    two_token_form,
)
from symattn.models.multi_head import MultiHead, heads_of
from symattn.models.transformer import Transformer
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.matrices import Matrix, Vector, combined, scaled, unit_vector
from symattn.numbers.rationals import ONE, ZERO, shorten, whole_number

# Each sign doubles the search for a length-two twin with no head to spare.
_MOST_SIGNS = 12


class NoTwin(SymattnError):
    """For certain, no twin of that kind and size exists. The message says why."""


def twin(
    target: Model, kind: str | None = None, *, heads: int | None = None, seed: int = 0
) -> Model:
    """Other parameters for the target's function, with at most `heads` heads.

    The kinds are split, cancel, factors, rescale and length-two; the last agrees with the target
    on one and two tokens only. Raises a `SymattnError` that says why if there is no such twin.
    """
    require_model(target)
    name = kind_of_twin(target, kind)
    most = MAX_DIM if heads is None else whole_number(heads, "--heads", 1, MAX_DIM)
    random = Random(whole_number(seed, "seed", 0))
    if target.as_layer():
        raise InputError("twin takes a head, a sum of heads or a transformer, not a whole layer")
    require_known(target)
    if transformer := target.as_transformer():
        if name != "rescale":
            raise NoTwin(f"{_NOT_FOR_TRANSFORMERS[name]}; try --kind rescale")
        return _rescale(transformer, random)
    if name == "rescale":
        raise NoTwin("only a transformer has ReLU units to rescale")
    return _FOR_HEADS[name](target, most, random)


def kind_of_twin(target: Model, kind: str | None) -> str:
    """The kind that a user's word names, or the default for the target."""
    if kind is None:
        return "rescale" if target.as_transformer() else "split"
    name, known = str(kind).strip().lower(), [*_FOR_HEADS, "rescale"]
    if name not in known:
        raise InputError(f"unknown kind {shorten(name)!r}; {suggestion(name, known)}")
    return name


def _vector(random: Random, dim: int) -> Vector:
    return tuple(fmpq(random.choice((-3, -2, -1, 1, 2, 3))) for _ in range(dim))


def _matrix(random: Random, dim: int) -> Matrix:
    return tuple(_vector(random, dim) for _ in range(dim))


def _with_room(target: Model, most: int, spare: int, what: str) -> list[Attention]:
    """The target's own heads if `spare` more fit, and else its canonical ones."""
    heads = list(heads_of(target))
    if len(heads) + spare > most:
        heads = canonical_heads(heads)
    if len(heads) + spare > most:
        raise NoTwin(
            f"the function has {counted(len(heads), 'canonical head')}, which every "
            f"twin must have, so {what} makes at least {len(heads) + spare}, not {most}"
        )
    return heads


def _unordered(heads: Sequence[Attention]) -> list[tuple[Matrix, Vector]]:
    return sorted((head.score_matrix, head.value_vector) for head in heads)


def _split(target: Model, most: int, random: Random) -> Model:
    """A head is linear in v, so (W, v) is (W, v - u) plus (W, u)."""
    heads = _with_room(target, most, 1, "a split")
    if not heads:
        return _cancel(target, most, random)
    index = random.randrange(len(heads))
    W, v = heads[index].score_matrix, heads[index].value_vector
    while True:
        u = _vector(random, target.dim)
        halves = Attention(W, combined(v, u, -ONE)), Attention(W, u)
        split = [*heads[:index], *halves, *heads[index + 1 :]]
        if u != v and _unordered(split) != _unordered(heads_of(target)):
            return MultiHead(split)


def _cancel(target: Model, most: int, random: Random) -> Model:
    heads = _with_room(target, most, 2, "a cancelling pair")
    while True:
        U, u = _matrix(random, target.dim), _vector(random, target.dim)
        grown = [*heads, Attention(U, u), Attention(U, [-entry for entry in u])]
        if _unordered(grown) != _unordered(heads_of(target)):
            return MultiHead(grown)


def _factors(target: Model, most: int, random: Random) -> Model:
    heads = [_refactored(head, random) for head in _with_room(target, most, 0, "keeping them")]
    if not heads:
        zeros = (ZERO,) * target.dim
        heads = [_refactored(Attention(_matrix(random, target.dim), zeros), random)]
    return heads[0] if target.kind == Attention.kind else MultiHead(heads)


def _refactored(head: Attention, random: Random) -> Attention:
    """(G K, G^-T Q), where G scales each row and then adds a multiple of one row to the next."""
    identity = tuple(unit_vector(index, head.dim) for index in range(head.dim))
    old = head.factors or Factors(identity, head.score_matrix, (head.value_vector,), (ONE,))
    while True:
        sizes = [fmpq(random.choice((-3, -2, 2, 3))) for _ in old.K]
        K = [combined(row, row, size - 1) for row, size in zip(old.K, sizes, strict=True)]
        Q = [combined(row, row, 1 / size - 1) for row, size in zip(old.Q, sizes, strict=True)]
        for row in range(0, len(K) - 1, 2):
            [shear] = _vector(random, 1)
            K[row + 1] = combined(K[row + 1], K[row], shear)
            Q[row] = combined(Q[row], Q[row + 1], -shear)
        if not any(map(any, (*K, *Q))):
            # No G moves zero factors, but with Q = 0 any K will do.
            K[0] = _vector(random, head.dim)
        if (tuple(K), tuple(Q)) != (old.K, old.Q):
            return Attention(K=K, Q=Q, V=old.V, w_o=old.w_o)


def _rescale(target: Transformer, random: Random) -> Model:
    """relu(c t) = c relu(t) for c > 0."""
    A, w_o = target.hidden_matrix, target.output_vector
    if not any(map(any, (*A, w_o))):
        raise NoTwin("A and w_o are 0, so rescaling changes nothing")
    sizes = [fmpq(random.choice((2, 3, 5))) ** random.choice((-1, 1)) for _ in w_o]
    rescaled = [[entry * size for entry, size in zip(row, sizes, strict=True)] for row in A]
    weights = [weight / size for weight, size in zip(w_o, sizes, strict=True)]
    return Transformer(target.score_matrix, rescaled, weights)


def _length_two(target: Model, most: int, random: Random) -> Model:
    own = canonical_heads(heads_of(target))
    for heads in _agreeing_on_two_tokens(target, most, random):
        if len(heads) <= most and heads != own:
            return MultiHead(heads, target.dim)
    raise NoTwin(
        f"among sums of at most {counted(most, 'head')}, "
        "the outputs on one and two tokens determine this function"
    )


def _agreeing_on_two_tokens(target: Model, most: int, random: Random) -> Iterator[list[Attention]]:
    """Canonical heads with the target's short outputs, among them the fewest that there can be.

    Two tokens show the sum of all v, and v(W) - v(-W) for each W != 0. Each such difference takes
    a head, (W, v) or (-W, -v), and a head with W = 0 makes up the sum.
    """
    dim, total = target.dim, one_token_form(target).linear
    zero, pairs = ((ZERO,) * dim,) * dim, two_token_form(heads_of(target))
    if len(pairs) > most:
        return
    if len(pairs) == most > _MOST_SIGNS:
        raise Undecided(f"a twin with just {most} heads takes a search of 2^{most} signs")
    choices = [
        (head, Attention(scaled(head.score_matrix, -ONE), [-x for x in head.value_vector]))
        for head in pairs
    ]
    for heads in product(*choices):
        rest = total
        for head in heads:
            rest = combined(rest, head.value_vector, -ONE)
        if len(heads) + any(rest) <= most:
            yield canonical_heads([*heads, Attention(zero, rest)])
    if not pairs:
        U = _matrix(random, dim)
        u = tuple(entry / 2 for entry in total) if any(total) else _vector(random, dim)
        rest = combined(total, u, fmpq(-2))
        opposite = Attention(scaled(U, -ONE), u)
        yield canonical_heads([Attention(U, u), opposite, Attention(zero, rest)])


_FOR_HEADS: dict[str, Callable[[Model, int, Random], Model]] = {
    "split": _split,
    "cancel": _cancel,
    "factors": _factors,
    "length-two": _length_two,
}

_NOT_FOR_TRANSFORMERS = {
    "split": "a transformer has one head, so it has no room for a split",
    "cancel": "a transformer has one head, so it has no room for a cancelling pair",
    "factors": "a transformer holds W itself, not factors of it",
    "length-two": "among transformers, the outputs on one and two tokens determine the function",
}
