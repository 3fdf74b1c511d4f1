"""What the data do not determine: the two errors that carry a proof, and collinear columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from ..errors import DataWarning, InputError, NotSeparableError, SeparationError
from ..inputs.encoder import Encoder
from ..inputs.schema import Schema
from ..inputs.training import TrainingSet
from ..migrations import serve_stored_names, upgrade_pickle
from ..predictors.kernels import describe_hyperplanes
from ..predictors.vectors import cells_of
from ..solvers.svm.problem import PairProblem
from ..text import argument
from ..textbook.kernels import Kernel, Linear
from ..textbook.linalg import Vector, as_fraction

if TYPE_CHECKING:  # an SVM need not load the logistic solvers
    from ..solvers.logistic.separation import Unbounded


@dataclass
class FitSettings:
    """The question that an error answers, which `verify` needs beside the data."""

    has_intercept: bool
    kernel: Kernel
    encoder: Encoder | None = None  # a Pipeline's
    omitted: Sequence[int] = ()  # collinear columns
    schema: Schema | None = None  # the columns of the encoder, or of the direction
    fold: tuple[list[int], int] | None = None  # the rows that a fold was fitted on, and of how many
    __setstate__ = upgrade_pickle


def fit_settings_of(error: NotSeparableError | SeparationError) -> FitSettings:
    if not hasattr(error, "_setting"):
        raise InputError("this error carries no proof; pass one that fit raised")
    return cast(FitSettings, error._setting)


def ties_of(error: SeparationError) -> Vector | None:
    """The weights which show that a separation is only quasi-complete."""
    return None if error.complete else error._ties or []


def not_separable(
    data: TrainingSet, classes: tuple[Any, Any], rows: list[int], pair: PairProblem, ray: Vector
) -> NotSeparableError:
    total = as_fraction(sum(map(abs, ray))) / (2 if pair.has_intercept else 1)
    weights = {n: abs(d) / total for n, d in zip(rows, ray) if d}
    name = data.X.metadata.name_rows
    if pair.has_intercept:
        first, second = ([n for n in weights if data.classes[data.y[n]] == c] for c in classes)
        reason = f"a weighted mean of {name(first)} is also a weighted mean of {name(second)}"
    else:
        reason = f"with the signs of their labels, {name(list(weights))} balance at the origin"
    error = NotSeparableError(
        f"not separable: no {describe_hyperplanes(pair.kernel, pair.has_intercept)} has "
        f"{classes[0]!r} on one side and {classes[1]!r} on the other, because {reason}; "
        "use a soft margin, or a richer kernel"
    )
    given = {data.row_indices[n]: u for n, u in weights.items()}
    error.weights = [given.get(n, as_fraction(0)) for n in range(data.n_given)]
    error.classes = classes
    error._setting = FitSettings(pair.has_intercept, pair.kernel)
    return error


def separated(
    data: TrainingSet, found: Unbounded, has_intercept: bool, omitted: list[int]
) -> SeparationError:
    columns = sorted({j for f in found.planes for j, c in zip(*cells_of(f.coef)) if c})
    kind = "complete" if found.ties is None else "quasi-complete"
    remedy = f"add a penalty ({argument('lam')} or {argument('C')})"
    error = SeparationError(
        f"{kind} separation: the likelihood rises for ever along a direction in "
        f"{data.X.metadata.name_columns(columns)}, so no maximum-likelihood fit exists; "
        f"{remedy}"
    )
    error.direction = found.planes[0] if len(found.planes) == 1 else found.planes
    error.complete = found.ties is None
    error.classes = data.classes
    error._ties = found.ties
    error._setting = FitSettings(has_intercept, Linear(), omitted=omitted, schema=data.schema())
    return error


def collinearity(
    data: TrainingSet, collinear: dict[int, list[int]], has_intercept: bool
) -> DataWarning:
    """The warning that names each column that was left out, and those that make it up."""
    name = data.X.metadata.name_columns
    width = len(data.X[0]) + has_intercept
    causes = [
        f"{name([j])} " + (f"follows from {name(others)}" if others else "is constant")
        for j, others in collinear.items()
    ]
    if len(causes) > 8:
        causes[8:] = ["and more"]
    return DataWarning(
        f"collinear columns (rank {width - len(collinear)} of {width}): {'; '.join(causes)}. Their "
        f"coefficients are not identified, so the fit leaves out {name(list(collinear))}, which "
        "loses nothing on rows where that still holds"
    )


serve_stored_names(__name__)
