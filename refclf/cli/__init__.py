"""The command line. Exit status: 0 done, 1 the answer is no, 2 bad usage or input."""

from __future__ import annotations

import atexit
import gc
import signal
import sys
import warnings
from collections.abc import Sequence
from contextvars import copy_context
from typing import NoReturn

from ..errors import NotSeparableError, RefclfError, RefclfWarning, SeparationError
from ..text import SPELLING
from . import commands
from .choices import as_flag
from .console import ignoring_closed_pipe, notify, prepare_streams, print_json, silence
from .parser import build_parser


def main(argv: Sequence[str] | None = None) -> NoReturn:
    prepare_streams()
    atexit.register(gc.freeze)  # so that Python does not search for garbage on its way out
    # As an exception, SIGTERM cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = copy_context().run(_run, argv)
    except KeyboardInterrupt:
        notify("interrupted")
        status = 130
    except OSError as error:
        silence(sys.stdout)
        notify(f"error: {error}")
        status = 2
    sys.exit(status)


def _run(argv: Sequence[str] | None) -> int:
    try:
        words = sys.argv[1:] if argv is None else argv
        args = build_parser(words[0] if words else None).parse_args(words)
    except BrokenPipeError:  # argparse ignores it too, from Python 3.11 on
        return 0
    finally:
        with ignoring_closed_pipe():  # of --help
            sys.stdout.flush()
    SPELLING.set(as_flag)
    with warnings.catch_warnings():
        warnings.simplefilter("always", RefclfWarning)
        warnings.showwarning = lambda message, *_, **__: notify(f"warning: {message}")
        try:
            return int(getattr(commands, args.command)(args))
        except (NotSeparableError, SeparationError) as refusal:
            notify(str(refusal))
            if args.json:
                print_json(commands.refusal_report(refusal))
            return 1
        except RefclfError as error:
            notify(f"error: {error}")
        except MemoryError:
            notify("error: out of memory; use fewer rows or columns, or a smaller --cache-size")
    return 2
