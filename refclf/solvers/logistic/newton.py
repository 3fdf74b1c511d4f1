"""Newton's method, tuned. `textbook.logistic` has the plain version.

It steps in the margins too, halves a step until it descends enough, and can solve by conjugate
gradients where the Hessian is too large to form.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import cycle, islice
from operator import mul
from typing import NamedTuple

from ...predictors.vectors import EPSILON
from ...textbook.hyperplane import Hyperplane
from ...textbook.linalg import Vector, dot, norm, plus_multiple
from ..matrices import cholesky, dependent, solve_factored
from .problem import LogisticProblem


class NewtonStep(NamedTuple):
    theta: list[float]
    margins: list[float]
    primal: float
    predicted_decrease: float  # the fraction of P that the quadratic model promised for this step
    shift: float  # the most that the full step would move any margin
    singular: bool  # whether the Hessian was


class Estimate(NamedTuple):
    planes: list[Hyperplane]  # one for two classes, or one for each class
    objective: float
    gap: float | None  # where floats can be trusted with it
    history: list[tuple[int, float]]  # steps, and the decrease that each promised
    standard_errors: list[list[float]] | None = None
    covariance: list[list[float]] | None = None


SETTLED = 1e-6  # the next step is about the square of the last, so after such a shift it is done
# A rough solve is enough, since the next step corrects it: stop at this fraction of the residual.
_CG_TOLERANCE = 0.1
# Added to the diagonal, in units of lam. Rare words are held by the penalty, and treating them
# all alike takes a third fewer products.
_DAMPING = 20
_MAX_PRODUCTS = 500  # in one solve; the step so far still descends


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
    direction = list(map(mul, inverse, residual))
    size = start = dot(residual, direction)
    for _ in range(_MAX_PRODUCTS):
        H_direction = product(direction)
        curvature = dot(direction, H_direction)
        if not curvature > 0:
            break
        step = plus_multiple(step, size / curvature, direction)
        residual = plus_multiple(residual, -size / curvature, H_direction)
        scaled = list(map(mul, inverse, residual))
        before, size = size, dot(residual, scaled)
        if size <= _CG_TOLERANCE**2 * start:
            break
        direction = plus_multiple(scaled, size / before, direction)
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
        yield NewtonStep(theta, margins, primal, primal and slope / 2 / primal, shift, is_singular)


class IterationLog:
    """The steps that a fit has made, by any method, and its limits."""

    def __init__(self, max_iter: int, tol: float = 0) -> None:
        self.max_iter, self.tol = max_iter, tol
        self.history: list[tuple[int, float]] = []

    def note(self, predicted_decrease: float) -> None:
        self.history.append((len(self.history) + 1, predicted_decrease))

    def follow(
        self, steps: Iterator[NewtonStep], least_shift: float = SETTLED
    ) -> Iterator[NewtonStep]:
        """Record and yield the steps, until they become negligible or run out."""
        for step in islice(steps, self.max_iter - len(self.history)):
            self.note(step.predicted_decrease)
            yield step
            if not step.shift > least_shift or not step.predicted_decrease > SETTLED**4:
                return


def loses_digits(problem: LogisticProblem, step: NewtonStep, planes: list[Hyperplane]) -> bool:
    """Whether large terms cancel in the scores or the intercept, so that the checker
    must decide.
    """
    terms = [abs(t) * norm(column) for t, column in zip(step.theta, cycle(problem.data.columns))]
    is_large = max(terms) > 1e6 or max(abs(plane.intercept) for plane in planes) > 1e4
    return is_large or step.singular or not step.primal
