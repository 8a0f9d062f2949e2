"""Transcripts: a header, then one JSON line for each query, written as it is answered."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any, BinaryIO

from symattn.errors import InputError
from symattn.files.documents import blaming, parse_json, require_format
from symattn.numbers import sums
from symattn.numbers.exact import Exact
from symattn.numbers.rationals import to_rational, whole_number
from symattn.numbers.tokens import Token, Tokens
from symattn.oracles.protocol import Answer, Answers

FORMAT = 1
# Starts the source of a black box. Its code may be mended between runs, so another digest after
# this is no error: it only makes the check queries go to the box again.
BLACK_BOX = "black box "


class Transcript:
    def __init__(self, path: str | Path, stream: BinaryIO, known: dict[bytes, Answer]) -> None:
        self._path, self._stream, self._known = path, stream, known
        self.replayed = 0

    @classmethod
    @contextmanager
    def open(
        cls, path: str | Path, dim: int, answers: Answers, source: str, resume: bool
    ) -> Iterator["Transcript"]:
        """Start a transcript, or carry one on. Recorded answers are never overwritten."""
        header = {
            "format": FORMAT,
            "kind": "transcript",
            "dim": dim,
            "oracle": answers.name,
            "source": source,
        }
        known: dict[bytes, Answer] = {}
        whole_bytes = 0
        with _explaining(path):
            if Path(path).is_file() and Path(path).stat().st_size:
                if not resume:
                    raise InputError(
                        f"{path}: it exists; add --resume to carry on from it, or name a new file"
                    )
                with blaming(path):
                    known, whole_bytes = _read(path, header, answers.kind == "exact")
                # A kill can leave half a line behind.
                os.truncate(path, whole_bytes)
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            stream = open(path, "ab", buffering=0)  # noqa: SIM115
        with stream:
            transcript = cls(path, stream, known)
            if not whole_bytes:
                transcript._write(json.dumps(header))
            yield transcript

    def answer(self, X: Tokens, ask: Callable[[Tokens], Answer], check: bool) -> Answer:
        """The recorded answer if the file had one; else `ask`'s, which is recorded."""
        query = _encode_query(X)
        if self._known and (known := self._known.get(_key(query))) is not None:
            self.replayed += 1
            return known
        answer = ask(X)
        flag = ', "check": true' if check else ""
        self._write(f'{{"X": {query}, "answer": {_encode_answer(answer)}{flag}}}')
        return answer

    def _write(self, line: str) -> None:
        data = f"{line}\n".encode()
        with _explaining(self._path):
            while data:
                data = data[self._stream.write(data) :]


@contextmanager
def _explaining(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def _key(query: str) -> bytes:
    return blake2b(query.encode(), digest_size=24).digest()


def _encode_query(X: Tokens) -> str:
    return json.dumps([{index: str(x) for index, x in token.entries().items()} for token in X])


def _encode_answer(answer: Answer) -> str:
    return json.dumps(answer.quotients if isinstance(answer, Exact) else answer, default=str)


def _decode_answer(written: Any, exact: bool) -> Answer:
    if not exact:
        return to_rational(written)
    if not isinstance(written, list):
        raise InputError("an exact answer is a list of quotients")
    total = Exact()
    for quotient in written:
        top, bottom = (
            sums.collect((to_rational(q), to_rational(c)) for q, c in terms) for terms in quotient
        )
        total = total + Exact.quotient(top, bottom)
    return total


def _read(path: str | Path, header: dict[str, Any], exact: bool) -> tuple[dict[bytes, Answer], int]:
    """The recorded answers, and the length of the file's whole lines."""
    known: dict[bytes, Answer] = {}
    with open(path, "rb") as stream:
        first = stream.readline(2**16)
        if not first.endswith(b"\n") and json.dumps(header).encode().startswith(first):
            return known, 0
        unchanged = _require_header(first, header)
        whole_bytes = len(first)
        for number, line in enumerate(stream, start=2):
            if not line.endswith(b"\n"):
                break
            whole_bytes += len(line)
            if not line.strip():
                continue
            try:
                record = parse_json(line.decode())
                X = [_decode_token(token, header["dim"]) for token in record["X"]]
                if unchanged or not record.get("check"):
                    known[_key(_encode_query(X))] = _decode_answer(record["answer"], exact)
            except InputError as error:
                cause = str(error).removeprefix("line 1, ")
                raise InputError(f"line {number}: {cause}") from None
            except (ValueError, TypeError, KeyError, AttributeError, ZeroDivisionError):
                raise InputError(f"line {number}: not a query with its answer") from None
    return known, whole_bytes


def _decode_token(entries: dict[str, Any], dim: int) -> Token:
    return Token.sparse(
        {whole_number(i, "an index", 0, dim - 1): to_rational(x) for i, x in entries.items()}
    )


def _require_header(line: bytes, expected: dict[str, Any]) -> bool:
    """Whether the source is unchanged, which only a black box need not be."""
    try:
        found = parse_json(line.decode("utf-8-sig"))
    except ValueError:
        found = None
    if not isinstance(found, dict) or found.get("kind") != "transcript":
        raise InputError("line 1: not the header of a UTF-8 transcript")
    require_format(found, FORMAT)
    for key in ("dim", "oracle"):
        if found.get(key) != str(expected[key]):
            raise InputError(f"it was recorded with {key} {found.get(key)}, not {expected[key]}")
    sources = {str(found.get("source")), expected["source"]}
    if len(sources) > 1 and not all(source.startswith(BLACK_BOX) for source in sources):
        raise InputError("it was recorded from another target, or with other oracle settings")
    return len(sources) == 1
