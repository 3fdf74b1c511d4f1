"""The classes and columns that a model was fitted on, and how new rows are put into those columns.

There are five ways to find a column in a new row. Each is a small class with an `arrange` method.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Any, Optional, Union

from ..errors import InputError, counted, listing
from ..migrations import upgrade_pickle
from ..predictors.vectors import SparseRow, cells_of
from .rows import Dialect, Rows, as_rows
from .values import MISSING, as_number, equal_key_names, is_missing


@dataclass(frozen=True)
class _Lookup:
    """A way to find columns. A model file stores its name, even if it has no fields."""


class ByName(_Lookup):
    """For a model of a table. Finds each column by name, or by position if the rows have no names.

    Every column must be present.
    """

    def arrange(self, rows: Rows, schema: Schema) -> Rows:
        given, wanted = rows.metadata.columns, schema.columns
        if rows and rows.metadata.has_default_labels and isinstance(schema.lookup, (ByName, ByKey)):
            are_numbered = wanted and all(map(str.isdecimal, wanted))
            given = [str(j) for j in range(len(rows[0]))] if are_numbered else None
        if rows.metadata.keys is not None:
            rows = _stored_cells(rows, schema)
            for n, absent in _lacking(rows, schema, schema.names)[:1]:
                place = rows.metadata.name_rows([n])
                raise InputError(f"{place} lacks {absent}, which the model needs")
        elif given and wanted and given != wanted:
            counts = Counter(given)
            if names := [repr(name) for name in wanted if not counts[name]]:
                raise InputError(f"X lacks the columns {listing(names)}, which the model needs")
            if len(schema.places) < len(wanted) or any(counts[name] > 1 for name in wanted):
                raise InputError("some columns share a name; give each a name of its own")
            place_of = {name: j for j, name in enumerate(given)}
            picked = (tuple([x[place_of[name]] for name in wanted]) for x in map(tuple, rows))
            rows = Rows(picked, replace(rows.metadata, columns=wanted, has_default_labels=False))
        elif given and not wanted and _are_shuffled_numbers(given):
            raise InputError(
                f"X's columns are labelled {listing(given)}, and the model's have no names; sort "
                "them by label, or give X.to_numpy() to take them in this order"
            )
        return rows


@dataclass(frozen=True)
class ByKey:
    """For a model of mappings. An absent key counts as zero, unless it is one of the `required`."""

    required: list[str]
    __setstate__ = upgrade_pickle

    def arrange(self, rows: Rows, schema: Schema) -> Rows:
        if rows.metadata.keys is None:
            return ByName().arrange(rows, schema)
        rows = _stored_cells(rows, schema, ignored=())
        for n, absent in _lacking(rows, schema, self.required)[:1]:
            raise InputError(
                f"{rows.metadata.name_rows([n])} lacks {absent}, which every training row had; "
                "check the spelling of its keys, or give that key with 0, or with None to impute it"
            )
        return rows


class ByKeyOnly(ByKey):
    """For a model of records whose keys were not in sorted order. A list could be in either."""

    def arrange(self, rows: Rows, schema: Schema) -> Rows:
        if rows and rows.metadata.columns is None:
            raise InputError(
                "the model was fitted on mappings, and a row with no names could be in their "
                "order or in sorted order; give each row as a mapping"
            )
        return super().arrange(rows, schema)


class ByIndex(_Lookup):
    """For a model of a LIBSVM data file. Columns are named by index, and an absent one is zero."""

    def arrange(self, rows: Rows, schema: Schema) -> Rows:
        metadata = rows.metadata
        if metadata.keys is None and (
            not metadata.are_indices or metadata.columns == schema.columns
        ):
            return ByName().arrange(rows, schema)
        return _stored_cells(rows, schema, ignored=schema.file_columns or ())


class ByAnyIndex(_Lookup):
    """For a model from LIBSVM, whose file does not give the number of columns.

    A row may be wider.
    """

    def arrange(self, rows: Rows, schema: Schema) -> Rows:
        if rows.metadata.keys is not None or rows.metadata.are_indices:
            return _stored_cells(rows, schema, ignored=())
        if not rows or len(rows[0]) <= schema.width:
            return rows
        first = schema.indices[0]
        if first == 1:
            raise InputError(
                f"X has more columns than the {schema.width} that the LIBSVM model shows, so its "
                "first may be index 0 or index 1; give each row as a mapping from index to value, "
                "or read the file with read_table_for"
            )
        names = [str(first + j) for j in range(len(rows[0]))]
        return _stored_cells(Rows(rows, replace(rows.metadata, columns=names)), schema, ignored=())


Lookup = Union[ByName, ByKey, ByKeyOnly, ByIndex, ByAnyIndex]


def _are_shuffled_numbers(names: list[str]) -> bool:
    return all(map(str.isdecimal, names)) and names != sorted(names, key=int)


def _stored_cells(rows: Rows, schema: Schema, ignored: Collection[str] | None = None) -> Rows:
    """The rows as sparse rows in the model's columns.

    A cell in any other column goes into the row's `unseen`, unless that column is `ignored`. With
    `ignored=None`, all other columns are.
    """
    if schema.columns is None:
        raise InputError("the rows are mappings, and the model's columns have no names; give lists")
    metadata, ignored = rows.metadata, None if ignored is None else set(ignored)
    names = metadata.columns or []
    places = [
        next((schema.places[name] for name in equal_key_names(key) if name in schema.places), None)
        for key in metadata.keys or names
    ]
    arranged = Rows([], replace(metadata, columns=schema.columns, keys=None))
    for x in rows:
        known, unseen = {}, list(getattr(x, "unseen", ()))
        for j, cell in zip(*cells_of(x)):
            if (place := places[j]) is not None:
                known[place] = cell
            elif ignored is not None and names[j] not in ignored and not is_missing(cell):
                unseen.append(cell if isinstance(cell, float) else as_number(cell))
        arranged.append(SparseRow.of(known, schema.width, tuple(filter(None, unseen))))
    return arranged


def _lacking(rows: Rows, schema: Schema, names: list[str]) -> list[tuple[int, str]]:
    """The number of each row that lacks some of these names, with those names as text."""
    wanted = {schema.places[name] for name in names}
    absent = ((n, sorted(wanted.difference(x.indices))) for n, x in enumerate(rows) if wanted)
    return [(n, listing(repr(schema.names[j]) for j in own)) for n, own in absent if own]


def lookup_for(rows: Rows) -> Lookup:
    """How a model that is fitted on these rows will find its columns."""
    metadata = rows.metadata
    if metadata.keys is None:
        return ByIndex() if metadata.are_indices and metadata.file_columns else ByName()
    return (ByKeyOnly if metadata.are_keys_reordered else ByKey)(required_keys(rows))


def required_keys(rows: Rows) -> list[str]:
    """The keys that all these mappings have, but for words that are in every text by chance.

    If most keys are in every row, the rows are a table. Otherwise they are sparse, and a key is
    required only if its values are unlike those of the keys that come and go, as a length is.
    """
    metadata = rows.metadata
    if metadata.keys is None or metadata.required is not None:
        return metadata.required or []
    common = set(rows[0].indices).intersection(*(x.indices for x in rows))
    if common and 2 * len(common) < len(rows[0]):
        cells = (v for x in rows for j, v in zip(x.indices, x.values) if j not in common)
        numbers = [v for v in map(as_number, cells) if v is not None] or [0.0]
        low, high = min(numbers), max(numbers)
        n_alike = {j: sum(low <= (as_number(x[j]) or -inf) <= high for x in rows) for j in common}
        common = {j for j in common if len(rows) >= 10 and 2 * n_alike[j] < len(rows)}
    return [(metadata.columns or [])[j] for j in sorted(common)]


@dataclass(frozen=True)
class Schema:
    """The classes and columns that a model was fitted on, and the file that they came from."""

    classes: list[Any]
    counts: Optional[list[int]]  # the rows in each class; unknown for an imported model
    width: int
    columns: Optional[list[str]] = None
    target: Optional[str] = None
    file_columns: Optional[list[str]] = None
    n_rows_given: Optional[int] = None  # the number of training rows, if some took no part
    dialect: Optional[Dialect] = None
    lookup: Lookup = field(default_factory=ByName)

    @property
    def names(self) -> list[str]:
        return self.columns or [f"x{j}" for j in range(self.width)]

    @property
    def n_rows(self) -> int:
        return self.n_rows_given or sum(self.counts or [])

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
        """The rows of X, in the columns of the training data."""
        rows = self.lookup.arrange(as_rows(X), self)
        if rows and len(rows[0]) != self.width:
            raise InputError(
                f"X has {counted(len(rows[0]), 'column')}; give the {self.width} that the model "
                "was fitted on"
            )
        if rows.metadata.columns is None:  # so that an error can name the column
            rows.metadata = replace(rows.metadata, columns=self.columns)
        return rows

    __setstate__ = upgrade_pickle
