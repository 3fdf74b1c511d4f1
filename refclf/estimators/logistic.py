"""Logistic regression, as an estimator."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from math import fsum, inf, log
from typing import Any, Literal

from ..check.arithmetic import Rejected
from ..check.likelihood import Likelihood
from ..errors import ConvergenceWarning, InputError, TooLargeError
from ..inputs import arguments
from ..inputs.encoder import would_gain_by_scaling
from ..inputs.rows import as_items
from ..inputs.training import Needs, Training
from ..models.fits import LogisticFit
from ..solvers.logistic.maximum import MaximumLikelihood
from ..solvers.logistic.newton import Estimate
from ..solvers.logistic.penalised import fit_penalised
from ..solvers.logistic.separation import Unbounded
from ..solvers.svm.policy import PROVABLE_GAP
from ..text import argument
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Vector
from .base import Classifier, Memory, assigned
from .logistic_fit import LogisticRecord, logistic_penalty, p_value
from .record import one_or_all
from .refusals import collinearity, separated


class LogisticRegression(Classifier[LogisticRecord]):
    """4.2.1: minimise sum_n cross_entropy(Expit(f(x_n)), y_n) + lam ||beta||^2.

    With neither `lam` nor `C` there is no penalty, and on separated data `fit` raises
    `SeparationError`. More than two classes get the multinomial model, and then each fitted
    attribute has an entry for each class.

    >>> model = LogisticRegression().fit([[0], [0], [1], [1], [1]], [0, 1, 0, 1, 1])
    >>> round(model.coef_[0], 6)  # log 2
    0.693147
    """

    _record_type = LogisticRecord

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
        return one_or_all([plane.coef for plane in self._record.result.planes])

    @coef_.setter
    def coef_(self, coef: Any) -> None:
        planes = self._record.result.planes
        given = as_items(coef, "coef_") if len(planes) > 1 else [coef]
        rows = [assigned(row, "coef_") for row in given]
        if [*map(len, rows)] != [len(plane.coef) for plane in planes]:
            raise InputError("coef_ has the wrong shape; give that of the present one")
        self._set_planes([Hyperplane(row, plane.intercept) for row, plane in zip(rows, planes)])

    @property
    def intercept_(self) -> float | Any:
        return one_or_all([plane.intercept for plane in self._record.result.planes])

    @intercept_.setter
    def intercept_(self, intercept: Any) -> None:
        planes = self._record.result.planes
        values = assigned(intercept if len(planes) > 1 else [intercept], "intercept_")
        if len(values) != len(planes):
            raise InputError(f"intercept_ has {len(values)} entries; give one for each class")
        self._set_planes([Hyperplane(plane.coef, b) for plane, b in zip(planes, values)])

    @property
    def objective_(self) -> float:
        return self._record.result.objective

    @property
    def converged_(self) -> bool:
        return self._record.result.converged

    @property
    def gap_(self) -> float:
        """The relative duality gap: the objective is within this share of the optimum.

        Without a penalty it may be an estimate, from Newton's last step. `verify` proves a bound.
        """
        return self._record.result.gap

    @property
    def standard_errors_(self) -> list[float] | Any:
        """The intercept's first. A collinear column's is infinite."""
        return one_or_all(self._record.errors("standard_errors_"))

    @property
    def p_values_(self) -> list[float] | Any:
        """In the order of `standard_errors_`; nan for what was not estimated."""
        return one_or_all([[p_value(*pair) for pair in row] for row in self._record.estimates()])

    @property
    def covariance_(self) -> list[list[float]]:
        """Of the estimates, intercept first; with more classes, class by class after the first."""
        record = self._record
        record.errors("covariance_")
        if record.result.covariance is None:
            raise record.unavailable("covariance_", "it was stored without one; fit it again")
        return record.result.covariance

    @property
    def deviance_(self) -> float:
        """Minus twice the log-likelihood."""
        record = self._record
        record.errors("deviance_")
        return 2 * record.result.objective

    @property
    def aic_(self) -> float:
        return self._record.aic

    def _set_planes(self, planes: list[Hyperplane]) -> None:
        record = self._record
        self._state = record.with_result(replace(record.result, planes=planes))

    def _needs(self) -> Needs:
        has_penalty = logistic_penalty(self.lam, self.C) > 0
        name = "LogisticRegression" if has_penalty else "LogisticRegression without a penalty"
        needs = Needs(name, gains_by_scaling=True, class_weight=self.class_weight)
        return needs._replace(feels_scale=has_penalty, takes_sparse=has_penalty)

    def _bytes_for(self, rows: int, cells: int, classes: int) -> float:
        return 290 * classes * rows + 105 * cells

    def _learn(self, data: Training, memory: Memory) -> LogisticFit:
        lam = logistic_penalty(self.lam, self.C)
        tol = arguments.tolerance(self.tol)
        has_intercept = arguments.flag("fit_intercept", self.fit_intercept)
        max_iter = arguments.whole("max_iter", self.max_iter)
        X, y, weights = data.narrow[0], data.y, data.weights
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
            data.warnings.append(_stopped_short(X, gap, len(found.history), tol, max_iter))
        planes = [*map(data.in_all_columns, found.planes)]
        *_, history, errors, covariance = found
        null = _null_deviance(y, weights, has_intercept)
        count = None if any(w % 1 for w in weights) else int(fsum(weights))
        return LogisticFit(
            planes, objective, gap, converged, history, omitted, errors, null, covariance, count
        )


def _maximum(data: Training, has_intercept: bool, max_iter: int) -> tuple[Estimate, list[int]]:
    """The fit without a penalty, and the collinear columns that it left out."""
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


def _stopped_short(
    X: Matrix, gap: float, steps: int, tol: float, max_iter: int
) -> ConvergenceWarning:
    remedy = f"drop nearly collinear columns, or raise {argument('lam')}"
    if steps == max_iter:
        remedy = f"raise {argument('max_iter')}"
    elif would_gain_by_scaling(X):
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
