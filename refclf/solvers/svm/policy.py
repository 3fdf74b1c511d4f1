"""Which SVM solver runs when, and what finishes its work."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from math import inf

from ...models.vectors import transpose
from ...textbook.kernels import Linear
from ...textbook.linalg import Vector
from ..coordinates import Coordinates
from .driver import Run
from .exact import within_budget
from .interior_point import interior_point
from .kernel_matrix import KernelMatrix
from .problem import SVMProblem
from .rounding import rounding_cost, score_error, stretched
from .smo import shrinking
from .subgradient import subgradient_descent
from .task import Solution, Task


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
    problem, zero = SVMProblem.of(memory.K, task.y, task.C, task.has_intercept), [0.0] * len(task.y)
    start = problem.balanced([s * C_n for s, C_n in zip(memory.shares, task.C)]) or zero
    run = Run(problem.assess(zero))
    if solver == "subgradient":
        run.follow(subgradient_descent(problem), tol, max_iter or max(1000, 2_000_000 // len(zero)))
    else:
        solver = _first_then_rescue(problem, run, solver, tol, max_iter, start)
    error = score_error(task, problem, run.best)
    point = stretched(problem, run.best, error)
    if not problem.is_hard:
        memory.shares = [a_n / C_n for a_n, C_n in zip(point.a, task.C)]
    machine = task.machine(point) if point.beta is None else coordinates.plane(point.beta, point.b)
    doubt = rounding_cost(problem, point, error) / point.primal if point.gap < inf else 0.0
    return Solution(machine, point, solver, run.steps, run.history, memory.K.evaluations, doubt)


def _first_then_rescue(
    problem: SVMProblem, run: Run, solver: str, tol: float, max_iter: int | None, start: Vector
) -> str:
    """Run SMO or the interior-point method, then whatever can help. Return which it was."""
    n, p, is_linear = len(problem.y), len(problem.K.X[0]), problem.K.is_linear

    def run_smo(a: Vector, steps: int) -> str:
        run.follow(shrinking(problem, a, tol, steps), tol, steps)
        return "smo"

    def run_interior_point() -> str:
        run.follow(interior_point(problem), min(tol, 1e-12), max_iter or 200)
        return "interior-point"

    def needs_rescue() -> bool:
        return not run.best.gap <= tol and not max_iter

    # An interior-point solve costs about n p^2, and SMO, when it does not stall, n^2 p.
    if solver == "smo" or not is_linear or (solver == "auto" and p > max(150, n / 10)):
        used = run_smo(start, max_iter or 20 * n + 1000)
        if needs_rescue() and solver == "auto" and is_linear:
            used = run_interior_point()
    else:
        used = run_interior_point()
    if needs_rescue():
        run.steps += _finish(problem, run, seconds=10 + n / 50)
    elif run.best.gap <= tol and (is_linear or n <= 100):  # polishing these is cheap
        _finish(problem, run, seconds=0.3)
    if needs_rescue() and used == "smo":
        run_smo(run.best.a, 50 * n + 10_000)
    return used


def _finish(problem: SVMProblem, run: Run, seconds: float) -> int:
    """Go on by the active-set method for some seconds' worth of work, and return its steps."""
    ((steps, state),) = deque(enumerate(within_budget(problem, run.best.a, seconds)), maxlen=1)
    if all(abs(a_n) < inf for a_n in state.a):
        run.offer(problem.assess(state.a), allowance=1e-13)  # its zeros are exact, so prefer it
    return steps
