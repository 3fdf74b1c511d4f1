"""From a score for each class to probabilities and a choice; and the linear predictor."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Real, Vector, as_fraction, dot
from ..textbook.links import expit, log_sum_exp, softmax, softplus
from .vectors import argmax, is_fraction, score


class Predictor:
    """Turns a row of numbers into scores, probabilities and a class.

    `raw_scores` does all the work on a row, and the other methods take its result.
    """

    has_probabilities = True
    takes_sparse_rows = False

    def prepare(self, rows: Matrix, unseen: Matrix) -> tuple[Predictor, Iterable[Vector]]:
        """The predictor to use for some rows, and those rows in the form that it takes.

        `unseen` has each row's values in features that training never saw, if any row has some.
        """
        return self, rows if self.takes_sparse_rows else map(tuple, rows)

    def raw_scores(self, x: Vector) -> list[Real]:
        """One score for each plane, density or pair of classes that the predictor has."""
        raise NotImplementedError

    def scores(self, raw: Vector) -> Vector:
        """One score for two classes, and otherwise one for each class."""
        return raw

    def logits(self, raw: Vector) -> Vector:
        """The log-odds, for two classes; otherwise each class's log probability plus a constant."""
        return raw

    def probabilities(self, raw: Vector) -> list[float]:
        f = self.logits(raw)
        return [expit(-f[0]), expit(f[0])] if len(f) == 1 else softmax(f)

    def log_probabilities(self, raw: Vector) -> list[float]:
        """The log of each probability, which is finite even where the probability underflows."""
        f = self.logits(raw)
        if len(f) == 1:
            return [-softplus(f[0]), -softplus(-f[0])]
        return [-log_sum_exp([f_j - f_k for f_j in f]) for f_k in f]

    def choose(self, raw: Vector) -> int:
        """The index of the most probable class, or without probabilities that of the top score."""
        f = self.logits(raw) if self.has_probabilities else self.scores(raw)
        if self.has_probabilities and len(f) > 1:
            return argmax(self.probabilities(raw))
        return int(f[0] > 0) if len(f) == 1 else argmax(f)


def finite(scores: list[Real]) -> list[Real]:
    if not all(abs(f) < inf for f in scores):
        raise OverflowError
    return scores


@dataclass(frozen=True)
class LinearScores(Predictor):
    """One plane for two classes, or one for each class."""

    planes: list[Hyperplane]
    has_probabilities: bool = True
    takes_sparse_rows = True

    @property
    def machines(self) -> list[Hyperplane]:
        return self.planes

    def raw_scores(self, x: Vector) -> list[Real]:
        return finite([score(plane, x) for plane in self.planes])


def unscaled(plane: Hyperplane, centre: Vector, spread: Vector) -> Hyperplane:
    """A plane in u = (x - centre) / spread, as a plane in x. A plane of fractions stays exact."""
    number = as_fraction if is_fraction(plane.intercept) else float
    coef = [number(beta_j) / number(s) for beta_j, s in zip(plane.coef, spread)]
    return Hyperplane(coef, plane.intercept - dot(coef, [number(c) for c in centre]))
