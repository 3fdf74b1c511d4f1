"""From a score for each class to probabilities and a choice; and the linear predictor."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf

from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real, Vector
from ..textbook.links import expit, softmax
from .vectors import argmax


class Scored:
    has_probabilities = True

    def scores(self, x: Vector) -> list[Real]:
        raise NotImplementedError

    def probabilities(self, x: Vector) -> list[float]:
        f = self.scores(x)
        return [expit(-f[0]), expit(f[0])] if len(f) == 1 else softmax(f)

    def choose(self, x: Vector) -> int:
        """The Bayes rule, if there are probabilities. Otherwise the side, or the top score."""
        if self.has_probabilities:
            return argmax(self.probabilities(x))
        f = self.scores(x)
        return int(f[0] > 0) if len(f) == 1 else argmax(f)


def finite(scores: list[Real]) -> list[Real]:
    if not all(abs(f) < inf for f in scores):
        raise OverflowError
    return scores


@dataclass(frozen=True)
class LinearScores(Scored):
    """One plane for two classes, or one for each class."""

    planes: list[Hyperplane]
    has_probabilities: bool = True

    def scores(self, x: Vector) -> list[Real]:
        return finite([plane.value(x) for plane in self.planes])
