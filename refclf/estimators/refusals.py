"""The two errors that say "no answer exists", each with its proof attached."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..errors import NotSeparableError, SeparationError
from ..inputs import Rows
from ..inputs.rows import Training
from ..solvers.logistic.regression import Unbounded
from ..solvers.svm.task import Task
from ..textbook.kernels import AnyKernel, Linear
from ..textbook.linalg import Vector


@dataclass
class Setting:
    """The question that an error answers, which `verify` needs beside the data."""

    has_intercept: bool
    exact: bool
    kernel: AnyKernel
    encode: Callable[[Any], Rows] | None = None  # a Pipeline's preprocessing


def not_separable(
    data: Training, classes: tuple[Any, Any], rows: list[int], task: Task, ray: Vector
) -> NotSeparableError:
    total = Fraction(sum(map(abs, ray)), 2 if task.has_intercept else 1)
    weights = {n: abs(d) / total for n, d in zip(rows, ray) if d}
    name = data.X.origin.name_rows
    if task.has_intercept:
        first, second = ([n for n in weights if data.classes[data.y[n]] == c] for c in classes)
        reason = f"a weighted mean of {name(first)} is also a weighted mean of {name(second)}"
    else:
        reason = f"with the signs of their labels, {name(list(weights))} balance at the origin"
    plane = (
        "hyperplane"
        if isinstance(task.kernel, Linear)
        else "hyperplane in the kernel's feature space"
    )
    error = NotSeparableError(
        f"not separable: no {plane}{'' if task.has_intercept else ' through the origin'} has "
        f"{classes[0]!r} on one side and {classes[1]!r} on the other, because {reason}; "
        "use a soft margin, or a richer kernel"
    )
    error.weights = [weights.get(n, Fraction(0)) for n in range(len(data.y))]
    error.classes, error._setting = classes, Setting(task.has_intercept, data.exact, task.kernel)
    return error


def separated(data: Training, found: Unbounded, has_intercept: bool) -> SeparationError:
    columns = [j for j in range(len(data.X[0])) if any(plane.coef[j] for plane in found.planes)]
    error = SeparationError(
        f"{'quasi-' * (found.ties is not None)}complete separation: the likelihood rises for ever "
        f"along a direction in {data.X.origin.name_columns(columns)}, so no maximum-likelihood "
        "fit exists; add a penalty (lam or C)"
    )
    error.direction = found.planes[0] if len(found.planes) == 1 else found.planes
    error.complete, error.classes, error._ties = found.ties is None, data.classes, found.ties
    error._setting = Setting(has_intercept, False, Linear())
    return error
