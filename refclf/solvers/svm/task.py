"""A two-class SVM problem, in the caller's own numbers, and its two kinds of answer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ...models.machines import KernelMachine, Machine
from ...textbook.hyperplane import Hyperplane
from ...textbook.kernels import AnyKernel, Polynomial
from ...textbook.linalg import Matrix, Vector
from .problem import Point


@dataclass(frozen=True)
class Task:
    """A two-class problem, as `problems.svm` states it. The hard margin has C_n = inf."""

    X: Matrix
    y: Vector
    C: Vector
    kernel: AnyKernel
    has_intercept: bool

    def rounded(self) -> Task:
        """The same task in floats."""
        kernel = self.kernel
        if isinstance(kernel, Polynomial):
            kernel = Polynomial(kernel.degree, float(kernel.gamma), float(kernel.coef0))
        X, C = [tuple(map(float, x)) for x in self.X], [float(C_n) for C_n in self.C]
        return Task(X, self.y, C, kernel, self.has_intercept)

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
