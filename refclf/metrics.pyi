# For type checkers, which cannot see the alias in _moved.py.
from .evaluation.metrics import *  # noqa: F403
