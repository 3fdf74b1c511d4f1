"""ARFF, the format of Weka and OpenML. Its header gives names and types.

The rules are those of Weka's reader. Only a bare ? is missing. A row in braces lists places and
values: an absent number is 0, and an absent level the first declared. {5} after a row is a weight.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..errors import InputError, counted
from .delimited import SAMPLE, Sheet
from .header import Declared
from .splitting import Line

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*" """.strip()
_ATTRIBUTE = rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)"
_CELL = rf"[ ]*({_QUOTED}|[^,\t%]*?)[ ]*(,\s*|\t\s*,?\s*|%.*|$)"
_ENTRY = rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^,\s}}]+)\s*,?"
_WEIGHT = r"[,\s]\s*\{\s*[\d.eE+-]+\s*\}\s*(%.*)?$"
_UNWEIGHTED = "the file gives rows a weight, which is not read: each row counts once"
_GAP = "\0?"  # a bare ?, as no text can spell it
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def is_arff_comment(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("%")


class Arff(Sheet):
    missing = (_GAP,)

    def __init__(self, lines: Iterable[str]) -> None:
        numbered = enumerate(lines, start=1)
        self._lines = ((n, line.strip()) for n, line in numbered if not is_arff_comment(line))
        self.names, self.notices = [], []
        self._levels: dict[int, set[str]] = {}
        self._absent: list[str] = []  # what a sparse row means by leaving each column out
        kinds = []
        for n, line in self._lines:
            if line.lower().startswith("@data"):
                break
            if match := re.fullmatch(_ATTRIBUTE, line):
                kinds.append(self._kind(match[2], n))
                self.names.append(_unquoted(match[1]))
            elif not line.lower().startswith("@relation"):
                raise InputError(
                    f"line {n} is no @attribute, and the ARFF header has not ended in @data"
                )
        if not self.names or len(set(self.names)) < len(self.names):
            raise InputError("the ARFF header must give each attribute a name of its own")
        self.declared = Declared(kinds)
        self._first = list(islice(self._rows(), SAMPLE))
        self.sample = [cells for _, cells in self._first]

    def __iter__(self) -> Iterator[Line]:
        return chain(self._first, self._rows())

    def default_mark(self, cells: list[str]) -> str:
        return "."

    def _kind(self, declaration: str, n: int) -> str:
        declaration = re.sub(_WEIGHT, "", declaration)  # an attribute can have one too
        if declaration.startswith("{") and "}" in declaration:
            levels = _cells(declaration[1 : declaration.rindex("}")].strip())
            self._levels[len(self.names)] = {_GAP, *levels}
            self._absent.append(levels[0])
            return "level"
        word = re.split(r"\W", declaration)[0].lower()
        if word not in ("numeric", "real", "integer", "string", "date"):
            raise InputError(
                f"line {n}: refclf does not read ARFF attributes of type {declaration!r}"
            )
        self._absent.append(_GAP if word in ("string", "date") else "0")
        return "other" if word in ("string", "date") else "number"

    def _rows(self) -> Iterator[Line]:
        for n, line in self._lines:
            if weight := re.search(_WEIGHT, line):
                line = line[: weight.start()].rstrip(", \t")
                if _UNWEIGHTED not in self.notices:
                    self.notices.append(_UNWEIGHTED)
            cells = self._sparse_cells(line, n) if line.startswith("{") else _cells(line)
            if cells[len(self.names) :] == [""]:
                cells.pop()
            if len(cells) != len(self.names):
                raise InputError(
                    f"line {n} has {counted(len(cells), 'cell')}, and the ARFF header has "
                    f"{len(self.names)} attributes"
                )
            for j, levels in self._levels.items():
                if cells[j] not in levels:
                    raise InputError(
                        f"line {n}: the ARFF header does not list {cells[j]!r} for "
                        f"{self.names[j]!r}"
                    )
            yield n, cells

    def _sparse_cells(self, line: str, n: int) -> list[str]:
        cells, at = list(self._absent), 1
        while (entry := re.compile(_ENTRY).match(line, at)) and int(entry[1]) < len(cells):
            cells[int(entry[1])], at = _value(entry[2]), entry.end()
        if not re.fullmatch(r"\s*\}\s*(%.*)?", line[at:]):
            raise InputError(
                f"line {n} is no sparse ARFF row: {{place value, ...}}, with places from 0 to "
                f"{len(cells) - 1}"
            )
        return cells


def _cells(text: str) -> list[str]:
    cells = []
    for match in re.finditer(_CELL, text):
        cells.append(_value(match[1]))
        if not match[2] or match[2].startswith("%"):
            break
    return cells


def _value(cell: str) -> str:
    return _GAP if cell == "?" else _unquoted(cell)


def _unquoted(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
