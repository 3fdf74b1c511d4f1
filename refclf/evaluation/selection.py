"""Cross-validation and grid search."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from math import fsum, nan, prod, sqrt
from typing import TYPE_CHECKING, Any, cast

from ..errors import (
    DataWarning,
    InputError,
    NotSeparableError,
    RefclfError,
    RefclfWarning,
    SeparationError,
    TooLargeError,
    counted,
    listing,
)
from ..estimators.base import Estimator, Memory, fit_copy, needs_of, overridden
from ..estimators.params import clone
from ..estimators.pipeline import Pipeline
from ..estimators.refusals import setting_of
from ..inputs import arguments
from ..inputs.encoder import text_levels
from ..inputs.folds import grouped_folds, others, stratified_folds
from ..inputs.labels import as_labels, positive_class, refuse_unless_classes, sorted_classes
from ..inputs.layout import required_keys
from ..inputs.rows import Rows, as_items
from ..inputs.training import training_rows
from ..text import as_html, number, printable, table
from ..textbook.linalg import as_fraction
from .scoring import SCORERS, Scoring, check_scoring

if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_POINTS = 1_000_000
Params = dict[str, Any]


@dataclass(frozen=True)
class CrossValidation:
    """The score on each held-out fold, under some arguments; or the reason that there is none."""

    params: Params
    scores: list[float]
    scoring: str = "accuracy"
    failure: str | None = None
    positive: Any = field(default=None, repr=False)  # as it was asked for

    @property
    def mean(self) -> float:
        return fsum(self.scores) / len(self.scores) if self.scores else nan

    @property
    def std(self) -> float:
        """The standard deviation of the scores, dividing by folds - 1."""
        if not self.scores:
            return nan
        return sqrt(fsum((s - self.mean) ** 2 for s in self.scores) / (len(self.scores) - 1))


@dataclass(frozen=True)
class GridSearch:
    """Every point of a grid, the best of them (the first, in a tie), and its fit to all rows."""

    results: list[CrossValidation]
    best: CrossValidation
    best_estimator: Any

    def __str__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return as_html(self.summary())

    def summary(self) -> str:
        rows = [[*self.best.params, "mean", "std", ""]]
        for r in self.results:
            outcome = ["-", "-", "failed"] if r.failure else [f"{r.mean:.4f}", f"{r.std:.4f}", ""]
            if r is self.best:
                outcome[-1] = "best"
            rows.append([*map(number, r.params.values()), *outcome])
        name, note = score_name(self)
        heading = (
            f"{name[0].upper()}{name[1:]} by {len(self.best.scores)}-fold cross-validation{note}"
        )
        reasons = [
            printable(f"{_spelt(r.params)} failed {r.failure}") for r in self.results if r.failure
        ]
        return "\n\n".join([printable(heading), table(rows), *reasons[:8]])


def score_name(search: GridSearch) -> tuple[str, str]:
    """What the search chose by, and a note to go after it."""
    scorer = SCORERS[search.best.scoring]
    if scorer.has_positive_class:
        positive = positive_class(search.best.positive, search.best_estimator.classes_)
        return scorer.title, f" (positive class: {positive})"
    return scorer.title, " (lower is better)" * scorer.is_a_loss


def cross_validate(
    estimator: Estimator,
    X: Iterable[Any],
    y: Iterable[Any],
    folds: int = 5,
    seed: int = 0,
    executor: Executor | None = None,
    *,
    scoring: Scoring = "accuracy",
    groups: Iterable[Any] | None = None,
    positive: Any = None,
) -> CrossValidation:
    """A score by stratified k-fold cross-validation. A `Pipeline` learns inside each fold."""
    rows, positive = training_rows(X), _positive_for(estimator, positive)
    search = _Search(estimator, [{}], rows, as_labels(y, len(rows)), scoring, positive)
    (outcome,) = search.run(folds, seed, groups, executor, None)
    if isinstance(outcome, RefclfError):
        raise outcome
    return CrossValidation({}, outcome, scoring, positive=positive)


def grid_search(
    estimator: Estimator,
    grid: Mapping[str, Iterable[Any]],
    X: Iterable[Any],
    y: Iterable[Any],
    folds: int = 5,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
    *,
    scoring: Scoring = "accuracy",
    groups: Iterable[Any] | None = None,
    positive: Any = None,
) -> GridSearch:
    """Cross-validate every combination in `grid` on the same folds, and refit the best.

    A point that cannot be fitted has a `failure`. Each fold ends in `progress(done, folds)`.
    """
    points, rows = _points(grid), training_rows(X)
    labels, positive = as_labels(y, len(rows)), _positive_for(estimator, positive)
    search = _Search(estimator, points, rows, labels, scoring, positive)
    outcomes = search.run(folds, seed, groups, executor, progress)
    sign = 1 if SCORERS[scoring].is_a_loss else -1
    # Rounding must not break a tie.
    means = {i: round(fsum(s) / len(s), 12) for i, s in enumerate(outcomes) if isinstance(s, list)}
    for best in sorted(means, key=lambda i: sign * means[i]):
        try:
            fitted = clone(estimator).set_params(**points[best]).fit(rows, labels)
            break
        except RefclfError as error:
            outcomes[best] = _placed(error, "on all the rows")
    else:
        place = f"no point of the grid could be fitted; {_spelt(points[0])} failed"
        raise _placed(cast(RefclfError, outcomes[0]), place, " ")
    results = [
        CrossValidation(point, s, scoring, positive=positive)
        if isinstance(s, list)
        else CrossValidation(point, [], scoring, str(s), positive)
        for point, s in zip(points, outcomes)
    ]
    if failed := [r for r in results if r.failure]:
        message = (
            f"{len(failed):,} of the grid's {len(points):,} points could not be fitted; "
            f"{_spelt(failed[0].params)} failed {failed[0].failure}"
        )
        warnings.warn(DataWarning(message), stacklevel=2)
    return GridSearch(results, results[best], fitted)


def _positive_for(estimator: Estimator, asked: Any) -> Any:
    return estimator.positive if asked is None and isinstance(estimator, Pipeline) else asked


def _points(grid: Mapping[str, Iterable[Any]]) -> list[Params]:
    if not isinstance(grid, Mapping):
        raise InputError("grid must map each argument to its values, as in {'C': [0.1, 1, 10]}")
    axes = {
        name: values if isinstance(values, range) else as_items(values, f"grid[{name!r}]")
        for name, values in grid.items()
    }
    size = prod(map(len, axes.values()))
    if size > MAX_POINTS:
        raise TooLargeError(f"the grid has {size:,} points, and the limit is {MAX_POINTS:,}")
    if not size:
        raise InputError("an argument in grid has no values; give it some, or leave it out")
    return [dict(zip(axes, values)) for values in product(*axes.values())]


def _spelt(params: Params) -> str:
    return ", ".join(f"{name}={number(value)}" for name, value in params.items()) or "the estimator"


def _placed(error: RefclfError, place: str, joint: str = ": ") -> RefclfError:
    error.args = (f"{place}{joint}{error}",)
    return error


@dataclass(frozen=True)
class _Search:
    """All that a fold needs, so that the results cannot depend on where or when it runs."""

    estimator: Estimator
    points: list[Params]
    X: Rows
    y: list[Any]
    scoring: str
    positive: Any

    def run(
        self,
        folds: int,
        seed: int,
        groups: Iterable[Any] | None,
        executor: Executor | None,
        progress: Callable[[int, int], object] | None,
    ) -> list[list[float] | RefclfError]:
        """For each point, its scores or its first error."""
        if not isinstance(self.estimator, Estimator):
            raise InputError(f"estimator is {self.estimator!r}; use one of refclf's")
        first = clone(self.estimator).set_params(**self.points[0])
        folds, seed = arguments.whole("folds", folds, 2), arguments.seed(seed)
        hands = self._held_out(first, folds, seed, groups)
        refuse_unless_classes(classes := sorted_classes(self.y), len(self.y))
        X = Rows(self.X, replace(self.X.origin, required=required_keys(self.X)))  # in every fold
        search = replace(self, X=X, positive=positive_class(self.positive, classes))
        by_fold, raised = [], []
        places = [f"fold {k + 1} of {len(hands)}" for k in range(len(hands))]
        each = executor.map if executor else map
        for outcomes, fold_warnings in each(search.fold, hands, places):
            by_fold.append(outcomes)
            raised += fold_warnings
            if progress:
                progress(len(by_fold), len(hands))
        for kind, times in Counter(map(type, raised)).items():
            example = next(warning for warning in raised if type(warning) is kind)
            message = f"{counted(times, 'warning')} in the folds, the first being: {example}"
            warnings.warn(kind(message), stacklevel=3)
        return [
            next((s for s in scores if isinstance(s, RefclfError)), list(scores))
            for scores in zip(*by_fold)
        ]

    def _held_out(
        self, estimator: Estimator, folds: int, seed: int, groups: Any
    ) -> list[list[int]]:
        """Each fold's rows, less those of a class that could not be learnt without them."""
        if folds > len(self.y):
            raise InputError(
                f"folds is {folds}, and there are only {counted(len(self.y), 'row')}; use fewer"
            )
        sorted_classes(self.y)
        counts, least = Counter(self.y), 1
        if groups is None:
            dealt = stratified_folds(self.y, folds, seed)
        else:
            dealt = grouped_folds(self.y, groups, [1 / folds] * folds, seed)
        with suppress(InputError):  # a bad argument fails its own point, later
            least = needs_of(estimator).least_rows
        hands, spared = [], set()
        for hand in dealt:
            held = Counter(self.y[n] for n in hand)
            small = {label for label in held if counts[label] - held[label] < least}
            if small and groups is not None:  # keeping them in training would split a group
                raise InputError(
                    f"one fold's groups hold too much of the class {min(small)!r} for it to be "
                    "learnt from the rest; leave that class out"
                )
            spared |= small
            if rest := [n for n in hand if self.y[n] not in small]:
                hands.append(rest)
        check_scoring(self.scoring, self.y, hands)
        if len(hands) < 2:
            raise InputError("the classes have too few rows to hold any out; add rows")
        if spared:
            message = (
                f"rows of {listing(sorted(map(repr, spared)))} stayed in training and were "
                "not scored, since the class could not be learnt without them"
            )
            warnings.warn(DataWarning(message), stacklevel=4)
        return hands

    def fold(
        self, held: list[int], place: str
    ) -> tuple[list[float | RefclfError], list[RefclfWarning]]:
        kept = others(held, len(self.y))
        train, labels = self._part(kept)
        test = self._part(held)
        # Points that differ only in the penalty run in a row, each starting from the last.
        kernels = [
            repr([v for name, v in point.items() if name.split("__")[-1] not in ("C", "lam")])
            for point in self.points
        ]
        outcomes: list[float | RefclfError] = [nan] * len(self.points)
        raised: list[RefclfWarning] = []
        memory: Memory = {}
        levels: dict[bool, dict[int, list[str]]] = {}
        for i in sorted(range(len(self.points)), key=kernels.__getitem__):
            try:
                model = clone(self.estimator).set_params(**self.points[i])
                if isinstance(model, Pipeline):  # a rare level may be absent from these rows
                    if (impute := bool(model.impute)) not in levels:
                        levels[impute] = text_levels(self.X, impute)
                    train.origin = replace(train.origin, levels=levels[impute])
                if overridden(model, "fit"):
                    model.fit(train, labels)
                    fitted, own = model, list[RefclfWarning]()
                else:
                    fitted, own = fit_copy(model, train, labels, None, memory)
                outcomes[i] = SCORERS[self.scoring].of(fitted, *test, self.positive)
                raised += own
            except RefclfError as error:
                if isinstance(error, NotSeparableError):  # so that it is a proof on the whole data
                    weights = dict(zip(kept, error.weights))
                    error.weights = [weights.get(n, as_fraction(0)) for n in range(len(self.y))]
                if isinstance(error, (NotSeparableError, SeparationError)):
                    setting_of(error).fold = kept, len(self.y)
                where = f"in {place}, fitted on {len(kept):,} of the {len(self.y):,} rows"
                outcomes[i] = _placed(error.with_traceback(None), where)
        return outcomes, raised

    def _part(self, rows: list[int]) -> tuple[Rows, list[Any]]:
        return self.X.part(rows), [self.y[n] for n in rows]
