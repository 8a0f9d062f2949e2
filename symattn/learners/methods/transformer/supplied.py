"""A user's own learner for the ReLU network."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from symattn.errors import InputError
from symattn.learners.methods.transformer.certificate import points_in_pieces, require_agreement
from symattn.learners.methods.transformer.networks import OneToken
from symattn.models.network import Network
from symattn.models.transformer import Transformer
from symattn.numbers.matrices import to_vector
from symattn.numbers.rationals import ZERO, shorten, to_fraction


def run_supplied(learner: Callable[..., Any], g: OneToken, hidden: int | None) -> Network:
    """The network that `learner(g, dim, hidden)` returns. It is not trusted."""

    def query(x: Any) -> Fraction:
        point = to_vector(x, "x")
        if len(point) != g.dim:
            raise InputError(
                f"network_learner asked about an x of length {len(point)}, but d is {g.dim}"
            )
        return to_fraction(g(point))

    returned = learner(query, g.dim, hidden)
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise InputError(f"network_learner must return (A, w_o), not {shorten(repr(returned))}")
    try:
        network = Transformer([[ZERO] * g.dim] * g.dim, *returned).network
    except InputError as error:
        raise InputError(f"network_learner returned a bad network: {error}") from None
    require_agreement(g, network, points_in_pieces(g, network, 1))
    return network
