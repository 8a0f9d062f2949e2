"""Jobs in child processes, so that a time limit holds even inside C code and a crash loses one job.

The children are fresh interpreters, not forks: that is safe beside threads, and a user's script
needs no `__main__` guard. A job is a module-level function with picklable arguments.
"""

import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

Answer = TypeVar("Answer")
_JOBS_PER_PROCESS = 200  # then a new process, which frees the caches that jobs fill
_LONGEST_LIMIT = 1e7  # seconds; the watchdog's timer overflows far above this


@dataclass(frozen=True)
class Lost:
    """Stands for the answer of a job that ran out of time, raised, or killed its process."""

    timed_out: bool
    cause: str


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Worker:
    """One child process, started when needed. `memory` caps its address space, in bytes."""

    def __init__(self, memory: int | None = None) -> None:
        self._memory = memory
        self._process: subprocess.Popen[bytes] | None = None
        self._jobs = 0
        self._lock = threading.Lock()

    def run(self, job: Callable[..., Answer], *arguments: Any, seconds: float) -> Answer | Lost:
        """The job's answer. The time limit starts once the child has imported the job's module."""
        message = pickle.dumps((job, arguments, min(seconds, _LONGEST_LIMIT)))
        with self._lock:
            if self._jobs >= _JOBS_PER_PROCESS or (self._process and self._process.poll()):
                self.stop()
            process = self._process = self._process or self._start()
            self._jobs += 1
            began = time.monotonic()
            try:
                if process.stdin is None or process.stdout is None:
                    raise EOFError
                process.stdin.write(message)
                process.stdin.flush()
                answer: Answer | Lost = pickle.load(process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                self.stop()
                if time.monotonic() - began >= seconds:
                    return Lost(True, f"it did not end within {seconds:g} s")
                return Lost(False, f"its process died with status {process.returncode}")
            except BaseException:
                self.stop()
                raise
            return answer

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as p; p._serve({self._memory})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )

    def stop(self) -> None:
        process, self._process, self._jobs = self._process, None, 0
        if process is not None:
            with suppress(OSError, ValueError), process:
                process.kill()


def run_all(
    job: Callable[..., Answer],
    arguments: Sequence[tuple[Any, ...]],
    *,
    seconds: float,
    workers: int | None = None,
    memory: int | None = None,
) -> Iterator[tuple[int, Answer | Lost]]:
    """Run `job(*arguments[i])` for each i on all cores, and yield (i, answer) as each one ends."""
    everyone = [Worker(memory) for _ in range(max(1, min(workers or cores(), len(arguments))))]
    idle = list(everyone)

    def one(index: int) -> tuple[int, Answer | Lost]:
        worker = idle.pop()
        try:
            return index, worker.run(job, *arguments[index], seconds=seconds)
        finally:
            idle.append(worker)

    threads = ThreadPoolExecutor(len(everyone))
    try:
        for future in as_completed([threads.submit(one, i) for i in range(len(arguments))]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in everyone:
            worker.stop()


def _serve(memory: int | None) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the answers
    if sys.platform == "linux":
        import resource

        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # leave quietly if the parent is gone
        if memory is not None:
            with suppress(ValueError):  # the limit is lower already
                resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    sys.setrecursionlimit(5000)
    gc.set_threshold(100_000)  # jobs mostly fill caches, where collecting finds nothing
    with open(os.devnull, "w") as nowhere, suppress(EOFError):
        while True:
            job, arguments, seconds = pickle.load(sys.stdin.buffer)
            # This watchdog is a C thread, so it fires even while a C call holds the interpreter.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            try:
                answer = pickle.dumps(job(*arguments))
            except Exception as error:
                answer = pickle.dumps(Lost(False, f"{type(error).__name__}: {error}"))
            faulthandler.cancel_dump_traceback_later()
            answers.write(answer)
            answers.flush()
