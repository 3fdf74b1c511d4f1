"""A caller's rows, labels and arguments: checked, copied, and made ready for a solver."""

from .rows import Origin, Rows

__all__ = ["Origin", "Rows"]
