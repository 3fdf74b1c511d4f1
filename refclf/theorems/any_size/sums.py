"""Formulas with indices in them, and their sums and minima.

A sum is multiplied out, and a sum inside it is merged with it. So sums that are equal by algebra
alone, such as beta . beta and the double sum over a Gram matrix, come out as the same atoms.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, permutations

from ..core.algebra import ALGEBRA, Atom, Exact, Formula, Monomial, as_atom, collected, of_atom
from ..core.paths import ANY, Signs, possible, relation
from ..core.reals import current

ROW, COLUMN, CLASS = "row", "column", "class"
LETTERS = {ROW: "n", COLUMN: "j", CLASS: "c"}
PLURALS = {ROW: "rows", COLUMN: "columns", CLASS: "classes"}
_SIZES = {ROW: "#N", COLUMN: "#p", CLASS: "#K"}  # no name of a real starts with #
ZERO, ONE = Formula(0), Formula(1)


class Index(str):
    """A row, column or class. One that was picked inside a loop depends on that loop's index."""

    kind: str
    name: str
    depends: tuple[Index, ...]

    @staticmethod
    def of(kind: str, name: str, depends: Sequence[Index] = ()) -> Index:
        new = Index(LETTERS[kind] + name + (f"({','.join(depends)})" if depends else ""))
        new.kind, new.name, new.depends = kind, name, tuple(depends)
        return new

    def within(self) -> frozenset[Index]:
        return frozenset([self]).union(*(i.within() for i in self.depends))

    def renamed(self, names: Renaming) -> Index:
        depends = [i.renamed(names) for i in self.depends]
        return names.get(self) or Index.of(self.kind, self.name, depends)


Renaming = Mapping[Index, Index]


class Node(Atom):
    """A real with indices or formulas in it. To the algebra it is one more name.

    Its `head` is the name of a real or of a function of a vector, or else one of these:

        #sum, #min   of parts[0], over the bound indices
        #count       of the values of the bound index at which parts[0] is 1
        #if          parts[1] where parts[0] has one of the signs, and elsewhere parts[2]
        #same        1 if the two indices are one, and otherwise 0
        #place       the number of the index
        #N, #p, #K   how many rows, columns or classes there are
    """

    head: str
    indices: tuple[Index, ...]
    parts: tuple[Formula, ...]
    bound: tuple[Index, ...]
    signs: Signs
    free: frozenset[Index]
    height: int  # how many sums and minima stand one inside another in it


def node(
    head: str,
    indices: Sequence[Index] = (),
    parts: Sequence[Formula] = (),
    bound: Sequence[Index] = (),
    signs: Signs = ANY,
) -> Formula:
    text = head + (f"{{{','.join(bound)}}}" if bound else "")
    if head == "#if":
        text += f"({parts[0]} {relation(signs)} 0: {parts[1]}; {parts[2]})"
    elif parts:
        text += f"({parts[0]})"
    new = Node(text + (f"[{','.join(indices)}]" if indices else ""))
    ALGEBRA.meter.spend(1 + len(new) // 200)
    new.head, new.signs = head, signs
    new.indices, new.parts, new.bound = tuple(indices), tuple(parts), tuple(bound)
    inside = frozenset[Index]().union(*map(free, parts), *(i.within() for i in indices))
    new.free = frozenset(i for i in inside if i.within().isdisjoint(bound))
    new.height = bool(bound) + _height(parts)
    return of_atom(new)


def nodes(x: Formula) -> list[Node]:
    """Those that stand in x itself, and not inside another."""
    return sorted(name for name in x.names if isinstance(name, Node))


def free(x: Formula) -> frozenset[Index]:
    return _free_in(x.names)


@lru_cache(maxsize=100_000)
def _free_in(names: frozenset[Atom]) -> frozenset[Index]:
    return frozenset[Index]().union(*(n.free for n in names if isinstance(n, Node)))


def _height(parts: Iterable[Formula]) -> int:
    return max((n.height for x in parts for n in nodes(x)), default=0)


def size(kind: str) -> Formula:
    return node(_SIZES[kind])


def same(i: Index, j: Index) -> Formula:
    return ONE if i == j else node("#same", sorted([i, j]))


def is_a_count(x: Formula) -> bool:
    return any(n.head == "#count" for n in nodes(x))


def added(terms: Iterable[Formula]) -> Formula:
    terms = list(terms)
    if any(k < 0 for x in terms for _, k in x.powers):
        return sum(terms, ZERO)
    return Formula.of(collected(pair for x in terms for pair in x.expanded))


def by_cases(test: Formula, signs: Signs, then: Formula, otherwise: Formula) -> Formula:
    """`then` where the test has one of the signs. Either arm may be undefined elsewhere."""
    can_be = possible(test, {})
    if can_be <= signs or then == otherwise:
        return then
    if not can_be & signs:
        return otherwise
    if test.c < 0:
        signs = frozenset(-s for s in signs)
    if 1 not in signs:
        signs, then, otherwise = ANY - signs, otherwise, then
    test = Formula(1, test.powers)
    is_same = any(n.head == "#same" and test == of_atom(n) for n in nodes(test))
    if is_same and 0 not in signs and is_total(then) and is_total(otherwise):
        return otherwise + test * (then - otherwise)  # which a sum can pick one term out of
    return node("#if", parts=(test, then, otherwise), signs=signs)


def is_total(x: Formula) -> bool:
    """Whether it is defined for all reals."""
    has_function = any(
        atom.function in ("log", "sqrt") or (atom.function and not is_total(atom.argument))
        for f, _ in x.powers
        for m, _ in f
        for atom, _ in m
    )
    inside = [part for n in nodes(x) for part in n.parts]
    return not has_function and all(k > 0 for _, k in x.powers) and all(map(is_total, inside))


def renamed(x: Formula, names: Renaming) -> Formula:
    """x with other indices."""
    return _renamed(x, frozenset(pair for pair in names.items() if pair[0] in free(x)))


def can_be_renamed(x: Formula, names: Renaming) -> bool:
    """1 / (a_i - a_j) cannot, if i and j are to be one."""
    try:
        renamed(x, names)
    except ZeroDivisionError:
        return False
    return True


@lru_cache(maxsize=100_000)
def _renamed(x: Formula, pairs: frozenset[tuple[Index, Index]]) -> Formula:
    def power(atom: Atom, k: Exact) -> Formula:
        if atom.function == "exp":
            return current().path.exp(renamed(atom.argument, names) * Formula(k))
        if atom.function:
            return of_atom(Atom.applied(atom.function, renamed(atom.argument, names))) ** int(k)
        return renamed(of_atom(atom), names) ** int(k)

    if not (names := dict(pairs)):
        return x
    for n in nodes(x):
        if x == of_atom(n):
            return _renamed_node(n, names)
    result = Formula(x.c)
    for f, k in x.powers:
        if atom := as_atom(f):
            result *= power(atom, k)
        else:
            terms = (math.prod((power(*p) for p in m), start=Formula(c)) for m, c in f)
            result *= added(terms) ** int(k)
    return result


def _renamed_node(n: Node, names: Renaming) -> Formula:
    indices = [i.renamed(names) for i in n.indices]
    if n.head == "#same":
        return same(*indices)
    if n.head == "#if":
        test = renamed(n.parts[0], names)
        if not test.powers:
            return renamed(n.parts[1 if possible(test, {}) <= n.signs else 2], names)
        for arm, other in permutations(n.parts[1:]):
            if not can_be_renamed(arm, names):  # then the test never leads to it
                return renamed(other, names)
        return by_cases(test, n.signs, renamed(n.parts[1], names), renamed(n.parts[2], names))
    if n.bound:
        return binding(n.head, n.bound, renamed(n.parts[0], names), indices)
    return node(n.head, indices)


def binding(
    head: str, bound: Sequence[Index], body: Formula, indices: Sequence[Index] = ()
) -> Formula:
    """A node whose bound indices have standard names, so that it has only one spelling."""
    in_use, height = free(body).difference(bound), 1 + _height([body])
    while any(i.name.startswith(f".{height}.") for i in in_use):
        height += 1
    standard = [
        Index.of(i.kind, f".{height}.{k}")
        for k, i in enumerate(sorted(bound, key=lambda i: i.kind))
    ]
    orders = (
        order
        for order in permutations(bound)
        if [i.kind for i in order] == [i.kind for i in standard]
    )
    bodies = [renamed(body, dict(zip(order, standard))) for order in islice(orders, 24)]
    return node(head, indices, [min(bodies, key=str)], standard)


def least(i: Index, term: Formula) -> Formula:
    return binding("#min", [i], term) if i in free(term) else term


@lru_cache(maxsize=100_000)
def total(i: Index, term: Formula) -> Formula:
    """The sum of the term over every value of i."""
    varying = [(f, k) for f, k in term.powers if i in free(Formula(1, [(f, 1)]))]
    constant = Formula(term.c, [power for power in term.powers if power not in varying])
    top, bottom = (Formula(1, [(f, k) for f, k in varying if k * s > 0]) for s in (1, -1))
    return constant * added(Formula(c) * _total_of(i, m, bottom) for m, c in top.expanded)


def _total_of(i: Index, monomial: Monomial, bottom: Formula) -> Formula:
    for atom, k in monomial:  # a choice that is the same at each i comes out of the sum
        if isinstance(atom, Node) and atom.head == "#if" and i in atom.free - free(atom.parts[0]):
            rest = Formula.of(((monomial, 1),)) * bottom * of_atom(atom) ** -int(k)
            then, otherwise = (total(i, rest * arm ** int(k)) for arm in atom.parts[1:])
            return by_cases(atom.parts[0], atom.signs, then, otherwise)
    constant, body, bound = ONE, bottom, [i]
    for atom, k in monomial:
        power = Formula(1, [(of_atom(atom).powers[0][0], k)])
        if i not in free(power):
            constant *= power
        elif isinstance(atom, Node) and atom.head == "#sum":
            for _ in range(int(k)):
                own = {j: Index.of(j.kind, f"~{len(bound) + n}") for n, j in enumerate(atom.bound)}
                body, bound = body * renamed(atom.parts[0], own), [*bound, *own.values()]
        else:
            body *= power
    for atom, _ in monomial:  # the sum over i of same(i, j) t(i) is t(j)
        if isinstance(atom, Node) and atom.head == "#same" and i in atom.indices:
            (j,) = set(atom.indices) - {i}
            if i not in j.within():
                return renamed(Formula.of(((monomial, 1),)) * bottom, {i: j})
    return constant * (
        binding("#sum", bound, body) if i in free(body) or bound[1:] else body * size(i.kind)
    )


def clear_caches() -> None:
    """So that no proof's budget depends on an earlier one."""
    for function in _renamed, total, _free_in:
        function.cache_clear()
