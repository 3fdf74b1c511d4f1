"""Section 4.2.1: LDA and QDA, the generative classifiers in which each class is normal."""

from __future__ import annotations

from math import log
from typing import Any, NamedTuple, cast

from ..errors import DataWarning, InputError
from ..inputs import arguments
from ..inputs.training import InputRequirements, TrainingSet
from ..predictors.densities import Density, Gaussian
from ..predictors.vectors import subtract, times
from ..solvers.columns import Basis, Coordinates
from ..solvers.cost import check_matrix_work
from ..solvers.densities import Sample, floors_of, in_basis, pooled_covariance, shrunk, whiten
from ..text import argument
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Vector, combination, dot
from .fitted import one_or_all, with_headings
from .generative import (
    ClassSamples,
    Estimates,
    FittedGenerative,
    GenerativeClassifier,
    Priors,
    Variance,
)
from .refusals import collinearity


class FittedLDA(FittedGenerative):
    def planes(self) -> dict[str, Hyperplane]:
        """With one covariance S, the terms in x x' cancel between classes, which leaves planes:

        log P(x, c) = x' S^-1 mean_c - mean_c' S^-1 mean_c / 2 + log P(c) + (the same for all c)
        """
        priors, means = self.result.predictor.priors, self.result.means
        W = cast(Gaussian, self.result.predictor.densities[0]).whitener

        def plane(towards: Vector, through: Vector, offset: float) -> Hyperplane:
            beta = combination(times(W, towards), W) or [0.0] * len(towards)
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
        return self._model.result.spreads

    def _requirements(self) -> InputRequirements:
        min_class_rows = 1 if self.variance == "ml" or self._is_pooled else 2
        return InputRequirements(type(self).__name__, min_class_rows=min_class_rows)

    def _estimate(self, data: TrainingSet) -> Estimates:
        shrinkage = arguments.positive("shrinkage", self.shrinkage, or_zero=True)
        if shrinkage > 1:
            raise InputError(f"shrinkage is {self.shrinkage!r}; use a number from 0 to 1")
        K = len(data.classes)
        check_matrix_work(len(data.X) // K, len(data.X[0]), rounds=2 * K)
        samples = ClassSamples(data)
        ddof = samples.ddof(self.variance, self._is_pooled)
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


class Shape(NamedTuple):
    covariance: list[list[float]]
    whitener: list[list[float]]
    log_determinant: float


def normal_shapes(
    samples: ClassSamples, ddof: Vector, shrinkage: float, is_pooled: bool
) -> list[Shape]:
    """Each class's covariance, whitened in a basis that leaves out the collinear columns."""

    def covariances(classes: list[Sample]) -> list[list[list[float]]]:
        if is_pooled:
            return [shrunk(pooled_covariance(classes, ddof), shrinkage)]
        return [shrunk(s.covariance(used), shrinkage) for s, used in zip(classes, ddof)]

    data = samples.data
    kept, T, is_wide = _usable_directions(samples, shrinkage, is_pooled)
    floors = floors_of(in_basis(samples.whole, samples.whole.mean, T))
    if is_wide:  # the floor then decides most directions, and would magnify rounding 10^9 times
        floors = [1000 * floor for floor in floors]
    in_T = covariances([in_basis(s, samples.whole.mean, T) for s in samples.classes])
    places = ["the classes"] if is_pooled else [f"class {label!r}" for label in data.classes]
    shapes = []
    for where, S, block in zip(places, covariances(samples.classes), in_T):
        W, log_determinant, floored = whiten(block, floors)
        shapes.append(Shape(S, [combination(row, T) for row in W], log_determinant))
        if floored and is_wide:
            message = (
                f"within {where} there are too few rows to estimate the covariance of "
                f"{len(kept):,} columns, so probabilities will be extreme; set "
                f"{argument('shrinkage')}, to 0.1 for a start"
            )
            data.warnings.append(DataWarning(message))
        else:
            remedy = f"you leave such columns out, or set {argument('shrinkage')}"
            samples.warn_of_floor(where, [kept[i] for i in floored], remedy)
    return shapes * len(data.classes) if is_pooled else shapes


def _usable_directions(
    samples: ClassSamples, shrinkage: float, is_pooled: bool
) -> tuple[list[int], Matrix, bool]:
    """The columns to keep; a row of T for each, with det T = 1; and whether rows are too few.

    With too few rows, columns depend on each other by accident. Then none but the constant ones
    may be left out or mixed, or the answer would depend on their order.
    """
    p = len(samples.floors)
    kept = [j for j in range(p) if samples.floors[j]]
    left_out: dict[int, list[int]] = {j: [] for j in range(p) if not samples.floors[j]}
    T: Matrix = [[float(i == j) for i in range(p)] for j in kept]
    freedoms = [len(set(map(tuple, s.X))) - 1 for s in samples.classes]
    is_wide = False
    if not shrinkage:
        coordinates = Coordinates(samples.whole.X, centre=True, scale=True)
        basis = Basis(coordinates, has_intercept=True)
        is_saturated = len(basis.kept) + 1 >= len(set(map(tuple, samples.whole.X)))
        is_wide = len(basis.kept) > (sum(freedoms) if is_pooled else min(freedoms))
        if not is_saturated:
            kept, left_out = basis.kept, basis.collinear
            T = [[float(i == j) for i in range(p)] for j in kept]
        if not (is_wide or is_saturated):
            rows = [coordinates.plane(mix[:-1], 0.0).coef for mix in basis.mixes[1:]]
            T = [[t / row[j] for t in row] for j, row in zip(kept, rows)]
    if left_out:
        samples.data.warnings.append(collinearity(samples.data, left_out, has_intercept=False))
    return kept, T, is_wide
