"""From options to an estimator, and the values to try for its arguments."""

from __future__ import annotations

import re
from argparse import Namespace
from dataclasses import replace
from fractions import Fraction
from importlib import import_module
from math import inf
from typing import Any, cast

from ..errors import InputError, listing
from ..estimators.base import Estimator, model_of
from ..estimators.fitted import Preprocessing
from ..estimators.pipeline import Pipeline, assemble_pipeline
from ..estimators.svm import HardMarginSVM, SoftMarginSVM
from ..inputs import arguments
from ..inputs.encoder import mean_and_deviation
from ..inputs.labels import positive_class, sorted_classes
from ..predictors.kernels import KERNELS_BY_NAME
from ..predictors.one_vs_one import OneVsOne
from ..predictors.vectors import SparseRow
from ..tables.dataset import Dataset
from ..tables.labels import match_label
from ..textbook.linalg import Matrix
from .console import notify

# By name, so that a command loads only the model that it uses.
MODELS = {
    "svm": "SoftMarginSVM",
    "hard-margin": "HardMarginSVM",
    "logistic": "LogisticRegression",
    "perceptron": "Perceptron",
    "lda": "LinearDiscriminant",
    "qda": "QuadraticDiscriminant",
    "naive-bayes": "NaiveBayes",
    "kde": "KernelDensityClassifier",
}
# The flags that give a value to the estimator's argument of that name, with their help.
VALUED = {
    "kernel": "linear (default), poly or rbf",
    "lam": "the penalty in sum(loss) + lam ||beta||^2",
    "C": "1 / (2 lam); by default 1 for svm, and no penalty for logistic",
    "gamma": "a number, scale (default) or auto",
    "degree": "of the poly kernel (default: 3)",
    "coef0": "of the poly kernel (default: 0)",
    "shrinkage": "for lda and qda, from 0 (default) to 1",
    "bandwidth": "for kde (default: by Scott's rule)",
    "density": "for naive-bayes: gaussian (default), bernoulli or multinomial",
    "smoothing": "for naive-bayes: what is added to each count (default: 1)",
    "variance": "for lda, qda and naive-bayes: unbiased (default) or ml",
    "solver": "auto (default), smo, subgradient or interior-point",
    "tol": "the relative duality gap to reach (default: 1e-6)",
    "max_iter": "the most steps, or epochs of the perceptron",
    "cache_size": "MB for kernel values (default: 200)",
}
_FLAGS = {
    "keep_missing": "--impute",
    "C": "-C",
    "fit_intercept": "--no-intercept",
    "max_epochs": "--max-iter",
}
_FLAGS.update({estimator: f"--model {name}" for name, estimator in MODELS.items()})


def choose(args: Namespace, labels: list[Any]) -> tuple[Pipeline, dict[str, list[Any]]]:
    """The estimator with every option that has one value, and the grid of those with several."""
    estimator = getattr(import_module("..", __package__), MODELS[args.model])()
    given = {
        name: [value_of(name, word.strip(), args.exact) for word in text.split(",")]
        for name in VALUED
        if (text := getattr(args, name)) is not None
    }
    if args.no_intercept:
        given["fit_intercept"] = [False]
    if args.class_weight:
        weights = args.class_weight
        if weights != "balanced":
            weights = _by_label("--class-weight", weights, labels, args.exact)
        given["class_weight"] = [weights]
    given.update({name: [True] for name in ("exact", "probability") if getattr(args, name)})
    accepted = estimator.get_params()
    if "max_epochs" in accepted and "max_iter" in given:
        given["max_epochs"] = given.pop("max_iter")
    if hasattr(estimator, "predict_proba"):
        given.pop("probability", None)  # it has them anyway
    for name in given:
        if name not in accepted:
            raise InputError(
                f"{as_flag(name)} does not apply to --model {args.model}; leave it out"
            )
        users = [kind.name for kind in KERNELS_BY_NAME.values() if name in kind.settings]
        if users and set(users).isdisjoint(given.get("kernel", [])):
            raise InputError(
                f"{as_flag(name)} needs --kernel {' or '.join(users)}; add that, or leave it out"
            )
    if "seed" in accepted:
        given["seed"] = [args.seed]
    estimator.set_params(**{name: values[0] for name, values in given.items() if len(values) == 1})
    grid = {name: values for name, values in given.items() if len(values) > 1}
    if grid and args.command == "fit":
        raise InputError(
            f"{listing(map(as_flag, grid))} has several values; use refclf tune, or a decimal point"
        )
    if args.command == "tune" and not grid and "C" in accepted and not given.keys() & {"C", "lam"}:
        grid = {"C": [Fraction(10) ** k if args.exact else 10.0**k for k in range(-2, 3)]}
    positive = _named_positive(args, labels)
    loss = _loss(args, labels, positive)
    return Pipeline(estimator, args.scale, impute=args.impute, loss=loss, positive=positive), grid


def as_flag(name: str, value: object = None) -> str:
    """An argument or an estimator of the library, as the command line spells it."""
    flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
    if value is False:
        return f"--no-{flag[2:]}"
    value = "''" if value == "" else value
    return flag if value is None or value is True or value is ... else f"{flag} {value}"


def value_of(name: str, word: str, exact: bool) -> Any:
    """A number, if it is one. Any other word is for the estimator to take or refuse."""
    try:
        if name in ("degree", "max_iter"):
            return int(word)
        if "/" in word or (exact and name != "tol" and 0 < abs(float(word)) < float("inf")):
            return Fraction(word) if exact else float(Fraction(word))
        return float(word)
    except (ValueError, ArithmeticError):
        return word


def _by_label(flag: str, text: str, labels: list[Any], exact: bool) -> dict[Any, Any]:
    entries = [re.fullmatch(r"(.+)[=:](.+)", entry) for entry in text.split(",")]
    if not all(entries):
        balanced = "balanced, or " if flag == "--class-weight" else ""
        raise InputError(f"{flag} is {text!r}; use {balanced}label=number,label=number")
    classes = list(dict.fromkeys(labels))
    values = {match_label(e[1].strip(), classes): value_of("", e[2], exact) for e in entries if e}
    if len(values) < len(entries):
        raise InputError(f"{flag} is {text!r}, which names a class twice; give each one number")
    return values


def _named_positive(args: Namespace, labels: list[Any]) -> Any:
    if args.positive is None:
        return None
    classes = sorted_classes(labels)
    return positive_class(match_label(args.positive, classes), classes)


def with_decision_options(fitted: Estimator, args: Namespace) -> Estimator:
    """A stored model, with the loss and the positive class of the flags in place of its own."""
    model, named = model_of(fitted), _named_positive(args, fitted.classes_)
    if not getattr(fitted, "converged_", True):
        notify("warning: this model's fit did not converge")
    positive = model.positive if named is None else named
    loss = _loss(args, fitted.classes_, positive)
    if loss is None and named is None:
        return fitted
    preprocessing = model.preprocessing or Preprocessing("none", model.schema, model.encoder)
    inner = fitted.estimator_ if isinstance(fitted, Pipeline) else fitted
    pipeline = assemble_pipeline(inner, replace(preprocessing, positive=positive))
    return pipeline if loss is None else pipeline.with_loss(loss)


def _loss(args: Namespace, labels: list[Any], positive: Any) -> dict[Any, dict[Any, float]] | None:
    """Both flags give the cost of getting a row of each class wrong."""
    classes = sorted_classes(labels)
    positive = positive_class(positive, classes)
    if args.threshold is not None and args.cost is not None:
        raise InputError("give --threshold or --cost, not both: they are two spellings of one loss")
    if args.threshold is not None:
        if len(classes) != 2:
            raise InputError(
                f"--threshold is for two classes, and there are {len(classes)}; use --cost"
            )
        if not 0 < args.threshold < 1:
            raise InputError(f"--threshold is {args.threshold}; use a probability between 0 and 1")
        costs = {c: 1 - args.threshold if c == positive else args.threshold for c in classes}
    elif args.cost is not None:
        costs = _by_label("--cost", args.cost, labels, exact=False)
        for label, cost in costs.items():
            if label not in classes:
                raise InputError(
                    f"--cost names {label!r}; the classes are {listing(map(repr, classes))}"
                )
            arguments.positive(f"the cost of {label!r}", cost, or_zero=True)
        if not any(costs.get(c, 1) for c in classes):
            raise InputError("--cost makes every mistake free; give one class a cost above 0")
    else:
        return None
    return {guess: {c: 0 if c == guess else costs.get(c, 1) for c in classes} for guess in classes}


def problem_for(fitted: Estimator, C: str) -> Estimator:
    """The problem that a model would solve at this C, as far as the model shows it."""
    model = model_of(fitted)
    value = value_of("C", C, model.is_exact)
    if model.base_class.__name__ in ("SoftMarginSVM", "LogisticRegression"):
        return cast(Estimator, model.base_class(**{**model.arguments, "lam": None, "C": value}))
    if isinstance(model.predictor, OneVsOne):
        kernel = model.predictor.kernel
        return (
            HardMarginSVM(kernel=kernel) if value == inf else SoftMarginSVM(kernel=kernel, C=value)
        )
    source = getattr(model.result, "source", model.estimator_class.__name__)
    if not source.endswith(("LogisticRegression", "LogisticRegressionCV")):
        raise InputError(
            f"-C states the problem of an SVC or a logistic regression, and this model is {source}"
        )
    from .. import LogisticRegression

    return LogisticRegression(C=value)


def _unlike_scales(X: Matrix) -> tuple[int, int, float] | None:
    """The widest and the narrowest numeric column and their ratio, if that is 100 or more."""
    columns = ([float(v) for v in c if v is not None and not isinstance(v, str)] for c in zip(*X))
    spreads = {j: mean_and_deviation(column)[1] for j, column in enumerate(columns) if column}
    varying = sorted((j for j in spreads if spreads[j]), key=spreads.__getitem__)
    ratio = spreads[varying[-1]] / spreads[varying[0]] if varying else 1
    is_mostly_zeros = ratio >= 100 and 10 * sum(1 for x in X for v in x if v) < len(X) * len(X[0])
    return (varying[-1], varying[0], ratio) if ratio >= 100 and not is_mostly_zeros else None


def suggest_scaling(model: Pipeline, data: Dataset) -> None:
    """Counts and other sparse columns share a unit, and scaling would fill in their zeros."""
    requirements = model._requirements()
    feels_units = requirements.depends_on_scale and requirements.benefits_from_scaling
    if model.scale != "none" or not feels_units or isinstance(data.X[0], SparseRow):
        return
    if found := _unlike_scales(data.X):
        wide, narrow, ratio = found
        notify(
            f"column {data.features[wide]!r} varies {ratio:.3g} times as much as "
            f"{data.features[narrow]!r}, and this model feels the scale of its columns; consider "
            "--scale standard"
        )
