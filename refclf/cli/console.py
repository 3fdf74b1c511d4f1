"""The command's streams and processes: results, notices, progress, and the workers of `--jobs`."""

from __future__ import annotations

import errno
import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from math import isfinite
from typing import TYPE_CHECKING, Any, TextIO

from ..errors import InputError
from ..predictors.vectors import SparseRow
from ..text import SPELLING, number, printable

if TYPE_CHECKING:
    from concurrent.futures import Executor

_CLEAR_LINE = "\r" + " " * 60 + "\r"


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed before we started
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if hasattr(stream := getattr(sys, name), "reconfigure"):
            stream.reconfigure(
                errors="backslashreplace"
            )  # a label that it cannot show must not cause a crash


def silence(stream: TextIO) -> None:
    """Send a broken stream to nowhere, since Python flushes it once more as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def ignoring_closed_pipe() -> Iterator[None]:
    """A closed pipe, as from `head`, stops the printing but not the work or its exit status."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Windows reports a closed pipe as EINVAL.
        if error.errno != errno.EPIPE and (error.errno, sys.platform) != (errno.EINVAL, "win32"):
            raise
        silence(sys.stdout)


def notify(message: str) -> None:
    start = _CLEAR_LINE if sys.stderr.isatty() else ""
    try:
        print(f"{start}refclf: {printable(message)}", file=sys.stderr, flush=True)
    except OSError:
        silence(sys.stderr)


def show(text: str) -> None:
    with ignoring_closed_pipe():
        print(*map(printable, text.split("\n")), sep="\n")


def print_json(report: Mapping[str, object]) -> None:
    """Fractions become strings, and what is infinite becomes null."""
    show(json.dumps(_plain(report), default=str))


def _plain(value: object) -> object:
    if isinstance(value, SparseRow):
        return {"indices": value.indices, "values": value.values}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not isfinite(value):
        return None
    return number(value) if isinstance(value, Fraction) else value


@contextmanager
def progress_line(activity: str) -> Iterator[Callable[[int, int], None]]:
    """On a terminal, show the time once a second. Call the value with the folds done and their
    total.
    """
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    import threading

    start = time.monotonic()
    finished = threading.Event()
    folds = [""]

    def tick() -> None:
        while not finished.wait(1):
            seconds = time.monotonic() - start
            print(f"\r{activity}{folds[0]}, {seconds:.0f} s ", end="", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield lambda done, total: folds.insert(0, f", {done} of {total} folds done")
    finally:
        finished.set()
        ticker.join()
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)


def _start_worker(spell: Callable[[str, object], str]) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when its parent does."""
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    SPELLING.set(spell)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def worker_pool(jobs: int) -> Iterator[Executor | None]:
    """The processes of `tune --jobs`."""
    if jobs == 1:
        yield None
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    class Pool(ProcessPoolExecutor):
        def map(self, fn: Any, *arguments: Any, **_: Any) -> Iterator[Any]:
            """Cancel nothing: a pool whose workers have ended would fail on a cancelled task."""
            pressed: list[object] = []  # Ctrl-C waits until the workers have started
            usual = signal.signal(signal.SIGINT, lambda code, _: pressed.append(code))
            futures = [self.submit(fn, *each) for each in zip(*arguments)]
            signal.signal(signal.SIGINT, usual)
            if pressed:
                raise KeyboardInterrupt
            return (future.result() for future in futures)

    # No file is being written yet, so SIGTERM has nothing to clean up.
    usual = signal.signal(signal.SIGTERM, lambda code, _: os._exit(128 + code))
    with Pool(jobs, None, _start_worker, (SPELLING.get(),)) as executor:
        try:
            yield executor
        except BrokenExecutor:
            raise InputError("a worker died, perhaps out of memory; use fewer --jobs") from None
        except KeyboardInterrupt:
            for worker in active_children():
                worker.kill()
            raise
    signal.signal(signal.SIGTERM, usual)
