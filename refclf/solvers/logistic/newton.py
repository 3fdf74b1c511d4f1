"""4.2.1: damped Newton's method, for logistic regression."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...models.vectors import EPSILON
from ...textbook.linalg import dot, plus_multiple
from ..matrices import cholesky, dependent, solve_factored
from .problem import LogisticProblem


class NewtonStep(NamedTuple):
    theta: list[float]
    margins: list[float]
    primal: float
    promised: float  # the fall in P that the quadratic model promised for this step
    shift: float  # the most that the full step would move any margin
    singular: bool  # whether the Hessian was


def newton(problem: LogisticProblem) -> Iterator[NewtonStep]:
    """theta <- theta - t H^-1 g, halving t from 1 until P falls enough."""
    theta = [0.0] * problem.size
    margins = problem.margins(theta)
    primal = problem.primal(theta, margins)
    while True:
        g = problem.gradient(theta, margins)
        L = cholesky(problem.hessian(margins), tolerance=4 * EPSILON)
        step = solve_factored(L, g)
        moves, slope = problem.margins(step), dot(g, step)
        shift, t = max(map(abs, moves)), 1.0
        while True:
            new_theta, new_margins = (
                plus_multiple(theta, -t, step),
                plus_multiple(margins, -t, moves),
            )
            new_primal = problem.primal(new_theta, new_margins)
            # Moving margins by s changes the curvature by a factor e^2s at most, so a short
            # step is sure to descend, even where rounding hides the fall in P.
            if new_primal <= primal - t * slope / 4 or not t * shift > 0.1:
                break
            t /= 2
        theta, margins, primal = new_theta, new_margins, new_primal
        yield NewtonStep(theta, margins, primal, slope / 2, shift, bool(dependent(L)))
