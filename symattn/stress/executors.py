"""Where trials run: in child processes here, or in those of a Dask cluster's workers."""

import logging
import threading
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any, cast

from symattn.errors import InputError
from symattn.numbers.rationals import shorten
from symattn.processes import Lost, Worker, run_all
from symattn.stress.running import Row, blank_row, run_trial
from symattn.stress.trials import Trial

_SECONDS_TO_CONNECT = 10
_this_thread = threading.local()

Rows = Generator[Row, None, None]


def run_locally(trials: Sequence[Trial], seconds: float, workers: int | None) -> Rows:
    answers = run_all(run_trial, [(trial,) for trial in trials], seconds=seconds, workers=workers)
    with closing(cast(Generator[tuple[int, Row | Lost], None, None], answers)) as finished:
        for index, answer in finished:
            yield _row(trials[index], answer)


def run_on_dask(trials: Sequence[Trial], seconds: float, address: str) -> Rows:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'symattn[dask]'") from None
    # Dask logs a traceback when the scheduler goes away; `_outcome` says so in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {shorten(address, 80)}: {shorten(str(error), 200)}"
        ) from None
    with client:
        futures = client.map(_limited, trials, seconds=seconds, pure=False)
        trial_of = dict(zip(futures, trials, strict=True))
        for future in as_completed(futures, loop=client.loop):
            yield _row(trial_of[future], _outcome(future))


def _outcome(future: Any) -> Row | Lost:
    if future.status == "error":
        return Lost(False, f"its Dask worker raised {shorten(repr(future.exception()), 200)}")
    if future.status == "cancelled":
        raise InputError("the scheduler went away; run the same command again to carry on")
    answer: Row | Lost = future.result()
    return answer


def _limited(trial: Trial, seconds: float) -> Row | Lost:
    """Dask's threads can be neither stopped nor given a precision each, so each has a process."""
    if not hasattr(_this_thread, "worker"):
        _this_thread.worker = Worker()
    worker: Worker = _this_thread.worker
    return worker.run(run_trial, trial, seconds=seconds)


def _row(trial: Trial, answer: Row | Lost) -> Row:
    if isinstance(answer, Lost):
        return blank_row(trial, "timeout" if answer.timed_out else "crashed", answer.cause)
    return answer
