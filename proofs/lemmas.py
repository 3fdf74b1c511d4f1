"""Steps that several theorems take. Calling one proves it there and then, and leaves its facts."""

from refclf import Hyperplane
from refclf.textbook import dual_objective, soft_margin_objective
from refclf.theorems import attained, termwise

from .any_size import let
from .exact import combination, inner, margins, minus, signed, square
from .premises import BestAlpha, SoftMargin, has_no_slack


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


def no_room(hard, spare, intercept):
    """With this intercept every m_n is at least 1 + spare. Then spare is 0, or w could shrink."""
    assert spare >= 0
    hard.is_no_longer_than(times(1 / (1 + spare), Hyperplane(hard.plane.coef, intercept)))
    assert spare == 0


def same_plane(hard, other):
    """If the other plane has the same coefficients and no slack, it has the same intercept. For
    midway between two intercepts, each row would have half their distance to spare."""
    b = hard.plane.intercept
    assert other.coef == hard.plane.coef
    assert has_no_slack(other, hard.X, hard.y)
    no_room(hard, abs(other.intercept - b) / 2, (other.intercept + b) / 2)
    assert other.intercept == b


def only_the_margin_counts(hard, u):
    """If u is no longer than w, and has no slack on the rows with m_n = 1, it is the same plane.
    For a short enough step from w towards u has no slack on any row."""
    w, X, y = hard.plane, hard.X, hard.y
    rows = list(zip(margins(w, X, y), margins(u, X, y)))
    # Along the way from w to u, this is where the first row would come to m_n = 1.
    room = min((m_w - 1) / (m_w - m_u) if m_u < 1 else 1 for m_w, m_u in rows)
    assert attained(room) > 0
    assert attained(room) <= 1
    step = between(w, room, u)
    no_shortcut(hard, step)
    assert inner(w.coef, minus(u.coef, w.coef)) >= 0
    assert u.coef == w.coef
    same_plane(hard, step)


def features(X, kernel):
    return [kernel[0].features(x) for x in X] if kernel else X


def kkt(X, y, C, *kernel):
    """Let alpha maximise the dual, and let beta = sum_n alpha_n y_n phi(x_n). Then

        alpha_n = C where m_n < 1, and alpha_n = 0 where m_n > 1.

    Move each alpha_n a share t of the way to that end. The dual changes by t gain - t^2 V / 2,
    where no row's part of the gain is negative. A small t would raise it, unless each part is 0.
    """
    best, Z = BestAlpha(X, y, C, *kernel), features(X, kernel)
    alpha = best.alpha
    plane = Hyperplane(combination(signed(alpha, y), Z))
    m = margins(plane, Z, y)
    d = [C - alpha_n if m_n < 1 else -alpha_n for alpha_n, m_n in zip(alpha, m)]
    gain = sum(d_n * (1 - m_n) for d_n, m_n in zip(d, m))
    V = square(combination(signed(d, y), Z))
    assert termwise(gain) >= 0
    if gain > 0:
        t = let("t", gain / (gain + V), lambda t: 0 < t <= 1 and t * V < gain)
        moved = [alpha_n + t * d_n for alpha_n, d_n in zip(alpha, d)]
        rise = dual_objective(moved, X, y, *kernel) - dual_objective(alpha, X, y, *kernel)
        assert rise == t * (gain - t * V / 2) > 0
        best.is_no_worse_than(moved)
    assert gain == 0
    assert all(m_n == 1 or alpha_n == (C if m_n < 1 else 0) for alpha_n, m_n in zip(alpha, m))
    return plane, alpha


def duality_gap(plane, alpha, X, y, C, *kernel):
    """C objective(f) - D(alpha), which is ||beta - sum_n alpha_n y_n phi(x_n)||^2 / 2 plus

        sum_n (C - alpha_n) max(1 - m_n, 0) + alpha_n max(m_n - 1, 0)

    So it is at least that square. The caller may use that from here on.
    """
    Z = features(X, kernel)
    gap = C * soft_margin_objective(plane, Z, y, 1 / (2 * C))
    gap -= dual_objective(alpha, X, y, *kernel)
    away = square(minus(plane.coef, combination(signed(alpha, y), Z)))
    assert termwise(gap + plane.intercept * inner(alpha, y)) >= away / 2
    return gap


def best_alpha_and_its_plane(X, y, C, *kernel):
    """By `kkt` each term of their duality gap is zero."""
    plane, alpha = kkt(X, y, C, *kernel)
    objective = soft_margin_objective(plane, features(X, kernel), y, 1 / (2 * C))
    assert termwise(C * objective) == dual_objective(alpha, X, y, *kernel)
    return alpha, plane


def soft_margin_and_best_alpha(X, y, C, *kernel):
    """The soft margin does as well as the plane of the best alpha, so its gap is zero too."""
    alpha, of_alpha = best_alpha_and_its_plane(X, y, C, *kernel)
    soft = SoftMargin(features(X, kernel), y, 1 / (2 * C))
    soft.is_no_worse_than(of_alpha)
    assert duality_gap(soft.plane, alpha, X, y, C, *kernel) <= 0
    assert soft.plane.coef == of_alpha.coef
    return soft.plane, alpha


def widest_unit_plane(hard, rival):
    """w / ||w|| has every m_n >= M. Scaled to length 1, no rival has every m_n above M."""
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
