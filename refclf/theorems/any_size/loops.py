"""A `for` over the rows. Each turn starts knowing nothing of what earlier turns assigned.

A turn may add to a total, fill its own place in a list, or leave the loop. Whatever else it assigns
is unreadable afterwards.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple, cast

from ..core.algebra import Formula, of_atom
from ..core.reals import Real, as_real, current
from .families import (
    Family,
    Items,
    LeftOut,
    Opaque,
    Position,
    check_own,
    disown,
    frozen,
    is_number,
    own,
    thawed,
)
from .quantifiers import exception_to, for_each, open_indices, refuse, sum_of
from .scopes import Scope, Unread, Unreadable, assigned_in, changed_in, own_nodes
from .sums import Index, by_cases, node, nodes
from .terms import (
    FALSE,
    LEFT_OUT,
    TRUE,
    Each,
    Fixed,
    Group,
    Term,
    as_number,
    has_gaps,
    new_index,
    term_at,
)

_CARRIED = Unreadable("passes from one row to the next, and is not a total that is only added to")
_NO_TOTAL = Fixed(object, "no total")


class Exit(NamedTuple):
    """How a block ended early: by "return", "break" or "continue"."""

    how: str
    value: object = None


class Slot(Opaque):
    """Within one turn, a list of which the turn may use only its own place."""

    what = "a list that the loop is filling"

    def __init__(self, index: Index, container: type, value: list[object], is_new: bool) -> None:
        self.index, self.container, self.value, self.is_new = index, container, value, is_new

    def _check(self, key: object) -> None:
        is_own = isinstance(key, Position) and key.index == self.index
        if not is_own or (self.is_new and self.container is list):
            refuse("it uses another place in a list that the loop is filling")

    def get(self, key: object) -> object:
        self._check(key)
        return self.value[0] if self.value else refuse("it reads an item that it has not stored")

    def store(self, key: object, value: object) -> None:
        self._check(key)
        self.value = [value]

    def append(self, value: object) -> None:
        check_own(self)
        if self.value or self.container is not list:
            refuse("it appends to a list that is not empty, or appends twice in one turn")
        self.value = [value]


def unknown_like(value: object, name: str) -> object:
    """Any real in place of a number, and any list of reals in place of a list of numbers."""
    name = current().path.new_name(name)
    if is_number(value):
        return Real(node(name, open_indices()))
    if isinstance(value, Family) and value.each.type is list and value.has_numbers():
        j = new_index(value.kind)
        return own(Family(Each(list, j, node(name, [*open_indices(), j]))))
    return _CARRIED


def _less(x: Formula, y: Formula) -> Formula:
    """x - y, taken within each case of x so that y can cancel."""
    for n in nodes(x):
        if n.head == "#if" and x == of_atom(n):
            return by_cases(n.parts[0], n.signs, _less(n.parts[1], y), _less(n.parts[2], y))
    return x - y


class _Total:
    """A number or a vector that each turn may add to."""

    def __init__(self, name: str, before: object, is_in_place: bool) -> None:
        self.name, self.target = f"#{name} so far", before if is_in_place else None
        self.before = Family(before.each) if isinstance(before, Family) else before
        if isinstance(before, Family) and is_in_place:
            before.become(None)
        elif isinstance(before, Family):  # the name may or may not stay with this list
            disown(before)

    def start(self, i: Index) -> object:
        self.first = unknown_like(self.before, self.name)
        self.term = self.first.each if isinstance(self.first, Family) else None
        return disown(self.first) if self.target is None else self.first

    def end(self, value: object) -> Term:
        """What the turn added."""
        if is_number(self.first) and is_number(value):
            return as_real(value).value - as_real(self.first).value
        if self.term and isinstance(value, Family) and value.has_numbers():
            if (value.each.type, value.kind) == (list, self.term.index.kind):
                after = term_at(value.each.item, {value.each.index: self.term.index})
                return Each(
                    list, self.term.index, _less(as_number(after), as_number(self.term.item))
                )
        return _NO_TOTAL

    def result(self, i: Index, added: Term) -> object:
        if " so far" in repr(added) or not isinstance(added, (Formula, Each)):
            return _CARRIED
        if isinstance(added, Formula):
            return as_real(self.before) + Real(sum_of(i, added))
        before = cast(Family, self.before).each
        term = as_number(term_at(added.item, {added.index: before.index}))
        each = Each(list, before.index, as_number(before.item) + sum_of(i, term))
        if not isinstance(self.target, Family):
            return disown(Family(each))
        self.target.become(each)
        return self.target


class _Filling:
    """A list or dict of which each turn fills one place."""

    def __init__(self, before: object) -> None:
        self.target = before if isinstance(before, Family) else None
        self.before = Family(before.each) if isinstance(before, Family) else None
        self.container = before.each.type if isinstance(before, Family) else type(before)
        if self.target is not None:
            self.target.start_filling()

    def start(self, i: Index) -> object:
        value = [] if self.before is None else [self.before.at(i)]
        return own(Slot(i, self.container, value, self.before is None))

    def end(self, slot: object) -> Term:
        return frozen(slot.value[0]) if isinstance(slot, Slot) and slot.value else LEFT_OUT

    def result(self, i: Index, item: Term) -> object:
        if self.container is dict and has_gaps(item):
            return Unreadable("has only some of the keys")
        if self.target is None:
            return own(Family(Each(self.container, i, item)))
        self.target.become(Each(self.container, i, item))
        return self.target


class _TotalInSlot(_Total):
    """The place that an outer loop is filling, to which each turn of an inner loop adds."""

    def __init__(self, name: str, slot: Slot) -> None:
        check_own(slot)
        super().__init__(name, slot.value.pop(), is_in_place=False)
        self.slot = slot

    def start(self, i: Index) -> object:
        return own(Slot(self.slot.index, self.slot.container, [super().start(i)], self.slot.is_new))

    def end(self, slot: object) -> Term:
        return super().end(cast(Slot, slot).value[0])

    def result(self, i: Index, added: Term) -> object:
        self.slot.value = [super().result(i, added)]
        return self.slot if is_number(self.slot.value[0]) else refuse(f"an item {_CARRIED.reason}")


def _carried(loop: ast.For, scope: Scope, kind: str) -> dict[str, _Total | _Filling]:
    found: dict[str, _Total | _Filling] = {}
    values = (scope.values.get(name) for name in assigned_in(loop) | changed_in(loop))
    lists = [id(value) for value in values if isinstance(value, Family)]
    if len(set(lists)) < len(lists) and changed_in(loop):
        refuse("the loop changes a list that has two names; give one of them a copy")
    for name in sorted(assigned_in(loop) - assigned_in(loop.target)):
        found[name] = _Total(name, scope.values[name], is_in_place=False)
    for name in sorted(changed_in(loop) & scope.values.keys()):
        before = scope.values[name]
        if isinstance(before, Unread):
            found[name] = _Filling(before.value)
        elif isinstance(before, Slot) and before.value and is_number(before.value[0]):
            found[name] = _TotalInSlot(name, before)
        elif isinstance(before, Family) and before.each.type in (list, dict):
            is_filled = before.kind == kind and not has_gaps(before.each.item)
            found[name] = _Filling(before) if is_filled else _Total(name, before, is_in_place=True)
    return found


def loop_over(
    items: Items, loop: ast.For, scope: Scope, run_turn: Callable[[object, Scope], Exit | None]
) -> Exit | None:
    carried = _carried(loop, scope, items.kind)
    names = assigned_in(loop) | carried.keys()
    may_leave = any(isinstance(n, (ast.Return, ast.Break)) for n in own_nodes(loop))
    for name in names:  # a function from outside the loop could read them here
        scope[name] = _CARRIED

    def turn(i: Index) -> Term:
        inner, end = scope.inner(names), None
        current().path.may_be_skipped |= may_leave
        inner.values.update(dict.fromkeys(names, _CARRIED))
        inner.values.update({name: variable.start(i) for name, variable in carried.items()})
        try:
            item = items.at(i)
        except LeftOut:
            pass
        else:
            end = run_turn(item, inner)
        goes_on = end is None or end.how == "continue"
        changes = tuple(variable.end(inner.values[name]) for name, variable in carried.items())
        leaving = frozen(None if goes_on else tuple(cast(Exit, end)))
        return Group(tuple, (TRUE if goes_on else FALSE, leaving, *changes))

    i, term = for_each(items.kind, turn)
    goes_on, leaving, *changes = cast(Group, term).items
    if last := exception_to(i, goes_on):
        return Exit(*cast("tuple[str, object]", thawed(term_at(leaving, {i: last}))))
    for (name, variable), change in zip(carried.items(), changes):
        scope[name] = variable.result(i, change)
    return None
