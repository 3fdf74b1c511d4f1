"""Python as people write it gets the verdict that it means, or an "unknown" with the true cause."""

import importlib.util
import linecache
from typing import NamedTuple

import pytest

from refclf import InputError, prove
from refclf.theorems import any_rows, any_vector, assume, each_row, either, theorem

from .without_numbers import is_proved


def square(a):
    return a * a


def hinge(a):
    return max(0, 1 - a)


class Model(NamedTuple):
    loss: object


def two_lists_made_in_one_line():
    a = each_row("a")
    above, below = [], list()  # noqa: C408
    for a_n in a:
        above.append(max(a_n, 0))
        below.append(min(a_n, 0))
    assert sum(above) + sum(below) == sum(a)


def a_list_of_none_that_is_filled():
    v = any_vector("v")
    squares = [None] * len(v)
    for j in range(len(v)):
        squares[j] = v[j] * v[j]
    assert sum(squares) >= 0


def a_maximum_with_a_default():
    a = each_row("a")
    assert max((a_n for a_n in a if a_n > 0), default=0) >= 0


def either_of_two_losses():
    loss = either(square, hinge)
    assert sum(loss(a_n) for a_n in each_row("a")) >= 0


def a_loss_kept_in_a_named_tuple():
    model = Model(square)
    assert model.loss == square
    assert sum(model.loss(a_n) for a_n in each_row("a")) >= 0


def a_quotient_that_no_row_makes_with_itself():
    u = each_row("u")
    G = [[1 / (a - b) if a > 0 > b else 0 for b in u] for a in u]
    assert G[0][0] == 0


@pytest.mark.parametrize(
    "statement",
    [
        two_lists_made_in_one_line,
        a_list_of_none_that_is_filled,
        a_maximum_with_a_default,
        either_of_two_losses,
        a_loss_kept_in_a_named_tuple,
        a_quotient_that_no_row_makes_with_itself,
    ],
)
def test_it_is_proved(statement):
    outcome = prove(statement)
    assert outcome, outcome.reason


def a_default_is_never_used():
    a = each_row("a")
    assert max((a_n for a_n in a if a_n > 0), default=0) > 0


def a_kept_function_is_another():
    a = each_row("a")
    assert Model(square).loss != square or sum(a) == a[0]


def a_stored_function_is_another():
    a, losses = each_row("a"), []
    losses.append(square)
    assert losses[0] != square or sum(a) == a[0]


def either_never_gives_its_first():
    a = each_row("a")
    assert either(hinge, square) != hinge or sum(a) == a[0]


def a_premise_with_a_quotient_settles_the_sum():
    u = each_row("u")
    assume(all(1 / (a - b) < 5 for a in u if a > 0 for b in u if b < 0))
    assert u[0] * sum(u) >= 0


def the_second_lambda_is_the_first():
    a = each_row("a")
    assert SECOND(sum(a), a[0]) == FIRST(sum(a), a[0])


FIRST, SECOND = (lambda a, b: a - b), (lambda b, a: a - b)


@pytest.mark.parametrize(
    "statement",
    [
        a_default_is_never_used,
        a_kept_function_is_another,
        a_stored_function_is_another,
        either_never_gives_its_first,
        a_premise_with_a_quotient_settles_the_sum,
        the_second_lambda_is_the_first,
    ],
)
def test_it_is_not_proved(statement):
    assert not is_proved(statement)
    assert not prove(statement)


def test_a_file_whose_indentation_changed_after_import_is_not_trusted(tmp_path):
    source = "def f(a):\n    t = 0\n    if a > 0:\n        t += 1\n    {}t += 1\n    return t\n"
    path = tmp_path / "changing.py"
    path.write_text(source.format("    "))
    spec = importlib.util.spec_from_file_location("changing", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    path.write_text(source.format(""))
    linecache.checkcache()
    f = module.f
    assert not is_proved(lambda: all(f(a) >= 1 for a in each_row("a")))


@pytest.mark.parametrize(
    "statement",
    [
        lambda x: str(x) != "12345" and x * x >= 0,
        lambda x: {"12345": -1}.get(f"{x}", 1) + x * x > 0,
        lambda x: repr([x]) != "[12345]" and x * x >= 0,
    ],
)
def test_the_text_of_a_real_proves_nothing(statement):
    assert "turns a real into text" in prove(statement).reason


def test_the_message_of_an_assert_may_show_a_real():
    def statement(x, y):
        assert x * x + y * y >= x * y, f"it fails at {x}"

    def false(x):
        assert x > 0, f"it fails at {x}"

    assert prove(statement)
    assert prove(false).status == "refuted"


def test_rounding_refutes_nothing_in_code_that_has_no_rule():
    def with_a_set():
        _, y = any_rows()
        u = each_row("u")
        right = {n for n in range(len(y)) if y[n] * u[n] > 0}
        return len(right) / len(y) == 1 - len([n for n in range(len(y)) if y[n] * u[n] <= 0]) / len(
            y
        )

    def in_one_line():
        u = each_row("u")
        assert isinstance(u, list)
        return sum(a > 0 for a in u) / len(u) == 1 - sum(a <= 0 for a in u) / len(u)

    def after_a_real():
        u = each_row("u")
        assert isinstance(u, list)
        above = sum(a > 0 for a in u)
        return u[0] * u[0] >= 0 and above / len(u) == 1 - (len(u) - above) / len(u)

    def tenths():
        u = each_row("u")
        return sum([0.1] * 10) == 1 and u[0] * u[0] >= 0

    for statement in with_a_set, in_one_line, after_a_real, tenths:
        assert prove(statement).status != "refuted", statement


def test_a_real_and_a_vector_of_one_name_are_both_in_the_counterexample():
    assert prove(lambda a: sum(each_row("a")) > a).counterexample.keys() == {"a", "a'"}


def test_a_theorem_can_be_given_to_prove():
    assert prove(theorem(lambda x: x * x >= 0))
    assert prove(theorem(lambda x: x * x > 0)).counterexample == {"x": 0}


def test_a_builtin_is_no_statement():
    with pytest.raises(InputError, match="give a function"):
        prove(max)
