"""Why two models agree, in words. Heads and units are counted from 0."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.equivalence.canonical import known_heads, upright
from symattn.models.transformer import Transformer
from symattn.numbers.matrices import Matrix, leading_entry, transpose

_NAMES = ("A", "B")


class _Part(NamedTuple):
    """A head or a unit, which merges with those that have its key."""

    key: Matrix
    side: int
    number: int


def why_equal(first: Model, second: Model) -> list[str]:
    """For models that agree on all inputs."""
    models = first, second
    if first == second:
        heads = zip(first.as_heads() or (), second.as_heads() or (), strict=True)
        if any(x.factors != y.factors for x, y in heads):
            return ["the factors differ, but they multiply to the same W = K^T Q and v = V^T w_o"]
        return ["the parameters are the same"]
    if (ours := first.as_transformer()) and (theirs := second.as_transformer()):
        if ours.network.kinks or any(ours.network.linear):
            return [*_units(ours, theirs), "W is the same"]
        return ["both networks are 0, so W has no effect"]
    linear = [
        f"the kinks of the units of {name} cancel, so it is the head (W, A w_o/2)"
        for name, model in zip(_NAMES, models, strict=True)
        if model.as_transformer()
    ]
    return [*linear, *_merges([known_heads(model) for model in models])]


def why_equal_on_short_inputs(first: Model, second: Model, length: int) -> list[str]:
    """For models that agree up to length 1 or 2, and differ on longer inputs."""
    if length == 1:
        same = "network" if first.as_transformer() else "sum of all v"
        return [f"one token shows only the {same}, which is the same"]
    sides = [known_heads(first), known_heads(second)]
    parts = [
        _Part(upright(head.score_matrix)[0], side, number)
        for side, heads in enumerate(sides)
        for number, head in enumerate(heads)
        if leading_entry(head.score_matrix)
    ]
    return [
        "the sum of all v is the same",
        *(
            f"{_both('head', group)}: one W up to sign, and v(W) - v(-W) is "
            + ("the same in A and B" if all(group) else "0")
            for group in _groups(parts)
        ),
        "two tokens show nothing else, since s(t) + s(-t) = 1",
    ]


def _merges(sides: Sequence[Sequence[Attention]]) -> Iterator[str]:
    parts = []
    for side, heads in enumerate(sides):
        for number, head in enumerate(heads):
            if any(head.value_vector):
                parts.append(_Part(head.score_matrix, side, number))
            else:
                yield f"head {number} of {_NAMES[side]} has v = 0, so it adds nothing"
    for group in _groups(parts):
        merged = []
        for side, numbers in enumerate(group):
            named = _named("head", numbers, side)
            vs = (sides[side][number].value_vector for number in numbers)
            if any(sum(column) for column in zip(*vs, strict=True)):
                merged.append(named)
            elif numbers:
                yield f"{named} share W, and their v cancel"
        if merged and max(map(len, group)) == 1:
            yield f"{merged[0]} is {merged[1]}"
        elif merged:
            yield f"{merged[0]} and {merged[1]} share W, and merge to the same v"
    if not any(sides):
        yield "neither has a head"


def _units(first: Transformer, second: Transformer) -> Iterator[str]:
    parts = []
    for side, model in enumerate((first, second)):
        for number, column in enumerate(transpose(model.hidden_matrix)):
            if (leading := leading_entry((column,))) and model.output_vector[number]:
                parts.append(_Part((tuple(x / leading for x in column),), side, number))
            else:
                yield f"unit {number} of {_NAMES[side]} is dead"
    for group in _groups(parts):
        kink = "the same kink" if all(group) else "kinks that cancel"
        yield f"{_both('unit', group)} are parallel, with {kink}"
    yield "the linear part A w_o/2 is the same"


def _groups(parts: list[_Part]) -> list[tuple[list[int], list[int]]]:
    """For each key, the numbers of its parts in A and in B."""
    groups = []
    for _, members in groupby(sorted(parts), key=lambda part: part.key):
        numbers: tuple[list[int], list[int]] = [], []
        for part in members:
            numbers[part.side].append(part.number)
        groups.append(numbers)
    return sorted(groups, key=lambda group: (not group[0], group))


def _named(noun: str, numbers: list[int], side: int) -> str:
    nouns = noun if len(numbers) == 1 else f"{noun}s"
    return f"{nouns} {', '.join(map(str, numbers))} of {_NAMES[side]}"


def _both(noun: str, group: tuple[list[int], list[int]]) -> str:
    return " and ".join(_named(noun, found, side) for side, found in enumerate(group) if found)
