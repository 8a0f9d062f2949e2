"""A checkpoint's config.json, read as `transformers` reads it."""

import math
import re
from typing import Any

from flint import fmpq

from symattn.errors import InputError
from symattn.files.documents import blaming
from symattn.models.io.checkpoints import causes
from symattn.models.io.checkpoints.model_types import KNOWN, REFUSED, UNKNOWN
from symattn.numbers.rationals import positive_rational, shorten, to_rational, whole_number

HEAD_COUNTS = ("n_head", "num_attention_heads", "n_heads", "attention_heads")
# A shorter window changes the function on everyday inputs, and a longer one only on rare ones.
_SHORTEST_WINDOW = 1024
_NAMES_ATTENTION = re.compile(
    r"attn|attention|rope(?!rt)|rotary|alibi|softcap|softmax|sliding|window|sink|"
    r"(?<![a-z])(qk|qkv|query|mup)(?![a-z])|relative_pos|rel_pos|position_bias",
    re.IGNORECASE,
)
# These say how attention is trained or run, or what the tensors' names and shapes show anyway.
_HARMLESS = re.compile(
    r".*(drop|implementation|flash|cross_attention|attention_heads).*|output_attentions|"
    r"reorder_and_upcast_attn|(use_)?(attention|qkv)_bias|attention_softmax_in_fp32|"
    r"use_bidirectional_attention|adapter_attn_dim"
)
_HARMLESS_WHEN_OFF = {*causes.KEYS, *UNKNOWN.keys, "rope_interleaved"} - {"scale_attn_weights"}


class Config:
    """The settings of one stack of layers. Numbers are still text, as the JSON had them."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.table = table
        self.name = str(table.get("model_type") or "")
        self.type = KNOWN.get(self.name, UNKNOWN)

    def setting(self, key: str) -> Any:
        """A key's value or default, or None if this type of model takes no notice of it."""
        return self.table.get(key, self.type.keys[key]) if key in self.type.keys else None

    def flag(self, key: str) -> bool:
        return is_on(self.setting(key), key)

    def names_rotary(self) -> bool:
        return self.table.get("position_embedding_type") in ("rotary", "rope") or any(
            key.startswith(("rope_", "rotary")) and _is_set(value)
            for key, value in self.table.items()
        )

    def require_plain_heads(self) -> None:
        """Refuse what the config alone shows to be another function."""
        if self.name in REFUSED:
            raise InputError(f"model_type {self.name}: {REFUSED[self.name]}")
        for key, cause in causes.KEYS.items():
            if _is_set(self.table.get(key)):
                raise InputError(f"{key}: {cause}")
        for key in ("position_embedding_type", "position_embeddings_type"):
            positions = str(self.table.get(key) or "absolute")
            if positions not in ("absolute", "rotary", "rope"):
                raise InputError(f"{key} {shorten(positions)}: {causes.POSITIONS}")
        if self.setting("attention_type") not in (None, "original_full"):
            raise InputError(f"attention_type: {causes.WINDOW}")
        if self.names_rotary() and self.type is not UNKNOWN and not self.type.pairing:
            raise InputError(causes.OTHER_ROTARY)

    def head_count(self, given: int | None, part: str = "") -> int | None:
        stacks = [word for word in part.split(".") if word in ("encoder", "decoder")]
        keys = [*(f"{stack}_attention_heads" for stack in reversed(stacks)), *HEAD_COUNTS]
        key = next((key for key in keys if self.table.get(key) is not None), None)
        count = None if given is None else whole_number(given, "--heads", 1)
        if key is None:
            return count
        stated = whole_number(self.table[key], key, 1)
        if count not in (None, stated):
            raise InputError(f"--heads is {count}, but config.json says {stated}")
        return stated

    def layer_count(self) -> int | None:
        """Where the model has one stack of layers."""
        if self.type is UNKNOWN or self.table.get("is_encoder_decoder"):
            return None
        return self.count("num_hidden_layers") or self.count("n_layer") or self.count("n_layers")

    def count(self, key: str) -> int | None:
        value = self.table.get(key)
        return None if value is None else whole_number(value, key, 1)

    def scale(self, width: int, layer: int) -> fmpq:
        """The factor on a query's product with a key. An irrational one is its float64 value."""
        root = math.isqrt(width)
        scale = fmpq(1, root) if root * root == width else to_rational(1 / math.sqrt(width))
        if (multiplier := self.setting("attention_multiplier")) is not None:
            scale = positive_rational(multiplier, "attention_multiplier")
        if (multiplier := self.setting("attn_mult")) is not None:
            scale = positive_rational(multiplier, "attn_mult") / width
        if "scale_attn_weights" in self.type.keys and not self.flag("scale_attn_weights"):
            scale = fmpq(1)
        return scale / (layer + 1) if self.flag("scale_attn_by_inverse_layer_idx") else scale

    def of_layer(self, key: str, layer: int) -> Any:
        """This layer's entry in a list with one for each, or None if there is no list."""
        entries = self.table.get(key)
        if entries is not None and not (isinstance(entries, list) and layer < len(entries)):
            raise InputError(f"{key} has no entry for layer {layer}")
        return entries and entries[layer]

    def window(self, layer: int) -> int | None:
        """How many tokens a query sees, if that is limited. A short window is refused."""
        size, kind = self.setting("sliding_window"), self.of_layer("layer_types", layer)
        if kind not in (None, "full_attention", "sliding_attention"):
            raise InputError(f"layer_types: layer {layer} is {shorten(str(kind))}")
        if "use_sliding_window" in self.type.keys and not self.flag("use_sliding_window"):
            return None
        if "use_sliding_window" not in self.type.keys:
            kind = None  # such a type gives every layer the window
        first = whole_number(self.setting("max_window_layers") or 0, "max_window_layers", 0)
        if size is None or kind == "full_attention" or (kind is None and layer < first):
            return None
        window = whole_number(size, "sliding_window", 1)
        if window < _SHORTEST_WINDOW:
            raise InputError(f"sliding_window is {window}: {causes.WINDOW}")
        return window

    def doubts(self, outer: dict[str, Any]) -> list[str]:
        """Warnings of what may change the function: here, or in the settings around a section."""
        doubts = []
        if self.type is UNKNOWN:
            subject = (
                f"the model type {shorten(self.name)!r} has not been compared with transformers"
                if self.name
                else "no config.json names the model type"
            )
            doubts.append(f"{subject}: check the target against the model's own forward pass")
        elif (outer | self.table).get("auto_map"):
            doubts.append(
                f"config.json names the model's own code (auto_map), which may differ from the "
                f"{self.name} of transformers that the target follows"
            )
        for key, value in (outer | self.table).items():
            followed = key in self.type.keys and key in self.table
            understood = followed or _HARMLESS.fullmatch(key)
            off = key in _HARMLESS_WHEN_OFF and not _is_set(value)
            if _NAMES_ATTENTION.search(key) and not understood and not off:
                doubts.append(
                    f"config.json has {shorten(key)}, which symattn does not follow: "
                    "if it changes attention, the target is another function"
                )
        return doubts


def is_on(value: Any, key: str) -> bool:
    """A switch, as Python would take it: 0 and null are off."""
    if value is None or isinstance(value, bool):
        return bool(value)
    with blaming(f"{key} must be true or false"):
        return bool(to_rational(value))


def _is_set(value: Any) -> bool:
    return bool(value) and value not in ("0", "0.0")
