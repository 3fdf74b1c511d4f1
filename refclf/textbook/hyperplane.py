"""9.1.1 to 9.1.4: hyperplanes, their sides, distances and margins."""

from __future__ import annotations

from dataclasses import dataclass
from typing import SupportsFloat

from ..errors import InputError
from .checks import Given, GivenVector, as_points, as_vector
from .linalg import Real, dot, norm
from .losses import hinge


@dataclass(frozen=True)
class Hyperplane:
    """The points x with beta_0 + beta . x = 0.

    Args:
        coef: beta, which is perpendicular to the plane. A soft margin can end at beta = 0, so that
            is allowed, although it defines no plane.
        intercept: beta_0, the score at the origin.

    >>> plane = Hyperplane([3, 4], -5)
    >>> plane.value([3, 4]), plane.side([0, 0]), plane.signed_distance([3, 4])
    (20, -1, 4.0)
    """

    coef: list[Real]
    intercept: Real = 0

    def __init__(self, coef: GivenVector, intercept: SupportsFloat = 0) -> None:
        object.__setattr__(self, "coef", as_vector(coef, "coef"))
        object.__setattr__(self, "intercept", *as_vector([intercept], "intercept"))

    def value(self, x: GivenVector) -> Real:
        """Return the score f(x) = beta_0 + beta . x.

        It is 0 on the plane [hyperplane-equation], and changes only along beta [normal-vector].

        Args:
            x: A point.
        """
        x = as_vector(x, "x")
        if len(x) != len(self.coef):
            raise InputError(f"x has {len(x)} entries; give {len(self.coef)}, as coef has")
        return self.intercept + dot(self.coef, x)

    def side(self, x: GivenVector) -> int:
        """Return the sign of f(x): +1 or -1 off the plane, and 0 on it [hyperplane-sides].

        As a classifier [side-classifier] it needs a rule for the zeros [sign-rule].

        Args:
            x: A point.
        """
        f = self.value(x)
        return int(f > 0) - int(f < 0)

    def signed_distance(self, x: GivenVector) -> float:
        """Return f(x) / ||beta||, the distance to the plane with the sign of the side
        [unit-distance].

        Args:
            x: A point.
        """
        return self.value(x) / self._length()

    def normalized(self) -> Hyperplane:
        """Return the same plane with ||beta|| = 1, as 9.1.4 writes it."""
        length = self._length()
        return Hyperplane([beta_j / length for beta_j in self.coef], self.intercept / length)

    def separates(self, X: Given, y: Given) -> bool:
        """Return whether y_n f(x_n) > 0 for every n [separation-combined].

        If one plane does, so do infinitely many [infinitely-many]; through the origin that takes
        two dimensions or more [origin-infinitely-many].

        Args:
            X: The rows, each a list of numbers.
            y: The label of each row, -1 or +1.
        """
        return all(m > 0 for m in self._margins(X, y))

    def margin(self, X: Given, y: Given) -> float:
        """Return M = min_n y_n f(x_n) / ||beta|| [m-is-margin].

        If M > 0, every point is on its own side and at least M away [mmc-constraint]. No plane has
        that if the classes overlap [mmc-needs-linear] [hard-needs-separable].

        Args:
            X: The rows, each a list of numbers.
            y: The label of each row, -1 or +1.
        """
        return min(self._margins(X, y)) / self._length()

    def slacks(self, X: Given, y: Given) -> list[Real]:
        """Return xi_n = max(1 - y_n f(x_n), 0) for each row, as in 4.2.2.

        A slack is positive inside the margin [slack-positive] and at least 1 for a mistake
        [slack-above-one], so their sum bounds the number of mistakes [slack-sum].

        Args:
            X: The rows, each a list of numbers.
            y: The label of each row, -1 or +1.
        """
        return [hinge(m) for m in self._margins(X, y)]

    def _margins(self, X: Given, y: Given) -> list[Real]:
        """m_n = y_n f(x_n)"""
        return [y_n * self.value(x_n) for x_n, y_n in zip(*as_points(X, y))]

    def _length(self) -> float:
        if not any(self.coef):
            raise InputError("coef is zero, so there is no plane to measure a distance from")
        return norm(self.coef)
