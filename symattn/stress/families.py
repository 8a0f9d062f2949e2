"""The targets of a sweep: random ones, bent to be hard in one way each."""

from collections.abc import Iterable, Sequence
from random import Random

from flint import fmpq

from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.multi_head import MultiHead, heads_of
from symattn.models.sampling import random_target
from symattn.models.transformer import Transformer
from symattn.numbers.matrices import Matrix, Vector, norm_exponent
from symattn.numbers.rationals import ONE, ZERO, power_of_two, to_rational
from symattn.stress.trials import Trial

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

RANKED_METHODS = ("low-rank", "nuclear")

_SATURATION = 10**6
_TINY = fmpq(1, 10**12)
_NEARLY = fmpq(1, 10**20)
_HUGE = 10**30

# W, and v or a transformer's w_o.
Part = tuple[Matrix, Vector]


def suits(trial: Trial) -> bool:
    """Whether the family has a target of the kind and size that the trial's method takes."""
    if trial.family == "nearly-equal-heads":
        return trial.method == "multi-head" and (trial.heads or 1) > 1
    if trial.method == "subspaces":
        # The other families change single entries, which would move heads out of their subspaces.
        whole = trial.family in ("random", "saturated", "tiny-v", "huge-denominators")
        return whole and (trial.heads or 1) <= trial.dim
    room = trial.dim - (trial.family == "nearly-low-rank")
    return (trial.rank or 0) <= room


def make_target(trial: Trial) -> Model:
    drawn = random_target(
        trial.dim,
        trial.seed,
        rank=trial.rank,
        heads=trial.heads,
        hidden=trial.hidden,
        orthogonal=trial.method == "subspaces",
    )
    size = to_rational(trial.scale) * (_SATURATION if trial.family == "saturated" else 1)
    parts = [(_resized(W, size, trial), _with_margin(v, trial)) for W, v in parts_of(drawn)]
    random = Random(f"{trial.family} {trial.seed}")
    return with_parts(drawn, [_bent(parts, index, trial, random) for index in range(len(parts))])


def parts_of(model: Model) -> list[Part]:
    if isinstance(model, Transformer):
        return [(model.score_matrix, model.output_vector)]
    return [(head.score_matrix, head.value_vector) for head in heads_of(model)]


def with_parts(model: Model, parts: Sequence[Part]) -> Model:
    if isinstance(model, Transformer):
        return Transformer(parts[0][0], model.hidden_matrix, parts[0][1])
    return Attention(*parts[0]) if isinstance(model, Attention) else MultiHead(parts)


def _times(vector: Iterable[fmpq], factor: fmpq) -> Vector:
    return tuple(entry * factor for entry in vector)


def _resized(W: Matrix, size: fmpq, trial: Trial) -> Matrix:
    largest = max(abs(entry) for row in W for entry in row)
    if not largest:
        return W if trial.method == "subspaces" else _nudged(W, size)
    return tuple(_times(row, size / largest) for row in W)


def _nudged(W: Matrix, step: fmpq) -> Matrix:
    return (*W[:-1], (*W[-1][:-1], W[-1][-1] + step))


def _with_margin(v: Vector, trial: Trial) -> Vector:
    """thm-6.1 wants |v| <= 1. With a margin, that is the size of the least nonzero entry."""
    if trial.margin is None and trial.method != "noisy":
        return v
    v = _times(v, power_of_two(-norm_exponent((v,))))
    if trial.margin is None:
        return v
    margin = to_rational(trial.margin)
    least = min((index for index, entry in enumerate(v) if entry), key=lambda i: abs(v[i]))
    return tuple(
        entry / abs(entry) * margin if index == least or 0 < abs(entry) < margin else entry
        for index, entry in enumerate(v)
    )


def _bent(parts: Sequence[Part], index: int, trial: Trial, random: Random) -> Part:
    def awkward() -> fmpq:
        return 1 - fmpq(1, random.randrange(_HUGE, 2 * _HUGE))

    W, v = parts[index]
    kept = random.choice([place for place, entry in enumerate(v) if entry])
    match trial.family:
        case "tiny-v":
            v = _times(v, _TINY)
        case "uneven-v" | "sparse-v":
            factor = _TINY if trial.family == "uneven-v" else ZERO
            v = tuple(entry * (ONE if place == kept else factor) for place, entry in enumerate(v))
        case "huge-denominators" if trial.rank is not None or trial.method == "subspaces":
            factor = awkward()
            W, v = tuple(_times(row, factor) for row in W), _times(v, awkward())
        case "huge-denominators":
            W = tuple(tuple(entry * awkward() for entry in row) for row in W)
            v = tuple(entry * awkward() for entry in v)
        case "nearly-equal-heads":
            W = _nudged(parts[0][0], index * _NEARLY)
        case "nearly-low-rank":
            W = tuple(tuple(x + _NEARLY * random.randint(1, 999) for x in row) for row in W)
    return W, v
