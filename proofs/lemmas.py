"""Steps that several theorems take. Calling one proves it there and then, and leaves its facts."""

from math import inf

from refclf import Hyperplane
from refclf.textbook import dual_objective, soft_margin_objective
from refclf.textbook.linalg import norm

from .any_size import attained, let, termwise
from .exact import combination, inner, margins, minus, signed, square
from .premises import given_that, has_no_slack, optimum_with_multipliers


def plus(f, t, g):
    """The plane f + t g."""
    return Hyperplane([a + t * b for a, b in zip(f.coef, g.coef)], f.intercept + t * g.intercept)


def times(t, f):
    return plus(f, t - 1, f)


def between(f, t, g):
    return plus(times(1 - t, f), t, g)


def scaled_to_no_slack(plane, X, y):
    """A separating plane, divided by its least m_n."""
    least = min(margins(plane, X, y))
    assert attained(least) > 0
    scaled = times(1 / least, plane)
    assert has_no_slack(scaled, X, y)
    return scaled


def margin_of(hard):
    """The hard margin's M is 1 / ||w||. For if its least m_n were above 1, it could shrink."""
    w, X, y = hard.plane, hard.X, hard.y
    least = min(margins(w, X, y))
    assert attained(least) >= 1
    hard.is_no_longer_than(times(1 / least, w))
    assert least == 1
    M = w.margin(X, y)
    assert M * M * square(w.coef) == 1
    return M


def no_shortcut(hard, u):
    """If u has no slack then w . (u - w) >= 0. Or else a point between them would be shorter."""
    w, d = hard.plane, minus(u.coef, hard.plane.coef)
    angle = inner(w.coef, d)
    if angle < 0:
        t = let("t", angle / (angle - square(d)), lambda t: 0 < t <= 1 and t * square(d) < -angle)
        for m_w, m_u in zip(margins(w, hard.X, hard.y), margins(u, hard.X, hard.y)):
            assert (1 - t) * (m_w - 1) >= 0
            assert t * (m_u - 1) >= 0
        hard.is_no_longer_than(between(w, t, u))
    assert angle >= 0


def soft_is_hard(hard, soft, lam):
    """If lam <= M^2 / 2, the soft margin's beta is w. With s its total slack:"""
    (w, X, y), beta = (hard.plane, hard.X, hard.y), soft.plane
    s, W, away = sum(beta.slacks(X, y)), square(w.coef), square(minus(beta.coef, w.coef))
    assert termwise(s) >= 0
    assert has_no_slack(plus(beta, s, w), X, y)
    no_shortcut(hard, plus(beta, s, w))
    soft.is_no_worse_than(w)
    assert lam * away <= s * (2 * lam * W - 1) <= 0
    assert beta.coef == w.coef


def duality_gap(plane, alpha, X, y, C, *kernel):
    """C objective(f) - D(alpha), which is ||beta - sum_n alpha_n y_n phi(x_n)||^2 / 2 plus

        sum_n (C - alpha_n) max(1 - m_n, 0) + alpha_n max(m_n - 1, 0)

    So it is at least that square, and at least each term.
    """
    mapped = [kernel[0].features(x) for x in X] if kernel else X
    gap = C * soft_margin_objective(plane, mapped, y, 1 / (2 * C))
    gap -= dual_objective(alpha, X, y, *kernel)
    away = square(minus(plane.coef, combination(signed(alpha, y), mapped)))
    assert termwise(gap - away / 2 + plane.intercept * inner(alpha, y)) >= 0
    return gap


def no_gap(plane, alpha, X, y, C, *kernel):
    """Where the optimality conditions hold through the origin, each of those terms is zero."""
    mapped = [kernel[0].features(x) for x in X] if kernel else X
    objective = soft_margin_objective(plane, mapped, y, 1 / (2 * C))
    assert termwise(C * objective) == dual_objective(alpha, X, y, *kernel)


def no_shorter(best, alpha, rival, X, y):
    """A rival with no slack where alpha > 0 has ||rival||^2 >= ||w||^2 + ||rival - w||^2."""
    d, shift = minus(rival.coef, best.coef), rival.intercept - best.intercept
    # This is sum_n alpha_n (m_n - 1), with the rival's m_n.
    assert termwise(inner(best.coef, d) + shift * inner(alpha, y)) >= 0
    assert square(rival.coef) >= square(best.coef) + square(d)


def is_the_optimum(best, alpha, rival, X, y):
    """So if it is no longer than w, it is the same plane."""
    no_shorter(best, alpha, rival, X, y)
    assert rival.coef == best.coef
    assert termwise(sum(alpha) - best.intercept * inner(alpha, y)) == square(best.coef)
    assert termwise((rival.intercept - best.intercept) * sum(alpha)) == 0


def widest_unit_plane(hard, rival):
    """w / ||w|| has every m_n >= M. The rival, as a unit plane, allows less, or has that normal."""
    X, y, w, M = hard.X, hard.y, hard.plane, margin_of(hard)
    assert square(w.normalized().coef) == 1
    assert all(m >= M for m in margins(w.normalized(), X, y))
    least = min(margins(rival, X, y))
    if least > 0:
        scaled = times(1 / least, rival)
        assert has_no_slack(scaled, X, y)
        no_shortcut(hard, scaled)
        assert square(scaled.coef) > square(w.coef) or scaled.coef == w.coef
        assert least**2 * square(w.coef) <= square(rival.coef)
    return M


def maximal_plane(separator, X, y):
    """What the axiom gives, on data that a plane separates."""
    feasible = scaled_to_no_slack(separator, X, y)
    best, alpha = optimum_with_multipliers(X, y, inf, intercept=True, feasible=feasible)
    given_that(any(best.coef))  # there are both classes
    return best, alpha


def is_no_wider(rival, best, alpha, X, y):
    """No rival has a wider margin than a plane that meets the optimality conditions."""
    least, M = min(margins(rival, X, y)), 1 / norm(best.coef)
    assert attained(best.margin(X, y)) >= M
    if least > 0:
        no_shorter(best, alpha, scaled_to_no_slack(rival, X, y), X, y)
    assert rival.margin(X, y) <= M


def no_margin(plane, X, y, u):
    """If the rows balance with weights u, then sum_n u_n m_n = 0, so some m_n is not above 0."""
    least, balance = min(margins(plane, X, y)), combination(signed(u, y), X)
    assert termwise(inner(plane.coef, balance) + plane.intercept * inner(u, y)) >= least * sum(u)
    assert least <= 0
