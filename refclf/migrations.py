"""Opening what earlier releases stored, in model files and in pickles.

Both kinds of file store the names of classes and of their fields.

- To move or rename a class, give its old name a row in `STORED_NAMES`, and point any older rows to
  its new place. Then add its old module to `_FORMER_MODULES`, or, if that module still exists, call
  `serve_stored_names(__name__)` there.
- To rename a field, add it to `RENAMED_FIELDS`, and give the class `__setstate__ = upgrade_pickle`.
- Any other change needs a step in `upgrade_model_file`, and one in `_PICKLE_STEPS`.

If model files hold the class, raise `VERSION` in `formats/model_file.py` too.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

PACKAGE = __name__.rpartition(".")[0]  # a vendored copy may have another name
Fields = dict[str, Any]  # those of a stored object

# Each class that has ever moved or been renamed, by its old name, and where it is now. One that
# `refclf` exports under the same name needs no row.
STORED_NAMES = {
    "ByAnyIndex": "inputs.schema.ByAnyIndex",
    "ByIndex": "inputs.schema.ByIndex",
    "ByKey": "inputs.schema.ByKey",
    "ByName": "inputs.schema.ByName",
    "Counted": "predictors.densities.Counted",
    "CrossValidation": "model_selection.CrossValidation",
    "Custom": "textbook.kernels.Custom",
    "Encoder": "inputs.encoder.Encoder",
    "Gaussian": "predictors.densities.Gaussian",
    "GaussianBumps": "predictors.densities.KernelDensity",
    "Generative": "predictors.densities.Generative",
    "GenerativeFit": "estimators.generative.GenerativeFit",
    "GenerativeRecord": "estimators.generative.FittedGenerative",
    "GridSearch": "model_selection.GridSearch",
    "ImportedRecord": "estimators.imported.FittedImport",
    "KernelMachine": "predictors.one_vs_one.KernelMachine",
    "Layout": "inputs.schema.Schema",
    "LinearDiscriminant": "estimators.discriminant.LinearDiscriminant",
    "LinearDiscriminantRecord": "estimators.discriminant.FittedLDA",
    "LinearScores": "predictors.scores.LinearScores",
    "LogisticFit": "predictors.fits.LogisticFit",
    "LogisticRecord": "estimators.logistic.FittedLogistic",
    "MarginFit": "predictors.fits.MarginFit",
    "OperatingPoint": "metrics.OperatingPoint",
    "Origin": "inputs.rows.RowMetadata",
    "PairProblem": "solvers.svm.problem.PairProblem",
    "PerceptronRecord": "estimators.perceptron.FittedPerceptron",
    "Piece": "solvers.svm.path.Piece",
    "Preparation": "estimators.fitted.Preprocessing",
    "QuadraticDiscriminant": "estimators.discriminant.QuadraticDiscriminant",
    "Rows": "inputs.rows.Rows",
    "SVMRecord": "estimators.svm_pairs.FittedSVM",
    "Setting": "estimators.refusals.FitSettings",
    "Sigmoid": "predictors.one_vs_one.Sigmoid",
    "SoftMarginPath": "estimators.path.SoftMarginPath",
    "SparseRow": "predictors.vectors.SparseRow",
    "Task": "solvers.svm.problem.PairProblem",
    "Voting": "predictors.one_vs_one.OneVsOne",
}
# By the present name of the class.
RENAMED_FIELDS = {
    "ByKey": {"usual": "required"},
    "FitSettings": {"layout": "schema"},
    "FittedModel": {
        "kind": "estimator_class",
        "layout": "schema",
        "model": "predictor",
        "preparation": "preprocessing",
    },
    "GenerativeFit": {"model": "predictor"},
    "ImportedFit": {"model": "predictor"},
    "Preprocessing": {"layout": "schema"},
    "Rows": {"origin": "metadata"},
    "Schema": {"whole": "n_rows_given"},
}
# Modules that pickles name, and that no longer exist. One that does exist, and has lost a stored
# class, calls `serve_stored_names`.
_FORMER_MODULES = """
    check.verdict decision estimators.generative_fit estimators.limit estimators.logistic_fit
    estimators.margin_fit estimators.record estimators.svm_fit evaluation.grading evaluation.metrics
    evaluation.selection evaluation.verdict evaluation.verification formats.libsvm_export
    formats.libsvm_model formats.matching formats.predictions formats.tables hyperplane
    inputs.layout links losses models models.densities models.fits models.machines models.scores
    models.sparse preprocessing problems.task solvers.path solvers.svm.pair verdicts.grading
    verdicts.verification
"""


def find_stored(name: str) -> Any:
    """The class or public function that a pickle stored under this name."""
    if name in STORED_NAMES:
        module, _, present_name = STORED_NAMES[name].rpartition(".")
        return getattr(import_module(f"{PACKAGE}.{module}"), present_name)
    if not name.startswith("_"):  # tools probe every module for these, and must load nothing
        for module in (PACKAGE, f"{PACKAGE}.metrics"):
            if name in import_module(module).__all__:
                return getattr(sys.modules[module], name)
    raise AttributeError(f"this module has no attribute {name!r}")


def serve_stored_names(module: str) -> None:
    """Let pickle find, in this module, the classes that have left it."""
    vars(sys.modules.setdefault(module, ModuleType(module)))["__getattr__"] = find_stored


def serve_former_modules() -> None:
    for module in _FORMER_MODULES.split():
        serve_stored_names(f"{PACKAGE}.{module}")


def _with_present_names(class_name: str, fields: Fields) -> Fields:
    renamed = RENAMED_FIELDS.get(class_name, {})
    return {renamed.get(name, name): value for name, value in fields.items()}


def _lookup_from_flags(schema: Fields) -> Fields:
    """Formats 1 and 2 had two flags in place of a lookup. This takes them out."""
    is_open, is_mapped = schema.pop("open_ended"), schema.pop("is_mapped", False)
    if is_open or is_mapped:
        return {"type": "ByAnyIndex"} if is_open else {"type": "ByKey", "required": []}
    are_indices = schema["target"] is None and all(map(str.isdecimal, schema["columns"] or ["x"]))
    return {"type": "ByIndex" if schema["file_columns"] and are_indices else "ByName"}


# Model files

# The fields that each format added, with the values that older files implied.
_ADDED_FIELDS: dict[int, dict[str, Fields]] = {
    2: {
        "Schema": {"dialect": None},
        "Encoder": {"fill": None},
        "MarginFit": {"vectors": None},
        "LogisticFit": {"covariance": None},
    },
    4: {
        "Dialect": {"ignore_case": True},
        "Encoder": {"verbatim": []},
        "LogisticFit": {"n_observations": None},
        "MarginFit": {"total_slack": None},
    },
}


def upgrade_model_file(document: Fields) -> Fields:
    """A document of an earlier format, in the present one. An absent argument keeps its default."""
    version = document["version"]

    def upgrade(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(upgrade, value)]
        if not isinstance(value, dict):
            return value
        stored = str(value.get("type", ""))
        name = STORED_NAMES.get(stored, stored).rpartition(".")[2]
        fields = _with_present_names(name, {key: upgrade(item) for key, item in value.items()})
        for added_in, added in _ADDED_FIELDS.items():
            fields.update(added.get(name, {}) if added_in > version else {})
        if name == "Schema" and version < 3:
            fields["lookup"] = _lookup_from_flags(fields)
        if name == "SparseRow" and version < 4:
            fields["unseen"] = []
        return {**fields, "type": name} if name else fields

    parts = {name: upgrade(document[name]) for name in ("pipeline", "result")}
    parts["schema"] = upgrade(document["layout" if version < 4 else "schema"])
    if version < 4 and (old := parts["pipeline"]) is not None:
        parts["pipeline"] = {"loss": None, "positive": None, "schema": old["layout"], **old}
    return {**document, **parts}


# Pickles


def upgrade_pickle(self: object, state: Fields) -> None:
    """The `__setstate__` of every class whose pickled form has changed."""
    names = [c.__name__ for c in type(self).__mro__ if c.__module__.startswith(f"{PACKAGE}.")]
    for name in names:
        state = _with_present_names(name, state)
    vars(self).update(state)
    for name in filter(_PICKLE_STEPS.__contains__, names):
        _PICKLE_STEPS[name](self, vars(self))


def _upgrade_estimator(self: Any, fields: Fields) -> None:
    """Add the arguments that came later. The oldest pickles hold a fit's parts one by one."""
    for name, default in self._base_defaults().items():
        fields.setdefault(name, default)
    schema, result, model = fields.pop("_layout", None), fields.pop("_result", None), self._state
    if "_inner" in fields:
        preprocessing = find_stored("Preparation")(self.scale, schema, fields.pop("_encoder"))
        self._state = preprocessing, fields.pop("_inner")
    elif schema:
        self._set_result(schema, result)
    elif hasattr(model, "arguments") and model.estimator_class is not model.base_class:
        # These were once the arguments of the subclass's own constructor.
        arguments = {name: model.arguments.get(name, v) for name, v in self._arguments().items()}
        self._state = replace(model, arguments=arguments)


def _upgrade_schema(_: object, fields: Fields) -> None:
    if "open_ended" in fields:
        lookup = _lookup_from_flags(fields)
        fields["lookup"] = find_stored(lookup.pop("type"))(**lookup)


def _upgrade_row(_: object, fields: Fields) -> None:
    """The features that a model had no column for were stored as one length."""
    if isinstance(length := fields.get("unseen"), float):
        fields["unseen"] = (length,) if length else ()


def _upgrade_rows(self: Any, _: Fields) -> None:
    """Those lengths were once in a list beside the rows."""
    for n, length in enumerate(vars(self.metadata).pop("surplus", None) or ()):
        if not self.is_sparse:
            self[n] = import_module(type(self).__module__).WiderRow(self[n])
        _upgrade_row(self[n], fields := {"unseen": length})
        vars(self[n]).update(fields)


def _upgrade_fit_settings(_: object, fields: Fields) -> None:
    if encode := fields.pop("encode", None):  # a bound method of the encoder
        fields["encoder"] = encode.__self__


def _upgrade_adapter(self: Any, fields: Fields) -> None:
    if "_metadata_request" in fields:
        self.estimator._metadata_request = fields.pop("_metadata_request")


_PICKLE_STEPS: dict[str, Callable[[Any, Fields], None]] = {
    "Estimator": _upgrade_estimator,
    "FitSettings": _upgrade_fit_settings,
    "Rows": _upgrade_rows,
    "Schema": _upgrade_schema,
    "SklearnAdapter": _upgrade_adapter,
    "SparseRow": _upgrade_row,
    "WiderRow": _upgrade_row,
}
