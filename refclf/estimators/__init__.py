"""Estimators: check the input, number the classes, call a solver, and hold the result."""
