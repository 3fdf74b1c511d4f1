"""The perceptron, as an estimator."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from math import isfinite
from random import Random
from typing import Any

from ..check.arithmetic import Rejected
from ..check.margin import check_separator
from ..errors import ConvergenceWarning
from ..inputs import arguments
from ..inputs.rows import Training
from ..solvers.perceptron import perceptron
from ..textbook.linalg import Matrix, Vector, norm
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
        fits = []
        for (a, b), rows, y in two_class_parts(data):
            X, steps = [data.X[n] for n in rows], [y_n * data.weights[n] for n, y_n in zip(rows, y)]
            fit = self._run(X, y, steps, noise=0)
            if not fit.converged and fit.epochs < self.max_epochs:
                # It stopped at a margin that only rounding made positive.
                size = max(abs(w) * (norm(x) + bool(self.fit_intercept)) for w, x in zip(steps, X))
                fit = self._run(X, y, steps, noise=1e-12 * size * size)
            fits.append(fit)
            if not fit.converged:
                data.warnings.append(
                    ConvergenceWarning(
                        f"the perceptron did not separate {a!r} from {b!r} in {fit.epochs} epochs; "
                        "raise max_epochs, or ask HardMarginSVM whether any plane does"
                    )
                )
        return fits

    def _run(self, X: Matrix, y: Vector, steps: Vector, noise: float) -> PerceptronFit:
        has_intercept, seed = (
            arguments.flag("fit_intercept", self.fit_intercept),
            arguments.whole("seed", self.seed, 0),
        )
        shuffler, counts = Random(seed) if arguments.flag("shuffle", self.shuffle) else None, []
        for epoch in islice(
            perceptron(X, steps, has_intercept, shuffler, noise),
            arguments.whole("max_epochs", self.max_epochs),
        ):
            plane, updates = epoch
            counts.append(updates)
        if not all(isfinite(plane.value(x)) for x in X):
            raise OverflowError
        try:
            check_separator(plane, X, y, has_intercept)
        except Rejected:
            return PerceptronFit(plane, False, sum(counts), len(counts))
        return PerceptronFit(plane, plane.separates(X, y), sum(counts), len(counts))

    def _require_probabilities(self) -> None:
        raise self._unavailable("predict_proba", "use LogisticRegression for probabilities")

    def _describe(self, units: Units) -> tuple[str, list[tuple[str, object]], list[str]]:
        details: list[tuple[str, object]] = [
            ("updates", self.n_updates_),
            ("epochs", max(fit.epochs for fit in self._result)),
            ("converged", "yes: every row is on its side" if self.converged_ else "NO"),
        ]
        return "Perceptron (4.2.2)", details, self._coefficient_table(units)
