"""The command line. Exit status: 0 done, 1 the answer is no, 2 bad usage or input."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from ..errors import NotSeparableError, RefclfError, RefclfWarning, SeparationError
from . import commands
from .console import print_json, say
from .parser import build_parser


def main(argv: Sequence[str] | None = None) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a label that the terminal cannot show is no crash
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _run(argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("interrupted")
        status = 130
    except OSError as error:
        # Python flushes once more as it exits, and must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0 if isinstance(error, BrokenPipeError) else 2
        if status:
            say(f"error: {error}")
    sys.exit(status)


def _run(argv: Sequence[str] | None) -> int:
    args = build_parser().parse_args(argv)
    with warnings.catch_warnings():
        warnings.simplefilter("always", RefclfWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        try:
            return int(getattr(commands, args.command)(args))
        except (NotSeparableError, SeparationError) as refusal:
            say(str(refusal))
            if args.json:
                print_json(commands.refusal_report(refusal))
            return 1
        except RefclfError as error:
            say(f"error: {error}")
        except MemoryError:
            say("error: out of memory; use fewer rows or columns, or a smaller --cache-size")
    return 2
