import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from symattn import processes
from symattn.processes import Lost, Worker, run_all

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc")
# A job for `exec`: it leaves its process's number in a file, and then stays in one C call.
STUCK = "import os; os.close(os.open(f'{folder}/{os.getpid()}', os.O_CREAT)); pow(7, 10**10)"


def within(seconds, condition):
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.02)
    return condition()


def alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_the_time_limit_holds_inside_c_code_and_the_worker_carries_on():
    worker = Worker()
    stuck = worker.run(pow, 7, 10**9, seconds=0.2)
    assert isinstance(stuck, Lost) and stuck.timed_out
    assert worker.run(pow, 7, 2, seconds=30) == 49
    worker.stop()


@pytest.mark.parametrize("limit", ["_JOBS_PER_PROCESS", "_SECONDS_PER_PROCESS"])
@pytest.mark.parametrize("keeps_state", [False, True])
def test_a_worn_process_is_replaced_unless_it_keeps_state(monkeypatch, limit, keeps_state):
    monkeypatch.setattr(processes, limit, 0)
    worker = Worker(keeps_state=keeps_state)
    first, second = (worker.run(os.getpid, seconds=60) for _ in range(2))
    worker.stop()
    assert (first == second) == keeps_state


def test_a_crash_or_an_error_loses_only_its_own_job():
    assert dict(run_all(os._exit, [(3,)], seconds=30)) == {
        0: Lost(False, "its process died with status 3")
    }
    answers = dict(run_all(divmod, [(7, 2), (1, 0), (9, 4)], seconds=30, workers=1))
    assert (answers[0], answers[2]) == ((3, 1), (2, 1))
    assert "ZeroDivisionError" in answers[1].cause


@linux_only
def test_leaving_the_loop_early_stops_the_jobs_and_starts_no_more(tmp_path):
    jobs, threads = [("pass",), *[(STUCK, {"folder": tmp_path})] * 3], set(threading.enumerate())
    answers = run_all(exec, jobs, seconds=120, workers=2)
    assert next(answers) == (0, None)
    assert within(60, lambda: len(os.listdir(tmp_path)) == 2)
    assert all(map(alive, os.listdir(tmp_path)))
    answers.close()
    assert not any(map(alive, os.listdir(tmp_path)))
    assert within(60, lambda: set(threading.enumerate()) <= threads)
    assert len(os.listdir(tmp_path)) == 2


@linux_only
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_their_parent_even_inside_c_code(ending, tmp_path):
    jobs = [(STUCK, {"folder": str(tmp_path)})] * 2
    program = f"from symattn.processes import *; list(run_all(exec, {jobs}, seconds=60, workers=2))"
    with subprocess.Popen([sys.executable, "-c", program]) as parent:
        started = within(60, lambda: len(os.listdir(tmp_path)) == 2)
        parent.send_signal(getattr(signal, ending))
    assert started and within(3, lambda: not any(map(alive, os.listdir(tmp_path))))


def test_a_worker_outlives_the_thread_that_started_it_and_imports_ahead():
    worker = Worker()
    thread = threading.Thread(target=worker.start, args=["colorsys"])
    thread.start()
    thread.join()
    assert worker.run(eval, "'colorsys' in __import__('sys').modules", seconds=30) is True
    worker.stop()


@linux_only
def test_stopped_workers_leave_no_file_open():
    before = len(os.listdir("/proc/self/fd"))
    assert dict(run_all(abs, [(-1,), (-2,)], seconds=30)) == {0: 1, 1: 2}
    assert len(os.listdir("/proc/self/fd")) <= before
