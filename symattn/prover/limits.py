"""The worker that takes a claim or a certificate, and the time and memory that it may use."""

import atexit
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any

from symattn.errors import InputError
from symattn.processes import Answer, Lost, Worker

MEMORY = 4 * 2**30
BUSY_SECONDS = 30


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


class _Renewed(Worker):
    """A search leaves about 5 MB a second in caches and tables, which only a new process frees."""

    def __init__(self) -> None:
        super().__init__(MEMORY)
        self._turn, self._busy = threading.Lock(), 0.0

    def run(self, job: Callable[..., Answer], *arguments: Any, seconds: float) -> Answer | Lost:
        with self._turn:
            began = time.monotonic()
            answer = super().run(job, *arguments, seconds=seconds)
            self._busy += time.monotonic() - began
            if self._busy > BUSY_SECONDS:
                self._busy = 0.0
                self.stop()
            return answer


def shared_worker() -> Worker:
    return _worker_of(os.getpid())


@cache
def _worker_of(process: int) -> Worker:
    """One worker for each process that asks, so that a fork never shares its parent's."""
    worker = _Renewed()
    atexit.register(lambda: worker.stop() if os.getpid() == process else None)
    return worker
