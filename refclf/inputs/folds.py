"""Seeded, stratified folds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any


def stratified_folds(y: Sequence[Any], folds: int, seed: int) -> list[list[int]]:
    """The rows that each fold holds out.

    The rows are shuffled, grouped by class, and dealt out like cards, so any two folds differ
    by at most one row, in all and in each class.
    """
    deck = shuffled_by_class(y, seed)
    return [sorted(deck[fold::folds]) for fold in range(folds)]


def shuffled_by_class(y: Sequence[Any], seed: int) -> list[int]:
    random = Random(seed).random  # the one method whose sequence Python promises to keep
    return [n for _, _, n in sorted((label, random(), n) for n, label in enumerate(y))]


def others(rows: Iterable[int], count: int) -> list[int]:
    return sorted(set(range(count)).difference(rows))
