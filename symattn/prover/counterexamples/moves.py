"""Random points of the kinds that break lemmas, and random changes to them."""

import numpy as np
from numpy.random import Generator

from symattn.kernel.terms import ARRAY, INDEX, REAL, SIZE, Term
from symattn.prover.counterexamples.floats import Array
from symattn.prover.counterexamples.spaces import Space

_SCALES = np.array([1, 1, 1, 1, 2, 3, 10, 40, 0.3, 0.1, 1e-3])


def drawn(space: Space, count: int, rng: Generator) -> Array:
    points = np.zeros((len(space.is_real), count))
    for x in sorted(space.shapes, key=lambda x: x.op != SIZE):
        if x.op in (REAL, ARRAY):
            values = _reals(space, x, points, rng)
        elif x.op == SIZE:
            shape = (*space.shapes[x], count)
            values = np.round(space.caps[x] ** rng.random(shape) * (rng.random(shape) < 0.6))
            values = np.maximum(values, 1)
        elif x.op == INDEX:
            values = np.floor(rng.random(count) * space.choices(x.sizes[0]))
        else:
            digits = rng.choice([0.6, 1, 1, 2, 2, 3, 4, 7, 14], count) * rng.random(count)
            values = (10**digits - 1) * rng.choice([1, 1, 1, 1, -1], count)
        points[space.places[x]] = values.reshape(-1, count)
    space.search.tick(2 + 2 * len(space.shapes) + points.size // 1500)
    return space.tidied(points)


def _reals(space: Space, x: Term, points: Array, rng: Generator) -> Array:
    count = points.shape[1]
    shape = (*space.shapes[x], count)
    scale, normal, even = rng.choice(_SCALES, count), rng.normal(size=shape), rng.random(shape)
    styles = [scale * normal, scale * np.abs(normal), even, np.floor(4 * even) - 1]
    if x.op == REAL:
        styles += [10 ** (3 * normal), scale * np.abs(normal) + 1, -(10 ** (2 * normal))]
    else:
        counts = space.runs(points).get(x.shape[-1], 1)
        skewed = np.exp(np.minimum(scale, 5) * normal)
        shares = skewed / (skewed * counts).sum(axis=-2, keepdims=True)
        unit = normal / np.sqrt((normal**2 * counts).sum(axis=-2, keepdims=True))
        spike = even == even.max(axis=-2, keepdims=True)
        styles += [shares, unit, scale * spike, scale * np.sign(normal), scale * (1 + normal / 100)]
    if len(x.shape) == 1 and not space.extent.is_exchangeable:
        ramp = np.linspace(0, 1, shape[0])[:, None] * rng.normal(size=count)
        styles += [ramp * scale * shape[0], np.exp(ramp * scale), np.cumsum(even, axis=0) * scale]
    if len(x.shape) == 2:
        styles.append(scale * normal[:, :1] * rng.normal(size=shape[1:]))
    if len(x.shape) == 2 and x.shape[0] is x.shape[1]:
        gram = np.einsum("ikp,jkp->ijp", normal, normal) / shape[0]
        styles += [scale * gram, gram, np.eye(shape[0])[:, :, None] * (1 + normal * (scale < 1))]
    for y in space.shapes:
        if y is x:
            break
        if (y.op, y.shape) == (x.op, x.shape):
            moved = normal * (rng.random(shape) < 0.7) * 10 ** rng.uniform(-3, 0.5, count)
            styles = [*styles[:15], *[space.part(points, y) + moved] * 3]
    chosen: Array = np.choose(rng.integers(len(styles), size=count), styles)
    return chosen


def changed(space: Space, points: Array, sizes: Array, rng: Generator) -> Array:
    """One change to each point, of about the given size where it has one. They are not tidied."""
    m, count = points.shape
    normal, amount = rng.normal(size=points.shape), rng.normal(size=count) * sizes
    few = rng.random(points.shape) < rng.choice([0, 2 / m, 0.5, 1], count)
    few[rng.integers(m, size=count), range(count)] = True
    units = np.abs(points) + (rng.random(count) < 0.5)

    variables = list(space.shapes)
    owners = np.concatenate(
        [np.full(np.prod(space.shapes[x], dtype=int), n) for n, x in enumerate(variables)]
    )
    whole = np.where(
        rng.random(count) < 0.3, True, owners[:, None] == rng.integers(len(variables), size=count)
    )
    whole &= space.is_real[:, None]
    mean = (points * whole).sum(axis=0) / np.maximum(whole.sum(axis=0), 1)
    twins = points.copy()
    for x in variables:
        alike = [y for y in variables if y is not x and (y.op, y.shape) == (x.op, x.shape)]
        if alike and x.op != SIZE:
            twins[space.places[x]] = points[space.places[alike[rng.integers(len(alike))]]]
    other = points[rng.integers(m, size=count), range(count)] * rng.choice([1, 1, -1, 0], count)
    stretch = np.exp(np.clip(amount, -8, 8))
    factor = np.exp(rng.normal(size=count) * rng.choice([0.3, 1, 3], count))
    counting = ~space.is_real[:, None]
    options = [
        points + few * normal * sizes * units,
        points + few * normal * sizes * units,
        points + few * normal * sizes,
        np.where(few, points * stretch, points),
        np.where(whole, points * factor, points),
        points + whole * amount,
        np.where(few & ~counting, other, points),
        np.where(
            whole,
            np.where(amount > 0, points - other, points / (np.abs(other) + (other == 0))),
            points,
        ),
        np.where(whole, mean + (points - mean) * factor, points),
        np.where(whole, twins + (points - twins) * factor, points),
        points + counting * few * normal * np.abs(points) ** rng.random(count),
    ]
    space.search.tick(4 + points.size // 1500)
    found: Array = np.choose(rng.integers(len(options) - (not counting.any()), size=count), options)
    return found
