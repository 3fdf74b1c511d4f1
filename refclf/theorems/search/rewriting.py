"""Other ways to write a formula that has sums in it. These are guesses, and need no trust."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import cast

from ..any_size.sums import ONE, Index, Node, free, nodes, renamed, size, total
from ..any_size.terms import new_index
from ..core.algebra import Formula, Monomial, of_atom
from ..core.paths import Path


def is_sum_over(kind: str, atom: object) -> bool:
    return isinstance(atom, Node) and atom.head == "#sum" and kind in [i.kind for i in atom.bound]


def as_one_sum(x: Formula, i: Index, path: Path) -> Iterator[list[Formula]]:
    """The parts of a term at i, whose sum is x or else has the sums of x."""
    bottom = Formula(1, [(f, k) for f, k in x.powers if k < 0])
    parts, rest = [], []
    for m, c in x.expanded:
        term = _term_of(m, i, path)
        if term is None:
            rest.append(Formula.of(((m, c),)) * bottom)
        else:
            parts.append(Formula(c) * term * bottom)
    if parts and rest:
        for share in _shares(i, path):
            yield [*parts, *(share * constant for constant in rest)]
    elif parts:
        yield parts


def _shares(i: Index, path: Path) -> Iterator[Formula]:
    """Ways to spread a constant over the terms: by a distribution, not at all, and evenly."""
    for atom, value in list(path.solved.items()):
        if is_sum_over(i.kind, atom) and value.c and not value.powers:
            if free(of_atom(atom)) <= path_indices(path):
                yield _terms_of(cast(Node, atom), i)[0] * value**-1
    yield Formula(0)
    yield size(i.kind) ** -1


def path_indices(path: Path) -> frozenset[Index]:
    return frozenset[Index]().union(*(free(x) for x, _ in path.decisions))


def _term_of(m: Monomial, i: Index, path: Path) -> Formula | None:
    """Where there is a choice of sum or of index, take the one that the statement wrote."""
    whole = Formula.of(((m, 1),))
    sums = [cast(Node, atom) for atom, _ in m if is_sum_over(i.kind, atom)]
    options = [(atom, term) for atom in sums for term in _terms_of(atom, i)]
    if not options:
        return whole * size(i.kind) ** -1 if size(i.kind).names <= {a for a, _ in m} else None
    written = (renamed(t, {j: i}) for j, t in recorded(path, i.kind) if options[1:])
    matches = (option for t in written for option in options if option[1].names <= t.names)
    atom, term = next(matches, options[0])
    return whole * of_atom(atom) ** -1 * term


def recorded(path: Path, kind: str) -> list[tuple[Index, Formula]]:
    """The index and the term of each sum that the statement wrote, the latest first."""
    sums = cast("list[tuple[Index, Formula]]", path.sums)
    return [(i, term) for i, term in reversed(sums) if i.kind == kind]


def _unbound(atom: Node, i: Index) -> Iterator[tuple[Formula, list[Index]]]:
    """For each of its indices that could be i: its body at i, and its other indices."""
    for chosen in (j for j in atom.bound if j.kind == i.kind):
        others = {j: new_index(j.kind) for j in atom.bound if j != chosen}
        yield renamed(atom.parts[0], {**others, chosen: i}), list(others.values())


def _summed(body: Formula, indices: Iterable[Index]) -> Formula:
    return reduce(lambda x, j: total(j, x), indices, body)


def _terms_of(atom: Node, i: Index) -> list[Formula]:
    return list(dict.fromkeys(_summed(*found) for found in _unbound(atom, i)))


def vectors_in(atoms: Iterable[Node], i: Index) -> list[Formula]:
    """The entry at i of each vector whose inner product with another is one of these sums."""
    found: dict[Formula, None] = {}
    for atom in atoms:
        for body, others in _unbound(atom, i) if atom.head == "#sum" else ():
            groups: list[tuple[frozenset[Index], Formula]] = []  # factors that share an index
            for f, k in body.powers:
                own = free(Formula(1, [(f, 1)])).intersection(others)
                joined = [group for group in groups if group[0] & own]
                factor = Formula(1, [(f, k if own or k < 0 else 1)])
                groups = [group for group in groups if group not in joined]
                indices = own.union(*(group[0] for group in joined))
                groups.append((indices, math.prod((x for _, x in joined), start=factor)))
            found.update({_summed(x, sorted(indices)): None for indices, x in groups})
    return list(found)


def roots_of_squares(i: Index, path: Path) -> list[Formula]:
    """The entry at i of each vector whose squares the statement has summed."""
    terms = [renamed(term, {j: i}) for j, term in recorded(path, i.kind)]
    squares = [t for t in terms if nodes(t) and all(k % 2 == 0 for _, k in t.powers)]
    return [math.prod((Formula(1, [(f, k // 2)]) for f, k in t.powers), start=ONE) for t in squares]
