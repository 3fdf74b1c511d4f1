"""Newton's method, tuned. `textbook.logistic` has the plain version.

It steps in the margins too, halves a step until it descends enough, and can solve by conjugate
gradients where the Hessian is too large to form.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import mul
from typing import NamedTuple

from ...models.vectors import EPSILON
from ...textbook.linalg import Vector, dot, plus_multiple
from ..matrices import cholesky, dependent, solve_factored
from .problem import LogisticProblem


class NewtonStep(NamedTuple):
    theta: list[float]
    margins: list[float]
    primal: float
    promised: float  # the fall in P that the quadratic model promised for this step
    shift: float  # the most that the full step would move any margin
    singular: bool  # whether the Hessian was


# A rough solve is enough, since the next step corrects it: stop at this share of the residual.
_ROUGH = 0.1
# Added to the diagonal, in units of lam. Rare words are held by the penalty, and treating them
# all alike takes a third fewer products.
_DAMPING = 20
_MOST_PRODUCTS = 500  # in one solve; the step so far still descends


def by_factoring(problem: LogisticProblem, margins: Vector, g: Vector) -> tuple[list[float], bool]:
    """H^-1 g, and whether H was singular."""
    L = cholesky(problem.hessian(margins), tolerance=4 * EPSILON)
    return solve_factored(L, g), bool(dependent(L))


def by_conjugate_gradients(
    problem: LogisticProblem, margins: Vector, g: Vector
) -> tuple[list[float], bool]:
    """About H^-1 g, from products with H. Its diagonal evens out the columns' scales."""
    product, diagonal = problem.hessian_operator(margins)
    inverse = [1 / (h + _DAMPING * problem.lam) for h in diagonal]
    step, residual = [0.0] * len(g), list(g)
    way = list(map(mul, inverse, residual))
    size = start = dot(residual, way)
    for _ in range(_MOST_PRODUCTS):
        bent = product(way)
        curvature = dot(way, bent)
        if not curvature > 0:
            break
        step = plus_multiple(step, size / curvature, way)
        residual = plus_multiple(residual, -size / curvature, bent)
        scaled = list(map(mul, inverse, residual))
        before, size = size, dot(residual, scaled)
        if size <= _ROUGH**2 * start:
            break
        way = plus_multiple(scaled, size / before, way)
    return step, False


def newton(
    problem: LogisticProblem,
    solve: Callable[[LogisticProblem, Vector, Vector], tuple[list[float], bool]] = by_factoring,
    start: Vector = (),
) -> Iterator[NewtonStep]:
    """theta <- theta - t H^-1 g, halving t from 1 until P falls enough."""
    theta = list(start) or [0.0] * problem.size
    margins = problem.margins(theta)
    primal = problem.primal(theta, margins)
    while True:
        g = problem.gradient(theta, margins)
        step, is_singular = solve(problem, margins, g)
        moves, slope = problem.margins(step), dot(g, step)
        shift, t = max(map(abs, moves)), 1.0
        while True:
            new_theta = plus_multiple(theta, -t, step)
            new_margins = plus_multiple(margins, -t, moves)
            new_primal = problem.primal(new_theta, new_margins)
            # Moving margins by s changes the curvature by a factor e^2s at most, so a short
            # step is sure to descend, even where rounding hides the fall in P.
            if new_primal <= primal - t * slope / 4 or not t * shift > 0.1:
                break
            t /= 2
        theta, margins, primal = new_theta, new_margins, new_primal
        yield NewtonStep(theta, margins, primal, slope / 2, shift, is_singular)
