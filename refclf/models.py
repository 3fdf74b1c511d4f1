"""Fitted predictors: plain frozen data, with classes numbered from 0.

Each of `LinearScores`, `Voting` and `Generative` has `scores(x)`, one number for two classes
and otherwise one a class; `probabilities(x)`, where they have a meaning; and `choose(x)`.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import dist, inf, log, pi
from typing import Literal, Optional, Union

from .hyperplane import Hyperplane
from .kernels import AnyKernel
from .linalg import Real, Vector, argmax, dot, subtract, times
from .links import expit, log_sum_exp, softmax
from .voting import couple, elect, tally


@dataclass(frozen=True)
class KernelMachine:
    """4.2.2: f(x) = b + sum_n alpha_n y_n k(x, x_n), over the support vectors.

    The prediction is the sign of this sum, not the sum [kernel-prediction].
    """

    kernel: AnyKernel
    vectors: list[tuple[Real, ...]]
    weights: list[Real]  # alpha_n y_n
    intercept: Real

    def value(self, x: Vector) -> Real:
        return self.intercept + dot(self.weights, self.kernel.row(x, self.vectors))


Machine = Union[Hyperplane, KernelMachine]


@dataclass(frozen=True)
class Sigmoid:
    """Platt's calibration: a score f has the log-odds slope f + offset."""

    slope: float
    offset: float


class _Scored:
    has_probabilities = True

    def scores(self, x: Vector) -> list[Real]:
        raise NotImplementedError

    def probabilities(self, x: Vector) -> list[float]:
        f = self.scores(x)
        return [expit(-f[0]), expit(f[0])] if len(f) == 1 else softmax(f)

    def choose(self, x: Vector) -> int:
        """The Bayes rule, if there are probabilities. Otherwise the side, or the top score."""
        if self.has_probabilities:
            return argmax(self.probabilities(x))
        f = self.scores(x)
        return int(f[0] > 0) if len(f) == 1 else argmax(f)


@dataclass(frozen=True)
class LinearScores(_Scored):
    """One plane for two classes, or one for each class."""

    planes: list[Hyperplane]
    has_probabilities: bool = True

    def scores(self, x: Vector) -> list[Real]:
        return _finite([plane.value(x) for plane in self.planes])


@dataclass(frozen=True)
class Voting(_Scored):
    """One machine for each pair of classes. `order` and `rule` are those of its maker."""

    machines: list[Machine]
    order: list[int]
    sigmoids: Optional[list[Sigmoid]] = None
    rule: Literal["refclf", "libsvm", "sklearn"] = "refclf"

    @property
    def has_probabilities(self) -> bool:  # type: ignore[override]
        return self.sigmoids is not None

    @cached_property
    def is_exact(self) -> bool:
        return any(type(machine.intercept) is Fraction for machine in self.machines)

    @cached_property
    def pool(self) -> tuple[list[tuple[Real, ...]], list[list[int]]]:
        """The support vectors, once each, and where each machine finds its own."""
        places: dict[tuple[Real, ...], int] = {}
        kept = (m.vectors if isinstance(m, KernelMachine) else [] for m in self.machines)
        indices = [[places.setdefault(v, len(places)) for v in vectors] for vectors in kept]
        return list(places), indices

    @property
    def coupling_tolerance(self) -> float | None:
        """How far `couple` iterates. Two classes need no coupling, though scikit-learn does it."""
        if len(self.order) == 2 and self.rule != "sklearn":
            return None
        return 1e-13 if self.rule == "refclf" else 0.005 / len(self.order)

    def pair_scores(self, x: Vector) -> list[Real]:
        if self.is_exact:
            x = [Fraction(x_j) for x_j in x]
        first = self.machines[0]
        if len(self.machines) == 1 or isinstance(first, Hyperplane) or self.is_exact:
            return _finite([machine.value(x) for machine in self.machines])
        k = first.kernel.row(x, self.pool[0])
        return _finite(
            [
                machine.intercept + dot(machine.weights, [k[n] for n in indices])
                for machine, indices in zip(self.machines, self.pool[1])
                if isinstance(machine, KernelMachine)
            ]
        )

    def widened(self) -> Voting:
        """The same model with one more feature, which was zero in every training row."""
        machines: list[Machine] = [
            replace(m, coef=[*m.coef, 0])
            if isinstance(m, Hyperplane)
            else replace(m, vectors=[(*v, 0) for v in m.vectors])
            for m in self.machines
        ]
        return replace(self, machines=machines)

    def scores(self, x: Vector) -> list[Real]:
        f = self.pair_scores(x)
        return f if len(f) == 1 else tally(f, len(self.order))

    def probabilities(self, x: Vector) -> list[float]:
        logits = [s.slope * f + s.offset for s, f in zip(self.sigmoids or [], self.pair_scores(x))]
        if self.coupling_tolerance is None:
            return [expit(-logits[0]), expit(logits[0])]
        return couple(logits, self.order, self.coupling_tolerance)

    def choose(self, x: Vector) -> int:
        if self.rule == "refclf":
            return super().choose(x)
        return elect(self.pair_scores(x), self.order)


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
class Generative(_Scored):
    """4.2.1: P(y = c | x) is proportional to P(x | y = c) P(y = c) [generative-argmax]."""

    priors: list[float]
    densities: list[Union[Gaussian, GaussianBumps]]

    def scores(self, x: Vector) -> list[Real]:
        joint = [log(p) + density.log_density(x) for p, density in zip(self.priors, self.densities)]
        return _finite([joint[1] - joint[0]] if len(joint) == 2 else joint)


Model = Union[LinearScores, Voting, Generative]


def _finite(scores: list[Real]) -> list[Real]:
    if not all(abs(f) < inf for f in scores):
        raise OverflowError
    return scores
