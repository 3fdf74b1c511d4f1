"""The public name of `evaluation.metrics`."""

import sys

from .evaluation import metrics
from .evaluation.metrics import *  # noqa: F403 (for type checkers)

sys.modules[__name__] = metrics
