"""LIBSVM's sparse lines: a label, then index:value for each feature that is not zero."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import isfinite
from typing import Any

from ..errors import InputError, TooLargeError
from ..inputs.rows import MAX_CELLS, WiderRow
from ..predictors.vectors import SparseRow
from ..textbook.linalg import Real
from .cells import parsed, plain_number

MAX_INDEX = 1_000_000
_FEW_CELLS = 500_000
_PAIR = re.compile(r"(\d{1,30}|qid):[^\s:,;]+", re.ASCII)
_TIME = re.compile(r"\d\d:\d\d")

SparseLine = tuple[int, str, dict[int, Real]]  # a line number, its label, and its features


def looks_sparse(head: list[str]) -> bool:
    """Whether most lines have index:value second and last. Times of day do not count."""
    lines = [
        tokens for tokens in map(_tokens, head) if tokens and (len(tokens) > 1 or ":" in tokens[0])
    ]
    sparse = [t for t in lines if _PAIR.fullmatch(t[:2][-1]) and _PAIR.fullmatch(t[-1])]
    only_times = all(_TIME.fullmatch(t[-1]) and not plain_number(t[0], ".") for t in sparse)
    return 2 * len(sparse) >= len(lines) and not only_times


def sparse_rows(lines: Iterable[str], exact: bool = False) -> Iterator[SparseLine]:
    """The rows. One that starts with a feature has the label ""."""
    for number, line in enumerate(lines, start=1):
        if tokens := _tokens(line):
            label = "" if ":" in tokens[0] else tokens.pop(0)
            if "," in label:
                raise InputError(f"line {number} has the labels {label!r}; give each row one")
            yield number, label, read_features(tokens, number, exact)


def read_features(tokens: list[str], line: int, exact: bool = False) -> dict[int, Real]:
    features: dict[int, Real] = {}
    for token in tokens:
        name, _, value = token.partition(":")
        if name == "qid":
            continue
        if not _PAIR.fullmatch(token):
            raise InputError(f"line {line}: {token!r} is not index:value, as a LIBSVM file needs")
        index = int(name)
        if index > MAX_INDEX:
            raise TooLargeError(
                f"line {line}: index {index} passes the limit of {MAX_INDEX:,}; renumber the "
                "features"
            )
        if index in features:
            raise InputError(f"line {line}: index {index} appears twice; keep one")
        if (number := _number(value, exact)) is None:
            raise InputError(f"line {line}: {token!r} does not hold a finite number; fix it")
        features[index] = number
    return features


@lru_cache(maxsize=1000)  # counts repeat, and so share their memory too
def _number(text: str, exact: bool) -> Real | None:
    plain = plain_number(text, ".")
    return parsed(plain, exact) if plain and isfinite(float(plain)) else None


def by_index(rows: list[dict[int, Real]]) -> tuple[range, list[SparseRow]]:
    """The indices, which start at 0 only if some row uses 0, and the rows in those columns."""
    highest = max((max(row, default=1) for row in rows), default=1)
    indices = range(0 if any(0 in row for row in rows) else 1, highest + 1)
    place = [0] * indices.start + [*range(len(indices))]  # so that rows share these integers
    return indices, [SparseRow.of({place[j]: v for j, v in x.items()}, len(indices)) for x in rows]


def as_lists_if_small(rows: list[SparseRow]) -> list[Any]:
    """Plain lists are the more convenient, as long as their zeros cost little."""
    cells = len(rows) * len(rows[0]) if rows else 0
    if cells <= min(max(_FEW_CELLS, 4 * sum(len(x.values) for x in rows)), MAX_CELLS):
        return [WiderRow(x, x.unseen) if x.unseen else list(x) for x in rows]
    return rows


def _tokens(line: str) -> list[str]:
    """LIBSVM's own programs allow spaces after the colon."""
    return re.sub(r"(?<=\d:)[ \t]+(?=[-+.\d])", "", line.partition("#")[0]).split()


def unlabelled(line: int) -> InputError:
    return InputError(f"line {line} has no label; each line of a LIBSVM file starts with one")
