"""4.2.1: the generative view. Model how each class spreads its points, and turn that round."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..errors import InputError
from .checks import check_distribution, check_mapping, check_positive
from .linalg import Real, Vector


def posterior(
    x: Any, priors: Mapping[Any, Any], densities: Mapping[Any, Callable[[Any], Any]]
) -> dict[Any, Real]:
    """P(y = c | x) = P(x | y = c) P(y = c) / P(x), where P(x) is the sum of the numerators.

    P(x) is the same for every class, so the best guess has the largest numerator
    [generative-argmax].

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
