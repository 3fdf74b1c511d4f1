"""Which SVM solver runs when, and what finishes its work."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf
from typing import NamedTuple

from ..coordinates import Coordinates
from ..errors import TooLargeError
from ..kernel_matrix import KernelMatrix
from ..kernels import RBF, Custom, Linear, Polynomial
from ..linalg import EPSILON, Real, Vector, dot, times, transpose
from ..models import Machine
from ..problems.svm import Point, SVMProblem
from ..problems.task import Task
from .driver import Run
from .exact import IntegerForm, within_budget
from .interior_point import interior_point
from .separability import coincident_ray, confirm, separator_or_ray
from .smo import shrinking
from .subgradient import subgradient_descent


class Solution(NamedTuple):
    machine: Machine
    point: Point
    solver: str
    steps: int
    history: list[tuple[int, float]]
    evaluations: int = 0  # of the kernel
    doubt: float = 0.0  # how much rounding could add to the gap


class Inseparable(NamedTuple):
    ray: Vector


@dataclass
class Memory:
    """What one fit leaves to the next on the same rows: kernel values, and a start."""

    K: KernelMatrix | None = None
    shares: list[float] = field(default_factory=list)  # a_n / C_n


def solve(
    task: Task, solver: str, tol: float, max_iter: int | None, cache_size: float, memory: Memory
) -> Solution:
    """Solve in floats. With a `max_iter`, only the named solver runs, and only that long."""
    if isinstance(task.kernel, Linear):
        coordinates = Coordinates(task.X, centre=task.has_intercept, scale=False)
        coordinates.keep_to_span_of_rows()
        memory.K = KernelMatrix(task.kernel, transpose(coordinates.columns), cache_size)
    elif memory.K is None or memory.K.kernel != task.kernel:
        memory.K, memory.shares = KernelMatrix(task.kernel, task.X, cache_size), []
    problem = SVMProblem.of(memory.K, task.y, task.C, task.has_intercept)
    start = problem.balanced([s * C_n for s, C_n in zip(memory.shares, task.C)]) or [0.0] * len(
        task.y
    )
    run = Run(problem.assess([0.0] * len(task.y)))
    solver = _run(problem, run, solver, tol, max_iter, start)
    error = _score_error(task, problem, run.best)
    point = _stretched(problem, run.best, error)
    if not problem.is_hard:
        memory.shares = [a_n / C_n for a_n, C_n in zip(point.a, task.C)]
    machine = task.machine(point) if point.beta is None else coordinates.plane(point.beta, point.b)
    doubt = _rounding_cost(problem, point, error) / point.primal if point.gap < inf else 0.0
    return Solution(machine, point, solver, run.steps, run.history, memory.K.evaluations, doubt)


def _run(
    problem: SVMProblem, run: Run, solver: str, tol: float, max_iter: int | None, start: Vector
) -> str:
    n, p, is_linear = len(problem.y), len(problem.K.X[0]), problem.K.is_linear
    if solver == "subgradient":
        run.follow(subgradient_descent(problem), tol, max_iter or max(1000, 2_000_000 // n))
        return solver
    # An interior-point solve costs about n p^2, and SMO, when it does not stall, n^2 p.
    if solver == "smo" or not is_linear or (solver == "auto" and p > max(150, n / 10)):
        budget = max_iter or 20 * n + 1000
        run.follow(shrinking(problem, start, tol, budget), tol, budget)
        if run.best.gap <= tol or max_iter or solver == "smo" or not is_linear:
            if not max_iter or run.best.gap <= tol:
                _finish(problem, run, tol)
            if not max_iter and run.best.gap > tol:
                budget = 50 * n + 10_000
                run.follow(shrinking(problem, run.best.a, tol, budget), tol, budget)
            return "smo"
    run.follow(interior_point(problem), min(tol, 1e-12), max_iter or 200)
    if not max_iter or run.best.gap <= tol:
        _finish(problem, run, tol)
    return "interior-point"


def _finish(problem: SVMProblem, run: Run, tol: float) -> None:
    """Let the active-set method rescue a stalled solver, or where it is cheap, polish."""
    stalled = not run.best.gap <= tol
    if stalled or problem.K.is_linear or len(problem.y) <= 100:
        for state in within_budget(problem, run.best.a, 10 if stalled else 0.3):
            run.steps += stalled
            a = state.a
        if all(abs(a_n) < inf for a_n in a):
            run.offer(problem.assess(a), allowance=1e-13)


def _score_error(task: Task, problem: SVMProblem, point: Point) -> float:
    """A bound on the rounding in a score."""
    p = len(task.X[0])
    if point.beta is not None:
        sizes = [max(map(abs, column)) for column in problem.K.columns]
        return float(4 * EPSILON * (dot(sizes, [abs(beta_j) for beta_j in point.beta]) + 1))
    degree = task.kernel.degree if isinstance(task.kernel, Polynomial) else 1
    return float((p + 10) * degree * EPSILON * sum(map(abs, point.a)) * max(problem.K.diagonal))


def _rounding_cost(problem: SVMProblem, point: Point, error: float) -> float:
    """How much errors of that size in the scores could add to P - D."""
    if problem.is_hard:
        return float(4 * error * point.primal)
    exposed = sum(C_n for C_n, m in zip(problem.C, point.margins) if m < 1 + error)
    return float(error * (exposed + sum(map(abs, point.a))))


def _stretched(problem: SVMProblem, point: Point, error: float) -> Point:
    """Scale a plane that separates, so that its nearest points score 1.

    That is the hard margin's convention. With a large C it also matters to the soft margin,
    which pays C for each rounding error that leaves a point inside: so go a little beyond.
    """
    nearest = min(point.margins)
    if not nearest > 0:
        return point
    cost = _rounding_cost(problem, point, error)
    s: Real = (1 if problem.is_hard or cost < 1e-10 * point.primal else 1 + 3 * error) / nearest
    if any(s * abs(a_n) > C_n for a_n, C_n in zip(point.a, problem.C)):
        return point
    r = [y_n - s * (y_n * m - point.b) for y_n, m in zip(problem.y, point.margins)]
    beta = point.beta and [s * beta_j for beta_j in point.beta]
    stretched = problem.assess([s * a_n for a_n in point.a], r, beta)
    return (
        stretched if problem.is_hard or stretched.primal < point.primal + cost * (s > 1) else point
    )


def solve_exactly(task: Task, start: Vector, seconds: float = inf) -> Solution | Inseparable | None:
    """Solve in fractions, from a float answer. None means that the budget ran out."""
    form, kernel = IntegerForm(task.X, task.kernel), task.kernel
    if isinstance(kernel, Polynomial):  # the machine is to hold nothing but fractions
        kernel = Polynomial(kernel.degree, Fraction(kernel.gamma), Fraction(kernel.coef0))
        task = replace(task, X=[tuple(map(Fraction, x)) for x in task.X], kernel=kernel)
    problem = form.problem(task.y, task.C, task.has_intercept)
    for steps, state in enumerate(within_budget(problem, form.start(problem, start), seconds)):
        if state.ray:
            return Inseparable(state.ray)
        if state.optimal:
            point = form.true_point(problem.assess(state.a, state.r))
            return Solution(task.machine(point), point, "exact", steps, [(steps, 0.0)])
    return None


def find_inseparable(task: Task) -> Inseparable | None:
    """A proof that there is no hard margin, if a search in floats leads to one.

    With the RBF kernel, distinct points are always separable.
    """
    ray = coincident_ray(task.X, task.y)
    if ray or isinstance(task.kernel, RBF):
        return Inseparable(ray) if ray else None
    rounded = task.rounded()
    X = rounded.X
    if isinstance(task.kernel, Linear):  # the scale of a column has no bearing on the answer
        coordinates = Coordinates(X, centre=task.has_intercept, scale=True)
        coordinates.keep_to_span_of_rows()
        X = transpose(coordinates.columns)
    problem = SVMProblem.of(KernelMatrix(rounded.kernel, X), task.y, task.C, task.has_intercept)
    found = separator_or_ray(problem, [0.0] * len(X))
    if found.ray is None:
        return None
    if isinstance(task.kernel, Custom):  # its values are all that we know, and they are rounded
        ray = problem.balanced([Fraction(d) for d in found.ray])
        return Inseparable(ray) if _cancels(problem.K, ray) else None
    try:
        ray = confirm(IntegerForm(task.X, task.kernel), task.y, task.has_intercept, found).ray
    except TooLargeError as error:
        raise TooLargeError(
            f"the classes seem to overlap, but {error}; fit a soft margin"
        ) from None
    return Inseparable(ray) if ray else None


def _cancels(K: KernelMatrix, ray: Vector) -> bool:
    """Whether ||sum_n ray_n phi(x_n)||^2 is no more than the rounding in the kernel's values."""
    rows = [n for n, d in enumerate(ray) if d]
    d, block = [ray[n] for n in rows], [[Fraction(k) for k in row] for row in K.block(rows)]
    size = max(K.diagonal[n] for n in rows) * sum(map(abs, d)) ** 2
    return bool(dot(d, times(block, d)) <= 16 * EPSILON * size)
