"""Whole layers, and configs: what is followed, what is refused, and what gets a warning."""

import json
import re
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.errors import EntryNotFoundError
from safetensors.numpy import save_file

import symattn
from symattn.models.io.checkpoints.model_types import KNOWN, REFUSED

DIM = 8
GPT2 = {"model_type": "gpt2", "n_head": 2}
BERT = {"model_type": "bert", "num_attention_heads": 2}
LLAMA = {"model_type": "llama", "num_attention_heads": 2, "rope_theta": 100}
X = np.random.default_rng(1).normal(size=(5, DIM))


def linear(name, rows, columns=DIM, bias=None):
    random = np.random.default_rng(list(name.rpartition(".")[2].encode()))
    weight = random.normal(size=(rows, columns)).astype("float32")
    return {f"{name}.weight": weight, f"{name}.bias": random.normal(size=bias or rows)}


def gpt2(prefix="", fused=(DIM, 3 * DIM)):
    layer = f"{prefix}h.1.attn."
    return linear(f"{layer}c_attn", *fused, bias=max(fused)) | linear(f"{layer}c_proj", DIM)


def apart(layer, names, inner=DIM, shared=None):
    q, k, v, o = (layer + name for name in names.split())
    shared = shared or inner
    return linear(q, inner) | linear(k, shared) | linear(v, shared) | linear(o, DIM, inner)


def bert(prefix="", **sizes):
    names = "self.query self.key self.value output.dense"
    return apart(f"{prefix}encoder.layer.1.attention.", names, **sizes)


def llama(prefix="model.", output="o_proj", **sizes):
    return apart(f"{prefix}layers.1.self_attn.", f"q_proj k_proj v_proj {output}", **sizes)


@pytest.fixture
def saved(tmp_path):
    def save(tensors, config):
        save_file(tensors, tmp_path / "model.safetensors")
        (tmp_path / "config.json").unlink(missing_ok=True)
        if config is not None:
            (tmp_path / "config.json").write_text(json.dumps(config))
        return tmp_path

    return save


def forward(tensors, scale=0.5, angles=(0, 0)):
    """A layer with four separate projections and two heads of width 4, in complex numbers."""
    arrays = list(tensors.values())
    q, k, v = ((X @ arrays[i].T + arrays[i + 1]).reshape(len(X), -1, 4) for i in (0, 2, 4))
    turn = np.exp(1j * np.outer(range(len(X)), angles))[:, None]
    q, k = ((x[..., :2] + 1j * x[..., 2:]) * turn for x in (q, k))
    weights = np.exp(scale * (k * q[-1].conj()).real.sum(-1))
    mixed = (weights[..., None] * v).sum(0) / weights.sum(0)[:, None]
    return arrays[6] @ mixed.ravel() + arrays[7]


VIT = apart(
    "vit.encoder.layer.1.attention.", "attention.query attention.key attention.value output.dense"
)
WHISPER = {"model_type": "whisper", "encoder_attention_heads": 2, "decoder_attention_heads": 4}
LINEAR = {"rope_type": "linear", "factor": 2, "rope_theta": 25}


@pytest.mark.parametrize(
    ("tensors", "config", "angles"),
    [
        (bert(), BERT, (0, 0)),
        (VIT, BERT | {"model_type": "vit"}, (0, 0)),
        (llama("model.encoder.", "out_proj"), WHISPER, (0, 0)),
        (llama(), LLAMA, (1, 0.1)),
        (llama(shared=4), LLAMA | {"num_key_value_heads": 1}, (1, 0.1)),
        (llama(), LLAMA | {"rope_scaling": {"type": "linear", "factor": 4}}, (0.25, 0.025)),
        (llama(), LLAMA | {"rope_parameters": LINEAR}, (0.5, 0.1)),
    ],
)
@pytest.mark.parametrize("name", ["layer.json", "layer.npz"])
def test_a_whole_layer(tensors, config, angles, name, saved, cli):
    folder = saved(tensors, config)
    run = cli("import", folder, "--layer", 1, "--out", folder / name, "--json")
    assert (run.json["kind"], run.json["warnings"], run.err) == ("layer", [], "")
    layer = symattn.load(folder / name)
    assert layer == symattn.import_layer(folder, 1)
    assert layer.in_floats()(X) == pytest.approx(forward(tensors, angles=angles), 1e-10)


@pytest.mark.parametrize(
    ("settings", "scale"),
    [
        ({}, "1/2"),
        ({"attn_mult": 8}, "2"),
        ({"attn_mult": None}, "1/2"),
        ({"scale_attn_weights": 0}, "1"),
        ({"scale_attn_weights": None}, "1"),
        ({"scale_attn_weights": 1.0, "scale_attn_by_inverse_layer_idx": 0}, "1/2"),
        ({"scale_attn_by_inverse_layer_idx": 1}, "1/4"),
    ],
)
@pytest.mark.parametrize("prefix", ["transformer.", "decoder.transformer."])
@pytest.mark.parametrize("section", [None, "decoder", "text_config"])
def test_the_scale_of_gpt2(settings, scale, prefix, section, saved):
    config = {section: GPT2 | settings} if section else GPT2 | settings
    assert str(symattn.import_layer(saved(gpt2(prefix), config), 1).heads[0].scale) == scale


@pytest.mark.parametrize(
    ("tensors", "config", "cause"),
    [
        (bert(), BERT | {"model_type": "nezha"}, "positions"),
        (bert(), BERT | {"model_type": "layoutlmv3"}, "boxes"),
        (bert(), BERT | {"model_type": "bros"}, "boxes"),
        (bert(), BERT | {"model_type": "lilt"}, "boxes"),
        (bert(), BERT | {"model_type": "longformer"}, "window"),
        (bert(), BERT | {"model_type": "big_bird"}, "blocks"),
        (bert(), BERT | {"model_type": "nystromformer"}, "approximates"),
        (bert(), BERT | {"model_type": "yoso"}, "approximates"),
        (bert(), {"text_config": {"num_attention_heads": 2, "rope_theta": 1}}, "rotary"),
        (bert("a."), {"one": BERT, "other": BERT}, "do not show which"),
        (bert(inner=6), BERT, "pruned"),
        (bert(shared=4), BERT, "multi-query"),
        (gpt2(fused=(3 * DIM, DIM)), GPT2, "transposed"),
        (gpt2(fused=(2 * DIM, DIM)), GPT2, "multi-query"),
        (gpt2(), {"model_type": "gpt_bigcode", "multi_query": True}, "multi-query"),
        (gpt2(), GPT2 | {"scale_attn_weights": "no"}, "true or false"),
        (gpt2("decoder.") | bert("encoder."), GPT2, "several layers 1.*--part"),
        (llama(), {"num_attention_heads": 2}, "rope_theta"),
        (llama(), LLAMA | {"rope_scaling": {"type": "dynamic", "factor": 2}}, "length"),
        (llama(), LLAMA | {"rope_scaling": {"type": "new"}}, "does not follow"),
        (llama(), LLAMA | {"rope_scaling": {"type": "linear"}}, "factor is missing"),
        (llama(), LLAMA | {"rope_parameters": {"partial_rotary_factor": 0.5}}, "does not follow"),
        (llama(), LLAMA | {"model_type": "mistral", "sliding_window": 4}, "window"),
        (llama(), LLAMA | {"attn_logit_softcapping": 50}, "caps"),
        (llama() | linear("model.layers.1.self_attn.q_norm", 1), LLAMA, "normalises"),
    ],
)
def test_what_is_known_to_differ_is_refused(tensors, config, cause, saved):
    with pytest.raises(symattn.InputError, match=cause):
        symattn.import_layer(saved(tensors, config), 1)


def test_one_head_of_a_rotary_layer_is_refused(saved):
    with pytest.raises(symattn.InputError, match=r"rotary.*leave out --head"):
        symattn.import_head(saved(llama(), LLAMA), 1, 0)


def test_pruned_heads_are_not_cut_to_another_width(saved):
    with pytest.raises(symattn.InputError, match="pruned"):
        symattn.import_head(saved(bert(inner=4), None), 1, 0, heads=2)
    stated = BERT | {"num_attention_heads": 1, "head_dim": 4}
    assert symattn.import_layer(saved(bert(inner=4), stated), 1).heads[0].rank == 4


def test_a_part_is_read_by_its_own_section(saved):
    config = {"encoder": BERT, "decoder": BERT | {"num_attention_heads": 4}}
    folder = saved(bert("encoder.") | bert("decoder.bert."), config)
    assert len(symattn.import_layer(folder, 1, part="encoder").heads) == 2
    assert len(symattn.import_layer(folder, 1, part="decoder").heads) == 4
    folder = saved(llama("encoder.", "out_proj") | llama("decoder.", "out_proj"), WHISPER)
    assert len(symattn.import_layer(folder, 1).heads) == 2
    assert len(symattn.import_layer(folder, 1, part="decoder").heads) == 4


@pytest.mark.parametrize(
    ("tensors", "config", "named"),
    [
        (bert(), BERT | {"model_type": "mine"}, "'mine'"),
        (bert(), BERT | {"attention_temperature": 2}, "attention_temperature"),
        (bert("encoder."), {"encoder": BERT, "attn_mult": 2}, "attn_mult"),
        (bert(), BERT | {"scale_attn_weights": False}, "scale_attn_weights"),
        (bert(), BERT | {"auto_map": {"AutoModel": "mine.Model"}}, "own code"),
        (bert() | {"encoder.layer.1.attention.self.tau": np.ones(1)}, BERT, "self.tau"),
    ],
)
def test_what_is_unknown_imports_with_a_warning(tensors, config, named, saved, cli):
    plain = symattn.import_head(saved(bert(), BERT), 1, 0)
    folder = saved(tensors, config)
    run = cli("import", folder, "--layer", 1, "--head", 0, "--out", folder / "h.json", "--json")
    (warning,) = run.json["warnings"]
    assert named in warning and run.err == f"warning: {warning}\n"
    with pytest.warns(UserWarning, match=named):
        assert symattn.import_head(folder, 1, 0) == symattn.load(folder / "h.json") == plain


def test_a_long_window_is_a_warning_that_gives_its_length(saved):
    with pytest.warns(UserWarning, match="at most 4,096 tokens"):
        symattn.import_layer(saved(llama(), LLAMA | {"model_type": "mistral"}), 1)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_the_output_replaces_no_file_of_the_checkpoint(name, saved, cli):
    folder = saved(bert(), BERT)
    before = (folder / name).read_bytes()
    run = cli("import", folder, "--layer", 1, "--out", folder / name)
    assert (run.status, (folder / name).read_bytes()) == (2, before) and "overwrite" in run.err


COMMIT = "a" * 40


def test_files_come_from_one_commit_and_only_after_the_config_passes(saved, tmp_path, monkeypatch):
    asked = []

    def download(name, file, revision=None):
        asked.append((file, revision))
        if not (tmp_path / file).exists():
            raise EntryNotFoundError(file)
        (tmp_path / COMMIT).mkdir(exist_ok=True)
        return shutil.copy(tmp_path / file, tmp_path / COMMIT)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    saved(bert(), BERT)
    symattn.import_layer("owner/model", 1, revision="v2")
    assert asked == [("config.json", "v2"), ("model.safetensors", COMMIT)]
    for config, arguments in [
        (BERT | {"model_type": "yoso"}, {}),
        ({"text_config": LLAMA}, {}),
        (BERT, {"heads": 4}),
        (BERT, {"head": 2}),
        (BERT | {"num_hidden_layers": 1}, {}),
    ]:
        saved(bert(), config)
        asked.clear()
        with pytest.raises(symattn.InputError):
            symattn.import_head("owner/model", 1, **{"head": 0} | arguments)
        assert asked == [("config.json", None)]


def test_a_cached_sharded_checkpoint_imports_offline(tmp_path, monkeypatch):
    snapshot = tmp_path / "models--owner--model" / "snapshots" / COMMIT
    snapshot.mkdir(parents=True)
    (snapshot.parents[1] / "refs").mkdir()
    (snapshot.parents[1] / "refs" / "main").write_text(COMMIT)
    shards = {name: f"{index}.safetensors" for index, name in enumerate(bert())}
    for name, tensor in bert().items():
        save_file({name: tensor}, snapshot / shards[name])
    (snapshot / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    (snapshot / "config.json").write_text(json.dumps(BERT))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert symattn.import_layer("owner/model", 1) == symattn.import_layer(snapshot, 1)


def test_the_manual_lists_the_known_types():
    page = (Path(__file__).parents[2] / "docs" / "checkpoints.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| .* \| (.*) \|$", page.split("\n\n")[4], re.MULTILINE)[1:]
    assert {name.split()[0] for row in rows for name in row.split(", ")} == set(KNOWN)
    assert not KNOWN.keys() & REFUSED.keys()
