"""Run Newton's method for logistic regression, and tell a maximum from an endless climb."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import cycle, islice
from math import inf
from typing import NamedTuple

from ...errors import TooLargeError
from ...textbook.hyperplane import Hyperplane
from ...textbook.linalg import Matrix, Real, Vector, norm
from ..coordinates import Coordinates
from ..matrices import cholesky, collinear, gram, solve_lower
from ..svm.overlap import MAX_EXACT_CELLS, Separation, find_separation, too_large
from .newton import NewtonStep, newton
from .problem import LogisticProblem, MultinomialProblem


class Estimate(NamedTuple):
    planes: list[Hyperplane]  # one for two classes, or one a class
    objective: float
    gap: float | None  # where floats can be trusted with it
    history: list[tuple[int, float]]  # steps, and the relative fall in P that each promised
    standard_errors: list[list[float]] | None


class Unbounded(NamedTuple):
    planes: list[Hyperplane]
    ties: Vector | None


class Regression:
    """A logistic problem in centred coordinates, without its collinear columns."""

    def __init__(
        self, X: Matrix, y: Sequence[int], weights: Vector, lam: float, has_intercept: bool
    ) -> None:
        self.X, self.K = X, max(y) + 1
        self.coordinates = Coordinates(X, centre=has_intercept, scale=not lam)
        ones = [[1.0] * len(X)] * has_intercept
        self.collinear: dict[int, list[int]] = {}  # each dropped column, and what makes it up
        if lam:
            self.coordinates.keep_to_span_of_rows()
        else:  # the intercept comes first, so that it is never the one dropped
            for j, others in collinear(gram([*ones, *self.coordinates.columns])).items():
                self.collinear[j - len(ones)] = [i - len(ones) for i in others if i >= len(ones)]
        self.kept = [j for j in range(len(self.coordinates.columns)) if j not in self.collinear]
        columns = [self.coordinates.columns[j] for j in self.kept] + ones or [[0.0] * len(X)]
        setting = columns, y, weights, lam, has_intercept
        self.problem = (
            LogisticProblem(*setting) if self.K == 2 else MultinomialProblem(*setting, self.K)
        )

    def solve(self, max_iter: int) -> Estimate | Unbounded:
        history, has_maximum = [], self.problem.lam > 0
        for count, step in enumerate(islice(newton(self.problem), max_iter), start=1):
            history.append((count, step.promised / step.primal if step.primal else 0.0))
            # On an endless climb each step moves some margin by 1 or more, for ever less gain.
            climbing = step.singular or (step.shift > 0.1 and history[-1][1] < 1e-10)
            if not has_maximum and (
                climbing or (min(step.margins) > 0 and self._separates(step.theta))
            ):
                unbounded, has_maximum = self._unbounded(step.theta), True
                if unbounded:
                    return unbounded
            if not step.shift > 1e-6 or not history[-1][1] > 1e-24:
                break
        planes = self._planes(step.theta, 0.0)
        errors = None if self.problem.lam else self._standard_errors(step)
        return Estimate(planes, step.primal, self._gap(step, planes, errors), history, errors)

    def _planes(self, theta: Vector, zero: Real) -> list[Hyperplane]:
        problem, thetas = self.problem, [theta]
        if isinstance(problem, MultinomialProblem):
            thetas = list(problem.centred(theta) if problem.lam else problem.by_class(theta))
        planes = []
        for theta_k in thetas:
            beta = dict(zip(self.kept, theta_k))
            b = type(zero)(theta_k[-1]) if problem.has_intercept else zero
            in_full = [beta.get(j, 0) for j in range(len(self.coordinates.columns))]
            planes.append(self.coordinates.plane(in_full, b))
        return planes

    def _gap(
        self, step: NewtonStep, planes: list[Hyperplane], errors: Matrix | None
    ) -> float | None:
        """The relative gap, or None where only the checker can tell."""
        # Large terms that cancel lose digits, in the scores or when the intercept is stored.
        terms = [
            abs(t) * norm(column) for t, column in zip(step.theta, cycle(self.problem.columns))
        ]
        is_large = max(terms) > 1e6 or max(abs(plane.intercept) for plane in planes) > 1e4
        is_altered = step.singular or self.collinear or self.coordinates.is_reduced
        if is_large or is_altered or not step.primal:
            return None
        if errors is None:
            if self.K > 2:
                return None
            gap = 1 - self.problem.dual(self.problem.margins(step.theta)) / step.primal
            return max(gap, 0.0) if abs(gap) < 1e-10 else None
        # Next to a maximum, the next step would be about the square of this one.
        return step.shift**2 if step.shift <= 1e-6 else None

    def _standard_errors(self, step: NewtonStep) -> list[list[float]]:
        """The estimate c . theta has the variance c' H^-1 c. The intercept comes first."""
        problem, centre, scale = self.problem, self.coordinates.centre, self.coordinates.scale
        L, width = cholesky(problem.hessian(step.margins), 0), len(problem.columns)

        def error(k: int, c: Vector) -> float:
            return norm(solve_lower(L, [*[0.0] * (k * width), *c, *[0.0] * len(L)]))

        errors, at_origin = [], [*(-centre[j] / scale[j] for j in self.kept), 1.0]
        for k in range(self.K - 1):
            slopes = {j: error(k, [0.0] * i + [1.0]) / scale[j] for i, j in enumerate(self.kept)}
            intercept = [error(k, at_origin)] * problem.has_intercept
            errors.append(intercept + [slopes.get(j, inf) for j in range(len(scale))])
        return errors if self.K == 2 else [[0.0] * len(errors[0]), *errors]

    def _unbounded(self, theta: Vector) -> Unbounded | None:
        """An exact direction of endless ascent, if there is one."""
        if not self.kept:
            return None
        if plane := self._single_column():
            return Unbounded([plane], None)
        separation: Separation | None = Separation([Fraction(t) for t in theta], None)
        if not self._separates(theta):
            try:
                separation = find_separation(self._margin_matrix())
            except TooLargeError as error:
                raise TooLargeError(
                    f"the classes seem separated, but {error}; add a penalty"
                ) from None
        if separation is None:
            return None
        planes = self._planes(separation.direction, Fraction(0))
        size = max(abs(beta_j) for plane in planes for beta_j in plane.coef)
        planes = [Hyperplane([c / size for c in f.coef], f.intercept / size) for f in planes]
        return Unbounded(planes, separation.ties)

    def _separates(self, theta: Vector) -> bool:
        """Whether every margin is positive by far more than its rounding. No entry is above 1."""
        return min(self.problem.margins(theta)) > 1e-9 * sum(map(abs, theta))

    def _margin_matrix(self) -> Matrix:
        """The exact Z for which the margins are Z theta."""
        if len(self.X) * (self.K - 1) * self.problem.size > MAX_EXACT_CELLS:
            raise too_large()
        Z = []
        for x, y_n in zip(self.X, self.problem.y):
            u = self.coordinates.exactly(x, self.kept) + [Fraction(1)] * self.problem.has_intercept
            blocks = {1: u, -1: [-u_j for u_j in u], 0: [Fraction(0)] * len(u)}
            for k in range(self.K):
                if k != y_n:
                    Z.append([z for c in range(1, self.K) for z in blocks[(c == y_n) - (c == k)]])
        return Z

    def _single_column(self) -> Hyperplane | None:
        """A column that separates two classes alone, which is the most useful thing to name."""
        for j in self.kept if self.K == 2 and self.problem.has_intercept else []:
            for sign in (1, -1):
                below = max(sign * x[j] for x, y_n in zip(self.X, self.problem.y) if not y_n)
                above = min(sign * x[j] for x, y_n in zip(self.X, self.problem.y) if y_n)
                if below < above:
                    coef = [Fraction(sign * (i == j)) for i in range(len(self.X[0]))]
                    return Hyperplane(coef, -(Fraction(below) + Fraction(above)) / 2)
        return None
