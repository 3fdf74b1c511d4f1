"""Logistic regression without a penalty: the maximum of the likelihood, and its standard errors."""

from __future__ import annotations

from collections.abc import Sequence

from ...textbook.linalg import Matrix, Vector
from ..columns import Basis
from ..coordinates import Coordinates
from ..cost import announce_matrix_work
from ..design import Design
from .covariance import errors_and_covariance
from .newton import SETTLED, Course, Estimate, loses_digits, newton
from .problem import problem_of
from .separation import Climb, Unbounded


class MaximumLikelihood:
    """The fit, in a basis that leaves out the collinear columns."""

    def __init__(
        self,
        X: Matrix,
        y: Sequence[int],
        weights: Vector,
        has_intercept: bool,
        unrounded: Matrix | None = None,
    ) -> None:
        announce_matrix_work(len(X), (len(X[0]) + 1) * max(y), rounds=10)
        self.basis = Basis(Coordinates(X, centre=has_intercept, scale=True), has_intercept)
        self.problem = problem_of(Design.of_columns(self.basis.columns), y, weights, 0.0, False)
        self._climb = Climb(self.problem, self.basis, unrounded or X, unrounded is not None)

    def solve(self, max_iter: int) -> Estimate | Unbounded:
        problem, basis, course = self.problem, self.basis, Course(max_iter)
        has_maximum = not basis.kept
        for step in course.follow(newton(problem)):
            if not has_maximum and self._climb.seems_endless(step):
                if unbounded := self._climb.direction(step):
                    return unbounded
                has_maximum = True
        planes = basis.planes(basis.unmixed(step.theta))
        is_sure = (
            basis.is_plain and step.shift <= SETTLED and not loses_digits(problem, step, planes)
        )
        gap = step.shift**2 if is_sure else None
        errors = errors_and_covariance(problem.hessian(step.margins), basis)
        return Estimate(planes, step.primal, gap, course.history, *errors)
