"""The angles of rotary embeddings, in float64, from a config."""

import math
from dataclasses import dataclass
from typing import Any

import numpy

from symattn.errors import InputError
from symattn.files.documents import blaming
from symattn.models.io.checkpoints import causes
from symattn.models.io.checkpoints.configs import Config, is_on
from symattn.numbers.arrays import Array, rounded
from symattn.numbers.rationals import positive_rational, shorten, whole_number

_COMMON_KEYS = ("type", "rope_type", "rope_theta", "partial_rotary_factor")
_TRAINED_LENGTH = "original_max_position_embeddings"
_KEYS = {
    "default": (),
    "linear": ("factor",),
    "llama3": ("factor", "low_freq_factor", "high_freq_factor"),
    "yarn": (
        *("factor", "attention_factor", "mscale", "mscale_all_dim"),
        *("beta_fast", "beta_slow", "truncate"),
    ),
}


@dataclass(frozen=True)
class Rotation:
    frequencies: Array
    pairing: str
    gain: float  # a factor on the coordinates that turn, in queries and in keys


def rope_parameters(config: Config) -> dict[str, Any]:
    """Old and new spellings in one table. A kind of scaling that we do not follow is refused."""
    key = "rope_scaling" if config.setting("rope_scaling") else "rope_parameters"
    given = config.setting(key) or {}
    if not isinstance(given, dict):
        raise InputError(f"{key}: expected an object, found {shorten(repr(given))}")
    kind = str(given.get("rope_type") or given.get("type") or "default")
    if kind in ("dynamic", "longrope", "su"):
        raise InputError(
            f"{key} {kind}: its rotary angles change with the length of the sequence, "
            "so no one layer gives them"
        )
    if kind not in _KEYS:
        raise InputError(f"{key} {shorten(kind)}: {causes.OTHER_ROTARY}")
    for name in given:
        if name not in (*_COMMON_KEYS, _TRAINED_LENGTH, "finetuned", *_KEYS[kind]):
            raise InputError(f"{key} has {shorten(name)}: {causes.OTHER_ROTARY}")
    outer = {
        "rope_theta": config.setting("rotary_emb_base") or config.setting("rope_theta"),
        "partial_rotary_factor": config.setting("rotary_pct")
        or config.setting("partial_rotary_factor"),
        _TRAINED_LENGTH: config.table.get("max_position_embeddings"),
    }
    overriding = {_TRAINED_LENGTH: config.table.get(_TRAINED_LENGTH), "rope_type": kind}
    return {
        name: value
        for table in (outer, given, overriding)
        for name, value in table.items()
        if value is not None
    }


def rotation(config: Config, width: int, layer: int) -> Rotation | None:
    """How heads of that width turn their queries and keys, if this layer does."""
    if "no_rope_layers" in config.type.keys and not _layer_turns(config, layer):
        return None
    parameters = rope_parameters(config)
    turned = int(width * _number(parameters, "partial_rotary_factor", 1))
    if turned != width and not {"partial_rotary_factor", "rotary_pct"} & set(config.type.keys):
        raise InputError(f"partial_rotary_factor: {causes.OTHER_ROTARY}")
    if (stated := config.setting("rotary_dim")) is not None:
        turned = whole_number(stated, "rotary_dim", 2)
    if turned % 2 or not 0 < turned <= width:
        raise InputError(f"rotary embeddings cannot pair {turned} of a head's {width} coordinates")
    base = _number(parameters, "rope_theta", 10_000)
    frequencies, gain = 1 / base ** (numpy.arange(0, turned, 2) / turned), 1.0
    with blaming(f"rope_scaling {parameters['rope_type']}"):
        if parameters["rope_type"] != "default":
            slowed = frequencies / _number(parameters, "factor")
            kept = _share_kept(parameters, frequencies, base)
            frequencies = kept * frequencies + (1 - kept) * slowed
        if parameters["rope_type"] == "yarn":
            gain = _yarn_gain(parameters)
    return Rotation(frequencies, config.type.pairing or "halves", gain)


def _layer_turns(config: Config, layer: int) -> bool:
    # Despite its name, the list has a 1 for each layer that has rotary embeddings.
    if (entry := config.of_layer("no_rope_layers", layer)) is not None:
        return is_on(entry, "no_rope_layers")
    interval = whole_number(config.setting("no_rope_layer_interval"), "no_rope_layer_interval", 1)
    return (layer + 1) % interval != 0


def _share_kept(parameters: dict[str, Any], frequencies: Array, base: float) -> Array:
    """Each frequency is a mean of itself, with this weight, and of itself slowed by the factor."""
    if parameters["rope_type"] == "linear":
        return numpy.zeros(len(frequencies))
    length = _number(parameters, _TRAINED_LENGTH)
    if parameters["rope_type"] == "llama3":
        turns = frequencies * length / math.tau
        slow, fast = _number(parameters, "low_freq_factor"), _number(parameters, "high_freq_factor")
        return _ramp(turns, slow, fast)
    if base <= 1:
        raise InputError("rope_theta must be above 1")
    # YaRN's ramp is in the index, between those that make so many turns over the trained length.
    count = len(frequencies)
    first, last = (
        count * math.log(length / (math.tau * turns), base)
        for turns in (_number(parameters, "beta_fast", 32), _number(parameters, "beta_slow", 1))
    )
    if is_on(parameters.get("truncate", True), "truncate"):
        first, last = math.floor(first), math.ceil(last)
    return 1 - _ramp(numpy.arange(count), max(first, 0), min(last, 2 * count - 1))


def _ramp(values: Array, start: float, end: float) -> Array:
    """0 up to the start, and 1 from the end."""
    return numpy.asarray(numpy.clip((values - start) / ((end - start) or 1e-3), 0, 1))


def _yarn_gain(parameters: dict[str, Any]) -> float:
    growth = max(0, math.log(_number(parameters, "factor"))) / 10
    keys = ("mscale", "mscale_all_dim")
    if all(is_on(parameters.get(key), key) for key in keys):
        above, below = (1 + growth * _number(parameters, key) for key in keys)
        return _number(parameters, "attention_factor", above / below)
    return _number(parameters, "attention_factor", 1 + growth)


def _number(parameters: dict[str, Any], key: str, default: float | None = None) -> float:
    if key not in parameters and default is None:
        raise InputError(f"{key} is missing")
    number = float(rounded(positive_rational(parameters.get(key, default), key)))
    if not 0 < number < math.inf:
        raise InputError(f"{key} is outside the range of float64")
    return number
