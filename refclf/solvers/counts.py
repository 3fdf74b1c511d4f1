"""Naive Bayes by counting. Each log density is linear in x, so each is a `Hyperplane`.

`totals` are one class's column sums, and `count` its number of rows, both weighted. Additive
smoothing pretends that each outcome was seen `smoothing` more times than it was.
"""

from __future__ import annotations

from math import fsum, log

from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Vector

# With no smoothing, a count of zero is taken in the limit: so small that e to this power is 0.
_LOG_OF_NONE = -10_000.0


def log_shares(counts: Vector, smoothing: float) -> list[float]:
    """log[(count_k + smoothing) / sum_j (count_j + smoothing)]"""
    logs = [log(count + smoothing) if count + smoothing else _LOG_OF_NONE for count in counts]
    total = fsum(counts) + len(counts) * smoothing
    log_total = log(total) if total else _LOG_OF_NONE + log(len(counts))
    return [log_count - log_total for log_count in logs]


def multinomial(totals: Vector, smoothing: float) -> Hyperplane:
    """log P(x | c) = sum_j x_j log theta_j, apart from a term that is the same for all classes."""
    return Hyperplane(log_shares(totals, smoothing) if totals else [], 0.0)


def categorical(totals: Vector, count: float, smoothing: float) -> Hyperplane:
    """For x an indicator of each level but the first, whose probabilities are theta_0, theta_1, ...

    log P(x | c) = log theta_0 + sum_j x_j log(theta_j / theta_0)
    """
    first, *others = log_shares([max(count - fsum(totals), 0), *totals], smoothing)
    return Hyperplane([other - first for other in others], first)


def bernoulli(totals: Vector, count: float, smoothing: float) -> Hyperplane:
    """Each column is categorical, with the two levels absent and present."""
    distinct = {total: categorical([total], count, smoothing) for total in set(totals)}
    columns = [distinct[total] for total in totals]
    return Hyperplane([f.coef[0] for f in columns], fsum(f.intercept for f in columns))
