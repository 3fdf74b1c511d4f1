"""What one cell of a table holds: a number, a date, text, or nothing."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from math import isfinite
from typing import cast

from ..errors import InputError
from ..inputs.values import MISSING
from ..text import argument
from ..textbook.linalg import Real

_LAST_WHOLE_FLOAT = 2**53
_GROUPED = (
    r"[+-]?(?=%(mark)s?\d)(?:[1-9]\d{0,2}(?:%(group)s\d{3})+|\d*)"
    r"(?:%(mark)s\d*)?(?:[eE][+-]?\d{1,3})?"
)
_SPACERS = " '\u00a0\u202f\u2009\u2019"
_NUMBER = {
    ".": re.compile(_GROUPED % {"group": f"[,{_SPACERS}]", "mark": r"\."}, re.ASCII),
    ",": re.compile(_GROUPED % {"group": f"[.{_SPACERS}]", "mark": ","}, re.ASCII),
}
_FULL_WIDTH = {0xFEE0 + c: chr(c) for c in b"+,-.0123456789"}
_TO_ASCII = {0x2212: "-", 0x2013: "-", **_FULL_WIDTH}
_PLAIN = {".": str.maketrans("", "", "," + _SPACERS), ",": str.maketrans(",", ".", "." + _SPACERS)}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DATE = (
    rf"(?i)(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d\d(?:\d\d)?|\d{{4}}-[01]\d"
    rf"|\d\d?[- ]{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[T ].*)?"
    rf"|\d\d?:\d\d(?::\d\d)?.{{0,8}}"
)


def plain_number(cell: str, mark: str) -> str | None:
    """The cell as Python writes a number, if it is one with this decimal mark.

    >>> plain_number("1.234,5", ","), plain_number("1.234,5", ".")
    ('1234.5', None)
    """
    cell = cell if cell.isascii() else cell.translate(_TO_ASCII)
    if len(cell) > 1000 or not _NUMBER[mark].fullmatch(cell):
        return None
    return cell.translate(_PLAIN[mark])


def is_number(cell: str) -> bool:
    return bool(plain_number(cell, ".") or plain_number(cell, ","))


def is_word(cell: str) -> bool:
    return cell not in MISSING and not is_number(cell)


def is_date(cell: str) -> bool:
    return bool(re.fullmatch(_DATE, cell))


def is_amount(cell: str) -> bool:
    """Whether the cell is a number with a currency or percent sign, or a limit such as <0.3."""
    return is_number(re.sub(r"^[<>~]=?\s?|\s?[%$\u20ac\u00a3\u00a5]\s?", "", cell))


def unit_of(cell: str) -> str | None:
    """The short word after a number, as in "5 kg"."""
    match = re.fullmatch(r"(.*\d) ?([^\W\d][^\d\s]{0,5})", cell)
    return match[2] if match and is_number(match[1]) else None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark shown by the first cell that can be read in only one way."""
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in ".," if plain_number(cell, mark)]
            if len(marks) == 1:
                return marks[0]
    return None


def read_number(cell: str, mark: str | None, place: str, exact: bool = False) -> Real:
    """A float or a Fraction. With no `mark`, the cell must mean the same under both."""
    readings = {plain_number(cell, m) for m in mark or ".,"} - {None}
    if len(readings) > 1:
        raise InputError(
            f"{place}: {cell!r} could have a decimal mark or a thousands separator; say which "
            f"with {argument('decimal', '.')} or {argument('decimal', ',')}"
        )
    plain = readings.pop() if readings else None
    if plain is None and is_number(cell):
        raise InputError(
            f"{place}: {cell!r} is not a number when the decimal mark is {mark!r}; fix it, or set "
            f"{argument('decimal', ...)}"
        )
    if plain is None or not isfinite(float(plain)):
        raise InputError(
            f"{place}: {cell!r} is not a finite number; fix the cell (NA means missing), or "
            f"fit with that column in {argument('drop', ...)} or {argument('categorical', ...)}"
        )
    return parsed(plain, exact)


def parsed(plain: str, exact: bool) -> Real:
    """A whole number that no float holds stays an int, so that it is still the file's number."""
    if exact:
        return cast(Real, Fraction(plain))
    value = float(plain)
    is_whole = abs(value) >= _LAST_WHOLE_FLOAT and plain.lstrip("+-").isdecimal()
    return int(plain) if is_whole and int(plain) != value else value


def plain_floats(cells: list[str], mark: str | None) -> list[float] | None:
    """The quick way, for a column of plainly written numbers. None if it is not one."""
    text = "".join(cells)
    if "_" in text or not text.isascii() or (mark != "." and "." in text):
        return None
    try:
        numbers = list(map(float, cells))
    except ValueError:
        return None
    is_plain = all(map(isfinite, numbers)) and max(map(abs, numbers), default=0) < _LAST_WHOLE_FLOAT
    return numbers if is_plain else None


def escape_formula(cell: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if cell in ("+", "-") or plain_number(cell, "."):
        return cell
    start = unicodedata.normalize("NFKC", cell).lstrip()  # full-width signs count too
    is_formula = cell.startswith(("\t", "\r")) or start.startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
