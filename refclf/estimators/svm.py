"""The hard-margin and the soft-margin SVM, as estimators. `svm_pairs` fits each pair of classes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from math import inf, sqrt
from typing import Any, Literal, Union, get_args

from ..errors import InputError
from ..inputs import arguments
from ..inputs.arguments import finite_numbers
from ..inputs.training import InputRequirements, TrainingSet
from ..predictors.fits import MarginFit
from ..predictors.vectors import SparseRow
from ..solvers.svm.policy import Settings, Solver, WarmStart, check_work
from ..solvers.svm.problem import PairProblem
from ..text import argument
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import KernelFunction, Linear
from ..textbook.linalg import Real, Vector
from .base import FitCache
from .pairwise import PairwiseEstimator, two_class_parts
from .svm_pairs import FittedSVM, alpha_bounds, choose_kernel, fit_pair, soft_penalty

KernelArgument = Union[Literal["linear", "poly", "rbf"], KernelFunction]
Gamma = Union[Literal["scale", "auto"], float, Fraction]


class SVM(PairwiseEstimator):
    """What the two SVMs share."""

    _model: FittedSVM
    _model_type = FittedSVM
    _is_hard: bool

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
    def alpha_(self) -> list[float]:
        """The dual solution, one entry a training row."""
        model = self._model
        fit = model.only_pair("alpha_")
        return model.for_each_row(fit, fit.alpha)

    @alpha_.setter
    def alpha_(self, alpha: list[float]) -> None:
        model = self._model
        fit = model.only_pair("alpha_")
        values = finite_numbers(alpha, "alpha_", model.is_exact)
        if len(values) != model.schema.n_rows:
            raise InputError(f"alpha_ has {len(values)} entries; give one for each training row")
        self._change(fit, alpha=[values[n] for n in fit.rows], vectors=None)

    @property
    def support_(self) -> list[int]:
        """The indices of the rows with alpha > 0, which alone determine the fit.

        Any other row can move without changing the fit, as long as it stays outside the margin.
        """
        return self._model.support

    @property
    def support_vectors_(self) -> list[Vector]:
        """The training row at each place in `support_`."""
        model = self._model
        found: dict[int, Vector] = {}
        for fit in model.result:
            vectors = fit.vectors if isinstance(fit.machine, Hyperplane) else fit.machine.vectors
            if vectors is None or len(vectors) != len(fit.support):
                raise model.unavailable(
                    "support_vectors_", "a linear model's file holds no rows; see support_"
                )
            found.update(zip(fit.support, vectors))
        rows = (found[n] for n in sorted(found))
        return [x if isinstance(x, SparseRow) else [*map(model.as_reported, x)] for x in rows]

    @property
    def gamma_(self) -> float:
        """The kernel's gamma, as a number."""
        model = self._model
        if "gamma" not in (settings := vars(model.kernel)):
            raise model.unavailable("gamma_", "its kernel has none")
        return model.as_reported(settings["gamma"])

    @property
    def margin_(self) -> float:
        """M = 1 / ||beta||, the distance from the plane to where the score is -1 or +1."""
        model = self._model
        return sqrt(model.squared_margin(model.only_pair("margin_")))

    @property
    def gap_(self) -> float:
        """The relative duality gap, which bounds the relative error in the objective."""
        return self._model.gap

    def _requirements(self) -> InputRequirements:
        exact = arguments.flag("exact", self.exact)
        requirements = InputRequirements(
            type(self).__name__, exact=exact, exact_scaling=exact, benefits_from_scaling=True
        )
        if self.kernel not in ("linear", Linear()):
            return requirements._replace(name="an SVM with this kernel")
        if exact:
            return requirements._replace(name=argument("exact", True))
        return requirements._replace(takes_sparse=True)

    def _settings(self, solver: Solver) -> Settings:
        return Settings(
            solver,
            arguments.tolerance(self.tol),
            None if self.max_iter is None else arguments.whole("max_iter", self.max_iter),
            arguments.positive("cache_size", self.cache_size),
            arguments.flag("exact", self.exact),
        )

    def _fit_pairs(
        self, data: TrainingSet, C: Real, settings: Settings, cache: FitCache
    ) -> Iterator[MarginFit]:
        has_intercept = arguments.flag("fit_intercept", self.fit_intercept)
        kernel = choose_kernel(
            self.kernel, self.gamma, self.degree, self.coef0, data.X, settings.exact
        )
        if settings.solver == "interior-point" and kernel != Linear():
            raise InputError(
                f"{argument('solver', settings.solver)} is for the linear kernel; use 'auto' "
                "or 'smo'"
            )
        check_work(settings.solver, kernel == Linear(), data.used.X)
        # Only one pair's kernel values are kept for a later fit, so that cache_size holds.
        shared = cache.setdefault(SVM, WarmStart()) if len(data.classes) == 2 else None
        for classes, rows, y in two_class_parts(data):
            X = [data.used.X[n] for n in rows]
            pair = PairProblem(X, y, alpha_bounds(C, data, rows), kernel, has_intercept)
            if pair.is_hard and data.used_unrounded:
                pair = replace(pair, unrounded=[data.used_unrounded[n] for n in rows])
            yield fit_pair(data, classes, rows, pair, settings, shared or WarmStart())


class HardMarginSVM(SVM):
    """Of the planes that separate the classes, the one farthest from the data.

    See section 9.1.3 of the notes.

    This is `textbook.maximal_margin` for data of any size, and with any kernel. If no plane
    separates the classes, `fit` raises `NotSeparableError`. More than two classes are fitted one
    pair at a time: see `pairs_`.

    Args:
        kernel: "linear"; "poly", (gamma x . z + coef0)^degree; "rbf", exp(-gamma ||x - z||^2); or
            your own function k(x, z).
        gamma: The kernel's gamma. "scale" is 1 / (columns x the variance of all cells), and "auto"
            is 1 / columns.
        degree: The degree of the polynomial kernel.
        coef0: The constant term of the polynomial kernel, 0 or more.
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.
        exact: Whether to solve in fractions, with no rounding. It needs a linear or polynomial
            kernel.
        tol: The relative duality gap to reach. A fit that misses it warns, and `converged_` is
            False.
        max_iter: The most steps to take. With it, no other solver goes on after that.
        cache_size: The memory for kernel values, in MB.

    >>> model = HardMarginSVM(exact=True).fit([[0, 0], [2, 0], [3, 1]], ["no", "yes", "yes"])
    >>> model.hyperplane_, model.support_
    (Hyperplane(coef=[Fraction(1, 1), Fraction(0, 1)], intercept=Fraction(-1, 1)), [0, 1])
    """

    _is_hard = True

    @property
    def squared_margin_(self) -> float:
        """M^2 = 1 / ||beta||^2; zero if the fit stopped before it separated the classes."""
        model = self._model
        return model.squared_margin(model.only_pair("squared_margin_"))

    def _requirements(self) -> InputRequirements:
        return super()._requirements()._replace(exact_scaling=True)

    def _solve(self, data: TrainingSet, cache: FitCache) -> list[MarginFit]:
        return list(self._fit_pairs(data, inf, self._settings("auto"), cache))

    def _require_probabilities(self) -> None:
        raise self._without_probabilities(
            f"use {argument('SoftMarginSVM')} with {argument('probability', True)}"
        )


class SoftMarginSVM(SVM):
    """The SVM that minimises sum_n hinge(y_n f(x_n)) + lam ||beta||^2.

    See section 4.2.2 of the notes.

    With neither lam nor C, it uses C = 1. More than two classes are fitted one pair at a time: see
    `pairs_`.

    Args:
        lam: The weight of the penalty. A larger lam gives smaller coefficients.
        C: The same setting as scikit-learn writes it, 1 / (2 lam). Give lam or C, and not both.
        kernel: "linear"; "poly", (gamma x . z + coef0)^degree; "rbf", exp(-gamma ||x - z||^2); or
            your own function k(x, z).
        gamma: The kernel's gamma. "scale" is 1 / (columns x the variance of all cells), and "auto"
            is 1 / columns.
        degree: The degree of the polynomial kernel.
        coef0: The constant term of the polynomial kernel, 0 or more.
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.
        exact: Whether to solve in fractions, with no rounding. It needs a linear or polynomial
            kernel.
        tol: The relative duality gap to reach. A fit that misses it warns, and `converged_` is
            False.
        max_iter: The most steps to take. With it, no other solver goes on after that.
        cache_size: The memory for kernel values, in MB.
        class_weight: A mapping from each label to a weight for its rows, or "balanced" to give each
            class the same total weight.
        probability: Whether to calibrate the scores by Platt's method, which gives the model a
            `predict_proba`.
        solver: "auto", "smo", "interior-point" (for the linear kernel) or "subgradient" (for
            teaching, with a tol near 0.01).
        seed: The seed for the folds of the calibration.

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
        super().__init__(kernel=kernel, gamma=gamma, degree=degree, coef0=coef0, exact=exact)
        self.fit_intercept, self.tol = fit_intercept, tol
        self.max_iter, self.cache_size = max_iter, cache_size
        self.lam = lam
        self.C = C
        self.class_weight = class_weight
        self.probability = probability
        self.solver = solver
        self.seed = seed

    @property
    def slacks_(self) -> list[float]:
        """xi_n = hinge(y_n f(x_n)) for each training row; zero for a row that took no part."""
        model = self._model
        fit = model.only_pair("slacks_")
        if not fit.slacks:
            raise model.unavailable("slacks_", "it was saved without them; see hyperplane_.slacks")
        return model.for_each_row(fit, fit.slacks)

    @property
    def objective_(self) -> float:
        """sum_n weight_n xi_n + lam ||beta||^2. LIBSVM's objective is C times this."""
        model = self._model
        return model.objective(model.only_pair("objective_"))

    def _requirements(self) -> InputRequirements:
        requirements = super()._requirements()._replace(class_weight=self.class_weight)
        if requirements.takes_sparse and self.solver == "interior-point":
            return requirements._replace(name=argument("solver", self.solver), takes_sparse=False)
        return requirements

    def _solve(self, data: TrainingSet, cache: FitCache) -> list[MarginFit]:
        settings = self._settings(arguments.choice("solver", self.solver, get_args(Solver)))
        C = soft_penalty(self.lam, self.C, settings.exact)
        seed = arguments.seed(self.seed)
        probability = arguments.flag("probability", self.probability)
        settings = settings._replace(probability=probability, seed=seed)
        return list(self._fit_pairs(data, C, settings, cache))

    def _require_probabilities(self) -> None:
        if not (self._model.predictor.has_probabilities if self._state else self.probability):
            raise self._without_probabilities(f"fit it with {argument('probability', True)}")
