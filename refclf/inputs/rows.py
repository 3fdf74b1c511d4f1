"""A caller's X: checked, copied, and named for messages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from math import isfinite
from numbers import Real as RealNumber
from typing import Any, Optional, TypeVar

from ..errors import InputError, TooLargeError, listing
from ..models.sparse import SparseRow, cells_of
from ..solvers.cost import ask_for_memory
from ..textbook.checks import as_list, from_numpy
from .values import as_number, is_missing, written

Row = TypeVar("Row")
MAX_CELLS = 25_000_000


@dataclass(frozen=True)
class Dialect:
    """How a file was read. A model reads later files so, unless they show otherwise."""

    delimiter: Optional[str] = None
    header: Optional[bool] = None
    encoding: Optional[str] = None
    marks: Optional[list[Optional[str]]] = None  # the decimal mark of each of the file's columns
    na: Optional[list[str]] = None
    ignore_case: bool = True  # as it was before there was a choice


@dataclass(frozen=True)
class Origin:
    """The names of some rows and their columns. All else that is known of a row is in the row."""

    columns: list[str] | None = None
    target: str | None = None  # the name of the column that held the labels
    file_columns: list[str] | None = None  # every column of the file, used or not
    lines: list[int] | None = None  # where each row stood in its file
    levels: dict[int, list[str]] = field(default_factory=dict)  # if these rows may lack some
    dialect: Dialect | None = None
    numbers: Sequence[int] | None = None  # for a fold: each row's number in the whole data
    keys: list[Any] | None = None  # if the rows were mappings, the key of each column
    indicators: Sequence[range] = ()  # the columns that each text column has become
    has_default_labels: bool = False  # they were a frame with the columns 0, 1, 2 and so on
    required: list[str] | None = None  # the keys that a row must have, once that is known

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
    """A list that also has its length in features that a model has no column for."""

    def __init__(self, cells: Iterable[Any] = (), unseen: float = 0.0) -> None:
        super().__init__(cells)
        self.unseen = unseen


class Rows(list[Any]):
    """A list of rows that knows its `origin`, so that names reach summaries and model files."""

    def __init__(self, rows: Iterable[Any] = (), origin: Origin | None = None) -> None:
        super().__init__(rows)
        self.origin = origin or Origin()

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
    def has_unseen(self) -> bool:
        return self.is_sparse and any(x.unseen for x in self)

    def take(self, rows: Sequence[int]) -> Rows:
        known = self.origin.lines or []
        lines = [known[n] for n in rows] if len(known) == len(self) else None
        return Rows((self[n] for n in rows), replace(self.origin, lines=lines, numbers=None))

    def part(self, rows: Sequence[int]) -> Rows:
        """`take`, of rows that keep their numbers in messages."""
        taken, numbers = self.take(rows), self.origin.numbers or range(len(self))
        taken.origin = replace(taken.origin, numbers=[numbers[n] for n in rows])
        return taken

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle has each row's `unseen` in a list beside the rows."""
        self.origin = state["origin"]
        if lengths := vars(self.origin).pop("surplus", None):
            pairs = zip(self, lengths)
            self[:] = [replace(x, unseen=v) if self.is_sparse else WiderRow(x, v) for x, v in pairs]


def as_mapping(values: Any) -> Any:
    """A pandas Series whose index names its values, as a dict. Anything else as it is."""
    is_series = hasattr(values, "to_dict") and hasattr(values, "index") and values.ndim == 1
    return values.to_dict() if is_series and [*values.index] != [*range(len(values))] else values


def as_items(values: Any, name: str) -> list[Any]:
    """The items of any sequence, with NumPy's scalars turned into Python's."""
    if (rows := _rows_of_frame(values)) is not None:
        values = [row[0] if len(row) == 1 else list(row) for row in rows]
    items = as_list(values, name)
    if set(map(type, items)) <= {float, int, str, list}:
        return items
    return [from_numpy(v) if getattr(v, "shape", None) == () else v for v in items]


def _rows_of_frame(frame: Any) -> Iterable[tuple[Any, ...]] | None:
    """A pandas frame iterates over its names, and a polars frame over its columns."""
    if hasattr(frame, "itertuples"):
        return list(frame.itertuples(index=False, name=None))
    return list(frame.iter_rows()) if hasattr(frame, "iter_rows") else None


def as_rows(X: Any) -> Rows:
    """X as tuples or `SparseRow`s of equal length, whatever the cells hold."""
    origin = X.origin if isinstance(X, Rows) else Origin()
    if hasattr(X, "tocsr"):
        return _from_scipy(X.tocsr(copy=True))
    if (framed := _rows_of_frame(X)) is not None:
        origin, X = _origin_of_labels(list(X.columns)), framed
    elif getattr(getattr(X, "dtype", None), "names", None):  # an array of NumPy records
        X = list(X)
    items = X if isinstance(X, list) else as_list(X, "X")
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
    if origin.lines and len(origin.lines) != len(items):  # the caller has added or removed rows
        origin = replace(origin, lines=None)
    if items and origin.columns and len(origin.columns) != len(items[0]):
        origin = replace(origin, columns=None, keys=None)
    if len(set(map(len, items))) > 1:
        n = next(n for n, x in enumerate(items) if len(x) != len(items[0]))
        raise InputError(
            f"X is ragged: {origin.name_rows([n])} has {len(items[n])} values and the first row "
            f"has {len(items[0])}; give every row the same columns"
        )
    return Rows(items, origin)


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
    return SparseRow(tuple(range(len(cells))), cells, len(cells), getattr(x, "unseen", 0.0))


def _labels_of(row: Any) -> list[Any] | None:
    """The labels of the cells in a named tuple, a NumPy record, a Series or a database row."""
    if isinstance(row, Mapping):
        return None
    if hasattr(row, "keys"):
        return list(row.keys())
    names = getattr(row, "_fields", None) or getattr(getattr(row, "dtype", None), "names", None)
    return list(names) if names else None


def _origin_of_labels(labels: list[Any]) -> Origin:
    """The labels 0, 1, 2 and so on are those that pandas gives to an array, and are not names."""
    if labels == list(range(len(labels))):
        return Origin(has_default_labels=True)
    return Origin([str(label) for label in labels])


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
    return Rows(rows, _origin_of_labels(first))


def _from_mappings(records: Sequence[Mapping[Any, Any]]) -> Rows:
    """A feature's name is its key as text, which is how a model file holds it."""
    distinct = set(chain.from_iterable(records))
    is_numbered = all(isinstance(key, RealNumber) for key in distinct)
    keys = sorted(distinct) if is_numbered else sorted(distinct, key=written)
    names = [str(key) if isinstance(key, RealNumber) else written(key) for key in keys]
    if twice := [name for name, following in zip(names, names[1:]) if name == following]:
        raise InputError(f"two different keys in X are both written {twice[0]!r}; rename one")
    place = {key: j for j, key in enumerate(keys)}
    rows = (SparseRow.of({place[key]: v for key, v in x.items()}, len(keys)) for x in records)
    are_counts = any(isinstance(x, Counter) for x in records)  # then an absent key does mean zero
    return Rows(rows, Origin(names, keys=keys, required=[] if are_counts else None))


def refuse_too_many_cells(cells: int, needs: str = "", bytes_each: int = 0) -> None:
    if cells > MAX_CELLS:
        raise TooLargeError(
            f"{needs}the table passes the limit of {MAX_CELLS:,} stored cells; use fewer rows or "
            "columns"
        )
    ask_for_memory(cells * bytes_each)


def gathered(rows: Iterable[Row], size: Callable[[Row], int]) -> list[Row]:
    """A file's rows, unless they pass a limit on the way. A row costs as much as three cells."""
    kept, cells = [], 0
    for row in rows:
        kept.append(row)
        before, cells = cells, cells + size(row)
        if cells // 50_000 > before // 50_000 or cells > MAX_CELLS:
            refuse_too_many_cells(cells)
            ask_for_memory(80 * (cells + 3 * len(kept)))  # to make numbers of them
    return kept


def as_dense(rows: Rows, user: str) -> Rows:
    """The rows in full, for a `user` that cannot take sparse ones."""
    if not rows.is_sparse:
        return rows
    refuse_too_many_cells(
        len(rows) * len(rows[0]), f"{user} needs dense rows, and with its zeros ", 8
    )
    return Rows(map(tuple, rows), rows.origin)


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
        return Rows((replace(x, values=values) for x, values in zip(rows, numbers)), rows.origin)
    return Rows(numbers, rows.origin)


def _bad_cell(rows: Rows, n: int, j: int) -> InputError:
    cell = rows[n][j]
    if isinstance(cell, str):
        remedy = "convert text to numbers, or let a Pipeline encode a whole column of it"
    elif is_missing(cell):
        remedy = "mend it, leave the row out, or fill it with Pipeline(..., impute=True)"
    else:
        remedy = "every value must be a finite number, so mend it or leave the row out"
    place = f"{rows.origin.name_rows([n])}, {rows.origin.name_columns([j])}"
    return InputError(f"X has {cell!r} in {place}; {remedy}")


def lost_in_floats(given: Rows, floats: Rows) -> Rows | None:
    """The given numbers exactly, if their floats differ from them."""
    if floats is given or all(cells_of(x)[1] == cells_of(z)[1] for x, z in zip(given, floats)):
        return None
    return as_numbers(given, exact=True)
