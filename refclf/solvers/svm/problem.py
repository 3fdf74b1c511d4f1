"""4.2.2 and 9.1.4: the soft and the hard margin, as one pair of problems.

Write f(x) = beta . phi(x) + b and m_n = y_n f(x_n), with y_n in -1, +1. The notes minimise
sum_n hinge(m_n) + lam ||beta||^2. Multiplied by C = 1 / (2 lam), that is

    primal   minimise  P = ||beta||^2 / 2 + sum_n C_n hinge(m_n)
    dual     maximise  D = y . a - a' K a / 2
             subject to  0 <= alpha_n <= C_n,  and sum_n a_n = 0 if b is free

where a_n = y_n alpha_n, and C_n is C times the weight of row n. The hard margin has no upper
bound on alpha, and demands every m_n >= 1. Always D <= min P <= P, so the gap (P - D) / P
bounds how far a point is from the optimum.

The solvers work with the signed a, which takes y out of their loops. The gradient of D is
the residual r = y - K a, and a is optimal when some b has r_n <= b wherever a_n can rise,
and r_n >= b wherever it can fall.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple

from ...predictors.one_vs_one import KernelMachine, Machine
from ...predictors.vectors import EPSILON, subtract
from ...textbook.hyperplane import Hyperplane
from ...textbook.kernels import Kernel, Linear, Polynomial
from ...textbook.linalg import Matrix, Real, Vector, dot
from .kernel_matrix import KernelMatrix


@dataclass(repr=False, eq=False)
class Dual:
    """Maximise y . a - a' K a / 2 over low <= a <= high. An intercept fixes sum(a)."""

    K: KernelMatrix
    y: Vector
    low: Vector
    high: Vector
    has_intercept: bool

    def residuals(self, a: Vector) -> list[Real]:
        """r = y - K a"""
        return subtract(self.y, self.K.times(a))

    def value(self, a: Vector, r: Vector) -> Real:
        """D(a), given its residuals."""
        return (dot(self.y, a) + dot(r, a)) / 2

    def free(self, a: Vector) -> list[int]:
        """The rows whose a_n can both rise and fall."""
        return [n for n, a_n in enumerate(a) if self.low[n] < a_n < self.high[n]]

    def intercept_bounds(self, a: Vector, r: Vector) -> tuple[Real, Real]:
        """The least and the most that b may be. a is optimal if least <= most."""
        origin = [] if self.has_intercept else [0]
        rising = [r_n for r_n, a_n, high in zip(r, a, self.high) if a_n < high]
        falling = [r_n for r_n, a_n, low in zip(r, a, self.low) if a_n > low]
        return max(rising + origin, default=-inf), min(falling + origin, default=inf)

    def balanced(self, a: Vector) -> list[Real]:
        """a with sum(a) = 0, if that is asked for, by moving entries towards zero."""
        a, excess = list(a), sum(a)
        if self.has_intercept and excess:
            heavy = [n for n, a_n in enumerate(a) if a_n and (a_n > 0) == (excess > 0)]
            heavy.sort(key=lambda n: (a[n] in (self.low[n], self.high[n]), -abs(a[n])))
            for n in heavy:
                cut = min(a[n], excess, key=abs)
                a[n], excess = a[n] - cut, excess - cut
        return a

    def restricted(self, rows: Sequence[int]) -> Dual:
        """The problem in some rows alone."""
        y, low, high = ([v[n] for n in rows] for v in (self.y, self.low, self.high))
        return Dual(self.K.restricted(rows), y, low, high, self.has_intercept)


class Point(NamedTuple):
    """A primal point and a feasible dual point, with the value of each."""

    a: Vector
    beta: Vector | None  # for the linear kernel; with any other, it is sum_n a_n phi(x_n)
    b: Real
    margins: Vector
    squared_norm: Real
    primal: Real
    dual: Real

    @property
    def gap(self) -> Real:
        return (self.primal - self.dual) / self.primal if 0 < self.primal < inf else inf


class SVMProblem(Dual):
    """The dual, together with its primal."""

    @classmethod
    def of(cls, K: KernelMatrix, y: Vector, C: Vector, has_intercept: bool) -> SVMProblem:
        low = [0 if y_n > 0 else -C_n for y_n, C_n in zip(y, C)]
        high = [C_n if y_n > 0 else 0 for y_n, C_n in zip(y, C)]
        return cls(K, y, low, high, has_intercept)

    @cached_property
    def C(self) -> list[Real]:
        return subtract(self.high, self.low)

    @property
    def is_hard(self) -> bool:
        return bool(self.C[0] == inf)

    def assess(self, a: Vector, r: Vector | None = None, beta: Vector | None = None) -> Point:
        """The primal point that goes with a, and the values of both.

        The optimal beta is sum_n a_n phi(x_n). A solver that has a better beta, or has r
        already, passes it.
        """
        if self.K.is_linear:
            v = self.K.data.transposed_times(a)
            beta = v if beta is None else beta
            r = subtract(self.y, self.K.data.times(beta))
            squared_norm = dot(beta, beta)
            dual = dot(self.y, a) - dot(v, v) / 2
        else:
            r = self.residuals(a) if r is None else r
            squared_norm = dot(a, subtract(self.y, r))
            dual = self.value(a, r)
        b = self.best_intercept(r)
        margins = [1 + y_n * (b - r_n) for y_n, r_n in zip(self.y, r)]
        return Point(a, beta, b, margins, squared_norm, self.primal(squared_norm, margins), dual)

    def primal(self, squared_norm: Real, margins: Vector) -> Real:
        """P. For the hard margin, a plane that separates is first scaled so that min m_n = 1."""
        if self.is_hard:
            nearest = min(margins)
            return squared_norm / nearest / nearest / 2 if nearest > 0 else inf
        return squared_norm / 2 + sum(C_n * (1 - m) for C_n, m in zip(self.C, margins) if m < 1)

    def best_intercept(self, r: Vector) -> Real:
        """The b that minimises P for a given beta; the midpoint, if there is an interval.

        Row n is on its margin at b = r_n. Far to the left the total hinge has slope
        -sum(high), from the positive rows, and passing r_n adds C_n to the slope.
        """
        if not self.has_intercept:
            return 0 * abs(r[0])
        if self.is_hard:
            positives = max(r_n for r_n, y_n in zip(r, self.y) if y_n > 0)
            negatives = min(r_n for r_n, y_n in zip(r, self.y) if y_n < 0)
            return (positives + negatives) / 2
        order = sorted(range(len(r)), key=r.__getitem__)
        slope = -sum(self.high)
        flat = 0 if self.K.is_exact else -slope * len(r) * EPSILON  # the rounding in the sum
        for n, following in zip(order, order[1:]):
            slope += self.C[n]
            if slope >= -flat:
                return r[n] if slope > flat else (r[n] + r[following]) / 2
        return r[order[-1]]


@dataclass(frozen=True)
class PairProblem:
    """The data of the problem above, for one pair of classes. The hard margin has C_n = inf."""

    X: Matrix
    y: Vector
    C: Vector
    kernel: Kernel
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
    rounding_bound: float = 0.0  # how much rounding could add to the gap


class Inseparable(NamedTuple):
    """There is no hard margin: the dual rises for ever along this ray."""

    ray: Vector
