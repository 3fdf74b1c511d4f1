"""A normal density with more columns than rows, in time and memory that follow its cells.

The rows give a covariance of low rank, F' F. Shrinkage or a floor adds a diagonal D. With
A = F D^-1/2 and z = D^-1/2 (x - mean), the density needs z' (I + A' A)^-1 z. That is the squared
distance from (z, 0) to the span of the rows of (A, I), so an orthonormal basis for that span does
the work of an inverse.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from math import fsum, log, sqrt
from operator import mul

from ..predictors.vectors import argmax, subtract, times, transpose
from ..textbook.linalg import Matrix, Vector, combination, norm
from .densities import Sample
from .matrices import cholesky, solve_lower, weighted_gram

_ROUNDING = 1e-13  # of a column's squared length, after some hundred subtractions


def covariance_root(samples: Sequence[Sample], divisor: float) -> list[list[float]]:
    """F, with F' F the samples' pooled covariance and as few rows as its rank.

    The rows' own deviations would serve too, but a model must not hold those. This is Cholesky's
    factor with pivoting, which depends on the covariance alone.
    """
    roots = [sqrt(w / divisor) for sample in samples for w in sample.weights]
    by_class = zip(*(sample.deviations for sample in samples))
    columns = [list(map(mul, chain(*parts), roots)) for parts in by_class]
    lengths = [norm(column) for column in columns]
    unexplained = [float(length > 0) for length in lengths]  # the share of each column's squares
    basis: list[Vector] = []
    F: list[list[float]] = []
    while len(F) < len(roots) and max(unexplained) > _ROUNDING:
        q: Vector = columns[argmax(unexplained)]
        if basis:
            for _ in range(2):  # the second pass takes out what rounding left
                q = subtract(q, combination(times(basis, q), basis))
        length = norm(q)
        basis.append([q_n / length for q_n in q])
        F.append(times(columns, basis[-1]))
        explained = [(f / size) ** 2 if size else 0.0 for f, size in zip(F[-1], lengths)]
        unexplained = subtract(unexplained, explained)
    return F


def wide_shape(F: Matrix, diagonal: Vector) -> tuple[list[float], list[list[float]], float]:
    """The precisions, directions and log determinant of a `WideGaussian`.

    A column whose diagonal entry is zero is left out.
    """
    precisions = [d and 1 / sqrt(d) for d in diagonal]
    rows = [
        [f * s for f, s in zip(row, precisions)] + [float(i == k) for k in range(len(F))]
        for i, row in enumerate(F)
    ]
    L = cholesky(weighted_gram(rows), 0)
    directions = transpose(solve_lower(L, column) for column in transpose(rows))
    log_determinant = fsum(log(d) for d in diagonal if d) + 2 * fsum(log(row[-1]) for row in L)
    return precisions, [*map(list, directions)], log_determinant
