"""Definitions that share no code with refclf's, and truths to sixty digits."""

from decimal import Context, Decimal, localcontext
from fractions import Fraction

from refclf import HardMarginSVM, SoftMarginSVM

EPS, TINY = 2.0**-52, 2.0**-1074
SQUARE = {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}


def sixty_digits():
    return localcontext(Context(prec=60, traps=[]))


def true_softplus(f):
    """log(1 + e^f) to sixty digits."""
    with sixty_digits():
        t = (-abs(Decimal(f))).exp()
        return max(Decimal(f), 0) + ((1 + t).ln() if t > 1e-20 else t - t * t / 2)


def true_expit(f):
    with sixty_digits():
        return 1 / (1 + (-Decimal(f)).exp())


def error(value, truth):
    with sixty_digits():
        return float(abs(Decimal(value) - truth))


def soft(X, y, lam, intercept=True, **params):
    return SoftMarginSVM(lam=lam, fit_intercept=intercept, exact=True, **params).fit(X, y)


def hard(X, y, intercept=True, **params):
    return HardMarginSVM(fit_intercept=intercept, exact=True, **params).fit(X, y)


def inner(u, v):
    assert len(u) == len(v)
    return sum(a * b for a, b in zip(u, v))


def combination(weights, X):
    return [inner(weights, column) for column in zip(*X)]


def square(u):
    return inner(u, u)


def minus(u, v):
    return [a - b for a, b in zip(u, v)]


def foot(plane, x):
    """The point of the plane that is nearest to x."""
    t = Fraction(1) * (inner(plane.coef, x) + plane.intercept) / square(plane.coef)
    return [x_j - t * beta_j for x_j, beta_j in zip(x, plane.coef)]


def phi(x):
    """A feature map of (1 + x.z)^2. Listing a feature twice stands in for a factor sqrt(2)."""
    return [a * b for a in (1, *x) for b in (1, *x)]


def signed(weights, y):
    return [w * y_n for w, y_n in zip(weights, y)]


def margins(plane, X, y):
    return [y_n * (inner(plane.coef, x) + plane.intercept) for x, y_n in zip(X, y)]


def objective(plane, X, y, lam):
    """The soft margin's, as 4.2.2 prints it."""
    return sum(max(1 - m, 0) for m in margins(plane, X, y)) + lam * inner(plane.coef, plane.coef)


def squared_margin(plane, X, y):
    """M |M|, which is rational where M is not."""
    nearest = Fraction(min(margins(plane, X, y)))
    return nearest * abs(nearest) / inner(plane.coef, plane.coef)


def assert_kkt(model, X, y, C):
    """The conditions that are necessary and sufficient for the optimum, in fractions."""
    alpha, scores = model.alpha_, model.decision_function(X)
    assert {type(v) for v in [*alpha, *scores, model.intercept_]} == {Fraction}
    assert inner(alpha, y) == 0 if model.fit_intercept else model.intercept_ == 0
    for a, m in zip(alpha, signed(scores, y)):
        assert 0 <= a <= C
        assert m >= 1 or a == C
        assert m <= 1 or a == 0
    if model.kernel == "linear":
        assert model.coef_ == combination(signed(alpha, y), X)
