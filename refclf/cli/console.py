"""Results go to standard output; notices and progress to standard error."""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from math import isfinite
from typing import Any

from ..estimators.text import number

_CLEAR_LINE = "\r" + " " * 60 + "\r"


def say(message: str) -> None:
    print(f"{_CLEAR_LINE * sys.stderr.isatty()}refclf: {_printable(message)}", file=sys.stderr)


def show(text: str) -> None:
    print(_printable(text))


def _printable(text: str) -> str:
    """Control characters in a label must not drive the terminal."""
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def print_json(report: dict[str, Any]) -> None:
    """Fractions become strings, and what is infinite becomes null."""
    print(json.dumps(_plain(report), default=str))


def _plain(value: Any) -> Any:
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

    start, finished, folds = time.monotonic(), threading.Event(), [""]

    def tick() -> None:
        while not finished.wait(1):
            print(
                f"\r{activity}{folds[0]}, {time.monotonic() - start:.0f} s ",
                end="",
                file=sys.stderr,
                flush=True,
            )

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield lambda done, total: folds.insert(0, f", {done} of {total} folds done")
    finally:
        finished.set()
        ticker.join()
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
