"""Results go to standard output; notices and progress to standard error."""

from __future__ import annotations

import errno
import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from math import isfinite
from typing import TextIO

from ..models.sparse import SparseRow
from ..text import number, printable

_CLEAR_LINE = "\r" + " " * 60 + "\r"


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed before we started
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if hasattr(stream := getattr(sys, name), "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # a label that it cannot show is no crash


def silence(stream: TextIO) -> None:
    """Python flushes once more as it exits, and must not fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """A reader who has seen enough stops the printing, not the work or its exit status."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Windows reports a closed pipe as EINVAL.
        if error.errno != errno.EPIPE and (error.errno, sys.platform) != (errno.EINVAL, "win32"):
            raise
        silence(sys.stdout)


def say(message: str) -> None:
    start = _CLEAR_LINE if sys.stderr.isatty() else ""
    try:
        print(f"{start}refclf: {printable(message)}", file=sys.stderr, flush=True)
    except OSError:
        silence(sys.stderr)


def show(text: str) -> None:
    with reader_may_leave():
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
def working(activity: str) -> Iterator[Callable[[int, int], None]]:
    """On a terminal, tick once a second. The value is called with the folds done, of how many."""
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
