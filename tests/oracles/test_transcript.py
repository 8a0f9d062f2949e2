import shutil
from pathlib import Path

import pytest

import symattn
from symattn.oracles.counting import CountingOracle

FORMATS = Path(__file__).parents[1] / "formats"


def watched(target, spec):
    """An oracle, and another whose count is of the queries that really reach the target."""
    inner = symattn.oracle(target, spec)
    return CountingOracle(inner.ask, inner.dim, inner.answers, target), inner


@pytest.mark.parametrize("spec", ["exact", "bits:128"])
def test_resuming_after_a_kill_asks_nothing_twice(spec, tmp_path):
    target, path = symattn.random_target(3), tmp_path / "t.jsonl"
    first = symattn.learn(symattn.oracle(target, spec), transcript=path)
    whole = path.read_bytes()
    lines = whole.splitlines(keepends=True)
    assert len(lines) == 1 + first.queries + first.check_queries
    for kept in (0, 1, 8, len(lines) - 1):
        path.write_bytes(b"".join(lines[:kept]) + lines[kept][:15])
        oracle, inner = watched(target, spec)
        result = symattn.learn(oracle, transcript=path, resume=True)
        assert (result.model, result.queries) == (target, 12)
        assert inner.queries == len(lines) - max(kept, 1)
        assert path.read_bytes() == whole


def test_each_answer_is_on_disk_at_once(tmp_path):
    oracle, path = symattn.oracle(symattn.random_target(2, heads=2)), tmp_path / "t.jsonl"
    rows = [[1, 2], [0, 1], [3, 0]]
    with oracle.recording(path):
        answer = oracle(rows)
        assert len(path.read_text().splitlines()) == 2
    with oracle.recording(path, resume=True) as transcript:
        assert oracle(rows) == answer
        assert transcript.replayed == 1


@pytest.mark.parametrize(("name", "spec"), [("exact", "exact"), ("bits", "bits:64")])
def test_frozen_samples_resume(name, spec, tmp_path):
    target = symattn.load(FORMATS / "target-attention-1.json")
    path = shutil.copy(FORMATS / f"transcript-{name}-1.jsonl", tmp_path)
    oracle, inner = watched(target, spec)
    with oracle.recording(path, resume=True):
        assert float(oracle([[0, 1]])) == pytest.approx(-2 / 3)
    assert inner.queries == 0
    assert symattn.learn(oracle, transcript=path, resume=True).model == target


@pytest.mark.parametrize(
    ("change", "arguments", "cause"),
    [
        (("", ""), {"resume": False}, "add --resume"),
        (("", ""), {"seed": 1}, "another target"),
        (("", ""), {"spec": "bits:64"}, "oracle exact, not bits:64"),
        (('"format": 1', '"format": 2'), {}, "newer"),
        (('"transcript"', '"notes"'), {}, "line 1"),
        (('"answer"', '"reply"'), {}, "line 2"),
    ],
)
def test_a_transcript_that_does_not_fit_is_left_alone(change, arguments, cause, tmp_path):
    path = tmp_path / "t.jsonl"

    def run(seed=0, spec="exact", resume=True):
        oracle = symattn.oracle(symattn.random_target(2, seed), spec)
        symattn.learn(oracle, transcript=path, resume=resume)

    run()
    path.write_text(text := path.read_text().replace(*change))
    with pytest.raises(symattn.InputError, match=cause):
        run(**arguments)
    assert path.read_text() == text
