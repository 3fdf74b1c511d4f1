"""The perceptron, as an estimator."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from math import isfinite
from random import Random

from ..checker.arithmetic import Rejected
from ..checker.margin import check_separator
from ..errors import ConvergenceWarning
from ..inputs import arguments
from ..inputs.training import InputRequirements, TrainingSet
from ..migrations import serve_stored_names
from ..predictors.fits import PairFit
from ..predictors.vectors import cells_of, score
from ..solvers.perceptron import perceptron
from ..text import argument
from ..textbook.linalg import Matrix, Vector, norm
from .base import FitCache
from .fitted import Description, Facts
from .pairwise import FittedPairs, PairwiseEstimator, two_class_parts


@dataclass(frozen=True)
class PerceptronFit(PairFit):
    updates: int
    epochs: int


class FittedPerceptron(FittedPairs[PerceptronFit]):
    def describe(self) -> Description:
        details: Facts = [
            ("updates", sum(fit.updates for fit in self.result)),
            ("epochs", max(fit.epochs for fit in self.result)),
            ("converged", "yes: every row is on its side" if self.converged else "NO"),
        ]
        return Description("Perceptron (4.2.2)", details, self.coefficient_table())


class Perceptron(PairwiseEstimator):
    """The perceptron, which finds some plane that separates the classes, if there is one.

    See section 4.2.2 of the notes.

    Which plane it finds depends on the order of the rows. More than two classes are fitted one pair
    at a time: see `pairs_`.

    Args:
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.
        max_epochs: The most passes to make over the rows. If they run out, the fit warns, and
            `converged_` is False.
        shuffle: Whether each pass takes the rows in a new random order.
        seed: The seed for that order.

    >>> model = Perceptron().fit([[1], [2], [3], [4], [5], [6]], [0, 0, 0, 0, 1, 1])
    >>> model.coef_, model.intercept_, model.n_updates_
    ([5.0], -23.0, 87)
    """

    _model: FittedPerceptron
    _model_type = FittedPerceptron

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        max_epochs: int = 1000,
        shuffle: bool = False,
        seed: int = 0,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.max_epochs = max_epochs
        self.shuffle = shuffle
        self.seed = seed

    @property
    def n_updates_(self) -> int:
        """The number of mistakes that moved the plane."""
        return sum(fit.updates for fit in self._model.result)

    def _requirements(self) -> InputRequirements:
        return InputRequirements("Perceptron", benefits_from_scaling=True, takes_sparse=True)

    def _solve(self, data: TrainingSet, cache: FitCache) -> list[PerceptronFit]:
        fits = []
        for (a, b), rows, y in two_class_parts(data):
            X = [data.X[n] for n in rows]
            steps = [y_n * data.weights[n] for n, y_n in zip(rows, y)]
            fit = self._run(X, y, steps, noise=0)
            if not fit.converged and fit.epochs < self.max_epochs:
                # It stopped at a margin that only rounding made positive.
                lengths = (norm(cells_of(x)[1]) + bool(self.fit_intercept) for x in X)
                size = max(abs(w) * length for w, length in zip(steps, lengths))
                fit = self._run(X, y, steps, noise=1e-12 * size * size)
            fits.append(fit)
            if not fit.converged:
                message = (
                    f"the perceptron did not separate {a!r} from {b!r} in {fit.epochs} epochs; "
                    f"raise {argument('max_epochs')}, or ask {argument('HardMarginSVM')} whether "
                    "any plane does"
                )
                data.warnings.append(ConvergenceWarning(message))
        return fits

    def _run(self, X: Matrix, y: list[int], steps: Vector, noise: float) -> PerceptronFit:
        has_intercept = arguments.flag("fit_intercept", self.fit_intercept)
        seed = arguments.seed(self.seed)
        shuffler = Random(seed) if arguments.flag("shuffle", self.shuffle) else None
        passes = perceptron(X, steps, has_intercept, shuffler, noise)
        counts = []
        for epoch in islice(passes, arguments.whole("max_epochs", self.max_epochs)):
            plane, updates = epoch
            counts.append(updates)
        margins = [y_n * score(plane, x) for x, y_n in zip(X, y)]
        if not all(map(isfinite, margins)):
            raise OverflowError
        try:
            check_separator(plane, X, y, has_intercept)
        except Rejected:
            return PerceptronFit(plane, False, sum(counts), len(counts))
        return PerceptronFit(plane, min(margins) > 0, sum(counts), len(counts))

    def _require_probabilities(self) -> None:
        raise self._without_probabilities(f"use {argument('LogisticRegression')} for probabilities")


serve_stored_names(__name__)
