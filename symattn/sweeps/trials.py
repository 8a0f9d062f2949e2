"""One point of a sweep."""

import json
from dataclasses import asdict, dataclass
from hashlib import sha256

from symattn.learners.catalogue import METHODS, method_named
from symattn.learners.core.method import Method
from symattn.sweeps.own_learners import own_record


@dataclass(frozen=True)
class Trial:
    """Numbers are canonical text, and a setting that the trial does not use is None."""

    name: str
    method: str  # one of METHODS, or the label of a user's learner
    oracle: str | None  # None asks for the least N at which bits:N gives `exact`
    family: str | None
    dim: int
    scale: str | None
    margin: str | None
    heads: int | None
    rank: int | None
    hidden: int | None
    epsilon: str | None
    noise_pattern: str | None
    probes: str | None
    seed: int
    rotary: bool | None = None  # never False
    target: str | None = None  # the label of a user's target

    @property
    def id(self) -> str:
        """The same in every release that adds settings, as long as they default to None."""
        used = {key: value for key, value in asdict(self).items() if value is not None}
        return sha256(json.dumps(used, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def record(self) -> Method:
        if self.method in METHODS:
            return method_named(self.method)
        return own_record([size for size in SIZES if getattr(self, size) is not None])


SIZES = ("heads", "rank", "hidden")
