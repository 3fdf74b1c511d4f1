"""What the checks share: exact products, and the two ways in which a check can end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from fractions import Fraction
from math import lcm
from operator import mul
from typing import NamedTuple, TypeVar, Union

from ..predictors.vectors import SparseRow

Number = Union[float, Fraction]  # or an int; each is taken at its exact value
Numbers = Sequence[Number]
Rows = Sequence[Numbers]
Integers = list[list[int]]
Exact = TypeVar("Exact", int, Fraction)


class Rejected(Exception):
    """The claim does not hold. The message says why."""


class Bounds(NamedTuple):
    """dual <= the optimum <= the model's objective <= primal."""

    primal: Fraction
    dual: Fraction
    assumptions: tuple[str, ...] = ()

    @property
    def gap(self) -> Fraction:
        return (self.primal - self.dual) / self.primal


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def integers(values: Iterable[Number]) -> tuple[list[int], int]:
    """Integers k and d such that the values are exactly k / d."""
    ratios = [value.as_integer_ratio() for value in values]
    d = lcm(*{q for _, q in ratios})
    return [p * (d // q) for p, q in ratios], d


def integer_rows(rows: Rows) -> tuple[list[list[int]], int]:
    """`integers`, for a whole matrix."""
    width = len(rows[0])
    require(all(len(row) == width for row in rows), "the model and the data differ in width")
    cells, d = integers(value for row in rows for value in row)
    return [cells[n * width : (n + 1) * width] for n in range(len(rows))], d


def inner(u: Sequence[Exact], v: Sequence[Exact]) -> Exact:
    require(len(u) == len(v), "the model and the data differ in size")
    total: Exact = sum(map(mul, u, v))
    return total


def products(rows: Iterable[Sequence[int]], denominator: int, v: Numbers) -> list[Fraction]:
    """(rows / denominator) v, for integer rows."""
    k, d = integers(v)
    return [Fraction(inner(row, k), denominator * d) for row in rows]


class IntegerMatrix:
    """The rows as integers over one `denominator`. Only the cells that a row stores are held."""

    def __init__(self, X: Rows) -> None:
        self.width = len(X[0])
        require(all(len(x) == self.width for x in X), "the model and the data differ in width")
        stored = [(x.indices, x.values) if isinstance(x, SparseRow) else (None, x) for x in X]
        self.denominator = lcm(*{v.as_integer_ratio()[1] for _, values in stored for v in values})
        self.rows = [(indices, self._numerators(values)) for indices, values in stored]

    def _numerators(self, values: Numbers) -> list[int]:
        d = self.denominator
        return [p * (d // q) for p, q in [value.as_integer_ratio() for value in values]]

    def absolute(self) -> IntegerMatrix:
        twin = copy(self)
        twin.rows = [(indices, [*map(abs, values)]) for indices, values in self.rows]
        return twin

    def times(self, v: Sequence[int]) -> list[int]:
        """X v, times the denominator."""
        require(len(v) == self.width, "the model and the data differ in size")
        return [
            sum(map(mul, values, v if indices is None else map(v.__getitem__, indices)))
            for indices, values in self.rows
        ]

    def transposed_times(self, a: Sequence[int]) -> list[int]:
        """X' a, times the denominator."""
        totals = [0] * self.width
        for a_n, (indices, values) in zip(a, self.rows):
            if a_n and indices is None:
                totals = [total + a_n * x_j for total, x_j in zip(totals, values)]
            elif a_n:
                for j, x_j in zip(indices or (), values):
                    totals[j] += a_n * x_j
        return totals


def squared_length(v: Numbers) -> Fraction:
    k, d = integers(v)
    return Fraction(inner(k, k), d * d)
