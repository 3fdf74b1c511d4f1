"""SVMs and perceptrons as predictors: a machine for each pair of classes, and their votes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, Optional, Union

from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import AnyKernel
from ..textbook.linalg import Real, Vector, dot
from ..textbook.links import expit
from .scores import Scored, finite
from .vectors import kernel_row
from .voting import couple, elect, tally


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
            return finite([machine.value(x) for machine in self.machines])
        k = kernel_row(first.kernel, x, self.pool[0])
        return finite(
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
