"""One cell or key: whether it is missing, the number that it is, and how it may be spelt."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from math import isfinite
from numbers import Integral, Rational
from numbers import Real as RealNumber
from typing import Any

from ..errors import TooLargeError
from ..textbook.checks import from_numpy
from ..textbook.linalg import Real, as_fraction

MAX_EXPONENT = 10_000  # of a Decimal, whose exact value has that many digits
MISSING = {
    "",
    "?",
    ".",
    "NA",
    "na",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "NAN",
    "NULL",
    "null",
}


def is_missing(cell: object) -> bool:
    """None, NaN, or what pandas or NumPy put in a gap."""
    if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return True
    if isinstance(cell, Decimal):
        return cell.is_nan()
    return isinstance(cell, RealNumber) and cell != cell


def as_number(value: Any, exact: bool = False) -> Real | None:
    """A finite real number as a float, or exactly as a Fraction. None for anything else."""
    value = from_numpy(value) if getattr(value, "shape", None) == () else value
    if not isinstance(value, (RealNumber, Decimal)):
        return None
    try:
        if not isfinite(value):
            return None
    except (OverflowError, ValueError):
        return None
    if not exact:
        return float(value)
    if isinstance(value, Decimal) and abs(value.adjusted()) > MAX_EXPONENT:
        raise TooLargeError(f"{value} passes the limit of {MAX_EXPONENT:,} on an exact exponent")
    given: Any = value if isinstance(value, (Rational, Decimal)) else float(value)
    return as_fraction(int(given) if isinstance(given, Integral) else given)


def written(key: Any, write: Callable[[object], str] = str) -> str:
    """Equal keys are written alike."""
    if type(key) is tuple:
        return f"({', '.join(written(k, repr) for k in key)}{',' * (len(key) == 1)})"
    if type(key) is frozenset and key:
        return f"frozenset({{{', '.join(sorted(written(k, repr) for k in key))}}})"
    if type(key) is not str and (number := as_number(key)) is not None:
        return str(int(key) if key == int(key) else number if key == number else key)
    return write(key)


def spellings_of(key: Any) -> list[str]:
    """The names that a model may have for a key, since 1, 1.0 and True are one key."""
    if type(key) is str:
        return [key]
    equals = [] if as_number(key) is None else [v for v in (float(key), bool(key)) if v == key]
    return [written(key), *map(str, equals), str(key)]


def folded(text: str) -> str:
    """Text without the differences of case, spacing, letter forms and a final full stop."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def loose_spellings(levels: Sequence[str]) -> dict[str, str]:
    """Each level under its `folded` text; or nothing, if case or spacing tells some levels apart.

    >>> loose_spellings(["Red", "Blue"]), loose_spellings(["a", "A", "b"])
    ({'red': 'Red', 'blue': 'Blue'}, {})
    """
    spellings = {folded(level): level for level in levels}
    return spellings if len(spellings) == len(levels) else {}
