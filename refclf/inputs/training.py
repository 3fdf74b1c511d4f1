"""Training data, in the form that an estimator needs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf, prod
from typing import Any, NamedTuple

from ..errors import InputError, RefclfWarning, listing
from ..predictors.vectors import SparseRow, narrowed, stored_columns
from ..text import argument
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Real, Vector
from .labels import as_labels, as_weights, refuse_unless_classes, sorted_classes
from .rows import (
    Rows,
    as_dense,
    as_items,
    as_mapping,
    as_numbers,
    as_rows,
    exact_if_rounded,
    refuse_too_many_cells,
)
from .schema import Lookup, Schema, lookup_for
from .values import COUNTER_NAME, IDENTIFIER_NAME, as_number, words_of


class InputRequirements(NamedTuple):
    """What an estimator, with its present arguments, asks of its data."""

    name: str
    exact: bool = False  # fractions, not floats
    exact_scaling: bool = False  # rounding in a Pipeline could decide whether an answer exists
    depends_on_scale: bool = True  # if not, a Pipeline does not scale
    benefits_from_scaling: bool = False  # columns of unlike scales harm it
    takes_sparse: bool = False
    keeps_indicators: bool = False  # it reads indicator columns as levels, so they stay 0 and 1
    min_class_rows: int = 1  # in each class
    class_weight: Any = None


class UsedColumns(NamedTuple):
    X: Matrix
    columns: Sequence[int]


def training_rows(X: Any) -> Rows:
    """X as `Rows`, unless it is empty or past the limit on cells."""
    cells = X.nnz if hasattr(X, "tocsr") else prod(getattr(X, "shape", ()))
    refuse_too_many_cells(cells)
    _refuse_numeric_categories(X)
    X = X if hasattr(X, "shape") or isinstance(X, list) else as_items(X, "X")
    if isinstance(X, list) and X and isinstance(X[0], (list, tuple)):
        refuse_too_many_cells(len(X) * len(X[0]))
    rows = as_rows(X)
    if not rows or not len(rows[0]):
        raise InputError(f"X is empty: it has no {'columns' if rows else 'rows'} to learn from")
    if rows.is_sparse:
        refuse_too_many_cells(max(len(rows[0]), rows.n_stored))
    if rows.metadata.file_columns is None and rows.metadata.numbers is None:
        (_refuse_forgotten_keys if rows.is_sparse else _refuse_identifiers)(rows)
    return rows


def _refuse_numeric_categories(X: Any) -> None:
    """A pandas Categorical of codes gives plain numbers, and a fit would put them in order."""
    for name, dtype in X.dtypes.items() if hasattr(X, "itertuples") else ():
        levels = list(getattr(dtype, "categories", ()))
        if len(levels) > 2 and not dtype.ordered and not any(isinstance(v, str) for v in levels):
            raise InputError(
                f"column {name!r} is a Categorical whose levels are not text; convert it with "
                "astype(str) for a Pipeline to encode, or with astype(float) if it is a quantity"
            )


def _refuse_identifiers(rows: Rows) -> None:
    """A frame's index or a name can give the labels away, and would be saved with the model."""
    for j, name in enumerate(map(words_of, rows.metadata.columns or ()) if len(rows) > 9 else ()):
        if IDENTIFIER_NAME.fullmatch(name) or COUNTER_NAME.fullmatch(name):
            cells = [x[j] for x in rows]
            is_measured = any((as_number(cell) or 0) % 1 for cell in cells)
            if not is_measured and len({*map(repr, cells)}) > 0.9 * len(cells):
                raise InputError(
                    f"{rows.metadata.name_columns([j])} seems to identify the rows; leave it out "
                    "(for pandas, with index=False), or rename it if it is a feature"
                )


def _refuse_forgotten_keys(rows: Rows) -> None:
    """In mappings that are a table, a key that a few rows lack may mean missing and not zero."""
    keys, N = rows.metadata.keys, len(rows)
    if not keys or rows.metadata.required is not None or rows.n_stored < 0.5 * N * len(keys):
        return
    for j, count in Counter(j for x in rows for j in x.indices).items():
        if isinstance(keys[j], str) and 0 < N - count <= N / 20:
            values = [v for x in rows if (v := as_number(x[j]))]
            if values and min(values) > max(values) / 10:
                n = next(n for n, x in enumerate(rows) if j not in x.indices)
                raise InputError(
                    f"row {n} lacks {keys[j]!r}, which nearly every row has; give it 0 if that is "
                    "its value, or None and impute it"
                )


@dataclass(repr=False, eq=False)
class TrainingSet:
    """The rows that have weight, with each label replaced by its index in `classes`.

    Rows of weight zero are dropped here, along with any class or mapping key that only they have.
    """

    X: Rows
    y: list[int]
    classes: list[Any]
    weights: list[Real]
    sample_weights: list[Real]  # without the class weights
    row_indices: Sequence[int]  # of these rows, among all that were given
    n_given: int
    classes_left_out: list[Any]  # the classes that were left out
    lookup: Lookup
    given: Rows  # X before it was turned into floats
    warnings: list[RefclfWarning] = field(default_factory=list)  # for `fit` to give at its end

    @classmethod
    def of(
        cls, rows: Rows, y: Any, requirements: InputRequirements, sample_weight: Any = None
    ) -> TrainingSet:
        """The training set of these rows. Its X still holds the caller's cells, such as text."""
        labels = as_labels(y, len(rows))
        named = sorted_classes(labels)
        if len(named) < 2:
            raise InputError(f"y has only one class, {named[0]!r}; a classifier needs two or more")
        if rows.metadata.numbers is None:  # a fold was checked as part of the whole
            refuse_unless_classes(named, len(labels))
        weights = own = as_weights(sample_weight, len(rows), requirements.exact)
        totals = _totals(named, labels, weights, "sample_weight")
        if requirements.class_weight is not None:
            factors = _class_factors(
                as_mapping(requirements.class_weight), named, totals, requirements.exact
            )
            weights = [w * factors.get(label, 0) for w, label in zip(weights, labels)]
            totals = _totals(named, labels, weights, argument("class_weight"))
        place = {label: k for k, label in enumerate(totals)}
        kept = [n for n, w in enumerate(weights) if w]
        lookup = lookup_for(rows)  # so that the model can answer the rows without weight too
        rows = _with_own_keys(rows.part(kept) if len(kept) < len(rows) else rows)
        return cls(
            X=rows,
            y=[place[labels[n]] for n in kept],
            classes=list(place),
            weights=[weights[n] for n in kept],
            sample_weights=[own[n] for n in kept],
            row_indices=kept,
            n_given=len(labels),
            classes_left_out=[label for label in named if label not in place],
            lookup=lookup,
            given=rows,
        )

    def in_numbers(self, requirements: InputRequirements) -> TrainingSet:
        given = self.X if requirements.takes_sparse else as_dense(self.X, requirements.name)
        return replace(self, X=as_numbers(given, requirements.exact), given=given)

    def as_dense(self, user: str) -> TrainingSet:
        """With all its zeros, for a `user` that finds late that it needs them."""
        if not self.X.is_sparse:
            return self
        return replace(self, X=as_dense(self.X, user), given=as_dense(self.given, user))

    @cached_property
    def unrounded(self) -> Rows | None:
        """The caller's numbers, if X only approximates them."""
        return exact_if_rounded(self.given, self.X)

    @cached_property
    def used(self) -> UsedColumns:
        """X without the columns that no sparse row stores. A plane is zero in those."""
        columns = stored_columns(self.X) if self.X.is_sparse else []
        if 0 < len(columns) < len(self.X[0]):
            return UsedColumns(narrowed(self.X, columns), columns)
        return UsedColumns(self.X, range(len(self.X[0])))

    @cached_property
    def used_unrounded(self) -> Matrix | None:
        """`unrounded`, in the `used` columns."""
        if self.unrounded and self.used.X is not self.X:
            return narrowed(self.unrounded, self.used.columns)
        return self.unrounded

    def in_all_columns(self, plane: Hyperplane) -> Hyperplane:
        """A plane that was fitted to the `used` columns, with a zero for each of the others."""
        columns, width = tuple(self.used.columns), len(self.X[0])
        coef = plane.coef if len(columns) == width else SparseRow(columns, tuple(plane.coef), width)
        return Hyperplane(coef, plane.intercept)

    def rows_of(self, k: int) -> list[int]:
        return [n for n, y_n in enumerate(self.y) if y_n == k]

    def schema(self) -> Schema:
        metadata, counts = self.X.metadata, Counter(self.y)
        return Schema(
            self.classes,
            [counts[k] for k in range(len(self.classes))],
            len(self.X[0]),
            metadata.columns,
            metadata.target,
            metadata.file_columns,
            n_rows_given=self.n_given if self.n_given > len(self.y) else None,
            dialect=metadata.dialect,
            lookup=self.lookup,
        )


def _with_own_keys(rows: Rows) -> Rows:
    """Mappings without the keys that none of them has, as in a fold."""
    metadata = rows.metadata
    if metadata.keys is None or len(used := stored_columns(rows)) == len(metadata.keys):
        return rows
    if not used:
        raise InputError("X is empty: it has no columns to learn from")
    keys, names = ([values[j] for j in used] for values in (metadata.keys, metadata.columns or []))
    levels = {i: metadata.levels[j] for i, j in enumerate(used) if j in metadata.levels}
    return Rows(narrowed(rows, used), replace(metadata, columns=names, keys=keys, levels=levels))


def _totals(classes: list[Any], labels: list[Any], weights: Vector, source: str) -> dict[Any, Real]:
    """The total weight of each class that has any. There must be at least two such classes."""
    totals: dict[Any, Real] = dict.fromkeys(classes, 0)
    for label, w in zip(labels, weights):
        totals[label] += w
    kept = {label: total for label, total in totals.items() if total}
    for label, total in totals.items():
        if total == inf or (not total and len(kept) < 2):
            raise InputError(
                f"the weights of class {label!r} sum to {'infinity' if total else 'zero'}; "
                f"fix {source}, so that two classes have a finite weight"
            )
    return kept


def _class_factors(
    class_weight: Any, classes: list[Any], totals: dict[Any, Real], exact: bool
) -> dict[Any, Real]:
    if isinstance(class_weight, str) and class_weight == "balanced":
        whole = sum(totals.values())
        return {label: whole / (len(totals) * total) for label, total in totals.items()}
    if not isinstance(class_weight, Mapping):
        raise InputError(
            f"class_weight is {class_weight!r}; use 'balanced' or a mapping from label to weight"
        )
    factors: dict[Any, Real] = dict.fromkeys(classes, 1)
    for label, w in class_weight.items():
        if label not in classes:
            raise InputError(
                f"class_weight names {label!r}; the classes are {listing(map(repr, classes))}"
            )
        if (factor := as_number(w, exact)) is None or factor < 0:
            raise InputError(f"class_weight is {w!r} for {label!r}; use a positive number")
        factors[label] = factor
    return factors
