"""Bytes to lines of text, within limits."""

from __future__ import annotations

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from ..errors import InputError, TooLargeError

MAX_LINE = 20_000_000  # characters
MAX_GZIP_RATIO = 300  # tables shrink some tenfold, and the most that gzip can do is a thousandfold
_GZIP_GRACE = 20_000_000  # characters that any gzip file may unpack to
_FROM_EXCEL = "cp1252 for a file from Excel in Western Europe or the Americas"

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
    source: Source,
    encoding: str | None = None,
    longest: int = MAX_LINE,
    likely_encoding: str | None = None,
) -> Iterator[str]:
    """The lines of a file, unzipped and decoded, each ending in a plain newline.

    Without an `encoding` the file must be Unicode. The error then suggests the `likely_encoding`.
    """
    n_lines = 0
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
            text = io.TextIOWrapper(io.BufferedReader(raw), codec)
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
                n_lines += 1
                yield line.lstrip("\ufeff")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"cannot read {_name(source)}: {getattr(error, 'strerror', None) or error}"
        ) from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(codec, "ignore")
        line_number = n_lines + len(re.findall("\r\n?|\n", before)) + 1
        example = f"{likely_encoding}, as in training" if likely_encoding else _FROM_EXCEL
        raise InputError(
            f"line {line_number} of {_name(source)} is not {encoding or 'Unicode'} text; name its "
            f"encoding with --encoding, such as {example}"
        ) from None
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot decode {_name(source)}: {error}; name its --encoding") from None


def file_name(path: Any) -> str:
    if not isinstance(path, (str, os.PathLike)) or "\0" in os.fsdecode(path):
        raise InputError(f"path is {path!r}; give the name of a file")
    return os.fsdecode(path)


def _name(source: Source) -> str:
    return "the data" if hasattr(source, "read") else repr(os.fsdecode(source))
