import re
from math import hypot
from xml.etree import ElementTree

import pytest

from refclf import (
    HardMarginSVM,
    InputError,
    LogisticRegression,
    NotSeparableError,
    Pipeline,
    SoftMarginSVM,
    datasets,
    grid_search,
    plots,
    soft_margin_path,
)
from refclf.plots.outlines import Grid
from refclf.plots.svg import Axis

from ..samples import KINDS, blobs, data_for, fitted


def words(figure):
    assert not re.search(r"\b(nan|inf)\b", figure.svg)
    assert len(figure.svg) < 200_000
    return [
        node.text
        for node in ElementTree.fromstring(figure._repr_svg_()).iter(
            "{http://www.w3.org/2000/svg}text"
        )
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_model(kind):
    shown = words(plots.boundary(fitted(kind), *data_for(kind)))
    assert {"a", "b", "x1", "x2", "boundary"} <= set(shown)
    assert ("support vector" in shown) == ("margins" in shown) == hasattr(fitted(kind), "support_")
    assert ("slack" in shown) == (kind in ("soft", "soft-origin"))


def test_an_outline_is_accurate():
    survey = Grid(lambda points: [hypot(*p) for p in points], Axis("", -2, 2), Axis("", -2, 2))
    (loop,) = survey.outline(lambda radius: radius < 1)
    assert loop[0] == loop[-1]
    assert all(abs(hypot(*p) - 1) <= 4 / 56 / 128 for p in loop)  # half a bracket


def test_ticks_are_round():
    assert [label for _, label in Axis("", -0.13, 0.52).ticks()] == [
        "-0.1",
        "0",
        "0.1",
        "0.2",
        "0.3",
        "0.4",
        "0.5",
    ]
    assert [label for _, label in Axis("", 1.7e9, 1.7e9 + 300).ticks()][1] == "1700000100"


def test_more_features_and_fewer():
    data = datasets.load("penguins")
    model = Pipeline(LogisticRegression(C=1), "standard").fit(data.X, data.y)
    shown = words(plots.boundary(model, data.X, data.y, ["flipper_length_mm", 1]))
    assert {"flipper_length_mm", "bill_length_mm"} <= set(shown)
    assert "held at their means" in " ".join(shown)
    with pytest.raises(InputError, match="two numeric features"):
        plots.boundary(model, data.X, data.y, ["island", 1])
    assert "class" in words(
        plots.boundary(SoftMarginSVM().fit([[0], [3]], ["a", "b"]), [[0], [3]], ["a", "b"])
    )


def test_labels_stay_text():
    X, y = [[0, 0], [3, 3]], ["</text><script>", "a&b\0"]
    assert {"</text><script>", "a&b "} <= set(
        words(plots.boundary(SoftMarginSVM().fit(X, y), X, y))
    )


@pytest.mark.parametrize(("intercept", "mark"), [(True, "common point"), (False, "origin")])
def test_a_witness_shows_the_common_point(intercept, mark):
    data = datasets.load("nonseparable")
    with pytest.raises(NotSeparableError) as refusal:
        HardMarginSVM(fit_intercept=intercept).fit(data.X, data.y)
    shown = words(plots.witness(refusal.value, data.X, data.y))
    assert mark in shown
    assert ("(1, 1)" in " ".join(shown)) == intercept


def test_each_chart_is_valid_svg():
    data = datasets.load("islr-9-3")
    assert "lam = 1/5" in words(plots.path(soft_margin_path(data.X, data.y)))
    assert "not separable" in " ".join(words(plots.path(soft_margin_path([[0], [0]], [0, 1]))))
    assert {"hinge", "zero-one"} <= set(words(plots.losses()))
    assert {"interior-point", "smo"} <= set(
        words(plots.convergence(fitted("soft"), fitted("soft-poly"), fitted("logistic")))
    )
    assert "AUC 0.7500" in words(plots.roc([0, 0, 1, 1], [1, 3, 2, 4], 1))
    search = grid_search(SoftMarginSVM(), {"C": [0.01, 1]}, *blobs())
    assert {f"{result.mean:.3f}" for result in search.results} <= set(words(plots.tuning(search)))
