import json
import runpy
import sys
from fractions import Fraction
from pathlib import Path
from types import ModuleType

import mpmath
import numpy
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symattn
from symattn import Attention, MultiHead
from symattn.learners.referee import matches_target
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.rationals import to_rational


def numpy_head(W, v, q=0, c=0):
    def head(X):
        W_, v_, q_, c_ = (numpy.asarray(part, float).astype(X.dtype) for part in (W, v, q, c))
        scores = (X @ (W_ @ X[-1] + q_)).astype(X.dtype)
        weights = numpy.exp(scores - scores.max())
        return X.dtype.type(weights / weights.sum() @ (X @ v_) + c_)

    return head


def matrix_head(library, W, v, q=None, c=0):
    """The same for SymPy or mpmath."""

    def number(x):
        x = Fraction(x)
        return (sympy.Integer if library is sympy else mpmath.mpf)(x.numerator) / x.denominator

    def head(X):
        rows, d = X.tolist(), range(len(v))
        key = [sum(number(W[i][j]) * rows[-1][j] for j in d) + number(q[i] if q else 0) for i in d]
        weights = [library.exp(sum(x[i] * key[i] for i in d)) for x in rows]
        values = [sum(x[i] * number(v[i]) for i in d) for x in rows]
        return sum(w * y for w, y in zip(weights, values, strict=True)) / sum(weights) + number(c)

    return head


def relative_error(result, W):
    found = numpy.array([[float(x) for x in row] for row in result.model.score_matrix])
    return numpy.linalg.norm(found[: len(W), : len(W[0])] - W) / numpy.linalg.norm(W)


def test_float64_recovers_dimension_64_with_a_tiny_entry_of_v():
    random = numpy.random.default_rng(0)
    W, v = random.uniform(-100, 100, (64, 64)), random.uniform(-1, 1, 64)
    v[3] = 1e-12
    hidden = symattn.learn(symattn.oracle(Attention(W, v), "float64"))
    boxed = symattn.learn(symattn.black_box(numpy_head(W, v), 64, "float64"))
    for result in (hidden, boxed):
        assert (result.status, result.error_bound) == ("estimate", None)
        assert relative_error(result, W) < 1e-12
        assert float(result.model.value_vector[3]) == pytest.approx(1e-12, rel=1e-15, abs=0)
    assert hidden.queries == 64 + 64**2 < boxed.queries <= hidden.queries + 10


@pytest.mark.parametrize("name", FLOAT_TYPES)
@pytest.mark.parametrize("size", [0.01, 1, 5000])
@pytest.mark.parametrize("dim", [1, 5])
def test_the_scale_is_found_with_probes_that_the_type_holds(name, size, dim, tmp_path):
    random, kind = numpy.random.default_rng(dim), FLOAT_TYPES[name]
    W, v = random.uniform(-size, size, (dim, dim)), random.uniform(-1, 1, dim)
    box = symattn.black_box(numpy_head(W, v), dim, name)
    result = symattn.learn(box, transcript=tmp_path / "run")
    assert result.status == "estimate"
    assert relative_error(result, W) < 40 * 2.0**-kind.bits
    asked = [json.loads(line)["X"] for line in (tmp_path / "run").read_text().splitlines()[1:]]
    assert all(kind.holds(to_rational(x)) for X in asked for token in X for x in token.values())
    assert len(set(map(str, asked))) == len(asked)


@pytest.mark.parametrize(
    "W", [[[0, 0], [0, 1e9]], [[1e-9, 0], [0, 0]], [[1, -1], [1, -1]], [[1e30, 1], [1, 1]]]
)
def test_uneven_scores(W):
    result = symattn.learn(symattn.black_box(numpy_head(W, [1, 1]), 2, "float64"))
    assert relative_error(result, numpy.array(W)) < 1e-13


def test_zero_parameters_in_floats():
    flat = symattn.learn(symattn.black_box(numpy_head([[0]], [3]), 1, "float32"))
    assert abs(float(flat.model.score_matrix[0][0])) < 1e-6
    assert symattn.learn(symattn.black_box(lambda X: 0.0, 2, "float32")).status == "unidentifiable"


@pytest.mark.parametrize("name", ["float64", "float32"])
def test_two_heads_do_not_pass_for_one_in_floats(name):
    twins = MultiHead([([[1, 2], [0, 1]], [1, 2]), ([[-1, -2], [0, -1]], [1, 2])])
    cancelling = MultiHead([([[1]], [1]), ([[-1]], [-1])])
    for target in (twins, cancelling):
        assert symattn.learn(symattn.oracle(target, name), "full").status == "failed"


BIG, V, Q, C = [["1000000/3", -2], [0, "1/7"]], [0, "2/3"], ["-5/2", 40], "7/4"
PADDED = Attention([[*BIG[0], Q[0]], [*BIG[1], Q[1]], [0, 0, 0]], [*V, C])


@pytest.mark.parametrize(("library", "answers"), [(sympy, "exact"), (mpmath, "bits:200")])
def test_exact_recovery_needs_no_norm_bound(library, answers):
    box = symattn.black_box(matrix_head(library, BIG, V), 2, answers)
    result = symattn.learn(box, max_denominator=100)
    assert (result.status, result.model) == ("exact", Attention(BIG, V))
    assert result.queries == 6 or answers != "exact"
    biased = symattn.black_box(matrix_head(library, BIG, V, Q, C), 2, answers)
    result = symattn.learn(biased, affine=True, max_denominator=100)
    assert (result.status, result.model) == ("exact", PADDED)
    assert result.queries == 6 + 3 or answers != "exact"


numbers = st.fractions(-5, 5, max_denominator=9) | st.sampled_from([0, 10**5, Fraction(1, 10**6)])
pairs = st.lists(numbers, min_size=2, max_size=2)


@settings(max_examples=25)
@given(pairs, pairs, pairs.filter(any), pairs, numbers, st.integers(8, 120), st.booleans())
def test_bounds_hold_without_a_norm_bound(top, bottom, v, q, c, bits, affine):
    if affine:
        head = matrix_head(mpmath, [top, bottom], v, q, c)
        target = Attention([[*top, q[0]], [*bottom, q[1]], [0, 0, 0]], [*v, c])
    else:
        head, target = matrix_head(mpmath, [top, bottom], v), Attention([top, bottom], v)

    def as_wrong_as_allowed(X):
        return head(X) + max(1, abs(head(X))) * mpmath.ldexp(0.999, -bits) * (-1) ** X.rows

    box = symattn.black_box(as_wrong_as_allowed, 2, f"bits:{bits}")
    result = symattn.learn(box, affine=affine, max_denominator=10**6)
    assert "too coarse" in result.reason or matches_target(result, target)


def test_other_methods_learn_from_boxes():
    W, v, other = [[1, "1/2"], [2, 1]], [1, "-1/2"], [[0, 1], [3, 0]]
    first, second = matrix_head(sympy, W, v), matrix_head(sympy, other, v)
    both = symattn.learn(symattn.black_box(lambda X: first(X) + second(X), 2), heads=2)
    assert matches_target(both, MultiHead([(W, v), (other, v)]))
    precise = matrix_head(mpmath, W, v)

    def positive(X):
        with mpmath.workprec(300):
            return precise(mpmath.matrix(X.tolist())) > 0

    labels = symattn.learn(symattn.black_box(positive, 2, "label"), norm_bound=4)
    assert (labels.status, matches_target(labels, Attention(W, v))) == ("bounded", True)


def test_a_stated_tolerance_gives_a_bound():
    W, v = [[30.5, -2], [0.25, 7]], [1, -0.5]
    result = symattn.learn(symattn.black_box(numpy_head(W, v), 2, "noise:1e-13"))
    assert (result.status, matches_target(result, Attention(W, v))) == ("bounded", True)
    assert result.error_bound < 1e-9
    with pytest.raises(symattn.InputError, match="does not hold its entries"):
        symattn.black_box(numpy_head(W, v), 2, "noise:1e-13")([["1/3", 0]])


@pytest.mark.parametrize("biases", [{"c": 0.5}, {"q": [0.5, -1]}, {"q": [1e-6, 0]}])
def test_a_biased_box_is_told_about_affine(biases):
    W = numpy.array([[1, 2], [3, -1.5]])
    box = symattn.black_box(numpy_head(W, [1, 2], **biases), 2, "float64")
    refused = symattn.learn(box)
    assert (refused.status, refused.model) == ("failed", None)
    assert "--affine" in refused.reason
    result = symattn.learn(box, affine=True, norm_bound=8)
    assert result.queries == 6 + 3
    q = numpy.broadcast_to(biases.get("q", 0), 2)
    assert relative_error(result, numpy.column_stack([W, q])) < 1e-13
    assert float(result.model.value_vector[2]) == biases.get("c", 0)


def test_affine_on_a_target_and_on_a_constant():
    result = symattn.learn(symattn.oracle(symattn.random_target(3), "bits:99"), affine=True)
    assert (result.status, result.matches_target, result.queries) == ("exact", True, 12 + 4)
    linear = symattn.Transformer([[2]], [[1, -3]], [3, -1])
    assert symattn.learn(symattn.oracle(linear), affine=True).matches_target
    constant = symattn.learn(symattn.black_box(lambda X: 3, 2), affine=True)
    assert (constant.status, "the output is 3" in constant.reason) == ("unidentifiable", True)


@pytest.mark.parametrize(
    ("answers", "function", "cause"),
    [
        ("float64", lambda X: 1 // 0, "modulo by zero"),
        ("float64", lambda X: float("nan"), "nan is not a finite number"),
        ("float32", lambda X: X[0], r"shape \(2,\)"),
        ("float64", lambda X: None, "found None"),
        ("float64", lambda X: "1", "found '1'"),
        ("float64", lambda X: 1j, "not a rational"),
        ("exact", lambda X: 0.5, "not exact"),
        ("exact", lambda X: sympy.nan, "nan"),
        ("exact", lambda X: sympy.sqrt(2), "no exact value"),
        ("exact", lambda X: X, r"shape \(1, 2\)"),
        ("bits:99", lambda X: 0.1, "too short for bits:99"),
        ("bits:99", lambda X: mpmath.nan, "not a finite number"),
        ("bits:99", lambda X: mpmath.sqrt(-1), "not a real number"),
    ],
)
def test_a_bad_box_gets_an_error_that_names_the_query(answers, function, cause):
    with pytest.raises(symattn.InputError, match=rf"call 1, the query X = \[\[1, 0\]\].*{cause}"):
        symattn.learn(symattn.black_box(function, 2, answers))


BOX_FILE = """
import numpy
W, v = numpy.array([[{corner}, 2], [3, 4]]), numpy.array([1, -2])
def head(X):
    with open("calls", "a") as log:
        if log.tell() > {patience}:
            raise OSError("the server went away")
        log.write(repr(X.tolist()) + "\\n")
    print("chatter")
    weights = numpy.exp(X @ W @ X[-1])
    return weights @ X @ v / weights.sum()
"""


def test_a_mended_box_resumes_and_a_changed_one_is_caught(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(corner, patience):
        Path("box.py").write_text(BOX_FILE.format(corner=corner, patience=patience))
        arguments = "--black-box box.py:head --dim 2 --oracle float64 --transcript t --resume"
        return cli("learn", *arguments.split(), "--json")

    broken = run(1, 100)
    assert (broken.status, "the server went away" in broken.err) == (2, True)
    result = run(1, 10**6).json
    calls = Path("calls").read_text().splitlines()
    assert result["status"] == "estimate"
    assert len(set(calls)) == len(calls) == result["queries"] + result["check_queries"]
    assert run(2, 10**6).json["status"] == "failed"


def test_a_transcript_does_not_speak_for_a_box_with_other_weights(tmp_path):
    def resume(W):
        head = matrix_head(sympy, W, [1])
        box = symattn.black_box(lambda X: head(X), 1)
        return symattn.learn(box, transcript=tmp_path / "run", resume=True)

    first, again = resume([[2]]), resume([[2]])
    assert f"{first.queries + first.check_queries} answers came from" in again.notes[0]
    assert (again.status, resume([[3]]).status) == ("exact", "failed")


OWN_MODULE = """
import functools, sympy, helper

def head(w, X):
    weights = [sympy.exp(w * x * X[-1]) for x in X]
    return sum(weight * x for weight, x in zip(weights, X)) / sum(weights)

def scaled(w, X):
    return head({w} * w, X)

class Base:
    w = {w}

class Box(Base):
    def __call__(self, X):
        return head(self.w, X)

    def run(self, X):
        return self(X)

class Static:
    @staticmethod
    def w():
        return {w}

heads = [functools.partial(scaled, 1)]
box = {box}
"""


@pytest.mark.parametrize(
    "box",
    [
        "heads[0]",
        "lambda X: heads[0](X)",
        "Box()",
        "Box().run",
        "lambda X: head(Static.w(), X)",
        "lambda X: head(helper.w, X)",
    ],
)
def test_a_transcript_does_not_speak_for_a_box_with_other_code(box, tmp_path, monkeypatch):
    def resume(w):
        for name, code in (("helper", f"w = {w}"), ("own", OWN_MODULE.format(w=w, box=box))):
            monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
            exec(code, vars(module))  # noqa: S102
        oracle = symattn.black_box(module.box, 1)
        return symattn.learn(oracle, transcript=tmp_path / "run", resume=True)

    first, again = resume(2), resume(2)
    assert f"{first.queries + first.check_queries} answers came from" in again.notes[0]
    assert "it still gives the transcript's answers" in again.notes[1]
    assert resume(3).status == "failed"


def test_a_change_in_a_file_that_the_box_imports_is_caught(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("box.py").write_text("from neighbour import v\ndef f(X): return v * sum(X) / X.rows")

    def resume(v):
        Path("neighbour.py").write_text(f"v = {v}")
        arguments = "--black-box box.py:f --dim 1 --transcript t --resume --json"
        status = cli("learn", *arguments.split()).json["status"]
        del sys.modules["neighbour"]
        return status

    assert [resume(v) for v in (2, 2, 30)] == ["exact", "exact", "failed"]


def test_a_float_oracle_resumes(tmp_path):
    target, path = symattn.random_target(3), tmp_path / "run"
    first = symattn.learn(symattn.oracle(target, "bfloat16"), transcript=path)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 3])
    second = symattn.learn(symattn.oracle(target, "bfloat16"), transcript=path, resume=True)
    assert (second.model, path.read_bytes()) == (first.model, whole)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "either a TARGET or --black-box"),
        ("--black-box box.py:head", "--dim"),
        ("--black-box box.py --dim 2", "FILE.py:FUNCTION"),
        ("--black-box none.py:f --dim 2", "cannot read it"),
        ("--black-box box.py:haed --dim 2", "did you mean 'head'"),
        ("--black-box bad.py:f --dim 2", "bad.py, line 2: importing it raised NameError"),
        ("--black-box box.py:head --dim 2 --out box.py", "would overwrite"),
        ("--black-box box.py:head --dim 2 --oracle float46", "did you mean"),
    ],
)
def test_bad_usage(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("box.py").write_text("def head(X): return 0")
    Path("bad.py").write_text("\nundefined")
    run = cli("learn", *arguments.split())
    assert (run.status, cause in run.err) == (2, True), run.err


def test_the_pytorch_example(capsys):
    pytest.importorskip("torch")
    runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/torch_layer.py"))["main"]()
    status, *errors = capsys.readouterr().out.splitlines()
    assert status.startswith("estimate")
    assert [float(line.split()[-1]) < 1e-12 for line in errors] == [True] * 4
