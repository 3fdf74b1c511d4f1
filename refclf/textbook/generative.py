"""4.2.1: the generative view. Model how each class spreads its points, and turn that round."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import exp, pi, sqrt
from typing import Any

from ..errors import InputError
from .checks import (
    Given,
    GivenVector,
    as_list,
    as_point,
    as_sample,
    check_distribution,
    check_mapping,
    check_positive,
)
from .linalg import Real, Scalar, Vector, dot, plus_multiple, solve

Density = Callable[[GivenVector], float]


def posterior(
    x: Any, priors: Mapping[Any, Any], densities: Mapping[Any, Callable[[Any], Any]]
) -> dict[Any, Real]:
    """P(y = c | x) = P(x | y = c) P(y = c) / P(x), where P(x) is the sum of the numerators.

    P(x) is the same for every class, so the best guess has the largest numerator
    [generative-argmax].

    Args:
        x: The point to classify.
        priors: A mapping from each label c to P(y = c).
        densities: A mapping from each label c to the function x -> P(x | y = c).

    Returns:
        A dict from each label c to P(y = c | x).

    >>> uniform = {"narrow": lambda x: 1 if 0 < x < 1 else 0, "wide": lambda x: 1 / 3}
    >>> posterior(0.5, {"narrow": 0.5, "wide": 0.5}, uniform)
    {'narrow': 0.75, 'wide': 0.25}
    """
    check_mapping(priors, "priors")
    check_mapping(densities, "densities")
    check_distribution([p for _, p in priors.items()], "priors")
    joint: dict[Any, Real] = {}
    for c, prior in priors.items():
        if not callable(densities.get(c)):
            raise InputError(f"densities has no function for the label {c!r}; give one")
        density = densities[c](x)
        check_positive(density, f"the density of {c!r}", or_zero=True)
        joint[c] = density * prior
    total = sum(joint.values())
    if total == 0:
        raise InputError(f"P(x) is zero at x = {x!r}, so there is no posterior")
    return {c: joint[c] / total for c in joint}


def class_frequencies(counts: Vector) -> list[Real]:
    """P(y = c) is estimated by the share of the rows that are in class c [prior-frequency].

    >>> class_frequencies([1, 3])
    [0.25, 0.75]
    """
    return [count / sum(counts) for count in counts]


def class_priors(y: Given) -> dict[Any, Real]:
    """Return a dict from each label to its proportion of the rows, which estimates P(y = c).

    Args:
        y: The label of each row.

    >>> class_priors(["spam", "ham", "spam", "spam"])
    {'ham': 0.25, 'spam': 0.75}
    """
    y = as_list(y, "y")
    classes = sorted(set(y))
    return dict(zip(classes, class_frequencies([y.count(c) for c in classes])))


def normal_density(points: Given) -> Density:
    """Return the normal density with the points' mean mu and unbiased covariance S:

        P(x) = exp(-(x - mu)' S^-1 (x - mu) / 2) / sqrt((2 pi)^p det S)

    With one of these for each class, `posterior` is quadratic discriminant analysis.

    Args:
        points: The rows of one class. They must spread in every direction, so that S^-1 exists.

    >>> density = normal_density([[-1], [0], [1]])  # mu = 0 and S = 1
    >>> round(density([0]), 4)
    0.3989
    """
    X = as_sample(points)
    N, p = len(X), len(X[0])
    mu = [sum(column) / N for column in zip(*X)]
    deviations = [[x_j - mu_j for x_j in column] for column, mu_j in zip(zip(*X), mu)]
    S = [[dot(u, v) / max(N - 1, 1) for v in deviations] for u in deviations]
    # det S is the product of the variances that each column has left, given the earlier ones.
    determinant = 1.0
    for j in range(p):
        slopes = solve([row[:j] for row in S[:j]], S[j][:j]) or []
        variance_left = S[j][j] - dot(slopes, S[j])
        if not variance_left > 1e-12 * S[j][j]:
            raise InputError(f"the points have no spread of their own in column {j}; add points")
        determinant *= variance_left

    def density(x: GivenVector) -> float:
        d = plus_multiple(as_point(x, p), -1, mu)
        return exp(-dot(d, solve(S, d) or []) / 2) / sqrt((2 * pi) ** p * determinant)

    return density


def kernel_density(points: Given, bandwidth: Scalar) -> Density:
    """Return the mean of a normal bump at each point, with standard deviation h:

        P(x) = mean_n exp(-||x - x_n||^2 / (2 h^2)) / (sqrt(2 pi) h)^p

    With one of these for each class, `posterior` is the kernel density classifier.

    Args:
        points: The rows of one class.
        bandwidth: h, in the units of the data. A larger h gives a smoother density.

    >>> round(kernel_density([[-1], [1]], bandwidth=1)([0]), 4)
    0.242
    """
    X = as_sample(points)
    check_positive(bandwidth, "bandwidth")
    h, p = float(bandwidth), len(X[0])

    def density(x: GivenVector) -> float:
        x = as_point(x, p)
        differences = [plus_multiple(x, -1, x_n) for x_n in X]
        bumps = [exp(-dot(d, d) / (2 * h * h)) for d in differences]
        return sum(bumps) / len(X) / (sqrt(2 * pi) * h) ** p

    return density
