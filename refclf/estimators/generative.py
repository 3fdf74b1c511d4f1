"""The generative classifiers, as estimators: a prior times a density, for each class."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import fsum
from typing import Any, Literal, NamedTuple, Union

from ..errors import DataWarning, InputError, listing
from ..inputs import arguments
from ..inputs.rows import as_items, as_mapping
from ..inputs.training import Needs, Training
from ..models.densities import Counted, Density, Gaussian, Generative
from ..solvers.cost import announce, announce_matrix_work, kernel_values
from ..solvers.densities import independent_gaussians, kernel_density, scott_bandwidths
from ..text import argument
from ..textbook.checks import check_distribution
from ..textbook.generative import class_frequencies
from .base import Classifier, Memory
from .generative_fit import (
    ClassSamples,
    GenerativeFit,
    GenerativeRecord,
    LinearDiscriminantRecord,
    count_classes,
    normal_shapes,
)
from .record import one_or_all

Priors = Union[Mapping[Any, Any], Iterable[Any], None]
Variance = Literal["unbiased", "ml"]


class Estimates(NamedTuple):
    densities: list[Density]
    means: list[list[float]]
    spreads: list[list[list[float]]]


class GenerativeClassifier(Classifier[GenerativeRecord]):
    """What they share. Each supplies its own `_estimate`."""

    _record_type = GenerativeRecord
    priors: Priors

    @property
    def priors_(self) -> list[float]:
        return self._record.result.model.priors

    @property
    def means_(self) -> list[list[float]]:
        return self._record.result.means

    def _estimate(self, data: Training) -> Estimates:
        raise NotImplementedError

    def _learn(self, data: Training, memory: Memory) -> GenerativeFit:
        if self.priors is None:
            members = map(data.rows_of, range(len(data.classes)))
            priors = class_frequencies([fsum(data.weights[n] for n in rows) for rows in members])
        else:
            priors = _given_priors(as_mapping(self.priors), data)
        densities, means, spreads = self._estimate(data)
        return GenerativeFit(Generative(priors, densities), means, spreads)


def _given_priors(given: Priors, data: Training) -> list[float]:
    classes = data.classes
    if isinstance(given, Mapping):
        given = [given[c] for c in classes] if set(given) == set(classes) else []
    priors = [arguments.positive("an entry of priors", p) for p in as_items(given, "priors")]
    if len(priors) != len(classes):
        why = f", and none for {listing(map(repr, data.weightless))}, which has no weight"
        raise InputError(
            f"priors must have one entry for each of {listing(map(repr, classes))}"
            + why * bool(data.weightless)
        )
    check_distribution(priors, "priors")
    return priors


class NaiveBayes(GenerativeClassifier):
    """Within a class the columns are independent.

    The `density` of the numeric ones is "gaussian"; "bernoulli", for whether a cell is above
    zero; or "multinomial", for counts. In a `Pipeline` a text column is counted by level.
    `smoothing` is added to every count.
    """

    _title = "Naive Bayes"

    def __init__(
        self,
        *,
        priors: Priors = None,
        variance: Variance = "unbiased",
        density: Literal["gaussian", "bernoulli", "multinomial"] = "gaussian",
        smoothing: float = 1,
    ) -> None:
        self.priors = priors
        self.variance = variance
        self.density = density
        self.smoothing = smoothing

    @property
    def variances_(self) -> list[list[float]]:
        record = self._record
        if not record.result.spreads[0]:
            raise record.unavailable("variances_", "only the gaussian density has them")
        return [spread[0] for spread in record.result.spreads]

    def _needs(self) -> Needs:
        densities = ("gaussian", "bernoulli", "multinomial")
        if arguments.choice("density", self.density, densities) != "gaussian":
            return Needs("NaiveBayes", feels_scale=False, takes_sparse=True)
        least_rows = 1 if self.variance == "ml" else 2
        name = f"NaiveBayes with {argument('density', 'gaussian')}"
        return Needs(name, counts_levels=True, least_rows=least_rows)

    def _estimate(self, data: Training) -> Estimates:
        smoothing = arguments.positive("smoothing", self.smoothing, or_zero=True)
        numeric = sorted(set(range(len(data.X[0]))).difference(*data.X.origin.indicators))
        if self.density == "gaussian":
            return self._normal_estimates(data, numeric, smoothing)
        planes, means = count_classes(data, numeric, self.density, smoothing)
        threshold = 0.0 if self.density == "bernoulli" else None
        densities: list[Density] = [Counted(plane, threshold, None) for plane in planes]
        return Estimates(densities, means, [[] for _ in means])

    def _normal_estimates(self, data: Training, numeric: list[int], smoothing: float) -> Estimates:
        samples = ClassSamples(data)
        lost = samples.lost(self.variance if numeric else "ml")
        variances = [s.variances(used) for s, used in zip(samples.classes, lost)]
        variances = samples.floored(variances, numeric)
        _warn_of_zeros_and_ones(data, numeric)
        is_normal = set(numeric)
        normals = [
            independent_gaussians(s.mean, [v if j in is_normal else 0 for j, v in enumerate(row)])
            for s, row in zip(samples.classes, variances)
        ]
        densities: list[Density] = [*normals]
        if any(data.X.origin.indicators):
            planes, _ = count_classes(data, [], "multinomial", smoothing)
            densities = [Counted(plane, None, normal) for plane, normal in zip(planes, normals)]
        return Estimates(densities, [s.mean for s in samples.classes], [[v] for v in variances])


def _warn_of_zeros_and_ones(data: Training, numeric: list[int]) -> None:
    """Two values, whether or not they were scaled, in every numeric column."""
    sizes = [len({x[j] for x in data.X}) for j in numeric]
    if sizes and max(sizes) == 2 and len(data.X) > 4:
        message = (
            "no numeric column has more than two values, which a normal density fits badly; "
            f"for columns of 0 and 1 use {argument('density', 'bernoulli')}"
        )
        data.warnings.append(DataWarning(message))


class KernelDensityClassifier(GenerativeClassifier):
    """Each class's density is a mean of normal bumps, one at each of its rows.

    `bandwidth` is their standard deviation, in the data's units. By default Scott's rule
    chooses one for each class and column.
    """

    _title = "Kernel density classifier"

    def __init__(
        self, *, priors: Priors = None, bandwidth: Literal["scott"] | float | None = "scott"
    ) -> None:
        self.priors = priors
        self.bandwidth = bandwidth

    def _estimate(self, data: Training) -> Estimates:
        p = len(data.X[0])
        announce(kernel_values(len(data.X) ** 2, p))
        samples = ClassSamples(data)
        is_scott = isinstance(self.bandwidth, str) and self.bandwidth == "scott"
        if is_scott or self.bandwidth is None:
            variances = samples.floored([s.variances() for s in samples.classes], range(p))
            widths = [scott_bandwidths(v, s.count) for v, s in zip(variances, samples.classes)]
        else:
            widths = [[arguments.positive("bandwidth", self.bandwidth)] * p for _ in data.classes]
        densities: list[Density] = [kernel_density(s, h) for s, h in zip(samples.classes, widths)]
        return Estimates(densities, [s.mean for s in samples.classes], [[h] for h in widths])


class Discriminant(GenerativeClassifier):
    """Each class is normal. `shrinkage`, from 0 to 1, pulls a covariance towards its diagonal."""

    _is_pooled: bool

    def __init__(
        self, *, priors: Priors = None, variance: Variance = "unbiased", shrinkage: float = 0
    ) -> None:
        self.priors = priors
        self.variance = variance
        self.shrinkage = shrinkage

    @property
    def covariances_(self) -> list[list[list[float]]]:
        return self._record.result.spreads

    def _needs(self) -> Needs:
        least_rows = 1 if self.variance == "ml" or self._is_pooled else 2
        return Needs(type(self).__name__, least_rows=least_rows)

    def _bytes_for(self, rows: int, cells: int, classes: int) -> float:
        return 150 * rows + 185 * cells + 120 * classes * (cells // rows) ** 2

    def _estimate(self, data: Training) -> Estimates:
        shrinkage = arguments.positive("shrinkage", self.shrinkage, or_zero=True)
        if shrinkage > 1:
            raise InputError(f"shrinkage is {self.shrinkage!r}; use a number from 0 to 1")
        K = len(data.classes)
        announce_matrix_work(len(data.X) // K, len(data.X[0]), rounds=2 * K)
        samples = ClassSamples(data)
        lost = samples.lost(self.variance, self._is_pooled)
        shapes = normal_shapes(samples, lost, shrinkage, self._is_pooled)
        means = [s.mean for s in samples.classes]
        densities: list[Density] = [
            Gaussian(mean, W, log_det) for mean, (_, W, log_det) in zip(means, shapes)
        ]
        return Estimates(densities, means, [S for S, _, _ in shapes])


class LinearDiscriminant(Discriminant):
    """LDA: normal classes that share one covariance, so the log-odds are linear in x.

    With more than two classes, `coef_` and `intercept_` have an entry for each.
    """

    _record_type = LinearDiscriminantRecord
    _title = "Linear discriminant analysis"
    _is_pooled = True

    @property
    def coef_(self) -> list[float] | Any:
        return one_or_all([plane.coef for plane in self._record.planes().values()])

    @property
    def intercept_(self) -> float | Any:
        return one_or_all([plane.intercept for plane in self._record.planes().values()])


class QuadraticDiscriminant(Discriminant):
    """QDA: normal classes, each with its own covariance."""

    _title = "Quadratic discriminant analysis"
    _is_pooled = False
