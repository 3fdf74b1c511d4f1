"""4.2.2: kernels, k(x, z) = phi(x) . phi(z) for some feature map phi.

A kernel is called as `k(x, z)`; `k.row(x, Z)` gives its values against many points at once.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement, repeat
from math import exp, factorial, prod, sqrt
from typing import Union

from .errors import InputError
from .linalg import Matrix, Real, Vector, as_lists, distance, times

__all__ = ["RBF", "Linear", "Polynomial", "gram"]


class Kernel:
    """What all kernels share."""

    def row(self, x: Vector, Z: Matrix) -> list[Real]:
        """k(x, z) for each z in Z."""
        raise NotImplementedError

    def __call__(self, x: Vector, z: Vector) -> Real:
        if len(x) != len(z):
            raise InputError(f"x has {len(x)} entries and z has {len(z)}; they must be equal")
        return self.row(as_lists(x), [as_lists(z)])[0]


@dataclass(frozen=True)
class Linear(Kernel):
    """k(x, z) = x . z"""

    def row(self, x: Vector, Z: Matrix) -> list[Real]:
        return times(Z, x)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """k(x, z) = (gamma x . z + coef0)^degree

    >>> Polynomial(degree=2, coef0=1)([1, 2], [3, 4])
    144
    """

    degree: int = 3
    gamma: Real = 1
    coef0: Real = 0

    def row(self, x: Vector, Z: Matrix) -> list[Real]:
        gamma, coef0, degree = self.gamma, self.coef0, self.degree
        return [(gamma * x_z + coef0) ** degree for x_z in times(Z, x)]

    def features(self, x: Vector) -> list[float]:
        """phi(x), with phi(x) . phi(z) = k(x, z).

        With u = (sqrt(coef0), sqrt(gamma) x) and v likewise, k = (u . v)^degree. The
        multinomial theorem expands that into one term for each monomial in u.

        >>> Polynomial(degree=2, coef0=1).features([3])
        [1.0, 4.242640687119286, 9.0]
        """
        if min(self.gamma, self.coef0) < 0:
            raise InputError("with a negative gamma or coef0 there is no real feature map")
        u = [sqrt(self.coef0)] * bool(self.coef0) + [sqrt(self.gamma) * x_j for x_j in x]
        phi = []
        for monomial in combinations_with_replacement(range(len(u)), self.degree):
            ways = factorial(self.degree) // prod(map(factorial, Counter(monomial).values()))
            phi.append(sqrt(ways) * prod(u[j] for j in monomial))
        return phi


@dataclass(frozen=True)
class RBF(Kernel):
    """k(x, z) = exp(-gamma ||x - z||^2)"""

    gamma: float = 1.0

    def row(self, x: Vector, Z: Matrix) -> list[Real]:
        minus_gamma = -self.gamma
        return [exp(minus_gamma * d * d) for d in map(distance, repeat(tuple(x)), Z)]


@dataclass(frozen=True)
class Custom(Kernel):
    """A caller's own function k(x, z)."""

    function: Callable[[Vector, Vector], Real]

    def row(self, x: Vector, Z: Matrix) -> list[Real]:
        values = [self.function(x, z) for z in Z]
        for value in values:
            if not hasattr(value, "__float__") or value - value != 0:
                raise InputError(f"kernel returned {value!r}; it must return a finite number")
        return [float(value) for value in values]


AnyKernel = Union[Linear, Polynomial, RBF, Custom]


def gram(kernel: Callable[[Vector, Vector], Real], X: Matrix) -> list[list[Real]]:
    """K[i][j] = k(x_i, x_j). For a true kernel it is positive semidefinite.

    >>> gram(Linear(), [[1, 0], [1, 1]])
    [[1, 1], [1, 2]]
    """
    X = as_lists(X)
    return [[kernel(x, z) for z in X] for x in X]
