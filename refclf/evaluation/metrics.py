"""How good predictions are. Each function takes the true labels first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from math import fsum
from typing import Any

from ..errors import InputError, listing
from ..estimators.text import facts, table
from ..inputs.rows import as_labels, as_list, as_number, as_numbers, as_rows, sorted_classes
from ..textbook.losses import cross_entropy

__all__ = [
    "Evaluation",
    "accuracy",
    "auc",
    "confusion",
    "evaluate",
    "log_loss",
    "precision",
    "recall",
    "roc_curve",
]


def accuracy(y: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The share of rows that are right."""
    pairs = _paired(y, as_list(predicted, "predicted"))
    return sum(truth == guess for truth, guess in pairs) / len(pairs)


def confusion(
    y: Iterable[Any], predicted: Iterable[Any], classes: Iterable[Any] | None = None
) -> list[list[int]]:
    """Counts, with a row for each true class and a column for each predicted one.

    >>> confusion(["a", "a", "b"], ["a", "b", "b"])
    [[1, 1], [0, 1]]
    """
    counts = Counter(_paired(y, as_labels(predicted)))
    seen = sorted_classes(label for pair in counts for label in pair)
    order = seen if classes is None else _covering(classes, seen)
    return [[counts[truth, guess] for guess in order] for truth in order]


def precision(y: Iterable[Any], predicted: Iterable[Any], positive: Any) -> float | None:
    """Of the rows predicted positive, the share that are. None if there are no such rows."""
    return recall(predicted, y, positive)


def recall(y: Iterable[Any], predicted: Iterable[Any], positive: Any) -> float | None:
    """Of the positive rows, the share predicted so. None if there are no such rows."""
    hits = [
        guess == positive for truth, guess in _paired(y, as_labels(predicted)) if truth == positive
    ]
    return sum(hits) / len(hits) if hits else None


def log_loss(y: Iterable[Any], probabilities: Iterable[Any], classes: Iterable[Any]) -> float:
    """The mean of -log P(true class), never clipped. Columns follow `classes`."""
    pairs = _paired(y, as_numbers(as_rows(probabilities)))
    order = _covering(classes, [truth for truth, _ in pairs])
    if len(pairs[0][1]) != len(order):
        raise InputError(f"probabilities has {len(pairs[0][1])} columns; give one for each class")
    return fsum(cross_entropy(p[order.index(truth)], 1) for truth, p in pairs) / len(pairs)


def roc_curve(y: Iterable[Any], scores: Iterable[Any], positive: Any) -> list[tuple[float, float]]:
    """(false positive rate, true positive rate), as the threshold falls past each score."""
    pairs = _paired(y, as_list(scores, "scores"))
    if bad := [n for n, (_, score) in enumerate(pairs) if as_number(score) is None]:
        raise InputError(f"scores has {pairs[bad[0]][1]!r} in row {bad[0]}; give one number a row")
    counts, seen, curve = (
        Counter(truth == positive for truth, _ in pairs),
        Counter[bool](),
        [(0.0, 0.0)],
    )
    if len(counts) < 2:
        raise InputError(f"a ROC curve needs rows of class {positive!r}, and rows of another")
    for _, tied in groupby(sorted(pairs, key=lambda pair: -pair[1]), key=lambda pair: pair[1]):
        seen.update(truth == positive for truth, _ in tied)
        curve.append((seen[False] / counts[False], seen[True] / counts[True]))
    return curve


def auc(y: Iterable[Any], scores: Iterable[Any], positive: Any) -> float:
    """The area under the ROC curve: the chance that a positive row outscores another.

    >>> auc([0, 0, 1, 1], [1, 3, 2, 4], positive=1)
    0.75
    """
    curve = roc_curve(y, scores, positive)
    return fsum((x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in zip(curve, curve[1:]))


@dataclass(frozen=True)
class Evaluation:
    """A model's results on labelled rows. What does not apply is None."""

    classes: list[Any]
    rows: int
    accuracy: float
    confusion: list[list[int]]
    precision: list[float | None]
    recall: list[float | None]
    log_loss: float | None
    positive: Any
    auc: float | None

    def summary(self) -> str:
        right = sum(row[k] for k, row in enumerate(self.confusion))
        lines = [("accuracy", f"{self.accuracy:.4f} ({right:,} of {self.rows:,})")]
        if self.log_loss is not None:
            lines.append(("log loss", f"{self.log_loss:.4f}"))
        if self.auc is not None:
            lines.append(("AUC", f"{self.auc:.4f} (positive class: {self.positive})"))
        rates = [
            ["-" if rate is None else f"{rate:.4f}" for rate in pair]
            for pair in zip(self.precision, self.recall)
        ]
        rows = [
            [label, *counts, *pair]
            for label, counts, pair in zip(self.classes, self.confusion, rates)
        ]
        heading = ["true \\ predicted", *self.classes, "precision", "recall"]
        return f"{facts(lines)}\n\n{table([heading, *rows])}"


def evaluate(fitted: Any, X: Iterable[Any], y: Iterable[Any]) -> Evaluation:
    """Every metric that applies to this model. With two classes, the second is positive."""
    rows, own = as_rows(X), list(fitted.classes_)
    labels, predicted = as_labels(y, len(rows)), fitted.predict(rows)
    if labels and not set(labels) & set(own):
        raise InputError(
            f"the labels ({listing(map(repr, sorted_classes(labels)))}) are none of the model's "
            f"classes ({listing(map(repr, own))}); check the target"
        )
    classes = own + [label for label in sorted_classes(labels) if label not in own]
    has_loss, has_auc = (
        classes == own and hasattr(fitted, "predict_proba"),
        len(classes) == 2 == len(set(labels)),
    )
    return Evaluation(
        classes=classes,
        rows=len(rows),
        accuracy=accuracy(labels, predicted),
        confusion=confusion(labels, predicted, classes),
        precision=[precision(labels, predicted, label) for label in classes],
        recall=[recall(labels, predicted, label) for label in classes],
        log_loss=log_loss(labels, fitted.predict_proba(rows), own) if has_loss else None,
        positive=own[1] if len(own) == 2 else None,
        auc=auc(labels, fitted.decision_function(rows), own[1]) if has_auc else None,
    )


def _paired(y: Iterable[Any], values: list[Any]) -> list[tuple[Any, Any]]:
    labels = as_labels(y)
    if len(labels) != len(values) or not labels:
        raise InputError(
            f"there are {len(labels)} labels and {len(values)} predictions; give one of each a row"
        )
    return list(zip(labels, values))


def _covering(classes: Iterable[Any], labels: Iterable[Any]) -> list[Any]:
    order = as_list(classes, "classes")
    if absent := set(labels).difference(order):
        raise InputError(f"classes lacks {listing(sorted(map(repr, absent)))}; list every label")
    return order
