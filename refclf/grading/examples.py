"""The small data sets on which a solver is tried, and the way to smaller ones."""

from __future__ import annotations

from collections.abc import Iterator
from math import sqrt
from random import Random
from typing import NamedTuple


class Example(NamedTuple):
    """It has both labels, -1 and +1. It has more rows than columns, so that a list of alphas
    cannot be taken for a list of coefficients."""

    X: list[list[float]]
    y: list[int]
    only_for: str = ""  # the kind of mistake that it can show, if it is too hard to count otherwise


# A soft margin is the hard margin here only if C is large.
THIN = Example([[0.0, 0.0], [0.0, 0.5], [0.25, 0.0], [0.5, 0.5], [-1.0, 1.0]], [-1, -1, 1, 1, -1])
# The rows of each class, their distance from the plane as a share of that root, and their offset.
_TELLING = [
    ((2, 2), 1, 0),
    ((2, 2), 0.7, 0),
    ((4, 4), 1, 0),
    ((4, 4), 0.7, 0),
    ((2, 1), 3, 0),
    ((2, 2), 1.5, 1),
    ((2, 2), 2, -1.5),
    ((3, 2), 3, 2),
]


def _clusters(
    draw: Random, counts: tuple[int, int], centre: list[float], way: list[float]
) -> Example:
    """The classes lie 1 to 2 steps along `way` on either side of the centre."""
    y = [-1] * counts[0] + [1] * counts[1]
    draw.shuffle(y)
    across = [*way[1:], -way[0]] if len(way) == 2 else [0.0, *[1.0] * (len(way) - 1)]
    steps = [(y_n * draw.choice([1, 1.5, 2]), draw.choice([-1, -0.5, 0, 0.5, 1])) for y_n in y]
    return Example(
        [[c + s * u + t * v for c, u, v in zip(centre, way, across)] for s, t in steps], y
    )


def _with_rows(example: Example, rows: list[list[float]], labels: list[int]) -> Example:
    return example._replace(X=[*example.X, *rows], y=[*example.y, *labels])


def overlapping(example: Example, count: int = 1) -> Example:
    """The same, with so many rows repeated under the other label."""
    return _with_rows(example, example.X[:count], [-y_n for y_n in example.y[:count]])


def examples(allows_overlap: bool) -> list[Example]:
    """Offset and unbalanced data overlap if they may. Otherwise their least objective is so small
    that a right method would need very many steps to come within a few percent of it."""
    draw = Random(0)
    plain = _clusters(draw, (3, 3), [0, 0], [1, 0.5])
    centred = [
        Example([[1.0, 0.0], [-1.0, 0.0], [2.0, 1.0]], [1, -1, 1]),
        Example([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [-1.0, -1.0]], [1, 1, -1, -1]),  # ties at 0
        plain,
        _with_rows(plain, plain.X[:3], plain.y[:3]),
        _with_rows(plain, [[1.5, 0.5], [-1.0, -1.0], [0.5, 0.0]], [-1, 1, -1]),
        _clusters(draw, (4, 4), [0, 0, 0.5], [1, 0.5, -0.5]),
    ]
    awkward = [
        Example([[0.0, 1.0], [2.0, 1.0], [2.0, 0.0]], [1, -1, -1]),
        Example(
            [[0.0, 0.0], [0.0, 2.0], [2.0, 0.0], [2.0, 2.0]], [-1, -1, 1, 1]
        ),  # all on the margin
        Example([[0.5, 0.5], [2.0, 2.0], [2.0, 0.0], [0.0, 0.0], [0.0, 2.0]], [1, -1, -1, 1, -1]),
        _clusters(draw, (3, 3), [1.5, 0.5], [1, 0]),
        _clusters(draw, (3, 3), [0, -1.5], [0.5, 1]),
        _clusters(draw, (2, 4), [0.5, 0], [-1, 0.5]),
        _clusters(draw, (5, 2), [0, 0.5], [1, -0.5]),
    ]
    return centred + (list(map(overlapping, awkward)) if allows_overlap else awkward)


def telling_examples(lam: float) -> list[Example]:
    """Data on which the penalty counts the most.

    Its weight does where the rows are just too near the plane to reach the margin, which for N rows
    is at about sqrt(2 lam / N). A penalty on the intercept does where such rows have an offset.
    """
    found = []
    for counts, share, offset in _TELLING:
        y = [-1] * counts[0] + [1] * counts[1]
        step = float(f"{share * sqrt(2 * lam / len(y)):.1g}")
        X = [
            [round(offset * max(step, 1) + y_n * step, 12), (-1) ** n * step]
            for n, y_n in enumerate(y)
        ]
        found.append(Example(X, y, "intercept" if offset else "weight" * (not 0.15 <= step <= 3)))
    return found


def simpler(example: Example) -> Iterator[Example]:
    """With one row or column less, or with one number nearer to a small whole one."""
    X, y, _ = example
    N, p = len(X), len(X[0])
    for n in reversed(range(N)):
        if p < N - 1 and len({*y[:n], *y[n + 1 :]}) == 2:
            yield Example([*X[:n], *X[n + 1 :]], [*y[:n], *y[n + 1 :]])
    for j in reversed(range(p if p > 1 else 0)):
        yield Example([[*x[:j], *x[j + 1 :]] for x in X], y)
    for n, j in ((n, j) for n in range(N) for j in range(p)):
        if (whole := float(round(X[n][j]))) != X[n][j]:
            yield Example([*X[:n], [*X[n][:j], whole, *X[n][j + 1 :]], *X[n + 1 :]], y)
