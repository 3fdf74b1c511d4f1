"""Fitted predictors: plain frozen data, with classes numbered from 0.

Each `Model` has `raw(x)`. From that come its `scores`, one number for two classes and otherwise one
a class; its `probabilities`, where they have a meaning; and the class that it would `choose`.
"""

from typing import Union

from .densities import Gaussian, GaussianBumps, Generative
from .machines import KernelMachine, Machine, Sigmoid, Voting
from .scores import LinearScores

__all__ = [
    "Gaussian",
    "GaussianBumps",
    "Generative",
    "KernelMachine",
    "LinearScores",
    "Machine",
    "Model",
    "Sigmoid",
    "Voting",
]

Model = Union[LinearScores, Voting, Generative]
