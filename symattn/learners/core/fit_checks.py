"""Check queries for a model that was fitted in float64, and is too large to run exactly."""

from collections.abc import Callable, Iterable

import numpy

from symattn.learners.core.check_queries import contradiction
from symattn.learners.core.estimating import no_bound
from symattn.learners.core.result import Result
from symattn.models.base import Model
from symattn.numbers.arrays import Array, rounded
from symattn.oracles.protocol import Oracle


def confirm_fit(
    oracle: Oracle, predict: Callable[[Array], Array], sequences: Iterable[Array], share: float
) -> float:
    """The worst miss, as a share of what the tokens add. Raises `Contradicted` above `share`."""
    worst = 0.0
    for number, X in enumerate(sequences, start=1):
        [answer] = rounded(oracle.ask_arrays([X], check=True))
        added = predict(X[:8, None]) - predict(0 * X[:1, None])
        size = numpy.linalg.norm(added) / len(added) ** 0.5
        # What a large constant leaves of the answer's digits is no fault of the model.
        error = oracle.answers.gauge
        noise = 8 * max(float(error.relative), 2.0**-53) * numpy.linalg.norm(answer)
        noise += 8 * float(error.absolute) * len(answer) ** 0.5
        miss = float(numpy.linalg.norm(predict(X) - answer))
        if not miss <= share * size + noise:
            evidence = f"it is off by {miss:.2g}, where one token's value is about {size:.2g}"
            raise contradiction(number, len(X), evidence)
        worst = max(worst, float(miss / size) if size else 0)
    return worst


def estimated(oracle: Oracle, model: Model, fit: float) -> Result:
    note = f"the model fits the check queries to {fit:.1e} of the tokens' values"
    reason = no_bound(oracle) if oracle.answers.float_type else ""
    return Result("estimate", model, reason=reason, notes=(note,))
