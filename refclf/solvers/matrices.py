"""Symmetric matrices in floats: forming, factoring and solving."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import repeat
from operator import mul

from ..predictors.vectors import distance
from ..textbook.linalg import Matrix, Vector, dot, norm, plus_multiple

# Forming and factoring a Gram matrix leaves errors of some hundreds of EPSILON in a pivot,
# relative to its diagonal entry. A pivot below this counts as zero.
RANK_TOLERANCE = 1e-12
_BLOCK = 10_000  # entries of each vector that are copied at once


def weighted_gram(vectors: Matrix, weights: Sequence[float] | None = None) -> list[list[float]]:
    """G[i][j] = sum_n weights[n] v_i[n] v_j[n], in floats.

    This is the inner loop of Newton's method and the interior-point method. CPython finds a
    distance several times faster than a dot product, and 2 u . v = ||u||^2 + ||v||^2 - ||u - v||^2.
    That is about as accurate if the lengths are alike, so any others are scaled to match.
    """
    length = len(vectors[0]) if vectors else 0
    G = _gram_of_block([v[:_BLOCK] for v in vectors], weights and weights[:_BLOCK])
    for start in range(_BLOCK, length, _BLOCK):
        block = slice(start, start + _BLOCK)
        more = _gram_of_block([v[block] for v in vectors], weights and weights[block])
        G = [plus_multiple(row, 1, other) for row, other in zip(G, more)]
    return G


def _gram_of_block(vectors: Matrix, weights: Sequence[float] | None) -> list[list[float]]:
    roots = repeat(1.0) if weights is None else [math.sqrt(w) for w in weights]
    scaled = [tuple(map(mul, v, roots)) for v in vectors]
    lengths = [norm(v) for v in scaled]
    usual = sorted(lengths)[len(lengths) // 2] if lengths else 0
    usual = usual if 1e-50 < usual < 1e50 else 1.0
    scales = [1.0 if 1 / 3 < length / usual < 3 else length / usual for length in lengths]
    for i, s in enumerate(scales):
        if s not in (0, 1):
            scaled[i] = tuple([x / s for x in scaled[i]])
    squares = [(length / s) ** 2 if s else 0.0 for length, s in zip(lengths, scales)]
    G = [[0.0] * len(vectors) for _ in vectors]
    for i, u in enumerate(scaled):
        for j in range(i + 1):
            twice = squares[i] + squares[j] - distance(u, scaled[j]) ** 2
            G[i][j] = G[j][i] = twice / 2 * scales[i] * scales[j]
    return G


def cholesky(A: Matrix, tolerance: float = RANK_TOLERANCE) -> list[list[float]]:
    """The lower triangle L with L L' = A, for a positive semidefinite A.

    Where row i of A depends on the rows above it, L[i][i] is exactly zero.

    >>> cholesky([[4, 2], [2, 1]])
    [[2.0], [1.0, 0.0]]
    """
    L: list[list[float]] = []
    for i, row in enumerate(A):
        left = solve_lower(L, row)
        pivot = row[i] - dot(left, left)
        L.append([*left, math.sqrt(pivot) if pivot > tolerance * abs(row[i]) else 0.0])
    return L


def dependent(L: Matrix) -> list[int]:
    """The rows that `cholesky` found to depend on earlier ones."""
    return [i for i, row in enumerate(L) if not row[i]]


def solve_lower(L: Matrix, b: Vector) -> list[float]:
    """The x with L x = b, by forward substitution. Dependent rows get zero."""
    x: list[float] = []
    for row, b_i in zip(L, b):
        x.append((b_i - sum(map(mul, row, x))) / row[-1] if row[-1] else 0.0)
    return x


def solve_upper(L: Matrix, b: Vector) -> list[float]:
    """The x with L' x = b, by back substitution. Dependent rows get zero."""
    rest, x = list(b), []
    for row in reversed(L):
        x_i = rest[len(row) - 1] / row[-1] if row[-1] else 0.0
        rest = [b_j - x_i * entry for b_j, entry in zip(rest, row)]
        x.append(x_i)
    return x[::-1]


def solve_factored(L: Matrix, b: Vector) -> list[float]:
    """The x with A x = b, given L = cholesky(A).

    >>> solve_factored(cholesky([[4, 2], [2, 2]]), [8, 6])
    [1.0, 2.0]
    """
    return solve_upper(L, solve_lower(L, b))
