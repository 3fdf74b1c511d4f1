"""Exact arithmetic for the proofs: logarithms of fractions, and the SVM by its definition."""

from contextlib import contextmanager
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import total_ordering
from unittest.mock import patch

from refclf import HardMarginSVM, SoftMarginSVM
from refclf.textbook import links, losses

EPS, TINY = 2.0**-52, 2.0**-1074

# An identity between rational functions of degree at most d holds everywhere if it holds at
# 2 d + 1 points. Ours have d <= 4 in t = e^f. The code branches at t = 1/3, 1 and 3, so here
# are nine points in each of the four stretches, and the three joints.
ENOUGH_T = sorted(
    {Fraction(1, 3), Fraction(1), Fraction(3)}
    | {
        t**power
        for k in range(1, 10)
        for t in (1 + Fraction(k, 5), Fraction(3 + k))
        for power in (1, -1)
    }
)
ENOUGH_P = [t / (1 + t) for t in ENOUGH_T]


@total_ordering
class Log:
    """The real number log t, for a positive fraction t. A plain 0 stands for log 1."""

    def __init__(self, t):
        assert isinstance(t, (int, Fraction)) and t > 0
        self.t = Fraction(t)

    def __add__(self, other):
        return Log(self.t * _exp(other))

    def __mul__(self, k):
        return Log(self.t**k)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __abs__(self):
        return max(self, -self)

    def __eq__(self, other):
        return self.t == _exp(other)

    def __lt__(self, other):
        return self.t < _exp(other)

    def __float__(self):
        raise TypeError("no rounding")

    def __repr__(self):
        return f"log({self.t})"


def _exp(f):
    assert isinstance(f, Log) or f == 0
    return f.t if isinstance(f, Log) else Fraction(1)


@contextmanager
def exact_logarithms():
    """Run refclf's own links and losses, with exp and log that do not round."""
    logs = {"log": Log, "log1p": lambda x: Log(1 + x)}
    with patch.multiple(links, exp=_exp, **logs), patch.multiple(losses, **logs):
        yield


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
