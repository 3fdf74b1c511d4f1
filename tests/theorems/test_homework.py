"""Homework on the notes, as a student would write it, with no hints.

`python -m tests.theorems.test_homework` prints each verdict and its time.
"""

import math
import time

import pytest

from refclf import (
    Hyperplane,
    cross_entropy_from_logit,
    expit,
    hinge,
    prove,
    softmax,
    softplus,
    zero_one_loss,
)
from refclf.textbook import RBF, dual_objective, logistic_objective, soft_margin_objective
from refclf.theorems import (
    any_rows,
    any_vector,
    assume,
    at_least_zero,
    derivative,
    each_row,
    either,
    positive,
    probability,
)


def dot(u, v):
    return sum(u[j] * v[j] for j in range(len(u)))


def norm(v):
    return math.sqrt(sum(v_j**2 for v_j in v))


def add(u, v, t=1):
    return [a + t * b for a, b in zip(u, v)]


def mean(values):
    return sum(values) / len(values)


def total_hinge(w, b, X, y):
    total = 0
    for x, label in zip(X, y):
        total += max(0, 1 - label * (dot(w, x) + b))
    return total


# True


def the_hinge_bounds_the_mistakes(b):
    (X, y), w = any_rows(), any_vector("w")
    mistakes = sum(1 for x, label in zip(X, y) if label * (dot(w, x) + b) <= 0)
    return mistakes <= total_hinge(w, b, X, y)


def my_objective_is_the_textbooks(b):
    (X, y), w, lam = any_rows(), any_vector("w"), positive("lam")
    mine = total_hinge(w, b, X, y) + lam * dot(w, w)
    return mine == soft_margin_objective(Hyperplane(w, b), X, y, lam)


def the_zero_plane_costs_n():
    X, y = any_rows()
    return total_hinge([0] * len(X[0]), 0, X, y) == len(X)


def the_total_hinge_is_convex(b, c):
    (X, y), u, v, t = any_rows(), any_vector("u"), any_vector("v"), probability("t")
    between = [t * u_j + (1 - t) * v_j for u_j, v_j in zip(u, v)]
    chord = t * total_hinge(u, b, X, y) + (1 - t) * total_hinge(v, c, X, y)
    return total_hinge(between, t * b + (1 - t) * c, X, y) <= chord


def an_update_helps_its_row():
    w, x, y = any_vector("w"), any_vector("x"), either(-1, 1)
    return y * dot(add(w, x, y), x) >= y * dot(w, x)


def an_update_adds_little_length():
    w, x, y = any_vector("w"), any_vector("x"), either(-1, 1)
    assume(y * dot(w, x) <= 0)
    after = add(w, x, y)
    return dot(after, after) <= dot(w, w) + dot(x, x)


def scaling_keeps_each_side(b):
    (X, y), w, c = any_rows(), any_vector("w"), positive("c")
    scaled = Hyperplane([c * w_j for w_j in w], c * b)
    return Hyperplane(w, b).separates(X, y) == scaled.separates(X, y)


def no_slack_separates(b):
    (X, y), w = any_rows(), any_vector("w")
    assume(total_hinge(w, b, X, y) == 0)
    return all(label * (dot(w, x) + b) > 0 for x, label in zip(X, y))


def cauchy_schwarz():
    u, v = any_vector("u"), any_vector("v")
    return abs(dot(u, v)) <= norm(u) * norm(v)


def the_parallelogram_law():
    u, v = any_vector("u"), any_vector("v")
    return norm(add(u, v)) ** 2 + norm(add(u, v, -1)) ** 2 == 2 * dot(u, u) + 2 * dot(v, v)


def the_mean_minimises_squared_error(c):
    a = each_row("a")
    return sum((a_n - mean(a)) ** 2 for a_n in a) <= sum((a_n - c) ** 2 for a_n in a)


def the_variance_is_not_negative():
    a = each_row("a")
    return mean([a_n**2 for a_n in a]) >= mean(a) ** 2


def the_mean_lies_between_the_extremes():
    a = each_row("a")
    return min(a) <= mean(a) <= max(a)


def a_gram_matrix_is_semidefinite():
    X, a = each_row("X", any_vector), each_row("a")
    N = len(X)
    assert sum(sum(a[n] * X[n][j] for n in range(N)) ** 2 for j in range(len(X[0]))) >= 0
    return sum(a[m] * a[n] * dot(X[m], X[n]) for m in range(N) for n in range(N)) >= 0


def the_dual_is_at_most_the_sum_of_alphas():
    (X, y), alpha = any_rows(), each_row("alpha", at_least_zero)
    return dual_objective(alpha, X, y) <= sum(alpha)


def softmax_sums_to_one():
    return sum(softmax(each_row("f"))) == 1


def softmax_ignores_a_shift(c):
    f = each_row("f")
    total, shifted = sum(math.exp(f_k) for f_k in f), sum(math.exp(f_k + c) for f_k in f)
    return all(math.exp(f_k + c) / shifted == math.exp(f_k) / total for f_k in f)


def the_logistic_objective_is_positive(b):
    X, y = each_row("X", any_vector), each_row("y", lambda name: either(0, 1))
    return logistic_objective(Hyperplane(any_vector("w"), b), X, y, 1) > 0


def the_rbf_kernel_is_at_most_one():
    return 0 < RBF(positive("gamma"))(any_vector("x"), any_vector("z")) <= 1


def the_logistic_loss_bounds_a_mistake(m):
    return softplus(-m) / math.log(2) >= zero_one_loss(m > 0, True)


def expit_is_steepest_at_zero(f):
    return derivative(expit(f), f) <= 1 / 4


def softplus_is_near_the_ramp(f):
    return 0 < softplus(f) - max(f, 0) <= math.log(2)


def a_gradient_step_lowers_a_parabola(w, c):
    a, eta = positive("a"), positive("eta")
    assume(eta * a <= 1)
    return a * (w - eta * 2 * a * (w - c) - c) ** 2 <= a * (w - c) ** 2


# False


def the_hinge_counts_the_mistakes(b):
    (X, y), w = any_rows(), any_vector("w")
    return total_hinge(w, b, X, y) == sum(label * (dot(w, x) + b) <= 0 for x, label in zip(X, y))


def one_update_corrects_its_row():
    w, x, y = any_vector("w"), any_vector("x"), either(-1, 1)
    assume(any(x))
    return y * dot(add(w, x, y), x) > 0


def a_separating_plane_has_no_slack(b):
    (X, y), w = any_rows(), any_vector("w")
    assume(Hyperplane(w, b).separates(X, y))
    return total_hinge(w, b, X, y) == 0


def squared_length_obeys_the_triangle_inequality():
    u, v = any_vector("u"), any_vector("v")
    return norm(add(u, v)) ** 2 <= norm(u) ** 2 + norm(v) ** 2


def the_mean_minimises_absolute_error(c):
    a = each_row("a")
    return sum(abs(a_n - mean(a)) for a_n in a) <= sum(abs(a_n - c) for a_n in a)


def the_dual_is_not_negative():
    (X, y), alpha = any_rows(), each_row("alpha", at_least_zero)
    return dual_objective(alpha, X, y) >= 0


def the_hinge_bounds_the_logistic_loss(m):
    return cross_entropy_from_logit(m, 1) <= hinge(m)


_NAMES = list(globals())
_FIRST_FALSE = _NAMES.index("the_hinge_counts_the_mistakes")
TRUE = [globals()[n] for n in _NAMES[_NAMES.index("total_hinge") + 1 : _FIRST_FALSE]]
FALSE = [globals()[n] for n in _NAMES[_FIRST_FALSE:]]


def test_there_are_thirty():
    assert (len(TRUE), len(FALSE)) == (23, 7)


@pytest.mark.parametrize("statement", TRUE)
def test_what_is_true_is_proved(statement):
    outcome = prove(statement)
    assert outcome.status == "proved", outcome.reason


@pytest.mark.parametrize("statement", FALSE)
def test_what_is_false_is_refuted(statement):
    outcome = prove(statement)
    assert outcome.status == "refuted", outcome.reason


if __name__ == "__main__":
    for statement in TRUE + FALSE:
        start = time.process_time()
        status = prove(statement).status
        print(f"{time.process_time() - start:5.1f} s  {status:8} {statement.__name__}")
