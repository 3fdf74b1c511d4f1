"""From each older format of model file to the next. docs/formats.md says what changed."""

from __future__ import annotations

from typing import Any

# The fields that format 2 added to each record, with what their absence meant.
_ADDED_IN_2: dict[str, dict[str, object]] = {
    "Layout": {"dialect": None, "is_mapped": False},
    "Encoder": {"fill": None},
    "MarginFit": {"vectors": None},
    "LogisticFit": {"covariance": None},
}


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """An argument that the file lacks keeps its default, which is how format 1 behaved."""
    pipeline, result = document["pipeline"], document["result"]
    records = [document["layout"], *(result if isinstance(result, list) else [result])]
    if pipeline is not None:
        records += [pipeline["layout"], pipeline["encoder"]]
        pipeline["loss"] = None
    for record in records:
        record.update(_ADDED_IN_2.get(record["type"], {}))
    return {**document, "version": 2}
