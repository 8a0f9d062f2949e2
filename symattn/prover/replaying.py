"""`symattn.replay`: checking a certificate again. Nothing here, or below it, searches."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from symattn.certificates.documents import FORMAT, Document, read_certificate
from symattn.errors import InputError, SymattnError, Undecided
from symattn.files.documents import blaming, parse_json, require_format
from symattn.files.reading import read_text
from symattn.kernel import smt
from symattn.kernel.errors import RuleError
from symattn.processes import Lost
from symattn.prover.limits import shared_worker, time_limit
from symattn.prover.results import CheckResult, result_of

MAX_BYTES = 2**27


class BadCertificate(SymattnError):
    """The kernel does not accept the certificate. That says nothing about its claim."""


def load_certificate(source: str | Path | Document) -> Document:
    place = "certificate" if isinstance(source, dict) else source
    text = None if isinstance(source, dict) else read_text(source, max_bytes=MAX_BYTES)
    with blaming(place):
        document: Any = source if text is None else parse_json(text, verbatim=True)
        if isinstance(document, dict):
            require_format(document, FORMAT)
        if not isinstance(document, dict) or document.get("kind") != "certificate":
            raise InputError(
                "it is not a certificate; `symattn check --certificates DIR` makes one"
            )
    return document


def replay(certificate: str | Path | Document, *, timeout: float = 60) -> CheckResult:
    """The verdict that a certificate establishes. It is a file, or a result's `certificate`."""
    seconds = time_limit(timeout)
    answer = shared_worker().run(_job, load_certificate(certificate), seconds, seconds=seconds)
    if isinstance(answer, Lost):
        raise Undecided(f"the certificate could not be checked: {answer.cause}")
    if isinstance(answer, str):
        raise BadCertificate(answer)
    return answer


def _job(document: Document, seconds: float) -> CheckResult | str:
    patience = 2 * seconds  # so that a slow z3 is a timeout, and never a rejection
    if document.get("format", 1) == 1:
        from symattn.prover.replaying_format1 import replayed

        return replayed(document, patience)
    began = time.monotonic()
    try:
        with smt.limited(0, patience):
            verdict = read_certificate(document)
    except RuleError as error:
        return str(error)
    result = result_of(document["name"], verdict, time.monotonic() - began)
    return replace(result, certificate=document)
