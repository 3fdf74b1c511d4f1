"""A model's answers for each row of a file."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TextIO

from ..estimators.base import PREDICTING, Estimator, model_of, overridden
from ..inputs.rows import Rows
from ..text import number, printable
from ..textbook.linalg import Vector
from .cells import escape_formula
from .files import Source
from .matching import RowsForModel
from .reading import ReadOptions
from .roles import Column


class Predictions:
    """A file's predictions, in batches. Each row has a value for each of `outputs`, or is None."""

    def __init__(
        self,
        fitted: Estimator,
        path: Source,
        proba: bool,
        scores: bool,
        target: Column | None,
        reading: dict[str, Any],
    ) -> None:
        self.outputs: dict[str, Callable[[Rows], list[Any]]] = {"predictions": fitted.predict}
        if proba:
            self.outputs["probabilities"] = fitted.predict_proba
        if scores:
            self.outputs["scores"] = fitted.decision_function
        self._model, self._is_plain = model_of(fitted), not overridden(fitted, *PREDICTING)
        options = ReadOptions.of(reading)
        self._matcher = RowsForModel(fitted, path, options, target, needs_labels=False)

    def __iter__(self) -> Iterator[list[tuple[Any, ...] | None]]:
        for batch in self._matcher.batches():
            X = self._matcher.rows([row for row in batch if row.x is not None])
            answers = iter(self._answers(X))
            yield [None if row.x is None else next(answers) for row in batch]

    def _answers(self, X: Rows) -> Iterable[tuple[Any, ...]]:
        """Each row is scored once, unless a subclass answers in its own way."""
        if not self._is_plain:
            return zip(*(method(X) for method in self.outputs.values()))
        model = self._model
        rules: dict[str, Callable[[Vector], Any]] = {
            "predictions": model.label,
            "probabilities": model.predictor.probabilities,
            "scores": model.score,
        }
        return model.answer_rows(X, lambda raw: tuple([rules[name](raw) for name in self.outputs]))

    @property
    def notices(self) -> list[str]:
        return self._matcher.notices("no prediction for")


def predict_table(
    fitted: Estimator,
    path: Source,
    out: TextIO,
    *,
    proba: bool = False,
    scores: bool = False,
    target: Column | None = None,
    **reading: Any,
) -> list[str]:
    """Write a model's predictions for a file as CSV, in constant memory, and return the notices.

    There is one row for each record. It is empty if the model cannot answer that record.

    Args:
        fitted: The model.
        path: The file, as for `read_table`.
        out: Where to write, such as `sys.stdout`.
        proba: Whether to add the probability of each class.
        scores: Whether to add the decision function.
        target: A column to pass over, in a file whose columns go by position.
        reading: `delimiter`, `decimal`, `header`, `encoding`, `na`, `skip` and `ignore_case`, as
            for `read_table`.
    """
    predictions = Predictions(fitted, path, proba, scores, target, reading)
    classes = fitted.classes_
    header = ["prediction"]
    if proba:
        header += [f"p({label})" for label in classes]
    if scores:
        header += ["score"] if len(classes) == 2 else [f"score({label})" for label in classes]
    is_terminal = hasattr(out, "isatty") and out.isatty()

    def text(words: str) -> str:  # csv quotes only what ends our lines
        return printable(words) if is_terminal else words.replace("\r", "\n")

    writer = csv.writer(out, lineterminator="\n")
    # The header waits for the first batch, so that an early error prints nothing.
    pending: list[Sequence[object]] = [[*map(text, header)]]
    for batch in predictions:
        for row in batch:
            cells = row and [text(escape_formula(str(row[0]))), *_numbers(row[1:])]
            pending.append(cells or [""] * len(header))
        writer.writerows(pending)
        pending = []
    writer.writerows(pending)
    return predictions.notices


def _numbers(outputs: Sequence[object]) -> list[object]:
    values = [v for output in outputs for v in (output if isinstance(output, list) else [output])]
    return [v if isinstance(v, float) else number(v) for v in values]
