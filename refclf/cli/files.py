"""The files that a command line names."""

from __future__ import annotations

import csv
import os
import stat
from argparse import Namespace
from typing import Any

from .. import datasets
from ..errors import InputError
from ..tables.dataset import Dataset, read_table
from ..tables.files import Source, check_writable, write_texts
from .console import notify, progress_line


def source(name: str) -> Source:
    """The file of that name, or else the example of that name."""
    if name in datasets.NAMES and not os.path.isfile(name):
        return datasets.open_example(name)
    if name != "-" and not os.path.exists(name):
        raise InputError(f"there is no file {name!r}; the examples are {', '.join(datasets.NAMES)}")
    return name


def reading(args: Namespace) -> dict[str, Any]:
    options = {
        name: getattr(args, name)
        for name in ("delimiter", "decimal", "header", "encoding", "skip", "ignore_case")
    }
    return {**options, "na": None if args.na is None else column_list(args.na)}


def column_list(options: list[str] | None) -> list[str]:
    """Names between commas. One that holds a comma goes in double quotes."""
    return [
        name.strip() for row in csv.reader(options or [], skipinitialspace=True) for name in row
    ]


def training_data(args: Namespace, exact: bool) -> Dataset:
    check_outputs(args)
    chosen: dict[str, Any] = {
        "features": column_list(args.features) or None,
        "drop": column_list(args.drop),
        "categorical": column_list(args.categorical),
        "keep_missing": getattr(args, "impute", False),
        "drop_incomplete": args.drop_incomplete,
        "groups": getattr(args, "groups", None),
    }
    with progress_line("reading"):
        data = read_table(source(args.data), args.target, exact=exact, **chosen, **reading(args))
        return print_notices(data)


def print_notices(data: Dataset) -> Dataset:
    for notice in data.notices:
        notify(notice)
    return data


def check_outputs(args: Namespace) -> None:
    """Check, before any work, that each output can be written and is not another file in use."""
    inputs = [name for key in ("data", "model_file") if (name := getattr(args, key, None))]
    files = [0 if name == "-" else name for name in inputs if name == "-" or os.path.isfile(name)]
    taken = set(map(_identity, files))
    for name in filter(None, (getattr(args, key, None) for key in ("plot", "roc"))):
        from ..plots.svg import check_figure_name

        check_figure_name(name)
    for name in filter(None, (getattr(args, key, None) for key in ("output", "plot", "roc"))):
        check_writable(name)
        identity = _identity(name)
        is_our_output = identity == _identity(1) and not name.startswith(("/dev/", "/proc/"))
        if identity and (identity in taken or is_our_output):
            raise InputError(
                f"{name!r} is named twice, and writing it would lose the first; choose another name"
            )
        taken.add(identity)


def write_outputs(texts: dict[str, str], has_failed: bool = False) -> None:
    """Write a command's files, as its last step. One that has failed replaces no file."""
    for name in [name for name in texts if has_failed and os.path.isfile(name)]:
        notify(f"{name!r} was left as it is, since the command failed; name a new file")
        del texts[name]
    write_texts(texts)


def _identity(file: str | int) -> object:
    """A value that is the same for every name of one file, even a new one. None for a device."""
    try:
        status = os.stat(file)
    except OSError:
        return None if isinstance(file, int) else os.path.realpath(file)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
