"""Subgradient descent with a certificate. `textbook.soft_margin` has the plain version.

Without an intercept the two take the same steps. This one writes beta = sum_n a_n phi(x_n) and
steps on a, so that it takes any kernel and knows its gap.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from ...textbook.losses import hinge_subgradient
from .problem import Point, SVMProblem


def subgradient_descent(problem: SVMProblem) -> Iterator[tuple[int, Point]]:
    """beta <- beta - eta g, with eta = 2 / (t + 2), and the best intercept for each beta.

    A subgradient of P is g = beta - sum_n pull_n x_n, so the step is a <- a - eta (a - pull).
    As an average of feasible points, a is a dual point, which bounds the gap.
    """
    zero = 0 * problem.C[0]
    point = problem.assess([zero] * len(problem.y))
    for t in count():
        eta = (zero + 2) / (t + 2)
        terms = _hinge_term(problem, point)
        a = [a_n - eta * (a_n - term_n) for a_n, term_n in zip(point.a, terms)]
        a = [min(max(a_n, lo), hi) for a_n, lo, hi in zip(a, problem.low, problem.high)]
        point = problem.assess(a)
        yield 1, point


def _hinge_term(problem: SVMProblem, point: Point) -> list[float]:
    """pull_n = -C_n y_n hinge'(m_n): each row inside its margin pulls with all of its C_n."""
    y, C, margins = problem.y, problem.C, point.margins
    term = [-C_n * y_n * hinge_subgradient(m) for C_n, y_n, m in zip(C, y, margins)]
    if problem.has_intercept:
        # At the best intercept the pulls cancel, given the right slopes at the kink.
        excess = sum(term)
        for n in sorted(range(len(y)), key=lambda n: abs(margins[n] - 1)):
            wanted = min(max(term[n] - excess, problem.low[n]), problem.high[n])
            term[n], excess = wanted, excess + wanted - term[n]
    return term
