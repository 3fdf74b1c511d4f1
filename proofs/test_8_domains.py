"""Where the textbook's functions are defined, and what kind of number they give."""

from fractions import Fraction
from itertools import islice
from math import isnan, nan

import pytest

from refclf import InputError, NotSeparableError, TooLargeError
from refclf.textbook import (
    RBF,
    Hyperplane,
    Linear,
    Polynomial,
    bayes_decision,
    cross_entropy,
    cross_entropy_from_logit,
    dual_objective,
    expected_loss,
    gram,
    kl_divergence,
    logistic_objective,
    logit,
    maximal_margin,
    newton_steps,
    perceptron_steps,
    posterior,
    smo_steps,
    soft_margin_objective,
    softmax,
    subgradient_steps,
)
from refclf.textbook.kernels import Custom
from refclf.textbook.losses import cross_entropy_derivative, cross_entropy_from_logit_derivative

from .exact import EPS, TINY, inner

inf = float("inf")  # another object than math.inf, as a caller's would be
PLANE, EVEN = Hyperplane([1, 2]), [0.5, 0.5]
X, Y = [[0, 0], [1, 1]], [-1, 1]


class Frame:
    columns = ()

    def __iter__(self):
        return iter([1, 2])


def refuses(function, *arguments):
    with pytest.raises(InputError):
        next(function(*arguments))
    return True


def test_formulas_keep_to_their_domains():
    """basis; holds
    The formulas refuse these ways of leaving their domains, and answer just inside them.
    """
    for p in (-TINY, 1 + EPS, nan, None):
        assert refuses(logit, p)
        assert refuses(cross_entropy, p, 1) and refuses(cross_entropy_derivative, p, 1)
    for y in (-1, 2):
        assert refuses(cross_entropy, 0.5, y) and refuses(cross_entropy_derivative, 0.5, y)
        assert refuses(cross_entropy_from_logit, 0, y)
        assert refuses(cross_entropy_from_logit_derivative, 0, y)
    for q in ([1], [1, 0, 0], [0.5, 0.49999], [0.5, 0.50001], [2, -1]):
        assert refuses(kl_divergence, q, EVEN) and refuses(kl_divergence, EVEN, q)
    for x in ([1], [1, 2, 3], [1, "2"], {1, 2}, 5, Frame()):
        assert refuses(PLANE.value, x) and refuses(Linear(), [1, 2], x)
    for value in (None, nan, inf, -inf):
        assert refuses(Custom(lambda x, z, k=value: k), [1], [1])
    for gamma, coef0 in ((-0.5, 1), (1, -0.5)):
        assert refuses(Polynomial, 2, gamma, coef0)
    for density in (None, lambda x: -TINY, lambda x: 0):
        assert refuses(posterior, 0, {"a": 1}, {"a": density})
    for loss in ([[]], [5], {1: {0: 1}}):
        assert refuses(expected_loss, 0, {0: 1}, loss)
    assert refuses(bayes_decision, {}) and refuses(bayes_decision, EVEN)
    assert refuses(softmax, []) and refuses(gram, "rbf", X)
    assert refuses(Hyperplane([0, 0]).normalized)

    many = [1] + [0] * 299
    assert kl_divergence(many, many) == 0
    assert abs(kl_divergence([0.5, 0.5 + 5e-7], EVEN)) < 1e-6
    assert Hyperplane(many).value(many) == Linear()(many, many) == 1
    assert softmax([inf, inf]) == EVEN
    assert all(map(isnan, softmax([nan, 1])))
    assert expected_loss(0, {0: 1, 1: Fraction(1e-6)}) == Fraction(1e-6)
    assert Polynomial(2, 1, 0).features([0]) == [0]
    assert Polynomial(1, 1, 4).features([3, 5, 7]) == [2, 3, 5, 7]
    assert Polynomial(1, 1, 4).dimension(3) == 4
    assert Custom(lambda x, z: -1e300)([1], [1]) == -1e300
    assert len({Linear(), RBF(), Polynomial(), Custom(inner), Linear(), Custom(inner)}) == 4
    with pytest.raises(AttributeError):
        PLANE.intercept = 1


def test_algorithms_keep_to_their_domains():
    """basis; holds
    So do the algorithms.
    """
    for n, y in [(0, []), (1, [1, 1]), (2, [1]), (1, [0]), (1, [2]), (1, [-2])]:
        assert refuses(perceptron_steps, [[0, 0]] * n, y)
    for rows in ([[1], [1, 2]], [[1, 2], [1]], [[], []], [[0], [inf]], [[0], [-inf]], [[0], [nan]]):
        assert refuses(perceptron_steps, rows, Y)
    for bad in (-TINY, nan, None):
        assert refuses(soft_margin_objective, PLANE, X, Y, bad)
        assert refuses(logistic_objective, PLANE, X, [0, 1], bad)
        assert refuses(smo_steps, X, Y, bad) and refuses(smo_steps, X, Y, 1, Linear(), bad)
    assert refuses(soft_margin_objective, PLANE, X, Y, inf)
    assert refuses(maximal_margin, [[1]], [1])
    with pytest.raises(InputError, match="row 1 of X"):
        next(perceptron_steps([[1], [1, 2]], Y))
    with pytest.raises(InputError, match="above 0"):
        next(smo_steps(X, Y, 0))
    for bad in (0, inf):
        assert refuses(subgradient_steps, X, Y, bad)
    assert refuses(smo_steps, X, [1, 1], 1) and refuses(maximal_margin, X, [1, 1])
    assert refuses(dual_objective, [1], X, Y) and refuses(dual_objective, [1, 1, 1], X, Y)
    assert refuses(newton_steps, [[1], [1]], [0, 1])
    with pytest.raises(NotSeparableError):
        next(smo_steps([[1], [1]], Y, inf))
    with pytest.raises(TooLargeError):  # 316 + 316 * 315 / 2 guesses are just too many
        maximal_margin([[0]] + [[1]] * 315, [-1] + [1] * 315)

    assert maximal_margin([[0]] + [[1]] * 314, [-1] + [1] * 314) == Hyperplane([2], -1)
    assert soft_margin_objective(PLANE, X, Y, 0) == 1
    *_, last = smo_steps([[0], [3], [2]], [-1, 1, 1], 9)  # after one step, r_i - r_j is only 2/3
    assert last.alpha == pytest.approx([0.5, 0, 0.5], abs=1e-9)
    assert {type(a) for a in next(smo_steps([[0], [3], [2]], [-1, 1, 1], 9)).alpha} == {float}
    assert next(smo_steps(X, Y, 5, lambda x, z: -inner(x, z))).alpha == [5, 5]  # D curves upwards
    assert maximal_margin([[2]], [1], False) == Hyperplane([0.5])  # one row is enough
    assert next(perceptron_steps([[2]], [1])).plane == Hyperplane([2], 1)
    assert next(subgradient_steps([[2]], [1], 1)).plane == Hyperplane([1], 0.5)
    assert next(newton_steps([[2]], [1], 0, False)).plane == Hyperplane([1])
    assert dual_objective([0] * 300, [[1]] * 300, [1] * 300) == 0
    assert Hyperplane([1] * 300).separates([[1] * 300] * 300, [1] * 300)


@pytest.mark.parametrize("kind", [Fraction, float])
def test_fractions_in_give_fractions_out(kind):
    """basis; holds
    Each algorithm without exp or log gives the kind of number that it is given.
    """
    rows, one = [[kind(0), kind(1)], [kind(3), kind(1)]], kind(1)
    planes = [maximal_margin(rows, Y), next(perceptron_steps(rows, Y)).plane]
    for points, setting in [(rows, 1), (X, one)]:
        planes += [step.plane for step in islice(subgradient_steps(points, Y, setting), 2)]
    for points, C in [(rows, 1), (rows, inf), (X, one)]:
        planes += [Hyperplane(step.alpha, step.intercept) for step in smo_steps(points, Y, C)]
    assert {type(v) for plane in planes for v in [*plane.coef, plane.intercept]} == {kind}
    assert all(plane.intercept for plane in planes[:2])  # and there is an intercept, unasked
