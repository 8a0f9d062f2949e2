import tomllib

import pytest

from symattn.errors import InputError
from symattn.files.documents import parse_json
from symattn.files.keys import match_keys
from symattn.files.plain import printable
from symattn.files.reading import read_text
from symattn.files.toml import read_toml
from symattn.files.writing import atomic_writer


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"],
)
def test_encodings_and_line_endings_read_alike(tmp_path, encoding):
    path = tmp_path / "file"
    path.write_bytes("a ≤ b\r\nc\r".encode(encoding))
    assert read_text(path, max_bytes=100) == "a ≤ b\nc\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"a\xff", "byte 1.*UTF-8"), (b"\x93N\0", "binary"), (b"a" * 11, "limit of 10")],
)
def test_unreadable_files_name_the_cause(tmp_path, data, cause):
    path = tmp_path / "file"
    path.write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text(path, max_bytes=10)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_writer(path) as stream:
        stream.write("new")
        raise KeyboardInterrupt
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["old"]


def test_keys_are_free_in_case_but_exact_matches_win():
    assert match_keys([("w", 1), ("v", 2), ("V", 3)], ["W", "v", "V"], "f") == {
        "W": 1,
        "v": 2,
        "V": 3,
    }
    with pytest.raises(InputError, match="did you mean 'assume'"):
        match_keys([("asume", 1)], ["assume", "show"], "f")
    with pytest.raises(InputError, match="twice"):
        match_keys([("show", 1), ("Show", 2)], ["show"], "f")


def test_control_characters_are_spelt_out():
    assert printable("σ\x1b[31m\u202e\n") == "σ\\x1b[31m\\u202e\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("show = “x >= 0”\n", "curly quotes.*line 1"),
        ("a = 1\nshow = ‘x >= 0’", "curly quotes.*line 2"),
        ('show = "x >= 0”\n', "curly quotes"),
        ("show = 'x >= 0’\nb = 1\n", "curly quotes"),
        ('assume = ["x > 0", “y > 0”]\n', "curly quotes"),
        ('note = "Young’s" oops # “this”\n', "Expected newline"),
        ('show = "\\exp(x) > 0"\n', "single quotes"),
        ("```toml\na = 1\n```\n", "Markdown fence"),
        ("a = 1\na = 2\n", "a key appears twice"),
        ("x = 1\n" + ".".join("a" * 30_000) + " = 1\n", "line 2: a key has more than"),
        ("[" + " . ".join(['"a"'] * 30_000) + "]\n", "line 1: a key has more than"),
        ("x = {" + ".".join("a" * 30_000) + " = 1}\n", "line 1: a key has more than"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_toml_names_the_cause(text, cause, tmp_path):
    (tmp_path / "file").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_toml(tmp_path / "file")


def test_dots_and_curly_quotes_in_strings_and_comments_are_text(tmp_path):
    dots = "“" + "1.5-" * 20
    strings = [f'"\\"{dots}"', f"'{dots}'", f'"""\n"{dots}""""', f"'''{dots}\n{dots}'''"]
    numbers = ", ".join(["0.5"] * 20)
    text = f"# {dots}\na.b = [{', '.join(strings)}]\nc = [{numbers}]\n"
    (tmp_path / "file").write_text(text, encoding="utf-8")
    assert read_toml(tmp_path / "file") == tomllib.loads(text, parse_float=str)


@pytest.mark.parametrize(("text", "cause"), [("{“W”: 1}", "curly"), ("{'W': 1}", "double quotes")])
def test_json_with_other_quotes_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_json(text)
