import numpy as np
import pytest
from flint import fmpq

import symattn
from symattn import Layer
from symattn.models import bounds
from symattn.models.base import Model
from symattn.models.biased import Biased
from symattn.models.equivalence.canonical import same_function
from symattn.numbers.arrays import rationals

PLAIN = symattn.random_target(8, layer=True, heads=2)
ROTARY = symattn.random_target(8, heads=2, groups=1, rotary=True)
HAIR = fmpq(1, 10**40)


def tables(layer):
    return [head.parameters() for head in layer.heads]


def changed(layer, **changes):
    first, *others = tables(layer)
    return Layer([first | changes, *others], layer.c)


def nudged(array):
    array = rationals(array).copy()
    array.flat[-1] += HAIR
    return array


def test_other_factors_of_the_same_layer_are_equal():
    arrays = PLAIN.numpy()
    merged = [{name: arrays[name][h] for name in "WqM"} for h in (1, 0)]
    halves = [merged[0] | {"M": merged[0]["M"] / 2}] * 2
    idle = {"W": np.eye(8), "M": np.zeros((8, 8))}
    assert symattn.compare(PLAIN, Layer([*halves, idle, merged[1]], PLAIN.c)).equal
    assert symattn.compare(PLAIN, changed(PLAIN, b_K=[1, 2, 3, 4])).equal
    moved = changed(PLAIN, b_V=[1, 0, 0, 0])
    assert symattn.compare(moved, Layer(PLAIN.heads, PLAIN.c + PLAIN.heads[0].O[:, 0])).equal


def test_both_pairings_and_both_directions_can_give_one_layer():
    head = ROTARY.heads[0]
    for order, sign in (([0, 2, 1, 3], 1), ([2, 0, 3, 1], -1)):
        rows = {name: getattr(head, name)[order] for name in ("K", "Q", "b_Q")}
        other = changed(ROTARY, **rows, pairing="adjacent", frequencies=sign * head.frequencies)
        assert symattn.compare(ROTARY, other).equal


@pytest.mark.parametrize(
    ("layer", "name", "length"),
    [
        *((PLAIN, name, 2) for name in ("K", "Q", "b_Q")),
        *((PLAIN, name, 1) for name in ("V", "O", "b_V")),
        *((ROTARY, name, 2) for name in ("K", "b_K", "frequencies")),
    ],
)
def test_a_hair_in_any_parameter_is_seen(layer, name, length):
    other = changed(layer, **{name: nudged(getattr(layer.heads[0], name))})
    result = symattn.compare(layer, other)
    assert (result.equal, len(result.witness)) == (False, length)
    assert 0 < abs(float(result.difference)) < 1e-35
    assert 0 < symattn.distance(other, layer) < 1e-15
    assert symattn.compare(layer, other, max_length=1).equal == (length == 2)
    if layer is PLAIN:
        assert result.outputs[0][result.coordinate] != other(result.witness)[result.coordinate]


@pytest.mark.parametrize("change", [{"pairing": "adjacent"}, {"frequencies": [-1, -0.01]}])
def test_layers_that_agree_at_offset_zero_can_differ(change, tmp_path, cli):
    other = changed(ROTARY, **change)
    assert np.array_equal(other.numpy()["W"], ROTARY.numpy()["W"])
    assert symattn.distance(other, ROTARY) > 0.1
    symattn.save(ROTARY, tmp_path / "a.npz")
    symattn.save(other, tmp_path / "b.json")
    run = cli("compare", tmp_path / "a.npz", tmp_path / "b.json", "--json")
    X = np.array(run.json["witness"], float)
    gap = (ROTARY.in_floats()(X) - other.in_floats()(X))[run.json["coordinate"]]
    assert (run.status, float(run.json["difference"])) == (1, pytest.approx(gap, rel=1e-4))


def test_no_verdict_is_given_where_two_tokens_show_nothing():
    one = Layer([{"W": [[1]], "M": [[1]]}])
    twin = Layer([{"W": [[-1]], "M": [[-1]]}, {"W": [[0]], "M": [[2]]}])
    assert len(symattn.compare(one, twin).witness) == 3
    with pytest.raises(symattn.Undecided):
        symattn.compare(one, twin, max_length=2)


class Constant(Model):
    kind, dim = "constant", 1

    def __init__(self, value):
        self.value = fmpq(value)

    def forward(self, K):
        return lambda X: K.number(self.value)

    def parameters(self):
        return {}

    def _latex(self):
        return "c"


class Doubled(symattn.Attention):
    def forward(self, K):
        run = super().forward(K)
        return lambda X: 2 * run(X)


@pytest.mark.parametrize(
    "pair",
    [
        (Constant(1), Constant(2)),
        (Doubled([[1]], [1]), symattn.Attention([[1]], [1])),
        (symattn.MultiHead([Doubled([[1]], [1])]), symattn.MultiHead([([[1]], [1])])),
        (Constant(1), symattn.MultiHead([], dim=1)),
        (Biased([(fmpq(1), fmpq(5))], (fmpq(1),), fmpq(7)), symattn.Attention([[1]], [1])),
    ],
)
def test_a_model_that_is_not_understood_is_never_called_equal(pair):
    for decide in (symattn.compare, same_function, symattn.distance):
        with pytest.raises(symattn.Undecided):
            decide(*pair)
    with pytest.raises(symattn.Undecided):
        symattn.twin(pair[0])


def test_a_layer_is_not_taken_for_a_sum_of_heads():
    assert not same_function(PLAIN, symattn.MultiHead([], dim=8))
    with pytest.raises(symattn.InputError, match="vector of length 8"):
        symattn.compare(PLAIN, symattn.random_target(8))
    with pytest.raises(symattn.InputError, match="not a whole layer"):
        symattn.twin(PLAIN)


def test_loose_bounds_of_a_layer():
    arrays = PLAIN.numpy()
    assert (bounds.heads(PLAIN), bounds.rank(PLAIN)) == (2, 4)
    assert float(bounds.norm_bound(PLAIN)) >= np.linalg.norm(arrays["W"], axis=(1, 2)).max()
    denominators = [x.q for array in arrays.values() for x in rationals(array).flat]
    assert bounds.max_denominator(PLAIN) == max(denominators)
