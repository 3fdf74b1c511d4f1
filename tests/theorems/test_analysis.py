"""Convexity, tangents, Lipschitz bounds and the like, which need the rules of analysis."""

import math

import pytest

from refclf import cross_entropy_from_logit, expit, hinge, prove, softplus
from refclf.textbook import RBF
from refclf.textbook.linalg import dot, norm, plus_multiple
from refclf.theorems import any_vector, assume, derivative, either, positive, probability, vector


def the_logistic_gradient(w, b, x):
    y = either(0, 1)
    return derivative(cross_entropy_from_logit(w * x + b, y), w) == (expit(w * x + b) - y) * x


def softplus_is_above_its_tangents(a, b):
    return softplus(b) >= softplus(a) + expit(a) * (b - a)


def softplus_is_below_its_chords(a, b):
    t = probability("t")
    return softplus(t * a + (1 - t) * b) <= t * softplus(a) + (1 - t) * softplus(b)


def softplus_is_convex_at_midpoints(a, b):
    return softplus((a + b) / 2) <= (softplus(a) + softplus(b)) / 2


def softplus_is_below_a_parabola(a, b):
    return softplus(b) <= softplus(a) + expit(a) * (b - a) + (b - a) ** 2 / 8


def softplus_is_lipschitz(a, b):
    return abs(softplus(a) - softplus(b)) <= abs(a - b)


def expit_is_lipschitz(a, b):
    return abs(expit(a) - expit(b)) <= abs(a - b) / 4


def the_hinge_is_lipschitz(a, b):
    return abs(hinge(a) - hinge(b)) <= abs(a - b)


def the_triangle_inequality_in_the_plane():
    u, v = vector("u", 2), vector("v", 2)
    return norm(plus_multiple(u, 1, v)) <= norm(u) + norm(v)


def the_triangle_inequality():
    u, v = any_vector("u"), any_vector("v")
    return norm(plus_multiple(u, 1, v)) <= norm(u) + norm(v)


def a_score_is_lipschitz():
    w, x, z = any_vector("w"), any_vector("x"), any_vector("z")
    return abs(dot(w, x) - dot(w, z)) <= norm(w) * norm(plus_multiple(x, -1, z))


def an_rbf_matrix_of_two_numbers_is_semidefinite(x, z, a, b):
    k = RBF(1)
    return a * a * k([x], [x]) + 2 * a * b * k([x], [z]) + b * b * k([z], [z]) >= 0


def an_rbf_matrix_of_two_vectors_is_semidefinite(a, b):
    x, z, k = any_vector("x"), any_vector("z"), RBF(positive("gamma"))
    return a * a * k(x, x) + 2 * a * b * k(x, z) + b * b * k(z, z) >= 0


def an_smo_step_does_not_lower_the_dual(x1, x2, a1, a2, b, order=1):
    y1, y2 = either(-1, 1), either(-1, 1)
    assume(x1 != x2)

    def dual(p, q):
        return p + q - (p * y1 * x1 + q * y2 * x2) ** 2 / 2

    w = a1 * y1 * x1 + a2 * y2 * x2
    move = order * y2 * ((w * x1 + b - y1) - (w * x2 + b - y2)) / (x1 - x2) ** 2
    return dual(a1 - y1 * y2 * move, a2 + move) >= dual(a1, a2)


def log_is_below_its_tangents():
    a, b = positive("a"), positive("b")
    return math.log(b) <= math.log(a) + (b - a) / a


TRUE = [f for f in list(globals().values()) if getattr(f, "__module__", None) == __name__]
FALSE = [
    lambda a, b: softplus(b) <= softplus(a) + expit(a) * (b - a) + (b - a) ** 2 / 9,
    lambda a, b: abs(expit(a) - expit(b)) <= abs(a - b) / 5,
    lambda a, b: expit(b) >= expit(a) + expit(a) * expit(-a) * (b - a),
    lambda x1, x2, a1, a2, b: an_smo_step_does_not_lower_the_dual(x1, x2, a1, a2, b, -1),
    lambda a, b: a * b == 0 or (1 / a - 1 / b) * (a - b) <= 0,  # its slope has one sign, but a pole
]


@pytest.mark.parametrize("statement", TRUE)
def test_what_is_true_is_proved(statement):
    outcome = prove(statement)
    assert outcome.status == "proved", outcome.reason


@pytest.mark.parametrize("statement", FALSE)
def test_what_is_false_is_not(statement):
    assert prove(statement).status != "proved"


def test_numpys_exp_and_log_work_on_a_real():
    np = pytest.importorskip("numpy", reason="install the extra 'peers'")

    def gradient(z):
        y, p = either(0, 1), 1 / (1 + np.exp(-z))
        return derivative(-y * np.log(p) - (1 - y) * np.log(1 - p), z) == p - y

    assert prove(gradient)
    assert prove(lambda: sum(np.exp(v_j) for v_j in any_vector("v")) > 0)
