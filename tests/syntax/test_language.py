from pathlib import Path

import pytest

from symattn.syntax.claim_files import read_claims
from symattn.syntax.latex import latex
from symattn.syntax.parser import declare, parse_relations, parse_term
from symattn.syntax.printing import relations_text, text
from symattn.syntax.statements import make_claim
from symattn.errors import InputError
from symattn.kernel.definitions import meaning
from symattn.kernel.normal import equal

SCOPE = declare("a b", "W", "X")
CLAIM_FILES = sorted((Path(__file__).parents[1] / "prover" / "claims").glob("*.toml"))


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("−x · y ≤ 1", "-x*y <= 1"),
        ("σ(α) ≥ ln(β)", "sigmoid(α) >= log(β)"),
        ("x ≠ 1e-9", "x != 0.000000001"),
        ("x² + y⁻¹ > √x", "x**2 + y**-1 > sqrt(x)"),
        ("x^2 < |x − |y||", "x**2 < abs(x - abs(y))"),
        ("aᵀ·W^T·b == ‖a‖", "a @ W.T @ b == norm(a)"),
        ("µ₁ × 𝑥 ÷ 2 > 0", "μ_1*x/2 > 0"),
        ("0 < x <= 1", "0 < x and x <= 1"),
    ],
)
def test_text_from_a_paper_reads_like_typed_text(pasted, typed):
    assert parse_relations(pasted, SCOPE) == parse_relations(typed, SCOPE)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("-2**2", "-4"),
        ("2**3**2", "512"),
        ("2^-1*4", "2"),
        ("8/4/2", "1"),
        ("1/2**2", "1/4"),
        ("1 - 2 - 3", "-4"),
        ("0.1 + 0.2", "3/10"),
        ("1.5E+2", "150"),
        ("clip(5, 0, 1) + min(3, 2, 4)", "3"),
        ("E*I*N*lambda*beta*e", "e*beta*lambda*N*I*E"),
    ],
)
def test_precedence_is_pythons_and_decimals_are_exact(written, value):
    assert equal(meaning(parse_term(written, {})), meaning(parse_term(value, {})))


@pytest.mark.parametrize(
    ("claim", "column", "cause"),
    [
        ("sigmod(x) > 0", 1, "did you mean 'sigmoid'"),
        ("2x > 0", 2, r"write 2\*x"),
        ("x(y + 1) > 0", 1, r"write x\*\("),
        ("x = 1", 3, "write =="),
        ("x =< 1", 3, "write <="),
        ("a + x > 0", 3, "cannot add a vector and a real number"),
        ("a * b > 0", 3, "use @"),
        ("x @ y > 0", 3, "--vectors"),
        ("a <= b", 3, "cannot compare"),
        ("(x + 1 > 0", 8, r"expected '\)'"),
        ("x + 1", 6, "expected a comparison"),
        ("x > 0 or x < 1", 7, "no 'or'"),
        ("softmax([x, y])[2] > 0", 17, "from 0 to 1"),
        ("clip(x, 1) > 0", 1, "three real numbers"),
        ("X[i] @ a > 0", 1, "only inside sum"),
        ("sum(X, 1/(X[i] @ a)) > 0", 9, "no divisor"),
        (r"\sqrt{x} > 0", 1, "LaTeX"),
        ("__import__(os) > 0", 1, "unknown function"),
        ("a @ b.T == b @ a.T", 6, "no outer product"),
        ("eˣ >= 1 + x", 1, "write a power as"),
        ("x\u3164 == x", 1, "is not a name"),
        ("½ + ½ == 1", 1, "is not a name"),
        ("√x² == |x|", 3, "under the root"),
        ("|W| >= 0", 1, "determinant"),
        ("1e99999" + "/3" * 60_000 + " > 0", 28, "digits in all"),
        ("9**9**9**9 > 0", 5, "100,000 digits"),
        ("1e999999999 > 0", 1, "100,000 digits"),
        ("x**100000 > 0", 2, "at most 10,000"),
        ("(" * 50 + "x" + ")" * 50 + " > 0", 41, "40 levels"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_error_gives_the_column_and_the_cause(claim, column, cause):
    with pytest.raises(InputError, match=cause) as error:
        make_claim(claim, [], SCOPE)
    message, _, pointer = str(error.value).splitlines()
    assert f"column {column}:" in message
    assert pointer.endswith("^")


@pytest.mark.parametrize("path", CLAIM_FILES, ids=lambda path: path.stem)
def test_printed_claims_read_back_with_the_same_meaning(path):
    for entry in read_claims(path):
        scope = {x.data: x for x in entry.claim.variables}
        relations = entry.claim.assume + entry.claim.show
        again = parse_relations(relations_text(relations), scope)
        for old, new in zip(relations, again, strict=True):
            assert old.comparison == new.comparison and equal(old.fact.term, new.fact.term)


@pytest.mark.parametrize(("one", "other"), [("𝐱", "x"), ("ℓ", "l"), ("xᵢ", "xi"), ("x1", "x_1")])
def test_names_that_a_paper_keeps_apart_stay_apart(one, other):
    first, second = parse_term(one, {}), parse_term(other, {})
    assert first is not second and latex(first) != latex(second)


def test_a_long_integer_is_exact():
    digits = "1234567890" * 1000
    assert text(parse_term(digits, {})) == digits


FILE = '[[claim]]\nname = "n"\nvectors = ["a"]\nassume = ["x ≥ −1e-3"]\nshow = "x + a @ a > -1"\n'


@pytest.mark.parametrize(
    "data",
    [
        FILE.encode("utf-8-sig"),
        FILE.replace("\n", "\r\n").encode("utf-16"),
        FILE.replace("claim", "Claim").replace("assume", "ASSUME").encode(),
        FILE.replace('["a"]', '" a "').replace('["x ≥ −1e-3"]', '" x >= -0.001 "').encode(),
        f"format = 1\n{FILE}witness = {{ x = {'9' * 10_000} }}".encode(),
    ],
)
def test_a_claim_file_reads_the_same_however_it_is_saved(tmp_path, data):
    (tmp_path / "plain.toml").write_text(FILE, encoding="utf-8")
    (tmp_path / "other.toml").write_bytes(data)
    (plain,), (other,) = (read_claims(tmp_path / name) for name in ("plain.toml", "other.toml"))
    assert (other.name, other.claim) == (plain.name, plain.claim)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FILE.replace("assume", "asume"), "claim 1: unknown key 'asume'; did you mean 'assume'"),
        (f'assume = ["x > 0"]\n{FILE}', "unknown key 'assume'"),
        (FILE + 'Show = "x > 0"', "'show' appears twice"),
        (FILE + 'show = "x > 0"', "appears twice"),
        (FILE[:-8], "not valid TOML"),
        (FILE[: FILE.index("show")], "needs a line such as show"),
        (f"format = 2\nlemma = 3\n{FILE}", "newer"),
        (FILE + FILE, "is taken already"),
        (FILE.replace('-1"', '1,5"'), "show, column 14"),
        (FILE.replace('["a"]', "3"), "vectors must be a list"),
        ("", "holds no claims"),
    ],
)
def test_a_bad_claim_file_gets_one_line(cli, tmp_path, content, cause):
    path = tmp_path / "claims.toml"
    path.write_text(content, encoding="utf-8")
    run = cli("check", path)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert str(path) in run.err and cause in run.err
