"""The scores that a search can choose by."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from ..errors import InputError, counted
from ..estimators.base import Estimator, record_of
from ..inputs import arguments
from ..inputs.rows import Rows
from .metrics import accuracy, auc, balanced_accuracy, f1, mean_loss, model_log_loss

Scoring = Literal["accuracy", "balanced_accuracy", "f1", "auc", "log_loss", "loss"]
TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "auc": "AUC",
    "log_loss": "log loss",
    "loss": "mean loss",
}
LOWER_IS_BETTER = ("log_loss", "loss")
OF_THE_POSITIVE_CLASS = ("f1", "auc")


def check_scoring(scoring: str, counts: Mapping[Any, int], folds: int) -> None:
    """Refuse, before any work, a score that some fold would not have."""
    arguments.choice("scoring", scoring, list(TITLES))
    if scoring not in OF_THE_POSITIVE_CLASS:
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


def score_of(fitted: Estimator, X: Rows, y: list[Any], scoring: str) -> float:
    positive = fitted.classes_[1]
    if scoring == "auc":
        return auc(y, fitted.decision_function(X), positive)
    if scoring == "log_loss":
        _ = fitted.predict_proba  # it raises the reason, if there are none
        return model_log_loss(fitted, X, y)
    predicted = fitted.predict(X)
    if scoring == "loss":
        return mean_loss(y, predicted, record_of(fitted).loss)
    if scoring == "f1":
        return f1(y, predicted, positive) or 0.0
    return accuracy(y, predicted) if scoring == "accuracy" else balanced_accuracy(y, predicted)
