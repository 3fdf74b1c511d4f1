"""Writing out the functions that a model uses, and its numbers."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from functools import cache
from math import inf
from typing import Any

from ...errors import InputError
from .runtime_text import RUNTIME

_IMPORTS = {"math": ("exp", "log"), "struct": ("unpack",)}


@cache
def functions() -> dict[str, str]:
    """The text of each function of the runtime, by its name."""
    found = {}
    for node in ast.parse(RUNTIME).body:
        inner = node.handlers[0].body[0] if isinstance(node, ast.Try) else node
        if isinstance(inner, ast.FunctionDef):
            text = ast.get_source_segment(RUNTIME, node) or ""
            found[inner.name] = re.sub(r"# noqa: \w+  \((.*)\)", r"# \1", text)
    return found


def way(job: str, name: str) -> str:
    return functions()[f"{job}__{name}"].replace(f"{job}__{name}", job)


def module_text(
    heading: str, entries: list[str], own: Mapping[str, str], data: Mapping[str, object]
) -> str:
    """A module with these functions, and with only what they use of the others and of the data."""
    available, used = {**functions(), **own}, list(entries)
    for name in used:
        if name in available:
            used += [other for other in _names_in(available[name]) if other not in used]
    imports = [
        f"from {module} import {', '.join(wanted)}\n"
        for module, names in _IMPORTS.items()
        if (wanted := [name for name in names if name in used])
    ]
    numbers = [f"{name} = {literal(value)}\n" for name, value in data.items() if name in used]
    numbers += ["KNOWN = set(FEATURES)\n"] * ("KNOWN" in used)
    code = [available[name] + "\n" for name in used if name in available]
    return "\n\n".join([f'"""{heading}"""\n{"".join(imports)}\n{"".join(numbers)}', *code])


def _names_in(function: str) -> list[str]:
    """Those that it reads and does not bind, in the order in which they stand."""
    nodes = list(ast.walk(ast.parse(function)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    names.sort(key=lambda node: (node.lineno, node.col_offset))
    return list(dict.fromkeys(node.id for node in names if node.id not in bound))


def literal(value: Any, indent: str = "") -> str:
    """Data as a literal in ASCII, which no content can break out of. A list has an item a line."""
    deeper = indent + "    "
    if type(value) is list:
        return "[" + "".join(f"\n{deeper}{literal(v, deeper)}," for v in value) + f"\n{indent}]"
    if type(value) is dict:
        items = (f"\n{deeper}{literal(k)}: {literal(v, deeper)}," for k, v in value.items())
        return "{" + "".join(items) + f"\n{indent}" * bool(value) + "}"
    if type(value) is tuple:
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, str):
        return ascii(str.__str__(value))
    is_finite_float = type(value) is float and abs(value) < inf
    if value is None or type(value) in (int, bool, bytes) or is_finite_float:
        return repr(value)
    raise InputError(
        f"the label {value!r}, of type {type(value).__name__}, cannot be exported; use text or "
        "numbers"
    )
