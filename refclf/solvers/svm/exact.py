"""The SVM in fractions: the active-set method on integer data, from a float start."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import inf

from ...errors import TooLargeError
from ...predictors.vectors import cells_of
from ...textbook.kernels import Kernel, Linear, Polynomial
from ...textbook.linalg import Matrix, Real, Vector, as_fraction
from ..cost import exact_step, factor_step, residual_pass
from .active_set import State, active_set
from .bareiss import over_common_denominator
from .kernel_matrix import KernelMatrix
from .problem import Dual, Inseparable, PairProblem, Point, Solution, SVMProblem
from .working_set import working_set

MAX_ROWS = 5000
MAX_RANK = 100  # the time for one step grows with the fifth power of the number of free rows


def is_within_limits(
    kernel: Kernel, X: Matrix, max_rows: int = MAX_ROWS, max_rank: int = MAX_RANK
) -> bool:
    return len(X) <= max_rows and KernelMatrix(kernel, X).rank_bound <= max_rank


def refuse_if_too_large(
    kernel: Kernel, X: Matrix, max_rows: int = MAX_ROWS, max_rank: int = MAX_RANK
) -> None:
    if not is_within_limits(kernel, X, max_rows, max_rank):
        raise TooLargeError(
            f"this exact work has a limit of {max_rows:,} rows in {max_rank} dimensions, and here "
            f"are {len(X):,} rows in {KernelMatrix(kernel, X).rank_bound}; use fewer rows or "
            "columns, or fit in floats and verify the fit"
        )


class IntegerForm:
    """The data as integers, whose kernel matrix is `unit` times the true one.

    Dividing a and C by `unit` then leaves every score K a as it was.
    """

    def __init__(self, X: Matrix, kernel: Kernel) -> None:
        p = len(X[0])
        cells, self.denominator = over_common_denominator(x_j for x in X for x_j in x)
        self.unit = self.denominator**2
        if isinstance(kernel, Polynomial):
            terms = as_fraction(kernel.gamma) / self.unit, kernel.coef0
            (gamma, coef0), common = over_common_denominator(terms)
            kernel, self.unit = Polynomial(kernel.degree, gamma, coef0), common**kernel.degree
        elif not isinstance(kernel, Linear):
            raise NotImplementedError(f"{kernel} has no integer form")
        self.K = KernelMatrix(kernel, [cells[n * p : (n + 1) * p] for n in range(len(X))])

    def problem(self, y: Vector, C: Vector, has_intercept: bool) -> SVMProblem:
        bounds = [C_n if C_n == inf else as_fraction(C_n) / self.unit for C_n in C]
        return SVMProblem.of(self.K, [int(y_n) for y_n in y], bounds, has_intercept)

    def start(self, problem: Dual, a: Vector) -> list[Real]:
        """A feasible point near a float answer. What was within rounding of a bound goes on it."""
        start = [as_fraction(a_n) / self.unit for a_n in a]
        for n, a_n in enumerate(start):
            bound = problem.high[n] if a_n > 0 else problem.low[n]
            if a_n and abs(bound) != inf and a_n / bound > 1 - Fraction(1, 2**50):
                start[n] = bound
        return problem.balanced(start)

    def true_point(self, point: Point) -> Point:
        """A point of the integer problem, in the data's own units."""
        beta = point.beta and [beta_j * self.denominator for beta_j in point.beta]
        a = [a_n * self.unit for a_n in point.a]
        values = [v * self.unit for v in (point.squared_norm, point.primal, point.dual)]
        return Point(a, beta, point.b, point.margins, *values)


def within_budget(dual: Dual, start: Vector, seconds: float) -> Iterator[State]:
    """The active-set method's states, until its counted work passes so many seconds' worth."""
    K, work = dual.K, 0.0
    n, rank = len(K.X), K.rank_bound
    terms = sum(len(cells_of(x)[1]) for x in K.X) // n if K.is_linear else None
    bits = int(max(K.diagonal)).bit_length() if K.is_exact else 0
    for state in (active_set if K.is_exact else working_set)(dual, start):
        if K.is_exact:  # one step can take hours, so it is priced before it is made
            free = min(len(dual.free(state.a)), rank) + 2
            work += exact_step(n, free, terms or sum(map(bool, state.a)), bits)
        else:
            work += state.steps * factor_step(state.size) + residual_pass(n, terms or state.size)
        yield state
        if work > seconds and not (state.optimal or state.ray):
            return


def solve_exactly(
    pair: PairProblem, start: Vector, seconds: float = inf, max_steps: int | None = None
) -> Solution | Inseparable | None:
    """Solve in fractions, from a float answer. None means that the seconds ran out."""
    form = IntegerForm(pair.X, pair.kernel)
    problem = form.problem(pair.y, pair.C, pair.has_intercept)
    for steps, state in enumerate(within_budget(problem, form.start(problem, start), seconds)):
        if state.ray:
            return Inseparable(state.ray)
        if state.optimal or steps == max_steps:
            point = form.true_point(problem.assess(state.a, state.r))
            machine = (pair if pair.is_linear else pair.converted(as_fraction)).machine(point)
            return Solution(machine, point, "exact", steps, [(steps, float(point.gap))])
    return None
