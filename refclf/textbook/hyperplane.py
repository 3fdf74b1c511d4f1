"""9.1.1 to 9.1.4: hyperplanes, their sides, distances and margins."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from .checks import Given, as_points, as_vector
from .linalg import Real, dot, norm
from .losses import hinge


@dataclass(frozen=True)
class Hyperplane:
    """The points x with beta_0 + beta . x = 0.

    `coef` is beta, which is perpendicular to the plane, and `intercept` is beta_0. A soft margin
    can end at beta = 0, so that is allowed, though it is no plane.

    >>> plane = Hyperplane([3, 4], -5)
    >>> plane.value([3, 4]), plane.side([0, 0]), plane.signed_distance([3, 4])
    (20, -1, 4.0)
    """

    coef: list[Real]
    intercept: Real = 0

    def __init__(self, coef: Given, intercept: Any = 0) -> None:
        object.__setattr__(self, "coef", as_vector(coef, "coef"))
        object.__setattr__(self, "intercept", *as_vector([intercept], "intercept"))

    def value(self, x: Given) -> Real:
        """f(x) = beta_0 + beta . x

        It is 0 on the plane [hyperplane-equation], and changes only along beta [normal-vector].
        """
        x = as_vector(x, "x")
        if len(x) != len(self.coef):
            raise InputError(f"x has {len(x)} entries; give {len(self.coef)}, as coef has")
        return self.intercept + dot(self.coef, x)

    def side(self, x: Given) -> int:
        """The sign of f(x): +1 or -1 off the plane, and 0 on it [hyperplane-sides].

        As a classifier [side-classifier] it needs a rule for the zeros [sign-rule].
        """
        f = self.value(x)
        return int(f > 0) - int(f < 0)

    def signed_distance(self, x: Given) -> float:
        """f(x) / ||beta||: the distance to the plane, with the sign of the side [unit-distance]."""
        return self.value(x) / self._length()

    def normalized(self) -> Hyperplane:
        """The same plane with ||beta|| = 1, as 9.1.4 writes it."""
        length = self._length()
        return Hyperplane([beta_j / length for beta_j in self.coef], self.intercept / length)

    def separates(self, X: Given, y: Given) -> bool:
        """Whether y_n f(x_n) > 0 for every n [separation-combined].

        If one plane does, so do infinitely many [infinitely-many]; through the origin that
        takes two dimensions or more [origin-infinitely-many].
        """
        return all(m > 0 for m in self._margins(X, y))

    def margin(self, X: Given, y: Given) -> float:
        """M = min_n y_n f(x_n) / ||beta|| [m-is-margin].

        If M > 0, every point is on its own side and at least M away [mmc-constraint]. No plane
        has that if the classes overlap [mmc-needs-linear] [hard-needs-separable].
        """
        return min(self._margins(X, y)) / self._length()

    def slacks(self, X: Given, y: Given) -> list[Real]:
        """xi_n = max(1 - y_n f(x_n), 0), of 4.2.2.

        A slack is positive inside the margin [slack-positive] and at least 1 for a mistake
        [slack-above-one], so their sum bounds the number of mistakes [slack-sum].
        """
        return [hinge(m) for m in self._margins(X, y)]

    def _margins(self, X: Given, y: Given) -> list[Real]:
        """m_n = y_n f(x_n)"""
        return [y_n * self.value(x_n) for x_n, y_n in zip(*as_points(X, y))]

    def _length(self) -> float:
        if not any(self.coef):
            raise InputError("coef is zero, so there is no plane to measure a distance from")
        return norm(self.coef)
