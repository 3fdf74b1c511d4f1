"""What the algorithms rest on: accuracy, derivatives, convexity, kernels and densities."""

import math
from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import comb, exp, inf, log, ulp

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refclf import (
    Hyperplane,
    KernelDensityClassifier,
    LinearDiscriminant,
    NaiveBayes,
    QuadraticDiscriminant,
    cross_entropy,
    cross_entropy_from_logit,
    expit,
    hinge,
    logit,
    softmax,
    softplus,
)
from refclf.estimators.base import model_of
from refclf.predictors.kernels import kernel_row
from refclf.predictors.one_vs_one import vote_scores
from refclf.solvers.densities import bernoulli, categorical, multinomial
from refclf.solvers.design import Design
from refclf.solvers.logistic.problem import LogisticProblem, MultinomialProblem
from refclf.textbook import RBF, Linear, Polynomial, gram, logistic_objective, posterior
from refclf.textbook.kernels import Custom
from refclf.textbook.linalg import solve
from refclf.textbook.links import log_sum_exp
from refclf.textbook.logistic import derivatives
from refclf.textbook.losses import (
    cross_entropy_derivative,
    cross_entropy_from_logit_derivative,
    hinge_subgradient,
)
from refclf.theorems import at_least_zero, derivative, either, positive, probability, real

from .exact import EPS, TINY, error, inner, sixty_digits, true_expit, true_softplus
from .ledger import size
from .strategies import any_data, scores, small, vectors
from .theorems import points, theorem, vector

LANDMARKS = [
    sign * f
    for sign in (1, -1)
    for f in (0.0, 1e-300, 0.3, 0.7, 1.5, 20.0, 37.0, 709.0, 740.0, 746.0, 1e308)
]


@given(st.one_of(scores, st.floats(allow_nan=False, allow_infinity=False), st.floats(-750, 750)))
def test_links_are_accurate(f):
    """basis; holds
    expit, softplus and the cross-entropy of a logit are right to 3 EPS, for finite doubles.
    """
    # exp and log1p each lose at most EPS, and each addition or division half of that.
    pairs = [(expit(f), true_expit(f)), (softplus(f), true_softplus(f))]
    pairs += [(cross_entropy_from_logit(f, y), true_softplus((1 - 2 * y) * f)) for y in (0, 1)]
    pairs += [(-cross_entropy_from_logit_derivative(f, 1), true_expit(-f))]
    assert all(error(value, truth) <= 3 * EPS * float(truth) + TINY for value, truth in pairs)


def test_links_are_accurate_example():
    for f in LANDMARKS:
        test_links_are_accurate.hypothesis.inner_test(f)


@given(st.one_of(st.floats(1e-300, 1, exclude_max=True), scores.map(lambda f: expit(min(f, 30)))))
def test_logit_is_accurate(p):
    """basis; holds
    logit is right to 3 EPS of its own size, even next to p = 1/2, where it is tiny.
    """
    with sixty_digits():
        truth = (Decimal(p) / (1 - Decimal(p))).ln()
    # The argument of the log is off by EPS at most, and the log at most doubles that.
    assert error(logit(p), truth) <= 3 * EPS * abs(float(truth))


def test_logit_is_accurate_example():
    for p in (1e-300, 1e-9, 0.01, 0.3, 0.5 - 1e-9, 0.5, 0.5 + ulp(0.5), 0.5 + 1e-9, 0.7, 1 - 1e-9):
        test_logit_is_accurate.hypothesis.inner_test(p)
    assert (logit(0.0), logit(1.0)) == (-inf, inf)


@theorem
def test_softmax_extends_expit():
    """basis; holds
    For two classes softmax is expit, and log_sum_exp is softplus.
    """
    f = vector("f", size(classes=2))
    assert softmax(f) == [expit(f[0] - f[1]), expit(f[1] - f[0])]
    assert log_sum_exp(f) == f[0] + softplus(f[1] - f[0])


def test_softmax_extends_expit_example():
    assert softmax([inf, 0.0]) == softmax([0.0, -inf]) == [1, 0]
    assert (log_sum_exp([inf, inf]), log_sum_exp([-inf, -inf])) == (inf, -inf)


@given(st.lists(st.integers(-60, 60), min_size=1, max_size=4), st.sampled_from([0, 5000, -5000]))
def test_softmax_extends_expit_sampled(halves, offset):
    scores, K = [k / 2 + offset for k in halves], len(halves)
    with sixty_digits():
        powers = [Decimal(f).exp() for f in scores]
        truths, total = [power / sum(powers) for power in powers], sum(powers).ln()
    # The differences are exact. An exp above and below the line, K - 1 additions, one division.
    assert all(
        error(p, truth) <= (2 + K / 2) * EPS * float(truth)
        for p, truth in zip(softmax(scores), truths)
    )
    assert error(log_sum_exp(scores), total) <= (2 + K) * EPS * (abs(float(total)) + 1)


@theorem
def test_loss_derivatives():
    """basis; holds
    Each derivative of the cross-entropy is that of its loss.
    """
    p, f, y = probability("p"), real("f"), either(0, 1)
    assert cross_entropy_derivative(p, y) == derivative(cross_entropy(p, y), p)
    assert cross_entropy_from_logit_derivative(f, y) == derivative(
        cross_entropy_from_logit(f, y), f
    )


def test_loss_derivatives_example():
    assert [cross_entropy_derivative(p, y) for p in (0, 1) for y in (0, 1)] == [1, -inf, inf, -1]


@theorem
def test_losses_are_convex():
    """basis; holds
    The hinge lies below its chords, and the cross-entropy of a logit curves upwards.
    """
    a, b, f = real("a"), real("b"), real("f")
    assert 2 * hinge((a + b) / 2) <= hinge(a) + hinge(b)
    assert (
        derivative(derivative(cross_entropy_from_logit(f, either(0, 1)), f), f)
        == expit(f) * expit(-f)
        > 0
    )


@theorem
def test_subgradient_inequality():
    """basis; holds
    The hinge lies above each of its tangents, at the kink too.
    """
    m, other = real("m"), real("other")
    assert hinge(other) >= hinge(m) + hinge_subgradient(m) * (other - m)


@theorem
def test_logistic_gradient():
    """basis; holds
    The gradient is the slope of the objective, and the Hessian that of the gradient.
    """
    X, y, lam, theta = points(2, 1), [0, 1], at_least_zero("lam"), vector("theta", 2)
    rows = [[*x, 1] for x in X]
    f = [inner(theta, x) for x in rows]
    value = sum(-y_n * f_n + log(1 + exp(f_n)) for y_n, f_n in zip(y, f)) + lam * theta[0] ** 2
    g = [derivative(value, t) for t in theta]
    H = [[derivative(g_j, t) for t in theta] for g_j in g]
    assert logistic_objective(Hyperplane(theta[:1], theta[1]), X, y, lam) == value
    assert derivatives(theta, rows, y, lam, 1) == (g, H)


@given(any_data(2), vectors(6, small), vectors(6, st.integers(-1, 1)), st.booleans(), st.booleans())
def test_logistic_gradient_sampled(data, theta, way, intercept, multinomial):
    y = [(n if multinomial else s > 0) % 3 for n, s in enumerate(data.y)]
    weights = [1 + n % 2 / 2 for n in range(len(data.y))]
    setting = [*zip(*data.X), [1] * len(y)][: 2 + intercept], y, weights, 0.75, intercept
    problem = (
        MultinomialProblem(Design.of_columns(setting[0]), *setting[1:], 3)
        if multinomial
        else LogisticProblem(Design.of_columns(setting[0]), *setting[1:])
    )
    h, way = 2.0**-17, way[: problem.size]
    here, up, down = ([t / 4 + k * h * d for t, d in zip(theta, way)] for k in (0, 1, -1))
    P_up, P_down = (problem.primal(t, problem.margins(t)) for t in (up, down))
    g, g_up, g_down = (problem.gradient(t, problem.margins(t)) for t in (here, up, down))
    # A central difference is off by h^2 / 6 of the third derivative, and by rounding over h.
    # A margin moves at a rate below 2 (2 * 6 + 1) = 26, and no weighted sum passes 400.
    bound = h * h / 6 * sum(weights) * 26**4 + 20 * EPS * 400 / h
    assert abs((P_up - P_down) / (2 * h) - inner(g, way)) <= bound
    for row, a, b in zip(problem.hessian(problem.margins(here)), g_up, g_down):
        assert abs((a - b) / (2 * h) - inner(row, way)) <= bound


@theorem
def test_kernels_are_inner_products():
    """basis; holds
    The linear and polynomial kernels equal the inner products of their feature maps.
    """
    x, z = points(2, 2)
    kernel = Polynomial(size(degree=either(1, 2, 3)), positive("gamma"), at_least_zero("coef0"))
    assert Linear()(x, z) == inner(x, z)
    assert kernel(x, z) == (kernel.gamma * inner(x, z) + kernel.coef0) ** kernel.degree
    assert kernel(x, z) == inner(kernel.features(x), kernel.features(z))
    assert (len(kernel.features(x)), len(x)) == (kernel.dimension(2), Linear().dimension(2))


def test_kernels_are_inner_products_example():
    assert Polynomial()([1, 2], [3, 4]) == 11**3 and RBF()([0], [1]) == RBF(1.0)([0], [1])


@given(
    vectors(2),
    vectors(2),
    st.integers(1, 4),
    st.sampled_from([Fraction(1, 4), 1, 3]),
    st.sampled_from([0, Fraction(1, 2), 5]),
)
def test_kernels_are_inner_products_sampled(x, z, degree, gamma, coef0):
    kernel = Polynomial(degree, gamma, coef0)
    assert Linear()(x, z) == Custom(inner)(x, z) == inner(x, z)
    assert kernel(x, z) == (gamma * inner(x, z) + coef0) ** degree
    assert [*kernel_row(kernel, x, [z]), *kernel_row(Linear(), x, [z])] == [
        kernel(x, z),
        inner(x, z),
    ]
    u, v = kernel.features(x), kernel.features(z)
    assert len(u) == comb(degree + 1 + bool(coef0), degree)
    # A term has 2 (degree + 1) factors, each rounded up to 3 times, and then there is the sum.
    size = inner([*map(abs, u)], [*map(abs, v)])
    assert abs(inner(u, v) - kernel(x, z)) <= (3 * (degree + 1) + len(u)) * EPS * size


@given(any_data(), vectors(20), st.integers(1, 3), st.sampled_from([0.25, 0.5, 3.0]))
def test_kernels_are_semidefinite(data, a, degree, gamma):
    """basis; holds
    a' K a >= 0: exactly for the polynomial kernels, and for RBF to the rounding of its entries.
    """
    a = a[: len(data.X)]
    for kernel in (Linear(), Polynomial(degree, Fraction(gamma), 1)):
        assert inner(a, [inner(row, a) for row in gram(kernel, data.X)]) >= 0
    K = gram(RBF(gamma), data.X)
    assert [kernel_row(RBF(gamma), x, data.X) for x in data.X] == K
    for (i, x), (j, z) in product(enumerate(data.X), repeat=2):
        with sixty_digits():
            truth = (-Decimal(gamma) * sum((u - v) ** 2 for u, v in zip(x, z))).exp()
        assert error(K[i][j], truth) <= 5 * EPS  # as docs/certificates.md derives
    assert (
        inner(a, [inner([*map(Fraction, row)], a) for row in K]) >= -5 * EPS * sum(map(abs, a)) ** 2
    )


@given(any_data(2), vectors(2))
def test_lda_is_linear(data, x):
    """basis; holds
    LDA's log-odds are (x - midpoint)' S^-1 (mean_1 - mean_0) plus the log-odds of the priors.
    """
    corners = [[0, 0], [1, 0], [0, 1], [1, 1]]  # they give the scatter eigenvalues of 1 or more
    X, y = data.X + corners, data.y + [1] * 4
    means = {
        c: [Fraction(sum(v), len(v)) for v in zip(*(x for x, s in zip(X, y) if s == c))]
        for c in (-1, 1)
    }
    columns = [[row[j] - means[c][j] for row, c in zip(X, y)] for j in (0, 1)]
    (a, b), (_, d) = ([inner(u, v) / (len(y) - 2) for v in columns] for u in columns)
    u, v = (p - q for p, q in zip(means[1], means[-1]))
    w = [(d * u - b * v) / (a * d - b * b), (a * v - b * u) / (a * d - b * b)]
    truth = inner(w, [x_j - (p + q) / 2 for x_j, p, q in zip(x, means[1], means[-1])])
    # Each squared distance is below 2 * 9^2 * n, and S^-1 is off by its condition number,
    # at most the trace of the scatter, times some 20 roundings.
    bound = 20 * EPS * float((a + d) * len(y)) * 2 * 81 * len(y)
    score = LinearDiscriminant().fit(X, y).decision_function([x])[0]
    assert abs(score - truth - log(y.count(1) / y.count(-1))) <= bound


@pytest.mark.parametrize(
    "kind", [NaiveBayes, LinearDiscriminant, QuadraticDiscriminant, KernelDensityClassifier]
)
@given(any_data(1), small)
def test_densities_integrate_to_one(kind, data, x):
    """basis; holds
    Each normal density integrates to 1, and the probabilities are the textbook's posterior.
    """
    model = kind().fit([*data.X, *[[-3], [0], [3]] * 2], [*data.y, -1, -1, -1, 1, 1, 1])
    densities = {
        c: lambda x, d=d: exp(d.log_density([x]))
        for c, d in zip((-1, 1), model_of(model).predictor.densities)
    }
    # No deviation is below 1/2 or above 5. Steps of 1/4 then leave e^-79, and the tails e^-65.
    for density in densities.values():
        assert abs(math.fsum(density(k / 4) / 4 for k in range(-240, 241)) - 1) <= 100 * EPS
    P = posterior(x, dict(zip((-1, 1), model.priors_)), densities)
    assert model.predict_proba([[x]]) == [pytest.approx([P[-1], P[1]], abs=100 * EPS)]


@given(vectors(3, st.integers(0, 5)), st.sampled_from([0.5, 1, 3]))
def test_counted_densities_sum_to_one(totals, smoothing):
    """basis; holds
    Over all rows that it can give, each counted density sums to 1.
    """
    singles = [[int(i == j) for j in range(3)] for i in range(3)]
    for plane, rows in [
        (bernoulli(totals, 5, smoothing), product((0, 1), repeat=3)),
        (multinomial(totals, smoothing), singles),
        (categorical(totals, 16, smoothing), [[0, 0, 0], *singles]),
    ]:  # Each has under 12 logarithms, all smaller than 4.
        assert abs(math.fsum(exp(plane.value(x)) for x in rows) - 1) <= 48 * EPS


@theorem
def test_votes_go_to_the_winner():
    """basis; holds
    A class's tally is within 1/3 of its wins, so the scores can break a tie and do no more.
    """
    f, k = vector("f", size(classes=3)), either(0, 1, 2)
    wins = [j if f_ij > 0 else i for (i, j), f_ij in zip([(0, 1), (0, 2), (1, 2)], f)]
    total = [-f[0] - f[1], f[0] - f[2], f[1] + f[2]][k]
    assert 3 * (vote_scores(f, 3)[k] - wins.count(k)) * (abs(total) + 1) == total


@theorem
def test_solve_solves():
    """basis; holds
    Elimination gives the x with A x = b, and gives none only if A is singular.
    """
    A, b = points(2, 2), vector("b", 2)
    x = solve(A, b)
    if x is None:
        assert A[0][0] * A[1][1] - A[0][1] * A[1][0] == 0
    else:
        assert [inner(row, x) for row in A] == b
