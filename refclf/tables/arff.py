"""ARFF, the format of Weka and OpenML. Its header gives names and types.

The rules are those of Weka's reader. Commas or spaces separate values, and % starts a comment.
A bare ? is missing, and so is NaN in a column of numbers. A row in braces lists places and values:
an absent number is 0, and an absent level is the first declared. {5} after a row is its weight.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..errors import InputError, counted
from .delimited import SAMPLE, Sheet
from .orange import Declaration, Kind
from .splitting import Line

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*" """.strip()
_ATTRIBUTE = rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)"
_VALUE = rf"{_QUOTED}|[^,\s]+"
_BEFORE_COMMENT = rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*"
_ENTRY = rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^,\s}}]+)\s*,?"
_WEIGHT = r"[,\s]\s*\{\s*(\d+\.?\d*(?:[eE][+-]?\d+)?|\.\d+)\s*\}$"
_MISSING = "\0?"  # a bare ?, as no text can spell it
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def is_arff_comment(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("%")


class Arff(Sheet):
    missing = (_MISSING,)

    def __init__(self, lines: Iterable[str], ignore_weights: bool) -> None:
        numbered = ((n, line) for n, line in enumerate(lines, 1) if not is_arff_comment(line))
        self._lines = ((n, _without_comment(line)) for n, line in numbered)
        self._ignore_weights = ignore_weights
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
                    f"line {n} is not an @attribute, and the ARFF header has not ended in @data"
                )
        if not self.names or len(set(self.names)) < len(self.names):
            raise InputError("the ARFF header must give each attribute a name of its own")
        self.declared = dict(enumerate(map(Declaration, kinds)))
        self._first = list(islice(self._rows(), SAMPLE))
        self.sample = [cells for _, cells in self._first]

    def __iter__(self) -> Iterator[Line]:
        return chain(self._first, self._rows())

    def default_mark(self, cells: list[str]) -> str:
        return "."

    def _without_weight(self, text: str, n: int) -> str:
        weight = re.search(_WEIGHT, text)
        if weight and float(weight[1]) != 1 and not self._ignore_weights:
            raise InputError(
                f"line {n} has the weight {{{weight[1]}}}, and refclf does not read weights from "
                "files; delete the weights to count each row once, or repeat the rows"
            )
        return text[: weight.start()].rstrip(", \t") if weight else text

    def _kind(self, declaration: str, n: int) -> Kind:
        if declaration.startswith("{") and "}" in declaration:
            listed = self._without_weight(declaration, n)[1:].rpartition("}")[0]
            levels = [*_between_commas(listed) * ("," in listed), *_values(listed)]
            self._levels[len(self.names)] = {_MISSING, *levels}
            self._absent.append(levels[0] if levels else _MISSING)
            return "level"
        declaration = self._without_weight(declaration, n)
        word = re.split(r"\W", declaration)[0].lower()
        if word not in ("numeric", "real", "integer", "string", "date"):
            raise InputError(
                f"line {n}: refclf does not read ARFF attributes of type {declaration!r}"
            )
        self._absent.append(_MISSING if word in ("string", "date") else "0")
        return "unused" if word in ("string", "date") else "number"

    def _rows(self) -> Iterator[Line]:
        for n, line in self._lines:
            line = self._without_weight(line, n)
            cells = self._sparse_cells(line, n) if line.startswith("{") else _values(line)
            if len(cells) > len(self.names):  # other programs leave spaces in values unquoted
                cells = _between_commas(line)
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
            nans = [c == "NaN" and j not in self._levels for j, c in enumerate(cells)]
            yield n, [_MISSING if is_nan else c for c, is_nan in zip(cells, nans)]

    def _sparse_cells(self, line: str, n: int) -> list[str]:
        cells, at = list(self._absent), 1
        while (entry := re.compile(_ENTRY).match(line, at)) and int(entry[1]) < len(cells):
            cells[int(entry[1])], at = _value(entry[2]), entry.end()
        if not re.fullmatch(r"\s*\}", line[at:]):
            raise InputError(
                f"line {n} is not a sparse ARFF row: {{place value, ...}}, with places from 0 to "
                f"{len(cells) - 1}"
            )
        return cells


def _without_comment(line: str) -> str:
    return (re.findall(_BEFORE_COMMENT, line)[0] if "%" in line else line).strip()


def _values(text: str) -> list[str]:
    return [*map(_value, re.findall(_VALUE, text))]


def _between_commas(text: str) -> list[str]:
    return [_value(cell.strip()) for cell in re.findall(rf"\s*({_QUOTED}|[^,\t]+)", text)]


def _value(cell: str) -> str:
    return _MISSING if cell == "?" else _unquoted(cell)


def _unquoted(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
