"""How many bits a board's floats need for a model.

Rounding moves a score in two ways: through the row's own values, which a board can hold only so
well, and through large terms that cancel. Each is measured at typical points that the model itself
supplies, against the typical size of a score there. Only the resulting count of bits is exported.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import ceil, hypot, inf, log2
from random import Random
from statistics import median
from typing import NamedTuple

from ...inputs.encoder import Encoder
from ...predictors.densities import Counted, Density, Gaussian, Generative, WideGaussian
from ...predictors.kernels import kernel_row
from ...predictors.one_vs_one import KernelMachine, OneVsOne
from ...predictors.scores import Predictor
from ...textbook.kernels import RBF
from ...textbook.linalg import Vector, norm

FEWEST_BITS = 21  # after the point, as in CircuitPython. Single precision has 23, and doubles 52.
# The share of a typical score by which each kind of rounding may move it, at the worst.
_OF_VALUES, _OF_TERMS = 0.15, 0.01
_STEP = 2.0**-24
_MOST_POINTS = 24
_WITHOUT_OFFSETS = (
    "subtract each column's offset from the data, replace columns that move together by their "
    "differences, and fit again"
)


class Need(NamedTuple):
    bits: int
    remedy: str


def is_flat(predictor: Predictor) -> bool:
    """Whether it has an RBF kernel that is near 1 at all its support vectors."""
    if not isinstance(predictor, OneVsOne) or not isinstance(predictor.kernel, RBF):
        return False
    vectors = predictor.pool[0]
    return bool(vectors) and median(kernel_row(predictor.kernel, vectors[0], vectors)) > 0.99


def offsets_of(encoder: Encoder) -> list[float]:
    """What scaling subtracts from each column, in its scaled units."""
    if encoder.centre and encoder.spread:
        return [float(c / s) for c, s in zip(encoder.centre, encoder.spread)]
    return [0.0] * encoder.width


def need(predictor: Predictor, encoder: Encoder) -> Need:
    draw, offsets = Random(0), offsets_of(encoder)
    groups = _typical_points(predictor, encoder, draw)
    return max((_need_at(g, predictor, offsets, draw) for g in groups), default=Need(0, ""))


def _need_at(points: list[Vector], predictor: Predictor, offsets: Vector, draw: Random) -> Need:
    points = draw.sample(points, min(len(points), _MOST_POINTS))
    sizes, of_values, of_terms = [], [], []
    for x in points:
        f = _compared(predictor, x)
        nudges = [
            [v + draw.choice([-1, 1]) * _STEP * (v + o) for v, o in zip(x, offsets)] for _ in "abc"
        ]
        moved = zip(*(_compared(predictor, z) for z in nudges))
        sizes.append([abs(f_k) for f_k in f])
        of_values.append([max(abs(g - f_k) for g in others) for f_k, others in zip(f, moved)])
        of_terms.append(_terms(predictor, x) or sizes[-1])
    worst = Need(0, "")
    for size, values, terms in zip(
        *(map(median, zip(*table)) for table in (sizes, of_values, of_terms))
    ):
        for blur, remedy in (
            (values / _STEP / _OF_VALUES, _WITHOUT_OFFSETS),
            (terms / _OF_TERMS, "fit it again with scaled columns, or with a smaller C"),
        ):
            if size and blur:
                worst = max(worst, Need(ceil(log2(blur / size)) - 1, remedy))
    return worst


def _compared(predictor: Predictor, x: Vector) -> list[float]:
    """The scores whose signs decide."""
    f = [float(f_k) for f_k in predictor.raw_scores(x)]
    if isinstance(predictor, OneVsOne) or len(f) == 1:
        return f
    return [f_k - f[k - 1] for k, f_k in enumerate(f)]


def _terms(predictor: Predictor, x: Vector) -> list[float]:
    """For each kernel machine, the size of what it adds up. The errors add as squares do."""
    if not isinstance(predictor, OneVsOne) or not predictor.pool[0]:
        return []
    found, flat = [], is_flat(predictor)
    for machine in (m for m in predictor.machines if isinstance(m, KernelMachine)):
        k = [float(k_n) - flat for k_n in kernel_row(machine.kernel, x, machine.vectors)]
        terms = [float(w) * k_n for w, k_n in zip(machine.weights, k)]
        partial_sums = list(accumulate(terms))
        found.append(hypot(*terms) * getattr(machine.kernel, "degree", 1) + hypot(*partial_sums))
    return found


def _typical_points(predictor: Predictor, encoder: Encoder, draw: Random) -> list[list[Vector]]:
    """In groups, since one class alone may need the bits. None for planes in raw columns, whose
    module checks each row instead.
    """
    if isinstance(predictor, OneVsOne) and predictor.pool[0]:
        return [[[float(v) for v in z] for z in predictor.pool[0]]]
    times = range(_MOST_POINTS)
    if isinstance(predictor, Generative):
        return [[x for _ in times for x in _drawn_from(d, draw)] for d in predictor.densities]
    return [[[draw.gauss(0, 1) for _ in encoder.centre] for _ in times]] if encoder.centre else []


def _drawn_from(density: Density, draw: Random) -> Sequence[Vector]:
    if isinstance(density, Counted):
        return _drawn_from(density.normal, draw) if density.normal else []
    if isinstance(density, Gaussian):  # each column varies as it would if the others were fixed
        precisions = [norm(column) for column in zip(*density.whitener)]
        return [[m + draw.gauss(0, 1) / (s or inf) for m, s in zip(density.mean, precisions)]]
    if isinstance(density, WideGaussian):
        pairs = zip(density.mean, density.precisions)
        return [[m + draw.gauss(0, 1) / (s or inf) for m, s in pairs]]
    columns = zip(density.origin, draw.choice(density.centres), density.precisions)
    return [[o + (c + draw.gauss(0, 1)) / (s or inf) for o, c, s in columns]]
