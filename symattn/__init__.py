"""An exact-arithmetic verifier for softmax attention. The names in `__all__` are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Loaded on first use, so that the command line and the kernel start without the rest.
_HOMES = {
    "Attention": "models.attention",
    "BadCertificate": "prover.replaying",
    "InputError": "errors",
    "Layer": "models.layer",
    "MultiHead": "models.multi_head",
    "Proof": "prover.scripts.proof",
    "SymattnError": "errors",
    "Transformer": "models.transformer",
    "Undecided": "errors",
    "audit": "drivers.audit",
    "black_box": "oracles.black_box",
    "check": "prover.checking",
    "compare": "models.equivalence.comparison",
    "diagnose": "diagnosis.api",
    "distance": "models.equivalence.distance",
    "import_head": "models.io.checkpoints",
    "import_layer": "models.io.checkpoints",
    "learn": "learners.api",
    "load": "models.io.storage",
    "oracle": "oracles.api",
    "random_target": "models.sampling",
    "replay": "prover.replaying",
    "run_script": "cli.scripts",
    "save": "models.io.storage",
    "script": "prover.scripts.proof",
    "stress": "drivers.stress",
    "twin": "models.equivalence.twins",
    "verify": "prover.scripts.verifying",
}

__all__ = sorted(_HOMES)

if TYPE_CHECKING:
    from symattn.cli.scripts import run_script as run_script
    from symattn.diagnosis.api import diagnose as diagnose
    from symattn.drivers.audit import audit as audit
    from symattn.drivers.stress import stress as stress
    from symattn.errors import InputError as InputError
    from symattn.errors import SymattnError as SymattnError
    from symattn.errors import Undecided as Undecided
    from symattn.learners.api import learn as learn
    from symattn.models.attention import Attention as Attention
    from symattn.models.equivalence.comparison import compare as compare
    from symattn.models.equivalence.distance import distance as distance
    from symattn.models.equivalence.twins import twin as twin
    from symattn.models.io.checkpoints import import_head as import_head
    from symattn.models.io.checkpoints import import_layer as import_layer
    from symattn.models.io.storage import load as load
    from symattn.models.io.storage import save as save
    from symattn.models.layer import Layer as Layer
    from symattn.models.multi_head import MultiHead as MultiHead
    from symattn.models.sampling import random_target as random_target
    from symattn.models.transformer import Transformer as Transformer
    from symattn.oracles.api import oracle as oracle
    from symattn.oracles.black_box import black_box as black_box
    from symattn.prover.checking import check as check
    from symattn.prover.replaying import BadCertificate as BadCertificate
    from symattn.prover.replaying import replay as replay
    from symattn.prover.scripts.proof import Proof as Proof
    from symattn.prover.scripts.proof import script as script
    from symattn.prover.scripts.verifying import verify as verify


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symattn' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"symattn.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
