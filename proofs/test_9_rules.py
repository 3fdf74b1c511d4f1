"""Each algorithm keeps to its stated rule at every step, and each formula to its definition.

The data have many classes, rows, columns or steps, and ties, and floats that round.
"""

import math
from decimal import Decimal
from fractions import Fraction
from itertools import cycle, islice
from math import inf

from hypothesis import given, settings
from hypothesis import strategies as st

from refclf.textbook import (
    RBF,
    Hyperplane,
    Linear,
    Polynomial,
    bayes_decision,
    class_priors,
    coordinate_steps,
    dual_objective,
    expected_loss,
    gram,
    kernel_density,
    kernel_score,
    kl_divergence,
    logistic_objective,
    maximal_margin,
    newton_steps,
    normal_density,
    perceptron_steps,
    posterior,
    smo_steps,
    soft_margin_objective,
    softmax,
    subgradient_steps,
)
from refclf.textbook.generative import class_frequencies
from refclf.textbook.linalg import norm, solve
from refclf.textbook.links import log_sum_exp
from refclf.textbook.logistic import derivatives
from refclf.textbook.losses import entropy

from .exact import (
    EPS,
    combination,
    error,
    hard,
    inner,
    margins,
    minus,
    objective,
    signed,
    sixty_digits,
    square,
    true_expit,
    true_softplus,
)
from .strategies import (
    badly_scaled,
    extremes,
    inexact,
    lams,
    many_classes,
    separable,
    simplices,
    small,
    tall,
    thin,
    unlike_text,
    vectors,
    wide,
    with_plane,
)

few = settings(max_examples=max(4, settings().max_examples // 5))  # for the long runs
LONG = 3000  # steps


def fractions(X):
    return [[Fraction(x_j) for x_j in x] for x in X]


def perceptron_rule(X, y, intercept):
    plane, right = Hyperplane([0] * len(X[0])), 0
    for n in cycle(range(len(y))):
        right += 1
        if y[n] * (inner(plane.coef, X[n]) + plane.intercept) <= 0:
            beta = [b + y[n] * x_j for b, x_j in zip(plane.coef, X[n])]
            plane, right = Hyperplane(beta, plane.intercept + y[n] * intercept), 0
            yield n, plane
        if right == len(y):
            return


@few
@given(wide(), thin(), st.booleans())
def test_the_perceptron_keeps_its_rule(data, narrow, intercept):
    """basis; holds
    It corrects each mistake in turn, and stops just when a whole pass has none.
    """
    for (X, y), most in [(data, 300), (narrow, LONG)]:
        steps = list(islice(perceptron_steps(X, y, intercept), most))
        assert steps == list(islice(perceptron_rule(X, y, intercept), most))
    assert len(steps) > 1000


@few
@given(wide(), lams, st.booleans())
def test_subgradient_descent_keeps_its_rule(data, lam, intercept):
    """basis; holds
    Step t goes down the subgradient by 1 / (lam (t + 1)), and a row on its margin does not pull.
    """
    on_the_margin = [[1], [-1]], [1, -1], Fraction(1), False, 1200  # after one step, beta = 1
    for X, y, own_lam, is_free, count in [(*data, lam, intercept, 12), on_the_margin]:
        before, t = Hyperplane([0] * len(X[0])), 0
        steps = islice(subgradient_steps(X, y, own_lam, is_free), count)
        for t, (plane, value) in enumerate(steps, start=1):
            pulls = [y_n * (m < 1) for y_n, m in zip(y, margins(before, X, y))]
            slope = [2 * own_lam * b - g for b, g in zip(before.coef, combination(pulls, X))]
            assert minus(before.coef, plane.coef) == [g / (own_lam * (t + 1)) for g in slope]
            assert plane.intercept - before.intercept == is_free * sum(pulls) / (own_lam * (t + 1))
            assert value == objective(plane, X, y, own_lam)
            before = plane
        assert t == count


def assert_smo_keeps_its_rule(X, y, C, kernel, tol, most, rounding=0):
    K, alpha = [[kernel(x, z) for z in X] for x in X], [0] * len(y)

    def violation(alpha):
        """In a tie, the first row."""
        r = [y_n - inner(signed(alpha, y), K_n) for y_n, K_n in zip(y, K)]
        rising = [n for n in range(len(y)) if alpha[n] != (C if y[n] > 0 else 0)]
        falling = [n for n in range(len(y)) if alpha[n] != (0 if y[n] > 0 else C)]
        return r, max(rising, key=r.__getitem__), min(falling, key=r.__getitem__)

    steps = list(islice(smo_steps(X, y, C, kernel, tol), most))
    r, i, j = violation(alpha)
    for step in steps:
        assert (step.i, step.j) == (i, j)
        assert r[i] - r[j] > tol
        eta = K[i][i] + K[j][j] - 2 * K[i][j]
        rooms = C - alpha[i] if y[i] > 0 else alpha[i], alpha[j] if y[j] > 0 else C - alpha[j]
        t = min(*rooms, (r[i] - r[j]) / eta if eta else inf)
        moved = [a + y[n] * t * ((n == i) - (n == j)) for n, a in enumerate(alpha)]
        assert all(abs(d) <= rounding * max(moved) for d in minus(step.alpha, moved))
        alpha = step.alpha
        r, i, j = violation(alpha)
        assert step.intercept == (r[i] + r[j]) / 2
        if not rounding:
            a = signed(alpha, y)
            assert step.dual == sum(alpha) - inner(a, [inner(a, K_n) for K_n in K]) / 2
    assert len(steps) == most or r[i] - r[j] <= tol
    return len(steps)


@few
@given(wide(12), st.sampled_from([Fraction(1, 8), Fraction(2)]))
def test_smo_keeps_its_rule(data, C):
    """basis; holds
    It moves the most violating pair as far as is best, and stops just when none violates by tol.
    """
    for kernel in (Linear(), Polynomial(2, 1, 1)):
        assert_smo_keeps_its_rule(*data, C, kernel, Fraction(1, 1000), 12)


def test_smo_keeps_its_rule_example():
    # Columns of unlike scales make it zigzag. An alpha is one product and one sum from the last.
    X, y = [[0.0, 0.0], [40.0, 1.0], [-40.0, 1.0], [13.0, -0.5]], [-1, 1, 1, -1]
    assert assert_smo_keeps_its_rule(X, y, 1e6, Linear(), 1e-3, 5 * LONG, EPS) > LONG


def assert_newton_keeps_its_rule(X, y, lam, intercept):
    p, rows = len(X[0]), [[*x, 1][: len(x) + intercept] for x in X]

    def value(theta):
        return logistic_objective(Hyperplane(theta[:p], sum(theta[p:])), X, y, lam)

    def next_from(theta):
        """The full step, halved until the objective falls. None if it never does."""
        full = solve(*derivatives(theta, rows, y, lam, p)[::-1])
        tried = ([a - d / 2**k for a, d in zip(theta, full or [])] for k in range(30))
        return full and next((after for after in tried if value(after) < value(theta)), None)

    theta, count = [0.0] * len(rows[0]), 0
    for plane, stated in newton_steps(X, y, lam, intercept):
        theta, count = next_from(theta), count + 1
        assert (plane, stated) == (Hyperplane(theta[:p], sum(theta[p:])), value(theta))
    assert next_from(theta) is None
    return count


@few
@given(wide(), lams, st.booleans())
def test_newton_keeps_its_rule(data, lam, intercept):
    """basis; holds
    Each step is H^-1 g, halved until the objective falls, and it stops just when none does.
    """
    assert_newton_keeps_its_rule(data.X, [int(s > 0) for s in data.y], float(lam), intercept)


def test_newton_keeps_its_rule_example():
    assert assert_newton_keeps_its_rule([[-1], [1]], [0, 1], 0, False) > 700  # there is no minimum
    X = [[10_000, 0], [-10, 1], [1, 0], [10, 10]]  # here a full step overshoots by far
    assert assert_newton_keeps_its_rule(X, [0, 1, 0, 1], 1e-6, False) > 10


@few
@given(simplices(), wide(7), thin(10**6, 10**9), st.booleans())
def test_the_maximal_margin_keeps_its_rule(simplex, data, narrow, intercept):
    """basis; holds
    It finds the optimum with up to nine support vectors or a thin margin, or says there is none.
    """
    for X, y in (simplex, narrow):
        model = hard(X, y, intercept)
        assert maximal_margin(fractions(X), y, intercept) == model.hyperplane_
    assert len(hard(*simplex).support_) == len(simplex.y)
    X, y = [*data.X, data.X[-1]], [*data.y, -data.y[-1]]  # one point has both labels
    assert maximal_margin(X[-5:], y[-5:], intercept) is None


@given(many_classes(), st.data())
def test_decisions_among_many_classes(P, data):
    """basis; holds
    Expected losses, the Bayes rule and its ties, posteriors and frequencies, for up to 9 classes.
    """
    K, by_label = len(P), dict(reversed(list(enumerate(P))))
    loss = data.draw(vectors(K + 1, vectors(K, st.integers(0, 2))))  # one guess is no class
    risks = [inner(row, P) for row in loss]
    assert [expected_loss(guess, by_label, loss) for guess in range(K + 1)] == risks
    assert [expected_loss(guess, by_label) for guess in range(K)] == [1 - p for p in P]
    assert bayes_decision(by_label, loss) == risks.index(min(risks))
    assert bayes_decision(by_label) == P.index(max(P))
    assert bayes_decision({c: Fraction(1, K) for c in by_label}) == 0
    assert bayes_decision({c: int(c == K - 1) for c in by_label}) == K - 1
    joint = [(c + 1) * p for c, p in enumerate(P)]
    found = posterior(0, by_label, {c: lambda x, c=c: c + 1 for c in by_label})
    assert [found[c] for c in range(K)] == class_frequencies(joint)
    assert class_frequencies(joint) == [j / sum(joint) for j in joint]


@given(many_classes(least=1), st.data())
def test_logs_among_many_classes(p, data):
    """basis; holds
    Entropy, KL, softmax and log_sum_exp are their definitions, for up to 9 classes and with ties.
    """
    K = len(p)
    q = data.draw(st.permutations([0, p[0] + p[1], *p[2:]]))
    scores = data.draw(vectors(K, small))
    with sixty_digits():
        log_p, log_q = (
            [(Decimal(v.numerator or 1) / v.denominator).ln() for v in d] for d in (p, q)
        )
        weights = [Decimal(v.numerator) / v.denominator for v in q]
        total = sum(Decimal(f).exp() for f in scores)
        # No log passes 5 in size, and the weights sum to 1. A term has at most 5 roundings.
        assert error(entropy(q), -inner(weights, log_q)) <= 25 * EPS
        assert error(kl_divergence(q, p), inner(weights, minus(log_q, log_p))) <= 50 * EPS
        assert error(log_sum_exp(scores), total.ln()) <= (2 + K) * 6 * EPS
        for share, f in zip(softmax(scores), scores):
            assert error(share, Decimal(f).exp() / total) <= (2 + K) * EPS
    assert len(softmax(scores)) == K


@given(with_plane(wide()), lams)
def test_formulas_in_many_columns(case, lam):
    """basis; holds
    Margins, objectives, derivatives and kernels are their definitions, for 24 rows of 8 columns.
    """
    X, y, plane = case
    m, p, x, z = margins(plane, X, y), len(X[0]), X[0], X[-1]
    assert plane.slacks(X, y) == [max(1 - m_n, 0) for m_n in m]
    assert plane.margin(X, y) == min(m) / math.hypot(*plane.coef)
    assert plane.normalized().coef == [b / math.hypot(*plane.coef) for b in plane.coef]
    sides = [1 if y_n * m_n > 0 else -1 for y_n, m_n in zip(y, m)]
    assert plane.separates(X, sides) == all(m)
    assert not plane.separates(X, [*sides[:-1], -sides[-1]])
    assert soft_margin_objective(plane, X, y, lam) == objective(plane, X, y, lam)
    assert abs(norm(x) ** 2 - square(x)) <= 3 * EPS * square(x)
    assert gram(Polynomial(5, 2, 1), X) == [[(2 * inner(u, v) + 1) ** 5 for v in X] for u in X]
    assert error(RBF(0.125)(x, z), (Decimal(-square(minus(x, z))) / 8).exp()) <= 5 * EPS
    u, v = (Polynomial(3, 1, 1).features(w) for w in (x, z))
    assert len(u) == Polynomial(3, 1, 1).dimension(p)
    assert abs(inner(u, v) - (1 + inner(x, z)) ** 3) <= 200 * EPS * inner(
        *([*map(abs, w)] for w in (u, v))
    )

    # The scores are integers, and each term is right to 3 EPS before it is multiplied and summed.
    labels, f = [int(y_n > 0) for y_n in y], [inner(plane.coef, x_n) for x_n in X]
    g, H = derivatives(plane.coef, X, labels, lam, p)
    with sixty_digits():
        pi, weight = [true_expit(f_n) for f_n in f], Decimal(lam.numerator) / lam.denominator
        loss = sum(true_softplus(-y_n * f_n) for y_n, f_n in zip(y, f)) + weight * square(
            plane.coef
        )
        found = logistic_objective(Hyperplane(plane.coef), X, labels, lam)
        assert error(found, loss) <= 30 * EPS * float(loss)
        for j, column in enumerate(zip(*X)):
            truth = inner(minus(pi, labels), column) + 2 * weight * plane.coef[j]
            assert error(g[j], truth) <= 30 * EPS * (3 * 24 + 48)
            for k, other in enumerate(zip(*X)):
                truth = inner([s * (1 - s) for s in pi], signed(column, other)) + 2 * weight * (
                    j == k
                )
                assert error(H[j][k], truth) <= 30 * EPS * (9 * 24 + 16)


@given(wide(), st.data())
def test_solve_in_many_unknowns(data, more):
    """basis; holds
    Elimination solves up to 8 equations exactly, in any order of the rows.
    """
    p = len(data.X[0])
    columns = list(zip(*data.X))
    A = [
        [Fraction(inner(u, v) + (i == j)) for j, v in enumerate(columns)]
        for i, u in enumerate(columns)
    ]
    A, x = more.draw(st.permutations(A)), more.draw(vectors(p))
    assert solve(A, [inner(row, x) for row in A]) == x
    assert solve([*A[:-1], A[0]], x) is None
    reversal = [[Fraction(i + j == p - 1) for j in range(p)] for i in range(p)]
    assert solve(reversal, x) == x[::-1]


@given(inexact(separable()), st.booleans())
def test_floats_count_at_their_exact_values(data, intercept):
    """basis; holds
    On rows such as 0.1 and 0.3, the maximal margin is that of their exact values, rounded once.
    """
    X, y = data.X[:7], data.y[:7]
    intercept = intercept and len(set(y)) == 2
    exact, found = (maximal_margin(rows, y, intercept) for rows in (fractions(X), X))
    assert found == (exact and Hyperplane(map(float, exact.coef), float(exact.intercept)))


@given(badly_scaled(), st.data())
def test_badly_scaled_floats(A, data):
    """basis; holds
    Elimination, lengths and distances stay accurate where the sizes of the numbers differ by far.
    """
    p = len(A)
    x = data.draw(vectors(p, st.integers(1, 9)))
    found = solve(A, [float(inner(fractions([row])[0], x)) for row in A])
    # A is within 0.04 of a permutation. An entry of x, below 10, meets 2 p + 1 roundings.
    assert all(abs(d) <= 10 * (2 * p + 1) * EPS for d in minus(found, x))
    v = data.draw(vectors(p, extremes))
    length = square(*fractions([v]))
    assert abs(Fraction(norm(v)) ** 2 - length) <= 3 * Fraction(EPS) * length
    assert abs(square(Hyperplane(v).normalized().coef) - 1) <= (p + 4) * EPS
    assert RBF(1.0)([1e9, 0.0], [1e9 + 1, 0.0]) == math.exp(-1)  # the offset is not squared


@given(unlike_text, st.data())
def test_labels_keep_their_own_order(labels, data):
    """basis; holds
    A tie goes to the least label, and 2 is less than 10.
    """
    shuffled, third = data.draw(st.permutations(labels)), Fraction(1, 3)
    loss = {guess: {c: int(c != guess) for c in shuffled} for guess in shuffled}
    for table in (None, loss):
        assert bayes_decision(dict.fromkeys(shuffled, third), table) == labels[0]
    assert list(class_priors(shuffled)) == labels


@few
@given(with_plane(tall()), lams)
def test_formulas_on_many_rows(case, lam):
    """basis; holds
    Each formula takes in every one of hundreds of rows, the last one too.
    """
    X, y, plane = case
    N, m, alpha = len(y), margins(plane, X, y), [n % 3 for n in range(len(y))]
    assert plane.slacks(X, y) == [max(1 - m_n, 0) for m_n in m]
    assert soft_margin_objective(plane, X, y, lam) == objective(plane, X, y, lam)
    far = [[99 * b for b in plane.coef] for _ in X]
    assert plane.separates(far, [1] * N) and not plane.separates(far, [*[1] * (N - 1), -1])
    assert plane.margin(far, [*[1] * (N - 1), -1]) == -plane.signed_distance(far[0])
    beta = combination(signed(alpha, y), X)
    assert kernel_score([1, 2], alpha, X, y) == inner(beta, [1, 2])
    assert class_priors(y) == {c: y.count(c) / N for c in (-1, 1)}
    labels, zero = [int(y_n > 0) for y_n in y], Hyperplane([0, 0])
    assert abs(logistic_objective(zero, X, labels) / N - math.log(2)) <= N * EPS
    H = [[inner(u, v) / 4 for v in zip(*X)] for u in zip(*X)]  # at zero each pi is 1/2
    assert derivatives([0, 0], X, labels, 0, 2) == ([-g / 2 for g in combination(y, X)], H)
    assert (
        abs(kernel_density([*[[99]] * (N - 1), [0]], 1)([0]) * N * math.sqrt(2 * math.pi) - 1)
        <= 8 * EPS
    )
    peak = normal_density([*[[0]] * (N - 1), [N]])([1])  # the mean is 1, and the variance N
    assert abs(peak * math.sqrt(2 * math.pi * N) - 1) <= 8 * EPS


@settings(max_examples=max(2, settings().max_examples // 20))
@given(tall())
def test_steps_on_many_rows(data):
    """basis; holds
    Each algorithm keeps its rule on hundreds of rows, of which the last has the most to gain.
    """
    X, y = [*data.X[:300], [40, 40]], [*data.y[:300], -1]
    assert list(islice(perceptron_steps(X, y), 400)) == list(
        islice(perceptron_rule(X, y, True), 400)
    )
    assert next(subgradient_steps(X, y, Fraction(1, 2))).plane == Hyperplane(
        combination(y, X), sum(y)
    )
    assert_smo_keeps_its_rule(X, y, 1.0, Linear(), 1e-3, 3, 4 * len(y) * EPS)
    alpha = [n % 3 for n in range(1, len(y) + 1)]
    assert dual_objective(alpha, X, y) == sum(alpha) - square(combination(signed(alpha, y), X)) / 2
    first, second = islice(coordinate_steps([*[[1]] * 300, [9]], [*[1] * 300, -1], 1), 2)
    assert (first.row, second.row) == (0, 300)
