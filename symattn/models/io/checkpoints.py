"""One head of a trained model as an exact target. Every float is a rational."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.files.checkpoints import Checkpoint
from symattn.files.documents import blaming
from symattn.models.attention import Attention
from symattn.models.multi_head import MultiHead
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.matrices import Matrix, to_list, to_matrix, to_vector
from symattn.numbers.rationals import to_rational, whole_number


@dataclass(frozen=True)
class _Layout:
    layer: str  # a pattern for the start of a layer's names, which captures its number
    projections: tuple[str, str, str]  # query, key and value
    output: str
    # GPT-2 stores matrices as (in, out), and its three projections side by side in one.
    fused: bool = False


_LAYOUTS = (
    _Layout(r"h\.(\d+)\.attn\.", ("c_attn",) * 3, "c_proj", fused=True),
    _Layout(r"layer\.(\d+)\.attention\.", ("self.query", "self.key", "self.value"), "output.dense"),
    _Layout(r"layer\.(\d+)\.attention\.", ("q_lin", "k_lin", "v_lin"), "out_lin"),
)
_HEAD_COUNTS = ("n_head", "num_attention_heads", "n_heads")
# Families whose configuration need not mention their rotary embedding.
_ROTARY_FAMILIES = ("llama", "mistral", "gptj", "gpt_neox", "roformer", "qwen", "falcon", "codegen")


def import_head(
    checkpoint: str | Path,
    layer: int,
    head: int | Sequence[int],
    *,
    output: int = 0,
    biases: bool = False,
    heads: int | None = None,
    coordinates: int | None = None,
) -> Attention | MultiHead:
    """A head of a GPT-2 or BERT checkpoint: a hub name, a folder or a safetensors file.

    The target gives the head's share of coordinate `output` of the layer's output. With `biases`,
    tokens get a last coordinate that must be 1. `heads` stands in for a missing config.json.
    A list of heads gives their sum, and `coordinates` keeps only so many of each token's first.
    """
    several = isinstance(head, list | tuple | range)
    wanted = to_list(head, "--head", "heads") if several else [head]
    with blaming(checkpoint):
        source = Checkpoint(checkpoint)
        _require_one_score_matrix(source.config)
        layer = whole_number(layer, "--layer", 0)
        layout, prefix = _find_layer(source, layer)
        output_name = f"{prefix}{layout.output}.weight"
        shape = source.shape(output_name)
        if len(shape) != 2 or not 0 < max(shape) < MAX_DIM:
            raise InputError(f"{output_name} has shape {shape}, not that of a matrix in the limits")
        inner, dim = shape if layout.fused else shape[::-1]
        count = _head_count(source.config, heads, inner)
        size = inner // count
        numbers = [whole_number(number, "--head", 0, count - 1) for number in wanted]
        if len(set(numbers)) < len(numbers):
            raise InputError("--head names one head twice")
        kept = dim if coordinates is None else whole_number(coordinates, "--coordinates", 1, dim)
        output = whole_number(output, "--output", 0, dim - 1)
        scale = to_rational(_score_scale(source.config, size))
        if source.config.get("scale_attn_by_inverse_layer_idx"):
            scale /= layer + 1

        def read(start: int) -> Attention:
            whole = (
                _projection(source, layout, prefix, index, (inner, dim), start, size, biases)
                for index in range(3)
            )
            Q, K, V = ([row[:kept] + row[dim:] for row in matrix] for matrix in whole)
            ours, column = slice(start, start + size), slice(output, output + 1)
            w_o = source.read(output_name, *((ours, column) if layout.fused else (column, ours)))
            scaled_Q = [[entry * scale for entry in row] for row in Q]
            return Attention(K=K, Q=scaled_Q, V=V, w_o=to_vector(w_o.ravel(), output_name))

        found = [read(size * number) for number in numbers]
        return MultiHead(found) if several else found[0]


def _score_scale(config: dict[str, Any], size: int) -> Any:
    if config.get("scale_attn_weights") is False:
        return 1
    root = math.isqrt(size)
    return f"1/{root}" if root * root == size else 1 / math.sqrt(size)


def _require_one_score_matrix(config: dict[str, Any]) -> None:
    positions = str(config.get("position_embedding_type") or "absolute")
    if (
        positions in ("rotary", "rope")
        or str(config.get("model_type")).startswith(_ROTARY_FAMILIES)
        or any(value and key.startswith(("rope_", "rotary")) for key, value in config.items())
    ):
        raise _rotary()
    if positions != "absolute":
        raise InputError(
            f"its scores depend on the tokens' positions ({positions}), so no single W gives them"
        )


def _rotary() -> InputError:
    return InputError(
        "it uses rotary position embeddings, which turn queries and keys by their positions, "
        "so no single W gives its scores"
    )


def _find_layer(source: Checkpoint, layer: int) -> tuple[_Layout, str]:
    """The layout, and the start of the names of that layer's tensors."""
    if any("rotary" in name for name in source.names):
        raise _rotary()
    if any("relative_attention" in name or "distance_embedding" in name for name in source.names):
        raise InputError("its scores depend on the tokens' positions, so no single W gives them")
    for layout in _LAYOUTS:
        pattern = re.compile(rf"((?:.*\.)?{layout.layer}){layout.projections[0]}\.weight")
        matches = list(filter(None, map(pattern.fullmatch, source.names)))
        prefixes = sorted(match[1] for match in matches if int(match[2]) == layer)
        if len(prefixes) == 1:
            return layout, prefixes[0]
        if prefixes:
            raise InputError(f"it has several layers {layer}: {', '.join(prefixes)}")
        if matches:
            last = max(int(match[2]) for match in matches)
            raise InputError(f"it has no layer {layer}; the last is {last}")
    llama = any(".self_attn.o_proj." in name for name in source.names)
    raise InputError(
        "its tensors are in neither the GPT-2 nor the BERT layout"
        + ("; they look like Llama's, whose rotary embeddings leave no single W" if llama else "")
    )


def _head_count(config: dict[str, Any], given: int | None, width: int) -> int:
    stated = next((config[key] for key in _HEAD_COUNTS if key in config), None)
    if stated is None and given is None:
        raise InputError("no config.json says how many heads a layer has; give --heads")
    count = whole_number(stated if given is None else given, "the number of heads", 1, width)
    if stated is not None and count != whole_number(stated, "the number of heads", 1):
        raise InputError(f"--heads is {count}, but config.json says {stated}")
    if config.get("pruned_heads"):
        raise InputError("some of its heads are pruned, so the others' numbers are unclear")
    if width % count:
        raise InputError(f"{count} heads do not divide the width {width}")
    return count


def _projection(
    source: Checkpoint,
    layout: _Layout,
    prefix: str,
    index: int,
    shape: tuple[int, int],
    start: int,
    size: int,
    biases: bool,
) -> Matrix:
    """The head's rows of the query, key or value projection, with any bias as a last column."""
    inner, dim = shape
    weight, bias = (f"{prefix}{layout.projections[index]}.{part}" for part in ("weight", "bias"))
    outputs = 3 * inner if layout.fused else inner
    source.require_shape(weight, (dim, outputs) if layout.fused else (outputs, dim))
    start += index * inner if layout.fused else 0
    ours, everything = slice(start, start + size), slice(None)
    block = source.read(weight, everything, ours).T if layout.fused else source.read(weight, ours)
    rows = to_matrix(block, weight)
    if not biases:
        return rows
    if bias not in source.names:
        return tuple((*row, to_rational(0)) for row in rows)
    source.require_shape(bias, (outputs,))
    offsets = to_vector(source.read(bias, ours), bias)
    return tuple((*row, offset) for row, offset in zip(rows, offsets, strict=True))
