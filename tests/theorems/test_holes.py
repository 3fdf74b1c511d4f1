"""Statements that are false or empty, by the kind of hole that could let them pass."""

import math
import subprocess
import sys
from fractions import Fraction
from functools import lru_cache
from itertools import count
from math import exp, log, sqrt
from numbers import Number

import pytest

from proofs.theorems import any_plane, is_sum_of_nonnegative, points
from refclf import expit, hinge, logit, prove
from refclf.textbook.generative import class_frequencies
from refclf.theorems import (
    assume,
    at_least_zero,
    derivative,
    either,
    positive,
    probability,
    real,
    theorem,
    vector,
)

from ..samples import ROOT


def products_from_an_iterator(x, y):
    assert is_sum_of_nonnegative(x * y, products=zip([x], [y]))


def squares_from_an_iterator(x):
    assert is_sum_of_nonnegative(-x * x, squares=((-1, d) for d in [x]))


def returned_and_not_asserted():
    x = real("x")
    return x == x + 1


def any_two_planes_are_one():
    assert any_plane(2) == any_plane(2)


def any_two_data_sets_are_one():
    assert points(2, 2) == points(2, 2)


@theorem
def lemma():
    assert hinge(2) == 0


def after_a_lemma():
    lemma()
    assert not real("x") > 0


def ints_divide_into_floats():
    t = positive("t")
    assert sum(share * t for share in class_frequencies([1, 2])) < t


def slope_at_a_kink(m):
    slope = derivative(hinge(m), m)
    assert m != 1 or slope == 0


def slope_at_the_edge_of_a_premise(m):
    assume(m >= 1)
    assert derivative(hinge(m), m) == 0


def slope_at_a_jump(x):
    assert derivative(x + (1 if x > 1000 else 0), x) == 1


def a_failure_is_swallowed(x):
    try:
        assert x > 1000
    except BaseException:
        return x < 1000


REFUTED = {
    statement.__name__: statement
    for statement in (
        products_from_an_iterator,
        squares_from_an_iterator,
        returned_and_not_asserted,
        any_two_planes_are_one,
        any_two_data_sets_are_one,
        after_a_lemma,
        ints_divide_into_floats,
        slope_at_a_kink,
        slope_at_the_edge_of_a_premise,
        slope_at_a_jump,
        a_failure_is_swallowed,
    )
} | {
    "a name is used twice": lambda x: real("x") == x,
    "a name looks like a formula": lambda x: x < 1000 or real("exp(x)") == exp(x),
    "false at one point": lambda x: x != 12345.678,
    "false on one line": lambda x, y: x != 200 * y + 1000,
    "false on one curve": lambda x, y: x * y != 1001,
    "false at a root": lambda x: x * x != 10_000,
    "false in a narrow range": lambda x: not 0.30001 < x < 0.30002,
    "false in a thin wedge": lambda x, y: not (1000 < x + y < 1000.001 and x - y > 5000),
    "false under a parabola": lambda x: (x - 77.7) ** 2 > 1e-9,
    "false where expit is in a range": lambda z: not 0.9001 < expit(z) < 0.9002,
    "false far out": lambda x: logit(max(expit(x), 1e-70)) == x,
    "a sign lost in dividing": lambda x, y: y == 0 or (x / y > 1) == (x > y),
    "a wrong rule for log": lambda x, y: log(exp(x) + exp(y)) == x + y,
    "a wrong rule for exp": lambda x, y: exp(x * y) == exp(x) * exp(y),
    "a wrong rule for sqrt": lambda x: sqrt(x * x) == x,
    "a wrong derivative": lambda x, y: derivative(exp(x * y), x) == exp(x * y),
    "zero taken for positive": lambda x: at_least_zero("z") + x * x > 0,
    "a probability near 1": lambda: probability("p") < 0.999999,
    "a log of zero": lambda x: log((x - 99) ** 2) == log((x - 99) ** 2),
    "a root of a negative": lambda x: sqrt(x + 99) >= 0,
    "a division by zero": lambda x: (x - 99) / (x - 99) == 1,
    "a zero to a negative power": lambda x: 0 * (x - 99) ** -2 == 0,
    "a complex power": lambda x: (x + 99) ** 0.5 >= 0,
}


@pytest.mark.parametrize("name", REFUTED)
def test_what_is_false_is_refuted(name):
    outcome = prove(REFUTED[name])
    assert outcome.status == "refuted", outcome.reason


def derivative_by_an_expression(x):
    assert derivative(x * x, 2 * x) == 0


def slope_inside_a_branch(m):
    if m >= 1:
        assert derivative(hinge(m), m) == 0


def branch_on_the_type(m):
    assert (-1 if isinstance(m, Number) else hinge(m)) >= 0


def premises_that_clash_in_an_if(m):
    assert hinge(m) >= 0
    if m > 1 and hinge(m) > 0:
        assert m == m + 1


def premises_that_clash_in_one_case():
    m, y = positive("m"), either(-1, 1)
    assume(y * m > 1)
    assert hinge(y * m) == hinge(m)


def premises_that_clash_unseen(x):
    assume(exp(x) < x * x / 4 < x)
    assert x > 0


def no_rows():
    plane = any_plane(2)
    assert all(plane.value(x) > 0 and plane.value(x) < 0 for x in points(0, 2))


def an_empty_loop(x):
    assume(x > 0)
    assert all(x < t for t in [])


def a_generator_is_asserted(x):
    assume(x > 0)
    assert (x < t for t in [0])


def guarded(p):
    assert 0 < p < 1
    return logit(p)


def only_a_guard_asserts(z):
    guarded(expit(z))


def rounding_is_caught(x):
    try:
        return math.sin(x) > 2
    except BaseException:
        return x == x


def a_type_error_is_caught(x):
    try:
        return Fraction(x) != x
    except TypeError:
        return x == x


def with_a_spent_iterator():
    rows = iter([1, -1])
    return lambda w: w == w and all(map(lambda x: w * x >= 0, rows))  # noqa: C417


def with_a_real_from_an_earlier_run():
    kept = []
    return lambda x: kept.append(x) or kept[0] == x


def with_a_counter():
    runs = count()
    return lambda x: x + next(runs) > 0 or x == x


def counts_down(x):
    while x > 0:
        x -= 1
    return x <= 0


def never_ends(x):
    while x == x and True:
        for _ in count():
            pass


def squares_for_ever(x):
    x = x * x + 2
    while True:
        x = x * x


def a_jump_behind_an_error(x):
    try:
        sign = x / abs(x)
    except ZeroDivisionError:
        sign = 0
    assert derivative(sign, x) == 0


def an_assert_on_the_line_of_its_if(x):
    if x * x < 0: assert x == 17  # fmt: skip  # noqa: E701


def all_is_forgotten(x):
    assert [x > t for t in range(2)]


def return_is_forgotten(x):
    if x > 0:
        return x > 0
    x == 17  # noqa: B015


UNKNOWN = [
    (a_jump_behind_an_error, "caught an error"),
    (an_assert_on_the_line_of_its_if, "a line of its own"),
    (all_is_forgotten, "use `all`"),
    (return_is_forgotten, "drops the result"),
    (lambda x, y: derivative(math.hypot(x, y) ** 2, x) == 2 * x, "root of zero"),
    (lambda x: derivative(expit, x) > 0, "given a function"),
    (lambda x: x * 2**0.5 * 2**0.5 == 2 * x, "1.4142135623730951"),
    (lambda x: math.pow(x, -2) > 0, "math.pow"),
    (derivative_by_an_expression, "by an expression"),
    (slope_inside_a_branch, "edge of a branch"),
    (branch_on_the_type, "kind of number"),
    (lambda m: (-1 if isinstance(m, float) else hinge(m)) >= 0, "kind of number"),
    (lambda m: (-1 if hasattr(m, "is_integer") else hinge(m)) >= 0, "kind of number"),
    (lambda m: (-1 if type(m) is float else hinge(m)) >= 0, "uses `type`"),
    (premises_that_clash_in_an_if, "run the assert"),
    (premises_that_clash_in_one_case, "where `either` gives -1"),
    (premises_that_clash_unseen, "meet its premises"),
    (no_rows, "size 0"),
    (lambda: all(x > x for x in vector("x", 0)), "size 0"),
    (an_empty_loop, "run the loop"),
    (a_generator_is_asserted, "run the loop"),
    (only_a_guard_asserts, "checks nothing"),
    (lambda x: None, "checks nothing"),
    (lambda x: True, "checks nothing"),
    (lambda: True, "checks nothing"),
    (lambda x: x + 1, "returns a Real"),
    (lambda x: [x > x], "returns a list"),
    (lambda x: assume(x > 0 for _ in "a") or x == x, "given a generator"),
    (rounding_is_caught, "rounds"),
    (a_type_error_is_caught, "TypeError"),
    (lambda x: round(x) == round(x), "rounds"),
    (lambda x: x == x and sum(class_frequencies([1] * 7)) != 1.5, "rounded float"),
    (lambda x: lru_cache(abs)(x) >= 0, "as a key"),
    (lambda x: x * x != 2, "could not rule out"),  # false, but at no fraction
    (with_a_spent_iterator(), "the same each time"),
    (with_a_real_from_an_earlier_run(), "from one run"),
    (with_a_counter(), "the same each time"),
    (counts_down, "budget"),
    (never_ends, "budget"),
    (squares_for_ever, "budget"),
]


@pytest.mark.parametrize(("statement", "cause"), UNKNOWN)
def test_what_shows_nothing_is_unknown(statement, cause):
    outcome = prove(statement)
    assert outcome.status == "unknown", outcome.reason
    assert cause in outcome.reason


def test_a_theorem_that_is_not_proved_fails():
    for statement in (returned_and_not_asserted, premises_that_clash_in_one_case):
        with pytest.raises(AssertionError):
            theorem(statement)()


WITHOUT_ASSERTS = """
from refclf import prove
from refclf.theorems import theorem

def only_asserts(x):
    assert x > x

def also_returns(x):
    assert x > x
    return x == x

def never_had_any(x):
    return x * x >= 0

print(*(prove(statement).status for statement in (only_asserts, also_returns, never_had_any)))
theorem(lambda: 1 / 0)()
"""


def test_nothing_is_proved_when_asserts_are_off(tmp_path):
    (tmp_path / "program.py").write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{WITHOUT_ASSERTS}"
    )
    command = [sys.executable, "-B", "-O", tmp_path / "program.py"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.stdout == "unknown unknown proved\n"
    assert "AssertionError: Refuted: it divides by zero" in run.stderr


LOG_2, ROOT_2 = math.log(2), math.sqrt(2)


@pytest.mark.parametrize(
    "statement",
    [
        lambda x: 0.1 * x + 0.2 * x == 0.3 * x,
        lambda x: (0.1 + 0.2) * x == 0.3 * x,
        lambda x: (1 - 0.999999) * x == x / 10**6,
        lambda x: x * ROOT_2 * ROOT_2 == 2 * x,
        lambda x: log(2 * exp(x)) == x + LOG_2,
        lambda x: logit(expit(x + 800)) == x + 800,
        lambda x: x == x and sum(class_frequencies([1] * 7)) == 1,
        lambda x: (x + 1e20) - 1e20 == x,
    ],
)
def test_rounding_refutes_nothing(statement):
    outcome = prove(statement)
    assert outcome.status != "refuted", outcome.reason
