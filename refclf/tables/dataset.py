"""`read_table`: a file of labelled rows, to learn from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

from ..errors import InputError, counted
from ..inputs import arguments
from ..inputs.folds import complement, grouped_folds, stratified_sample
from ..inputs.labels import sorted_classes
from ..inputs.rows import Dialect, RowMetadata, Rows, collect_rows
from ..inputs.values import spelling_key
from ..predictors.vectors import SparseRow, cells_of
from ..text import argument
from .delimited import Expected, Sheet
from .files import Source
from .incomplete import IncompleteRows, refuse_lookalikes
from .labels import merge_spellings, read_labels
from .libsvm_data import SparseLine, as_lists_if_small, by_index, unlabelled
from .reading import ReadOptions, find_column, read_numbers
from .roles import Cells, Column, ColumnOptions, Role


@dataclass(frozen=True)
class Dataset:
    """Labelled rows, as `read_table` and `datasets.load` return them.

    Attributes:
        X: The rows, each a list of numbers and text.
        y: The label of each row.
        features: The name of each column of X.
        target: The name of the column that held the labels.
        notices: A sentence about each thing that was left out or changed.
        groups: The group of each row, if a column of groups was named.
        n_incomplete: The number of rows that were left out because they lacked a value.
    """

    X: list[Any] = field(repr=False)
    y: list[Any] = field(repr=False)
    features: list[str]
    target: str | None
    notices: list[str]
    groups: list[str] | None = field(default=None, repr=False)  # a column that is not a feature
    n_incomplete: int = 0  # the rows of the file that were left out

    def split(
        self, test: float = 0.25, seed: int = 0, *, groups: Iterable[Any] | None = None
    ) -> tuple[Dataset, Dataset]:
        """Return two data sets, for training and for testing, with the classes in the same
        proportions.

        Args:
            test: The proportion of rows to test on, or their number.
            seed: The seed that decides which rows those are.
            groups: A label for each row. The rows of one group stay on one side, so the size of the
                test set may only come near `test`. By default, the data set's own groups.
        """
        N, seed, is_count = len(self.y), arguments.seed(seed), isinstance(test, Integral)
        groups = self.groups if groups is None else groups
        if is_count:
            proportion = arguments.whole("test", test, 1, N - 1) / N
        else:
            proportion = arguments.positive("test", test)
        if proportion >= 1:
            raise InputError(
                f"test is {test!r}; use a proportion between 0 and 1, or a count of rows"
            )
        sorted_classes(self.y)
        if groups is None:
            held = stratified_sample(self.y, proportion, seed)
        else:
            _, held = grouped_folds(self.y, groups, [1 - proportion, proportion], seed)
        if not held:
            raise InputError(
                f"a proportion of {test!r} of {counted(N, 'row')} leaves none to test on"
            )
        if is_count and groups is None and len(held) < test:
            raise InputError(
                f"{test} test rows would take all of a class; use {len(held)} or fewer"
            )
        names = RowMetadata(self.features, self.target)
        X = self.X if isinstance(self.X, Rows) else Rows(self.X, names)
        training, tested = (
            replace(
                self,
                X=X.take(rows),
                y=[self.y[n] for n in rows],
                groups=self.groups and [self.groups[n] for n in rows],
            )
            for rows in (complement(held, len(self.y)), sorted(held))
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
    drop_incomplete: bool = False,
    groups: Column | None = None,
    **reading: Any,
) -> Dataset:
    """Return the `Dataset` in a CSV-like, ARFF or LIBSVM file.

    Columns go by name, or by number from 1. Where the file can be read in two sensible ways, the
    error names the argument that chooses.

    Args:
        path: The name of the file, "-" for standard input, or a file that is open for reading
            bytes.
        target: The column of labels. By default it is the last.
        features: The only columns to learn from.
        drop: Columns to leave out.
        categorical: Columns to read as text, exactly as written.
        exact: Whether to read decimals as Fractions.
        keep_missing: Whether to keep a row that lacks a feature, with None there, for a `Pipeline`
            to impute.
        drop_incomplete: Whether to leave out every row with a missing value, however many there
            are.
        groups: A column to keep aside as `Dataset.groups`.
        reading: Options that an ordinary file does not need: `delimiter`; `decimal`, "." or ",";
            `header`, True or False; `encoding`; `na`, the cells that mean missing; `skip`, a number
            of lines to pass over; and `ignore_case`, to merge labels and levels that differ only in
            case.

    >>> from io import BytesIO
    >>> data = read_table(BytesIO(b"size,colour,ripe\\n3,red,yes\\n1,green,no\\n"))
    >>> data.X, data.y
    ([[3.0, 'red'], [1.0, 'green']], ['yes', 'no'])
    """
    named = None if features is None else _listed(features)
    unused = _listed(drop) + ([] if groups is None else [groups])
    choice = ColumnOptions(target, named, unused, _listed(categorical), groups)
    options = ReadOptions.of(reading)
    expected = Expected([target] if isinstance(target, str) else [])
    opened = options.open(path, expected, exact, in_memory=True)
    if isinstance(opened, Sheet):
        drop_incomplete = arguments.flag("drop_incomplete", drop_incomplete)
        return _Table(opened, choice, options, exact).read(keep_missing, drop_incomplete)
    if target is not None or choice.categorical or groups is not None:
        raise InputError(
            "a LIBSVM file has its label first and numbers after; leave out "
            f"{argument('target', ...)} and {argument('categorical', ...)}, and "
            f"{argument('groups', ...)}"
        )
    return _from_sparse(opened, choice)


def _listed(chosen: Any) -> list[Column]:
    return [chosen] if isinstance(chosen, (str, int)) else list(chosen)


def _from_sparse(opened: Iterator[SparseLine], choice: ColumnOptions) -> Dataset:
    lines, labels, sparse = map(list, zip(*collect_rows(opened, lambda line: len(line[2]) + 1)))
    if "" in labels:
        raise unlabelled(lines[labels.index("")])
    indices, X = by_index(sparse)
    names = [str(index) for index in indices]
    used = choice.candidates(names, None)
    if used != list(range(len(names))):
        place = {j: i for i, j in enumerate(used)}
        X = [
            SparseRow.of({place[j]: v for j, v in zip(*cells_of(x)) if j in place}, len(used))
            for x in X
        ]
    notices: list[str] = []
    y = read_labels("label", labels, lines, ".", False, notices)
    features = [names[j] for j in used]
    rows = Rows(as_lists_if_small(X), RowMetadata(features, None, names, lines))
    return Dataset(rows, y, features, None, notices)


class _Table:
    """The cells of a file, and the role of each column, on their way to a `Dataset`."""

    def __init__(
        self, sheet: Sheet, columns: ColumnOptions, options: ReadOptions, exact: bool
    ) -> None:
        self.sheet, self.columns, self.options, self.exact = sheet, columns, options, exact
        sheet.refuse_weights([find_column(column, sheet.names) for column in columns.drop])
        records = collect_rows(sheet, lambda record: len(record[1]))
        if not records:
            raise InputError(
                "the file has a header and no rows; if that line is data, use "
                f"{argument('header', False)}"
            )
        self.lines = [line for line, _ in records]
        self.cells: Cells = dict(zip(range(len(sheet.names)), zip(*(r for _, r in records))))
        self.target = columns.find_target(sheet, self.cells)
        self.roles = columns.feature_roles(sheet, self.cells, self.target)

    def read(self, keep_missing: bool, drop_incomplete: bool) -> Dataset:
        sheet, options, target, names = self.sheet, self.options, self.target, self.sheet.names
        needed = [target] if keep_missing else [*self.roles, target]
        n_incomplete = self._leave_out_incomplete(needed, drop_incomplete)
        numeric = [*(j for j, role in self.roles.items() if role == "number"), target]
        marks = options.shown_marks(sheet, {j: [*self._present(j).values()] for j in numeric})
        values = [self._values(j, role, marks.get(j)) for j, role in self.roles.items()]
        target_role = self.columns.target_role(sheet, target, self.cells[target])
        y = self._values(target, target_role, marks[target])
        dialect = Dialect(
            sheet.delimiter,
            bool(sheet.has_header),
            options.encoding,
            [*map(marks.get, range(len(names)))],
            None if options.na is None else list(options.na),
            bool(options.ignore_case),
        )
        features = [names[j] for j in self.roles]
        metadata = RowMetadata(features, names[target], names, self.lines, dialect=dialect)
        verbatim = [i for i, role in enumerate(self.roles.values()) if role == "as written"]
        repeated = self.columns.repeated_identifiers(sheet, self.cells, [*self.roles, target])
        metadata = replace(metadata, verbatim=verbatim, repeated_identifiers=repeated)
        X = Rows(map(list, zip(*values)), metadata)
        return Dataset(X, y, features, names[target], sheet.notices, self._groups(), n_incomplete)

    def _leave_out_incomplete(self, needed: list[int], however_many: bool) -> int:
        """Remove the rows that lack one of these columns, and return how many there were."""
        names, missing = self.sheet.names, set(self.sheet.missing)
        with_missing = [j for j in needed if not missing.isdisjoint(self.cells[j])]
        incomplete, kept, labels = IncompleteRows(), [], self.cells[self.target]
        for n, line in enumerate(self.lines):
            if lacking := [names[j] for j in with_missing if self.cells[j][n] in missing]:
                incomplete.add(line, [f"{name!r} is missing" for name in lacking])
            else:
                kept.append(n)
        if not incomplete.count:
            return 0
        if not kept:
            raise InputError(
                f"no row is complete ({incomplete}); fill missing features with "
                f"{argument('keep_missing', True)}, or leave a column out with "
                f"{argument('drop', ...)}"
            )
        if not however_many:
            same = str if self.columns.is_categorical(self.target, names) else spelling_key
            classes = {same(label) for label in {labels[n] for n in kept}}
            kept_labels = [label for label in set(labels) if same(label) in classes]
            incomplete.refuse_unless_few(labels, kept_labels, missing)
            for j in with_missing:
                if self.roles.get(j) == "level":
                    refuse_lookalikes(f"column {names[j]!r}", self.cells[j], missing)
        hint = (
            f"; {argument('keep_missing', True)} keeps rows that lack a feature"
            if with_missing != [self.target]
            else ""
        )
        self.sheet.notices.append(f"left out {incomplete}{hint}")
        self.lines = [self.lines[n] for n in kept]
        self.cells = {j: [column[n] for n in kept] for j, column in self.cells.items()}
        return incomplete.count

    def _present(self, j: int) -> dict[int, str]:
        """The cells of column j that are not missing, by line."""
        missing = self.sheet.missing
        return {line: cell for line, cell in zip(self.lines, self.cells[j]) if cell not in missing}

    def _values(self, j: int, role: Role, mark: str | None) -> list[Any]:
        """The values of column j, with None for each missing one."""
        sheet, present, ignore_case = self.sheet, self._present(j), self.options.ignore_case
        name, cells, lines = sheet.names[j], [*present.values()], [*present]
        mark = mark or sheet.default_mark(cells)
        values: list[Any] = cells
        if role == "number":
            values = read_numbers(cells, mark, name, lines, self.exact)
        elif role == "label":
            values = read_labels(name, cells, lines, mark, ignore_case, sheet.notices)
        elif role == "level":
            values = merge_spellings(name, cells, ignore_case, sheet.notices)
        is_complete = len(lines) == len(self.lines)
        return values if is_complete else [*map(dict(zip(lines, values)).get, self.lines)]

    def _groups(self) -> list[str] | None:
        """A row with no group is refused, since a model without it would not verify on the file."""
        if self.columns.groups is None:
            return None
        names = self.sheet.names
        j = find_column(self.columns.groups, names)
        if j == self.target:
            raise InputError(
                f"column {names[j]!r} is the target; choose another for {argument('groups', ...)}"
            )
        if lacking := sorted(set(self.lines).difference(self._present(j))):
            raise InputError(
                f"line {lacking[0]} lacks its group, {names[j]!r}; give it one, or delete the line"
            )
        role: Role = "as written" if self.columns.is_categorical(j, names) else "level"
        return self._values(j, role, None)
