"""The learner `transformer` (sec-4.1): the ReLU network from one-token queries, and then W."""

from typing import Any

from flint import fmpq

from symattn.errors import InputError
from symattn.learners.core.answers import Reading
from symattn.learners.core.check_queries import confirm
from symattn.learners.core.measuring import Prober, measure_rows
from symattn.learners.core.method import Method
from symattn.learners.core.one_head import zero_function
from symattn.learners.core.promises import Promises
from symattn.learners.core.result import Failed, Result
from symattn.learners.methods.transformer.certificate import certify
from symattn.learners.methods.transformer.kinks import find_network
from symattn.learners.methods.transformer.networks import OneToken, to_units
from symattn.learners.methods.transformer.one_piece import scores_within_one_piece
from symattn.learners.methods.transformer.supplied import run_supplied
from symattn.models.network import Network
from symattn.models.transformer import Transformer
from symattn.numbers.arithmetic import EXACT
from symattn.numbers.matrices import Matrix, Vector, unit_vector
from symattn.numbers.rationals import ONE, ZERO, to_fraction
from symattn.numbers.tokens import Tokens, unit_tokens
from symattn.oracles.protocol import Answer, Oracle


def learn(oracle: Oracle, promises: Promises, network_learner: Any = None) -> Result:
    """`network_learner(g, dim, hidden)` returns (A, w_o), and takes the place of ours."""
    if network_learner is not None and not callable(network_learner):
        raise InputError("network_learner must be a function of g, dim and hidden")
    oracle.expect(None)
    g = OneToken(oracle, promises.seed)
    v = tuple(g(unit_vector(i, g.dim)) - g(unit_vector(i, g.dim, -ONE)) for i in range(g.dim))
    if network_learner is None:
        network = find_network(g, promises.hidden)
    else:
        network = run_supplied(network_learner, g, promises.hidden)
    _require_fit(network, v, promises.hidden)
    doubt = certify(g, network, promises.hidden)
    if not any(v) and not network.kinks:
        return _nothing_seen(oracle, promises, doubt)

    oracle.expect(oracle.queries + (2 if any(v) else 1) * oracle.dim**2)
    notes = ["the network is the same function as the target's; its units may differ"]
    if any(v):
        W = _scores_by_negation(oracle, v)
    else:
        W = scores_within_one_piece(oracle, g, network)
        notes.append("A w_o = 0, so W comes from probes within one linear piece (an extension)")
    model = Transformer(W, *to_units(network))
    try:
        confirm(oracle, promises, model)
    except Failed as failure:
        if not doubt:
            raise
        cause = "Either a promise is false, or the search missed a thin bump; try another --seed"
        raise Failed(f"{failure}. {cause}") from None
    if not doubt:
        return Result("exact", model, to_fraction(ZERO), notes=tuple(notes))
    if not any(v):
        return Result("estimate", model, reason=doubt, notes=tuple(notes[1:]))
    note = "W is exact, since the negation trick does not depend on the network"
    return Result("estimate", model, to_fraction(ZERO), reason=doubt, notes=(note,))


def _require_fit(network: Network, v: Vector, hidden: int | None) -> None:
    needed = len(network.kinks) or (2 if any(v) else 0)
    if hidden is not None and needed > hidden:
        raise Failed(f"the network found needs {needed} hidden units, but {hidden} were promised")
    for index, (entry, slope) in enumerate(zip(v, network.linear, strict=True)):
        if entry != 2 * slope:
            raise Failed(f"the network found does not give the oracle's g(e{index}) - g(-e{index})")


def _scores_by_negation(oracle: Oracle, v: Vector) -> Matrix:
    """T(X) - T(-X) is the head (W, A w_o), whatever the network is."""

    def head(X: Tokens) -> Answer:
        return oracle.ask(X) - oracle.ask([-token for token in X])

    axes = unit_tokens(oracle.dim)
    rows: dict[int, list[fmpq]] = dict(measure_rows(Prober(Reading(EXACT, head), axes, v)))
    return tuple(tuple(rows[index]) for index in range(oracle.dim))


def _nothing_seen(oracle: Oracle, promises: Promises, doubt: str) -> Result:
    zero_function(oracle, promises)
    if doubt:
        cause = "every answer was 0: the network is 0, or is so outside a cone too thin to find"
    else:
        cause = "the network is 0 on every input"
    return Result("unidentifiable", reason=f"{cause}, so the answers say nothing about W")


METHOD = Method(
    learn,
    answers=("exact",),
    needs=("hidden",),
    options=("network_learner",),
    kind="transformer",
)
