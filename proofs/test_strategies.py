"""The generators reach the cases that they are there for."""

import pytest
from hypothesis import given, settings

from .exact import margins, soft
from .strategies import any_data, many_classes, scores, separable, simplices, weighted_classes, wide


def patterns(data):
    model = soft(*data, 0.5)
    return {
        (alpha if alpha in (0, 1) else "free", m == 1)
        for alpha, m in zip(model.alpha_, margins(model.hyperplane_, *data))
    }


@pytest.mark.parametrize(
    ("strategy", "is_wanted", "least_share"),
    [
        (any_data(), lambda data: len(data.y) > 2, 0.75),
        (any_data(), lambda data: len(data.y) > 10, 0.05),
        (separable(), lambda data: len(data.y) > 10, 0.05),
        (any_data(), lambda data: len(data.X[0]) == 3, 0.1),
        (any_data(), lambda data: ("free", True) in patterns(data), 0.2),
        (any_data(), lambda data: bool({(0, True), (1, True)} & patterns(data)), 0.1),
        (wide(), lambda data: len(data.X[0]) == 8, 0.1),
        (wide(), lambda data: len(data.y) == 24, 0.1),
        (simplices(), lambda data: len(data.y) == 9, 0.1),
        (many_classes(), lambda P: len(P) >= 5, 1),
        (many_classes(), lambda P: P.count(max(P)) > 1, 0.1),
        (scores, lambda f: 0.001 < abs(f) < 40, 1),
        (scores, lambda f: abs(f) > 5, 0.05),
        (weighted_classes(), lambda case: 0 in case[2], 0.2),
    ],
)
def test_reach(strategy, is_wanted, least_share):
    found = []

    @settings(max_examples=150)  # neighbouring draws are alike, so fewer say little
    @given(strategy)
    def collect(case):
        found.append(is_wanted(case))

    collect()
    assert sum(found) >= least_share * len(found)
