"""What `symattn stress` runs when it is given no sweep, as a sweep file would have it."""

from typing import Any

_BITS = [f"bits:{bits}" for bits in (8, 10, 12, 14, 16, 20, 24, 28, 32, 48, 64)]
_FLOATS = ["bfloat16", "float16", "float32", "float64"]

DEFAULT_SWEEP: dict[str, Any] = {
    "sweep": [
        {"name": "every method", "method": "all", "family": "all", "dim": [2, 4]},
        {
            "name": "hostile targets",
            "method": ["full", "low-rank", "multi-head", "subspaces"],
            "oracle": ["bits:16", "bits:64", "bits:256", "bits:1024"],
            "family": "all",
        },
        {
            "name": "precision",
            "oracle": _BITS + _FLOATS,
            "dim": 8,
            "scale": 10,
            "probes": ["scaled", "unscaled"],
        },
        {"name": "most precision", "oracle": "bits:100000", "dim": 2, "seed": 0},
        {"name": "score size", "find_bits": True, "scale": [1, 3, 10, 30, 100, 300, 1000, 3000]},
        {"name": "heads", "find_bits": True, "method": "multi-head", "heads": "1..5"},
        {
            "name": "noise",
            "method": "noisy",
            "oracle": [f"noise:1e-{digits}" for digits in (12, 10, 8, 6, 4)],
            "noise_pattern": ["random", "hostile"],
            "margin": "1/16",
        },
        {
            "name": "layers",
            "method": "layer",
            "oracle": _FLOATS[2:],
            "dim": [8, 16, 32],
            "rank": 4,
            "rotary": [False, True],
        },
        {
            "name": "queries",
            "method": ["full", "low-rank", "multi-head"],
            "dim": [2, 4, 8, 16, 32],
            "rank": 2,
        },
    ]
}
