from fractions import Fraction

import pytest

import symattn


@pytest.fixture
def target(tmp_path):
    path = tmp_path / "target.json"
    path.write_text('{"W": [["1/2", -3], [0, 2]], "v": [1, "2/3"]}')
    return path


def test_random_then_learn(cli, tmp_path):
    made, found = tmp_path / "made.json", tmp_path / "found.json"
    assert cli("random", "--dim", 4, "--rank", 2, "--seed", 3, "--out", made).status == 0
    run = cli("learn", made, "--out", found, "--json")
    expected = {"status": "exact", "queries": 20, "error_bound": "0", "matches_target": True}
    assert run.status == 0
    assert expected.items() <= run.json.items()
    assert symattn.load(found) == symattn.random_target(4, 3, rank=2)


@pytest.mark.parametrize(
    "flags", ["--dim 0", "--dim 2 --rank 3", "--dim 2 --orthogonal", "--dim 2 --heads 2 --hidden 2"]
)
def test_random_refuses_impossible_targets(flags, cli, tmp_path):
    assert cli("random", *flags.split(), "--out", tmp_path / "t.json").status == 2
    assert not list(tmp_path.iterdir())


def test_eval(cli, target, tmp_path):
    rows = "[[1, 1], [0, 1]]"
    assert cli("eval", target, rows).out == "2/3 + sigmoid(-3)\n"
    (tmp_path / "X.json").write_text(rows, encoding="utf-16")
    assert cli("eval", target, tmp_path / "X.json", "--json").json["decimal"].startswith("0.71409")
    answer = cli("eval", target, rows, "--oracle", "bits:8", "--json").json["value"]
    assert Fraction(answer) == Fraction(183, 256)
    assert "rows have length 1, but d is 2" in cli("eval", target, "[[1]]").err
    assert "no rows" in cli("eval", target, "[]").err


def test_learn_prints_what_it_worked_out(cli, target):
    run = cli("learn", target, "--oracle", "bits:64")
    assert "--norm-bound 4, --max-denominator 4" in run.out


def test_exit_statuses(cli, target):
    assert cli("learn", target, "--oracle", "bits:1").status == 1
    assert cli("learn", target, "--out", target).status == 2
    target.write_text('{"W": [[1]], "v": [0]}')
    assert cli("learn", target).status == 3


def test_a_guarantee_from_a_false_promise_does_not_exit_zero(cli, target):
    target.write_text('{"W": [["1e-40"]], "v": [1]}')
    run = cli("learn", target, "--oracle", "bits:32", "--max-denominator", 2, "--json")
    assert (run.status, run.json["matches_target"]) == (1, False)


@pytest.mark.parametrize(
    ("flags", "spec", "used"),
    [
        ("--layer", None, "exact"),
        ("--rotary", None, "bits:128"),
        ("--rotary", "bits:80", "bits:80"),
        ("--groups 1", "float64", "float64"),
    ],
)
def test_eval_of_a_layer_gives_lists(flags, spec, used, cli, tmp_path):
    path, rows = tmp_path / "layer.npz", [[1, 0, -2, 0.5], [0, 1, 1, 3], [2, 0, 1, 1]]
    cli("random", "--dim", 4, "--heads", 2, "--outputs", 3, *flags.split(), "--out", path)
    words = ["eval", path, rows, *(["--oracle", spec] if spec else [])]
    result = cli(*words, "--json").json
    assert (result["oracle"], len(result["value"])) == (used, 3)
    expected = symattn.load(path).in_floats()(rows)
    assert list(map(float, result["decimal"])) == pytest.approx(expected, 1e-12)
    assert cli(*words).out.splitlines() == result["value" if used == "exact" else "decimal"]


def test_a_rotary_layer_has_no_exact_answer(cli, tmp_path):
    symattn.save(symattn.random_target(2, rotary=True), path := tmp_path / "layer.json")
    refused = cli("eval", path, [[1, 0], [0, 1]], "--oracle", "exact")
    assert refused.status == 3 and "bits:256" in refused.err
