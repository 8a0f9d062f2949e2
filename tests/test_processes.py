import os
import time

from symattn.processes import Lost, Worker, run_all


def test_the_time_limit_holds_inside_c_code_and_the_worker_carries_on():
    worker = Worker()
    stuck = worker.run(pow, 7, 10**9, seconds=0.2)
    assert isinstance(stuck, Lost) and stuck.timed_out
    assert worker.run(pow, 7, 2, seconds=30) == 49
    worker.stop()


def test_a_crash_or_an_error_loses_only_its_own_job():
    assert dict(run_all(os._exit, [(3,)], seconds=30)) == {
        0: Lost(False, "its process died with status 3")
    }
    answers = dict(run_all(divmod, [(7, 2), (1, 0), (9, 4)], seconds=30, workers=1))
    assert (answers[0], answers[2]) == ((3, 1), (2, 1))
    assert "ZeroDivisionError" in answers[1].cause


def test_leaving_the_loop_early_stops_the_jobs():
    answers = run_all(time.sleep, [(0,), (3600,), (3600,)], seconds=3600, workers=2)
    assert next(answers) == (0, None)
    answers.close()
