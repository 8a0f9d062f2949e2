from pathlib import Path

import numpy as np
import pytest

import symattn
from symattn import Attention, MultiHead, Transformer
from symattn.models.io.storage import to_subspaces

FORMATS = Path(__file__).parents[1] / "formats"
SAMPLES = {
    "attention": Attention([["1/2", -3], ["1/4", 2]], [0, "-2/3"]),
    "factored": Attention([[3, 4], [6, 8]], [35, 42]),
    "multi-head": MultiHead([([[1]], [2]), ([[3]], [4])]),
    "transformer": Transformer([[1]], [[1, -2]], [3, 4]),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_frozen_samples_load_and_save(name, tmp_path):
    model = symattn.load(FORMATS / f"target-{name}-1.json")
    assert model == SAMPLES[name]
    symattn.save(model, tmp_path / "again.json")
    assert symattn.load(tmp_path / "again.json") == model


def test_frozen_subspaces_load():
    bases = to_subspaces(FORMATS / "subspaces-1.json")
    assert bases == to_subspaces([[[1, 1]], [[0.5, -0.5]]])


@pytest.mark.parametrize(
    "model", [MultiHead([], dim=3), Attention([[10**10_000]], [1]), Transformer([[1]], [[]], [])]
)
def test_edge_cases_survive_a_round_trip(model, tmp_path):
    symattn.save(model, tmp_path / "t.json")
    assert symattn.load(tmp_path / "t.json") == model


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_files_as_people_save_them(encoding, tmp_path):
    text = '{"KIND": "Attention",\r\n "w": [[5e-1, −3], [" 0.25 ", 2.0]], "v": [0, "−2 / 3"]}'
    (tmp_path / "t.json").write_bytes(text.encode(encoding))
    assert symattn.load(tmp_path / "t.json") == SAMPLES["attention"]


def test_bare_numbers_mean_what_they_say(tmp_path):
    (tmp_path / "t.json").write_text('{"W": [[0.1]], "v": [1' + "0" * 10_000 + "]}")
    assert symattn.load(tmp_path / "t.json") == Attention([["1/10"]], [10**10_000])


def test_npz(tmp_path):
    path = tmp_path / "t.npz"
    np.savez(path, W=np.float32([[0.5, -3], [0.25, 2]]), v=["0", "-2/3"], kind="attention", dim=2)
    assert symattn.load(path) == SAMPLES["attention"]
    np.savez_compressed(path, W=[[[1]], [[3]]], v=[[2], [4]], format=1)
    assert symattn.load(path) == SAMPLES["multi-head"]
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(symattn.InputError, match="truncated"):
        symattn.load(path)
    np.savez(path, W=np.array([[None]]), v=[1])
    with pytest.raises(symattn.InputError, match="W: it holds Python objects"):
        symattn.load(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"W": [["1,5"]], "v": [1]}', "W[0][0]: '1,5' is ambiguous"),
        ('{"W": [[1, 2], [3]], "v": [1, 2]}', "W[1]: this row has length 1"),
        ('{"W": [[1, 2]], "v": [1]}', "W: it is 1 x 2, but must be square"),
        ('{"W": [[1]], "v": [NaN]}', "v[0]: 'NaN' is not a finite"),
        ('{"W": [[1]], "v": [null]}', "v[0]: expected a number"),
        ('{"W": [[1]], "v": "12"}', "v: expected a list"),
        ('{"W": [[1]], "v": [1, 2]}', "v: it has length 2"),
        ('{"W": [[1]], "V": [1]}', "v and V differ"),
        ('{"W": [[1e999999999]], "v": [1]}', "limit of 100,000 digits"),
        ('{"W": [[1/2]], "v": [1]}', "fractions need quotes"),
        ('{"W": [[1]], "W": [[2]], "v": [1]}', "'W' appears twice"),
        ('{"W": [[1]], "w": [[2]], "v": [1]}', "'W' appears twice"),
        ('{"haeds": []}', "did you mean 'heads'"),
        ('{"heads": []}', "dim is needed"),
        ('{"heads": [{"W": [["1/0"]], "v": [1]}]}', "heads[0]: W[0][0]: '1/0' has a zero"),
        ('{"kind": "transformer", "W": [[1]], "v": [1]}', "'v' does not belong"),
        ('{"W": [[1]], "v": [1], "dim": 2}', "dim: it is 2"),
        ('{"W": [[1]], "v": [1', "line 1, column 21: the JSON ends too soon"),
        ('{"format": 2, "new": 1}', "format: 2 is newer"),
        ('{"format": null}', "format: expected a version number"),
        ('{"W": [[1]], "v": [1,]}', "no comma before"),
        ("// mine\n{}", "no comments"),
        ("[[1]]", "expected an object"),
        ("", "empty"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param('{"W": [[1]], "v": [' + "1," * 5000 + "1]}", "limit of 4,096", id="wide"),
    ],
)
def test_bad_files_get_one_line(text, message, tmp_path, cli):
    path = tmp_path / "t.json"
    path.write_text(text)
    run = cli("learn", path)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert run.err.startswith(f"error: {path}: ")
    assert message in run.err


def test_a_npy_file_is_a_sequence_and_no_target(tmp_path, cli):
    np.save(tmp_path / "X.npy", np.array([[0.5, 1], [0, -1]], "float32"))
    refused = cli("compare", tmp_path / "X.npy", tmp_path / "X.npy")
    assert refused.status == 2 and "numpy.savez" in refused.err and "UTF" not in refused.err
    symattn.save(symattn.random_target(2), target := tmp_path / "head.json")
    from_text = cli("eval", target, "[[0.5, 1], [0, -1]]")
    assert cli("eval", target, tmp_path / "X.npy") == from_text and from_text.status == 0


def test_no_file_is_written_that_could_not_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr("symattn.models.io.storage.MAX_FILE_BYTES", 100)
    with pytest.raises(symattn.InputError, match=r"name a \.npz"):
        symattn.save(symattn.random_target(4, layer=True), tmp_path / "layer.json")
    assert not list(tmp_path.iterdir())
