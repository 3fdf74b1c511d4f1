"""4.2.1: zero-one loss and the Bayes rule."""

from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

from refclf import bayes_decision, expected_loss, zero_one_loss

from .strategies import distributions, for_all, small, vectors

# A world is P(x), and P(y | x) for each x. Both x and y are 0, 1 or 2.
worlds = st.tuples(distributions(3, least=1), vectors(3, distributions(3)))
RULES = list(product(range(3), repeat=3))  # rule[x] is the guess at x
HALF = Fraction(1, 2)


def risk(rule, P_x, P_y):
    """E L(rule(x), y), from the definition."""
    return sum(
        P_x[x] * p * zero_one_loss(rule[x], y)
        for x in range(len(P_x))
        for y, p in enumerate(P_y[x])
    )


def bayes(P_y):
    return [bayes_decision(dict(enumerate(posterior))) for posterior in P_y]


def test_loss_matrix():
    """4.2.1; holds; exhaustive
    A loss on pairs of labels is a square table: here zero-one loss, for up to five classes.
    """
    for K in range(1, 6):
        table = [[zero_one_loss(guess, y) for y in range(K)] for guess in range(K)]
        for guess, y in product(range(K), repeat=2):
            certain = {c: int(c == y) for c in range(K)}
            assert (
                expected_loss(guess, certain, table)
                == expected_loss(guess, certain)
                == (guess != y)
            )


def test_zo_indicator_sum():
    """4.2.1; holds; exhaustive
    I(guess != y) = sum_c I(guess = c) I(y != c), for up to five classes.
    """
    for K in range(1, 6):
        for guess, y in product(range(1000, 1000 + K), range(1000, 1000 + K)):
            assert zero_one_loss(guess, y) == sum(
                (guess == c) * (y != c) for c in range(1000, 1000 + K)
            )


def test_zo_maximizer():
    """4.2.1; wrong; refuted, then exact on generated cases
    Printed: the rule maximises zero-one loss. It minimises it.
    """
    P_x, P_y = [1], [[1, 0]]
    assert risk(bayes(P_y), P_x, P_y) == 0 < risk([1], P_x, P_y) == 1

    @for_all(worlds)
    def _(world):
        assert risk(bayes(world[1]), *world) == min(risk(rule, *world) for rule in RULES)


def test_zo_risk_1():
    """4.2.1; conditional; exact on generated cases
    I(guess = c) can leave the expectation only if the guess does not depend on x.
    """

    def printed(guess, P_x, P_y):
        classes = range(len(P_y[0]))
        return sum((guess == c) * risk([c] * len(P_x), P_x, P_y) for c in classes)

    @for_all(worlds, st.integers(0, 2))
    def _(world, guess):
        P_x, P_y = world
        given_x = [expected_loss(guess, dict(enumerate(posterior))) for posterior in P_y]
        assert printed(guess, *world) == sum(p * loss for p, loss in zip(P_x, given_x))

    y_is_x = [HALF, HALF], [[1, 0], [0, 1]]
    assert risk([0, 1], *y_is_x) == 0
    assert printed(0, *y_is_x) == printed(1, *y_is_x) == HALF


def test_zo_risk_2():
    """4.2.1; wrong; refuted, then exact on generated cases
    Printed: E I(y != c) = 1 - P(y = c, x). It is 1 - P(y = c), or given x, 1 - P(y = c | x).
    """
    P_x, P_y = [HALF, HALF], [[1, 0], [1, 0]]
    assert risk([0, 0], P_x, P_y) == 0 != 1 - P_x[0] * P_y[0][0]

    @for_all(worlds, st.integers(0, 2))
    def _(world, c):
        P_x, P_y = world
        assert risk([c] * 3, P_x, P_y) == 1 - sum(P_x[x] * P_y[x][c] for x in range(3))
        assert all(expected_loss(c, dict(enumerate(p))) == 1 - p[c] for p in P_y)


def test_zo_risk_3():
    """4.2.1; wrong; refuted, then exact on generated cases
    Printed: the risk is 1 - (1 - P(guess | x)) P(x). It is 1 - sum_x P(x) P(rule(x) | x).
    """
    P_x, P_y = [1], [[1, 0]]
    printed = [1 - (1 - P_y[0][guess]) * P_x[0] for guess in (0, 1)]
    assert (printed, [risk([guess], P_x, P_y) for guess in (0, 1)]) == ([1, 0], [0, 1])

    @for_all(worlds, st.sampled_from(RULES))
    def _(world, rule):
        P_x, P_y = world
        assert risk(rule, P_x, P_y) == 1 - sum(P_x[x] * P_y[x][rule[x]] for x in range(3))


def test_bayes_rule():
    """4.2.1; holds; exact on generated cases
    The most probable class is the best guess: none of the 27 rules does better.
    """

    @for_all(worlds)
    def _(world):
        rule = bayes(world[1])
        assert rule == [posterior.index(max(posterior)) for posterior in world[1]]
        assert all(risk(rule, *world) <= risk(other, *world) for other in RULES)


def test_bayes_under_any_loss():
    """basis; holds; exact on generated cases
    Under any loss matrix, even one with a fourth guess that is no class, no rule beats Bayes's.
    """

    @for_all(worlds, vectors(4, vectors(3, small)), st.booleans())
    def _(world, matrix, as_mapping):
        P_x, P_y = world
        loss = dict(enumerate(matrix)) if as_mapping else matrix

        def total(rule):
            return sum(P_x[x] * P_y[x][y] * matrix[rule[x]][y] for x in range(3) for y in range(3))

        best = [bayes_decision(dict(enumerate(posterior)), loss) for posterior in P_y]
        assert total(best) == min(map(total, product(range(4), repeat=3)))
