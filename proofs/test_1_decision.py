"""4.2.1: zero-one loss and the Bayes rule."""

from fractions import Fraction
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from refclf import bayes_decision, expected_loss, zero_one_loss

from .exact import inner
from .strategies import distributions, small, vectors
from .theorems import distribution, either, is_sum_of_nonnegative, theorem, vector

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


def any_world():
    return distribution("P_x", 2), [distribution(f"P_y{x}", 3) for x in range(2)]


def any_rule():
    return [either(0, 1, 2), either(0, 1, 2)]


@theorem
def test_loss_matrix():
    """4.2.1; holds; proved for all reals, 3 classes
    A loss on pairs of labels is a square table, and its rows give every expected loss.
    """
    table, P = [vector(f"L{guess}", 3) for guess in range(3)], distribution("P", 3)
    guess, y = either(0, 1, 2), either(0, 1, 2)
    assert expected_loss(guess, {y: 1}, table) == table[guess][y]
    assert expected_loss(guess, dict(enumerate(P)), table) == inner(table[guess], P)


def test_loss_matrix_example():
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
    """4.2.1; holds; exhaustive, up to 5 classes
    I(guess != y) = sum_c I(guess = c) I(y != c), for up to five classes.
    """
    for K in range(1, 6):
        for guess, y in product(range(1000, 1000 + K), range(1000, 1000 + K)):
            assert zero_one_loss(guess, y) == sum(
                (guess == c) * (y != c) for c in range(1000, 1000 + K)
            )


@theorem
def test_zo_maximizer():
    """4.2.1; wrong; refuted, then proved for all reals, 3 classes, 2 values of x
    Printed: the rule maximises zero-one loss. It minimises it.
    """
    P_x, P_y = any_world()
    best = bayes(P_y)
    for rule in product(range(3), repeat=2):
        regrets = [(P_x[x], P_y[x][best[x]] - P_y[x][rule[x]]) for x in range(2)]
        assert is_sum_of_nonnegative(risk(rule, P_x, P_y) - risk(best, P_x, P_y), regrets)


def test_zo_maximizer_counterexample():
    P_x, P_y = [1], [[1, 0]]
    assert risk(bayes(P_y), P_x, P_y) == 0 < risk([1], P_x, P_y) == 1


@given(worlds)
def test_zo_maximizer_sampled(world):
    assert risk(bayes(world[1]), *world) == min(risk(rule, *world) for rule in RULES)


@theorem
def test_zo_risk_1():
    """4.2.1; conditional; proved for all reals, 3 classes, 2 values of x
    I(guess = c) can leave the expectation only if the guess does not depend on x.
    """
    (P_x, P_y), guess = any_world(), either(0, 1, 2)
    taken_out = sum((guess == c) * risk([c, c], P_x, P_y) for c in range(3))
    assert taken_out == inner(P_x, [expected_loss(guess, dict(enumerate(P))) for P in P_y])


def test_zo_risk_1_counterexample():
    y_is_x = [HALF, HALF], [[1, 0], [0, 1]]
    assert risk([0, 1], *y_is_x) == 0
    assert risk([0, 0], *y_is_x) == risk([1, 1], *y_is_x) == HALF  # all that taking it out can give


@given(worlds, st.integers(0, 2))
def test_zo_risk_1_sampled(world, guess):
    P_x, P_y = world
    given_x = [expected_loss(guess, dict(enumerate(P))) for P in P_y]
    assert risk([guess] * 3, P_x, P_y) == inner(P_x, given_x)


@theorem
def test_zo_risk_2():
    """4.2.1; wrong; refuted, then proved for all reals, 3 classes, 2 values of x
    The notes put 1 - P(y = c, x) for E I(y != c). It is 1 - P(y = c), or given x, 1 - P(y = c | x).
    """
    (P_x, P_y), c = any_world(), either(0, 1, 2)
    assert risk([c, c], P_x, P_y) == 1 - inner(P_x, [P[c] for P in P_y])
    assert expected_loss(c, dict(enumerate(P_y[0]))) == 1 - P_y[0][c]


def test_zo_risk_2_counterexample():
    P_x, P_y = [HALF, HALF], [[1, 0], [1, 0]]
    assert risk([0, 0], P_x, P_y) == 0 != 1 - P_x[0] * P_y[0][0]


@given(worlds, st.integers(0, 2))
def test_zo_risk_2_sampled(world, c):
    P_x, P_y = world
    assert risk([c] * 3, P_x, P_y) == 1 - sum(P_x[x] * P_y[x][c] for x in range(3))
    assert all(expected_loss(c, dict(enumerate(p))) == 1 - p[c] for p in P_y)


@theorem
def test_zo_risk_3():
    """4.2.1; wrong; refuted, then proved for all reals, 3 classes, 2 values of x
    The notes reach 1 - (1 - P(guess | x)) P(x). The risk is 1 - sum_x P(x) P(rule(x) | x).
    """
    (P_x, P_y), rule = any_world(), any_rule()
    assert risk(rule, P_x, P_y) == 1 - sum(P_x[x] * P_y[x][rule[x]] for x in range(2))


def test_zo_risk_3_counterexample():
    P_x, P_y = [1], [[1, 0]]
    printed = [1 - (1 - P_y[0][guess]) * P_x[0] for guess in (0, 1)]
    assert (printed, [risk([guess], P_x, P_y) for guess in (0, 1)]) == ([1, 0], [0, 1])


@given(worlds, st.sampled_from(RULES))
def test_zo_risk_3_sampled(world, rule):
    P_x, P_y = world
    assert risk(rule, P_x, P_y) == 1 - sum(P_x[x] * P_y[x][rule[x]] for x in range(3))


@theorem
def test_bayes_rule():
    """4.2.1; holds; proved for all reals, 3 classes
    The most probable class is the best guess.
    """
    P = dict(enumerate(distribution("P", 3)))
    best = bayes_decision(P)
    assert all(P[best] >= P[c] and expected_loss(best, P) <= expected_loss(c, P) for c in P)
    assert all(P[best] > P[c] for c in range(best))  # a tie goes to the first


@given(worlds)
def test_bayes_rule_sampled(world):
    rule = bayes(world[1])
    assert rule == [posterior.index(max(posterior)) for posterior in world[1]]
    assert all(risk(rule, *world) <= risk(other, *world) for other in RULES)


@theorem
def test_bayes_under_any_loss():
    """basis; holds; proved for all reals, 2 classes, 3 guesses
    Under any loss matrix, even with a guess that is no class, no guess beats Bayes's.
    """
    P, loss = dict(enumerate(distribution("P", 2))), [vector(f"L{guess}", 2) for guess in range(3)]
    best = bayes_decision(P, loss)
    assert all(inner(loss[best], P.values()) <= inner(row, P.values()) for row in loss)


@given(worlds, vectors(4, vectors(3, small)), st.booleans())
def test_bayes_under_any_loss_sampled(world, matrix, as_mapping):
    P_x, P_y = world
    loss = dict(enumerate(matrix)) if as_mapping else matrix

    def total(rule):
        return sum(P_x[x] * P_y[x][y] * matrix[rule[x]][y] for x in range(3) for y in range(3))

    best = [bayes_decision(dict(enumerate(posterior)), loss) for posterior in P_y]
    assert total(best) == min(map(total, product(range(4), repeat=3)))
