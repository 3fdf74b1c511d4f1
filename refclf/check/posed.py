"""The problem that some arguments and a caller's data pose, with words for the verdict.

It is given the caller's cells in the model's columns. It weighs, fills, encodes and scales them
itself, so an estimator that solved another problem would be caught.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from math import inf, isfinite
from numbers import Integral, Rational
from typing import Any

from ..errors import counted, listing
from ..models.kernels import describe_kernel
from ..models.sparse import SparseRow, cells_of
from ..text import number
from ..textbook.kernels import AnyKernel
from ..textbook.linalg import Matrix, Real, Vector
from .arithmetic import Rejected, require
from .statement import (
    Arguments,
    check_level,
    check_median,
    indicators,
    lam_and_C,
    scaling_of,
    weighted,
)


def _as_number(value: Any, exact: bool) -> Any:
    if isinstance(value, (str, bytes)) or not isfinite(value):
        raise ValueError
    if not exact:
        return float(value)
    value = int(value) if isinstance(value, Integral) else value
    return Fraction(value if isinstance(value, (Rational, Decimal)) else float(value))


def _as_numbers(X: Sequence[Any], exact: bool) -> list[Any]:
    cells = [cells_of(x)[1] for x in X]
    if not exact and set(map(type, chain(*cells))) <= {float} and all(map(isfinite, chain(*cells))):
        return list(X)
    numbers = (tuple([_as_number(v, exact) for v in values]) for values in cells)
    return [replace(x, values=v) if type(x) is SparseRow else v for x, v in zip(X, numbers)]


def _is_gap(cell: Any) -> bool:
    if isinstance(cell, Decimal):
        return cell.is_nan()
    return cell is None or type(cell).__name__ in ("NAType", "MaskedConstant") or bool(cell != cell)


class Posed:
    """`default_C` is the C of arguments that name no penalty: 1 for a soft margin, or else inf."""

    def __init__(
        self,
        X: Sequence[Any],
        labels: list[Any],
        sample_weight: Sequence[Any] | None,
        arguments: Arguments,
        default_C: Real = inf,
    ) -> None:
        self.arguments, self.labels, self.has_weights = arguments, labels, sample_weight is not None
        self.is_exact, self.has_intercept = (
            bool(arguments.get("exact")),
            bool(arguments["fit_intercept"]),
        )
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

    def number(self, value: Any) -> Real:
        try:
            found: Real = _as_number(value, self.is_exact)
        except (ArithmeticError, ValueError, TypeError):
            raise Rejected(f"{value!r}, among the arguments, is no finite number") from None
        return found

    def encode(
        self,
        levels: Sequence[Sequence[str] | None],
        fill: Sequence[Any] | None,
        centre: Vector | None,
        spread: Vector | None,
        scale: str | None,
    ) -> None:
        """Make X the columns that the model sees. Its levels, filling and scaling must be X's own.

        A refusal has no `scale`, since its encoding may be a fold's. It is about the caller's own
        numbers, so none is rounded.
        """
        X, is_refusal = self.X, scale is None
        require(len(X[0]) == len(levels), "the model and the data differ in width")
        if any(levels) and type(X[0]) is SparseRow:  # text that a mapping lacks is missing
            X = [
                [None if levels[j] and j not in x.indices else v for j, v in enumerate(x)]
                for x in X
            ]
        if fill:
            for j, column in enumerate(() if is_refusal else zip(*X)):
                present = [(v, self.own[n]) for v, n in zip(column, self.kept) if not _is_gap(v)]
                if levels[j] is None:
                    is_exact = type(fill[j]) is Fraction
                    check_median([(_as_number(v, is_exact), w) for v, w in present], fill[j])
                else:
                    check_level(present, len(present) < len(column), fill[j])
            gaps = counted(sum(_is_gap(cell) for x in X for cell in x), "missing cell")
            self.words.append(f"the filled table, in which {gaps} got a median or a level")
            X = [tuple(f if _is_gap(v) else v for v, f in zip(x, fill)) for x in X]
        if any(levels):
            for known, column in zip(() if is_refusal else levels, zip(*X)):
                require(set(known or ()) <= set(column), "the model has a level that the data lack")
            X = indicators(X, levels)
            self.words.append("text as indicator columns")
        if centre and spread:
            is_exact = not isinstance(spread[0], (int, float))
            X = _as_numbers([*map(tuple, X)], is_exact)
            how = "scaled as in the fit" if scale is None else scaling_of(X, centre, spread, scale)
            self.words.append(f"columns {how}" if is_exact else f"columns {how}, in floats")
            X = [tuple((v - c) / s for v, c, s in zip(x, centre, spread)) for x in X]
        require(centre or scale in (None, "none"), "the model's columns are not scaled")
        self.X = _as_numbers(X, self.is_exact)
        if any(x is not z and [*cells_of(x)[1]] != [*cells_of(z)[1]] for x, z in zip(X, self.X)):
            if is_refusal:
                self.X = _as_numbers(X, exact=True)
            elif not self.is_exact:
                self.words.append("numbers rounded to floats")

    def part(self, classes: Sequence[Any]) -> tuple[list[int], Matrix, list[int], Vector]:
        """The rows of some classes that have weight: their numbers, X, y from 0, and weights."""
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

    def svm_words(self, kernel: AnyKernel) -> str:
        model = "hard-margin SVM" if inf == self.C else f"soft-margin SVM with C = {number(self.C)}"
        return f"{model}; kernel {describe_kernel(kernel)}"

    def logistic_words(self) -> str:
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
