"""Which section of a nested config.json describes which stack of layers."""

import re
from typing import Any

from symattn.errors import InputError
from symattn.models.io.checkpoints.configs import HEAD_COUNTS

Table = dict[str, Any]

_SECTION = re.compile(r"encoder|decoder|(text|vision|audio|llm|language|encoder|decoder)_config")
# Words that tensors' names and sections' names use for one thing.
_SAME = {"language": "text", "llm": "text", "lm": "text", "visual": "vision", "image": "vision"}


def _sections(table: Table) -> dict[str, Table]:
    return {
        key: value
        for key, value in table.items()
        if isinstance(value, dict)
        and (_SECTION.fullmatch(key) or "model_type" in value or _counts_heads(value))
    }


def _counts_heads(table: Table) -> bool:
    return any(key.endswith(HEAD_COUNTS) for key in table)


def is_nested(table: Table) -> bool:
    return bool(_sections(table))


def possible_sections(table: Table) -> list[Table]:
    """Every table that `section_of` might choose."""
    nested = [leaf for value in _sections(table).values() for leaf in possible_sections(value)]
    return [table, *nested] if _counts_heads(table) or not nested else nested


def section_of(table: Table, part: str) -> Table:
    """The settings of the layers whose names start with `part`."""
    sections = _sections(table)
    if not sections:
        return table
    names = part.split(".")
    # The outermost name decides: `decoder.bert.encoder` is in the decoder.
    for depth, name in enumerate(names):
        exact = [key for key in sections if key.removesuffix("_config") == name]
        alike = [key for key in sections if _words(key)[0] in _words(name)]
        # In `text_decoder` the first word is the one that tells.
        alike.sort(key=lambda key: _words(name).index(_words(key)[0]))
        if matches := exact or alike:
            inner = section_of(sections[matches[0]], ".".join(names[depth + 1 :]))
            stands_alone = "model_type" in inner or _counts_heads(inner)
            return inner if stands_alone else outer_settings(table) | inner
    # Only a model of text goes unnamed beside others.
    unnamed = [key for key in sections if _words(key)[0] in ("text", "decoder")]
    if {"vision", "video", "audio", "tower"} & {word for name in names for word in _words(name)}:
        unnamed = []
    if len(unnamed) == 1 and len(sections) == 1:
        return outer_settings(table) | section_of(sections[unnamed[0]], part)
    if _counts_heads(table) and not unnamed and "text_config" not in sections:
        return table
    if len(unnamed) == 1 and not _counts_heads(table) and "encoder" not in sections:
        return section_of(sections[unnamed[0]], part)
    raise InputError(
        f"config.json has the sections {', '.join(sections)}, and the names of the tensors do not "
        f"show which describes {part or 'this layer'}; put that section alone in config.json"
    )


def outer_settings(table: Table) -> Table:
    return {key: value for key, value in table.items() if key not in _sections(table)}


def _words(name: str) -> list[str]:
    return [_SAME.get(word, word) for word in name.split("_")]
