"""The command line. Exit status: 0 done, 1 the answer is no, 2 bad usage or input."""

from __future__ import annotations

import atexit
import gc
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from contextvars import copy_context
from typing import NoReturn

from ..errors import NotSeparableError, RefclfError, RefclfWarning, SeparationError
from ..text import SPELLING
from . import commands
from .choices import as_flag
from .console import prepare_streams, print_json, reader_may_leave, say, silence
from .parser import build_parser


class _Stopped(BaseException):
    """A signal asked us to stop. As an exception, it cleans up as Ctrl-C does."""


def _stop(number: int, _: object) -> NoReturn:
    raise _Stopped(number)


def main(argv: Sequence[str] | None = None) -> NoReturn:
    prepare_streams()
    atexit.register(gc.freeze)  # so that Python does not search for garbage on its way out
    stops = signal.SIGTERM, getattr(signal, "SIGHUP", None)
    handled = [n for n in stops if n and signal.getsignal(n) == signal.SIG_DFL]
    try:
        with suppress(ValueError):  # only the main thread can have handlers
            for n in handled:
                signal.signal(n, _stop)
        status = copy_context().run(_run, argv)
    except KeyboardInterrupt:
        say("interrupted")
        status = 130
    except _Stopped as stop:
        status = 128 + stop.args[0]
    except OSError as error:
        silence(sys.stdout)
        say(f"error: {error}")
        status = 2
    finally:
        with suppress(ValueError):
            for n in handled:
                signal.signal(n, signal.SIG_DFL)
    sys.exit(status)


def _run(argv: Sequence[str] | None) -> int:
    try:
        args = build_parser(*(sys.argv[1:] if argv is None else argv)[:1]).parse_args(argv)
    except BrokenPipeError:  # argparse ignores it too, from Python 3.11 on
        return 0
    finally:
        with reader_may_leave():  # of --help
            sys.stdout.flush()
    SPELLING.set(as_flag)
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
