"""The options for reading a table, and opening one of either kind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from ..errors import InputError, TooLargeError, listing
from ..inputs import arguments
from ..inputs.rows import as_items
from ..inputs.values import spelling_key
from ..textbook.linalg import Real
from .arff import Arff, is_arff_comment
from .cells import plain_floats, read_number
from .delimited import SAMPLE, Delimited, Expected, Sheet
from .files import Source, read_lines
from .libsvm_data import SparseLine, looks_sparse, sparse_rows

MAX_CHARACTERS = 1_000_000_000  # of a table that is held in memory
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class ReadOptions(NamedTuple):
    """The options that say how to read a file. Those that are None are worked out from the file."""

    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str | None = None
    na: Iterable[str] | None = None  # the cells that mean missing, besides an empty one
    skip: int = 0  # lines at the top
    ignore_case: bool = False

    @classmethod
    def of(cls, options: dict[str, Any]) -> ReadOptions:
        if unknown := set(options) - set(cls._fields):
            raise InputError(f"there is no option {listing(sorted(unknown))} for reading a table")
        na = options.get("na")
        if na is not None:
            cells = [na] if isinstance(na, str) else as_items(na, "na")
            na = [str(cell).strip() for cell in cells]
        return cls(**{**options, "na": na})

    def open(
        self, source: Source, expected: Expected, exact: bool, in_memory: bool
    ) -> Sheet | Iterator[SparseLine]:
        delimiter = _DELIMITERS.get(self.delimiter or "", self.delimiter)
        usual = expected.dialect
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise InputError(f"delimiter is {delimiter!r}; use one character, 'tab' or 'space'")
        if self.decimal is not None:
            arguments.choice("decimal", self.decimal, ".,")
        arguments.flag("ignore_case", self.ignore_case)
        lines = read_lines(source, self.encoding, likely_encoding=usual.encoding)
        lines = _limited(lines) if in_memory else lines
        skip = arguments.whole("skip", self.skip, 0)
        lines = ("\n" if n < skip else line for n, line in enumerate(lines))  # the numbers stay
        head = list(islice(lines, skip + SAMPLE))
        if all(map(is_arff_comment, head)):  # an ARFF file can open with pages of them
            head += islice(lines, 20 * SAMPLE)
        first = next((line for line in head if not is_arff_comment(line)), "")
        sheet: Sheet
        if first.lstrip().lower().startswith("@relation"):
            sheet = Arff(chain(head, lines), ignore_weights=expected.every_record)
        elif delimiter is None and usual.delimiter != ":" and looks_sparse(head[skip:]):
            return sparse_rows(chain(head, lines), exact)
        else:
            lines = chain(head, lines)
            sheet = Delimited(lines, delimiter, self.header, self.decimal, expected, skip)
        if (na := usual.na if self.na is None else self.na) is not None:
            sheet.missing = {"", *na, *(sheet.missing if isinstance(sheet, Arff) else ())}
        return sheet

    def shown_marks(self, sheet: Sheet, columns: dict[int, list[str]]) -> dict[int, str | None]:
        return dict.fromkeys(columns, self.decimal) if self.decimal else sheet.shown_marks(columns)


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
) -> list[Real]:
    """A column's cells, none of them missing, as numbers."""
    quick = None if exact else plain_floats(cells, mark)
    return quick or [
        read_number(cell, mark, f"line {line}, column {name!r}", exact)
        for cell, line in zip(cells, lines)
    ]


def find_column(wanted: str | int, names: list[str]) -> int:
    """A column by its name, or by its number from 1."""
    if isinstance(wanted, str):
        for same in (str, spelling_key):
            matches = [j for j, name in enumerate(names) if same(name) == same(wanted)]
            if len(matches) == 1:
                return matches[0]
    number = str(wanted)
    if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= len(names):
        return int(number) - 1
    hint = "; on the command line, put double quotes round a name that holds a comma"
    raise InputError(
        f"there is no column {wanted!r}; use a number from 1 to {len(names)}, or one of "
        f"{listing(map(repr, names), 20)}{hint if any(',' in name for name in names) else ''}"
    )
