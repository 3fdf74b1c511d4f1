"""One function a command. Each returns its exit status.

What only some commands need is imported where it is used, so that the others start sooner.
"""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, TextIO

from ..errors import InputError, NotSeparableError, SeparationError, counted
from ..estimators.base import Estimator, model_of
from ..estimators.pipeline import Pipeline
from ..inputs import arguments
from ..inputs.encoder import Encoder
from ..inputs.rows import as_rows
from ..inputs.schema import ByAnyIndex
from ..inputs.training import InputRequirements, TrainingSet
from ..tables.dataset import Dataset, read_table
from ..tables.files import write_text
from ..tables.reading import find_column
from ..text import facts, number, table
from .choices import choose, problem_for, suggest_scaling, with_decision_options
from .console import ignoring_closed_pipe, notify, print_json, progress_line, show, worker_pool
from .files import (
    check_outputs,
    column_list,
    print_notices,
    reading,
    source,
    training_data,
    write_outputs,
)

# The fitted attributes that --json prints, where a model has them.
_REPORTED = (
    "coef",
    "intercept",
    "objective",
    "margin",
    "gap",
    "converged",
    "standard_errors",
    "deviance",
    "feature_names",
    "covariance",
    "p_values",
    "aic",
    "gamma",
    "support_vectors",
    "priors",
    "means",
)


def fit(args: Namespace) -> int:
    if args.groups and args.test is None:
        raise InputError("--groups says how to hold out rows, so it needs --test")
    data, test = training_data(args, args.exact), None
    if args.test is not None:
        _refuse_repeated_identifiers(data)
        data, test = data.split(args.test, args.seed)
    model, _ = choose(args, data.y)
    shown = None
    if args.plot_features:
        shown = [find_column(column, data.features) for column in column_list([args.plot_features])]
    suggest_scaling(model, data)
    try:
        with progress_line("fitting"):
            model.fit(data.X, data.y)
    except NotSeparableError as error:
        if args.plot and args.kernel in (None, "linear"):
            from .. import plots

            write_outputs({args.plot: plots.witness(error, data.X, data.y, shown).svg}, True)
        raise
    figures = {}
    if args.plot:
        with progress_line("drawing"):
            from .. import plots

            figures[args.plot] = plots.boundary(model, data.X, data.y, shown).svg
    return _finish(args, model, data, {}, figures, test)


def _refuse_repeated_identifiers(data: Dataset) -> None:
    if data.groups is None and (repeated := as_rows(data.X).metadata.repeated_identifiers):
        raise InputError(
            f"several rows have the same {repeated[0]!r}, so a model could be tested on what it "
            "has seen; name that column in --groups, or in --drop if the rows are independent"
        )


def tune(args: Namespace) -> int:
    from .. import grid_search

    data = training_data(args, args.exact)
    groups = data.groups
    _refuse_repeated_identifiers(data)
    model, grid = choose(args, data.y)
    suggest_scaling(model, data)
    folds = min(args.folds, len(set(groups)) if groups else len(data.y))
    if folds < args.folds:
        notify(f"there are only {folds} {'groups' if groups else 'rows'}, so each is a fold")
    jobs = min(arguments.whole("--jobs", args.jobs), max(folds, 1))
    with worker_pool(jobs) as executor, progress_line("tuning") as progress:
        how = {
            "scoring": args.scoring,
            "groups": groups,
            "executor": executor,
            "progress": progress,
        }
        search = grid_search(model, grid, data.X, data.y, folds, args.seed, **how)
    if not args.json:
        show(search.summary() + "\n")
    results = [
        {"params": r.params, "mean": r.mean, "std": r.std, "scores": r.scores, "failure": r.failure}
        for r in search.results
    ]
    report = {"scoring": args.scoring, "best": search.best.params, "results": results}
    figures = {}
    if args.plot:
        from .. import plots

        figures[args.plot] = plots.tuning(search).svg
    return _finish(args, search.best_estimator, data, report, figures)


def predict(args: Namespace) -> int:
    from .. import load
    from ..tables.predictions import Predictions, predict_table

    model = with_decision_options(load(args.model_file), args)
    if args.proba and not hasattr(model, "predict_proba"):
        raise InputError(
            "this model has no probabilities; fit an svm with --probability, or use --scores"
        )
    if hasattr(sys.stdout, "reconfigure") and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if args.json:
        answers = Predictions(
            model, source(args.data), args.proba, args.scores, args.target, reading(args)
        )
        rows = [row for batch in answers for row in batch]
        columns = {name: [row and row[j] for row in rows] for j, name in enumerate(answers.outputs)}
        print_json({"classes": model.classes_, **columns})
        notices = answers.notices
    else:
        options = {
            "proba": args.proba,
            "scores": args.scores,
            "target": args.target,
            **reading(args),
        }
        notices = []
        with ignoring_closed_pipe():
            notices = predict_table(model, source(args.data), _results(), **options)
    for notice in notices:
        notify(notice)
    return 0


def evaluate(args: Namespace) -> int:
    from .. import metrics

    model, data = _model_and_data(args)
    model = with_decision_options(model, args)
    if args.roc and len(model.classes_) != 2:
        raise InputError(f"--roc is for two classes, and the model has {len(model.classes_)}")
    with progress_line("evaluating"):
        result = metrics.evaluate(model, data.X, data.y)
    _print(args, data, asdict(result), result.summary())
    if args.roc:
        from .. import plots

        scores = metrics.scores_for(model, data.X, result.positive)
        plots.roc(data.y, scores, result.positive).save(args.roc)
    return 0


def verify(args: Namespace) -> int:
    from .. import grade
    from .. import verify as verify_model

    model, data = _model_and_data(args)
    with progress_line("checking"):
        if args.C is None:
            verdict = verify_model(model, data.X, data.y, tol=args.tol)
        else:
            tol = 1e-6 if args.tol is None else args.tol
            verdict = grade(model, problem_for(model, args.C), data.X, data.y, tol)
    _print(args, data, asdict(verdict), str(verdict))
    return 0 if verdict.ok else 1


def path(args: Namespace) -> int:
    from .. import soft_margin_path

    data = training_data(args, exact=True)
    requirements = InputRequirements("the path")
    training = TrainingSet.of(as_rows(data.X), data.y, requirements)
    with progress_line("following the path"):
        encoder = Encoder.learn(training, "none", False, requirements)
        solution = soft_margin_path(encoder.encode(training.X), data.y, not args.no_intercept)
        lams, threshold = solution.breakpoints[::-1], solution.threshold
        planes = [solution.at(lam) for lam in lams]

    def shown(value: Any) -> str:
        return number(value if args.exact or len(number(value)) <= 16 else float(value))

    lines = [
        [*map(shown, (lam, 1 / (2 * lam), f.intercept, *f.coef))] for lam, f in zip(lams, planes)
    ]
    if threshold:
        ending = f"At lam = {shown(threshold)} and below, the soft margin is the hard margin."
    else:
        ending = "The classes are not separable, so there is no hard margin. " + (
            "Below the last lam, beta stays as it is." if lams else "beta is zero for every lam."
        )
    heading = (
        f"Breakpoints of the soft margin (positive class: {solution.classes[1]}).\nBetween them, "
        "beta is linear in C = 1 / (2 lam)."
    )
    report = {
        "classes": solution.classes,
        "features": solution.features,
        "threshold": threshold,
        "breakpoints": lams[::-1],
        "coef": [f.coef for f in planes[::-1]],
        "intercept": [f.intercept for f in planes[::-1]],
    }
    body = table([["lam", "C", "intercept", *solution.features], *lines])
    _print(args, data, report, f"{heading}\n\n{body}\n\n{ending}")
    if args.plot:
        from .. import plots

        plots.path(solution).save(args.plot)
    return 0


def export(args: Namespace) -> int:
    from .. import export_libsvm, export_python, load

    check_outputs(args)
    exporter = export_python if args.to == "python" else export_libsvm
    return _write_source(args, exporter(load(args.model_file)))


def textbook(args: Namespace) -> int:
    from .. import export_textbook

    return _write_source(args, export_textbook())


def _write_source(args: Namespace, text: str) -> int:
    if args.output:
        write_text(args.output, text)
    else:
        with ignoring_closed_pipe():
            _results().write(text)
    return 0


def refusal_report(refusal: NotSeparableError | SeparationError) -> dict[str, Any]:
    report = {"error": type(refusal).__name__, "message": str(refusal), "classes": refusal.classes}
    if isinstance(refusal, NotSeparableError):
        return {**report, "weights": refusal.weights}
    return {**report, "complete": refusal.complete}


def _finish(
    args: Namespace,
    model: Pipeline,
    data: Dataset,
    extra: dict[str, Any],
    files: dict[str, str],
    test: Dataset | None = None,
) -> int:
    """Report a fit, and then write its files."""
    if args.output:
        from ..formats.model_file import model_text

        files[args.output] = model_text(model)
    with progress_line("scoring"):
        n_right = len(data.y) - _training_errors(model, data)
    accuracy = n_right / len(data.y)
    report = {
        "classes": model.classes_,
        "features": model.feature_names_,
        "rows": len(data.y),
        "accuracy": accuracy,
    }
    for name in _REPORTED if args.json else ["converged"]:
        if hasattr(model, f"{name}_"):
            report[name] = getattr(model, f"{name}_")
    if hasattr(model, "support_"):
        report["n_support"] = len(model.support_)
    right = f"{accuracy:.4f} ({n_right:,} of {len(data.y):,} training rows)"
    text = f"{model.summary()}\n\n{facts([('accuracy', right)])}"
    if test is not None:
        from .. import metrics

        scores = metrics.evaluate(model, test.X, test.y)
        report["test"] = asdict(scores)
        text += f"\n\nOn the {counted(len(test.y), 'test row')}:\n\n{scores.summary()}"
    _print(args, data, {**report, **extra}, text, len(test.y) if test else 0)
    has_failed = not report.get("converged", True)
    write_outputs(files, has_failed)
    return int(has_failed)


def _training_errors(model: Pipeline, data: Dataset) -> int:
    """A row with little slack is far on its own side, so an SVM need not score it again."""
    rows: Sequence[int] = range(len(data.y))
    goes_by_side = len(set(data.y)) == 2 and not hasattr(model, "predict_proba")
    if goes_by_side and hasattr(model, "slacks_") and model.converged_:
        rows = [n for n, xi in enumerate(model.slacks_) if xi > 0.5]
    predicted = model.predict(as_rows(data.X).part(rows))
    return sum(guess != data.y[n] for n, guess in zip(rows, predicted))


def _print(
    args: Namespace, data: Dataset, report: dict[str, Any], text: str, n_held_out: int = 0
) -> None:
    """Print a result, with the count of the file's rows that it is not about."""
    if args.json:
        print_json({**report, "rows_left_out": data.n_incomplete})
    elif data.n_incomplete:
        n_rows = len(data.y) + n_held_out + data.n_incomplete
        count = f"{data.n_incomplete:,} of {n_rows:,} rows, as incomplete"
        show(f"{text}\n\n{facts([('left out', count)])}")
    else:
        show(text)


def _model_and_data(args: Namespace) -> tuple[Estimator, Dataset]:
    from .. import load, read_table_for

    check_outputs(args)
    model = load(args.model_file)
    options = {**reading(args), "drop_incomplete": args.drop_incomplete}
    if (
        getattr(args, "C", None) and model_of(model).schema.lookup == ByAnyIndex()
    ):  # it may lack features
        return model, print_notices(read_table(source(args.data), args.target, **options))
    return model, print_notices(read_table_for(model, source(args.data), args.target, **options))


def _results() -> TextIO:
    """Standard output, for a command whose whole point is what it writes there."""
    if sys.__stdout__ is None:
        raise InputError("standard output is closed, so the results would be lost")
    return sys.stdout
