"""`pytest proofs --implementation FILE`: a reader's own functions, in place of the textbook's."""

import importlib.util
import sys
from inspect import getsource, isfunction, signature, unwrap
from pathlib import Path

import pytest

import refclf
from refclf import textbook
from refclf.theorems.core.runs import every_path

NOT_USED = "it does not use your code"
_MODULE = "your_implementation"
_NOT_REPLACED = "refclf.textbook.linalg", "refclf.textbook.checks"  # a reader has helpers so named


def _loaded(file):
    if not file.is_file() or file.suffix != ".py":
        raise pytest.UsageError(f"--implementation: {file} is not a Python file")
    sys.path.insert(0, str(file.parent))  # for its own imports
    spec = importlib.util.spec_from_file_location(_MODULE, file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise pytest.UsageError(f"--implementation: {file} raises {error!r}") from error
    return module


def _check_arguments(name, theirs, ours):
    parameters = signature(ours).parameters.values()
    try:
        signature(theirs).bind(*parameters)
        signature(theirs).bind(*(p for p in parameters if p.default is p.empty))
    except TypeError:
        wanted = ", ".join(
            p.name if p.default is p.empty else f"{p.name}={p.default}" for p in parameters
        )
        raise pytest.UsageError(f"--implementation: {name} must take ({wanted})") from None


class Implementation:
    def __init__(self, file):
        for name in refclf.__all__:  # the estimators are the judges, so they keep our functions
            getattr(refclf, name)
        modules = [m for name, m in sys.modules.items() if name.startswith(textbook.__name__)]
        ours = {
            name: f
            for module in modules
            for name, f in vars(module).items()
            if isfunction(f) and f.__module__ == module.__name__ not in _NOT_REPLACED
        }
        self.file, self.is_used = Path(file).resolve(), False
        own = {n: f for n, f in vars(_loaded(self.file)).items() if callable(f)}
        self.functions = {
            name: f
            for name, f in own.items()
            if name in ours and name[0] != "_" and f is not ours[name]
        }
        if not self.functions:
            raise pytest.UsageError(
                f"--implementation: {file} has no function with a name from refclf.textbook, such "
                "as expit, hinge or perceptron_steps"
            )
        for name, function in self.functions.items():
            _check_arguments(name, function, ours[name])
        defined = [n for n, f in own.items() if getattr(f, "__module__", "") == _MODULE]
        self.others = [name for name in defined if name not in self.functions]
        self.codes = {getattr(unwrap(f), "__code__", None) for f in self.functions.values()}
        for module in (refclf, *modules):
            replaced = [name for name in self.functions if vars(module).get(name) is ours[name]]
            vars(module).update({name: self.functions[name] for name in replaced})

    def summary(self):
        others = f"; not the textbook's, so not tested: {', '.join(self.others)}" * bool(
            self.others
        )
        return f"From {self.file.name}: {', '.join(self.functions)}{others}"

    def watch(self):
        self.is_used = False
        sys.setprofile(self._on_call)

    def _on_call(self, frame, event, _):
        if frame.f_code in self.codes:
            self.is_used = True
            sys.setprofile(None)
        elif frame.f_code is every_path.__code__:  # a proof starts, after its runs on numbers
            pytest.skip(NOT_USED)


def is_about_our_messages(item):
    function = getattr(item, "function", None)
    return item.path.name == "test_8_domains.py" or "raises(InputError" in getsource(function)
