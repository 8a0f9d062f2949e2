"""From a target that shows a finding to a small one that still does."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from flint import fmpq

from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.families import parts_of, with_parts
from symattn.models.multi_head import MultiHead
from symattn.models.transformer import Transformer
from symattn.numbers.matrices import Vector
from symattn.numbers.rationals import ONE, ZERO, ceil_log2, power_of_two
from symattn.numbers.reconstruction import simplest_between
from symattn.sweeps.own_inputs import Own
from symattn.sweeps.running import measure, target_of
from symattn.sweeps.trials import Trial

Item = TypeVar("Item")


def shrink(trial: Trial, own: Own, finding: str, seconds: float) -> Model:
    """Fewer heads, units and coordinates first, then entries with fewer digits."""
    deadline = time.monotonic() + seconds

    def shows(candidate: Model) -> bool:
        in_time = time.monotonic() < deadline
        return in_time and bool(measure(trial, own, candidate)["finding"] == finding)

    target, earlier = target_of(trial, own), None
    if target.as_layer():
        return target
    while target != earlier and time.monotonic() < deadline:
        earlier = target
        while smaller := next(filter(shows, _smaller(target)), None):
            target = smaller
        for place in range(len(_entries(target))):
            if time.monotonic() >= deadline:
                break
            target = next(filter(shows, _plainer(target, place)), target)
    return target


def _without(items: Sequence[Item], index: int) -> tuple[Item, ...]:
    return (*items[:index], *items[index + 1 :])


def _smaller(model: Model) -> Iterator[Model]:
    parts = parts_of(model)
    for index in range(len(parts) if len(parts) > 1 else 0):
        yield MultiHead(_without(parts, index))
    if isinstance(model, Transformer):
        for index in range(model.hidden if model.hidden > 1 else 0):
            A = [_without(row, index) for row in model.hidden_matrix]
            yield Transformer(model.score_matrix, A, _without(model.output_vector, index))
    for index in range(model.dim if model.dim > 1 else 0):
        cut = [([_without(row, index) for row in _without(W, index)], v) for W, v in parts]
        if isinstance(model, Transformer):
            yield Transformer(cut[0][0], _without(model.hidden_matrix, index), cut[0][1])
        else:
            heads = [Attention(W, _without(v, index)) for W, v in cut]
            yield heads[0] if isinstance(model, Attention) else MultiHead(heads)


def _entries(model: Model) -> list[fmpq]:
    return [entry for W, v in parts_of(model) for row in (*W, v) for entry in row]


def _plainer(model: Model, place: int) -> Iterator[Model]:
    """The model with one entry replaced by a shorter one."""
    entries = _entries(model)
    entry = entries[place]
    if not entry:
        return
    size, sign = abs(entry), entry / abs(entry)
    near = simplest_between(size * fmpq(15, 16), size * fmpq(17, 16)) or size
    halfway = power_of_two(int(ceil_log2(size) / 2))
    for plain in dict.fromkeys((ZERO, ONE, sign, sign * halfway, sign * near)):
        if (plain.height_bits(), abs(plain), plain < 0) < (entry.height_bits(), size, entry < 0):
            yield _with_entries(model, [*entries[:place], plain, *entries[place + 1 :]])


def _with_entries(model: Model, entries: list[fmpq]) -> Model:
    supply = iter(entries)

    def refilled(row: Vector) -> Vector:
        return tuple(next(supply) for _ in row)

    return with_parts(model, [(tuple(map(refilled, W)), refilled(v)) for W, v in parts_of(model)])
