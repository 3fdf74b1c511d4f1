"""4.2.1: estimates of the class densities P(x | y = c), which are normal or are made from counts.

A weight counts as that many copies of its row, and a variance divides by the count less `ddof`. A
density from counts has a log that is linear in x, so it is a `Hyperplane`. There, `totals` are one
class's column sums, and `smoothing` is added to every count.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum, inf, log, sqrt

from ..predictors.densities import KernelDensity
from ..predictors.vectors import subtract, transpose
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Vector, dot
from .matrices import cholesky, dependent, solve_lower, weighted_gram

# A variance of zero has no density. It is replaced by this fraction of the column's variance
# over all classes, which makes the result the same in any units.
FLOOR = 1e-9


@dataclass(frozen=True)
class Sample:
    """Some rows, such as those of one class, with their weights."""

    X: Matrix
    weights: Sequence[float]

    @cached_property
    def count(self) -> float:
        return fsum(self.weights)

    @cached_property
    def mean(self) -> list[float]:
        """Measured from the first row, so that the mean of a constant column is exact."""
        columns = transpose(self.X)
        return [c[0] + dot(self.weights, [x - c[0] for x in c]) / self.count for c in columns]

    @cached_property
    def deviations(self) -> Matrix:
        """The columns, less their means."""
        return [[x - mean for x in column] for column, mean in zip(transpose(self.X), self.mean)]

    def variances(self, ddof: float = 0) -> list[float]:
        """sum_n (x_nj - mean_j)^2 / (count - lost), for each column."""
        divisor = self.count - ddof
        return [dot(self.weights, [d * d for d in c]) / divisor for c in self.deviations]

    def covariance(self, ddof: float = 0) -> list[list[float]]:
        """sum_n (x_n - mean) (x_n - mean)' / (count - lost)"""
        return weighted_gram(self.deviations, [w / (self.count - ddof) for w in self.weights])


def pooled_covariance(classes: Sequence[Sample], ddof: Vector) -> list[list[float]]:
    """LDA's one covariance: every row about its own class's mean."""
    columns = [
        [d for part in parts for d in part] for parts in zip(*(s.deviations for s in classes))
    ]
    divisor = fsum(sample.count for sample in classes) - fsum(ddof)
    return weighted_gram(columns, [w / divisor for sample in classes for w in sample.weights])


def shrunk(S: Matrix, shrinkage: float) -> list[list[float]]:
    """(1 - shrinkage) S + shrinkage diag(S), which is the same in any units."""
    return [
        [s if i == j else (1 - shrinkage) * s for j, s in enumerate(row)] for i, row in enumerate(S)
    ]


def whiten(S: Matrix, floors: Vector) -> tuple[list[list[float]], float, list[int]]:
    """W with W' W = S^-1, log det S, and the columns whose variance had to be raised to its floor.

    A column whose floor is zero is constant, and is left out.
    """
    used = [j for j, floor in enumerate(floors) if floor]
    block = [[S[i][j] for j in used] for i in used]
    L = cholesky(block)
    floored = [used[i] for i in dependent(L)]
    if floored:
        for i, j in enumerate(used):
            block[i][i] += max(floors[j], FLOOR * block[i][i])
        L = cholesky(block)
    # S = L L', so W = L^-1.
    whitener = transpose(solve_lower(L, [float(i == j) for i in used]) for j in range(len(S)))
    log_determinant = 2 * fsum(log(row[-1]) for row in L)
    return [list(row) for row in whitener], log_determinant, floored


def independent_gaussians(mean: Vector, variances: Vector) -> KernelDensity:
    """Naive Bayes: P(x | c) = prod_j Normal(x_j; mean_j, variance_j)."""
    return kernel_density(Sample([mean], [1.0]), [sqrt(v) for v in variances])


def kernel_density(sample: Sample, bandwidths: Vector) -> KernelDensity:
    """P(x | c) = mean_n prod_j Normal(x_j; x_nj, bandwidth_j^2)."""
    origin = sample.mean
    precisions = [1 / h if h else 0.0 for h in bandwidths]
    centres = [tuple((x_j - o) * s for x_j, o, s in zip(x, origin, precisions)) for x in sample.X]
    log_weights = [log(w) - log(sample.count) for w in sample.weights]
    return KernelDensity(origin, precisions, centres, log_weights)


def scott_bandwidths(variances: Vector, count: float) -> list[float]:
    """Scott's rule: each standard deviation times count^(-1 / (dimensions + 4))."""
    dimensions = sum(v > 0 for v in variances)
    return [sqrt(v) * count ** (-1 / (dimensions + 4)) for v in variances]


def floors_of(whole: Sample) -> list[float]:
    """The variance that stands in for zero in each column.

    It is zero only for a constant column.
    """
    floors = [FLOOR * variance for variance in whole.variances()]
    if any(any(d) and not 0 < floor < inf for d, floor in zip(whole.deviations, floors)):
        raise OverflowError
    return floors


def in_basis(sample: Sample, origin: Vector, T: Matrix) -> Sample:
    """The sample in the coordinates T (x - origin)."""
    terms = [[(j, t) for j, t in enumerate(row) if t] for row in T]
    shifted = (subtract(x, origin) for x in sample.X)
    X = [[sum([t * x[j] for j, t in row]) for row in terms] for x in shifted]
    return Sample(X, sample.weights)


# With no smoothing, a count of zero is taken in the limit: so small that e to this power is 0.
_LOG_OF_NONE = -10_000.0


def log_proportions(counts: Vector, smoothing: float) -> list[float]:
    """log[(count_k + smoothing) / sum_j (count_j + smoothing)]"""
    logs = [log(count + smoothing) if count + smoothing else _LOG_OF_NONE for count in counts]
    total = fsum(counts) + len(counts) * smoothing
    log_total = log(total) if total else _LOG_OF_NONE + log(len(counts))
    return [log_count - log_total for log_count in logs]


def multinomial(totals: Vector, smoothing: float) -> Hyperplane:
    """log P(x | c) = sum_j x_j log theta_j, apart from a term that is the same for all classes."""
    return Hyperplane(log_proportions(totals, smoothing) if totals else [], 0.0)


def categorical(totals: Vector, count: float, smoothing: float) -> Hyperplane:
    """For x an indicator of each level but the first, whose probabilities are theta_0, theta_1, ...

    log P(x | c) = log theta_0 + sum_j x_j log(theta_j / theta_0)
    """
    first, *others = log_proportions([max(count - fsum(totals), 0), *totals], smoothing)
    return Hyperplane([other - first for other in others], first)


def bernoulli(totals: Vector, count: float, smoothing: float) -> Hyperplane:
    """Each column is categorical, with the two levels absent and present."""
    distinct = {total: categorical([total], count, smoothing) for total in set(totals)}
    columns = [distinct[total] for total in totals]
    return Hyperplane([f.coef[0] for f in columns], fsum(f.intercept for f in columns))
