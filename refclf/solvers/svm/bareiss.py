"""Exact solution of a symmetric integer system, by Bareiss's elimination.

Each step divides by the previous pivot, and the division is exact because every entry is a
determinant of the original matrix. So no fraction is reduced until the end.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from operator import mul

from ...textbook.linalg import Matrix, Real, Vector, as_fraction


def over_common_denominator(v: Iterable[Real]) -> tuple[list[int], int]:
    """Integers k and d with v = k / d exactly. Integers add far faster than fractions."""
    ratios = [x.as_integer_ratio() for x in v]
    d = math.lcm(*{q for _, q in ratios})
    return [p * (d // q) for p, q in ratios], d


def eliminate(A: Matrix) -> list[list[int]]:
    """The eliminated upper triangle of A, down to its first row that depends on those above."""
    upper = [[int(entry) for entry in row[i:]] for i, row in enumerate(A)]
    done, previous = [], 1
    while upper and upper[0][0] > 0:
        top, *below = upper
        upper = [
            [(top[0] * x - top[i] * above) // previous for x, above in zip(row, top[i:])]
            for i, row in enumerate(below, start=1)
        ]
        done.append(top)
        previous = top[0]
    return done


def substitute(U: list[list[int]], b: Vector) -> list[Real]:
    """The x with A x = b, given U = eliminate(A).

    >>> substitute(eliminate([[2, 1], [1, 2]]), [1, 0])
    [Fraction(2, 3), Fraction(-1, 3)]
    """
    right, denominator = over_common_denominator(b)
    previous = 1
    for k, top in enumerate(U):
        for i in range(k + 1, len(U)):
            right[i] = (top[0] * right[i] - top[i - k] * right[k]) // previous
        previous = top[0]
    x: list[int] = []  # times the determinant, which is the last pivot
    for top, b_k in zip(reversed(U), reversed(right)):
        x.insert(0, (previous * b_k - sum(map(mul, top[1:], x))) // top[0])
    return [as_fraction(x_k) / (previous * denominator) for x_k in x]
