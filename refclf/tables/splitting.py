"""From lines of text to cells: finding the delimiter, and splitting at it."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from ..errors import InputError
from .cells import is_number
from .files import MAX_LINE
from .header import commonest, is_comment

Line = tuple[int, list[str]]  # a line number, and the cells there

_DELIMITERS = "\t;,| "  # in order of preference; a space means any run of spaces and tabs
_ALIGNED = re.compile(r'"((?:[^"]|"")*)"(?!\S)|([^ \t\n]+)')
_END = "\ufffe"  # an unclosed quote swallows this line, which gives it away


def split(lines: Iterable[str], delimiter: str) -> Iterator[Line]:
    """Records of stripped cells. A delimiter of newline means that there is one column."""
    lines = (_with_doubled_quotes(line, delimiter) if '\\"' in line else line for line in lines)
    lines = (_with_double_quotes(line, delimiter) if "'" in line else line for line in lines)
    if delimiter not in " \n":
        return _split_csv(lines, delimiter)
    return enumerate(map(_aligned if delimiter == " " else _alone, lines), start=1)


def _aligned(line: str) -> list[str]:
    return [quoted.replace('""', '"').strip() or bare for quoted, bare in _ALIGNED.findall(line)]


def _alone(line: str) -> list[str]:
    cell = line.strip()
    return [cell.strip('"').replace('""', '"')] if cell else []


def _with_doubled_quotes(line: str, delimiter: str) -> str:
    """R writes a quote after a backslash. In CSV such a quote ends its cell, or is doubled."""
    is_inside = re.search(rf'\\"[^"\n{re.escape(delimiter)}]', line)
    return line.replace('\\"', '""') if is_inside or line.count('"') % 2 else line


def _with_double_quotes(line: str, delimiter: str) -> str:
    """Put each cell that is wholly in single quotes into double quotes, as R reads it."""
    edge = r" \t" if delimiter == " " else re.escape(delimiter)
    in_single_quotes = rf"(?<![^{edge}]) *'((?:[^'\\]|''|\\.)*)' *?(?![^{edge}\n])"

    def requoted(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        return '"' + re.sub(r"['\\]'", "'", match[1]).replace('"', '""') + '"'

    return re.sub(rf'"[^"]*(?:"|$)|{in_single_quotes}', requoted, line)


def _split_csv(lines: Iterable[str], delimiter: str) -> Iterator[Line]:
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
    while True:
        start, usual = reader.line_num + 1, csv.field_size_limit(MAX_LINE)  # the limit is global
        try:
            cells = next(reader)
            if cells[-1:] and cells[-1].endswith(_END) and cells != [_END]:
                raise csv.Error("a quote opens here and never closes")
        except csv.Error as error:
            raise InputError(f"line {start}: {error}; fix its quotes") from None
        finally:
            csv.field_size_limit(usual)
        if cells == [_END]:
            return
        yield start, [cell.strip() for cell in cells]


def choose_delimiter(
    head: list[str], known: Collection[str], decimal: str | None, usual: str | None
) -> str:
    """The delimiter that gives the most even rows of the cleanest cells."""
    lines = [line for line in head if line.strip() and not is_comment([line])]
    if lines and lines[0].strip().strip('"') in known:
        return "\n"
    merits: dict[str, float] = {}
    for delimiter in dict.fromkeys(_DELIMITERS + (usual or "").strip("\n")):
        if delimiter == decimal and not any('"' in line for line in lines):
            continue  # a comma can be both only if numbers are in quotes
        rows: list[list[str]] = []
        with suppress(InputError):  # the head may end inside a quoted cell
            rows += (cells for _, cells in islice(split(lines, delimiter), 50) if any(cells))
        width = commonest(map(len, rows))
        cells = [cell for row in rows if len(row) == width for cell in row[:40] if cell]
        if width > 1 and cells:
            merits[delimiter] = _merit(delimiter, rows, width, cells)
    return max(merits, key=merits.__getitem__, default="\n")  # with none, there is one column


def _merit(delimiter: str, rows: list[list[str]], width: int, cells: list[str]) -> float:
    """How well a delimiter splits the rows. The criteria are in order of their weight."""
    words = [cell for cell in cells if not is_number(cell)]
    has_usual_width = sum(len(row) == width for row in rows) / len(rows)
    is_not_a_number = len(words) / len(cells)
    holds_another_delimiter = sum(any(c in word for c in '\t;,"') for word in words) / len(cells)
    is_space = delimiter == " "  # text has spaces in it anyway
    return 2 * has_usual_width - is_not_a_number - holds_another_delimiter - 0.2 * is_space
