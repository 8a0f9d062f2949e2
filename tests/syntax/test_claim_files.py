import pytest

from symattn.syntax.claim_files import read_claims

FILE = '[[claim]]\nname = "n"\nvectors = ["a"]\nassume = ["x ≥ −1e-3"]\nshow = "x + a @ a > -1"\n'


@pytest.mark.parametrize(
    "data",
    [
        FILE.encode("utf-8-sig"),
        FILE.replace("\n", "\r\n").encode("utf-16"),
        FILE.replace("claim", "Claim").replace("assume", "ASSUME").encode(),
        FILE.replace('["a"]', '" a "').replace('["x ≥ −1e-3"]', '" x >= -0.001 "').encode(),
        FILE.replace('"x + a @ a > -1"', '["x + a @ a > -1"]').encode(),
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
        (FILE + 'let = ["p = (x"]', "let p, column 7"),
        (FILE + 'indices = "i"', "write i < n"),
        (FILE.replace('"x + a @ a > -1"', '["x > 0", "x >"]'), "show 2, column 4"),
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
