import pickle

import numpy as np
import pytest
from flint import fmpq

import symattn
from symattn.numbers.arithmetic import Balls
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.floats import Floats
from symattn.numbers.tokens import to_tokens

DIM, WIDTH, OUTPUTS = 6, 5, 3
ROTATIONS = [{}, {"frequencies": [1, "1/3"]}, {"frequencies": [0.7, 0.01], "pairing": "adjacent"}]


def drawn(rotation):
    normal = np.random.default_rng(0).normal
    shapes = {"K": (WIDTH, DIM), "Q": (WIDTH, DIM), "V": (2, DIM), "O": (OUTPUTS, 2)}
    shapes |= {"b_K": WIDTH, "b_Q": WIDTH, "b_V": 2}
    heads = [
        {name: normal(size=shape) for name, shape in shapes.items()} | {"scale": "1/3"} | rotation
        for _ in range(2)
    ]
    return symattn.Layer(heads, normal(size=OUTPUTS)), normal(size=(4, DIM))


def by_absolute_positions(layer, X):
    """As real models do it: each key and the query is turned by its own position."""

    def turned(head, vector, position):
        vector, count = vector.copy(), len(head.frequencies)
        for j, frequency in enumerate(head.frequencies):
            pair = [j, j + count] if head.pairing == "halves" else [2 * j, 2 * j + 1]
            z = complex(*vector[pair]) * np.exp(1j * position * float(frequency))
            vector[pair] = z.real, z.imag
        return vector

    output = layer.c.copy()
    for head in layer.heads:
        keys = np.array([turned(head, head.K @ x + head.b_K, i) for i, x in enumerate(X)])
        weights = np.exp(keys @ turned(head, head.Q @ X[-1] + head.b_Q, len(X) - 1) / 3)
        output += head.O @ (weights @ (X @ head.V.T + head.b_V)) / weights.sum()
    return output


@pytest.mark.parametrize("rotation", ROTATIONS)
def test_every_arithmetic_gives_the_layer(rotation):
    layer, X = drawn(rotation)
    expected, tokens = by_absolute_positions(layer, X), to_tokens(X, DIM)
    assert layer.in_floats()(X) == pytest.approx(expected, abs=1e-13)
    with Balls(200).working():
        balls = layer.forward(Balls(200))(tokens)
    assert [float(ball) for ball in balls] == pytest.approx(expected, abs=1e-13)
    assert all(ball.rad() < 2.0**-170 for ball in balls)
    for name, kind in FLOAT_TYPES.items():
        floats = layer.forward(Floats(kind))(tokens)
        assert {number.dtype.name for number in floats} == {name}
        assert list(map(float, floats)) == pytest.approx(expected, abs=2.0 ** (8 - kind.bits))
    if rotation:
        with pytest.raises(symattn.Undecided, match="rotary"):
            layer(X)
    else:
        assert all(x.ball(400).overlaps(y) for x, y in zip(layer(X), balls, strict=True))


@pytest.mark.parametrize("rotation", ROTATIONS)
def test_a_batch_gives_a_row_for_each_sequence(rotation):
    layer, X = drawn(rotation)
    batch = np.stack([X, -X, X[::-1]])
    expected = np.stack([by_absolute_positions(layer, X) for X in batch])
    assert layer.in_floats()(batch) == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("rotation", ROTATIONS)
def test_the_arrays_at_each_offset_give_the_layer(rotation):
    layer, X = drawn(rotation)
    scores = []
    for position, x in enumerate(X):
        at = layer.numpy(offset=len(X) - 1 - position)
        scores.append((at["W"] @ X[-1] + at["q"]) @ x)
        if rotation:
            scores[-1] += at["p"] @ X[-1] + at["b"]
    weights = np.exp(scores) / np.exp(scores).sum(axis=0)
    output = at["c"] + np.einsum("hed,nd,nh->e", at["M"], X, weights)
    assert output == pytest.approx(by_absolute_positions(layer, X), abs=1e-13)


def test_a_layer_with_one_output_is_a_head():
    head = symattn.random_target(3, 1)
    layer = symattn.Layer([{"W": head.W, "M": head.v.T}], c=["1/3"])
    X = [[1, 2, 3], [0, "1/7", -1]]
    assert layer(X) == (head(X) + fmpq(1, 3),)
    assert layer != head and head != layer


def test_a_layer_keeps_its_own_copy_and_pickles():
    M = np.ones((1, 2))
    layer = symattn.Layer([{"W": [["1/3", 0], [0, 1]], "M": M}])
    M[0, 0] = 5
    assert layer([[1, 1]]) == (2,)
    assert pickle.loads(pickle.dumps(layer)) == layer
    assert layer != symattn.Layer([{"W": [[1 / 3, 0], [0, 1]], "M": [[1, 1]]}])


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ({"W": [[1]]}, "V is missing"),
        ({"W": [[1]], "K": [[1]], "M": [[1]]}, "W or K, not both"),
        ({"W": [[1, 2]], "M": [[1]]}, "must be square"),
        ({"W": np.array([[np.nan]]), "M": [[1]]}, r"W\[0\]\[0\]: nan"),
        ({"K": [[1]], "Q": [[1, 2]], "M": [[1]]}, "Q: it is 1 x 2"),
        ({"K": [[1]], "Q": [[1]], "M": [[1]], "frequencies": [1]}, "too many"),
        ({"K": [[1]], "Q": [[1]], "M": [[1]], "b_Q": [1, 2]}, "b_Q: it has length 2"),
        ({"K": [[1]], "Q": [[1]], "M": [[1]], "pairing": "half"}, "did you mean 'halves'"),
    ],
)
def test_a_bad_head_is_refused_by_cause(head, cause):
    with pytest.raises(symattn.InputError, match=rf"heads\[0\]: .*{cause}"):
        symattn.Layer([head])


def test_a_float_type_goes_by_its_name_or_as_numpy_has_it():
    layer, X = drawn({})
    for dtype in ("float32", np.float32, np.dtype("float32")):
        assert layer.in_floats(dtype)(X).dtype == np.float32
    with pytest.raises(symattn.InputError, match="unknown float type 'int8'"):
        layer.in_floats("int8")
