"""The files that a command line names."""

from __future__ import annotations

import csv
import os
from argparse import Namespace
from typing import Any

from .. import datasets
from ..errors import InputError
from ..tables.dataset import Dataset, read_table
from ..tables.files import Source
from .console import say, working


def source(name: str) -> Source:
    """A file of that name comes before an example."""
    if name in datasets.NAMES and not os.path.isfile(name):
        return datasets._open(name)
    if name != "-" and not os.path.exists(name):
        raise InputError(f"there is no file {name!r}; the examples are {', '.join(datasets.NAMES)}")
    return name


def reading(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("delimiter", "decimal", "header", "encoding")}


def column_list(options: list[str] | None) -> list[Any]:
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
    }
    with working("reading"):
        return noticed(
            read_table(source(args.data), args.target, exact=exact, **chosen, **reading(args))
        )


def noticed(data: Dataset) -> Dataset:
    for notice in data.notices:
        say(notice)
    return data


def check_outputs(args: Namespace) -> None:
    """Before any work: each output has a folder to go to, and is no other file in use."""
    taken = [
        os.path.realpath(name)
        for key in ("data", "model_file")
        if os.path.isfile(name := getattr(args, key, ""))
    ]
    for name in filter(None, (getattr(args, key, None) for key in ("output", "plot", "roc"))):
        real = os.path.realpath(name)
        if real in taken:
            raise InputError(
                f"{name!r} is named twice, and writing it would lose the first; choose another name"
            )
        if os.path.isdir(real) or not os.path.isdir(os.path.dirname(real)):
            raise InputError(
                f"cannot write {name!r}: "
                f"{'it is a folder' if os.path.isdir(real) else 'its folder does not exist'}"
            )
        taken.append(real)
