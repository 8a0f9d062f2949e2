"""What `diagnose` returns."""

from dataclasses import dataclass
from typing import Any

# Each feature, as the end of "the box has ...".
FEATURES = {
    "bias": "a bias",
    "several-heads": "several heads",
    "norm": "a norm",
    "rotary": "a rotary embedding",
    "position-bias": "a position bias",
    "window": "a sliding window",
    "soft-cap": "a soft cap on its scores",
    "sink": "an attention sink",
    "residual": "a residual connection",
    "noise": "noise",
}


@dataclass(frozen=True)
class Diagnosis:
    features: list[str]
    # For each feature: "reason", and "queries", each with its "X" and its "answer".
    evidence: dict[str, dict[str, Any]]
    notes: list[str]  # what could not be tested
    queries: int

    def __repr__(self) -> str:
        return f"<Diagnosis features={self.features}, queries={self.queries}>"
