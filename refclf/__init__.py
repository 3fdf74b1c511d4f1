"""A reference implementation of classification in pure Python, whose answers can be checked.

Numbers such as 4.2.1 are sections of the notes, as in docs/guide.md. A name in square brackets
is a claim that they make; docs/proofs.md leads to its proof.
"""

import os as _os
import typing as _typing
from importlib import import_module as _import_module

# Much is loaded on first use, and by then the program may be in another folder.
__path__[:] = map(_os.path.abspath, __path__)

from . import kernels, textbook
from .errors import (
    ConvergenceWarning,
    DataWarning,
    InputError,
    NotFittedError,
    NotSeparableError,
    RefclfError,
    RefclfWarning,
    SeparationError,
    SlowFitWarning,
    TooLargeError,
    UnavailableError,
)
from .migrations import serve_former_modules as _serve_former_modules
from .textbook.decision import bayes_decision, expected_loss
from .textbook.hyperplane import Hyperplane
from .textbook.links import expit, logit, softmax, softplus
from .textbook.losses import (
    cross_entropy,
    cross_entropy_from_logit,
    hinge,
    kl_divergence,
    zero_one_loss,
)

if _typing.TYPE_CHECKING:
    from . import datasets, metrics, plots, theorems
    from .checker.verdict import Verdict
    from .estimators.discriminant import LinearDiscriminant, QuadraticDiscriminant
    from .estimators.generative import KernelDensityClassifier, NaiveBayes
    from .estimators.logistic import LogisticRegression
    from .estimators.path import hard_margin_threshold, soft_margin_path
    from .estimators.perceptron import Perceptron
    from .estimators.pipeline import Pipeline
    from .estimators.svm import HardMarginSVM, SoftMarginSVM
    from .formats.libsvm import export_libsvm
    from .formats.model_file import load, save
    from .formats.python_export import export_python
    from .formats.textbook_export import export_textbook
    from .grading import grade, grade_solver
    from .interop.adapter import as_sklearn
    from .interop.convert import from_sklearn
    from .model_selection import cross_validate, grid_search
    from .tables.dataset import Dataset, read_table
    from .tables.matching import read_table_for
    from .tables.predictions import predict_table
    from .theorems import prove
    from .verification import verify

__version__ = "0.4.0"

_serve_former_modules()

# These load on first use, since imports are most of a short command's time.
_LAZY_MODULES = "datasets", "metrics", "plots", "theorems"
_LAZY = {
    "checker.verdict": "Verdict",
    "estimators.discriminant": "LinearDiscriminant QuadraticDiscriminant",
    "estimators.generative": "KernelDensityClassifier NaiveBayes",
    "estimators.logistic": "LogisticRegression",
    "estimators.path": "hard_margin_threshold soft_margin_path",
    "estimators.perceptron": "Perceptron",
    "estimators.pipeline": "Pipeline",
    "estimators.svm": "HardMarginSVM SoftMarginSVM",
    "formats.libsvm": "export_libsvm",
    "formats.model_file": "load save",
    "formats.python_export": "export_python",
    "formats.textbook_export": "export_textbook",
    "grading": "grade grade_solver",
    "interop.adapter": "as_sklearn",
    "interop.convert": "from_sklearn",
    "model_selection": "cross_validate grid_search",
    "tables.dataset": "Dataset read_table",
    "tables.matching": "read_table_for",
    "tables.predictions": "predict_table",
    "theorems": "prove",
    "verification": "verify",
}

__all__ = [
    "ConvergenceWarning",
    "DataWarning",
    "Dataset",
    "HardMarginSVM",
    "Hyperplane",
    "InputError",
    "KernelDensityClassifier",
    "LinearDiscriminant",
    "LogisticRegression",
    "NaiveBayes",
    "NotFittedError",
    "NotSeparableError",
    "Perceptron",
    "Pipeline",
    "QuadraticDiscriminant",
    "RefclfError",
    "RefclfWarning",
    "SeparationError",
    "SlowFitWarning",
    "SoftMarginSVM",
    "TooLargeError",
    "UnavailableError",
    "Verdict",
    "as_sklearn",
    "bayes_decision",
    "cross_entropy",
    "cross_entropy_from_logit",
    "cross_validate",
    "datasets",
    "expected_loss",
    "expit",
    "export_libsvm",
    "export_python",
    "export_textbook",
    "from_sklearn",
    "grade",
    "grade_solver",
    "grid_search",
    "hard_margin_threshold",
    "hinge",
    "kernels",
    "kl_divergence",
    "load",
    "logit",
    "metrics",
    "plots",
    "predict_table",
    "prove",
    "read_table",
    "read_table_for",
    "save",
    "soft_margin_path",
    "softmax",
    "softplus",
    "textbook",
    "theorems",
    "verify",
    "zero_one_loss",
]


if not _typing.TYPE_CHECKING:  # a type checker would take any name at all from this

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return _import_module(f".{name}", __name__)
        for place, names in _LAZY.items():
            if name in names.split():
                return getattr(_import_module(f".{place}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
