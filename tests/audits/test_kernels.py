"""Short audits. benchmarks/audits.py runs full ones, of every kernel in every type."""

from fractions import Fraction
from itertools import cycle

import audit_kernels as kernels
import mpmath
import numpy as np
import pytest

import symattn
from symattn.audits.judging import exact_row
from symattn.audits.plan import lengths
from symattn.audits.settings import read_task

SOUND = [("attention", *entry) for entry in kernels.SOUND_ATTENTION.items()] + [
    (kind, *entry) for kind, table in kernels.SOUND_VECTORS.items() for entry in table.items()
]


@pytest.mark.parametrize(
    ("kind", "kernel", "dtype"),
    [
        pytest.param(kind, kernel, dtype, id=f"{kind} {name} {dtype}")
        for (kind, name, kernel), dtype in zip(SOUND, cycle(kernels.ALL))
    ],
)
def test_sound_kernels_pass(kind, kernel, dtype):
    mask = "boolean" if kind == "attention" else None
    audit = symattn.audit(kernel, kind, dtype, mask=mask, budget=80, max_length=33)
    assert (audit.verdict, audit.findings, audit.longest) == ("passed", [], 33)
    assert 0 < audit.worst_share < 1


@pytest.mark.parametrize(
    ("name", "dtype", "kind", "numbers", "hint"),
    [
        ("no shift", "float64", "non-finite", 3, "maximum"),
        ("one maximum for all rows", "bfloat16", "non-finite", 4, "share one maximum"),
        ("no scale", "float32", "error", 12, "1/sqrt(r) may be missing"),
        ("tail lost", "bfloat16", "error", 131, "65 keys"),
        ("mask of -1e4", "float32", "masked-key", 7, "finite number"),
        ("causal off by one", "float16", "masked-key", 6, "hidden key"),
        ("cubic exp", "float32", "error", 2, "fast exp"),
        ("log of softmax", "float32", "non-finite", 2, "vanish"),
        ("ties counted once", "float16", "error", 2, "tie"),
        ("one-pass variance in the type", "float32", "error", 3, "E[x²]"),
        ("another eps", "float16", "error", 1, "eps = 1e-06"),
    ],
)
def test_faults_are_found_shrunk_and_explained(name, dtype, kind, numbers, hint):
    options = kernels.planted(name)
    audit = symattn.audit(**options, dtype=dtype, budget=330, max_length=65)
    [finding] = [finding for finding in audit.findings if finding.kind == kind]
    assert (audit.verdict, audit.calls <= 330) == ("failed", True)
    assert sum(map(np.size, finding.input.values())) <= numbers
    assert hint in finding.suggests
    precision = read_task("softmax", dtype, None, None, False).precision
    assert all(np.array_equal(precision.rounded(x), x) for x in finding.input.values())

    # The test to paste fails for this kernel, and passes for a sound one.
    def run_test(kernel):
        names = {options["function"].__name__.strip("<>"): kernel, "function": kernel}
        exec(finding.test.replace("from audit_kernels import", "#"), names)  # noqa: S102
        with np.errstate(all="ignore"):
            next(test for name, test in names.items() if name.startswith("test_"))()

    with pytest.raises(AssertionError):
        run_test(options["function"])
    sound = kernels.causal(kernels.shifted) if options["mask"] == "causal" else kernels.shifted
    run_test(next(iter(kernels.SOUND_VECTORS.get(options["kind"], {"": sound}).values())))


def test_a_small_budget_reaches_both_sides_of_every_power_of_two():
    seen = set()
    symattn.audit(lambda x: seen.add(len(x)) or kernels.logsumexp(x), "logsumexp", budget=120)
    assert {2**k + side for k in range(1, 13) for side in (-1, 0, 1)} <= set(lengths(4097)) <= seen


def test_a_slow_function_gets_fewer_cases_but_the_longest(monkeypatch):
    monkeypatch.setattr("symattn.audits.search._SECONDS_FOR_LONG_CASES", 0)
    monkeypatch.setattr("symattn.audits.search._SECONDS_FOR_ALL", 0)
    audit = symattn.audit(kernels.logsumexp, "logsumexp")
    assert (audit.longest, audit.calls < 50, "left out" in audit.notes[0]) == (4097, True, True)


def test_a_light_key_may_be_lost_in_one_order_but_not_in_both():
    options = {"dtype": "bfloat16", "max_length": 2, "budget": 1000}
    audit = symattn.audit(**kernels.planted("light keys dropped"), **options)
    assert audit.findings[0].got[0] == [0]
    assert symattn.audit(kernels.tree, **options).verdict == "passed"


def test_the_nearest_float_is_within_half_an_ulp():
    def rounded(x):
        return kernels.softmax(x.astype(np.float64)).astype(x.dtype)

    assert 0.4 < symattn.audit(rounded, "softmax", np.float16, budget=60).worst_ulps <= 0.5


def test_the_reference_is_exact_where_floats_cancel():
    task = read_task("attention", "float64", "boolean", None, False)
    case = {
        "Q": np.array([[1.0, 1.0]]),
        "K": np.array([[2.0**200, 1.0], [2.0**200, 0.0], [2.0**300, 0.0]]),
        "V": np.array([[1.0], [0.0], [7.0]]),
        "mask": np.array([[True, True, False]]),
    }
    [ball] = exact_row(task, case, 0, 2.0**200)
    with mpmath.workdps(60):
        true = Fraction(str(1 / (1 + mpmath.exp(-1 / mpmath.sqrt(2)))))
    assert abs(Fraction(str(ball.mid().fmpq())) - true) < Fraction(1, 10**40)


def test_a_row_with_no_visible_key_is_told_and_is_no_finding():
    def refusing(Q, K, V, mask):
        if not mask.any(axis=1).all():
            raise ValueError("nothing to see")
        return kernels.shifted(Q, K, V, mask)

    functions = [kernels.shifted, kernels.least_float_mask, refusing]
    audits = symattn.audit(functions, mask="boolean", budget=20, max_length=2)
    assert [audit.verdict for audit in audits] == ["passed"] * 3
    assert [audit.no_visible_key[:20] for audit in audits] == [
        "it gives nan",
        "it gives the mean of",
        "it raised ValueError",
    ]


def test_an_overflow_that_sound_float16_code_may_have_is_a_note():
    functions = [kernels.shifted, kernels.widened(kernels.shifted)]
    narrow, wide = symattn.audit(functions, dtype="fp16", budget=20)
    assert (narrow.verdict, "Q K^T overflows" in narrow.notes[0], wide.notes) == (
        "passed",
        True,
        [],
    )


@pytest.mark.parametrize("dtype", kernels.ALL)
def test_pytorch_passes(dtype):
    torch = pytest.importorskip("torch")
    sdpa = torch.nn.functional.scaled_dot_product_attention
    audit = symattn.audit(sdpa, dtype=getattr(torch, dtype), mask="boolean", torch=True, budget=100)
    assert audit.verdict == "passed"
