"""Training data, in the form that an estimator needs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf, prod
from typing import Any, NamedTuple

from ..errors import DataWarning, InputError, RefclfWarning, listing
from ..textbook.linalg import Real, Vector
from .labels import as_labels, as_weights, sorted_classes, why_no_classes
from .layout import Layout
from .rows import (
    Rows,
    as_dense,
    as_items,
    as_number,
    as_numbers,
    as_rows,
    lost_in_floats,
    refuse_too_many_cells,
)


class Needs(NamedTuple):
    """What an estimator, with its present arguments, asks of its data."""

    name: str
    exact: bool = False  # fractions, not floats
    exact_scaling: bool = False  # rounding in a Pipeline could decide whether an answer exists
    feels_scale: bool = True  # if not, a Pipeline does not scale
    takes_sparse: bool = False
    counts_levels: bool = False  # it reads indicator columns as levels, so they stay 0 and 1
    least_rows: int = 1  # in each class


def training_rows(X: Any) -> Rows:
    """`as_rows`, within the limit. Mappings that hold text are the records of a table."""
    if not hasattr(X, "tocsr"):
        refuse_too_many_cells(prod(getattr(X, "shape", ())))
    X = X if hasattr(X, "shape") or isinstance(X, list) else as_items(X, "X")
    if isinstance(X, list) and X and isinstance(X[0], (list, tuple)):
        refuse_too_many_cells(len(X) * len(X[0]))
    rows = as_rows(X)
    if not rows or not len(rows[0]):
        raise InputError(f"X is empty: it has no {'columns' if rows else 'rows'} to learn from")
    if rows.is_sparse:
        refuse_too_many_cells(max(len(rows[0]), sum(len(x.values) for x in rows)))
    cells = (v for x in rows for v in x.values) if rows.origin.is_mapped else ()
    if any(v is None or isinstance(v, str) for v in cells):
        return Layout([], None, len(rows[0]), rows.origin.columns).arrange(rows)
    return rows


@dataclass
class Training:
    """Checked training data, with each label replaced by its place in `classes`.

    A row of weight zero takes no part in a fit, and nor does a class that has no other rows.
    Its label becomes -1.
    """

    X: Rows
    y: list[int]
    classes: list[Any]
    weights: list[Real]
    given: Rows  # X before it was turned into floats
    warnings: list[RefclfWarning] = field(default_factory=list)  # for `fit` to give at its end

    @classmethod
    def of(
        cls, X: Any, y: Any, needs: Needs, sample_weight: Any = None, class_weight: Any = None
    ) -> Training:
        given = training_rows(X)
        if not needs.takes_sparse:
            given = as_dense(given, needs.name)
        rows = as_numbers(given, needs.exact)
        labels = as_labels(y, len(rows))
        named = sorted_classes(labels)
        if len(named) < 2:
            raise InputError(f"y has only one class, {named[0]!r}; a classifier needs two or more")
        weights = as_weights(sample_weight, len(rows), needs.exact)
        if class_weight is not None:
            totals = _totals(named, labels, weights)
            factors = _class_factors(class_weight, named, totals, needs.exact)
            weights = [w * factors.get(label, 0) for w, label in zip(weights, labels)]
        classes = list(_totals(named, labels, weights))
        place = {label: k for k, label in enumerate(classes)}
        data = cls(rows, [place.get(label, -1) for label in labels], classes, weights, given)
        if doubt := data.doubt_about_labels:
            data.warnings.append(DataWarning(doubt))
        return data

    @property
    def doubt_about_labels(self) -> str | None:
        return why_no_classes(self.classes, len(self.y))

    @cached_property
    def unrounded(self) -> Rows | None:
        """The caller's numbers, if X only approximates them."""
        return lost_in_floats(self.given, self.X)

    def rows_of(self, *classes: int) -> list[int]:
        """The rows that take part, of some classes or of all."""
        return [
            n for n, k in enumerate(self.y) if self.weights[n] and (k in classes or not classes)
        ]

    def layout(self) -> Layout:
        origin, counts = self.X.origin, Counter(self.y)
        return Layout(
            self.classes,
            [counts[k] for k in range(len(self.classes))],
            len(self.X[0]),
            origin.columns,
            origin.target,
            origin.file_columns,
            whole=len(self.y) if counts[-1] else None,
            dialect=origin.dialect,
            is_mapped=origin.is_mapped,
        )


def _totals(classes: list[Any], labels: list[Any], weights: Vector) -> dict[Any, Real]:
    """The weight of each class that has any. There must be two."""
    totals: dict[Any, Real] = dict.fromkeys(classes, 0)
    for label, w in zip(labels, weights):
        totals[label] += w
    kept = {label: total for label, total in totals.items() if total}
    for label, total in totals.items():
        if total == inf or (not total and len(kept) < 2):
            raise InputError(
                f"the weights of class {label!r} sum to {'infinity' if total else 'zero'}; "
                "mend sample_weight or class_weight, so that two classes have a finite weight"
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
