"""The options for reading a table, and opening one of either kind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import chain, islice
from typing import Any

from ..errors import InputError, TooLargeError, counted, listing
from ..inputs import arguments
from .cells import folded, plain_floats, read_number
from .delimited import SAMPLE, Sheet
from .files import Source, read_lines
from .libsvm_data import SparseRow, looks_sparse, sparse_rows

MAX_CHARACTERS = 1_000_000_000  # of a table that is held in memory
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Reading:
    """What would otherwise be worked out from the file."""

    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str | None = None

    @classmethod
    def of(cls, options: dict[str, Any]) -> Reading:
        if unknown := set(options) - {field.name for field in fields(cls)}:
            raise InputError(f"there is no option {listing(sorted(unknown))} for reading a table")
        return cls(**options)

    def open(
        self, source: Source, known: Collection[str], exact: bool, in_memory: bool
    ) -> Sheet | Iterator[SparseRow]:
        delimiter = _DELIMITERS.get(self.delimiter or "", self.delimiter)
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise InputError(f"delimiter is {delimiter!r}; use one character, 'tab' or 'space'")
        if self.decimal is not None:
            arguments.choice("decimal", self.decimal, ".,")
        lines = read_lines(source, self.encoding)
        lines = _limited(lines) if in_memory else lines
        head = list(islice(lines, SAMPLE))
        if delimiter is None and looks_sparse(head):
            return sparse_rows(chain(head, lines), exact)
        return Sheet(chain(head, lines), delimiter, self.header, known, self.decimal)

    def marks(self, sheet: Sheet, columns: dict[int, list[str]]) -> dict[int, str | None]:
        return (
            dict.fromkeys(columns, self.decimal) if self.decimal else sheet.decimal_marks(columns)
        )


def _limited(lines: Iterator[str]) -> Iterator[str]:
    total = 0
    for line in lines:
        total += len(line)
        if total > MAX_CHARACTERS:
            raise TooLargeError(
                f"the table passes the limit of {MAX_CHARACTERS:,} characters; use fewer rows"
            )
        yield line


def read_numbers(
    cells: list[str], mark: str | None, name: str, lines: Sequence[int], exact: bool
) -> list[Any]:
    """A column's cells, none of them missing, as numbers."""
    quick = None if exact else plain_floats(cells, mark)
    return quick or [
        read_number(cell, mark, f"line {line}, column {name!r}", exact)
        for cell, line in zip(cells, lines)
    ]


def find_column(wanted: str | int, names: list[str]) -> int:
    """A column by its name, or by its number from 1."""
    if isinstance(wanted, str):
        for matches in (
            [j for j, name in enumerate(names) if same(name) == same(wanted)]
            for same in (str, folded)
        ):
            if len(matches) == 1:
                return matches[0]
    number = str(wanted)
    if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= len(names):
        return int(number) - 1
    hint = "; on the command line, put double quotes round a name that holds a comma"
    raise InputError(
        f"there is no column {wanted!r}; use a number from 1 to {len(names)}, or one of "
        f"{listing(map(repr, names), 20)}{hint * any(',' in name for name in names)}"
    )


class Tally:
    """The rows that could not be used, counted by cause, for a notice."""

    def __init__(self) -> None:
        self.rows, self.first, self.causes = 0, 0, Counter[str]()

    def add(self, line: int, causes: list[str]) -> None:
        self.rows, self.first = self.rows + 1, self.first or line
        self.causes.update(causes)

    def notices(self, outcome: str) -> list[str]:
        causes = listing(f"{cause} ({count:,})" for cause, count in self.causes.most_common())
        return [
            f"{outcome} {counted(self.rows, 'row')}, the first on line {self.first}: {causes}"
        ] * bool(self.rows)
