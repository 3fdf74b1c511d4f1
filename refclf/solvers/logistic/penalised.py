"""Logistic regression with a penalty: by Newton's method, or without its Hessian."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from ...models.sparse import score
from ...models.vectors import subtract, transpose
from ...textbook.hyperplane import Hyperplane
from ...textbook.linalg import Matrix, Vector
from ..coordinates import Coordinates
from ..cost import MAX_UNKNOWNS, announce_matrix_work
from ..design import Design, SparseDesign, dense_if_small, is_sparse
from .newton import Course, Estimate, by_conjugate_gradients, loses_digits, newton
from .problem import LogisticProblem, problem_of
from .sweeps import sweeps

Pose = Callable[[Design], LogisticProblem]


def fit_penalised(
    X: Matrix,
    y: Sequence[int],
    weights: Vector,
    lam: float,
    has_intercept: bool,
    max_iter: int,
    tol: float = 1e-6,
) -> Estimate:
    X, course = dense_if_small(X), Course(max_iter, tol)
    pose = partial(problem_of, y=y, weights=weights, lam=lam, has_intercept=has_intercept)
    if is_sparse(X):
        problem = pose(data := SparseDesign(X))
        theta, is_done = _by_sweeps(problem, data, course) if max(y) == 1 else ((), False)
        theta = theta if is_done else _by_rough_steps(problem, theta, course)
        return Estimate(problem.planes(theta), problem.objective(theta), None, course.history)
    unknowns = (min(len(X), len(X[0])) + 1) * max(y)
    if unknowns > MAX_UNKNOWNS:
        return _without_hessian(X, pose, has_intercept, course, [])
    announce_matrix_work(len(X), unknowns, rounds=10)
    coordinates = Coordinates(X, centre=has_intercept, scale=False)
    coordinates.keep_to_span_of_rows()
    problem = pose(Design.of_columns(coordinates.columns))
    *_, step = course.follow(newton(problem))
    planes = [coordinates.plane(f.coef, f.intercept) for f in problem.planes(step.theta)]
    if coordinates.is_reduced and _has_unlike_scales(X):  # the rotation blurred the small columns
        return _without_hessian(X, pose, has_intercept, course, planes)
    gap = None
    if len(planes) == 1 and not coordinates.is_reduced and not loses_digits(problem, step, planes):
        gap = problem.gap(step.theta)
        gap = max(gap, 0.0) if abs(gap) < 1e-10 else None
    return Estimate(planes, step.primal, gap, course.history)


def _has_unlike_scales(X: Matrix) -> bool:
    ranges = sorted(filter(None, (max(column) - min(column) for column in transpose(X))))
    return bool(ranges) and ranges[-1] > 1e3 * ranges[len(ranges) // 2]


def _without_hessian(
    X: Matrix, pose: Pose, has_intercept: bool, course: Course, start: list[Hyperplane]
) -> Estimate:
    """For dense rows, from any planes that were found so far."""
    coordinates = Coordinates(X, centre=has_intercept, scale=False)
    problem = pose(Design.of_columns(coordinates.columns))
    thetas = [[*f.coef, score(f, coordinates.centre)][: problem.data.width] for f in start]
    thetas = [subtract(theta, thetas[0]) for theta in thetas[1:]] or thetas
    theta = _by_rough_steps(problem, [t for theta in thetas for t in theta], course)
    planes = [coordinates.plane(f.coef, f.intercept) for f in problem.planes(theta)]
    return Estimate(planes, problem.objective(theta), None, course.history)


def _by_rough_steps(problem: LogisticProblem, theta: Vector, course: Course) -> Vector:
    """Newton's, by conjugate gradients."""
    for step in course.follow(newton(problem, by_conjugate_gradients, theta), least_shift=0):
        theta = step.theta
        is_near = step.fall**2 < course.tol  # a step about squares what is left to fall
        if is_near and problem.gap(theta) <= 0.9 * course.tol:
            break
    return theta


def _by_sweeps(problem: LogisticProblem, data: SparseDesign, course: Course) -> tuple[Vector, bool]:
    """theta, and whether it meets tol. At a large C or on unlike scales, sweeps soon give up."""
    C = array("d", [w / (2 * problem.lam) for w in problem.weights])
    rounds = islice(sweeps(data, problem.y, C, problem.has_intercept), max(course.max_iter // 4, 1))
    rises: list[float] = []
    goal = course.tol
    for theta, rise in rounds:
        rises.append(rise)
        course.note(share := rise / rises[0] if rises[0] else 0.0)
        if share <= goal:  # measuring the gap costs as much as a round
            if (gap := problem.gap(theta)) <= 0.9 * course.tol:
                return theta, True
            goal = share * max(course.tol / 3 / gap, 1e-4)
        if len(rises) > 3 and not rise < rises[-3] / 4:
            break
    return min([0.0] * problem.size, theta, key=problem.objective), False
