"""The learners and targets that a user brings to a sweep, each under a label."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from symattn.errors import InputError
from symattn.learners.catalogue import METHODS
from symattn.models.base import Model
from symattn.models.io.storage import fingerprint, load
from symattn.oracles.box_files import box_path, function_name
from symattn.sweeps.own_learners import OwnLearner, from_file, from_function
from symattn.sweeps.trials import Trial


class Own(NamedTuple):
    """What one trial takes along to its process."""

    learner: OwnLearner | None = None
    target: Model | None = None


@dataclass
class OwnInputs:
    learners: dict[str, OwnLearner] = field(default_factory=dict)
    targets: dict[str, Model] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    _fingerprints: dict[str, str] = field(default_factory=dict)

    def add_learner(self, given: Any, folder: Path) -> str:
        if isinstance(given, str):
            path = box_path(given.strip(), "method")
            label = f"{path.as_posix()}:{function_name(given)}"
            if label not in self.learners:
                self.learners[label] = from_file(label, folder)
                self.files.append(folder / path)
            return label
        name = getattr(given, "__name__", None) or type(given).__name__
        label = next(x for x in _numbered(name) if x not in (*METHODS, *self.learners))
        self.learners[label] = from_function(given, label)
        if code := getattr(given, "__code__", None):
            self.files.append(Path(code.co_filename))
        return label

    def add_target(self, given: Any, folder: Path) -> str:
        if isinstance(given, Model):
            label, model = next(x for x in _numbered("target") if x not in self.targets), given
        elif isinstance(given, str | os.PathLike):
            label, model = Path(given).as_posix(), load(folder / given)
            self.files.append(folder / given)
        else:
            raise InputError(f"target: expected a file or a model, found a {type(given).__name__}")
        self.targets[label], self._fingerprints[label] = model, fingerprint(model)[:16]
        return label

    def of(self, trial: Trial) -> Own:
        return Own(self.learners.get(trial.method), self.targets.get(trial.target or ""))

    def digest(self, trial: Trial) -> str | None:
        """What a stored row must hold to be of this learner and this target, as they are now."""
        return "-".join(self._digests(trial).values()) or None

    def changed(self, trial: Trial, stored: str | None) -> list[str]:
        return [label for label, now in self._digests(trial).items() if now not in (stored or "")]

    def _digests(self, trial: Trial) -> dict[str, str]:
        learner, digests = self.learners.get(trial.method), {}
        if learner is not None:
            digests[f"the learner {trial.method}"] = learner.digest
        if trial.target is not None:
            digests[f"the target {trial.target}"] = self._fingerprints[trial.target]
        return digests


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} {number}" for number in count(2))
