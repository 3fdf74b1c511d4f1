"""Separation of sparse rows, most of which have a word that only their own class uses.

A column of the margin matrix whose entries all have one sign raises some margins and lowers none.
Setting those rows aside leaves more such columns, and in the end a small core. The whole is
completely separated exactly if the core is.
"""

from __future__ import annotations

from collections import defaultdict

from ...predictors.vectors import SparseRow
from ...textbook.linalg import Matrix, Vector, as_fraction
from ..design import SparseDesign
from ..null_space import exact_ray
from ..svm.bareiss import over_common_denominator
from ..svm.overlap import homogeneous_separator_or_ray
from .margin_matrix import MarginMatrix

Cells = dict[int, int]  # of a row, by column
Layer = tuple[int, list[int]]  # a column, and the rows that it set aside


def separation_by_peeling(Z: MarginMatrix) -> tuple[Matrix, Vector | None] | None:
    """A direction and any ties, if some column has one sign and the core can be decided."""
    rows = Z.stored_rows()
    layers, core = _peeled(rows)
    if not layers:
        return None
    v, ties = _separator_or_ties([rows[i] for i in core]) if core else ({}, None)
    if ties:
        (j, (i, *_)), weights = layers[0], dict(zip(core, ties))
        direction = [rows[i][j] * (k == j) for k in range(len(Z.units))]
        return Z.thetas_of(direction), [weights.get(i, 0) for i in range(len(rows))]
    if v is None:
        return None
    for j, own in reversed(layers):  # a column is in no row that was set aside after it
        least = max((1 - _margin(rows[i], v)) // abs(rows[i][j]) + 1 for i in own)
        v[j] = max(least, 0) * (1 if rows[own[0]][j] > 0 else -1)
    return Z.thetas_of([v.get(j, 0) for j in range(len(Z.units))]), None


def _margin(row: Cells, v: Cells) -> int:
    return sum(z * v.get(j, 0) for j, z in row.items())


def _peeled(rows: list[Cells]) -> tuple[list[Layer], list[int]]:
    """The layers, and the rows of the core."""
    by_sign: dict[int, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for i, row in enumerate(rows):
        for j, z in row.items():
            by_sign[j][z > 0].add(i)
    # The column in most rows comes first, and is the one that an error names.
    waiting = sorted(by_sign, key=lambda j: -sum(map(len, by_sign[j])))
    layers, core = [], set(range(len(rows)))
    for j in waiting:  # which grows
        negative, positive = by_sign[j]
        if bool(negative) != bool(positive):
            layers.append((j, own := sorted(negative or positive)))
            core.difference_update(own)
            for i in own:
                for k, z in rows[i].items():
                    by_sign[k][z > 0].remove(i)
                    if not by_sign[k][z > 0]:
                        waiting.append(k)
    return layers, sorted(core)


def _separator_or_ties(core: list[Cells]) -> tuple[Cells | None, list[int] | None]:
    """A v that makes every margin positive, or weights under which rows cancel, or neither."""
    N, seen = len(core), {}
    for i, row in enumerate(core):
        seen[frozenset(row.items())] = i
        opposite = seen.get(frozenset((j, -z) for j, z in row.items()))
        if opposite is not None:
            return None, [int(n in (i, opposite)) for n in range(N)]
    sizes: Cells = defaultdict(int)
    for row in core:
        for j, z in row.items():
            sizes[j] = max(sizes[j], abs(z))
    place = {j: k for k, j in enumerate(sizes)}
    scaled = [
        SparseRow.of({place[j]: z / sizes[j] for j, z in row.items()}, len(place)) for row in core
    ]
    found = homogeneous_separator_or_ray(scaled)
    if found.ray:
        return None, exact_ray(
            found.ray, lambda used: ([core[i].get(j, 0) for j in sizes] for i in used)
        )
    beta = zip(SparseDesign(scaled).transposed_times(found.a), sizes.values())
    v = dict(zip(sizes, over_common_denominator(as_fraction(c) / s for c, s in beta)[0]))
    return v if all(_margin(row, v) > 0 for row in core) else None, None
