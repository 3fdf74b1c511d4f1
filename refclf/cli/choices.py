"""From options to an estimator, and the values to try for its arguments."""

from __future__ import annotations

import re
from argparse import Namespace
from fractions import Fraction
from typing import Any

from ..errors import InputError, listing
from ..estimators.generative import (
    KernelDensityClassifier,
    LinearDiscriminant,
    NaiveBayes,
    QuadraticDiscriminant,
)
from ..estimators.logistic import LogisticRegression
from ..estimators.perceptron import Perceptron
from ..estimators.pipeline import Pipeline
from ..estimators.svm import HardMarginSVM, SoftMarginSVM
from ..tables.matching import match_label
from .console import say

MODELS: dict[str, Any] = {
    "svm": SoftMarginSVM,
    "hard-margin": HardMarginSVM,
    "logistic": LogisticRegression,
    "perceptron": Perceptron,
    "lda": LinearDiscriminant,
    "qda": QuadraticDiscriminant,
    "naive-bayes": NaiveBayes,
    "kde": KernelDensityClassifier,
}
_VALUED = (
    "kernel",
    "lam",
    "C",
    "gamma",
    "degree",
    "coef0",
    "shrinkage",
    "bandwidth",
    "solver",
    "tol",
    "max_iter",
    "cache_size",
)
_KERNELS_WITH = {"gamma": {"poly", "rbf"}, "degree": {"poly"}, "coef0": {"poly"}}


def choose(args: Namespace, labels: list[Any]) -> tuple[Pipeline, dict[str, list[Any]]]:
    """The estimator with every option that has one value, and the grid of those with several."""
    estimator = MODELS[args.model]()
    given = {
        name: [_value(name, word.strip(), args.exact) for word in text.split(",")]
        for name in _VALUED
        if (text := getattr(args, name)) is not None
    }
    if args.no_intercept:
        given["fit_intercept"] = [False]
    if args.class_weight:
        given["class_weight"] = [_class_weight(args.class_weight, labels, args.exact)]
    given.update({name: [True] for name in ("exact", "probability") if getattr(args, name)})
    accepted = estimator.get_params()
    if "max_epochs" in accepted and "max_iter" in given:
        given["max_epochs"] = given.pop("max_iter")
    if hasattr(estimator, "predict_proba"):
        given.pop("probability", None)  # it has them anyway
    for name in given:
        if name not in accepted:
            raise InputError(
                f"{_option(name)} does not apply to --model {args.model}; leave it out"
            )
        if name in _KERNELS_WITH and _KERNELS_WITH[name].isdisjoint(given.get("kernel", [])):
            say(
                f"{_option(name)} has no effect without --kernel "
                f"{' or '.join(sorted(_KERNELS_WITH[name]))}"
            )
    if "seed" in accepted:
        given["seed"] = [args.seed]
    estimator.set_params(**{name: values[0] for name, values in given.items() if len(values) == 1})
    grid = {name: values for name, values in given.items() if len(values) > 1}
    if grid and args.command == "fit":
        raise InputError(
            f"{listing(map(_option, grid))} has several values; use refclf tune, or a decimal point"
        )
    if args.command == "tune" and not grid and "C" in accepted and not given.keys() & {"C", "lam"}:
        grid = {"C": [Fraction(10) ** k if args.exact else 10.0**k for k in range(-2, 3)]}
    return Pipeline(estimator, args.scale), grid


def _option(name: str) -> str:
    return {"C": "-C", "fit_intercept": "--no-intercept"}.get(name, f"--{name.replace('_', '-')}")


def _value(name: str, word: str, exact: bool) -> Any:
    """A number, if it is one. Any other word is for the estimator to take or refuse."""
    try:
        if name in ("degree", "max_iter"):
            return int(word)
        if "/" in word or (exact and name != "tol" and 0 < abs(float(word)) < float("inf")):
            return Fraction(word) if exact else float(Fraction(word))
        return float(word)
    except (ValueError, ArithmeticError):
        return word


def _class_weight(text: str, labels: list[Any], exact: bool) -> Any:
    if text == "balanced":
        return text
    entries = [re.fullmatch(r"(.+)[=:](.+)", entry) for entry in text.split(",")]
    if not all(entries):
        raise InputError(f"--class-weight is {text!r}; use balanced, or label=weight,label=weight")
    classes = list(dict.fromkeys(labels))
    return {
        match_label(entry[1].strip(), classes): _value("", entry[2], exact)
        for entry in entries
        if entry
    }
