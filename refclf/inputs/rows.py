"""A caller's X, y and weights: checked, copied, and named for messages."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from math import inf, isfinite
from numbers import Rational
from numbers import Real as RealNumber
from typing import Any

from ..errors import InputError, RefclfWarning, TooLargeError, listing
from ..textbook.linalg import Real

MAX_CLASSES = 200
MAX_CELLS = 25_000_000


@dataclass(frozen=True)
class Origin:
    """What is known about rows, beyond their cells."""

    columns: list[str] | None = None
    target: str | None = None  # the name of the column that held the labels
    file_columns: list[str] | None = None  # every column of the file, used or not
    lines: list[int] | None = None  # where each row stood in its file
    levels: dict[int, list[str]] = field(
        default_factory=dict
    )  # of text columns, if these rows lack some
    surplus: list[float] | None = None  # each row's norm in features that the model never saw

    def name_rows(self, rows: Sequence[int]) -> str:
        noun, numbers = ("line", [self.lines[n] for n in rows]) if self.lines else ("row", rows)
        return f"{noun}{'s' * (len(rows) != 1)} {listing(numbers)}"

    def name_columns(self, columns: Sequence[int]) -> str:
        names = [repr(self.columns[j]) if self.columns else j for j in columns]
        return f"column{'s' * (len(columns) != 1)} {listing(names)}"


class Rows(list[Any]):
    """A list of rows that knows its `origin`, so that names reach summaries and model files."""

    def __init__(self, rows: Iterable[Any] = (), origin: Origin | None = None) -> None:
        super().__init__(rows)
        self.origin = origin or Origin()

    def __getitem__(self, key: Any) -> Any:
        return (
            self.take(range(len(self))[key]) if isinstance(key, slice) else super().__getitem__(key)
        )

    def take(self, rows: Sequence[int]) -> Rows:
        known = self.origin.lines or []
        lines = [known[n] for n in rows] if len(known) == len(self) else None
        return Rows((self[n] for n in rows), replace(self.origin, lines=lines))


def as_list(values: Any, name: str) -> list[Any]:
    """The items of any sequence, with NumPy's scalars turned into Python's."""
    if hasattr(values, "itertuples"):
        values = [row[0] if len(row) == 1 else list(row) for row in values.itertuples(index=False)]
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, (str, bytes, Mapping, set)) or not isinstance(values, Iterable):
        raise InputError(f"{name} is of type {type(values).__name__}; it must be a sequence")
    items = list(values)
    if set(map(type, items)) <= {float, int, str, list}:
        return items
    return [v.item() if getattr(v, "shape", None) == () else v for v in items]


def as_rows(X: Any) -> Rows:
    """X as tuples of equal length, whatever the cells hold."""
    origin = X.origin if isinstance(X, Rows) else Origin()
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix; pass X.toarray()")
    if hasattr(X, "itertuples"):
        names = list(X.columns)
        is_named = names != list(range(len(names)))  # that is what pandas gives to an array
        origin = Origin([str(name) for name in names] if is_named else None)
        X = X.itertuples(index=False, name=None)
    items = enumerate(X if isinstance(X, list) else as_list(X, "X"))
    rows = Rows(
        [
            tuple(x if isinstance(x, (list, tuple)) else as_list(x, f"row {n} of X"))
            for n, x in items
        ],
        origin,
    )
    if origin.lines and len(origin.lines) != len(rows):  # the caller has added or removed rows
        rows.origin = origin = replace(origin, lines=None)
    if rows and origin.columns and len(origin.columns) != len(rows[0]):
        rows.origin = origin = replace(origin, columns=None)
    if len(set(map(len, rows))) > 1:
        n = next(n for n, x in enumerate(rows) if len(x) != len(rows[0]))
        raise InputError(
            f"X is ragged: {origin.name_rows([n])} has {len(rows[n])} values and the first row "
            f"has {len(rows[0])}; give every row the same columns"
        )
    return rows


def as_number(value: Any, exact: bool = False) -> Real | None:
    """A finite real number as a float, or exactly as a Fraction. None for anything else."""
    value = value.item() if getattr(value, "shape", None) == () else value
    if not isinstance(value, (RealNumber, Decimal)):
        return None
    try:
        if not isfinite(value):
            return None
    except (OverflowError, ValueError):
        return None
    if exact:
        return Fraction(value if isinstance(value, (Rational, Decimal)) else float(value))
    return float(value)


def as_numbers(rows: Rows, exact: bool = False) -> Rows:
    """The rows as floats, or as Fractions."""
    if not exact and (kinds := set(map(type, chain(*rows)))) <= {float, int, bool}:
        with suppress(OverflowError):  # the usual case, at a fraction of the cost
            if all(map(isfinite, chain(*rows))):
                return (
                    rows
                    if kinds == {float}
                    else Rows((tuple(map(float, x)) for x in rows), rows.origin)
                )
    numbers = Rows([tuple([as_number(cell, exact) for cell in x]) for x in rows], rows.origin)
    for n, x in enumerate(numbers):
        if any(cell is None for cell in x):
            j = x.index(None)
            place = f"{rows.origin.name_rows([n])}, {rows.origin.name_columns([j])}"
            if isinstance(rows[n][j], str):
                remedy = "convert text to numbers, or let a Pipeline encode a whole column of it"
            else:
                remedy = "every value must be a finite number, so mend it or leave the row out"
            raise InputError(f"X has {rows[n][j]!r} in {place}; {remedy}")
    return numbers


def as_floats(value: Any, name: str, exact: bool = False) -> Any:
    """A number, or a list of them, that a caller assigns to a fitted attribute."""
    if (number := as_number(value, exact)) is not None:
        return number
    numbers = [as_number(v, exact) for v in as_list(value, name)]
    if any(v is None for v in numbers):
        raise InputError(f"{name} must hold finite numbers")
    return numbers


def as_labels(y: Any, n_rows: int | None = None) -> list[Any]:
    labels = as_list(y, "y")
    if n_rows is not None and len(labels) != n_rows:
        raise InputError(f"X has {n_rows} rows and y has {len(labels)} labels; give one a row")
    for n, label in enumerate(labels):
        try:
            hash(label)
            is_label = label is not None and bool(label == label)
        except TypeError:
            is_label = False
        if not is_label:
            raise InputError(
                f"y has {label!r} in row {n}; give each row one label, or leave it out"
            )
    return labels


def sorted_classes(labels: Iterable[Any]) -> list[Any]:
    distinct = set(labels)
    if len(distinct) > MAX_CLASSES:
        raise TooLargeError(
            f"y has {len(distinct):,} different labels, and the limit is {MAX_CLASSES} classes; "
            "is the target a measurement or an identifier?"
        )
    try:
        return sorted(distinct)
    except TypeError:
        kinds = listing(sorted({type(label).__name__ for label in distinct}))
        raise InputError(f"the labels in y cannot be sorted ({kinds}); use one type") from None


def as_weights(sample_weight: Any, n_rows: int, exact: bool = False) -> list[Real]:
    if sample_weight is None:
        return [as_number(1, exact)] * n_rows
    given = as_list(sample_weight, "sample_weight")
    if len(given) != n_rows:
        raise InputError(
            f"sample_weight has {len(given)} entries for {n_rows} rows; give one a row"
        )
    weights: list[Real] = [as_number(w, exact) for w in given]
    for n, w in enumerate(weights):
        if w is None or w < 0:
            raise InputError(f"sample_weight is {given[n]!r} in row {n}; use a finite number >= 0")
    return weights


@dataclass
class Training:
    """Checked training data, with each label replaced by its place in `classes`."""

    X: Rows
    y: list[int]
    classes: list[Any]
    weights: list[Real]
    exact: bool = False
    warnings: list[RefclfWarning] = field(default_factory=list)  # for `fit` to give at its end

    @classmethod
    def of(cls, X: Any, y: Any, sample_weight: Any = None, exact: bool = False) -> Training:
        rows = as_numbers(as_rows(X), exact)
        if not rows or not rows[0]:
            raise InputError(f"X is empty: it has no {'columns' if rows else 'rows'} to learn from")
        labels = as_labels(y, len(rows))
        classes = sorted_classes(labels)
        if len(classes) < 2:
            raise InputError(
                f"y has only one class, {classes[0]!r}; a classifier needs two or more"
            )
        place = {label: k for k, label in enumerate(classes)}
        weights = as_weights(sample_weight, len(rows), exact)
        data = cls(rows, [place[label] for label in labels], classes, weights, exact)
        data._class_totals()
        return data

    def rows_of(self, *classes: int) -> list[int]:
        """The rows of some classes. A row of weight zero takes no part in a fit."""
        return [n for n, k in enumerate(self.y) if k in classes and self.weights[n]]

    def weigh_classes(self, class_weight: Any) -> None:
        """Multiply each row's weight by that of its class."""
        if class_weight is None:
            return
        if isinstance(class_weight, Mapping):
            for label, w in class_weight.items():
                if label not in self.classes:
                    raise InputError(
                        f"class_weight names {label!r}; the classes are "
                        f"{listing(map(repr, self.classes))}"
                    )
                if as_number(w) is None or w < 0:
                    raise InputError(f"class_weight is {w!r} for {label!r}; use a positive number")
            factors = [as_number(class_weight.get(label, 1), self.exact) for label in self.classes]
        elif isinstance(class_weight, str) and class_weight == "balanced":
            totals = self._class_totals()
            factors = [sum(totals) / (len(totals) * total) for total in totals]
        else:
            raise InputError(
                f"class_weight is {class_weight!r}; use 'balanced' or a mapping from label to "
                "weight"
            )
        self.weights = [w * factors[k] for w, k in zip(self.weights, self.y)]
        self._class_totals()

    def _class_totals(self) -> list[Real]:
        totals = [0] * len(self.classes)
        for k, w in zip(self.y, self.weights):
            totals[k] += w
        for label, total in zip(self.classes, totals):
            if not 0 < total < inf:
                raise InputError(
                    f"the weights of class {label!r} sum to {'infinity' if total else 'zero'}; "
                    "mend sample_weight or class_weight, or leave the class out"
                )
        return totals
