"""The covariances of LDA and QDA, and what stands in where the data do not determine them."""

from __future__ import annotations

from math import fsum, sqrt
from typing import NamedTuple

from ..errors import DataWarning
from ..inputs.training import TrainingSet
from ..predictors.densities import Density, WideGaussian
from ..predictors.vectors import transpose
from ..solvers.columns import Basis, Coordinates
from ..solvers.densities import (
    FLOOR,
    Sample,
    floors_of,
    in_basis,
    pooled_covariance,
    shrunk,
    whiten,
)
from ..solvers.matrices import weighted_gram
from ..solvers.wide_normal import covariance_root, wide_shape
from ..text import argument
from ..textbook.linalg import Matrix, Vector, combination, dot
from .generative import ClassSamples, Estimates
from .refusals import collinearity

# With too few rows the floor decides most directions, and would magnify rounding 10^9 times.
_WIDE_FLOOR = 1000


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
    kept, T, are_too_few = _usable_directions(samples, shrinkage, is_pooled)
    floors = floors_of(in_basis(samples.whole, samples.whole.mean, T))
    floors = [floor * (_WIDE_FLOOR if are_too_few else 1) for floor in floors]
    in_T = covariances([in_basis(s, samples.whole.mean, T) for s in samples.classes])
    shapes = []
    for where, S, block in zip(_places(data, is_pooled), covariances(samples.classes), in_T):
        W, log_determinant, floored = whiten(block, floors)
        shapes.append(Shape(S, [combination(row, T) for row in W], log_determinant))
        if floored and are_too_few:
            data.warnings.append(_too_few_rows(where, len(kept)))
        else:
            samples.warn_of_floor(where, [kept[i] for i in floored], _floor_remedy())
    return shapes * len(data.classes) if is_pooled else shapes


def wide_estimates(
    samples: ClassSamples, ddof: Vector, shrinkage: float, is_pooled: bool
) -> Estimates:
    """The densities of `normal_shapes`, found in the span of the rows.

    Each spread is the diagonal that shrinkage adds, and then the rows of F: see `in_full`.
    """
    data, classes = samples.data, samples.classes
    kept = [j for j, floor in enumerate(samples.floors) if floor]
    if constant := {j: list[int]() for j, floor in enumerate(samples.floors) if not floor}:
        data.warnings.append(collinearity(data, constant, has_intercept=False))
    groups = [(classes, ddof)] if is_pooled else [([s], [used]) for s, used in zip(classes, ddof)]
    shapes, spreads = [], []
    for where, (group, used) in zip(_places(data, is_pooled), groups):
        F = covariance_root(group, fsum(s.count for s in group) - fsum(used))
        variances = [dot(column, column) for column in zip(*F)] or [0.0] * len(samples.floors)
        F = [[f * sqrt(1 - shrinkage) for f in row] for row in F]
        diagonal = [shrinkage * v for v in variances]
        spreads.append([diagonal, *F])
        if flat := [j for j in kept if not diagonal[j]]:
            floors = [floor * (1 if shrinkage else _WIDE_FLOOR) for floor in samples.floors]
            added = (max(floor, FLOOR * v) for floor, v in zip(floors, variances))
            diagonal = [d + more for d, more in zip(diagonal, added)]
        if shrinkage:
            samples.warn_of_floor(where, flat, _floor_remedy())
        else:
            data.warnings.append(_too_few_rows(where, len(kept)))
        shapes.append(wide_shape(F, diagonal))
    copies = len(classes) if is_pooled else 1
    densities: list[Density] = [
        WideGaussian(s.mean, *shape) for s, shape in zip(classes, shapes * copies)
    ]
    return Estimates(densities, [s.mean for s in classes], spreads * copies)


def in_full(diagonal: Vector, F: Matrix) -> list[list[float]]:
    """F' F plus the diagonal."""
    S = weighted_gram(transpose(F or [[0.0] * len(diagonal)]))
    for j, d in enumerate(diagonal):
        S[j][j] += d
    return S


def spans_all_it_could(samples: ClassSamples) -> bool:
    """Whether the distinct rows span all that so many could."""
    return len(covariance_root([samples.whole], 1)) + 1 >= len(set(map(tuple, samples.whole.X)))


def _places(data: TrainingSet, is_pooled: bool) -> list[str]:
    return ["the classes"] if is_pooled else [f"class {label!r}" for label in data.classes]


def _too_few_rows(where: str, width: int) -> DataWarning:
    return DataWarning(
        f"within {where} there are too few rows to estimate the covariance of {width:,} columns, "
        f"so probabilities will be extreme; set {argument('shrinkage')}, to 0.1 for a start"
    )


def _floor_remedy() -> str:
    return f"you leave such columns out, or set {argument('shrinkage')}"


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
    are_too_few = False
    if not shrinkage:
        coordinates = Coordinates(samples.whole.X, centre=True, scale=True)
        basis = Basis(coordinates, has_intercept=True)
        is_saturated = len(basis.kept) + 1 >= len(set(map(tuple, samples.whole.X)))
        are_too_few = len(basis.kept) > (sum(freedoms) if is_pooled else min(freedoms))
        if not is_saturated:
            kept, left_out = basis.kept, basis.collinear
            T = [[float(i == j) for i in range(p)] for j in kept]
        if not (are_too_few or is_saturated):
            rows = [coordinates.plane(mix[:-1], 0.0).coef for mix in basis.mixes[1:]]
            T = [[t / row[j] for t in row] for j, row in zip(kept, rows)]
    if left_out:
        samples.data.warnings.append(collinearity(samples.data, left_out, has_intercept=False))
    return kept, T, are_too_few
