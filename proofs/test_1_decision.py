"""4.2.1: zero-one loss and the Bayes rule."""

from fractions import Fraction
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from refclf import bayes_decision, expected_loss, zero_one_loss

from .any_size import any_class, each_class, each_row, for_any_size, termwise
from .exact import inner
from .premises import class_distribution, row_distribution
from .strategies import distributions, small, vectors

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
    """P(x) for each x, and P(y | x). There are any number of each."""
    return row_distribution("P_x"), each_row("P_y", class_distribution)


def risk_of(rule, P_x, P_y):
    """E L(rule(x), y), by way of the expected loss at each x."""
    return sum(p * expected_loss(guess, P) for p, guess, P in zip(P_x, rule, P_y))


def any_rule():
    return each_row("guess", lambda name: any_class())


@for_any_size
def test_loss_matrix():
    """4.2.1; holds
    A loss on pairs of labels is a square table, and its rows give every expected loss.
    """
    table, P, guess = each_class("L", each_class), class_distribution("P"), any_class()
    assert expected_loss(guess, P, table) == sum(table[guess][c] * P[c] for c in P)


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


@for_any_size
def test_zo_indicator_sum():
    """4.2.1; holds
    I(guess != y) = sum_c I(guess = c) I(y != c).
    """
    classes, guess = each_class("c"), any_class()
    for y in (guess, any_class()):
        assert zero_one_loss(guess, y) == sum((guess == c) * (y != c) for c in classes)


@for_any_size
def test_zo_maximizer():
    """4.2.1; wrong
    Printed: the rule maximises zero-one loss. It minimises it.
    """
    (P_x, P_y), rival = any_world(), any_rule()
    best = [bayes_decision(P) for P in P_y]
    assert termwise(risk_of(best, P_x, P_y)) <= risk_of(rival, P_x, P_y)


def test_zo_maximizer_counterexample():
    P_x, P_y = [1], [[1, 0]]
    assert risk(bayes(P_y), P_x, P_y) == 0 < risk([1], P_x, P_y) == 1


@given(worlds)
def test_zo_maximizer_sampled(world):
    assert risk(bayes(world[1]), *world) == min(risk(rule, *world) for rule in RULES)


@for_any_size
def test_zo_risk_1():
    """4.2.1; conditional
    I(guess = c) can leave the expectation if the guess does not depend on x.
    """
    (P_x, P_y), guess = any_world(), any_class()

    def chance_of_other_than(c):
        return sum(p * sum((y != c) * P[y] for y in P) for p, P in zip(P_x, P_y))

    taken_out = sum((guess == c) * chance_of_other_than(c) for c in P_y[0])
    assert risk_of([guess for _ in P_x], P_x, P_y) == taken_out


def test_zo_risk_1_counterexample():
    y_is_x = [HALF, HALF], [[1, 0], [0, 1]]
    assert risk([0, 1], *y_is_x) == 0
    assert risk([0, 0], *y_is_x) == risk([1, 1], *y_is_x) == HALF  # all that taking it out can give


@for_any_size
def test_zo_risk_2():
    """4.2.1; wrong
    The notes put 1 - P(y = c, x) for E I(y != c). Given x it is 1 - P(y = c | x), so 1 - P(y = c).
    """
    (P_x, P_y), c = any_world(), any_class()
    assert all(expected_loss(c, P) == 1 - P[c] for P in P_y)
    risk, P_c = risk_of([c for _ in P_x], P_x, P_y), inner(P_x, [P[c] for P in P_y])
    assert termwise(risk + P_c) == sum(P_x)
    assert risk == 1 - P_c


def test_zo_risk_2_counterexample():
    P_x, P_y = [HALF, HALF], [[1, 0], [1, 0]]
    assert risk([0, 0], P_x, P_y) == 0 != 1 - P_x[0] * P_y[0][0]


@for_any_size
def test_zo_risk_3():
    """4.2.1; wrong
    The notes reach 1 - (1 - P(guess | x)) P(x). The risk is 1 - sum_x P(x) P(rule(x) | x).
    """
    (P_x, P_y), rule = any_world(), any_rule()
    risk, right = risk_of(rule, P_x, P_y), inner(P_x, [P[guess] for P, guess in zip(P_y, rule)])
    assert termwise(risk + right) == sum(P_x)
    assert risk == 1 - right


def test_zo_risk_3_counterexample():
    P_x, P_y = [1], [[1, 0]]
    printed = [1 - (1 - P_y[0][guess]) * P_x[0] for guess in (0, 1)]
    assert (printed, [risk([guess], P_x, P_y) for guess in (0, 1)]) == ([1, 0], [0, 1])


@for_any_size
def test_bayes_rule():
    """4.2.1; holds
    The most probable class is the best guess.
    """
    P, rival = class_distribution("P"), any_class()
    best = bayes_decision(P)
    assert expected_loss(best, P) <= expected_loss(rival, P)
    assert P[best] > P[rival] or (P[best] == P[rival] and best <= rival)  # a tie goes to the first


@given(worlds)
def test_bayes_rule_sampled(world):
    rule = bayes(world[1])
    assert rule == [posterior.index(max(posterior)) for posterior in world[1]]
    assert all(risk(rule, *world) <= risk(other, *world) for other in RULES)


@for_any_size
def test_bayes_under_any_loss():
    """basis; holds
    Under any loss matrix, no guess beats Bayes's.
    """
    P, loss, rival = class_distribution("P"), each_class("L", each_class), any_class()
    best = bayes_decision(P, loss)
    risk = {guess: sum(loss[guess][c] * P[c] for c in P) for guess in P}
    assert risk[best] <= risk[rival]


@given(worlds, vectors(4, vectors(3, small)), st.booleans())
def test_bayes_under_any_loss_sampled(world, matrix, as_mapping):
    P_x, P_y = world
    loss = dict(enumerate(matrix)) if as_mapping else matrix

    def total(rule):
        return sum(P_x[x] * P_y[x][y] * matrix[rule[x]][y] for x in range(3) for y in range(3))

    best = [bayes_decision(dict(enumerate(posterior)), loss) for posterior in P_y]
    assert total(best) == min(map(total, product(range(4), repeat=3)))
