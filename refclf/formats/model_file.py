"""`save` and `load`: one JSON file for any fitted model. docs/formats.md describes it."""

from __future__ import annotations

import json
from dataclasses import replace
from itertools import chain
from typing import Any

from ..errors import InputError, RefclfError
from ..estimators.base import Classifier, Estimator, exported_record, record_of, restore
from ..estimators.generative import (
    KernelDensityClassifier,
    LinearDiscriminant,
    NaiveBayes,
    QuadraticDiscriminant,
)
from ..estimators.generative_fit import GenerativeFit
from ..estimators.imported import ImportedFit, ImportedModel
from ..estimators.logistic import LogisticRegression
from ..estimators.perceptron import Perceptron, PerceptronFit
from ..estimators.pipeline import around, loss_table
from ..estimators.record import Preparation
from ..estimators.svm import HardMarginSVM, SoftMarginSVM
from ..estimators.svm_fit import SVMRecord
from ..inputs import arguments
from ..inputs.encoder import SCALES, Encoder
from ..inputs.layout import Layout
from ..models.fits import LogisticFit, MarginFit
from ..tables.files import Source, read_lines
from ..tables.output import write_text
from ..textbook.linalg import Real
from . import json_form, shapes
from .libsvm_model import read_libsvm
from .migrations import STEPS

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


def save(fitted: Any, path: Any) -> None:
    """Write a fitted model. A subclass will load as its parent.

    If this fails, an earlier file at `path` is left whole.
    """
    write_text(path, model_text(fitted))


def model_text(fitted: Any) -> str:
    record = exported_record(fitted, "a model file")
    result = record.result
    if isinstance(record, SVMRecord):  # a plane predicts and verifies without its support vectors
        result = [replace(fit, vectors=None) for fit in result]
    document: dict[str, object] = {
        "format": "refclf",
        "version": VERSION,
        "estimator": record.family.__name__,
        "params": {name: json_form.write_value(value) for name, value in record.arguments.items()},
        "layout": json_form.write(record.layout),
        "pipeline": None,
        "result": json_form.write(result),
    }
    if preparation := record.preparation:
        document["pipeline"] = {
            "scale": preparation.scale,
            "layout": json_form.write(preparation.layout),
            "encoder": json_form.write(preparation.encoder),
            "loss": json_form.write_value(preparation.loss),
            "positive": json_form.write_value(preparation.positive),
        }
    entries = (
        f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}"
        for key, value in document.items()
    )
    return "{\n" + ",\n".join(entries) + "\n}\n"


def load(path: Source) -> Any:
    """The fitted model in a file of refclf's, or of LIBSVM's. No code in the file is run."""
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


def _encoder(record: Any) -> Encoder:
    """In a column of numbers, a filling that is text is a fraction."""
    encoder: Encoder = json_form.read(record, Encoder, "encoder")
    for j, (fill, levels) in enumerate(zip(fills := encoder.fill or [], encoder.levels)):
        fills[j] = fill if levels else json_form.read(fill, Real, "fill")
    return encoder


def _build(document: dict[str, Any]) -> Estimator:
    if json_form.read(document["version"], int, "version") < 1:
        raise ValueError("its version is unknown")
    for version in range(document["version"], VERSION):
        STEPS[version](document)
    kind = next((kind for kind in _RESULTS if kind.__name__ == document["estimator"]), None)
    if kind is None:
        raise ValueError(f"there is no estimator {document['estimator']!r}")
    inner: Classifier[Any] = kind()
    inner.set_params(**{name: json_form.read_value(v) for name, v in document["params"].items()})
    layout = json_form.read(document["layout"], Layout, "layout")
    shapes.check_layout(layout)
    restore(inner, layout, json_form.read(document["result"], _RESULTS[kind], "result"))
    shapes.check_record(record_of(inner))
    fitted: Estimator = inner
    if (pipeline := document["pipeline"]) is not None:
        preparation = Preparation(
            arguments.choice("scale", pipeline["scale"], list(SCALES)),
            json_form.read(pipeline["layout"], Layout, "layout"),
            _encoder(pipeline["encoder"]),
            loss_table(json_form.read_value(pipeline["loss"]), layout.classes),
            json_form.read_value(pipeline["positive"]),
        )
        shapes.check_preparation(preparation, record_of(inner))
        fitted = around(inner, preparation)
    fitted.summary()  # it reads every argument that a fitted model uses, and so checks them
    return fitted
