"""From lines of text to named columns and records: the delimiter, the header, and what to skip."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from ..errors import InputError, counted, listing
from .cells import MISSING, decimal_mark, folded, is_number, is_word
from .header import (
    commented_header,
    commonest,
    has_unheaded_row_names,
    is_comment,
    is_header,
    is_title,
    trimmed,
)

Record = tuple[int, list[str]]  # a line number, and the cells there

SAMPLE = 200  # the records from which a file's form is judged
_DELIMITERS = "\t;,| "  # in order of preference; a space means any run of spaces and tabs
_TOTALS = ("total", "totals", "grandtotal", "sum")
_ALIGNED = re.compile(r'"((?:[^"]|"")*)"(?!\S)|([^ \t\n]+)')


class Sheet:
    """A delimited file. `names` are its columns, and iterating gives its records, once.

    `known` are column names that the caller expects, which settles doubts about the header.
    """

    def __init__(
        self,
        lines: Iterator[str],
        delimiter: str | None,
        header: bool | None,
        known: Collection[str],
        decimal: str | None,
    ) -> None:
        self.notices: list[str] = []
        self._skipped: dict[
            str, tuple[int, int]
        ] = {}  # for each kind of line: how many, and the first
        head = list(islice(lines, SAMPLE))
        if head and re.fullmatch(r"sep=.\n", head[0]):  # Excel's way to declare it
            delimiter, head[0] = delimiter or head[0][4], "\n"
        self.delimiter = delimiter or _choose_delimiter(head, known, decimal)
        records = self._not_empty(_split(chain(head, lines), self.delimiter))
        sample = list(islice(records, SAMPLE))
        if not sample:
            raise InputError("the file is empty; it needs a row for each observation")
        sample = self._without_preamble(sample, known)
        body = [cells for _, cells in sample[1:] if not is_comment(cells)]
        self.has_header = is_header(*sample[0], body, known) if header is None else header
        self.names = self._name_columns(sample[0][1], body)
        firsts = [cells[0] for cells in body if cells[0] not in MISSING]
        # Then a full row that starts with a comment mark, or is a lone word, cannot be data.
        self.starts_with_numbers = 2 * sum(map(is_number, firsts)) > len(firsts)
        self._records: Iterable[Record] = chain(sample[self.has_header :], records)
        if sum(folded(cell) in _TOTALS for cell in firsts) < 2:
            self._records = self._without_total(iter(self._records))

    def __iter__(self) -> Iterator[Record]:
        width = len(self.names)
        for line, cells in self._records:
            is_aside = len(cells) != width or self.starts_with_numbers
            if is_aside and is_comment(cells):
                self._skip("comment line", line)
            elif is_aside and width > 2 and not any(cells[1:]) and is_word(cells[0]):
                self._skip("line of text", line)
            elif len(cells) < width or any(cells[width:]):
                raise InputError(
                    f"line {line} has {counted(len(cells), 'cell')}, and the table has {width} "
                    "columns; mend the line, quote cells that hold the delimiter, or set "
                    "--delimiter"
                )
            else:
                yield line, cells
        for kind, (count, first) in self._skipped.items():
            self.notices.append(
                f"skipped {kind} {first}" + f", and {count - 1:,} more like it" * (count > 1)
            )

    def decimal_marks(self, columns: dict[int, list[str]]) -> dict[int, str | None]:
        """Each column's own decimal mark; failing that the file's; None if that is in doubt."""
        own = {j: decimal_mark(cells) for j, cells in columns.items()}
        shown = set(own.values()) - {None}
        for j, cells in columns.items():
            if own[j] is None and len(shown) == 1:
                own[j] = min(mark for mark in shown if mark)
            elif own[j] is None and self.delimiter != ";" and "," not in "".join(cells):
                own[j] = "."
        return own

    def _skip(self, kind: str, line: int) -> None:
        count, first = self._skipped.get(kind, (0, line))
        self._skipped[kind] = count + 1, first

    def _without_total(self, records: Iterator[Record]) -> Iterator[Record]:
        last = next(records, None)
        for record in records:
            yield last or record
            last = record
        if last and folded(last[1][0]).rstrip(":") in _TOTALS:
            self._skip("the totals on line", last[0])
        elif last:
            yield last

    def _not_empty(self, records: Iterable[Record]) -> Iterator[Record]:
        for line, cells in records:
            if any(cells) or (cells and self.delimiter == "\n"):
                yield line, cells
            elif len(cells) > 1:
                self._skip("empty row on line", line)

    def _without_preamble(self, sample: list[Record], known: Collection[str]) -> list[Record]:
        """The records after any titles and comments."""
        rows = [cells for _, cells in sample]
        width = commonest(len(trimmed(cells)) for cells in rows if not is_comment(cells))
        for i, (line, cells) in enumerate(sample[:-1]):
            below = rows[i + 1 : i + 21]
            if known and set(known) <= set(cells):
                return sample[i:]
            if is_comment(cells):
                if names := commented_header(cells, below, width):
                    return [(line, names), *sample[i + 1 :]]
                self._skip("comment line", line)
            elif is_title(cells, below, width):
                self._skip("title line", line)
            else:
                return sample[i:]
        return sample[-1:]

    def _name_columns(self, first: list[str], body: list[list[str]]) -> list[str]:
        if self.has_header and has_unheaded_row_names(first, body, self.delimiter):
            first = ["", *first]
        rows = [first, *(cells for cells in body if len(cells) == len(first))]
        width = max(max(len(trimmed(cells)) for cells in rows), 1)
        if width < len(first):
            self.notices.append(
                f"left out {counted(len(first) - width, 'empty column')} at the end"
            )
        if not self.has_header:
            return [f"V{j + 1}" for j in range(width)]
        names, seen = [], Counter[str]()
        for j, cell in enumerate(first[:width]):
            name = base = " ".join(cell.split()) or (f"V{j + 1}" if j else "row.names")
            while seen[name]:
                name, seen[base] = f"{base}.{seen[base]}", seen[base] + 1
            seen[name] += 1
            names.append(name)
        if repeated := [repr(name) for name, count in seen.items() if count > 1]:
            self.notices.append(
                f"the header repeats {listing(repeated)}; the later ones end in .1, .2 and so on"
            )
        return names


def _split(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    """Records of stripped cells. A delimiter of newline means that there is one column."""
    if delimiter in " \n":
        for number, line in enumerate(lines, start=1):
            if delimiter == "\n":
                yield number, [line.strip().strip('"')] if line.strip() else []
            else:
                yield (
                    number,
                    [
                        quoted.replace('""', '"').strip() or bare
                        for quoted, bare in _ALIGNED.findall(line)
                    ],
                )
        return
    end = "\ufffe"  # an unclosed quote swallows this line, which gives it away
    reader, start = csv.reader(chain(lines, [end]), delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if cells == [end]:
                return
            if cells and cells[-1].endswith(end):
                raise csv.Error("a quote opens here and never closes")
            yield start, [cell.strip() for cell in cells]
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {start}: {error}; mend its quotes") from None


def _choose_delimiter(head: list[str], known: Collection[str], decimal: str | None) -> str:
    """The one that gives the most even rows of the cleanest cells."""
    lines = [line for line in head if line.strip() and not is_comment([line])]
    if lines and lines[0].strip().strip('"') in known:
        return "\n"
    merits = {"\n": 0.0}
    for delimiter in _DELIMITERS:
        if delimiter == decimal and not any('"' in line for line in lines):
            continue  # a comma can be both only if numbers are in quotes
        rows: list[list[str]] = []
        with suppress(InputError):  # the head may end inside a quoted cell
            rows += (cells for _, cells in islice(_split(lines, delimiter), 50) if any(cells))
        width = commonest(map(len, rows))
        cells = [cell for row in rows if len(row) == width for cell in row[:40] if cell]
        if width > 1 and cells:
            words = [cell for cell in cells if not is_number(cell)]
            unsplit = sum(any(other in cell for other in '\t;,"') for cell in words)
            evenness = sum(len(row) == width for row in rows) / len(rows)
            merits[delimiter] = (
                4 + 2 * evenness - (len(words) + unsplit) / len(cells) - 0.2 * (delimiter == " ")
            )
    return max(merits, key=merits.__getitem__)
