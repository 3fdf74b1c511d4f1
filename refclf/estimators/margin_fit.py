"""One two-class SVM fit: solve in floats, have the checker judge, fall back on fractions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf
from typing import Optional

from ..check.arithmetic import Rejected
from ..check.margin import Measured, measure_svm
from ..inputs.folds import stratified_folds
from ..models import KernelMachine, Machine, Sigmoid
from ..solvers.logistic.platt import fit_sigmoid
from ..solvers.svm.exact import is_within_limits, refuse_if_too_large, solve_exactly
from ..solvers.svm.overlap import find_inseparable
from ..solvers.svm.policy import Memory, solve
from ..solvers.svm.task import Inseparable, Solution, Task
from ..textbook.kernels import Custom, Linear, Polynomial
from ..textbook.linalg import Real, Vector
from .kernel_choice import check_semidefinite
from .pairwise import PairFit

# Rounding in exp and log, and in stored floats, keeps a proved gap from going much lower.
PROVABLE_GAP = 1e-9
STATED_GAP = 1e-6  # the most by which rounding may flatter the gap that a fit states
_FALLBACK_SECONDS = 10


@dataclass
class MarginFit(PairFit):
    """The machine is the primal point, and alpha the dual: together, the certificate."""

    rows: list[int]
    alpha: list[Real]
    slacks: list[Real]
    squared_norm: Real
    primal: Real  # on LIBSVM's scale
    gap: Real
    solver: str
    steps: int
    kernel_evaluations: int
    history: list[tuple[int, float]]
    sigmoid: Optional[Sigmoid] = None


@dataclass(frozen=True)
class Effort:
    """How to solve a task."""

    solver: str
    tol: float
    max_iter: int | None
    cache_size: float
    exact: bool

    def fit(self, task: Task, rows: list[int], memory: Memory) -> MarginFit | Inseparable:
        if self.exact:
            refuse_if_too_large(task.kernel, task.X)
        if task.C[0] == inf and (witness := find_inseparable(task)):
            return witness
        solution = self.in_floats(task, memory)
        if isinstance(task.kernel, Custom) and isinstance(solution.machine, KernelMachine):
            check_semidefinite(task.kernel, solution.machine.vectors)
        solution, gap = (solution, inf) if self.exact else self._judged(task, solution)
        if gap > self.tol and self._may_use_fractions(task):
            better = solve_exactly(task, solution.point.a, inf if self.exact else _FALLBACK_SECONDS)
            if isinstance(better, Inseparable):
                return better
            if better:
                solution, gap = better, better.point.gap
        point = solution.point
        return MarginFit(
            machine=solution.machine,
            converged=gap <= self.tol,
            rows=rows,
            alpha=[abs(a_n) + 0 * abs(point.b) for a_n in point.a],
            slacks=[1 - m if m < 1 else 0 * abs(m) for m in point.margins],
            squared_norm=point.squared_norm,
            primal=point.primal,
            gap=gap,
            solver=solution.solver,
            steps=solution.steps,
            kernel_evaluations=solution.evaluations,
            history=solution.history,
        )

    def in_floats(self, task: Task, memory: Memory) -> Solution:
        if self.exact:
            return solve(task.rounded(), "auto", 1e-11, None, self.cache_size, memory)
        return solve(task, self.solver, self.tol, self.max_iter, self.cache_size, memory)

    def _judged(self, task: Task, solution: Solution) -> tuple[Solution, float]:
        """The solver's own figures where rounding cannot matter, and otherwise the checker's."""
        point, doubt = solution.point, solution.doubt
        is_sure = doubt <= STATED_GAP / 10 and abs(point.gap) + doubt <= max(self.tol, PROVABLE_GAP)
        if is_sure and not isinstance(task.kernel, Linear):
            return solution, float(max(point.gap, 0))
        try:
            found = measure(solution.machine, [abs(a_n) for a_n in point.a], task)
            point = point._replace(
                margins=[*map(float, found.margins)],
                squared_norm=float(found.squared_norm),
                primal=float(found.bounds.primal),
            )
            return solution._replace(point=point), float(found.gap)
        except (Rejected, OverflowError, ValueError):
            return solution, inf

    def _may_use_fractions(self, task: Task) -> bool:
        is_left_to_us = self.solver == "auto" and self.max_iter is None
        is_rational = isinstance(task.kernel, (Linear, Polynomial))
        return self.exact or (
            is_left_to_us and is_rational and is_within_limits(task.kernel, task.X)
        )


def measure(machine: Machine, alpha: Vector, task: Task) -> Measured:
    return measure_svm(machine, alpha, task.X, task.y, task.C, task.has_intercept)


def calibrate(task: Task, machine: Machine, weights: Vector, effort: Effort, seed: int) -> Sigmoid:
    """Platt's sigmoid, from scores on held-out rows: those on training rows are too sure."""
    weights, scores = [float(w) for w in weights], [0.0] * len(task.y)
    if min(task.y.count(-1), task.y.count(1)) >= 5:
        for kept, held in stratified_folds(task.y, 5, seed):
            X, y, C = ([v[n] for n in kept] for v in (task.X, task.y, task.C))
            part = effort.in_floats(replace(task, X=X, y=y, C=C), Memory()).machine
            for n in held:
                scores[n] = part.value([float(x_j) for x_j in task.X[n]])
        sigmoid = fit_sigmoid(scores, task.y, weights)
        if sigmoid.slope > 0:
            return sigmoid
    # There are too few rows to hold out, or so little signal that the slope came out backwards.
    sigmoid = fit_sigmoid([machine.value(x) for x in task.X], task.y, weights)
    return sigmoid if sigmoid.slope >= 0 else fit_sigmoid([0.0] * len(scores), task.y, weights)
