"""What an SVM learns of each pair of classes, from a solver's answer; and how it describes that."""

from __future__ import annotations

from dataclasses import replace
from math import inf, sqrt
from typing import Any, cast

from ..check.arithmetic import Rejected
from ..check.margin import measure_svm
from ..errors import ConvergenceWarning, InputError, counted
from ..inputs import arguments
from ..inputs.encoder import would_gain_by_scaling
from ..inputs.folds import others, stratified_folds
from ..inputs.layout import Layout
from ..inputs.training import Training
from ..models.fits import MarginFit
from ..models.kernels import describe_kernel
from ..models.machines import KernelMachine, Machine, Sigmoid, Voting, kernel_of
from ..models.sparse import score
from ..solvers.svm.pair import PairProblem, Solution
from ..solvers.svm.policy import Settings, WarmStart, solve_in_floats
from ..solvers.svm.problem import Point
from ..text import argument, number, table
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import AnyKernel, Custom
from ..textbook.linalg import Real, Vector, as_fraction
from ..textbook.losses import hinge
from .kernel_choice import check_semidefinite
from .pairwise import PairwiseRecord
from .record import Description, Facts

FOLDS = 5  # of a calibration


def soft_penalty(lam: Any, C: Any, exact: bool) -> Real:
    """The soft margin's C."""
    _, C = arguments.penalty(lam, C, exact) or (None, as_fraction(1) if exact else 1.0)
    if inf == C:
        raise InputError(
            f"lam = 0, or C = inf, leaves no penalty; use {argument('HardMarginSVM')} for the limit"
        )
    return cast(Real, C)


class SVMRecord(PairwiseRecord[MarginFit]):
    scaled = "the penalty or margin"

    @staticmethod
    def model_of(result: list[MarginFit], layout: Layout) -> Voting:
        sigmoids = [fit.sigmoid for fit in result if fit.sigmoid]
        return replace(PairwiseRecord.model_of(result, layout), sigmoids=sigmoids or None)

    @property
    def is_hard(self) -> bool:
        return bool(self.family._is_hard)

    @property
    def C(self) -> Real:
        if self.is_hard:
            return inf
        return soft_penalty(self.arguments["lam"], self.arguments["C"], self.is_exact)

    @property
    def kernel(self) -> AnyKernel:
        return kernel_of(self.result[0].machine)

    @property
    def gap(self) -> Real:
        return self.shown(max(fit.gap for fit in self.result))

    @property
    def support(self) -> list[int]:
        return sorted({n for fit in self.result for n in fit.support})

    def objective(self, fit: MarginFit) -> Real:
        return self.shown(fit.primal / self.C)

    def squared_margin(self, fit: MarginFit) -> Real:
        if fit.primal == inf:  # a hard margin that stopped before it separated the classes
            return 0.0
        return self.shown(1 / fit.squared_norm) if fit.squared_norm > 0 else inf

    def for_each_row(self, fit: MarginFit, values: list[Real]) -> list[Real]:
        """Values for a pair's rows, with a zero for each other training row."""
        if len(values) == self.layout.n_rows:
            return self.shown_list(values)
        known = dict(zip(fit.rows, values))
        return [self.shown(known.get(n, as_fraction(0))) for n in range(self.layout.n_rows)]

    def describe(self) -> Description:
        fits, tables = self.result, self.coefficient_table()
        if self.is_hard:
            title = "Hard-margin SVM (9.1.4): the separating plane of widest margin"
        else:
            title = "Soft-margin SVM (4.2.2): minimises sum(hinge) + lam ||beta||^2"
        if self.is_exact:
            proof = f"{number(float(self.gap), 2)}, in exact arithmetic"
        else:
            proof = f"{self.gap:.1e} (tol {float(self.arguments['tol']):g})"
        steps = counted(sum(fit.steps for fit in fits), "step")
        solvers = " and ".join(sorted({fit.solver for fit in fits}))
        lines: Facts = [
            ("kernel", describe_kernel(self.kernel)),
            *(self._hard_facts() if self.is_hard else self._soft_facts()),
            ("support vectors", len(self.support)),
            ("duality gap", proof),
            ("converged", f"{'yes' if self.converged else 'NO'} ({solvers}, {steps})"),
        ]
        if len(fits) > 1:
            measure = "margin" if self.is_hard else "objective"
            rows: list[list[object]] = [["one versus one", "support vectors", measure, "gap"]]
            for heading, fit in zip(self.headings(), fits):
                value = sqrt(self.squared_margin(fit)) if self.is_hard else self.objective(fit)
                rows.append([heading, len(fit.support), value, f"{float(fit.gap):.1e}"])
            tables.insert(0, table(rows))
        return Description(title, lines, tables)

    def _hard_facts(self) -> Facts:
        if len(self.result) > 1:
            return []
        square = self.squared_margin(self.result[0])
        return [("margin", sqrt(square)), ("squared margin", square)]

    def _soft_facts(self) -> Facts:
        lines: Facts = [("penalty", f"lam = {number(1 / (2 * self.C))} (C = {number(self.C)})")]
        if self.arguments["class_weight"] is not None:
            lines.append(("class weights", self.arguments["class_weight"]))
        first = self.result[0]
        if len(self.result) == 1:
            lines.append(("objective", self.objective(first)))
            lines.append(("total slack", sum(self.shown_list(first.slacks))))
        if first.sigmoid:
            lines.append(("probabilities", "by Platt's calibration"))
            if min(self.layout.counts or [FOLDS]) < FOLDS:
                note = f"on training scores, and so too sure, where a class has under {FOLDS} rows"
                lines.append(("", note))
        return lines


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
    )


def stopped_short(
    classes: tuple[Any, Any], pair: PairProblem, fit: MarginFit, settings: Settings
) -> ConvergenceWarning:
    loosen, go_on = f"loosen {argument('tol')}", f"raise {argument('max_iter')}"
    if fit.solver == "subgradient":
        auto = argument("solver", "auto")
        remedy = f"subgradient descent is slow, so {loosen}, {go_on} or use {auto}"
    elif settings.max_iter:
        remedy = f"{go_on}, or leave it out"
    else:
        remedies = ["scale the columns"] if would_gain_by_scaling(pair.X) else []
        if fit.solver == "coordinate-ascent":
            remedies.append("divide any column of large numbers by its largest")
        remedies.append("use a soft margin" if pair.is_hard else "lower C")
        if fit.gap < 1:  # as any tol is
            remedies.append(loosen)
        remedy = ", or ".join(remedies)
    aim = f"{argument('exact', True)} asks for 0" if settings.exact else f"tol is {settings.tol:g}"
    return ConvergenceWarning(
        f"the SVM for {classes[0]!r} against {classes[1]!r} did not converge: its duality gap is "
        f"{float(fit.gap):.2g} after {fit.steps:,} steps, and {aim}; {remedy}"
    )


def calibrate(
    pair: PairProblem, machine: Machine, weights: Vector, settings: Settings, seed: int
) -> Sigmoid:
    """Fit the sigmoid to scores on held-out rows, since those on training rows are too sure.

    Scores that do not rise with the label say nothing about it, and get a slope of zero.
    """
    from ..solvers.logistic.platt import fit_sigmoid  # most fits need not load it

    weights = [float(w) for w in weights]
    scores = [0.0] * len(pair.y)
    if min(pair.y.count(-1), pair.y.count(1)) < FOLDS:
        scores = [_value(machine, x) for x in pair.X]
    else:
        for held in stratified_folds(pair.y, FOLDS, seed):
            rest = pair.restricted(others(held, len(scores)))
            part = solve_in_floats(rest, settings, WarmStart())
            for n in held:
                scores[n] = _value(part.machine, pair.X[n])
    sigmoid = fit_sigmoid(scores, pair.y, weights)
    return sigmoid if sigmoid.slope > 0 else fit_sigmoid([0.0] * len(scores), pair.y, weights)


def _value(machine: Machine, x: Vector) -> float:
    return float(score(machine, x) if isinstance(machine, Hyperplane) else machine.value(x))
