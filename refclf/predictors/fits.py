"""The fits that carry a certificate. The estimators make these, and the checker reads them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional, Union

from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real
from .one_vs_one import Machine, Sigmoid
from .vectors import SparseRow


@dataclass(frozen=True)
class PairFit:
    machine: Machine
    converged: bool


@dataclass(frozen=True)
class MarginFit(PairFit):
    """The machine is the primal point, and alpha the dual: together, the certificate."""

    rows: list[int]
    alpha: list[Real]
    slacks: list[Real]
    squared_norm: Real
    primal: Real  # on LIBSVM's scale
    gap: Real
    solver: str
    steps: int
    kernel_evaluations: int
    history: list[tuple[int, float]]
    sigmoid: Optional[Sigmoid] = None
    vectors: Optional[list[Union[tuple[Real, ...], SparseRow]]] = None  # those of a plane
    total_slack: Optional[Real] = None  # in a plane's model file, which has no `slacks`

    @property
    def support(self) -> list[int]:
        return [n for n, alpha_n in zip(self.rows, self.alpha) if alpha_n]


@dataclass(frozen=True)
class LogisticFit:
    """The planes are the certificate too: their own probabilities are the dual point."""

    planes: list[Hyperplane]
    objective: float
    gap: float
    converged: bool
    history: list[tuple[int, float]]
    omitted: list[int]  # collinear columns, held at zero
    standard_errors: Optional[list[list[float]]]
    null_deviance: float
    covariance: Optional[list[list[float]]] = None
    n_observations: Optional[int] = None  # the sum of the weights, if those are counts
