"""Logistic regression: `problem` states it, and `regression` runs Newton's method on it."""
