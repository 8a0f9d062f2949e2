import os

import pytest

from symattn.errors import InputError
from symattn.files.writing import refuse_to_replace_inputs, write_text


def test_an_input_is_known_under_every_name(tmp_path):
    source = tmp_path / "in.json"
    source.write_text("{}")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for name in ("in.json", "soft", "hard", "missing/../in.json"):
        with pytest.raises(InputError, match="would overwrite the input"):
            refuse_to_replace_inputs([None, tmp_path / name], [None, "x" * 9999, "\0", source])
    refuse_to_replace_inputs([tmp_path / "new", os.devnull, None], [source, os.devnull, None])


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    path = tmp_path / "file"
    path.write_text("old")
    path.chmod(mode)
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)
