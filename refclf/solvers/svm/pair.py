"""The SVM for one pair of classes, as it is put to the solvers, and its two kinds of answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from ...models.machines import KernelMachine, Machine
from ...textbook.hyperplane import Hyperplane
from ...textbook.kernels import AnyKernel, Linear, Polynomial
from ...textbook.linalg import Matrix, Real, Vector
from .problem import Point


@dataclass(frozen=True)
class PairProblem:
    """The data of the problem that `problem` states. The hard margin has C_n = inf."""

    X: Matrix
    y: Vector
    C: Vector
    kernel: AnyKernel
    has_intercept: bool
    unrounded: Matrix | None = None  # the caller's own numbers, if X only approximates them

    @property
    def is_hard(self) -> bool:
        return self.C[0] == inf

    @property
    def is_linear(self) -> bool:
        return self.kernel == Linear()

    @property
    def is_rational(self) -> bool:
        """Whether the kernel takes fractions to fractions, as those with finite features do."""
        return self.kernel.dimension(len(self.X[0])) < inf

    def restricted(self, rows: Sequence[int]) -> PairProblem:
        X = [self.X[n] for n in rows]
        y = [self.y[n] for n in rows]
        C = [self.C[n] for n in rows]
        return PairProblem(X, y, C, self.kernel, self.has_intercept)

    def converted(self, number: Callable[[Real], Real]) -> PairProblem:
        """The same problem in floats, or in fractions."""
        kernel = self.kernel
        if isinstance(kernel, Polynomial):
            kernel = Polynomial(kernel.degree, number(kernel.gamma), number(kernel.coef0))
        X = [tuple(map(number, x)) for x in self.X]
        C = self.C if self.is_hard else [number(C_n) for C_n in self.C]
        return PairProblem(X, self.y, C, kernel, self.has_intercept)

    def machine(self, point: Point) -> Machine:
        if point.beta is not None:
            return Hyperplane(list(point.beta), point.b)
        vectors = [tuple(x) for x, a_n in zip(self.X, point.a) if a_n]
        return KernelMachine(self.kernel, vectors, [a_n for a_n in point.a if a_n], point.b)


class Solution(NamedTuple):
    machine: Machine
    point: Point
    solver: str
    steps: int
    history: list[tuple[int, float]]
    evaluations: int = 0  # of the kernel
    doubt: float = 0.0  # how much rounding could add to the gap


class Inseparable(NamedTuple):
    """There is no hard margin: the dual rises for ever along this ray."""

    ray: Vector
