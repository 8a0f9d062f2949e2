"""Jobs in child processes, so that a time limit holds even inside C code and a crash loses one job.

The children are fresh interpreters, not forks: that is safe beside threads, and a user's script
needs no `__main__` guard. A job is a module-level function with picklable arguments.

Every child imports this module first, so what only the parent needs is imported where it is used.
"""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from subprocess import Popen

Answer = TypeVar("Answer")
# After so many jobs or busy seconds comes a new process, which frees the caches that jobs fill.
_JOBS_PER_PROCESS, _SECONDS_PER_PROCESS = 200, 10
GC_THRESHOLDS = 100_000, 100  # jobs mostly fill caches, where collecting finds nothing
_LONGEST_LIMIT = 1e7  # seconds; the watchdog's timer overflows far above this


@dataclass(frozen=True)
class Lost:
    """Stands for the answer of a job that ran out of time, raised, or killed its process."""

    timed_out: bool
    cause: str


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Worker:
    """One child process, started when needed. `memory` caps its address space, in bytes.

    The child ends when this process does, however that comes about. Unless it `keeps_state`
    between jobs, it is replaced now and then.
    """

    def __init__(self, memory: int | None = None, keeps_state: bool = False) -> None:
        self._memory, self._keeps_state = memory, keeps_state
        self._process: Popen[bytes] | None = None
        self._lifeline: int | None = None
        self._jobs, self._busy = 0, 0.0
        self._retired = False
        self._one_job = threading.Lock()
        self._starting = threading.RLock()  # apart, because `stop` must not wait for a job

    def start(self, *modules: str) -> None:
        """Have the child import these modules now, while the caller gets its first job ready."""
        with self._one_job:
            self._running(modules)

    def run(self, job: Callable[..., Answer], *arguments: Any, seconds: float) -> Answer | Lost:
        """The job's answer. The time limit starts once the child has imported the job's module."""
        message = pickle.dumps((job, arguments, min(seconds, _LONGEST_LIMIT)))
        with self._one_job:
            process = self._running(())
            if process is None or process.stdin is None or process.stdout is None:
                return Lost(False, "it was called off")
            self._jobs += 1
            began = time.monotonic()
            try:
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
            self._busy += time.monotonic() - began
            is_worn = self._jobs >= _JOBS_PER_PROCESS or self._busy > _SECONDS_PER_PROCESS
            if is_worn and not self._keeps_state:
                self.stop()
            return answer

    def _running(self, modules: tuple[str, ...]) -> "Popen[bytes] | None":
        with self._starting:
            if self._process is not None and self._process.poll() is not None:
                self.stop()
            if self._process is None and not self._retired:
                self._process = self._spawn(modules)
            return self._process

    def _spawn(self, modules: tuple[str, ...]) -> "Popen[bytes]":
        from subprocess import PIPE, Popen

        # Nothing is ever written to this pipe. It closes when this process ends.
        watched, self._lifeline = os.pipe() if os.name == "posix" else (None, None)
        call = f"import {__name__} as p; p._serve({self._memory}, {watched}, {modules!r})"
        try:
            return Popen(
                [sys.executable, "-P", "-c", call],
                stdin=PIPE,
                stdout=PIPE,
                pass_fds=() if watched is None else (watched,),
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
        finally:
            if watched is not None:
                os.close(watched)

    def stop(self) -> None:
        """End the child and its job. Another job gets a new child."""
        with self._starting:
            process, self._process, self._jobs, self._busy = self._process, None, 0, 0.0
            if process is not None:
                with suppress(OSError, ValueError), process:
                    if os.name == "posix" and process.returncode is None:
                        with suppress(OSError):
                            os.killpg(process.pid, signal.SIGKILL)  # with whatever a job started
                    process.kill()
            if self._lifeline is not None:
                os.close(self._lifeline)
                self._lifeline = None

    def _retire(self) -> None:
        """Stop for good, even if another thread is about to run a job."""
        self._retired = True
        self.stop()


def run_all(
    job: Callable[..., Answer],
    arguments: Sequence[tuple[Any, ...]],
    *,
    seconds: float,
    workers: int | None = None,
    memory: int | None = None,
) -> Iterator[tuple[int, Answer | Lost]]:
    """Run `job(*arguments[i])` for each i on all cores, and yield (i, answer) as each one ends."""
    from concurrent.futures import ThreadPoolExecutor, as_completed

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
            worker._retire()


def _end_with_parent(lifeline: int) -> None:
    """End this process, and those that it starts, once the pipe's other end is closed."""
    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":
        import fcntl

        # The kernel then sends SIGIO, which ends a process even inside C code. PR_SET_PDEATHSIG
        # would not do: it fires when the thread that started the child ends.
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGIO])
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
        with suppress(BlockingIOError):
            os.read(lifeline, 1)
            os._exit(1)  # it was closed already
    else:

        def wait() -> None:
            os.read(lifeline, 1)
            os.killpg(0, signal.SIGKILL)

        threading.Thread(target=wait, daemon=True).start()


def _serve(memory: int | None, lifeline: int | None, modules: tuple[str, ...]) -> None:
    if lifeline is not None:
        _end_with_parent(lifeline)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the answers
    if sys.platform == "linux":
        import resource

        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # leave quietly if the parent is gone
        if memory is not None:
            with suppress(ValueError):  # the limit is lower already
                resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    sys.setrecursionlimit(5000)
    gc.set_threshold(*GC_THRESHOLDS)
    for module in modules:
        import_module(module)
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
