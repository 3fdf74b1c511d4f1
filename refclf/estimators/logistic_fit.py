"""What logistic regression learns, and how it describes that."""

from __future__ import annotations

from math import erfc, inf, nan, sqrt
from typing import Any

from ..inputs import arguments
from ..inputs.layout import Layout
from ..models.fits import LogisticFit
from ..models.scores import LinearScores
from ..text import number, table
from ..textbook.hyperplane import Hyperplane
from .record import Description, Facts, Record, headed


def logistic_penalty(lam: Any, C: Any) -> float:
    """lam, which is zero if neither is given."""
    return (arguments.penalty(lam, C) or (0.0, inf))[0]


class LogisticRecord(Record[LogisticFit]):
    scaled = "the penalty or margin"

    @staticmethod
    def model_of(result: LogisticFit, layout: Layout) -> LinearScores:
        return LinearScores(result.planes)

    def planes(self) -> dict[str, Hyperplane]:
        return headed(self.result.planes, self.layout.classes)

    def errors(self, name: str) -> list[list[float]]:
        """The standard errors, which only a fit that has the attribute `name` has."""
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
        return (len(self.layout.classes) - 1) * in_a_plane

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
            return Description(
                "Logistic regression (4.2.1): maximum likelihood", lines, self._wald_tables()
            )
        penalty = "unknown: the arguments were changed after the fit"
        if lam and fit.standard_errors is None:
            penalty = f"lam = {number(lam)} (C = {number(1 / (2 * lam))})"
        title = "Logistic regression (4.2.1): minimises sum(cross-entropy) + lam ||beta||^2"
        lines = [
            ("penalty", penalty),
            ("objective", fit.objective),
            ("duality gap", gap),
            ("converged", status),
        ]
        return Description(title, lines, self.coefficient_table())

    def _likelihood_facts(self) -> Facts:
        fit, others = self.result, len(self.layout.classes) - 1
        intercepts = others * (len(self.errors("deviance_")[0]) - self.layout.width)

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
        first, *others = self.layout.classes
        tables = []
        for label, estimates in zip(others, self.estimates()[-len(others) :]):
            heading = f"{label} vs {first}" if len(others) > 1 else ""
            rows = [[heading, "Estimate", "Std. Error", "z value", "Pr(>|z|)"]]
            names = ["(Intercept)", *self.layout.names][-len(estimates) :]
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
