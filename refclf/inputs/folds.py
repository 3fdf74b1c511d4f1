"""Seeded, stratified folds."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any


def stratified_folds(y: Sequence[Any], folds: int, seed: int) -> list[tuple[list[int], list[int]]]:
    """For each fold, the rows to train on and the rows held out.

    The rows are shuffled, grouped by class, and dealt out like cards, so any two folds differ
    by at most one row, in all and in each class.
    """
    random = Random(seed).random  # the one method whose sequence Python promises to keep
    deck = [n for _, _, n in sorted((label, random(), n) for n, label in enumerate(y))]
    hands = [set(deck[fold::folds]) for fold in range(folds)]
    return [([n for n in range(len(y)) if n not in hand], sorted(hand)) for hand in hands]
