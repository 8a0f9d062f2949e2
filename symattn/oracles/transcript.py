"""Transcripts: a header, then one JSON line for each query, written as it is answered."""

import json
import os
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b, sha256
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from symattn.errors import InputError, counted
from symattn.files.documents import blaming, parse_json, parse_json_line, require_format
from symattn.numbers import sums
from symattn.numbers.exact import Exact
from symattn.numbers.rationals import to_rational, whole_number
from symattn.numbers.tokens import Token, Tokens
from symattn.oracles.protocol import Answer
from symattn.oracles.sources import Source, as_tokens

if TYPE_CHECKING:
    from symattn.numbers.arrays import Array

# Format 2 is for vector answers. Other transcripts are still written as format 1.
FORMAT = 2
# Starts the source of a black box. Its code may be mended between runs, so another digest after
# this is no error: it only makes the check queries go to the box again.
BLACK_BOX = "black box "


class Transcript:
    def __init__(
        self, path: str | Path, stream: BinaryIO, source: Source, known: dict[bytes, Any]
    ) -> None:
        self._path, self._stream, self._source, self._known = path, stream, source, known
        self.replayed = 0

    @classmethod
    @contextmanager
    def open(
        cls, path: str | Path, source: Source, name: str, resume: bool
    ) -> Iterator["Transcript"]:
        """Start a transcript, or carry one on. Recorded answers are never overwritten."""
        header = {
            "format": 1,
            "kind": "transcript",
            "dim": source.dim,
            "oracle": source.answers.name,
            "source": name,
        }
        if source.outputs:
            header |= {"format": FORMAT, "outputs": source.outputs}
        known: dict[bytes, Any] = {}
        whole_bytes = 0
        with _explaining(path):
            if Path(path).is_file() and Path(path).stat().st_size:
                if not resume:
                    raise InputError(
                        f"{path}: it exists; add --resume to carry on from it, or name a new file"
                    )
                with blaming(path):
                    known, whole_bytes = _read(path, header, source)
                # A kill can leave half a line behind.
                os.truncate(path, whole_bytes)
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            stream = open(path, "ab", buffering=0)  # noqa: SIM115
        with stream:
            transcript = cls(path, stream, source, known)
            if not whole_bytes:
                transcript._write(json.dumps(header))
            yield transcript

    def answer_all(self, queries: Sequence[Tokens], check: bool) -> list[Any]:
        """The recorded answers where the file had them. The others are asked, and recorded."""
        return self._replay(queries, map(_encode_query, queries), self._source.answer_all, check)

    def answer_arrays(self, queries: "Sequence[Array]", check: bool) -> "Array":
        source = self._source
        if not source.outputs:
            return source.as_rows(self.answer_all([as_tokens(X) for X in queries], check))
        # Spelt out, the queries of one real layer would take gigabytes.
        names = (_encode_digest(sha256(X.astype("<f8").tobytes()).hexdigest()) for X in queries)
        return source.as_rows(self._replay(queries, names, source.answer_arrays, check))

    def _replay(
        self, queries: Sequence[Any], names: Iterable[str], ask: Callable[[Any], Any], check: bool
    ) -> list[Any]:
        listed = list(names)
        answers = [self._known.get(_key(name)) if self._known else None for name in listed]
        new = [index for index, answer in enumerate(answers) if answer is None]
        self.replayed += len(answers) - len(new)
        if new:
            flag = ', "check": true' if check else ""
            for index, answer in zip(new, ask([queries[index] for index in new]), strict=True):
                self._write(f'{{{listed[index]}, "answer": {_encode_answer(answer)}{flag}}}')
                answers[index] = answer
        return answers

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
    tokens = [{index: str(x) for index, x in token.entries().items()} for token in X]
    return f'"X": {json.dumps(tokens)}'


def _encode_digest(digest: str) -> str:
    return f'"digest": "{digest}"'


def _encode_answer(answer: Any) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, Exact):
            return value.quotients
        return value.tolist() if hasattr(value, "tolist") else str(value)

    return json.dumps(answer, default=plain)


def _decode_record(record: Any, source: Source) -> tuple[str, Any]:
    """The query as it would be written, and its answer."""
    written, exact = record["answer"], source.answers.kind == "exact"
    if "X" in record:
        query = _encode_query([_decode_token(token, source.dim) for token in record["X"]])
    else:
        query = _encode_digest(record["digest"])
    if not source.outputs:
        return query, _decode_answer(written, exact)
    if not isinstance(written, list) or len(written) != source.outputs:
        raise InputError(f"an answer is a list of {counted(source.outputs, 'number')}")
    if "X" in record or not source.answers.token_type:
        return query, tuple(_decode_answer(entry, exact) for entry in written)
    floats = array("d", map(float, written))
    if not all(map(isfinite, floats)):
        raise InputError("an answer must be finite")
    return query, floats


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


def _read(path: str | Path, header: dict[str, Any], source: Source) -> tuple[dict[bytes, Any], int]:
    """The recorded answers, and the length of the file's whole lines."""
    known: dict[bytes, Any] = {}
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
                record = parse_json_line(line.decode())
                query, answer = _decode_record(record, source)
                if unchanged or not record.get("check"):
                    known[_key(query)] = answer
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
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
    require_format(found, FORMAT if "outputs" in found else 1)
    for key in ("dim", "oracle"):
        if found.get(key) != str(expected[key]):
            raise InputError(f"it was recorded with {key} {found.get(key)}, not {expected[key]}")
    theirs, ours = (str(header.get("outputs", "none")) for header in (found, expected))
    if theirs != ours:
        raise InputError(f"it was recorded with --outputs {theirs}, not {ours}")
    sources = {str(found.get("source")), expected["source"]}
    if len(sources) > 1 and not all(source.startswith(BLACK_BOX) for source in sources):
        raise InputError("it was recorded from another target, or with other oracle settings")
    return len(sources) == 1
