"""What the formulas refuse. There is no mathematics here, so a reader can pass it by."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

from ..errors import InputError, listing
from .linalg import Matrix, Real, Vector

Given = Iterable[Any]  # a caller's own list, array or frame


def as_list(values: Any, name: str) -> list[Any]:
    """The items of a sequence. Text, a mapping or a set would give up the wrong ones."""
    if hasattr(values, "columns"):  # a frame, which would give up its names or its columns
        values = values.to_numpy() if hasattr(values, "to_numpy") else None
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, (str, bytes, Mapping, set)) or not isinstance(values, Iterable):
        raise InputError(f"{name} is of type {type(values).__name__}; it must be a sequence")
    return list(values)


def as_vector(values: Any, name: str) -> list[Real]:
    vector = list(values) if type(values) in (list, tuple) else as_list(values, name)
    for kind in set(map(type, vector)):
        if not hasattr(kind, "__float__"):
            raise InputError(f"{name} holds a {kind.__name__}; it must hold numbers")
    return vector


def as_points(X: Given, y: Given, labels: Vector = (-1, 1)) -> tuple[Matrix, list[int]]:
    """Rows of finite numbers, all of one length, and a label for each."""
    rows = [as_vector(x, f"row {n} of X") for n, x in enumerate(as_list(X, "X"))]
    given = as_list(y, "y")
    if len(rows) != len(given) or not rows:
        raise InputError(f"X has {len(rows)} rows and y {len(given)} labels; give a label a row")
    for n, (x_n, y_n) in enumerate(zip(rows, given)):
        if y_n not in labels:
            raise InputError(f"y is {y_n!r} in row {n}; use the labels {listing(labels)}")
        if len(x_n) != len(rows[0]) or not x_n:
            raise InputError(
                f"row {n} of X has {len(x_n)} entries; give every row the same columns"
            )
        if not all(-inf < x_j < inf for x_j in x_n):
            raise InputError(f"row {n} of X is {x_n}; every entry must be finite")
    return rows, [int(y_n) for y_n in given]


def as_dual_point(alpha: Given, X: Given, y: Given) -> tuple[Vector, Matrix, list[int]]:
    numbers, (rows, labels) = as_vector(alpha, "alpha"), as_points(X, y)
    if len(numbers) != len(rows):
        raise InputError(f"alpha has {len(numbers)} entries for {len(rows)} rows; give one a row")
    return numbers, rows, labels


def zero_like(X: Matrix, *settings: Real) -> Real:
    """Zero, as a float if any of these numbers is one, or else as a Fraction if any is one."""
    return sum(0 * v for row in (*X, settings) for v in row if v < inf)


def check_positive(value: Real, name: str, or_zero: bool = False) -> None:
    if not hasattr(value, "__float__") or not (0 < value < inf or (or_zero and value == 0)):
        least = "of 0 or more" if or_zero else "above 0"
        raise InputError(f"{name} is {value!r}; use a finite number {least}")


def check_both_classes(y: Vector) -> None:
    if len(set(y)) < 2:
        raise InputError(f"y has only the label {y[0]}; with an intercept this needs both")


def check_kernel(kernel: object) -> None:
    if not callable(kernel):
        raise InputError(f"kernel is {kernel!r}; use a function k(x, z), such as RBF()")


def check_mapping(value: object, name: str) -> None:
    if not hasattr(value, "keys"):
        raise InputError(f"{name} is of type {type(value).__name__}; map each label to its value")


def check_probability(p: Real, name: str) -> None:
    if not hasattr(p, "__float__") or not 0 <= p <= 1:
        raise InputError(f"{name} is {p!r}; a probability lies from 0 to 1")


def check_distribution(p: Vector, name: str) -> None:
    """Refuse what are not probabilities with sum 1, to the accuracy of single precision."""
    for p_k in p:
        check_probability(p_k, f"an entry of {name}")
    if abs(sum(p) - 1) > 1e-6:
        raise InputError(f"{name} sums to {float(sum(p)):g}; probabilities must sum to 1")


def check_zero_or_one(y: int) -> None:
    if y not in (0, 1):
        raise InputError(f"y is {y!r}; the cross-entropy takes the labels 0 and 1")
