"""Lists as vectors, and lists of rows as matrices."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import hypot
from operator import mul
from typing import Annotated, TypeVar, Union, cast

# A float, an int or a Fraction. One body serves them all, and the type checker sees a float.
Real = Annotated[float, "or a Fraction"]
Scalar = Union[float, Fraction]  # a number that a caller gives
Number = TypeVar("Number", float, Fraction)  # one or the other throughout a call
Vector = Sequence[Real]
Matrix = Sequence[Vector]


def as_fraction(x: Real) -> Real:
    """x at its exact value, so that arithmetic on it does not round."""
    return cast(Real, Fraction(x))


def dot(u: Vector, v: Vector) -> Real:
    """u . v

    >>> dot([1, 2], [3, 4])
    11
    """
    total: Real = sum(map(mul, u, v))
    return total


def norm(v: Vector) -> float:
    """||v||"""
    return hypot(*v)


def plus_multiple(u: Vector, t: Real, v: Vector) -> list[Real]:
    """u + t v"""
    return [u_j + t * v_j for u_j, v_j in zip(u, v)]


def combination(weights: Vector, vectors: Matrix) -> list[Real]:
    """sum_n weights_n vectors_n

    >>> combination([1, 10], [[1, 2], [3, 4]])
    [31, 42]
    """
    return [dot(weights, column) for column in zip(*vectors)]


def solve(A: Matrix, b: Vector) -> list[Real] | None:
    """The x with A x = b, by Gauss-Jordan elimination. None if A is singular.

    >>> solve([[4, 2], [2, 2]], [8, 6])
    [1.0, 2.0]
    """
    rows = [[*row, b_i] for row, b_i in zip(A, b)]
    for j in range(len(rows)):
        sizes = [abs(row[j]) for row in rows[j:]]
        if max(sizes) == 0:
            return None
        pivot = rows.pop(j + sizes.index(max(sizes)))
        pivot = [entry / pivot[j] for entry in pivot]
        rows = [plus_multiple(row, -row[j], pivot) for row in rows]
        rows.insert(j, pivot)
    return [row[-1] for row in rows]
