"""SVMs and perceptrons as predictors: a machine for each pair of classes, and their votes.

A machine is a `Hyperplane` or a `KernelMachine`. Its score is positive for the second class of its
pair.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, log
from operator import mul
from typing import Literal, Optional, Union

from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import Custom, Kernel, Linear
from ..textbook.linalg import Matrix, Real, Vector, as_fraction, dot
from ..textbook.links import expit
from .kernels import kernel_row
from .scores import Predictor, finite
from .vectors import is_fraction, score


@dataclass(frozen=True)
class KernelMachine:
    """4.2.2: f(x) = b + sum_n alpha_n y_n k(x, x_n), over the support vectors."""

    kernel: Kernel
    vectors: list[tuple[Real, ...]]
    weights: list[Real]  # alpha_n y_n
    intercept: Real

    def value(self, x: Vector) -> Real:
        return self.intercept + dot(self.weights, kernel_row(self.kernel, x, self.vectors))


Machine = Union[Hyperplane, KernelMachine]
Rule = Literal["refclf", "libsvm", "sklearn"]


def kernel_of(machine: Machine) -> Kernel:
    return Linear() if isinstance(machine, Hyperplane) else machine.kernel


@dataclass(frozen=True)
class Sigmoid:
    """Platt's calibration: a score f has the log-odds `slope * f + offset`."""

    slope: float
    offset: float


@dataclass(frozen=True)
class OneVsOne(Predictor):
    """One machine for each pair of classes.

    `order` and `rule` say how the library that fitted it orders the classes and breaks ties.
    """

    machines: list[Machine]
    order: list[int]
    sigmoids: Optional[list[Sigmoid]] = None
    rule: Rule = "refclf"

    @property
    def kernel(self) -> Kernel:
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
        """The distinct support vectors of all the machines, and each machine's indices into that
        list.
        """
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

    def raw_scores(self, x: Vector) -> list[Real]:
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

    def prepare(self, rows: Matrix, unseen: Matrix) -> tuple[Predictor, Iterable[Vector]]:
        """An unseen feature was zero in every support vector, and a kernel may depend on that.

        A caller's own kernel is given only the columns that it was trained on.
        """
        if not unseen or isinstance(self.kernel, (Linear, Custom)):
            return super().prepare(rows, unseen)
        zeros = (0,) * max(map(len, unseen))
        machines = [m for m in self.machines if isinstance(m, KernelMachine)]
        wider = [replace(m, vectors=[(*v, *zeros) for v in m.vectors]) for m in machines]
        points = ((*x, *values, *zeros[len(values) :]) for x, values in zip(rows, unseen))
        return replace(self, machines=[*wider]), points

    def scores(self, raw: Vector) -> Vector:
        return raw if len(raw) == 1 else vote_scores(raw, len(self.order))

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
        return libsvm_vote(raw, self.order)


def pairs(n_classes: int) -> list[tuple[int, int]]:
    """(0, 1), (0, 2), ..., (1, 2), ..."""
    return [(i, j) for i in range(n_classes) for j in range(i + 1, n_classes)]


def vote_scores(scores: Vector, n_classes: int) -> list[Real]:
    """Each class's votes, plus its summed scores squeezed into (-1/3, 1/3) to break ties.

    This is refclf's own rule: the highest wins. An exported module has a copy of it.
    """
    votes = [0] * n_classes
    sums: list[Real] = [0] * n_classes
    for (i, j), f in zip(pairs(n_classes), scores):
        votes[j if f > 0 else i] += 1
        sums[i] -= f
        sums[j] += f
    return [vote + total / (3 * (abs(total) + 1)) for vote, total in zip(votes, sums)]


def libsvm_vote(scores: Vector, order: list[int]) -> int:
    """LIBSVM's rule: a zero votes for the later class in `order`; a tie goes to the earlier."""
    votes = [0] * len(order)
    for (i, j), f in zip(pairs(len(order)), scores):
        votes[j if f > 0 else i if f < 0 else max(i, j, key=order.index)] += 1
    return max(order, key=lambda k: votes[k])


def clipped(p: float) -> float:
    """A pair's probability, within LIBSVM's limits."""
    return min(max(p, 1e-7), 1 - 1e-7)


def couple(logits: Vector, order: list[int], tolerance: float) -> list[float]:
    """The p whose ratios p_i / (p_i + p_j) come nearest to each pair's probability r_ij.

    This is the second method of Wu, Lin and Weng (2004): minimise p' Q p, the sum over pairs
    of (r_ji p_i - r_ij p_j)^2, with sum(p) = 1, one class at a time. At the minimum every
    entry of Q p equals p' Q p.
    """
    K = len(order)
    Q, p = [[0.0] * K for _ in order], [1 / K] * K
    for (i, j), logit in zip(pairs(K), logits):
        r_ji = clipped(expit(logit))  # it keeps Q[k][k] above zero
        Q[i][i] += r_ji * r_ji
        Q[j][j] += (1 - r_ji) * (1 - r_ji)
        Q[i][j] = Q[j][i] = -r_ji * (1 - r_ji)
    for _ in range(max(100, K)):
        Qp = [sum(q * p_j for q, p_j in zip(row, p)) for row in Q]
        pQp = sum(p_k * Qp_k for p_k, Qp_k in zip(p, Qp))
        if max(abs(Qp_k - pQp) for Qp_k in Qp) < tolerance:
            break
        for k in order:
            change = (sum(p_j * Qp_j for p_j, Qp_j in zip(p, Qp)) - Qp[k]) / Q[k][k]
            p[k] += change
            p = [p_j / (1 + change) for p_j in p]
            Qp = [(Qp_j + change * q) / (1 + change) for Qp_j, q in zip(Qp, Q[k])]
    return p
