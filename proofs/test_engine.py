"""The engine refuses what is false, covers every branch, and agrees with fractions and floats."""

import math
from fractions import Fraction
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refclf import expit, hinge, logit

from . import symbolic
from .symbolic import ATOMS, World, atom, derivative, evaluated, exp, log, sqrt, symbol
from .theorems import (
    assume,
    at_least_zero,
    is_sum_of_nonnegative,
    positive,
    probability,
    real,
    theorem,
)

FALSE = {
    "a wrong identity": lambda x, y: (x + y) * (x + y) == x * x + y * y,
    "false at one point": lambda x, y: x * x > 0,
    "false on one line": lambda x, y: x != 2 * y + 1,
    "false on one curve": lambda x, y: x * x + y * y != 1,
    "false on one branch": lambda x, y: hinge(x) == 1 - x,
    "false at the kink": lambda x, y: hinge(x) > 0 or x > 1,
    "false far out": lambda x, y: logit(max(expit(x), 1e-7)) == x,
    "a sign lost in dividing": lambda x, y: y == 0 or (x / y > 1) == (x > y),
    "a wrong rule for log": lambda x, y: log(exp(x) + exp(y)) == x + y,
    "a wrong rule for exp": lambda x, y: exp(x * y) == exp(x) * exp(y),
    "a wrong rule for sqrt": lambda x, y: sqrt(x * x) == x,
    "a wrong derivative": lambda x, y: derivative(exp(x * y), x) == exp(x * y),
    "a slope at one point": lambda x, y: x != 0 or derivative(exp(x), x) == 0,
    "a wrong chain": lambda x, y: not (x > y and y >= 0) or x > 1,
    "zero taken for positive": lambda x, y: at_least_zero("z") + x * x > 0,
    "a probability near 1": lambda x, y: probability("p") < 0.999,
    "a negative term": lambda x, y: is_sum_of_nonnegative(x * y, products=[(x, y)]),
    "a negative weight": lambda x, y: is_sum_of_nonnegative(x * y * y, squares=[(x, y)]),
    "a wrong sum": lambda x, y: is_sum_of_nonnegative(x, squares=[(1, x)]),
    "a log of zero": lambda x, y: log(x * x) == log(x * x),
    "a division by zero": lambda x, y: x / x == 1,
    "premises that clash": lambda x, y: not assume(x > 1 and positive("z") + x < 0),
    "premises that clash unseen": lambda x, y: not assume(x * x + 1 < 2 * x),
}


@pytest.mark.parametrize("name", FALSE)
def test_what_is_false_is_refused(name):
    @theorem
    def claim():
        assert FALSE[name](real("x"), real("y"))

    with pytest.raises((AssertionError, ZeroDivisionError)):
        claim()


STEPS = {
    "add": lambda u, v, m: u + v,
    "subtract": lambda u, v, m: u - 2 * v,
    "multiply": lambda u, v, m: u * v,
    "divide": lambda u, v, m: u / v if v != 0 else u,
    "max": lambda u, v, m: max(u, v),
    "abs": lambda u, v, m: abs(u - 1),
    "tie": lambda u, v, m: u + 1 if u == v else u,
}
SMOOTH = {
    **{name: STEPS[name] for name in ("add", "subtract", "multiply")},
    "exp": lambda u, v, m: m.exp(v - 1) + u,
    "log": lambda u, v, m: m.log(1 + v * v) * u,
    "sqrt": lambda u, v, m: u / m.sqrt(2 + v * v),
}


def run(steps, program, point, module):
    return reduce(lambda u, step: steps[step[0]](u, point[step[1]], module), program, point[0])


def at(x, point):
    def power(name, k):
        if name not in ATOMS:
            return point["xy".index(name)] ** k
        function, u = ATOMS[name]
        return getattr(math, function.__name__)(at(u, point)) ** k

    return evaluated(symbol(x), power)


def sign(value):
    return (value > 0) - (value < 0)


def programs(steps):
    return st.lists(
        st.tuples(st.sampled_from(list(steps)), st.integers(0, 1)), min_size=2, max_size=4
    )


@given(programs(STEPS))
def test_each_point_is_on_a_path_that_gives_its_value(program):
    paths = []

    def statement():
        result = run(STEPS, program, [atom("x"), atom("y")], symbolic)
        paths.append((World.now, result))

    symbolic.every_path(statement)
    for point in [[Fraction(a, 2), Fraction(b, 2)] for a in range(-2, 5) for b in range(-2, 5)]:
        values = [
            at(result, point)
            for world, result in paths
            if all(at(atom(name) - value, point) == 0 for name, value in world.solved.items())
            and all(
                sign(at(symbolic.Symbol(fact), point)) in signs
                for fact, signs in world.facts.items()
            )
        ]
        assert values == [run(STEPS, program, point, math)]


@given(programs(SMOOTH), st.floats(-1, 1), st.floats(-1, 1))
def test_functions_and_derivatives_agree_with_floats(program, x, y):
    World.now, h = World([]), 1e-5
    result = run(SMOOTH, program, [atom("x"), atom("y")], symbolic)
    below, here, above = (run(SMOOTH, program, [x + k * h, y], math) for k in (-1, 0, 1))
    # Four steps keep each value below 10, and each third derivative below 1000.
    assert at(result, [x, y]) == pytest.approx(here, abs=1e-12)
    assert at(derivative(result, atom("x")), [x, y]) == pytest.approx(
        (above - below) / (2 * h), abs=1000 * h * h
    )
