"""Pictures, as SVG. Each function returns a `Figure`, which saves itself and shows in Jupyter."""

from .charts import convergence, losses, path, roc, tuning
from .regions import boundary, witness
from .svg import Figure

__all__ = ["Figure", "boundary", "convergence", "losses", "path", "roc", "tuning", "witness"]
