"""What rounding can do to an SVM's objective, and how to keep it from mattering."""

from __future__ import annotations

from math import sqrt
from operator import mul

from ...predictors.vectors import EPSILON, cells_of
from ...textbook.kernels import Polynomial
from ...textbook.linalg import Real
from .problem import PairProblem, Point, SVMProblem


def score_error(pair: PairProblem, problem: SVMProblem, point: Point) -> float:
    """A bound on the rounding in a score."""
    p = len(pair.X[0])
    if point.beta is not None:
        beta, stored = point.beta, map(cells_of, problem.K.X)
        terms = (map(mul, values, map(beta.__getitem__, indices)) for indices, values in stored)
        return 4 * EPSILON * (max(sum(map(abs, row), 0.0) for row in terms) + 1)
    degree = pair.kernel.degree if isinstance(pair.kernel, Polynomial) else 1
    return float((p + 10) * degree * EPSILON * sum(map(abs, point.a)) * max(problem.K.diagonal))


def drift(problem: SVMProblem, steps: int) -> float:
    """A bound on the rounding that builds up in residuals that each step updates.

    D never falls below 0, so ||beta||^2 <= 2 sum(C) throughout. That bounds a residual, and a step
    changes one by at most 2 C K. Each update rounds four numbers of those sizes.
    """
    K = max(problem.K.diagonal)
    size = 1 + sqrt(2 * sum(problem.C) * K) + 2 * max(problem.C) * K
    return float(4 * EPSILON * (steps + 1) * size)


def rounding_cost(problem: SVMProblem, point: Point, error: float) -> float:
    """How much errors of that size in the scores could add to P - D."""
    if problem.is_hard:
        return float(4 * error * point.primal)
    exposed = sum(C_n for C_n, m in zip(problem.C, point.margins) if m < 1 + error)
    return float(error * (exposed + sum(map(abs, point.a))))


def rescaled_to_margin(problem: SVMProblem, point: Point, error: float) -> Point:
    """Scale a plane that separates, so that its nearest points score 1.

    That is the hard margin's convention. With a large C it also matters to the soft margin,
    which pays C for each rounding error that leaves a point inside: so go a little beyond.
    """
    nearest = min(point.margins)
    if not nearest > 0:
        return point
    cost = rounding_cost(problem, point, error)
    s: Real = (1 if problem.is_hard or cost < 1e-10 * point.primal else 1 + 3 * error) / nearest
    if any(s * abs(a_n) > C_n for a_n, C_n in zip(point.a, problem.C)):
        return point
    r = [y_n - s * (y_n * m - point.b) for y_n, m in zip(problem.y, point.margins)]
    beta = point.beta and [s * beta_j for beta_j in point.beta]
    scaled = problem.assess([s * a_n for a_n in point.a], r, beta)
    is_better = scaled.primal < point.primal + cost * (s > 1)
    return scaled if problem.is_hard or is_better else point
