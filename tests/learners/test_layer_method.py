import runpy
import shutil
from pathlib import Path

import numpy
import pytest

import symattn

ROOT = Path(__file__).parents[2]


def layer(dim, seed=0, **shape):
    return symattn.random_target(dim, seed, layer=True, **shape)


def boxed(target, dtype="float64", function=None, **options):
    function = function or target.in_floats(dtype)
    return symattn.black_box(function, target.dim, dtype, outputs=target.outputs, **options)


@pytest.mark.parametrize(
    ("dim", "shape"),
    [
        (1, {}),
        (4, {"heads": 4}),
        (9, {"heads": 3, "rotary": True}),
        (32, {"heads": 4, "groups": 2, "rotary": True}),
        (12, {"heads": 3, "rank": 8}),
        (16, {"heads": 2, "outputs": 5}),
        (8, {"heads": 2, "rank": 3, "outputs": 20}),
    ],
)
def test_every_shape_comes_back(dim, shape):
    target = layer(dim, **shape)
    result = symattn.learn(symattn.oracle(target, "float64"), rotary=target.rotary)
    assert (result.method, result.status) == ("layer", "estimate")
    assert symattn.distance(result.model, target) < 1e-8


def test_under_6d_queries_and_batches_change_nothing():
    target, sizes = layer(128, heads=4), []
    run = target.in_floats()

    def stacked(X):
        sizes.append(len(X))
        return run(X)

    one = symattn.learn(boxed(target), heads=4, rank=32)
    many = symattn.learn(boxed(target, function=stacked, batch=50), heads=4, rank=32)
    assert one.queries == many.queries <= 6 * 128
    assert (max(sizes), sum(sizes)) == (50, many.queries + many.check_queries)
    assert max(symattn.distance(each.model, target) for each in (one, many)) < 1e-10


def test_float32():
    target = layer(32, heads=4)
    result = symattn.learn(boxed(target, "float32"), heads=4, rank=8)
    assert symattn.distance(result.model, target) < 1e-4


@pytest.mark.parametrize("pairing", ["halves", "adjacent"])
def test_a_key_bias_under_a_partial_rotation(pairing):
    random = numpy.random.default_rng(0)

    def head():
        factors = {name: random.normal(size=(8, 16)) / 3 for name in "KQV"}
        biases = {name: random.normal(size=8) / 2 for name in ("b_K", "b_Q", "b_V")}
        turns = {"frequencies": [1, 0.1, 0.003], "pairing": pairing}
        return {**factors, **biases, **turns, "O": random.normal(size=(16, 8))}

    target = symattn.Layer([head(), head()])
    result = symattn.learn(boxed(target), heads=2, rank=8, rotary=True)
    assert symattn.distance(result.model, target) < 1e-7


def test_heads_that_share_values_and_nearly_share_scores():
    random = numpy.random.default_rng(0)
    K, Q, V = random.normal(size=(3, 6, 24))
    heads = [
        {
            "K": K,
            "Q": Q + 0.3 * random.normal(size=Q.shape),
            "V": V,
            "O": random.normal(size=(24, 6)),
        }
        for _ in range(3)
    ]
    target = symattn.Layer(heads)
    assert symattn.distance(symattn.learn(boxed(target), heads=3, rank=6).model, target) < 1e-8


def test_a_bias_outside_the_columns_of_W_and_loose_promises():
    random = numpy.random.default_rng(0)

    def thin():
        return random.normal(size=(12, 3)) @ random.normal(size=(3, 12))

    target = symattn.Layer([{"W": thin(), "q": random.normal(size=12), "M": thin()} for _ in "ab"])
    for promises in ({"heads": 2, "rank": 3}, {"heads": 4, "rank": 7}):
        assert symattn.distance(symattn.learn(boxed(target), **promises).model, target) < 1e-9


def test_exact_from_bits_and_only_then():
    target = layer(32, heads=4)
    result = symattn.learn(symattn.oracle(target, "bits:128"))
    assert (result.status, result.matches_target) == ("exact", True)
    small = layer(6, heads=2)
    assert symattn.learn(symattn.oracle(small)).status == "exact"
    coarse = symattn.learn(symattn.oracle(small, "bits:80"), max_denominator=2**50)
    assert coarse.status == "estimate"
    again = symattn.oracle(small, f"bits:{coarse.bits_needed}")
    assert symattn.learn(again, max_denominator=2**50).matches_target
    fine = symattn.oracle(small, "bits:128")
    assert symattn.learn(fine, heads=3).status == "estimate"
    assert "no fraction" in symattn.learn(fine, max_denominator=2).reason


@pytest.mark.parametrize(
    ("rotary", "change", "promises", "cause"),
    [
        (False, None, {"heads": 3}, "--heads 3 is too low"),
        (False, None, {"rank": 3}, "--rank 3 is too low"),
        (True, None, {}, "add --rotary"),
        (
            False,
            lambda f, X: f(X / numpy.sqrt((X * X).mean(1, keepdims=True) + 1e-6)),
            {},
            "a norm",
        ),
        (False, lambda f, X: f(X) + X[-1], {}, "a residual connection"),
        (False, lambda f, X: f(X[-600:]), {}, "sees 600 tokens"),
    ],
)
def test_a_broken_promise_fails_with_its_cause(rotary, change, promises, cause, monkeypatch):
    monkeypatch.undo()
    target = layer(16, heads=4, rotary=rotary)
    run = target.in_floats()
    box = boxed(target, function=change and (lambda X: change(run, X)))
    result = symattn.learn(box, **{"heads": 4, "rank": 4} | promises)
    assert (result.status, result.model) == ("failed", None)
    assert cause in result.reason


def test_a_run_resumes_and_writes_npz(tmp_path):
    target, path = layer(8, heads=2), tmp_path / "run.jsonl"
    first = symattn.learn(symattn.oracle(target, "float64"), transcript=path)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    options = {"transcript": path, "resume": True, "out": tmp_path / "found.npz"}
    second = symattn.learn(symattn.oracle(target, "float64"), **options)
    assert path.read_bytes().count(b"\n") == whole.count(b"\n")
    assert symattn.distance(symattn.load(options["out"]), first.model) < 1e-12
    assert "came from the transcript" in " ".join(second.notes)


def test_the_stored_transcript_of_vectors_is_read(tmp_path):
    path = shutil.copy(ROOT / "tests/formats/transcript-vectors-2.jsonl", tmp_path)
    box = symattn.black_box(lambda X: 1 / 0, 2, "float64", outputs=2)
    with box.recording(path, resume=True):
        assert box([[1, 2]]) == (0.5, 4.25)
        assert box.sealed().ask_arrays([numpy.array([[3.0, -1.0]])]).tolist() == [[1.5, -1.75]]
    with pytest.raises(symattn.InputError, match="--outputs 2, not 3"):
        other = symattn.black_box(lambda X: 0, 2, "float64", outputs=3)
        symattn.learn(other, heads=1, rank=1, transcript=path, resume=True)


def test_methods_and_answers_that_do_not_go_together():
    with pytest.raises(symattn.InputError, match="use --method layer"):
        symattn.learn(symattn.oracle(layer(4), "float64"), "full")
    with pytest.raises(symattn.InputError, match="--method multi-head"):
        symattn.learn(symattn.black_box(lambda X: 0, 4, "float64"), "layer", heads=2, rank=2)


def test_the_pytorch_example(capsys):
    pytest.importorskip("torch")
    runpy.run_path(str(ROOT / "docs/examples/torch_heads.py"))
    status, *errors = capsys.readouterr().out.splitlines()
    assert status.startswith("estimate") and float(errors[-1].split()[-1]) < 1e-10
