"""FLINT and mpmath each keep one precision for the whole process, so threads must take turns."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

# Hold it for as long as either precision differs from the caller's. One lock serves both, since
# code under one precision calls code under the other, and two locks could wait for each other.
PRECISION_LOCK = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """`ctx.workprec`, safe beside other threads that use this function."""
    with PRECISION_LOCK, ctx.workprec(bits):
        yield
