"""The lists and dicts that a statement sees. Python itself can do nothing with them.

A statement may change only what it made on its current path. The body of a loop over the rows runs
on a branch of that path, so it cannot pass anything from one row to the next.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import inf
from types import FunctionType
from typing import Any, NamedTuple, NoReturn, Union, cast

from ..core.algebra import Formula, T, of_atom
from ..core.paths import AT_LEAST_ZERO, POSITIVE
from ..core.reals import Real, as_real, current
from .quantifiers import decided, exception_to, for_each, is_zero_for_each, refuse, unfold
from .sums import Index, node, nodes, same
from .terms import LEFT_OUT, TRUE, Each, Fixed, Group, Term, as_number, has_gaps, term_at


def own(value: T) -> T:
    """Note that the value is new, so that this path may change it."""
    current().path.own[id(value)] = value
    return value


def disown(value: T) -> T:
    """Note that another name may refer to the value, so that nothing may change it."""
    path = current().path
    path.own.pop(id(value), None)
    path.own_outside += ({id(value): value},) if isinstance(value, Family) else ()
    return value


def check_own(value: object) -> None:
    if id(value) not in current().path.own:
        refuse(
            "it changes something that is from outside the loop or the statement, or that may have "
            "another name; change a copy, as list(v) is"
        )


class Opaque:
    """What stands for a value, and refuses every use that has no rule."""

    what = "a list of any length"

    def _refuse(self, *_: object) -> NoReturn:
        refuse(f"it uses {self.what} in a way that need not treat every item alike")

    __iter__ = __len__ = __getitem__ = __contains__ = __bool__ = __hash__ = __index__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __mod__ = __float__ = _refuse

    def __eq__(self, other: object) -> bool:
        self._refuse()

    def __le__(self, other: object) -> bool:
        self._refuse()

    def __lt__(self, other: object) -> bool:
        return self <= other and self != other


class Position(Opaque):
    """The number of a row or a column, or the label of a class."""

    what = "an index"

    def __init__(self, index: Index) -> None:
        self.index = index

    def _peer(self, other: object) -> Index:
        if not isinstance(other, Position) or other.index.kind != self.index.kind:
            refuse(f"it compares the number of a {self.index.kind} with something else")
        return other.index

    def __eq__(self, other: object) -> bool:
        indicator = same(self.index, self._peer(other))
        for atom in nodes(indicator)[:1]:
            unfold(atom)
        return current().path.holds(indicator, POSITIVE)

    def __le__(self, other: object) -> bool:
        gap = node("#place", [self._peer(other)]) - node("#place", [self.index])
        return current().path.holds(gap, AT_LEAST_ZERO)

    __hash__ = Opaque._refuse


class LeftOut(BaseException):
    """The `if` of a comprehension has left out the item at this index."""


class Items(NamedTuple):
    """What a loop over the rows goes through."""

    kind: str
    at: Callable[[Index], object]
    has_gaps: bool = False
    is_nested: bool = False  # each item is then the items of a second `for`


Opened = Union[Items, Iterator[object]]


class Family(Opaque):
    """A list, tuple or dict with an item for each row, each column or each class."""

    def __init__(self, each: Each) -> None:
        self._each: Each | None = each
        self._unfilled: Each | None = None

    @staticmethod
    def of(items: Items, container: type = list) -> Family:
        return own(Family(Each(container, *for_each(items.kind, partial(_frozen_at, items)))))

    @property
    def each(self) -> Each:
        return self._each or refuse("it reads a list that a loop changes, under another name")

    def become(self, each: Each | None) -> None:
        """With None, nothing may read it."""
        check_own(self)
        self._each, self._unfilled = each, None

    def start_filling(self) -> None:
        """Only the loop's own way through the list may still read it, one place at a time."""
        each = self.each
        self.become(None)
        self._unfilled = each

    @property
    def kind(self) -> str:
        return self.each.index.kind

    def at(self, i: Index) -> object:
        return thawed(term_at(self.each.item, {self.each.index: i}))

    def items(self) -> Items:
        if self.each.type is dict:
            return Items(self.kind, Position)

        def at(i: Index) -> object:
            return Family(self._unfilled or self.each).at(i)

        return Items(self.kind, at, has_gaps(self.each.item))

    def index_for(self, key: object) -> Index:
        if has_gaps(self.each.item) or self.each.type is object:
            refuse("it needs the places of items, in a filtered list or a view of a dict")
        if type(key) is int and key == 0:
            return Index.of(self.kind, "0")
        if not isinstance(key, Position) or key.index.kind != self.kind:
            refuse(
                f"it picks out a particular {self.kind}; index by the loop's own number, or by 0"
            )
        return key.index

    def store(self, key: object, value: object) -> None:
        i, each = self.index_for(key), self.each
        if each.type is not list or not is_number(value) or not self.has_numbers():
            refuse("it stores something other than a number in a list of numbers")
        old = as_number(each.item)
        change = as_real(value).value - as_number(term_at(old, {each.index: i}))
        self.become(Each(list, each.index, old + same(each.index, i) * change))

    def has_numbers(self) -> bool:
        item = self.each.item
        return isinstance(item, Formula) or (isinstance(item, Fixed) and item.type is int)

    def __bool__(self) -> bool:  # type: ignore[override]
        return not self.items().has_gaps or not every(self.items(), lambda _: False)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Family) or other.kind != self.kind:
            refuse("it compares a list of any length with something that may have another length")
        if self.each.type is not other.each.type or self.each.type not in (list, tuple, dict):
            refuse("it compares two kinds of container; make both of them lists")
        i = self.index_for(Position(other.index_for(Position(self.each.index))))
        if self.has_numbers() and other.has_numbers():
            theirs = as_number(term_at(other.each.item, {other.each.index: i}))
            return is_zero_for_each(i, as_number(self.each.item) - theirs)
        return every(Items(self.kind, lambda j: self.at(j) == other.at(j)), bool)

    __hash__ = Opaque._refuse


class Lazy(Opaque):
    """A generator expression, `zip`, `map` or `enumerate`. It can be gone through once."""

    what = "an iterator"

    def __init__(self, start: Callable[[], Opened]) -> None:
        self._start: Callable[[], Opened] | None = start
        own(self)

    def open(self) -> Opened:
        check_own(self)
        start, self._start = self._start, None
        return start() if start else refuse("it goes through an iterator twice; make it a list")


def opened(iterable: object, may_be_nested: bool = False) -> Opened:
    if isinstance(iterable, Lazy):
        items = iterable.open()
        if isinstance(items, Items) and items.is_nested and not may_be_nested:
            refuse("it uses a second `for` other than directly in sum, min, max, all or any")
        return items
    if isinstance(iterable, Family):
        return iterable.items()
    return iter(cast("list[object]", iterable))


def is_number(value: object) -> bool:
    if issubclass(type(value), float):
        return -inf < float(cast(float, value)) < inf
    return type(value) in (Real, int, Fraction)


def frozen(value: object) -> Term:
    """A value as a term, to be kept after the branch that made it."""
    path = current().path
    if any(id(value) in made for made in path.own_outside) and type(value) in (list, Family):
        refuse("it puts one list in every item of another; put in a copy, as list(v) is")
    if is_number(value) and type(value) is not int:
        return as_real(value).value
    if isinstance(value, Position):
        return value.index
    if isinstance(value, Family) and value.each.type is not object:  # as a dict's view has
        return value.each
    if type(value) in (list, tuple):
        return Group(type(value), tuple(map(frozen, cast("list[object]", value))))
    if type(value) is partial and not value.keywords:
        return Group(partial, tuple(map(frozen, (value.func, *value.args))))
    if value is None or type(value) in (bool, int, float, str, FunctionType):
        return Fixed(type(value), value)
    what = value.what if isinstance(value, Opaque) else f"a {type(value).__name__}"
    refuse(f"it keeps {what} for each item; keep numbers, lists or tuples")


def thawed(term: Term) -> object:
    term = decided(term)
    if term == LEFT_OUT:
        raise LeftOut
    if isinstance(term, Formula):
        return Real(_without_choice_of_constants(term))
    if isinstance(term, Index):
        return Position(term)
    if isinstance(term, Each):
        return Family(term)
    if isinstance(term, Group):
        items: list[Any] = list(map(thawed, term.items))
        return term.type(*items) if term.type is partial else term.type(items)
    return cast(Fixed, term).value


def _without_choice_of_constants(x: Formula) -> Formula:
    """A label is easier to reason about as -1 on one branch and 1 on another."""
    for n in nodes(x):
        if n.head == "#if" and x == of_atom(n) and not any(arm.powers for arm in n.parts[1:]):
            return n.parts[1 if current().path.holds(n.parts[0], n.signs) else 2]
    return x


def _frozen_at(items: Items, i: Index) -> Term:
    try:
        return frozen(items.at(i))
    except LeftOut:
        return LEFT_OUT


def some_failure(items: Items, test: Callable[[object], bool]) -> Index | None:
    """An index whose item fails the test, if there is one."""

    def verdict(i: Index) -> Term:
        current().path.may_be_skipped = True
        try:
            return frozen(test(items.at(i)))
        except LeftOut:
            return TRUE

    return exception_to(*for_each(items.kind, verdict))


def every(items: Items, test: Callable[[object], bool]) -> bool:
    return some_failure(items, test) is None
