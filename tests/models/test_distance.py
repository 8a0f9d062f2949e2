from itertools import permutations
from random import Random

import numpy as np
import pytest

import symattn
from symattn.models.equivalence.pairing import pair_heads


@pytest.mark.parametrize("size", range(6))
def test_no_pairing_has_a_smaller_worst_cost(size):
    random = Random(size)
    for _ in range(40):
        costs = [[random.randrange(12) for _ in range(size)] for _ in range(size)]

        def worst(columns, costs=costs):
            return max((row[j] for row, j in zip(costs, columns, strict=True)), default=0)

        chosen = pair_heads(costs)
        assert sorted(chosen) == list(range(size))
        assert worst(chosen) == min(map(worst, permutations(range(size))))


def test_distance_is_that_of_the_worst_parameter_after_pairing():
    true = symattn.MultiHead([([[100]], [1]), ([[1]], [10])])
    assert symattn.distance(symattn.MultiHead([([[1]], [11]), ([[101]], [1])]), true) == 0.1
    assert symattn.distance(symattn.twin(true, "split"), true) == 0
    assert symattn.distance(symattn.Attention([[1]], [10]), true) == np.inf
    near = symattn.Attention([[10**40 + 1]], [1])
    assert symattn.distance(near, symattn.Attention([[10**40]], [1])) == pytest.approx(1e-40, abs=0)


def test_distance_of_transformers_ignores_the_scale_of_units():
    true = symattn.Transformer([[1, 0], [0, 1]], [[0, 1], [1, 0]], [1, 1])
    near = symattn.Transformer(true.W, [[3, "-1/1000"], [0, 1]], ["1/3", 1])
    assert symattn.distance(near, true) == pytest.approx(1e-3)


@pytest.mark.parametrize("rotary", [False, True])
@pytest.mark.parametrize("name", ["K", "O"])
def test_distance_of_layers(name, rotary):
    true = symattn.random_target(12, heads=3, layer=True, rotary=rotary)
    heads = [head.parameters() for head in reversed(true.heads)]
    heads[0][name] = heads[0][name] * (1 + 1e-6)
    assert symattn.distance(symattn.Layer(heads, true.c), true) == pytest.approx(1e-6, rel=1e-6)
    assert symattn.distance(symattn.Layer(heads[:2], true.c), true) == np.inf
    assert symattn.distance(symattn.Layer(true.heads), true) > 1e-3
