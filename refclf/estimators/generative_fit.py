"""What a generative classifier learns from each class's rows, and how it describes that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, inf, log
from typing import Any, NamedTuple, cast

from ..errors import DataWarning, InputError
from ..inputs import arguments
from ..inputs.layout import Layout
from ..inputs.training import Training
from ..models.densities import Counted, Gaussian, Generative
from ..models.sparse import cells_of
from ..models.vectors import subtract, times, transpose
from ..solvers.columns import Basis
from ..solvers.coordinates import Coordinates
from ..solvers.counts import bernoulli, categorical, multinomial
from ..solvers.densities import (
    FLOOR,
    Sample,
    floors_of,
    in_basis,
    pooled_covariance,
    shrunk,
    whiten,
)
from ..text import argument, table
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Vector, combination, dot
from .record import Description, Record, headed
from .refusals import collinearity


@dataclass(frozen=True)
class GenerativeFit:
    model: Generative
    means: list[list[float]]
    # For each class a covariance, or one row of variances or bandwidths, or for counts nothing.
    spreads: list[list[list[float]]]


class GenerativeRecord(Record[GenerativeFit]):
    why_unscaled = "they are counted"

    @staticmethod
    def model_of(result: GenerativeFit, layout: Layout) -> Generative:
        return result.model

    def describe(self) -> Description:
        names = self.layout.names
        by_feature = transpose(self.result.means)
        shown, rest = self.features_to_show([max(means) - min(means) for means in by_feature])
        rows: list[list[object]] = [
            ["", *self.layout.classes],
            ["prior", *self.result.model.priors],
        ]
        rows += [[f"mean {names[j]}", *by_feature[j]] for j in shown]
        settings = {name: value for name, value in self.arguments.items() if name != "priors"}
        if not isinstance(self.result.model.densities[0], Counted):
            settings.pop("smoothing", None)
        if settings.get("density", "gaussian") != "gaussian":
            del settings["variance"]
        elif "smoothing" in settings:
            settings["density"] = "gaussian, with each text column counted by level"
        tables = [table(rows) + rest, *self.coefficient_table()]
        return Description(
            f"{self.family._title} (4.2.1): prior times class density", [*settings.items()], tables
        )


class LinearDiscriminantRecord(GenerativeRecord):
    def planes(self) -> dict[str, Hyperplane]:
        """With one covariance S, the terms in x x' cancel between classes, which leaves planes:

        log P(x, c) = x' S^-1 mean_c - mean_c' S^-1 mean_c / 2 + log P(c) + (the same for all c)
        """
        priors, means = self.result.model.priors, self.result.means
        W = cast(Gaussian, self.result.model.densities[0]).whitener

        def plane(towards: Vector, through: Vector, offset: float) -> Hyperplane:
            beta = combination(times(W, towards), W) or [0.0] * len(towards)
            return Hyperplane(beta, offset - dot(beta, through))

        if len(means) == 2:  # the difference, taken first so that large means do not cancel later
            middle = [(a + b) / 2 for a, b in zip(*means)]
            planes = [plane(subtract(means[1], means[0]), middle, log(priors[1] / priors[0]))]
        else:
            planes = [plane(mean, [m / 2 for m in mean], log(p)) for mean, p in zip(means, priors)]
        return headed(planes, self.layout.classes)


class ClassSamples:
    def __init__(self, data: Training) -> None:
        self.data = data
        self.classes = [self._sample(data.rows_of(k)) for k in range(len(data.classes))]
        self.whole = Sample(list(data.X), data.weights)
        self.floors = floors_of(self.whole)

    def _sample(self, rows: list[int]) -> Sample:
        return Sample([self.data.X[n] for n in rows], [self.data.weights[n] for n in rows])

    def lost(self, variance: Any, is_pooled: bool = False) -> list[float]:
        """How much of each class's count its mean uses up: one row, for an unbiased variance.

        A weight is a number of copies. Where a class's weights come to under two rows, they are
        shares, of which a mean uses up sum(w^2) / sum(w). For equal weights that is again one row.
        """
        if arguments.choice("variance", variance, ("unbiased", "ml")) == "ml":
            return [0.0] * len(self.classes)
        shares = [dot(s.weights, s.weights) / s.count for s in self.classes]
        lost = [1.0 if s.count >= 2 else min(share, 1.0) for s, share in zip(self.classes, shares)]
        left = [s.count - used for s, used in zip(self.classes, lost)]
        if (sum(left) if is_pooled else min(left)) > 1e-9 * min(s.count for s in self.classes):
            return lost
        label = self.data.classes[left.index(min(left))]
        raise InputError(
            f"{'each class' if is_pooled else f'class {label!r}'} has one row, too few rows for an "
            f"unbiased variance; add rows, or use {argument('variance', 'ml')}"
        )

    def floored(self, variances: Matrix, columns: Sequence[int]) -> list[list[float]]:
        """Each class's variances, with a floor in place of zero. It warns of the `columns`."""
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
                f"{self.data.X.origin.name_columns(columns)}, so {FLOOR:g} of the overall variance "
                f"stands in; probabilities will be extreme unless {remedy}"
            )
            self.data.warnings.append(DataWarning(message))


class Shape(NamedTuple):
    covariance: list[list[float]]
    whitener: list[list[float]]
    log_determinant: float


def normal_shapes(
    samples: ClassSamples, lost: Vector, shrinkage: float, is_pooled: bool
) -> list[Shape]:
    """Each class's covariance, whitened in a basis that leaves out the collinear columns."""

    def covariances(classes: list[Sample]) -> list[list[list[float]]]:
        if is_pooled:
            return [shrunk(pooled_covariance(classes, lost), shrinkage)]
        return [shrunk(s.covariance(used), shrinkage) for s, used in zip(classes, lost)]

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


def count_classes(
    data: Training, numeric: list[int], density: str, smoothing: float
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
                    place = f"{data.X.origin.name_rows([n])}, {data.X.origin.name_columns([j])}"
                    raise InputError(
                        f"X has {x_j:g} in {place}, and a count cannot be negative; use "
                        f"{argument('density', 'gaussian')}"
                    )
        if not max(totals) < inf:
            raise OverflowError
        count = fsum(data.weights[n] for n in rows)
        parts: list[tuple[Sequence[int], Hyperplane]] = [
            (group, categorical([totals[j] for j in group], count, smoothing))
            for group in data.X.origin.indicators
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
