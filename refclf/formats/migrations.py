"""From each older format of model file to the next. docs/formats.md says what changed."""

from __future__ import annotations

from typing import Any

from ..inputs.layout import lookup_of_flags
from . import json_form

# The fields that format 2 added to each record, with what their absence meant.
_ADDED_IN_2: dict[str, dict[str, object]] = {
    "Layout": {"dialect": None, "is_mapped": False},
    "Encoder": {"fill": None},
    "MarginFit": {"vectors": None},
    "LogisticFit": {"covariance": None},
}


def _records(document: dict[str, Any]) -> list[dict[str, Any]]:
    pipeline, result = document["pipeline"], document["result"]
    outer = [] if pipeline is None else [pipeline["layout"], pipeline["encoder"]]
    return [document["layout"], *(result if isinstance(result, list) else [result]), *outer]


def _from_format_1(document: dict[str, Any]) -> None:
    """An argument that the file lacks keeps its default, which is how format 1 behaved."""
    if document["pipeline"] is not None:
        document["pipeline"]["loss"] = None
    for record in _records(document):
        record.update(_ADDED_IN_2.get(record["type"], {}))


def _from_format_2(document: dict[str, Any]) -> None:
    for record in _records(document):
        if record["type"] == "Layout":
            record["lookup"] = json_form.write(lookup_of_flags(record))
            del record["open_ended"], record["is_mapped"]
        for vector in record.get("vectors") or []:
            if isinstance(vector, dict):
                vector["unseen"] = 0.0


def _from_format_3(document: dict[str, Any]) -> None:
    """A linear SVM keeps the support vectors that it was stored with, until it is saved again."""
    if document["pipeline"] is not None:
        document["pipeline"]["positive"] = None
    for record in _records(document):
        if record["type"] == "LogisticFit":
            record["n_observations"] = None
        if record["type"] == "Layout" and record["dialect"] is not None:
            record["dialect"]["ignore_case"] = True


STEPS = {1: _from_format_1, 2: _from_format_2, 3: _from_format_3}  # each changes it in place
