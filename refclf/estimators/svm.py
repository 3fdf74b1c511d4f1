"""The hard-margin and the soft-margin SVM, as estimators."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import inf, sqrt
from typing import Any

from ..errors import ConvergenceWarning, InputError, counted
from ..inputs import arguments
from ..inputs.rows import Training, as_floats, as_number
from ..models import Voting
from ..solvers.cost import announce_kernel_work, announce_matrix_work
from ..solvers.svm.policy import Memory
from ..solvers.svm.task import Inseparable, Task
from ..textbook.kernels import AnyKernel, Linear
from ..textbook.linalg import Real
from .base import Units
from .kernel_choice import choose_kernel, describe_kernel
from .margin_fit import Effort, MarginFit, calibrate
from .pairwise import Pairwise, two_class_parts
from .refusals import not_separable
from .text import number, table


class SVM(Pairwise[MarginFit]):
    """What the two SVMs share."""

    kernel: Any
    gamma: Any
    degree: int
    coef0: Any
    fit_intercept: bool
    exact: bool
    tol: float
    max_iter: int | None
    cache_size: float

    @property
    def alpha_(self) -> list[Real]:
        """The dual solution, one entry a training row.

        A row with alpha > 0 has margin at most 1 [alpha-only-if]. The converse fails: on the
        margin, alpha can be anything from 0 to C [alpha-iff].
        """
        fit = self._only("alpha_")
        return self._for_each_row(fit, fit.alpha)

    @alpha_.setter
    def alpha_(self, alpha: list[Real]) -> None:
        fit = self._only("alpha_")
        values = as_floats(alpha, "alpha_", self._is_exact())
        if len(values) != len(self.alpha_):
            raise InputError(f"alpha_ has {len(values)} entries; give one for each training row")
        fit.alpha = [values[n] for n in fit.rows]

    @property
    def support_(self) -> list[int]:
        """The rows with alpha > 0, which alone determine the fit [sv-only].

        The others can move as long as they keep outside the margin [non-sv-move]. Moving one
        of these may move the plane, but need not [sv-move].
        """
        return sorted({n for fit in self._fit() for n, a_n in zip(fit.rows, fit.alpha) if a_n})

    @property
    def gap_(self) -> Real:
        """The relative duality gap: the objective is within this share of the optimum."""
        return self._shown(max(fit.gap for fit in self._fit()))

    def _C(self) -> Real:
        raise NotImplementedError

    def _is_exact(self) -> bool:
        return self.exact is not False and arguments.flag("exact", self.exact)

    def _kernel(self) -> AnyKernel:
        return getattr(self._result[0].machine, "kernel", Linear())

    def _for_each_row(self, fit: MarginFit, values: list[Real]) -> list[Real]:
        n_rows = self._layout.whole or sum(self._layout.counts or [])
        if len(values) == n_rows:
            return self._shown_list(values)
        known = dict(zip(fit.rows, values))
        return [self._shown(known.get(n, Fraction(0))) for n in range(n_rows)]

    def _effort(self, solver: str = "auto") -> Effort:
        max_iter = None if self.max_iter is None else arguments.whole("max_iter", self.max_iter)
        tol, cache_size = (
            arguments.positive("tol", self.tol),
            arguments.positive("cache_size", self.cache_size),
        )
        return Effort(solver, tol, max_iter, cache_size, self._is_exact())

    def _tasks(
        self, data: Training, kernel: AnyKernel
    ) -> Iterator[tuple[tuple[Any, Any], list[int], Task]]:
        """The problem for each pair of classes. `verify` states them by this, too."""
        C, has_intercept = self._C(), arguments.flag("fit_intercept", self.fit_intercept)
        for classes, rows, y in two_class_parts(data):
            bounds = [C if inf == C else C * data.weights[n] for n in rows]
            if inf > C and not 0 < min(bounds) <= max(bounds) < inf:
                raise InputError("C times a weight passes the range of floats; use values nearer 1")
            yield classes, rows, Task([data.X[n] for n in rows], y, bounds, kernel, has_intercept)

    def _fit_pairs(
        self, data: Training, memory: dict[Any, Any], effort: Effort
    ) -> Iterator[tuple[Task, MarginFit]]:
        kernel = choose_kernel(self.kernel, self.gamma, self.degree, self.coef0, data.X, data.exact)
        n, p = len(data.X), len(data.X[0])
        if effort.solver == "interior-point" and not isinstance(kernel, Linear):
            raise InputError(
                "solver='interior-point' is for the linear kernel; use 'auto' or 'smo'"
            )
        if not isinstance(kernel, Linear) or effort.solver == "smo":
            announce_kernel_work(n, p)
        elif effort.solver != "subgradient":
            announce_matrix_work(n, min(n, p), rounds=30)
        # Only one pair's kernel values are kept for a later fit, so that cache_size holds.
        shared = memory.setdefault(SVM, Memory()) if len(data.classes) == 2 else None
        for classes, rows, task in self._tasks(data, kernel):
            fit = effort.fit(task, rows, shared or Memory())
            if isinstance(fit, Inseparable):
                raise not_separable(data, classes, rows, task, fit.ray)
            if not fit.converged:
                data.warnings.append(_stopped_short(classes, fit, effort))
            yield task, fit

    def _describe_svm(
        self, title: str, details: list[tuple[str, object]], units: Units
    ) -> tuple[str, list[tuple[str, object]], list[str]]:
        fits, tables = self._result, self._coefficient_table(units)
        proof = (
            "0, in exact arithmetic" if self.exact else f"{self.gap_:.1e} (tol {float(self.tol):g})"
        )
        steps = counted(sum(fit.steps for fit in fits), "step")
        solvers = " and ".join(sorted({fit.solver for fit in fits}))
        lines = [
            ("kernel", describe_kernel(self._kernel())),
            *details,
            ("support vectors", len(self.support_)),
            ("duality gap", proof),
            (
                "converged",
                f"{'yes' if self.converged_ else 'NO'} ({solvers}, {steps})",
            ),
        ]
        if len(fits) > 1:
            heading, name = (
                ("margin", "margin_") if self._C() == inf else ("objective", "objective_")
            )
            rows = [
                [h, len(m.support_), getattr(m, name), f"{float(m.gap_):.1e}"]
                for h, m in zip(self._headings(), self.pairs_.values())
            ]
            tables.insert(0, table([["one versus one", "support vectors", heading, "gap"], *rows]))
        return title, lines, tables


def _stopped_short(classes: tuple[Any, Any], fit: MarginFit, effort: Effort) -> ConvergenceWarning:
    if effort.solver == "subgradient":
        remedy = "subgradient descent is slow, so loosen tol, raise max_iter or use solver='auto'"
    elif effort.max_iter:
        remedy = "raise max_iter, or leave it out"
    else:
        remedy = "scale the columns, lower C, or loosen tol"
    return ConvergenceWarning(
        f"the SVM for {classes[0]!r} against {classes[1]!r} did not converge: its duality gap is "
        f"{fit.gap:.2g} after {fit.steps:,} steps, and tol is {effort.tol:g}; {remedy}"
    )


class HardMarginSVM(SVM):
    """9.1.3: of the planes that separate, the one farthest from the data [mmc-farthest].

    It is the solution of 9.1.4's programme [mmc-programme], or with `fit_intercept=False`
    that of 4.2.2 [hard-margin-origin], scaled so that the nearest points score -1 and +1.
    It exists exactly when the classes are separable [mmc-iff]; otherwise `fit` raises
    `NotSeparableError` [mmc-needs-linear] [hard-needs-separable].

    >>> model = HardMarginSVM(exact=True).fit([[0, 0], [2, 0], [3, 1]], ["no", "yes", "yes"])
    >>> model.hyperplane_, model.support_
    (Hyperplane(coef=[Fraction(1, 1), Fraction(0, 1)], intercept=Fraction(-1, 1)), [0, 1])
    """

    def __init__(
        self,
        *,
        kernel: Any = "linear",
        gamma: Any = "scale",
        degree: int = 3,
        coef0: Any = 0,
        fit_intercept: bool = True,
        exact: bool = False,
        tol: float = 1e-6,
        max_iter: int | None = None,
        cache_size: float = 200,
    ) -> None:
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.fit_intercept, self.exact = fit_intercept, exact
        self.tol, self.max_iter, self.cache_size = tol, max_iter, cache_size

    @property
    def squared_margin_(self) -> Real:
        """M^2 = 1 / ||beta||^2; zero if the fit stopped before it separated the classes."""
        fit = self._only("squared_margin_")
        return self._shown(1 / fit.squared_norm) if fit.primal < inf else 0.0

    @property
    def margin_(self) -> float:
        """M, the distance from the plane to the nearest point."""
        self._only("margin_")
        return sqrt(self.squared_margin_)

    def _C(self) -> Real:
        return inf

    def _learn(self, data: Training, memory: dict[Any, Any]) -> list[MarginFit]:
        return [fit for _, fit in self._fit_pairs(data, memory, self._effort())]

    def _require_probabilities(self) -> None:
        raise self._unavailable("predict_proba", "use SoftMarginSVM(probability=True)")

    def _describe(self, units: Units) -> tuple[str, list[tuple[str, object]], list[str]]:
        details: list[tuple[str, object]] = []
        if len(self._result) == 1:
            details = [("margin", self.margin_), ("squared margin", self.squared_margin_)]
        return self._describe_svm(
            "Hard-margin SVM (9.1.4): the separating plane of widest margin", details, units
        )


class SoftMarginSVM(SVM):
    """4.2.2: minimise sum_n hinge(y_n f(x_n)) + lam ||beta||^2, where C = 1 / (2 lam).

    A larger lam buys a shorter beta with more slack [soft-tradeoff]. On separable data a
    small enough lam gives the hard margin [svm-generalises].

    >>> model = SoftMarginSVM(lam=0.5).fit([[0], [1]], [0, 1])
    >>> model.coef_, model.intercept_, model.objective_
    ([1.0], -0.5, 1.5)
    """

    def __init__(
        self,
        *,
        lam: Any = None,
        C: Any = None,
        kernel: Any = "linear",
        gamma: Any = "scale",
        degree: int = 3,
        coef0: Any = 0,
        fit_intercept: bool = True,
        class_weight: Any = None,
        probability: bool = False,
        solver: str = "auto",
        exact: bool = False,
        tol: float = 1e-6,
        max_iter: int | None = None,
        cache_size: float = 200,
        seed: int = 0,
    ) -> None:
        self.lam, self.C, self.class_weight, self.solver = lam, C, class_weight, solver
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.fit_intercept, self.exact, self.probability, self.seed = (
            fit_intercept,
            exact,
            probability,
            seed,
        )
        self.tol, self.max_iter, self.cache_size = tol, max_iter, cache_size

    @property
    def slacks_(self) -> list[Real]:
        """xi_n = hinge(y_n f(x_n)) for each training row; zero for a row that took no part."""
        fit = self._only("slacks_")
        return self._for_each_row(fit, fit.slacks)

    @property
    def objective_(self) -> Real:
        """sum_n weight_n xi_n + lam ||beta||^2. LIBSVM's objective is C times this."""
        return self._shown(self._only("objective_").primal / self._C())

    def _C(self) -> Real:
        exact = self._is_exact()
        _, C = arguments.penalty(self.lam, self.C, exact) or (None, as_number(1, exact))
        if inf == C:
            raise InputError(
                "lam = 0, or C = inf, leaves no penalty; use HardMarginSVM for the limit"
            )
        return C

    def _learn(self, data: Training, memory: dict[Any, Any]) -> list[MarginFit]:
        data.weigh_classes(self.class_weight)
        solvers = ("auto", "smo", "subgradient", "interior-point")
        effort, fits = self._effort(arguments.choice("solver", self.solver, solvers)), []
        seed, probability = (
            arguments.whole("seed", self.seed, 0),
            arguments.flag("probability", self.probability),
        )
        for task, fit in self._fit_pairs(data, memory, effort):
            if probability:
                fit.sigmoid = calibrate(
                    task, fit.machine, [data.weights[n] for n in fit.rows], effort, seed
                )
            fits.append(fit)
        return fits

    def _model(self) -> Voting:
        sigmoids = [fit.sigmoid for fit in self._result if fit.sigmoid]
        return replace(super()._model(), sigmoids=sigmoids) if sigmoids else super()._model()

    def _require_probabilities(self) -> None:
        if not (self._result[0].sigmoid if hasattr(self, "_result") else self.probability):
            raise self._unavailable("predict_proba", "fit it with probability=True")

    def _describe(self, units: Units) -> tuple[str, list[tuple[str, object]], list[str]]:
        C = self._C()
        details: list[tuple[str, object]] = [
            ("penalty", f"lam = {number(1 / (2 * C))} (C = {number(C)})")
        ]
        if self.class_weight is not None:
            details.append(("class weights", self.class_weight))
        if len(self._result) == 1:
            details += [("objective", self.objective_), ("total slack", sum(self.slacks_))]
        if self._result[0].sigmoid:
            details.append(("probabilities", "by Platt's calibration"))
        return self._describe_svm(
            "Soft-margin SVM (4.2.2): minimises sum(hinge) + lam ||beta||^2", details, units
        )
