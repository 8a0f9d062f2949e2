"""`symattn.oracle`: hide a target behind the oracle that a name such as "bits:256" describes."""

from importlib import import_module
from typing import Any

from symattn.errors import InputError, suggestion
from symattn.models.base import Model
from symattn.numbers.rationals import positive_rational, shorten, whole_number
from symattn.oracles.counting import CountingOracle, OracleOptions

# How an oracle is written, and the module whose `make(target, spec, options)` builds it.
ORACLES = {
    "exact": "exact",
    "bits:N": "bits",
    "noise:TAU": "noise",
    "label": "label",
    **dict.fromkeys(("float64", "float32", "float16", "bfloat16"), "floats"),
}


def oracle(
    target: Model,
    spec: str = "exact",
    *,
    noise_pattern: str | None = None,
    epsilon: Any = None,
    norm_bound: Any = None,
    margin: Any = None,
    seed: int = 0,
) -> CountingOracle:
    """An oracle for the target. The keywords shape noise, and mean what they do for `learn`."""
    if not isinstance(target, Model):
        raise InputError(
            f"expected a model, found a {type(target).__name__}; symattn.load reads one from a file"
        )
    written, colon, argument = str(spec).partition(":")
    name = written.strip().lower()
    usage = next((usage for usage in ORACLES if usage.partition(":")[0] == name), None)
    if usage is None:
        raise InputError(f"unknown oracle {shorten(str(spec))!r}; {suggestion(name, ORACLES)}")
    if colon and ":" not in usage:
        raise InputError(f"the oracle {name} takes nothing after a colon")
    if noise_pattern is not None and name != "noise":
        raise InputError(f"a noise pattern is for the oracle noise, not {name}")
    sizes = {"epsilon": epsilon, "norm_bound": norm_bound, "margin": margin}
    options = OracleOptions(
        whole_number(seed, "seed", 0),
        noise_pattern,
        **{key: positive_rational(size, key) for key, size in sizes.items() if size is not None},
    )
    make = import_module(f"symattn.oracles.{ORACLES[usage]}").make
    made: CountingOracle = make(target, name + colon + argument.strip(), options)
    return made
