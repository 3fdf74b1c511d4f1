"""What the algorithms rest on: accuracy, derivatives, convexity and kernels."""

from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import product
from math import comb, inf, log, nan, ulp

import pytest
from hypothesis import strategies as st

from refclf import (
    Hyperplane,
    InputError,
    LinearDiscriminant,
    bayes_decision,
    cross_entropy,
    cross_entropy_from_logit,
    expected_loss,
    expit,
    hinge,
    kl_divergence,
    logit,
    softmax,
    softplus,
)
from refclf.kernels import RBF, Custom, Linear, Polynomial, gram
from refclf.solvers.design import Design
from refclf.solvers.logistic.problem import LogisticProblem, MultinomialProblem
from refclf.textbook.links import log_sum_exp
from refclf.textbook.losses import (
    cross_entropy_derivative,
    cross_entropy_from_logit_derivative,
    hinge_subgradient,
)

from .exact import (
    ENOUGH_P,
    ENOUGH_T,
    EPS,
    TINY,
    Log,
    error,
    exact_logarithms,
    inner,
    sixty_digits,
    true_expit,
    true_softplus,
)
from .strategies import any_data, finite, for_all, rationals, small, vectors

LANDMARKS = [
    sign * f
    for sign in (1, -1)
    for f in (0.0, 1e-300, 0.3, 0.7, 1.5, 20.0, 37.0, 709.0, 740.0, 746.0, 1e308)
]


def test_links_are_accurate():
    """basis; holds; floats within a derived bound
    expit, softplus and the cross-entropy of a logit are right to 3 EPS, for all finite doubles.
    """

    def check(f):
        # exp and log1p each lose at most EPS, and each addition or division half of that.
        pairs = [(expit(f), true_expit(f)), (softplus(f), true_softplus(f))]
        pairs += [(cross_entropy_from_logit(f, y), true_softplus((1 - 2 * y) * f)) for y in (0, 1)]
        pairs += [(-cross_entropy_from_logit_derivative(f, 1), true_expit(-f))]
        assert all(error(value, truth) <= 3 * EPS * float(truth) + TINY for value, truth in pairs)

    for_all(st.one_of(finite, st.floats(-750, 750)))(check)
    for f in LANDMARKS:
        check(f)


def test_logit_is_accurate():
    """basis; holds; floats within a derived bound
    logit is right to 3 EPS of its own size, even next to p = 1/2, where it is tiny.
    """

    def check(p):
        with sixty_digits():
            truth = (Decimal(p) / (1 - Decimal(p))).ln()
        # The argument of the log is off by EPS at most, and the log at most doubles that.
        assert error(logit(p), truth) <= 3 * EPS * abs(float(truth))

    for_all(st.floats(1e-300, 1, exclude_max=True))(check)
    for p in (1e-300, 1e-9, 0.01, 0.3, 0.5 - 1e-9, 0.5, 0.5 + ulp(0.5), 0.5 + 1e-9, 0.7, 1 - 1e-9):
        check(p)
    assert (logit(0.0), logit(1.0)) == (-inf, inf)


def test_softmax_extends_expit():
    """basis; holds; floats within a derived bound
    softmax and log_sum_exp follow their definitions at any offset, with no overflow.
    """

    @for_all(
        st.lists(st.integers(-60, 60), min_size=1, max_size=4), st.sampled_from([0, 5000, -5000])
    )
    def _(halves, offset):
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

    assert softmax([inf, 0.0]) == softmax([0.0, -inf]) == [1, 0]
    assert (log_sum_exp([inf, inf]), log_sum_exp([-inf, -inf])) == (inf, -inf)


@exact_logarithms()
def test_loss_derivatives():
    """basis; holds; exact for all values
    Each derivative of the cross-entropy is that of its loss.
    """
    # If e^L = g, then L' = g' / g. Here g or 1 / g is linear, so one difference gives g' exactly.
    for p, y in product(ENOUGH_P, (0, 1)):
        mass, at_half = (1 / cross_entropy(q, y).t for q in (p, p / 2))
        assert cross_entropy_derivative(p, y) == -(mass - at_half) / (p / 2) / mass
    for t, y in product(ENOUGH_T, (0, 1)):
        s = 1 - 2 * y  # e^L is linear in u = t^s, and du/df = s u
        g, doubled = (cross_entropy_from_logit(Log(t * k), y).t for k in (1, Fraction(2) ** s))
        assert cross_entropy_from_logit_derivative(Log(t), y) == s * (doubled - g) / g
    assert [cross_entropy_derivative(p, y) for p in (0, 1) for y in (0, 1)] == [1, -inf, inf, -1]


def test_losses_are_convex():
    """basis; holds; exact on generated cases
    The hinge, and the cross-entropy of a logit, lie below their chords.
    """

    @for_all(rationals, rationals, st.sampled_from(ENOUGH_T), st.sampled_from(ENOUGH_T))
    def _(a, b, s, t):
        assert 2 * hinge((a + b) / 2) <= hinge(a) + hinge(b)
        with exact_logarithms():
            for y in (0, 1):
                middle, *ends = (cross_entropy_from_logit(Log(u), y) for u in (s * t, s * s, t * t))
                assert 2 * middle <= sum(ends)


def test_subgradient_inequality():
    """basis; holds; exhaustive
    The hinge lies above each of its tangents: at the kink, and on a grid to either side.
    """
    for m, other in product([Fraction(k, 4) for k in range(-8, 13)], repeat=2):
        assert hinge(other) >= hinge(m) + hinge_subgradient(m) * (other - m)


def test_logistic_gradient():
    """basis; holds; floats within a derived bound
    The gradient is the slope of the objective, and the Hessian that of the gradient.
    """

    @for_all(
        any_data(2), vectors(6, small), vectors(6, st.integers(-1, 1)), st.booleans(), st.booleans()
    )
    def _(data, theta, way, intercept, multinomial):
        y, weights = (
            [(n if multinomial else s > 0) % 3 for n, s in enumerate(data.y)],
            [1 + n % 2 / 2 for n in range(len(data.y))],
        )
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


def test_kernels_are_inner_products():
    """basis; holds; floats within a derived bound
    The linear and polynomial kernels equal the inner products of their feature maps.
    """

    @for_all(
        vectors(2),
        vectors(2),
        st.integers(1, 4),
        st.sampled_from([Fraction(1, 4), 1, 3]),
        st.sampled_from([0, Fraction(1, 2), 5]),
    )
    def _(x, z, degree, gamma, coef0):
        kernel = Polynomial(degree, gamma, coef0)
        assert Linear()(x, z) == Custom(inner)(x, z) == inner(x, z)
        assert kernel(x, z) == (gamma * inner(x, z) + coef0) ** degree
        u, v = kernel.features(x), kernel.features(z)
        assert len(u) == comb(degree + 1 + bool(coef0), degree)
        # A term has 2 (degree + 1) factors, each rounded up to 3 times, and then there is the sum.
        size = inner([*map(abs, u)], [*map(abs, v)])
        assert abs(inner(u, v) - kernel(x, z)) <= (3 * (degree + 1) + len(u)) * EPS * size

    assert Polynomial()([1, 2], [3, 4]) == 11**3 and RBF()([0], [1]) == RBF(1.0)([0], [1])


def test_kernels_are_semidefinite():
    """basis; holds; floats within a derived bound
    a' K a >= 0: exactly for the polynomial kernels, and for RBF to the rounding of its entries.
    """

    @for_all(any_data(), vectors(10), st.integers(1, 3), st.sampled_from([0.25, 0.5, 3.0]))
    def _(data, a, degree, gamma):
        a = a[: len(data.X)]
        for kernel in (Linear(), Polynomial(degree, Fraction(gamma), 1)):
            assert inner(a, [inner(row, a) for row in gram(kernel, data.X)]) >= 0
        K = gram(RBF(gamma), data.X)
        for (i, x), (j, z) in product(enumerate(data.X), repeat=2):
            with sixty_digits():
                truth = (-Decimal(gamma) * sum((u - v) ** 2 for u, v in zip(x, z))).exp()
            assert error(K[i][j], truth) <= 5 * EPS  # as docs/certificates.md derives
        assert (
            inner(a, [inner([*map(Fraction, row)], a) for row in K])
            >= -5 * EPS * sum(map(abs, a)) ** 2
        )


def test_lda_is_linear():
    """basis; holds; floats within a derived bound
    LDA's log-odds are (x - midpoint)' S^-1 (mean_1 - mean_0) plus the log-odds of the priors.
    """

    @for_all(any_data(2), vectors(2))
    def _(data, x):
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


def test_formulas_keep_to_their_domains():
    """basis; holds; exhaustive
    Each formula refuses each way of leaving its domain, and answers just inside it.
    """
    below, above, many = -TINY, 1 + EPS, [1] + [0] * 299
    plane = Hyperplane([1, 2])
    outside = [
        *(partial(logit, p) for p in (below, above, nan)),
        *(
            partial(f, p, 1)
            for f in (cross_entropy, cross_entropy_derivative)
            for p in (below, above)
        ),
        *(
            partial(f, 0.5, y)
            for y in (-1, 2)
            for f in (
                cross_entropy,
                cross_entropy_derivative,
                cross_entropy_from_logit,
                cross_entropy_from_logit_derivative,
            )
        ),
        *(
            partial(kl_divergence, *pair)
            for q in ([1], [1, 0, 0], [0.5, 0.49999], [0.5, 0.50001], [2, -1])
            for pair in ((q, [0.5, 0.5]), ([0.5, 0.5], q))
        ),
        *(
            partial(f, x)
            for x in ([1], [1, 2, 3])
            for f in (plane.value, partial(Linear(), [1, 2]))
        ),
        *(
            partial(plane.slacks, [[0, 0]] * n, y)
            for n, y in [(0, []), (1, [1, 1]), (2, [1]), (1, [0]), (1, [2]), (1, [-2])]
        ),
        *(partial(Custom(lambda x, z, k=k: k), [1], [1]) for k in (None, nan, inf)),
        *(partial(Polynomial(2, *settings).features, [1]) for settings in ((-0.5, 1), (1, -0.5))),
        partial(softmax, []),
        partial(bayes_decision, {}),
        partial(expected_loss, 0, {0: 1}, [[]]),
        partial(expected_loss, 0, {0: 1}, [5]),
        Hyperplane([0, 0]).normalized,
    ]
    for call in outside:
        with pytest.raises(InputError):
            call()
    assert (
        kl_divergence(many, many) == 0 and abs(kl_divergence([0.5, 0.5 + 5e-7], [0.5, 0.5])) < 1e-6
    )
    assert Hyperplane(many).value(many) == Linear()(many, many) == 1
    assert Hyperplane([1]).separates([[1]] * 300, [1] * 300)
    assert softmax([float("inf"), float("inf")]) == [0.5, 0.5]
    assert (
        len(
            {
                Linear(),
                Linear(),
                RBF(),
                RBF(),
                Polynomial(),
                Polynomial(),
                Custom(inner),
                Custom(inner),
            }
        )
        == 4
    )
