"""Call a user's function, and turn whatever goes wrong into a reply."""

import inspect
import os
import signal
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from symattn.audits.kinds import KINDS
from symattn.audits.precision import Array
from symattn.audits.task import Case, Task
from symattn.errors import InputError
from symattn.numbers.rationals import shorten
from symattn.oracles.box_files import box_path, function_name, load_function
from symattn.processes import Lost, Worker

_SECONDS_TO_IMPORT = 120


class Reply(NamedTuple):
    answer: Array | None = None  # in float64, in rows even if there is only one
    fault: str = ""  # with no answer: crash, hang or wrong-shape
    message: str = ""
    printed: str = ""  # the first line that went to stdout
    seconds: float = 0.0  # in the function, and not on the way to it, which a busy machine slows
    fatal: bool = False  # it cost the process, or the whole time limit


class InThisProcess:
    """A Python function, which keeps its debugger, its closures and its devices."""

    def __init__(self, function: Callable[..., Any], task: Task) -> None:
        self.name = getattr(function, "__name__", type(function).__name__)
        self.module: str | None = getattr(function, "__module__", None)
        self.file: str | Path | None = getattr(sys.modules.get(self.module or ""), "__file__", None)
        _require_fit(function, self.name, task)
        self._function, self._task = function, task
        self._stdout = _scratch_file()

    def call(self, case: Case, seconds: float) -> Reply:
        try:
            with _alarm(seconds):
                return _call(self._function, self._task, case, self._stdout)
        except _Late:
            return _hang(seconds)

    def close(self) -> None:
        self._stdout.close()


class InChildProcess:
    """FILE.py:FUNCTION, in a process that can die or be ended without harm."""

    def __init__(self, reference: str, task: Task) -> None:
        self.file = box_path(reference, "audit")
        self.name = function_name(reference)
        self._reference, self._task = reference, task
        self._worker, self._loaded = Worker(keeps_state=True), False
        try:
            self._load()
        except BaseException:
            self.close()
            raise

    def call(self, case: Case, seconds: float) -> Reply:
        self._load()
        reply = self._worker.run(_call_loaded, case, seconds=seconds)
        if not isinstance(reply, Lost):
            return reply
        self.close()
        if reply.timed_out:
            return _hang(seconds)
        return Reply(fault="crash", message=reply.cause, fatal=True)

    def close(self) -> None:
        self._worker.stop()
        self._loaded = False

    def _load(self) -> None:
        if self._loaded:
            return
        refusal = self._worker.run(_load, self._reference, self._task, seconds=_SECONDS_TO_IMPORT)
        if isinstance(refusal, Lost):
            raise InputError(f"{self.file}: cannot import it: {refusal.cause}")
        if refusal:
            raise InputError(refusal)
        self._loaded = True


Subject = InThisProcess | InChildProcess

# In a child process: the function, its task, and where its stdout goes.
_loaded: list[Any] = []


def _load(reference: str, task: Task) -> str:
    """Why the function cannot be audited, if it cannot."""
    stdout = _scratch_file()
    os.dup2(stdout.fileno(), 1)
    try:
        with redirect_stdout(stdout), chdir(os.getcwd()):
            function = load_function(reference, "audit")
        _require_fit(function, reference, task)
    except InputError as error:
        return str(error)
    _loaded[:] = function, task, stdout
    return ""


def _call_loaded(case: Case) -> Reply:
    function, task, stdout = _loaded
    return _call(function, task, case, stdout)


def _require_fit(function: Any, name: str, task: Task) -> None:
    """A function of the wrong kind is a slip in the command, and no finding."""
    if not callable(function):
        raise InputError(f"{name}: expected a function, found a {type(function).__name__}")
    names = ["x"]
    if KINDS[task.kind].takes == "tokens":
        names = ["Q", "K", "V", "mask"] if task.mask == "boolean" else ["Q", "K", "V"]
    if cause := _why_not_callable(function, names):
        raise InputError(
            f"{name}: it cannot be called with ({', '.join(names)}): {cause}; "
            "check --kind and --mask, or wrap it"
        )
    if task.torch:
        try:
            __import__("torch")
        except ImportError:
            raise InputError("--torch needs PyTorch, which is not installed") from None


def _why_not_callable(function: Callable[..., Any], names: list[str]) -> str:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # compiled functions often have none
        return ""
    try:
        signature.bind(*names)
    except TypeError as error:
        return str(error)
    return ""


def _scratch_file() -> TextIO:
    return tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace")


def _call(function: Callable[..., Any], task: Task, case: Case, stdout: TextIO) -> Reply:
    arguments = [_argument(array, task) for array in case.values()]
    began = time.monotonic()
    try:
        # Hard inputs make sound code warn of overflow and underflow.
        with (
            redirect_stdout(stdout),
            chdir(os.getcwd()),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            reply = _read(function(*arguments), KINDS[task.kind].shape(case))
    except (Exception, SystemExit) as error:
        reply = Reply(fault="crash", message=_describe(error, task))
    return reply._replace(seconds=time.monotonic() - began, printed=_first_line(stdout))


def _argument(array: Array, task: Task) -> Any:
    """A copy, which the function is free to overwrite."""
    if task.torch:
        torch = sys.modules["torch"]
        dtype = torch.bool if array.dtype == bool else getattr(torch, task.precision.name)
        return torch.tensor(np.ascontiguousarray(array), dtype=dtype)
    return np.array(array, dtype=bool if array.dtype == bool else task.precision.dtype, order="C")


def _read(returned: Any, shape: tuple[int, ...]) -> Reply:
    found = f"a {type(returned).__name__}"
    if hasattr(returned, "detach"):
        returned = returned.detach().cpu().double().numpy()
    with suppress(TypeError, ValueError, RuntimeError):
        array = np.asarray(returned)
        if np.can_cast(array.dtype, np.float64, "same_kind"):
            if array.shape == shape or (shape == () and array.shape == (1,)):
                return Reply(np.atleast_2d(array.astype(np.float64)))
            found = f"shape {array.shape}"
        elif isinstance(returned, np.ndarray):
            found = f"an array of {array.dtype}"
    wanted = f"numbers of shape {shape}" if shape else "one number"
    found = "None" if returned is None else found
    return Reply(fault="wrong-shape", message=f"it returned {found}, not {wanted}")


def _describe(error: BaseException, task: Task) -> str:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    # The deepest line of the user's own file, and not one inside a library.
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
    cause = shorten(" ".join(str(error).split()), 200)
    message = f"it raised {type(error).__name__}{place}{': ' if cause else ''}{cause}"
    if not task.torch and "numpy.ndarray" in cause and "torch" in sys.modules:
        return f"{message} (for tensors, give --torch)"
    return message


def _first_line(stdout: TextIO) -> str:
    if stdout.closed:
        return ""
    stdout.flush()
    if not os.fstat(stdout.fileno()).st_size:
        return ""
    stdout.seek(0)
    line = stdout.read(1000).strip().partition("\n")[0]
    stdout.seek(0)
    stdout.truncate()
    return line


def _hang(seconds: float) -> Reply:
    return Reply(fault="hang", message=f"it gave no answer within {seconds:.3g} s", fatal=True)


class _Late(BaseException):
    """No `except Exception` in the user's function can swallow it."""


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Interrupt the block when its time is up. Only the main thread of a POSIX process can."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def ring(*_: Any) -> None:
        raise _Late

    began, handler = time.monotonic(), signal.signal(signal.SIGALRM, ring)
    earlier, interval = signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e7))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL if handler is None else handler)
        if earlier:
            left = max(earlier - (time.monotonic() - began), 1e-6)
            signal.setitimer(signal.ITIMER_REAL, left, interval)
