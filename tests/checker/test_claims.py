"""The checker accepts what is right, rejects each kind of tampering, and its bounds are true."""

import copy
from dataclasses import replace
from fractions import Fraction as F
from math import inf, log, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofs.exact import objective, soft
from proofs.strategies import any_data, lams, overlapping, separable
from refclf import (
    HardMarginSVM,
    Hyperplane,
    InputError,
    LogisticRegression,
    NotSeparableError,
    SeparationError,
    SoftMarginSVM,
    verify,
)
from refclf.checker.arithmetic import Rejected
from refclf.checker.columns import enclose
from refclf.checker.likelihood import Likelihood, check_separation
from refclf.checker.margin import check_overlap, check_separator, measure_svm
from refclf.estimators.base import model_of
from refclf.kernels import RBF, Linear, Polynomial
from refclf.predictors.kernels import KERNELS_BY_NAME
from refclf.predictors.one_vs_one import KernelMachine

from ..samples import KINDS, blobs, data_for, fitted

SVMS = [kind for kind in KINDS if kind.startswith(("hard", "soft"))]
CERTIFIED = [*SVMS, "logistic", "logistic-penalised", "pipeline"]


def imported(degree, gamma, coef0):
    """Another library's polynomial kernel, whose settings are not checked."""
    return KERNELS_BY_NAME["poly"].with_settings(degree=degree, gamma=gamma, coef0=coef0)


def refusal(model, X, y):
    with pytest.raises((NotSeparableError, SeparationError)) as caught:
        model.fit(X, y)
    return caught.value


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", CERTIFIED)
def test_right_fits_pass_and_other_data_fail(kind, classes):
    model, (X, y) = fitted(kind, classes), data_for(kind, classes)
    verdict = verify(model, X, y)
    assert verdict
    assert verdict.gap <= 1e-9
    assert str(verdict).startswith("Verified")
    assert bool(verdict.assumptions) == any(
        word in kind for word in ("rbf", "logistic", "calibrated", "pipeline")
    )
    others = [
        (X[:-1], y[:-1]),
        (X, y[1:] + y[:1]),
        ([[1.01 * a, b] for a, b in X], y),
        ([[*x, 0] for x in X], y),
        (X, [c.upper() for c in y]),
    ]
    assert not any(verify(model, *data) for data in others)
    assert kind.startswith("hard") or not verify(model, X, y, [1 + n % 4 for n in range(len(y))])


def nudged(fit, name, change):
    return replace(fit, **{name: change(getattr(fit, name))})


def bigger(values):
    return [v * F(1001, 1000) if isinstance(v, F) else v * 1.001 for v in values]


TAMPERING = {
    "intercept": lambda fit: nudged(
        fit, "machine", lambda m: replace(m, intercept=m.intercept + 1)
    ),
    "coefficients": lambda fit: nudged(
        fit,
        "machine",
        lambda m: (
            replace(m, coef=bigger(m.coef))
            if isinstance(m, Hyperplane)
            else replace(m, weights=bigger(m.weights))
        ),
    ),
    "alpha": lambda fit: nudged(fit, "alpha", lambda alpha: [a / 2 for a in alpha]),
    "one alpha": lambda fit: nudged(
        fit,
        "alpha",
        lambda alpha: [a / 2 if n == alpha.index(max(alpha)) else a for n, a in enumerate(alpha)],
    ),
    "not a number": lambda fit: nudged(fit, "machine", lambda m: replace(m, intercept=nan)),
    "norm": lambda fit: nudged(fit, "squared_norm", lambda v: v * 2),
    "objective": lambda fit: nudged(fit, "primal", lambda v: v / 2),
    "converged": lambda fit: nudged(fit, "converged", lambda v: False),
    "rows": lambda fit: nudged(fit, "rows", lambda rows: rows[::-1]),
}


@pytest.mark.parametrize("how", TAMPERING)
@pytest.mark.parametrize("kind", SVMS)
def test_tampering_with_the_last_pair(kind, how):
    model = copy.deepcopy(fitted(kind, 3))
    *others, last = model_of(model).result
    model._set_result(model_of(model).schema, [*others, TAMPERING[how](last)])
    verdict = verify(model, *data_for(kind, 3))
    assert not verdict.ok
    assert "'b' against 'c'" in verdict.reason or "finite" in verdict.reason


@pytest.mark.parametrize(
    "kind", ["soft", "hard", "hard-exact", "logistic", "logistic-penalised", "perceptron"]
)
def test_the_public_attributes_are_what_is_checked(kind):
    X, y = data_for(kind)
    for change in (
        lambda m: m.coef_.__setitem__(0, m.coef_[0] - 50),
        lambda m: setattr(m, "intercept_", 50),
        lambda m: setattr(m, "coef_", (0, -1)),
    ):
        model = copy.deepcopy(fitted(kind))
        assert verify(model, X, y).ok
        change(model)
        assert model.predict(X) != fitted(kind).predict(X)
        assert not verify(model, X, y).ok


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("soft", {"lam": 0.5}),
        ("soft", {"kernel": "rbf"}),
        ("soft", {"fit_intercept": False}),
        ("soft", {"tol": 1}),
        ("soft", {"tol": nan}),
        ("hard-rbf", {"gamma": 0.6}),
        ("logistic", {"C": 1}),
        ("logistic", {"fit_intercept": False}),
        ("perceptron", {"fit_intercept": False}),
    ],
)
def test_other_arguments_fail(kind, params):
    assert not verify(copy.copy(fitted(kind)).set_params(**params), *data_for(kind)).ok


def test_a_looser_tol_does_not_hide_a_change():
    model = copy.deepcopy(fitted("soft")).set_params(tol=0.9)
    model.intercept_ += 0.5
    assert "the fit states" in verify(model, *data_for("soft")).reason
    model = copy.deepcopy(fitted("soft"))
    model.slacks_[0] += 1
    assert "slacks" in verify(model, *data_for("soft")).reason


def test_what_has_no_certificate():
    assert "no certificate" in verify(fitted("lda"), *blobs()).reason
    for claim in ("model", NotSeparableError("made up"), SoftMarginSVM()):
        with pytest.raises(InputError):
            verify(claim, *blobs())


@given(any_data(), lams, st.integers(1, 10**30))
def test_an_exact_fit_admits_no_change_at_all(data, lam, k):
    model = soft(*data, lam)
    model.coef_[0] += F(1, k)
    verdict, value = verify(model, *data), objective(model.hyperplane_, *data, lam)
    assert not verdict.ok
    assert verdict.gap == (value - model.objective_) / value


@given(overlapping(), separable(), st.booleans())
def test_tampering_with_a_witness(data, apart, intercept):
    error = refusal(HardMarginSVM(fit_intercept=intercept), *data)
    assert verify(error, *data).ok
    assert not intercept or not verify(error, *apart).ok
    weights = error.weights
    for changed in (
        [2 * u for u in weights],
        [-u for u in weights],
        [0] * len(weights),
        weights[1:],
    ):
        error.weights = changed
        assert not verify(error, *data).ok


def test_tampering_with_a_direction():
    X, y = [[0], [0], [1]], [0, 1, 1]
    error = refusal(LogisticRegression(), X, y)
    assert verify(error, X, y).ok
    assert not verify(error, [[0], [0], [1]], [1, 1, 0]).ok
    for name, value in [
        ("complete", True),
        ("direction", Hyperplane([0])),
        ("direction", Hyperplane([1], -1)),
        ("direction", [Hyperplane([0])] * 2 + [Hyperplane([0], -1)]),
        ("_ties", [1, 2, 0]),
        ("_ties", [0, 0, 0]),
        ("_ties", [-1, -1, 0]),
        ("_ties", [1, 1]),
    ]:
        changed = copy.copy(error)
        setattr(changed, name, value)
        assert not verify(changed, X, y).ok
    error = refusal(LogisticRegression(), [[0], [1]], [0, 1])
    error.complete = False
    assert not verify(error, [[0], [1]], [0, 1]).ok


# The checker by itself, on claims small enough to work out by hand.

LINE, SIGNS = [[F(-1, 2)], [F(3, 2)]], [-1, 1]


def test_svm_bounds_by_hand():
    found = measure_svm(Hyperplane([F(1, 2)], F(1, 8)), [F(1, 4)] * 2, LINE, SIGNS, [2, 3], True)
    assert found.margins == [F(1, 8), F(7, 8)]
    assert found.squared_norm == F(1, 4)
    assert found.bounds[:2] == (F(1, 8) + F(14, 8) + F(3, 8), F(1, 2) - F(1, 8))
    assert found.gap == F(5, 6)
    for beta, primal, gap in [
        (F(1, 2), F(1, 2), F(1, 2)),
        (3, F(9, 2), 2),
        (F(5, 4), F(25, 32), F(9, 25)),
    ]:
        found = measure_svm(
            Hyperplane([beta], -F(beta) / 2), [F(1, 2)] * 2, LINE, SIGNS, [inf] * 2, True
        )
        assert (found.bounds.primal, found.gap) == (primal, gap)


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(3, F(1, 3), F(2, 5))])
@pytest.mark.parametrize(
    "alpha", [[F(1, 3), F(1, 3) + F(1, 2**40)], [F(1, 3) + F(1, 2**40), F(1, 3)]]
)
def test_kernel_bounds_by_hand(kernel, alpha):
    machine = KernelMachine(kernel, [tuple(x) for x in LINE], [-alpha[0], alpha[1]], F(1, 7))
    found, (u, v) = measure_svm(machine, alpha, LINE, SIGNS, [1, 1], True), LINE
    assert found.margins == [s * machine.value(x) for s, x in zip(SIGNS, LINE)]
    assert found.bounds.dual == F(2, 3) - (kernel(u, u) + kernel(v, v) - 2 * kernel(u, v)) / 18


def test_rbf_bounds_allow_for_rounding():
    machine, eps = KernelMachine(RBF(1.0), [(0.0,), (99.0,)], [-3.0, 3.0], 0.0), F(1, 2**52)
    found = measure_svm(machine, [3.0, 3.0], [[0.0], [99.0]], SIGNS, [9, 9], True)
    assert [round((3 - m) / eps) for m in found.margins] == [60, 60]
    assert [round((found.bounds.primal - 9) / eps), round((-3 - found.bounds.dual) / eps)] == [
        180,
        180,
    ]


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        (lambda: measure_svm(Hyperplane([1]), [1], LINE, SIGNS, [1, 1], False), "1 alphas"),
        (lambda: measure_svm(Hyperplane([1]), [-0.5, 0], LINE, SIGNS, [1, 1], False), "outside"),
        (lambda: measure_svm(Hyperplane([1]), [1.5, 0], LINE, SIGNS, [1, 1], False), "outside"),
        (
            lambda: measure_svm(Hyperplane([1]), [1, 1 - 2**-28], LINE, SIGNS, [1, 1], True),
            "balance",
        ),
        (lambda: measure_svm(Hyperplane([1], -1), [1, 1], LINE, SIGNS, [1, 1], False), "intercept"),
        (
            lambda: measure_svm(Hyperplane([1], 0.5), [1, 1], LINE, SIGNS, [inf] * 2, True),
            "separate",
        ),
        (lambda: measure_svm(Hyperplane([1, 2]), [1, 1], LINE, SIGNS, [1, 1], True), "size"),
        (
            lambda: measure_svm(
                KernelMachine(Linear(), [(9,)], [1], 0), [0, 1], LINE, SIGNS, [1, 1], False
            ),
            "not its row",
        ),
        (lambda: check_overlap(imported(2, 1, -1), [1, 1], LINE, SIGNS, True), "semidefinite"),
        (lambda: check_overlap(imported(2, 0, 1), [1, 1], LINE, SIGNS, True), "semidefinite"),
        (lambda: check_overlap(imported(0, 1, 1), [1, 1], LINE, SIGNS, True), "semidefinite"),
        (lambda: check_overlap(RBF(), [1, 1], LINE, SIGNS, True), "cancel"),
        (lambda: check_overlap(RBF(), [1, 0], LINE, SIGNS, False), "cancel"),
        (lambda: check_overlap(Linear(), [1, 1], LINE, SIGNS, True), "cancel"),
        (lambda: check_overlap(Linear(), [1.5, 0.5], [[1], [3]], SIGNS, True), "each class"),
        (lambda: check_overlap(Linear(), [0.5, 1.5], [[3], [1]], SIGNS, True), "each class"),
        (lambda: check_overlap(Linear(), [0.75, -0.25], LINE, SIGNS, False), "negative"),
        (lambda: check_separator(Hyperplane([1], 0.5), LINE, SIGNS, True), "does not separate"),
        (lambda: check_separation([Hyperplane([1])], [1, 1], [[0], [1]], [1, 1], True), "quasi"),
        (lambda: Likelihood([Hyperplane([9])], LINE, [0, 1], [1, 1], 0, True).bounds(), "maximum"),
        (
            lambda: Likelihood([Hyperplane([1])], LINE, [0, 1], [1, 1], 0, True).bounds([0]),
            "in use",
        ),
        (
            lambda: Likelihood([Hyperplane([0])], LINE, [0, 1], [1, 1], 0, True).bounds([0]),
            "collinear",
        ),
    ],
)
def test_each_reason_to_reject(check, reason):
    with pytest.raises(Rejected, match=reason):
        check()


def test_logistic_bounds_by_hand():
    def entropy(q):
        return -q * log(q) - (1 - q) * log(1 - q)

    # Every q is 1/2. With an intercept the class of weight 3 is scaled down to q = 1/6.
    for intercept, dual in [
        (False, 4 * log(2) - 2.5**2 / 8),
        (True, log(2) + 3 * entropy(1 / 6) - 1 / 8),
    ]:
        bounds = Likelihood([Hyperplane([0])], LINE, [0, 1], [1, 3], 2, intercept).bounds()
        assert 0 < bounds.primal - 4 * log(2) < 1e-10
        assert 0 < dual - bounds.dual < 1e-10
    # Without a penalty: z = (1, -1) and u = (1.1, 1) / 2, so t = 0.1 / 2.1.
    bounds = Likelihood([Hyperplane([0])], [[1], [1]], [1, 0], [1.1, 1], 0, False).bounds()
    assert bounds.dual == pytest.approx(2.1 * log(2) * (1 - 0.2 / 2.1), rel=1e-10)


@pytest.mark.parametrize("classes", [2, 3, 4])
@pytest.mark.parametrize(("lam", "intercept"), [(0, True), (0, False), (0.75, True), (0.75, False)])
def test_logistic_bounds_enclose_the_optimum(classes, lam, intercept):
    (X, labels), weights = blobs(classes, spread=2.5), [1 + n % 5 / 4 for n in range(12 * classes)]
    model = LogisticRegression(lam=lam, fit_intercept=intercept).fit(X, labels, weights)
    y = ["abcd".index(c) for c in labels]
    best = model.objective_
    for step in (1e-3, -1e-4):
        model_of(model).result.planes[-1].coef[0] += step
        bounds = Likelihood(model_of(model).result.planes, X, y, weights, lam, intercept).bounds()
        loss = -sum(w * log(p[c]) for w, p, c in zip(weights, model.predict_proba(X), y))
        value = loss + lam * sum(
            c * c for plane in model_of(model).result.planes for c in plane.coef
        )
        assert 0.9 * best < bounds.dual < best < value < bounds.primal < value * (1 + 1e-10)


def test_the_enclosure_holds_the_solution():
    n = 7  # Hilbert's matrix, times 360360: floats solve it badly
    G = [[360360 // (i + j + 1) * 8 ** (i + j) for j in range(n)] for i in range(n)]
    t = [(-1) ** i * 8 ** (n - i) for i in range(n)]
    centres, radii = enclose(G, [sum(g * t_j for g, t_j in zip(row, t)) for row in G])
    assert all(0 < abs(c - t_j) <= r < abs(t_j) / 1000 for c, r, t_j in zip(centres, radii, t))
    with pytest.raises(Rejected, match="too flat"):
        enclose([[1, 1], [1, 1]], [1, 1])
