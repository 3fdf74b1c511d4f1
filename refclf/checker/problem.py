"""The training problem that some arguments and a caller's data define, worked out afresh.

It is given the caller's cells in the model's columns, and weighs, fills, encodes and scales them
itself. None of this is shared with the estimators. So an estimator that dropped a weight or doubled
lam would have solved a different problem from this one, and would be caught.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import accumulate, chain
from math import fsum, hypot, inf, isfinite, sqrt
from numbers import Integral, Rational
from typing import Any, NamedTuple, cast

from ..errors import counted, listing
from ..predictors.kernels import KERNEL_TYPES, describe_kernel
from ..predictors.vectors import SparseRow, cells_of
from ..text import number
from ..textbook.kernels import Custom, Kernel
from ..textbook.linalg import Matrix, Real, Vector
from .arithmetic import Rejected, Rows, require

Arguments = Mapping[str, Any]
Convert = Callable[[Any], Real]  # a caller's number as a float, or exactly
_MISSING_LEVEL = "(missing)"
_CLOSE = 2**-30  # far above the rounding in a mean or a variance, which differs between Pythons


def _as_number(value: Any, exact: bool) -> Real:
    if isinstance(value, (str, bytes)) or not isfinite(value):
        raise ValueError
    if not exact:
        return float(value)
    value = int(value) if isinstance(value, Integral) else value
    return cast(Real, Fraction(value if isinstance(value, (Rational, Decimal)) else float(value)))


def _as_numbers(X: Sequence[Any], exact: bool) -> list[Any]:
    cells = [cells_of(x)[1] for x in X]
    if not exact and set(map(type, chain(*cells))) <= {float} and all(map(isfinite, chain(*cells))):
        return list(X)
    numbers = (tuple([_as_number(v, exact) for v in values]) for values in cells)
    return [replace(x, values=v) if type(x) is SparseRow else v for x, v in zip(X, numbers)]


def is_missing(cell: Any) -> bool:
    if isinstance(cell, Decimal):
        return cell.is_nan()
    return cell is None or type(cell).__name__ in ("NAType", "MaskedConstant") or bool(cell != cell)


def _differ(X: Matrix, Z: Matrix) -> bool:
    return any(x is not z and [*cells_of(x)[1]] != [*cells_of(z)[1]] for x, z in zip(X, Z))


class Encoding(NamedTuple):
    """How a model says that it prepared each column."""

    levels: Sequence[Sequence[str] | None]
    fill: Sequence[Any] | None
    centre: Vector | None
    spread: Vector | None


class TrainingProblem:
    """The rows, weights and penalty of a fit.

    `default_C` is the C of arguments that name no penalty: 1 for a soft margin, and otherwise inf.
    """

    def __init__(
        self,
        X: Sequence[Any],
        labels: list[Any],
        sample_weight: Sequence[Any] | None,
        arguments: Arguments,
        default_C: Real = inf,
    ) -> None:
        self.arguments, self.labels, self.has_weights = arguments, labels, sample_weight is not None
        self.is_exact = bool(arguments.get("exact"))
        self.has_intercept = bool(arguments["fit_intercept"])
        self.lam, self.C = lam_and_C(arguments, self.number, default_C)
        self.own = [self.number(w) for w in sample_weight or [1] * len(labels)]
        self.weights = weighted(labels, self.own, arguments.get("class_weight"), self.number)
        require(min(self.weights, default=0) >= 0, "a weight is negative")
        self.kept = [n for n, w in enumerate(self.weights) if w]
        self.X: list[Any] = [X[n] for n in self.kept]
        require(self.X, "no row has any weight")
        require(
            not any(getattr(x, "unseen", 0) for x in self.X),
            "the data have features that the model was not fitted on",
        )
        self.classes = sorted({labels[n] for n in self.kept})
        self.words: list[str] = []  # how the columns were prepared
        self.is_scaled = False

    def number(self, value: Any) -> Real:
        try:
            return _as_number(value, self.is_exact)
        except (ArithmeticError, ValueError, TypeError):
            raise Rejected(f"{value!r}, among the arguments, is not a finite number") from None

    def encode_checking(self, encoding: Encoding, scale: str) -> None:
        """Encode X for a fit, after checking that these rows lead to this encoding."""
        self._make_text_dense(encoding)
        for j, column in enumerate(zip(*self.X) if encoding.fill else ()):
            self._check_fill(column, encoding, j)
        self._fill(encoding)
        for known, column in zip(encoding.levels, zip(*self.X) if any(encoding.levels) else ()):
            require(set(known or ()) <= set(column), "the model has a level that the data lack")
        self._add_indicators(encoding)
        if encoding.centre and encoding.spread:
            self._scale(encoding, partial(check_scaling, scale=scale))
        require(self.is_scaled or scale == "none", "the model's columns are not scaled")
        given, self.X = self.X, _as_numbers(self.X, self.is_exact)
        if not self.is_exact and _differ(given, self.X):
            self.words.append("numbers rounded to floats")

    def encode_exactly(self, encoding: Encoding) -> None:
        """Encode X for a refusal, which is a claim about the caller's own unrounded numbers."""
        self._make_text_dense(encoding)
        self._fill(encoding)
        self._add_indicators(encoding)
        if encoding.centre and encoding.spread:
            self._scale(encoding, lambda *_: "scaled as in the fit")
        floats = _as_numbers(self.X, exact=False)
        self.X = _as_numbers(self.X, exact=True) if _differ(self.X, floats) else floats

    def _make_text_dense(self, encoding: Encoding) -> None:
        """Text that a mapping lacks is missing, where a number that it lacks is zero."""
        levels = encoding.levels
        require(len(self.X[0]) == len(levels), "the model and the data differ in width")
        if any(levels) and type(self.X[0]) is SparseRow:
            self.X = [
                [None if levels[j] and j not in x.indices else v for j, v in enumerate(x)]
                for x in self.X
            ]

    def _check_fill(self, column: Sequence[Any], encoding: Encoding, j: int) -> None:
        fill = (encoding.fill or [])[j]
        present = [(v, self.own[n]) for v, n in zip(column, self.kept) if not is_missing(v)]
        if encoding.levels[j] is None:
            check_median([(_as_number(v, type(fill) is Fraction), w) for v, w in present], fill)
        else:
            check_level(present, len(present) < len(column), fill)

    def _fill(self, encoding: Encoding) -> None:
        if fill := encoding.fill:
            count = counted(sum(is_missing(cell) for x in self.X for cell in x), "missing cell")
            self.words.append(f"the filled table, in which {count} got a median or a level")
            self.X = [tuple(f if is_missing(v) else v for v, f in zip(x, fill)) for x in self.X]

    def _add_indicators(self, encoding: Encoding) -> None:
        if any(encoding.levels):
            self.X = indicators(self.X, encoding.levels)
            self.words.append("text as indicator columns")

    def _scale(self, encoding: Encoding, describe: Callable[[Rows, Vector, Vector], str]) -> None:
        centre, spread = encoding.centre or [], encoding.spread or []
        is_exact = not isinstance(spread[0], (int, float))
        X = _as_numbers([*map(tuple, self.X)], is_exact)
        how = describe(X, centre, spread)
        self.words.append(f"columns {how}" if is_exact else f"columns {how}, in floats")
        self.X = [tuple((v - c) / s for v, c, s in zip(x, centre, spread)) for x in X]
        self.is_scaled = True

    def part(self, classes: Sequence[Any]) -> tuple[list[int], Matrix, list[int], Vector]:
        """The rows of some classes that have weight: their indices, X, y from 0, and
        their weights.
        """
        place = {label: k for k, label in enumerate(classes)}
        require(
            set(classes) <= set(self.classes),
            f"the data lack one of the classes {listing(map(repr, classes))}",
        )
        X = {n: x for n, x in zip(self.kept, self.X) if self.labels[n] in place}
        return [*X], [*X.values()], [place[self.labels[n]] for n in X], [self.weights[n] for n in X]

    def pair(self, classes: Sequence[Any]) -> tuple[list[int], Matrix, list[int], Vector]:
        """`part` for two classes, with y as -1 and +1, and C_n in place of the weights."""
        (rows, X, y, weights), C = self.part(classes), self.C
        return rows, X, [2 * k - 1 for k in y], [inf if inf == C else C * w for w in weights]

    def describe_svm(self, kernel: Kernel) -> str:
        model = "hard-margin SVM" if inf == self.C else f"soft-margin SVM with C = {number(self.C)}"
        return f"{model}; kernel {describe_kernel(kernel)}"

    def describe_logistic(self) -> str:
        return f"logistic regression with {f'C = {number(self.C)}' if self.lam else 'no penalty'}"

    def statement(self, model: str, classes: Sequence[Any]) -> str:
        used = sum(self.labels[n] in classes for n in self.kept)
        rows = counted(used, "row")
        if used < len(self.labels):
            rows = (
                f"the {used:,} of {len(self.labels):,} rows that are "
                f"{' or '.join(map(repr, classes))} and have weight"
            )
        kinds = ["sample weights"] if self.has_weights else []
        if (class_weight := self.arguments.get("class_weight")) is not None:
            kinds.append(f"class weights {class_weight!r}")
        intercept = "an intercept" if self.has_intercept else "no intercept"
        weights = " and ".join(kinds) or "equal weights"
        return "; ".join([model, intercept, rows, weights, *(self.words or ["columns as given"])])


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


def check_kernel(held: Kernel, arguments: Arguments, X: Rows, number: Convert) -> None:
    """Check that the model's kernel is the one that the arguments give on these rows."""
    asked = arguments["kernel"]
    wrong = "the kernel is not the one that the arguments and these data give"
    if isinstance(held, Custom):
        require(held.function == asked, wrong)
        return
    require(type(asked) is type(held) or asked == KERNEL_TYPES[type(held)].name, wrong)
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
    median = ends[0] / 2 + ends[1] / 2
    require(fill == median, "a missing cell's filling is not the median of these data")


def check_level(present: Sequence[tuple[str, Real]], has_missing: bool, fill: str) -> None:
    """Check that missing text becomes a level of its own, or the commonest if none was missing."""
    totals: dict[str, Fraction] = defaultdict(Fraction)
    for level, w in present:
        totals[level] += Fraction(w)
    is_own = has_missing or _MISSING_LEVEL in totals
    require(
        fill == _MISSING_LEVEL if is_own else totals[fill] == max(totals.values()),
        "a missing cell's filling is not the level that these data give",
    )


def check_scaling(X: Rows, centre: Vector, spread: Vector, scale: str) -> str:
    """Check that the rule gives this centre and spread on these rows, and say what it is."""
    rules = {
        "standard": ("standardised", _mean_and_deviation),
        "minmax": ("mapped to [-1, 1]", _middle_and_half_range),
    }
    require(scale in rules, "the model's columns are scaled, and its arguments say not")
    words, rule = rules[scale]
    for column, c, s in zip(zip(*X), centre, spread):
        m, t = rule([float(x_j) for x_j in column])
        offset_error = 2**-50 * abs(m)
        is_spread_right = abs(s - (t or 1)) <= _CLOSE * s + (offset_error if t else 0)
        is_centre_right = abs(c - m) <= _CLOSE * s + offset_error
        require(is_spread_right and is_centre_right, "the model's scaling is not that of the data")
    return words


def _mean_and_deviation(column: list[float]) -> tuple[float, float]:
    shifted = [x - column[0] for x in column]
    mean = fsum(shifted) / len(column)
    return column[0] + mean, hypot(*[x - mean for x in shifted]) / sqrt(max(len(column) - 1, 1))


def _middle_and_half_range(column: list[float]) -> tuple[float, float]:
    low, high = min(column) / 2, max(column) / 2
    return high + low, high - low
