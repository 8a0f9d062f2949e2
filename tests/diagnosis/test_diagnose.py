import json
import subprocess
import sys

import numpy
import pytest
from featured_boxes import featured

import symattn
from symattn.diagnosis.result import FEATURES


@pytest.mark.parametrize("dtype", ["float64", "float32", "bfloat16", "float16"])
@pytest.mark.parametrize("size", [0.05, 20])
def test_a_plain_head_has_no_feature(dtype, size):
    assert symattn.diagnose(featured((), dtype, size=size)).features == []


@pytest.mark.parametrize(("dtype", "outputs"), [("float64", None), ("float32", 3)])
@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_is_named_alone(feature, dtype, outputs):
    found = symattn.diagnose(featured([feature], dtype, outputs=outputs, noise=1e-3))
    assert found.features == list(found.evidence) == [feature]


@pytest.mark.parametrize(
    "features",
    [
        ["bias", "rotary"],
        ["several-heads", "norm", "rotary"],
        ["rotary", "position-bias"],
        ["position-bias", "residual"],
        ["norm", "residual"],
        ["several-heads", "window", "sink"],
        ["several-heads", "soft-cap"],
        ["window", "noise"],
    ],
)
def test_features_together(features):
    assert symattn.diagnose(featured(features, outputs=4)).features == features


@pytest.mark.parametrize("window", [1, 2, 4, 4096])
def test_a_window_is_measured(window):
    found = symattn.diagnose(featured(["window"], window=window))
    assert found.features == ["window"]
    assert window == 1 or f"sees {window:,} tokens" in found.evidence["window"]["reason"]


@pytest.mark.parametrize("feature", ["sink", "window", "rotary"])
def test_the_evidence_is_what_the_box_answers(feature):
    box = featured([feature], window=40)
    queries = symattn.diagnose(box).evidence[feature]["queries"]
    assert 2 <= len(queries) <= 8
    for query in queries:
        assert box(numpy.repeat(query["X"], query.get("repeats", 1), axis=0)) == query["answer"]


def test_a_box_that_overflows_or_refuses_long_input_only_loses_those_tests():
    inner = featured(["sink"], naive=True)

    def short(X):
        if len(X) > 1024:
            raise ValueError("too long")
        return inner(X)

    found = symattn.diagnose(symattn.black_box(short, 8, "float64"))
    assert found.features == ["sink"]
    assert any("over 1,023 tokens was not tested" in note for note in found.notes)
    with pytest.raises(symattn.InputError, match="ZeroDivisionError"):
        symattn.diagnose(symattn.black_box(lambda X: 1 / 0, 2, "float64"))


@pytest.mark.parametrize("spec", ["exact", "bits:100", "noise:1e-9"])
def test_targets_behind_precise_oracles(spec):
    for heads, features in ((None, []), (2, ["several-heads"])):
        oracle = symattn.oracle(symattn.random_target(2, heads=heads), spec)
        assert symattn.diagnose(oracle).features == features


@pytest.mark.parametrize("feature", ["position-bias", "sink", "residual", "noise", "norm"])
def test_a_failed_run_names_the_feature_and_does_not_advise_affine(feature):
    result = symattn.learn(featured([feature], dim=3))
    assert (result.status, result.features) == ("failed", (feature,))
    assert FEATURES[feature] in result.reason and "--affine" not in result.reason


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("features", [(), ("several-heads",), ("rotary",)])
def test_the_wrong_model_does_not_pass_in_bfloat16(features, seed):
    result = symattn.learn(featured(features, "bfloat16", seed))
    assert (result.status, result.features) == ("failed" if features else "estimate", features)


@pytest.mark.parametrize("window", [4, 4096])
def test_a_window_gets_no_bound(window):
    inner = featured(["window"], dim=2, window=window)
    result = symattn.learn(symattn.black_box(inner, 2, "noise:1e-10"))
    assert (result.status, result.features) == ("failed", ("window",))


def test_the_command_prints_clean_json(tmp_path):
    (tmp_path / "box.py").write_text(
        "import os\ndef f(X):\n    os.write(1, b'chatter')\n    return X.mean(0)[0] + 3\n"
    )
    words = "diagnose --black-box box.py:f --dim 2 --oracle float64 --json"
    run = subprocess.run(
        [sys.executable, "-m", "symattn", *words.split()], cwd=tmp_path, capture_output=True
    )
    found = json.loads(run.stdout)
    assert (run.returncode, found["features"]) == (0, ["bias"])
    assert found["evidence"]["bias"]["queries"] == [{"X": [[0, 0], [0, 0]], "answer": 3}]
