"""Indicator columns for text, scaling, and the `Pipeline` that learns both before a fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf, sqrt
from typing import Any, Optional

from ..errors import (
    InputError,
    NotSeparableError,
    RefclfWarning,
    SeparationError,
    TooLargeError,
    UnavailableError,
    listing,
)
from ..inputs import arguments
from ..inputs.rows import MAX_CELLS, Origin, Rows, as_numbers, as_rows
from ..models.vectors import transpose
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Real, Vector, dot, norm
from .base import Classifier, Estimator, Layout
from .params import Wrapper

MAX_LEVELS = 1000
SCALES = {"none": "none", "standard": "standardised", "minmax": "mapped to [-1, 1]"}


@dataclass(frozen=True)
class Encoder:
    """Text columns become an indicator for each level but the first; then (x - centre) / spread."""

    levels: list[Optional[list[str]]]  # for each column; None if it holds numbers
    centre: Optional[list[float]] = None
    spread: Optional[list[float]] = None

    @classmethod
    def learn(cls, rows: Rows, scale: str) -> Encoder:
        found = text_levels(rows)
        encoder = cls([found.get(j) for j in range(len(rows[0]))])
        if len(rows) * encoder.width > max(MAX_CELLS, len(rows) * len(rows[0])):
            raise TooLargeError(
                f"indicator columns would pass the limit of {MAX_CELLS:,} cells; leave out text "
                "columns with many levels"
            )
        if scale == "none":
            return encoder
        measure = _mean_and_deviation if scale == "standard" else _middle_and_half_range
        measures = [measure(column) for column in transpose(as_numbers(encoder.encode(rows)))]
        if not all(abs(centre) + spread < inf for centre, spread in measures):
            raise InputError("a column is too large to scale in floats; change its units")
        return cls(encoder.levels, [c for c, _ in measures], [s or 1.0 for _, s in measures])

    @property
    def width(self) -> int:
        return sum(1 if levels is None else len(levels) - 1 for levels in self.levels)

    def encode(self, X: Any) -> Rows:
        rows = as_rows(X)
        if rows and len(rows[0]) != len(self.levels):
            raise InputError(
                f"X has {len(rows[0])} columns; give the {len(self.levels)} of the training data"
            )
        if any(self.levels):
            cells = [self._indicators(x, n, rows.origin) for n, x in enumerate(rows)]
            rows = Rows(cells, replace(rows.origin, columns=self._names(rows.origin), levels={}))
        if self.centre is None or self.spread is None:
            return rows
        centre, spread = self.centre, self.spread
        scaled = [
            tuple([(x_j - c) / s for x_j, c, s in zip(x, centre, spread)]) for x in as_numbers(rows)
        ]
        return Rows(scaled, rows.origin)

    def unscaled(self, plane: Hyperplane) -> Hyperplane:
        """A plane fitted to scaled columns, in the columns' own units."""
        if self.centre is None or self.spread is None:
            return plane
        number: Any = Fraction if isinstance(plane.intercept, Fraction) else float
        coef = [beta_j / number(s) for beta_j, s in zip(plane.coef, self.spread)]
        return Hyperplane(coef, plane.intercept - dot(coef, [number(c) for c in self.centre]))

    def _names(self, origin: Origin) -> list[str]:
        names: list[str] = []
        for j, levels in enumerate(self.levels):
            name = origin.columns[j] if origin.columns else f"x{j}"
            names += [name] if levels is None else [f"{name}={level}" for level in levels[1:]]
        return names

    def _indicators(self, x: Vector, n: int, origin: Origin) -> tuple[Real, ...]:
        cells = []
        for j, (cell, levels) in enumerate(zip(x, self.levels)):
            if levels is None:
                cells.append(cell)
            elif isinstance(cell, str) and cell in levels:
                cells += [float(cell == level) for level in levels[1:]]
            else:
                raise InputError(
                    f"{origin.name_rows([n])} has {cell!r} in {origin.name_columns([j])}, a level "
                    f"never seen in training; use one of {listing(map(repr, levels))}"
                )
        return tuple(cells)


def text_levels(rows: Rows) -> dict[int, list[str]]:
    """The sorted levels of each column that holds text."""
    found, origin = dict(rows.origin.levels), rows.origin
    for j, column in enumerate(transpose(rows)):
        if j in found or not any(issubclass(kind, str) for kind in set(map(type, column))):
            continue
        words = [n for n, cell in enumerate(column) if isinstance(cell, str)]
        if len(words) < len(column):
            others = [n for n, cell in enumerate(column) if not isinstance(cell, str)]
            n = min(words, others, key=len)[0]
            raise InputError(
                f"{origin.name_columns([j])} mixes text with other values: "
                f"{origin.name_rows([n])} has {column[n]!r}; mend that cell"
            )
        found[j] = sorted(set(map(str, column)), key=lambda level: (level.casefold(), level))
        if len(found[j]) > MAX_LEVELS:
            raise TooLargeError(
                f"{origin.name_columns([j])} has {len(found[j]):,} levels, and the limit is "
                f"{MAX_LEVELS:,}; leave it out"
            )
    return found


def _mean_and_deviation(column: Sequence[float]) -> tuple[float, float]:
    """The standard deviation divides by n - 1."""
    mean = column[0] + sum([x - column[0] for x in column]) / len(column)
    return mean, norm([x - mean for x in column]) / sqrt(max(len(column) - 1, 1))


def _middle_and_half_range(column: Sequence[float]) -> tuple[float, float]:
    return min(column) / 2 + max(column) / 2, max(column) / 2 - min(column) / 2


def unlike_scales(X: Matrix) -> tuple[int, int, float] | None:
    """The widest and the narrowest numeric column and their ratio, if that is 100 or more."""
    columns = ((j, c) for j, c in enumerate(transpose(X)) if not isinstance(c[0], str))
    spreads = {j: _mean_and_deviation([*map(float, c)])[1] for j, c in columns}
    varying = sorted((j for j in spreads if spreads[j]), key=spreads.__getitem__)
    ratio = spreads[varying[-1]] / spreads[varying[0]] if varying else 1
    return (varying[-1], varying[0], ratio) if ratio >= 100 else None


class Pipeline(Wrapper, Estimator):
    """Learn indicator columns and scaling, then fit a copy of `estimator` to the result.

    That copy is `estimator_`. Its fitted attributes show through, with `coef_`, `intercept_`
    and `hyperplane_` put back into the data's own units.

    >>> from refclf import SoftMarginSVM
    >>> X = [[150, "red"], [160, "blue"], [180, "red"], [190, "blue"]]
    >>> Pipeline(SoftMarginSVM(), scale="standard").fit(X, [0, 0, 1, 1]).predict([[185, "red"]])
    [1]
    """

    _encoder: Encoder
    _inner: Classifier[Any]

    def __init__(self, estimator: Classifier[Any], scale: str = "none") -> None:
        self.estimator, self.scale = estimator, scale

    @property
    def estimator_(self) -> Any:
        self._fitted_layout()
        return self._inner

    def __getattr__(self, name: str) -> Any:
        if name == "predict_proba":
            self._require_probabilities()
        if name[0] == "_" or name[-1] != "_":
            raise AttributeError(f"'Pipeline' object has no attribute {name!r}")
        self._fitted_layout()
        value = getattr(self._inner, name)
        if name == "pairs_":
            return {
                pair: self._around(member, self._encoder, replace(self._layout, classes=list(pair)))
                for pair, member in value.items()
            }
        if name not in ("coef_", "intercept_", "hyperplane_") or self._encoder.centre is None:
            return value
        planes = [self._encoder.unscaled(plane) for plane in self._inner._planes().values()]
        shown = [
            Hyperplane([*map(self._inner._shown, f.coef)], self._inner._shown(f.intercept))
            for f in planes
        ]
        values = [plane if name == "hyperplane_" else getattr(plane, name[:-1]) for plane in shown]
        return values[0] if len(values) == 1 else values or value

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] != "_" == name[-1]:  # it would hide the real one, and change no prediction
            raise UnavailableError(f"a Pipeline's {name} cannot be set; set that of its estimator_")
        super().__setattr__(name, value)

    def summary(self) -> str:
        self._fitted_layout()
        notes = []
        if self._encoder.centre is not None:
            note = SCALES[self.scale] if self.scale != "none" else "scaled"
            if self._inner._planes():
                note += "; the coefficients are in the data's own units"
            has_penalty = hasattr(self._inner, "gap_")
            notes = [
                ("columns", note),
                (
                    "",
                    f"{'the penalty or margin' if has_penalty else 'the fit'} applied to the "
                    "scaled columns",
                ),
            ]
        elif self.scale != "none":
            notes = [("columns", "not scaled, since without a penalty that would change nothing")]
        return self._inner._summary(self._encoder.unscaled, notes)

    @classmethod
    def _around(
        cls, inner: Classifier[Any], encoder: Encoder, layout: Layout, scale: str = "none"
    ) -> Pipeline:
        """A fitted pipeline, from its parts."""
        pipeline = cls(inner._clone(), scale)
        pipeline._inner, pipeline._encoder, pipeline._layout = inner, encoder, layout
        return pipeline

    def _train(
        self, X: Any, y: Any, sample_weight: Any, memory: dict[Any, Any]
    ) -> list[RefclfWarning]:
        if not isinstance(self.estimator, Classifier):
            raise InputError(f"estimator is {self.estimator!r}; use one of refclf's classifiers")
        scale, inner = arguments.choice("scale", self.scale, list(SCALES)), self.estimator._clone()
        scale = "none" if inner._ignores_units() else scale
        if scale not in memory:
            rows = as_rows(X)
            if not rows or not rows[0]:
                raise InputError("X is empty; there is nothing to learn from")
            encoder = Encoder.learn(rows, scale)
            memory[scale] = rows.origin, encoder, encoder.encode(rows), {}
        origin, encoder, encoded, inner_memory = memory[scale]
        try:
            warnings = inner._train(encoded, y, sample_weight, inner_memory)
        except (NotSeparableError, SeparationError) as error:
            error._setting.encode = encoder.encode
            raise
        self._encoder, self._inner = encoder, inner
        self._layout = replace(inner._layout, width=len(encoder.levels), columns=origin.columns)
        return warnings

    def _encoded(self, X: Any) -> Rows:
        rows = self._encoder.encode(self._fitted_layout().arrange(X))
        return Rows(rows, replace(rows.origin, columns=self._inner._layout.columns))

    def _apply(self, method: str, X: Any) -> list[Any]:
        self._fitted_layout()
        return self._inner._apply(method, self._encoded(X))

    def _require_probabilities(self) -> None:
        getattr(self, "_inner", self.estimator)._require_probabilities()


def parts(fitted: Any) -> tuple[Layout, Encoder, Classifier[Any]]:
    """Any fitted estimator as its layout, its preprocessing, and the classifier inside."""
    if not isinstance(fitted, (Pipeline, Classifier)):
        raise InputError(
            f"{type(fitted).__name__} is no refclf estimator; from_sklearn converts scikit-learn's"
        )
    layout = fitted._fitted_layout()
    if isinstance(fitted, Pipeline):
        return layout, fitted._encoder, fitted._inner
    return layout, Encoder([None] * layout.width), fitted
