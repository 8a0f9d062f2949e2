"""A layer in a target file. An archive has no lists, so there a head's K is named `heads.3.K`."""

import re
from hashlib import sha256
from typing import Any

import numpy

from symattn.errors import InputError
from symattn.files.documents import blaming
from symattn.files.keys import match_keys
from symattn.models.layer import HEAD_KEYS, Layer
from symattn.numbers.arrays import Array
from symattn.numbers.rationals import whole_number

_KEYS = ("format", "kind", "dim", "outputs", "heads", "c")
_OF_A_HEAD = re.compile(r"heads\.(0|[1-9][0-9]{0,5})\.(.*)", re.IGNORECASE)
# How many axes a parameter of one head has.
_AXES = dict.fromkeys("KQVOWM", 2) | dict.fromkeys(("b_K", "b_Q", "b_V", "q", "frequencies"), 1)


def to_layer(document: dict[str, Any], place: str) -> Layer:
    numbered: dict[int, dict[str, Any]] = {}
    others = []
    for key, value in document.items():
        if match := _OF_A_HEAD.fullmatch(key.strip()):
            numbered.setdefault(int(match[1]), {})[match[2]] = value
        else:
            others.append((key, value))
    table = match_keys(others, (*_KEYS, *HEAD_KEYS), place)
    stacked = {key: table[key] for key in HEAD_KEYS if key in table}
    with blaming(place):
        if [bool(numbered), bool(stacked), "heads" in table].count(True) != 1:
            raise InputError("a layer needs either `heads` or its heads' stacked arrays, not both")
        if gaps := set(range(len(numbered))) - numbered.keys():
            raise InputError(f"heads.{min(gaps)} is missing")
        heads = _unstacked(stacked) if stacked else [numbered[i] for i in range(len(numbered))]
        layer = Layer(table.get("heads", heads), table.get("c"))
        for name, size in (("dim", layer.dim), ("outputs", layer.outputs)):
            if name in table and whole_number(table[name], name, 1) != size:
                raise InputError(f"{name}: it is {table[name]}, but the parameters make it {size}")
        return layer


def _unstacked(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Arrays with the heads along a first axis. A shorter one serves groups of neighbours."""
    stacks = {
        key: value
        for key, value in table.items()
        if numpy.asarray(value, None if hasattr(value, "ndim") else object).ndim > _AXES.get(key, 0)
    }
    count = max(map(len, stacks.values()), default=1)
    others = max((len(stack) for key, stack in stacks.items() if key != "frequencies"), default=1)
    if count > others and len(stacks["frequencies"][0]) == 1:
        raise InputError(
            f"frequencies: a column would make {count} heads with one each; give a flat list"
        )
    for key, stack in stacks.items():
        if not len(stack) or count % len(stack):
            raise InputError(f"{key}: it stacks {len(stack)}, which does not divide {count} heads")
    return [
        table | {key: stack[index * len(stack) // count] for key, stack in stacks.items()}
        for index in range(count)
    ]


def to_arrays(layer: Layer) -> dict[str, Array]:
    stored = layer.stored()
    arrays = {"c": _compact(stored["c"])}
    for index, head in enumerate(stored["heads"]):
        arrays |= {f"heads.{index}.{name}": _compact(value) for name, value in head.items()}
    return arrays


def _compact(value: Any) -> Array:
    """The narrowest floats that lose nothing, and else text such as "1/3"."""
    array = numpy.asarray(value)
    if array.dtype != "float64":
        return numpy.array([str(entry) for entry in array.flat]).reshape(array.shape)
    with numpy.errstate(over="ignore"):
        narrower = (array.astype(name) for name in ("float16", "float32"))
        return next((narrow for narrow in narrower if numpy.array_equal(narrow, array)), array)


def layer_digest(layer: Layer) -> str:
    digest = sha256()
    for name, array in to_arrays(layer).items():
        digest.update(f"{name} {array.dtype.str[1:]} {array.shape}".encode())
        digest.update(array.astype(array.dtype.newbyteorder("<")).tobytes())
    return digest.hexdigest()
