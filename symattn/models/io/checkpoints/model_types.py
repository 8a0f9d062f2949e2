"""What is known of each `model_type`.

`tests/models/test_against_transformers.py` compares every type in KNOWN with `transformers`, on
tiny random models.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from symattn.models.io.checkpoints import causes


@dataclass(frozen=True)
class ModelType:
    # The keys of config.json that change its attention, with the value that a missing one has.
    keys: Mapping[str, Any] = field(default_factory=dict)
    pairing: str | None = None  # of its rotary embeddings
    part: str | None = None  # the stack of layers to take, if none is asked for


def _rotary(pairing: str = "halves", **keys: Any) -> ModelType:
    usual = {"rope_theta": 10_000, "rope_scaling": None, "rope_parameters": None}
    return ModelType(usual | keys, pairing)


def _each(names: str, value: Any) -> dict[str, Any]:
    return dict.fromkeys(names.split(), value)


_GPT2 = {"scale_attn_weights": True, "scale_attn_by_inverse_layer_idx": False, "attn_mult": None}
_SOME_WINDOWS = {"sliding_window": 4096, "use_sliding_window": False, "max_window_layers": 28}

KNOWN: dict[str, ModelType] = {
    "gpt2": ModelType(_GPT2),
    "whisper": ModelType(part="encoder"),
    **_each("bert distilbert vit", ModelType()),
    **_each("llama", _rotary()),
}

# An unknown type is read by whichever of these keys it has.
UNKNOWN = ModelType(
    _GPT2
    | _each("rope_theta rope_scaling rope_parameters rotary_emb_base", None)
    | _each("partial_rotary_factor rotary_pct rotary_dim", None)
    | _each("sliding_window max_window_layers", None)
    | {"use_sliding_window": True}
)

REFUSED: dict[str, str] = {
    **_each("nezha", causes.POSITIONS),
}
