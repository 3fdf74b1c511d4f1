"""What the algorithms rest on: duality, each solver's steps, and invariance."""

import warnings
from fractions import Fraction
from itertools import islice
from math import fsum, inf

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
from refclf.kernels import Linear
from refclf.solvers.design import Design
from refclf.solvers.logistic.newton import newton
from refclf.solvers.logistic.problem import LogisticProblem
from refclf.solvers.svm.active_set import active_set
from refclf.solvers.svm.kernel_matrix import KernelMatrix
from refclf.solvers.svm.problem import SVMProblem
from refclf.solvers.svm.smo import coordinate_ascent, smo

from .exact import EPS, assert_kkt, combination, hard, inner, margins, objective, signed, soft
from .strategies import (
    Data,
    any_data,
    degenerate,
    for_all,
    lams,
    rationals,
    small,
    vectors,
    with_intercept_or_not,
    with_plane,
)
from .test_3_svm import SQUARE, phi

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


def test_perceptron_bound():
    """basis; holds; exact on generated cases
    On separable data the perceptron makes at most (R / M)^2 updates, in any order.
    """

    @for_all(with_intercept_or_not(), st.booleans())
    def _(case, shuffle):
        X, y, intercept = case
        lifted = [[*x, 1] for x in X] if intercept else X
        bound = max(inner(x, x) for x in lifted) / hard(lifted, y, intercept=False).squared_margin_
        model = Perceptron(fit_intercept=intercept, shuffle=shuffle, max_epochs=int(bound) + 1).fit(
            X, y
        )
        assert model.hyperplane_.separates(X, y) and 0 < model.n_updates_ <= bound

    assert (
        Perceptron(fit_intercept=False).fit([[1, 0], [0, -1]], [1, -1]).n_updates_ == 2
    )  # it is tight


def test_weak_duality():
    """basis; holds; exact on generated cases
    Any feasible dual point is worth no more than any plane.
    """

    @for_all(with_plane(any_data()), lams, intercepts, vectors(10, st.integers(0, 4)))
    def _(case, lam, intercept, quarters):
        X, y, plane = case
        data, C = Data(X, y), 1 / (2 * lam)
        problem = problem_of(data, lam, intercept)
        a = problem.balanced([y_n * C * k / 4 for y_n, k in zip(y, quarters)])
        assert_feasible(a, data, lam, intercept)
        point = problem.assess(a)
        assert point.dual == dual(a, data) == problem.value(a, problem.residuals(a))
        assert (
            point.dual <= point.primal == C * objective(Hyperplane(point.beta, point.b), X, y, lam)
        )
        assert point.dual <= C * objective(
            Hyperplane(plane.coef, plane.intercept * intercept), X, y, lam
        )


def test_strong_duality():
    """basis; holds; exact on generated cases
    The exact solver meets the KKT conditions and closes the gap, whatever the ties.
    """

    @for_all(any_data(), lams, intercepts)
    def _(data, lam, intercept):
        model = soft(*data, lam, intercept)
        assert_kkt(model, *data, 1 / (2 * lam))
        assert objective(model.hyperplane_, *data, lam) == 2 * lam * dual(
            signed(model.alpha_, data.y), data
        )
        assert model.gap_ == verify(model, *data).gap == 0 and verify(model, *data).ok


def test_intercept_interval():
    """basis; holds; exact on generated cases
    With P positive rows, the best intercepts run from the Pth to the next of y_n - x_n.beta.
    """

    @for_all(any_data(), lams)
    def _(data, lam):
        model, P = soft(*data, lam), data.y.count(1)
        low, high = sorted(y_n - inner(x, model.coef_) for x, y_n in zip(*data))[P - 1 : P + 1]
        assert model.intercept_ == (low + high) / 2
        values = [
            objective(Hyperplane(model.coef_, b), *data, lam)
            for b in (low - Fraction(1, 99), low, high, high + Fraction(1, 99))
        ]
        assert values[0] > values[1] == model.objective_ == values[2] < values[3]


def test_smo_ascends():
    """basis; holds; exact on generated cases
    Each SMO step stays feasible, keeps its residuals true, and raises the dual.
    """

    @for_all(any_data(), lams, intercepts)
    def _(data, lam, intercept):
        problem, a = problem_of(data, lam, intercept), [Fraction(0)] * len(data.y)
        r, values = problem.residuals(a), [0]
        for _ in islice((smo if intercept else coordinate_ascent)(problem, a, r), 8):
            assert_feasible(a, data, lam, intercept)
            assert r == [y_n - inner(x, combination(a, data.X)) for x, y_n in zip(*data)]
            assert dual(a, data) > values[-1]
            values.append(dual(a, data))
        assert len(values) == 9 or problem.assess(a).gap == 0  # it stops only at the optimum


def test_active_set_ends():
    """basis; holds; exact on generated cases
    From any feasible start the active-set method never descends, and ends at the optimum.
    """

    @for_all(any_data(), lams, intercepts, vectors(10, st.integers(0, 3)))
    def _(data, lam, intercept, thirds):
        problem = problem_of(data, lam, intercept)
        start = problem.balanced(
            [y_n * Fraction(k, 3) / (2 * lam) for y_n, k in zip(data.y, thirds)]
        )
        states = list(active_set(problem, start))
        for state in states:
            assert_feasible(state.a, data, lam, intercept)
        values = [dual(state.a, data) for state in states]
        assert (
            values == sorted(values)
            and states[-1].optimal
            and problem.assess(states[-1].a).gap == 0
        )


def test_floats_are_within_their_gap():
    """basis; holds; exact on generated cases
    Each float solver's plane, evaluated exactly, is within its stated gap of the exact optimum.
    """

    @for_all(
        any_data(),
        lams,
        intercepts,
        st.sampled_from(["auto", "smo", "interior-point", "subgradient"]),
    )
    def _(data, lam, intercept, solver):
        lam, is_slow = (
            1 / (2 * Fraction(float(1 / (2 * lam)))),
            solver == "subgradient",
        )  # C is a double
        model = SoftMarginSVM(
            C=1 / (2 * lam),
            fit_intercept=intercept,
            solver=solver,
            max_iter=40 if is_slow else None,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore" if is_slow else "error", ConvergenceWarning)
            model.fit(*data)
        best, plane = (
            soft(*data, lam, intercept),
            Hyperplane(map(Fraction, model.coef_), Fraction(model.intercept_)),
        )
        value = objective(plane, *data, lam)
        assert 0 <= (value - best.objective_) / value <= model.gap_ * (1 + EPS)
        if not is_slow:  # and a row beyond its margin has an exact zero
            assert all(margins(best.hyperplane_, *data)[n] <= 1 for n in model.support_)


def test_hard_margin_in_floats():
    """basis; holds; exact on generated cases
    In floats the hard margin is found, or refused with a witness, exactly when it is in fractions.
    """

    @for_all(any_data(), intercepts, st.sampled_from([{}, SQUARE]))
    def _(data, intercept, kernel):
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


def test_path_is_the_solution():
    """basis; holds; exact on generated cases
    The path equals a direct solve at any lam, and turns at each breakpoint and nowhere else.
    """

    @for_all(any_data(), intercepts, st.builds(Fraction, st.integers(1, 999), st.integers(1, 999)))
    def _(data, intercept, lam):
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


def test_kernel_trick():
    """basis; holds; exact on generated cases
    A kernel fit is the linear fit on the mapped features.
    """

    @for_all(with_plane(any_data()), lams, intercepts)
    def _(case, lam, intercept):
        X, y, probe = case
        kernel, linear = (
            soft(X, y, lam, intercept, **SQUARE),
            soft([*map(phi, X)], y, lam, intercept),
        )
        assert_kkt(kernel, X, y, 1 / (2 * lam))
        assert kernel.objective_ == linear.objective_
        assert kernel.decision_function([probe.coef]) == linear.decision_function([phi(probe.coef)])


def test_invariance():
    """basis; holds; exact on generated cases
    Rotating, shifting or reordering the rows changes no score. Swapping labels negates each.
    """

    @for_all(any_data(2), lams, rationals, vectors(2, rationals), st.randoms(use_true_random=False))
    def _(data, lam, t, shift, random):
        X, y = data
        scores = soft(X, y, lam).decision_function(X)
        cos, sin = (1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)
        moved = [[cos * a - sin * b + shift[0], sin * a + cos * b + shift[1]] for a, b in X]
        assert soft(moved, y, lam).decision_function(moved) == scores
        order = random.sample(range(len(y)), len(y))
        assert (
            soft([X[n] for n in order], [y[n] for n in order], lam).decision_function(X) == scores
        )
        assert soft(X, [-y_n for y_n in y], lam).decision_function(X) == [-f for f in scores]


def test_logistic_duality():
    """basis; holds; floats within a derived bound
    The logistic dual is below the objective everywhere. Newton descends, and closes the gap.
    """

    @for_all(any_data(2), lams, intercepts, vectors(3))
    def _(data, lam, intercept, theta):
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
        rounding, least = 400 * EPS * fsum(weights), steps[-1].primal
        assert all(
            after.primal <= before.primal + rounding for before, after in zip(steps, steps[1:])
        )
        assert problem.dual(problem.margins(theta[: problem.size])) <= least + rounding
        assert abs(problem.dual(steps[-1].margins) - least) <= rounding


def test_logistic_existence():
    """basis; holds; exact on generated cases
    Either the likelihood has a maximum, or there is a direction that lowers no margin.
    """

    @for_all(st.one_of(any_data(), degenerate(1, small)), intercepts)
    def _(data, intercept):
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
