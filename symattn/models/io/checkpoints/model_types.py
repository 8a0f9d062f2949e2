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
_PLAIN = """
    bert bert-generation camembert data2vec-text distilbert electra ernie layoutlm markuplm
    megatron-bert rembert roberta roberta-prelayernorm splinter tapas xlm-roberta xlm-roberta-xl
    vit beit data2vec-vision deit dinov2 dinov2_with_registers ijepa vit_mae vit_msn
    clip_text_model clip_vision_model siglip_vision_model
    openai-gpt bart biogpt blenderbot m2m_100 marian mbart opt pegasus xglm
    data2vec-audio hubert wav2vec2
"""

KNOWN: dict[str, ModelType] = {
    **_each(_PLAIN, ModelType()),
    **_each("gpt2 imagegpt", ModelType(_GPT2)),
    "big_bird": ModelType({"attention_type": "block_sparse"}),
    "whisper": ModelType(part="encoder"),
    **_each("llama olmo", _rotary()),
    "gemma": _rotary(head_dim=256),
    "mistral": _rotary(sliding_window=4096),
    "mixtral": _rotary(rope_theta=10**6, sliding_window=None),
    "starcoder2": _rotary(sliding_window=None),
    "qwen2": _rotary(sliding_window=4096, use_sliding_window=False, max_window_layers=28),
    "smollm3": _rotary(
        rope_theta=2 * 10**6,
        no_rope_layers=None,
        no_rope_layer_interval=4,
        use_sliding_window=False,
        sliding_window=None,
    ),
    **_each("granite granitemoe", _rotary(attention_multiplier=1)),
    "phi": _rotary(partial_rotary_factor="0.5"),
    "phi3": _rotary(partial_rotary_factor=1, sliding_window=None),
    "stablelm": _rotary(partial_rotary_factor="0.25"),
    "gpt_neox": _rotary(rotary_emb_base=None, rotary_pct=None, partial_rotary_factor="0.25"),
    "cohere": _rotary("adjacent", rope_theta=500_000),
    "ernie4_5": _rotary("adjacent", rope_theta=500_000),
    "helium": _rotary("adjacent", rope_theta=100_000),
    **_each("glm glm4", _rotary("adjacent", partial_rotary_factor="0.5")),
    "roformer": ModelType({}, "adjacent"),
    "gptj": ModelType({"rotary_dim": 64, "rotary": True}, "adjacent"),
}

# An unknown type is read by whichever of these keys it has.
UNKNOWN = ModelType(
    _GPT2
    | _each("attention_multiplier rope_theta rope_scaling rope_parameters rotary_emb_base", None)
    | _each("partial_rotary_factor rotary_pct rotary_dim sliding_window max_window_layers", None)
    | {"use_sliding_window": True}
)

# Types whose tensors are named like those above, or nearly, but whose attention is another.
REFUSED: dict[str, str] = {
    **_each("nezha deberta deberta-v2 mpnet t5 mt5 bloom mpt wavlm vits", causes.POSITIONS),
    **_each("swin swinv2 donut-swin maskformer-swin", causes.POSITIONS),
    **_each("layoutlmv2 layoutlmv3 bros lilt", causes.BOXES),
    **_each("longformer pegasus_x", causes.WINDOW),
    **_each("nystromformer yoso mra", causes.APPROXIMATE),
    **_each("codegen falcon qwen modernbert nomic_bert", causes.OTHER_ROTARY),
    **_each("cohere2 ernie4_5_moe llama4_text", causes.OTHER_ROTARY),
    **_each("qwen3 qwen3_moe olmo2 olmo3 olmoe gemma3_text nanochat", causes.NORMED),
    "gemma2": causes.CAPPED,
    "gpt_oss": causes.SINKS,
    "convbert": causes.CONVOLVED,
    "diffllama": causes.DIFFERENTIAL,
    **_each("detr conditional_detr table-transformer", causes.OTHER_INPUTS),
    "falcon_h1": causes.SCALED,
}
