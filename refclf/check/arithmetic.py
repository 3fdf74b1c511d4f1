"""What the checks share: exact products, and the two ways in which a check can end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import lcm
from operator import mul
from typing import Any, NamedTuple

Numbers = Sequence[Any]  # floats, integers or fractions, each taken at its exact value
Rows = Sequence[Numbers]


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


def integers(values: Iterable[Any]) -> tuple[list[int], int]:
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


def inner(u: Numbers, v: Numbers) -> Any:
    require(len(u) == len(v), "the model and the data differ in size")
    return sum(map(mul, u, v))


def products(rows: Iterable[Numbers], denominator: int, v: Numbers) -> list[Fraction]:
    """(rows / denominator) v, for integer rows."""
    k, d = integers(v)
    return [Fraction(inner(row, k), denominator * d) for row in rows]
