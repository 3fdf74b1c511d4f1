"""The value of a loop's body as one expression in its index, whichever branch the body takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Union

from ..core.algebra import Formula
from ..core.paths import ANY, Decision, Signs, Stuck
from ..core.reals import current
from .sums import Index, Renaming, by_cases, renamed


@dataclass(frozen=True)
class Fixed:
    """A value that is no real, such as True, None or a function."""

    type: type
    value: object


@dataclass(frozen=True)
class Group:
    """A short list or tuple, or a function with its arguments."""

    type: type
    items: tuple[Term, ...]


@dataclass(frozen=True)
class Each:
    """A list, tuple or dict, with this item at each index."""

    type: type
    index: Index
    item: Term


@dataclass(frozen=True)
class Choice:
    test: Formula
    signs: Signs
    then: Term
    otherwise: Term


Term = Union[Formula, Index, Fixed, Group, Each, Choice]
TRUE, FALSE = Fixed(bool, True), Fixed(bool, False)
LEFT_OUT = Fixed(object, "left out")  # by the `if` of a comprehension


def new_index(kind: str, depends: Sequence[Index] = ()) -> Index:
    path = current().path
    return Index.of(kind, path.new_name(f"_{len(path.taken) + 1}"), depends)


def term_at(term: Term, names: Renaming) -> Term:
    """The term with other indices."""
    if isinstance(term, Formula):
        return renamed(term, names)
    if isinstance(term, Index):
        return term.renamed(names)
    if isinstance(term, Group):
        return Group(term.type, tuple(term_at(item, names) for item in term.items))
    if isinstance(term, Each):
        outer = {old: new for old, new in names.items() if old != term.index}
        return Each(term.type, term.index, term_at(term.item, outer))
    if isinstance(term, Choice):
        arms = term_at(term.then, names), term_at(term.otherwise, names)
        return Choice(renamed(term.test, names), term.signs, *arms)
    return term


def merged(branches: Sequence[tuple[Sequence[Decision], Term]]) -> Term:
    """One term for all the branches of a body, from the decisions that lead to each."""
    decisions, term = branches[0]
    if all(other == term for _, other in branches):
        return term
    if not all(steps and decisions and steps[0][0] == decisions[0][0] for steps, _ in branches):
        current().path.end(Stuck("it has branches that the prover cannot tell apart"))
    test, signs = decisions[0]
    arms = [
        [(steps[1:], value) for steps, value in branches if steps[0][1] == side]
        for side in (signs, ANY - signs)
    ]
    if sum(map(len, arms)) != len(branches):
        current().path.end(Stuck("it has branches that the prover cannot tell apart"))
    return _either(test, signs, merged(arms[0]), merged(arms[1])) if arms[1] else merged(arms[0])


def _either(test: Formula, signs: Signs, a: Term, b: Term) -> Term:
    if a == b:
        return a
    if _is_number(a) and _is_number(b):
        return by_cases(test, signs, as_number(a), as_number(b))
    if isinstance(a, Group) and isinstance(b, Group):
        if a.type is b.type and len(a.items) == len(b.items):
            return Group(a.type, tuple(_either(test, signs, *ab) for ab in zip(a.items, b.items)))
    if isinstance(a, Each) and isinstance(b, Each):
        if a.type is b.type and a.index.kind == b.index.kind:
            i = new_index(a.index.kind)
            items = term_at(a.item, {a.index: i}), term_at(b.item, {b.index: i})
            return Each(a.type, i, _either(test, signs, *items))
    return Choice(test, signs, a, b)


def _is_number(term: Term) -> bool:
    return isinstance(term, Formula) or (isinstance(term, Fixed) and term.type is int)


def as_number(term: Term) -> Formula:
    """True is 1. False is 0, and so is what was left out."""
    if isinstance(term, Formula):
        return term
    if isinstance(term, Choice):
        return by_cases(term.test, term.signs, as_number(term.then), as_number(term.otherwise))
    if isinstance(term, Fixed) and isinstance(term.value, int):
        return Formula(int(term.value))
    if term != LEFT_OUT:
        current().path.end(Stuck("it needs a finite number for each item, and has something else"))
    return Formula(0)


def has_gaps(term: Term) -> bool:
    arms = (term.then, term.otherwise) if isinstance(term, Choice) else ()
    return term == LEFT_OUT or any(map(has_gaps, arms))
