"""Lists as vectors, and lists of rows as matrices."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import repeat
from operator import mul
from typing import Any, TypeVar

F = TypeVar("F", float, Fraction)  # for one body that serves both kinds of number
Real = Any  # a stored number: a float, or in exact work an int or a Fraction
Vector = Sequence[Real]
Matrix = Sequence[Vector]

EPSILON = sys.float_info.epsilon
# Forming and factoring a Gram matrix leaves errors of some hundreds of EPSILON in a pivot,
# relative to its diagonal entry. A pivot below this counts as zero.
RANK_TOLERANCE = 1e-12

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


def dot(u: Sequence[F], v: Sequence[F]) -> F:
    """u . v

    >>> dot([1, 2], [3, 4])
    11
    """
    total: F = times((u,), v)[0]
    return total


def norm(v: Vector) -> float:
    """||v||, without overflow in the squares."""
    return math.hypot(*v)


def axpy(a: F, x: Sequence[F], y: Sequence[F]) -> list[F]:
    """a x + y"""
    return [a * x_j + y_j for x_j, y_j in zip(x, y)]


def subtract(u: Sequence[F], v: Sequence[F]) -> list[F]:
    """u - v"""
    return [u_j - v_j for u_j, v_j in zip(u, v)]


def as_lists(table: Any) -> list[Any]:
    """The items of any iterable, with an array or a frame turned into plain lists and numbers."""
    table = table.to_numpy() if hasattr(table, "to_numpy") else table
    return list(table.tolist() if hasattr(table, "tolist") else table)


def transpose(A: Iterable[Vector]) -> list[tuple[Real, ...]]:
    """The columns of A."""
    return list(zip(*A))


def gram(vectors: Matrix, weights: Sequence[float] | None = None) -> list[list[float]]:
    """G[i][j] = sum_n weights[n] v_i[n] v_j[n], in floats.

    This is the inner loop of Newton's method and the interior-point method. CPython finds a
    distance several times faster than a dot product, and 2 u . v = ||u||^2 + ||v||^2 - ||u - v||^2.
    That is about as accurate if the lengths are alike, so any others are scaled to match.
    """
    roots = repeat(1.0) if weights is None else [math.sqrt(w) for w in weights]
    vectors = [tuple(map(mul, v, roots)) for v in vectors]
    lengths = [norm(v) for v in vectors]
    usual = sorted(lengths)[len(lengths) // 2] if lengths else 0
    usual = usual if 1e-50 < usual < 1e50 else 1.0
    scales = [1.0 if 1 / 3 < length / usual < 3 else length / usual for length in lengths]
    vectors = [v if s in (0, 1) else tuple([x / s for x in v]) for v, s in zip(vectors, scales)]
    squares = [(length / s) ** 2 if s else 0.0 for length, s in zip(lengths, scales)]
    G = [[0.0] * len(vectors) for _ in vectors]
    for i, u in enumerate(vectors):
        for j in range(i + 1):
            twice = squares[i] + squares[j] - distance(u, vectors[j]) ** 2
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
    x = list(b)
    for i in reversed(range(len(L))):
        x[i] = x[i] / L[i][i] if L[i][i] else 0.0
        x[:i] = axpy(-x[i], L[i], x[:i])
    return x


def solve(L: Matrix, b: Vector) -> list[float]:
    """The x with A x = b, given L = cholesky(A).

    >>> solve(cholesky([[4, 2], [2, 2]]), [8, 6])
    [1.0, 2.0]
    """
    return solve_upper(L, solve_lower(L, b))


def collinear(G: Matrix) -> dict[int, list[int]]:
    """From a Gram matrix: each vector that depends on earlier ones, and which those are.

    >>> collinear(gram([[1, 0], [0, 1], [0, 2]]))
    {2: [1]}
    """
    L, partners = cholesky(G), {}
    for j in dependent(L):
        shares = enumerate(solve_upper(L[:j], L[j][:j]))
        partners[j] = [i for i, c in shares if c * c * G[i][i] > RANK_TOLERANCE * G[j][j]]
    return partners


def argmax(v: Vector) -> int:
    """Where v is largest; the first such place in a tie."""
    return max(range(len(v)), key=v.__getitem__)


def over_common_denominator(v: Iterable[Real]) -> tuple[list[int], int]:
    """Integers k and d with v = k / d exactly. Integers add far faster than fractions."""
    ratios = [x.as_integer_ratio() for x in v]
    d = math.lcm(*{q for _, q in ratios})
    return [p * (d // q) for p, q in ratios], d
