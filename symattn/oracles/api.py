"""`symattn.oracle`: hide a target behind the oracle that a name such as "bits:256" describes."""

from importlib import import_module
from typing import Any

from symattn.errors import InputError
from symattn.models.base import Model, require_model
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.rationals import positive_rational, whole_number
from symattn.oracles.counting import CountingOracle, OracleOptions
from symattn.oracles.specs import read_spec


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
    require_model(target)
    name, argument = read_spec(spec)
    if noise_pattern is not None and name != "noise":
        raise InputError(f"a noise pattern is for the oracle noise, not {name}")
    if target.outputs is not None and name in ("noise", "label"):
        raise InputError(
            f"the oracle {name} is for models with one output; "
            "a layer answers as exact, bits:N or a float type"
        )
    sizes = {"epsilon": epsilon, "norm_bound": norm_bound, "margin": margin}
    options = OracleOptions(
        whole_number(seed, "seed", 0),
        noise_pattern,
        **{key: positive_rational(size, key) for key, size in sizes.items() if size is not None},
    )
    make = import_module(f"symattn.oracles.{'floats' if name in FLOAT_TYPES else name}").make
    made: CountingOracle = make(target, name if argument is None else f"{name}:{argument}", options)
    return made
