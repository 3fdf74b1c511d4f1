"""4.2.1: cross-entropy, expit and logit, and the generative view.

Under `exact_logarithms`, refclf's own functions run on f = log t without rounding. Each
identity is then rational in t, so holding at `ENOUGH_T` proves it for every real f.
"""

from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import comb, exp, inf, log, nextafter

from hypothesis import strategies as st

from refclf import (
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
from refclf.textbook.generative import class_frequencies
from refclf.textbook.losses import entropy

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
    true_softplus,
)
from .strategies import any_data, distributions, for_all, vectors, with_plane

LOWEST, HIGHEST = -745.1332191019411, 36.7368005696771  # -1075 log 2 and 53 log 2


@exact_logarithms()
def test_ce_nll():
    """4.2.1; holds; exact for all values
    The cross-entropy is minus the log of the Bernoulli mass p^y (1 - p)^(1 - y).
    """
    for p, y in product(ENOUGH_P, (0, 1)):
        assert cross_entropy(p, y) == -Log(p**y * (1 - p) ** (1 - y))
    assert [cross_entropy(p, y) for p in (0.0, 1.0) for y in (0, 1)] == [0, inf, inf, 0]


@exact_logarithms()
def test_ce_expanded():
    """4.2.1; holds; exact for all values
    It equals -y log p - (1 - y) log(1 - p).
    """
    for p, y in product(ENOUGH_P, (0, 1)):
        assert cross_entropy(p, y) == -y * Log(p) - (1 - y) * Log(1 - p)


@exact_logarithms()
def test_ce_log_odds():
    """4.2.1; holds; exact for all values
    It equals -y Logit(p) - log(1 - p).
    """
    for p, y in product(ENOUGH_P, (0, 1)):
        assert cross_entropy(p, y) == -y * logit(p) - Log(1 - p)


def test_ce_kl():
    """4.2.1; holds; floats within a derived bound
    If labels follow q, the mean cross-entropy of p is H(q) + KL(q || p), least at p = q.
    """

    @for_all(distributions(2), distributions(2, least=1))
    def _(q, p):
        mean = sum(q[y] * cross_entropy(p[1], y) for y in (0, 1))
        # Six logarithms, each below log 14 < 3 and within 4 roundings of the truth.
        bound = 6 * 3 * 4 * EPS
        assert abs(mean - entropy(q) - kl_divergence(q, p)) <= bound
        assert kl_divergence(q, p) >= 2 * (q[1] - p[1]) ** 2 - bound  # Pinsker's inequality
        assert kl_divergence(q, q) == 0

    assert kl_divergence([0.5, 0.5], [1, 0]) == inf
    assert kl_divergence([1, 0], [0.5, 0.5]) == log(2)


def test_expit_range():
    """4.2.1; holds; exact for all values
    Expit(f) is t / (1 + t) with t = e^f > 0, so it lies in (0, 1). Doubles give out at the ends.
    """
    with exact_logarithms():
        assert all(0 < expit(Log(t)) == t / (1 + t) < 1 for t in ENOUGH_T)

    @for_all(st.floats(LOWEST, HIGHEST))
    def _(f):
        assert 0 < expit(f) < 1

    assert expit(LOWEST) > 0 and expit(HIGHEST) < 1
    assert (expit(nextafter(LOWEST, -inf)), expit(nextafter(HIGHEST, inf))) == (0, 1)


def test_logit_inverse():
    """4.2.1; holds; exact for all values
    Logit(Expit(f)) = f and Expit(Logit(p)) = p. In doubles, within the bound derived below.
    """
    with exact_logarithms():
        assert all(logit(expit(Log(t))) == Log(t) for t in ENOUGH_T)
        assert all(expit(logit(p)) == p for p in ENOUGH_P)

    # A relative error d in p moves the logit by d / (1 - p) = d (1 + e^f). The last log adds
    # EPS |f|. A subnormal p is off by TINY, which costs TINY / p.
    def is_within_bound(f):
        return abs(logit(expit(f)) - f) <= EPS * (4 + abs(f) + exp(f)) + exp(-f - 1074 * log(2))

    @for_all(st.floats(LOWEST, HIGHEST))
    def _(f):
        assert is_within_bound(f)

    assert all(is_within_bound(k / 16) for k in range(-745 * 16, 36 * 16))
    assert abs(logit(expit(30)) - 30) > 1e-4  # the term e^f is needed
    assert (logit(expit(-746)), logit(expit(37))) == (-inf, inf)  # and out here nothing is left


@exact_logarithms()
def test_ce_substitution():
    """4.2.1; wrong; refuted, then exact for all values
    Printed: CE = -y Logit(Expit(f)) + log(1 - Expit(f)). The plus should be a minus.
    """
    for y in (0, 1):
        p = expit(Log(1))  # f = 0
        assert cross_entropy(p, y) == Log(2) != -y * logit(p) + Log(1 - p) == -Log(2)
    for t, y in product(ENOUGH_T, (0, 1)):
        p = expit(Log(t))
        assert cross_entropy(p, y) == -y * logit(p) - Log(1 - p)


@exact_logarithms()
def test_ce_step_2():
    """4.2.1; wrong; refuted, then exact for all values
    Printed: CE = -y f + log(1 - e^f / (1 + e^f)). The step is sound, but keeps the wrong sign.
    """
    for t, y in product(ENOUGH_T, (0, 1)):
        f, p = Log(t), expit(Log(t))
        printed = -y * f + Log(1 - t / (1 + t))
        assert printed == -y * logit(p) + Log(1 - p) != cross_entropy(p, y)
        assert cross_entropy(p, y) == -y * f - Log(1 - t / (1 + t))


def test_ce_simplification():
    """4.2.1; wrong; refuted, then exact for all values
    Printed: CE = -y f - log(1 + e^f). It is -y f + log(1 + e^f), or log(1 + e^-(2y-1)f).
    """
    with exact_logarithms():
        for t, y in product(ENOUGH_T, (0, 1)):
            f, p = Log(t), expit(Log(t))
            assert (
                cross_entropy(p, y)
                == -y * logit(p) - Log(1 - p)  # here the notes turn the minus into a plus
                == -y * f - Log(1 - t / (1 + t))
                == -y * f - Log(1 / (1 + t))
                == -y * f + Log(1 + t)
                == Log(1 + t ** -(2 * y - 1))
                == cross_entropy_from_logit(f, y)
            )
            printed = -y * f - Log(1 + t)
            assert cross_entropy(p, y) - printed == 2 * Log(1 + t) > 0  # wrong at every f
            if y == 0 or t >= 1:
                assert printed < 0  # no loss can be

    # In doubles the way through p carries p's rounding, as in the round trip above.
    @for_all(st.floats(LOWEST, HIGHEST))
    def _(f):
        for y, lost_in_p in ((0, EPS * exp(f)), (1, exp(-f - 1074 * log(2)))):
            loss = cross_entropy_from_logit(f, y)
            assert abs(cross_entropy(expit(f), y) - loss) <= EPS * (2 + 4 * loss) + lost_in_p

    # The corrected textbook form cancels, which is why refclf evaluates the last line.
    assert -40 + log(1 + exp(40)) == 0 < cross_entropy_from_logit(40, 1)


def test_logistic_loss():
    """4.2.1; wrong; refuted, then floats within a derived bound
    Printed: the loss is -y beta.x - log(1 + e^beta.x). Again the second sign is a plus.
    """
    at_zero = LogisticProblem(Design([[1.0]]), [1], [1.0], 0.0, False)
    assert at_zero.primal([0.0], at_zero.margins([0.0])) == log(2) != -0 - log(1 + exp(0))

    @for_all(with_plane(any_data()))
    def _(case):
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


def test_generative_argmax():
    """4.2.1; holds; exact on generated cases
    The posterior, the posterior times P(x), and likelihood times prior have one argmax.
    """

    @for_all(distributions(3, least=1), vectors(3, distributions(2, least=1)))
    def _(prior, likelihood):
        for x in (0, 1):
            joint = [likelihood[c][x] * prior[c] for c in range(3)]
            posterior = {c: joint[c] / sum(joint) for c in range(3)}
            best = bayes_decision(posterior)
            assert best == max(posterior, key=lambda c: posterior[c] * sum(joint))
            assert best == joint.index(max(joint))

    # Where the densities are equal, a fitted classifier follows the prior.
    for priors, best in (([0.4, 0.6], "b"), ([0.6, 0.4], "a")):
        model = NaiveBayes(priors=priors).fit([[-3], [-1], [1], [3]], ["a", "a", "b", "b"])
        assert model.predict([[0]]) == [best]


def test_prior_frequency():
    """4.2.1; holds; exact for all values
    For N = 8 rows, the share in a class has mean p and variance p (1 - p) / N.
    """
    N = 8  # so that each share is exact as a double, and both sides are of degree 8 in p
    shares = [Fraction(class_frequencies([k, N - k])[0]) for k in range(N + 1)]
    for p in ENOUGH_P:
        chances = [comb(N, k) * p**k * (1 - p) ** (N - k) for k in range(N + 1)]
        assert inner(chances, shares) == p
        assert inner(chances, [(share - p) ** 2 for share in shares]) == p * (1 - p) / N
