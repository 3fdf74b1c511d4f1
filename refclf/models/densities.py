"""Generative predictors: a prior times a density, for each class."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import dist, log, pi
from typing import Union

from ..textbook.linalg import Real, Vector, dot
from ..textbook.links import log_sum_exp
from .scores import Scored, finite
from .vectors import subtract, times


@dataclass(frozen=True)
class Gaussian:
    """A normal density with covariance S, held as a whitener W with W' W = S^-1."""

    mean: list[float]
    whitener: list[list[float]]
    log_determinant: float  # of S

    def log_density(self, x: Vector) -> float:
        z = times(self.whitener, subtract(x, self.mean))
        return float(-(dot(z, z) + self.log_determinant + len(z) * log(2 * pi)) / 2)


@dataclass(frozen=True)
class GaussianBumps:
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
class Generative(Scored):
    """4.2.1: P(y = c | x) is proportional to P(x | y = c) P(y = c)."""

    priors: list[float]
    densities: list[Union[Gaussian, GaussianBumps]]

    def scores(self, x: Vector) -> list[Real]:
        joint = [log(p) + density.log_density(x) for p, density in zip(self.priors, self.densities)]
        return finite([joint[1] - joint[0]] if len(joint) == 2 else joint)
