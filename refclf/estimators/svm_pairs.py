"""An SVM's fit to each pair of classes: choose the kernel, solve, certify, calibrate, describe."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import chain
from math import inf, sqrt
from typing import Any, cast

from ..checker.arithmetic import Rejected
from ..checker.margin import measure_svm
from ..errors import ConvergenceWarning, DataWarning, InputError, counted
from ..inputs import arguments
from ..inputs.encoder import is_badly_scaled
from ..inputs.folds import complement, stratified_folds
from ..inputs.schema import Schema
from ..inputs.training import TrainingSet
from ..inputs.values import as_number
from ..predictors.fits import MarginFit
from ..predictors.kernels import KERNEL_TYPES, KERNELS_BY_NAME, describe_kernel
from ..predictors.one_vs_one import KernelMachine, Machine, OneVsOne, Sigmoid, kernel_of
from ..predictors.vectors import SparseRow, score
from ..solvers.matrices import cholesky, dependent
from ..solvers.svm.policy import Settings, WarmStart, solve_in_floats, solve_pair
from ..solvers.svm.problem import Inseparable, PairProblem, Point, Solution
from ..text import argument, number, table
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import Custom, Kernel, gram
from ..textbook.linalg import Matrix, Real, Vector, as_fraction, dot
from ..textbook.losses import hinge
from .fitted import Description, Facts
from .pairwise import FittedPairs
from .refusals import not_separable

FOLDS = 5  # of a calibration


def soft_penalty(lam: Any, C: Any, exact: bool) -> Real:
    """The soft margin's C."""
    _, C = arguments.penalty(lam, C, exact) or (None, as_fraction(1) if exact else 1.0)
    if inf == C:
        raise InputError(
            f"lam = 0, or C = inf, leaves no penalty; use {argument('HardMarginSVM')} for the limit"
        )
    return cast(Real, C)


class FittedSVM(FittedPairs[MarginFit]):
    what_scaling_affects = "the penalty or margin"

    @staticmethod
    def predictor_of(result: list[MarginFit], schema: Schema) -> OneVsOne:
        sigmoids = [fit.sigmoid for fit in result if fit.sigmoid]
        return replace(FittedPairs.predictor_of(result, schema), sigmoids=sigmoids or None)

    @property
    def is_hard(self) -> bool:
        return bool(self.base_class._is_hard)

    @property
    def C(self) -> Real:
        if self.is_hard:
            return inf
        return soft_penalty(self.arguments["lam"], self.arguments["C"], self.is_exact)

    @property
    def kernel(self) -> Kernel:
        return kernel_of(self.result[0].machine)

    @property
    def gap(self) -> Real:
        return self.as_reported(max(fit.gap for fit in self.result))

    @property
    def support(self) -> list[int]:
        return sorted({n for fit in self.result for n in fit.support})

    def objective(self, fit: MarginFit) -> Real:
        return self.as_reported(fit.primal / self.C)

    def squared_margin(self, fit: MarginFit) -> Real:
        if fit.primal == inf:  # a hard margin that stopped before it separated the classes
            return 0.0
        return self.as_reported(1 / fit.squared_norm) if fit.squared_norm > 0 else inf

    def for_each_row(self, fit: MarginFit, values: list[Real]) -> list[Real]:
        """Values for a pair's rows, with a zero for each other training row."""
        if len(values) == self.schema.n_rows:
            return self.list_as_reported(values)
        known = dict(zip(fit.rows, values))
        return [self.as_reported(known.get(n, as_fraction(0))) for n in range(self.schema.n_rows)]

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
            lines.append(("total slack", self.as_reported(first.total_slack or sum(first.slacks))))
        if first.sigmoid:
            lines.append(("probabilities", "by Platt's calibration"))
            if min(self.schema.counts or [FOLDS]) < FOLDS:
                note = f"on training scores, and so too sure, where a class has under {FOLDS} rows"
                lines.append(("", note))
        return lines


def fit_pair(
    data: TrainingSet,
    classes: tuple[Any, Any],
    rows: list[int],
    pair: PairProblem,
    settings: Settings,
    warm: WarmStart,
) -> MarginFit:
    """Fit the SVM for two classes. `rows` are the indices of their rows in `data`."""
    outcome = solve_pair(pair, settings, partial(certify, pair), warm)
    if isinstance(outcome, Inseparable):
        raise not_separable(data, classes, rows, pair, outcome.ray)
    fit = margin_fit_of(pair, rows, *outcome, tol=0 if settings.exact else settings.tol)
    if not fit.converged:
        data.warnings.append(convergence_warning(classes, pair, fit, settings))
    if settings.probability:
        sigmoid = calibrate(pair, fit.machine, [data.weights[n] for n in rows], settings)
        fit = replace(fit, sigmoid=sigmoid)
        if not sigmoid.slope:
            message = (
                f"the SVM's scores did not tell {classes[0]!r} from {classes[1]!r} in calibration, "
                "so their probabilities, which predict follows, are the same for every row"
            )
            data.warnings.append(DataWarning(message))
    if isinstance(fit.machine, Hyperplane):
        vectors = [x if isinstance(x := data.X[n], SparseRow) else tuple(x) for n in fit.support]
        fit = replace(fit, machine=data.in_all_columns(fit.machine), vectors=vectors)
    return replace(fit, rows=[data.row_indices[n] for n in rows])


def alpha_bounds(C: Real, data: TrainingSet, rows: list[int]) -> list[Real]:
    """C_n, the most that each row's alpha may be."""
    if inf == C:
        return [inf] * len(rows)
    bounds = [C * data.weights[n] for n in rows]
    if not 0 < min(bounds) <= max(bounds) < inf:
        raise InputError("C times a weight passes the range of floats; use values nearer 1")
    return bounds


def certify(pair: PairProblem, solution: Solution) -> tuple[Point, float]:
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
    as_stored = as_fraction if solution.solver == "exact" else float
    if isinstance(machine, KernelMachine) and isinstance(machine.kernel, Custom):
        check_semidefinite(machine.kernel, machine.vectors)
    return MarginFit(
        machine=machine,
        converged=gap <= tol,
        rows=rows,
        alpha=[as_stored(abs(a_n)) for a_n in point.a],
        slacks=[as_stored(hinge(m)) for m in point.margins],
        squared_norm=point.squared_norm,
        primal=point.primal,
        gap=gap,
        solver=solution.solver,
        steps=solution.steps,
        kernel_evaluations=solution.evaluations,
        history=solution.history,
    )


def convergence_warning(
    classes: tuple[Any, Any], pair: PairProblem, fit: MarginFit, settings: Settings
) -> ConvergenceWarning:
    loosen, go_on = f"loosen {argument('tol')}", f"raise {argument('max_iter')}"
    if fit.solver == "subgradient":
        auto = argument("solver", "auto")
        remedy = f"subgradient descent is slow, so {loosen}, {go_on} or use {auto}"
    elif settings.max_iter:
        remedy = f"{go_on}, or leave it out"
    else:
        remedies = ["scale the columns"] if is_badly_scaled(pair.X) else []
        remedies.append("use a soft margin" if pair.is_hard else "lower C")
        if fit.gap < 1:  # tol must be below 1
            remedies.append(loosen)
        remedy = ", or ".join(remedies)
    aim = f"{argument('exact', True)} asks for 0" if settings.exact else f"tol is {settings.tol:g}"
    return ConvergenceWarning(
        f"the SVM for {classes[0]!r} against {classes[1]!r} did not converge: its duality gap is "
        f"{float(fit.gap):.2g} after {fit.steps:,} steps, and {aim}; {remedy}"
    )


def calibrate(pair: PairProblem, machine: Machine, weights: Vector, settings: Settings) -> Sigmoid:
    """Fit the sigmoid to scores on held-out rows, since those on training rows are too sure.

    Scores that do not rise with the label say nothing about it, and get a slope of zero.
    """
    from ..solvers.logistic.platt import fit_sigmoid

    weights = [float(w) for w in weights]
    scores = [0.0] * len(pair.y)
    if min(pair.y.count(-1), pair.y.count(1)) < FOLDS:
        scores = [_value(machine, x) for x in pair.X]
    else:
        for held in stratified_folds(pair.y, FOLDS, settings.seed):
            rest = pair.restricted(complement(held, len(scores)))
            part = solve_in_floats(rest, settings, WarmStart())
            for n in held:
                scores[n] = _value(part.machine, pair.X[n])
    sigmoid = fit_sigmoid(scores, pair.y, weights)
    return sigmoid if sigmoid.slope > 0 else fit_sigmoid([0.0] * len(scores), pair.y, weights)


def _value(machine: Machine, x: Vector) -> float:
    return float(score(machine, x) if isinstance(machine, Hyperplane) else machine.value(x))


_SAMPLE = 150  # rows on which a caller's kernel is tested


def choose_kernel(
    kernel: Any, gamma: Any, degree: Any, coef0: Any, X: Matrix, exact: bool
) -> Kernel:
    """The kernel that an SVM's arguments describe, with any default gamma worked out from X."""
    if type(kernel) in KERNEL_TYPES and type(kernel) is not Custom:
        settings = {"gamma": gamma, "degree": degree, "coef0": coef0, **vars(kernel)}
        return choose_kernel(KERNEL_TYPES[type(kernel)].name, X=X, exact=exact, **settings)
    name = None if callable(kernel) else arguments.choice("kernel", kernel, [*KERNELS_BY_NAME])
    if exact and name not in ("linear", "poly"):
        raise InputError(
            f"{argument('exact', True)} needs the linear or polynomial kernel, whose "
            "values are fractions"
        )
    if name is None:
        check_semidefinite(Custom(kernel), X)
        return Custom(kernel)
    kind = KERNELS_BY_NAME[name]
    if not isinstance(gamma, str):
        gamma = arguments.positive("gamma", gamma, exact=exact)
    elif arguments.choice("gamma", gamma, ("scale", "auto")) and "gamma" in kind.settings:
        gamma = _default_gamma(gamma, X, as_fraction(1) if exact else 1.0)
    degree = arguments.whole("degree", degree, 1, 100)
    if "coef0" in kind.settings:
        if as_number(coef0) is not None and coef0 < 0:
            raise InputError(
                f"coef0 is {coef0!r}, so the kernel is not positive semidefinite; use 0 or more"
            )
        coef0 = arguments.positive("coef0", coef0, or_zero=True, exact=exact)
    return kind.with_settings(gamma=gamma, degree=degree, coef0=coef0)


def _default_gamma(rule: str, X: Matrix, one: Real) -> Real:
    """1 / p for "auto"; for "scale", that over the variance of all entries."""
    variance: Real = 0
    if rule == "scale":
        first = X[0][0]
        cells = [x - first for x in chain(*X)]  # so that an offset cannot swamp the variance
        variance = dot(cells, cells) / len(cells) - (sum(cells) / len(cells)) ** 2
    gamma = one / (len(X[0]) * (variance or 1))
    if not 0 < gamma < inf:
        raise OverflowError
    return gamma


def check_semidefinite(kernel: Custom, X: Matrix) -> None:
    """Refuse a function that is not a kernel on these rows, or on an even sample of many."""
    K = gram(kernel, X[:: len(X) // _SAMPLE + 1])
    largest = max((abs(k) for row in K for k in row), default=0)
    noise = 1e-7 * largest or 1  # it allows single precision
    if any(abs(row[j] - K[j][i]) > noise for i, row in enumerate(K) for j in range(i)):
        raise InputError(
            "kernel is not symmetric, so not positive semidefinite; k(x, z) must equal k(z, x)"
        )
    for i, row in enumerate(K):
        row[i] += noise * len(K)
    if dependent(cholesky(K, 0)):
        raise InputError(
            "kernel is not positive semidefinite on these rows, so it has no feature map and "
            "the SVM has no optimum; use a true kernel"
        )
