"""4.2.2: the soft margin as lam falls, and where it becomes the hard margin."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ..errors import InputError
from ..inputs import arguments
from ..inputs.rows import Data
from ..inputs.training import InputRequirements, TrainingSet, training_rows
from ..predictors.vectors import subtract, times
from ..solvers.svm.exact import refuse_if_too_large
from ..solvers.svm.kernel_matrix import KernelMatrix
from ..solvers.svm.path import Piece, pieces
from ..solvers.svm.policy import Settings, WarmStart, solve_in_floats
from ..solvers.svm.problem import PairProblem, SVMProblem
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import Linear
from ..textbook.linalg import Real, Vector, as_fraction, plus_multiple
from .svm import HardMarginSVM

MAX_PATH_ROWS, MAX_PATH_COLUMNS = 500, 20


@dataclass(frozen=True)
class SoftMarginPath:
    """The linear soft margin for every lam > 0, in fractions."""

    classes: list[Any]
    features: list[str]
    _task: PairProblem = field(repr=False)
    _pieces: list[Piece] = field(repr=False)

    @property
    def breakpoints(self) -> list[Fraction]:
        """The lam, ascending, at which beta turns. Between them it is linear in 1 / lam."""
        return [Fraction(1 / (2 * piece.least)) for piece in self._pieces[:-1]]

    @property
    def threshold(self) -> Fraction | None:
        """The largest lam that gives the hard margin; None if the classes are not separable."""
        if not self.breakpoints:
            return None
        lam = self.breakpoints[0]
        return None if any(self.at(lam).slacks(self._task.X, self._task.y)) else lam

    def at(self, lam: float | Fraction) -> Hyperplane:
        """Return the solution as a `Hyperplane`. If many intercepts are best, it has the middle
        one.

        Args:
            lam: The weight of the penalty, above 0.
        """
        C = 1 / (2 * arguments.positive("lam", lam, exact=True))
        pair = self._task
        piece = next(piece for piece in self._pieces if piece.least <= C)
        beta = plus_multiple(piece.base, C, piece.slope)
        problem = SVMProblem.of(KernelMatrix(Linear(), pair.X), pair.y, pair.C, pair.has_intercept)
        return Hyperplane(beta, problem.best_intercept(subtract(pair.y, times(pair.X, beta))))


def soft_margin_path(X: Data, y: Iterable[Any], fit_intercept: bool = True) -> SoftMarginPath:
    """Return the linear soft margin of two classes for every lam, in exact fractions.

    The result has `at(lam)`, which gives a `Hyperplane`; the `breakpoints` at which beta turns; and
    the `threshold` at which the soft margin becomes the hard one. On separable data beta ends at
    the hard margin's unit vector divided by its margin.

    Args:
        X: The rows, in any form that `fit` takes.
        y: The label of each row.
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.

    >>> path = soft_margin_path([[-2], [2]], [-1, 1])
    >>> path.breakpoints, path.at(1).coef, path.at(8).coef
    ([Fraction(4, 1)], [Fraction(1, 2)], [Fraction(1, 4)])
    """
    data, pair = _two_classes(X, y, fit_intercept)
    refuse_if_too_large(pair.kernel, pair.X, MAX_PATH_ROWS, MAX_PATH_COLUMNS)
    features = data.X.metadata.columns or [f"x{j}" for j in range(len(data.X[0]))]
    try:
        start = solve_in_floats(pair, Settings(exact=True), WarmStart()).point.a
    except (OverflowError, ZeroDivisionError):
        start = [0] * len(pair.y)
    straight = list(_straight_pieces(pair, as_fraction(1), start))
    return SoftMarginPath(data.classes, features, pair, straight)


def hard_margin_threshold(X: Data, y: Iterable[Any], fit_intercept: bool = True) -> Fraction:
    """Return the largest lam at which the soft margin of two classes is the hard margin.

    That is 1 / (2 C) for the least C under which some optimal alpha of the hard margin fits. Only
    rows on the margin can have any alpha, so it is the first breakpoint of their path.

    Args:
        X: The rows, in any form that `fit` takes.
        y: The label of each row.
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.

    >>> hard_margin_threshold([[0, 0], [0, 2], [2, 0], [2, 2]], [0, 0, 1, 1])
    Fraction(2, 1)
    """
    data, pair = _two_classes(X, y, fit_intercept)
    labels = [data.classes[k] for k in data.y]
    hard = HardMarginSVM(exact=True, fit_intercept=fit_intercept).fit(data.X, labels)
    plane, alpha = hard.hyperplane_, hard.alpha_
    rows = [n for n, x in enumerate(pair.X) if pair.y[n] * plane.value(x) == 1]
    refuse_if_too_large(pair.kernel, [pair.X[n] for n in rows], MAX_PATH_ROWS)
    pair = pair.restricted(rows)
    start = [y_n * alpha[n] for n, y_n in zip(rows, pair.y)]
    return Fraction(1 / (2 * next(_straight_pieces(pair, 2 * max(alpha), start)).least))


def _two_classes(X: Any, y: Any, fit_intercept: bool) -> tuple[TrainingSet, PairProblem]:
    requirements = InputRequirements("the path", exact=True)
    data = TrainingSet.of(training_rows(X), y, requirements).in_numbers(requirements)
    if len(data.classes) != 2:
        raise InputError(
            f"y has {len(data.classes)} classes, and a path is for two; keep the rows of two"
        )
    signs = [2 * k - 1 for k in data.y]
    has_intercept = arguments.flag("fit_intercept", fit_intercept)
    return data, PairProblem(data.X, signs, data.weights, Linear(), has_intercept)


def _straight_pieces(pair: PairProblem, C: Real, start: Vector) -> Iterator[Piece]:
    """The pieces, with neighbours on one line joined."""
    current = None
    for piece in pieces(pair.X, pair.y, pair.has_intercept, C, start):
        if current and piece.slope == current.slope:
            current = current._replace(least=piece.least)
        elif piece.least < piece.most:
            if current:
                yield current
            current = piece
    if current:
        yield current
