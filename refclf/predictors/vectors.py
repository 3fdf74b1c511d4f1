"""Dense and sparse rows, and products with many rows at once, as fast as each Python allows."""

from __future__ import annotations

import math
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, repeat
from operator import mul
from typing import overload

from ..migrations import upgrade_pickle
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real, Vector, dot

EPSILON = sys.float_info.epsilon

if sys.version_info >= (3, 12):

    def times(A: Iterable[Vector], v: Vector) -> list[Real]:
        """A v"""
        return list(map(math.sumprod, A, repeat(v)))

else:

    def times(A: Iterable[Vector], v: Vector) -> list[Real]:
        """A v"""
        return [sum(map(mul, row, v)) for row in A]


def _distance_by_loop(u: Vector, v: Vector) -> float:
    total = 0.0
    for j in range(len(u)):
        total += (u[j] - v[j]) * (u[j] - v[j])
    return math.sqrt(total)


# ||u - v||. PyPy compiles a plain loop into something much faster than its own math.dist.
distance: Callable[[Vector, Vector], float] = (
    _distance_by_loop if sys.implementation.name == "pypy" else math.dist
)


def subtract(u: Vector, v: Vector) -> list[Real]:
    """u - v"""
    return [u_j - v_j for u_j, v_j in zip(u, v)]


def transpose(A: Iterable[Vector]) -> list[tuple[Real, ...]]:
    """The columns of A."""
    return list(zip(*A))


def argmax(v: Vector) -> int:
    """Where v is largest; the first such place in a tie."""
    return max(range(len(v)), key=v.__getitem__)


def is_fraction(value: object) -> bool:
    return type(value) is Fraction


@dataclass(frozen=True, eq=False)
class SparseRow(Sequence[Real]):
    """A row that stores only some cells. It indexes, iterates and compares as the full list does.

    >>> list(SparseRow((1, 3), (5.0, 7.0), width=4))
    [0.0, 5.0, 0.0, 7.0]
    """

    indices: tuple[int, ...]  # ascending
    values: tuple[Real, ...]
    width: int
    unseen: tuple[float, ...] = ()  # its values in features that a model has no column for
    __setstate__ = upgrade_pickle

    @classmethod
    def of(cls, cells: Mapping[int, Real], width: int, unseen: tuple[float, ...] = ()) -> SparseRow:
        indices = tuple(sorted(cells))
        return cls(indices, tuple([cells[j] for j in indices]), width, unseen)

    @classmethod
    def of_dense(cls, x: Vector) -> SparseRow:
        return cls(tuple(compress(range(len(x)), x)), tuple(filter(None, x)), len(x))

    def dot(self, v: Vector) -> Real:
        return dot([*map(v.__getitem__, self.indices)], self.values)

    def __len__(self) -> int:
        return self.width

    def __iter__(self) -> Iterator[Real]:
        cells = [0.0] * self.width
        for j, value in zip(self.indices, self.values):
            cells[j] = value
        return iter(cells)

    @overload
    def __getitem__(self, key: int) -> Real: ...
    @overload
    def __getitem__(self, key: slice) -> list[Real]: ...
    def __getitem__(self, key: int | slice) -> Real | list[Real]:
        if isinstance(key, slice):
            return list(self)[key]
        j = range(self.width)[key]
        place = bisect_left(self.indices, j)
        return self.values[place] if self.indices[place : place + 1] == (j,) else 0.0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, tuple, SparseRow)) and list(self) == list(other)


def cells_of(x: Vector) -> tuple[Sequence[int], Vector]:
    """The indices and values that a row of either kind stores."""
    return (x.indices, x.values) if isinstance(x, SparseRow) else (range(len(x)), x)


def stored_columns(X: Iterable[SparseRow]) -> list[int]:
    return sorted({j for x in X for j in x.indices})


def narrowed(X: Iterable[SparseRow], columns: Sequence[int]) -> list[SparseRow]:
    """The rows with only these columns, which must include every column that they store."""
    place = {j: i for i, j in enumerate(columns)}
    return [SparseRow(tuple([place[j] for j in x.indices]), x.values, len(place)) for x in X]


def row_dot(x: Vector, v: Vector) -> Real:
    return x.dot(v) if type(x) is SparseRow else dot(v, x)


def score(plane: Hyperplane, x: Vector) -> Real:
    """`plane.value(x)` for a row of either kind, already checked."""
    return plane.intercept + row_dot(x, plane.coef)
