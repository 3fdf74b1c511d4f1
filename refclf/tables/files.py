"""Bytes to lines of text, within limits; and text to a file, all or nothing."""

from __future__ import annotations

import codecs
import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

from ..errors import InputError, TooLargeError

MAX_LINE = 20_000_000  # characters
MAX_GZIP_RATIO = 300  # tables shrink some tenfold, and the most that gzip can do is a thousandfold
_GZIP_GRACE = 20_000_000  # characters that any gzip file may unpack to

Source = Any  # a path, "-" for standard input, or a binary file


class _Counted(io.RawIOBase):
    """A stream that counts its bytes, and whose first few can be seen even if it is a pipe."""

    def __init__(self, stream: Any) -> None:
        self.stream, self.head, self.count = stream, stream.read(512), 0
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
    source: Source, encoding: str | None = None, longest: int = MAX_LINE
) -> Iterator[str]:
    """The lines of a file, unzipped and decoded, each ending in a plain newline."""
    try:
        with ExitStack() as stack:
            if source == "-":
                source = sys.stdin.buffer
            stream = (
                source
                if hasattr(source, "read")
                else stack.enter_context(open(_path(source), "rb"))
            )
            raw = packed = _Counted(stream)
            if raw.head.startswith(b"\x1f\x8b"):
                raw = _Counted(gzip.GzipFile(fileobj=io.BufferedReader(packed)))
            codec = encoding or _encoding(raw.head)
            is_guess = not encoding and codec == "utf-8-sig"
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
                yield line if line.isascii() else _mended(line).lstrip("\ufeff")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"cannot read {_name(source)}: {getattr(error, 'strerror', None) or error}"
        ) from None
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot decode {_name(source)}: {error}; name its --encoding") from None


def _encoding(head: bytes) -> str:
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("the file is a workbook or a zip archive; save the table as CSV")
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if head.count(0) > len(head) / 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    return "utf-8-sig"


def _mended(line: str) -> str:
    """A line that was not UTF-8 is Windows-1252."""
    try:
        line.encode()
    except UnicodeEncodeError:
        return line.encode(errors="surrogateescape").decode("cp1252")
    return line


def _path(path: Any) -> str:
    if not isinstance(path, (str, os.PathLike)) or "\0" in os.fsdecode(path):
        raise InputError(f"path is {path!r}; give the name of a file")
    return os.fsdecode(path)


def _name(source: Source) -> str:
    return "the data" if hasattr(source, "read") else repr(os.fsdecode(source))


def write_text(path: Any, text: str) -> None:
    """Write beside the file and rename, so that a failure leaves the old file whole."""
    name = _path(path)
    real = os.path.realpath(name)
    draft = os.path.join(os.path.dirname(real), f".refclf-{os.urandom(6).hex()}.tmp")
    is_device = os.path.exists(name) and not os.path.isfile(name)  # a pipe cannot be replaced
    try:
        with open(name if is_device else draft, "w", encoding="utf-8", newline="\n") as file:
            file.write(text)
            if is_device:
                return
            file.flush()
            os.fsync(file.fileno())
        if os.path.exists(real):
            os.chmod(draft, stat.S_IMODE(os.stat(real).st_mode))
        os.replace(draft, real)
    except OSError as error:
        raise InputError(f"cannot write {name!r}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            os.remove(draft)
