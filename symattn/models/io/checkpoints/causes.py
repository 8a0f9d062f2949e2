"""Why a trained layer is not a sum of plain heads, and the signs of each cause."""

POSITIONS = "its scores depend on the tokens' positions, so no single W gives them"
BOXES = "its scores depend on the tokens' boxes on the page, so no single W gives them"
ROTARY = (
    "it uses rotary position embeddings, which turn queries and keys by their positions, "
    "so no single W gives its scores"
)
OTHER_ROTARY = "it uses rotary position embeddings of a kind that symattn does not follow"
WINDOW = "a token attends only to a sliding window, or to blocks, of the others"
APPROXIMATE = "it only approximates softmax attention"
MULTI_QUERY = "it uses multi-query attention in a fused tensor, a layout that symattn does not read"
NORMED = "it normalises its queries and keys, so its scores are not bilinear"
INNER_NORM = "it normalises the heads' outputs before it projects them"
CAPPED = "it caps or clips its scores or projections, so its scores are not bilinear"
SINKS = "its softmax has a sink, which takes a share of the weight"
DIFFERENTIAL = "it takes the difference of two softmaxes"
GATED = "it gates the heads' outputs by the query token"
CONVOLVED = "it mixes neighbouring tokens by a convolution"
SCALED = "it scales its queries, keys or scores in a way that symattn does not follow"
OTHER_INPUTS = "its queries, keys and values are not all linear maps of the same tokens"
QUANTISED = "its weights are quantised"
PRUNED = "some of its heads are pruned, so the others' numbers are unclear"

# Keys of config.json that rule a layer out when they are on, whatever the model type.
KEYS = {
    "alibi": POSITIONS,
    "use_alibi": POSITIONS,
    "relative_attention": POSITIONS,
    "use_relative_position": POSITIONS,
    "use_relative_position_bias": POSITIONS,
    "use_shared_relative_position_bias": POSITIONS,
    "has_relative_attention_bias": POSITIONS,
    "has_spatial_attention_bias": BOXES,
    "rotary_value": OTHER_ROTARY,
    "attention_window": WINDOW,
    "attention_chunk_size": WINDOW,
    "multi_query": MULTI_QUERY,
    "qk_layernorm": NORMED,
    "qk_norm": NORMED,
    "use_qk_norm": NORMED,
    "attn_logit_softcapping": CAPPED,
    "clip_qkv": CAPPED,
    "quantization_config": QUANTISED,
    "quant_mode": QUANTISED,
    "pruned_heads": PRUNED,
}

# Patterns for the names of a layer's further tensors.
TENSORS = {
    r"relative_|distance_embedding|rel_pos|position_bias|positions_encoding": POSITIONS,
    r"(\b|_)(q|k|query|key)_?(layer)?_?norm": NORMED,
    r"sub_norm|inner_attn_ln": INNER_NORM,
    r"sinks": SINKS,
    r"gate|\bg_proj": GATED,
    r"conv": CONVOLVED,
    r"lora_|\b[qv]_bias|dense_bias": "symattn does not add this tensor to its projection",
    r"weight_scale|scale_inv|qweight|\bSCB": QUANTISED,
}
