"""`save` and `load`: one JSON file for any fitted model. docs/formats.md describes it."""

from __future__ import annotations

import json
from dataclasses import replace
from itertools import chain
from typing import Any

from ..errors import InputError, RefclfError
from ..estimators.base import Estimator, model_of, plain_model_of
from ..estimators.discriminant import LinearDiscriminant, QuadraticDiscriminant
from ..estimators.fitted import Preprocessing
from ..estimators.generative import GenerativeFit, KernelDensityClassifier, NaiveBayes
from ..estimators.imported import ImportedFit, ImportedModel
from ..estimators.logistic import LogisticRegression
from ..estimators.perceptron import Perceptron, PerceptronFit
from ..estimators.pipeline import assemble_pipeline, loss_table
from ..estimators.svm import HardMarginSVM, SoftMarginSVM
from ..estimators.svm_pairs import FittedSVM
from ..inputs import arguments
from ..inputs.encoder import SCALES, Encoder
from ..inputs.schema import Schema
from ..migrations import upgrade_model_file
from ..predictors.fits import LogisticFit, MarginFit
from ..tables.files import FilePath, Source, read_lines, write_text
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real
from . import json_form, shapes
from .libsvm import read_libsvm

VERSION = 4
_MAX_CHARACTERS = 2_000_000_000
_FROM_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)

# What each kind of estimator holds. The names of these classes and their fields are the format.
_RESULTS: dict[type, object] = {
    Perceptron: list[PerceptronFit],
    LogisticRegression: LogisticFit,
    HardMarginSVM: list[MarginFit],
    SoftMarginSVM: list[MarginFit],
    NaiveBayes: GenerativeFit,
    LinearDiscriminant: GenerativeFit,
    QuadraticDiscriminant: GenerativeFit,
    KernelDensityClassifier: GenerativeFit,
    ImportedModel: ImportedFit,
}


def save(fitted: Estimator, path: FilePath) -> None:
    """Write a fitted model to a JSON file. If this fails, an earlier file is left as it was.

    Args:
        fitted: Any fitted estimator. A subclass will load as the class that it derives from.
        path: The name of the file.
    """
    write_text(path, model_text(fitted))


def model_text(fitted: Estimator) -> str:
    model = plain_model_of(fitted, "a model file")
    result = model.result
    if isinstance(model, FittedSVM):
        result = [*map(_without_training_rows, result)]
    document: dict[str, object] = {
        "format": "refclf",
        "version": VERSION,
        "estimator": model.base_class.__name__,
        "params": {name: json_form.write_value(value) for name, value in model.arguments.items()},
        "schema": json_form.write(model.schema),
        "pipeline": None,
        "result": json_form.write(result),
    }
    if preprocessing := model.preprocessing:
        document["pipeline"] = {
            "scale": preprocessing.scale,
            "schema": json_form.write(preprocessing.schema),
            "encoder": json_form.write(preprocessing.encoder),
            "loss": json_form.write_value(preprocessing.loss),
            "positive": json_form.write_value(preprocessing.positive),
        }
    entries = (f'"{key}": {json.dumps(value, allow_nan=False)}' for key, value in document.items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _without_training_rows(fit: MarginFit) -> MarginFit:
    """A plane predicts and verifies without its support vectors.

    Its slacks go too, since a row's exact score can give the row away.
    """
    if not isinstance(fit.machine, Hyperplane):
        return fit
    total = sum(fit.slacks) if fit.slacks else fit.total_slack
    return replace(fit, vectors=None, slacks=[], total_slack=total)


def load(path: Source) -> Estimator:
    """Return the fitted estimator in a model file of refclf's or of LIBSVM's. It runs no code.

    Args:
        path: The name of the file, or a file that is open for reading bytes.
    """
    lines = read_lines(path, longest=_MAX_CHARACTERS)
    first = next((line for line in lines if line.strip()), "")
    if first.startswith("svm_type"):
        return read_libsvm(chain([first], lines))
    if not first.lstrip().startswith("{"):
        raise InputError(
            "the file is not a model, of refclf's or of LIBSVM's; make one with refclf fit -o"
        )
    try:
        document = json.loads("".join(chain([first], lines)))
    except RefclfError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"the model file is cut short or damaged: {error}") from None
    if document.get("format") != "refclf":
        raise InputError("the file is JSON, but not a refclf model; make one with refclf fit -o")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"the model file has format version {version}, newer than this refclf's {VERSION}; "
            "upgrade refclf"
        )
    try:
        return _build(document)
    except _FROM_DAMAGE as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"the model file is damaged: {reason}") from None


def _encoder(model: Any) -> Encoder:
    """In a column of numbers, a filling that is text is a fraction."""
    encoder: Encoder = json_form.read(model, Encoder, "encoder")
    for j, (fill, levels) in enumerate(zip(fills := encoder.fill or [], encoder.levels)):
        fills[j] = fill if levels else json_form.read(fill, Real, "fill")
    return encoder


def _build(document: dict[str, Any]) -> Estimator:
    if json_form.read(document["version"], int, "version") < 1:
        raise ValueError("its version is unknown")
    if document["version"] < VERSION:
        document = upgrade_model_file(document)
    kind = next((kind for kind in _RESULTS if kind.__name__ == document["estimator"]), None)
    if kind is None:
        raise ValueError(f"there is no estimator {document['estimator']!r}")
    inner: Estimator = kind()
    inner.set_params(**{name: json_form.read_value(v) for name, v in document["params"].items()})
    schema = json_form.read(document["schema"], Schema, "schema")
    shapes.check_schema(schema)
    inner._set_result(schema, json_form.read(document["result"], _RESULTS[kind], "result"))
    shapes.check_model(model_of(inner))
    fitted: Estimator = inner
    if (pipeline := document["pipeline"]) is not None:
        preprocessing = Preprocessing(
            arguments.choice("scale", pipeline["scale"], list(SCALES)),
            json_form.read(pipeline["schema"], Schema, "schema"),
            _encoder(pipeline["encoder"]),
            loss_table(json_form.read_value(pipeline["loss"]), schema.classes),
            json_form.read_value(pipeline["positive"]),
        )
        shapes.check_preprocessing(preprocessing, model_of(inner))
        fitted = assemble_pipeline(inner, preprocessing)
    fitted.summary()  # it reads every argument that a fitted model uses, and so checks them
    return fitted
