"""Which of a table's columns and rows are learnt from, and how each column is read."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Union

from ..errors import InputError
from . import columns
from .cells import is_date
from .delimited import Sheet
from .reading import Tally, find_column

Column = Union[str, int]  # a name, or a number from 1
Cells = Mapping[int, Sequence[str]]  # by column
Kind = Literal["number", "level", "label", "as written"]


class Choice(NamedTuple):
    """The columns that the caller asked for."""

    target: Column | None
    features: list[Column] | None
    drop: list[Column]
    categorical: list[Column]
    groups: Column | None

    def target_in(self, sheet: Sheet, cells: Cells) -> int:
        """By default the declared one, or the last column that is neither dropped nor empty."""
        if self.target is not None:
            return find_column(self.target, sheet.names)
        if sheet.declared and sheet.declared.target is not None:
            return sheet.declared.target
        dropped = {find_column(column, sheet.names) for column in self.drop}
        return max((j for j in cells if j not in dropped and any(cells[j])), default=0)

    def among(self, names: list[str], target: int | None) -> list[int]:
        dropped = {find_column(column, names) for column in self.drop}
        if self.features is None:
            return [j for j in range(len(names)) if j != target and j not in dropped]
        chosen = dict.fromkeys(find_column(column, names) for column in self.features)
        if target in chosen:
            raise InputError(
                f"column {names[target or 0]!r} is the target, so it cannot be a feature; choose "
                "another --target"
            )
        return [j for j in chosen if j not in dropped]

    def kinds(self, sheet: Sheet, cells: Cells, t: int) -> dict[int, Kind]:
        """Those of the features that can be learnt from, and then that of the target."""
        as_written = {find_column(column, sheet.names) for column in self.categorical}
        kinds: dict[int, Kind] = {}
        for j in [*self.among(sheet.names, t), t]:
            present = [cell for cell in cells[j] if cell not in sheet.missing]
            if j in as_written:
                kinds[j] = "as written"
            elif j == t:
                kinds[j] = _target_kind(sheet, t, present)
            elif kind := _feature_kind(sheet, j, present, self.features is not None):
                kinds[j] = kind
        if len(kinds) < 2:
            causes = [f"there is no feature beside the target {sheet.names[t]!r}", *sheet.notices]
            raise InputError("; ".join([*causes, "check --delimiter, --features and --drop"]))
        return kinds


def _target_kind(sheet: Sheet, t: int, present: list[str]) -> Kind:
    """Declared labels are text as written, unless numbers would be written just the same."""
    if not sheet.declared or sheet.declared.kinds[t] == "number":
        return "label"
    are_plain = all(re.fullmatch("0|-?[1-9][0-9]{0,17}", cell) for cell in set(present))
    return "label" if are_plain else "as written"


def _feature_kind(sheet: Sheet, j: int, present: list[str], was_named: bool) -> Kind | None:
    """None leaves the column out, with a notice."""
    name = sheet.names[j]
    if sheet.declared and present:
        is_numeric = sheet.declared.kinds[j] == "number"
        reason = "the file declares it no feature" if sheet.declared.kinds[j] == "other" else None
    else:
        is_numeric = columns.holds_numbers(present)
        reason = columns.why_unusable(name, present, is_numeric, j == 0)
        is_settled = reason or (was_named and is_numeric)
        if not is_settled and (doubt := columns.doubt_about(present, is_numeric)):
            sheet.notices.append(f"column {name!r} {doubt}")
    if reason and not was_named:
        sheet.notices.append(f"left out column {name!r}: {reason}")
        return None
    if reason and not (is_numeric and present):
        remedy = "turn them into numbers" if present and is_date(present[0]) else "leave it out"
        raise InputError(
            f"column {name!r} cannot be a feature: {reason}; {remedy}, or name it in --categorical"
        )
    return "number" if is_numeric else "as written" if sheet.declared else "level"


def complete_rows(
    cells: dict[str, Sequence[str]], lines: Sequence[int], sheet: Sheet, target: str
) -> list[int]:
    missing, tally, kept = set(sheet.missing), Tally(), []
    gappy = {name: column for name, column in cells.items() if not missing.isdisjoint(column)}
    for n, line in enumerate(lines):
        if gaps := [name for name, column in gappy.items() if column[n] in missing]:
            tally.add(line, [f"{name!r} is missing" for name in gaps])
        else:
            kept.append(n)
    hint = "; --impute keeps rows that lack a feature" if set(gappy) - {target} else ""
    sheet.notices += [notice + hint for notice in tally.notices("left out")]
    if not kept:
        raise InputError(
            f"no row is complete: {sheet.notices[-1]}; or --drop the columns with most gaps"
        )
    return kept
