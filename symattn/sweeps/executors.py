"""Where trials run: in child processes here, or in those of a Dask cluster's workers."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, cast

from symattn.errors import InputError
from symattn.numbers.rationals import shorten
from symattn.processes import Lost, Worker, run_all
from symattn.sweeps.own_inputs import Own, OwnInputs
from symattn.sweeps.running import Row, blank_row, run_trial
from symattn.sweeps.trials import Trial

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_LOOKS = 0.05
_this_thread = threading.local()

Rows = Generator[Row, None, None]


def run_locally(
    trials: Sequence[Trial], own: OwnInputs, seconds: float, workers: int | None
) -> Rows:
    jobs = [(trial, own.of(trial)) for trial in trials]
    answers = run_all(run_trial, jobs, seconds=seconds, workers=workers)
    with closing(cast(Generator[tuple[int, Row | Lost], None, None], answers)) as finished:
        for index, answer in finished:
            yield _row(trials[index], answer)


def run_on_dask(
    trials: Sequence[Trial],
    own: OwnInputs,
    seconds: float,
    address: str,
    tell: Callable[[str], None],
) -> Rows:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install '.[dask]' in a clone") from None
    # Dask logs a traceback when the scheduler goes away; `_outcome` says so in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {shorten(address, 80)}: {shorten(str(error), 200)}"
        ) from None
    with client:
        # Dask would take a tuple among the arguments for a task of its own.
        learners, targets = zip(*map(own.of, trials), strict=True)
        futures = client.map(_limited, trials, learners, targets, seconds=seconds, pure=False)
        trial_of = dict(zip(futures, trials, strict=True))
        finished = as_completed(futures, loop=client.loop)
        for future in _while_there_are_workers(finished, client, seconds, tell):
            yield _row(trial_of[future], _outcome(future))


def _while_there_are_workers(
    finished: Any, client: Any, seconds: float, tell: Callable[[str], None]
) -> Iterator[Any]:
    """A cluster may start workers only once it has work, so they get as long as a trial does."""
    deadline, next_look = None, 0.0
    while not finished.is_empty():
        yield from finished.next_batch(block=False)
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        if (now := time.monotonic()) < next_look:
            continue
        next_look = now + 1
        if _has_workers(client):
            deadline = None
        elif deadline is None:
            deadline = now + seconds
            tell(f"the scheduler has no workers; waiting up to {seconds:g} s (--timeout) for one")
        elif now > deadline:
            raise InputError(
                "the scheduler still has no workers; start one with `dask worker ADDRESS`, and "
                "run the same command again to carry on"
            )


def _has_workers(client: Any) -> bool:
    try:
        return bool(client.nthreads())
    except Exception:  # Dask has several ways to say that the connection is lost
        raise _gone() from None


def _gone() -> InputError:
    return InputError("the scheduler went away; run the same command again to carry on")


def _outcome(future: Any) -> Row | Lost:
    if future.status == "error":
        return Lost(False, f"its Dask worker raised {shorten(repr(future.exception()), 200)}")
    if future.status == "cancelled":
        raise _gone()
    answer: Row | Lost = future.result()
    return answer


def _limited(trial: Trial, *own: Any, seconds: float) -> Row | Lost:
    """Dask's threads can be neither stopped nor given a precision each, so each has a process."""
    if not hasattr(_this_thread, "worker"):
        _this_thread.worker = Worker()
    worker: Worker = _this_thread.worker
    return worker.run(run_trial, trial, Own(*own), seconds=seconds)


def _row(trial: Trial, answer: Row | Lost) -> Row:
    if isinstance(answer, Lost):
        return blank_row(trial, "timeout" if answer.timed_out else "crashed", answer.cause)
    return answer
