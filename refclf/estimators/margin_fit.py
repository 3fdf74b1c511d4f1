"""What an SVM learns, and how it describes that."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf, sqrt
from typing import Any, Optional, Union, cast

from ..errors import InputError, counted
from ..inputs import arguments
from ..inputs.layout import Layout
from ..models.machines import Sigmoid, Voting, kernel_of
from ..models.sparse import SparseRow
from ..textbook.kernels import AnyKernel
from ..textbook.linalg import Real, as_fraction
from .calibration import FOLDS
from .kernel_choice import describe_kernel
from .pairwise import PairFit, PairwiseRecord
from .record import Description, Facts
from .text import number, table


@dataclass(frozen=True)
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
    vectors: Optional[list[Union[tuple[Real, ...], SparseRow]]] = None  # those of a plane

    @property
    def support(self) -> list[int]:
        return [n for n, alpha_n in zip(self.rows, self.alpha) if alpha_n]


def soft_penalty(lam: Any, C: Any, exact: bool) -> Real:
    """The soft margin's C."""
    _, C = arguments.penalty(lam, C, exact) or (None, as_fraction(1) if exact else 1.0)
    if inf == C:
        raise InputError("lam = 0, or C = inf, leaves no penalty; use HardMarginSVM for the limit")
    return cast(Real, C)


class SVMRecord(PairwiseRecord[MarginFit]):
    @staticmethod
    def model_of(result: list[MarginFit], layout: Layout) -> Voting:
        sigmoids = [fit.sigmoid for fit in result if fit.sigmoid]
        return replace(PairwiseRecord.model_of(result, layout), sigmoids=sigmoids or None)

    @property
    def is_hard(self) -> bool:
        return "C" not in self.arguments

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
