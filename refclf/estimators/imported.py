"""A model that another library fitted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..inputs.rows import Training
from ..models import LinearScores, Model
from ..textbook.hyperplane import Hyperplane
from .base import Classifier, Layout, Units


@dataclass(frozen=True)
class ImportedFit:
    model: Model
    source: str


class ImportedModel(Classifier[ImportedFit]):
    """It predicts as its maker did, and can be saved and exported. It has no certificate."""

    @classmethod
    def of(cls, model: Model, layout: Layout, source: str) -> ImportedModel:
        imported = cls()
        imported._layout, imported._result = layout, ImportedFit(model, source)
        return imported

    def _learn(self, data: Training, memory: dict[Any, Any]) -> ImportedFit:
        raise InputError("an imported model cannot be fitted again; fit one of refclf's estimators")

    def _model(self) -> Model:
        return self._result.model

    def _require_probabilities(self) -> None:
        if not self._fit().model.has_probabilities:
            raise self._unavailable("predict_proba", "it was fitted without probabilities")

    def _planes(self) -> dict[str, Hyperplane]:
        model = self._result.model
        planes = model.planes if isinstance(model, LinearScores) else []
        return dict(
            zip(map(str, self._layout.classes) if len(planes) > 1 else ["coefficient"], planes)
        )

    def _describe(self, units: Units) -> tuple[str, list[tuple[str, object]], list[str]]:
        return f"Imported from {self._result.source}", [], self._coefficient_table(units)
