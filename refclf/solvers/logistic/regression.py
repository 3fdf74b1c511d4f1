"""Run Newton's method for logistic regression, and tell a maximum from an endless climb."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from ...errors import TooLargeError
from ...models.sparse import score, with_a_one
from ...models.vectors import argmax, subtract, transpose
from ...textbook.hyperplane import Hyperplane
from ...textbook.linalg import Matrix, Vector, as_fraction, combination, norm
from ..columns import Basis
from ..coordinates import Coordinates
from ..cost import MAX_UNKNOWNS, announce_matrix_work
from ..design import Design, dense_if_small, design_of, is_sparse
from ..matrices import cholesky, solve_lower
from .newton import NewtonStep, by_conjugate_gradients, newton
from .problem import LogisticProblem, MultinomialProblem
from .separation import find_separation, margin_matrix, separating_column
from .sweeps import sweeps

# Newton's next step is about the square of its last, so after a shift this small it is done.
_SETTLED = 1e-6


class Estimate(NamedTuple):
    planes: list[Hyperplane]  # one for two classes, or one a class
    objective: float
    gap: float | None  # where floats can be trusted with it
    history: list[tuple[int, float]]  # steps, and the relative fall in P that each promised
    # Without a penalty, a row for each estimate of each class but the first, intercept first.
    # The inner product of two rows is their covariance. A column that was left out has None.
    roots: list[Vector | None] | None = None


class Unbounded(NamedTuple):
    planes: list[Hyperplane]
    ties: Vector | None


def _problem(
    data: Design, y: Sequence[int], weights: Vector, lam: float, has_intercept: bool
) -> LogisticProblem:
    if max(y) == 1:
        return LogisticProblem(data, y, weights, lam, has_intercept)
    return MultinomialProblem(data, y, weights, lam, has_intercept, max(y) + 1)


def _steps(
    problem: LogisticProblem, max_iter: int, history: list[tuple[int, float]]
) -> Iterator[NewtonStep]:
    """Newton's steps until they settle, each noted in the history."""
    for step in islice(newton(problem), max_iter):
        fall = step.promised / step.primal if step.primal else 0.0
        history.append((len(history) + 1, fall))
        yield step
        if not step.shift > _SETTLED or not fall > _SETTLED**4:
            return


def _loses_digits(problem: LogisticProblem, step: NewtonStep, planes: list[Hyperplane]) -> bool:
    """Whether large terms cancel, in the scores or in a stored intercept. Then ask the checker."""
    terms = [abs(t) * norm(column) for t, column in zip(step.theta, cycle(problem.data.columns))]
    is_large = max(terms) > 1e6 or max(abs(plane.intercept) for plane in planes) > 1e4
    return is_large or step.singular or not step.primal


def fit_penalised(
    X: Matrix,
    y: Sequence[int],
    weights: Vector,
    lam: float,
    has_intercept: bool,
    max_iter: int,
    tol: float = 1e-6,
) -> Estimate:
    X = dense_if_small(X)
    unknowns = (min(len(X), len(X[0])) + 1) * max(y)
    if is_sparse(X) or unknowns > MAX_UNKNOWNS:
        return _fit_without_hessian(X, y, weights, lam, has_intercept, max_iter, tol)
    announce_matrix_work(len(X), unknowns, rounds=10)
    coordinates = Coordinates(X, centre=has_intercept, scale=False)
    coordinates.keep_to_span_of_rows()
    columns = [*coordinates.columns, [1.0] * len(X)] if has_intercept else coordinates.columns
    problem = _problem(Design.of_columns(columns), y, weights, lam, has_intercept)
    history: list[tuple[int, float]] = []
    *_, step = _steps(problem, max_iter, history)
    planes = _penalised_planes(problem, step.theta)
    planes = [coordinates.plane(f.coef, f.intercept) for f in planes]
    if coordinates.is_reduced and _has_unlike_scales(X):  # the rotation blurred the small columns
        data = design_of([*map(with_a_one, X)] if has_intercept else X)
        problem = _problem(data, y, weights, lam, has_intercept)
        thetas = [[*f.coef, f.intercept][: data.width] for f in planes]
        start = [t for theta in thetas[1:] for t in subtract(theta, thetas[0])] or thetas[0]
        theta = _rough_steps(problem, start, max_iter, tol, history)
        planes, primal = (
            _penalised_planes(problem, theta),
            problem.primal(theta, problem.margins(theta)),
        )
        return Estimate(planes, primal, None, history)
    gap = None
    if len(planes) == 1 and not coordinates.is_reduced and not _loses_digits(problem, step, planes):
        gap = 1 - problem.dual(problem.margins(step.theta)) / step.primal
        gap = max(gap, 0.0) if abs(gap) < 1e-10 else None
    return Estimate(planes, step.primal, gap, history)


def _fit_without_hessian(
    X: Matrix,
    y: Sequence[int],
    weights: Vector,
    lam: float,
    has_intercept: bool,
    max_iter: int,
    tol: float,
) -> Estimate:
    """By sweeps, where they serve. Then by rough Newton steps, until the gap is small."""
    coordinates = None if is_sparse(X) else Coordinates(X, centre=has_intercept, scale=False)
    if coordinates:
        X = transpose(coordinates.columns)
    data = design_of([*map(with_a_one, X)] if has_intercept else X)
    problem = _problem(data, y, weights, lam, has_intercept)
    history: list[tuple[int, float]] = []
    theta, is_done = (
        _sweep(problem, X, max_iter, tol, history) if is_sparse(X) and max(y) == 1 else ((), False)
    )
    if not is_done:
        theta = _rough_steps(problem, theta, max_iter, tol, history)
    planes = _penalised_planes(problem, theta)
    if coordinates:
        planes = [coordinates.plane(f.coef, f.intercept) for f in planes]
    return Estimate(planes, problem.primal(theta, problem.margins(theta)), None, history)


def _has_unlike_scales(X: Matrix) -> bool:
    ranges = sorted(filter(None, (max(column) - min(column) for column in zip(*X))))
    return bool(ranges) and ranges[-1] > 1e3 * ranges[len(ranges) // 2]


def _rough_steps(
    problem: LogisticProblem,
    theta: Vector,
    max_iter: int,
    tol: float,
    history: list[tuple[int, float]],
) -> Vector:
    for step in islice(newton(problem, by_conjugate_gradients, theta), max_iter - len(history)):
        theta, fall = step.theta, step.promised / step.primal if step.primal else 0.0
        history.append((len(history) + 1, fall))
        has_gap = fall < tol and max(problem.y) == 1
        if not fall > _SETTLED**4 or (has_gap and _gap(problem, theta) <= tol / 3):
            break
    return theta


def _gap(problem: LogisticProblem, theta: Vector) -> float:
    margins = problem.margins(theta)
    primal = problem.primal(theta, margins)
    return 1 - problem.dual(margins) / primal if primal else 0.0


def _sweep(
    problem: LogisticProblem, X: Matrix, max_iter: int, tol: float, history: list[tuple[int, float]]
) -> tuple[Vector, bool]:
    """theta, and whether it meets tol. At a large C or on unlike scales, sweeps soon give up."""
    C = [w / (2 * problem.lam) for w in problem.weights]
    rises: list[float] = []
    goal, theta = tol, [0.0]
    for theta, rise in islice(
        sweeps(X, problem.y, C, problem.has_intercept), max(max_iter // 4, 1)
    ):
        rises.append(rise)
        history.append((len(rises), rise / rises[0] if rises[0] else 0.0))
        if history[-1][1] <= goal:  # measuring the gap costs two sweeps
            if (gap := _gap(problem, theta)) <= tol / 2:
                return theta, True
            goal = history[-1][1] * max(tol / 3 / gap, 1e-4)
        if len(rises) > 4 and not rise < rises[-4] / 3:
            break
    zero = [0.0] * problem.size
    return min(zero, theta, key=lambda t: problem.primal(t, problem.margins(t))), False


def _penalised_planes(problem: LogisticProblem, theta: Vector) -> list[Hyperplane]:
    thetas = problem.centred(theta) if isinstance(problem, MultinomialProblem) else [theta]
    if problem.has_intercept:
        return [Hyperplane(t[:-1], t[-1]) for t in thetas]
    return [Hyperplane(t, 0.0) for t in thetas]


class MaximumLikelihood:
    """The fit without a penalty, in a basis that leaves out the collinear columns."""

    def __init__(
        self,
        X: Matrix,
        y: Sequence[int],
        weights: Vector,
        has_intercept: bool,
        unrounded: Matrix | None = None,
    ) -> None:
        announce_matrix_work(len(X), (len(X[0]) + 1) * max(y), rounds=10)
        self.X = unrounded or X  # whether a maximum exists is decided on the caller's own numbers
        self.y, self.has_intercept, self.is_rounded = y, has_intercept, unrounded is not None
        self.coordinates = Coordinates(X, centre=has_intercept, scale=True)
        self.basis = Basis(self.coordinates, has_intercept)
        # With no column left, one of zeros stands in.
        self.mixes = self.basis.mixes or [[0.0] * (len(X[0]) + 1)]
        data = Design.of_columns(self.basis.columns or [[0.0] * len(X)])
        self.problem = _problem(data, y, weights, 0.0, False)

    def solve(self, max_iter: int) -> Estimate | Unbounded:
        history: list[tuple[int, float]] = []
        has_maximum = not self.basis.kept
        for step in _steps(self.problem, max_iter, history):
            # On an endless climb each step moves some margin by 1 or more, for ever less gain.
            is_climbing = step.singular or (step.shift > 0.1 and history[-1][1] < 1e-10)
            if not has_maximum and (is_climbing or self._separates(step)):
                if unbounded := self._unbounded(step):
                    return unbounded
                has_maximum = True
        planes = self._planes(self._unmixed(step.theta))
        is_plain = all(sum(map(bool, mix)) == 1 for mix in self.mixes) and not self.basis.collinear
        gap = None
        if is_plain and step.shift <= _SETTLED and not _loses_digits(self.problem, step, planes):
            gap = step.shift**2
        return Estimate(planes, step.primal, gap, history, self._roots(step))

    def _unmixed(self, theta: Vector) -> Matrix:
        """For each class but the first, the coefficients of the coordinates and the intercept."""
        width = len(self.mixes)
        return [combination(theta[i : i + width], self.mixes) for i in range(0, len(theta), width)]

    def _planes(self, thetas: Matrix) -> list[Hyperplane]:
        if len(thetas) > 1:
            thetas = [[0 * abs(t) for t in thetas[0]], *thetas]
        return [self.coordinates.plane(theta[:-1], theta[-1]) for theta in thetas]

    def _roots(self, step: NewtonStep) -> list[Vector | None]:
        """The estimates c . theta and d . theta have the covariance c' H^-1 d, and H = L L'."""
        L = cholesky(self.problem.hessian(step.margins), 0)
        width = len(self.mixes)
        units = [self.coordinates.plane(mix[:-1], mix[-1]) for mix in self.mixes]
        terms: list[Vector | None] = []
        if self.has_intercept:
            terms.append([unit.intercept for unit in units])
        for j in range(len(self.X[0])):
            terms.append(None if j in self.basis.collinear else [unit.coef[j] for unit in units])
        return [
            c and solve_lower(L, [*[0.0] * start, *c, *[0.0] * len(L)])
            for start in range(0, len(L), width)
            for c in terms
        ]

    def _separates(self, step: NewtonStep) -> bool:
        """Whether every margin is positive by far more than its rounding. No entry is above 1."""
        if not min(step.margins) > 0:
            return False
        size = sum(abs(t) for theta in self._unmixed(step.theta) for t in theta)
        if not min(self.problem.margins(step.theta)) > 1e-9 * size:
            return False
        if not self.is_rounded:
            return True
        planes = self._planes([[*map(as_fraction, theta)] for theta in self._unmixed(step.theta)])
        first = [0] if len(planes) == 1 else []  # of two classes, the first scores zero
        scores = ([*first, *(score(plane, x) for plane in planes)] for x in self.X)
        return all(f.count(max(f)) == 1 and argmax(f) == y_n for f, y_n in zip(scores, self.y))

    def _unbounded(self, step: NewtonStep) -> Unbounded | None:
        """An exact direction of endless ascent, if there is one."""
        kept, p = self.basis.kept, len(self.X[0])
        has_two_sides = self.has_intercept and max(self.y) == 1
        if has_two_sides and (plane := separating_column(self.X, self.y, kept)):
            return Unbounded([plane], None)
        thetas, ties = self._unmixed(step.theta), None
        if not self._separates(step):
            ones = [as_fraction(1)] if self.has_intercept else []

            def exactly(x: Vector) -> Vector:
                return self.coordinates.exactly(x, kept) + ones

            try:
                found = find_separation(margin_matrix(self.X, self.y, exactly))
            except TooLargeError as error:
                raise TooLargeError(f"the classes seem separated, but {error}") from None
            if found is None:
                return None
            entries, ties = iter(found.direction), found.ties
            used = {*kept, p} if self.has_intercept else set(kept)
            thetas = [[next(entries) if j in used else 0 for j in range(p + 1)] for _ in thetas]
        planes = self._planes([[as_fraction(t) for t in theta] for theta in thetas])
        size = max(abs(beta_j) for plane in planes for beta_j in plane.coef)
        planes = [Hyperplane([c / size for c in f.coef], f.intercept / size) for f in planes]
        return Unbounded(planes, ties)
