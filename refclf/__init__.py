"""A reference implementation of classification in pure Python, whose answers can be checked.

Numbers such as 4.2.1 are sections of the notes, as in docs/guide.md. A name in square brackets
is a claim that they make; docs/proofs.md leads to its proof.
"""

import os as _os
import typing as _typing
from importlib import import_module as _import_module

# Much is loaded on first use, and by then the program may be in another folder.
__path__[:] = map(_os.path.abspath, __path__)

from . import textbook
from ._moved import keep_old_names as _keep_old_names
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
)
from .evaluation import metrics
from .textbook import kernels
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
    from . import datasets, plots, theorems
    from .check.verdict import Verdict
    from .estimators.generative import (
        KernelDensityClassifier,
        LinearDiscriminant,
        NaiveBayes,
        QuadraticDiscriminant,
    )
    from .estimators.limit import hard_margin_threshold, soft_margin_path
    from .estimators.logistic import LogisticRegression
    from .estimators.perceptron import Perceptron
    from .estimators.pipeline import Pipeline
    from .estimators.svm import HardMarginSVM, SoftMarginSVM
    from .evaluation.selection import cross_validate, grid_search
    from .formats.libsvm_export import export_libsvm
    from .formats.model_file import load, save
    from .formats.python_export import export_python
    from .formats.textbook_export import export_textbook
    from .interop.adapter import as_sklearn
    from .interop.convert import from_sklearn
    from .tables.dataset import Dataset, read_table
    from .tables.matching import read_table_for
    from .tables.predictions import predict_table
    from .theorems import prove
    from .verdicts.grading import grade
    from .verdicts.verification import verify

__version__ = "0.3.0"

_keep_old_names(__name__)

# These load on first use, since imports are most of a short command's time.
_LAZY = {
    "KernelDensityClassifier": "estimators.generative",
    "LinearDiscriminant": "estimators.generative",
    "NaiveBayes": "estimators.generative",
    "QuadraticDiscriminant": "estimators.generative",
    "hard_margin_threshold": "estimators.limit",
    "soft_margin_path": "estimators.limit",
    "LogisticRegression": "estimators.logistic",
    "Perceptron": "estimators.perceptron",
    "Pipeline": "estimators.pipeline",
    "HardMarginSVM": "estimators.svm",
    "SoftMarginSVM": "estimators.svm",
    "grade": "verdicts.grading",
    "cross_validate": "evaluation.selection",
    "grid_search": "evaluation.selection",
    "Verdict": "check.verdict",
    "verify": "verdicts.verification",
    "datasets": "datasets",
    "plots": "plots",
    "Dataset": "tables.dataset",
    "read_table": "tables.dataset",
    "read_table_for": "tables.matching",
    "predict_table": "tables.predictions",
    "load": "formats.model_file",
    "save": "formats.model_file",
    "export_python": "formats.python_export",
    "export_libsvm": "formats.libsvm_export",
    "export_textbook": "formats.textbook_export",
    "as_sklearn": "interop.adapter",
    "from_sklearn": "interop.convert",
    "prove": "theorems",
    "theorems": "theorems",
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
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = _import_module(f".{_LAZY[name]}", __name__)
        return module if name == _LAZY[name] else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
