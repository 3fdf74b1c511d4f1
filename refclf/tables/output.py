"""Text to a file: all of it or nothing, and never over what should be kept."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ..errors import InputError
from .files import file_name


def check_writable(path: Any) -> None:
    """Find out now, not after the work, whether `write_text` could write here."""
    name = file_name(path)
    if _descriptor(name) is None and not _is_device(name):
        with _reporting(name), _draft_beside(name) as draft, open(draft, "x"):
            pass


def write_text(path: Any, text: str) -> None:
    write_texts({file_name(path): text})


def write_texts(texts: Mapping[str, str]) -> None:
    """Write beside each file and then rename them all, so that a failure leaves the old ones."""
    with ExitStack() as stack:
        drafts = {}
        for name, text in texts.items():
            with _reporting(name):
                if (descriptor := _descriptor(name)) is not None or _is_device(name):
                    target = name if descriptor is None else os.dup(descriptor)
                    with open(target, "w", encoding="utf-8", newline="\n") as file:
                        file.write(text)
                    continue
                drafts[name] = draft = stack.enter_context(_draft_beside(name))
                with open(draft, "x", encoding="utf-8", newline="\n") as file:
                    if os.path.exists(name):
                        _take_after(draft, os.stat(name))
                    file.write(text)
                    file.flush()
                    os.fsync(file.fileno())
        for name, draft in drafts.items():
            with _reporting(name):
                os.replace(draft, os.path.realpath(name))


def _descriptor(name: str) -> int | None:
    """The open file that a name such as /dev/stdout stands for. Opening it again would empty it."""
    match = re.fullmatch(
        r"/dev/stdout|/dev/stderr|/(?:dev|proc/self)/fd/(\d+)", os.path.abspath(name)
    )
    return match and int(match[1] or (1 if match[0] == "/dev/stdout" else 2))


def _is_device(name: str) -> bool:
    return os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name)


@contextmanager
def _draft_beside(name: str) -> Iterator[str]:
    real = os.path.realpath(name)
    if os.path.isdir(real) or name.endswith(("/", os.sep)):
        raise OSError("it is a folder")
    if not os.path.isdir(os.path.dirname(real)):
        raise OSError("its folder does not exist")
    if os.path.exists(real) and not (os.access(real, os.W_OK) and os.stat(real).st_mode & 0o222):
        raise OSError("it is read-only")
    draft = os.path.join(os.path.dirname(real), f".refclf-{os.urandom(6).hex()}.tmp")
    try:
        yield draft
    finally:
        with suppress(OSError):
            os.remove(draft)


def _take_after(draft: str, old: os.stat_result) -> None:
    new = os.stat(draft)
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except PermissionError:
            raise OSError("replacing it would change its owner; remove it first") from None
    os.chmod(draft, stat.S_IMODE(old.st_mode))


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {name!r}: {error.strerror or error}") from None
