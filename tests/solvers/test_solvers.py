"""Each solver by itself. Through an estimator, a later solver would hide an earlier one's fault."""

from dataclasses import replace
from fractions import Fraction as F
from itertools import islice
from math import inf, log

import pytest
from pytest import approx

from refclf import TooLargeError
from refclf.kernels import RBF, Linear, Polynomial
from refclf.predictors.vectors import SparseRow, times
from refclf.solvers.columns import Coordinates
from refclf.solvers.design import Design
from refclf.solvers.logistic import separation
from refclf.solvers.logistic.margin_matrix import MarginMatrix
from refclf.solvers.logistic.maximum import MaximumLikelihood
from refclf.solvers.logistic.newton import newton
from refclf.solvers.logistic.penalised import fit_penalised
from refclf.solvers.logistic.problem import LogisticProblem, MultinomialProblem, problem_of
from refclf.solvers.logistic.separation import find_separation
from refclf.solvers.svm import policy as svm
from refclf.solvers.svm.exact import solve_exactly, within_budget
from refclf.solvers.svm.interior_point import interior_point
from refclf.solvers.svm.kernel_matrix import KernelMatrix
from refclf.solvers.svm.overlap import separator_or_ray
from refclf.solvers.svm.policy import Progress, Settings, WarmStart, solve_in_floats
from refclf.solvers.svm.problem import PairProblem, SVMProblem
from refclf.solvers.svm.rounding import rescaled_to_margin, rounding_cost, score_error
from refclf.solvers.svm.smo import coordinate_ascent, shrinking, smo
from refclf.solvers.svm.subgradient import subgradient_descent
from refclf.solvers.svm.sweeps import sweeps
from refclf.solvers.svm.working_set import Factor, working_set

from ..samples import blobs

intercepts = pytest.mark.parametrize("intercept", [True, False])


def task(C=2.0, intercept=True, kernel=None, spread=1.5, rows=20):
    X, y = blobs(rows=rows, spread=spread, width=3)
    X = [(a - 1, b - 0.5, c + n / 64) for n, (a, b, c) in enumerate(X)]
    return PairProblem(
        X,
        [1 if c == "b" else -1 for c in y],
        [C * (1 + n % 3) for n in range(len(y))],
        kernel or Linear(),
        intercept,
    )


def problem(of):
    return SVMProblem.of(KernelMatrix(of.kernel, of.X), of.y, of.C, of.has_intercept)


def is_feasible(a, of):
    return all(0 <= a_n * y_n <= C_n for a_n, y_n, C_n in zip(a, of.y, of.C)) and (
        not of.has_intercept or abs(sum(a)) < 1e-11
    )


def test_one_smo_step_takes_the_second_order_partner():
    # Every negative row violates alike. The nearest gains most: t = 2 / 2^2, cut to its bound.
    K, y = KernelMatrix(Linear(), [[1], [7], [3], [-4]]), [1, -1, -1, -1]
    for C, t in ((9, F(1, 2)), (F(1, 3), F(1, 3))):
        a, r = [F(0)] * 4, [F(y_n) for y_n in y]
        assert next(smo(SVMProblem.of(K, y, [9, 9, C, 9], True), a, r)) == 2
        assert a == [t, 0, -t, 0]
    a, r = [F(0)] * 2, [F(-1), F(1)]
    steps = coordinate_ascent(
        SVMProblem.of(KernelMatrix(Linear(), [[2], [-1]]), [-1, 1], [9, F(1, 9)], False), a, r
    )
    assert list(steps) == [1, F(1, 2), F(2, 9)]
    assert a == [F(-7, 36), F(1, 9)]


@intercepts
@pytest.mark.parametrize(("C", "spread"), [(2.0, 1.5), (inf, 0.25)])
def test_interior_point_converges_alone(C, spread, intercept):
    posed = task(C, intercept, spread=spread)
    points = [point for _, point in islice(interior_point(problem(posed)), 40)]
    best = min(points, key=lambda point: abs(point.gap))
    exact = solve_exactly(posed, [0] * 40).point
    assert len(points) <= 16
    assert abs(points[11].gap if len(points) > 11 else best.gap) < 1e-9
    assert best.beta == approx(exact.beta, abs=1e-9)
    assert all(is_feasible(point.a, posed) for point in points)
    assert [(a_n == 0, abs(a_n) == C_n) for a_n, C_n in zip(best.a, posed.C)] == [
        (a_n == 0, abs(a_n) == C_n) for a_n, C_n in zip(exact.a, posed.C)
    ]


@intercepts
@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2, 0.5, 1.0)])
def test_the_working_set_reaches_the_exact_optimum(intercept, kernel):
    posed = task(intercept=intercept, kernel=kernel)
    *_, last = working_set(problem(posed), [0.0] * 40)
    exact = solve_exactly(posed, [0] * 40).point.a
    assert last.optimal
    assert last.a == approx(exact, abs=1e-10)
    assert [a_n == 0 for a_n in last.a] == [a_n == 0 for a_n in exact]


@intercepts
def test_the_factor_stays_true_as_rows_come_and_go(intercept):
    posed = problem(task(intercept=intercept, kernel=RBF(0.5)))
    factor = Factor(posed)
    for rows in (range(9), [0, 1, 3, 4, 8, 9], [1, 4, 9, 20, 21], [21, 30]):
        r = {n: n % 4 / 3 for n in rows}
        d, is_flat = factor.direction(r)
        left = [r[n] - f for n, f in zip(rows, times(posed.K.block(rows), [d[n] for n in rows]))]
        assert not is_flat
        assert left == approx([left[0] if intercept else 0] * len(r), abs=1e-11)
        assert not intercept or abs(sum(d.values())) < 1e-14


@intercepts
def test_sweeps_converge_alone(intercept):
    posed = task(0.3, intercept)
    sparse = replace(posed, X=[SparseRow.of(dict(enumerate(x)), 3) for x in posed.X])
    points = [point for _, point in islice(sweeps(problem(sparse), [0.0] * 40, 1e-9, 10**6), 15)]
    assert all(is_feasible(point.a, posed) for point in points)
    assert points[-1].beta == approx(solve_exactly(posed, [0] * 40).point.beta, abs=1e-8)
    assert sum(steps for steps, _ in sweeps(problem(sparse), [0.0] * 40, 1e-9, 57)) == 57


@pytest.mark.parametrize("K", [2, 3])
def test_the_hessian_as_an_operator(K):
    X, y = blobs(K, spread=1.5)
    setting = (
        Design([(*x, 1.0) for x in X]),
        ["abc".index(c) for c in y],
        [1.5] * len(y),
        0.25,
        True,
    )
    posed = LogisticProblem(*setting) if K == 2 else MultinomialProblem(*setting, K)
    v = [0.3 * j - 0.5 for j in range(posed.size)]
    H = posed.hessian(posed.margins(v))
    product, diagonal = posed.hessian_operator(posed.margins(v))
    assert product(v) == approx(times(H, v))
    assert diagonal == approx([row[j] for j, row in enumerate(H)])


@intercepts
@pytest.mark.parametrize("K", [2, 3])
def test_the_logistic_dual_stays_below_the_optimum_and_reaches_it(K, intercept):
    X, y = blobs(K, spread=1.5)
    weights = [1.0 + n % 4 for n in range(len(y))]
    posed = problem_of(Design(X), ["abc".index(c) for c in y], weights, 5.0, intercept)
    *early, last = islice(newton(posed), 15)
    shifted = posed.margins([*last.theta[:-1], last.theta[-1] + 0.1])
    assert max(map(posed.dual, [shifted, early[0].margins, early[1].margins])) < last.primal
    assert posed.dual(last.margins) == approx(last.primal, rel=1e-12)


def test_a_sparse_fit_of_many_classes_stops_at_tol():
    X = [SparseRow.of({n % 3: 1.0, 3 + n * n % 700: 2.0}, 703) for n in range(300)]
    y = [n % 3 if n % 7 else 0 for n in range(300)]
    loose, tight = (fit_penalised(X, y, [1.0] * 300, 0.5, True, 100, tol) for tol in (1e-3, 1e-9))
    assert len(loose.history) < len(tight.history)
    assert loose.objective == approx(tight.objective, rel=1e-3)


@intercepts
def test_shrinking_converges_alone(intercept):
    posed = task(intercept=intercept, kernel=RBF(0.5), rows=60)
    rounds = list(shrinking(problem(posed), [0.0] * 120, 1e-10, 20_000))
    gaps = [point.gap for _, point in rounds]
    assert gaps[-1] < 1e-10
    assert sum(steps for steps, point in rounds if point.gap > 1e-9) < 6000
    assert problem(posed).assess(rounds[-1][1].a).gap < 1e-10
    assert is_feasible(rounds[-1][1].a, posed)
    assert sum(steps for steps, _ in shrinking(problem(posed), [0.0] * 120, 1e-10, 57)) == 57


def test_subgradient_steps_by_hand():
    # Both rows pull at first. Then beta = 2 clears both margins, and decays to 2/3, and so on.
    posed = PairProblem([(1.0,), (-1.0,)], [1, -1], [1.0, 1.0], Linear(), True)
    betas = [point.beta[0] for _, point in islice(subgradient_descent(problem(posed)), 4)]
    assert betas == approx([2, 2 / 3, 4 / 3, 4 / 5])
    assert all(
        is_feasible(point.a, task())
        for _, point in islice(subgradient_descent(problem(task())), 30)
    )


def test_the_driver_keeps_the_best_and_stops():
    start = problem(task()).assess([0.0] * 40)
    points = [(3, start._replace(primal=1.0, dual=1 - gap)) for gap in (0.5, 0.75, 0.25, 0.125)]
    for tol, budget, steps, gaps in [
        (0.25, 99, 9, [0.5, 0.25]),
        (0, 6, 6, [0.5]),
        (0, 99, 12, [0.5, 0.25, 0.125]),
    ]:
        run = Progress(start)
        run.follow(points, tol, budget)
        assert (run.steps, [gap for _, gap in run.history], run.best.gap) == (steps, gaps, gaps[-1])


@intercepts
@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2, 0.5, 1.0)])
def test_a_float_answer_leaves_the_exact_solver_one_step(kernel, intercept):
    posed = task(0.3, intercept, kernel)
    rounded = solve_in_floats(posed, Settings("auto", 1e-11, None), WarmStart())
    assert solve_exactly(posed, rounded.point.a).steps == 1 < solve_exactly(posed, [0] * 40).steps
    assert solve_exactly(posed, [0] * 40, seconds=1e-9) is None
    assert 0 < rounded.rounding_bound < 1e-9


def test_a_warm_start_needs_no_steps():
    posed, memory = task(kernel=RBF(0.5), rows=60), WarmStart()
    assert solve_in_floats(posed, Settings("auto", 1e-6, None), memory).steps > 50
    assert solve_in_floats(posed, Settings("auto", 1e-5, None), memory).steps == 0


@pytest.mark.parametrize(("solver", "kernel"), [("interior-point", Linear()), ("smo", RBF(0.5))])
@pytest.mark.parametrize("C", [1e12, inf])
def test_with_a_huge_C_rounding_leaves_no_point_inside(solver, kernel, C):
    solution = solve_in_floats(
        task(C, kernel=kernel, spread=0.25), Settings(solver, 1e-6, None), WarmStart()
    )
    assert solution.point.gap < 1e-9
    assert min(solution.point.margins) == approx(1, abs=1e-10)
    assert (solution.rounding_bound < 1e-9) == (
        kernel == Linear()
    )  # residuals drift, so the checker runs


def test_the_budget_is_counted():
    counts = [
        len(list(within_budget(problem(task()), [0.0] * 40, seconds)))
        for seconds in (1e-9, 1e-3, 2e-3, inf)
    ]
    assert 1 == counts[0] < counts[1] < counts[2] <= 2 * counts[1]
    assert counts[2] < counts[3]


@intercepts
def test_floats_find_the_separator_or_the_ray(intercept):
    apart, mixed = (
        separator_or_ray(problem(task(inf, intercept, spread=s)), [0.0] * 40) for s in (0.25, 1.5)
    )
    assert apart.ray is None
    assert min(problem(task(inf, intercept, spread=0.25)).assess(apart.a).margins) > 0
    assert problem(task(inf, intercept)).K.times(mixed.ray) == approx([0] * 40, abs=1e-9)
    assert sum(map(bool, mixed.ray)) == 4 + intercept


def margin_matrix(Z):
    """With no intercept, a row of class 0 has the margin -x . theta."""
    X = [[-z_j for z_j in Z[0]], *Z[1:]]
    plain = Coordinates(X, centre=False, scale=False)
    return MarginMatrix(X, [0] + [1] * len(Z[1:]), plain, range(2), False)


def test_each_kind_of_separation():
    assert find_separation(margin_matrix([[1, 0], [-1, 1], [0, -1]])) is None
    ((d_0, d_1, _),), ties = find_separation(margin_matrix([[2, 0], [-1, 0], [1, 1]]))
    assert d_0 == 0 < d_1
    assert 2 * ties[0] == ties[1] > 0 == ties[2]
    ((d_0, d_1, _),), ties = find_separation(margin_matrix([[5, 0], [-1, 1]]))
    assert ties is None
    assert 0 < d_0 < d_1


def test_a_newton_step_matches_a_hand_calculation():
    # At zero g = -1 and H = 1, so the first step is 1 and promises a fall of 1/2.
    steps = list(
        islice(newton(LogisticProblem(Design([[1.0], [1.0]]), [1, 0], [3.0, 1.0], 0.0, False)), 6)
    )
    assert (
        *steps[0].theta,
        steps[0].predicted_decrease * steps[0].primal,
        steps[0].shift,
    ) == approx((1, 0.5, 1))
    assert steps[4].theta == approx([log(3)], rel=1e-15)


def test_newton_is_damped():
    X = [[1.0, 1.0, -100.0, 1.0], [0.0, 0.1, 1.0, -30.0], [1.0] * 4]
    values = [
        step.primal
        for step in islice(
            newton(
                LogisticProblem(
                    Design.of_columns(X), [1, 0, 0, 1], [1.0, 9.0, 1.0, 1.0], 1e-4, True
                )
            ),
            30,
        )
    ]
    assert all(after <= before * (1 + 1e-12) for before, after in zip(values, values[1:]))


@pytest.mark.parametrize("lam", [0.0, 0.5])
def test_floats_vouch_for_an_easy_logistic_fit_only(lam):
    easy = task()
    y, weights = [int(y_n > 0) for y_n in easy.y], [1.0] * 40

    def fit(X, max_iter):
        if lam:
            return fit_penalised(X, y, weights, lam, True, max_iter)
        return MaximumLikelihood(X, y, weights, True).solve(max_iter)

    estimate = fit(easy.X, 50)
    assert 0 <= estimate.gap < 1e-12
    assert len(estimate.history) in (5, 6)
    assert estimate.history[0][1] > 0.1
    assert fit([[a + 1e6, b, c] for a, b, c in easy.X], 50).gap is None
    assert fit(easy.X, 2).gap is None


def test_shrinking_leaves_resting_rows_out(monkeypatch):
    sizes, restricted = [], KernelMatrix.restricted
    monkeypatch.setattr(
        KernelMatrix,
        "restricted",
        lambda K, rows: sizes.append((len(K.X), len(rows))) or restricted(K, rows),
    )
    solve_in_floats(task(kernel=RBF(0.1), rows=100), Settings("smo", 1e-6, None), WarmStart())
    assert sizes
    assert all(0 < part < 0.4 * whole for whole, part in sizes)


def test_a_long_run_keeps_a_short_history():
    run = Progress(problem(task()).assess([0.0] * 40))
    run.follow(((1, run.best._replace(primal=1.0, dual=1 - 1 / t)) for t in range(2, 5000)), 0, inf)
    steps = [n for n, _ in run.history]
    assert steps[:50] == list(range(1, 51))
    assert steps[-1] == 4998
    assert 300 < len(steps) < 600


def test_rounding_bounds_match_a_hand_calculation():
    eps, line = 2.0**-52, [(-1.0,), (3.0,), (5.0,)]
    posed = PairProblem(line, [-1, 1, 1], [2.0, 3.0, 7.0], Linear(), True)
    point = problem(posed).assess([-0.125, 0.125, 0.0])  # beta = 1/2, and the margins are 1, 1, 2
    assert score_error(posed, problem(posed), point) == 4 * eps * (5 / 2 + 1)
    assert rounding_cost(problem(posed), point, 0.5) == 0.5 * (2 + 3 + 0.25)
    hard = PairProblem(line, posed.y, [inf] * 3, Polynomial(3, 1.0, 0.0), True)
    point = problem(hard).assess([-0.125, 0.125, 0.0])
    assert score_error(hard, problem(hard), point) == (1 + 10) * 3 * eps * 0.25 * 25**3
    assert rounding_cost(problem(hard), point, 0.25) == point.primal


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(1, 1.0, 0.0)])
@pytest.mark.parametrize(
    ("C", "error", "nearest"), [(inf, 1e-9, 1), (9.0, 0, 1), (9.0, 1e-9, 1 + 3e-9), (0.11, 0, 0.8)]
)
def test_rescaling_matches_a_hand_calculation(kernel, C, error, nearest):
    posed = problem(PairProblem([(-1.0,), (3.0,)], [-1, 1], [C, C], kernel, True))
    point = rescaled_to_margin(posed, posed.assess([-0.1, 0.1]), error)  # its margins were 0.8
    assert [*point.margins, point.a[1], point.b] == approx(
        [nearest, nearest, nearest / 8, -nearest / 2], abs=1e-15
    )


@pytest.mark.parametrize(
    ("solver", "width", "max_iter", "stalls", "calls"),
    [
        ("auto", 150, None, False, "interior polish"),
        ("auto", 151, None, False, "smo polish"),
        ("interior-point", 151, None, False, "interior polish"),
        ("smo", 2, 9, False, "smo polish"),
        ("auto", 2, None, True, "interior rescue"),
        ("auto", 151, None, True, "smo rescue smo"),
        ("smo", 2, None, True, "smo rescue smo"),
        ("auto", 151, 9, True, "smo"),
    ],
)
def test_which_solver_runs_when(monkeypatch, solver, width, max_iter, stalls, calls):
    made = []

    def standing_in_for(name):
        def points(posed, *_):
            made.append(name)
            yield 1, posed.assess([0.0] * 160)._replace(primal=1.0, dual=0.5 if stalls else 1.0)

        return points

    monkeypatch.setattr(svm, "shrinking", standing_in_for("smo"))
    monkeypatch.setattr(svm, "interior_point", standing_in_for("interior"))
    monkeypatch.setattr(
        svm,
        "_by_active_set",
        lambda _, run, start, seconds, **__: (
            made.append("rescue" if seconds > 1 else "polish") or 0
        ),
    )
    solve_in_floats(
        PairProblem(
            [(float(n),) * width for n in range(160)], [1, -1] * 80, [1.0] * 160, Linear(), True
        ),
        Settings(solver, 1e-6, max_iter),
        WarmStart(),
    )
    assert " ".join(made) == calls


def test_on_tall_data_the_interior_point_method_ends_a_stall(monkeypatch):
    monkeypatch.setattr(svm, "INTERIOR_POINT_COLUMNS", 0)
    monkeypatch.setattr(svm, "shrinking", lambda *_: iter(()))
    tall = task(0.3, True).restricted(range(20))  # three columns, so SMO comes first
    assert solve_in_floats(tall, Settings(), WarmStart()).solver == "interior-point"


def test_the_active_set_lands_on_bounds_exactly():
    # The maximum is at 1/9, which is within rounding of the first bound and not of the second.
    for y in (1, -1):
        posed = SVMProblem.of(KernelMatrix(Linear(), [[3.0]]), [y], [1 / 9 + 1e-15], False)
        assert list(working_set(posed, [0.0]))[-1].a == [y * (1 / 9 + 1e-15)]
        roomy = SVMProblem.of(posed.K, [y], [1 / 9 + 1e-9], False)
        assert list(working_set(roomy, [0.0]))[-1].a == approx([y / 9], abs=1e-16)


def test_the_active_set_sheds_many_dependent_rows():
    posed = task(rows=30)
    start = problem(posed).balanced([y_n * 0.7 for y_n in posed.y])  # all sixty rows are free
    states = list(working_set(problem(posed), start))
    assert states[-1].optimal
    assert abs(problem(posed).assess(states[-1].a).gap) < 1e-12
    assert all(is_feasible(state.a, posed) for state in states)
    assert max(state.size for state in states) <= 4


def test_a_direction_in_many_independent_rows():
    n = 300  # K is the identity, so the step to the maximum is the residual itself
    posed = SVMProblem.of(
        KernelMatrix(RBF(1e3), [(float(i),) for i in range(n)]), [1] * n, [9.0] * n, False
    )
    assert Factor(posed).direction(dict.fromkeys(range(n), 2.0)) == (
        dict.fromkeys(range(n), 2.0),
        False,
    )


def test_separation_too_large_to_prove_is_refused(monkeypatch):
    quasi = MaximumLikelihood([[0.0], [0.0], [1.0]], [0, 1, 1], [1.0] * 3, True)  # Z has six cells
    monkeypatch.setattr(separation, "settled_rows", lambda before, step: [])
    monkeypatch.setattr(separation, "MAX_EXACT_CELLS", 6)
    assert quasi.solve(200).ties
    monkeypatch.setattr(separation, "MAX_EXACT_CELLS", 5)
    with pytest.raises(TooLargeError, match="seem separated"):
        quasi.solve(200)
