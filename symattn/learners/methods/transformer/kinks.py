"""A learner for g(x) = w_o . relu(A^T x), from exact values.

A half circle from -q through p to q crosses every unit's hyperplane once. We find the linear pieces
along it, and read each kink from the jump of the gradient. This is a search that can miss a thin
bump; `certificate.py` decides what is certain.
"""

from collections.abc import Callable, Iterator
from itertools import count, pairwise
from typing import NamedTuple

from flint import fmpq

from symattn.learners.core.result import Failed
from symattn.learners.methods.transformer.networks import OneToken
from symattn.models.network import Network
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.matrices import Vector, combined, dot
from symattn.numbers.rationals import ONE, ZERO, ceil_log2, power_of_two

_FINEST_BITS = 4096
_BESIDE_BITS = 512
_TRIAL_POINTS = 128
_SPARE_ROUNDS = 8

Function = Callable[[Vector], fmpq]


class _Tangent(NamedTuple):
    """On [at, at + length] the function is offset + slope s."""

    at: fmpq
    length: fmpq
    slope: fmpq
    offset: fmpq


def find_network(g: OneToken, hidden: int | None) -> Network:
    """Scan what the network so far gets wrong, through a point where it does, until none shows."""
    network = Network((ZERO,) * g.dim, {})
    if g.dim == 1:
        right, left = g((ONE,)), g((-ONE,))
        return network.plus(((right - left) / 2,), [((ONE,), (right + left) / 2)])

    def residual(x: Vector) -> fmpq:
        return g(x) - network.at(x)

    for rounds in count():
        trials = (g.random_point() for _ in range(_TRIAL_POINTS))
        p = next(filter(residual, trials), None)
        if p is None:
            break
        if rounds > _SPARE_ROUNDS + (hidden or len(network.kinks)) or len(network.kinks) > MAX_DIM:
            raise Failed(f"after {rounds} scans, no ReLU network fits the one-token answers")
        most_kinks = (MAX_DIM if hidden is None else hidden) + len(network.kinks)
        network = network.plus(*_scan(residual, g, p, most_kinks))
    return network


def _scan(
    function: Function, g: OneToken, p: Vector, most_kinks: int
) -> tuple[Vector, list[tuple[Vector, fmpq]]]:
    """The linear part and the kinks that show on a half circle through p."""
    q = g.random_point()
    first_half = _pieces(function, tuple(-entry for entry in q), p, most_kinks)
    second_half = _pieces(function, p, q, most_kinks + 1 - len(first_half))
    pieces = [
        (x, _gradient(function, x, room, g.random_point())) for x, room in first_half + second_half
    ]
    kinks = []
    for (_, before), (x, after) in pairwise(pieces):
        if any(jump := combined(after, before, -ONE)):
            kinks.append((jump, fmpq(1 if dot(jump, x) > 0 else -1, 2)))
    # Every kink has opposite signs at the two ends, so there their gradients cancel.
    return tuple(entry / 2 for entry in combined(pieces[0][1], pieces[-1][1], ONE)), kinks


def _pieces(
    function: Function, start: Vector, end: Vector, most_kinks: int
) -> list[tuple[Vector, fmpq]]:
    """In order, a point inside each linear piece of a segment, and the room known around it."""
    direction = combined(end, start, -ONE)

    def along(s: fmpq) -> fmpq:
        return function(combined(start, direction, s))

    found = [_tangent(along, ZERO, ONE)]
    pending = [_tangent(along, ONE, ONE)]
    left = found[0]
    while pending:
        right = pending[-1]
        split = _unexplained(along, left, right)
        if split is None:
            left = pending.pop()
            if _line(left) != _line(found[-1]):
                found.append(left)
        elif ceil_log2(right.at - left.at) < -_FINEST_BITS:
            raise Failed(f"the one-token answers jump within 2^-{_FINEST_BITS}, as no network does")
        else:
            pending.append(_tangent(along, split, right.at - split))
        if len(found) > most_kinks + 1:
            raise Failed(
                "along one line the one-token answers have more kinks than the promised hidden "
                "units can make; is --hidden too low?"
            )
    return [(combined(start, direction, t.at + t.length / 2), t.length) for t in found]


def _unexplained(along: Callable[[fmpq], fmpq], left: _Tangent, right: _Tangent) -> fmpq | None:
    """Where to look between two pieces, or None if they seem to be one piece or neighbours."""
    if _line(left) == _line(right):
        return None
    if left.slope != right.slope:
        crossing = (right.offset - left.offset) / (left.slope - right.slope)
        if left.at < crossing <= right.at:
            # Two close kinks of opposite signs pass for one at the crossing, but not beside it.
            gap = power_of_two(ceil_log2(right.at - left.at) - _BESIDE_BITS)
            for s, side in ((crossing - gap, left), (crossing + gap, right)):
                if left.at < s < right.at and along(s) != side.offset + side.slope * s:
                    return s
            return None
    return (left.at + right.at) / 2


def _line(tangent: _Tangent) -> tuple[fmpq, fmpq]:
    return tangent.slope, tangent.offset


def _shrinking_steps(room: fmpq) -> Iterator[fmpq]:
    bits = 16
    while bits <= _FINEST_BITS:
        yield power_of_two(ceil_log2(room) - bits)
        bits *= 2
    raise Failed(
        "the one-token answers are not piecewise linear and homogeneous, as those of a ReLU "
        "network without biases are"
    )


def _tangent(along: Callable[[fmpq], fmpq], at: fmpq, room: fmpq) -> _Tangent:
    value, steps = along(at), _shrinking_steps(room)
    while True:
        step = next(steps)
        slope = (along(at + step) - value) / step
        if along(at + 2 * step) == value + 2 * step * slope:
            return _Tangent(at, 2 * step, slope, value - slope * at)


def _gradient(function: Function, x: Vector, room: fmpq, trial: Vector) -> Vector:
    value, steps = function(x), _shrinking_steps(room)
    while True:
        step = next(steps)
        nudges = ((*x[:i], x[i] + step, *x[i + 1 :]) for i in range(len(x)))
        gradient = tuple((function(nudged) - value) / step for nudged in nudges)
        nearby = combined(x, trial, step)
        if dot(gradient, x) == value and dot(gradient, nearby) == function(nearby):
            return gradient
