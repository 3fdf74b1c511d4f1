"""Estimating how well a model predicts, and choosing its arguments by that."""
