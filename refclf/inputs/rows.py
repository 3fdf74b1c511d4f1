"""A caller's X, in any of its forms, as `Rows`: checked, copied, and named for messages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from math import isfinite
from numbers import Real as RealNumber
from typing import Any, Optional, Protocol, TypeVar, Union

from ..errors import InputError, TooLargeError, listing
from ..migrations import serve_stored_names, upgrade_pickle
from ..predictors.vectors import SparseRow, cells_of
from ..textbook.checks import as_list, from_numpy
from .values import as_number, is_missing, key_as_text

Row = TypeVar("Row")
MAX_CELLS = 25_000_000
# From an iterator, which may never end. So many rows take about a second, and fit in memory.
MAX_STREAMED_ITEMS, MAX_STREAMED_CELLS = 1_000_000, 10_000_000


class Frame(Protocol):
    @property
    def columns(self) -> object: ...


class SparseMatrix(Protocol):
    def tocsr(self) -> object: ...


Data = Union[Iterable[Iterable[Any]], Frame, SparseMatrix]  # what a caller may give as X


@dataclass(frozen=True)
class Dialect:
    """How a file was read.

    A model reads later files in the same way, unless they show otherwise.
    """

    delimiter: Optional[str] = None
    header: Optional[bool] = None
    encoding: Optional[str] = None
    marks: Optional[list[Optional[str]]] = None  # the decimal mark of each of the file's columns
    na: Optional[list[str]] = None
    ignore_case: bool = True  # as it was before there was a choice


@dataclass(frozen=True)
class RowMetadata:
    """The names of some rows and of their columns, and where they came from."""

    columns: list[str] | None = None
    target: str | None = None  # the name of the column that held the labels
    file_columns: list[str] | None = None  # every column of the file, used or not
    lines: list[int] | None = None  # where each row stood in its file
    levels: dict[int, list[str]] = field(default_factory=dict)  # if these rows may lack some
    dialect: Dialect | None = None
    numbers: Sequence[int] | None = None  # for a fold: each row's number in the whole data
    keys: list[Any] | None = None  # if the rows were mappings, the key of each column
    indicators: Sequence[range] = ()  # the columns that each text column has become
    verbatim: Sequence[int] = ()  # the columns of text in which every spelling is its own level
    repeated_identifiers: Sequence[str] = ()  # columns left out that seem to group the rows
    has_default_labels: bool = False  # they were a frame with the columns 0, 1, 2 and so on
    required: list[str] | None = None  # the keys that a row must have, once that is known
    are_keys_reordered: bool = False  # every mapping had them in one order, and not the sorted one

    @property
    def are_indices(self) -> bool:
        """Whether the columns are named as a LIBSVM file's are, which has no target among them."""
        return self.target is None and all(map(str.isdecimal, self.columns or ["none"]))

    def name_rows(self, rows: Sequence[int]) -> str:
        known = self.lines or self.numbers
        noun = "line" if self.lines else "row"
        return _named(noun, [known[n] if known else n for n in rows])

    def name_columns(self, columns: Sequence[int]) -> str:
        return _named("column", [repr(self.columns[j]) if self.columns else j for j in columns])


def _named(noun: str, names: Sequence[object]) -> str:
    return f"{noun if len(names) == 1 else noun + 's'} {listing(names)}"


class WiderRow(list[Any]):
    """A dense row that also has values in features that a model has no column for."""

    __setstate__ = upgrade_pickle

    def __init__(self, cells: Iterable[Any] = (), unseen: tuple[float, ...] = ()) -> None:
        super().__init__(cells)
        self.unseen = unseen


class Rows(list[Any]):
    """A list of rows with its `metadata`, which carries names into summaries and model files."""

    def __init__(self, rows: Iterable[Any] = (), metadata: RowMetadata | None = None) -> None:
        super().__init__(rows)
        self.metadata = metadata or RowMetadata()

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return self.take(range(len(self))[key])
        return super().__getitem__(key)

    @property
    def is_sparse(self) -> bool:
        return bool(self) and type(self[0]) is SparseRow

    @property
    def n_stored(self) -> int:
        return sum(len(cells_of(x)[1]) for x in self)

    @property
    def unseen(self) -> list[tuple[float, ...]]:
        """Each row's values in features that a model has no column for; empty if none has any."""
        unseen = [x.unseen for x in self] if self.is_sparse else []
        return unseen if any(unseen) else []

    def take(self, rows: Sequence[int]) -> Rows:
        known = self.metadata.lines or []
        lines = [known[n] for n in rows] if len(known) == len(self) else None
        return Rows((self[n] for n in rows), replace(self.metadata, lines=lines, numbers=None))

    def part(self, rows: Sequence[int]) -> Rows:
        """Some of the rows. Unlike with `take`, messages still call them by their old numbers."""
        taken, numbers = self.take(rows), self.metadata.numbers or range(len(self))
        taken.metadata = replace(taken.metadata, numbers=[numbers[n] for n in rows])
        return taken

    __setstate__ = upgrade_pickle


def as_mapping(values: Any) -> Any:
    """A pandas Series whose index names its values, as a dict.

    Anything else is returned as it is.
    """
    is_series = hasattr(values, "to_dict") and hasattr(values, "index") and values.ndim == 1
    return values.to_dict() if is_series and [*values.index] != [*range(len(values))] else values


def as_items(values: Any, name: str) -> list[Any]:
    """The items of any sequence, with NumPy's scalars turned into Python's."""
    if (rows := _rows_of_frame(values)) is not None:
        values = [row[0] if len(row) == 1 else list(row) for row in rows]
    items = _listed(values, name)
    if set(map(type, items)) <= {float, int, str, list}:
        return items
    return [from_numpy(v) if getattr(v, "shape", None) == () else v for v in items]


def _listed(values: Any, name: str) -> list[Any]:
    if isinstance(values, range):
        refuse_too_many_cells(len(values[: MAX_CELLS + 1]))
    if not isinstance(values, Iterable) or isinstance(values, Sized):
        return as_list(values, name)
    items, cells = [], 0
    for item in values:
        items.append(item)
        cells += len(item) if isinstance(item, (list, tuple, Mapping)) else getattr(item, "size", 1)
        if len(items) > MAX_STREAMED_ITEMS or cells > MAX_STREAMED_CELLS:
            raise TooLargeError(
                f"{name} is an iterator that passes the limit of {MAX_STREAMED_ITEMS:,} items or "
                f"{MAX_STREAMED_CELLS:,} cells; if it does end, make it a list"
            )
    return items


def _rows_of_frame(frame: Any) -> Iterable[tuple[Any, ...]] | None:
    """The rows of a pandas or polars frame, which plain iteration would not give;
    otherwise None.
    """
    if hasattr(frame, "itertuples"):
        return list(frame.itertuples(index=False, name=None))
    return list(frame.iter_rows()) if hasattr(frame, "iter_rows") else None


def as_rows(X: Any) -> Rows:
    """X as tuples or `SparseRow`s of equal length, whatever the cells hold."""
    metadata = X.metadata if isinstance(X, Rows) else RowMetadata()
    if hasattr(X, "tocsr"):
        return _from_scipy(X.tocsr(copy=True))
    if (framed := _rows_of_frame(X)) is not None:
        metadata, X = _metadata_of_labels(list(X.columns)), framed
    elif getattr(getattr(X, "dtype", None), "names", None):  # an array of NumPy records
        X = list(X)
    items = X if isinstance(X, list) else _listed(X, "X")
    kinds = set(map(type, items))
    if kinds and all(issubclass(kind, Mapping) for kind in kinds):
        return _from_mappings(items)
    if not kinds <= {list, tuple, SparseRow, WiderRow} and any(map(_labels_of, items)):
        return _from_labelled_rows(items)
    if kinds & {SparseRow, WiderRow}:
        items = [x if type(x) is SparseRow else _stored(x) for x in items]
    else:
        items = [
            tuple(x if isinstance(x, (list, tuple)) else as_items(x, f"row {n} of X"))
            for n, x in enumerate(items)
        ]
    if metadata.lines and len(metadata.lines) != len(items):  # the caller has added or removed rows
        metadata = replace(metadata, lines=None)
    if items and metadata.columns and len(metadata.columns) != len(items[0]):
        metadata = replace(metadata, columns=None, keys=None)
    if len(set(map(len, items))) > 1:
        n = next(n for n, x in enumerate(items) if len(x) != len(items[0]))
        raise InputError(
            f"X is ragged: {metadata.name_rows([n])} has {len(items[n])} values and the first row "
            f"has {len(items[0])}; give every row the same columns"
        )
    return Rows(items, metadata)


def _from_scipy(matrix: Any) -> Rows:
    if len(matrix.shape) != 2:
        raise InputError("X is a sparse array of one dimension; give it rows and columns")
    matrix.sum_duplicates()  # it sorts the indices too
    indices, values, starts = (v.tolist() for v in (matrix.indices, matrix.data, matrix.indptr))
    width = int(matrix.shape[1])
    spans = map(slice, starts, starts[1:])
    return Rows(SparseRow(tuple(indices[span]), tuple(values[span]), width) for span in spans)


def _stored(x: Any) -> SparseRow:
    cells = tuple(as_items(x, "a row of X"))
    return SparseRow(tuple(range(len(cells))), cells, len(cells), getattr(x, "unseen", ()))


def _labels_of(row: Any) -> list[Any] | None:
    """The labels of the cells in a named tuple, a NumPy record, a Series or a database row."""
    if isinstance(row, Mapping):
        return None
    if hasattr(row, "keys"):
        return list(row.keys())
    names = getattr(row, "_fields", None) or getattr(getattr(row, "dtype", None), "names", None)
    return list(names) if names else None


def _metadata_of_labels(labels: list[Any]) -> RowMetadata:
    """The labels 0, 1, 2 and so on are those that pandas gives to an array, and are not names."""
    if labels == list(range(len(labels))):
        return RowMetadata(has_default_labels=True)
    return RowMetadata([str(label) for label in labels])


def _from_labelled_rows(items: list[Any]) -> Rows:
    """Rows whose cells have labels, in the order of the first row's."""
    first, rows = _labels_of(items[0]) or [], []
    for n, row in enumerate(items):
        labels = _labels_of(row) or []
        if not labels or (labels != first and Counter(labels) != Counter(set(first))):
            raise InputError(
                f"row {n} of X and the first row do not name the same columns; give every row "
                "the same names, or give lists"
            )
        cells = as_items(list(row), f"row {n} of X")
        rows.append(tuple(cells if labels == first else [cells[labels.index(k)] for k in first]))
    return Rows(rows, _metadata_of_labels(first))


def _from_mappings(records: Sequence[Mapping[Any, Any]]) -> Rows:
    """Sparse rows. A feature's name is its key as text, which is how a model file holds it."""
    distinct = set(chain.from_iterable(records))
    is_numbered = all(isinstance(key, RealNumber) for key in distinct)
    keys = sorted(distinct) if is_numbered else sorted(distinct, key=key_as_text)
    names = [str(key) if isinstance(key, RealNumber) else key_as_text(key) for key in keys]
    if twice := [name for name, following in zip(names, names[1:]) if name == following]:
        raise InputError(f"two different keys in X are both written {twice[0]!r}; rename one")
    place = {key: j for j, key in enumerate(keys)}
    rows = (SparseRow.of({place[key]: v for key, v in x.items()}, len(keys)) for x in records)
    are_counts = any(isinstance(x, Counter) for x in records)  # then an absent key does mean zero
    written = list(records[0])
    are_reordered = not is_numbered and written != keys and all(list(x) == written for x in records)
    required: list[str] | None = [] if are_counts else None
    metadata = RowMetadata(names, keys=keys, required=required, are_keys_reordered=are_reordered)
    return Rows(rows, metadata)


def refuse_too_many_cells(cells: int, cause: str = "") -> None:
    if cells > MAX_CELLS:
        raise TooLargeError(
            f"{cause}the table passes the limit of {MAX_CELLS:,} stored cells; use fewer rows or "
            "columns"
        )


def collect_rows(rows: Iterable[Row], size: Callable[[Row], int]) -> list[Row]:
    """The rows as a list, unless their cells pass the limit on the way."""
    kept, cells = [], 0
    for row in rows:
        kept.append(row)
        refuse_too_many_cells(cells := cells + size(row))
    return kept


def as_dense(rows: Rows, user: str) -> Rows:
    """The rows with all their zeros, for a `user` that cannot take sparse rows."""
    if not rows.is_sparse:
        return rows
    refuse_too_many_cells(len(rows) * len(rows[0]), f"{user} needs dense rows, and with its zeros ")
    return Rows(map(tuple, rows), rows.metadata)


def as_numbers(rows: Rows, exact: bool = False) -> Rows:
    """The rows as floats, or as Fractions."""
    stored = [x.values for x in rows] if rows.is_sparse else rows
    kinds = set(map(type, chain.from_iterable(stored)))
    numbers: list[tuple[Any, ...]] | None = None
    if not exact and kinds <= {float, int, bool}:
        with suppress(OverflowError):  # the usual case, at a fraction of the cost
            if all(map(isfinite, chain.from_iterable(stored))):
                if kinds == {float}:
                    return rows
                numbers = [tuple(map(float, x)) for x in stored]
    if numbers is None:
        numbers = [tuple([as_number(cell, exact) for cell in x]) for x in stored]
        for n, x in enumerate(numbers):
            if any(cell is None for cell in x):
                raise _bad_cell(rows, n, cells_of(rows[n])[0][x.index(None)])
    if rows.is_sparse:
        return Rows((replace(x, values=values) for x, values in zip(rows, numbers)), rows.metadata)
    return Rows(numbers, rows.metadata)


def _bad_cell(rows: Rows, n: int, j: int) -> InputError:
    cell = rows[n][j]
    if isinstance(cell, str):
        remedy = "convert text to numbers, or let a Pipeline encode a whole column of it"
    elif is_missing(cell):
        remedy = "fix it, leave the row out, or fill it with Pipeline(..., impute=True)"
    else:
        remedy = "every value must be a finite number, so fix it or leave the row out"
    place = f"{rows.metadata.name_rows([n])}, {rows.metadata.name_columns([j])}"
    return InputError(f"X has {cell!r} in {place}; {remedy}")


def exact_if_rounded(given: Rows, floats: Rows) -> Rows | None:
    """The given numbers as Fractions, if turning them into floats changed any; otherwise None."""
    if floats is given or all(cells_of(x)[1] == cells_of(z)[1] for x, z in zip(given, floats)):
        return None
    return as_numbers(given, exact=True)


serve_stored_names(__name__)
