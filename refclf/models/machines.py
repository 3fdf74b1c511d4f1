"""SVMs and perceptrons as predictors: a machine for each pair of classes, and their votes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, log
from operator import mul
from typing import Literal, Optional, Union

from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import AnyKernel, Linear
from ..textbook.linalg import Real, Vector, as_fraction, dot
from .kernels import kernel_row
from .scores import Scored, finite
from .sparse import score
from .vectors import is_fraction
from .voting import clipped, couple, elect, tally


@dataclass(frozen=True)
class KernelMachine:
    """4.2.2: f(x) = b + sum_n alpha_n y_n k(x, x_n), over the support vectors."""

    kernel: AnyKernel
    vectors: list[tuple[Real, ...]]
    weights: list[Real]  # alpha_n y_n
    intercept: Real

    def value(self, x: Vector) -> Real:
        return self.intercept + dot(self.weights, kernel_row(self.kernel, x, self.vectors))


Machine = Union[Hyperplane, KernelMachine]
Rule = Literal["refclf", "libsvm", "sklearn"]


def kernel_of(machine: Machine) -> AnyKernel:
    return Linear() if isinstance(machine, Hyperplane) else machine.kernel


@dataclass(frozen=True)
class Sigmoid:
    """Platt's calibration: a score f has the log-odds slope f + offset."""

    slope: float
    offset: float


@dataclass(frozen=True)
class Voting(Scored):
    """One machine for each pair of classes. `order` and `rule` are those of its maker."""

    machines: list[Machine]
    order: list[int]
    sigmoids: Optional[list[Sigmoid]] = None
    rule: Rule = "refclf"

    @property
    def kernel(self) -> AnyKernel:
        return kernel_of(self.machines[0])

    @property
    def takes_sparse_rows(self) -> bool:  # type: ignore[override]
        return isinstance(self.machines[0], Hyperplane) and not self.is_exact

    @property
    def has_probabilities(self) -> bool:  # type: ignore[override]
        return self.sigmoids is not None

    @cached_property
    def is_exact(self) -> bool:
        return any(is_fraction(machine.intercept) for machine in self.machines)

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

    def raw(self, x: Vector) -> list[Real]:
        if self.is_exact:
            x = [as_fraction(x_j) for x_j in x]
        vectors, places = self.pool
        k = kernel_row(self.kernel, x, vectors) if vectors else []
        return finite(
            [
                score(machine, x)
                if isinstance(machine, Hyperplane)
                else machine.intercept + sum(map(mul, machine.weights, map(k.__getitem__, own)))
                for machine, own in zip(self.machines, places)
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

    def scores(self, raw: Vector) -> Vector:
        return raw if len(raw) == 1 else tally(raw, len(self.order))

    def logits(self, raw: Vector) -> list[Real]:
        """The calibrated log-odds of each pair."""
        return [s.slope * f + s.offset for s, f in zip(self.sigmoids or [], raw)]

    def probabilities(self, raw: Vector) -> list[float]:
        if self.coupling_tolerance is not None:
            return couple(self.logits(raw), self.order, self.coupling_tolerance)
        p = super().probabilities(raw)
        return [clipped(p_k) for p_k in p] if self.rule == "libsvm" else p

    def log_probabilities(self, raw: Vector) -> list[float]:
        if len(self.order) == 2 and self.rule == "refclf":
            return super().log_probabilities(raw)
        return [log(p) if p > 0 else -inf for p in self.probabilities(raw)]

    def choose(self, raw: Vector) -> int:
        if self.rule == "refclf":
            return super().choose(raw)
        return elect(raw, self.order)
