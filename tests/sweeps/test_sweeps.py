from hashlib import sha256

import pytest
from flint import fmpq

from symattn import InputError
from symattn.models.bounds import rank
from symattn.models.io.storage import fingerprint
from symattn.numbers.matrices import squared_distance, squared_norm
from symattn.sweeps import running
from symattn.sweeps.earlier import planned_then
from symattn.sweeps.grids import all_grids, from_flags
from symattn.sweeps.journal import sweep_digest
from symattn.sweeps.own_inputs import Own, OwnInputs
from symattn.sweeps.planning import plan
from symattn.sweeps.targets import make_target

PLAIN = """format = 1
dim = 2
[[sweep]]
method = "noisy"
oracle = "noise:0.000001"
noise_pattern = "hostile"
margin = 0.001
scale = [1, 100000]
seed = [0, 1]
"""
TYPED = """FORMAT = 1
Dim = " 2 "
[[Sweep]]
METHOD = ["Noisy"]
Oracle = "NOISE: 1e−6"
noise-pattern = "hostile"
margin = "1e−3"
scale = [1.0, 100_000.0]
seed = "0..1"
"""


def run_trial(trial):
    return running.run_trial(trial, Own())


def planned(path=None, find_bits=False, **flags):
    own = OwnInputs()
    given = from_flags({axis: [str(value)] for axis, value in flags.items()}, own)
    return plan(all_grids(path, given | ({"find_bits": True} if find_bits else {}), own), own)


def trials(**flags):
    return planned(**flags).trials


def from_file(tmp_path, text, encoding="utf-8"):
    (tmp_path / "sweep.toml").write_bytes(text.encode(encoding))
    return planned(tmp_path / "sweep.toml").trials


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_is_the_same_sweep_as_flags(tmp_path, encoding):
    flags = {"margin": "1/1000", "scale": "1,1e5", "seed": "0,1", "noise_pattern": "hostile"}
    expected = trials(method="noisy", oracle="noise:1e-6", dim=2, **flags)
    assert len(expected) == 4
    assert from_file(tmp_path, PLAIN) == expected
    assert from_file(tmp_path, TYPED.replace("\n", "\r\n"), encoding) == expected


def test_an_integer_of_ten_thousand_digits(tmp_path):
    [trial] = from_file(tmp_path, f"dim = 1\nseed = 0\nscale = {'7' * 10_000}")
    assert run_trial(trial)["status"] == "exact"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "sets nothing"),
        ("dim = [2,", "not valid TOML"),
        ("format = 2\nnovel = 1", "newer"),
        ("[[sweep]]\ndims = 2", "sweep 1: unknown key 'dims'; did you mean 'dim'"),
        ("dim = 2\nDIM = 3", "twice"),
        ('scale = "1,5"', "scale: '1,5' is ambiguous"),
        ("scale = nan", "not a finite number"),
        ('margin = "1/0"', "zero denominator"),
        ('scale = "1e999999999"', "limit"),
        ("dim = 2.5", "whole number"),
        ("dim = true", "expected a number"),
        ("dim = []", "empty"),
        ('seed = "0..99999999999"', "too long"),
        ('oracle = "bits:9999999"', "oracle: the N of bits:N"),
        ('method = "ful"', "did you mean 'full'"),
        ('find_bits = "false"', "true or false"),
        ('find_bits = true\noracle = "exact"', "picks the oracle"),
    ],
)
def test_a_bad_file_names_the_place_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"sweep\.toml: .*{cause}"):
        from_file(tmp_path, text)


def test_a_separator_of_thousands_is_not_taken_for_a_list():
    with pytest.raises(InputError, match="--dim: '1,024' is ambiguous"):
        trials(method="full", dim="1,024")
    assert [trial.scale for trial in trials(method="full", scale="1,0.25", seed=0)] == ["1", "1/4"]


def test_impossible_and_idle_settings():
    sweep = planned(method="full,membership", oracle="exact", heads="2,3")
    reason = "it cannot learn from the oracle exact"
    assert (len(sweep.trials), sweep.idle_axes) == (3, ["heads"])
    assert sweep.skipped == [{"method": "membership", "reason": reason, "trials": 3}]
    with pytest.raises(InputError, match="no trial is possible"):
        trials(method="membership", oracle="exact")
    with pytest.raises(InputError, match="over the limit"):
        trials(method="full", dim="1..999", seed="1..999")


def target(family, method="full", **flags):
    return make_target(trials(method=method, family=family, dim=3, **flags)[0])


def test_families_are_as_hostile_as_they_say():
    def largest(rows):
        return max(abs(entry) for row in rows for entry in row)

    assert largest(target("random", scale=7).score_matrix) == 7
    assert largest(target("saturated").score_matrix) == 10**6
    assert largest([target("tiny-v").value_vector]) < fmpq(1, 10**11)
    assert sum(map(bool, target("sparse-v").value_vector)) == 1
    assert sum(abs(x) > fmpq(1, 10**11) for x in target("uneven-v").value_vector) == 1
    assert max(entry.q for entry in target("huge-denominators").score_matrix[0]) > 10**29
    first, second = target("nearly-equal-heads", "multi-head").heads
    assert squared_distance(first.score_matrix, second.score_matrix) == fmpq(1, 10**40)
    near, low = (target(family, "low-rank") for family in ("nearly-low-rank", "random"))
    assert (rank(near), rank(low)) == (3, 1)
    assert squared_distance(near.score_matrix, low.score_matrix) < fmpq(1, 10**32)
    v = target("random", "noisy", margin="1e-3").value_vector
    assert (min(abs(x) for x in v if x), squared_norm([v]) <= 1) == (fmpq(1, 1000), True)


def test_every_method_meets_every_family_without_a_finding():
    for trial in trials(method="all", family="all", dim=2, seed=1):
        row = run_trial(trial)
        promised_too_low_a_rank = trial.family == "nearly-low-rank" and trial.method in (
            "low-rank",
            "nuclear",
        )
        expected = ("failed",) if promised_too_low_a_rank else ("exact", "bounded", "estimate")
        if (trial.method, trial.family) == ("layer", "saturated"):
            expected += ("failed",)  # floats cannot show a weight of exp(-1e6)
        assert (row["status"] in expected, row["finding"]) == (True, None), row


def test_the_least_bits_are_exact_and_one_fewer_is_not():
    settings = {"dim": 2, "scale": 200, "seed": 0}
    scaled, unscaled = map(run_trial, trials(find_bits=True, **settings))
    assert scaled["least_bits"] < 40 < 200 * 1.44 < unscaled["least_bits"]
    for row in (scaled, unscaled):
        oracles = f"bits:{row['least_bits'] - 1},bits:{row['least_bits']}"
        pair = map(run_trial, trials(oracle=oracles, probes=row["probes"], **settings))
        assert [each["status"] == "exact" for each in pair] == [False, True]


def test_the_theorem_bound_of_a_row():
    [trial] = trials(method="noisy", oracle="noise:1e-9", dim=2, scale="1/2", margin="1/8", seed=0)
    row = run_trial(trial)
    assert float(row["theorem_bound"]) == pytest.approx(100 * 2**2 * 2 * 1e-9 * 8)
    assert 0 < float(row["error"]) <= float(row["error_bound"]) <= float(row["theorem_bound"])


def test_the_first_release_planned_the_same_trials_on_the_same_targets():
    """Its folders resume only if so. The digests are from that release."""
    assert sweep_digest(planned_then(trials())).startswith("c1ace5dc0de0fa000ae65a4fbdce23a6")
    sizes = {"dim": "1,3", "heads": "1,2", "rank": "1,3", "margin": "1/8", "epsilon": "1/100"}
    oracles = "exact,bits:20,float32,noise,label"
    then = planned_then(trials(method="all", family="all", oracle=oracles, seed=0, **sizes))
    assert sweep_digest(then).startswith("7772142930e42676ef475c504927231c")
    targets = "".join(fingerprint(make_target(t)) for t in sorted(then, key=lambda t: t.id))
    assert sha256(targets.encode()).hexdigest().startswith("f70bc05bcf3699ea6163aeadb8d4294c")


def test_layers_are_swept_with_and_without_rotation():
    sweep = planned(method="layer", dim="3,8", rank=2, rotary="false,true", seed=0)
    assert [entry["reason"] for entry in sweep.skipped] == [
        "2 heads of width 2 do not fit in dimension 3"
    ]
    assert [make_target(trial).rotary for trial in sweep.trials] == [False, True]
    for row in map(run_trial, sweep.trials):
        assert 0 < float(row["relative_error"]) < 1e-4, row
