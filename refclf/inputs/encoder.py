"""From a table's cells to numbers: fill what is missing, make indicators of text, and scale."""

from __future__ import annotations

import re
from bisect import bisect, bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, chain
from math import inf, sqrt
from typing import Any, Literal, Optional, Union

from ..errors import InputError, TooLargeError, listing
from ..predictors.scores import unscaled
from ..predictors.vectors import SparseRow, cells_of, is_fraction, transpose
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Real, Vector, as_fraction, norm
from .rows import MAX_CELLS, RowMetadata, Rows, as_dense, as_numbers
from .training import InputRequirements, TrainingSet
from .values import MISSING, as_number, is_missing, loose_spellings, spelling_key

MAX_LEVELS = 1000
MISSING_LEVEL = "(missing)"
_NUMBER = r"\s*[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?\s*"
Scale = Literal["none", "standard", "minmax"]
SCALES = {"none": "none", "standard": "standardised", "minmax": "mapped to [-1, 1]"}


@dataclass(frozen=True)
class Encoder:
    """Text columns become an indicator for each level but the first; then (x - centre) / spread.

    If the centre and spread are fractions, the scaling does not round.
    """

    levels: list[Optional[list[str]]]  # for each column; None if it holds numbers
    centre: Optional[list[Real]] = None
    spread: Optional[list[Real]] = None
    fill: Optional[list[Union[float, str]]] = None  # for each column, what a missing cell becomes
    verbatim: tuple[int, ...] = ()  # the columns whose levels must be spelt exactly

    @classmethod
    def learn(
        cls, data: TrainingSet, scale: str, impute: bool, requirements: InputRequirements
    ) -> Encoder:
        rows = data.X
        found = text_levels(rows, impute)
        verbatim = tuple(rows.metadata.verbatim)
        encoder = cls([found.get(j) for j in range(len(rows[0]))], verbatim=verbatim)
        if not encoder.width:
            raise InputError(
                f"{rows.metadata.name_columns(list(found))} has only one level, and there is no "
                "other column to learn from"
            )
        if found and len(rows) * encoder.width > MAX_CELLS:
            raise TooLargeError(
                f"indicator columns would pass the limit of {MAX_CELLS:,} cells; leave out text "
                "columns with many levels"
            )
        if found or scale != "none" or impute:
            user = "this Pipeline" if scale == "none" else "scaling"
            rows = dense_for_encoding(rows, found, user)
        if impute:
            columns = list(zip(transpose(rows), encoder.levels))
            numeric = [(j, cells) for j, (cells, levels) in enumerate(columns) if not levels]
            if empty := [j for j, cells in numeric if all(map(is_missing, cells))]:
                raise InputError(
                    f"{rows.metadata.name_columns(empty)} has no value in any training row, so "
                    "there is nothing to fill it with; leave it out"
                )
            fill = [_filling(*c, data.sample_weights, requirements.exact_scaling) for c in columns]
            encoder = replace(encoder, fill=fill)
        if scale == "none":
            return encoder
        encoded = as_numbers(encoder.encode(rows))
        measure = mean_and_deviation if scale == "standard" else _middle_and_half_range
        measures = [measure(column) for column in transpose(encoded)]
        for j in chain(*encoded.metadata.indicators) if requirements.keeps_indicators else ():
            measures[j] = 0.0, 1.0
        centre = [c for c, _ in measures]
        spread = [s or 1.0 for _, s in measures]
        if not all(abs(c) + s + 1 / s < inf for c, s in zip(centre, spread)):
            raise InputError("a column is too large or small to scale in floats; change its units")
        if (
            requirements.exact_scaling
        ):  # multiplying by a float keeps the denominators powers of two
            centre = [*map(as_fraction, centre)]
            spread = [1 / as_fraction(1 / s) for s in spread]
        return replace(encoder, centre=centre, spread=spread)

    @cached_property
    def has_text(self) -> bool:
        return any(self.levels)

    @property
    def parts(self) -> tuple[Any, Any, Any, Any]:
        """The levels, fillings, centres and spreads, as plain data for the checker."""
        return self.levels, self.fill, self.centre, self.spread

    @property
    def width(self) -> int:
        return sum(1 if levels is None else len(levels) - 1 for levels in self.levels)

    @cached_property
    def loose_levels(self) -> list[dict[str, str]]:
        """For each column, its levels under their `spelling_key`, if case and spacing may vary."""
        columns = enumerate(self.levels)
        return [{} if j in self.verbatim else loose_spellings(own or []) for j, own in columns]

    def read(self, j: int, text: str, missing: Collection[str]) -> str | None:
        """A cell of text in column j: the level that it spells, None if missing, or itself."""
        if text in (self.levels[j] or ()):
            return text
        if text.strip() in missing:
            return None
        return self.loose_levels[j].get(spelling_key(text), text) if self.levels[j] else text

    def normalize_text(self, rows: Rows, missing: Collection[str]) -> Rows:
        """The rows, with each cell of text passed through `read`."""

        def read(x: Vector) -> tuple[Any, ...]:
            cells: Iterable[tuple[int, Any]] = zip(*cells_of(x))
            return tuple([self.read(j, v, missing) if isinstance(v, str) else v for j, v in cells])

        if not self.has_text and not self.fill:
            return rows
        spelt = (replace(x, values=read(x)) if rows.is_sparse else read(x) for x in rows)
        return Rows(spelt, rows.metadata)

    def encode(self, rows: Rows) -> Rows:
        if self.has_text or self.fill or self.centre:
            rows = dense_for_encoding(
                rows, [j for j, levels in enumerate(self.levels) if levels], "this Pipeline"
            )
        if fill := self.fill:
            filled = (tuple([f if is_missing(v) else v for v, f in zip(x, fill)]) for x in rows)
            rows = Rows(filled, rows.metadata)
        if self.has_text:
            cells = [self._indicators(x, n, rows.metadata) for n, x in enumerate(rows)]
            rows = Rows(cells, self._encoded_metadata(rows.metadata))
        centre, spread = self.centre, self.spread
        if not centre or not spread:
            return rows
        numbers = as_numbers(rows, exact=is_fraction(spread[0]))
        scaled = (tuple([(x_j - c) / s for x_j, c, s in zip(x, centre, spread)]) for x in numbers)
        return Rows(scaled, rows.metadata)

    def in_data_units(self, plane: Hyperplane) -> Hyperplane:
        """A plane fitted to scaled columns, in the columns' own units."""
        return unscaled(plane, self.centre, self.spread) if self.centre and self.spread else plane

    def _encoded_metadata(self, metadata: RowMetadata) -> RowMetadata:
        names: list[str] = []
        indicators = []
        for j, levels in enumerate(self.levels):
            name = metadata.columns[j] if metadata.columns else f"x{j}"
            if levels is None:
                names.append(name)
            else:
                indicators.append(range(len(names), len(names) + len(levels) - 1))
                names += [f"{name}={level}" for level in levels[1:]]
        return replace(metadata, columns=names, keys=None, levels={}, indicators=indicators)

    def _indicators(self, x: Vector, n: int, metadata: RowMetadata) -> tuple[Real, ...]:
        cells = []
        for j, (cell, levels) in enumerate(zip(x, self.levels)):
            if levels is None:
                cells.append(cell)
            elif isinstance(cell, str) and cell in levels:
                cells += [float(cell == level) for level in levels[1:]]
            elif is_missing(cell):
                raise InputError(
                    f"{metadata.name_rows([n])} lacks {metadata.name_columns([j])}; give it a "
                    "level, or fill it with Pipeline(..., impute=True)"
                )
            else:
                raise InputError(
                    f"{metadata.name_rows([n])} has {cell!r} in {metadata.name_columns([j])}, a "
                    f"level never seen in training; use one of {listing(map(repr, levels))}"
                )
        return tuple(cells)


def dense_for_encoding(rows: Rows, text_columns: Collection[int], user: str) -> Rows:
    """Dense rows. A cell that a sparse row lacks is zero, or in a column of text is missing."""
    full = as_dense(rows, user)
    if rows.is_sparse and text_columns:
        for n, x in enumerate(rows):
            missing_cells = set(text_columns).difference(x.indices)
            full[n] = tuple([None if j in missing_cells else cell for j, cell in enumerate(x)])
    return full


def text_levels(rows: Rows, impute: bool) -> dict[int, list[str]]:
    """The sorted levels of each column that holds text."""
    found, metadata = dict(rows.metadata.levels), rows.metadata
    if rows.is_sparse:
        stored = (zip(x.indices, x.values) for x in rows) if metadata.keys else ()
        text = {j for cells in stored for j, cell in cells if isinstance(cell, str)}
        rows = dense_for_encoding(rows, text, "text") if text else Rows()
    for j, column in enumerate(zip(*rows)):
        if j in found or not any(issubclass(kind, str) for kind in set(map(type, column))):
            continue
        cells = [MISSING_LEVEL if impute and is_missing(cell) else cell for cell in column]
        if others := [n for n, cell in enumerate(cells) if not isinstance(cell, str)]:
            words = [n for n, cell in enumerate(column) if isinstance(cell, str)]
            n = others[0] if is_missing(cells[others[0]]) else min(words, others, key=len)[0]
            remedy = ", or set impute=True" if is_missing(cells[n]) else ""
            raise InputError(
                f"{metadata.name_columns([j])} mixes text with other values: "
                f"{metadata.name_rows([n])} has {column[n]!r}; fix that cell{remedy}"
            )
        levels = set(map(str, cells))
        if metadata.file_columns is None and _are_numbers_as_text(levels - {MISSING_LEVEL}):
            raise InputError(
                f"{metadata.name_columns([j])} holds numbers as text, such as {max(levels)!r}; "
                "convert them with float(), or use read_table. If they are codes, put a letter "
                "before each, or name the column in read_table's categorical"
            )
        found[j] = sorted(levels, key=lambda v: (v == MISSING_LEVEL, v.casefold(), v))
        if len(levels) > MAX_LEVELS:
            raise TooLargeError(
                f"{metadata.name_columns([j])} has {len(levels):,} levels, and the limit is "
                f"{MAX_LEVELS:,}; leave it out"
            )
        if metadata.file_columns is None and len(levels) == len(cells) >= 20:
            raise InputError(
                f"{metadata.name_columns([j])} has different text in every row, so it is an "
                "identifier and not a category; leave it out"
            )
    return found


def _are_numbers_as_text(levels: set[str]) -> bool:
    """A few integers make sense as levels, and so do codes with leading zeros."""
    numbers = [v.strip() for v in levels if re.fullmatch(_NUMBER, v)]
    if 2 * len(numbers) <= len(levels - MISSING) or any(re.match(r"0\d", v) for v in numbers):
        return False
    return len(numbers) > 10 or not all(re.fullmatch(r"[+-]?\d+(\.0)?", v) for v in numbers)


def _filling(
    column: Sequence[Any], levels: list[str] | None, weights: Vector, exact: bool
) -> float | str:
    """What to put in a column's missing cells: the weighted median, or for text a level."""
    totals: dict[Any, Fraction] = defaultdict(Fraction)
    for (cell, w), count in Counter(
        p for p in zip(column, weights) if not is_missing(p[0])
    ).items():
        if (value := cell if levels else as_number(cell, exact)) is not None:
            totals[value] += count * Fraction(w)
    if levels:
        return MISSING_LEVEL if MISSING_LEVEL in levels else max(levels, key=totals.__getitem__)
    ordered: list[float] = sorted(totals) or [0.0]
    below = list(accumulate(totals[x] for x in ordered))
    low, high = (find(below, below[-1] / 2, hi=len(below) - 1) for find in (bisect_left, bisect))
    median = ordered[low] / 2 + ordered[high] / 2
    return median if exact and any(x != float(x) for x in (median, *ordered)) else float(median)


def mean_and_deviation(column: Sequence[float]) -> tuple[float, float]:
    """The standard deviation divides by n - 1."""
    mean = column[0] + sum([x - column[0] for x in column]) / len(column)
    return mean, norm([x - mean for x in column]) / sqrt(max(len(column) - 1, 1))


def _middle_and_half_range(column: Sequence[float]) -> tuple[float, float]:
    return min(column) / 2 + max(column) / 2, max(column) / 2 - min(column) / 2


def is_badly_scaled(X: Matrix) -> bool:
    """Whether some column is far from mean 0 and deviation 1. Sparse rows are best left so."""
    if type(X[0]) is SparseRow:
        return False
    measures = (mean_and_deviation([*map(float, column)]) for column in zip(*X))
    return any(s and not 0.01 < s <= abs(mean) + s < 10 for mean, s in measures)
