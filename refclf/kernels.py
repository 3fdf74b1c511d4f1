"""Kernels, each called as k(x, z). Their formulas are in `textbook.kernels`."""

from .migrations import serve_stored_names
from .textbook.kernels import RBF, Linear, Polynomial, gram
from .textbook.kernels import Kernel as Kernel

__all__ = ["RBF", "Linear", "Polynomial", "gram"]

serve_stored_names(__name__)
