"""A fitted model as one module that needs only `math`. Each file uses only those above it.

runtime        every function that an exported module may have
runtime_text   the same as a string, for where refclf ships without its sources
source         writing out the functions that a model uses, and its numbers
precision      how many bits a board's floats need for a model
writing        `export_python`: which functions and numbers those are
"""

from .writing import export_python

__all__ = ["export_python"]
