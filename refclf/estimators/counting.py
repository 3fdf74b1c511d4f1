"""Naive Bayes's counts, class by class. `solvers.counts` has the formulas."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum, inf

from ..errors import InputError
from ..inputs.training import Training
from ..models.sparse import cells_of
from ..solvers.counts import bernoulli, categorical, multinomial
from ..textbook.hyperplane import Hyperplane


def count_classes(
    data: Training, numeric: list[int], density: str, smoothing: float
) -> tuple[list[Hyperplane], list[list[float]]]:
    """Each class's log density of the `numeric` and the indicator columns, and its means."""
    p = len(data.X[0])
    planes, means = [], []
    for rows in map(data.rows_of, range(len(data.classes))):
        totals, present = [0.0] * p, [0.0] * p
        for n in rows:
            w = data.weights[n]
            for j, x_j in zip(*cells_of(data.X[n])):
                totals[j] += w * x_j
                if x_j > 0:
                    present[j] += w
                elif x_j < 0 and numeric:
                    place = f"{data.X.origin.name_rows([n])}, {data.X.origin.name_columns([j])}"
                    raise InputError(
                        f"X has {x_j:g} in {place}, and a count cannot be negative; use "
                        "density='gaussian'"
                    )
        if not max(totals) < inf:
            raise OverflowError
        count = fsum(data.weights[n] for n in rows)
        parts: list[tuple[Sequence[int], Hyperplane]] = [
            (group, categorical([totals[j] for j in group], count, smoothing))
            for group in data.X.origin.indicators
        ]
        if density == "bernoulli":
            parts.append((numeric, bernoulli([present[j] for j in numeric], count, smoothing)))
        else:
            parts.append((numeric, multinomial([totals[j] for j in numeric], smoothing)))
        coef = {j: c for columns, part in parts for j, c in zip(columns, part.coef)}
        intercept = fsum(part.intercept for _, part in parts)
        planes.append(Hyperplane([coef.get(j, 0.0) for j in range(p)], intercept))
        means.append([total / count for total in totals])
    return planes, means
