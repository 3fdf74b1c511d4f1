"""The labels and levels of a table: which spellings are one value, and which class a cell names."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any

from ..errors import InputError, counted, listing
from ..inputs.values import loose_spellings, spelling_key
from ..text import argument
from .cells import is_number, read_number
from .roles import holds_numbers


def read_labels(
    name: str,
    cells: list[str],
    lines: Sequence[int],
    mark: str | None,
    ignore_case: bool,
    notices: list[str],
) -> list[Any]:
    """The labels in a target column: numbers if all are numbers, and otherwise text."""
    has_leading_zeros = any(cell.startswith("0") and cell != "0" for cell in cells)
    are_codes = has_leading_zeros and all(map(str.isdecimal, cells))
    labels: list[Any]
    if holds_numbers(cells) and not are_codes:
        labels = _numeric_labels(name, cells, lines, mark)
        _report_merges(name, cells, labels, notices)
    else:
        labels = merge_spellings(name, cells, ignore_case, notices)
    counts = Counter(labels)
    if len(counts) == len(labels) > 4 or len(counts) > max(20, len(labels) / 2):
        raise InputError(
            f"column {name!r} has {len(counts):,} different values in {len(labels):,} rows, so it "
            f"holds no classes; choose the {argument('target', ...)}"
        )
    if len(counts) == 1:
        notices.append(
            f"the target, column {name!r}, has only one class; {argument('target', ...)} chooses "
            "another"
        )
    lonely = [repr(label) for label, count in counts.items() if count == 1]
    if len(labels) > 5 and lonely:
        notices.append(
            f"in column {name!r}, only one row has the label {listing(lonely)}; is that a slip?"
        )
    return labels


def merge_spellings(
    name: str, cells: list[str], ignore_case: bool, notices: list[str]
) -> list[str]:
    """The cells, with each slip of case, spacing or punctuation given the commonest spelling."""
    groups = _group_spellings(cells, spelling_key)
    if not ignore_case:
        refuse_unless_slips(name, cells, spelling_key)
    commonest = {cell: next(iter(group)) for group in groups for cell in group}
    merged = [commonest[cell] for cell in cells]
    _report_merges(name, cells, merged, notices)
    return merged


def refuse_unless_slips(name: str, cells: list[str], value_of: Callable[[str], Hashable]) -> None:
    """Refuse spellings that would become one value, unless the rarer one is plainly a slip."""
    groups = _group_spellings([*map(_as_printed, cells)], value_of)
    for group in groups:
        (usual, n_usual), *others = group.items()
        if all(re.fullmatch(r"[+-]?\d+([.,]0*)?", cell) for cell in group):  # as 1, +1 and 1.0
            continue
        for other, n_other in others:
            is_stray = n_other == 1 and n_usual >= 3
            is_rare = n_other <= min(n_usual / 10, max(3, n_usual / 100))
            if len(groups) == 1 or not (is_stray or is_rare):
                merge = (
                    "write them alike"
                    if is_number(usual)
                    else f"give {argument('ignore_case', True)}"
                )
                raise InputError(
                    f"column {name!r} has {usual!r} in {counted(n_usual, 'row')} and {other!r} in "
                    f"{n_other:,}; {merge} if they mean the same, or name the column in "
                    f"{argument('categorical', ...)} to keep them apart"
                )


def match_label(cell: str, classes: list[Any]) -> Any:
    """The class that a cell names, or else the cell as a label that the model does not know."""
    written = {str(label): label for label in classes}
    spelling = cell if cell in written else loose_spellings(list(written)).get(spelling_key(cell))
    if spelling is not None:
        return written[spelling]
    if isinstance(classes[0], str) or not is_number(cell):
        return cell
    exact = Fraction(read_number(cell, "," if "," in cell else ".", "the target", exact=True))
    value = int(exact) if exact.denominator == 1 else float(exact)
    return next((label for label in classes if label == value), value)


def _as_printed(cell: str) -> str:
    """Text without the differences that a reader cannot see."""
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _group_spellings(cells: list[str], value_of: Callable[[str], Hashable]) -> list[dict[str, int]]:
    """For each value, the count of each of its spellings, with the commonest first."""
    groups: dict[Hashable, dict[str, int]] = defaultdict(dict)
    for cell, count in sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0])):
        groups[value_of(cell)][cell] = count
    return list(groups.values())


def _report_merges(name: str, cells: list[str], values: list[Any], notices: list[str]) -> None:
    readings = dict(zip(cells, values))
    counts = Counter(readings.values())
    merged = {c: v for c, v in readings.items() if counts[v] > 1 and _as_printed(c) != str(v)}
    if merges := [f"{cell!r} as {v!r}" for cell, v in merged.items()]:
        notices.append(
            f"in column {name!r}, read {listing(merges)}; {argument('categorical', ...)} keeps "
            "spellings apart"
        )


def _numeric_labels(
    name: str, cells: list[str], lines: Sequence[int], mark: str | None
) -> list[Any]:
    """Integers if all are whole, and otherwise floats."""
    values: dict[str, float] = {}
    for cell, line in zip(cells, lines):
        if cell not in values:
            exact = Fraction(read_number(cell, mark, f"line {line}, column {name!r}", exact=True))
            values[cell] = values[_as_printed(cell)] = (
                int(exact) if exact.denominator == 1 else float(exact)
            )
    if all(isinstance(value, int) for value in values.values()):
        refuse_unless_slips(name, cells, values.__getitem__)
        return [values[cell] for cell in cells]
    if len(values) > 20 or len(values) == len(cells) > 4:
        raise InputError(
            f"column {name!r} has {len(values):,} different numbers, so it is a measurement, not "
            f"a class; choose the {argument('target', ...)}"
        )
    refuse_unless_slips(name, cells, values.__getitem__)
    return [float(values[cell]) for cell in cells]
