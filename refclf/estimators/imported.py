"""A model that another library fitted."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import InputError
from ..inputs.layout import ByAnyIndex, Layout
from ..inputs.training import Training
from ..models.model import Model
from ..models.scores import LinearScores
from ..textbook.hyperplane import Hyperplane
from .base import Classifier, Memory, restore
from .record import Description, Facts, Record, headed


@dataclass(frozen=True)
class ImportedFit:
    model: Model
    source: str


class ImportedRecord(Record[ImportedFit]):
    @staticmethod
    def model_of(result: ImportedFit, layout: Layout) -> Model:
        return result.model

    def planes(self) -> dict[str, Hyperplane]:
        planes = self.model.planes if isinstance(self.model, LinearScores) else []
        return headed(planes, self.layout.classes)

    def describe(self) -> Description:
        details: Facts = []
        if self.layout.lookup == ByAnyIndex():
            first = self.layout.indices[0]
            details.append(("columns", f"the first column of an array is index {first}"))
        return Description(f"Imported from {self.result.source}", details, self.coefficient_table())


class ImportedModel(Classifier[ImportedRecord]):
    """It predicts as its maker did, and can be saved, exported and graded."""

    _record_type = ImportedRecord

    @classmethod
    def of(cls, model: Model, layout: Layout, source: str) -> ImportedModel:
        imported = cls()
        restore(imported, layout, ImportedFit(model, source))
        return imported

    def _learn(self, data: Training, memory: Memory) -> ImportedFit:
        raise InputError("an imported model cannot be fitted again; fit one of refclf's estimators")

    def _require_probabilities(self) -> None:
        if not self._record.model.has_probabilities:
            raise self._without_probabilities("it was fitted without probabilities")
