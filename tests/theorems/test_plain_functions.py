"""A caller's own code runs as it is written, and is left as it was."""

import math
import pickle
import random
import sys
import threading
from fractions import Fraction
from functools import cache, partial
from math import dist, exp, expm1, fsum, hypot, log, log1p, sqrt, tanh

import pytest

from refclf import InputError, expit, hinge, logit, prove, softplus
from refclf.textbook import links
from refclf.theorems import assume, derivative, either, positive, real, theorem


def with_its_own_import():
    from math import exp as power_of_e

    return lambda x: power_of_e(x) > 0


def with_a_default(x, f=math.exp, *, g=math.log):
    return g(f(x)) == x


def by_a_loop(x):
    total = 0
    for k in range(4):
        total += x**k
    assert total * (x - 1) == x**4 - 1


def asserts_in_a_helper(x):
    by_a_loop(x)


def catches_its_own_division(x):
    try:
        return x / x == 1
    except ZeroDivisionError:
        return x == 0


def needs_narrow_premises(x, y):
    assume(1000 < x < 1001 and y == 3 * x + 0.5)
    assert y > 3000


def powers_rise():
    a, more = positive("a"), positive("more")
    assert sqrt(a + more) > sqrt(a)
    assert log(a + more) > log(a)
    assert a**0.5 == sqrt(a)


def the_second_derivative(f):
    assert derivative(derivative(softplus(f), f), f) == expit(f) * expit(-f)


def a_smooth_join(x):
    huber = x * x / 2 if abs(x) <= 1 else abs(x) - 0.5
    assert derivative(huber, x) == max(-1, min(1, x))


TRUE = [
    lambda z: derivative(max(0, z) + log1p(exp(-abs(z))), z) == expit(z),
    lambda x: derivative(0 if x == 0 else x, x) == 1,
    lambda m: softplus(-m) <= exp(-m),
    lambda x: x * int(sqrt(4)) == 2 * x,
    lambda x: x * (sqrt(2) * sqrt(2)) == 2 * x and sqrt(2) ** 2 == 2,
    with_its_own_import(),
    with_a_default,
    by_a_loop,
    asserts_in_a_helper,
    catches_its_own_division,
    needs_narrow_premises,
    powers_rise,
    the_second_derivative,
    a_smooth_join,
    partial(lambda a, x: a * x * x >= 0, 2),
    lambda x, /, *, y: (x - y) ** 2 + (x + 1) ** 2 >= 0,
    lambda x, y: x * x + y * y >= 2 * x * y,
    lambda x: expm1(x) + 1 == exp(x) == math.e**x,
    lambda x: log1p(x * x) == math.log(1 + x * x),
    lambda x: math.log(2**x, 2) == x == math.log2(math.pow(2, x)),
    lambda x: tanh(x) == math.sinh(x) / math.cosh(x) == 2 * expit(2 * x) - 1,
    lambda x, y: hypot(x, y) == dist([x, 0], [0, y]) >= abs(x),
    lambda x, y: fsum([x, y, 0.1]) == x + y + Fraction(1, 10),
    lambda x, y: min(x, y) + max(x, y) == x + y,
    lambda x: min(x, math.inf) + 0 == x and x + math.inf == math.inf,
    lambda x: math.isclose(1 / 3 * x, x / 3),
    lambda x: exp(x) >= 1 + x,
    lambda z: z < 5 or expit(z) > 0.99,
    lambda x: math.pi * x * x >= 3 * x * x,
    lambda: hinge(either(1, 2)) == 0,
]


@pytest.mark.parametrize("statement", TRUE)
def test_plain_functions_are_proved(statement):
    outcome = prove(statement)
    assert outcome.status == "proved", outcome.reason
    assert outcome.counterexample is None
    assert outcome


def test_a_counterexample_is_small_and_really_fails():
    outcome = prove(lambda z: logit(max(expit(z), 1e-7)) == z)
    assert not outcome
    assert outcome.counterexample == {"z": -17}
    assert type(outcome.counterexample["z"]) is Fraction
    assert "-16.1181 == -17" in str(outcome)


def test_a_tiny_difference_is_stated():
    assert "differ by 1e-30" in prove(lambda x: exp(x) + 1e-30 == exp(x)).reason.replace(
        ".00000", ""
    )


def test_a_namespace_that_is_no_module():
    namespace = {}
    exec("from math import exp\ndef sigmoid(z): return 1 / (1 + exp(-z))", namespace)
    assert prove(lambda z: namespace["sigmoid"](z) == expit(z))
    assert namespace["exp"] is math.exp


def interrupted(x):
    exp(x)
    raise KeyboardInterrupt


@pytest.mark.parametrize("statement", [with_a_default, with_its_own_import(), interrupted])
def test_everything_is_put_back(statement):
    def everything():
        cells = [cell.cell_contents for cell in statement.__closure__ or ()]
        modules = [dict(vars(module)) for module in (math, links, random)]
        defaults = with_a_default.__defaults__, dict(with_a_default.__kwdefaults__)
        return modules, exp, defaults, cells, sys.gettrace()

    before = everything()
    try:
        prove(statement)
    except KeyboardInterrupt:
        assert statement is interrupted
    assert everything() == before


def test_a_module_that_a_statement_imports_is_left_plain(tmp_path, monkeypatch):
    (tmp_path / "late.py").write_text("from math import log\nLOG_2 = log(2)")
    monkeypatch.syspath_prepend(tmp_path)
    assert prove(lambda x: __import__("late").LOG_2 * x * x >= 0)
    late = sys.modules.pop("late")
    assert (late.log, late.LOG_2) == (math.log, math.log(2))


def test_a_constant_that_is_cached_stays_a_float():
    root = cache(lambda d: sqrt(2) ** d)
    assert prove(lambda x: x * root(3) == 2 * sqrt(2) * x)
    assert root(3) * 1.0 == math.sqrt(2) ** 3
    assert type(pickle.loads(pickle.dumps(root(3)))) is float


def test_other_threads_compute_and_prove_meanwhile():
    seen, original = [], math.exp

    def other():
        seen.extend([math.exp(1), exp(1), prove(lambda x: exp(x) > 1).status])

    def statement(x):
        if not seen:
            (thread := threading.Thread(target=other)).start()
            thread.join()
        return math.exp(x) > 0

    assert prove(statement)
    assert seen == [math.e, math.e, "refuted"]
    assert math.exp is original


def test_misuse_is_reported():
    with pytest.raises(InputError, match="inside a statement"):
        real("x")
    with pytest.raises(InputError, match="give a function"):
        prove(True)
    assert "NameError" in prove(lambda x: undefined(x)).reason  # noqa: F821


@theorem
def test_a_theorem_may_have_parameters(m):
    assert hinge(m) >= 0
