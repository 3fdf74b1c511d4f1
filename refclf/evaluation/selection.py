"""Cross-validation and grid search."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import fsum, sqrt
from typing import TYPE_CHECKING, Any

from ..errors import InputError, RefclfWarning, counted
from ..estimators.base import Estimator
from ..estimators.pipeline import Pipeline, text_levels
from ..estimators.text import number, table
from ..inputs import Rows, arguments
from ..inputs.folds import stratified_folds
from ..inputs.rows import as_labels, as_list, as_rows, sorted_classes

if TYPE_CHECKING:
    from concurrent.futures import Executor

Params = dict[str, Any]
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class CrossValidation:
    """The accuracy on each held-out fold, under some arguments."""

    params: Params
    scores: list[float]

    @property
    def mean(self) -> float:
        return fsum(self.scores) / len(self.scores)

    @property
    def std(self) -> float:
        """The standard deviation of the scores, dividing by folds - 1."""
        return sqrt(fsum((s - self.mean) ** 2 for s in self.scores) / (len(self.scores) - 1))


@dataclass(frozen=True)
class GridSearch:
    """Every point of a grid, the best of them (the first, in a tie), and its fit to all rows."""

    results: list[CrossValidation]
    best: CrossValidation
    best_estimator: Any

    def summary(self) -> str:
        rows = [
            [
                *map(number, r.params.values()),
                f"{r.mean:.4f}",
                f"{r.std:.4f}",
                "best" * (r is self.best),
            ]
            for r in self.results
        ]
        heading = f"Accuracy by {len(self.best.scores)}-fold cross-validation"
        return f"{heading}\n\n{table([[*self.best.params, 'mean', 'std', ''], *rows])}"


def cross_validate(
    estimator: Estimator,
    X: Iterable[Any],
    y: Iterable[Any],
    folds: int = 5,
    seed: int = 0,
    executor: Executor | None = None,
) -> CrossValidation:
    """Accuracy by stratified k-fold cross-validation. A `Pipeline` scales inside each fold."""
    rows = as_rows(X)
    return _run(estimator, [{}], rows, as_labels(y, len(rows)), folds, seed, executor, None)[0]


def grid_search(
    estimator: Estimator,
    grid: Mapping[str, Iterable[Any]],
    X: Iterable[Any],
    y: Iterable[Any],
    folds: int = 5,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> GridSearch:
    """Cross-validate every combination in `grid` on the same folds, and refit the best.

    `progress(done, folds)` is called as folds finish.
    """
    if not isinstance(grid, Mapping):
        raise InputError("grid must map each argument to its values, as in {'C': [0.1, 1, 10]}")
    axes = {name: as_list(values, f"grid[{name!r}]") for name, values in grid.items()}
    points = [dict(zip(axes, values)) for values in product(*axes.values())]
    if not points:
        raise InputError("an argument in grid has no values; give it some, or leave it out")
    rows = as_rows(X)
    labels = as_labels(y, len(rows))
    results = _run(estimator, points, rows, labels, folds, seed, executor, progress)
    best = max(results, key=lambda result: round(result.mean, 12))  # rounding must not break a tie
    return GridSearch(results, best, estimator._clone().set_params(**best.params).fit(rows, labels))


def _run(
    estimator: Estimator,
    points: list[Params],
    X: Rows,
    y: list[Any],
    folds: int,
    seed: int,
    executor: Executor | None,
    progress: Progress | None,
) -> list[CrossValidation]:
    if not isinstance(estimator, Estimator):
        raise InputError(f"estimator is {estimator!r}; use one of refclf's")
    folds, seed = arguments.whole("folds", folds, 2), arguments.whole("seed", seed, 0)
    if folds > len(y):
        raise InputError(
            f"folds is {folds}, and there are only {counted(len(y), 'row')}; use fewer"
        )
    counts = Counter(y)
    if lonely := [label for label in sorted_classes(y) if counts[label] < 2]:
        raise InputError(
            f"class {lonely[0]!r} has one row, so one fold could not learn it; leave it out"
        )
    if isinstance(estimator, Pipeline):  # a rare level may be absent from a fold's training rows
        X = Rows(X, replace(X.origin, levels=text_levels(X)))
    jobs = [
        _Fold(estimator._clone(), points, X, y, *split)
        for split in stratified_folds(y, folds, seed)
    ]
    by_fold, raised = [], []
    for scores, fold_warnings in (executor.map if executor else map)(_Fold.run, jobs):
        by_fold.append(scores)
        raised += fold_warnings
        if progress:
            progress(len(by_fold), folds)
    for kind, count in Counter(map(type, raised)).items():
        first = next(warning for warning in raised if type(warning) is kind)
        warnings.warn(
            kind(f"{counted(count, 'warning')} in the folds, the first being: {first}"),
            stacklevel=3,
        )
    return [CrossValidation(point, list(scores)) for point, scores in zip(points, zip(*by_fold))]


@dataclass(frozen=True)
class _Fold:
    """All of one fold's work, so that the results cannot depend on where or when it runs."""

    estimator: Estimator
    points: list[Params]
    X: Rows
    y: list[Any]
    kept: list[int]
    held: list[int]

    def run(self) -> tuple[list[float], list[RefclfWarning]]:
        train, test = (
            (self.X.take(rows), [self.y[n] for n in rows]) for rows in (self.kept, self.held)
        )
        # Points that differ only in the penalty run in a row, each starting from the last.
        others = [
            repr([v for name, v in point.items() if name.split("__")[-1] not in ("C", "lam")])
            for point in self.points
        ]
        scores, raised, memory = [0.0] * len(self.points), [], {}  # type: ignore[var-annotated]
        for i in sorted(range(len(self.points)), key=others.__getitem__):
            model = self.estimator._clone().set_params(**self.points[i])
            raised += model._train(*train, None, memory)
            scores[i] = model.score(*test)
        return scores, raised
