"""What the algorithms rest on: duality, each solver's steps, and invariance."""

import math
import warnings
from fractions import Fraction
from itertools import islice
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refclf import (
    ConvergenceWarning,
    DataWarning,
    HardMarginSVM,
    Hyperplane,
    LogisticRegression,
    NotSeparableError,
    Perceptron,
    SeparationError,
    SoftMarginSVM,
    soft_margin_path,
    verify,
)
from refclf.solvers.design import Design
from refclf.solvers.logistic.newton import newton
from refclf.solvers.logistic.problem import LogisticProblem
from refclf.solvers.svm.active_set import active_set
from refclf.solvers.svm.kernel_matrix import KernelMatrix
from refclf.solvers.svm.problem import SVMProblem
from refclf.solvers.svm.smo import coordinate_ascent, smo
from refclf.textbook import (
    Linear,
    coordinate_steps,
    dual_objective,
    gram,
    kernel_score,
    logistic_objective,
    perceptron_steps,
    soft_margin_objective,
    subgradient_steps,
)
from refclf.textbook.dual import best_alone, improved
from refclf.textbook.linalg import plus_multiple
from refclf.theorems import (
    any_vector,
    assume,
    at_least_zero,
    by_induction,
    each_row,
    either,
    positive,
    probability,
    real,
    termwise,
)

from .any_size import for_any_size
from .exact import (
    EPS,
    SQUARE,
    assert_kkt,
    combination,
    hard,
    inner,
    margins,
    minus,
    objective,
    phi,
    signed,
    soft,
    square,
)
from .ledger import size
from .lemmas import between, duality_gap
from .premises import (
    SoftMargin,
    any_kernel,
    any_plane,
    any_row,
    any_rows,
    balanced_data,
    bound_on,
    data_with_no_slack,
    feasible_alpha,
    true_plane,
)
from .strategies import (
    Data,
    any_data,
    degenerate,
    lams,
    rationals,
    separable,
    small,
    vectors,
    with_intercept_or_not,
    with_plane,
)
from .theorems import theorem, vector

intercepts = st.booleans()


def problem_of(data, lam, intercept):
    return SVMProblem.of(
        KernelMatrix(Linear(), data.X), data.y, [1 / (2 * lam)] * len(data.y), intercept
    )


def dual(a, data):
    """D, from its definition, at a = alpha y."""
    beta = combination(a, data.X)
    return inner(a, data.y) - Fraction(inner(beta, beta)) / 2


def assert_feasible(a, data, lam, intercept):
    assert all(
        type(a_n) is not float and 0 <= alpha <= 1 / (2 * lam)
        for a_n, alpha in zip(a, signed(a, data.y))
    )
    assert not intercept or sum(a) == 0


@for_any_size
def test_perceptron_bound():
    """basis; holds
    With no intercept, if w has no slack and every ||x_n|| <= R, the perceptron makes at most
    R^2 ||w||^2 updates.
    """
    plane = true_plane("w", intercept=False)
    (X, y), w = data_with_no_slack(plane), plane.coef
    R2 = bound_on([square(x) for x in X], "R2")

    def invariant(k, now):
        return now.beta_0 == 0 and inner(now.beta, w) >= k and square(now.beta) <= k * R2

    def the_bound_follows(k, before, now):
        assert invariant(k, now)
        assert square(plus_multiple(now.beta, -R2, w)) >= 0  # in place of Cauchy and Schwarz
        assert k <= R2 * square(w)

    by_induction(perceptron_steps(X, y, fit_intercept=False), invariant, the_bound_follows)


@given(with_intercept_or_not(), st.booleans())
def test_perceptron_bound_sampled(case, shuffle):
    X, y, intercept = case
    lifted = [[*x, 1] for x in X] if intercept else X
    bound = max(inner(x, x) for x in lifted) / hard(lifted, y, intercept=False).squared_margin_
    model = Perceptron(fit_intercept=intercept, shuffle=shuffle, max_epochs=int(bound) + 1)
    assert model.fit(X, y).hyperplane_.separates(X, y)
    assert 0 < model.n_updates_ <= bound


def test_perceptron_bound_example():
    assert (
        Perceptron(fit_intercept=False).fit([[1, 0], [0, -1]], [1, -1]).n_updates_ == 2
    )  # it is tight


@for_any_size
def test_subgradient_rate():
    """basis; holds
    With no intercept, after k >= 1 subgradient steps ||beta - best||^2 <= G^2 / (lam^2 (k + 1)),
    where G^2 = 4 N sum_n ||x_n||^2.
    """
    (X, y), lam = any_rows(), positive("lam")
    soft = SoftMargin(X, y, lam, name="best")
    best, G2 = soft.plane.coef, 4 * len(X) * sum(square(x) for x in X)

    def error(now):
        return lam**2 * square(minus(now.beta, best))

    def invariant(k, now):
        is_short = 16 * lam**2 * square(now.beta) <= G2
        is_near = k * ((k + 1) * error(now) - G2) <= 0  # the claim, unless k is 0
        return now.beta_0 == 0 and is_short and is_near

    def steps(t, before, now):
        # The subgradient is g = pull + 2 lam beta. Neither part is longer than G / 2.
        pull, g = combination(now.slopes, X), now.g
        for column in zip(*X):
            terms = [slope * x for slope, x in zip(now.slopes, column)]
            assert sum(terms) ** 2 <= len(X) * square(terms)
            assert termwise(square(terms)) <= square(column)
        assert termwise(4 * square(pull)) <= G2
        assert square(plus_multiple(pull, -2 * lam, before.beta)) >= 0
        assert square(g) <= G2
        # The objective is convex, and no lower at beta than at the best.
        away = minus(before.beta, best)
        here, there = (soft_margin_objective(Hyperplane(b), X, y, lam) for b in (before.beta, best))
        assert termwise(inner(g, away) - lam * square(away)) >= here - there
        soft.is_no_worse_than(Hyperplane(before.beta))
        assert inner(g, away) >= lam * square(away)
        assert (t + 1) ** 2 * error(now) <= (t * t - 1) * error(before) + square(g)
        assert (t + 1) * error(now) <= G2

    by_induction(subgradient_steps(X, y, lam, fit_intercept=False), invariant, steps)


@for_any_size
def test_logistic_convex():
    """basis; holds
    The logistic objective is a convex function of beta and beta_0: it lies below its chords.
    """
    X, y = each_row("X", any_vector), each_row("y", lambda name: either(0, 1))
    f, g, t, lam = any_plane("f"), any_plane("g"), probability("t"), at_least_zero("lam")

    def losses(plane):
        scores = [plane.value(x) for x in X]
        total = sum(math.log(1 + math.exp(s)) - y_n * s for s, y_n in zip(scores, y))
        assert termwise(logistic_objective(plane, X, y, lam)) == total + lam * square(plane.coef)
        return total

    middle = between(f, t, g)
    # log(1 + e^s) lies below its chords, since its slope rises. The prover finds that by itself.
    assert termwise(losses(middle)) <= (1 - t) * losses(f) + t * losses(g)
    assert lam * t * (1 - t) * square(minus(f.coef, g.coef)) >= 0
    at_f, at_middle, at_g = (logistic_objective(plane, X, y, lam) for plane in (f, middle, g))
    assert at_middle <= (1 - t) * at_f + t * at_g


@for_any_size
def test_overlap_is_inseparable():
    """basis; holds
    If the convex hulls of the two classes share a point, no plane separates them.
    """
    (X, y, u), plane = balanced_data(intercept=True), any_plane()
    least, balance = min(margins(plane, X, y)), combination(signed(u, y), X)
    assert termwise(inner(plane.coef, balance) + plane.intercept * inner(u, y)) >= least * sum(u)
    assert least <= 0
    assert not plane.separates(X, y)


@for_any_size
def test_weak_duality():
    """basis; holds
    No feasible alpha has a dual objective above C times the objective of any plane.
    """
    intercept = either(False, True)
    (X, y), plane, C = any_rows(), any_plane(intercept=intercept), positive("C")
    alpha = feasible_alpha(y, C, intercept)
    duality_gap(plane, alpha, X, y, C)
    assert dual_objective(alpha, X, y) <= C * soft_margin_objective(plane, X, y, 1 / (2 * C))


@given(with_plane(any_data()), lams, intercepts, vectors(20, st.integers(0, 4)))
def test_weak_duality_sampled(case, lam, intercept, quarters):
    X, y, plane = case
    data, C = Data(X, y), 1 / (2 * lam)
    problem = problem_of(data, lam, intercept)
    a = problem.balanced([y_n * C * k / 4 for y_n, k in zip(y, quarters)])
    assert_feasible(a, data, lam, intercept)
    point = problem.assess(a)
    assert point.dual == dual(a, data) == problem.value(a, problem.residuals(a))
    assert point.dual <= point.primal == C * objective(Hyperplane(point.beta, point.b), X, y, lam)
    assert point.dual <= C * objective(
        Hyperplane(plane.coef, plane.intercept * intercept), X, y, lam
    )


@given(any_data(), separable(), lams, intercepts)
def test_optimum_exists(data, apart, lam, intercept):
    """axiom; assumed
    If some plane has no slack, one such plane is the shortest. The soft margin and its dual have
    optima too. The exact solver finds them, whatever the ties.
    """
    assert_kkt(hard(*apart), *apart, inf)
    model = soft(*data, lam, intercept)
    assert_kkt(model, *data, 1 / (2 * lam))
    assert objective(model.hyperplane_, *data, lam) == 2 * lam * dual(
        signed(model.alpha_, data.y), data
    )
    assert model.gap_ == verify(model, *data).gap == 0
    assert verify(model, *data).ok


@given(any_data(), lams)
def test_intercept_interval(data, lam):
    """basis; holds
    With P positive rows, the best intercepts run from the Pth to the next of y_n - x_n.beta.
    """
    model, P = soft(*data, lam), data.y.count(1)
    low, high = sorted(y_n - inner(x, model.coef_) for x, y_n in zip(*data))[P - 1 : P + 1]
    assert model.intercept_ == (low + high) / 2
    values = [
        objective(Hyperplane(model.coef_, b), *data, lam)
        for b in (low - Fraction(1, 99), low, high, high + Fraction(1, 99))
    ]
    assert values[0] > values[1] == model.objective_ == values[2] < values[3]


@for_any_size
def test_coordinate_ascends():
    """basis; holds
    With any finite feature map, each coordinate step keeps alpha from 0 to C, and never lowers
    the dual.
    """
    (X, y), C, k = any_rows(), positive("C"), any_kernel()

    def is_feasible(count, now):
        return all(0 <= alpha_n <= C for alpha_n in now.alpha)

    def the_dual_does_not_fall(count, before, now):
        n = now.n
        t, g, K_nn = now.alpha[n] - before.alpha[n], now.g[n], k(X[n], X[n])
        rise = dual_objective(now.alpha, X, y, k) - dual_objective(before.alpha, X, y, k)
        assert rise == t * (g - t * K_nn / 2)
        assert t * (g - t * K_nn) >= 0
        assert rise >= 0

    by_induction(coordinate_steps(X, y, C, k), is_feasible, the_dual_does_not_fall)


@theorem
def test_coordinate_is_best():
    """basis; holds
    A coordinate step takes the best value from 0 to C for its one alpha.
    """
    C, alpha, other, g = positive("C"), at_least_zero("alpha"), at_least_zero("other"), real("g")
    assume(alpha <= C and other <= C)
    K_nn = either(0, 1 / positive("flatness"))
    assume(K_nn > 0 or g == 1)  # a row at the origin scores zero
    best = best_alone(alpha, g, K_nn, C)
    assert 0 <= best <= C
    # D is concave, and its slope at the best points away from every other value.
    assert (g - (best - alpha) * K_nn) * (other - best) <= 0


@for_any_size
def test_smo_ascends():
    """basis; holds
    With any finite feature map, an SMO step keeps alpha feasible, and never lowers the dual. It may
    be on any two rows with r_i > r_j, where r_n = y_n - beta . phi(x_n).
    """
    (X, y), C, k = any_rows(), positive("C"), any_kernel()
    alpha, K = feasible_alpha(y, C, intercept=True), gram(k, X)
    r = [y_n - kernel_score(x, alpha, X, y, k) for x, y_n in zip(X, y)]
    i, j = any_row("i"), any_row("j")
    assume(i != j and r[i] > r[j])
    assert y[i] in (-1, 1) and y[j] in (-1, 1)
    eta = square(minus(k.features(X[i]), k.features(X[j])))
    after = improved(alpha, i, j, r, K, y, C)
    t = y[i] * (after[i] - alpha[i])
    assert after[j] == alpha[j] - y[j] * t
    assert inner(after, y) == 0
    assert all(0 <= alpha_n <= C for alpha_n in after)
    rise = dual_objective(after, X, y, k) - dual_objective(alpha, X, y, k)
    assert rise == t * (r[i] - r[j] - t * eta / 2)
    assert t >= 0 and t * eta <= r[i] - r[j]
    assert rise >= 0


@theorem
def test_smo_is_best():
    """basis; holds
    An SMO step takes the best feasible values for its two alphas.
    """
    y, C, alpha = (
        [either(-1, 1), either(-1, 1)],
        positive("C"),
        vector("alpha", size(rows=2), at_least_zero),
    )
    assume(all(alpha_n <= C for alpha_n in alpha))
    # Any kernel on two rows has some eta >= 0. The other rows act only through the residuals.
    eta = either(0, 1 / positive("flatness"))
    rise, k, r_j = positive("rise"), vector("K", 2), real("r")
    K = [[eta + 2 * k[0] - k[1], k[0]], [k[0], k[1]]]
    after = improved(alpha, 0, 1, [r_j + rise, r_j], K, y, C)
    t = y[0] * (after[0] - alpha[0])
    assert inner(after, y) == inner(alpha, y) and all(0 <= alpha_n <= C for alpha_n in after)
    # D changes by t (rise - t eta / 2), with neither factor negative.
    assert t >= 0 and rise - t * eta >= 0
    assert rise == t * eta or any(alpha_n in (0, C) for alpha_n in after)  # and no t does better


@given(any_data(), lams, intercepts)
def test_smo_ascends_sampled(data, lam, intercept):
    problem, a = problem_of(data, lam, intercept), [Fraction(0)] * len(data.y)
    r, values, before = problem.residuals(a), [0], list(a)
    for _ in islice((smo if intercept else coordinate_ascent)(problem, a, r), 8):
        assert_feasible(a, data, lam, intercept)
        assert r == [y_n - inner(x, combination(a, data.X)) for x, y_n in zip(*data)]
        assert dual(a, data) > values[-1]
        values.append(dual(a, data))
        # It goes all the way: to a bound, or until the moved rows' residuals agree.
        moved, before = [n for n in range(len(a)) if a[n] != before[n]], list(a)
        level = {r[n] for n in moved} | (set() if intercept else {0})
        assert len(level) == 1 or any(abs(a[n]) in (0, 1 / (2 * lam)) for n in moved)
    assert len(values) == 9 or problem.assess(a).gap == 0  # it stops only at the optimum


@given(any_data(), lams, intercepts, vectors(20, st.integers(0, 3)))
def test_active_set_ends(data, lam, intercept, thirds):
    """basis; holds
    From any feasible start the active-set method never descends, and ends at the optimum.
    """
    problem = problem_of(data, lam, intercept)
    start = problem.balanced([y_n * Fraction(k, 3) / (2 * lam) for y_n, k in zip(data.y, thirds)])
    states = list(active_set(problem, start))
    for state in states:
        assert_feasible(state.a, data, lam, intercept)
    values = [dual(state.a, data) for state in states]
    assert values == sorted(values) and states[-1].optimal and problem.assess(states[-1].a).gap == 0


@pytest.mark.parametrize("solver", ["auto", "smo", "interior-point", "subgradient"])
@given(any_data(), lams, intercepts)
def test_floats_are_within_their_gap(solver, data, lam, intercept):
    """basis; holds
    Each float solver's plane, evaluated exactly, is within its stated gap of the exact optimum.
    """
    lam, is_slow = (
        1 / (2 * Fraction(float(1 / (2 * lam)))),
        solver == "subgradient",
    )  # C is a double
    model = SoftMarginSVM(
        C=1 / (2 * lam), fit_intercept=intercept, solver=solver, max_iter=40 if is_slow else None
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore" if is_slow else "error", ConvergenceWarning)
        model.fit(*data)
    best = soft(*data, lam, intercept)
    plane = Hyperplane(map(Fraction, model.coef_), Fraction(model.intercept_))
    value = objective(plane, *data, lam)
    assert 0 <= (value - best.objective_) / value <= model.gap_ * (1 + EPS)
    if not is_slow:  # and a row beyond its margin has an exact zero
        assert all(margins(best.hyperplane_, *data)[n] <= 1 for n in model.support_)


@given(any_data(), intercepts, st.sampled_from([{}, SQUARE]))
def test_hard_margin_in_floats(data, intercept, kernel):
    """basis; holds
    In floats the hard margin is found, or refused with a witness, exactly when it is in fractions.
    """
    outcomes = []
    for exact in (True, False):
        try:
            outcomes.append(
                HardMarginSVM(fit_intercept=intercept, exact=exact, **kernel).fit(*data)
            )
        except NotSeparableError as error:
            outcomes.append(error)
    assert type(outcomes[0]) is type(outcomes[1]) and all(verify(o, *data).ok for o in outcomes)
    if isinstance(outcomes[0], HardMarginSVM):
        assert_kkt(outcomes[0], *data, inf)
        assert (
            abs(outcomes[1].squared_margin_ / outcomes[0].squared_margin_ - 1)
            <= 3 * outcomes[1].tol
        )


@given(any_data(), intercepts, st.builds(Fraction, st.integers(1, 999), st.integers(1, 999)))
def test_path_is_the_solution(data, intercept, lam):
    """basis; holds
    The path equals a direct solve at any lam, and turns at each breakpoint and nowhere else.
    """
    path = soft_margin_path(*data, intercept)
    for at in (lam, *path.breakpoints[:2]):
        assert path.at(at) == soft(*data, at, intercept).hyperplane_
    turns = [1 / (2 * at) for at in reversed(path.breakpoints)]
    Cs = [Fraction(0), *turns, 2 * max(turns, default=Fraction(1))]
    slopes = set()
    for low, high in zip(Cs, Cs[1:]):
        u, v, w = (path.at(1 / (2 * (low + (high - low) * k / 3))).coef for k in (1, 2, 3))
        assert all(a + c == 2 * b for a, b, c in zip(u, v, w))
        slope = tuple((b - a) / (high - low) for a, b in zip(u, v))
        assert slope not in slopes
        slopes = {slope}
    assert not any(slope)  # in the end it stands still


@given(with_plane(any_data()), lams, intercepts)
def test_kernel_trick(case, lam, intercept):
    """basis; holds
    A kernel fit is the linear fit on the mapped features.
    """
    X, y, probe = case
    kernel = soft(X, y, lam, intercept, **SQUARE)
    linear = soft([*map(phi, X)], y, lam, intercept)
    assert_kkt(kernel, X, y, 1 / (2 * lam))
    assert kernel.objective_ == linear.objective_
    assert kernel.decision_function([probe.coef]) == linear.decision_function([phi(probe.coef)])


@given(any_data(2), lams, rationals, vectors(2, rationals), st.randoms(use_true_random=False))
def test_invariance(data, lam, t, shift, random):
    """basis; holds
    Rotating, shifting or reordering the rows changes no score. Swapping labels negates each.
    """
    X, y = data
    scores = soft(X, y, lam).decision_function(X)
    cos, sin = (1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)
    moved = [[cos * a - sin * b + shift[0], sin * a + cos * b + shift[1]] for a, b in X]
    assert soft(moved, y, lam).decision_function(moved) == scores
    order = random.sample(range(len(y)), len(y))
    assert soft([X[n] for n in order], [y[n] for n in order], lam).decision_function(X) == scores
    assert soft(X, [-y_n for y_n in y], lam).decision_function(X) == [-f for f in scores]


@given(any_data(2), lams, intercepts, vectors(3))
def test_logistic_duality(data, lam, intercept, theta):
    """basis; holds
    The logistic dual is below the objective everywhere. Newton descends, and closes the gap.
    """
    y, weights = [int(s > 0) for s in data.y], [1.0 + n % 2 for n in range(len(data.y))]
    problem = LogisticProblem(
        Design.of_columns([*zip(*data.X), [1] * len(y)][: 2 + intercept]),
        y,
        weights,
        float(lam),
        intercept,
    )
    steps = list(islice(newton(problem), 25))
    # Each term is right to a few roundings of scores that stay below 100.
    rounding, least = 400 * EPS * math.fsum(weights), steps[-1].primal
    assert all(after.primal <= before.primal + rounding for before, after in zip(steps, steps[1:]))
    assert problem.dual(problem.margins(theta[: problem.size])) <= least + rounding
    assert abs(problem.dual(steps[-1].margins) - least) <= rounding


@given(st.one_of(any_data(), degenerate(1, small)), intercepts)
def test_logistic_existence(data, intercept):
    """basis; holds
    Either the likelihood has a maximum, or there is a direction that lowers no margin.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            outcome = LogisticRegression(fit_intercept=intercept).fit(*data)
    except SeparationError as error:
        outcome, moves = error, margins(error.direction, *data)
        assert min(moves) >= 0 < max(moves) and error.complete == (min(moves) > 0)
    assert verify(outcome, *data).ok
    try:
        is_separable = hard(*data, intercept).converged_
    except NotSeparableError:
        is_separable = False
    assert getattr(outcome, "complete", False) == is_separable
