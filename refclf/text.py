"""Numbers and tables as text, for summaries and messages."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from decimal import Context, Decimal
from fractions import Fraction

_LONGEST_BITS = 10_000  # Python refuses to print much longer integers


def number(value: object, digits: int = 6) -> str:
    """A float to some significant digits, and anything else in full.

    >>> number(2 / 3), number(Fraction(2, 3)), number(-0.0)
    ('0.666667', '2/3', '0')
    """
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, Fraction) and is_too_long(value):
        return f"about {Context(prec=20).divide(Decimal(value.numerator), value.denominator)}"
    return str(value)


def rounded(value: float | Fraction) -> str:
    """Any finite number to six digits, even past the range of floats.

    >>> rounded(Fraction(2, 3)), rounded(Fraction(10**400))
    ('0.666667', '1e+400')
    """
    if -1e300 < value < 1e300:
        return number(float(value))
    return f"{Context(prec=6).divide(*value.as_integer_ratio()).normalize():g}"


def _in_python(name: str, value: object) -> str:
    if value is None:
        return name
    return f"{name}={'...' if value is ... else repr(value)}"


# How advice spells an argument. The command line sets this, for as long as a command runs.
SPELLING: ContextVar[Callable[[str, object], str]] = ContextVar("spelling", default=_in_python)


def argument(name: str, value: object = None) -> str:
    """An argument or an estimator that a message advises, as its reader would type it.

    >>> argument("variance", "ml")
    "variance='ml'"
    """
    return SPELLING.get()(name, value)


def as_html(text: str) -> str:
    """For a notebook, as it prints."""
    from html import escape  # a command need not load it

    return f"<pre>{escape(text)}</pre>"


def printable(text: str) -> str:
    r"""A label must not start a line of its own, or drive a terminal.

    >>> print(printable("a\nb"))
    a\nb
    """
    if text.isprintable():
        return text
    return re.sub(
        "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda c: ascii(c[0])[1:-1], text
    )


def is_too_long(value: Fraction) -> bool:
    """Whether a fraction is too long to write in decimal digits."""
    return max(abs(value.numerator), value.denominator).bit_length() > _LONGEST_BITS


def table(rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns: the first to the left, the rest to the right."""
    cells = [[printable(number(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def facts(rows: Iterable[tuple[str, object]]) -> str:
    """One line for each name and its value."""
    return "\n".join(f"{name:<16} {printable(number(value))}" for name, value in rows)
