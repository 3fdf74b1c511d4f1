"""Processes for `tune --jobs`."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError


def _leave_signals_to_the_parent() -> None:
    """It hears Ctrl-C, and then ends the workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


@contextmanager
def worker_pool(jobs: int) -> Iterator[Any]:
    if jobs == 1:
        yield None
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    with ProcessPoolExecutor(jobs, initializer=_leave_signals_to_the_parent) as executor:
        try:
            yield executor
        except BrokenExecutor:
            raise InputError(
                "a worker process died, perhaps for want of memory; use fewer --jobs"
            ) from None
        except BaseException:
            for worker in active_children():
                worker.terminate()
            raise
