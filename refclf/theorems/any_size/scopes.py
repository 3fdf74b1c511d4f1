"""The variables of an interpreted function."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import FunctionType
from typing import NamedTuple

from .families import check_own, own
from .objects import admitted
from .quantifiers import refuse


class Unreadable(NamedTuple):
    """In place of a value that the prover does not know."""

    reason: str


class Unread(NamedTuple):
    """An empty list or dict that nothing has read, so that no other name refers to it."""

    value: object


class Scope:
    """Those of one call, comprehension or turn of a loop, inside those of `outer`."""

    def __init__(self, names: Iterable[str], outer: Scope | None, function: FunctionType) -> None:
        self.outer, self.function, self.is_comprehension = outer, function, False
        self.values: dict[str, object] = {name: Unreadable("has no value yet") for name in names}
        own(self)

    def inner(self, names: Iterable[str]) -> Scope:
        return Scope(names, self, self.function)

    def __getitem__(self, name: str) -> object:
        if name not in self.values:
            return self.outer[name] if self.outer else admitted(self._outside(name), name)
        if type(value := self.values[name]) is Unreadable:
            refuse(f"it reads `{name}`, which {value.reason}")
        if type(value) is Unread:
            value = self.values[name] = value.value
        return value

    def __setitem__(self, name: str, value: object) -> None:
        check_own(self)
        self.values[name] = value

    def _outside(self, name: str) -> object:
        function = self.function
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
        if name in cells:
            return cells[name].cell_contents
        if name not in function.__globals__ and not hasattr(builtins, name):
            raise NameError(f"name {name!r} is not defined")
        return function.__globals__.get(name, getattr(builtins, name, None))


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Those inside it, but not inside a function or a comprehension of theirs."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (ast.FunctionDef, ast.Lambda, ast.comprehension)):
            yield from own_nodes(child)


def has_effects_in_signature(node: ast.FunctionDef | ast.Lambda) -> bool:
    """Python runs defaults and annotations outside the function, where `own_nodes` misses them."""
    inside = list(ast.walk(node.args))
    hints = [getattr(node, "returns", None), *(getattr(n, "annotation", None) for n in inside)]
    annotated = [n for hint in hints if hint for n in ast.walk(hint)]
    effects = ast.NamedExpr, ast.Yield, ast.YieldFrom
    return any(isinstance(n, effects) for n in inside + annotated) or any(
        isinstance(n, ast.Call) for n in annotated
    )


@lru_cache(maxsize=10_000)
def assigned_in(node: ast.AST) -> frozenset[str]:
    names = set()
    for child in [node, *own_nodes(node)]:
        if isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            names.add(child.id)
        elif isinstance(child, ast.FunctionDef) and child is not node:
            names.add(child.name)
        elif isinstance(child, ast.alias):
            names.add(child.asname or child.name)
    return frozenset(names)


def changed_in(node: ast.AST) -> frozenset[str]:
    """The names of the lists that it stores in or appends to, and does not assign."""
    targets = [
        child.value
        for child in own_nodes(node)
        if (isinstance(child, ast.Subscript) and isinstance(child.ctx, ast.Store))
        or (isinstance(child, ast.Attribute) and child.attr == "append")
    ]
    return frozenset(t.id for t in targets if isinstance(t, ast.Name)) - assigned_in(node)
