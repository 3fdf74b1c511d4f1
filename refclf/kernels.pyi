# For type checkers, which cannot see the alias in _moved.py.
from .textbook.kernels import *  # noqa: F403
