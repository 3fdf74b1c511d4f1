"""Generative predictors: a prior times a density, for each class."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import dist, log, pi
from operator import mul
from typing import Optional, Union

from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real, Vector, combination, dot
from ..textbook.links import log_sum_exp
from .scores import Predictor, finite
from .vectors import cells_of, score, subtract, times


@dataclass(frozen=True)
class Gaussian:
    """A normal density with covariance S, held as a whitener W with W' W = S^-1."""

    mean: list[float]
    whitener: list[list[float]]
    log_determinant: float  # of S

    def log_density(self, x: Vector) -> float:
        z = times(self.whitener, subtract(x, self.mean))
        return -(dot(z, z) + self.log_determinant + len(z) * log(2 * pi)) / 2

    def solve(self, v: Vector) -> Vector:
        """S^-1 v"""
        return combination(times(self.whitener, v), self.whitener) or [0.0] * len(v)


@dataclass(frozen=True)
class WideGaussian:
    """One whose covariance S is a diagonal plus a part of low rank: see `solvers.wide_normal`."""

    mean: list[float]
    precisions: list[float]  # the diagonal to the power -1/2; 0 leaves a column out
    directions: list[list[float]]  # orthonormal, with one more entry for each of them
    log_determinant: float  # of S

    def log_density(self, x: Vector) -> float:
        z = self._whitened(subtract(x, self.mean))
        return self.log_height - dot(z, z) / 2

    @cached_property
    def log_height(self) -> float:
        return -(self.log_determinant + sum(map(bool, self.precisions)) * log(2 * pi)) / 2

    def solve(self, v: Vector) -> Vector:
        """S^-1 v"""
        return list(map(mul, self._whitened(v), self.precisions))

    def _whitened(self, v: Vector) -> Vector:
        z = [*map(mul, v, self.precisions), *[0.0] * len(self.directions)]
        along = combination(times(self.directions, z), self.directions)
        return subtract(z, along) if along else z


@dataclass(frozen=True)
class KernelDensity:
    """The weighted mean of a normal bump at each centre, with independent columns.

    Naive Bayes has one bump; a kernel density estimate has one at each training row.
    """

    origin: list[float]
    precisions: list[float]  # 1 / standard deviation; 0 leaves a column out
    centres: list[tuple[float, ...]]  # as (centre - origin) * precision
    log_weights: list[float]

    def log_density(self, x: Vector) -> float:
        z = tuple([(x_j - o) * s for x_j, o, s in zip(x, self.origin, self.precisions)])
        bumps = [w - dist(z, centre) ** 2 / 2 for centre, w in zip(self.centres, self.log_weights)]
        return log_sum_exp(bumps) + self.log_height

    @cached_property
    def log_height(self) -> float:
        return sum(log(s) - log(2 * pi) / 2 for s in self.precisions if s)


@dataclass(frozen=True)
class Counted:
    """Naive Bayes on counts, whose log density is linear in x: see `solvers.densities`.

    With a `threshold`, a cell counts as 1 if it is above that and otherwise as 0. `normal` is
    the density of any columns that are not counted.
    """

    plane: Hyperplane
    threshold: Optional[float]
    normal: Optional[KernelDensity]

    def log_density(self, x: Vector) -> float:
        if self.threshold is None:
            counted = score(self.plane, x)
        else:
            present = (j for j, x_j in zip(*cells_of(x)) if x_j > self.threshold)
            counted = self.plane.intercept + sum(self.plane.coef[j] for j in present)
        return counted + self.normal.log_density(x) if self.normal else counted


Density = Union[Gaussian, WideGaussian, KernelDensity, Counted]


@dataclass(frozen=True)
class Generative(Predictor):
    """4.2.1: P(y = c | x) is proportional to P(x | y = c) P(y = c)."""

    priors: list[float]
    densities: list[Density]

    @property
    def takes_sparse_rows(self) -> bool:  # type: ignore[override]
        first = self.densities[0]
        return isinstance(first, Counted) and not first.normal and (first.threshold or 0) >= 0

    def raw_scores(self, x: Vector) -> list[Real]:
        joint = [log(p) + density.log_density(x) for p, density in zip(self.priors, self.densities)]
        return finite([joint[1] - joint[0]] if len(joint) == 2 else joint)
