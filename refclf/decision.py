"""4.2.1: the best guess, given the probability of each class."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .errors import InputError
from .linalg import Real
from .losses import check_distribution, zero_one_loss

Posterior = Mapping[Any, Real]  # label -> P(y = label | x)
LossMatrix = Any  # loss[guess][truth], as nested mappings or, for labels 0, 1, ..., lists


def expected_loss(guess: Any, posterior: Posterior, loss: LossMatrix = None) -> Real:
    """sum_c loss[guess][c] P(y = c | x). A loss on labels is a table [loss-matrix].

    Under zero-one loss, the default, this is 1 - P(y = guess | x). The notes reach it by
    three lines that need mending: the expectation must be given x [zo-risk-1], so must the
    probability [zo-risk-2], and one "1 -" is too many [zo-risk-3].

    >>> expected_loss("spam", {"ham": 0.25, "spam": 0.75})
    0.25
    """
    check_distribution(list(posterior.values()), "posterior")
    if loss is None:
        return sum(zero_one_loss(guess, c) * p for c, p in posterior.items())
    return sum(_entry(loss, guess, c) * p for c, p in posterior.items())


def bayes_decision(posterior: Posterior, loss: LossMatrix = None) -> Any:
    """The guess of least expected loss [zo-maximizer]; in a tie, the first in sorted order.

    Under zero-one loss it is the most probable class [bayes-rule]. A loss matrix may have
    rows for guesses that are no class, such as "ask someone".

    >>> posterior = {"ham": 0.25, "spam": 0.75}
    >>> bayes_decision(posterior)
    'spam'
    >>> bayes_decision(posterior, {"ham": {"ham": 0, "spam": 1}, "spam": {"ham": 9, "spam": 0}})
    'ham'
    """
    check_distribution(list(posterior.values()), "posterior")
    rows: Any = [] if loss is None else loss if isinstance(loss, Mapping) else range(len(loss))
    guesses = [*sorted(posterior), *(guess for guess in rows if guess not in posterior)]
    return min(guesses, key=lambda guess: expected_loss(guess, posterior, loss))


def _entry(loss: LossMatrix, guess: Any, truth: Any) -> Real:
    try:
        return loss[guess][truth]
    except (LookupError, TypeError):
        raise InputError(f"loss[{guess!r}][{truth!r}] is missing; add it to the matrix") from None
