"""Keeps a user's own code from disturbing the command that runs it."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout


@contextmanager
def running_user_code() -> Iterator[None]:
    """Send all that the block writes to stderr, and come back to this folder afterwards.

    That covers `print`, `os.write`, C libraries and child processes. The folder may still change
    within the block, so make any path that is used there absolute first.
    """
    stdout = sys.stdout
    stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with chdir(os.getcwd()), redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
        # Exit handlers run last to first, so this precedes the user's, and C's own flush.
        atexit.register(_close_results)


def _close_results() -> None:
    if not sys.stdout.closed:
        sys.stdout.flush()
    os.dup2(2, 1)
