"""The record of a method: all that `learn` and the sweeps know of it."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import fmpq

from symattn.learners.core.result import Result
from symattn.oracles.protocol import AnswerKind, Answers

_IN_WORDS = {
    "attention": "one head",
    "multi-head": "a sum of heads",
    "transformer": "a transformer",
    "layer": "an attention layer",
}


@dataclass(frozen=True)
class Method:
    """A learner, and what it needs. Each method's module holds one, named METHOD."""

    learn: Callable[..., Result]  # (oracle, promises, **options)
    answers: tuple[AnswerKind, ...] = ("exact", "bounded")
    # The promises to work out from a target when they are left out.
    needs: tuple[str, ...] = ()
    needs_if_inexact: tuple[str, ...] = ("norm_bound", "max_denominator")
    # Those that it uses if given, but that are never worked out.
    welcomes: tuple[str, ...] = ()
    # Keywords of `symattn.learn` that only some methods take.
    options: tuple[str, ...] = ()

    # The `kind` of the models that it recovers.
    kind: str = "attention"
    # The oracle that shows it at work, for a sweep that names none.
    usual_oracle: str = "exact"
    # (d, tau, norm bound, margin) -> the error in W that its theorem allows, if it allows any.
    # Such a theorem assumes |v| <= 1, and is sharp only with the tightest promises.
    theorem_bound: Callable[[int, fmpq, fmpq, fmpq], fmpq | None] | None = None

    @property
    def recovers(self) -> str:
        return _IN_WORDS[self.kind]

    @property
    def sizes(self) -> tuple[str, ...]:
        """The keywords of `random_target` that size its targets, besides the dimension."""
        sizes = [name for name in ("heads", "rank", "hidden") if name in self.needs]
        return ("heads", *sizes) if self.orthogonal else tuple(sizes)

    @property
    def orthogonal(self) -> bool:
        """Whether its targets have their heads in orthogonal subspaces."""
        return "subspaces" in self.needs

    def features(self, options: set[str]) -> set[str]:
        """Those of `diagnose` that its models may have, when it is given these options."""
        features = {"several-heads"} if self.kind in ("multi-head", "layer") else set()
        if self.kind == "layer" or "affine" in options:
            features.add("bias")
        return features | (options & {"rotary"})

    def uses(self, promise: str) -> bool:
        """Whether that promise can matter, with some kind of answers."""
        return promise in (*self.needs, *self.needs_if_inexact, *self.welcomes)

    def promises_for(self, answers: Answers) -> tuple[str, ...]:
        if answers.kind == "exact":
            return self.needs
        # With no bound on the error, a bound on denominators singles out no fraction.
        useless = "max_denominator" if answers.kind == "float" else None
        return tuple(name for name in self.needs + self.needs_if_inexact if name != useless)
