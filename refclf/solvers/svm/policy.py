"""How an SVM is solved. For a hard margin, first look for a proof that there is none.

1. Sparse rows go to coordinate ascent, few columns to the interior-point method, the rest to SMO.
2. A stall goes to the active-set method, or on tall dense data to the interior-point method.
3. If the checked gap still misses tol, or `exact` is set, the active-set method runs in fractions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from math import inf, log
from typing import Literal, NamedTuple

from ...errors import InputError
from ...predictors.vectors import cells_of, transpose
from ...text import argument
from ...textbook.linalg import Matrix, Real, Vector
from ..columns import Coordinates
from ..cost import (
    MAX_UNKNOWNS,
    PATIENCE,
    SWEEP_STEP,
    check_matrix_work,
    factor_step,
    kernel_values,
    smo_step,
    warn_if_slow,
)
from ..design import dense_if_small, is_sparse
from .exact import is_within_limits, refuse_if_too_large, solve_exactly, within_budget
from .interior_point import interior_point
from .kernel_matrix import KernelMatrix
from .overlap import coincident_ray, find_inseparable
from .problem import Inseparable, PairProblem, Point, Solution, SVMProblem
from .rounding import drift, rescaled_to_margin, rounding_cost, score_error
from .smo import shrinking
from .subgradient import subgradient_descent
from .sweeps import sweeps

Solver = Literal["auto", "smo", "subgradient", "interior-point"]
# The checker's measure of a float answer: the point with exact margins, and its proved gap.
Certifier = Callable[[Solution], tuple[Point, float]]

PROVABLE_GAP = 1e-9  # rounding in exp and in stored floats keeps a proved gap from going much lower
HARMLESS_ROUNDING = 1e-7  # a tenth of what the checker lets a stated gap be off by
FLOAT_FLOOR = 1e-12  # a gap at which floats have no more to give

# An interior-point solve costs about n p^2 and does not mind the columns' scales. SMO, when it
# does not stall, costs n^2 p. Measured, they break even near this many columns, or n / 10.
INTERIOR_POINT_COLUMNS = 150
INTERIOR_POINT_ROUNDS = 30  # for estimates of its time
INTERIOR_POINT_STEPS = 200  # it takes 15 to 60; more means that rounding has stopped it
SMO_STEPS_PER_ROW = 60  # it takes under 3 at an ordinary C; far more means that it has stalled
USUAL_SWEEP_STEPS_PER_ROW = 100  # word counts take about half as many
SWEEP_STEPS_PER_ROW = 3000  # then they have stalled
SUBGRADIENT_ROW_VISITS = 2_000_000  # a few seconds: it is there to be watched, not to finish
POLISH_ROWS = 100  # with a kernel, exact zeros in alpha are worth the work only on small data
POLISH_SECONDS = 0.3  # from a converged start the active-set method needs a step or two
RESCUE_SECONDS = 10  # of counted work, as in `cost`; about what one would wait for a small fit
EXACT_CELLS = 1_000_000  # merely reading more as fractions would use up a rescue
# The active-set method takes about this many steps for each free row, from a rough start.
ACTIVE_STEPS_PER_ROW = 2


class Settings(NamedTuple):
    solver: Solver = "auto"
    tol: float = 1e-6
    max_iter: int | None = None
    cache_size: float = 200
    exact: bool = False
    probability: bool = False  # whether to calibrate, on folds that `seed` draws
    seed: int = 0


class WarmStart:
    """What one fit leaves for the next on the same rows: kernel values, and a starting point."""

    K: KernelMatrix | None = None
    alpha_over_C: Vector = ()  # a_n / C_n


def solve_pair(
    pair: PairProblem, settings: Settings, certify: Certifier, warm: WarmStart
) -> tuple[Solution, Real] | Inseparable:
    """A solution with its gap, or a proof that there is none."""
    if settings.exact:
        refuse_if_too_large(pair.kernel, pair.X)
    if pair.is_hard and (witness := find_inseparable(pair)):
        return witness
    if pair.unrounded and coincident_ray(pair.X, pair.y):
        raise _lost_in_rounding()
    solution = solve_in_floats(pair, settings, warm)
    if settings.exact:
        return _refine_exactly(pair, solution, inf, settings, seconds=inf)
    solution, gap = _certified(pair, solution, settings, certify)
    if gap <= settings.tol or not _may_try_fractions(pair, settings):
        return solution, gap
    return _refine_exactly(pair, solution, gap, settings, RESCUE_SECONDS)


def _certified(
    pair: PairProblem, solution: Solution, settings: Settings, certify: Certifier
) -> tuple[Solution, Real]:
    """The solution with its gap, from the checker unless rounding cannot matter."""
    largest_gap = abs(solution.point.gap) + solution.rounding_bound
    is_harmless = solution.rounding_bound <= HARMLESS_ROUNDING
    # A plane is rounded again when it is put back into the data's coordinates.
    if is_harmless and largest_gap <= max(settings.tol, PROVABLE_GAP) and not pair.is_linear:
        return solution, max(solution.point.gap, 0.0)
    point, gap = certify(solution)
    return solution._replace(point=point), gap


def _refine_exactly(
    pair: PairProblem, solution: Solution, gap: Real, settings: Settings, seconds: float
) -> tuple[Solution, Real] | Inseparable:
    """Step 3. If the seconds run out, the solution in floats stands."""
    exact = solve_exactly(pair, solution.point.a, seconds, settings.max_iter)
    if isinstance(exact, Inseparable):
        if pair.unrounded:
            raise _lost_in_rounding()
        return exact
    return (exact, exact.point.gap) if exact else (solution, gap)


def _may_try_fractions(pair: PairProblem, settings: Settings) -> bool:
    is_automatic = settings.solver == "auto" and settings.max_iter is None
    is_small = is_within_limits(pair.kernel, pair.X) and len(pair.X) * len(pair.X[0]) <= EXACT_CELLS
    return is_automatic and pair.is_rational and is_small


def _lost_in_rounding() -> InputError:
    return InputError(
        "rounded to floats the classes overlap, but that was not shown of your own numbers; "
        f"subtract the columns' offsets, or use {argument('exact', True)}"
    )


def solve_in_floats(pair: PairProblem, settings: Settings, warm: WarmStart) -> Solution:
    """Steps 1 and 2."""
    if settings.exact:  # the nearer the start, the fewer the costly steps in fractions
        pair = pair.converted(float)
        settings = settings._replace(solver="auto", tol=10 * FLOAT_FLOOR)
    problem, coordinates = _prepare(pair, settings, warm)
    progress = _run(problem, settings, warm)
    solution = _finish(pair, problem, coordinates, progress)
    if not pair.is_hard:
        warm.alpha_over_C = [a_n / C_n for a_n, C_n in zip(solution.point.a, pair.C)]
    return solution


def _prepare(
    pair: PairProblem, settings: Settings, warm: WarmStart
) -> tuple[SVMProblem, Coordinates | None]:
    """The problem as the solvers take it, and any change of coordinates that was made for them."""
    coordinates = None
    if pair.is_linear:
        X = dense_if_small(pair.X)
        if not is_sparse(X):  # centring would fill in the zeros
            coordinates = Coordinates(X, centre=pair.has_intercept, scale=False)
            coordinates.keep_to_span_of_rows()
            X = transpose(coordinates.columns)
        K, warm.K = KernelMatrix(pair.kernel, X, settings.cache_size), None  # not worth its memory
    elif warm.K is None or warm.K.kernel != pair.kernel:
        K = warm.K = KernelMatrix(pair.kernel, pair.X, settings.cache_size)
        warm.alpha_over_C = []
    else:
        K = warm.K
    return SVMProblem.of(K, pair.y, pair.C, pair.has_intercept), coordinates


def _run(problem: SVMProblem, settings: Settings, warm: WarmStart) -> Progress:
    zero, K = [0.0] * len(problem.y), problem.K
    start = problem.balanced([s * C_n for s, C_n in zip(warm.alpha_over_C, problem.C)]) or zero
    progress = Progress(problem.assess(zero), first_solver(settings.solver, K.is_linear, K.X))
    _ROUTES[progress.solver](problem, progress, settings, start)
    return progress


def _finish(
    pair: PairProblem, problem: SVMProblem, coordinates: Coordinates | None, progress: Progress
) -> Solution:
    """The best point, in the data's own coordinates, with a bound on its rounding."""
    error = score_error(pair, problem, progress.best)
    point = rescaled_to_margin(problem, progress.best, error)
    machine = pair.machine(point)
    if coordinates:
        machine = coordinates.plane(coordinates.out_of_span(point.beta or []), point.b)
    error += 0 if pair.is_linear else drift(problem, progress.steps)
    bound = rounding_cost(problem, point, error) / point.primal if point.gap < inf else 0.0
    steps, history = progress.steps, progress.history
    return Solution(machine, point, progress.solver, steps, history, problem.K.evaluations, bound)


def first_solver(solver: Solver, is_linear: bool, X: Matrix) -> str:
    if solver != "auto" or not is_linear:
        return "smo" if solver == "auto" else solver
    if is_sparse(X):
        return "coordinate-ascent"
    return "interior-point" if len(X[0]) <= max(INTERIOR_POINT_COLUMNS, len(X) / 10) else "smo"


def check_work(solver: Solver, is_linear: bool, X: Matrix) -> None:
    first = first_solver(solver, is_linear, X)
    n, p = len(X), len(X[0])
    if first == "interior-point":
        check_matrix_work(n, min(n, p), INTERIOR_POINT_ROUNDS)
    elif first == "smo" or not is_linear:
        warn_if_slow(kernel_values(n * n, sum(len(cells_of(x)[1]) for x in X) // n))


def _by_subgradient(problem: SVMProblem, progress: Progress, settings: Settings, _: Vector) -> None:
    steps = settings.max_iter or max(1000, SUBGRADIENT_ROW_VISITS // len(problem.y))
    progress.follow(subgradient_descent(problem), settings.tol, steps)


def _by_interior_point(
    problem: SVMProblem, progress: Progress, settings: Settings, _: Vector
) -> None:
    """It runs on past tol, since its last few steps are cheap and settle which alphas are zero."""
    progress.solver, steps = "interior-point", settings.max_iter or INTERIOR_POINT_STEPS
    progress.follow(interior_point(problem), min(settings.tol, FLOAT_FLOOR), steps)
    _rescue_or_polish(problem, progress, settings, progress.best.a)


def _by_ascent(problem: SVMProblem, progress: Progress, settings: Settings, start: Vector) -> None:
    """By sweeps or by SMO. If the active-set method takes over and fails, they go on."""
    tol, is_smo = settings.tol, progress.solver == "smo"
    budget = SMO_STEPS_PER_ROW * (len(start) + 150) if is_smo else SWEEP_STEPS_PER_ROW * len(start)
    budget = settings.max_iter or budget
    if is_smo:
        rounds = shrinking(problem, start, tol, budget, settings.solver == "smo")
    else:
        rounds = sweeps(problem, start, tol, budget)
    first = rounds if settings.max_iter else _while_quicker(problem, rounds, tol, is_smo)
    progress.follow(first, tol, inf)
    K = problem.K
    is_tall = is_smo and K.is_linear and K.data.width <= min(len(start) / 2, MAX_UNKNOWNS)
    if _needs_rescue(progress, settings) and is_tall and settings.solver == "auto":
        return _by_interior_point(problem, progress, settings, start)
    _rescue_or_polish(problem, progress, settings, progress.best_dual.a)
    if _needs_rescue(progress, settings):
        rounds = shrinking(problem, progress.best_dual.a, tol, budget) if is_smo else rounds
        progress.follow(rounds, tol, inf)


_ROUTES = {
    "subgradient": _by_subgradient,
    "coordinate-ascent": _by_ascent,
    "interior-point": _by_interior_point,
    "smo": _by_ascent,
}


def _needs_rescue(progress: Progress, settings: Settings) -> bool:
    """With a `max_iter`, no other solver takes over."""
    return not progress.best.gap <= settings.tol and not settings.max_iter


def _rescue_or_polish(
    problem: SVMProblem, progress: Progress, settings: Settings, a: Vector
) -> None:
    """Step 2: go on from a if the solver has stalled, or polish its answer if that is cheap."""
    if _needs_rescue(progress, settings):
        seconds = RESCUE_SECONDS * (1 + len(a) / 500)
        seconds += 5 * _active_set_seconds(problem, progress.best_dual.a)
        _by_active_set(problem, progress, a, min(seconds, PATIENCE), counts_steps=True)
    elif progress.best.gap <= settings.tol and _is_worth_polishing(problem, progress.best.a):
        _by_active_set(problem, progress, progress.best.a, POLISH_SECONDS, counts_steps=False)


def _is_worth_polishing(problem: SVMProblem, a: Vector) -> bool:
    K = problem.K
    is_cheap = len(a) <= POLISH_ROWS or (K.is_linear and not is_sparse(K.X))
    return is_cheap and _active_set_seconds(problem, a) < POLISH_SECONDS


def _while_quicker(
    problem: SVMProblem, rounds: Iterator[tuple[int, Point]], tol: float, is_smo: bool
) -> Iterator[tuple[int, Point]]:
    """The rounds, until at their pace they would take longer than the active-set method."""
    n, made = len(problem.y), 0
    gaps = [(0, inf)]
    for steps, point in rounds:
        yield steps, point
        made += steps
        gaps.append((made, point.gap))
        if made < n * (1 if is_smo else USUAL_SWEEP_STEPS_PER_ROW) or not point.gap > tol:
            continue
        before, earlier = max((s, gap) for s, gap in gaps if 2 * s <= made)
        pace = log(earlier / point.gap) / (made - before) if point.gap < earlier < inf else 0
        to_go = log(point.gap / tol) / pace if pace else inf
        other = _active_set_seconds(problem, point.a)
        step = smo_step(min(n, 3 * len(problem.free(point.a)))) if is_smo else SWEEP_STEP
        if min(to_go, 10 * made) * step > other:  # a pace says little about the far future
            return


def _active_set_seconds(problem: SVMProblem, a: Vector) -> float:
    """The likely cost of the active-set method. Each of its steps moves about a third of the free
    rows.
    """
    free = len(problem.free(a))
    return ACTIVE_STEPS_PER_ROW * free * factor_step(min(free // 3, problem.K.rank_bound))


def _by_active_set(
    problem: SVMProblem, progress: Progress, start: Vector, seconds: float, counts_steps: bool
) -> None:
    """Go on by the active-set method, for some seconds' worth of work."""
    for state in within_budget(problem, start, seconds):
        progress.steps += state.steps if counts_steps else 0
    if all(abs(a_n) < inf for a_n in state.a):  # its zeros are exact, so it wins a near tie
        progress.offer(problem.assess(problem.balanced(state.a)), allowance=FLOAT_FLOOR / 10)


class Progress:
    """The best point that any solver has offered so far, and how it was reached."""

    def __init__(self, start: Point, solver: str = "") -> None:
        self.best, self.solver, self.steps = start, solver, 0
        self.best_dual = start  # of the greatest dual value, whatever its gap
        self.history: list[tuple[int, float]] = []  # steps, and the gap then

    def follow(self, points: Iterable[tuple[int, Point]], tol: float, budget: float) -> None:
        """Take (steps made, point) until the gap is within tol or the steps are spent."""
        limit = self.steps + budget
        # Where floats overflow, the best point so far stands, and its gap tells the truth.
        with suppress(OverflowError, ZeroDivisionError):
            for steps, point in points:
                self.steps += steps
                self.offer(point)
                if self.best.gap <= tol or self.steps >= limit:
                    break

    def offer(self, point: Point, allowance: float = 0) -> None:
        """Keep the point if its gap is no worse than the best, give or take the allowance."""
        if point.dual >= self.best_dual.dual:
            self.best_dual = point
        if abs(point.gap) <= abs(self.best.gap) + allowance:
            self.best = point
            if len(self.history) > 1 and self.steps < 1.02 * self.history[-2][0]:
                self.history.pop()  # a long run keeps a short history
            self.history.append((self.steps, float(point.gap)))
