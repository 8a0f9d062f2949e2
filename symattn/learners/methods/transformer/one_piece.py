"""W when A w_o = 0 (an extension). Within one linear piece of g, a transformer is a plain head."""

from symattn.learners.core.probes import measure_score
from symattn.learners.methods.transformer.certificate import points_in_pieces
from symattn.learners.methods.transformer.networks import OneToken
from symattn.models.network import Network
from symattn.numbers.arithmetic import EXACT
from symattn.numbers.matrices import (
    Matrix,
    Vector,
    combined,
    dot,
    from_flint,
    to_flint,
    unit_vector,
)
from symattn.numbers.rationals import ONE, ZERO, ceil_log2, power_of_two
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Oracle


def scores_within_one_piece(oracle: Oracle, g: OneToken, network: Network) -> Matrix:
    """One query an entry, for a network with at least one kink."""
    # Neighbouring pieces have different gradients, so some piece is not flat.
    points = [(ONE,)] if g.dim == 1 else points_in_pieces(g, network, 1)
    centre = next(x for x in points if any(network.gradient(x)))
    gradient = network.gradient(centre)
    # Three steps of this length along the axes cross no kink.
    clearance = min(abs(dot(n, centre)) / max(map(abs, n)) for n in network.kinks)
    step = power_of_two(ceil_log2(clearance) - 3)
    if step + sum(centre, ZERO) == 0:
        step /= 2  # or else the vectors b would be dependent

    pivot = next(index for index, entry in enumerate(gradient) if entry)
    steps = [unit_vector(index, g.dim, step) for index in range(g.dim)]
    a_rows = [a if dot(a, gradient) else combined(a, steps[pivot], ONE) for a in steps]
    b_rows = [combined(centre, a, ONE) for a in steps]

    def probes(rows: list[Vector]) -> list[tuple[Token, object]]:
        return [(Token.dense(row), dot(row, gradient)) for row in rows]

    queries = probes(b_rows)
    scores = to_flint(
        [measure_score(EXACT, oracle.ask, a, b, a_value, b_value) for b, b_value in queries]
        for a, a_value in probes(a_rows)
    )
    W_times_b = to_flint(a_rows).solve(scores)
    return from_flint(to_flint(b_rows).solve(W_times_b.transpose()).transpose())
