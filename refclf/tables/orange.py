"""What a file declares about its columns, and the two ways in which Orange writes that.

One way is two rows under the header: a type for each column, and then its flags. The other is a
prefix on the name, as in cD#species.
"""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

Kind = Literal["number", "level", "unused", "weight"]


class Declaration(NamedTuple):
    kind: Kind | None  # None leaves it to be worked out from the cells
    is_target: bool = False


_TYPES: dict[str, Kind | None] = {
    "": None,
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "level"),
    **dict.fromkeys(("s", "string", "text", "t", "time"), "unused"),
}
_FLAGS = {"class": "c", "meta": "m", "ignore": "i", "weight": "w", **{f: f for f in "cmiw"}}
_PREFIX = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#(\w.*)")


def from_rows(types: list[str], flags: list[str] | None) -> dict[int, Declaration]:
    """The declarations in these two rows, or nothing if they are data. `flags` may be absent."""
    words = [{w for w in re.split(r"(?<!\\) ", c) if w and "=" not in w} for c in flags or []]
    # The type of a column of levels can be the levels themselves, with spaces between.
    are_types = all(cell in _TYPES or " " in cell for cell in types)
    are_flags = len(words) <= len(types) and all(own <= _FLAGS.keys() for own in words)
    is_spelt_out = any(cell in ("continuous", "discrete") for cell in types)
    has_role = any(own & {"class", "meta", "ignore", "weight"} for own in words)
    has_type = any(_TYPES.get(cell) in ("number", "level") for cell in types)
    could_be_data = flags is None or (bool(flags) and all(len(cell) == 1 for cell in flags))
    if not (are_types and are_flags and (has_role or has_type)):
        return {}
    if could_be_data and not (is_spelt_out and set(types) <= _TYPES.keys()):
        return {}
    roles = [{_FLAGS[word] for word in own} for own in words] + [set()] * len(types)
    return {j: _declare(_TYPES.get(cell, "level"), roles[j]) for j, cell in enumerate(types)}


def from_prefixes(names: list[str]) -> tuple[list[str], dict[int, Declaration]]:
    """The names without their prefixes, and the declarations in those."""
    matches = {j: match for j, name in enumerate(names) if (match := _PREFIX.fullmatch(name))}
    declarations = {
        j: _declare(_TYPES[match[1].strip("cmiw").lower()], set(match[1].strip("CDST")))
        for j, match in matches.items()
    }
    return [matches[j][2] if j in matches else n for j, n in enumerate(names)], declarations


def _declare(kind: Kind | None, roles: set[str]) -> Declaration:
    if "w" in roles:
        return Declaration("weight")
    return Declaration("unused") if roles & {"m", "i"} else Declaration(kind, "c" in roles)
