"""What one cell, key or name means: whether it is missing, its number, and its spellings."""

from __future__ import annotations

import re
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

# These patterns match a name once it has been through `words_of`.
THING = (
    "(row|record|line|obs|observation|case|sample|serial|seq|patient|subject|participant"
    "|respondent|person|individual|student|employee|user|customer|client|member|passenger|account"
    "|order|ticket|invoice|transaction)"
)
IDENTIFIER_NAME = re.compile(
    rf"(?!(has|is) )(.* )?(id|uuid|guid|identifier)( \d+)?|id .*"
    r"|(row ?names?|unnamed 0)( \d+)?"
    rf"|{THING} ?(id|number|num|no|nr|#|index|idx|key|code number)"
)
COUNTER_NAME = re.compile("index|idx|row|#|no|nr|obs")  # a theatre has rows too


def is_missing(cell: object) -> bool:
    """Whether the cell is None, NaN, or a marker that pandas or NumPy use for a missing value."""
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


def key_as_text(key: Any, write: Callable[[object], str] = str) -> str:
    """A mapping's key as a column name.

    Keys that are equal, such as 1 and 1.0, get the same name.
    """
    if type(key) is tuple:
        return f"({', '.join(key_as_text(k, repr) for k in key)}{',' * (len(key) == 1)})"
    if type(key) is frozenset and key:
        return f"frozenset({{{', '.join(sorted(key_as_text(k, repr) for k in key))}}})"
    if type(key) is not str and (number := as_number(key)) is not None:
        return str(int(key) if key == int(key) else number if key == number else key)
    return write(key)


def equal_key_names(key: Any) -> list[str]:
    """The names that a model may have for a key, since 1, 1.0 and True are one key."""
    if type(key) is str:
        return [key]
    equals = [] if as_number(key) is None else [v for v in (float(key), bool(key)) if v == key]
    return [key_as_text(key), *map(str, equals), str(key)]


def spelling_key(text: str) -> str:
    """Text without the differences of case, spacing, letter forms and a final full stop."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def loose_spellings(levels: Sequence[str]) -> dict[str, str]:
    """Each level under its `spelling_key`; or nothing, if two levels have the same key.

    >>> loose_spellings(["Red", "Blue"]), loose_spellings(["a", "A", "b"])
    ({'red': 'Red', 'blue': 'Blue'}, {})
    """
    spellings = {spelling_key(level): level for level in levels}
    return spellings if len(spellings) == len(levels) else {}


def words_of(name: str) -> str:
    """A column's name in lower case, with one space between its words.

    >>> words_of("PatientID"), words_of("row.names"), words_of("Case #")
    ('patient id', 'row names', 'case #')
    """
    return " ".join(re.findall(r"[^\W_]+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()
