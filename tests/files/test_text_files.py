import pytest

from symattn.errors import InputError
from symattn.files.keys import match_keys
from symattn.files.plain import printable
from symattn.files.reading import read_text
from symattn.files.writing import atomic_writer


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_encodings_and_line_endings_read_alike(tmp_path, encoding):
    path = tmp_path / "file"
    path.write_bytes("a ≤ b\r\nc\r".encode(encoding))
    assert read_text(path, max_bytes=100) == "a ≤ b\nc\n"


@pytest.mark.parametrize(("data", "cause"), [(b"a\xff", "byte 1"), (b"a" * 11, "limit of 10")])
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
