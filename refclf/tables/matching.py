"""A file read for a fitted model: its columns matched by name, a batch of rows at a time."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from math import hypot
from typing import Any, NamedTuple

from ..errors import InputError, counted, listing
from ..estimators.pipeline import parts
from ..inputs import Origin, Rows
from .cells import MISSING, folded, is_number, read_number
from .dataset import Column, Dataset
from .delimited import Sheet
from .files import Source
from .libsvm_data import SparseRow, refuse_too_many_cells
from .reading import Reading, Tally, find_column, read_numbers

_BATCH_CELLS = 50_000


class _Row(NamedTuple):
    line: int
    x: list[Any] | None  # None if the model cannot answer
    label: str
    surplus: float = 0.0


def read_table_for(
    fitted: Any, path: Source, target: Column | None = None, **reading: Any
) -> Dataset:
    """Labelled rows in the columns of a fitted model, to evaluate or verify it.

    Rows with a missing cell or a new level are left out, with a notice.
    """
    matcher, rows = Matcher(fitted, path, Reading.of(reading), target, needs_labels=True), []
    for batch in matcher.batches():
        rows += [row for row in batch if row.x is not None]
        refuse_too_many_cells(len(rows) * matcher.layout.width)
    notices, layout = matcher.notices("left out"), matcher.layout
    if not rows:
        raise InputError("; ".join(["the file has no row that the model can use", *notices]))
    labels = {cell: match_label(cell, layout.classes) for cell in {row.label for row in rows}}
    if respelt := [
        f"{cell!r} as {label!r}"
        for cell, label in sorted(labels.items())
        if isinstance(label, str) and label != cell
    ]:
        notices.append(f"read the label {listing(respelt)}")
    return Dataset(
        matcher.rows(rows),
        [labels[row.label] for row in rows],
        layout.names,
        layout.target,
        notices,
    )


def match_label(cell: str, classes: list[Any]) -> Any:
    """The class that a cell names; or else a label that the model does not know."""
    for same in (str, folded):
        if len(matches := [label for label in classes if same(str(label)) == same(cell)]) == 1:
            return matches[0]
    if isinstance(classes[0], str) or not is_number(cell):
        return cell
    value = read_number(cell, "," if "," in cell else ".", "the target", exact=True)
    value = int(value) if value.denominator == 1 else float(value)
    return next((label for label in classes if label == value), value)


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
        self.layout, self.encoder, inner = parts(fitted)
        self.options, self.target, self.needs_labels, self.exact = (
            options,
            target,
            needs_labels,
            inner._is_exact(),
        )
        self.tally, self._notices = Tally(), list[str]()
        columns = self.layout.columns or []
        self.has_names = not all(
            re.fullmatch(r"V?\d+", name) for name in self.layout.file_columns or columns
        )
        self.opened = options.open(
            source, columns if self.has_names else [], self.exact, in_memory=needs_labels
        )

    def batches(self) -> Iterator[list[_Row]]:
        size = max(1, _BATCH_CELLS // max(self.layout.width, 25))
        if isinstance(self.opened, Sheet):
            return self._from_sheet(self.opened, size)
        return _batched(self._from_sparse(self.opened), size)

    def rows(self, rows: list[_Row]) -> Rows:
        surplus = [row.surplus for row in rows]
        origin = Origin(
            self.layout.columns,
            lines=[row.line for row in rows],
            surplus=surplus if any(surplus) else None,
        )
        return Rows((row.x for row in rows), origin)

    def notices(self, outcome: str) -> list[str]:
        return [*getattr(self.opened, "notices", []), *self._notices, *self.tally.notices(outcome)]

    def _from_sparse(self, rows: Iterable[SparseRow]) -> Iterator[_Row]:
        names, width = self.layout.columns or [""], self.layout.width
        if any(self.encoder.levels):
            raise InputError(
                "the model has text columns, which a LIBSVM file cannot hold; give a table"
            )
        by_index = all(name.isdecimal() for name in names)  # as the training file numbered them
        indices = [int(name) for name in names] if by_index else list(range(1, width + 1))
        seen = {
            *indices,
            *(
                int(name)
                for name in self.layout.file_columns or []
                if by_index and name.isdecimal()
            ),
        }
        for line, label, row in rows:
            if self.needs_labels and not label:
                raise InputError(
                    f"line {line} has no label; each line of a LIBSVM file starts with one"
                )
            if 0 in row and 0 not in seen:
                raise InputError(
                    f"line {line} has index 0, and the model's features start at 1; renumber them"
                )
            new = [value for index, value in row.items() if index not in seen and value]
            if new and not self._notices:
                self._notices.append(
                    f"from line {line} on there are features that were zero throughout training; "
                    "only an RBF kernel feels them"
                )
            yield _Row(line, [row.get(index, 0.0) for index in indices], label, hypot(*new))

    def _from_sheet(self, sheet: Sheet, size: int) -> Iterator[list[_Row]]:
        places, t = self._places(sheet)
        sheet.starts_with_numbers &= (
            self.needs_labels or 0 in places
        )  # or else "#2" is a row's name
        names, levels = self.layout.names, self.encoder.levels
        spellings = [
            {**{folded(v): v for v in known or []}, **{v: v for v in known or []}}
            for known in levels
        ]
        marks: dict[int, str | None] = {}
        for batch in _batched(sheet, size):
            usable = [
                (line, cells)
                for line, cells in batch
                if self._is_usable(line, cells, places, t, spellings)
            ]
            lines, columns = (
                [line for line, _ in usable],
                {j: [cells[j] for _, cells in usable] for j in places},
            )
            if usable and not (
                marks and all(marks.values())
            ):  # what the first rows show holds for all
                numeric = {j: columns[j] for j, known in zip(places, levels) if known is None}
                marks = {
                    j: marks.get(j) or mark
                    for j, mark in self.options.marks(sheet, numeric).items()
                }
            values = [
                [spelling.get(cell) or spelling[folded(cell)] for cell in columns[j]]
                if spelling
                else read_numbers(columns[j], marks.get(j), name, lines, self.exact)
                for j, name, spelling in zip(places, names, spellings)
            ]
            answers = dict(zip(lines, map(list, zip(*values))))
            yield [
                _Row(line, answers.get(line), "" if t is None else cells[t])
                for line, cells in batch
            ]

    def _is_usable(
        self,
        line: int,
        cells: list[str],
        places: list[int],
        t: int | None,
        spellings: list[dict[str, str]],
    ) -> bool:
        if MISSING.isdisjoint(cells) and not any(spellings):
            return True
        causes = ["the label is missing"] * (t is not None and cells[t] in MISSING)
        for j, name, spelling in zip(places, self.layout.names, spellings):
            if cells[j] in MISSING and cells[j] not in spelling:
                causes.append(f"{name!r} is missing")
            elif spelling and cells[j] not in spelling and folded(cells[j]) not in spelling:
                is_news = len(self.tally.causes) < 100  # so that memory stays bounded
                causes.append(
                    f"{name!r} has a level never seen in training" + f", {cells[j]!r}" * is_news
                )
        if causes:
            self.tally.add(line, causes)
        return not causes

    def _places(self, sheet: Sheet) -> tuple[list[int], int | None]:
        """Where in the file each of the model's columns is, and the target if it is needed."""
        layout, names = self.layout, sheet.names
        if not (
            sheet.has_header
            and (self.has_names or (layout.columns and set(layout.columns) <= set(names)))
        ):
            names = self._names_by_position(sheet)
        place = {
            **{folded(name).lstrip("#"): j for j, name in enumerate(names)},
            **{folded(name): j for j, name in enumerate(names)},
            **{name: j for j, name in enumerate(names)},
        }
        if absent := [
            repr(name) for name in layout.names if name not in place and folded(name) not in place
        ]:
            raise InputError(
                f"the file lacks {listing(absent)}, which the model needs; it has "
                f"{listing(map(repr, names))}"
            )
        places = [place[name if name in place else folded(name)] for name in layout.names]
        if not self.needs_labels:
            return places, None
        if self.target is not None:
            return places, find_column(self.target, sheet.names)
        others = [j for j in range(len(names)) if j not in places]
        t = (
            place.get(layout.target, place.get(folded(layout.target)))
            if layout.target
            else others[0]
            if len(others) == 1
            else None
        )
        if t is None:
            raise InputError(
                f"the file lacks the labels{f', {layout.target!r}' * bool(layout.target)}; name "
                "their column with --target"
            )
        return places, t

    def _names_by_position(self, sheet: Sheet) -> list[str]:
        """The training file's columns, with or without its target; or the model's own."""
        layout = self.layout
        whole = layout.file_columns or layout.names
        whole = whole if layout.target in whole else [*whole, "(label)"]
        if self.target is not None and not layout.target:
            whole.insert(find_column(self.target, sheet.names), whole.pop())
        label = layout.target or "(label)"
        for names in (whole, [name for name in whole if name != label], layout.names):
            if len(names) == len(sheet.names):
                if self.has_names or sheet.has_header:
                    self._notices.append(
                        f"matched columns by position, as {listing(map(repr, names))}"
                    )
                return names
        raise InputError(
            f"the file has {counted(len(sheet.names), 'column')} and no names to match them by; "
            f"the model takes {layout.width}, or the {len(whole)} of its training file"
        )


def _batched(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
