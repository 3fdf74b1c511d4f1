"""Checks on arguments. Each returns the value in the form that the solvers take."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from math import inf
from numbers import Integral
from typing import Any, TypeVar

from ..errors import InputError
from ..textbook.linalg import Real
from .rows import as_items
from .values import as_number

Word = TypeVar("Word", bound=str)


def positive(name: str, value: Any, *, or_zero: bool = False, exact: bool = False) -> Real:
    number = None if isinstance(value, bool) else as_number(value, exact)
    if number is None or number < 0 or not (number or or_zero):
        raise InputError(
            f"{name} is {value!r}; use a finite number {'>=' if or_zero else 'above'} 0"
        )
    return number


def whole(name: str, value: Any, least: int = 1, most: int = sys.maxsize) -> int:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_whole or not least <= int(value) <= most:
        raise InputError(f"{name} is {value!r}; use a whole number from {least} to {most:,}")
    return int(value)


def tolerance(value: Any, *, or_zero: bool = False) -> float:
    tol = positive("tol", value, or_zero=or_zero)
    if tol >= 1:
        raise InputError(f"tol is {value!r}, which any plane would meet; use a number below 1")
    return tol


def seed(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
        raise InputError(f"seed is {value!r}; use a whole number of at least 0")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if as_number(value) not in (0, 1):
        raise InputError(f"{name} is {value!r}; use True or False")
    return bool(value)


def choice(name: str, value: Any, choices: Sequence[Word]) -> Word:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}; use one of {', '.join(map(repr, choices))}")
    return choices[choices.index(value)]


def penalty(lam: Any, C: Any, exact: bool = False) -> tuple[Real, Real] | None:
    """(lam, C) from either, with C = 1 / (2 lam). None if neither is given."""
    if lam is not None and C is not None:
        raise InputError("give lam or C, not both: they are one setting, with C = 1 / (2 lam)")
    if lam is None and C is None:
        return None
    name, value = ("lam", lam) if C is None else ("C", C)
    is_no_penalty = as_number(lam) == 0 if C is None else inf == C
    if is_no_penalty:
        return 0.0, inf
    given = positive(name, value, exact=exact)
    other = 1 / (2 * given)
    if not 0 < other < inf:
        raise InputError(f"{name} is {value!r}, which is too extreme for floats; use one nearer 1")
    return (given, other) if C is None else (other, given)


def finite_numbers(values: Any, name: str, exact: bool = False) -> list[Real]:
    numbers = [as_number(v, exact) for v in as_items(values, name)]
    if None in numbers:
        raise InputError(f"{name} must hold finite numbers")
    return [v for v in numbers if v is not None]
