"""A file read for a fitted model: its columns matched by name, a batch of rows at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import hypot
from typing import Any, NamedTuple, TypeVar

from ..errors import InputError, listing
from ..estimators.base import record_of
from ..inputs import Origin, Rows, arguments
from ..inputs.layout import ByAnyIndex, ByIndex, ByKey, ByName
from ..inputs.rows import Dialect, gathered
from ..models.sparse import SparseRow, cells_of
from .dataset import Dataset
from .delimited import Sheet
from .files import Source
from .incomplete import IncompleteRows
from .labels import match_label, refuse_unless_slips
from .libsvm_data import SparseLine, as_lists_if_small, unlabelled
from .places import expected_of, find_places
from .reading import Reading, read_numbers
from .roles import Column

_BATCH_CELLS = 50_000
Item = TypeVar("Item")


class _Row(NamedTuple):
    line: int
    x: Sequence[Any] | None  # None if the model cannot answer
    label: str


def read_table_for(
    fitted: Any,
    path: Source,
    target: Column | None = None,
    *,
    drop_incomplete: bool = False,
    **reading: Any,
) -> Dataset:
    """Labelled rows in the columns of a fitted model, to evaluate or verify it.

    A few rows with a missing cell or a new level are left out, unless the model imputes.
    """
    options = Reading.of(reading)
    matcher = Matcher(fitted, path, options, target, needs_labels=True)
    every_row = gathered(
        chain.from_iterable(matcher.batches()), lambda row: len(cells_of(row.x or ())[1])
    )
    rows = [row for row in every_row if row.x is not None]
    notices, layout = matcher.notices("left out"), matcher.layout
    if not rows:
        raise InputError("; ".join(["the file has no row that the model can use", *notices]))
    labels = {cell: match_label(cell, layout.classes) for cell in {row.label for row in every_row}}
    if matcher.unanswered.count and not arguments.flag("drop_incomplete", drop_incomplete):
        kept = {labels[row.label] for row in rows}
        matcher.unanswered.refuse_unless_few(
            [row.label for row in every_row],
            [cell for cell, label in labels.items() if label in kept],
            getattr(matcher.opened, "missing", ()),
        )
    cells = [row.label for row in rows]
    if not (options.ignore_case or (layout.dialect and layout.dialect.ignore_case)):
        refuse_unless_slips(
            layout.target or "label", cells, lambda c: match_label(c, layout.classes)
        )
    labels = {cell: labels[cell] for cell in set(cells)}
    if respelt := [
        f"{cell!r} as {label!r}"
        for cell, label in sorted(labels.items())
        if isinstance(label, str) and label != cell
    ]:
        notices.append(f"read the label {listing(respelt)}")
    X = matcher.rows(rows)
    return Dataset(
        Rows(as_lists_if_small(X), X.origin) if X.is_sparse else X,
        [labels[row.label] for row in rows],
        layout.names,
        layout.target,
        notices,
        n_incomplete=matcher.unanswered.count,
    )


class Matcher:
    """The rows of a file, in the columns of a model."""

    def __init__(
        self,
        fitted: Any,
        source: Source,
        options: Reading,
        target: Column | None,
        needs_labels: bool,
    ) -> None:
        record = record_of(fitted)
        self.layout, self.encoder, self.exact = record.outer, record.encoder, record.is_exact
        self.options, self.target, self.needs_labels = options, target, needs_labels
        self.unanswered, self.filled = IncompleteRows(), IncompleteRows()
        self._notices: list[str] = []
        expected = expected_of(self.layout)._replace(every_record=not needs_labels)
        self.opened = options.open(source, expected, self.exact, in_memory=needs_labels)

    def batches(self) -> Iterator[list[_Row]]:
        if isinstance(self.opened, Sheet):
            return self._from_sheet(self.opened, max(1, _BATCH_CELLS // max(self.layout.width, 25)))
        return _batched(self._from_sparse(self.opened), _BATCH_CELLS // 100)

    def rows(self, rows: list[_Row]) -> Rows:
        origin = Origin(self.layout.columns, self.layout.target, lines=[row.line for row in rows])
        return Rows((row.x for row in rows), origin)

    def notices(self, outcome: str) -> list[str]:
        tallies = [*self.filled.notices("filled a cell in"), *self.unanswered.notices(outcome)]
        return [*getattr(self.opened, "notices", []), *self._notices, *tallies]

    def _from_sparse(self, rows: Iterable[SparseLine]) -> Iterator[_Row]:
        layout = self.layout
        has_names = isinstance(layout.lookup, ByKey) and not layout.is_numbered
        if self.encoder.has_text or has_names:
            raise InputError(
                "the model has text columns or names, which a LIBSVM file cannot hold; give a table"
            )
        is_open = layout.lookup == ByAnyIndex()
        place = {index: j for j, index in enumerate(layout.indices)}
        seen = {
            *place,
            *(map(int, layout.file_columns or []) if layout.lookup == ByIndex() else []),
        }
        for line, label, row in rows:
            if self.needs_labels and not label:
                raise unlabelled(line)
            if 0 in row and 0 not in seen and isinstance(layout.lookup, (ByName, ByIndex)):
                raise InputError(
                    f"line {line} has index 0, and the model's features start at 1; renumber them"
                )
            new = [value for index, value in row.items() if index not in seen and value]
            if new and not self._notices:
                where = "in every support vector" if is_open else "throughout training"
                self._notices.append(
                    f"from line {line} on there are features that were zero {where}; only an RBF "
                    "kernel feels them"
                )
            cells = {place[index]: value for index, value in row.items() if index in place}
            yield _Row(line, SparseRow.of(cells, layout.width, hypot(*new)), label)

    def _from_sheet(self, sheet: Sheet, size: int) -> Iterator[list[_Row]]:
        places, t = find_places(self.layout, sheet, self.target, self.needs_labels, self._notices)
        if self.needs_labels:  # a column that training had, and did not use, was dropped
            known = self.layout.file_columns or []
            sheet.refuse_weights([j for j, name in enumerate(sheet.names) if name in known])
        sheet.starts_with_numbers &= self.needs_labels or 0 in places  # or "#2" is a row's name
        missing = set(sheet.missing)
        shown: dict[int, str | None] = {}
        for batch in _batched(sheet, size):
            rows: dict[int, list[Any]] = {}
            for line, cells in batch:
                if cells and missing.isdisjoint(cells) and not self.encoder.has_text:
                    rows[line] = [cells[j] for j in places]
                elif (row := self._usable(line, cells, places, t, missing)) is not None:
                    rows[line] = row
            self._read_numbers(sheet, rows, shown)
            yield [
                _Row(line, rows.get(line), cells[t] if cells and t is not None else "")
                for line, cells in batch
            ]

    def _read_numbers(
        self, sheet: Sheet, rows: dict[int, list[Any]], shown: dict[int, str | None]
    ) -> None:
        """Turn the numeric cells of some lines into numbers. `shown` keeps the marks seen."""
        numeric = [i for i, levels in enumerate(self.encoder.levels) if not levels]
        lines = {i: [line for line in rows if rows[line][i] is not None] for i in numeric}
        texts = {i: [rows[line][i] for line in lines[i]] for i in numeric}
        if not (shown and all(shown.values())):  # what the first rows show holds for all
            for i, mark in self.options.shown_marks(sheet, texts).items():
                shown[i] = shown.get(i) or mark
        names = self.layout.names
        for i in numeric:
            mark = shown[i] or self._usual_mark(sheet, names[i], texts[i])
            values = read_numbers(texts[i], mark, names[i], lines[i], self.exact)
            for line, value in zip(lines[i], values):
                rows[line][i] = value

    def _usual_mark(self, sheet: Sheet, name: str, cells: list[str]) -> str | None:
        """For a column that shows no decimal mark: training's, if this file is like that one."""
        dialect = self.layout.dialect or Dialect()
        usual = dict(zip(self.layout.file_columns or [], dialect.marks or [])).get(name)
        if usual and sheet.delimiter in (dialect.delimiter, "\n"):
            return usual
        return None if usual == "," and sheet.delimiter != "," else sheet.default_mark(cells)

    def _usable(
        self, line: int, cells: list[str], places: list[int], t: int | None, missing: set[str]
    ) -> list[Any] | None:
        """The model's cells, with levels spelt as in training, and None for a gap to fill."""
        if not cells or (t is not None and cells[t] in missing):
            self.unanswered.add(
                line, ["the label is missing" if cells else "the line holds no data"]
            )
            return None
        row: list[str | None] = []
        causes = []
        for i, (j, name) in enumerate(zip(places, self.layout.names)):
            cell, spelling = self.encoder.read(i, cells[j], missing), self.encoder.spellings[i]
            if cell is None:
                causes.append(f"{name!r} is missing")
            elif spelling and cell not in spelling:
                has_room = len(self.unanswered.causes) + len(self.filled.causes) < 100
                which = f", {cell!r}" if has_room else ""  # so that memory is bounded
                causes.append(f"{name!r} has a level never seen in training{which}")
                cell = None
            row.append(cell)
        if causes:
            (self.filled if self.encoder.fill else self.unanswered).add(line, causes)
        return row if self.encoder.fill or not causes else None


def _batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
