"""Which of a file's columns is which of a model's, and which cell names which class."""

from __future__ import annotations

import re
from collections import Counter

from ..errors import InputError, counted, listing
from ..inputs.folds import others
from ..inputs.layout import ByKey, Layout
from ..inputs.rows import Dialect
from ..inputs.values import folded
from .cells import is_word
from .delimited import Expected, Sheet
from .labels import match_label
from .reading import find_column
from .roles import Column

_LABEL = "(label)"


def _has_names(layout: Layout) -> bool:
    """Whether the columns have names of their own, not those given to a file without a header."""
    if layout.dialect and layout.dialect.header:
        return True
    return not all(
        re.fullmatch(r"V?\d+", name) for name in layout.file_columns or layout.columns or []
    )


def expected_of(layout: Layout) -> Expected:
    whole = layout.file_columns or layout.names
    headers = [whole, [name for name in whole if name != layout.target], layout.names]
    words = layout.names if _has_names(layout) and any(map(is_word, layout.names)) else []
    if isinstance(layout.lookup, ByKey):  # its keys are names, even if they are numbers
        words = layout.names
    return Expected(words, headers, layout.dialect or Dialect())


def find_places(
    layout: Layout, sheet: Sheet, target: Column | None, needs_labels: bool, notices: list[str]
) -> tuple[list[int], int | None]:
    """Where in the file each of the model's columns is, and the target if it is needed."""
    names = sheet.names
    has_all = layout.columns and set(layout.columns) <= set(names)
    is_numbered = not any(map(is_word, layout.names))
    if not sheet.has_header or not (has_all or (_has_names(layout) and not is_numbered)):
        names = _names_by_position(layout, sheet, target)
        if _has_names(layout) or sheet.has_header:
            notices.append(f"matched columns by position, as {listing(map(repr, names))}")
    place = _match_names([*layout.names, layout.target or _LABEL], names)
    absent = [name for name in layout.names if name not in place]
    if absent:
        is_lower = any(set(absent) <= set(cells) for cells in sheet.sample)
        hint = "; give --skip to reach a later header" if is_lower else ""
        raise InputError(
            f"the file lacks {listing(map(repr, absent))}, which the model needs; it has "
            f"{listing(map(repr, names))}{hint}"
        )
    places = [place[name] for name in layout.names]
    if not needs_labels:
        return places, None
    if target is not None:
        return places, find_column(target, sheet.names)
    spare = others(places, len(names))
    if layout.target in place:
        return places, place[layout.target]
    if not layout.target and len(spare) == 1:
        return places, spare[0]
    named = f", {layout.target!r}" if layout.target else ""
    raise InputError(f"the file lacks the labels{named}; name their column with --target")


def _match_names(wanted: list[str], names: list[str]) -> dict[str, int]:
    """The place of each wanted name that the file has. Case may differ, if that leaves no doubt."""
    place = {name: j for j, name in enumerate(names)}
    found = {name: place[name] for name in wanted if name in place}
    spare = [j for j, name in enumerate(names) if name not in found]
    lacking = Counter(folded(name) for name in set(wanted) - found.keys())
    for name in set(wanted) - found.keys():
        alike = [
            j for j in spare if folded(name) in (folded(names[j]), folded(names[j]).lstrip("#"))
        ]
        if len(alike) == lacking[folded(name)] == 1:
            found[name] = alike[0]
    return found


def _names_by_position(layout: Layout, sheet: Sheet, target: Column | None) -> list[str]:
    """The training file's columns, with or without its target; or the model's own."""
    whole = layout.file_columns or layout.names
    features = [name for name in whole if name != layout.target]
    if len(sheet.names) == len(features) + 1:
        if layout.target:
            return whole
        t = _spare_column(layout, sheet) if target is None else find_column(target, sheet.names)
        return [*features[:t], _LABEL, *features[t:]]
    for names in (features, layout.names):
        if len(names) == len(sheet.names):
            return names
    raise InputError(
        f"the file has {counted(len(sheet.names), 'column')} and no names to match them by; "
        f"the model takes {layout.width}, or the {len(features) + 1} of its training file"
    )


def _spare_column(layout: Layout, sheet: Sheet) -> int:
    """The one column that holds the model's classes."""
    candidates = []
    full = (cells for cells in sheet.sample if len(cells) >= len(sheet.names))
    for j, column in enumerate(zip(*full)):
        present = Counter(cell for cell in column if cell not in sheet.missing)
        known = sum(
            n for cell, n in present.items() if match_label(cell, layout.classes) in layout.classes
        )
        candidates.append((known / (sum(present.values()) or 1), j))
    (best, t), (second, _) = sorted([*candidates, (0.0, 0), (0.0, 0)], reverse=True)[:2]
    if best < 0.5 or second == best:
        raise InputError(
            f"the file has one more column than the model's {layout.width}, and nothing "
            "shows which is spare; name it with --target"
        )
    return t
