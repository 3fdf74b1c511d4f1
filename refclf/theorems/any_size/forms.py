"""What built-in functions do with a list of any length. Any use that is not here is refused."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, cast

from ...errors import InputError
from ...textbook import checks
from ..core.algebra import Formula
from ..core.paths import Impossible
from ..core.reals import MATH, Real, as_real, current
from .families import (
    Family,
    Items,
    Lazy,
    LeftOut,
    Opaque,
    Opened,
    Position,
    disown,
    every,
    is_number,
    opened,
    own,
    some_failure,
)
from .quantifiers import for_each, is_zero_for_each, refuse, sum_of, witness
from .sums import CLASS, LETTERS, ROW, Index, least, size
from .terms import LEFT_OUT, TRUE, Each, Term, as_number, has_gaps

Function = Callable[..., Any]  # the statement's own


class Nested(Opaque):
    """For one row, the items of a comprehension's second `for`."""

    what = "the items of a second `for`"

    def __init__(self, items: Lazy) -> None:
        self.items = items


def _inner(item: object, combine: Callable[[object], object]) -> object:
    return combine(item.items) if isinstance(item, Nested) else item


def _mapped(items: Items, function: Function) -> Items:
    return items._replace(at=lambda i: function(items.at(i)))


def _unrounded(value: Any) -> Any:
    return as_real(value) if type(value) is float and is_number(value) else value


def _sum(terms: object, start: Any = 0) -> object:
    if not isinstance(items := opened(terms, may_be_nested=True), Items):
        return sum(map(_unrounded, items), start)
    each = Family.of(_mapped(items, lambda item: _inner(item, _sum))).each
    return start + Real(sum_of(each.index, as_number(each.item)))


def truth_of(claim: object) -> bool:
    if isinstance(claim, Family) or type(claim) in (list, tuple):
        refuse("it tests a list, which is true if it is not empty; use `all`")
    return bool(claim)


def _all(terms: object) -> bool:
    items = opened(terms, may_be_nested=True)
    return (
        every(items, lambda t: truth_of(_inner(t, _all)))
        if isinstance(items, Items)
        else all(items)
    )


def _any(terms: object) -> bool:
    if isinstance(terms, Family) and terms.each.type is not dict and terms.has_numbers():
        return not is_zero_for_each(terms.each.index, as_number(terms.each.item))
    items = opened(terms, may_be_nested=True)
    return (
        not every(items, lambda t: not truth_of(_inner(t, _any)))
        if isinstance(items, Items)
        else any(items)
    )


def _extreme(plain: Function, sign: int) -> Function:
    def form(*arguments: object, key: Function | None = None, **default: object) -> object:
        items = opened(arguments[0] if len(arguments) == 1 else arguments, may_be_nested=not key)
        if not isinstance(items, Items):
            return plain(items, key=key, **default)
        if default and items.is_nested:
            refuse("it gives a default to a min or max with a second `for`")
        family = Family.of(_mapped(items, lambda item: _inner(item, form)))
        if key is None and family.has_numbers():
            term = Formula(sign) * as_number(family.each.item)
            return Real(Formula(sign) * least(family.each.index, term))
        if not family:
            if default:
                return plain([], **default)
            raise ValueError("no item is left to take the least or the greatest of")
        return _best(family, lambda item: sign * (key(item) if key else item))

    return form


def _best(family: Family, cost: Function) -> object:
    """The item of least cost. Of classes that tie, it is the first."""
    path, costs = current().path, Family.of(_mapped(family.items(), cost))
    i = witness(family.kind)

    def is_no_better(j: Index) -> Term:
        try:
            other = as_real(costs.at(j))
        except LeftOut:
            return TRUE
        is_later = family.kind != CLASS or Position(i) <= Position(j)
        return (
            TRUE
            if (other >= best if is_later else other > best)
            else current().path.end(Impossible())
        )

    try:
        best, item = as_real(costs.at(i)), family.at(i)
    except LeftOut:
        path.end(Impossible())
    for_each(family.kind, is_no_better)
    return item


def _len(values: object) -> object:
    if not isinstance(values, Family):
        return len(cast("list[object]", values))
    if has_gaps(values.each.item):
        return _sum(Lazy(lambda: _mapped(values.items(), lambda _: 1)))
    return Real(size(values.kind))


def kind_counted_by(count: object) -> str | None:
    is_real = type(count) is Real
    return next((k for k in LETTERS if is_real and cast(Real, count).value == size(k)), None)


def _range(*arguments: Any) -> object:
    stop, *others = (
        arguments[1:]
        if type(arguments[0]) is int and not arguments[0] and arguments[1:]
        else arguments
    )
    if not others and (kind := kind_counted_by(stop)):
        return Family.of(Items(kind, Position), range)
    return range(*arguments)


def _zipped(parts: list[Opened]) -> Opened:
    if not any(isinstance(part, Items) for part in parts):
        return zip(*parts)
    families = [part for part in parts if isinstance(part, Items) and not part.has_gaps]
    if len(families) < len(parts) or len({part.kind for part in families}) > 1:
        refuse("it zips lists whose lengths may differ")
    return Items(families[0].kind, lambda i: tuple(part.at(i) for part in families))


def _zip(*iterables: object, strict: bool = False) -> Lazy:
    def start() -> Opened:
        parts = list(map(opened, iterables))
        if strict and not any(isinstance(part, Items) for part in parts):
            refuse("it uses zip(strict=True) on lists of a fixed length")
        return _zipped(parts)

    return Lazy(start)


def _map(function: Function, *iterables: object) -> Lazy:
    def start() -> Opened:
        items = _zipped(list(map(opened, iterables))) if iterables[1:] else opened(iterables[0])
        apply = (lambda group: function(*group)) if iterables[1:] else function
        return _mapped(items, apply) if isinstance(items, Items) else map(apply, items)

    return Lazy(start)


def _enumerate(iterable: object, start: int = 0) -> Lazy:
    def numbered() -> Opened:
        if not isinstance(items := opened(iterable), Items):
            return enumerate(items, start)
        if start:
            refuse("it numbers a list of any length from something other than 0")
        return _zipped([Items(items.kind, Position), items])

    return Lazy(numbered)


def _collector(container: type) -> Function:
    def form(iterable: object = ()) -> object:
        if isinstance(iterable, Family) and iterable.each.type is not dict:
            return own(Family(Each(container, iterable.each.index, iterable.each.item)))
        if not isinstance(items := opened(iterable), Items):
            return own(container(items))
        family = Family.of(items, container)
        return own(container()) if family.each.item == LEFT_OUT else family

    return form


as_list = _collector(list)


def as_dict(pairs: object = ()) -> object:
    if isinstance(pairs, Family) and pairs.each.type is dict:
        return own(Family(pairs.each))
    items = cast("Iterator[object]", pairs) if type(pairs) is dict else opened(pairs)
    if not isinstance(items, Items):
        return own(dict(cast("dict[object, object]", items)))

    def value_at(i: Index) -> object:
        key, value = cast("tuple[object, object]", items.at(i))
        if items.has_gaps or not isinstance(key, Position) or key.index != i:
            refuse("it makes a dict whose keys are not those of its loop")
        return value

    return Family.of(Items(items.kind, value_at), dict)


def _sorted(iterable: object, **keywords: Any) -> object:
    values = as_list(iterable)
    if not isinstance(values, Family):
        return own(sorted(values, **keywords))
    if keywords or values.each.item != values.each.index:
        refuse("it sorts a list of any length")
    return values


def contains(container: object, value: object) -> bool:
    if isinstance(container, Family) and isinstance(value, Position):
        has_every_key = container.each.type is dict or container.each.item == container.each.index
        if has_every_key and value.index.kind == container.kind:
            return True
    if isinstance(container, (Family, Lazy)):
        return _any(_map(lambda item: item == value, container))
    return value in cast("list[object]", container)


def method_of(family: Family, name: str) -> Function:
    def index(value: object) -> Position:
        """Some index with that value. What is proved of it holds for the first."""
        i = some_failure(family.items(), lambda item: item != value)
        if i is None:
            raise ValueError("the value is not in the list")
        return Position(family.index_for(Position(i)))

    def view(at: Callable[[Index], object]) -> Function:
        return lambda: Family.of(Items(disown(family).kind, at), object)  # it would show a change

    methods: dict[str, Function] = {"copy": lambda: own(Family(family.each))}
    if family.each.type is list:
        methods["index"] = index
    elif family.each.type is dict:
        methods["keys"], methods["values"] = view(Position), view(family.at)
        methods["items"] = view(lambda i: (Position(i), family.at(i)))
        methods["get"] = lambda key: family.at(family.index_for(key))
    return methods.get(name) or refuse(f"it calls `{name}` on a list or dict of any length")


def _columns(rows: Family) -> Lazy:
    """zip(*rows)"""
    first = rows.at(rows.index_for(0))
    if not isinstance(first, Family) or not isinstance(rows.each.item, Each):
        refuse("it uses zip(*rows) on something other than rows of any length")

    def column(j: Index) -> Family:
        def entry(n: Index) -> object:
            row = cast(Family, matrix.at(n))
            return row.at(row.index_for(Position(j)))

        return Family.of(Items(matrix.kind, entry), tuple)

    matrix = Family(rows.each)
    if dict in (rows.each.type, first.each.type):
        refuse("it uses zip(*rows) on dicts")
    return Lazy(lambda: Items(first.kind, column))


def _norm(v: Family) -> object:
    return MATH["sqrt"](_sum(_map(lambda v_j: v_j * v_j, v)))


def _dist(u: object, v: object) -> object:
    if not isinstance(u, Family):
        return MATH["dist"](u, v)
    return _norm(as_list(_map(lambda a, b: a - b, u, v)))


# The textbook's checks of its input ask what type a value is, so they cannot be interpreted.


def _as_vector(values: object, name: str) -> object:
    vector = _as_sequence(values, name)
    is_family = isinstance(vector, Family)
    if not (
        vector.has_numbers() if is_family else all(type(v) is float or is_number(v) for v in vector)
    ):
        refuse("it gives the textbook a vector that does not hold numbers")
    return vector


def _as_sequence(values: object, name: str) -> Any:
    if (values.each.type if isinstance(values, Family) else type(values)) is dict:
        raise InputError("a mapping is given for a sequence")
    return as_list(values)


def _as_points(X: object, y: object, labels: tuple[int, ...] = (-1, 1)) -> object:
    rows, given = _as_sequence(X, "X"), _as_vector(y, "y")
    each = rows.each.item if isinstance(rows, Family) and rows.kind == ROW else None
    is_matrix = isinstance(each, Each) and each.type is not dict and Family(each).has_numbers()
    if not is_matrix or not isinstance(given, Family) or given.kind != ROW:
        refuse("it gives the textbook data that are not any number of rows, of any length")
    if not every(given.items(), lambda y_n: y_n in labels):
        raise InputError(f"y must have only the labels {labels}")
    each = cast(Each, each)
    return own(Family(Each(list, rows.each.index, Each(list, each.index, each.item)))), given


def _check_both_classes(y: Family) -> None:
    if every(y.items(), lambda y_n: y_n == -1) or every(y.items(), lambda y_n: y_n == 1):
        raise InputError("y must have both labels")


def _type_in_the_textbook(value: object) -> type:
    """There, a real is treated as a Fraction is."""
    return (
        value.each.type
        if isinstance(value, Family)
        else Fraction
        if type(value) is Real
        else type(value)
    )


FORMS: dict[object, Function] = {
    sum: _sum,
    all: _all,
    any: _any,
    min: _extreme(min, 1),
    max: _extreme(max, -1),
    len: _len,
    range: _range,
    zip: _zip,
    map: _map,
    enumerate: _enumerate,
    list: as_list,
    tuple: _collector(tuple),
    dict: as_dict,
    sorted: _sorted,
    math.prod: lambda factors: math.prod(map(_unrounded, cast("list[object]", as_list(factors)))),
    print: lambda *_, **__: None,
    checks.as_list: _as_sequence,
    checks.as_vector: _as_vector,
    checks.as_points: _as_points,
    checks.check_both_classes: _check_both_classes,
    checks.zero_like: lambda *_: Real(0),
    checks.rounding_of_scores: lambda *_: 0,
}
TEXTBOOK_FORMS: dict[object, Function] = {
    type: _type_in_the_textbook,
    isinstance: lambda value, kind: issubclass(_type_in_the_textbook(value), kind),
    hasattr: lambda value, name: hasattr(
        value if type(value) is not Family else value.each.type, name
    ),
}
MATH_FORMS: dict[str, Function] = {"fsum": _sum, "dist": _dist}
STARRED_FORMS: dict[str, Callable[[Family], object]] = {"zip": _columns, "hypot": _norm}
