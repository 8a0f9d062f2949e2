import numpy as np
import pytest

import symattn
from symattn.models.families import FAMILIES
from symattn.sweeps.targets import make_target
from symattn.sweeps.trials import Trial


@pytest.mark.parametrize("family", FAMILIES[1:])
@pytest.mark.parametrize("rank", [None, 2])
def test_a_family_gives_the_target_that_a_sweep_draws(family, rank):
    rank = 1 if family == "nearly-low-rank" else rank
    unused = dict.fromkeys(("margin", "hidden", "epsilon", "noise_pattern", "probes"))
    shape = {"dim": 3, "seed": 5, "heads": 2, "rank": rank, "family": family}
    trial = Trial(name="", method="multi-head", oracle="exact", scale="1", **shape, **unused)
    assert symattn.random_target(**shape) == make_target(trial)


def test_a_random_layer_has_the_shape_asked_for(tmp_path, cli):
    flags = ["--dim", 9, "--heads", 4, "--groups", 2, "--outputs", 8, "--rotary"]
    assert cli("random", *flags, "--out", tmp_path / "t.npz", "--json").json["kind"] == "layer"
    layer = symattn.load(tmp_path / "t.npz")
    assert layer == symattn.random_target(9, heads=4, groups=2, outputs=8, rotary=True)
    assert layer != symattn.random_target(9, 1, heads=4, groups=2, outputs=8, rotary=True)
    assert [head.shares_with(layer.heads[0]) for head in layer.heads] == [True, True, False, False]
    arrays = layer.numpy(offset=3)
    assert arrays["M"].shape == (4, 8, 9) and not np.allclose(arrays["W"], layer.numpy()["W"])
    assert {*np.linalg.matrix_rank(arrays["W"]), *np.linalg.matrix_rank(arrays["M"])} == {2}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dim": 4096, "heads": 4096}, "entries in all, past the limit"),
        ({"family": "saturate"}, "did you mean 'saturated'"),
        ({"family": "nearly-equal-heads"}, "--heads of at least 2"),
        ({"family": "nearly-low-rank"}, "--rank below"),
        ({"family": "sparse-v", "heads": 2, "orthogonal": True}, "out of their subspaces"),
        ({"family": "sparse-v", "layer": True}, "families of a layer"),
        ({"heads": 4, "groups": 3}, "do not divide"),
        ({"heads": 4, "rotary": True}, "at least 2"),
    ],
)
def test_impossible_targets_are_refused_by_cause(options, cause):
    with pytest.raises(symattn.InputError, match=cause):
        symattn.random_target(**{"dim": 4} | options)
