"""The time and memory that one claim or certificate may take."""

import atexit
import os
from functools import cache
from typing import Any

from symattn.errors import InputError
from symattn.processes import Worker

MEMORY = 4 * 2**30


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
