"""Rows that are mostly zeros."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import overload

from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real, Vector, dot


@dataclass(frozen=True, eq=False)
class SparseRow(Sequence[Real]):
    """A row that stores only some cells. It indexes, iterates and compares as the full list does.

    >>> list(SparseRow((1, 3), (5.0, 7.0), width=4))
    [0.0, 5.0, 0.0, 7.0]
    """

    indices: tuple[int, ...]  # ascending
    values: tuple[Real, ...]
    width: int
    unseen: float = 0.0  # its length in features that a model has no column for

    @classmethod
    def of(cls, cells: Mapping[int, Real], width: int, unseen: float = 0.0) -> SparseRow:
        indices = tuple(sorted(cells))
        return cls(indices, tuple([cells[j] for j in indices]), width, unseen)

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
    """The rows in only these columns, which include all that they store."""
    place = {j: i for i, j in enumerate(columns)}
    return [SparseRow(tuple([place[j] for j in x.indices]), x.values, len(place)) for x in X]


def row_dot(x: Vector, v: Vector) -> Real:
    return x.dot(v) if type(x) is SparseRow else dot(v, x)


def score(plane: Hyperplane, x: Vector) -> Real:
    """`plane.value(x)` for a row of either kind, already checked."""
    return plane.intercept + row_dot(x, plane.coef)
