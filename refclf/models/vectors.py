"""Products with many rows at once, as fast as each Python allows."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import repeat
from operator import mul

from ..textbook.linalg import Real, Vector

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
