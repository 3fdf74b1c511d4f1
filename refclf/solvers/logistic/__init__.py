"""Logistic regression.

`problem` states it, and `penalised` and `maximum` choose how to solve it.
"""
