"""Fitting one pair of classes: from a solver's answer to a `MarginFit`, or to a warning."""

from __future__ import annotations

from math import inf
from typing import Any

from ..check.arithmetic import Rejected
from ..check.margin import measure_svm
from ..errors import ConvergenceWarning, InputError
from ..inputs.encoder import would_gain_by_scaling
from ..inputs.training import Training
from ..models.machines import KernelMachine
from ..models.sparse import SparseRow
from ..solvers.svm.pair import PairProblem, Solution
from ..solvers.svm.policy import Settings
from ..solvers.svm.problem import Point
from ..textbook.kernels import Custom
from ..textbook.linalg import Real, as_fraction
from ..textbook.losses import hinge
from .kernel_choice import check_semidefinite
from .margin_fit import MarginFit


def alpha_bounds(C: Real, data: Training, rows: list[int]) -> list[Real]:
    """C_n, the most that each row's alpha may be."""
    if inf == C:
        return [inf] * len(rows)
    bounds = [C * data.weights[n] for n in rows]
    if not 0 < min(bounds) <= max(bounds) < inf:
        raise InputError("C times a weight passes the range of floats; use values nearer 1")
    return bounds


def judge(pair: PairProblem, solution: Solution) -> tuple[Point, float]:
    """The checker's figures for the numbers that would be stored."""
    alpha = [abs(a_n) for a_n in solution.point.a]
    y = [int(y_n) for y_n in pair.y]
    try:
        found = measure_svm(solution.machine, alpha, pair.X, y, pair.C, pair.has_intercept)
        point = solution.point._replace(
            margins=[*map(float, found.margins)],
            squared_norm=float(found.squared_norm),
            primal=float(found.bounds.primal),
        )
        return point, float(found.gap)
    except (Rejected, OverflowError, ValueError):
        return solution.point, inf


def margin_fit_of(
    pair: PairProblem, rows: list[int], solution: Solution, gap: Real, tol: float
) -> MarginFit:
    point, machine = solution.point, solution.machine
    number = as_fraction if solution.solver == "exact" else float
    if isinstance(machine, KernelMachine) and isinstance(machine.kernel, Custom):
        check_semidefinite(machine.kernel, machine.vectors)
    support = (
        x if isinstance(x, SparseRow) else tuple(x) for x, a_n in zip(pair.X, point.a) if a_n
    )
    return MarginFit(
        machine=machine,
        converged=gap <= tol,
        rows=rows,
        alpha=[number(abs(a_n)) for a_n in point.a],
        slacks=[number(hinge(m)) for m in point.margins],
        squared_norm=point.squared_norm,
        primal=point.primal,
        gap=gap,
        solver=solution.solver,
        steps=solution.steps,
        kernel_evaluations=solution.evaluations,
        history=solution.history,
        vectors=list(support) if pair.is_linear else None,
    )


def stopped_short(
    classes: tuple[Any, Any], pair: PairProblem, fit: MarginFit, settings: Settings
) -> ConvergenceWarning:
    if fit.solver == "subgradient":
        remedy = "subgradient descent is slow, so loosen tol, raise max_iter or use solver='auto'"
    elif settings.max_iter:
        remedy = "raise max_iter, or leave it out"
    else:
        remedies = ["scale the columns"] if would_gain_by_scaling(pair.X) else []
        remedies.append("use a soft margin" if pair.is_hard else "lower C")
        if fit.gap < 1:  # as any tol is
            remedies.append("loosen tol")
        remedy = ", or ".join(remedies)
    aim = "exact=True asks for 0" if settings.exact else f"tol is {settings.tol:g}"
    return ConvergenceWarning(
        f"the SVM for {classes[0]!r} against {classes[1]!r} did not converge: its duality gap is "
        f"{float(fit.gap):.2g} after {fit.steps:,} steps, and {aim}; {remedy}"
    )
