from pathlib import Path

import numpy as np
import pytest

import symattn
from symattn.models.io.storage import fingerprint

FORMATS = Path(__file__).parents[1] / "formats"
SHARED = {"K": [[1, 2], [0, "1/3"]], "V": [[0.5, 3]], "b_K": [1, 0], "b_V": [5]}
ROTARY = {"b_Q": [0, 1], "scale": 0.5, "frequencies": [0.25], "pairing": "adjacent"}
SAMPLE = symattn.Layer(
    [
        SHARED | ROTARY | {"Q": [[1, 0], [-1, 1]], "O": [[1], [2], [3]]},
        SHARED | {"Q": [[0, 1], [1, 0]], "O": [[0], [1], [-1]]},
    ],
    c=[1, 0, -1],
)


@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_the_frozen_samples_load(suffix):
    assert symattn.load(FORMATS / f"target-layer-1.{suffix}") == SAMPLE


@pytest.mark.parametrize("suffix", ["json", "npz"])
@pytest.mark.parametrize("entry", [0.1, float(np.float32(0.1)), 1e300, 5e-324, "1/3", 2**53 + 1])
def test_no_bit_is_lost(suffix, entry, tmp_path):
    layer = symattn.Layer([*SAMPLE.heads, {"W": [[entry, 1], [1, 1]], "M": np.ones((3, 2))}])
    symattn.save(layer, tmp_path / f"t.{suffix}")
    again = symattn.load(tmp_path / f"t.{suffix}")
    assert again == layer
    assert fingerprint(again) == fingerprint(layer) != fingerprint(SAMPLE)


def test_a_group_is_stored_once_and_in_narrow_floats(tmp_path):
    symattn.save(symattn.random_target(8, heads=4, groups=2), tmp_path / "t.npz")
    with np.load(tmp_path / "t.npz") as arrays:
        assert [name for name in arrays if name.endswith("K")] == ["heads.0.K", "heads.2.K"]
        assert arrays["heads.0.K"].dtype == np.float16


def test_stacked_arrays(tmp_path):
    path, layer = tmp_path / "t.npz", symattn.random_target(8, heads=4, groups=2)
    np.savez(path, **layer.numpy())
    assert symattn.compare(symattn.load(path), layer).equal
    stacks = {name: [getattr(head, name) for head in layer.heads] for name in (*"KQVO", "b_Q")}
    stacks |= {name: stacks[name][::2] for name in "KV"}
    np.savez(path, **stacks, scale=str(layer.heads[0].scale), c=layer.c)
    assert symattn.load(path) == layer
    np.savez(path, **stacks | {"Q": stacks["Q"][:3]})
    with pytest.raises(symattn.InputError, match="Q: it stacks 3"):
        symattn.load(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"kind": "layer"}', "needs either `heads`"),
        ('{"kind": "layr", "c": [1]}', "did you mean 'layer'"),
        ('{"heads": [{"W": [[1]], "M": [[1]]}], "scale": 2}', "not both"),
        ('{"heads": [{"W": [[1]], "M": [[1]]}], "dim": 2}', "dim: it is 2"),
        ('{"heads": [{"W": [[1]], "M": [[1]]}], "c": [1, 2]}', "c: it has length 2"),
        ('{"heads": [{"W": [[1]], "M": [[1]], "v": [1]}]}', "M or V, not both"),
        ('{"heads": [{"Q": [[1]], "O": [[1]], "shares": 0}]}', "this is the first"),
        ('{"W": [[1, 2], [3]], "M": [[1]]}', r"W\[1\]: this row has length 1"),
        ('{"K": [[1]], "Q": [[1]], "M": [[1]], "frequencies": [[1], [2]]}', "a flat list"),
        ('{"kind": "layer", "heads.1.W": [[1]]}', "heads.0 is missing"),
    ],
)
def test_bad_layers_are_refused_by_cause(text, cause, tmp_path):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(symattn.InputError, match=cause):
        symattn.load(tmp_path / "t.json")
