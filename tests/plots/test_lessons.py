"""Pictures for a lesson."""

import re

import pytest

from refclf import Hyperplane, InputError, Pipeline, SoftMarginSVM, datasets, plots, textbook
from refclf.cli import main
from refclf.estimators.base import model_of

X = [[3, 4], [2, 2], [4, 4], [1, 4], [2, 1], [4, 3], [4, 1]]
y = [1, 1, 1, 1, -1, -1, -1]
PLANES = [Hyperplane([-1, 1], 0.5), Hyperplane([-1, 1], 0.75)]


def words(figure):
    return re.findall(r">([^<]+)</text>", figure.svg)


def test_the_data_alone_and_several_lines():
    assert {"x1", "x2", "-1", "1"} <= set(words(plots.points(X, y)))
    assert "boundary" not in words(plots.points(X, y))
    assert {"plane 1", "plane 2"} <= set(words(plots.boundary(PLANES, X, y)))
    with pytest.raises(InputError, match="one or more Hyperplanes"):
        plots.boundary([], X, y)


def test_planes_and_coordinate_steps_as_steps():
    assert {"step 1", "step 2"} <= set(words(plots.steps(PLANES, X, y)))
    assert "step 1: row 0" in words(plots.steps(textbook.coordinate_steps(X, y, 1), X, y))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_only_support_vectors_are_ringed(kernel, scale):
    model = Pipeline(SoftMarginSVM(kernel=kernel), scale).fit(X, y)
    assert "support vector" in words(plots.boundary(model, X[::-1], y[::-1]))
    assert "support vector" not in words(plots.boundary(model, [[a + 0.1, b] for a, b in X], y))


def test_smo_shows_its_course():
    data = datasets.load("iris", features=[1, 2])
    model = SoftMarginSVM(C=10, solver="smo").fit(data.X[50:], data.y[50:])
    assert len(model_of(model).result[0].history) > 8


def test_svg_is_not_saved_under_another_formats_name(tmp_path, capsys):
    with pytest.raises(InputError, match=r"\.svg"):
        plots.losses().save(tmp_path / "losses.PNG")
    with pytest.raises(SystemExit, match="2"):
        main(["fit", "square", "--plot", str(tmp_path / "fit.pdf")])
    assert not capsys.readouterr().out
    assert not list(tmp_path.iterdir())
