"""Cross-validation and grid search, and the scores that they can choose by."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from math import fsum, nan, prod, sqrt
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar, cast

from .errors import (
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
from .estimators.base import Estimator, FitCache, clone, fit_copy, model_of, overridden
from .estimators.pipeline import Pipeline
from .estimators.refusals import fit_settings_of
from .inputs import arguments
from .inputs.encoder import text_levels
from .inputs.folds import complement, grouped_folds, stratified_folds
from .inputs.labels import (
    as_labels,
    paired_predictions,
    positive_class,
    refuse_unless_classes,
    sorted_classes,
)
from .inputs.rows import Data, Rows, as_items
from .inputs.schema import required_keys
from .inputs.training import training_rows
from .metrics import _accuracy, _balanced_accuracy, _f1, auc, mean_loss, model_log_loss, scores_for
from .text import argument, as_html, number, printable, table
from .textbook.linalg import as_fraction

Scoring = Literal["accuracy", "balanced_accuracy", "f1", "auc", "log_loss", "loss"]


class Scorer(NamedTuple):
    title: str
    of: Callable[[Estimator, Rows, list[Any], Any], float]  # of model, X, y, positive class
    is_a_loss: bool = False  # lower is better
    needs_each_class: bool = False  # in every fold
    has_positive_class: bool = False


def _pairs(fitted: Estimator, X: Rows, y: list[Any]) -> list[tuple[Any, Any]]:
    return paired_predictions(y, fitted.predict(X), fitted.classes_)


def _balanced(fitted: Estimator, X: Rows, y: list[Any], _: Any) -> float:
    return _balanced_accuracy(_pairs(fitted, X, y))


def _f1_of(fitted: Estimator, X: Rows, y: list[Any], positive: Any) -> float:
    return _f1(_pairs(fitted, X, y), positive) or 0.0


def _auc(fitted: Estimator, X: Rows, y: list[Any], positive: Any) -> float:
    return auc(y, scores_for(fitted, X, positive), positive)


def _mean_loss(fitted: Estimator, X: Rows, y: list[Any], _: Any) -> float:
    return mean_loss(y, fitted.predict(X), model_of(fitted).loss)


SCORERS = {
    "accuracy": Scorer("accuracy", lambda m, X, y, _: _accuracy(_pairs(m, X, y))),
    "balanced_accuracy": Scorer("balanced accuracy", _balanced, needs_each_class=True),
    "f1": Scorer("F1", _f1_of, needs_each_class=True, has_positive_class=True),
    "auc": Scorer("AUC", _auc, needs_each_class=True, has_positive_class=True),
    "log_loss": Scorer("log loss", lambda m, X, y, _: model_log_loss(m, X, y), is_a_loss=True),
    "loss": Scorer("mean loss", _mean_loss, is_a_loss=True),
}


def check_scoring(scoring: str, y: list[Any], folds: list[list[int]]) -> None:
    """Refuse, before any work, a score that some fold would not have."""
    scorer, counts = SCORERS[arguments.choice("scoring", scoring, list(SCORERS))], Counter(y)
    if scorer.has_positive_class and len(counts) != 2:
        raise InputError(
            f"{argument('scoring', scoring)} is for two classes, and there are {len(counts)}; use "
            "'balanced_accuracy'"
        )
    for rows in folds if scorer.needs_each_class else []:
        if absent := sorted(counts.keys() - {y[n] for n in rows}):
            raise InputError(
                f"{argument('scoring', scoring)} needs each class in every fold, and one has "
                f"none of the {counted(counts[absent[0]], 'row')} of {absent[0]!r}; use fewer folds"
            )


if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_POINTS = 1_000_000
Searched = TypeVar("Searched", bound=Estimator)
Params = dict[str, Any]


@dataclass(frozen=True)
class CrossValidation:
    """The `scores` on the held-out folds under some `params`, or the `failure` that left none."""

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
class GridSearch(Generic[Searched]):
    """The `results` at each point of a grid, the `best` one, and its fit to all the rows."""

    results: list[CrossValidation]
    best: CrossValidation
    best_estimator: Searched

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
        failed = [r for r in self.results if r.failure]
        reasons = [printable(f"{_as_text(r.params)} failed {r.failure}") for r in failed]
        return "\n\n".join([printable(heading), table(rows), *reasons[:8]])


def score_name(search: GridSearch[Any]) -> tuple[str, str]:
    """The name of the score that the search chose by, and a remark to print after it."""
    scorer = SCORERS[search.best.scoring]
    if scorer.has_positive_class:
        positive = positive_class(search.best.positive, search.best_estimator.classes_)
        return scorer.title, f" (positive class: {positive})"
    return scorer.title, " (lower is better)" * scorer.is_a_loss


def cross_validate(
    estimator: Estimator,
    X: Data,
    y: Iterable[Any],
    folds: int = 5,
    seed: int = 0,
    executor: Executor | None = None,
    *,
    scoring: Scoring = "accuracy",
    groups: Iterable[Any] | None = None,
    positive: Any = None,
) -> CrossValidation:
    """Return the `scores` of stratified k-fold cross-validation, with their `mean` and `std`.

    Args:
        estimator: The classifier to assess. Copies of it are fitted, and a `Pipeline` learns its
            scaling and filling afresh in each fold.
        X: The rows, in any form that `fit` takes.
        y: The label of each row.
        folds: The number of folds. Each has about the same proportion of each class.
        seed: The seed that decides which rows go in which fold.
        executor: A `concurrent.futures.Executor` to run the folds in. It does not change the
            results.
        scoring: "accuracy", "balanced_accuracy", "f1", "auc", "log_loss", or "loss" for the mean of
            a `Pipeline`'s loss.
        groups: A label for each row, such as its patient. The rows of one group stay in one fold.
        positive: The class that F1 and AUC refer to. By default, a `Pipeline`'s own or the last.

    >>> from refclf import LinearDiscriminant, datasets
    >>> iris = datasets.load("iris")
    >>> round(cross_validate(LinearDiscriminant(), iris.X, iris.y).mean, 2)
    0.98
    """
    rows, positive = training_rows(X), _positive_for(estimator, positive)
    search = _Search(estimator, [{}], rows, as_labels(y, len(rows)), scoring, positive)
    (outcome,) = search.run(folds, seed, groups, executor, None)
    if isinstance(outcome, RefclfError):
        raise outcome
    return CrossValidation({}, outcome, scoring, positive=positive)


def grid_search(
    estimator: Searched,
    grid: Mapping[str, Iterable[Any]],
    X: Data,
    y: Iterable[Any],
    folds: int = 5,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
    *,
    scoring: Scoring = "accuracy",
    groups: Iterable[Any] | None = None,
    positive: Any = None,
) -> GridSearch[Searched]:
    """Cross-validate every combination of some arguments, and refit the best on all the rows.

    Args:
        estimator: The classifier to tune. It is not changed.
        grid: The values to try for each argument, as in `{"C": [0.1, 1, 10]}`.
        X: The rows, in any form that `fit` takes.
        y: The label of each row.
        folds: The number of folds. Each has about the same proportion of each class.
        seed: The seed that decides which rows go in which fold.
        executor: A `concurrent.futures.Executor` to run the folds in. It does not change the
            results.
        scoring: "accuracy", "balanced_accuracy", "f1", "auc", "log_loss", or "loss" for the mean of
            a `Pipeline`'s loss.
        groups: A label for each row, such as its patient. The rows of one group stay in one fold.
        positive: The class that F1 and AUC refer to. By default, a `Pipeline`'s own or the last.
        progress: A function that is called after each fold, with the number done and the total.

    Returns:
        A search, which prints as a table. It has the `results` at each point, the `best` of them
        (the first, in a tie) and the fitted `best_estimator`. A point that could not be fitted has
        the reason as its `failure`.

    >>> from refclf import SoftMarginSVM, datasets
    >>> iris = datasets.load("iris")
    >>> grid_search(SoftMarginSVM(), {"C": [0.001, 1]}, iris.X, iris.y).best.params
    {'C': 1}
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
            outcomes[best] = _with_place(error, "on all the rows")
    else:
        place = f"no point of the grid could be fitted; {_as_text(points[0])} failed"
        raise _with_place(cast(RefclfError, outcomes[0]), place, " ")
    results = [
        CrossValidation(point, s, scoring, positive=positive)
        if isinstance(s, list)
        else CrossValidation(point, [], scoring, str(s), positive)
        for point, s in zip(points, outcomes)
    ]
    if failed := [r for r in results if r.failure]:
        message = (
            f"{len(failed):,} of the grid's {len(points):,} points could not be fitted; "
            f"{_as_text(failed[0].params)} failed {failed[0].failure}"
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


def _as_text(params: Params) -> str:
    return ", ".join(f"{name}={number(value)}" for name, value in params.items()) or "the estimator"


def _with_place(error: RefclfError, place: str, joint: str = ": ") -> RefclfError:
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
        test_folds = self._test_folds(first, folds, seed, groups)
        refuse_unless_classes(classes := sorted_classes(self.y), len(self.y))
        X = Rows(self.X, replace(self.X.metadata, required=required_keys(self.X)))  # in every fold
        search = replace(self, X=X, positive=positive_class(self.positive, classes))
        by_fold, raised = [], []
        places = [f"fold {k + 1} of {len(test_folds)}" for k in range(len(test_folds))]
        each = executor.map if executor else map
        for outcomes, fold_warnings in each(search.fold, test_folds, places):
            by_fold.append(outcomes)
            raised += fold_warnings
            if progress:
                progress(len(by_fold), len(test_folds))
        for kind, times in Counter(map(type, raised)).items():
            example = next(warning for warning in raised if type(warning) is kind)
            message = f"{counted(times, 'warning')} in the folds, the first being: {example}"
            warnings.warn(kind(message), stacklevel=3)
        return [
            next((s for s in scores if isinstance(s, RefclfError)), list(scores))
            for scores in zip(*by_fold)
        ]

    def _test_folds(
        self, estimator: Estimator, folds: int, seed: int, groups: Any
    ) -> list[list[int]]:
        """The test rows of each fold. Rows stay in training if their class could not be learnt
        without them.
        """
        if folds > len(self.y):
            raise InputError(
                f"folds is {folds}, and there are only {counted(len(self.y), 'row')}; use fewer"
            )
        sorted_classes(self.y)
        counts, least = Counter(self.y), 1
        if groups is None:
            all_folds = stratified_folds(self.y, folds, seed)
        else:
            all_folds = grouped_folds(self.y, groups, [1 / folds] * folds, seed)
        with suppress(InputError):  # a bad argument fails its own point, later
            least = estimator._requirements().min_class_rows
        test_folds, untested = [], set()
        for fold_rows in all_folds:
            held = Counter(self.y[n] for n in fold_rows)
            small = {label for label in held if counts[label] - held[label] < least}
            if small and groups is not None:  # keeping them in training would split a group
                raise InputError(
                    f"one fold's groups hold too much of the class {min(small)!r} for it to be "
                    "learnt from the rest; leave that class out"
                )
            untested |= small
            if rest := [n for n in fold_rows if self.y[n] not in small]:
                test_folds.append(rest)
        check_scoring(self.scoring, self.y, test_folds)
        if len(test_folds) < 2:
            raise InputError("the classes have too few rows to hold any out; add rows")
        if untested:
            message = (
                f"rows of {listing(sorted(map(repr, untested)))} stayed in training and were "
                "not scored, since the class could not be learnt without them"
            )
            warnings.warn(DataWarning(message), stacklevel=4)
        return test_folds

    def fold(
        self, held: list[int], place: str
    ) -> tuple[list[float | RefclfError], list[RefclfWarning]]:
        kept = complement(held, len(self.y))
        train, labels = self._part(kept)
        test = self._part(held)
        # Points that differ only in the penalty run in a row, each starting from the last.
        kernels = [
            repr([v for name, v in point.items() if name.split("__")[-1] not in ("C", "lam")])
            for point in self.points
        ]
        outcomes: list[float | RefclfError] = [nan] * len(self.points)
        raised: list[RefclfWarning] = []
        cache: FitCache = {}
        levels: dict[bool, dict[int, list[str]]] = {}
        for i in sorted(range(len(self.points)), key=kernels.__getitem__):
            try:
                model = clone(self.estimator).set_params(**self.points[i])
                if isinstance(model, Pipeline):  # a rare level may be absent from these rows
                    if (impute := bool(model.impute)) not in levels:
                        levels[impute] = text_levels(self.X, impute)
                    train.metadata = replace(train.metadata, levels=levels[impute])
                if overridden(model, "fit"):
                    model.fit(train, labels)
                    fitted, own = model, list[RefclfWarning]()
                else:
                    fitted, own = fit_copy(model, train, labels, None, cache)
                outcomes[i] = SCORERS[self.scoring].of(fitted, *test, self.positive)
                raised += own
            except RefclfError as error:
                if isinstance(error, NotSeparableError):  # so that it is a proof on the whole data
                    weights = dict(zip(kept, error.weights))
                    error.weights = [weights.get(n, as_fraction(0)) for n in range(len(self.y))]
                if isinstance(error, (NotSeparableError, SeparationError)):
                    fit_settings_of(error).fold = kept, len(self.y)
                where = f"in {place}, fitted on {len(kept):,} of the {len(self.y):,} rows"
                outcomes[i] = _with_place(error.with_traceback(None), where)
        return outcomes, raised

    def _part(self, rows: list[int]) -> tuple[Rows, list[Any]]:
        return self.X.part(rows), [self.y[n] for n in rows]
