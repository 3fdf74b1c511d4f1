"""Statements that a student of the notes would try: 20 true, and 20 with the usual slips."""

import math
from math import exp, log, log1p, sqrt, tanh

import pytest

from refclf import cross_entropy, expit, hinge, kl_divergence, logit, prove, softmax, softplus
from refclf.textbook import RBF, Polynomial
from refclf.theorems import assume, derivative, either, positive, probability, vector


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def clip(p, eps=1e-7):
    return min(max(p, eps), 1 - eps)


def naive_softmax(scores):
    powers = [math.exp(f) for f in scores]
    return [power / math.fsum(powers) for power in powers]


def log_loss(p, y):
    return -y * log(p) - (1 - y) * log(1 - p)


def gaussian(x, z, gamma):
    return exp(-gamma * sum((a - b) ** 2 for a, b in zip(x, z)))


def the_loss_is(loss):
    def statement():
        p, y = probability("p"), either(0, 1)
        assert loss(p, y) == cross_entropy(p, y)

    return statement


def the_rbf_is(kernel):
    def statement():
        x, z, gamma = vector("x", 2), vector("z", 2), positive("gamma")
        assert kernel(x, z, gamma) == RBF(gamma)(x, z)

    return statement


def the_features_are(c):
    def phi(u, v):
        return [u * u, c() * u * v, v * v]

    def statement(a, b, u, v):
        return sum(s * t for s, t in zip(phi(a, b), phi(u, v))) == Polynomial(2)([a, b], [u, v])

    return statement


def divergence():
    q, p = probability("q"), probability("p")
    return kl_divergence([q, 1 - q], [p, 1 - p])


def the_gradient_is(slope):
    def statement(f):
        y = either(0, 1)
        assert derivative(log_loss(sigmoid(f), y), f) == slope(f, y)

    return statement


def the_hinge_is_convex(a, b):
    t = probability("t")
    assert hinge(t * a + (1 - t) * b) <= t * hinge(a) + (1 - t) * hinge(b)


def expit_rises(a, b):
    assume(a < b)
    assert expit(a) < expit(b)


def log_is_below_its_tangent():
    x = positive("x")
    assert log(x) <= x - 1


TRUE = {
    "my sigmoid is expit": lambda z: sigmoid(z) == expit(z),
    "so is the one from tanh": lambda z: (1 + tanh(z / 2)) / 2 == expit(z),
    "logit undoes it": lambda z: logit(sigmoid(z)) == z,
    "it rises": expit_rises,
    "it passes a half at 0": lambda f: (f > 0) == (expit(f) > 1 / 2),
    "its slope": lambda z: derivative(expit(z), z) == expit(z) * (1 - expit(z)),
    "its slope is at most 1/4": lambda z: sigmoid(z) * (1 - sigmoid(z)) <= 0.25,
    "the naive softmax is ours": lambda a, b, c: naive_softmax([a, b, c]) == softmax([a, b, c]),
    "softplus is above relu": lambda f: softplus(f) > max(f, 0),
    "my log loss": the_loss_is(log_loss),
    "its gradient": the_gradient_is(lambda f, y: sigmoid(f) - y),
    "in bits it bounds the zero-one loss": lambda m: log1p(exp(-m)) / log(2) >= (m <= 0),
    "KL is never negative": lambda: divergence() >= 0,
    "log is below its tangent": log_is_below_its_tangent,
    "the hinge bounds the zero-one loss": lambda m: hinge(m) >= (1 if m <= 0 else 0),
    "the hinge is convex": the_hinge_is_convex,
    "my RBF": the_rbf_is(gaussian),
    "an RBF value is at most 1": lambda a, b, u, v: 0 < RBF()([a, b], [u, v]) <= 1,
    "the features of a square": the_features_are(lambda: sqrt(2)),
    "Cauchy and Schwarz": lambda a, b, u, v: a * u + b * v <= math.hypot(a, b) * math.hypot(u, v),
}
FALSE = {
    "a lost sign in the sigmoid": lambda z: 1 / (1 + exp(z)) == expit(z),
    "tanh without the half": lambda z: (1 + tanh(z)) / 2 == expit(z),
    "a clipped probability": lambda z: logit(max(sigmoid(z), 1e-7)) == z,
    "a clipped score": lambda z: sigmoid(max(-500, min(500, z))) == expit(z),
    "a half at 0 is not above": lambda f: (f >= 0) == (expit(f) > 0.5),
    "a strict bound on the slope": lambda z: sigmoid(z) * (1 - sigmoid(z)) < 0.25,
    "an epsilon in softmax": lambda a, b: exp(a) / (exp(a) + exp(b) + 1e-12) == softmax([a, b])[0],
    "softplus cut off": lambda f: (f if f > 35 else log1p(exp(f))) == softplus(f),
    "an epsilon in the log": the_loss_is(lambda p, y: -log((p if y else 1 - p) + 1e-15)),
    "a clip in the loss": the_loss_is(lambda p, y: log_loss(clip(p, 1e-15), y)),
    "the notes' own sign": lambda f: cross_entropy(expit(f), 1) == -f - log(1 + exp(f)),
    "the gradient upside down": the_gradient_is(lambda f, y: y - sigmoid(f)),
    "in nats it is no bound": lambda m: log1p(exp(-m)) >= (m <= 0),
    "KL is always positive": lambda: divergence() > 0,
    "the hinge is always positive": lambda m: max(0, 1 - m) > 0,
    "the hinge has a slope everywhere": lambda m: derivative(hinge(m), m) == (-1 if m < 1 else 0),
    "the distance is not squared": the_rbf_is(lambda x, z, g: exp(-g * math.dist(x, z))),
    "an RBF value is below 1": lambda a, b, u, v: RBF()([a, b], [u, v]) < 1,
    "a rounded root of 2": the_features_are(lambda: 1.414),
    "a strict Cauchy and Schwarz": lambda a, b, u, v: (
        a * b * u * v == 0 or (a * u + b * v) ** 2 < (a * a + b * b) * (u * u + v * v)
    ),
}


@pytest.mark.parametrize("name", TRUE)
def test_what_is_true_is_proved(name):
    outcome = prove(TRUE[name])
    assert outcome.status == "proved", outcome.reason


@pytest.mark.parametrize("name", FALSE)
def test_a_slip_is_refuted(name):
    outcome = prove(FALSE[name])
    assert outcome.status == "refuted", outcome.reason
