"""Bytes to lines of text, within limits."""

from __future__ import annotations

import gzip
import io
import json
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from ..errors import InputError, TooLargeError

MAX_LINE = 20_000_000  # characters
MAX_GZIP_RATIO = 300  # tables shrink some tenfold, and the most that gzip can do is a thousandfold
_GZIP_GRACE = 20_000_000  # characters that any gzip file may unpack to

Source = Any  # a path, "-" for standard input, or a binary file


class _Counted(io.RawIOBase):
    """A stream that counts its bytes, and whose first few can be seen even if it is a pipe."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream
        self.head = stream.read(512)
        self.count = 0
        if not isinstance(self.head, bytes):
            raise InputError("the file is open as text; give its path, or open it with 'rb'")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head[self.count : self.count + len(buffer)] or self.stream.read(len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


def read_lines(
    source: Source, encoding: str | None = None, longest: int = MAX_LINE, legacy: str = "cp1252"
) -> Iterator[str]:
    """The lines of a file, unzipped and decoded, each ending in a plain newline.

    Without an `encoding`, a line that is not Unicode is in the `legacy` one.
    """
    try:
        with ExitStack() as stack:
            if source == "-":
                if sys.stdin is None:
                    raise InputError("standard input is closed; name a file")
                source = sys.stdin.buffer
            stream = source
            if not hasattr(source, "read"):
                stream = stack.enter_context(open(file_name(source), "rb"))
            raw = packed = _Counted(stream)
            if raw.head.startswith(b"\x1f\x8b"):
                raw = _Counted(gzip.GzipFile(fileobj=io.BufferedReader(packed)))
            if raw.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise InputError("the file is a workbook or a zip archive; save the table as CSV")
            codec = encoding or json.detect_encoding(raw.head)
            is_guess = not encoding and codec.startswith("utf-8")
            text = io.TextIOWrapper(
                io.BufferedReader(raw), codec, "surrogateescape" if is_guess else "strict"
            )
            while line := text.readline(longest):
                if raw.count > max(_GZIP_GRACE, MAX_GZIP_RATIO * packed.count):
                    raise TooLargeError(
                        f"the file unpacks to over {MAX_GZIP_RATIO} times its size, which is the "
                        "limit; unpack it first if it is sound"
                    )
                if len(line) == longest:
                    raise TooLargeError(f"a line passes the limit of {longest:,} characters")
                if "\0" in line:
                    raise InputError("the file is not text; save it as CSV, or name its --encoding")
                yield line if line.isascii() else _mended(line, legacy).lstrip("\ufeff")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"cannot read {_name(source)}: {getattr(error, 'strerror', None) or error}"
        ) from None
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot decode {_name(source)}: {error}; name its --encoding") from None


def _mended(line: str, legacy: str) -> str:
    try:
        line.encode()
    except UnicodeEncodeError:
        return line.encode(errors="surrogateescape").decode(legacy)
    return line


def file_name(path: Any) -> str:
    if not isinstance(path, (str, os.PathLike)) or "\0" in os.fsdecode(path):
        raise InputError(f"path is {path!r}; give the name of a file")
    return os.fsdecode(path)


def _name(source: Source) -> str:
    return "the data" if hasattr(source, "read") else repr(os.fsdecode(source))
