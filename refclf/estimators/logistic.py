"""Logistic regression: the estimator, and the fitted model that it leads to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from math import erfc, fsum, inf, log, nan, sqrt
from typing import Any, Literal

from ..checker.arithmetic import Rejected
from ..checker.likelihood import Likelihood
from ..errors import ConvergenceWarning, InputError, TooLargeError
from ..inputs import arguments
from ..inputs.arguments import finite_numbers
from ..inputs.encoder import is_badly_scaled
from ..inputs.rows import as_items
from ..inputs.schema import Schema
from ..inputs.training import InputRequirements, TrainingSet
from ..migrations import serve_stored_names
from ..predictors.fits import LogisticFit
from ..predictors.scores import LinearScores
from ..solvers.columns import is_wide
from ..solvers.design import FEW_COLUMNS
from ..solvers.logistic.maximum import (
    MaximumLikelihood,
    separation_of_sparse_rows,
    separation_of_wide_rows,
)
from ..solvers.logistic.newton import Estimate
from ..solvers.logistic.penalised import fit_penalised
from ..solvers.logistic.separation import Unbounded
from ..solvers.svm.policy import PROVABLE_GAP
from ..text import argument, number, table
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Vector
from .base import Estimator, FitCache
from .fitted import Description, Facts, FittedModel, one_or_all, with_headings
from .refusals import collinearity, separated


def logistic_penalty(lam: Any, C: Any) -> float:
    """lam, which is zero if neither is given."""
    return (arguments.penalty(lam, C) or (0.0, inf))[0]


class FittedLogistic(FittedModel[LogisticFit]):
    what_scaling_affects = "the penalty or margin"

    @staticmethod
    def predictor_of(result: LogisticFit, schema: Schema) -> LinearScores:
        return LinearScores(result.planes)

    def planes(self) -> dict[str, Hyperplane]:
        return with_headings(self.result.planes, self.schema.classes)

    def errors(self, name: str) -> list[list[float]]:
        """The standard errors.

        A penalised fit has none, and so lacks the attribute of this name.
        """
        if self.result.standard_errors is None:
            raise self.unavailable(name, "only a fit without a penalty has")
        return self.result.standard_errors

    def estimates(self) -> list[list[tuple[float, float]]]:
        """For each plane, each estimate and its standard error. Any intercept comes first."""
        return [
            list(zip([plane.intercept, *plane.coef][-len(errors) :], errors))
            for plane, errors in zip(self.result.planes, self.errors("p_values_"))
        ]

    @property
    def n_estimated(self) -> int:
        in_a_plane = len(self.errors("aic_")[0]) - len(self.result.omitted)
        return (len(self.schema.classes) - 1) * in_a_plane

    @property
    def aic(self) -> float:
        return 2 * self.result.objective + 2 * self.n_estimated

    def describe(self) -> Description:
        fit = self.result
        lam = logistic_penalty(self.arguments["lam"], self.arguments["C"])
        gap = f"{fit.gap:.1e} (tol {float(self.arguments['tol']):g})"
        status = f"{'yes' if fit.converged else 'NO'} ({len(fit.history)} steps)"
        if not lam and fit.standard_errors is not None:
            lines = [*self._likelihood_facts(), ("estimated gap", gap), ("converged", status)]
            title = "Logistic regression (4.2.1): maximum likelihood"
            return Description(title, lines, self._wald_tables())
        penalty = "unknown: the arguments were changed after the fit"
        if lam and fit.standard_errors is None:
            penalty = f"lam = {number(lam)} (C = {number(1 / (2 * lam))})"
        title = "Logistic regression (4.2.1): minimises sum(cross-entropy) + lam ||beta||^2"
        lines = [("penalty", penalty), ("objective", fit.objective)]
        lines += [("duality gap", gap), ("converged", status)]
        return Description(title, lines, self.coefficient_table())

    def _likelihood_facts(self) -> Facts:
        fit, others = self.result, len(self.schema.classes) - 1
        intercepts = others * (len(self.errors("deviance_")[0]) - self.schema.width)

        def with_freedom(deviance: float, n_estimated: int) -> str:
            if fit.n_observations is None:
                return f"{deviance:.2f}"
            freedom = others * fit.n_observations - n_estimated
            return f"{deviance:.2f} on {freedom} degrees of freedom"

        return [
            ("penalty", "none"),
            ("null deviance", with_freedom(fit.null_deviance, intercepts)),
            ("deviance", with_freedom(2 * fit.objective, self.n_estimated)),
            ("AIC", f"{self.aic:.2f}"),
        ]

    def _wald_tables(self) -> list[str]:
        first, *others = self.schema.classes
        tables = []
        for label, estimates in zip(others, self.estimates()[-len(others) :]):
            heading = f"{label} vs {first}" if len(others) > 1 else ""
            rows = [[heading, "Estimate", "Std. Error", "z value", "Pr(>|z|)"]]
            names = ["(Intercept)", *self.schema.names][-len(estimates) :]
            rows += [[name, *_wald_cells(*pair)] for name, pair in zip(names, estimates)]
            tables.append(table(rows))
        return tables


def _wald_cells(estimate: float, error: float) -> list[str]:
    if not 0 < error < inf:
        return ["NA"] * 4
    z, p = estimate / error, p_value(estimate, error)
    return [number(estimate), number(error), f"{z:.3f}", f"{p:.3g}"]


def p_value(estimate: float, error: float) -> float:
    """Wald's test: the estimate over its standard error, against the standard normal."""
    return erfc(abs(estimate / error) / sqrt(2)) if 0 < error < inf else nan


class LogisticRegression(Estimator):
    """The model that minimises sum_n cross_entropy(Expit(f(x_n)), y_n) + lam ||beta||^2.

    See section 4.2.1 of the notes.

    With neither lam nor C there is no penalty, unlike in scikit-learn. The fit then has standard
    errors, and if a plane separates the classes it raises `SeparationError`. More than two classes
    get the multinomial model, in which each fitted attribute has an entry for each class.

    Args:
        lam: The weight of the penalty. A larger lam gives smaller coefficients.
        C: The same setting as scikit-learn writes it, 1 / (2 lam). Give lam or C, and not both.
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.
        class_weight: A mapping from each label to a weight for its rows, or "balanced" to give each
            class the same total weight.
        tol: The relative duality gap to reach. A fit that misses it warns, and `converged_` is
            False.
        max_iter: The most steps to take.

    >>> model = LogisticRegression().fit([[0], [0], [1], [1], [1]], [0, 1, 0, 1, 1])
    >>> round(model.coef_[0], 6)  # log 2
    0.693147
    """

    _model: FittedLogistic
    _model_type = FittedLogistic

    def __init__(
        self,
        *,
        lam: float | Fraction | None = None,
        C: float | Fraction | None = None,
        fit_intercept: bool = True,
        class_weight: Literal["balanced"] | Mapping[Any, Any] | None = None,
        tol: float = 1e-6,
        max_iter: int = 200,
    ) -> None:
        self.lam = lam
        self.C = C
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    @property
    def coef_(self) -> list[float] | Any:
        """beta, the change in the log-odds of `classes_[1]` for one unit of each feature."""
        return one_or_all([plane.coef for plane in self._model.result.planes])

    @coef_.setter
    def coef_(self, coef: Any) -> None:
        planes = self._model.result.planes
        given = as_items(coef, "coef_") if len(planes) > 1 else [coef]
        rows = [finite_numbers(row, "coef_") for row in given]
        if [*map(len, rows)] != [len(plane.coef) for plane in planes]:
            raise InputError("coef_ has the wrong shape; give that of the present one")
        self._set_planes([Hyperplane(row, plane.intercept) for row, plane in zip(rows, planes)])

    @property
    def intercept_(self) -> float | Any:
        """beta_0, the log-odds where every feature is zero."""
        return one_or_all([plane.intercept for plane in self._model.result.planes])

    @intercept_.setter
    def intercept_(self, intercept: Any) -> None:
        planes = self._model.result.planes
        values = finite_numbers(intercept if len(planes) > 1 else [intercept], "intercept_")
        if len(values) != len(planes):
            raise InputError(f"intercept_ has {len(values)} entries; give one for each class")
        self._set_planes([Hyperplane(plane.coef, b) for plane, b in zip(planes, values)])

    @property
    def objective_(self) -> float:
        """The total cross-entropy plus the penalty."""
        return self._model.result.objective

    @property
    def converged_(self) -> bool:
        """Whether the fit reached `tol`."""
        return self._model.result.converged

    @property
    def gap_(self) -> float:
        """The relative duality gap, which bounds the relative error in the objective.

        Without a penalty it may be an estimate from Newton's last step. `verify` proves a bound.
        """
        return self._model.result.gap

    @property
    def standard_errors_(self) -> list[float] | Any:
        """The standard errors of the intercept and then of each coefficient, without a penalty.

        That of a collinear column is infinite.
        """
        return one_or_all(self._model.errors("standard_errors_"))

    @property
    def p_values_(self) -> list[float] | Any:
        """Wald's p-values, in the order of `standard_errors_`; nan for what was not estimated."""
        return one_or_all([[p_value(*pair) for pair in row] for row in self._model.estimates()])

    @property
    def covariance_(self) -> list[list[float]]:
        """The covariance of the estimates, intercept first, for each class after the
        first in turn.
        """
        model = self._model
        model.errors("covariance_")
        if model.result.covariance is None:
            raise model.unavailable("covariance_", "it was stored without one; fit it again")
        return model.result.covariance

    @property
    def deviance_(self) -> float:
        """Minus twice the log-likelihood."""
        model = self._model
        model.errors("deviance_")
        return 2 * model.result.objective

    @property
    def aic_(self) -> float:
        """Akaike's criterion: the deviance plus twice the number of estimates."""
        return self._model.aic

    def _set_planes(self, planes: list[Hyperplane]) -> None:
        model = self._model
        self._state = model.with_result(replace(model.result, planes=planes))

    def _requirements(self) -> InputRequirements:
        has_penalty = logistic_penalty(self.lam, self.C) > 0
        requirements = InputRequirements(
            "LogisticRegression", benefits_from_scaling=True, class_weight=self.class_weight
        )
        return requirements._replace(depends_on_scale=has_penalty, takes_sparse=True)

    def _solve(self, data: TrainingSet, cache: FitCache) -> LogisticFit:
        lam = logistic_penalty(self.lam, self.C)
        tol = arguments.tolerance(self.tol)
        has_intercept = arguments.flag("fit_intercept", self.fit_intercept)
        max_iter = arguments.whole("max_iter", self.max_iter)
        if not lam:
            _refuse_if_sparse_and_separated(data, has_intercept)
            data = data.as_dense("LogisticRegression without a penalty")
        X, y, weights = data.used.X, data.y, data.weights
        omitted: list[int] = []
        if lam:
            found = fit_penalised(X, y, weights, lam, has_intercept, max_iter, tol)
        else:
            found, omitted = _maximum(data, has_intercept, max_iter)
        objective, gap = found.objective, found.gap
        if gap is None:
            try:
                bounds = Likelihood(found.planes, X, y, weights, lam, has_intercept).bounds(omitted)
                gap = float(bounds.gap)
                objective = objective if gap < PROVABLE_GAP else float(bounds.primal)
            except (Rejected, ValueError):
                gap = inf
        converged = gap <= max(tol, PROVABLE_GAP)
        if not converged:
            data.warnings.append(_convergence_warning(X, gap, len(found.history), tol, max_iter))
        planes = [*map(data.in_all_columns, found.planes)]
        *_, history, errors, covariance = found
        null = _null_deviance(y, weights, has_intercept)
        count = None if any(w % 1 for w in weights) else int(fsum(weights))
        return LogisticFit(
            planes, objective, gap, converged, history, omitted, errors, null, covariance, count
        )


def _refuse_if_sparse_and_separated(data: TrainingSet, has_intercept: bool) -> None:
    if is_wide(len(data.X), len(data.X[0])) or len(data.X[0]) > FEW_COLUMNS:
        X = data.used_unrounded or data.used.X
        if found := separation_of_sparse_rows(X, data.y, has_intercept):
            planes = [*map(data.in_all_columns, found.planes)]
            raise separated(data, found._replace(planes=planes), has_intercept, [])


def _maximum(data: TrainingSet, has_intercept: bool, max_iter: int) -> tuple[Estimate, list[int]]:
    """The fit without a penalty, and the collinear columns that it left out."""
    if is_wide(len(data.X), len(data.X[0])):
        if wide := separation_of_wide_rows(data.X, data.y, has_intercept, data.unrounded):
            raise separated(data, wide, has_intercept, [])
    likelihood = MaximumLikelihood(data.X, data.y, data.weights, has_intercept, data.unrounded)
    omitted = sorted(likelihood.basis.collinear)
    try:
        found = likelihood.solve(max_iter)
    except TooLargeError as error:
        raise TooLargeError(f"{error}; add a penalty") from None
    if isinstance(found, Unbounded):
        raise separated(data, found, has_intercept, omitted)
    if omitted:
        data.warnings.append(collinearity(data, likelihood.basis.collinear, has_intercept))
    return found, omitted


def _convergence_warning(
    X: Matrix, gap: float, steps: int, tol: float, max_iter: int
) -> ConvergenceWarning:
    remedy = f"drop nearly collinear columns, or raise {argument('lam')}"
    if steps == max_iter:
        remedy = f"raise {argument('max_iter')}"
    elif is_badly_scaled(X):
        remedy = f"centre and scale the columns, {remedy}"
    return ConvergenceWarning(
        f"logistic regression did not converge: its duality gap is {gap:.2g} after {steps} steps, "
        f"and tol is {tol:g}; {remedy}"
    )


def _null_deviance(y: list[int], weights: Vector, has_intercept: bool) -> float:
    """The deviance when every coefficient but the intercept is zero."""
    totals = [fsum(w for w, y_n in zip(weights, y) if y_n == k) for k in range(max(y) + 1)]
    if not has_intercept:
        return 2 * sum(totals) * log(len(totals))
    return 2 * fsum(total * (log(sum(totals)) - log(total)) for total in totals)


serve_stored_names(__name__)
