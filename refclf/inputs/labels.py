"""A caller's y and weights."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..errors import InputError, TooLargeError, listing
from ..textbook.linalg import Real, as_fraction
from .rows import as_items
from .values import as_number

MAX_CLASSES = 200


def as_labels(y: Any, n_rows: int | None = None, name: str = "y") -> list[Any]:
    labels = as_items(y, name)
    if n_rows is not None and len(labels) != n_rows:
        raise InputError(f"X has {n_rows} rows and {name} has {len(labels)} labels; give one a row")
    for n, label in enumerate(labels):
        try:
            hash(label)
            is_label = label is not None and bool(label == label)
        except TypeError:
            is_label = False
        if not is_label:
            raise InputError(
                f"{name} has {label!r} in row {n}; give each row one label, or leave it out"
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


def positive_class(positive: Any, classes: list[Any]) -> Any:
    """The class that a score is about. By default it is the one that sorts last."""
    if positive is not None and positive not in classes:
        raise InputError(f"positive is {positive!r}; use one of {listing(map(repr, classes))}")
    return classes[-1 if positive is None else classes.index(positive)]


def as_weights(sample_weight: Any, n_rows: int, exact: bool = False) -> list[Real]:
    if sample_weight is None:
        return [as_fraction(1) if exact else 1.0] * n_rows
    given = as_items(sample_weight, "sample_weight")
    if len(given) != n_rows:
        raise InputError(
            f"sample_weight has {len(given)} entries for {n_rows} rows; give one a row"
        )
    weights = []
    for n, value in enumerate(given):
        w = as_number(value, exact)
        if w is None or w < 0:
            raise InputError(f"sample_weight is {value!r} in row {n}; use a finite number >= 0")
        weights.append(w)
    return weights


def why_no_classes(classes: list[Any], n_rows: int) -> str | None:
    """What numeric labels look like, if that is not a set of classes."""
    if len(classes) < 3 or n_rows < 5 or any(as_number(c) is None for c in classes):
        return None
    has_fractions = any(c != int(c) for c in classes)
    if has_fractions and classes[0] >= 0 and classes[-1] <= 1:
        return (
            "the labels look like proportions, and each was taken for a class; give a row for each "
            "outcome, with its count or share as sample_weight"
        )
    if 2 * len(classes) > n_rows and (has_fractions or len(classes) > 20):
        return (
            "the labels look like a continuous measurement, and each was taken for a class; "
            "choose another target"
        )
    return None
