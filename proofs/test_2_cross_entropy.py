"""4.2.1: cross-entropy, expit and logit, and the generative view."""

import math
from decimal import Decimal
from fractions import Fraction
from math import comb, inf, nextafter

from hypothesis import example, given
from hypothesis import strategies as st

from refclf import (
    Hyperplane,
    NaiveBayes,
    bayes_decision,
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

from .exact import EPS, TINY, error, inner, signed, sixty_digits, true_softplus
from .strategies import any_data, distributions, scores, vectors, with_plane
from .symbolic import derivative, exp, log
from .theorems import (
    any_plane,
    assume,
    at_least_zero,
    distribution,
    either,
    points,
    probability,
    real,
    theorem,
    vector,
)

LOWEST, HIGHEST = -745.1332191019411, 36.7368005696771  # -1075 log 2 and 53 log 2
in_range = st.one_of(scores, scores, st.floats(LOWEST, HIGHEST)).map(lambda f: min(f, HIGHEST))
LOG_2 = math.log(2)


@theorem
def test_ce_nll():
    """4.2.1; holds; proved for all reals
    The cross-entropy is minus the log of the Bernoulli mass p^y (1 - p)^(1 - y).
    """
    p, y = probability("p"), either(0, 1)
    assert cross_entropy(p, y) == -log(p**y * (1 - p) ** (1 - y))


def test_ce_nll_example():
    assert [cross_entropy(p, y) for p in (0.0, 1.0) for y in (0, 1)] == [0, inf, inf, 0]


@theorem
def test_ce_expanded():
    """4.2.1; holds; proved for all reals
    It equals -y log p - (1 - y) log(1 - p).
    """
    p, y = probability("p"), either(0, 1)
    assert cross_entropy(p, y) == -y * log(p) - (1 - y) * log(1 - p)


@given(st.floats(-700, -0.001).map(math.exp))
@example(TINY)
def test_ce_expanded_sampled(p):
    """Even for a tiny p each loss is one logarithm of an exact number, so right to EPS."""
    with sixty_digits():
        truths = [-(1 - Decimal(p)).ln() if p > 1e-25 else Decimal(p), -Decimal(p).ln()]
    assert all(error(cross_entropy(p, y), truths[y]) <= EPS * float(truths[y]) for y in (0, 1))


@theorem
def test_ce_log_odds():
    """4.2.1; holds; proved for all reals
    It equals -y Logit(p) - log(1 - p).
    """
    p, y = probability("p"), either(0, 1)
    assert cross_entropy(p, y) == -y * logit(p) - log(1 - p)


@theorem
def test_ce_kl():
    """4.2.1; holds; proved for all reals, 2 classes
    If labels follow q, the mean cross-entropy of p is H(q) + KL(q || p), least at p = q.
    """
    q, p = probability("q"), probability("p")
    mean = (1 - q) * cross_entropy(p, 0) + q * cross_entropy(p, 1)
    assert mean == entropy([1 - q, q]) + kl_divergence([1 - q, q], [1 - p, p])
    assert derivative(mean, p) == (p - q) / p / (1 - p)  # it falls until p = q, and then rises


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
    """4.2.1; holds; proved for all reals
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
    """4.2.1; holds; proved for all reals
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
    bound = EPS * (4 + abs(f) + math.exp(f)) + math.exp(-f - 1074 * LOG_2)
    assert abs(logit(expit(f)) - f) <= bound


@theorem
def test_ce_substitution():
    """4.2.1; wrong; refuted, then proved for all reals
    Printed: CE = -y Logit(Expit(f)) + log(1 - Expit(f)). The plus should be a minus.
    """
    f, y = real("f"), either(0, 1)
    p = expit(f)
    assert cross_entropy(p, y) == -y * logit(p) - log(1 - p)


def test_ce_substitution_counterexample():
    p, y = expit(0), 1
    assert (cross_entropy(p, y), -y * logit(p) + math.log(1 - p)) == (LOG_2, -LOG_2)


@theorem
def test_ce_step_2():
    """4.2.1; wrong; refuted, then proved for all reals
    Printed: CE = -y f + log(1 - e^f / (1 + e^f)). The step is sound, but keeps the wrong sign.
    """
    f, y = real("f"), either(0, 1)
    p = expit(f)
    printed = -y * f + log(1 - exp(f) / (1 + exp(f)))
    assert printed == -y * logit(p) + log(1 - p)  # it follows from the line before
    assert cross_entropy(p, y) == -y * f - log(1 - exp(f) / (1 + exp(f)))


def test_ce_step_2_counterexample():
    f, y = 0, 1
    assert cross_entropy(expit(f), y) == LOG_2 != -y * f + math.log(1 - expit(f))


@theorem
def test_ce_simplification():
    """4.2.1; wrong; refuted, then proved for all reals
    Printed: CE = -y f - log(1 + e^f). It is -y f + log(1 + e^f), or log(1 + e^-(2y-1)f).
    """
    f, y = real("f"), either(0, 1)
    p = expit(f)
    assert (
        cross_entropy(p, y)
        == -y * logit(p) - log(1 - p)  # here the notes turn the minus into a plus
        == -y * f - log(1 - exp(f) / (1 + exp(f)))
        == -y * f - log(1 / (1 + exp(f)))
        == -y * f + log(1 + exp(f))
        == log(1 + exp(-(2 * y - 1) * f))
        == cross_entropy_from_logit(f, y)
    )
    printed = -y * f - log(1 + exp(f))
    assert cross_entropy(p, y) - printed == 2 * log(1 + exp(f)) > 0  # it is wrong at every f


def test_ce_simplification_counterexample():
    assert cross_entropy(expit(0), 1) == LOG_2 != -1 * 0 - math.log(1 + math.exp(0))
    # In doubles even the corrected form cancels, which is why refclf evaluates the last line.
    assert -40 + math.log(1 + math.exp(40)) == 0 < cross_entropy_from_logit(40, 1)


# In doubles the way through p carries p's rounding.
@given(in_range)
def test_ce_simplification_sampled(f):
    for y, lost_in_p in ((0, EPS * math.exp(f)), (1, math.exp(-f - 1074 * LOG_2))):
        loss = cross_entropy_from_logit(f, y)
        assert abs(cross_entropy(expit(f), y) - loss) <= EPS * (2 + 4 * loss) + lost_in_p


@theorem
def test_logistic_loss():
    """4.2.1; wrong; refuted, then proved for all reals, N = 2, p = 2
    Printed: the loss is -y beta.x - log(1 + e^beta.x). Again the second sign is a plus.
    """
    X, y, plane, lam = points(2, 2), [0, 1], any_plane(2), at_least_zero("lam")
    f = [plane.intercept + inner(plane.coef, x) for x in X]
    loss = sum(-y_n * f_n + log(1 + exp(f_n)) for y_n, f_n in zip(y, f))
    assert logistic_objective(plane, X, y) == loss
    assert logistic_objective(plane, X, y, lam) == loss + lam * inner(plane.coef, plane.coef)


def test_logistic_loss_counterexample():
    assert logistic_objective(Hyperplane([0]), [[1]], [1]) == LOG_2 != -0 - math.log(1 + 1)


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


@theorem
def test_generative_argmax():
    """4.2.1; holds; proved for all reals, 2 classes
    The posterior, the posterior times P(x), and likelihood times prior have one argmax.
    """
    prior, density = distribution("prior", 2), vector("density", 2, at_least_zero)
    joint = signed(density, prior)
    assume(sum(joint) > 0)
    P = posterior("x", dict(enumerate(prior)), {c: lambda x, c=c: density[c] for c in (0, 1)})
    assert [P[c] * sum(joint) for c in (0, 1)] == joint
    assert (P[1] - P[0]) * sum(joint) == joint[1] - joint[0]  # so they are in the same order


def test_generative_argmax_example():
    # Where the densities are equal, a fitted classifier follows the prior.
    for priors, best in (([0.4, 0.6], "b"), ([0.6, 0.4], "a")):
        model = NaiveBayes(priors=priors).fit([[-3], [-1], [1], [3]], ["a", "a", "b", "b"])
        assert model.predict([[0]]) == [best]


@given(distributions(3, least=1), vectors(3, distributions(2, least=1)))
def test_generative_argmax_sampled(prior, likelihood):
    for x in (0, 1):
        joint = [likelihood[c][x] * prior[c] for c in range(3)]
        posterior = {c: joint[c] / sum(joint) for c in range(3)}
        best = bayes_decision(posterior)
        assert best == max(posterior, key=lambda c: posterior[c] * sum(joint))
        assert best == joint.index(max(joint))


@theorem
def test_prior_frequency():
    """4.2.1; holds; proved for all reals, N = 8
    The share of the rows in a class has mean p and variance p (1 - p) / N.
    """
    N, p = 8, probability("p")
    shares = [class_frequencies([Fraction(k), N - k])[0] for k in range(N + 1)]
    chances = [comb(N, k) * p**k * (1 - p) ** (N - k) for k in range(N + 1)]
    assert inner(chances, shares) == p
    assert inner(chances, [(share - p) ** 2 for share in shares]) == p * (1 - p) / N
