"""The classes and columns that a model was fitted on, and new rows put into those columns.

There are four ways to find a column. Each is a small type, whose `arrange` does it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import hypot, inf
from typing import Any, Optional, Union

from ..errors import InputError, counted, listing
from ..models.sparse import SparseRow, cells_of
from .rows import Dialect, Origin, Rows, as_rows
from .values import MISSING, as_number, is_missing, spellings_of


@dataclass(frozen=True)
class _Lookup:
    """A record in a model file, even if it has no fields."""


class ByName(_Lookup):
    """A table's. They go by name if the rows have names too, or else by position. None may lack."""

    def arrange(self, rows: Rows, layout: Layout) -> Rows:
        given, wanted = rows.origin.columns, layout.columns
        if rows and rows.origin.has_default_labels and isinstance(layout.lookup, (ByName, ByKey)):
            are_numbered = wanted and all(map(str.isdecimal, wanted))
            given = [str(j) for j in range(len(rows[0]))] if are_numbered else None
        if rows.origin.keys is not None:
            rows = _stored_cells(rows, layout)
            for n, absent in _lacking(rows, layout, layout.names)[:1]:
                place = rows.origin.name_rows([n])
                raise InputError(f"{place} lacks {absent}, which the model needs")
        elif given and wanted and given != wanted:
            counts = Counter(given)
            if names := [repr(name) for name in wanted if not counts[name]]:
                raise InputError(f"X lacks the columns {listing(names)}, which the model needs")
            if len(layout.places) < len(wanted) or any(counts[name] > 1 for name in wanted):
                raise InputError("some columns share a name; give each a name of its own")
            place_of = {name: j for j, name in enumerate(given)}
            picked = (tuple([x[place_of[name]] for name in wanted]) for x in map(tuple, rows))
            rows = Rows(picked, replace(rows.origin, columns=wanted, has_default_labels=False))
        elif given and not wanted and _are_shuffled_numbers(given):
            raise InputError(
                f"X's columns are labelled {listing(given)}, and the model's have no names; sort "
                "them by label, or give X.to_numpy() to take them in this order"
            )
        return rows


@dataclass(frozen=True)
class ByKey:
    """Those of mappings, in which an absent name is zero. No training row lacked the `usual`."""

    usual: list[str]

    def arrange(self, rows: Rows, layout: Layout) -> Rows:
        if rows.origin.keys is None:
            return ByName().arrange(rows, layout)
        rows = _stored_cells(rows, layout, ignored=())
        for n, absent in _lacking(rows, layout, self.usual)[:1]:
            raise InputError(
                f"{rows.origin.name_rows([n])} lacks {absent}, which every training row had; "
                "check the spelling of its keys, or give that key with 0, or with None to impute it"
            )
        return rows


class ByIndex(_Lookup):
    """A LIBSVM file's. Their names are its indices, and an absent one is zero."""

    def arrange(self, rows: Rows, layout: Layout) -> Rows:
        origin = rows.origin
        if origin.keys is None and (not origin.are_indices or origin.columns == layout.columns):
            return ByName().arrange(rows, layout)
        return _stored_cells(rows, layout, ignored=layout.file_columns or ())


class ByAnyIndex(_Lookup):
    """A LIBSVM model's, whose file does not say how many there are. So a row may be wider."""

    def arrange(self, rows: Rows, layout: Layout) -> Rows:
        if rows.origin.keys is not None or rows.origin.are_indices:
            return _stored_cells(rows, layout, ignored=())
        if not rows or len(rows[0]) <= layout.width:
            return rows
        first = layout.indices[0]
        if first == 1:
            raise InputError(
                f"X has more columns than the {layout.width} that the LIBSVM model shows, so its "
                "first may be index 0 or index 1; give each row as a mapping from index to value, "
                "or read the file with read_table_for"
            )
        names = [str(first + j) for j in range(len(rows[0]))]
        return _stored_cells(Rows(rows, replace(rows.origin, columns=names)), layout, ignored=())


Lookup = Union[ByName, ByKey, ByIndex, ByAnyIndex]


def _are_shuffled_numbers(names: list[str]) -> bool:
    return all(map(str.isdecimal, names)) and names != sorted(names, key=int)


def _stored_cells(rows: Rows, layout: Layout, ignored: Collection[str] | None = None) -> Rows:
    """Sparse rows in the model's columns. Any other cell is `unseen`, unless it is `ignored`."""
    if layout.columns is None:
        raise InputError("the rows are mappings, and the model's columns have no names; give lists")
    origin, ignored = rows.origin, None if ignored is None else set(ignored)
    names = origin.columns or []
    places = [
        next((layout.places[name] for name in spellings_of(key) if name in layout.places), None)
        for key in origin.keys or names
    ]
    arranged = Rows([], replace(origin, columns=layout.columns, keys=None))
    for x in rows:
        known, others = {}, [getattr(x, "unseen", 0.0)]
        for j, cell in zip(*cells_of(x)):
            if (place := places[j]) is not None:
                known[place] = cell
            elif ignored is not None and names[j] not in ignored and not is_missing(cell):
                others.append(cell if isinstance(cell, float) else as_number(cell) or 0.0)
        arranged.append(SparseRow.of(known, layout.width, hypot(*others)))
    return arranged


def _lacking(rows: Rows, layout: Layout, names: list[str]) -> list[tuple[int, str]]:
    """The rows that lack some of these names, and which."""
    wanted = {layout.places[name] for name in names}
    absent = ((n, sorted(wanted.difference(x.indices))) for n, x in enumerate(rows) if wanted)
    return [(n, listing(repr(layout.names[j]) for j in own)) for n, own in absent if own]


def lookup_for(rows: Rows) -> Lookup:
    """How a model that is fitted on these rows will find its columns."""
    origin = rows.origin
    if origin.keys is None:
        return ByIndex() if origin.are_indices and origin.file_columns else ByName()
    return ByKey(required_keys(rows))


def required_keys(rows: Rows) -> list[str]:
    """The keys that all these mappings have, but for words that are in every text by chance.

    If most keys are in every row, the rows are a table. Otherwise they are sparse, and a key is
    required only if its values are unlike those of the keys that come and go, as a length is.
    """
    origin = rows.origin
    if origin.keys is None or origin.required is not None:
        return origin.required or []
    common = set(rows[0].indices).intersection(*(x.indices for x in rows))
    if common and 2 * len(common) < len(rows[0]):
        cells = (v for x in rows for j, v in zip(x.indices, x.values) if j not in common)
        numbers = [v for v in map(as_number, cells) if v is not None] or [0.0]
        low, high = min(numbers), max(numbers)
        n_alike = {j: sum(low <= (as_number(x[j]) or -inf) <= high for x in rows) for j in common}
        common = {j for j in common if len(rows) >= 10 and 2 * n_alike[j] < len(rows)}
    return [(origin.columns or [])[j] for j in sorted(common)]


def lookup_of_flags(old: dict[str, Any]) -> Lookup:
    """From the fields that a `Layout` had in formats 1 and 2, and in their pickles."""
    if old["open_ended"]:
        return ByAnyIndex()
    if old.get("is_mapped"):
        return ByKey([])
    return (
        ByIndex()
        if old["file_columns"] and Origin(old["columns"], old["target"]).are_indices
        else ByName()
    )


@dataclass(frozen=True)
class Layout:
    classes: list[Any]
    counts: Optional[list[int]]  # the rows in each class; unknown for an imported model
    width: int
    columns: Optional[list[str]] = None
    target: Optional[str] = None
    file_columns: Optional[list[str]] = None
    whole: Optional[int] = None  # the number of training rows, if some took no part
    dialect: Optional[Dialect] = None
    lookup: Lookup = field(default_factory=ByName)

    @property
    def names(self) -> list[str]:
        return self.columns or [f"x{j}" for j in range(self.width)]

    @property
    def n_rows(self) -> int:
        return self.whole or sum(self.counts or [])

    @property
    def is_numbered(self) -> bool:
        """Whether the names are indices, as in a LIBSVM file, or in mappings with integer keys."""
        if isinstance(self.lookup, ByKey):
            return all(re.fullmatch("0|[1-9][0-9]{0,17}", name) for name in self.names)
        return not isinstance(self.lookup, ByName)

    @property
    def indices(self) -> Sequence[int]:
        """The index of each column in a LIBSVM file."""
        return [*map(int, self.names)] if self.is_numbered else range(1, self.width + 1)

    @property
    def missing(self) -> Collection[str]:
        """The text that means a missing cell."""
        return MISSING if not self.dialect or self.dialect.na is None else {"", *self.dialect.na}

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    def arrange(self, X: Any) -> Rows:
        """X in the columns of the training data."""
        rows = self.lookup.arrange(as_rows(X), self)
        if rows and len(rows[0]) != self.width:
            raise InputError(
                f"X has {counted(len(rows[0]), 'column')}; give the {self.width} that the model "
                "was fitted on"
            )
        if rows.origin.columns is None:  # so that an error can name the column
            rows.origin = replace(rows.origin, columns=self.columns)
        return rows

    def __setstate__(self, state: dict[str, Any]) -> None:
        kept = {name: v for name, v in state.items() if name in self.__dataclass_fields__}
        vars(self).update(kept, lookup=state.get("lookup") or lookup_of_flags(state))
