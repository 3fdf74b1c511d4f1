"""Everything that refclf raises or warns on purpose."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any


class RefclfError(Exception):
    """The base of every error that refclf raises on purpose."""


class InputError(RefclfError, ValueError):
    """Data, an argument or a file cannot be used. The message names it and the remedy."""


class TooLargeError(InputError):
    """The work asked for is past a stated limit."""


class UnavailableError(InputError, AttributeError):
    """This model has no such result. As an AttributeError, it makes `hasattr` say no."""


class NotFittedError(UnavailableError):
    """A result was asked for before `fit`."""


class NotSeparableError(RefclfError, ValueError):
    """No hard margin exists (9.1.5), and `verify` can confirm it.

    `weights` has a fraction for each row. Averaged with them, the two `classes` give the
    same point, which no hyperplane can put on both of its sides.
    """

    weights: list[float]
    classes: tuple[Any, Any]
    _setting: object


class SeparationError(RefclfError, ValueError):
    """No maximum-likelihood fit exists, and `verify` can confirm it.

    The likelihood rises for ever along `direction`, a `Hyperplane` (one for each class, if
    there are more than two). `complete` says whether it puts every row strictly on its side.
    """

    direction: Any
    complete: bool
    classes: Sequence[Any]
    _ties: Sequence[float] | None
    _setting: object


class RefclfWarning(UserWarning):
    """The base of every warning that refclf gives."""


class ConvergenceWarning(RefclfWarning):
    """A fit stopped short of its optimum."""


class DataWarning(RefclfWarning):
    """The data leave part of a model undetermined, as collinear columns do."""


class SlowFitWarning(RefclfWarning):
    """A fit that is about to start will take a long time."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items for a message, cut short if there are many.

    >>> listing(range(5), most=3)
    '0, 1, 2 and 2 more'
    """
    words = [str(item) for item in items]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
