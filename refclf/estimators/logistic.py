"""Logistic regression, as an estimator."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import erfc, fsum, inf, log, sqrt
from typing import Any, Optional

from ..check.arithmetic import Bounds, Rejected
from ..check.likelihood import logistic_bounds
from ..errors import ConvergenceWarning, DataWarning
from ..inputs import arguments
from ..inputs.rows import Training, as_floats
from ..models import LinearScores
from ..solvers.cost import announce_matrix_work
from ..solvers.logistic.regression import Regression, Unbounded
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Vector
from .base import Classifier, Units
from .margin_fit import PROVABLE_GAP
from .refusals import separated
from .text import number, table


@dataclass
class LogisticFit:
    """The planes are the certificate too: their own probabilities are the dual point."""

    planes: list[Hyperplane]
    objective: float
    gap: float
    converged: bool
    history: list[tuple[int, float]]
    omitted: list[int]  # collinear columns, held at zero
    standard_errors: Optional[list[list[float]]]
    null_deviance: float


class LogisticRegression(Classifier[LogisticFit]):
    """4.2.1: minimise sum_n cross_entropy(Expit(f(x_n)), y_n) + lam ||beta||^2.

    With neither `lam` nor `C` there is no penalty, and on separated data `fit` raises
    `SeparationError`. More than two classes get the multinomial model.

    >>> model = LogisticRegression().fit([[0], [0], [1], [1], [1]], [0, 1, 0, 1, 1])
    >>> round(model.coef_[0], 6)  # log 2
    0.693147
    """

    def __init__(
        self,
        *,
        lam: Any = None,
        C: Any = None,
        fit_intercept: bool = True,
        class_weight: Any = None,
        tol: float = 1e-6,
        max_iter: int = 200,
    ) -> None:
        self.lam, self.C, self.fit_intercept = lam, C, fit_intercept
        self.class_weight, self.tol, self.max_iter = class_weight, tol, max_iter

    @property
    def coef_(self) -> Any:
        return _one_or_all([plane.coef for plane in self._fit().planes])

    @coef_.setter
    def coef_(self, coef: Any) -> None:
        self._replace_in_planes("coef", coef)

    @property
    def intercept_(self) -> Any:
        return _one_or_all([plane.intercept for plane in self._fit().planes])

    @intercept_.setter
    def intercept_(self, intercept: Any) -> None:
        self._replace_in_planes("intercept", intercept)

    @property
    def objective_(self) -> float:
        return self._fit().objective

    @property
    def converged_(self) -> bool:
        return self._fit().converged

    @property
    def gap_(self) -> float:
        """The relative duality gap: the objective is within this share of the optimum.

        Without a penalty it may be an estimate, from Newton's last step. `verify` proves a bound.
        """
        return self._fit().gap

    @property
    def standard_errors_(self) -> Any:
        """The intercept's first. A collinear column's is infinite."""
        return _one_or_all(self._unpenalised("standard_errors_"))

    @property
    def deviance_(self) -> float:
        """Minus twice the log-likelihood."""
        self._unpenalised("deviance_")
        return 2 * self.objective_

    def _unpenalised(self, name: str) -> list[list[float]]:
        errors = self._fit().standard_errors
        if errors is None:
            raise self._unavailable(name, "only a fit without a penalty has")
        return errors

    def _replace_in_planes(self, name: str, values: Any) -> None:
        planes = self._fit().planes
        values = values if len(planes) > 1 else [values]
        self._result.planes = [
            replace(plane, **{name: as_floats(v, name)}) for plane, v in zip(planes, values)
        ]

    def _lam(self) -> float:
        return float((arguments.penalty(self.lam, self.C) or (0.0, inf))[0])

    def _ignores_units(self) -> bool:
        return not self._lam()

    def _problem(self, data: Training) -> tuple[Matrix, list[int], Vector, float, bool]:
        """X, y, the weights, lam, and whether there is an intercept."""
        rows = [n for n, w in enumerate(data.weights) if w]
        X, y, weights = (
            [data.X[n] for n in rows],
            [data.y[n] for n in rows],
            [data.weights[n] for n in rows],
        )
        return X, y, weights, self._lam(), arguments.flag("fit_intercept", self.fit_intercept)

    def _bounds(self, data: Training, planes: list[Hyperplane], omitted: list[int]) -> Bounds:
        return logistic_bounds(planes, *self._problem(data), omitted)

    def _learn(self, data: Training, memory: dict[Any, Any]) -> LogisticFit:
        data.weigh_classes(self.class_weight)
        tol, max_iter = (
            arguments.positive("tol", self.tol),
            arguments.whole("max_iter", self.max_iter),
        )
        X, y, weights, lam, has_intercept = self._problem(data)
        width = min(len(X), len(X[0])) if lam else len(X[0])
        announce_matrix_work(len(X), (width + 1) * (len(data.classes) - 1), rounds=10)
        regression = Regression(X, y, weights, lam, has_intercept)
        found, omitted = regression.solve(max_iter), sorted(regression.collinear)
        if isinstance(found, Unbounded):
            raise separated(data, found, has_intercept)
        if omitted:
            data.warnings.append(collinearity(data, regression.collinear, has_intercept))
        gap = found.gap
        if gap is None:
            try:
                gap = float(self._bounds(data, found.planes, omitted).gap)
            except (Rejected, ValueError):
                gap = inf
        converged = gap <= max(tol, PROVABLE_GAP)
        if not converged:
            remedy = (
                "raise max_iter"
                if len(found.history) == max_iter
                else "centre and scale the columns, drop nearly collinear ones, or raise lam"
            )
            data.warnings.append(
                ConvergenceWarning(
                    f"logistic regression did not converge: its duality gap is {gap:.2g} after "
                    f"{len(found.history)} steps, and tol is {tol:g}; {remedy}"
                )
            )
        null = _null_deviance(y, weights, has_intercept)
        return LogisticFit(
            found.planes,
            found.objective,
            gap,
            converged,
            found.history,
            omitted,
            found.standard_errors,
            null,
        )

    def _model(self) -> LinearScores:
        return LinearScores(self._result.planes)

    def _planes(self) -> dict[str, Hyperplane]:
        planes = self._result.planes
        return dict(
            zip(map(str, self._layout.classes) if len(planes) > 1 else ["coefficient"], planes)
        )

    def _describe(self, units: Units) -> tuple[str, list[tuple[str, object]], list[str]]:
        fit, lam, layout = self._result, self._lam(), self._layout
        status = f"{'yes' if fit.converged else 'NO'} (Newton, {len(fit.history)} steps)"
        gap_name = "duality gap" if fit.standard_errors is None else "estimated gap"
        ending: list[tuple[str, object]] = [
            (gap_name, f"{fit.gap:.1e} (tol {float(self.tol):g})"),
            ("converged", status),
        ]
        if fit.standard_errors is None:
            penalty = (
                f"lam = {number(lam)} (C = {number(1 / (2 * lam))})"
                if lam
                else "changed since the fit"
            )
            title = "Logistic regression (4.2.1): minimises sum(cross-entropy) + lam ||beta||^2"
            return (
                title,
                [("penalty", penalty), ("objective", fit.objective), *ending],
                self._coefficient_table(units),
            )
        others, has_intercept = len(layout.classes) - 1, bool(self.fit_intercept)
        used, n = (
            others * (layout.width - len(fit.omitted) + has_intercept),
            others * sum(layout.counts or []),
        )
        details: list[tuple[str, object]] = [
            ("penalty", "none"),
            (
                "null deviance",
                f"{fit.null_deviance:.2f} on {n - others * has_intercept} degrees of freedom",
            ),
            ("deviance", f"{self.deviance_:.2f} on {n - used} degrees of freedom"),
            ("AIC", f"{self.deviance_ + 2 * used:.2f}"),
        ]
        headings = [
            f"{label} vs {layout.classes[0]}" if others > 1 else "" for label in layout.classes[1:]
        ]
        parts = zip(headings, fit.planes[-others:], fit.standard_errors[-others:])
        tables = [
            _wald_table(heading, layout.names, plane, errors) for heading, plane, errors in parts
        ]
        return "Logistic regression (4.2.1): maximum likelihood", details + ending, tables


def collinearity(
    data: Training, collinear: dict[int, list[int]], has_intercept: bool
) -> DataWarning:
    """The warning that names each column that was left out, and those that make it up."""
    name, width = data.X.origin.name_columns, len(data.X[0]) + has_intercept
    causes = [
        f"{name([j])} " + (f"follows from {name(others)}" if others else "is constant")
        for j, others in collinear.items()
    ]
    return DataWarning(
        f"collinear columns (rank {width - len(collinear)} of {width}): {'; '.join(causes[:8])}"
        f"{'; and more' * (len(causes) > 8)}. Their coefficients are not identified, so the fit "
        f"leaves out {name(list(collinear))}, which changes no probability"
    )


def _one_or_all(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


def _null_deviance(y: list[int], weights: Vector, has_intercept: bool) -> float:
    """The deviance when every coefficient but the intercept is zero."""
    totals = [fsum(w for w, y_n in zip(weights, y) if y_n == k) for k in range(max(y) + 1)]
    if not has_intercept:
        return 2 * sum(totals) * log(len(totals))
    return 2 * fsum(total * (log(sum(totals)) - log(total)) for total in totals)


def _wald_table(heading: str, names: list[str], plane: Hyperplane, errors: Vector) -> str:
    """Each estimate over its standard error, against the standard normal distribution."""
    terms = list(zip(["(Intercept)", *names], [plane.intercept, *plane.coef]))[-len(errors) :]
    rows = [[heading, "Estimate", "Std. Error", "z value", "Pr(>|z|)"]]
    for (name, estimate), error in zip(terms, errors):
        if 0 < error < inf:
            z = estimate / error
            rows.append(
                [name, number(estimate), number(error), f"{z:.3f}", f"{erfc(abs(z) / sqrt(2)):.3g}"]
            )
        else:
            rows.append([name, "NA", "NA", "NA", "NA"])
    return table(rows)
