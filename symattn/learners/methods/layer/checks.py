"""Check queries in float64, since a layer may be too large to run exactly, or rotary."""

from collections.abc import Iterator

import numpy

from symattn.learners.core.check_queries import contradiction
from symattn.learners.core.estimating import fit_note, no_bound
from symattn.learners.core.result import Failed, Result
from symattn.learners.methods.layer.bench import Bench
from symattn.learners.methods.layer.weights import Scorer
from symattn.models.layer import Layer
from symattn.numbers.arrays import Array, rounded
from symattn.numbers.rationals import to_rational
from symattn.oracles.protocol import Oracle

_LENGTHS = (1, 3, 4, 17, 100, 500)
_DOUBTFUL_NOISE = 0.01
_DOUBT = (
    "in one head, the noise is near the part of the scores that depends on the query, so "
    "its W may be far off: W is tiny, or a large bias q drowns it"
)


def checked_estimate(
    bench: Bench, model: Layer, scorer: Scorer, noise: float, rank: int, rotary: bool
) -> Result:
    """`noise` is that of `Scores`."""
    oracle = bench.oracle
    # Some float64 code takes its softmax or its angles in float32, which the tables then show.
    share = max(16 * max(bench.precision, 2.0**-53) ** (1 / 3), 1e4 * min(noise, 1e-6))
    try:
        miss = _worst_miss(oracle, model, _sequences(bench, scorer), min(share, 0.25))
    except Failed as failure:
        other = "" if rotary else ", or does it need --rotary"
        raise Failed(f"{failure}. Is --rank {rank} or --heads too low{other}?") from None
    notes = [fit_note(to_rational(miss))]
    if noise > _DOUBTFUL_NOISE:
        notes.append(_DOUBT)
    reason = no_bound(oracle) if oracle.answers.float_type else ""
    return Result("estimate", model, reason=reason, notes=tuple(notes))


def _sequences(bench: Bench, scorer: Scorer) -> Iterator[Array]:
    """With scores of a few units. Every other one has a query as long as its keys."""
    for number, length in enumerate(_LENGTHS):
        X = scorer.key_size * bench.tokens(length)
        if number % 2:
            X[-1] *= 2 * scorer.query_size / scorer.key_size
        yield X


def _worst_miss(oracle: Oracle, model: Layer, sequences: Iterator[Array], share: float) -> float:
    """As a share of what the tokens add. Raises `Contradicted` above `share`."""
    predict, error, worst = model.in_floats(), oracle.answers.gauge, 0.0
    for number, X in enumerate(sequences, start=1):
        [answer] = rounded(oracle.ask_arrays([X], check=True))
        added = predict(X[:8, None]) - predict(0 * X[:1, None])
        size = numpy.linalg.norm(added) / len(added) ** 0.5
        # What a large constant leaves of the answer's digits is no fault of the model.
        noise = 8 * max(float(error.relative), 2.0**-53) * numpy.linalg.norm(answer)
        noise += 8 * float(error.absolute) * len(answer) ** 0.5
        miss = float(numpy.linalg.norm(predict(X) - answer))
        if not miss <= share * size + noise:
            evidence = f"it is off by {miss:.2g}, where one token's value is about {size:.2g}"
            raise contradiction(number, len(X), evidence)
        worst = max(worst, float(miss / size) if size else 0)
    return worst
