"""The functions that `export_python` copies into a module, beside the library's own formulas.

They read packed tables where `models` reads lists, and keep to the Python that MicroPython
knows. A differential test holds the two in step, for every kind of model.
"""

from __future__ import annotations

from collections.abc import Callable
from math import dist, exp, inf
from struct import unpack
from typing import Any

from ..textbook.linalg import Vector, dot
from ..textbook.links import expit, log_sum_exp, softmax


def as_vector(values: Any, name: str) -> list[float]:
    """In place of the textbook's check, which `encode` has made needless."""
    return list(values)


def numbers(row: Any) -> Any:
    """A row of a table. Large tables are packed as doubles, which takes far less memory."""
    return unpack("<" + str(len(row) // 8) + "d", row) if isinstance(row, bytes) else row


def encode(row: Any, levels: Any, scaling: Any, open_ended: bool) -> tuple[float, ...]:
    """A row as the model takes it: checked, with indicators for text, and scaled."""
    row = list(row)
    if len(row) < len(levels) or (len(row) > len(levels) and not open_ended):
        raise ValueError("a row has " + str(len(row)) + " values; give " + str(len(levels)))
    x = []
    for cell, known in zip(row, list(levels) + [None] * (len(row) - len(levels))):
        if known is not None:
            if cell not in known:
                raise ValueError(repr(cell) + " is a level never seen in training")
            x.extend([float(cell == level) for level in known[1:]])
        elif cell is None or isinstance(cell, (str, bytes)) or not abs(cell) < inf:
            raise ValueError(repr(cell) + " is not a finite number")
        else:
            x.append(float(cell))
    if scaling:
        x = [(x_j - c) / s for x_j, c, s in zip(x, numbers(scaling[0]), numbers(scaling[1]))]
    return tuple(x)


def plane_scores(x: Vector, planes: Any) -> list[float]:
    """Each plane is its intercept, then its coefficients."""
    return [f[0] + dot(f[1:], x[: len(f) - 1]) for f in map(numbers, planes)]


def rbf(x: Vector, z: Vector, gamma: float) -> float:
    d = dist(x, tuple(z) + (0.0,) * (len(x) - len(z)))
    return exp(-gamma * d * d)


def polynomial(x: Vector, z: Vector, gamma: float, coef0: float, degree: int) -> Any:
    return (gamma * dot(z, x[: len(z)]) + coef0) ** degree


def kernel_scores(
    x: Vector,
    kernel: Callable[..., float],
    settings: Any,
    intercepts: Any,
    width: int,
    vectors: Any,
) -> list[float]:
    """Each row is a support vector, then for each machine that uses it: its place, its weight."""
    sums = [0.0] * len(intercepts)
    for row in map(numbers, vectors):  # one at a time, since a small heap has no room for a list
        k = kernel(x, row[:width], *settings)
        for i in range(width, len(row), 2):
            sums[int(row[i])] += row[i + 1] * k
    return [b + total for b, total in zip(intercepts, sums)]


def gaussian(x: Vector, table: Any) -> Any:
    """The log density, less a constant. The rows are the mean, then the whitener."""
    deviation = [x_j - m for x_j, m in zip(x, numbers(table[0]))]
    z = [dot(numbers(row), deviation) for row in table[1:]]
    return -dot(z, z) / 2


def bumps(x: Vector, table: Any) -> float:
    """The log density, less a constant. The rows are origin, precisions, log weights, centres."""
    z = tuple([(x_j - o) * s for x_j, o, s in zip(x, numbers(table[0]), numbers(table[1]))])
    return log_sum_exp(
        [w - dist(z, numbers(c)) ** 2 / 2 for w, c in zip(numbers(table[2]), table[3:])]
    )


def density_scores(
    x: Vector, density: Callable[..., float], constants: Any, tables: Any
) -> list[float]:
    """log P(x | c) + log P(c) for each class; for two classes, the difference."""
    joint = [constant + density(x, table) for constant, table in zip(constants, tables)]
    return [joint[1] - joint[0]] if len(joint) == 2 else joint


def checked(scores: list[float]) -> list[float]:
    if not all(abs(f) < inf for f in scores):
        raise ValueError("the score of a row passes the range of floats")
    return scores


def link(scores: Vector) -> list[float]:
    return [expit(-scores[0]), expit(scores[0])] if len(scores) == 1 else softmax(scores)


def best(scores: Vector) -> int:
    return int(scores[0] > 0) if len(scores) == 1 else list(scores).index(max(scores))
