"""A model that another library fitted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Union

from ..errors import InputError
from ..inputs.schema import ByAnyIndex, Schema
from ..inputs.training import TrainingSet
from ..migrations import serve_stored_names, upgrade_pickle
from ..predictors.densities import Generative
from ..predictors.one_vs_one import OneVsOne
from ..predictors.scores import LinearScores
from ..textbook.hyperplane import Hyperplane
from .base import Estimator, FitCache
from .fitted import Description, Facts, FittedModel, with_headings

AnyPredictor = Union[LinearScores, OneVsOne, Generative]


@dataclass(frozen=True)
class ImportedFit:
    predictor: AnyPredictor
    source: str
    __setstate__ = upgrade_pickle


class FittedImport(FittedModel[ImportedFit]):
    @staticmethod
    def predictor_of(result: ImportedFit, schema: Schema) -> AnyPredictor:
        return result.predictor

    def planes(self) -> dict[str, Hyperplane]:
        planes = self.predictor.planes if isinstance(self.predictor, LinearScores) else []
        return with_headings(planes, self.schema.classes)

    def describe(self) -> Description:
        details: Facts = []
        if self.schema.lookup == ByAnyIndex():
            first = self.schema.indices[0]
            details.append(("columns", f"the first column of an array is index {first}"))
        return Description(f"Imported from {self.result.source}", details, self.coefficient_table())


class ImportedModel(Estimator):
    """It predicts as its maker did, and can be saved, exported and graded."""

    _model_type = FittedImport

    @classmethod
    def of(cls, predictor: AnyPredictor, schema: Schema, source: str) -> ImportedModel:
        imported = cls()
        imported._set_result(schema, ImportedFit(predictor, source))
        return imported

    def _solve(self, data: TrainingSet, cache: FitCache) -> ImportedFit:
        raise InputError("an imported model cannot be fitted again; fit one of refclf's estimators")

    def _require_probabilities(self) -> None:
        if not self._model.predictor.has_probabilities:
            raise self._without_probabilities("it was fitted without probabilities")


serve_stored_names(__name__)
