import json

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import symattn

DIM, HEADS = 6, 2
BERT = "encoder.layer.1.attention."
PARTS = ("self.query", "self.key", "self.value", "output.dense")


def write_checkpoint(folder, layout, dtype=np.float32, sharded=False, **config):
    """Returns the four projections as (weight, bias), each acting as x @ weight + bias."""
    random = np.random.default_rng(0)
    parts = [
        (random.normal(size=(DIM, DIM)).astype(dtype), random.normal(size=DIM).astype(dtype))
        for _ in PARTS
    ]
    if layout == "gpt2":
        weights, biases = zip(*parts[:3], strict=True)
        stored = {
            "transformer.h.1.attn.c_attn": (np.hstack(weights), np.hstack(biases)),
            "transformer.h.1.attn.c_proj": parts[3],
        }
        config = {"model_type": "gpt2", "n_head": HEADS} | config
    elif layout == "distilbert":
        names = (
            f"distilbert.transformer.layer.1.attention.{x}_lin" for x in ("q", "k", "v", "out")
        )
        stored = {name: (w.T.copy(), b) for name, (w, b) in zip(names, parts, strict=True)}
        config = {"model_type": "distilbert", "n_heads": HEADS} | config
    else:
        stored = {BERT + name: (w.T.copy(), b) for name, (w, b) in zip(PARTS, parts, strict=True)}
        config = {"model_type": "bert", "num_attention_heads": HEADS} | config
    tensors = {f"{name}.weight": w for name, (w, _) in stored.items()}
    tensors |= {f"{name}.bias": b for name, (_, b) in stored.items()}
    if sharded:
        shards = {name: f"part-{index}.safetensors" for index, name in enumerate(tensors)}
        for name, shard in shards.items():
            save_file({name: tensors[name]}, folder / shard)
        (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    else:
        save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    return parts


def head_output(parts, X, heads, head, output, biases):
    q, k, v = (
        (X @ w.astype(float) + biases * b.astype(float)).reshape(len(X), heads, -1)[:, head]
        for w, b in parts[:3]
    )
    weights = np.exp(k @ q[-1] / np.sqrt(q.shape[1]))
    return (
        weights @ v / weights.sum() @ parts[3][0].astype(float)[:, output].reshape(heads, -1)[head]
    )


@pytest.mark.parametrize("layout", ["gpt2", "bert", "distilbert"])
@pytest.mark.parametrize(
    ("dtype", "sharded", "biases"),
    [(np.float32, False, False), (np.float16, True, True), (ml_dtypes.bfloat16, False, True)],
)
def test_imported_head_computes_the_checkpoints_attention(layout, dtype, sharded, biases, tmp_path):
    parts = write_checkpoint(tmp_path, layout, dtype, sharded)
    head = symattn.import_head(tmp_path, layer=1, head=1, output=4, biases=biases)
    X = np.random.default_rng(1).normal(size=(4, DIM))
    tokens = np.hstack([X, np.ones((4, 1))]) if biases else X
    assert float(head(tokens)) == pytest.approx(head_output(parts, X, HEADS, 1, 4, biases), 1e-12)


@pytest.mark.parametrize("biases", [False, True])
def test_a_sum_of_heads_cut_to_its_first_coordinates(biases, tmp_path, cli):
    parts = write_checkpoint(tmp_path, "gpt2")
    out = tmp_path / "two.json"
    flags = ["--head", 0, "--head", 1, "--coordinates", 4, *["--biases"] * biases]
    assert "heads 0 + 1" in cli("import", tmp_path, "--layer", 1, *flags, "--out", out).out
    X = np.random.default_rng(1).normal(size=(3, 4))
    padded = np.hstack([X, np.zeros((3, DIM - 4))])
    expected = sum(head_output(parts, padded, HEADS, head, 0, biases) for head in range(HEADS))
    tokens = np.hstack([X, np.ones((3, 1))]) if biases else X
    assert float(symattn.load(out)(tokens)) == pytest.approx(expected, 1e-12)
    result = cli("learn", out, "--json").json
    assert (result["status"], result["matches_target"]) == ("exact", True)


def test_gpt2_scale_settings(tmp_path):
    write_checkpoint(tmp_path, "gpt2", scale_attn_weights=False)
    unscaled = symattn.import_head(tmp_path, 1, 0)
    write_checkpoint(
        tmp_path, "gpt2", scale_attn_weights=False, scale_attn_by_inverse_layer_idx=True
    )
    assert unscaled.W == 2 * symattn.import_head(tmp_path, 1, 0).W


def test_import_then_learn(tmp_path, cli):
    write_checkpoint(tmp_path, "bert")
    file, out = tmp_path / "model.safetensors", tmp_path / "head.json"
    run = cli("import", file, "--layer", 1, "--head", 0, "--out", out)
    assert "biases are dropped" in run.out
    for oracle in ("exact", "bits:400"):
        result = cli("learn", out, "--oracle", oracle, "--json").json
        assert (result["status"], result["queries"], result["matches_target"]) == (
            "exact",
            42,
            True,
        )


@pytest.mark.parametrize(
    ("config", "arguments", "cause"),
    [
        ({"rope_theta": 10000}, {}, "rotary"),
        ({"position_embedding_type": "relative_key"}, {}, "positions"),
        ({}, {"layer": 2}, "no layer 2; the last is 1"),
        ({}, {"head": 2}, "from 0 to 1"),
        ({}, {"head": [1, 1]}, "twice"),
        ({}, {"coordinates": 7}, "from 1 to 6"),
        ({}, {"output": -1}, "from 0 to 5"),
        ({}, {"heads": 3}, "config.json says 2"),
    ],
)
def test_refusals_give_the_reason(config, arguments, cause, tmp_path):
    write_checkpoint(tmp_path, "bert", **config)
    with pytest.raises(symattn.InputError, match=cause):
        symattn.import_head(tmp_path, **{"layer": 1, "head": 0, **arguments})


def test_missing_and_truncated_files(tmp_path):
    write_checkpoint(tmp_path, "gpt2")
    (tmp_path / "config.json").unlink()
    with pytest.raises(symattn.InputError, match="give --heads"):
        symattn.import_head(tmp_path, 1, 0)
    with pytest.warns(UserWarning, match="no config.json names the model type"):
        assert symattn.import_head(tmp_path, 1, 0, heads=2).dim == DIM
    file = tmp_path / "model.safetensors"
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(symattn.InputError, match="not a whole safetensors file"):
        symattn.import_head(file, 1, 0, heads=2)
    with pytest.raises(symattn.InputError, match="no such file"):
        symattn.import_head(tmp_path / "absent", 1, 0)


@pytest.mark.download
def test_a_real_minilm_head():
    from huggingface_hub import hf_hub_download

    name = "sentence-transformers/all-MiniLM-L6-v2"
    head = symattn.import_head(name, layer=1, head=5, output=7, biases=True)
    tensors = load_file(hf_hub_download(name, "model.safetensors"))
    parts = [(tensors[f"{BERT}{part}.weight"].T, tensors[f"{BERT}{part}.bias"]) for part in PARTS]
    X = np.random.default_rng(0).normal(size=(5, 384))
    expected = head_output(parts, X, heads=12, head=5, output=7, biases=True)
    assert float(head(np.hstack([X, np.ones((5, 1))]))) == pytest.approx(expected, 1e-10)
