"""Advice that only the command line gives."""

from __future__ import annotations

from ..estimators.base import needs_of
from ..estimators.pipeline import Pipeline
from ..inputs.encoder import mean_and_deviation
from ..models.sparse import SparseRow
from ..tables.dataset import Dataset
from ..textbook.linalg import Matrix
from .console import say


def _unlike_scales(X: Matrix) -> tuple[int, int, float] | None:
    """The widest and the narrowest numeric column and their ratio, if that is 100 or more."""
    columns = ([float(v) for v in c if v is not None and not isinstance(v, str)] for c in zip(*X))
    spreads = {j: mean_and_deviation(column)[1] for j, column in enumerate(columns) if column}
    varying = sorted((j for j in spreads if spreads[j]), key=spreads.__getitem__)
    ratio = spreads[varying[-1]] / spreads[varying[0]] if varying else 1
    is_mostly_zeros = ratio >= 100 and 10 * sum(1 for x in X for v in x if v) < len(X) * len(X[0])
    return (varying[-1], varying[0], ratio) if ratio >= 100 and not is_mostly_zeros else None


def suggest_scaling(model: Pipeline, data: Dataset) -> None:
    """Counts and other sparse columns share a unit, and scaling would fill in their zeros."""
    feels_units = needs_of(model).feels_scale and needs_of(model).gains_by_scaling
    if model.scale != "none" or not feels_units or isinstance(data.X[0], SparseRow):
        return
    if found := _unlike_scales(data.X):
        wide, narrow, ratio = found
        say(
            f"column {data.features[wide]!r} varies {ratio:.3g} times as much as "
            f"{data.features[narrow]!r}, and this model feels the scale of its columns; consider "
            "--scale standard"
        )
