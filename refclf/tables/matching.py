"""A file read for a fitted model: its columns matched by name, a batch of rows at a time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from ..errors import InputError, counted, listing
from ..estimators.base import Estimator, model_of
from ..inputs import arguments
from ..inputs.folds import complement
from ..inputs.rows import Dialect, RowMetadata, Rows, collect_rows
from ..inputs.schema import ByAnyIndex, ByIndex, ByKey, ByKeyOnly, ByName, Schema
from ..inputs.values import spelling_key
from ..predictors.vectors import SparseRow, cells_of
from ..text import argument
from .cells import is_word
from .dataset import Dataset
from .delimited import Expected, Sheet
from .files import Source
from .incomplete import IncompleteRows
from .labels import match_label, refuse_unless_slips
from .libsvm_data import SparseLine, as_lists_if_small, unlabelled
from .reading import ReadOptions, find_column, read_numbers
from .roles import Column

_BATCH_CELLS = 50_000
Item = TypeVar("Item")


class _Row(NamedTuple):
    line: int
    x: Sequence[Any] | None  # None if the model cannot answer
    label: str


def read_table_for(
    fitted: Estimator,
    path: Source,
    target: Column | None = None,
    *,
    drop_incomplete: bool = False,
    **reading: Any,
) -> Dataset:
    """Return a `Dataset` in the columns of a fitted model, to evaluate or verify that model.

    Args:
        fitted: The model.
        path: The file, as for `read_table`.
        target: The column of labels, if its name is not that of training.
        drop_incomplete: Whether to leave out every row with a missing value or a new level, however
            many there are. A model that imputes keeps those rows.
        reading: `delimiter`, `decimal`, `header`, `encoding`, `na`, `skip` and `ignore_case`, as
            for `read_table`.
    """
    options = ReadOptions.of(reading)
    matcher = RowsForModel(fitted, path, options, target, needs_labels=True)
    every_row = collect_rows(
        chain.from_iterable(matcher.batches()), lambda row: len(cells_of(row.x or ())[1])
    )
    rows = [row for row in every_row if row.x is not None]
    notices, schema = matcher.notices("left out"), matcher.schema
    if not rows:
        raise InputError("; ".join(["the file has no row that the model can use", *notices]))
    labels = {cell: match_label(cell, schema.classes) for cell in {row.label for row in every_row}}
    if matcher.unanswered.count and not arguments.flag("drop_incomplete", drop_incomplete):
        kept = {labels[row.label] for row in rows}
        matcher.unanswered.refuse_unless_few(
            [row.label for row in every_row],
            [cell for cell, label in labels.items() if label in kept],
            getattr(matcher.opened, "missing", ()),
        )
    cells, classes = [row.label for row in rows], schema.classes
    if not (options.ignore_case or (schema.dialect and schema.dialect.ignore_case)):
        refuse_unless_slips(schema.target or "label", cells, lambda c: match_label(c, classes))
    labels = {cell: labels[cell] for cell in set(cells)}
    if differ_in_spelling := [
        f"{cell!r} as {label!r}"
        for cell, label in sorted(labels.items())
        if isinstance(label, str) and label != cell
    ]:
        notices.append(f"read the label {listing(differ_in_spelling)}")
    X = matcher.rows(rows)
    return Dataset(
        Rows(as_lists_if_small(X), X.metadata) if X.is_sparse else X,
        [labels[row.label] for row in rows],
        schema.names,
        schema.target,
        notices,
        n_incomplete=matcher.unanswered.count,
    )


class RowsForModel:
    """The rows of a file, in the columns of a model."""

    def __init__(
        self,
        fitted: Estimator,
        source: Source,
        options: ReadOptions,
        target: Column | None,
        needs_labels: bool,
    ) -> None:
        model = model_of(fitted)
        self.schema, self.encoder, self.exact = model.input_schema, model.encoder, model.is_exact
        self.options, self.target, self.needs_labels = options, target, needs_labels
        self.unanswered, self.filled = IncompleteRows(), IncompleteRows()
        self._notices: list[str] = []
        expected = expected_of(self.schema)._replace(every_record=not needs_labels)
        self.opened = options.open(source, expected, self.exact, in_memory=needs_labels)

    def batches(self) -> Iterator[list[_Row]]:
        if isinstance(self.opened, Sheet):
            return self._from_sheet(self.opened, max(1, _BATCH_CELLS // max(self.schema.width, 25)))
        return _batched(self._from_sparse(self.opened), _BATCH_CELLS // 100)

    def rows(self, rows: list[_Row]) -> Rows:
        lines = [row.line for row in rows]
        metadata = RowMetadata(self.schema.columns, self.schema.target, lines=lines)
        return Rows((row.x for row in rows), metadata)

    def notices(self, outcome: str) -> list[str]:
        tallies = [*self.filled.notices("filled a cell in"), *self.unanswered.notices(outcome)]
        return [*getattr(self.opened, "notices", []), *self._notices, *tallies]

    def _from_sparse(self, rows: Iterable[SparseLine]) -> Iterator[_Row]:
        schema = self.schema
        has_names = isinstance(schema.lookup, ByKey) and not schema.is_numbered
        if self.encoder.has_text or has_names:
            raise InputError(
                "the model has text columns or names, which a LIBSVM file cannot hold; give a table"
            )
        is_open = schema.lookup == ByAnyIndex()
        place = {index: j for j, index in enumerate(schema.indices)}
        in_training_file = schema.file_columns or [] if schema.lookup == ByIndex() else []
        seen = {*place, *map(int, in_training_file)}
        for line, label, row in rows:
            if self.needs_labels and not label:
                raise unlabelled(line)
            if 0 in row and 0 not in seen and isinstance(schema.lookup, (ByName, ByIndex)):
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
            yield _Row(line, SparseRow.of(cells, schema.width, tuple(new)), label)

    def _from_sheet(self, sheet: Sheet, size: int) -> Iterator[list[_Row]]:
        places, t = find_places(self.schema, sheet, self.target, self.needs_labels, self._notices)
        if self.needs_labels:  # a column that training had, and did not use, was dropped
            known = self.schema.file_columns or []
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
        names = self.schema.names
        for i in numeric:
            mark = shown[i] or self._usual_mark(sheet, names[i], texts[i])
            values = read_numbers(texts[i], mark, names[i], lines[i], self.exact)
            for line, value in zip(lines[i], values):
                rows[line][i] = value

    def _usual_mark(self, sheet: Sheet, name: str, cells: list[str]) -> str | None:
        """The decimal mark of a column that shows none: that of training, if the
        files are alike.
        """
        dialect = self.schema.dialect or Dialect()
        usual = dict(zip(self.schema.file_columns or [], dialect.marks or [])).get(name)
        if usual and sheet.delimiter in (dialect.delimiter, "\n"):
            return usual
        return None if usual == "," and sheet.delimiter != "," else sheet.default_mark(cells)

    def _usable(
        self, line: int, cells: list[str], places: list[int], t: int | None, missing: set[str]
    ) -> list[Any] | None:
        """A record's cells in the model's columns, with None where a value is missing.

        Levels are spelt as in training. The result is None if the model cannot answer the record.
        """
        if not cells or (t is not None and cells[t] in missing):
            cause = "the label is missing" if cells else "the line holds no data"
            self.unanswered.add(line, [cause])
            return None
        row: list[str | None] = []
        causes = []
        for i, (j, name) in enumerate(zip(places, self.schema.names)):
            cell, levels = self.encoder.read(i, cells[j], missing), self.encoder.levels[i]
            if cell is None:
                causes.append(f"{name!r} is missing")
            elif levels and cell not in levels:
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


_LABEL = "(label)"


def _has_names(schema: Schema) -> bool:
    """Whether the columns have names of their own, not those given to a file without a header."""
    if schema.dialect and schema.dialect.header:
        return True
    names = schema.file_columns or schema.columns or []
    return not all(re.fullmatch(r"V?\d+", name) for name in names)


def expected_of(schema: Schema) -> Expected:
    whole = schema.file_columns or schema.names
    headers = [whole, [name for name in whole if name != schema.target], schema.names]
    words = schema.names if _has_names(schema) and any(map(is_word, schema.names)) else []
    if isinstance(schema.lookup, ByKey):  # its keys are names, even if they are numbers
        words = schema.names
    return Expected(words, headers, schema.dialect or Dialect())


def find_places(
    schema: Schema, sheet: Sheet, target: Column | None, needs_labels: bool, notices: list[str]
) -> tuple[list[int], int | None]:
    """Where in the file each of the model's columns is, and the target if it is needed."""
    names = sheet.names
    has_all = schema.columns and set(schema.columns) <= set(names)
    is_numbered = not any(map(is_word, schema.names))
    if not sheet.has_header or not (has_all or (_has_names(schema) and not is_numbered)):
        if isinstance(schema.lookup, ByKeyOnly):
            raise InputError(
                "the model was fitted on mappings, so the order of these columns is unknown; give "
                f"the file a header with {listing(map(repr, schema.names))}"
            )
        names = _names_by_position(schema, sheet, target)
        if _has_names(schema) or sheet.has_header:
            notices.append(f"matched columns by position, as {listing(map(repr, names))}")
    place = _match_names([*schema.names, schema.target or _LABEL], names)
    absent = [name for name in schema.names if name not in place]
    if absent:
        is_lower = any(set(absent) <= set(cells) for cells in sheet.sample)
        hint = f"; give {argument('skip', ...)} to reach a later header" if is_lower else ""
        raise InputError(
            f"the file lacks {listing(map(repr, absent))}, which the model needs; it has "
            f"{listing(map(repr, names))}{hint}"
        )
    places = [place[name] for name in schema.names]
    if not needs_labels:
        return places, None
    if target is not None:
        return places, find_column(target, sheet.names)
    spare = complement(places, len(names))
    if schema.target in place:
        return places, place[schema.target]
    if not schema.target and len(spare) == 1:
        return places, spare[0]
    named = f", {schema.target!r}" if schema.target else ""
    raise InputError(
        f"the file lacks the labels{named}; name their column with {argument('target', ...)}"
    )


def _match_names(wanted: list[str], names: list[str]) -> dict[str, int]:
    """The place of each wanted name that the file has. Case may differ, if that leaves no doubt."""
    place = {name: j for j, name in enumerate(names)}
    found = {name: place[name] for name in wanted if name in place}
    spare = [j for j, name in enumerate(names) if name not in found]
    keys = [*map(spelling_key, names)]
    lacking = Counter(spelling_key(name) for name in set(wanted) - found.keys())
    for name in set(wanted) - found.keys():
        alike = [j for j in spare if spelling_key(name) in (keys[j], keys[j].lstrip("#"))]
        if len(alike) == lacking[spelling_key(name)] == 1:
            found[name] = alike[0]
    return found


def _names_by_position(schema: Schema, sheet: Sheet, target: Column | None) -> list[str]:
    """The training file's columns, with or without its target; or the model's own."""
    whole = schema.file_columns or schema.names
    features = [name for name in whole if name != schema.target]
    if len(sheet.names) == len(features) + 1:
        if schema.target:
            return whole
        t = _spare_column(schema, sheet) if target is None else find_column(target, sheet.names)
        return [*features[:t], _LABEL, *features[t:]]
    for names in (features, schema.names):
        if len(names) == len(sheet.names):
            return names
    raise InputError(
        f"the file has {counted(len(sheet.names), 'column')} and no names to match them by; "
        f"the model takes {schema.width}, or the {len(features) + 1} of its training file"
    )


def _spare_column(schema: Schema, sheet: Sheet) -> int:
    """The one column that holds the model's classes."""
    candidates = []
    full = (cells for cells in sheet.sample if len(cells) >= len(sheet.names))
    for j, column in enumerate(zip(*full)):
        present = Counter(cell for cell in column if cell not in sheet.missing)
        known = sum(
            n for cell, n in present.items() if match_label(cell, schema.classes) in schema.classes
        )
        candidates.append((known / (sum(present.values()) or 1), j))
    (best, t), (second, _) = sorted([*candidates, (0.0, 0), (0.0, 0)], reverse=True)[:2]
    if best < 0.5 or second == best:
        raise InputError(
            f"the file has one more column than the model's {schema.width}, and nothing "
            f"shows which is spare; name it with {argument('target', ...)}"
        )
    return t
