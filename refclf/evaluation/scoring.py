"""The scores that a search can choose by."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from ..errors import InputError, counted
from ..estimators.base import Estimator, record_of
from ..inputs import arguments
from ..inputs.rows import Rows
from .metrics import accuracy, auc, balanced_accuracy, f1, mean_loss, model_log_loss

Scoring = Literal["accuracy", "balanced_accuracy", "f1", "auc", "log_loss", "loss"]


class Scorer(NamedTuple):
    title: str
    of: Callable[[Estimator, Rows, list[Any]], float]
    is_a_loss: bool = False  # lower is better
    has_positive_class: bool = False


SCORERS = {
    "accuracy": Scorer("accuracy", lambda m, X, y: accuracy(y, m.predict(X))),
    "balanced_accuracy": Scorer(
        "balanced accuracy", lambda m, X, y: balanced_accuracy(y, m.predict(X))
    ),
    "f1": Scorer(
        "F1", lambda m, X, y: f1(y, m.predict(X), m.classes_[1]) or 0.0, has_positive_class=True
    ),
    "auc": Scorer(
        "AUC",
        lambda m, X, y: auc(y, m.decision_function(X), m.classes_[1]),
        has_positive_class=True,
    ),
    "log_loss": Scorer("log loss", model_log_loss, is_a_loss=True),
    "loss": Scorer(
        "mean loss", lambda m, X, y: mean_loss(y, m.predict(X), record_of(m).loss), is_a_loss=True
    ),
}


def check_scoring(scoring: str, counts: Mapping[Any, int], folds: int) -> None:
    """Refuse, before any work, a score that some fold would not have."""
    if not SCORERS[arguments.choice("scoring", scoring, list(SCORERS))].has_positive_class:
        return
    if len(counts) != 2:
        raise InputError(
            f"scoring={scoring!r} is for two classes, and there are {len(counts)}; use "
            "'balanced_accuracy'"
        )
    rarest = min(counts, key=counts.__getitem__)
    if counts[rarest] < folds:
        raise InputError(
            f"scoring={scoring!r} needs both classes in every fold, and {rarest!r} has "
            f"{counted(counts[rarest], 'row')}; use fewer folds"
        )
