"""4.2.1 and 4.2.2: the losses, each beside its derivative."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum, inf, log, log1p

from ..errors import InputError
from .checks import as_vector, check_distribution, check_probability, check_zero_or_one
from .linalg import Number, Real, Scalar
from .links import expit, softplus


def zero_one_loss(guess: object, y: object) -> int:
    """L(guess, y) = I(guess != y) [zo-indicator-sum].

    Args:
        guess: The predicted label.
        y: The true label.

    Returns:
        1 for a mistake, and otherwise 0.

    >>> zero_one_loss("cat", "dog")
    1
    """
    return int(guess != y)


def cross_entropy(p: Scalar, y: int) -> float:
    """L(p, y) = -y log p - (1 - y) log(1 - p), for y in 0, 1 [ce-expanded].

    This is minus the log of the probability that p gives to y [ce-nll], and also
    -y Logit(p) - log(1 - p) [ce-log-odds]. Certainty in the wrong label costs infinity.

    Args:
        p: The predicted probability that y is 1.
        y: The true label.

    Returns:
        The loss, in nats.

    >>> cross_entropy(1.0, 1), cross_entropy(1.0, 0)
    (0.0, inf)
    """
    check_probability(p, "p")
    check_zero_or_one(y)
    if p in (0, 1):
        return 0.0 if p == y else inf
    return -log(p) if y else -log1p(-p)


def cross_entropy_derivative(p: float, y: int) -> float:
    """dL/dp = -y / p + (1 - y) / (1 - p)"""
    check_probability(p, "p")
    check_zero_or_one(y)
    if y:
        return -1 / p if p else -inf
    return 1 / (1 - p) if p < 1 else inf


def cross_entropy_from_logit(f: Number, y: int) -> float:
    """L(Expit(f), y) = -y f + log(1 + e^f), for y in 0, 1 [ce-simplification].

    The notes print a minus before the log. It comes from a sign lost where Expit(f) is put
    for p [ce-substitution], which the next line inherits [ce-step-2].

    At y = 1 the two terms cancel for large f, so this evaluates their sum, log(1 + e^-f).

    Args:
        f: The predicted log-odds that y is 1.
        y: The true label.

    Returns:
        The loss, in nats.

    >>> cross_entropy_from_logit(-100.0, 1)
    100.0
    """
    check_zero_or_one(y)
    return softplus(-f if y else f)


def cross_entropy_from_logit_derivative(f: float, y: int) -> float:
    """dL/df = Expit(f) - y"""
    check_zero_or_one(y)
    return -expit(-f) if y else expit(f)


def entropy(q: Sequence[float]) -> float:
    """H(q) = -sum_k q_k log q_k"""
    return -fsum(q_k * log(q_k) for q_k in q if q_k)


def kl_divergence(q: Sequence[Scalar], p: Sequence[Scalar]) -> float:
    """KL(q || p) = sum_k q_k log(q_k / p_k).

    If labels follow q, the mean cross-entropy of p is H(q) + KL(q || p) [ce-kl].

    Args:
        q: The true probability of each class.
        p: The predicted probability of each class.

    Returns:
        The divergence in nats, which is zero only if p is q.

    >>> kl_divergence([0.5, 0.5], [0.5, 0.5]), kl_divergence([0.5, 0.5], [1, 0])
    (0.0, inf)
    """
    q, p = as_vector(q, "q"), as_vector(p, "p")
    if len(q) != len(p):
        raise InputError(
            f"q has {len(q)} probabilities and p has {len(p)}; give one for each class"
        )
    check_distribution(q, "q")
    check_distribution(p, "p")
    return fsum(q_k * (log(q_k) - log(p_k)) if p_k else inf for q_k, p_k in zip(q, p) if q_k)


def hinge(margin: Number) -> Number:
    """max(1 - m, 0), where the margin m is the score times a label of -1 or +1.

    Args:
        margin: m = y f(x).

    Returns:
        The loss, in the same kind of number as the margin.

    >>> hinge(3), hinge(0.25)
    (0, 0.75)
    """
    return type(margin)(0) if margin >= 1 else 1 - margin


def hinge_subgradient(margin: Real) -> int:
    """A slope of `hinge`. At the kink, m = 1, anything from -1 to 0 would do."""
    return -1 if margin < 1 else 0
