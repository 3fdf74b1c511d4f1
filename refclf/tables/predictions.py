"""A model's answers for each row of a file."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from typing import Any, TextIO

from ..estimators.text import number
from .cells import inert
from .files import Source
from .matching import Matcher
from .reading import Reading


class Predictions:
    """Iterating gives batches. A row is what each of `outputs` says, or None for no answer."""

    def __init__(
        self, fitted: Any, path: Source, proba: bool, scores: bool, reading: dict[str, Any]
    ) -> None:
        self.outputs = {"predictions": fitted.predict}
        if proba:
            self.outputs["probabilities"] = fitted.predict_proba
        if scores:
            self.outputs["scores"] = fitted.decision_function
        self._matcher = Matcher(fitted, path, Reading.of(reading), None, needs_labels=False)

    def __iter__(self) -> Iterator[list[tuple[Any, ...] | None]]:
        for batch in self._matcher.batches():
            X = self._matcher.rows([row for row in batch if row.x is not None])
            answers = zip(*(method(X) for method in self.outputs.values()))
            yield [None if row.x is None else next(answers) for row in batch]

    @property
    def notices(self) -> list[str]:
        return self._matcher.notices("no prediction for")


def predict_table(
    fitted: Any,
    path: Source,
    out: TextIO,
    *,
    proba: bool = False,
    scores: bool = False,
    **reading: Any,
) -> list[str]:
    """Write CSV to `out`, one row for each row of the file, in constant memory. Return notices.

    A row that the model cannot answer is empty.
    """
    predictions, classes = Predictions(fitted, path, proba, scores, reading), fitted.classes_
    header = ["prediction", *(f"p({label})" for label in classes if proba)]
    header += (
        ["score"] if len(classes) == 2 else [f"score({label})" for label in classes]
    ) * scores
    header = [name.replace("\r", "\n") for name in header]  # csv quotes only what ends our lines
    writer, pending = (
        csv.writer(out, lineterminator="\n"),
        [header],
    )  # an early error prints nothing
    for batch in predictions:
        writer.writerows(pending + [_cells(*row) if row else [""] * len(header) for row in batch])
        pending = []
    writer.writerows(pending)
    return predictions.notices


def _cells(label: Any, *outputs: Any) -> list[Any]:
    values = [v for output in outputs for v in (output if isinstance(output, list) else [output])]
    return [
        inert(str(label)).replace("\r", "\n"),
        *(v if isinstance(v, float) else number(v) for v in values),
    ]
