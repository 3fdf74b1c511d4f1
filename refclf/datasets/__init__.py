"""The examples that ship with refclf. CREDITS.md, beside this file, has their sources."""

from __future__ import annotations

import io
from dataclasses import replace
from typing import Any

from ..inputs import arguments
from ..inputs.rows import Rows
from ..tables.dataset import Dataset, read_table

__all__ = ["NAMES", "load"]

NAMES = ("iris", "penguins", "breast-cancer", "islr-9-3", "origin", "square", "nonseparable", "xor")


def load(name: str, target: Any = None, **options: Any) -> Dataset:
    """Return one of the examples as a `Dataset`.

    Args:
        name: One of `NAMES`, such as "iris" or "penguins".
        target: The column of labels. By default it is the last.
        options: Any other options of `read_table`.

    >>> load("xor").X
    [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]]
    """
    data = read_table(open_example(name), target, **options)
    if isinstance(data.X, Rows):  # the caller sees X and no file, so messages should name rows
        data.X.metadata = replace(data.X.metadata, lines=None)
    return data


def open_example(name: str) -> io.BytesIO:
    import pkgutil  # every command loads this module, for its NAMES

    file = f"{arguments.choice('the example', name, NAMES)}.csv"
    return io.BytesIO(pkgutil.get_data(__name__, file) or b"")  # this works inside a zip too


def _folders_with_hooks() -> list[str]:
    return list(__path__)
