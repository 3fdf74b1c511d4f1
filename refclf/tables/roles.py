"""The role of each column of a table: the target, a feature of numbers or of levels, or neither.

A role is guessed only when any other would be absurd. Otherwise the error names the option that
chooses it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from math import gcd
from typing import Literal, NamedTuple, Union

from ..errors import InputError
from ..inputs.values import COUNTER_NAME, IDENTIFIER_NAME, THING, words_of
from ..text import argument
from .cells import is_amount, is_date, is_number, plain_floats, plain_number, unit_of
from .delimited import Sheet
from .reading import find_column

Column = Union[str, int]  # a name, or a number from 1
Cells = Mapping[int, Sequence[str]]  # the cells of each column
Role = Literal["number", "level", "label", "as written"]

_SPREADSHEET_DATES = range(36526, 55153)  # the years 2000 to 2050
_NOT_A_TARGET = re.compile(r"\b(note|comment|remark)s?\b|^(v|unnamed|column) ?\d+$")


class ColumnOptions(NamedTuple):
    """What the caller said about the columns."""

    target: Column | None
    features: list[Column] | None
    drop: list[Column]
    categorical: list[Column]
    groups: Column | None

    def find_target(self, sheet: Sheet, cells: Cells) -> int:
        """By default, the declared target or the last column that is not dropped.

        An empty column of notes, or one with no name, is passed over.
        """
        if self.target is not None:
            return find_column(self.target, sheet.names)
        dropped = {find_column(column, sheet.names) for column in self.drop}
        declared = [j for j, kind in sheet.declared.items() if kind.is_target and j not in dropped]
        if len(declared) > 1:
            raise InputError(
                "the file declares several class columns; choose one with "
                f"{argument('target', ...)}"
            )
        if declared:
            return declared[0]
        usable = [j for j in cells if j not in dropped and not sheet.is_declared_unused(j)]
        target = max((j for j in usable if any(cells[j])), default=0)
        for name in (sheet.names[j] for j in usable if j > target):
            if any(cells[target]) and not _NOT_A_TARGET.search(words_of(name)):
                raise InputError(
                    f"column {name!r} is empty, so this file may have no labels; if they are in "
                    f"another column, name it in {argument('target', ...)}"
                )
        return target

    def candidates(self, names: list[str], target: int | None) -> list[int]:
        """The columns that the options allow as features."""
        dropped = {find_column(column, names) for column in self.drop}
        if self.features is None:
            return [j for j in range(len(names)) if j != target and j not in dropped]
        chosen = dict.fromkeys(find_column(column, names) for column in self.features)
        if target in chosen:
            raise InputError(
                f"column {names[target or 0]!r} is the target, so it cannot be a feature; choose "
                f"another {argument('target', ...)}"
            )
        return [j for j in chosen if j not in dropped]

    def is_categorical(self, j: int, names: list[str]) -> bool:
        return any(find_column(column, names) == j for column in self.categorical)

    def feature_roles(self, sheet: Sheet, cells: Cells, target: int) -> dict[int, Role]:
        """The role of each feature. A column that is left out gets a notice."""
        roles: dict[int, Role] = {}
        suspects = {}
        for j in self.candidates(sheet.names, target):
            present = [cell for cell in cells[j] if cell not in sheet.missing]
            if self.is_categorical(j, sheet.names):
                roles[j] = "as written"
            elif role := _feature_role(sheet, j, present, was_named=self.features is not None):
                roles[j] = role
                if self.features is None and (kind := _may_be(sheet.names[j], present, role)):
                    suspects[sheet.names[j]] = kind
        if not roles:
            causes = [f"there is no feature beside the target {sheet.names[target]!r}"]
            first, second, third = (argument(o, ...) for o in ("delimiter", "features", "drop"))
            advice = f"check {first}, {second} and {third}"
            raise InputError("; ".join([*causes, *sheet.notices, advice]))
        if suspects and len(roles) > 1:  # to leave out the only feature would be absurd
            found = ", and ".join(f"column {n!r} may hold {kind}" for n, kind in suspects.items())
            raise InputError(
                f"{found}; a model could learn the labels from that alone, so leave it out with "
                f"{argument('drop', ...)} (or, to cross-validate, {argument('groups', ...)}), or "
                f"keep it by listing the columns to use in {argument('features', ...)}"
            )
        return roles

    def repeated_identifiers(self, sheet: Sheet, cells: Cells, used: list[int]) -> list[str]:
        """The columns that were left out unasked, and that name something with several rows."""
        unused = set(self.candidates(sheet.names, None)).difference(used)
        named = (j for j in sorted(unused) if _is_named_identifier(sheet.names[j], [*cells[j]]))
        return [sheet.names[j] for j in named if 1 < len(set(cells[j])) <= 0.9 * len(cells[j])]

    def target_role(self, sheet: Sheet, target: int, cells: Sequence[str]) -> Role:
        """Declared labels are text as written, unless they are all plain integers."""
        if self.is_categorical(target, sheet.names):
            return "as written"
        if target not in sheet.declared or sheet.declared[target].kind in ("number", None):
            return "label"
        present = set(cells).difference(sheet.missing)
        are_integers = all(re.fullmatch("0|-?[1-9][0-9]{0,17}", cell) for cell in present)
        return "label" if are_integers else "as written"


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


def _feature_role(sheet: Sheet, j: int, cells: list[str], was_named: bool) -> Role | None:
    """The role of column j, given its cells that are not missing. None leaves it out."""
    name, declared = sheet.names[j], sheet.declared[j].kind if j in sheet.declared else None
    is_numeric = declared == "number" if declared else holds_numbers(cells)
    reason = None
    if not cells:
        reason = "it is empty"
    elif sheet.is_declared_unused(j):
        reason = "the file declares that it is not a feature"
    elif _is_named_identifier(name, cells):
        reason = "it holds row names or identifiers, to judge by its heading"
    elif not is_numeric and not declared:
        reason = _why_not_levels(name, cells)
    if reason and not was_named:
        sheet.notices.append(f"left out column {name!r}: {reason}")
        return None
    if reason and not (is_numeric and cells):
        remedy = "turn them into numbers" if cells and is_date(cells[0]) else "leave it out"
        raise InputError(
            f"column {name!r} cannot be a feature: {reason}; {remedy}, or name it in "
            f"{argument('categorical', ...)}"
        )
    return "number" if is_numeric else "as written" if declared else "level"


def _is_named_identifier(name: str, cells: list[str]) -> bool:
    words = words_of(name)
    if not IDENTIFIER_NAME.fullmatch(words) and not COUNTER_NAME.fullmatch(words):
        return False
    is_measured = holds_numbers(cells) and _whole_numbers(cells) is None
    if COUNTER_NAME.fullmatch(words):
        return not is_measured and _are_mostly_different(cells)
    is_indicator = set(cells) == {"0", "1"} and len(cells) > 4  # ID is also Idaho
    return words.startswith("row") or not (is_measured or is_indicator)


def _why_not_levels(name: str, cells: list[str]) -> str | None:
    """The reason why a column of text is not a category, if there is one."""
    distinct = set(cells)
    if 2 * sum(map(is_date, distinct)) > len(distinct):
        return "it holds dates"
    units = [unit for cell in distinct if (unit := unit_of(cell))]
    has_one_unit = len(set(units)) == 1 and len(units) > 2  # unlike 1st, 2nd and 3rd
    if len(units) > 0.9 * len(distinct) and (has_one_unit or len(units) > 10):
        raise InputError(
            f"column {name!r} holds amounts with units, such as {min(distinct)!r}; take the units "
            f"out of its cells, or name it in {argument('categorical', ...)} or "
            f"{argument('drop', ...)}"
        )
    if len(distinct) > max(10, len(cells) / 2) or len(distinct) == len(cells) > 4:
        return f"with {len(distinct):,} different values, it is an identifier or free text"
    return None


def _may_be(name: str, cells: list[str], role: Role) -> str | None:
    """What else a feature may be, when its values could as well identify rows."""
    if role == "number" and any(cell.startswith("0") for cell in cells if cell[1:2].isdecimal()):
        codes = {cell for cell in cells if cell.isdecimal()}
        if len({*map(int, codes)}) < len(codes):
            raise InputError(
                f"column {name!r} has numbers that differ only in leading zeros; name it in "
                f"{argument('categorical', ...)} if they are codes, or write them alike"
            )
    if IDENTIFIER_NAME.fullmatch(words_of(name)) and len(set(cells)) > 2:
        return "identifiers"  # they have decimals, and ID is also an inner diameter
    if re.fullmatch(THING, words_of(name)) and len(set(cells)) >= 10:
        is_measured = role == "number" and _whole_numbers(cells) is None
        return None if is_measured else "identifiers"
    numbers = _whole_numbers(cells) if role == "number" and len(cells) >= 10 else None
    if numbers is None or len(set(numbers)) < 10:
        return None
    if _count_rows(numbers):
        return "row numbers"
    if min(numbers) in _SPREADSHEET_DATES and max(numbers) in _SPREADSHEET_DATES:
        return "a spreadsheet's dates"
    has_one_length = len(str(min(numbers))) == len(str(max(numbers))) >= 6
    are_rounded = 2 * sum(v % 10 == 0 for v in numbers) > len(numbers)  # as prices are
    if has_one_length and not are_rounded and _are_mostly_different(cells):
        return "identifiers"
    return None


def _count_rows(numbers: list[int]) -> bool:
    """Whether whole numbers count the rows, even if those were filtered, shuffled or joined."""
    distinct, steps = set(numbers), [b - a for a, b in zip(numbers, numbers[1:])]
    if set(steps) in ({1}, {-1}):
        return True
    # Days, hours and months count up too, but not beyond 31.
    if len(distinct) > 31 and sum(step in (0, 1) for step in steps) >= 0.9 * len(steps):
        return True
    if len(numbers) < 20 or len(distinct) <= 0.9 * len(numbers):
        return False  # a few measurements can look like a count by chance
    is_sorted = max(sum(s > 0 for s in steps), sum(s < 0 for s in steps)) >= 0.85 * len(steps)
    return is_sorted or (max(distinct) - min(distinct)) // reduce(gcd, steps) <= 2 * len(distinct)


def _are_mostly_different(cells: list[str]) -> bool:
    return len(set(cells)) > 0.9 * len(cells)


def _whole_numbers(cells: list[str]) -> list[int] | None:
    """The cells as integers, if all are whole. Programs also write those as 1.0 or 1,0."""
    numbers = []
    for cell in cells:
        plain = plain_number(cell, ".") or cell.replace(",", ".")
        match = re.fullmatch(r"(-?\d{1,30})(\.0*)?", plain)
        if not match:
            return None
        numbers.append(int(match[1]))
    return numbers
