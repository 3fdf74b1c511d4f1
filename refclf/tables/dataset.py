"""`read_table`: a file of labelled rows, to learn from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Union

from ..errors import InputError
from ..inputs import Origin, Rows
from ..models.vectors import transpose
from . import columns
from .cells import MISSING, is_date
from .delimited import Sheet
from .files import Source
from .libsvm_data import SparseRow, dense, refuse_too_many_cells
from .reading import Reading, Tally, find_column, read_numbers

Column = Union[str, int]  # a name, or a number from 1


@dataclass(frozen=True)
class Dataset:
    """Rows of numbers and text, their labels, and `notices` of all that was left out or changed."""

    X: list[Any] = field(repr=False)
    y: list[Any] = field(repr=False)
    features: list[str]
    target: str | None
    notices: list[str]


@dataclass(frozen=True)
class _Choice:
    """The columns that the caller asked for."""

    features: list[Column] | None
    drop: list[Column]
    categorical: list[Column]

    def last(self, names: list[str], cells: dict[int, Any]) -> int:
        """The default target: the last column that is neither dropped nor empty."""
        dropped = {find_column(column, names) for column in self.drop}
        return max((j for j in cells if j not in dropped and any(cells[j])), default=0)

    def among(self, names: list[str], target: int | None) -> list[int]:
        dropped = {find_column(column, names) for column in self.drop}
        if self.features is None:
            return [j for j in range(len(names)) if j != target and j not in dropped]
        chosen = dict.fromkeys(find_column(column, names) for column in self.features)
        if target in chosen:
            raise InputError(
                f"column {names[target or 0]!r} is the target, so it cannot be a feature; choose "
                "another --target"
            )
        return [j for j in chosen if j not in dropped]


def read_table(
    path: Source,
    target: Column | None = None,
    *,
    features: Iterable[Column] | None = None,
    drop: Iterable[Column] = (),
    categorical: Iterable[Column] = (),
    exact: bool = False,
    **reading: Any,
) -> Dataset:
    """Read a CSV-like or LIBSVM file. `target` is the last column by default.

    Columns go by name, or by number from 1. `categorical` ones are text exactly as written.
    `exact` reads decimals as Fractions. Give `delimiter`, `decimal`, `header` or `encoding`
    only if a message asks for it.
    """
    choice = _Choice(
        None if features is None else _listed(features), _listed(drop), _listed(categorical)
    )
    options, known = Reading.of(reading), [target] if isinstance(target, str) else []
    opened = options.open(path, known, exact, in_memory=True)
    if isinstance(opened, Sheet):
        return _from_sheet(opened, target, choice, options, exact)
    if target is not None or choice.categorical:
        raise InputError(
            "a LIBSVM file has its label first and numbers after; leave out --target and "
            "--categorical"
        )
    return _from_sparse(opened, choice)


def _listed(chosen: Any) -> list[Column]:
    return [chosen] if isinstance(chosen, (str, int)) else list(chosen)


def _from_sparse(rows: Iterator[SparseRow], choice: _Choice) -> Dataset:
    lines, labels, sparse, highest = [], [], [], 0
    for line, label, row in rows:
        if not label:
            raise InputError(
                f"line {line} has no label; each line of a LIBSVM file starts with one"
            )
        lines.append(line)
        labels.append(label)
        sparse.append(row)
        highest = max(highest, *row, 1)
        refuse_too_many_cells(len(lines) * highest)
    indices, X = dense(sparse)
    names = [str(index) for index in indices]
    used, notices = choice.among(names, None), list[str]()
    if used != list(range(len(names))):
        X = [[x[j] for j in used] for x in X]
    y = _labels("label", labels, lines, ".", notices)
    features = [names[j] for j in used]
    return Dataset(Rows(X, Origin(features, None, names, lines)), y, features, None, notices)


def _from_sheet(
    sheet: Sheet, target: Column | None, choice: _Choice, options: Reading, exact: bool
) -> Dataset:
    names, notices, lines, records = sheet.names, sheet.notices, [], []
    for line, record in sheet:
        lines.append(line)
        records.append(record)
        refuse_too_many_cells(len(records) * len(record))
    if not records:
        raise InputError("the file has a header and no rows; if that line is data, use --no-header")
    cells: dict[int, Any] = dict(enumerate(transpose(records)[: len(names)]))
    t = choice.last(names, cells) if target is None else find_column(target, names)
    as_written = {find_column(column, names) for column in choice.categorical}
    is_numeric = _usable_columns(
        names, cells, choice.among(names, t), as_written, choice.features is not None, notices
    )
    if not is_numeric:
        raise InputError(
            "; ".join(
                [
                    f"there is no feature beside the target {names[t]!r}",
                    *notices,
                    "check --delimiter, --features and --drop",
                ]
            )
        )
    kept = _complete_rows({names[j]: cells[j] for j in (*is_numeric, t)}, lines, notices)
    lines = [lines[n] for n in kept]
    cells = {j: [cells[j][n] for n in kept] for j in (*is_numeric, t)}
    marks = options.marks(sheet, {j: cells[j] for j in cells if is_numeric.get(j, True)})
    for j in is_numeric:
        if is_numeric[j]:
            cells[j] = read_numbers(cells[j], marks[j], names[j], lines, exact)
        elif j not in as_written:
            cells[j] = columns.merged_spellings(names[j], cells[j], notices)
    y = cells[t] if t in as_written else _labels(names[t], cells[t], lines, marks[t], notices)
    features = [names[j] for j in is_numeric]
    X = Rows(
        map(list, zip(*(cells[j] for j in is_numeric))), Origin(features, names[t], names, lines)
    )
    return Dataset(X, y, features, names[t], notices)


def _usable_columns(
    names: list[str],
    cells: dict[int, Any],
    chosen: list[int],
    as_written: set[int],
    were_named: bool,
    notices: list[str],
) -> dict[int, bool]:
    """The columns to learn from, and whether each holds numbers."""
    usable = {}
    for j in chosen:
        present = [cell for cell in cells[j] if cell not in MISSING]
        is_numeric = j not in as_written and columns.holds_numbers(present)
        reason = (
            None if j in as_written else columns.why_unusable(names[j], present, is_numeric, j == 0)
        )
        if reason and not were_named:
            notices.append(f"left out column {names[j]!r}: {reason}")
            continue
        if reason and not (is_numeric and present):
            remedy = "turn them into numbers" if present and is_date(present[0]) else "leave it out"
            raise InputError(
                f"column {names[j]!r} cannot be a feature: {reason}; {remedy}, or name it in "
                "--categorical"
            )
        if is_numeric and not were_named and (suspicion := columns.suspected_of(present)):
            notices.append(
                f"column {names[j]!r} is used as a number, but may be {suspicion}; if so, --drop it"
            )
        usable[j] = is_numeric
    return usable


def _complete_rows(cells: dict[str, Any], lines: list[int], notices: list[str]) -> list[int]:
    gappy, tally, kept = (
        {name: c for name, c in cells.items() if not MISSING.isdisjoint(c)},
        Tally(),
        [],
    )
    for n, line in enumerate(lines):
        if causes := [
            f"{name!r} is missing" for name, column in gappy.items() if column[n] in MISSING
        ]:
            tally.add(line, causes)
        else:
            kept.append(n)
    notices += tally.notices("left out")
    if not kept:
        raise InputError(f"no row is complete: {notices[-1]}; --drop the columns with most gaps")
    return kept


def _labels(
    name: str, cells: list[str], lines: list[int], mark: str | None, notices: list[str]
) -> list[Any]:
    if columns.holds_numbers(cells) and not columns.are_codes(cells):
        labels = columns.numeric_labels(name, cells, lines, mark)
        columns.notice_merges(name, cells, labels, notices)
    else:
        labels = columns.merged_spellings(name, cells, notices)
    columns.check_labels(name, labels, notices)
    return labels
