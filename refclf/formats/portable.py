"""The functions that `export_python` copies into a module, beside the library's own formulas.

They read packed tables where `models` reads lists, and keep to the Python that MicroPython
knows. A differential test holds the two in step, for every kind of model.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import dist, exp, inf
from struct import unpack
from typing import Any, Union

from ..textbook.linalg import Vector, dot
from ..textbook.links import expit, log_sum_exp, softmax

Table = Sequence[Union[bytes, Vector]]


def as_vector(values: Any, name: str) -> list[float]:
    """In place of the textbook's check, which `encode` has made needless."""
    return list(values)


def numbers(row: bytes | Vector) -> Vector:
    """A row of a table. Large tables are packed as doubles, which takes far less memory."""
    return unpack("<" + str(len(row) // 8) + "d", row) if isinstance(row, bytes) else row


def in_order(row: Any, features: Sequence[str], absent_is_zero: bool) -> list[Any]:
    """A row as a list. A mapping goes by name."""
    if not hasattr(row, "keys"):
        return list(row)
    cells = {str(name): row[name] for name in row.keys()}  # noqa: SIM118
    for name in features:
        if name not in cells and not absent_is_zero:
            raise ValueError("a row lacks " + repr(name))
    return [cells.get(name, 0) for name in features]


def finite_number(cell: Any) -> float:
    if cell is None or isinstance(cell, (str, bytes)) or not abs(cell) < inf:
        raise ValueError(repr(cell) + " is not a finite number")
    return float(cell)


def filled(row: list[Any], fill: Sequence[object]) -> list[Any]:
    gaps = [j for j, cell in enumerate(row[: len(fill)]) if cell is None or cell != cell]
    return [fill[j] if j in gaps else cell for j, cell in enumerate(row)]


def encode(
    row: list[Any], levels: Sequence[Sequence[str] | None], scaling: Table, open_ended: bool
) -> tuple[float, ...]:
    """A row as the model takes it: checked, with indicators for text, and scaled."""
    if len(row) < len(levels) or (len(row) > len(levels) and not open_ended):
        raise ValueError("a row has " + str(len(row)) + " values; give " + str(len(levels)))
    x = []
    for cell, known in zip(row, list(levels) + [None] * (len(row) - len(levels))):
        if known is None:
            x.append(finite_number(cell))
        elif cell in known:
            x.extend([float(cell == level) for level in known[1:]])
        else:
            raise ValueError(repr(cell) + " is a level never seen in training")
    if scaling:
        x = [(x_j - c) / s for x_j, c, s in zip(x, numbers(scaling[0]), numbers(scaling[1]))]
    return tuple(x)


def named_scores(
    row: Any,
    features: Sequence[str],
    intercepts: Vector,
    weights: dict[str, Vector],
    threshold: float | None,
) -> list[float]:
    """Planes over many features, in time that follows the names in the row."""
    if hasattr(row, "keys"):
        cells = [(str(name), row[name]) for name in row.keys()]  # noqa: SIM118
    else:
        cells = list(zip(features, encode(list(row), (None,) * len(features), (), False)))
    sums = [0.0] * len(intercepts)
    for name, cell in cells:
        if name in weights:
            x_j = (
                finite_number(cell) if threshold is None else float(finite_number(cell) > threshold)
            )
            sums = [total + w * x_j for total, w in zip(sums, weights[name])]
    return [b + total for b, total in zip(intercepts, sums)]


def plane_scores(x: Vector, planes: Table) -> list[float]:
    """Each plane is its intercept, then its coefficients."""
    return [f[0] + dot(f[1:], x[: len(f) - 1]) for f in map(numbers, planes)]


def rbf(x: Vector, z: Vector, gamma: float) -> float:
    d = dist(x, tuple(z) + (0.0,) * (len(x) - len(z)))
    return exp(-gamma * d * d)


def polynomial(x: Vector, z: Vector, degree: int, gamma: float, coef0: float) -> float:
    return (gamma * dot(z, x[: len(z)]) + coef0) ** degree


def kernel_scores(
    x: Vector,
    kernel: Callable[..., float],
    settings: Vector,
    intercepts: Vector,
    width: int,
    vectors: Table,
) -> list[float]:
    """Each row is a support vector, then for each machine that uses it: its place, its weight."""
    sums = [0.0] * len(intercepts)
    for row in map(numbers, vectors):  # one at a time, since a small heap has no room for a list
        k = kernel(x, row[:width], *settings)
        for i in range(width, len(row), 2):
            sums[int(row[i])] += row[i + 1] * k
    return [b + total for b, total in zip(intercepts, sums)]


def gaussian(x: Vector, table: Table) -> float:
    """The log density, less a constant. The rows are the mean, then the whitener."""
    deviation = [x_j - m for x_j, m in zip(x, numbers(table[0]))]
    z = [dot(numbers(row), deviation) for row in table[1:]]
    return -dot(z, z) / 2


def bumps(x: Vector, table: Table) -> float:
    """The log density, less a constant. The rows are origin, precisions, log weights, centres."""
    z = tuple([(x_j - o) * s for x_j, o, s in zip(x, numbers(table[0]), numbers(table[1]))])
    return log_sum_exp(
        [w - dist(z, numbers(c)) ** 2 / 2 for w, c in zip(numbers(table[2]), table[3:])]
    )


def counts(x: Vector, table: Table) -> float:
    """The rows are the threshold if there is one, the plane, then any rows for `bumps`."""
    cut = numbers(table[0])
    (counted,) = plane_scores([float(x_j > cut[0]) for x_j in x] if cut else x, table[1:2])
    return counted + bumps(x, table[2:]) if table[2:] else counted


def density_scores(
    x: Vector, density: Callable[[Vector, Table], float], constants: Vector, tables: Sequence[Table]
) -> list[float]:
    """log P(x | c) + log P(c) for each class; for two classes, the difference."""
    return contrast([constant + density(x, table) for constant, table in zip(constants, tables)])


def contrast(joint: list[float]) -> list[float]:
    return [joint[1] - joint[0]] if len(joint) == 2 else joint


def checked(scores: list[float]) -> list[float]:
    if not all(abs(f) < inf for f in scores):
        raise ValueError("the score of a row passes the range of floats")
    return scores


def link(scores: Vector) -> list[float]:
    return [expit(-scores[0]), expit(scores[0])] if len(scores) == 1 else softmax(scores)


def best(scores: Vector) -> int:
    return int(scores[0] > 0) if len(scores) == 1 else list(scores).index(max(scores))


def least_loss(probabilities: Vector, loss: Table) -> int:
    """The Bayes rule. `loss` has a row for each guess."""
    expected = [sum(a * b for a, b in zip(numbers(row), probabilities)) for row in loss]
    return expected.index(min(expected))
