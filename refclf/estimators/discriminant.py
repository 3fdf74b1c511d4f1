"""Section 4.2.1: LDA and QDA, the generative classifiers in which each class is normal."""

from __future__ import annotations

from math import log
from typing import Any, cast

from ..errors import InputError
from ..inputs import arguments
from ..inputs.training import InputRequirements, TrainingSet
from ..predictors.densities import Density, Gaussian, WideGaussian
from ..predictors.vectors import subtract
from ..solvers.columns import is_wide
from ..solvers.cost import check_matrix_work
from ..solvers.densities import FLOOR
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Vector, dot
from .covariances import in_full, normal_shapes, spans_all_it_could, wide_estimates
from .fitted import one_or_all, with_headings
from .generative import (
    ClassSamples,
    Estimates,
    FittedGenerative,
    GenerativeClassifier,
    Priors,
    Variance,
)


class FittedLDA(FittedGenerative):
    def planes(self) -> dict[str, Hyperplane]:
        """With one covariance S, the terms in x x' cancel between classes, which leaves planes:

        log P(x, c) = x' S^-1 mean_c - mean_c' S^-1 mean_c / 2 + log P(c) + (the same for all c)
        """
        priors, means = self.result.predictor.priors, self.result.means
        normal = cast("Gaussian | WideGaussian", self.result.predictor.densities[0])

        def plane(towards: Vector, through: Vector, offset: float) -> Hyperplane:
            beta = normal.solve(towards)
            return Hyperplane(beta, offset - dot(beta, through))

        if len(means) == 2:  # the difference, taken first so that large means do not cancel later
            middle = [(a + b) / 2 for a, b in zip(*means)]
            planes = [plane(subtract(means[1], means[0]), middle, log(priors[1] / priors[0]))]
        else:
            planes = [plane(mean, [m / 2 for m in mean], log(p)) for mean, p in zip(means, priors)]
        return with_headings(planes, self.schema.classes)


class Discriminant(GenerativeClassifier):
    """What LDA and QDA share."""

    _is_pooled: bool

    def __init__(
        self, *, priors: Priors = None, variance: Variance = "unbiased", shrinkage: float = 0
    ) -> None:
        self.priors = priors
        self.variance = variance
        self.shrinkage = shrinkage

    @property
    def covariances_(self) -> list[list[list[float]]]:
        """The covariance matrix of each class in `classes_`."""
        result = self._model.result
        if isinstance(result.predictor.densities[0], WideGaussian):
            return [in_full(diagonal, F) for diagonal, *F in result.spreads]
        return result.spreads

    def _requirements(self) -> InputRequirements:
        min_class_rows = 1 if self.variance == "ml" or self._is_pooled else 2
        return InputRequirements(type(self).__name__, min_class_rows=min_class_rows)

    def _estimate(self, data: TrainingSet) -> Estimates:
        shrinkage = arguments.positive("shrinkage", self.shrinkage, or_zero=True)
        if shrinkage > 1:
            raise InputError(f"shrinkage is {self.shrinkage!r}; use a number from 0 to 1")
        K, N, p = len(data.classes), len(data.X), len(data.X[0])
        check_matrix_work(N // K, min(N, p), rounds=2 * K)
        samples = ClassSamples(data)
        ddof = samples.ddof(self.variance, self._is_pooled)
        if is_wide(N, p) and (shrinkage > FLOOR or (not shrinkage and spans_all_it_could(samples))):
            return wide_estimates(samples, ddof, shrinkage, self._is_pooled)
        if p > N:
            check_matrix_work(N // K, p, rounds=2 * K)
        shapes = normal_shapes(samples, ddof, shrinkage, self._is_pooled)
        means = [s.mean for s in samples.classes]
        densities: list[Density] = [
            Gaussian(mean, W, log_det) for mean, (_, W, log_det) in zip(means, shapes)
        ]
        return Estimates(densities, means, [S for S, _, _ in shapes])


class LinearDiscriminant(Discriminant):
    """LDA, in which the classes are normal with one covariance, so the log-odds are linear.

    See section 4.2.1 of the notes.

    Args:
        priors: P(y = c) for each class, as a mapping or in sorted order. By default, the
            proportions in y.
        variance: "unbiased" divides by n - 1, and "ml" by n.
        shrinkage: From 0 to 1, how far to pull a covariance towards its diagonal. Use it when there
            are few rows for the columns.

    >>> model = LinearDiscriminant().fit([[0], [2], [4], [6]], [0, 0, 1, 1])
    >>> round(model.coef_[0], 6), round(model.intercept_, 6)
    (2.0, -6.0)
    """

    _model_type = FittedLDA
    _title = "Linear discriminant analysis"
    _is_pooled = True

    @property
    def coef_(self) -> list[float] | Any:
        """The coefficients of the log-odds. With more than two classes, one list for each."""
        return one_or_all([plane.coef for plane in self._model.planes().values()])

    @property
    def intercept_(self) -> float | Any:
        """The constant term of the log-odds. With more than two classes, one for each."""
        return one_or_all([plane.intercept for plane in self._model.planes().values()])


class QuadraticDiscriminant(Discriminant):
    """QDA, in which each class is normal with a covariance of its own.

    See section 4.2.1 of the notes.

    Args:
        priors: P(y = c) for each class, as a mapping or in sorted order. By default, the
            proportions in y.
        variance: "unbiased" divides by n - 1, and "ml" by n.
        shrinkage: From 0 to 1, how far to pull a covariance towards its diagonal. Use it when there
            are few rows for the columns.
    """

    _title = "Quadratic discriminant analysis"
    _is_pooled = False
