"""The problem that some arguments and a caller's data pose, worked out afresh.

Nothing here is shared with the estimators, so one that dropped a weight or doubled lam would
solve a different problem from this, and be caught.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from math import fsum, hypot, inf, sqrt
from typing import Any

from ..models.kernels import KINDS
from ..textbook.kernels import AnyKernel, Custom
from ..textbook.linalg import Real, Vector
from .arithmetic import Rows, require

Arguments = Mapping[str, Any]
Convert = Callable[[Any], Real]  # a caller's number as a float, or exactly
_MISSING_LEVEL = "(missing)"
_CLOSE = 2**-30  # far above the rounding in a mean or a variance, which differs between Pythons


def weighted(labels: Sequence[Any], weights: Vector, class_weight: Any, number: Convert) -> Vector:
    """Each row's weight times that of its class."""
    if class_weight is None:
        return weights
    if isinstance(class_weight, Mapping):
        return [w * number(class_weight.get(label, 1)) for w, label in zip(weights, labels)]
    require(class_weight == "balanced", "class_weight is neither a mapping nor 'balanced'")
    totals: dict[Any, Real] = dict.fromkeys(sorted({c for c, w in zip(labels, weights) if w}), 0)
    for label, w in zip(labels, weights):
        if w:
            totals[label] += w
    whole = sum(totals.values())
    return [w and w * (whole / (len(totals) * totals[label])) for w, label in zip(weights, labels)]


def lam_and_C(arguments: Arguments, number: Convert, default_C: Real) -> tuple[Real, Real]:
    """lam and C = 1 / (2 lam)."""
    lam, C = arguments.get("lam"), arguments.get("C")
    require(lam is None or C is None, "the arguments have both lam and C")
    if lam is None and C is None:
        C = default_C
    if lam == 0 or inf == C:
        return 0.0, inf
    given = number(C if lam is None else lam)
    require(given > 0, "the penalty is not positive")
    return (1 / (2 * given), given) if lam is None else (given, 1 / (2 * given))


def check_kernel(held: AnyKernel, arguments: Arguments, X: Rows, number: Convert) -> None:
    """Check that the model's kernel is the one that the arguments give on these rows."""
    asked = arguments["kernel"]
    wrong = "the kernel is not the one that the arguments and these data give"
    if isinstance(held, Custom):
        require(held.function == asked, wrong)
        return
    require(type(asked) is type(held) or asked == KINDS[type(held)].name, wrong)
    settings = {**arguments, **getattr(asked, "__dict__", {})}
    for name, value in vars(held).items():
        wanted = settings[name]
        wanted = _default_gamma(wanted, X) if isinstance(wanted, str) else number(wanted)
        require(abs(value - wanted) <= _CLOSE * abs(wanted), wrong)


def _default_gamma(rule: str, X: Rows) -> float:
    require(rule in ("scale", "auto"), "gamma is neither a number, 'scale' nor 'auto'")
    cells = [float(x_j - X[0][0]) for x in X for x_j in x] if rule == "scale" else [0.0]
    mean = fsum(cells) / len(cells)
    return 1 / (len(X[0]) * (fsum((x - mean) ** 2 for x in cells) / len(cells) or 1))


def indicators(
    X: Sequence[Sequence[Any]], levels: Sequence[Sequence[str] | None]
) -> list[list[Any]]:
    """Each text column as an indicator for each level but the first."""
    for j, known in enumerate(levels):
        require(
            known is None or {x[j] for x in X} <= set(known),
            "a text column has a level that the model lacks",
        )
    return [[v for cell, known in zip(x, levels) for v in _columns_of(cell, known)] for x in X]


def _columns_of(cell: Any, levels: Sequence[str] | None) -> list[Any]:
    return [cell] if levels is None else [float(cell == level) for level in levels[1:]]


def check_median(present: Sequence[tuple[float, Real]], fill: float) -> None:
    """Check that a filling is the weighted median of the cells that its column has."""
    ordered, ends = sorted(present) or [(0.0, 1)], []
    half = sum(Fraction(w) for _, w in ordered) / 2
    for cells in (ordered, ordered[::-1]):
        totals = accumulate(Fraction(w) for _, w in cells)
        ends.append(next(x for (x, _), total in zip(cells, totals) if total >= half))
    require(
        fill == ends[0] / 2 + ends[1] / 2,
        "a missing cell's filling is not the median of these data",
    )


def check_level(present: Sequence[tuple[str, Real]], has_gaps: bool, fill: str) -> None:
    """Check that missing text becomes a level of its own, or with no gap a commonest one."""
    totals: dict[str, Fraction] = defaultdict(Fraction)
    for level, w in present:
        totals[level] += Fraction(w)
    is_own = has_gaps or _MISSING_LEVEL in totals
    require(
        fill == _MISSING_LEVEL if is_own else totals[fill] == max(totals.values()),
        "a missing cell's filling is not the level that these data give",
    )


def scaling_of(X: Rows, centre: Vector, spread: Vector, scale: str) -> str:
    """Check that the rule gives this centre and spread on these rows, and say what it is."""
    rules = {
        "standard": ("standardised", _mean_and_deviation),
        "minmax": ("mapped to [-1, 1]", _middle_and_half_range),
    }
    require(scale in rules, "the model's columns are scaled, and its arguments say not")
    words, rule = rules[scale]
    for column, c, s in zip(zip(*X), centre, spread):
        m, t = rule([float(x_j) for x_j in column])
        require(
            abs(s - (t or 1)) <= _CLOSE * s + 2**-50 * abs(m) * bool(t)
            and abs(c - m) <= _CLOSE * s + 2**-50 * abs(m),
            "the model's scaling is not one that these data give",
        )
    return words


def _mean_and_deviation(column: list[float]) -> tuple[float, float]:
    shifted = [x - column[0] for x in column]
    mean = fsum(shifted) / len(column)
    return column[0] + mean, hypot(*[x - mean for x in shifted]) / sqrt(max(len(column) - 1, 1))


def _middle_and_half_range(column: list[float]) -> tuple[float, float]:
    low, high = min(column) / 2, max(column) / 2
    return high + low, high - low
