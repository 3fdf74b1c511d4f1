"""The scores that a search can choose by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from ..errors import InputError, counted
from ..estimators.base import Estimator, record_of
from ..inputs import arguments
from ..inputs.labels import paired_predictions
from ..inputs.rows import Rows
from ..text import argument
from .metrics import _accuracy, _balanced_accuracy, _f1, auc, mean_loss, model_log_loss, scores_for

Scoring = Literal["accuracy", "balanced_accuracy", "f1", "auc", "log_loss", "loss"]


class Scorer(NamedTuple):
    title: str
    of: Callable[[Estimator, Rows, list[Any], Any], float]  # the last is the positive class
    is_a_loss: bool = False  # lower is better
    needs_each_class: bool = False  # in every fold
    has_positive_class: bool = False


def _pairs(fitted: Estimator, X: Rows, y: list[Any]) -> list[tuple[Any, Any]]:
    return paired_predictions(y, fitted.predict(X), fitted.classes_)


def _balanced(fitted: Estimator, X: Rows, y: list[Any], _: Any) -> float:
    return _balanced_accuracy(_pairs(fitted, X, y))


def _f1_of(fitted: Estimator, X: Rows, y: list[Any], positive: Any) -> float:
    return _f1(_pairs(fitted, X, y), positive) or 0.0


def _auc(fitted: Estimator, X: Rows, y: list[Any], positive: Any) -> float:
    return auc(y, scores_for(fitted, X, positive), positive)


def _mean_loss(fitted: Estimator, X: Rows, y: list[Any], _: Any) -> float:
    return mean_loss(y, fitted.predict(X), record_of(fitted).loss)


SCORERS = {
    "accuracy": Scorer("accuracy", lambda m, X, y, _: _accuracy(_pairs(m, X, y))),
    "balanced_accuracy": Scorer("balanced accuracy", _balanced, needs_each_class=True),
    "f1": Scorer("F1", _f1_of, needs_each_class=True, has_positive_class=True),
    "auc": Scorer("AUC", _auc, needs_each_class=True, has_positive_class=True),
    "log_loss": Scorer("log loss", lambda m, X, y, _: model_log_loss(m, X, y), is_a_loss=True),
    "loss": Scorer("mean loss", _mean_loss, is_a_loss=True),
}


def check_scoring(scoring: str, y: list[Any], folds: list[list[int]]) -> None:
    """Refuse, before any work, a score that some fold would not have."""
    scorer, counts = SCORERS[arguments.choice("scoring", scoring, list(SCORERS))], Counter(y)
    if scorer.has_positive_class and len(counts) != 2:
        raise InputError(
            f"{argument('scoring', scoring)} is for two classes, and there are {len(counts)}; use "
            "'balanced_accuracy'"
        )
    for rows in folds if scorer.needs_each_class else []:
        if absent := sorted(counts.keys() - {y[n] for n in rows}):
            raise InputError(
                f"{argument('scoring', scoring)} needs each class in every fold, and one has "
                f"none of the {counted(counts[absent[0]], 'row')} of {absent[0]!r}; use fewer folds"
            )
