"""A caller's y and weights."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..errors import InputError, TooLargeError, listing
from ..text import argument
from ..textbook.linalg import Real, as_fraction
from .rows import as_items
from .values import as_number, spelling_key

MAX_CLASSES = 200


def as_labels(y: Any, n_rows: int | None = None, name: str = "y") -> list[Any]:
    labels = as_items(y, name)
    if n_rows is not None and len(labels) != n_rows:
        raise InputError(
            f"X has {n_rows} rows and {name} has {len(labels)} labels; give one for each row"
        )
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
            f"sample_weight has {len(given)} entries for {n_rows} rows; give one for each row"
        )
    weights = []
    for n, value in enumerate(given):
        w = as_number(value, exact)
        if w is None or w < 0:
            raise InputError(f"sample_weight is {value!r} in row {n}; use a finite number >= 0")
        weights.append(w)
    return weights


def refuse_unless_classes(classes: list[Any], n_rows: int) -> None:
    """Refuse numeric labels that look like proportions or measurements."""
    if len(classes) < 3 or n_rows < 5 or any(as_number(c) is None for c in classes):
        return
    has_fractions = any(c != int(c) for c in classes)
    as_text = f"if they are classes, give them as text ({argument('categorical')} in a table)"
    if has_fractions and classes[0] >= 0 and classes[-1] <= 1:
        raise InputError(
            "the labels look like proportions; give a row for each outcome, with its count as "
            f"sample_weight; {as_text}"
        )
    if 2 * len(classes) > n_rows and (has_fractions or len(classes) > 20):
        raise InputError(
            f"the labels look like a continuous measurement; choose another target; {as_text}"
        )


def paired_with_labels(y: Any, values: Any, name: str = "predicted") -> list[tuple[Any, Any]]:
    """Each true label with the value for its row. All that is scored comes through here."""
    labels, items = as_labels(y), as_items(values, name)
    if len(labels) != len(items) or not labels:
        raise InputError(
            f"there are {len(labels)} labels and {len(items)} predictions; give one of each a row"
        )
    return list(zip(labels, items))


def paired_predictions(
    y: Any, predicted: Any, classes: Iterable[Any] | None = None
) -> list[tuple[Any, Any]]:
    """Each true label with its predicted one, unless the two cannot be the same kind of thing.

    `classes` are all that the model can predict, where those are known.
    """
    pairs = paired_with_labels(y, as_labels(predicted, name="predicted"))
    truths, guesses = (set(side) for side in zip(*pairs))
    guesses.update(classes or ())
    if remedy := _why_incomparable(truths, guesses, are_all_guesses=classes is not None):
        shown = (listing(sorted(map(repr, side)), 4) for side in (truths, guesses))
        raise InputError("the labels are {}, and the predictions are {}; ".format(*shown) + remedy)
    return pairs


def _why_incomparable(truths: set[Any], guesses: set[Any], are_all_guesses: bool) -> str | None:
    """A small batch can lack some classes on either side, so that alone is no reason."""
    only_true, only_guessed = truths - guesses, guesses - truths
    if not only_true and are_all_guesses:
        return None
    if {isinstance(v, str) for v in truths}.isdisjoint(isinstance(v, str) for v in guesses):
        return "give both as text, or both as numbers"
    if {spelling_key(str(v)) for v in only_true} & {spelling_key(str(v)) for v in only_guessed}:
        return "spell each class in the same way in both"
    numbers = [{v for v in map(as_number, side) if v is not None} for side in (truths, guesses)]
    low, high = sorted(numbers, key=lambda side: min(side, default=0))
    is_shifted = len(low) > 1 and {v + 1 for v in low} == high  # as 0, 1 and 1, 2
    if is_shifted or (low, high) == ({-1, 1}, {0, 1}):
        return "code the classes in the same way in both"
    suspects = [(only_true, guesses)] + ([] if are_all_guesses else [(only_guessed, truths)])
    for strays, classes in suspects:
        values = [v for v in map(as_number, strays) if v is not None]
        have_fractions = any(v % 1 for v in values) and len(strays) + len(classes) > 2
        are_many = len(values) > 2 * len(classes) > 2
        if are_many or (have_fractions and not any((as_number(c) or 0) % 1 for c in classes)):
            return "turn scores or probabilities into labels first, or use auc or log_loss"
    if truths.isdisjoint(guesses) and (are_all_guesses or min(len(truths), len(guesses)) > 1):
        return "they have no class in common, so check the target"
    return None
