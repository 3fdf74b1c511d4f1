"""What a whole column is: numbers, levels, labels, or something that no model should use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ..errors import InputError, listing
from ..inputs.values import folded
from .cells import has_unit, is_amount, is_date, is_number, plain_floats, read_number

MAX_UNASKED_LEVELS = 50
_ROW_NAMES = ("row.names", "rownames", "row_names", "Unnamed: 0")
_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|uuid)|index|row|#)|.*[a-z]I[Dd]")


def holds_numbers(cells: list[str]) -> bool:
    """Whether cells that are not missing are meant as numbers, despite any stray word."""
    if plain_floats(cells, "."):
        return True
    counts = Counter(cells)
    numbers = [cell for cell in counts if is_number(cell) or is_amount(cell)]
    n_words = len(cells) - sum(counts[cell] for cell in numbers)
    if len(counts) - len(numbers) > 10 and 10 * n_words > len(cells):  # too many to be strays
        return False
    return 2 * n_words <= len(cells) or 2 * len(numbers) > len(counts)


def why_unusable(name: str, cells: list[str], is_numeric: bool, is_first: bool) -> str | None:
    """The reason to leave a column out, given its cells that are not missing."""
    distinct = set(cells)
    if not cells:
        return "it is empty"
    if is_first and name in _ROW_NAMES:
        return "it holds row names"
    has_decimals = is_numeric and "." in "".join(cells)
    if _IDENTIFIER.fullmatch(name) and len(distinct) > 0.9 * len(cells) and not has_decimals:
        return "it is an identifier"
    if is_numeric:
        return None
    if 2 * sum(map(is_date, distinct)) > len(distinct):
        return "it holds dates"
    if (
        len(distinct) > MAX_UNASKED_LEVELS
        or (len(distinct) > 10 and 2 * len(distinct) > len(cells))
        or len(distinct) == len(cells) > 4
    ):
        return f"with {len(distinct):,} different values it looks like an identifier or free text"
    return None


def doubt_about(cells: list[str], is_numeric: bool) -> str | None:
    """What a reader should be told of a column that is used as it stands."""
    if is_numeric:
        suspicion = _suspected_of(cells)
        return suspicion and f"is used as a number, but may be {suspicion}; if so, --drop it"
    if 2 * sum(map(has_unit, set(cells))) > len(set(cells)):
        return "is used as levels of text; if it holds amounts, take the units out of its cells"
    return None


def _suspected_of(cells: list[str]) -> str | None:
    """What a column of whole numbers may be, other than a measurement."""
    if len(cells) < 10 or not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return None
    numbers = [int(cell) for cell in cells]
    if min(numbers) > 36526 and max(numbers) < 55153:  # the years 2000 to 2050
        return "a spreadsheet's dates"
    if numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return "row numbers"
    if min(numbers) > 9999 and len(set(numbers)) > 0.9 * len(numbers):
        return "an identifier"
    return None


def check_labels(name: str, labels: list[Any], notices: list[str]) -> None:
    """Catch a column that is not the target that was meant, and a label that is a slip."""
    counts = Counter(labels)
    if len(counts) == len(labels) > 4 or len(counts) > max(20, len(labels) / 2):
        raise InputError(
            f"column {name!r} has {len(counts):,} different values in {len(labels):,} rows, so it "
            "holds no classes; choose the --target"
        )
    if len(counts) == 1:
        notices.append(f"the target, column {name!r}, has only one class; --target chooses another")
    lonely = [repr(label) for label, count in counts.items() if count == 1]
    if len(labels) > 5 and lonely:
        notices.append(
            f"in column {name!r}, only one row has the label {listing(lonely)}; is that a slip?"
        )


def merged_spellings(name: str, cells: list[str], notices: list[str]) -> list[str]:
    """Text that differs only in case or spacing takes its commonest spelling."""
    groups: dict[str, list[str]] = {}
    for cell, _ in sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0])):
        groups.setdefault(folded(cell), []).append(cell)
    spelling = {cell: group[0] for group in groups.values() for cell in group}
    merged = [spelling[cell] for cell in cells]
    notice_merges(name, cells, merged, notices)
    return merged


def notice_merges(name: str, cells: list[str], values: list[Any], notices: list[str]) -> None:
    """Say so, if cells that were written differently have become one value."""
    readings = dict(zip(cells, values))
    counts = Counter(readings.values())
    merged = {cell: v for cell, v in readings.items() if counts[v] > 1 and cell != str(v)}
    if merges := [f"{cell!r} as {v!r}" for cell, v in merged.items()]:
        notices.append(
            f"in column {name!r}, read {listing(merges)}; --categorical keeps spellings apart"
        )


def are_codes(cells: list[str]) -> bool:
    """Whether digits have leading zeros, which would be lost in a number."""
    has_zeros = any(cell.startswith("0") and cell != "0" for cell in cells)
    return has_zeros and all(map(str.isdecimal, cells))


def numeric_labels(
    name: str, cells: list[str], lines: Sequence[int], mark: str | None
) -> list[Any]:
    """Integers if all are whole, so that "+1" and "1.0" are one class; otherwise floats."""
    values = {}
    for cell, line in zip(cells, lines):
        if cell not in values:
            values[cell] = Fraction(
                read_number(cell, mark, f"line {line}, column {name!r}", exact=True)
            )
    if all(value.denominator == 1 for value in values.values()):
        return [int(values[cell]) for cell in cells]
    if len(values) > 20 or len(values) == len(cells) > 4:
        raise InputError(
            f"column {name!r} has {len(values):,} different numbers, so it is a measurement, not "
            "a class; choose the --target"
        )
    return [float(values[cell]) for cell in cells]
