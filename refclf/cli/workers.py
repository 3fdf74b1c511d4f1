"""Processes for `tune --jobs`."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..errors import InputError
from ..text import SPELLING
from .choices import as_flag


def _hold_signals(held: bool) -> None:
    """A signal that came in the middle of a worker's start would be lost, or would orphan it."""
    if hasattr(signal, "pthread_sigmask"):
        stops = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, stops)


def _start_worker() -> None:
    """The parent hears Ctrl-C, and then ends the workers."""
    SPELLING.set(as_flag)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _hold_signals(False)


@contextmanager
def worker_pool(jobs: int) -> Iterator[Any]:
    if jobs == 1:
        yield None
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    class Pool(ProcessPoolExecutor):
        def map(self, fn: Any, *arguments: Any, **_: Any) -> Iterator[Any]:
            """Cancel nothing: a pool whose workers are ended fails on a cancelled task."""
            return (f.result() for f in [self.submit(fn, *each) for each in zip(*arguments)])

    with Pool(jobs, initializer=_start_worker) as executor:
        try:
            _hold_signals(True)
            try:
                for _ in range(jobs):
                    executor.submit(int)  # a task starts a worker
            finally:
                _hold_signals(False)
            yield executor
        except BrokenExecutor:
            raise InputError(
                "a worker process died, perhaps for want of memory; use fewer --jobs"
            ) from None
        except BaseException:
            for worker in active_children():
                worker.terminate()
            with suppress(AttributeError):  # before Python 3.11.5 a full pipe would block for ever
                vars(executor)["_call_queue"]._reader.close()
            raise
