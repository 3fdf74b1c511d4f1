"""Training data, in the form that an estimator needs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf, prod
from typing import Any, NamedTuple

from ..errors import InputError, RefclfWarning, listing
from ..models.sparse import SparseRow, narrowed, stored_columns
from ..text import argument
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Real, Vector
from .labels import as_labels, as_weights, refuse_unless_classes, sorted_classes
from .layout import Layout, Lookup, lookup_for
from .rows import (
    Rows,
    as_dense,
    as_items,
    as_mapping,
    as_numbers,
    as_rows,
    lost_in_floats,
    refuse_too_many_cells,
)
from .values import as_number


class Needs(NamedTuple):
    """What an estimator, with its present arguments, asks of its data."""

    name: str
    exact: bool = False  # fractions, not floats
    exact_scaling: bool = False  # rounding in a Pipeline could decide whether an answer exists
    feels_scale: bool = True  # if not, a Pipeline does not scale
    gains_by_scaling: bool = False  # columns of unlike scales harm it
    takes_sparse: bool = False
    counts_levels: bool = False  # it reads indicator columns as levels, so they stay 0 and 1
    least_rows: int = 1  # in each class
    class_weight: Any = None


def training_rows(X: Any) -> Rows:
    """`as_rows`, within the limit."""
    cells = X.nnz if hasattr(X, "tocsr") else prod(getattr(X, "shape", ()))
    refuse_too_many_cells(cells, bytes_each=100)  # as Python's floats, and then for a fit
    X = X if hasattr(X, "shape") or isinstance(X, list) else as_items(X, "X")
    if isinstance(X, list) and X and isinstance(X[0], (list, tuple)):
        refuse_too_many_cells(len(X) * len(X[0]), bytes_each=40)
    rows = as_rows(X)
    if not rows or not len(rows[0]):
        raise InputError(f"X is empty: it has no {'columns' if rows else 'rows'} to learn from")
    if rows.is_sparse:
        refuse_too_many_cells(max(len(rows[0]), rows.n_stored))
    return rows


@dataclass(repr=False, eq=False)
class Training:
    """The rows that have weight, with each label replaced by its place in `classes`.

    The others leave here, and so does a class, or a key of a mapping, that only they have.
    """

    X: Rows
    y: list[int]
    classes: list[Any]
    weights: list[Real]
    sample_weights: list[Real]  # without the class weights
    numbers: Sequence[int]  # of these rows, among all that were given
    n_given: int
    weightless: list[Any]  # the classes that were left out
    lookup: Lookup
    given: Rows  # X before it was turned into floats
    warnings: list[RefclfWarning] = field(default_factory=list)  # for `fit` to give at its end

    @classmethod
    def of(cls, X: Any, y: Any, needs: Needs, sample_weight: Any = None) -> Training:
        """Its X still holds the caller's cells."""
        rows = training_rows(X)
        labels = as_labels(y, len(rows))
        named = sorted_classes(labels)
        if len(named) < 2:
            raise InputError(f"y has only one class, {named[0]!r}; a classifier needs two or more")
        if rows.origin.numbers is None:  # a fold was checked as part of the whole
            refuse_unless_classes(named, len(labels))
        weights = own = as_weights(sample_weight, len(rows), needs.exact)
        totals = _totals(named, labels, weights, "sample_weight")
        if needs.class_weight is not None:
            factors = _class_factors(as_mapping(needs.class_weight), named, totals, needs.exact)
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
            numbers=kept,
            n_given=len(labels),
            weightless=[label for label in named if label not in place],
            lookup=lookup,
            given=rows,
        )

    def in_numbers(self, needs: Needs) -> Training:
        given = self.X if needs.takes_sparse else as_dense(self.X, needs.name)
        return replace(self, X=as_numbers(given, needs.exact), given=given)

    @cached_property
    def unrounded(self) -> Rows | None:
        """The caller's numbers, if X only approximates them."""
        return lost_in_floats(self.given, self.X)

    @cached_property
    def narrow(self) -> tuple[Matrix, Sequence[int]]:
        """X in the columns that it stores, and those columns. A plane is zero in the others."""
        columns = stored_columns(self.X) if self.X.is_sparse else []
        if 0 < len(columns) < len(self.X[0]):
            return narrowed(self.X, columns), columns
        return self.X, range(len(self.X[0]))

    def in_all_columns(self, plane: Hyperplane) -> Hyperplane:
        """One that was fitted to the `narrow` rows."""
        columns, width = tuple(self.narrow[1]), len(self.X[0])
        coef = plane.coef if len(columns) == width else SparseRow(columns, tuple(plane.coef), width)
        return Hyperplane(coef, plane.intercept)

    def rows_of(self, k: int) -> list[int]:
        return [n for n, y_n in enumerate(self.y) if y_n == k]

    def layout(self) -> Layout:
        origin, counts = self.X.origin, Counter(self.y)
        return Layout(
            self.classes,
            [counts[k] for k in range(len(self.classes))],
            len(self.X[0]),
            origin.columns,
            origin.target,
            origin.file_columns,
            whole=self.n_given if self.n_given > len(self.y) else None,
            dialect=origin.dialect,
            lookup=self.lookup,
        )


def _with_own_keys(rows: Rows) -> Rows:
    """Mappings without the keys that none of them has, as in a fold."""
    origin = rows.origin
    if origin.keys is None or len(used := stored_columns(rows)) == len(origin.keys):
        return rows
    if not used:
        raise InputError("X is empty: it has no columns to learn from")
    keys, names = ([values[j] for j in used] for values in (origin.keys, origin.columns or []))
    levels = {i: origin.levels[j] for i, j in enumerate(used) if j in origin.levels}
    return Rows(narrowed(rows, used), replace(origin, columns=names, keys=keys, levels=levels))


def _totals(classes: list[Any], labels: list[Any], weights: Vector, source: str) -> dict[Any, Real]:
    """The weight of each class that has any. There must be two."""
    totals: dict[Any, Real] = dict.fromkeys(classes, 0)
    for label, w in zip(labels, weights):
        totals[label] += w
    kept = {label: total for label, total in totals.items() if total}
    for label, total in totals.items():
        if total == inf or (not total and len(kept) < 2):
            raise InputError(
                f"the weights of class {label!r} sum to {'infinity' if total else 'zero'}; "
                f"mend {source}, so that two classes have a finite weight"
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
