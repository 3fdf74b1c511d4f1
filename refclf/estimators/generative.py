"""The generative classifiers, as estimators: a prior times a density, for each class."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any

from ..errors import DataWarning, InputError, listing
from ..inputs import arguments
from ..inputs.rows import Training, as_list
from ..models import Gaussian, GaussianBumps, Generative
from ..solvers.cost import announce_kernel_work, announce_matrix_work
from ..solvers.densities import (
    FLOOR,
    Sample,
    independent_gaussians,
    kernel_density,
    pooled_covariance,
    scott_bandwidths,
    shrunk,
    whiten,
)
from ..solvers.matrices import collinear
from ..textbook.checks import check_distribution
from ..textbook.generative import class_frequencies
from ..textbook.linalg import Matrix
from .base import Classifier, Units
from .logistic import collinearity
from .text import table

Densities = list["Gaussian | GaussianBumps"]


@dataclass(frozen=True)
class GenerativeFit:
    model: Generative
    means: list[list[float]]
    spreads: list[
        list[list[float]]
    ]  # for each class a covariance, or one row of variances or bandwidths


class GenerativeClassifier(Classifier[GenerativeFit]):
    """What they share. Each supplies its own `_densities`."""

    priors: Any
    _title: str

    @property
    def priors_(self) -> list[float]:
        return self._fit().model.priors

    @property
    def means_(self) -> list[list[float]]:
        return self._fit().means

    def _densities(
        self, data: Training, classes: list[Sample], floors: list[float]
    ) -> tuple[Densities, list[list[list[float]]]]:
        """Each class's density and spread. A constant column, whose floor is zero, is left out."""
        raise NotImplementedError

    def _learn(self, data: Training, memory: dict[Any, Any]) -> GenerativeFit:
        members = [data.rows_of(k) for k in range(len(data.classes))]
        classes = [_sample(data, rows) for rows in members]
        priors = (
            class_frequencies([s.count for s in classes])
            if self.priors is None
            else self._given_priors(data)
        )
        whole = _sample(data, [n for rows in members for n in rows])
        floors = [FLOOR * variance for variance in whole.variances()]
        if any(any(d) and not 0 < floor < inf for d, floor in zip(whole.deviations, floors)):
            raise OverflowError
        densities, spreads = self._densities(data, classes, floors)
        return GenerativeFit(Generative(priors, densities), [s.mean for s in classes], spreads)

    def _given_priors(self, data: Training) -> list[float]:
        if isinstance(self.priors, Mapping):
            given = (
                [self.priors[c] for c in data.classes]
                if set(self.priors) == set(data.classes)
                else []
            )
        else:
            given = as_list(self.priors, "priors")
        if len(given) != len(data.classes):
            raise InputError(
                f"priors must have one entry for each of {listing(map(repr, data.classes))}"
            )
        priors = [arguments.positive("an entry of priors", prior) for prior in given]
        check_distribution(priors, "priors")
        return priors

    def _model(self) -> Generative:
        return self._result.model

    def _describe(self, units: Units) -> tuple[str, list[tuple[str, object]], list[str]]:
        means = [
            [f"mean {name}", *row] for name, row in zip(self._layout.names[:100], zip(*self.means_))
        ]
        rows = [["", *self._layout.classes], ["prior", *self.priors_], *means]
        settings = [(name, value) for name, value in self.get_params().items() if name != "priors"]
        return f"{self._title} (4.2.1): prior times class density", settings, [table(rows)]


def _sample(data: Training, rows: list[int]) -> Sample:
    return Sample([data.X[n] for n in rows], [data.weights[n] for n in rows])


def _lost(variance: Any, counts: Mapping[str, float], lost_in_each: int = 1) -> int:
    """The degrees of freedom that a class's mean costs its variance."""
    if arguments.choice("variance", variance, ("unbiased", "ml")) == "ml":
        return 0
    for name, count in counts.items():
        if count <= lost_in_each:
            raise InputError(
                f"{name} too few rows (or too little weight) for an unbiased variance: {count:g}; "
                "add rows, or use variance='ml'"
            )
    return 1


def _class_counts(data: Training, classes: list[Sample]) -> dict[str, float]:
    return {f"class {label!r} has": sample.count for label, sample in zip(data.classes, classes)}


def _floored(data: Training, variances: Matrix, floors: list[float]) -> list[list[float]]:
    """Each class's variances, with a floor in place of zero."""
    for label, row in zip(data.classes, variances):
        _warn_of_floor(
            data, f"class {label!r}", [j for j, v in enumerate(row) if floors[j] and not v]
        )
    return [[v or floor for v, floor in zip(row, floors)] for row in variances]


def _warn_of_floor(data: Training, where: str, columns: list[int]) -> None:
    if columns:
        data.warnings.append(
            DataWarning(
                f"within {where} there is no spread of its own in "
                f"{data.X.origin.name_columns(columns)}, "
                f"so {FLOOR:g} of the overall variance stands in; probabilities will be extreme "
                "unless you leave such columns out"
            )
        )


class NaiveBayes(GenerativeClassifier):
    """Within a class, the columns are independent and normal."""

    _title = "Naive Bayes"

    def __init__(self, *, priors: Any = None, variance: str = "unbiased") -> None:
        self.priors, self.variance = priors, variance

    @property
    def variances_(self) -> list[list[float]]:
        return [spread[0] for spread in self._fit().spreads]

    def _densities(
        self, data: Training, classes: list[Sample], floors: list[float]
    ) -> tuple[Densities, list[list[list[float]]]]:
        lost = _lost(self.variance, _class_counts(data, classes))
        variances = _floored(data, [sample.variances(lost) for sample in classes], floors)
        densities: Densities = [
            independent_gaussians(s.mean, v) for s, v in zip(classes, variances)
        ]
        return densities, [[v] for v in variances]


class KernelDensityClassifier(GenerativeClassifier):
    """Each class's density is a mean of normal bumps, one at each of its rows.

    `bandwidth` is their standard deviation, in the data's units. By default Scott's rule
    chooses one for each class and column.
    """

    _title = "Kernel density classifier"

    def __init__(self, *, priors: Any = None, bandwidth: Any = "scott") -> None:
        self.priors, self.bandwidth = priors, bandwidth

    def _densities(
        self, data: Training, classes: list[Sample], floors: list[float]
    ) -> tuple[Densities, list[list[list[float]]]]:
        announce_kernel_work(len(data.X), len(floors))
        if self.bandwidth is None or (
            isinstance(self.bandwidth, str) and self.bandwidth == "scott"
        ):
            variances = _floored(data, [sample.variances() for sample in classes], floors)
            widths = [scott_bandwidths(v, s.count) for v, s in zip(variances, classes)]
        else:
            widths = [
                [arguments.positive("bandwidth", self.bandwidth)] * len(floors) for _ in classes
            ]
        return [kernel_density(s, h) for s, h in zip(classes, widths)], [[h] for h in widths]


class Discriminant(GenerativeClassifier):
    """Each class is normal. `shrinkage`, from 0 to 1, pulls a covariance towards its diagonal."""

    def __init__(
        self, *, priors: Any = None, variance: str = "unbiased", shrinkage: float = 0
    ) -> None:
        self.priors, self.variance, self.shrinkage = priors, variance, shrinkage

    @property
    def covariances_(self) -> list[list[list[float]]]:
        return self._fit().spreads

    def _covariances(self, data: Training, classes: list[Sample]) -> dict[str, list[list[float]]]:
        """The distinct covariances, each under a name for messages."""
        raise NotImplementedError

    def _densities(
        self, data: Training, classes: list[Sample], floors: list[float]
    ) -> tuple[Densities, list[list[list[float]]]]:
        shrinkage = arguments.positive("shrinkage", self.shrinkage, or_zero=True)
        if shrinkage > 1:
            raise InputError(f"shrinkage is {self.shrinkage!r}; use a number from 0 to 1")
        announce_matrix_work(len(data.X) // len(classes), len(floors), rounds=2 * len(classes))
        whole = _sample(data, [n for n, w in enumerate(data.weights) if w])
        if redundant := collinear(shrunk(whole.covariance(), shrinkage)):
            data.warnings.append(collinearity(data, redundant, has_intercept=False))
        floors = [0.0 if j in redundant else floor for j, floor in enumerate(floors)]
        shapes = []
        for where, covariance in self._covariances(data, classes).items():
            S = shrunk(covariance, shrinkage)
            whitener, log_determinant, floored = whiten(S, floors)
            _warn_of_floor(data, where, floored)
            shapes.append((S, whitener, log_determinant))
        shapes *= len(classes) // len(shapes)  # LDA has one for all
        densities: Densities = [
            Gaussian(s.mean, W, log_det) for s, (_, W, log_det) in zip(classes, shapes)
        ]
        return densities, [S for S, _, _ in shapes]


class LinearDiscriminant(Discriminant):
    """LDA: normal classes that share one covariance, so the log-odds are linear in x."""

    _title = "Linear discriminant analysis"

    def _covariances(self, data: Training, classes: list[Sample]) -> dict[str, list[list[float]]]:
        lost = _lost(self.variance, {"the classes have": sum(data.weights)}, len(classes))
        return {"the classes": pooled_covariance(classes, lost)}


class QuadraticDiscriminant(Discriminant):
    """QDA: normal classes, each with its own covariance."""

    _title = "Quadratic discriminant analysis"

    def _covariances(self, data: Training, classes: list[Sample]) -> dict[str, list[list[float]]]:
        lost = _lost(self.variance, _class_counts(data, classes))
        return {f"class {label!r}": s.covariance(lost) for label, s in zip(data.classes, classes)}
