"""Where checkpoints keep the tensors of an attention layer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from symattn.errors import InputError


@dataclass(frozen=True)
class Layout:
    layer: str  # a pattern for the end of a layer's prefix, which captures its number
    projections: tuple[str, str, str]  # query, key and value: one name thrice, if they are fused
    output: str
    transposed: bool = False  # matrices are (in, out), not (out, in)
    by_head: bool = False  # a fused tensor has each head's query, key and value together
    rotary: bool = False  # models in this layout usually have rotary embeddings

    @property
    def fused(self) -> bool:
        return len(set(self.projections)) == 1


_BERT = r"layer\.(\d+)\.attention\."
_LLAMA = r"layers\.(\d+)\.self_attn\."
_PLAIN = r"layers?\.(\d+)\.attention\."
_APART = ("q_proj", "k_proj", "v_proj")
_LAYOUTS = (
    Layout(r"h\.(\d+)\.attn\.", ("c_attn",) * 3, "c_proj", transposed=True),  # GPT-2
    Layout(_BERT, ("self.query", "self.key", "self.value"), "output.dense"),
    Layout(_BERT, ("q_lin", "k_lin", "v_lin"), "out_lin"),  # DistilBERT
    Layout(_BERT, ("attention.query", "attention.key", "attention.value"), "output.dense"),  # ViT
    Layout(_PLAIN, _APART, "o_proj"),  # ViT, as transformers 5 holds it in memory
    Layout(_PLAIN, _APART, "out_proj"),  # wav2vec 2.0
    Layout(_LLAMA, _APART, "out_proj"),  # Whisper, BART, OPT, CLIP
    Layout(_LLAMA, _APART, "o_proj", rotary=True),
    Layout(_LLAMA, _APART, "dense", rotary=True),  # Phi
    Layout(_LLAMA, ("qkv_proj",) * 3, "o_proj", rotary=True),  # Phi-3
    Layout(r"h\.(\d+)\.attn\.", _APART, "out_proj", rotary=True),  # GPT-J
    Layout(_PLAIN, ("query_key_value",) * 3, "dense", by_head=True, rotary=True),  # GPT-NeoX
)


@dataclass(frozen=True)
class Place:
    """One layer in a checkpoint."""

    layout: Layout
    prefix: str  # the start of its tensors' names
    part: str  # the start of the prefix that the layers of one stack share, such as "model.encoder"
    number: int


def find_layer(names: Iterable[str], number: int, part: str | None) -> Place:
    """The only layer of that number, among those whose names have `part` in them."""
    places = _places(set(names))
    if not places:
        raise InputError(
            "its tensors are in no layout that symattn knows: those of GPT-2, BERT, Llama, ViT, "
            "Whisper and their kin"
        )
    parts = ", ".join(sorted({place.part or place.prefix.partition(".")[0] for place in places}))
    if part is not None:
        # The earliest mention counts: `decoder.bert.encoder` is not the encoder.
        depths = {place: f".{place.prefix}".find(f".{part.strip('.')}.") for place in places}
        least = min((depth for depth in depths.values() if depth >= 0), default=None)
        places = [place for place in places if depths[place] == least]
        if not places:
            raise InputError(
                f"it has no part {part!r} with layers that symattn knows: only {parts}"
            )
    found = [place for place in places if place.number == number]
    if not found:
        last = max(place.number for place in places)
        raise InputError(f"it has no layer {number}; the last is {last}")
    if len(found) > 1:
        prefixes = ", ".join(sorted(place.prefix.rstrip(".") for place in found))
        raise InputError(f"it has several layers {number}: {prefixes}; choose one with --part")
    return found[0]


def _places(names: set[str]) -> list[Place]:
    places = []
    for layout in _LAYOUTS:
        query = re.escape(f"{layout.projections[0]}.weight")
        pattern = re.compile(rf"((?:(.*)\.)?{layout.layer}){query}")
        for match in filter(None, map(pattern.fullmatch, names)):
            if f"{match[1]}{layout.output}.weight" in names:
                places.append(Place(layout, match[1], match[2] or "", int(match[3])))
    return places
