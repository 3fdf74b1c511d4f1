"""4.2.1: cross-entropy, expit and logit, and the generative view."""

from decimal import Decimal
from fractions import Fraction
from functools import partial
from math import exp, inf, log, nextafter

from hypothesis import example, given
from hypothesis import strategies as st

from refclf import (
    Hyperplane,
    NaiveBayes,
    cross_entropy,
    cross_entropy_from_logit,
    expit,
    kl_divergence,
    logit,
)
from refclf.solvers.design import Design
from refclf.solvers.logistic.problem import LogisticProblem
from refclf.textbook import logistic_objective, posterior
from refclf.textbook.generative import class_frequencies
from refclf.textbook.losses import entropy
from refclf.theorems import assume, at_least_zero, either, positive, probability, real

from .any_size import any_class, any_vector, each_class, each_row, for_any_size, termwise
from .exact import EPS, TINY, error, inner, sixty_digits, square, true_softplus
from .premises import any_plane, class_distribution, given_that, outcomes, row_distribution
from .strategies import any_data, distributions, scores, with_plane
from .theorems import theorem

LOWEST, HIGHEST = -745.1332191019411, 36.7368005696771  # -1075 log 2 and 53 log 2
in_range = st.one_of(scores, scores, st.floats(LOWEST, HIGHEST)).map(lambda f: min(f, HIGHEST))
LOG_2 = log(2)


@theorem
def test_ce_nll():
    """4.2.1; holds
    The cross-entropy is minus the log of the Bernoulli mass p^y (1 - p)^(1 - y).
    """
    p, y = probability("p"), either(0, 1)
    assert cross_entropy(p, y) == -log(p**y * (1 - p) ** (1 - y))


def test_ce_nll_example():
    assert [cross_entropy(p, y) for p in (0.0, 1.0) for y in (0, 1)] == [0, inf, inf, 0]


@theorem
def test_ce_expanded():
    """4.2.1; holds
    It equals -y log p - (1 - y) log(1 - p).
    """
    p, y = probability("p"), either(0, 1)
    assert cross_entropy(p, y) == -y * log(p) - (1 - y) * log(1 - p)


@given(st.floats(-700, -0.001).map(exp))
@example(TINY)
def test_ce_expanded_sampled(p):
    """Even for a tiny p each loss is one logarithm of an exact number, so right to EPS."""
    with sixty_digits():
        truths = [-(1 - Decimal(p)).ln() if p > 1e-25 else Decimal(p), -Decimal(p).ln()]
    assert all(error(cross_entropy(p, y), truths[y]) <= EPS * float(truths[y]) for y in (0, 1))


@theorem
def test_ce_log_odds():
    """4.2.1; holds
    It equals -y Logit(p) - log(1 - p).
    """
    p, y = probability("p"), either(0, 1)
    assert cross_entropy(p, y) == -y * logit(p) - log(1 - p)


@for_any_size
def test_ce_kl():
    """4.2.1; holds
    If labels follow q, the mean cross-entropy of p is H(q) + KL(q || p), which is least at p = q.
    So where q is the sample's own distribution, the most likely p has the least KL divergence.
    """
    q, p = row_distribution("q"), row_distribution("p", positive)  # a row is a class

    def mean_loss(p):
        """The loss at class k is -log p_k. Minus this is the mean log-likelihood of q's sample."""
        return sum(q_k * cross_entropy(p_k, 1) for q_k, p_k in zip(q, p) if q_k > 0)

    assert termwise(kl_divergence(q, p)) >= sum(q) - sum(p)  # Gibbs: log u <= u - 1
    assert termwise(mean_loss(p)) == entropy(q) + kl_divergence(q, p)
    assert termwise(mean_loss(q)) == entropy(q)
    assert mean_loss(p) - mean_loss(q) == kl_divergence(q, p) >= 0


def test_ce_kl_example():
    assert kl_divergence([0.5, 0.5], [1, 0]) == inf
    assert kl_divergence([1, 0], [0.5, 0.5]) == LOG_2


@given(distributions(2), distributions(2, least=1))
def test_ce_kl_sampled(q, p):
    mean = sum(q[y] * cross_entropy(p[1], y) for y in (0, 1))
    # Six logarithms, each below log 14 < 3 and within 4 roundings of the truth.
    bound = 6 * 3 * 4 * EPS
    assert abs(mean - entropy(q) - kl_divergence(q, p)) <= bound
    assert kl_divergence(q, p) >= 2 * (q[1] - p[1]) ** 2 - bound  # Pinsker's inequality
    assert kl_divergence(q, q) == 0


@theorem
def test_expit_range():
    """4.2.1; holds
    Expit(f) = e^f / (1 + e^f) lies strictly between 0 and 1. Doubles give out at the ends.
    """
    f = real("f")
    assert 0 < expit(f) == exp(f) / (1 + exp(f)) < 1


def test_expit_range_example():
    assert expit(LOWEST) > 0 and expit(HIGHEST) < 1
    assert (expit(nextafter(LOWEST, -inf)), expit(nextafter(HIGHEST, inf))) == (0, 1)


@given(in_range)
def test_expit_range_sampled(f):
    assert 0 < expit(f) < 1


@theorem
def test_logit_inverse():
    """4.2.1; holds
    Logit(Expit(f)) = f and Expit(Logit(p)) = p.
    """
    f, p = real("f"), probability("p")
    assert logit(expit(f)) == f
    assert expit(logit(p)) == p


def test_logit_inverse_example():
    assert abs(logit(expit(30)) - 30) > 1e-4  # in doubles, the bound below needs its term e^f
    assert (logit(expit(-746)), logit(expit(37))) == (-inf, inf)  # and out here nothing is left


@given(in_range)
def test_logit_inverse_sampled(f):
    # A relative error d in p moves the logit by d / (1 - p) = d (1 + e^f). The last log adds
    # EPS |f|. A subnormal p is off by TINY, which costs TINY / p.
    bound = EPS * (4 + abs(f) + exp(f)) + exp(-f - 1074 * LOG_2)
    assert abs(logit(expit(f)) - f) <= bound


@theorem
def test_ce_substitution():
    """4.2.1; wrong
    Printed: CE = -y Logit(Expit(f)) + log(1 - Expit(f)). The plus should be a minus.
    """
    f, y = real("f"), either(0, 1)
    p = expit(f)
    assert cross_entropy_from_logit(f, y) == cross_entropy(p, y) == -y * logit(p) - log(1 - p)


def test_ce_substitution_counterexample():
    p, y = expit(0), 1
    assert (cross_entropy(p, y), -y * logit(p) + log(1 - p)) == (LOG_2, -LOG_2)


@theorem
def test_ce_step_2():
    """4.2.1; wrong
    Printed: CE = -y f + log(1 - e^f / (1 + e^f)). The step is sound, but keeps the wrong sign.
    """
    f, y = real("f"), either(0, 1)
    p = expit(f)
    printed = -y * f + log(1 - exp(f) / (1 + exp(f)))
    assert printed == -y * logit(p) + log(1 - p)  # it follows from the line before
    assert cross_entropy_from_logit(f, y) == -y * f - log(1 - exp(f) / (1 + exp(f)))


def test_ce_step_2_counterexample():
    f, y = 0, 1
    assert cross_entropy(expit(f), y) == LOG_2 != -y * f + log(1 - expit(f))


@theorem
def test_ce_simplification():
    """4.2.1; wrong
    Printed: CE = -y f - log(1 + e^f). It is -y f + log(1 + e^f), or log(1 + e^-(2y-1)f).
    """
    f, y = real("f"), either(0, 1)
    loss = cross_entropy(expit(f), y)
    assert loss - (-y * f - log(1 + exp(f))) == 2 * log(1 + exp(f)) > 0  # it is wrong at every f
    assert loss == log(1 + exp(-(2 * y - 1) * f))
    assert loss == cross_entropy_from_logit(f, y) == -y * f + log(1 + exp(f))


def test_ce_simplification_counterexample():
    assert cross_entropy(expit(0), 1) == LOG_2 != -1 * 0 - log(1 + exp(0))
    # In doubles even the corrected form cancels, which is why refclf evaluates the last line.
    assert -40 + log(1 + exp(40)) == 0 < cross_entropy_from_logit(40, 1)


# In doubles the way through p carries p's rounding.
@given(in_range)
def test_ce_simplification_sampled(f):
    for y, lost_in_p in ((0, EPS * exp(f)), (1, exp(-f - 1074 * LOG_2))):
        loss = cross_entropy_from_logit(f, y)
        assert abs(cross_entropy(expit(f), y) - loss) <= EPS * (2 + 4 * loss) + lost_in_p


@for_any_size
def test_logistic_loss():
    """4.2.1; wrong
    Printed: the loss is -y beta.x - log(1 + e^beta.x). Again the second sign is a plus.
    """
    X, y = each_row("X", any_vector), each_row("y", lambda name: either(0, 1))
    plane, lam = any_plane(), at_least_zero("lam")
    f = [plane.intercept + inner(plane.coef, x) for x in X]
    loss = sum(-y_n * f_n + log(1 + exp(f_n)) for y_n, f_n in zip(y, f))
    assert termwise(logistic_objective(plane, X, y, lam) - lam * square(plane.coef)) == loss


def test_logistic_loss_counterexample():
    assert logistic_objective(Hyperplane([0]), [[1]], [1]) == LOG_2 != -0 - log(1 + 1)


@given(with_plane(any_data()))
def test_logistic_loss_sampled(case):
    X, signs, plane = case
    y = [int(sign > 0) for sign in signs]
    problem = LogisticProblem(Design(X), y, [1.0] * len(y), 0.0, False)
    with sixty_digits():
        scores = [inner(plane.coef, x) for x in X]
        truth = sum(-y_n * Decimal(f) + true_softplus(f) for f, y_n in zip(scores, y))
    # The scores are integers. Each softplus is right to 3 EPS, and the sum rounds once.
    assert (
        error(problem.primal(plane.coef, problem.margins(plane.coef)), truth)
        <= 4 * EPS * float(truth) + TINY
    )


def constant(value, x):
    return value


@for_any_size
def test_generative_argmax():
    """4.2.1; holds
    The posterior, the posterior times P(x), and likelihood times prior have one argmax.
    """
    prior, density = class_distribution("prior"), each_class("density", at_least_zero)
    joint = {c: density[c] * prior[c] for c in prior}
    assume((P_x := sum(joint.values())) > 0)
    P = posterior("x", prior, {c: partial(constant, density[c]) for c in prior})
    assert all(P[c] * P_x == joint[c] for c in prior)
    a, b = any_class(), any_class()
    assert (P[a] >= P[b]) == (P[a] * P_x >= P[b] * P_x) == (joint[a] >= joint[b])


def test_generative_argmax_example():
    # Where the densities are equal, a fitted classifier follows the prior.
    for priors, best in (([0.4, 0.6], "b"), ([0.6, 0.4], "a")):
        model = NaiveBayes(priors=priors).fit([[-3], [-1], [1], [3]], ["a", "a", "b", "b"])
        assert model.predict([[0]]) == [best]


@for_any_size
def test_prior_frequency():
    """4.2.1; holds
    The share of N rows that are in a class has mean p and variance p (1 - p) / N. By induction.
    """
    p = probability("p")

    def moments(N, chances, counts):
        """E (share - p) and E (share - p)^2, times the total of the chances."""
        errors = [class_frequencies([k, N - k])[0] - p for k in counts]
        return inner(chances, errors), inner(chances, [error**2 for error in errors])

    assert moments(1, [1 - p, p], [Fraction(0), Fraction(1)]) == (0, p * (1 - p))
    N, chances, counts = outcomes(p)  # here a row is one way in which N draws can fall
    bias, variance = moments(N, chances, counts)
    given_that(bias == 0 and variance == p * (1 - p) / N)
    same, more = (moments(N + 1, chances, [k + drawn for k in counts]) for drawn in (0, 1))
    next_bias, next_variance = ((1 - p) * a + p * b for a, b in zip(same, more))
    assert termwise((N + 1) * next_bias) == N * bias
    assert termwise((N + 1) ** 2 * next_variance) == N**2 * variance + p * (1 - p) * sum(chances)
    assert (next_bias, next_variance) == (0, p * (1 - p) / (N + 1))
