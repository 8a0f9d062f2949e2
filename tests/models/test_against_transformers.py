"""Imported layers against their PyTorch modules. Skipped without `transformers`."""

import json

import pytest

import symattn
from symattn.models.io.checkpoints.model_types import KNOWN
from symattn.models.io.checkpoints.trained import TrainedLayer

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")
tiny = pytest.importorskip("tiny_transformers")

FLOAT32_ERROR = 1e-5
TRAINED = {"original_max_position_embeddings": 64, "factor": 4.0}


def assert_same(model, folder, part=None, layer=1, forward=tiny.run, config=None):
    model.save_pretrained(folder)
    if config is not None:
        (folder / "config.json").write_text(json.dumps(config))
    found = TrainedLayer(folder, layer, part=part)
    X, y = tiny.activations(model, folder / "model.safetensors", found.place, forward)
    assert tiny.relative_error(found.layer().in_floats()(X), y) < FLOAT32_ERROR
    return [text for text in found.warnings if "sliding window" not in text]


@pytest.mark.parametrize("name", KNOWN)
def test_every_known_type(name, tmp_path):
    model = tiny.tiny_model(name)
    for part in ("encoder", "decoder") if model.config.is_encoder_decoder else (None,):
        assert assert_same(model, tmp_path, part) == []


@pytest.mark.parametrize("name", [name for name, kind in KNOWN.items() if kind.keys])
def test_missing_keys_have_the_defaults_of_transformers(name, tmp_path):
    left_out = {"layer_types", *KNOWN[name].keys} - {"rotary_dim", "head_dim", "attention_type"}
    written = json.loads(tiny.tiny_config(name).to_json_string())
    table = {key: value for key, value in written.items() if key not in left_out}
    config = transformers.CONFIG_MAPPING[name].from_dict(dict(table))
    model = tiny.randomised(transformers.AutoModel.from_config(config))
    assert assert_same(model, tmp_path, config=table) == []


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("gpt2", {"scale_attn_weights": False, "scale_attn_by_inverse_layer_idx": True}),
        ("llama", {"head_dim": 6, "attention_bias": True, "num_key_value_heads": 1}),
        ("llama", {"rope_theta": 50.0, "rope_scaling": {"type": "linear", "factor": 4.0}}),
        (
            "llama",
            {
                "rope_scaling": {"rope_type": "llama3", "low_freq_factor": 1.0}
                | {"high_freq_factor": 4.0, **TRAINED}
            },
        ),
        ("qwen2", {"rope_scaling": {"type": "yarn", **TRAINED}}),
        ("llama", {"rope_scaling": {"type": "yarn", "truncate": False, "beta_fast": 8, **TRAINED}}),
        ("llama", {"rope_scaling": {"type": "yarn", "mscale": 2, "mscale_all_dim": 1, **TRAINED}}),
        ("llama", {"rope_scaling": {"type": "yarn", "attention_factor": 1.5, **TRAINED}}),
        ("gpt_neox", {"rotary_pct": 0.5, "rotary_emb_base": 100}),
        ("phi3", {"partial_rotary_factor": 0.75}),
        ("granite", {"attention_multiplier": 0.0625}),
        ("smollm3", {"no_rope_layers": [1, 0]}),
    ],
)
def test_settings_in_their_old_and_new_spellings(name, changes, tmp_path):
    table = json.loads(tiny.tiny_config(name).to_json_string()) | changes
    table.pop("rope_parameters", None)
    config = transformers.CONFIG_MAPPING[name].from_dict(json.loads(json.dumps(table)))
    model = tiny.randomised(transformers.AutoModel.from_config(config))
    assert assert_same(model, tmp_path) == assert_same(model, tmp_path, config=table) == []


def test_nested_configs(tmp_path):
    clip = tiny.tiny_model("clip")
    assert assert_same(clip, tmp_path, "text_model") == []
    assert assert_same(clip, tmp_path, "vision_model") == []
    decoder = tiny.tiny_config("gpt2", n_head=2, scale_attn_weights=False)
    config = transformers.EncoderDecoderConfig.from_encoder_decoder_configs(
        tiny.tiny_config("bert"), decoder
    )
    both = tiny.randomised(transformers.EncoderDecoderModel(config))
    assert assert_same(both, tmp_path, "encoder") == assert_same(both, tmp_path, "decoder") == []


@pytest.mark.download
@pytest.mark.parametrize(
    "name",
    [
        "distilbert/distilgpt2",
        "sentence-transformers/all-MiniLM-L6-v2",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "google/vit-base-patch16-224",
        "openai/whisper-tiny",
    ],
)
def test_every_layer_of_a_real_model_on_its_activations(name):
    model = transformers.AutoModel.from_pretrained(name, dtype=torch.float64).eval()
    torch.manual_seed(0)
    if "vit" in name:
        inputs = {"pixel_values": torch.rand(1, 3, 224, 224).double() * 2 - 1}
    elif "whisper" in name:
        model, inputs = model.encoder, {"input_features": torch.rand(1, 80, 3000).double()}
    else:
        text = "The weights of a softmax are positive, and they add up to one. " * 3
        inputs = transformers.AutoTokenizer.from_pretrained(name)(text, return_tensors="pt")
    errors = []
    for number in range(model.config.num_hidden_layers):
        found = TrainedLayer(name, number)
        weights = found.source.files()[-1]
        X, y = tiny.activations(model, weights, found.place, lambda model: model(**inputs))
        errors.append(tiny.relative_error(symattn.import_layer(name, number).in_floats()(X), y))
    print(f"{name}: worst relative error {max(errors):.0e} over {len(errors)} layers")
    # transformers works out rotary angles in float32, whatever the type of the model.
    assert max(errors) < (FLOAT32_ERROR if found.rotation else 1e-12)
