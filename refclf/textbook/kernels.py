"""4.2.2: kernels, k(x, z) = phi(x) . phi(z) for some feature map phi."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb, dist, exp, factorial, inf, prod, sqrt
from typing import Any

from ..errors import InputError, TooLargeError
from .checks import Given, as_list, as_vector, check_kernel, check_positive, check_whole, plain
from .linalg import Matrix, Real, Vector, dot

__all__ = ["RBF", "Linear", "Polynomial", "gram"]

MAX_FEATURES = 1_000_000

KernelFunction = Callable[[Any, Any], Any]  # any k(x, z), a caller's own too


class Kernel:
    """What all kernels share. One is called as k(x, z)."""

    def _formula(self, x: Vector, z: Vector) -> Real:
        raise NotImplementedError

    def __call__(self, x: Given, z: Given) -> Real:
        x, z = as_vector(x, "x"), as_vector(z, "z")
        if len(x) != len(z):
            raise InputError(f"x has {len(x)} entries and z has {len(z)}; they must be equal")
        return self._formula(x, z)

    def row(self, x: Vector, Z: Matrix) -> list[Real]:
        """Return k(x, z) for each z in Z.

        Args:
            x: A point.
            Z: A list of points.
        """
        return [self(x, z) for z in Z]

    def dimension(self, p: int) -> float:
        """Return the number of features that phi makes, or infinity if no bound is known.

        Args:
            p: The number of columns in the data.
        """
        return inf


@dataclass(frozen=True)
class Linear(Kernel):
    """k(x, z) = x . z"""

    def _formula(self, x: Vector, z: Vector) -> Real:
        return dot(x, z)

    def dimension(self, p: int) -> int:
        return p


@dataclass(frozen=True)
class Polynomial(Kernel):
    """k(x, z) = (gamma x . z + coef0)^degree

    Args:
        degree: A whole number, 1 or more.
        gamma: The factor of x . z, above 0.
        coef0: The constant term, 0 or more. With 0, phi has only terms of the full degree.

    >>> Polynomial(degree=2, coef0=1)([1, 2], [3, 4])
    144
    """

    degree: int = 3
    gamma: Real = 1
    coef0: Real = 0

    def __post_init__(self) -> None:
        for name in ("gamma", "coef0"):
            object.__setattr__(self, name, plain(getattr(self, name)))
        check_whole(self.degree, "degree")
        check_positive(self.gamma, "gamma")
        check_positive(self.coef0, "coef0", or_zero=True)

    def _formula(self, x: Vector, z: Vector) -> Real:
        return (self.gamma * dot(x, z) + self.coef0) ** self.degree

    def features(self, x: Given) -> list[float]:
        """Return phi(x), for which phi(x) . phi(z) = k(x, z).

        With u = (sqrt(coef0), sqrt(gamma) x) and v likewise, k = (u . v)^degree. The multinomial
        theorem expands that into one term for each monomial in u.

        Args:
            x: A point.

        >>> Polynomial(degree=2, coef0=1).features([3])
        [1.0, 4.242640687119286, 9.0]
        """
        u = [sqrt(self.gamma) * x_j for x_j in as_vector(x, "x")]
        if self.dimension(len(u)) > MAX_FEATURES:
            raise TooLargeError(
                f"phi(x) would pass the limit of {MAX_FEATURES:,} features; call the kernel "
                "itself, which needs none of them"
            )
        if self.coef0:
            u.insert(0, sqrt(self.coef0))
        phi = []
        for monomial in combinations_with_replacement(range(len(u)), self.degree):
            ways = factorial(self.degree) // prod(map(factorial, Counter(monomial).values()))
            phi.append(sqrt(ways) * prod(u[j] for j in monomial))
        return phi

    def dimension(self, p: int) -> int:
        entries = p + 1 if self.coef0 else p
        return comb(entries + self.degree - 1, self.degree)


@dataclass(frozen=True)
class RBF(Kernel):
    """k(x, z) = exp(-gamma ||x - z||^2)

    Args:
        gamma: Above 0. The larger it is, the sooner k falls with distance.
    """

    gamma: float = 1.0

    def __post_init__(self) -> None:
        check_positive(self.gamma, "gamma")

    def _formula(self, x: Vector, z: Vector) -> Real:
        d = dist(x, z)
        return exp(-self.gamma * d * d)


@dataclass(frozen=True)
class Custom(Kernel):
    """A caller's own function k(x, z), held to returning finite floats."""

    function: KernelFunction

    def _formula(self, x: Vector, z: Vector) -> Real:
        return self.row(x, [z])[0]

    def row(self, x: Vector, Z: Matrix) -> list[Real]:
        values = [self.function(x, z) for z in Z]
        for value in values:
            if not hasattr(value, "__float__") or not -inf < value < inf:
                raise InputError(f"kernel returned {value!r}; it must return a finite number")
        return [float(value) for value in values]


def gram(kernel: KernelFunction, X: Given) -> list[list[Real]]:
    """K[i][j] = k(x_i, x_j). For a true kernel it is positive semidefinite.

    Args:
        kernel: A function k(x, z), such as `RBF(0.5)`.
        X: The rows, each a list of numbers.

    Returns:
        K, as a list of rows.

    >>> gram(Linear(), [[1, 0], [1, 1]])
    [[1, 1], [1, 2]]
    """
    check_kernel(kernel)
    rows = as_list(X, "X")
    return [[kernel(x, z) for z in rows] for x in rows]
