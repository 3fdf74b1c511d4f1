"""4.2.1: from a real score to a probability, and back.

Each function exponentiates only numbers that are at most zero, so none overflows.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, inf, log, log1p

from ..errors import InputError
from .checks import as_vector, check_probability
from .linalg import Number, Scalar


def expit(f: Scalar) -> float:
    """Expit(f) = e^f / (1 + e^f), which lies strictly between 0 and 1 [expit-range].

    A double rounds it to 1 above f = 36.7 and to 0 below f = -745.1.

    Args:
        f: Any score.

    Returns:
        The probability whose log-odds are f.

    >>> expit(0), expit(-1000), expit(1000)
    (0.5, 0.0, 1.0)
    """
    if f >= 0:
        return 1 / (1 + exp(-f))
    return exp(f) / (1 + exp(f))


def logit(p: Scalar) -> float:
    """Logit(p) = log(p / (1 - p)), the inverse of `expit` [logit-inverse].

    Args:
        p: A probability.

    Returns:
        Its log-odds.

    >>> logit(0.5), logit(0), logit(1)
    (0.0, -inf, inf)
    """
    check_probability(p, "p")
    if p in (0, 1):
        return inf if p else -inf
    if 0.25 < p < 0.75:  # the odds are near 1, and rounding them would cost the small logarithm
        return log1p((2 * p - 1) / (1 - p))
    return log(p / (1 - p))


def softplus(f: Number) -> float:
    """softplus(f) = log(1 + e^f). Its derivative is `expit`.

    Args:
        f: Any score.

    Returns:
        A smooth version of max(f, 0).

    >>> softplus(1000)
    1000.0
    """
    return f + log1p(exp(-f)) if f > 0 else log1p(exp(f))


def softmax(scores: Sequence[Scalar]) -> list[float]:
    """softmax(f)_k = e^f_k / sum_j e^f_j: `expit` for any number of classes.

    Args:
        scores: One score for each class.

    Returns:
        One probability for each class.

    >>> softmax([1000, 1000])
    [0.5, 0.5]
    """
    scores = as_vector(scores, "scores")
    if not scores:
        raise InputError("scores is empty; softmax needs at least one")
    top = max(scores)
    powers = [exp(f - top if f != top else 0) for f in scores]  # inf - inf is no number
    total = sum(powers)
    return [power / total for power in powers]


def log_sum_exp(scores: Sequence[float]) -> float:
    """log(sum_k e^f_k): `softplus` for any number of classes. Its gradient is `softmax`."""
    *others, top = sorted(scores)
    return top + log1p(sum(exp(f - top) for f in others)) if abs(top) < inf else top
