"""How good predictions are. Each function takes the true labels first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, chain
from math import fsum
from typing import Any, NamedTuple

from .errors import InputError, listing
from .estimators.base import PREDICTING, Estimator, model_of, overridden
from .inputs.labels import (
    as_labels,
    paired_predictions,
    paired_with_labels,
    positive_class,
    sorted_classes,
)
from .inputs.rows import Data, Rows, as_items, as_numbers, as_rows
from .inputs.values import as_number
from .text import as_html, facts, table
from .textbook.decision import expected_loss
from .textbook.losses import cross_entropy

__all__ = [
    "Evaluation",
    "accuracy",
    "auc",
    "balanced_accuracy",
    "confusion",
    "evaluate",
    "f1",
    "log_loss",
    "operating_points",
    "precision",
    "recall",
    "roc_curve",
]


def accuracy(y: Iterable[Any], predicted: Iterable[Any]) -> float:
    """Return the proportion of rows that are predicted correctly.

    Args:
        y: The true label of each row.
        predicted: The predicted label of each row.
    """
    pairs = paired_predictions(y, predicted)
    return _accuracy(pairs)


def confusion(
    y: Iterable[Any], predicted: Iterable[Any], classes: Iterable[Any] | None = None
) -> list[list[int]]:
    """Return the table of counts, with a row for each true class and a column for each prediction.

    Args:
        y: The true label of each row.
        predicted: The predicted label of each row.
        classes: The order of the rows and columns. By default, the labels in sorted order.

    >>> confusion(["a", "a", "b"], ["a", "b", "b"])
    [[1, 1], [0, 1]]
    """
    counts = Counter(paired_predictions(y, predicted))
    seen = sorted_classes(label for pair in counts for label in pair)
    return _confusion(counts, seen if classes is None else _covering(classes, seen))


def precision(y: Iterable[Any], predicted: Iterable[Any], positive: Any) -> float | None:
    """Return the proportion of the rows predicted positive that are so, or None if there are none.

    Args:
        y: The true label of each row.
        predicted: The predicted label of each row.
        positive: The class that counts as positive.
    """
    return _precision(_paired_with(y, predicted, positive), positive)


def recall(y: Iterable[Any], predicted: Iterable[Any], positive: Any) -> float | None:
    """Return the proportion of the positive rows that are predicted so, or None if there are none.

    Args:
        y: The true label of each row.
        predicted: The predicted label of each row.
        positive: The class that counts as positive.
    """
    return _recall(_paired_with(y, predicted, positive), positive)


def balanced_accuracy(y: Iterable[Any], predicted: Iterable[Any]) -> float:
    """Return the mean recall of the classes in y, in which a rare class counts as much as any.

    Args:
        y: The true label of each row.
        predicted: The predicted label of each row.

    >>> balanced_accuracy([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    return _balanced_accuracy(paired_predictions(y, predicted))


def f1(y: Iterable[Any], predicted: Iterable[Any], positive: Any) -> float | None:
    """Return the harmonic mean of precision and recall, or None if the class never occurs.

    Args:
        y: The true label of each row.
        predicted: The predicted label of each row.
        positive: The class that counts as positive.
    """
    return _f1(_paired_with(y, predicted, positive), positive)


def log_loss(y: Iterable[Any], probabilities: Iterable[Any], classes: Iterable[Any]) -> float:
    """Return the mean of -log P(true class). It is infinite if one of those probabilities is zero.

    Args:
        y: The true label of each row.
        probabilities: For each row, the probability of each class, as from `predict_proba`.
        classes: The class of each column of probabilities, as in `classes_`.
    """
    pairs = paired_with_labels(y, [*map(list, as_numbers(as_rows(probabilities)))])
    order = _covering(classes, [truth for truth, _ in pairs])
    if len(pairs[0][1]) != len(order):
        raise InputError(f"probabilities has {len(pairs[0][1])} columns; give one for each class")
    for n, (_, p) in enumerate(pairs):
        if min(p) < 0 or abs(sum(p) - 1) > len(p) / 2000:  # they may be rounded to three decimals
            raise InputError(
                f"row {n} of probabilities is {listing(p)}; each row must be a distribution, with "
                "no negative entry and a sum of 1"
            )
    return fsum(cross_entropy(p[order.index(truth)], 1) for truth, p in pairs) / len(pairs)


class OperatingPoint(NamedTuple):
    """What follows from calling a row positive when its score is above the threshold."""

    threshold: float
    recall: float
    false_positive_rate: float
    precision: float


def operating_points(
    y: Iterable[Any], scores: Iterable[Any], positive: Any
) -> list[OperatingPoint]:
    """Return the recall, false positive rate and precision of each threshold, highest first.

    Each threshold lies midway between two scores, so that rounding moves no row across it.

    Args:
        y: The true label of each row.
        scores: A number for each row, which is higher where the positive class is more likely.
        positive: The class that counts as positive.

    >>> operating_points([0, 1, 1], [1, 2, 4], positive=1)[0]
    OperatingPoint(threshold=3.0, recall=0.5, false_positive_rate=0.0, precision=1.0)
    """
    pairs = paired_with_labels(y, scores, "scores")
    if bad := [n for n, (_, score) in enumerate(pairs) if as_number(score) is None]:
        raise InputError(f"scores has {pairs[bad[0]][1]!r} in row {bad[0]}; give one number a row")
    positives = Counter(score for truth, score in pairs if truth == positive)
    negatives = Counter(score for truth, score in pairs if truth != positive)
    if not positives or not negatives:
        raise InputError(f"a ROC curve needs rows of class {positive!r}, and rows of another")
    ordered = sorted({*positives, *negatives}, reverse=True)
    floor = 0 if ordered[-1] > 0 else 2 * ordered[-1] - 2
    hits = list(accumulate(positives[score] for score in ordered))
    alarms = list(accumulate(negatives[score] for score in ordered))
    points = []
    for score, below, hit, alarm in zip(ordered, [*ordered[1:], floor], hits, alarms):
        middle = float(score) / 2 + float(below) / 2
        threshold = middle if middle < score else float(below)
        rates = hit / hits[-1], alarm / alarms[-1], hit / (hit + alarm)
        points.append(OperatingPoint(threshold, *rates))
    return points


def roc_curve(y: Iterable[Any], scores: Iterable[Any], positive: Any) -> list[tuple[float, float]]:
    """Return the points (false positive rate, true positive rate), as the threshold falls.

    Args:
        y: The true label of each row.
        scores: A number for each row, which is higher where the positive class is more likely.
        positive: The class that counts as positive.
    """
    points = operating_points(y, scores, positive)
    return [(0.0, 0.0), *((point.false_positive_rate, point.recall) for point in points)]


def auc(y: Iterable[Any], scores: Iterable[Any], positive: Any) -> float:
    """Return the area under the ROC curve: the chance that a positive row outscores a negative one.

    Args:
        y: The true label of each row.
        scores: A number for each row, which is higher where the positive class is more likely.
        positive: The class that counts as positive.

    >>> auc([0, 0, 1, 1], [1, 3, 2, 4], positive=1)
    0.75
    """
    curve = roc_curve(y, scores, positive)
    return fsum((x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in zip(curve, curve[1:]))


@dataclass(frozen=True)
class Evaluation:
    """A model's results on labelled rows, which print as a table. What does not apply is None.

    Attributes:
        classes: The labels, in the order of `confusion`, `precision` and `recall`.
        rows: The number of rows that were scored.
        accuracy: The proportion of rows that were predicted correctly.
        confusion: Counts, with a row for each true class and a column for each prediction.
        precision: The precision of each class.
        recall: The recall of each class.
        log_loss: The mean of -log P(true class).
        positive: The class that `auc` and `f1` refer to.
        auc: The area under the ROC curve.
        balanced_accuracy: The mean recall of the classes.
        f1: The harmonic mean of the positive class's precision and recall.
        mean_loss: The mean cost of the predictions, under a `Pipeline`'s loss.
    """

    classes: list[Any]
    rows: int
    accuracy: float
    confusion: list[list[int]]
    precision: list[float | None]
    recall: list[float | None]
    log_loss: float | None
    positive: Any
    auc: float | None
    balanced_accuracy: float | None = None
    f1: float | None = None
    mean_loss: float | None = None  # under a Pipeline's loss matrix

    def summary(self) -> str:
        """Return the results as text, with the confusion table."""
        right = sum(row[k] for k, row in enumerate(self.confusion))
        lines = [("accuracy", f"{self.accuracy:.4f} ({right:,} of {self.rows:,})")]
        of_positive = f" (positive class: {self.positive})"
        for name, value, note in [
            ("balanced", self.balanced_accuracy, " (accuracy, with each class counting alike)"),
            ("mean loss", self.mean_loss, ""),
            ("log loss", self.log_loss, ""),
            ("F1", self.f1, of_positive),
            ("AUC", self.auc, of_positive),
        ]:
            if value is not None:
                lines.append((name, f"{value:.4f}{note}"))
        rates = [
            ["-" if rate is None else f"{rate:.4f}" for rate in pair]
            for pair in zip(self.precision, self.recall)
        ]
        rows = [[c, *counts, *pair] for c, counts, pair in zip(self.classes, self.confusion, rates)]
        heading = ["true \\ predicted", *self.classes, "precision", "recall"]
        return f"{facts(lines)}\n\n{table([heading, *rows])}"

    def __str__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return as_html(self.summary())


def evaluate(fitted: Any, X: Data, y: Iterable[Any], *, positive: Any = None) -> Evaluation:
    """Return an `Evaluation`, with every metric that applies to this model.

    Args:
        fitted: A fitted classifier.
        X: The rows, in any form that `fit` takes.
        y: The true label of each row.
        positive: The class that F1 and AUC set against all others. By default it is a `Pipeline`'s
            own, or the second of two.

    >>> from refclf import SoftMarginSVM
    >>> model = SoftMarginSVM().fit([[0], [4]], ["no", "yes"])
    >>> evaluate(model, [[1], [3], [5]], ["no", "no", "yes"]).confusion
    [[1, 1], [0, 1]]
    """
    rows, own = as_rows(X), list(fitted.classes_)
    model = model_of(fitted) if isinstance(fitted, Estimator) else None
    positive = model.positive if model and positive is None else positive
    if positive is not None or len(own) == 2:
        positive = positive_class(positive, own)
    pairs = paired_predictions(as_labels(y, len(rows)), fitted.predict(rows), own)
    labels, predicted = map(list, zip(*pairs))
    knows_all = set(labels) <= set(own)
    classes = list(dict.fromkeys([*own, *sorted_classes(labels), *predicted]))
    loss = model.loss if knows_all and model else None
    has_probabilities = knows_all and hasattr(fitted, "predict_proba")
    has_positive = knows_all and positive is not None
    has_both = has_positive and positive in labels and len(set(labels)) > 1
    return Evaluation(
        classes=classes,
        rows=len(rows),
        accuracy=_accuracy(pairs),
        confusion=_confusion(Counter(pairs), classes),
        precision=[_precision(pairs, c) for c in classes],
        recall=[_recall(pairs, c) for c in classes],
        log_loss=model_log_loss(fitted, rows, labels) if has_probabilities else None,
        positive=positive,
        auc=auc(labels, scores_for(fitted, rows, positive), positive) if has_both else None,
        balanced_accuracy=_balanced_accuracy(pairs),
        f1=_f1(pairs, positive) if has_positive else None,
        mean_loss=mean_loss(labels, predicted, loss) if loss else None,
    )


def scores_for(fitted: Any, X: Any, positive: Any) -> list[float]:
    """A model's score for each row, which rises with the chance of this class."""
    k = list(fitted.classes_).index(positive)
    if len(fitted.classes_) == 2:
        return [f if k else -f for f in fitted.decision_function(X)]
    # A class's raw score means nothing until it is set against those of the others.
    return [row[k] for row in getattr(fitted, "predict_proba", fitted.decision_function)(X)]


def model_log_loss(fitted: Any, X: Rows, y: list[Any]) -> float:
    """The log loss from a model's scores, which is finite where a probability underflows."""
    if not isinstance(fitted, Estimator) or overridden(fitted, *PREDICTING):
        return log_loss(y, fitted.predict_proba(X), fitted.classes_)
    model = model_of(fitted)
    place = {label: k for k, label in enumerate(_covering(model.schema.classes, y))}
    _ = fitted.predict_proba  # it raises the reason, if there are none
    return -fsum(
        logs[place[c]]
        for logs, c in zip(model.answer_rows(X, model.predictor.log_probabilities), y)
    ) / len(y)


def mean_loss(y: list[Any], predicted: list[Any], loss: Any) -> float:
    """The mean of loss[guess][truth]; with no matrix, of the zero-one loss."""
    counts = Counter(zip(y, predicted))
    return fsum(n * expected_loss(guess, {c: 1}, loss) for (c, guess), n in counts.items()) / len(y)


Pairs = list[tuple[Any, Any]]  # (truth, guess)


def _confusion(counts: Counter[tuple[Any, Any]], order: list[Any]) -> list[list[int]]:
    return [[counts[truth, guess] for guess in order] for truth in order]


def _accuracy(pairs: Pairs) -> float:
    return sum(bool(truth == guess) for truth, guess in pairs) / len(pairs)


def _balanced_accuracy(pairs: Pairs) -> float:
    sizes = Counter(truth for truth, _ in pairs)
    right = Counter(truth for truth, guess in pairs if truth == guess)
    return fsum(right[label] / size for label, size in sizes.items()) / len(sizes)


def _precision(pairs: Pairs, positive: Any) -> float | None:
    return _recall([(guess, truth) for truth, guess in pairs], positive)


def _recall(pairs: Pairs, positive: Any) -> float | None:
    hits = [bool(guess == positive) for truth, guess in pairs if truth == positive]
    return sum(hits) / len(hits) if hits else None


def _f1(pairs: Pairs, positive: Any) -> float | None:
    hits = sum(1 for truth, guess in pairs if truth == guess == positive)
    mentions = sum(pair.count(positive) for pair in pairs)
    return 2 * hits / mentions if mentions else None


def _paired_with(y: Iterable[Any], predicted: Iterable[Any], positive: Any) -> Pairs:
    """A batch may lack the positive class. But having it in another spelling shows a slip."""
    pairs = paired_predictions(y, predicted)
    seen = set(chain(*pairs))
    meant = str(positive).strip().casefold()
    differ_in_spelling = any(str(c).strip().casefold() == meant for c in seen)
    retyped = any(isinstance(c, str) != isinstance(positive, str) for c in seen)
    if positive not in seen and (differ_in_spelling or retyped):
        raise InputError(
            f"positive is {positive!r}, and the labels are {listing(sorted(map(repr, seen)))}"
        )
    return pairs


def _covering(classes: Iterable[Any], labels: Iterable[Any]) -> list[Any]:
    order = as_items(classes, "classes")
    if absent := set(labels).difference(order):
        raise InputError(f"classes lacks {listing(sorted(map(repr, absent)))}; list every label")
    if len(set(order)) < len(order):
        raise InputError("classes has a label twice; list each once")
    return order
