"""The perceptron, as an estimator."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from math import isfinite
from random import Random
from typing import Any

from .. import arguments
from ..errors import ConvergenceWarning
from ..inputs import Training
from ..solvers.perceptron import perceptron
from .base import Units
from .pairwise import PairFit, Pairwise, two_class_parts


@dataclass
class PerceptronFit(PairFit):
    updates: int
    epochs: int


class Perceptron(Pairwise[PerceptronFit]):
    """4.2.2: some separating hyperplane, if there is one. Which one depends on the row order.

    >>> model = Perceptron().fit([[1], [2], [3], [4], [5], [6]], [0, 0, 0, 0, 1, 1])
    >>> model.coef_, model.intercept_, model.n_updates_
    ([5.0], -23.0, 87)
    """

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        max_epochs: int = 1000,
        shuffle: bool = False,
        seed: int = 0,
    ) -> None:
        self.fit_intercept, self.max_epochs = fit_intercept, max_epochs
        self.shuffle, self.seed = shuffle, seed

    @property
    def n_updates_(self) -> int:
        return sum(fit.updates for fit in self._fit())

    def _learn(self, data: Training, memory: dict[Any, Any]) -> list[PerceptronFit]:
        has_intercept = arguments.flag("fit_intercept", self.fit_intercept)
        max_epochs = arguments.whole("max_epochs", self.max_epochs)
        seed, fits = arguments.whole("seed", self.seed, 0), []
        for (a, b), rows, y in two_class_parts(data):
            shuffler = Random(seed) if arguments.flag("shuffle", self.shuffle) else None
            X, steps = [data.X[n] for n in rows], [y_n * data.weights[n] for n, y_n in zip(rows, y)]
            counts = []
            for plane, updates in islice(perceptron(X, steps, has_intercept, shuffler), max_epochs):  # noqa: B007
                counts.append(updates)
            if not all(isfinite(plane.value(x)) for x in X):
                raise OverflowError
            fits.append(PerceptronFit(plane, plane.separates(X, y), sum(counts), len(counts)))
            if not fits[-1].converged:
                data.warnings.append(
                    ConvergenceWarning(
                        f"the perceptron did not separate {a!r} from {b!r} in {max_epochs} epochs; "
                        "raise max_epochs, or ask HardMarginSVM whether any plane does"
                    )
                )
        return fits

    def _require_probabilities(self) -> None:
        raise self._unavailable("predict_proba", "use LogisticRegression for probabilities")

    def _describe(self, units: Units) -> tuple[str, list[tuple[str, object]], list[str]]:
        details: list[tuple[str, object]] = [
            ("updates", self.n_updates_),
            ("epochs", max(fit.epochs for fit in self._result)),
            ("converged", "yes: every row is on its side" if self.converged_ else "NO"),
        ]
        return "Perceptron (4.2.2)", details, self._coefficient_table(units)
