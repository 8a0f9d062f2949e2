"""One point of a sweep."""

import json
from dataclasses import asdict, dataclass
from hashlib import sha256


@dataclass(frozen=True)
class Trial:
    """Numbers are canonical text, and a setting that the trial does not use is None."""

    name: str
    method: str
    oracle: str | None  # None asks for the least N at which bits:N gives `exact`
    family: str
    dim: int
    scale: str
    margin: str | None
    heads: int | None
    rank: int | None
    hidden: int | None
    epsilon: str | None
    noise_pattern: str | None
    probes: str | None
    seed: int

    @property
    def id(self) -> str:
        """The same in every release that adds settings, as long as they default to None."""
        used = {key: value for key, value in asdict(self).items() if value is not None}
        return sha256(json.dumps(used, sort_keys=True).encode()).hexdigest()[:16]
