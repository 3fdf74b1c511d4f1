"""A caller's data and arguments as the checker poses them, with words for the verdict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from ..check.arithmetic import Rejected, require
from ..check.statement import Arguments, check_medians, indicators, lam_and_C, scaling_of, weighted
from ..errors import counted, listing
from ..estimators.kernel_choice import describe_kernel
from ..estimators.text import number
from ..inputs.encoder import Encoder
from ..inputs.labels import as_weights, sorted_classes
from ..inputs.rows import Rows, as_number, as_numbers, is_missing, lost_in_floats
from ..models.vectors import is_fraction
from ..textbook.kernels import AnyKernel
from ..textbook.linalg import Matrix, Real, Vector


@dataclass
class Posed:
    """Only reading X, y and weights is shared with `fit`. `check.statement` does the rest."""

    X: Rows
    labels: list[Any]
    weights: Vector
    arguments: Arguments
    words: list[str]  # how the columns were prepared
    has_sample_weights: bool = False

    @classmethod
    def of(
        cls, X: Rows, labels: list[Any], sample_weight: Any, arguments: Arguments, words: list[str]
    ) -> Posed:
        posed = cls(X, labels, [], arguments, words, sample_weight is not None)
        weights = as_weights(sample_weight, len(X), posed.is_exact)
        posed.weights = weighted(labels, weights, arguments.get("class_weight"), posed.number)
        require(min(posed.weights, default=0) >= 0, "a weight is negative")
        return posed

    @property
    def is_exact(self) -> bool:
        return bool(self.arguments.get("exact"))

    @property
    def has_intercept(self) -> bool:
        return bool(self.arguments["fit_intercept"])

    def number(self, value: Any) -> Real:
        if (found := as_number(value, self.is_exact)) is None:
            raise Rejected(f"{value!r}, among the arguments, is no finite number")
        return found

    @property
    def classes(self) -> list[Any]:
        return sorted_classes(label for label, w in zip(self.labels, self.weights) if w)

    @property
    def C(self) -> Real:
        """An SVM's."""
        return lam_and_C(self.arguments, self.number, 1)[1] if "C" in self.arguments else inf

    @property
    def lam(self) -> float:
        """A logistic regression's."""
        return lam_and_C(self.arguments, self.number, inf)[0]

    def part(self, classes: Sequence[Any]) -> tuple[list[int], Matrix, list[int], Vector]:
        """The rows of some classes that have weight: their numbers, X, y from 0, and weights."""
        place = {label: k for k, label in enumerate(classes)}
        require(
            set(classes) <= set(self.classes),
            f"the data lack one of the classes {listing(map(repr, classes))}",
        )
        rows = [n for n, label in enumerate(self.labels) if label in place and self.weights[n]]
        return (
            rows,
            [self.X[n] for n in rows],
            [place[self.labels[n]] for n in rows],
            [self.weights[n] for n in rows],
        )

    def pair(self, classes: Sequence[Any]) -> tuple[list[int], Matrix, list[int], Vector]:
        """`part` for two classes, with y as -1 and +1, and C_n in place of the weights."""
        (rows, X, y, weights), C = self.part(classes), self.C
        return rows, X, [2 * k - 1 for k in y], [inf if inf == C else C * w for w in weights]

    def svm_words(self, kernel: AnyKernel) -> str:
        C = self.C
        model = "hard-margin SVM" if inf == C else f"soft-margin SVM with C = {number(C)}"
        return f"{model}; kernel {describe_kernel(kernel)}"

    def logistic_words(self) -> str:
        lam = self.lam
        return f"logistic regression with {f'C = {number(1 / (2 * lam))}' if lam else 'no penalty'}"

    def statement(self, model: str, classes: Sequence[Any]) -> str:
        used = sum(1 for label, w in zip(self.labels, self.weights) if w and label in classes)
        rows = counted(used, "row")
        if used < len(self.labels):
            rows = (
                f"the {used:,} of {len(self.labels):,} rows that are "
                f"{' or '.join(map(repr, classes))} and have weight"
            )
        kinds = ["sample weights"] if self.has_sample_weights else []
        if (class_weight := self.arguments.get("class_weight")) is not None:
            kinds.append(f"class weights {class_weight!r}")
        intercept = "an intercept" if self.has_intercept else "no intercept"
        weights = " and ".join(kinds) or "equal weights"
        return "; ".join([model, intercept, rows, weights, *(self.words or ["columns as given"])])


def encoded(
    rows: Rows, encoder: Encoder, exact: bool, is_refusal: bool = False
) -> tuple[Rows, list[str]]:
    """The columns that a model sees, and words for how they came about.

    A model's filling and scaling must be those of these rows. A refusal's may be a fold's, and
    it is about the caller's own numbers, so none is rounded.
    """
    words, origin = [], rows.origin
    require(rows and len(rows[0]) == len(encoder.levels), "the model and the data differ in width")
    if fill := encoder.fill:
        numeric = [j for j, levels in enumerate(encoder.levels) if levels is None]
        present = {j: [x[j] for x in rows if not is_missing(x[j])] for j in numeric}
        if not is_refusal:
            check_medians({j: [*map(float, cells)] for j, cells in present.items()}, fill)
        gaps = sum(is_missing(cell) for x in rows for cell in x)
        words.append(
            f"the filled table, in which {counted(gaps, 'missing cell')} got a median or a level"
        )
        rows = Rows(
            (tuple(f if is_missing(v) else v for v, f in zip(x, fill)) for x in rows), origin
        )
    if encoder.has_text:
        rows = Rows(map(tuple, indicators(rows, encoder.levels)), replace(origin, columns=None))
        words.append("text as indicator columns")
    centre, spread = encoder.centre, encoder.spread
    if centre and spread:
        rows = as_numbers(rows, exact=is_fraction(spread[0]))
        how = "scaled as in the fit" if is_refusal else scaling_of(rows, centre, spread)
        words.append(f"columns {how}" if is_fraction(spread[0]) else f"columns {how}, in floats")
        rows = Rows(
            (tuple((v - c) / s for v, c, s in zip(x, centre, spread)) for x in rows), origin
        )
    numbers = as_numbers(rows, exact)
    if not exact and (unrounded := lost_in_floats(rows, numbers)):
        if is_refusal:
            return unrounded, words
        words.append("numbers rounded to floats")
    return numbers, words
