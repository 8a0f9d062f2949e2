from itertools import permutations
from random import Random

import pytest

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
