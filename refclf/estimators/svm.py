"""The hard-margin and the soft-margin SVM, as estimators. `solvers.svm.policy` does the solving."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import inf, sqrt
from typing import Any, Literal, Union, get_args

from ..errors import DataWarning, InputError
from ..inputs import arguments
from ..inputs.training import Needs, Training
from ..models.fits import MarginFit
from ..models.sparse import SparseRow
from ..solvers.svm.pair import Inseparable, PairProblem
from ..solvers.svm.policy import Settings, Solver, WarmStart, announce_work, solve_pair
from ..text import argument
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import KernelFunction, Linear
from ..textbook.linalg import Real, Vector
from .base import Memory, assigned
from .kernel_choice import choose_kernel
from .pairwise import Pairwise, two_class_parts
from .refusals import not_separable
from .svm_fit import (
    SVMRecord,
    alpha_bounds,
    calibrate,
    judge,
    margin_fit_of,
    soft_penalty,
    stopped_short,
)

KernelArgument = Union[Literal["linear", "poly", "rbf"], KernelFunction]
Gamma = Union[Literal["scale", "auto"], float, Fraction]


class SVM(Pairwise[SVMRecord]):
    """What the two SVMs share."""

    _record_type = SVMRecord
    _is_hard: bool
    kernel: KernelArgument
    gamma: Gamma
    degree: int
    coef0: float | Fraction
    fit_intercept: bool
    exact: bool
    tol: float
    max_iter: int | None
    cache_size: float

    @property
    def alpha_(self) -> list[float]:
        """The dual solution, one entry a training row."""
        record = self._record
        fit = record.only("alpha_")
        return record.for_each_row(fit, fit.alpha)

    @alpha_.setter
    def alpha_(self, alpha: list[float]) -> None:
        record = self._record
        fit = record.only("alpha_")
        values = assigned(alpha, "alpha_", record.is_exact)
        if len(values) != record.layout.n_rows:
            raise InputError(f"alpha_ has {len(values)} entries; give one for each training row")
        self._change(fit, alpha=[values[n] for n in fit.rows], vectors=None)

    @property
    def support_(self) -> list[int]:
        """The rows with alpha > 0, which alone determine the fit.

        The others can move as long as they keep outside the margin. Moving one
        of these may move the plane, but need not.
        """
        return self._record.support

    @property
    def support_vectors_(self) -> list[Vector]:
        """The training row at each place in `support_`."""
        record = self._record
        found: dict[int, Vector] = {}
        for fit in record.result:
            vectors = fit.vectors if isinstance(fit.machine, Hyperplane) else fit.machine.vectors
            if vectors is None or len(vectors) != len(fit.support):
                raise record.unavailable(
                    "support_vectors_", "a linear model's file holds no rows; see support_"
                )
            found.update(zip(fit.support, vectors))
        rows = (found[n] for n in sorted(found))
        return [x if isinstance(x, SparseRow) else [*map(record.shown, x)] for x in rows]

    @property
    def gamma_(self) -> float:
        """The kernel's gamma, as a number."""
        record = self._record
        if "gamma" not in (settings := vars(record.kernel)):
            raise record.unavailable("gamma_", "its kernel has none")
        return record.shown(settings["gamma"])

    @property
    def margin_(self) -> float:
        """M = 1 / ||beta||, the distance from the plane to where the score is -1 or +1."""
        record = self._record
        return sqrt(record.squared_margin(record.only("margin_")))

    @property
    def gap_(self) -> float:
        """The relative duality gap: the objective is within this share of the optimum."""
        return self._record.gap

    def _needs(self) -> Needs:
        exact = arguments.flag("exact", self.exact)
        return Needs(type(self).__name__, exact=exact, exact_scaling=exact, gains_by_scaling=True)

    def _bytes_for(self, rows: int, cells: int, classes: int) -> float:
        """Without a kernel's cache, which many fits never fill."""
        is_linear = self.kernel in ("linear", Linear())
        return (1000 + 100 * classes) * rows + (105 if is_linear else 40) * cells

    def _settings(self, solver: Solver) -> Settings:
        return Settings(
            solver,
            arguments.tolerance(self.tol),
            None if self.max_iter is None else arguments.whole("max_iter", self.max_iter),
            arguments.positive("cache_size", self.cache_size),
            arguments.flag("exact", self.exact),
        )

    def _fit_pairs(
        self, data: Training, C: Real, settings: Settings, memory: Memory, seed: int | None = None
    ) -> Iterator[MarginFit]:
        """With a seed, each is calibrated."""
        has_intercept = arguments.flag("fit_intercept", self.fit_intercept)
        kernel = choose_kernel(
            self.kernel, self.gamma, self.degree, self.coef0, data.X, settings.exact
        )
        if settings.solver == "interior-point" and kernel != Linear():
            raise InputError(
                f"{argument('solver', settings.solver)} is for the linear kernel; use 'auto' "
                "or 'smo'"
            )
        announce_work(settings.solver, kernel == Linear(), data.narrow[0])
        # Only one pair's kernel values are kept for a later fit, so that cache_size holds.
        shared = memory.setdefault(SVM, WarmStart()) if len(data.classes) == 2 else None
        for classes, rows, y in two_class_parts(data):
            X = [data.narrow[0][n] for n in rows]
            pair = PairProblem(X, y, alpha_bounds(C, data, rows), kernel, has_intercept)
            if pair.is_hard and data.unrounded:
                pair = replace(pair, unrounded=[data.unrounded[n] for n in rows])
            outcome = solve_pair(pair, settings, partial(judge, pair), shared or WarmStart())
            if isinstance(outcome, Inseparable):
                raise not_separable(data, classes, rows, pair, outcome.ray)
            fit = margin_fit_of(pair, rows, *outcome, tol=0 if settings.exact else settings.tol)
            if not fit.converged:
                data.warnings.append(stopped_short(classes, pair, fit, settings))
            if seed is not None:
                weights = [data.weights[n] for n in rows]
                fit = replace(fit, sigmoid=calibrate(pair, fit.machine, weights, settings, seed))
            if fit.sigmoid and not fit.sigmoid.slope:
                message = (
                    f"the SVM's scores did not tell {classes[0]!r} from {classes[1]!r} in "
                    "calibration, so their probabilities, which predict follows, are the same for "
                    "every row"
                )
                data.warnings.append(DataWarning(message))
            yield _in_given_rows(fit, data)


def _in_given_rows(fit: MarginFit, data: Training) -> MarginFit:
    """A fit in the caller's own row numbers and columns. A plane keeps its support vectors."""
    if isinstance(fit.machine, Hyperplane):
        vectors = [x if isinstance(x := data.X[n], SparseRow) else tuple(x) for n in fit.support]
        fit = replace(fit, machine=data.in_all_columns(fit.machine), vectors=vectors)
    return replace(fit, rows=[data.numbers[n] for n in fit.rows])


class HardMarginSVM(SVM):
    """9.1.3: of the planes that separate, the one farthest from the data.

    It is `textbook.maximal_margin` for data of any size, and with any kernel. Unless the classes
    are separable, `fit` raises `NotSeparableError`.

    >>> model = HardMarginSVM(exact=True).fit([[0, 0], [2, 0], [3, 1]], ["no", "yes", "yes"])
    >>> model.hyperplane_, model.support_
    (Hyperplane(coef=[Fraction(1, 1), Fraction(0, 1)], intercept=Fraction(-1, 1)), [0, 1])
    """

    _is_hard = True

    def __init__(
        self,
        *,
        kernel: KernelArgument = "linear",
        gamma: Gamma = "scale",
        degree: int = 3,
        coef0: float | Fraction = 0,
        fit_intercept: bool = True,
        exact: bool = False,
        tol: float = 1e-6,
        max_iter: int | None = None,
        cache_size: float = 200,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.fit_intercept = fit_intercept
        self.exact = exact
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size

    @property
    def squared_margin_(self) -> float:
        """M^2 = 1 / ||beta||^2; zero if the fit stopped before it separated the classes."""
        record = self._record
        return record.squared_margin(record.only("squared_margin_"))

    def _needs(self) -> Needs:
        return super()._needs()._replace(exact_scaling=True)

    def _learn(self, data: Training, memory: Memory) -> list[MarginFit]:
        return list(self._fit_pairs(data, inf, self._settings("auto"), memory))

    def _require_probabilities(self) -> None:
        raise self._without_probabilities(
            f"use {argument('SoftMarginSVM')} with {argument('probability', True)}"
        )


class SoftMarginSVM(SVM):
    """4.2.2: minimise sum_n hinge(y_n f(x_n)) + lam ||beta||^2, where C = 1 / (2 lam).

    On separable data a small enough lam gives the hard margin.

    >>> model = SoftMarginSVM(lam=0.5).fit([[0], [1]], [0, 1])
    >>> model.coef_, model.intercept_, model.objective_
    ([1.0], -0.5, 1.5)
    """

    _is_hard = False

    def __init__(
        self,
        *,
        lam: float | Fraction | None = None,
        C: float | Fraction | None = None,
        kernel: KernelArgument = "linear",
        gamma: Gamma = "scale",
        degree: int = 3,
        coef0: float | Fraction = 0,
        fit_intercept: bool = True,
        class_weight: Literal["balanced"] | Mapping[Any, Any] | None = None,
        probability: bool = False,
        solver: Solver = "auto",
        exact: bool = False,
        tol: float = 1e-6,
        max_iter: int | None = None,
        cache_size: float = 200,
        seed: int = 0,
    ) -> None:
        self.lam = lam
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.probability = probability
        self.solver = solver
        self.exact = exact
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size
        self.seed = seed

    @property
    def slacks_(self) -> list[float]:
        """xi_n = hinge(y_n f(x_n)) for each training row; zero for a row that took no part."""
        record = self._record
        fit = record.only("slacks_")
        return record.for_each_row(fit, fit.slacks)

    @property
    def objective_(self) -> float:
        """sum_n weight_n xi_n + lam ||beta||^2. LIBSVM's objective is C times this."""
        record = self._record
        return record.objective(record.only("objective_"))

    def _needs(self) -> Needs:
        needs = super()._needs()._replace(class_weight=self.class_weight)
        if self.kernel not in ("linear", Linear()):
            return needs._replace(name="an SVM with this kernel")
        if needs.exact or self.solver == "interior-point":
            name = argument("exact", True) if needs.exact else argument("solver", self.solver)
            return needs._replace(name=name)
        return needs._replace(takes_sparse=True)

    def _learn(self, data: Training, memory: Memory) -> list[MarginFit]:
        settings = self._settings(arguments.choice("solver", self.solver, get_args(Solver)))
        C = soft_penalty(self.lam, self.C, settings.exact)
        seed = arguments.seed(self.seed)
        probability = arguments.flag("probability", self.probability)
        return list(self._fit_pairs(data, C, settings, memory, seed if probability else None))

    def _require_probabilities(self) -> None:
        if not (self._state.model.has_probabilities if self._state else self.probability):
            raise self._without_probabilities(f"fit it with {argument('probability', True)}")
