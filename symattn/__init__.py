"""An exact-arithmetic verifier for softmax attention. The names in `__all__` are the public API."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the command line and the kernel start without the rest.
_HOMES = {
    "Attention": "models.attention",
    "InputError": "errors",
    "MultiHead": "models.multi_head",
    "SymattnError": "errors",
    "Transformer": "models.transformer",
    "Undecided": "errors",
    "black_box": "oracles.black_box",
    "compare": "models.comparison",
    "import_head": "models.checkpoints",
    "learn": "learners.api",
    "load": "models.storage",
    "oracle": "oracles.api",
    "random_target": "models.sampling",
    "save": "models.storage",
    "twin": "models.twins",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symattn' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"symattn.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
