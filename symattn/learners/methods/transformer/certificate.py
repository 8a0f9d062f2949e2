"""Queries that leave only one network with the promised number of units, whoever proposed it.

Let a candidate have m kinks on a line, and agree with g at two points l < r in each of its pieces.
The triples (l, r, next l) are not collinear, and span m disjoint open intervals, so g has a kink in
each; so too for the triples (r, next l, next r). With at most m units, g then has exactly one kink
between each r and the next l, and none elsewhere: it is the candidate on the whole line.

On parallel lines a unit makes the same jump of slope. So if the jumps differ, they say which kink
belongs to which unit, and d - 1 such lines that span the space fix every unit and the linear part.
"""

from collections.abc import Iterator
from itertools import pairwise

from flint import fmpq

from symattn.learners.core.probes import describe
from symattn.learners.core.result import Failed
from symattn.learners.methods.transformer.networks import OneToken
from symattn.models.network import Network
from symattn.numbers.matrices import Vector, combined, dot, to_flint
from symattn.numbers.rationals import ONE, ZERO, brief, ceil_log2, power_of_two
from symattn.numbers.tokens import Token


def certify(g: OneToken, network: Network, hidden: int | None) -> str:
    """Why g may still differ from the network, or "" if it cannot. Raises `Failed` if it does."""
    found = len(network.kinks)
    if g.dim == 1:
        require_agreement(g, network, [(ONE,), (-ONE,)])
    elif found == hidden:
        require_agreement(g, network, points_in_pieces(g, network, g.dim - 1))
    elif hidden is None:
        return "without --hidden, further units could hide a bump in a thin cone"
    else:
        return (
            f"the kinks found account for {found} of the {hidden} promised units; the rest may be "
            "parallel, opposite or dead, but no query rules out a bump in a thin cone"
        )
    return ""


def require_agreement(g: OneToken, network: Network, points: list[Vector]) -> None:
    for x in points:
        if g(x) != network.at(x):
            raise Failed(
                f"the answer to {describe([Token.dense(x)])} is {brief(g(x))}, but the network "
                f"found gives {brief(network.at(x))}"
            )


def points_in_pieces(g: OneToken, network: Network, lines: int) -> list[Vector]:
    """Two points in each linear piece, on each of some independent, parallel, generic lines."""
    while True:
        q, *starts = (g.random_point() for _ in range(lines + 1))
        jumps = {c * abs(dot(n, q)) for n, c in network.kinks.items()} - {ZERO}
        if len(jumps) < len(network.kinks) or to_flint([q, *starts]).rank() < min(g.dim, lines + 1):
            continue
        slopes = [(n, dot(n, q)) for n in network.kinks]
        crossings = [sorted(-dot(n, p) / slope for n, slope in slopes) for p in starts]
        if all(low < high for line in crossings for low, high in pairwise(line)):
            return [
                combined(p, q, t)
                for p, line in zip(starts, crossings, strict=True)
                for t in _two_in_each_piece(line)
            ]


def _two_in_each_piece(crossings: list[fmpq]) -> Iterator[fmpq]:
    ends = [crossings[0] - 1, *crossings, crossings[-1] + 1] if crossings else [ZERO, ONE]
    for low, high in pairwise(ends):
        step = power_of_two(ceil_log2(high - low) - 3)
        first = (low / step).floor() + 1
        yield from (first * step, (first + 2) * step)
