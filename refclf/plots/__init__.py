"""Pictures, as SVG. Each function returns a `Figure`, which saves itself and shows in Jupyter."""

from .algorithms import steps
from .charts import convergence, losses, path, roc, tuning
from .hulls import witness
from .regions import boundary, points
from .svg import Figure

__all__ = [
    "Figure",
    "boundary",
    "convergence",
    "losses",
    "path",
    "points",
    "roc",
    "steps",
    "tuning",
    "witness",
]
