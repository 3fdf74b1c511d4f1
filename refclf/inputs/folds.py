"""Seeded, stratified folds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from random import Random
from typing import Any

from ..errors import InputError, counted
from .labels import as_labels


def stratified_folds(y: Sequence[Any], folds: int, seed: int) -> list[list[int]]:
    """The rows that each fold holds out.

    The rows are shuffled, grouped by class, and dealt out like cards, so any two folds differ
    by at most one row, in all and in each class.
    """
    deck = shuffled_by_class(y, seed)
    return [sorted(deck[fold::folds]) for fold in range(folds)]


def grouped_folds(
    y: Sequence[Any], groups: Any, proportions: Sequence[float], seed: int
) -> list[list[int]]:
    """The rows of each part, with each group kept whole and each class near the given proportions.

    Each group in turn, the largest first, goes where it leaves the parts least uneven.
    """
    members: dict[Any, list[int]] = defaultdict(list)
    for n, group in enumerate(as_labels(groups, len(y), "groups")):
        members[group].append(n)
    if len(members) < len(proportions):
        raise InputError(f"{counted(len(members), 'group')} cannot fill {len(proportions)} folds")
    random, totals = Random(seed).random, Counter(y)
    parts: list[list[int]] = [[] for _ in proportions]
    held: list[Counter[Any]] = [Counter() for _ in proportions]
    for done, rows in enumerate(sorted(members.values(), key=lambda rows: (-len(rows), random()))):
        own, empty = Counter(y[n] for n in rows), [k for k, part in enumerate(parts) if not part]
        # The rise in sum_c (held_c / total_c)^2 / share, which is least where all are in step.
        rises = [
            fsum(m * (2 * counts[c] + m) / totals[c] ** 2 for c, m in own.items()) / proportion
            for counts, proportion in zip(held, proportions)
        ]
        open_parts = empty if len(empty) >= len(members) - done else range(len(parts))
        _, _, k = min((rises[k], len(parts[k]) / proportions[k], k) for k in open_parts)
        parts[k] += rows
        held[k] += own
    return [sorted(part) for part in parts]


def stratified_sample(y: Sequence[Any], proportion: float, seed: int) -> list[int]:
    """The indices of that proportion of each class's rows. At least one row of each is left."""
    left, held = Counter(y), list[int]()
    for i, n in enumerate(shuffled_by_class(y, seed), start=1):
        if len(held) < int(i * proportion + 0.5) and left[y[n]] > 1:
            held.append(n)
            left[y[n]] -= 1
    return held


def shuffled_by_class(y: Sequence[Any], seed: int) -> list[int]:
    random = Random(seed).random  # the one method whose sequence Python promises to keep
    return [n for _, _, n in sorted((label, random(), n) for n, label in enumerate(y))]


def complement(rows: Iterable[int], count: int) -> list[int]:
    return sorted(set(range(count)).difference(rows))
