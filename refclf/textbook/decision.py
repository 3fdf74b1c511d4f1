"""4.2.1: the best guess, given the probability of each class."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from .checks import as_list, as_vector, check_distribution, check_mapping
from .linalg import Real
from .losses import zero_one_loss

Posterior = Mapping[Any, Any]  # label -> P(y = label | x)
LossMatrix = Any  # loss[guess][truth], as nested mappings or, for labels 0, 1, ..., lists


def expected_loss(guess: Any, posterior: Posterior, loss: LossMatrix = None) -> Real:
    """sum_c loss[guess][c] P(y = c | x). A loss on labels is a table [loss-matrix].

    Under zero-one loss, the default, this is 1 - P(y = guess | x). The notes reach it by
    three lines that need fixing: the expectation must be given x [zo-risk-1], so must the
    probability [zo-risk-2], and one "1 -" is too many [zo-risk-3].

    Args:
        guess: The decision to assess.
        posterior: A mapping from each label c to P(y = c | x).
        loss: The cost of each decision, as `loss[guess][truth]`. By default every mistake costs 1.

    Returns:
        The mean cost of that guess.

    >>> expected_loss("spam", {"ham": 0.25, "spam": 0.75})
    0.25
    """
    _check_posterior(posterior)
    if loss is None:
        return sum(zero_one_loss(guess, c) * p for c, p in posterior.items())
    return sum(_entry(loss, guess, c) * p for c, p in posterior.items())


def bayes_decision(posterior: Posterior, loss: LossMatrix = None) -> Any:
    """The guess of least expected loss [zo-maximizer]; in a tie, the first in sorted order.

    Under zero-one loss it is the most probable class [bayes-rule]. A loss matrix may have
    rows for guesses that are not classes, such as "ask someone".

    Args:
        posterior: A mapping from each label c to P(y = c | x).
        loss: The cost of each decision, as `loss[guess][truth]`. By default every mistake costs 1.

    Returns:
        The best guess.

    >>> posterior = {"ham": 0.25, "spam": 0.75}
    >>> bayes_decision(posterior)
    'spam'
    >>> bayes_decision(posterior, {"ham": {"ham": 0, "spam": 1}, "spam": {"ham": 9, "spam": 0}})
    'ham'
    """
    _check_posterior(posterior)
    guesses = sorted(posterior.keys())
    if loss is not None:
        guesses += [guess for guess in _keys(loss) if guess not in posterior]
    return min(guesses, key=lambda guess: expected_loss(guess, posterior, loss))


def _check_posterior(posterior: Posterior) -> None:
    check_mapping(posterior, "posterior")
    check_distribution([p for _, p in posterior.items()], "posterior")


def _keys(table: LossMatrix) -> list[Any]:
    return list(table.keys() if hasattr(table, "keys") else range(len(as_list(table, "loss"))))


def _entry(loss: LossMatrix, guess: Any, truth: Any) -> Real:
    if guess in _keys(loss) and truth in _keys(loss[guess]):
        return as_vector([loss[guess][truth]], "loss")[0]
    raise InputError(
        f"loss[{guess!r}][{truth!r}] is missing; add it. Lists serve only the labels 0, 1, ..., "
        "so use mappings for others"
    )
