"""`read_table`: a file of labelled rows, to learn from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Union

from ..errors import InputError, counted
from ..inputs import Origin, Rows, arguments
from ..inputs.folds import grouped_folds, others, stratified_share
from ..inputs.labels import sorted_classes
from ..inputs.rows import Dialect, refuse_too_many_cells
from ..models.sparse import SparseRow, cells_of
from . import columns
from .cells import is_date
from .delimited import Expected, Sheet
from .files import Source
from .libsvm_data import SparseLine, as_lists_if_small, by_index, unlabelled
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
    groups: list[str] | None = field(default=None, repr=False)  # a column that is no feature

    def split(
        self, test: float = 0.25, seed: int = 0, *, groups: Iterable[Any] | None = None
    ) -> tuple[Dataset, Dataset]:
        """Training rows and test rows, with each class in the same shares, and the same names.

        `test` is a share, or a whole number of rows. Each of the `groups` stays on one side.
        """
        N, seed, is_count = len(self.y), arguments.seed(seed), isinstance(test, Integral)
        groups = self.groups if groups is None else groups
        if is_count:
            share = arguments.whole("test", test, 1, N - 1) / N
        else:
            share = arguments.positive("test", test)
        if share >= 1:
            raise InputError(f"test is {test!r}; use a share between 0 and 1, or a count of rows")
        sorted_classes(self.y)
        if groups is None:
            held = stratified_share(self.y, share, seed)
        else:
            _, held = grouped_folds(self.y, groups, [1 - share, share], seed)
        if not held:
            raise InputError(f"a share of {test!r} of {counted(N, 'row')} leaves none to test on")
        if is_count and groups is None and len(held) < test:
            raise InputError(
                f"{test} test rows would take all of a class; use {len(held)} or fewer"
            )
        X = self.X if isinstance(self.X, Rows) else Rows(self.X, Origin(self.features, self.target))
        training, tested = (
            replace(
                self,
                X=X.take(rows),
                y=[self.y[n] for n in rows],
                groups=self.groups and [self.groups[n] for n in rows],
            )
            for rows in (others(held, len(self.y)), sorted(held))
        )
        return training, tested


@dataclass(frozen=True)
class _Choice:
    """The columns that the caller asked for."""

    features: list[Column] | None
    drop: list[Column]
    categorical: list[Column]
    groups: Column | None

    def last(self, names: list[str], cells: Mapping[int, Sequence[str]]) -> int:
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
    keep_missing: bool = False,
    groups: Column | None = None,
    **reading: Any,
) -> Dataset:
    """Read a CSV-like, ARFF or LIBSVM file. `target` is the last column by default.

    Columns go by name, or by number from 1. `categorical` ones are text exactly as written.
    `groups` is a column to keep aside, for `split` and the folds of a search.
    `exact` reads decimals as Fractions. `keep_missing` keeps a row that lacks a feature, with None
    there, and `na` lists the cells that mean missing. `skip` is a count of lines to pass over at
    the top. Give `delimiter`, `decimal`, `header` or `encoding` only if a message asks for it.
    """
    choice = _Choice(
        None if features is None else _listed(features),
        _listed(drop) + ([] if groups is None else [groups]),
        _listed(categorical),
        groups,
    )
    options = Reading.of(reading)
    opened = options.open(
        path, Expected([target] if isinstance(target, str) else []), exact, in_memory=True
    )
    if isinstance(opened, Sheet):
        return _from_sheet(opened, target, choice, options, exact, keep_missing)
    if target is not None or choice.categorical or groups is not None:
        raise InputError(
            "a LIBSVM file has its label first and numbers after; leave out --target and "
            "--categorical, and --groups"
        )
    return _from_sparse(opened, choice)


def _listed(chosen: Any) -> list[Column]:
    return [chosen] if isinstance(chosen, (str, int)) else list(chosen)


def _from_sparse(rows: Iterator[SparseLine], choice: _Choice) -> Dataset:
    lines, labels, sparse, stored = [], [], [], 0
    for line, label, row in rows:
        if not label:
            raise unlabelled(line)
        lines.append(line)
        labels.append(label)
        sparse.append(row)
        stored += len(row) + 1
        refuse_too_many_cells(stored)
    indices, X = by_index(sparse)
    names = [str(index) for index in indices]
    used = choice.among(names, None)
    if used != list(range(len(names))):
        place = {j: i for i, j in enumerate(used)}
        X = [
            SparseRow.of({place[j]: v for j, v in zip(*cells_of(x)) if j in place}, len(used))
            for x in X
        ]
    notices: list[str] = []
    y = _labels("label", labels, lines, ".", notices)
    features = [names[j] for j in used]
    return Dataset(
        Rows(as_lists_if_small(X), Origin(features, None, names, lines)), y, features, None, notices
    )


def _from_sheet(
    sheet: Sheet,
    target: Column | None,
    choice: _Choice,
    options: Reading,
    exact: bool,
    keep_missing: bool,
) -> Dataset:
    names, notices, missing = sheet.names, sheet.notices, sheet.missing
    lines, cells = _columns_of(sheet)
    declared = sheet.declared.target if sheet.declared else None
    if target is not None:
        t = find_column(target, names)
    else:
        t = choice.last(names, cells) if declared is None else declared
    as_written = {find_column(column, names) for column in choice.categorical}
    is_numeric = _usable_columns(
        sheet, cells, choice.among(names, t), as_written, choice.features is not None
    )
    if not is_numeric:
        causes = [f"there is no feature beside the target {names[t]!r}", *notices]
        raise InputError("; ".join([*causes, "check --delimiter, --features and --drop"]))
    g = [] if choice.groups is None else [find_column(choice.groups, names)]
    needed = [t, *g] if keep_missing else [*is_numeric, t, *g]
    kept = _complete_rows({names[j]: cells[j] for j in needed}, lines, sheet, names[t])
    present = {
        j: [n for n in kept if cells[j][n] not in missing] if keep_missing else kept
        for j in (*is_numeric, t)
    }
    texts = {j: [cells[j][n] for n in rows] for j, rows in present.items()}
    shown = options.shown_marks(sheet, {j: texts[j] for j in texts if is_numeric.get(j, True)})
    values: dict[int, Sequence[Any]] = {}
    for j, rows in present.items():
        mark = shown.get(j) or sheet.default_mark(texts[j])
        own_lines = [lines[n] for n in rows]
        is_declared_text = False
        if sheet.declared and j == t:
            is_number = sheet.declared.kinds[j] == "number" or _are_plain_integers(texts[j])
            is_declared_text = not is_number
        elif sheet.declared:
            is_declared_text = not is_numeric[j]
        if j in as_written or is_declared_text:
            values[j] = texts[j]
        elif j == t:
            values[j] = _labels(names[j], texts[j], own_lines, mark, notices)
        elif is_numeric[j]:
            values[j] = read_numbers(texts[j], mark, names[j], own_lines, exact)
        else:
            values[j] = columns.merged_spellings(names[j], texts[j], notices)
        if len(rows) < len(kept):
            values[j] = [*map(dict(zip(rows, values[j])).get, kept)]
    features = [names[j] for j in is_numeric]
    marks = [*map(shown.get, range(len(names)))]
    na = None if options.na is None else list(options.na)
    dialect = Dialect(sheet.delimiter, bool(sheet.has_header), options.encoding, marks, na)
    origin = Origin(features, names[t], names, [lines[n] for n in kept], dialect=dialect)
    X = Rows(map(list, zip(*(values[j] for j in is_numeric))), origin)
    groups = (
        columns.merged_spellings(names[g[0]], [cells[g[0]][n] for n in kept], notices)
        if g
        else None
    )
    return Dataset(X, list(values[t]), features, names[t], notices, groups)


def _columns_of(sheet: Sheet) -> tuple[list[int], dict[int, Sequence[str]]]:
    lines, records = [], []
    for line, record in sheet:
        lines.append(line)
        records.append(record)
        refuse_too_many_cells(len(records) * len(record))
    if not records:
        raise InputError("the file has a header and no rows; if that line is data, use --no-header")
    return lines, dict(zip(range(len(sheet.names)), zip(*records)))


def _are_plain_integers(cells: list[str]) -> bool:
    """Declared labels are text as written, unless numbers would be written just the same."""
    return all(re.fullmatch(r"0|-?[1-9]\d{0,17}", cell, re.ASCII) for cell in set(cells))


def _usable_columns(
    sheet: Sheet,
    cells: Mapping[int, Sequence[str]],
    chosen: list[int],
    as_written: set[int],
    were_named: bool,
) -> dict[int, bool]:
    """The columns to learn from, and whether each holds numbers."""
    usable = {}
    for j in chosen:
        name = sheet.names[j]
        present = [cell for cell in cells[j] if cell not in sheet.missing]
        if j in as_written:
            is_numeric, reason = False, None
        elif sheet.declared and present:
            kind = sheet.declared.kinds[j]
            is_numeric = kind == "number"
            reason = "the file declares it no feature" if kind == "other" else None
        else:
            is_numeric = columns.holds_numbers(present)
            reason = columns.why_unusable(name, present, is_numeric, j == 0)
            is_settled = reason or (were_named and is_numeric)
            if not is_settled and (doubt := columns.doubt_about(present, is_numeric)):
                sheet.notices.append(f"column {name!r} {doubt}")
        if reason and not were_named:
            sheet.notices.append(f"left out column {name!r}: {reason}")
        elif reason and not (is_numeric and present):
            remedy = "turn them into numbers" if present and is_date(present[0]) else "leave it out"
            raise InputError(
                f"column {name!r} cannot be a feature: {reason}; {remedy}, or name it in "
                "--categorical"
            )
        else:
            usable[j] = is_numeric
    return usable


def _complete_rows(
    cells: dict[str, Sequence[str]], lines: list[int], sheet: Sheet, target: str
) -> list[int]:
    missing, tally, kept = set(sheet.missing), Tally(), []
    gappy = {name: column for name, column in cells.items() if not missing.isdisjoint(column)}
    for n, line in enumerate(lines):
        if gaps := [name for name, column in gappy.items() if column[n] in missing]:
            tally.add(line, [f"{name!r} is missing" for name in gaps])
        else:
            kept.append(n)
    hint = "; --impute keeps rows that lack a feature" if set(gappy) - {target} else ""
    sheet.notices += [notice + hint for notice in tally.notices("left out")]
    if not kept:
        raise InputError(
            f"no row is complete: {sheet.notices[-1]}; or --drop the columns with most gaps"
        )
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
