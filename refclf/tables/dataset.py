"""`read_table`: a file of labelled rows, to learn from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

from ..errors import InputError, counted
from ..inputs import Origin, Rows, arguments
from ..inputs.folds import grouped_folds, others, stratified_share
from ..inputs.labels import sorted_classes
from ..inputs.rows import Dialect, gathered
from ..models.sparse import SparseRow, cells_of
from . import columns
from .choosing import Choice, Column, Kind, complete_rows
from .delimited import Expected, Sheet
from .files import Source
from .libsvm_data import SparseLine, as_lists_if_small, by_index, unlabelled
from .reading import Reading, find_column, read_numbers
from .splitting import Line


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
    choice = Choice(
        target,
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
        return _from_sheet(opened, choice, options, exact, keep_missing)
    if target is not None or choice.categorical or groups is not None:
        raise InputError(
            "a LIBSVM file has its label first and numbers after; leave out --target and "
            "--categorical, and --groups"
        )
    return _from_sparse(opened, choice)


def _listed(chosen: Any) -> list[Column]:
    return [chosen] if isinstance(chosen, (str, int)) else list(chosen)


def _from_sparse(opened: Iterator[SparseLine], choice: Choice) -> Dataset:
    lines, labels, sparse = map(list, zip(*gathered(opened, lambda line: len(line[2]) + 1)))
    if "" in labels:
        raise unlabelled(lines[labels.index("")])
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
    sheet: Sheet, choice: Choice, options: Reading, exact: bool, keep_missing: bool
) -> Dataset:
    names, notices, records = sheet.names, sheet.notices, gathered(sheet, lambda r: len(r[1]))
    if not records:
        raise InputError("the file has a header and no rows; if that line is data, use --no-header")
    lines = [line for line, _ in records]
    cells = dict(zip(range(len(names)), zip(*(record for _, record in records))))
    kinds = choice.kinds(sheet, cells, t := choice.target_in(sheet, cells))
    needed = [t] if keep_missing else [*kinds]
    kept = complete_rows({names[j]: cells[j] for j in needed}, lines, sheet, names[t])
    texts = {j: [cells[j][n] for n in kept] for j in kinds}
    lines = [lines[n] for n in kept]
    numeric = {j: texts[j] for j, kind in kinds.items() if kind == "number" or j == t}
    if keep_missing:  # a code for a gap, such as -9.9, shows no decimal mark
        numeric = {j: [c for c in numeric[j] if c not in sheet.missing] for j in numeric}
    shown = options.shown_marks(sheet, numeric)
    *values, y = (_read(sheet, j, kinds[j], texts[j], lines, shown.get(j), exact) for j in kinds)
    features, marks = [names[j] for j in kinds if j != t], [*map(shown.get, range(len(names)))]
    na = None if options.na is None else list(options.na)
    dialect = Dialect(sheet.delimiter, bool(sheet.has_header), options.encoding, marks, na)
    X = Rows(map(list, zip(*values)), Origin(features, names[t], names, lines, dialect=dialect))
    groups = None if choice.groups is None else _groups(sheet, choice.groups, t, records, kept)
    return Dataset(X, y, features, names[t], notices, groups)


def _groups(
    sheet: Sheet, column: Column, t: int, records: list[Line], kept: list[int]
) -> list[str]:
    """A row without one is refused, since a model that left it out would not verify on the file."""
    g = find_column(column, sheet.names)
    name = sheet.names[g]
    if g == t:
        raise InputError(f"column {name!r} is the target; choose another for --groups")
    cells = {line: record[g] for line, record in (records[n] for n in kept)}
    if gaps := [line for line, cell in cells.items() if cell in sheet.missing]:
        raise InputError(
            f"line {gaps[0]} lacks its group, {name!r}; give it one, or delete the line"
        )
    return columns.merged_spellings(name, [*cells.values()], sheet.notices)


def _read(
    sheet: Sheet,
    j: int,
    kind: Kind,
    cells: list[str],
    lines: list[int],
    mark: str | None,
    exact: bool,
) -> list[Any]:
    """The values of column j, with None in each gap."""
    if not set(sheet.missing).isdisjoint(cells):
        present = {n: cell for n, cell in zip(lines, cells) if cell not in sheet.missing}
        values = _read(sheet, j, kind, [*present.values()], [*present], mark, exact)
        return [*map(dict(zip(present, values)).get, lines)]
    name, mark = sheet.names[j], mark or sheet.default_mark(cells)
    if kind == "number":
        return read_numbers(cells, mark, name, lines, exact)
    if kind == "label":
        return _labels(name, cells, lines, mark, sheet.notices)
    return columns.merged_spellings(name, cells, sheet.notices) if kind == "level" else cells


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
