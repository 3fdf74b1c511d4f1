"""Evaluating an expression. A kind of node that has no method here is refused."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

from ..core.reals import as_real
from .families import (
    Family,
    Items,
    Lazy,
    LeftOut,
    Opaque,
    Opened,
    check_own,
    is_number,
    opened,
    own,
)
from .forms import Nested, as_dict, as_list, contains, kind_counted_by, method_of
from .loops import Slot
from .objects import attribute
from .quantifiers import refuse
from .scopes import Scope, assigned_in
from .sums import Index

Value = Any  # whatever the statement computes with

_OPERATORS: dict[type, Callable[..., Value]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: operator.pow, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: operator.not_,
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.In: lambda x, y: contains(y, x), ast.NotIn: lambda x, y: not contains(y, x),
    ast.Is: lambda x, y: _is(x, y), ast.IsNot: lambda x, y: not _is(x, y),
}  # fmt: skip
_READING = "keys", "values", "items", "get", "index", "count"
_CHANGING = "append", "insert", "pop"


class Form(Opaque):
    """A function of the prover's own, which the interpreter calls as it is."""

    what = "a function"

    def __init__(self, function: Callable[..., Value]) -> None:
        self.function = function

    def __bool__(self) -> bool:  # type: ignore[override]
        return True

    def __call__(self, *arguments: Value, **keywords: Value) -> Value:
        return self.function(*arguments, **keywords)


class Spread(Opaque):
    """*v, for a list v of any length."""

    def __init__(self, family: Family) -> None:
        self.family = family


def _is(x: object, y: object) -> bool:
    if not any(v is None or type(v) is bool for v in (x, y)):
        refuse("it uses `is` on something other than None, True or False")
    return x is y


def operate(symbol: ast.AST, *operands: Value) -> Value:
    if type(symbol) not in _OPERATORS or (isinstance(symbol, ast.Mod) and type(operands[0]) is str):
        refuse(f"it uses the operator {type(symbol).__name__}")
    if isinstance(symbol, ast.operator):
        x, y = operands
        rounds = isinstance(symbol, (ast.Div, ast.Pow)) and (
            type(symbol) is ast.Div or type(y) is not int or y < 0
        )
        if is_number(x) and is_number(y) and (rounds or float in (type(x), type(y))):
            operands = as_real(x), as_real(y)
        for items, count in (x, y), (y, x):
            if isinstance(symbol, ast.Mult) and type(items) is list and len(items) == 1:
                if (kind := kind_counted_by(count)) and (items[0] is None or is_number(items[0])):
                    return Family.of(Items(kind, lambda _: items[0]))  # noqa: B023
    result = _OPERATORS[type(symbol)](*operands)
    return own(result) if type(result) is list else result


class Evaluator:
    """The interpreter adds calls and functions to this."""

    def call(
        self, function: Value, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        raise NotImplementedError

    def value(self, node: ast.expr, scope: Scope) -> Value:
        method = getattr(self, f"of_{type(node).__name__}", None)
        return method(node, scope) if method else refuse(f"it uses `{ast.unparse(node)}`")

    def values(self, nodes: Sequence[ast.expr], scope: Scope) -> list[Value]:
        found: list[Value] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                found.append(self.value(node, scope))
            elif isinstance(items := as_list(self.value(node.value, scope)), Family):
                found.append(Spread(items))
            else:
                found += items
        return found

    def assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            scope[target.id] = value
        elif isinstance(target, (ast.Tuple, ast.List)):
            items = list(cast("list[Value]", as_list(value)))
            for k, part in enumerate(target.elts):
                if isinstance(part, ast.Starred):
                    end = len(items) - len(target.elts) + k + 1
                    items[k:end] = [own(items[k:end])] if end >= k else []
            if len(items) != len(target.elts):
                raise ValueError(f"{len(items)} values are unpacked into {len(target.elts)}")
            for part, item in zip(target.elts, items):
                self.assign(part.value if isinstance(part, ast.Starred) else part, item, scope)
        elif isinstance(target, ast.Subscript):
            store(self.value(target.value, scope), self.value(target.slice, scope), value)
        elif isinstance(target, ast.Attribute):
            set_attribute(self.value(target.value, scope), target.attr, value, setattr)

    def of_Constant(self, node: ast.Constant, scope: Scope) -> Value:
        return node.value

    def of_Name(self, node: ast.Name, scope: Scope) -> Value:
        return scope[node.id]

    def of_NamedExpr(self, node: ast.NamedExpr, scope: Scope) -> Value:
        if scope.is_comprehension or node.target.id not in scope.values:
            refuse("it uses `:=` in a loop or a comprehension, where it could carry state")
        scope[node.target.id] = value = self.value(node.value, scope)
        return value

    def of_BinOp(self, node: ast.BinOp, scope: Scope) -> Value:
        return operate(node.op, self.value(node.left, scope), self.value(node.right, scope))

    def of_UnaryOp(self, node: ast.UnaryOp, scope: Scope) -> Value:
        return operate(node.op, self.value(node.operand, scope))

    def of_BoolOp(self, node: ast.BoolOp, scope: Scope) -> Value:
        for part in node.values[:-1]:
            if bool(value := self.value(part, scope)) == isinstance(node.op, ast.Or):
                return value
        return self.value(node.values[-1], scope)

    def of_Compare(self, node: ast.Compare, scope: Scope) -> Value:
        right = self.value(node.left, scope)
        for symbol, operand in zip(node.ops, node.comparators):
            left, right = right, self.value(operand, scope)
            if not operate(symbol, left, right):
                return False
        return True

    def of_IfExp(self, node: ast.IfExp, scope: Scope) -> Value:
        return self.value(node.body if self.value(node.test, scope) else node.orelse, scope)

    def of_List(self, node: ast.List | ast.Tuple, scope: Scope) -> Value:
        items = self.values(node.elts, scope)
        if any(isinstance(item, Spread) for item in items):
            refuse("it makes a longer list from one of any length")
        return own(items) if isinstance(node, ast.List) else tuple(items)

    of_Tuple = of_List

    def of_Dict(self, node: ast.Dict, scope: Scope) -> Value:
        keys = [key or refuse("it uses ** in a dict") for key in node.keys]
        return own({self.value(k, scope): self.value(v, scope) for k, v in zip(keys, node.values)})

    def of_JoinedStr(self, node: ast.JoinedStr, scope: Scope) -> Value:
        """Text that has more than a name or a whole number in it can serve only as a message."""
        text = ""
        for part in node.values:
            is_plain = getattr(part, "conversion", -1) < 0 and not getattr(
                part, "format_spec", None
            )
            value = self.value(part.value if isinstance(part, ast.FormattedValue) else part, scope)
            if not is_plain or type(value) not in (str, int):
                return Opaque()
            text += str(value)
        return text

    def of_Slice(self, node: ast.Slice, scope: Scope) -> Value:
        return slice(*(n and self.value(n, scope) for n in (node.lower, node.upper, node.step)))

    def of_Subscript(self, node: ast.Subscript, scope: Scope) -> Value:
        return item_of(self.value(node.value, scope), self.value(node.slice, scope))

    def of_Attribute(self, node: ast.Attribute, scope: Scope) -> Value:
        return self.attribute(self.value(node.value, scope), node.attr)

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Family):
            return Form(method_of(owner, name))
        if isinstance(owner, Slot) and name == "append":
            return Form(owner.append)
        if owner is object and name == "__setattr__":
            return Form(set_attribute)
        if type(owner) in (list, tuple, dict) and name in (*_READING, *_CHANGING):

            def method(*arguments: Value) -> Value:
                if name in _CHANGING:
                    check_own(owner)
                return getattr(owner, name)(*arguments)

            return Form(method)
        member = attribute(owner, name)
        return self.call(member.fget, [owner], {}) if type(member) is property else member

    def of_GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp, scope: Scope) -> Lazy:
        return self._comprehension(node.generators, node.elt, scope)

    def of_ListComp(self, node: ast.ListComp, scope: Scope) -> Value:
        return as_list(self.of_GeneratorExp(node, scope))

    def of_DictComp(self, node: ast.DictComp, scope: Scope) -> Value:
        pair = ast.Tuple([node.key, node.value], ast.Load())
        return as_dict(self._comprehension(node.generators, pair, scope))

    def _comprehension(
        self, loops: list[ast.comprehension], item: ast.expr, outer: Scope, is_later: bool = False
    ) -> Lazy:
        loop, *later = loops
        iterable = self.value(loop.iter, outer)

        def new_scope() -> Scope:
            scope = outer.inner(name for each in loops for name in assigned_in(each.target))
            scope.is_comprehension = True
            return scope

        def is_kept(value: Value, scope: Scope) -> bool:
            self.assign(loop.target, value, scope)
            return all(self.value(test, scope) for test in loop.ifs)

        def at(items: Items, i: Index) -> Value:
            if not is_kept(items.at(i), scope := new_scope()):
                raise LeftOut
            return (
                Nested(self._comprehension(later, item, scope))
                if later
                else self.value(item, scope)
            )

        def one_by_one(items: Iterator[Value]) -> Iterator[Value]:
            scope = outer if is_later else new_scope()  # all its loops share their variables
            for value in items:
                if is_kept(value, scope):
                    rest = self._comprehension(later, item, scope, True).open() if later else None
                    if isinstance(rest, Items):
                        refuse("it loops over any number of items inside a loop over a few")
                    yield from [self.value(item, scope)] if rest is None else rest

        def start() -> Opened:
            if not isinstance(items := opened(iterable), Items):
                return one_by_one(items)
            has_gaps = items.has_gaps or bool(loop.ifs or later)
            return Items(items.kind, lambda i: at(items, i), has_gaps, bool(later))

        return Lazy(start)


def item_of(owner: Value, key: Value) -> Value:
    if isinstance(owner, Slot):
        return owner.get(key)
    if not isinstance(owner, Family):
        return own(owner[key]) if type(key) is slice else owner[key]
    if type(key) is slice and all(v is None for v in (key.start, key.stop, key.step)):
        return own(Family(owner.each))
    return owner.at(owner.index_for(key))


def store(owner: Value, key: Value, value: Value) -> None:
    check_own(owner)
    if isinstance(owner, (Family, Slot)):
        owner.store(key, value)
    else:
        owner[key] = value


def set_attribute(
    owner: Value, name: str, value: Value, setter: Callable[..., None] = object.__setattr__
) -> None:
    check_own(owner)
    if (
        name.startswith("__")
        or isinstance(owner, Opaque)
        or hasattr(getattr(type(owner), name, None), "__set__")
    ):
        refuse(f"it sets the attribute `{name}`")
    setter(owner, name, value)
