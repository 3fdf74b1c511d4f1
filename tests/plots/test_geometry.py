"""Where things are drawn, read back from the SVG by its own tick labels, as a reader would."""

import re
from itertools import islice
from math import inf
from random import Random
from xml.etree import ElementTree

import pytest

from refclf import (
    HardMarginSVM,
    Hyperplane,
    InputError,
    LinearDiscriminant,
    LogisticRegression,
    NotSeparableError,
    SoftMarginSVM,
    TooLargeError,
    datasets,
    grid_search,
    plots,
    soft_margin_path,
    textbook,
)
from refclf.estimators.base import model_of
from refclf.plots.svg import colour_of

SVG = "{http://www.w3.org/2000/svg}"
EXERCISE = datasets.load("islr-9-3")
X, y = EXERCISE.X, EXERCISE.y
PIXEL = 0.01  # about one, on axes that span four or five units


class Picture:
    def __init__(self, figure, panel=0):
        self.root = ElementTree.fromstring(figure.svg)
        self.frame = self.root.findall(SVG + "svg")[panel]
        self.words = [node.text for node in self.root.iter(SVG + "text")]

    def loops(self, label=None, fill=None):
        """The pixels of the marks that have the style of a legend entry, or a region's colour."""
        if label:
            entries = [g for g in self.root.findall(SVG + "g") if g[-1].text == label]
            style = {**entries[0][0].attrib, "d": ""}
            paths = [path for path in self.frame if {**path.attrib, "d": ""} == style]
        else:
            paths = [p for p in self.frame if p.get("fill") == fill and p.get("fill-rule")]
        return [
            [(float(u), float(v)) for u, v in re.findall(r"(?:^|L)([-\d.]+) ([-\d.]+)", loop)]
            for path in paths
            for loop in path.get("d").split("M")[1:]
        ]

    def ticks(self, anchor, coordinate, offset):
        start = float(self.frame.get(coordinate)) + offset
        return [
            (float(node.get(coordinate)) - start, float(node.text))
            for node in self.root.findall(SVG + "text")
            if node.get("text-anchor") == anchor and node.get("font-size") != "13"
        ]

    def points(self, label):
        """The marks of a legend entry that are inside the frame, in the units of the axes."""
        across, up = self.ticks("middle", "x", 0), self.ticks("end", "y", 4)
        width, height = float(self.frame.get("width")), float(self.frame.get("height"))
        return [
            (read_off(across, u), read_off(up, v))
            for loop in self.loops(label)
            for u, v in loop
            if 0 <= u <= width and 0 <= v <= height
        ]

    def is_in_region(self, pixel, k):
        u, v = pixel
        edges = [edge for loop in self.loops(fill=colour_of(k)) for edge in zip(loop, loop[1:])]
        crossed = [
            (a, b, c, d)
            for (a, b), (c, d) in edges
            if (b > v) != (d > v) and u < a + (v - b) * (c - a) / (d - b)
        ]
        return len(crossed) % 2 == 1

    def at_home(self, labels):
        """How many markers lie in the region of their own class."""
        return sum(
            self.is_in_region(pixel, k)
            for k, label in enumerate(labels)
            for (pixel,) in self.loops(label)
        )


def read_off(ticks, pixel):
    (a, low), (b, high) = ticks[0], ticks[-1]
    return low + (pixel - a) * (high - low) / (b - a)


def rounded(points):
    return sorted([round(u, 1), round(v, 1)] for u, v in points)


def test_numbers_rise_upwards_and_to_the_right():
    picture = Picture(plots.boundary(HardMarginSVM().fit(X, y), X, y))
    across, up = picture.ticks("middle", "x", 0), picture.ticks("end", "y", 4)
    assert [value for _, value in sorted(across)] == [1, 2, 3, 4]
    assert [value for _, value in sorted(up)] == [4, 3.5, 3, 2.5, 2, 1.5, 1]  # SVG counts down


def test_an_svm_is_drawn_where_it_is():
    model = HardMarginSVM().fit(X, y)
    picture = Picture(plots.boundary(model, X, y))
    assert rounded(picture.points("1")) == sorted(X[:4])
    assert rounded(picture.points("-1")) == sorted(X[4:])
    assert rounded(picture.points("support vector")) == sorted(X[n] for n in model.support_)
    assert max(abs(v - u + 0.5) for u, v in picture.points("boundary")) < PIXEL
    assert {round(v - u, 1) for u, v in picture.points("margins")} == {0, -1}
    assert picture.at_home(["-1", "1"]) == 7


def test_a_slack_runs_from_its_point_to_its_margin():
    model = SoftMarginSVM(lam=1).fit(X, y)
    ends = Picture(plots.boundary(model, X, y)).points("slack")
    inside = [n for n, xi in enumerate(model.slacks_) if xi > 1e-6]
    assert rounded(ends[::2]) == sorted(X[n] for n in inside)
    assert model.decision_function(ends[1::2]) == pytest.approx([y[n] for n in inside], abs=PIXEL)


def test_a_hyperplane_shows_its_margin_or_its_mistakes():
    narrow = Picture(plots.boundary(Hyperplane([-1, 1], 0.25), X, y))
    assert rounded(narrow.points("nearest")) == [[2, 2], [4, 4]]
    assert "The plane separates, with a margin of 0.1768." in narrow.words
    wrong = Picture(plots.boundary(Hyperplane([0, 1], -2.5), X, y))
    assert rounded(wrong.points("not on its side")) == [[2, 2], [4, 3]]
    assert wrong.at_home(["-1", "1"]) == 5


def test_any_function_is_a_rule():
    picture = Picture(plots.boundary(lambda x: 1 if x[0] ** 2 < 3 * x[1] else -1, X, y))
    assert max(abs(v - u * u / 3) for u, v in picture.points("boundary")) < PIXEL
    with pytest.raises(InputError, match="must give a label"):
        plots.boundary(lambda x: x[0] + 0.01 * x[1], X, y)


def test_one_feature_shows_the_logistic_curve():
    rows, labels = [[0], [1], [2], [3]], [0, 1, 0, 1]
    model = LogisticRegression().fit(rows, labels)
    curve = Picture(plots.boundary(model, rows, labels)).points("probability")
    chances = [p for _, p in model.predict_proba([[u] for u, _ in curve])]
    assert [v for _, v in curve] == pytest.approx(chances, abs=PIXEL)


def test_the_default_slice_agrees_with_the_model():
    iris = datasets.load("iris")
    picture = Picture(plots.boundary(LinearDiscriminant().fit(iris.X, iris.y), iris.X, iris.y))
    assert all(picture.is_in_region(pixel, 0) for (pixel,) in picture.loops("setosa"))
    assert picture.at_home(["setosa", "versicolor", "virginica"]) >= 0.95 * 150


def test_roc_curves_share_a_figure():
    scores = {"good": [1, 2, 3, 4], "fair": [1, 3, 2, 4]}
    picture = Picture(plots.roc([0, 0, 1, 1], scores, 1))
    assert [0, 1] in rounded(picture.points("good 1.0000"))
    assert rounded(picture.points("fair 0.7500")) == [
        [0, 0],
        [0, 0.5],
        [0.5, 0.5],
        [0.5, 1],
        [1, 1],
    ]


def test_convergence_joins_only_steps_that_follow_each_other():
    iris = datasets.load("iris")
    model = SoftMarginSVM(kernel="rbf").fit(iris.X[50:], iris.y[50:])  # SMO, in long rounds
    steps = {step for step, _ in model_of(model).result[0].history}
    picture = Picture(plots.convergence(model))
    assert not any(step + 1 in steps for step in steps)
    assert [path for path in picture.frame if path.get("fill") == "none"] == []
    assert 1 <= len(picture.loops("smo")) <= len(steps)


def test_a_panel_shows_the_plane_after_its_step():
    steps = list(textbook.perceptron_steps(X, y))
    figure = plots.steps(steps, X, y)
    for t, step in enumerate(steps):
        panel = Picture(figure, t)
        pixels = [pixel for (pixel,) in panel.loops("1") + panel.loops("-1")]
        assert panel.loops("moved it") == [[pixels[step.row]]]
        for x, pixel in zip(X, pixels):
            if side := step.plane.side(x):
                assert panel.is_in_region(pixel, side > 0)


@pytest.mark.parametrize("count", [1, 11, 12, 13, 20, 1000])
def test_a_strip_has_the_first_step_and_the_last(count):
    figure = plots.steps(islice(textbook.subgradient_steps(X, y, 0.2), count), X, y)
    shown = [int(words[5:]) for words in Picture(figure).words if words.startswith("step ")]
    assert shown == sorted(set(shown))
    assert len(shown) == min(count, 12)
    assert (shown[0], shown[-1]) == (1, count)


def test_smo_rings_its_pair_and_ends_at_the_answer():
    steps = list(textbook.smo_steps(X, y, inf))
    figure = plots.steps(steps, X, y)
    assert "step 1: rows 0 and 4" in Picture(figure).words
    assert len(Picture(figure).loops("moved it")) == 2
    assert Picture(figure, -1).at_home(["-1", "1"]) == 7


def test_what_a_strip_refuses():
    with pytest.raises(InputError, match="one or more steps"):
        plots.steps([], X, y)
    with pytest.raises(InputError, match="other data"):
        plots.steps(textbook.smo_steps(X, y, 1), X[1:], y[1:])
    with pytest.raises(TooLargeError, match="islice"):
        plots.steps(textbook.perceptron_steps([[0], [0]], [-1, 1]), [[0], [0]], [-1, 1])


def test_a_crowd_is_thinned_and_says_so():
    draw = Random(0).gauss
    labels = [n % 2 for n in range(10_000)]
    rows = [[draw(label, 1), draw(label, 1)] for label in labels]
    picture = Picture(plots.boundary(Hyperplane([1, 1], -1), rows, labels))
    assert len(picture.loops("0")) + len(picture.loops("1")) == 1200
    assert "1,200 of the 10,000 rows are drawn." in picture.words
    assert any(words.startswith("Too many to ring") for words in picture.words)


def test_every_figure_takes_a_title():
    model, overlap = SoftMarginSVM().fit(X, y), datasets.load("nonseparable")
    with pytest.raises(NotSeparableError) as refusal:
        HardMarginSVM().fit(overlap.X, overlap.y)
    arguments = {
        "boundary": (model, X, y),
        "convergence": (model,),
        "losses": (),
        "path": (soft_margin_path(X, y),),
        "points": (X, y),
        "roc": (y, range(7), 1),
        "steps": (textbook.perceptron_steps(X, y), X, y),
        "tuning": (grid_search(model, {"C": [1, 2]}, X, y, folds=2),),
        "witness": (refusal.value, overlap.X, overlap.y),
    }
    assert {*arguments, "Figure"} == set(plots.__all__)
    for name, given in arguments.items():
        assert Picture(getattr(plots, name)(*given, title="A & <B>")).words[0] == "A & <B>"


def test_values_at_the_end_of_floats_are_drawn_or_refused():
    picture = Picture(plots.points([[1e308, 1e308], [1.5e308, 1.6e308]], ["a", "b"]))
    assert len(picture.loops("a")) == len(picture.loops("b")) == 1
    with pytest.raises(InputError, match="too far apart to draw"):
        plots.points([[1e308, 0], [1.79e308, 1]], ["a", "b"])
