"""Folders of sweeps that release 0.1.0 began.

A sweep is known by the digest of its trials. `all` now names more methods, and some methods take
more oracles, so the same command can plan more trials than it did then.
"""

from collections.abc import Sequence

from symattn.sweeps.axes import answers_of
from symattn.sweeps.trials import Trial

_ANSWERS_THEN = {
    "full": ("exact", "bounded", "float"),
    "membership": ("label",),
    **dict.fromkeys(("nuclear", "transformer"), ("exact",)),
    **dict.fromkeys(
        ("low-rank", "noisy", "long-probes", "subspaces", "multi-head"), ("exact", "bounded")
    ),
}


def planned_then(trials: Sequence[Trial]) -> list[Trial]:
    return [
        trial
        for trial in trials
        if answers_of(trial.oracle or "bits:8").kind in _ANSWERS_THEN.get(trial.method, ())
    ]
