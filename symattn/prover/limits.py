"""The worker that takes a claim or a certificate, and the time and memory that it may use."""

import atexit
import os
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any

from symattn.errors import InputError
from symattn.processes import Worker

MEMORY = 4 * 2**30


@dataclass(frozen=True)
class _Job:
    """A function by name. It unpickles as the function, so only the worker imports its module."""

    module: str
    function: str

    def __reduce__(self) -> tuple[object, ...]:
        return resolve_name, (f"{self.module}:{self.function}",)

    def __call__(self, *arguments: object) -> Any:
        return resolve_name(f"{self.module}:{self.function}")(*arguments)


SETTLING = _Job("symattn.prover.jobs", "settled")


def time_limit(timeout: Any) -> float:
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    return min(float(timeout), 1e6)


def shared_worker() -> Worker:
    return _worker_of(os.getpid())


@cache
def _worker_of(process: int) -> Worker:
    """One worker for each process that asks, so that a fork never shares its parent's."""
    worker = Worker(MEMORY)
    atexit.register(lambda: worker.stop() if os.getpid() == process else None)
    return worker
