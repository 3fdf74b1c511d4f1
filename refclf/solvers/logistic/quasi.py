"""Quasi-complete separation, read off Newton's steps and then made exact.

The rows that overlap soon settle, while each step moves the others further to their own side. The
direction must give every settled row a margin of exactly zero, so it lies in their null space. The
ties are weights under which some of those rows cancel.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import inf

from ...predictors.vectors import subtract
from ...textbook.kernels import Linear
from ...textbook.linalg import Matrix, Real, Vector
from ..null_space import NullSpace, exact_ray
from ..svm.bareiss import over_common_denominator
from ..svm.kernel_matrix import KernelMatrix
from ..svm.overlap import separator_or_ray
from ..svm.problem import SVMProblem
from .margin_matrix import MarginMatrix
from .newton import NewtonStep

# Newton moves the nearest separated rows by about 1 in each step, and the settled ones ever less.
_SETTLED, _DIVERGING = 0.05, 0.3


def settled_margins(before: NewtonStep, step: NewtonStep) -> list[int]:
    """The places of the margins that have settled, if all that are still moving lie beyond them."""
    moves = subtract(step.margins, before.margins)
    moving = (pair for pair in zip(step.margins, moves) if abs(pair[1]) > _SETTLED)
    nearest, move = min(moving, default=(0, 0))
    if not (nearest > 1 and move > _DIVERGING):
        return []
    return [i for i, margin in enumerate(step.margins) if margin < nearest]


def quasi_separation(
    Z: MarginMatrix, settled: list[int], guesses: Iterable[Matrix]
) -> tuple[Matrix, Vector] | None:
    """An exact direction near one of the guesses, and its ties, if those can be had."""
    space = NullSpace(Z.rows(settled), len(Z.units))
    for guess in guesses:
        margins = Z.margins(v := space.near(Z.vector_of(guess)))
        if min(margins) >= 0 and any(margins):
            ties = _ties(Z, settled)
            return (Z.thetas_of(v), ties) if ties else None
    return None


def _ties(Z: MarginMatrix, settled: list[int]) -> list[Real] | None:
    N, K = len(settled), KernelMatrix(Linear(), Z.in_floats(settled))
    ray = separator_or_ray(SVMProblem.of(K, [1] * N, [inf] * N, False), [0.0] * N).ray
    used = {i: u for i, u in zip(settled, ray or ()) if u}
    if used and (u := exact_ray(list(Z.rows(used)), over_common_denominator(used.values())[0])):
        exact = dict(zip(used, u))
        return [exact.get(i, 0) for i in range(len(Z))]
    return None
