"""All that a linear solver needs of a data matrix X, whether its rows are dense or sparse."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter, mul

from ..predictors.vectors import SparseRow, cells_of, times, transpose
from ..textbook.linalg import Matrix, Real, Vector, dot

# Dense methods do not mind the columns' scales, so they are worth their zeros up to this size.
FEW_COLUMNS, FEW_CELLS = 150, 2_000_000


class Design:
    """X, by its dense rows."""

    def __init__(self, rows: Matrix) -> None:
        self.rows, self.width = rows, len(rows[0])

    @classmethod
    def of_columns(cls, columns: Matrix) -> Design:
        design = cls(transpose(columns))
        design.columns = columns
        return design

    @cached_property
    def columns(self) -> Matrix:
        return transpose(self.rows)

    def times(self, v: Vector) -> list[Real]:
        """X v"""
        return times(self.rows, v)

    def transposed_times(self, a: Vector) -> list[Real]:
        """X' a"""
        used = [n for n, a_n in enumerate(a) if a_n] if 0 in a else range(len(a))
        if 0 < 2 * len(used) < len(a):
            return times(zip(*[self.rows[n] for n in used]), [a[n] for n in used])
        return times(self.columns, a)

    def squares_times(self, a: Vector) -> list[Real]:
        """sum_n a_n x_nj^2, for each column."""
        return [dot(list(map(mul, column, column)), a) for column in self.columns]


class SparseDesign(Design):
    """X, in time and memory that follow its stored cells."""

    @cached_property
    def cells(self) -> list[tuple[Callable[[Vector], Vector], Sequence[int], Vector]]:
        """For each row: a function that picks its places from a vector; the places; the values."""
        # itemgetter gives a tuple only for two places or more. `map` stops at the last value.
        stored = map(cells_of, self.rows)
        return [(itemgetter(*indices, 0, 0), indices, values) for indices, values in stored]

    def times(self, v: Vector) -> list[Real]:
        return [sum(map(mul, pick(v), values)) for pick, _, values in self.cells]

    @cached_property
    def transposed(self) -> SparseDesign:
        indices: list[list[int]] = [[] for _ in range(self.width)]
        values: list[list[Real]] = [[] for _ in range(self.width)]
        for n, x in enumerate(self.rows):
            for j, x_j in zip(*cells_of(x)):
                indices[j].append(n)
                values[j].append(x_j)
        return SparseDesign(
            [SparseRow(tuple(i), tuple(v), len(self.rows)) for i, v in zip(indices, values)]
        )

    def transposed_times(self, a: Vector) -> list[Real]:
        if "transposed" in vars(self):  # gathering is twice as quick, but not worth that copy
            return self.transposed.times(a)
        totals = [0.0] * self.width
        for a_n, (_, indices, values) in zip(a, self.cells):
            if a_n:
                for j, x_j in zip(indices, values):
                    totals[j] += a_n * x_j
        return totals

    def squares_times(self, a: Vector) -> list[Real]:
        return [sum(map(mul, map(mul, v, v), pick(a))) for pick, _, v in self.transposed.cells]


class WithOnes(Design):
    """Another design, and then a column of ones for an intercept."""

    def __init__(self, data: Design) -> None:
        self.data, self.width = data, data.width + 1

    @cached_property
    def columns(self) -> Matrix:
        return [*self.data.columns, [1.0] * len(self.data.rows)]

    def times(self, v: Vector) -> list[Real]:
        return [f + v[-1] for f in self.data.times(v[:-1])]

    def transposed_times(self, a: Vector) -> list[Real]:
        return [*self.data.transposed_times(a), sum(a)]

    def squares_times(self, a: Vector) -> list[Real]:
        return [*self.data.squares_times(a), sum(a)]


def is_sparse(X: Matrix) -> bool:
    return type(X[0]) is SparseRow


def design_of(X: Matrix) -> Design:
    return SparseDesign(X) if is_sparse(X) else Design(X)


def dense_if_small(X: Matrix) -> Matrix:
    p = len(X[0])
    is_small = p <= FEW_COLUMNS and len(X) * p <= FEW_CELLS
    return [*map(tuple, X)] if is_sparse(X) and is_small else X
