"""The estimators solve the textbook's problems, and the checker accepts nothing else."""

from fractions import Fraction
from itertools import islice
from math import log
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refclf import (
    HardMarginSVM,
    Hyperplane,
    KernelDensityClassifier,
    LogisticRegression,
    NotSeparableError,
    Perceptron,
    QuadraticDiscriminant,
    SeparationError,
    SoftMarginSVM,
    verify,
)
from refclf.solvers.svm.kernel_matrix import KernelMatrix
from refclf.solvers.svm.problem import SVMProblem
from refclf.solvers.svm.subgradient import subgradient_descent
from refclf.textbook import (
    Linear,
    Polynomial,
    class_priors,
    coordinate_steps,
    dual_objective,
    gram,
    kernel_density,
    kernel_score,
    logistic_objective,
    maximal_margin,
    newton_steps,
    normal_density,
    perceptron_steps,
    posterior,
    smo_steps,
    subgradient_steps,
)
from refclf.textbook.dual import improved
from refclf.textbook.linalg import plus_multiple, solve
from refclf.textbook.logistic import derivatives

from .exact import EPS, SQUARE, hard, inner, margins, minus, signed, soft
from .strategies import (
    any_data,
    lams,
    overlapping,
    separable,
    weighted_classes,
    with_intercept_or_not,
)

HALF = Fraction(1, 2)


def fractions(X):
    return [[Fraction(x_j) for x_j in x] for x in X]


@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from([0.5, 1, 4]))
def test_the_generative_estimators_are_the_textbook_s(seed, p, bandwidth):
    """basis; holds
    QDA and the kernel density classifier are `posterior`, with the textbook's priors and densities.
    """
    draw, y = Random(seed).gauss, [*"aaaaaabbbbbbbbcccccccccc"]
    X = [[draw(ord(c) % 3, 1) for _ in range(p)] for c in y]
    members = {c: [x for x, y_n in zip(X, y) if y_n == c] for c in "abc"}
    for model, estimate in [
        (QuadraticDiscriminant(), normal_density),
        (KernelDensityClassifier(bandwidth=bandwidth), lambda xs: kernel_density(xs, bandwidth)),
    ]:
        densities = {c: estimate(points) for c, points in members.items()}
        for x, theirs in zip(X, model.fit(X, y).predict_proba(X)):
            ours = posterior(x, class_priors(y), densities)
            assert [*ours.values()] == pytest.approx(theirs, abs=1e-9)


@given(with_intercept_or_not())
def test_the_perceptrons_agree(case):
    """basis; holds
    The textbook's perceptron corrects each mistake in turn, and the estimator makes the same steps.
    """
    X, y, intercept = case
    steps = list(islice(perceptron_steps(X, y, intercept), 10**4))
    before = Hyperplane([0] * len(X[0]))
    for row, plane in steps:
        assert margins(before, X, y)[row] <= 0 and minus(plane.coef, before.coef) == [
            y[row] * v for v in X[row]
        ]
        assert plane.intercept - before.intercept == y[row] * intercept
        before = plane
    model = Perceptron(fit_intercept=intercept, max_epochs=10**4).fit(X, y)
    assert (model.hyperplane_, model.n_updates_) == (before, len(steps))


@given(any_data(), lams)
def test_the_subgradient_methods_agree(data, lam):
    """basis; holds
    Without an intercept, the tuned solver takes the textbook's steps.
    """
    X, y = data
    problem = SVMProblem.of(KernelMatrix(Linear(), X), y, [1 / (2 * lam)] * len(y), False)
    tuned = [point.beta for _, point in islice(subgradient_descent(problem), 6)]
    assert tuned == [step.plane.coef for step in islice(subgradient_steps(X, y, lam, False), 6)]


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2, 1, 1)])
@given(any_data(), st.sampled_from([Fraction(1, 8), HALF, Fraction(2)]))
def test_coordinate_steps_agree(kernel, data, C):
    """basis; holds
    Coordinate ascent takes the steepest row, and stops only at the optimum of the notes' SVM.
    """
    X, y = data
    best = SoftMarginSVM(kernel=kernel, C=C, fit_intercept=False, exact=True).fit(X, y)
    assert [kernel_score(x, best.alpha_, X, y, kernel) for x in X] == best.decision_function(X)
    steps, alpha = list(islice(coordinate_steps(X, y, C, kernel, tol=0), 5)), [0] * len(y)
    for step in steps:
        g = [1 - y_n * kernel_score(x, alpha, X, y, kernel) for x, y_n in zip(X, y)]
        free = [abs(g_n) for g_n, a in zip(g, alpha) if a != (C if g_n > 0 else 0)]
        assert abs(g[step.row]) == max(free)
        assert [n for n, a in enumerate(alpha) if a != step.alpha[n]] == [step.row]
        assert dual_objective(alpha, X, y, kernel) < step.dual <= C * best.objective_
        alpha = step.alpha
        assert step.dual == dual_objective(alpha, X, y, kernel)
    assert len(steps) == 5 or steps[-1].dual == C * best.objective_


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2, 1, 1)])
@given(any_data(), st.sampled_from([Fraction(1, 8), HALF, Fraction(2)]))
def test_the_smos_agree(kernel, data, C):
    """basis; holds
    The textbook's SMO takes the most violating pair, and ends at the estimator's optimum.
    """
    X, y = data
    K, alpha = gram(kernel, X), [Fraction(0)] * len(y)

    def extremes(alpha):
        r = [y_n - inner(signed(alpha, y), K_n) for y_n, K_n in zip(y, K)]
        rising = [r_n for r_n, a, y_n in zip(r, alpha, y) if a != (C if y_n > 0 else 0)]
        falling = [r_n for r_n, a, y_n in zip(r, alpha, y) if a != (0 if y_n > 0 else C)]
        return r, max(rising), min(falling)

    steps = list(islice(smo_steps(X, y, C, kernel, tol=0), 5))
    for step in steps:
        r, most, least = extremes(alpha)
        assert r[step.i] == most > least == r[step.j]
        assert step.alpha == improved(alpha, step.i, step.j, r, K, y, C)
        alpha = step.alpha
        assert (step.intercept, step.dual) == (
            sum(extremes(alpha)[1:]) / 2,
            dual_objective(alpha, X, y, kernel),
        )
    best = C * soft(X, y, 1 / (2 * C), kernel=kernel).objective_
    assert len(steps) == 5 or steps[-1].dual == best
    *_, last = smo_steps(X, y, float(C), kernel, tol=1e-3)
    assert -1e-12 <= best - last.dual <= len(y) * C * 1e-3  # no row's term of the gap passes C tol


@given(any_data(2), st.booleans())
def test_the_hard_margins_agree(data, intercept):
    """basis; holds
    Guessing support vectors gives the estimator's plane, or none just where the estimator refuses.
    """
    X, y = fractions(data.X[:8]), [-1, 1, *data.y[2:8]]
    try:
        expected = hard(X, y, intercept).hyperplane_
    except NotSeparableError:
        expected = None
    assert maximal_margin(X, y, intercept) == expected


def test_the_hard_margins_agree_example():
    # The plane with rows 0, 1 and 3 on its margin separates too, but needs an alpha below zero.
    X, y = [[0, 16], [24, 0], [16, 24], [16, 8]], [-1, 1, 1, 1]
    assert not any(Hyperplane([0.25, 0.25], -5).slacks(X, y))
    assert maximal_margin(X, y) == hard(X, y, True).hyperplane_ == Hyperplane([0.125, 0], -1)


@given(any_data(), lams, st.booleans())
def test_the_newtons_agree(data, lam, intercept):
    """basis; holds
    The textbook's Newton falls at every step to the estimator's optimum, so lam means lam.
    """
    X, y = data.X, [int(y_n > 0) for y_n in data.y]
    model = LogisticRegression(lam=lam, fit_intercept=intercept).fit(X, y)
    values = [logistic_objective(Hyperplane([0] * len(X[0])), X, y, lam)]
    for step in newton_steps(X, y, lam, intercept):
        assert logistic_objective(step.plane, X, y, lam) == step.objective < values[-1]
        values.append(step.objective)
    theirs = logistic_objective(Hyperplane(model.coef_, model.intercept_), X, y, lam)
    rounding = 400 * EPS * len(y)  # a few roundings of scores that stay below 100
    assert (
        len(values) < 20
        and max(abs(values[-1] - theirs), abs(model.objective_ - theirs)) <= rounding
    )


def test_the_newtons_agree_example():
    X, y = [[100, 0], [-10, 1], [1, 0], [10, 10]], [0, 1, 0, 1]  # here a full step overshoots
    theta, shares = [0.0, 0.0], []
    for last in newton_steps(X, y, 0.01, fit_intercept=False):
        g, H = derivatives(theta, X, y, 0.01, 2)
        full, old, theta = solve(H, g), theta, last.plane.coef
        shares += [t for t in (1, 1 / 2, 1 / 4, 1 / 8) if plus_multiple(old, -t, full) == theta][:1]
    assert min(shares) < 1  # it was halved
    model = LogisticRegression(lam=0.01, fit_intercept=False).fit(X, y)
    assert abs(last.objective - model.objective_) <= model.tol * model.objective_
    *_, last = newton_steps([[0], [0], [0], [1], [1]], [0, 1, 1, 0, 1])  # no penalty, unasked
    assert last.plane.coef == pytest.approx([-log(2)], abs=1e-7)  # a flat minimum: sqrt(EPS)


@pytest.mark.parametrize("kernel", [{}, SQUARE])
@given(weighted_classes(), lams)
def test_weights_mean_copies(kernel, case, lam):
    """basis; holds
    With three classes, a weight is so many copies of its row, and each pair has its own optimum.
    """
    X, y, weights = case
    model = SoftMarginSVM(lam=lam, exact=True, **kernel)
    scores = model.fit(X, y, weights).decision_function(X)
    assert verify(model, X, y, weights).gap == 0
    rows = [n for n, w in enumerate(weights) for _ in range(w)]
    assert model.fit([X[n] for n in rows], [y[n] for n in rows]).decision_function(X) == scores
    pair = [n for n in rows if y[n] != "b"]
    alone = soft([X[n] for n in pair], [1 if y[n] == "c" else -1 for n in pair], lam, **kernel)
    assert model.pairs_["a", "c"].objective_ == alone.objective_


def with_alpha(change):
    return lambda model, k: setattr(model, "alpha_", change(model.alpha_, model.support_[0], k))


def with_one(alpha, n, value):
    return [*alpha[:n], value, *alpha[n + 1 :]]


def with_longer_beta(model, k):
    model.coef_ = [model.coef_[0] + Fraction(1, k), *model.coef_[1:]]


def with_far_intercept(model, k):
    model.intercept_ += 100


def with_slack(model, k):
    model.slacks_[0] += Fraction(1, k)


def with_an_unasked_intercept(model, k):
    model.set_params(fit_intercept=False).intercept_ = Fraction(1, k)


FAULTS = {
    "outside [0, C]": with_alpha(lambda alpha, n, k: with_one(alpha, n, Fraction(-1, k))),
    "an alpha lies outside": with_alpha(lambda alpha, n, k: with_one(alpha, n, 1 + Fraction(1, k))),
    "do not balance": with_alpha(lambda alpha, n, k: with_one(alpha, n, alpha[n] / 2)),
    "the duality gap is": with_alpha(lambda alpha, n, k: [a * (1 - Fraction(1, k)) for a in alpha]),
    "the duality gap": with_longer_beta,
    "duality gap": with_far_intercept,
    "has an intercept": with_an_unasked_intercept,
    "slacks": with_slack,
    "kernel is not": lambda model, k: model.set_params(kernel="poly"),
}


@pytest.mark.parametrize("reason", FAULTS)
@given(any_data(), st.integers(2, 10**30))
def test_the_checker_rejects_a_wrong_svm(reason, data, k):
    """basis; holds
    For each condition that it tests, verify rejects an optimum that is changed to break it.
    """
    model = soft(*data, HALF)
    FAULTS[reason](model, k)
    verdict = verify(model, *data)
    assert not verdict.ok and reason in verdict.reason


@given(overlapping(), separable(), lams)
def test_the_checker_rejects_other_wrong_claims(mixed, apart, lam):
    """basis; holds
    It rejects a wrong logistic fit, hard margin, perceptron, witness and direction.
    """
    for model in (LogisticRegression(lam=lam), HardMarginSVM(), Perceptron(max_epochs=10**4)):
        assert verify(model.fit(*apart), *apart).ok
        model.coef_ = [-beta_j for beta_j in model.coef_]
        assert not verify(model, *apart).ok
    with pytest.raises(NotSeparableError) as overlap:
        hard(*mixed)
    moved = [[x[0] + 99 * y_n, *x[1:]] for x, y_n in zip(*mixed)]
    assert verify(overlap.value, *mixed).ok and not verify(overlap.value, moved, mixed.y).ok
    with pytest.raises(SeparationError) as separation:
        LogisticRegression().fit(*apart)
    assert verify(separation.value, *apart).ok
    assert not verify(separation.value, apart.X, [-y_n for y_n in apart.y]).ok
