"""Fitted predictors: plain frozen data, with classes numbered from 0.

Each `Model` has `raw(x)`. From that come its `scores`, one number for two classes and otherwise one
a class; its `probabilities`, where they have a meaning; and the class that it would `choose`.
"""

from importlib import import_module

_PICKLED_HERE = {
    "densities": ("Gaussian", "GaussianBumps", "Generative"),
    "machines": ("KernelMachine", "Sigmoid", "Voting"),
    "scores": ("LinearScores",),
}


def __getattr__(name: str) -> object:
    """The oldest pickles look for these classes here."""
    for module, names in _PICKLED_HERE.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
