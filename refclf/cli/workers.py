"""Processes for `tune --jobs`."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError


@contextmanager
def worker_pool(jobs: int) -> Iterator[Any]:
    if jobs == 1:
        yield None
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    # Ctrl-C is for this process alone, which then ends the workers.
    with ProcessPoolExecutor(
        jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    ) as executor:
        try:
            yield executor
        except BrokenExecutor:
            raise InputError(
                "a worker process died, perhaps for want of memory; use fewer --jobs"
            ) from None
        except KeyboardInterrupt:
            for worker in active_children():
                worker.terminate()
            raise
