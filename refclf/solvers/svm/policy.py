"""How an SVM is solved: which method runs, what rescues it, and for how long.

1. For a hard margin, look for a proof that there is none.
2. Solve in floats, by SMO or the interior-point method.
3. Go on by the active-set method: to polish if that is cheap, or to rescue a stall.
4. Have the checker measure the gap, unless rounding cannot matter.
5. If that misses tol, or if exactness was asked for, run the active-set method in fractions.

With a `max_iter` there is no rescue. Seconds are counted work: see `cost`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import inf
from typing import Literal

from ...errors import InputError
from ...models.vectors import transpose
from ...textbook.linalg import Real, Vector
from ..coordinates import Coordinates
from ..cost import MAX_UNKNOWNS, announce, announce_matrix_work, kernel_values
from .driver import Progress
from .exact import is_within_limits, refuse_if_too_large, solve_exactly, within_budget
from .interior_point import interior_point
from .kernel_matrix import KernelMatrix
from .overlap import coincident_ray, find_inseparable
from .pair import Inseparable, PairProblem, Solution
from .problem import Point, SVMProblem
from .rounding import rounding_cost, score_error, stretched
from .smo import shrinking
from .subgradient import subgradient_descent

Solver = Literal["auto", "smo", "subgradient", "interior-point"]
# The checker's measure of a float answer: the point as it really is, and its proved gap.
Judge = Callable[[Solution], tuple[Point, float]]

PROVABLE_GAP = 1e-9  # rounding in exp and in stored floats keeps a proved gap from going much lower
HARMLESS_ROUNDING = 1e-7  # a tenth of what the checker lets a stated gap be off by
FLOAT_FLOOR = 1e-12  # a gap at which floats have no more to give

# An interior-point solve costs about n p^2 and does not mind the columns' scales. SMO, when it
# does not stall, costs n^2 p. Measured, they break even near this many columns, or n / 10.
INTERIOR_POINT_COLUMNS = 150
INTERIOR_POINT_STEPS = 200  # it takes 15 to 60; more means that rounding has stopped it
SMO_STEPS_A_ROW = 20  # it takes under 3 on scaled data; more means that it has stalled
SUBGRADIENT_ROW_VISITS = 2_000_000  # a few seconds: it is there to be watched, not to finish
POLISH_ROWS = 100  # with a kernel, exact zeros in alpha are worth the work only on small data
POLISH_SECONDS = 0.3  # from a converged start the active-set method needs a step or two
RESCUE_SECONDS = 10  # for each rescue: about what one would wait for a small fit


@dataclass(frozen=True)
class Settings:
    solver: Solver = "auto"
    tol: float = 1e-6
    max_iter: int | None = None
    cache_size: float = 200
    exact: bool = False


@dataclass
class WarmStart:
    """What one fit leaves to the next on the same rows: kernel values, and a start."""

    K: KernelMatrix | None = None
    shares: list[float] = field(default_factory=list)  # a_n / C_n


def solve_pair(
    pair: PairProblem, settings: Settings, judge: Judge, warm: WarmStart
) -> tuple[Solution, Real] | Inseparable:
    """The five stages: a solution with its gap, or a proof that there is none."""
    if settings.exact:
        refuse_if_too_large(pair.kernel, pair.X)
    if pair.is_hard and (witness := find_inseparable(pair)):
        return witness
    if pair.unrounded and coincident_ray(pair.X, pair.y):
        raise _lost_in_rounding()
    solution, gap = solve_in_floats(pair, settings, warm), inf
    if not settings.exact:
        gap = max(solution.point.gap, 0.0)
        is_sure = solution.doubt <= HARMLESS_ROUNDING and (
            abs(solution.point.gap) + solution.doubt <= max(settings.tol, PROVABLE_GAP)
        )
        if pair.is_linear or not is_sure:  # a plane is rounded again on its way out of coordinates
            point, gap = judge(solution)
            solution = solution._replace(point=point)
    if gap <= settings.tol or not (settings.exact or _may_try_fractions(pair, settings)):
        return solution, gap
    seconds = inf if settings.exact else RESCUE_SECONDS
    exact = solve_exactly(pair, solution.point.a, seconds, settings.max_iter)
    if isinstance(exact, Inseparable):
        if pair.unrounded:
            raise _lost_in_rounding()
        return exact
    return (exact, exact.point.gap) if exact else (solution, gap)


def _may_try_fractions(pair: PairProblem, settings: Settings) -> bool:
    is_left_to_us = settings.solver == "auto" and settings.max_iter is None
    return is_left_to_us and pair.is_rational and is_within_limits(pair.kernel, pair.X)


def _lost_in_rounding() -> InputError:
    return InputError(
        "rounded to floats the classes overlap, but that was not shown of your own numbers; "
        "subtract the columns' offsets, or use exact=True"
    )


def solve_in_floats(pair: PairProblem, settings: Settings, warm: WarmStart) -> Solution:
    """Stages 2 and 3."""
    if settings.exact:  # the nearer the start, the fewer the costly steps in fractions
        pair = pair.converted(float)
        settings = replace(settings, solver="auto", tol=10 * FLOAT_FLOOR)
    if pair.is_linear:
        coordinates = Coordinates(pair.X, centre=pair.has_intercept, scale=False)
        coordinates.keep_to_span_of_rows()
        warm.K = KernelMatrix(pair.kernel, transpose(coordinates.columns), settings.cache_size)
    elif warm.K is None or warm.K.kernel != pair.kernel:
        warm.K, warm.shares = KernelMatrix(pair.kernel, pair.X, settings.cache_size), []
    problem = SVMProblem.of(warm.K, pair.y, pair.C, pair.has_intercept)
    zero = [0.0] * len(pair.y)
    start = problem.balanced([s * C_n for s, C_n in zip(warm.shares, pair.C)]) or zero
    progress = Progress(problem.assess(zero))
    solver = _run(problem, progress, settings, start)
    error = score_error(pair, problem, progress.best)
    point = stretched(problem, progress.best, error)
    if not pair.is_hard:
        warm.shares = [a_n / C_n for a_n, C_n in zip(point.a, pair.C)]
    machine = pair.machine(point) if point.beta is None else coordinates.plane(point.beta, point.b)
    doubt = rounding_cost(problem, point, error) / point.primal if point.gap < inf else 0.0
    return Solution(
        machine, point, solver, progress.steps, progress.history, warm.K.evaluations, doubt
    )


def first_solver(solver: Solver, is_linear: bool, n: int, p: int) -> Solver:
    if solver != "auto":
        return solver
    return "interior-point" if is_linear and p <= max(INTERIOR_POINT_COLUMNS, n / 10) else "smo"


def announce_work(solver: Solver, is_linear: bool, n: int, p: int) -> None:
    first = first_solver(solver, is_linear, n, min(n, p) if is_linear else p)
    if first == "interior-point":
        announce_matrix_work(n, min(n, p), rounds=30)
    elif first == "smo" or not is_linear:
        announce(kernel_values(n * n, p))


def _run(problem: SVMProblem, progress: Progress, settings: Settings, start: Vector) -> str:
    """Run the first solver, then whatever can help. Return the one that did the work."""
    n, p, is_linear = len(problem.y), len(problem.K.X[0]), problem.K.is_linear
    tol, max_iter = settings.tol, settings.max_iter
    used = first_solver(settings.solver, is_linear, n, p)

    def run_smo(a: Vector, steps: int) -> None:
        progress.follow(shrinking(problem, a, tol, steps), tol, steps)

    def run_interior_point() -> None:  # its last few steps are cheap, and settle which alpha is 0
        progress.follow(
            interior_point(problem), min(tol, FLOAT_FLOOR), max_iter or INTERIOR_POINT_STEPS
        )

    def needs_rescue() -> bool:
        return not progress.best.gap <= tol and not max_iter

    if used == "subgradient":
        steps = max_iter or max(1000, SUBGRADIENT_ROW_VISITS // n)
        progress.follow(subgradient_descent(problem), tol, steps)
        return used
    if used == "smo":
        run_smo(start, max_iter or SMO_STEPS_A_ROW * (n + 50))
        if needs_rescue() and settings.solver == "auto" and is_linear and p <= MAX_UNKNOWNS:
            used = "interior-point"
    if used == "interior-point":
        run_interior_point()
    if needs_rescue():
        progress.steps += _finish(problem, progress, RESCUE_SECONDS * (1 + n / 500))
    elif progress.best.gap <= tol and (is_linear or n <= POLISH_ROWS):
        _finish(problem, progress, POLISH_SECONDS)
    if needs_rescue() and used == "smo":
        run_smo(progress.best.a, 3 * SMO_STEPS_A_ROW * (n + 150))
    return used


def _finish(problem: SVMProblem, progress: Progress, seconds: float) -> int:
    """Go on by the active-set method for some seconds' worth of work, and return its steps."""
    ((steps, state),) = deque(enumerate(within_budget(problem, progress.best.a, seconds)), maxlen=1)
    if all(abs(a_n) < inf for a_n in state.a):  # its zeros are exact, so it wins a near tie
        progress.offer(problem.assess(state.a), allowance=FLOAT_FLOOR / 10)
    return steps
