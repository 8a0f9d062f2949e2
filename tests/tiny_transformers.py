"""Tiny random models of `transformers`, and what their attention layers take in and give out."""

import inspect
from copy import deepcopy

import numpy
import torch
import transformers
from safetensors.torch import load_file

_DIM, _HEADS, _LAYERS, _TOKENS = 32, 4, 2, 13
_SIZES = {
    "hidden_size n_embd d_model dim embedding_size word_embed_proj_dim embed_dim": _DIM,
    "num_attention_heads n_head n_heads encoder_attention_heads decoder_attention_heads": _HEADS,
    "num_hidden_layers n_layer n_layers num_layers encoder_layers decoder_layers": _LAYERS,
    "intermediate_size ffn_dim encoder_ffn_dim decoder_ffn_dim hidden_dim n_inner": 16,
    "moe_intermediate_size shared_expert_intermediate_size projection_dim": 16,
    "num_key_value_heads num_local_experts num_experts num_experts_per_tok": 2,
    "head_dim": _DIM // _HEADS,
    "rotary_dim": 4,
    "image_size": 12,
    "patch_size": 4,
    "vocab_size": 64,
    "pad_token_id": 0,
    "bos_token_id eos_token_id decoder_start_token_id": 1,
    "max_source_positions": _TOKENS,
    "conv_dim": (8,) * 7,
}


def tiny_config(name, **changes):
    kind = transformers.CONFIG_MAPPING[name]
    if name == "big_bird":
        changes = {"attention_type": "original_full"} | changes
    return kind.from_dict(_shrunk(kind().to_dict()) | deepcopy(changes))


def _shrunk(table):
    sizes = {key: size for keys, size in _SIZES.items() for key in keys.split()}
    for key in ("layer_types", "no_rope_layers", "out_features", "out_indices", "stage_names"):
        table.pop(key, None)
    return {
        key: _shrunk(value) if key.endswith("_config") and value else sizes.get(key, value)
        for key, value in table.items()
    }


def randomised(model):
    """Freshly made weights are so small that every softmax is flat, and biases are zero."""
    torch.manual_seed(0)
    for parameter in model.parameters():
        if parameter.requires_grad:  # tables of sines are fixed
            torch.nn.init.normal_(parameter, std=0.3)
    return model.eval()


def tiny_model(name, **changes):
    config = tiny_config(name, **changes)
    return randomised(transformers.AutoModel.from_config(config, attn_implementation="eager"))


def run(model, tokens=_TOKENS):

    config, takes = model.config, inspect.signature(model.forward).parameters
    ids = torch.randint(2, 64, (1, tokens))
    inputs = {}
    if "input_ids" in takes:
        inputs["input_ids"] = ids
    if "decoder_input_ids" in takes:
        inputs["decoder_input_ids"] = ids
    if "pixel_values" in takes:
        size = getattr(config, "vision_config", config).image_size
        inputs["pixel_values"] = torch.randn(1, 3, size, size)
    if "input_values" in takes:
        inputs["input_values"] = torch.randn(1, 4000)
    if "input_features" in takes:
        frames = 2 * config.max_source_positions
        inputs["input_features"] = torch.randn(1, config.num_mel_bins, frames)
    return model(**inputs)


def activations(model, weights, place, forward=run):
    """The rows that enter the layer at that place in the file, and its output at the last one."""
    tensors, seen = load_file(weights), {}

    def module_with(name):
        weight = tensors[f"{place.prefix}{name}.weight"].float()
        owners = (m for m in model.modules() if isinstance(getattr(m, "weight", 0), torch.Tensor))
        return next(m for m in owners if torch.equal(m.weight.float(), weight))

    hooks = [
        module_with(place.layout.projections[0]).register_forward_hook(
            lambda module, given, result: seen.update(X=given[0].clone())
        ),
        module_with(place.layout.output).register_forward_hook(
            lambda module, given, result: seen.update(Y=result.clone())
        ),
    ]
    with torch.no_grad():
        forward(model)
    for hook in hooks:
        hook.remove()
    X, Y = (seen[name].double().reshape(-1, seen[name].shape[-1]).numpy() for name in "XY")
    return X, Y[-1]


def relative_error(found, expected):
    return numpy.linalg.norm(found - expected) / numpy.linalg.norm(expected)
