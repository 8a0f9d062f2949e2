"""Heads and layers of trained models as exact targets. Every float is a rational."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from symattn.errors import InputError
from symattn.files.documents import blaming
from symattn.models.attention import Attention
from symattn.models.io.checkpoints.trained import TrainedLayer
from symattn.models.layer import Layer
from symattn.models.multi_head import MultiHead


def import_layer(
    checkpoint: str | Path,
    layer: int,
    *,
    heads: int | None = None,
    coordinates: int | None = None,
    part: str | None = None,
    revision: str | None = None,
) -> Layer:
    """A whole attention layer of a checkpoint: a hub name, a folder or a safetensors file.

    `heads` stands in for a missing config.json, and `coordinates` keeps only so many of each
    token's first. `part` chooses among several stacks of layers, as in "decoder". What may make the
    result differ from the model is a `UserWarning`.
    """
    with blaming(checkpoint):
        found = TrainedLayer(checkpoint, layer, heads=heads, part=part, revision=revision)
        target = found.layer(coordinates)
    _warn(found)
    return target


def import_head(
    checkpoint: str | Path,
    layer: int,
    head: int | Sequence[int],
    *,
    output: int = 0,
    biases: bool = False,
    heads: int | None = None,
    coordinates: int | None = None,
    part: str | None = None,
    revision: str | None = None,
) -> Attention | MultiHead:
    """A head's share of coordinate `output` of a layer's output. A list of heads gives their sum.

    With `biases`, tokens get a last coordinate that must be 1. The rest is as in `import_layer`.
    """
    if head is None:
        raise InputError("import_head needs a head; import_layer gives the whole layer")
    with blaming(checkpoint):
        found = TrainedLayer(
            checkpoint, layer, head=head, heads=heads, part=part, revision=revision
        )
        target = found.heads(output, biases, coordinates)
    _warn(found)
    return target


def _warn(found: TrainedLayer) -> None:
    for text in found.warnings:
        warnings.warn(text, stacklevel=3)
