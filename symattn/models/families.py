"""Random targets, bent to be hard in one way each. Stored sweeps depend on these very draws."""

from collections.abc import Iterable, Sequence
from random import Random

from flint import fmpq

from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.multi_head import MultiHead, heads_of
from symattn.models.transformer import Transformer
from symattn.numbers.matrices import Matrix, Vector, scaled
from symattn.numbers.rationals import ONE, ZERO

FAMILIES = (
    "random",
    "saturated",
    "tiny-v",
    "uneven-v",
    "sparse-v",
    "huge-denominators",
    "nearly-equal-heads",
    "nearly-low-rank",
)
# These scale whole matrices. The others change single entries, which spoils any structure.
WHOLE_FAMILIES = ("random", "saturated", "tiny-v", "huge-denominators")

SATURATION = 10**6
TINY = fmpq(1, 10**12)
_NEARLY = fmpq(1, 10**20)
_HUGE = 10**30

# W, and v or a transformer's w_o.
Part = tuple[Matrix, Vector]


def parts_of(model: Model) -> list[Part]:
    if transformer := model.as_transformer():
        return [(transformer.score_matrix, transformer.output_vector)]
    return [(head.score_matrix, head.value_vector) for head in heads_of(model)]


def with_parts(model: Model, parts: Sequence[Part]) -> Model:
    if transformer := model.as_transformer():
        return Transformer(parts[0][0], transformer.hidden_matrix, parts[0][1])
    return Attention(*parts[0]) if model.kind == Attention.kind else MultiHead(parts)


def bend(
    drawn: Model, family: str, seed: int, *, scale: fmpq = ONE, structured: bool = False
) -> Model:
    """The family's target, made from a random one whose every W first gets `scale` as its largest.

    A `structured` target has ranks or subspaces, which those of `WHOLE_FAMILIES` then keep.
    """
    size = scale * SATURATION if family == "saturated" else scale
    parts = [(_resized(W, size, structured), v) for W, v in parts_of(drawn)]
    random = Random(f"{family} {seed}")
    bent = [_bent(parts, index, family, structured, random) for index in range(len(parts))]
    return with_parts(drawn, bent)


def awkward_factor(random: Random) -> fmpq:
    """Nearly 1, with a huge denominator."""
    return 1 - fmpq(1, random.randrange(_HUGE, 2 * _HUGE))


def _times(vector: Iterable[fmpq], factor: fmpq) -> Vector:
    return tuple(entry * factor for entry in vector)


def _resized(W: Matrix, size: fmpq, structured: bool) -> Matrix:
    largest = max(abs(entry) for row in W for entry in row)
    if largest:
        return scaled(W, size / largest)
    return W if structured else _nudged(W, size)


def _nudged(W: Matrix, step: fmpq) -> Matrix:
    return (*W[:-1], (*W[-1][:-1], W[-1][-1] + step))


def _bent(parts: Sequence[Part], index: int, family: str, structured: bool, random: Random) -> Part:
    W, v = parts[index]
    kept = random.choice([place for place, entry in enumerate(v) if entry])
    match family:
        case "tiny-v":
            v = _times(v, TINY)
        case "uneven-v" | "sparse-v":
            factor = TINY if family == "uneven-v" else ZERO
            v = tuple(entry * (ONE if place == kept else factor) for place, entry in enumerate(v))
        case "huge-denominators" if structured:
            W, v = scaled(W, awkward_factor(random)), _times(v, awkward_factor(random))
        case "huge-denominators":
            W = tuple(tuple(entry * awkward_factor(random) for entry in row) for row in W)
            v = tuple(entry * awkward_factor(random) for entry in v)
        case "nearly-equal-heads":
            W = _nudged(parts[0][0], index * _NEARLY)
        case "nearly-low-rank":
            W = tuple(tuple(x + _NEARLY * random.randint(1, 999) for x in row) for row in W)
    return W, v
