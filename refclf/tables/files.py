"""Reading a file as lines of text, within limits, and writing one without risking the old."""

from __future__ import annotations

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import IO, TYPE_CHECKING, Any, Union

from ..errors import InputError, TooLargeError
from ..text import argument

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

MAX_LINE = 20_000_000  # characters
MAX_GZIP_RATIO = 300  # tables shrink some tenfold, and the most that gzip can do is a thousandfold
_GZIP_GRACE = 20_000_000  # characters that any gzip file may unpack to
_BLOCK = 1 << 16
_FROM_EXCEL = "cp1252 for a file from Excel in Western Europe or the Americas"

FilePath = Union[str, "os.PathLike[str]"]
Source = Union[FilePath, IO[bytes]]  # "-" is standard input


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


class _Unzipped:
    """A gzip stream. It unpacks ahead, which is far quicker than parsing up to the limit."""

    def __init__(self, packed: _Counted) -> None:
        self.packed, self.file = packed, gzip.GzipFile(fileobj=io.BufferedReader(packed))
        self.ahead = io.BytesIO()

    def read(self, size: int) -> bytes:
        if data := self.ahead.read(size):
            return data
        self.ahead = io.BytesIO()
        self.ahead.writelines(self.file.read(_BLOCK) for _ in range(_GZIP_GRACE // _BLOCK + 1))
        self.ahead.seek(0)
        if self.file.tell() > max(_GZIP_GRACE, MAX_GZIP_RATIO * self.packed.count):
            raise TooLargeError(
                f"the file unpacks to over {MAX_GZIP_RATIO} times its size, which is the limit; "
                "unpack it first if it is sound"
            )
        return self.ahead.read(size)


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
            stream: Any = source
            if not hasattr(source, "read"):
                stream = stack.enter_context(open(file_name(source), "rb"))
            raw = packed = _Counted(stream)
            if raw.head.startswith(b"\x1f\x8b"):
                raw = _Counted(_Unzipped(packed))
            if raw.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise InputError("the file is a workbook or a zip archive; save the table as CSV")
            codec = encoding or json.detect_encoding(raw.head)
            text = io.TextIOWrapper(io.BufferedReader(raw), codec)
            while line := text.readline(longest):
                if len(line) == longest:
                    raise TooLargeError(f"a line passes the limit of {longest:,} characters")
                if "\0" in line:
                    raise InputError(
                        "the file is not text; save it as CSV, or name its "
                        f"{argument('encoding', ...)}"
                    )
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
            f"encoding with {argument('encoding', ...)}, such as {example}"
        ) from None
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"cannot decode {_name(source)}: {error}; name its {argument('encoding', ...)}"
        ) from None


def file_name(path: Any) -> str:
    if not isinstance(path, (str, os.PathLike)) or "\0" in os.fsdecode(path):
        raise InputError(f"path is {path!r}; give the name of a file")
    return os.fsdecode(path)


def _name(source: Any) -> str:
    return "the data" if hasattr(source, "read") else repr(os.fsdecode(source))


def check_writable(path: FilePath) -> None:
    """Find out before the work, and not after it, whether `write_text` could write here."""
    with _reporting(name := file_name(path)):
        if not _is_stream(name):
            _folder_beside(name).cleanup()


def write_text(path: FilePath, text: str) -> None:
    write_texts({file_name(path): text})


def write_texts(texts: Mapping[str, str]) -> None:
    """Write beside each file and then rename them all, so that a failure leaves the old ones."""
    with ExitStack() as stack:
        drafts = {}
        for name, text in texts.items():
            with _reporting(name):
                if not _is_stream(name):
                    drafts[name] = os.path.join(stack.enter_context(_folder_beside(name)), "draft")
                with open(drafts.get(name, name), "a", encoding="utf-8", newline="\n") as file:
                    file.write(text)
                    file.flush()
                    if name in drafts:
                        os.fsync(file.fileno())
        for name, draft in drafts.items():
            with _reporting(name):
                if os.path.exists(name):
                    _copy_permissions(name, draft)
                os.replace(draft, os.path.realpath(name))


def _is_stream(name: str) -> bool:
    """Whether this is a pipe, a device or an open file such as /dev/stdout."""
    is_special = os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name)
    return is_special or name.startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))


def _folder_beside(name: str) -> TemporaryDirectory[str]:
    from tempfile import TemporaryDirectory  # a command that writes nothing need not load it

    if os.path.isdir(name) or name.endswith(("/", os.sep)):
        raise OSError("it is a folder")
    if os.path.exists(name) and not (os.access(name, os.W_OK) and os.stat(name).st_mode & 0o222):
        raise OSError("it is read-only")
    return TemporaryDirectory(prefix=".refclf-", dir=os.path.dirname(os.path.realpath(name)))


def _copy_permissions(old: str, new: str) -> None:
    status = os.stat(old)
    if (status.st_uid, status.st_gid) != (os.stat(new).st_uid, os.stat(new).st_gid):
        os.chown(new, status.st_uid, status.st_gid)
    os.chmod(new, status.st_mode)


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {name!r}: {error.strerror or error}") from None
