"""Logistic regression with a penalty: by Newton's method, or without its Hessian."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from math import exp

from ...predictors.vectors import score, subtract, transpose
from ...textbook.hyperplane import Hyperplane
from ...textbook.linalg import Matrix, Vector
from ..columns import Coordinates
from ..cost import MAX_UNKNOWNS, check_matrix_work
from ..design import Design, SparseDesign, dense_if_small, is_sparse
from ..sweeps import CoordinateAscent
from .newton import Estimate, IterationLog, by_conjugate_gradients, loses_digits, newton
from .problem import LogisticProblem, problem_of

ProblemMaker = Callable[[Design], LogisticProblem]


def fit_penalised(
    X: Matrix,
    y: Sequence[int],
    weights: Vector,
    lam: float,
    has_intercept: bool,
    max_iter: int,
    tol: float = 1e-6,
) -> Estimate:
    X, iterations = dense_if_small(X), IterationLog(max_iter, tol)
    make_problem = partial(problem_of, y=y, weights=weights, lam=lam, has_intercept=has_intercept)
    if is_sparse(X):
        problem = make_problem(data := SparseDesign(X))
        theta, is_done = _by_sweeps(problem, data, iterations) if max(y) == 1 else ((), False)
        theta = theta if is_done else newton_cg(problem, theta, iterations)
        return Estimate(problem.planes(theta), problem.objective(theta), None, iterations.history)
    unknowns = (min(len(X), len(X[0])) + 1) * max(y)
    if unknowns > MAX_UNKNOWNS:
        return _without_hessian(X, make_problem, has_intercept, iterations, [])
    check_matrix_work(len(X), unknowns, rounds=10)
    coordinates = Coordinates(X, centre=has_intercept, scale=False)
    coordinates.keep_to_span_of_rows()
    problem = make_problem(Design.of_columns(coordinates.columns))
    *_, step = iterations.follow(newton(problem))
    planes = [
        coordinates.plane(coordinates.out_of_span(f.coef), f.intercept)
        for f in problem.planes(step.theta)
    ]
    if coordinates.is_reduced and _has_unlike_scales(X):  # the rotation blurred the small columns
        return _without_hessian(X, make_problem, has_intercept, iterations, planes)
    gap = None
    if len(planes) == 1 and not coordinates.is_reduced and not loses_digits(problem, step, planes):
        gap = problem.gap(step.theta)
        gap = max(gap, 0.0) if abs(gap) < 1e-10 else None
    return Estimate(planes, step.primal, gap, iterations.history)


def _has_unlike_scales(X: Matrix) -> bool:
    ranges = sorted(filter(None, (max(column) - min(column) for column in transpose(X))))
    return bool(ranges) and ranges[-1] > 1e3 * ranges[len(ranges) // 2]


def _without_hessian(
    X: Matrix,
    make_problem: ProblemMaker,
    has_intercept: bool,
    iterations: IterationLog,
    start: list[Hyperplane],
) -> Estimate:
    """Solve dense rows by `newton_cg`, starting from any planes that were found so far."""
    coordinates = Coordinates(X, centre=has_intercept, scale=False)
    problem = make_problem(Design.of_columns(coordinates.columns))
    thetas = [[*f.coef, score(f, coordinates.centre)][: problem.data.width] for f in start]
    thetas = [subtract(theta, thetas[0]) for theta in thetas[1:]] or thetas
    theta = newton_cg(problem, [t for theta in thetas for t in theta], iterations)
    planes = [coordinates.plane(f.coef, f.intercept) for f in problem.planes(theta)]
    return Estimate(planes, problem.objective(theta), None, iterations.history)


def newton_cg(problem: LogisticProblem, theta: Vector, iterations: IterationLog) -> Vector:
    """Newton's method, in which conjugate gradients find each step approximately."""
    for step in iterations.follow(newton(problem, by_conjugate_gradients, theta), least_shift=0):
        theta = step.theta
        is_near = step.predicted_decrease**2 < iterations.tol  # each step about squares the error
        if is_near and problem.gap(theta) <= 0.9 * iterations.tol:
            break
    return theta


def _by_sweeps(
    problem: LogisticProblem, data: SparseDesign, iterations: IterationLog
) -> tuple[Vector, bool]:
    """Run coordinate ascent while it converges quickly. Return theta, and whether it meets tol."""
    C = array("d", [w / (2 * problem.lam) for w in problem.weights])
    max_rounds = max(iterations.max_iter // 4, 1)
    rounds = islice(sweeps(data, problem.y, C, problem.has_intercept), max_rounds)
    rises: list[float] = []
    goal = iterations.tol
    for theta, rise in rounds:
        rises.append(rise)
        iterations.note(factor := rise / rises[0] if rises[0] else 0.0)
        if factor <= goal:  # measuring the gap costs as much as a round
            if (gap := problem.gap(theta)) <= 0.9 * iterations.tol:
                return theta, True
            goal = factor * max(iterations.tol / 3 / gap, 1e-4)
        if len(rises) > 3 and not rise < rises[-3] / 4:
            break
    return min([0.0] * problem.size, theta, key=problem.objective), False


_MIN_LOGIT = -500.0  # of u, so that exp does not overflow
# Most rows soon settle. Some more sweeps over the rows that moved most halve the work.
_MOST_MOVED_FRACTION, _EXTRA_SWEEPS = 0.15, 4


def sweeps(
    data: SparseDesign, y: Sequence[int], C: Vector, has_intercept: bool
) -> Iterator[tuple[list[float], float]]:
    """Dual coordinate ascent for two classes. Each round yields theta, and roughly how far D rose.

    With alpha_n = C_n Expit(u_n) there are no bounds to keep. The best u_n, given the others,
    solves

        u + m_n + q_n (C_n Expit(u) - alpha_n) = 0

    where m_n is the row's margin and q_n its curvature.
    """
    alpha, u, moves = (array("d", [0.0]) * len(y) for _ in range(3))
    ascent = CoordinateAscent(data, has_intercept, C, alpha)

    def step(n: int, f: float) -> float:
        q, C_n, alpha_n, m = ascent.curvatures[n], C[n], alpha[n], f if y[n] else -f
        u_n = u[n] if alpha_n else max(min(-m, 0.0), _MIN_LOGIT)
        for _ in range(50):  # Newton's method, in steps of at most 2
            p = 1 / (1 + exp(-u_n))
            t = (u_n + m + q * (C_n * p - alpha_n)) / (1 + q * C_n * p * (1 - p))
            u_n -= t if -2 < t < 2 else 2 if t > 0 else -2
            if -0.1 < t < 0.1 or u_n < _MIN_LOGIT:
                break
        u[n], alpha[n] = max(u_n, _MIN_LOGIT), C_n / (1 + exp(-u_n))
        change = alpha[n] - alpha_n
        moves[n] = q * change * change
        return change if y[n] else -change

    while True:
        ascent.sweep(ascent.shuffled(range(len(y))), step)
        ascent.catch_up()
        rise = sum(moves)
        by_move = sorted(range(len(y)), key=moves.__getitem__)
        most_moved = by_move[int(len(y) * (1 - _MOST_MOVED_FRACTION)) :]
        for _ in range(_EXTRA_SWEEPS):
            ascent.sweep(ascent.shuffled(most_moved), step)
            ascent.catch_up()
        beta, b = ascent.plane()
        yield [*beta, *[b] * has_intercept], rise
