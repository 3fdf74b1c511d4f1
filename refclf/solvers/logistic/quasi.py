"""Quasi-complete separation, read off Newton's steps and then made exact.

The rows that overlap soon settle, while each step moves the others further to their own side. The
direction must give every settled row a margin of exactly zero, so it lies in their null space. The
proof that no direction does better is its `ties`: weights under which some settled rows cancel.
"""

from __future__ import annotations

from collections.abc import Iterable

from ...predictors.vectors import subtract
from ...textbook.linalg import Matrix, Vector
from ..null_space import NullSpace, exact_ray
from ..svm.overlap import homogeneous_separator_or_ray
from .margin_matrix import MarginMatrix
from .newton import NewtonStep

# Newton moves the nearest separated rows by about 1 in each step, and the settled ones ever less.
_SETTLED, _DIVERGING = 0.05, 0.3


def settled_rows(before: NewtonStep, step: NewtonStep) -> list[int]:
    """The rows of Z whose margins have settled, if all that are still moving lie beyond them."""
    moves = subtract(step.margins, before.margins)
    moving = (pair for pair in zip(step.margins, moves) if abs(pair[1]) > _SETTLED)
    nearest, move = min(moving, default=(0, 0))
    if not (nearest > 1 and move > _DIVERGING):
        return []
    return [i for i, margin in enumerate(step.margins) if margin < nearest]


def quasi_separation(
    Z: MarginMatrix, settled: list[int], guesses: Iterable[Matrix]
) -> tuple[Matrix, Vector] | None:
    """An exact direction near one of the guesses, and its ties. None if either is not found."""
    space = NullSpace(Z.rows(settled), len(Z.units))
    for guess in guesses:
        margins = Z.margins(v := space.like(Z.vector_of(guess)))
        if min(margins) >= 0 and any(margins):
            ties = _ties(Z, settled)
            return (Z.thetas_of(v), ties) if ties else None
    return None


def _ties(Z: MarginMatrix, settled: list[int]) -> list[int] | None:
    ray = homogeneous_separator_or_ray(Z.in_floats(settled)).ray
    weights = dict(zip(settled, ray or ()))
    return exact_ray([weights.get(i, 0) for i in range(len(Z))], Z.rows) if ray else None
