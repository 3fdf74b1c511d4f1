"""4.2.1: generative classifiers, which estimate a prior and a density for each class.

Naive Bayes and the kernel density classifier are here. `discriminant` has LDA and QDA.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum, inf
from typing import Any, Literal, NamedTuple, Union

from ..errors import DataWarning, InputError, listing
from ..inputs import arguments
from ..inputs.rows import as_items, as_mapping
from ..inputs.schema import Schema
from ..inputs.training import InputRequirements, TrainingSet
from ..migrations import serve_stored_names, upgrade_pickle
from ..predictors.densities import Counted, Density, Generative
from ..predictors.vectors import cells_of, transpose
from ..solvers.cost import kernel_values, warn_if_slow
from ..solvers.densities import (
    FLOOR,
    Sample,
    bernoulli,
    categorical,
    floors_of,
    independent_gaussians,
    kernel_density,
    multinomial,
    scott_bandwidths,
)
from ..text import argument, table
from ..textbook.checks import check_distribution
from ..textbook.generative import class_frequencies
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, dot
from .base import Estimator, FitCache
from .fitted import Description, FittedModel

Priors = Union[Mapping[Any, Any], Iterable[Any], None]
Variance = Literal["unbiased", "ml"]


class Estimates(NamedTuple):
    densities: list[Density]
    means: list[list[float]]
    spreads: list[list[list[float]]]


@dataclass(frozen=True)
class GenerativeFit:
    predictor: Generative
    means: list[list[float]]
    # For each class a covariance, or one row of variances or bandwidths, or for counts nothing.
    # A `WideGaussian` has its covariance in parts: see `covariances.in_full`.
    spreads: list[list[list[float]]]
    __setstate__ = upgrade_pickle


class FittedGenerative(FittedModel[GenerativeFit]):
    why_unscaled = "they are counted"

    @staticmethod
    def predictor_of(result: GenerativeFit, schema: Schema) -> Generative:
        return result.predictor

    def describe(self) -> Description:
        names = self.schema.names
        by_feature = transpose(self.result.means)
        shown, rest = self.features_to_show([max(means) - min(means) for means in by_feature])
        priors = self.result.predictor.priors
        rows: list[list[object]] = [["", *self.schema.classes], ["prior", *priors]]
        rows += [[f"mean {names[j]}", *by_feature[j]] for j in shown]
        settings = {name: value for name, value in self.arguments.items() if name != "priors"}
        if not isinstance(self.result.predictor.densities[0], Counted):
            settings.pop("smoothing", None)
        if settings.get("density", "gaussian") != "gaussian":
            del settings["variance"]
        elif "smoothing" in settings:
            settings["density"] = "gaussian, with each text column counted by level"
        tables = [table(rows) + rest, *self.coefficient_table()]
        title = f"{self.base_class._title} (4.2.1): prior times class density"
        return Description(title, [*settings.items()], tables)


class ClassSamples:
    """The training rows of each class, and of all classes together."""

    def __init__(self, data: TrainingSet) -> None:
        self.data = data
        self.classes = [self._sample(data.rows_of(k)) for k in range(len(data.classes))]
        self.whole = Sample(list(data.X), data.weights)
        self.floors = floors_of(self.whole)

    def _sample(self, rows: list[int]) -> Sample:
        return Sample([self.data.X[n] for n in rows], [self.data.weights[n] for n in rows])

    def ddof(self, variance: Any, is_pooled: bool = False) -> list[float]:
        """What to subtract from each class's count to get the divisor of its variance.

        For an unbiased variance that is one row. If a class's weights sum to less than 2 they
        cannot be counts, and the correction is sum(w^2) / sum(w). For equal weights that is again
        the weight of one row.
        """
        if arguments.choice("variance", variance, ("unbiased", "ml")) == "ml":
            return [0.0] * len(self.classes)
        effective = [dot(s.weights, s.weights) / s.count for s in self.classes]
        ddof = [1.0 if s.count >= 2 else min(own, 1.0) for s, own in zip(self.classes, effective)]
        left = [s.count - used for s, used in zip(self.classes, ddof)]
        if (sum(left) if is_pooled else min(left)) > 1e-9 * min(s.count for s in self.classes):
            return ddof
        label = self.data.classes[left.index(min(left))]
        raise InputError(
            f"{'each class' if is_pooled else f'class {label!r}'} has one row, too few rows for an "
            f"unbiased variance; add rows, or use {argument('variance', 'ml')}"
        )

    def floored(self, variances: Matrix, columns: Sequence[int]) -> list[list[float]]:
        """Each class's variances, with a floor in place of zero, and a warning if `columns` need
        one.
        """
        for label, row in zip(self.data.classes, variances):
            flat = [j for j in columns if self.floors[j] and not row[j]]
            self.warn_of_floor(f"class {label!r}", flat)
        return [[v or floor for v, floor in zip(row, self.floors)] for row in variances]

    def warn_of_floor(
        self, where: str, columns: list[int], remedy: str = "you leave such columns out"
    ) -> None:
        if columns:
            message = (
                f"within {where} there is no spread of its own in "
                f"{self.data.X.metadata.name_columns(columns)}, so {FLOOR:g} of the overall "
                f"variance stands in; probabilities will be extreme unless {remedy}"
            )
            self.data.warnings.append(DataWarning(message))


class GenerativeClassifier(Estimator):
    """What the generative classifiers share. Each supplies its own `_estimate` of the densities."""

    _model: FittedGenerative
    _model_type = FittedGenerative
    priors: Priors

    @property
    def priors_(self) -> list[float]:
        """P(y = c) for each class in `classes_`."""
        return self._model.result.predictor.priors

    @property
    def means_(self) -> list[list[float]]:
        """The mean row of each class in `classes_`."""
        return self._model.result.means

    def _estimate(self, data: TrainingSet) -> Estimates:
        raise NotImplementedError

    def _solve(self, data: TrainingSet, cache: FitCache) -> GenerativeFit:
        if self.priors is None:
            members = map(data.rows_of, range(len(data.classes)))
            priors = class_frequencies([fsum(data.weights[n] for n in rows) for rows in members])
        else:
            priors = _given_priors(as_mapping(self.priors), data)
        densities, means, spreads = self._estimate(data)
        return GenerativeFit(Generative(priors, densities), means, spreads)


def _given_priors(given: Priors, data: TrainingSet) -> list[float]:
    classes = data.classes
    if isinstance(given, Mapping):
        given = [given[c] for c in classes] if set(given) == set(classes) else []
    priors = [arguments.positive("an entry of priors", p) for p in as_items(given, "priors")]
    if len(priors) != len(classes):
        why = f", and none for {listing(map(repr, data.classes_left_out))}, which has no weight"
        raise InputError(
            f"priors must have one entry for each of {listing(map(repr, classes))}"
            + why * bool(data.classes_left_out)
        )
    check_distribution(priors, "priors")
    return priors


class NaiveBayes(GenerativeClassifier):
    """A generative classifier that takes the columns to be independent within each class.

    See section 4.2.1 of the notes.

    In a `Pipeline`, a text column is modelled by the frequency of each of its levels.

    Args:
        priors: P(y = c) for each class, as a mapping or in sorted order. By default, the
            proportions in y.
        variance: "unbiased" divides by n - 1, and "ml" by n.
        density: The model of each numeric column: "gaussian"; "bernoulli", for whether a cell is
            above zero; or "multinomial", for counts.
        smoothing: The number that is added to every count, so that no probability is zero.

    >>> NaiveBayes().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"]).predict([[3]])
    ['low']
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
        """The variance of each column within each class, for the gaussian density."""
        model = self._model
        if not model.result.spreads[0]:
            raise model.unavailable("variances_", "only the gaussian density has them")
        return [spread[0] for spread in model.result.spreads]

    def _requirements(self) -> InputRequirements:
        densities = ("gaussian", "bernoulli", "multinomial")
        if arguments.choice("density", self.density, densities) != "gaussian":
            return InputRequirements("NaiveBayes", depends_on_scale=False, takes_sparse=True)
        min_class_rows = 1 if self.variance == "ml" else 2
        name = f"NaiveBayes with {argument('density', 'gaussian')}"
        return InputRequirements(name, keeps_indicators=True, min_class_rows=min_class_rows)

    def _estimate(self, data: TrainingSet) -> Estimates:
        smoothing = arguments.positive("smoothing", self.smoothing, or_zero=True)
        numeric = sorted(set(range(len(data.X[0]))).difference(*data.X.metadata.indicators))
        if self.density == "gaussian":
            return self._normal_estimates(data, numeric, smoothing)
        planes, means = count_classes(data, numeric, self.density, smoothing)
        threshold = 0.0 if self.density == "bernoulli" else None
        densities: list[Density] = [Counted(plane, threshold, None) for plane in planes]
        return Estimates(densities, means, [[] for _ in means])

    def _normal_estimates(
        self, data: TrainingSet, numeric: list[int], smoothing: float
    ) -> Estimates:
        samples = ClassSamples(data)
        ddof = samples.ddof(self.variance if numeric else "ml")
        variances = [s.variances(used) for s, used in zip(samples.classes, ddof)]
        variances = samples.floored(variances, numeric)
        _warn_of_zeros_and_ones(data, numeric)
        is_normal = set(numeric)
        normals = [
            independent_gaussians(s.mean, [v if j in is_normal else 0 for j, v in enumerate(row)])
            for s, row in zip(samples.classes, variances)
        ]
        densities: list[Density] = [*normals]
        if any(data.X.metadata.indicators):
            planes, _ = count_classes(data, [], "multinomial", smoothing)
            densities = [Counted(plane, None, normal) for plane, normal in zip(planes, normals)]
        return Estimates(densities, [s.mean for s in samples.classes], [[v] for v in variances])


def _warn_of_zeros_and_ones(data: TrainingSet, numeric: list[int]) -> None:
    """Warn if no numeric column has more than two values, whether or not it was scaled."""
    sizes = [len({x[j] for x in data.X}) for j in numeric]
    if sizes and max(sizes) == 2 and len(data.X) > 4:
        message = (
            "no numeric column has more than two values, which a normal density fits badly; "
            f"for columns of 0 and 1 use {argument('density', 'bernoulli')}"
        )
        data.warnings.append(DataWarning(message))


def count_classes(
    data: TrainingSet, numeric: list[int], density: str, smoothing: float
) -> tuple[list[Hyperplane], list[list[float]]]:
    """Each class's log density of the `numeric` and the indicator columns, and its means."""
    p = len(data.X[0])
    planes, means = [], []
    for rows in map(data.rows_of, range(len(data.classes))):
        totals, present = [0.0] * p, [0.0] * p
        for n in rows:
            w = data.weights[n]
            for j, x_j in zip(*cells_of(data.X[n])):
                totals[j] += w * x_j
                if x_j > 0:
                    present[j] += w
                elif x_j < 0 and numeric:
                    place = f"{data.X.metadata.name_rows([n])}, {data.X.metadata.name_columns([j])}"
                    raise InputError(
                        f"X has {x_j:g} in {place}, and a count cannot be negative; use "
                        f"{argument('density', 'gaussian')}"
                    )
        if not max(totals) < inf:
            raise OverflowError
        count = fsum(data.weights[n] for n in rows)
        parts: list[tuple[Sequence[int], Hyperplane]] = [
            (group, categorical([totals[j] for j in group], count, smoothing))
            for group in data.X.metadata.indicators
        ]
        if density == "bernoulli":
            parts.append((numeric, bernoulli([present[j] for j in numeric], count, smoothing)))
        else:
            parts.append((numeric, multinomial([totals[j] for j in numeric], smoothing)))
        coef = [0.0] * p
        for columns, part in parts:
            for j, c in zip(columns, part.coef):
                coef[j] = c
        planes.append(Hyperplane(coef, fsum(part.intercept for _, part in parts)))
        means.append([total / count for total in totals])
    return planes, means


class KernelDensityClassifier(GenerativeClassifier):
    """A generative classifier whose densities are those of `textbook.kernel_density`.

    See section 4.2.1 of the notes.

    Each class's density is the mean of a normal bump at each of its rows.

    Args:
        priors: P(y = c) for each class, as a mapping or in sorted order. By default, the
            proportions in y.
        bandwidth: The standard deviation of a bump, in the data's units. "scott" chooses one for
            each class and column, by Scott's rule.
    """

    _title = "Kernel density classifier"

    def __init__(
        self, *, priors: Priors = None, bandwidth: Literal["scott"] | float | None = "scott"
    ) -> None:
        self.priors = priors
        self.bandwidth = bandwidth

    def _estimate(self, data: TrainingSet) -> Estimates:
        p = len(data.X[0])
        warn_if_slow(kernel_values(len(data.X) ** 2, p))
        samples = ClassSamples(data)
        is_scott = isinstance(self.bandwidth, str) and self.bandwidth == "scott"
        if is_scott or self.bandwidth is None:
            variances = samples.floored([s.variances() for s in samples.classes], range(p))
            widths = [scott_bandwidths(v, s.count) for v, s in zip(variances, samples.classes)]
        else:
            widths = [[arguments.positive("bandwidth", self.bandwidth)] * p for _ in data.classes]
        densities: list[Density] = [kernel_density(s, h) for s, h in zip(samples.classes, widths)]
        return Estimates(densities, [s.mean for s in samples.classes], [[h] for h in widths])


serve_stored_names(__name__)
