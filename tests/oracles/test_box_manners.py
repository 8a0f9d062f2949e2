import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import numpy
import pytest

import symattn
from symattn.learners import screening

RUDE = """
import os, subprocess, sys
os.chdir("away")
def f(X):
    os.write(1, b"chatter")
    if not X.any():
        subprocess.run([sys.executable, "-c", "print('a child')"])
    return X.mean(0)[0]
"""


def test_a_rude_box_moves_no_file_and_spoils_no_json(tmp_path):
    (tmp_path / "away").mkdir()
    (tmp_path / "box.py").write_text(RUDE)
    words = "learn --black-box box.py:f --dim 1 --oracle float64 --out o.json --transcript t --json"
    run = subprocess.run(
        [sys.executable, "-m", "symattn", *words.split()], cwd=tmp_path, capture_output=True
    )
    assert json.loads(run.stdout)["out"] == "o.json" and b"a child" in run.stderr
    assert (tmp_path / "o.json").exists() and not list((tmp_path / "away").iterdir())


def test_out_stays_put_in_python_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (away := tmp_path / "away").mkdir()
    box = symattn.black_box(lambda X: os.chdir(away) or X.mean(), 1, "float64")
    symattn.learn(box, out="o.json")
    assert (tmp_path / "o.json").exists()


@pytest.mark.parametrize("flag", ["--out", "--transcript"])
@pytest.mark.parametrize("name", ["t.json", "link.json", "s.json"])
def test_no_output_replaces_an_input(cli, tmp_path, monkeypatch, flag, name):
    monkeypatch.chdir(tmp_path)
    symattn.save(symattn.random_target(1), "t.json")
    os.link("t.json", "link.json")
    (tmp_path / "s.json").write_text('{"subspaces": [[[1]]]}')
    run = cli("learn", "t.json", "--subspaces", "s.json", flag, name)
    assert (run.status, "would overwrite" in run.err) == (2, True)


def test_threads_give_the_serial_results_and_leave_the_precision(monkeypatch):
    monkeypatch.setattr(screening, "_FARTHEST", 16)

    def head(X):
        weights = [mpmath.exp(x * X[X.rows - 1] / 3) for x in X]
        return mpmath.fdot(weights, X) / (7 * sum(weights))

    def run(bits):
        result = symattn.learn(symattn.black_box(head, 1, f"bits:{bits}"))
        return result.status, result.model, result.error_bound

    before, interval, sizes = (
        (mpmath.mp.prec, flint.ctx.prec),
        sys.getswitchinterval(),
        [40, 900] * 4,
    )
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(run, sizes))
    finally:
        sys.setswitchinterval(interval)
    assert (mpmath.mp.prec, flint.ctx.prec) == before
    assert together == list(map(run, sizes)) and together[0][0] == "bounded"


@pytest.mark.parametrize(("method", "answers"), [("full", "float64"), ("low-rank", "noise:1e-12")])
def test_scalar_methods_fill_batches(method, answers):
    W, v, sizes = numpy.outer(numpy.arange(12), numpy.ones(12)) / 128, numpy.ones(12), []

    def heads(X):
        sizes.append(len(X))
        weights = numpy.exp(numpy.einsum("bnd,de,be->bn", X, W, X[:, -1]))
        return (weights * (X @ v)).sum(1) / weights.sum(1)

    box = symattn.black_box(heads, 12, answers, batch=8)
    result = symattn.learn(box, method, rank=1, norm_bound=1)
    assert (max(sizes), sum(sizes)) == (8, result.queries + result.check_queries)
    assert result.queries == (156 if method == "full" else 35)
    assert numpy.allclose(result.model.numpy()["W"], W, atol=1e-7)


@pytest.mark.parametrize(
    ("options", "returned", "cause"),
    [
        ({"outputs": 3}, numpy.zeros(2), r"expected 3 numbers, found a ndarray of shape \(2,\)"),
        ({"outputs": 2}, numpy.zeros((2, 2)), "outputs of the last token"),
        ({"outputs": 2}, numpy.array([1, numpy.nan]), "nan is not a finite"),
        ({"outputs": 2, "batch": 4}, numpy.zeros(2), "a row for each of 1 sequence"),
        ({}, numpy.zeros(2), "--outputs"),
    ],
)
def test_a_wrong_shape_is_named(options, returned, cause):
    box = symattn.black_box(lambda X: returned, 2, "float64", **options)
    with pytest.raises(symattn.InputError, match=cause):
        symattn.learn(box, heads=1, rank=1)


def test_a_box_that_writes_on_its_argument_spoils_no_later_query():
    inner = symattn.oracle(target := symattn.random_target(12, rank=1), "float64")

    def careless(X):
        answer = inner(X)
        X[:] = 0
        return answer

    result = symattn.learn(symattn.black_box(careless, 12, "float64"), "low-rank", rank=1)
    assert symattn.distance(result.model, target) < 1e-11
