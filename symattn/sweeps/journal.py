"""The file that rows go to as they finish, and which lets the same sweep carry on."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO

from symattn.errors import InputError
from symattn.files.documents import blaming, parse_json_line, require_format
from symattn.sweeps.earlier import planned_then
from symattn.sweeps.results import CSV, FORMAT, JSON, REPORT, read_results, whole_row
from symattn.sweeps.running import Row
from symattn.sweeps.trials import Trial

JOURNAL = "rows.jsonl"


def sweep_digest(trials: Sequence[Trial]) -> str:
    """Of the set of trials, however they were written down."""
    return sha256(" ".join(sorted(trial.id for trial in trials)).encode()).hexdigest()


class Journal:
    def __init__(self, path: Path, stream: BinaryIO) -> None:
        self._path, self._stream = path, stream
        self.rows: dict[str, Row] = {}
        self._limits: dict[str, float] = {}

    def add(self, row: Row, seconds: float) -> None:
        self._write({"row": row, **({"seconds": seconds} if row["status"] == "timeout" else {})})
        self.rows[row["id"]] = row

    def lacks(self, trial: Trial, seconds: float) -> bool:
        """A crash is tried again, and so is a timeout once the limit is longer."""
        status = self.rows[trial.id]["status"] if trial.id in self.rows else None
        if status == "timeout":
            return seconds > self._limits.get(trial.id, 0)
        return status in (None, "crashed")

    def _write(self, record: dict[str, Any]) -> None:
        line = f"{json.dumps(record)}\n".encode()
        with _writing(self._path):
            # Nothing is buffered, so a full disk shows here, and not again on closing.
            while line:
                line = line[self._stream.write(line) :]

    def _read(self, header: dict[str, Any], digests: Sequence[str]) -> None:
        self._stream.seek(0)
        # A kill can leave half a line behind.
        *lines, torn = self._stream.read().split(b"\n")
        if not lines and not json.dumps(header).encode().startswith(torn):
            raise _other_sweep(self._path)
        for number, line in enumerate(lines, start=1):
            with blaming(f"{self._path}: line {number}"):
                record = _record(line)
                if number == 1:
                    require_format(record, FORMAT)
                elif record:
                    row = whole_row(record.get("row"))
                    self.rows[row["id"]] = row
                    self._limits[row["id"]] = float(record.get("seconds", 0))
            if number == 1 and record.get("sweep") not in digests:
                raise _other_sweep(self._path)
        self._stream.truncate(self._stream.tell() - len(torn))
        if not lines:
            self._write(header)


@contextmanager
def open_journal(out: Path, trials: Sequence[Trial]) -> Iterator[Journal]:
    """Start or carry on the sweep in this folder. Another sweep's files are left as they are."""
    path, digests = out / JOURNAL, (sweep_digest(trials), sweep_digest(planned_then(trials)))
    saved: list[Row] = []
    if (out / JSON).exists():
        results = read_results(out / JSON)
        if results["sweep"] not in digests:
            raise _other_sweep(out / JSON)
        saved = results["rows"]
    elif not path.exists():
        for name in (CSV, REPORT, "findings"):
            if (out / name).exists():
                raise _other_sweep(out / name)
    try:
        out.mkdir(parents=True, exist_ok=True)
        stream = open(path, "a+b", buffering=0)  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{out}: cannot use it as a folder: {error.strerror}") from None
    with stream:
        _lock(stream, out)
        journal = Journal(path, stream)
        journal._read({"format": FORMAT, "kind": "sweep-rows", "sweep": digests[0]}, digests)
        for row in saved:
            if row["id"] not in journal.rows:
                journal.add(row, 0)
        try:
            yield journal
        finally:
            with _writing(path):
                os.fsync(stream.fileno())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot write it: {error.strerror}; the rows so far are kept"
        ) from None


def _record(line: bytes) -> dict[str, Any]:
    text = line.decode("utf-8-sig", errors="replace")
    record = parse_json_line(text, verbatim=True) if text.strip() else {}
    if not isinstance(record, dict):
        raise InputError("expected a JSON object")
    return record


def _lock(stream: BinaryIO, out: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{out}: another symattn stress is writing there now") from None
        except OSError:
            # Some network file systems have no locks.
            return


def _other_sweep(path: Path) -> InputError:
    return InputError(f"{path}: it is not from this sweep, and is kept; name another --out")
