"""From lines of text to named columns and records: the delimiter, the header, and what to skip."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ..errors import InputError, counted, listing
from ..inputs.rows import Dialect
from ..inputs.values import MISSING, spelling_key
from ..text import argument
from .cells import decimal_mark, is_number, is_word, plain_number
from .header import (
    commented_header,
    commonest,
    has_unheaded_row_names,
    is_comment,
    is_header,
    is_second_header,
    is_title,
    trimmed,
)
from .orange import Declaration, from_prefixes, from_rows
from .splitting import Line, choose_delimiter, split

SAMPLE = 200  # the records from which a file's form is judged
_TOTALS = ("total", "totals", "grandtotal", "sum")


class Expected(NamedTuple):
    """What the caller already knows about a file, which helps to settle how it is read."""

    names: Collection[str] = ()
    headers: Sequence[list[str]] = ()  # the forms of the training header, the shortest last
    dialect: Dialect = Dialect()  # that of a model's training file
    every_record: bool = False  # an answer is owed for each, so none may be skipped


class Sheet:
    """A table in a file. `names` are its columns, and iterating gives its records, once.

    A record that is not data, but that needs a row of output, has no cells.
    """

    names: list[str]
    notices: list[str]
    sample: list[list[str]]  # the first records
    delimiter = ","
    has_header = True
    declared: Mapping[int, Declaration] = {}  # what the file says of its own columns
    missing: Collection[str] = MISSING
    starts_with_numbers = False  # then a full row that starts with a word may not be data

    def __iter__(self) -> Iterator[Line]:
        raise NotImplementedError

    def is_declared_unused(self, j: int) -> bool:
        return j in self.declared and self.declared[j].kind in ("unused", "weight")

    def refuse_weights(self, dropped: Collection[int] = ()) -> None:
        """To fit or score weighted rows as if they were equal would give a wrong answer."""
        for j, declaration in self.declared.items():
            if declaration.kind == "weight" and j not in dropped:
                raise InputError(
                    f"the file declares {self.names[j]!r} as the rows' weights, which refclf does "
                    f"not read from files; to count each row once, {argument('drop', ...)} that "
                    "column when you fit"
                )

    def shown_marks(self, columns: dict[int, list[str]]) -> dict[int, str | None]:
        """Each column's own decimal mark, or failing that the one that the others agree on."""
        own = {j: decimal_mark(cells) for j, cells in columns.items()}
        shown = {mark for mark in own.values() if mark}
        return {j: mark or (min(shown) if len(shown) == 1 else None) for j, mark in own.items()}

    def default_mark(self, cells: list[str]) -> str | None:
        """The decimal mark of a column that shows none.

        With None, an ambiguous cell is an error.
        """
        return "." if self.delimiter != ";" and "," not in "".join(cells) else None


class Delimited(Sheet):
    """A table in CSV or a similar format."""

    def __init__(
        self,
        lines: Iterator[str],
        delimiter: str | None,
        header: bool | None,
        decimal: str | None,
        expected: Expected,
        skip: int,
    ) -> None:
        self.notices, self._expected = [], expected
        self._marks = {"#"}  # the first characters of comments
        self._rows_so_far: list[list[str]] = []  # to add up, if a last row may hold totals
        self._skipped: dict[str, tuple[int, int]] = {}  # for each kind of line: how many, the first
        blank, head = list(islice(lines, skip)), list(islice(lines, SAMPLE))
        if head and re.fullmatch(r"sep=.\n", head[0]):  # Excel's way to declare it
            delimiter, head[0] = delimiter or head[0][4], "\n"
        self.delimiter = delimiter or choose_delimiter(
            head, expected.names, decimal, expected.dialect.delimiter
        )
        self._opens_with_quotes = all(line[0] == '"' for line in head if line.strip())
        records = self._without_blank_lines(split(chain(blank, head, lines), self.delimiter))
        sample = list(islice(records, SAMPLE))
        if not any(any(cells) for _, cells in sample):
            if skip:
                raise InputError(
                    f"the file has nothing after line {skip}; lower {argument('skip', ...)}"
                )
            raise InputError("the file is empty; it needs a row for each observation")
        start = self._find_start(sample, header)
        self._pads_rows = False
        if self.has_header and sample[start + 2 :]:
            self._take_declarations(sample, start + 1)
        if self.has_header and header is None and is_second_header(self.sample):
            line = next(line for line, cells in sample if cells is self.sample[0])
            raise InputError(
                f"line {line} looks like a second header; if it is the one to use, give "
                f"{argument('skip', line - 1)}, and otherwise delete it"
            )
        firsts = [cells[0] for cells in self.sample if cells[0] not in MISSING]
        self.starts_with_numbers = 2 * sum(map(is_number, firsts)) > len(firsts)
        full_rows = (cells for _, cells in sample if len(trimmed(cells)) == len(self.names))
        self._first_cells = {cells[0] for cells in full_rows}
        self._may_end_in_total = sum(map(_is_total, firsts)) < 2
        top, below = sample[start][1], self.sample[:5] if self.has_header else []
        heads_numbers = any(is_word(a) and is_number(b) for x in below for a, b in zip(top, x))
        self._header = top if heads_numbers else None  # otherwise a copy of it could be data
        self._records = chain(sample[start + self.has_header :], records)

    def __iter__(self) -> Iterator[Line]:
        width = len(self.names)
        keeps_all = self._expected.every_record
        for (line, cells), is_last in _with_last_marked(self._records):
            if self._pads_rows and not is_comment(cells):  # Orange leaves out the last tabs
                cells = cells + [""] * (width - len(cells))
            kind = self._why_not_data(cells, is_last)
            if kind is None and (len(cells) < width or any(cells[width:])):
                raise InputError(
                    f"line {line} has {counted(len(cells), 'cell')}, and the table has {width} "
                    "columns; fix the line, quote cells that hold the delimiter, or set "
                    f"{argument('delimiter', ...)}; if the table starts lower down, give "
                    f"{argument('skip', ...)}"
                )
            if kind is None:
                if not keeps_all and not self.starts_with_numbers:
                    self._rows_so_far.append(cells)
                yield line, cells
            elif keeps_all and (kind != "comment line" or len(cells) == width > 1):
                yield line, []
            else:
                self._skip(kind, line)
        for kind, (count, first) in self._skipped.items():
            more = f", and {count - 1:,} more like it" if count > 1 else ""
            self.notices.append(f"skipped {kind} {first}{more}")

    def _why_not_data(self, cells: list[str], is_last: bool) -> str | None:
        """What kind of line a record is, such as a comment. None means that it is data."""
        width = len(self.names)
        keeps_all = self._expected.every_record
        is_odd = len(cells) != width or self.starts_with_numbers
        if not any(cells):
            return None if keeps_all and len(cells) >= width else "empty row on line"
        is_total = is_last and self._may_end_in_total and _is_total(cells[0])
        if is_total and (is_odd or (not keeps_all and self._holds_sums(cells))):
            return "the totals on line"
        if cells == self._header:  # files were joined
            return "repeated header on line"
        if not self.starts_with_numbers and cells[0] in self._first_cells:  # a row, cut short
            return None
        # "~5" is a value to fix, unless this file starts its comments with that mark.
        looks_like_data = len(cells) == width and is_number(cells[0][1:].strip())
        if is_odd and is_comment(cells) and (cells[0][0] in self._marks or not looks_like_data):
            self._marks.add(cells[0][0])
            return "comment line"
        if is_odd and width > 2 and not any(cells[1:]) and is_word(cells[0]):
            return "a lone cell of text on line"
        return None

    def _holds_sums(self, cells: list[str]) -> bool:
        """Whether a row has an empty cell, or a number that is the sum of its column."""
        for cell, column in zip(cells, zip(*self._rows_so_far)):
            mark = decimal_mark([cell, *column]) or "."
            total, *terms = (float(plain_number(c, mark) or 0) for c in (cell, *column))
            has_terms = sum(map(bool, terms)) > 1
            if not cell or (total and has_terms and abs(total - sum(terms)) <= abs(total) / 100):
                return True
        return False

    def _skip(self, kind: str, line: int) -> None:
        count, first = self._skipped.get(kind, (0, line))
        self._skipped[kind] = count + 1, first

    def _without_blank_lines(self, records: Iterable[Line]) -> Iterator[Line]:
        """With one column, a blank line between two others is a missing cell."""
        last = 0
        for line, cells in records:
            if self.delimiter == "\n" and cells:
                yield from ((blank, [""]) for blank in range(last + 1 if last else line, line))
                last = line
            if any(cells) or len(cells) > 1 or (cells and self.delimiter == "\n"):
                yield line, cells

    def _find_start(self, sample: list[Line], header: bool | None) -> int:
        """Find the header and the names, and return where the table starts in the sample."""
        filled = [i for i, (_, cells) in enumerate(sample) if any(cells)]
        expected = self._expected
        rows = [sample[i][1] for i in filled]
        top, names = _preamble(rows, expected.names)
        start, first = filled[top], names or rows[top]
        self.sample = [cells for cells in rows[top + 1 :] if not is_comment(cells)]
        if header is None:
            line, usual = sample[start][0], expected.dialect.header
            header = (bool(usual) and first in expected.headers) or is_header(
                line, first, self.sample, expected.names, usual
            )
        self.has_header = header
        self.names = self._name_columns(first, self.sample)
        if not header:
            self.sample.insert(0, first)
        keeps_all = expected.every_record and not header
        while keeps_all and start and len(sample[start - 1][1]) == len(first):
            start -= 1  # with no header below it, a full row is a record, however empty
        for line, cells in sample[:start]:
            if not any(cells):
                self._skip("empty row on line", line)
            elif is_comment(cells):
                self._skip("comment line", line)
                self._marks.add(cells[0][0])
            else:
                self._skip("title line", line)
        return start

    def _take_declarations(self, sample: list[Line], at: int) -> None:
        """Take Orange's rows of types and flags out of the sample, if they start at this place."""
        (line, types), (next_line, flags) = sample[at : at + 2]
        if len(types) != len(self.names):
            return
        readings = [(from_rows(types, flags), 2), (from_rows(types, None), 1)]
        if next_line > line + 1:  # the row of flags is a blank line
            readings = [(from_rows(types, []), 1)]
        for declared, n_rows in readings:
            if declared:
                self.declared, self._pads_rows = declared, True
                self.missing = {*MISSING, "~"}
                taken = [id(cells) for _, cells in sample[at : at + n_rows]]
                self.sample = [cells for cells in self.sample if id(cells) not in taken]
                del sample[at : at + n_rows]
                return

    def _name_columns(self, first: list[str], body: list[list[str]]) -> list[str]:
        may_split_numbers = self.delimiter == "," and not self._opens_with_quotes
        if self.has_header and has_unheaded_row_names(first, body, may_split_numbers):
            first = ["", *first]
            if len({cells[0] for cells in body}) < len(body):
                self.notices.append("the header is one cell short; the first column is 'row.names'")
        rows = [first, *(cells for cells in body if len(cells) == len(first))]
        width = max(max(len(trimmed(cells)) for cells in rows), 1)
        if self._expected.every_record and not self.has_header:  # a column may be all missing
            width = max(width, min(len(first), len(self._expected.headers[-1])))
        if width < len(first):
            self.notices.append(
                f"left out {counted(len(first) - width, 'empty column')} at the end"
            )
        if not self.has_header:
            return [f"V{j + 1}" for j in range(width)]
        first, self.declared = from_prefixes(first)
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


def _preamble(rows: list[list[str]], known: Collection[str]) -> tuple[int, list[str] | None]:
    """How many rows are titles and comments; and the names, if the next is a commented header."""
    width = commonest(len(trimmed(cells)) for cells in rows if not is_comment(cells))
    for i, cells in enumerate(rows[:-1]):
        below = rows[i + 1 : i + 21]
        if known and set(known) <= set(cells):
            return i, None
        if is_comment(cells):
            if names := commented_header(cells, below, width):
                return i, names
        elif not is_title(cells, below, width):
            return i, None
    return len(rows) - 1, None


def _is_total(cell: str) -> bool:
    return spelling_key(cell).rstrip(":") in _TOTALS


def _with_last_marked(records: Iterable[Line]) -> Iterator[tuple[Line, bool]]:
    """Each record, and whether it is the last that holds anything."""
    held: list[Line] = []
    for record in records:
        if any(record[1]) or len(held) > SAMPLE:
            yield from ((earlier, False) for earlier in held)
            held = []
        held.append(record)
    yield from ((record, i == 0) for i, record in enumerate(held))
