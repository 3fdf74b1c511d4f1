"""Old module names that stay importable, because programs or pickles use them."""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType

# Public modules, which are the same object under both names.
_PUBLIC = {
    "decision": "textbook.decision",
    "kernels": "textbook.kernels",
    "links": "textbook.links",
    "losses": "textbook.losses",
}
# Modules that only pickles name, and where their contents are now. These load on first use.
_PICKLED = {
    "estimators.margin_fit": "estimators.svm_fit",
    "evaluation.grading": "verdicts.grading",
    "evaluation.verdict": "check.verdict",
    "evaluation.verification": "verdicts.verification",
    "formats.tables": "tables.dataset",
    "formats.matching": "tables.matching",
    "formats.predictions": "tables.predictions",
    "hyperplane": "textbook.hyperplane",
    "preprocessing": "estimators.pipeline",
    "problems.task": "solvers.svm.pair",
    "solvers.path": "solvers.svm.path",
    "verification": "verdicts.verification",
}
_RENAMED = {"Task": "PairProblem"}


class _Forwarding(ModuleType):
    def __init__(self, name: str, successor: str) -> None:
        super().__init__(name)
        self._successor = successor

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):  # tools probe every module for these, and must load nothing
            raise AttributeError(name)
        return getattr(import_module(self._successor), _RENAMED.get(name, name))


def keep_old_names(package: str) -> None:
    """`package` is whatever name refclf was imported under."""
    for old, new in _PUBLIC.items():
        module = sys.modules[f"{package}.{old}"] = import_module(f"{package}.{new}")
        setattr(sys.modules[package], old, module)
    for old, new in _PICKLED.items():
        sys.modules[f"{package}.{old}"] = _Forwarding(f"{package}.{old}", f"{package}.{new}")
